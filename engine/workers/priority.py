"""Letting the window and the browser go ahead of a worker that keeps the processor busy."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import psutil

_NICENESS = 5


def lower_priority() -> None:
    """Call this in the thread that does the work or starts those that do: Linux keeps a priority for each."""
    with suppress(OSError, psutil.Error):
        if sys.platform == "win32":
            psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
        else:
            os.setpriority(os.PRIO_PROCESS, 0, _NICENESS)
            # Linux shares the processor between sessions first, and a worker is a session of its own.
            Path("/proc/self/autogroup").write_text(str(_NICENESS))
