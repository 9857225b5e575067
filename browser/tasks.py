"""Work that goes on beside the caller, and waiting for its effects."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from deepthink.browser.outcome import PageError
from deepthink.engine.errors import BrowserError


class Tasks:
    """Background tasks that end with their owner. One whose page or browser has gone ends quietly."""

    def __init__(self) -> None:
        self._running: set[asyncio.Task[Any]] = set()
        self._closed = False

    def start(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._finished)
        if self._closed:
            task.cancel()
        return task

    def cancel(self) -> None:
        for task in self._running:
            task.cancel()

    async def close(self) -> None:
        self._closed = True
        self.cancel()
        if self._running:
            await asyncio.wait(self._running)

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        with suppress(asyncio.CancelledError, PageError, BrowserError):
            task.result()


async def eventually(condition: Callable[[], object], seconds: float) -> bool:
    """Whether `condition` came to hold in time. It may rest on events from several sources."""
    loop = asyncio.get_running_loop()
    due = loop.time() + seconds
    while not condition():
        if loop.time() >= due:
            return False
        await asyncio.sleep(0.01)
    return True
