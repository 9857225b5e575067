"""Ctrl+C and its like, for a command that must end in good order."""

import asyncio
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def on_signal(action: Callable[[], object]) -> Iterator[None]:
    """Not `loop.add_signal_handler`, which Windows lacks."""
    loop = asyncio.get_running_loop()
    numbers = [signal.SIGINT, signal.SIGTERM]
    # Under nohup, a closed terminal is no reason to stop.
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        numbers.append(signal.SIGHUP)
    for number in numbers:
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(action))
    try:
        yield
    finally:
        # The work is done, and a late Ctrl+C must not cost the result.
        for number in numbers:
            signal.signal(number, signal.SIG_IGN)
