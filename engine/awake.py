"""Keeping the computer from sleeping while a run works."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def awake() -> Iterator[None]:
    """Where the system offers no way to ask, nothing happens. The screen may still turn off and lock."""
    over = threading.Event()

    def hold() -> None:
        from wakepy import keep

        with keep.running(on_fail="pass"):
            over.wait()

    # On a thread, because asking goes over D-Bus, and on Windows holds for the thread that asked.
    threading.Thread(target=hold, name="awake", daemon=True).start()
    try:
        yield
    finally:
        over.set()
