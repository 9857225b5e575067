"""Named profiles, in which sign-ins last."""

import asyncio
import shutil
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path

import filelock

from deepthink.browser.lasting import forget_pages
from deepthink.engine.errors import StorageError
from deepthink.engine.files import checked_name, writing_to

_LONGEST_NAME = 40
_POLL_SECONDS = 0.1


class Profiles:
    """`names` and `remove` block."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @staticmethod
    def checked_name(name: str) -> str:
        return checked_name(name, "a profile", _LONGEST_NAME)

    def names(self) -> list[str]:
        return sorted(path.name for path in self._folder.glob("[!.]*") if path.is_dir())

    def remove(self, name: str) -> bool:
        """Whether there was such a profile."""
        name = self.checked_name(name)
        if name not in self.names():
            return False
        lock = self._lock(name)
        if not self._take(lock):
            raise StorageError(f"The profile “{name}” is in use; stop its run or close its window first.")
        try:
            with writing_to(self._folder / name):
                shutil.rmtree(self._folder / name)
        finally:
            lock.release()
        return True

    @asynccontextmanager
    async def held(self, name: str, on_wait: Callable[[], Awaitable[None]]) -> AsyncIterator[Path]:
        """The profile's folder, made if it is new. `on_wait` is awaited once if another has it first."""
        path = self._folder / self.checked_name(name)
        await asyncio.to_thread(_make_private, self._folder)
        lock = self._lock(path.name)
        if not self._take(lock):
            await on_wait()
            while not self._take(lock):  # noqa: ASYNC110 - the holder may be another process
                await asyncio.sleep(_POLL_SECONDS)
        try:
            await asyncio.to_thread(_make_private, path)
            yield path
        finally:
            try:
                await asyncio.to_thread(forget_pages, path)
            finally:
                lock.release()

    def _lock(self, name: str) -> filelock.BaseFileLock:
        return filelock.FileLock(self._folder / f"{name}.lock", thread_local=False)

    def _take(self, lock: filelock.BaseFileLock) -> bool:
        with writing_to(self._folder):
            try:
                lock.acquire(blocking=False)
            except filelock.Timeout:
                return False
        return True


def _make_private(folder: Path) -> None:
    with writing_to(folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.chmod(0o700)
