"""The memory and the disk space that a command must leave to the rest of the computer.

A limit for each process would not do: runtimes reserve far more than they use, and /tmp is memory too.
"""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

import psutil

Resource = Literal["memory", "disk"]

RESERVE = 1_000_000_000


class Reserves:
    """Where little is free as the command starts, it may take half of that. It blocks."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = folders
        self._floors = {place: min(RESERVE, free // 2) for place, free in _free(folders).items()}

    def breached(self) -> Resource | None:
        for place, free in _free(self._folders).items():
            if free < self._floors.get(place, 0):
                return "memory" if place is None else "disk"
        return None


def _free(folders: Sequence[Path]) -> dict[Path | None, int]:
    """The bytes on each folder's disk, and under None those of memory."""
    free: dict[Path | None, int] = {None: psutil.virtual_memory().available}
    for folder in folders:
        with suppress(OSError):
            free[folder] = shutil.disk_usage(folder).free
    return free
