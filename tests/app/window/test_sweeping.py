import asyncio
import gc
import threading
import weakref

from deepthink.app.window.sweeping import swept_here
from tests.support.loop import until


class Knot:
    def __init__(self):
        self.itself = self


async def test_garbage_that_another_thread_makes_is_collected_by_the_windows_thread():
    collectors = []

    def litter():
        for _ in range(5000):
            weakref.finalize(Knot(), lambda: collectors.append(threading.current_thread()))

    with swept_here():
        await asyncio.to_thread(litter)
        await until(lambda: len(collectors) > 4000)
    assert set(collectors) == {threading.main_thread()} and gc.isenabled()
