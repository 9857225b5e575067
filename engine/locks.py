"""Locks between processes. The system lets go of one when its holder dies, however it dies."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

import filelock

from deepthink.engine.files import writing_to

POLL_SECONDS = 0.05


def try_lock(path: Path) -> filelock.BaseFileLock | None:
    """The lock, now held, or None if another holds it. This never waits."""
    lock = filelock.FileLock(path, thread_local=False)
    with writing_to(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            return None
    return lock


@asynccontextmanager
async def locked(path: Path, waiting: Callable[[], None] = lambda: None) -> AsyncIterator[None]:
    """Hold a lock. `waiting` is called once if another has it first."""
    if (lock := try_lock(path)) is None:
        waiting()
        while (lock := try_lock(path)) is None:  # noqa: ASYNC110 - the holder is another process
            await asyncio.sleep(POLL_SECONDS)
    try:
        yield
    finally:
        lock.release()
