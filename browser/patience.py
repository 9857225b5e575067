"""Waiting, with deadlines that stand still while the wait is for a person and not for the page."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")

_TICK = 0.25
# It follows a task into every call, also those made through sessions that were opened long before.
_excuse: ContextVar[Callable[[], bool]] = ContextVar("excuse", default=lambda: False)


@contextmanager
def excusing(condition: Callable[[], bool]) -> Iterator[None]:
    """No deadline that begins in this block runs while `condition` holds."""
    token = _excuse.set(condition)
    try:
        yield
    finally:
        _excuse.reset(token)


class Stopwatch:
    """It must be read often: a long gap counts as a short one, since it may have been excused."""

    def __init__(self) -> None:
        self._is_excused = _excuse.get()
        self._read = time.monotonic()
        self._seconds = 0.0

    def read(self) -> float:
        before, self._read = self._read, time.monotonic()
        if not self._is_excused():
            self._seconds += min(self._read - before, 2 * _TICK)
        return self._seconds


@asynccontextmanager
async def deadline(seconds: float) -> AsyncIterator[asyncio.Timeout]:
    loop, stopwatch = asyncio.get_running_loop(), Stopwatch()
    timer: asyncio.TimerHandle

    def check() -> None:
        nonlocal timer
        if stopwatch.read() < seconds:
            timer = loop.call_later(_TICK, check)
        elif not limit.expired():
            limit.reschedule(0)

    async with asyncio.timeout(None) as limit:
        timer = loop.call_later(min(seconds, _TICK), check)
        try:
            yield limit
        finally:
            timer.cancel()


class Pulse:
    """Wakes those who wait, whenever something has happened that they may be waiting for."""

    def __init__(self) -> None:
        self._waiting: set[asyncio.Future[None]] = set()

    def beat(self) -> None:
        for future in self._waiting:
            if not future.done():
                future.set_result(None)

    async def until(self, condition: Callable[[], object], seconds: float) -> bool:
        """Whether `condition` came to hold in time."""
        stopwatch = Stopwatch()
        while not condition():
            if (left := seconds - stopwatch.read()) <= 0:
                return False
            future = asyncio.get_running_loop().create_future()
            self._waiting.add(future)
            try:
                # Not every source of change beats.
                await asyncio.wait([future], timeout=min(max(left, 0.005), 0.05))
            finally:
                self._waiting.discard(future)
        return True

    async def unless(self, condition: Callable[[], object], work: Coroutine[Any, Any, T]) -> T | None:
        """The result of `work`, or None if it was given up because `condition` came to hold."""
        if condition():
            work.close()
            return None
        task = asyncio.create_task(work)
        task.add_done_callback(self._ended)
        try:
            await self.until(lambda: task.done() or condition(), float("inf"))
            return None if not task.done() or (condition() and task.exception()) else task.result()
        finally:
            task.cancel()

    def _ended(self, task: asyncio.Task[Any]) -> None:
        if not task.cancelled():
            # Work that was given up may have failed at the same moment, which is of no interest.
            task.exception()
        self.beat()
