"""The parent of an unconfined command. It ends the whole tree when stdin closes, as when the app dies."""

import ctypes
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import psutil

_PR_SET_CHILD_SUBREAPER = 36
_GRACE_SECONDS = 1
_NOT_FOUND = 127
_BY_SIGNAL = 128
_KILLED = 137


def _end_descendants() -> None:
    """They are asked first, so that docker passes it on to its container."""
    for end in (psutil.Process.terminate, *[psutil.Process.kill] * 5):
        descendants = psutil.Process().children(recursive=True)
        for process in descendants:
            with suppress(psutil.Error):
                end(process)
        psutil.wait_procs(descendants, _GRACE_SECONDS)


def main() -> int:
    if sys.platform == "linux":
        # A daemon that leaves its parent comes to this process, not to init.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)
    try:
        command = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL)
    except OSError as error:
        print(f"{sys.argv[1]}: {error.strerror}")
        return _NOT_FOUND
    over = threading.Event()

    def after(wait: Callable[[], object]) -> None:
        wait()
        over.set()

    for wait in (command.wait, partial(os.read, 0, 1)):
        threading.Thread(target=after, args=(wait,), daemon=True).start()
    over.wait()
    code = command.returncode
    _end_descendants()
    return _KILLED if code is None else code if code >= 0 else _BY_SIGNAL - code


if __name__ == "__main__":
    sys.exit(main())
