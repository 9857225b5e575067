"""Collecting garbage on the window's thread alone.

Python would collect in whichever thread allocates next. A Qt object that dies there while its timer runs
crashes the process.
"""

import gc
import itertools
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QTimer

from deepthink.engine.heap import give_back

_EVERY_MILLISECONDS = 500
# Python's own threshold. Below it the window is as good as idle.
_NEW_OBJECTS = 700
_SWEEPS_TO_THE_OLDER, _SWEEPS_TO_THE_OLDEST = 10, 120


@contextmanager
def swept_here() -> Iterator[None]:
    """Meanwhile this thread's Qt loop collects, between two events, and no other thread does."""
    sweeps = itertools.count(1)

    def sweep() -> None:
        if gc.get_count()[0] < _NEW_OBJECTS:
            return
        number = next(sweeps)
        if number % _SWEEPS_TO_THE_OLDER:
            gc.collect(0)
        else:
            gc.collect(1 if number % _SWEEPS_TO_THE_OLDEST else 2)
            give_back()

    timer = QTimer(interval=_EVERY_MILLISECONDS)
    timer.timeout.connect(sweep)
    gc.disable()
    timer.start()
    try:
        yield
    finally:
        timer.stop()
        gc.collect()
        gc.enable()
