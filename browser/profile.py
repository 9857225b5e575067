"""Signed-out profiles that last for one launch. These functions block."""

import json
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from deepthink.engine.files import writing_to

_PREFIX = "deepthink-profile-"
_LOCK = "owner.lock"
PREFERENCES: dict[str, object] = {
    # A page that was loaded ahead of time would be shown without passing the gate.
    "net": {"network_prediction_options": 2},
    "credentials_enable_service": False,
    "autofill": {"profile_enabled": False, "credit_card_enabled": False},
    "alternate_error_pages": {"enabled": False},
    "safebrowsing": {"enabled": False},
    "translate": {"enabled": False},
}


class TemporaryProfile:
    """Its owner holds a lock, so a profile whose lock is free was left by a process that was killed."""

    def __init__(self) -> None:
        temporary = Path(tempfile.gettempdir())
        for folder in temporary.glob(f"{_PREFIX}*"):
            _remove_if_abandoned(folder)
        with writing_to(temporary):
            self._folder = Path(tempfile.mkdtemp(prefix=_PREFIX))
            self._lock = FileLock(self._folder / _LOCK, thread_local=False)
            self._lock.acquire()
            self.path = self._folder / "data"
            try:
                (self.path / "Default").mkdir(parents=True)
                (self.path / "Default" / "Preferences").write_text(json.dumps(PREFERENCES))
            except OSError:
                self.remove()
                raise

    def remove(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)
        self._lock.release()
        shutil.rmtree(self._folder, ignore_errors=True)


def _remove_if_abandoned(folder: Path) -> None:
    # A lock that is taken, and another user's folder, both raise an OSError.
    with suppress(OSError):
        being_made = not (folder / "data").exists() and time.time() - folder.stat().st_mtime < 60
        if not being_made and not folder.is_symlink():
            with FileLock(folder / _LOCK, timeout=0):
                pass
            shutil.rmtree(folder, ignore_errors=True)
