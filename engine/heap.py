"""Keeping a process that runs all day from holding on to memory that it has freed."""

import ctypes
import sys
from contextlib import suppress

_M_ARENA_MAX = -8
_MOST_HEAPS = 2


def share_heaps() -> None:
    """Call this before threads start. glibc would give each a heap that keeps the most it has ever held."""
    if sys.platform == "linux":
        # Other C libraries have no such function.
        with suppress(AttributeError):
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, _MOST_HEAPS)
