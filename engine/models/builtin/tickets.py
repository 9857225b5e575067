"""A folder of tickets, each a locked file: one counts for as long as its holder lives and keeps it."""

import os
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import filelock
import psutil

from deepthink.engine.locks import try_lock


@dataclass(frozen=True)
class Ticket:
    path: Path
    lock: filelock.BaseFileLock

    def give_back(self) -> None:
        with suppress(OSError):
            self.path.unlink()
        self.lock.release()


class Tickets:
    """Tickets are ordered by rank, then by when they were taken."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def take(self, rank: int = 0) -> Ticket:
        while True:
            path = self._folder / f"{rank}-{time.time_ns():020}-{secrets.token_hex(4)}.{os.getpid()}"
            # Another process may sweep the file away between its making and its locking.
            if lock := try_lock(path):
                if path.exists():
                    return Ticket(path, lock)
                lock.release()

    def any_held(self) -> bool:
        return any(_is_held(path) for path in self._folder.glob("*"))

    def any_before(self, ticket: Ticket) -> bool:
        earlier = (path for path in self._folder.glob("*") if path.name < ticket.path.name)
        return any(_is_held(path) and not _is_suspended(path) for path in earlier)


def _is_held(path: Path) -> bool:
    if (lock := try_lock(path)) is None:
        return True
    Ticket(path, lock).give_back()
    return False


def _is_suspended(path: Path) -> bool:
    """A command that Ctrl+Z paused must not hold up the window."""
    try:
        return psutil.Process(int(path.suffix[1:])).status() == psutil.STATUS_STOPPED
    except (psutil.Error, ValueError):
        return False
