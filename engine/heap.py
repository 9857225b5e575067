"""Keeping a process that runs all day from holding on to memory that it has freed."""

import ctypes
import sys
from contextlib import suppress
from functools import cache

_M_ARENA_MAX = -8
_MOST_HEAPS = 2


def share_heaps() -> None:
    """Call this before threads start. glibc would give each a heap that keeps the most it has ever held."""
    _call_glibc("mallopt", _M_ARENA_MAX, _MOST_HEAPS)


def give_back() -> None:
    """Return the free pages in the middle of the heaps. By itself glibc returns only those at an end."""
    _call_glibc("malloc_trim", 0)


def _call_glibc(name: str, *values: int) -> None:
    if sys.platform == "linux":
        # Other C libraries have no such function.
        with suppress(AttributeError):
            getattr(_library(), name)(*values)


@cache
def _library() -> ctypes.CDLL:
    return ctypes.CDLL(None)
