"""What the window remembers from one start to the next: its size, its pane, selections and drafts."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, SignalInstance
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit

from deepthink.engine.errors import StorageError

FILE_NAME = "window.json"

Value = TypeVar("Value", str, int, bool, list[Any], dict[str, Any])

_SAVE_AFTER_MILLISECONDS = 400
_SIGN_IN = re.compile(r"://[^\s/:@]*:[^\s/]*@")


class WindowState(QObject):
    """One JSON object, written soon after each change, so that a kill loses next to nothing.

    Every version must read every other's file. So a key never changes its meaning, keys that are not known
    are kept, and a value of the wrong type counts as missing. With no `path`, nothing is stored.
    """

    def __init__(self, path: Path | None = None) -> None:
        super().__init__()
        self._path = path
        self._values = _read(path) if path else {}
        self._written = json.dumps(self._values)
        self._writer: Thread | None = None
        self._soon = QTimer(self, singleShot=True, interval=_SAVE_AFTER_MILLISECONDS)
        self._soon.timeout.connect(self._save)

    def get(self, key: str, default: Value) -> Value:
        """What is inside a list or an object is the caller's to check."""
        value = self._values.get(key)
        return value if isinstance(value, type(default)) else default

    def set(self, key: str, value: object) -> None:
        """None and what is empty remove the key. The password in an address is left out."""
        value = _without_passwords(value)
        if value in (None, "", [], {}):
            self._values.pop(key, None)
        else:
            self._values[key] = value
        # Not restarted, or nothing would be saved for as long as someone types.
        if not self._soon.isActive():
            self._soon.start()

    def follow(self, key: str, read: Callable[[], object], *changes: SignalInstance) -> None:
        """Store what `read` gives, whenever one of the signals comes."""
        for change in changes:
            change.connect(lambda *_: self.set(key, read()))

    def keep_text(self, key: str, box: QLineEdit | QPlainTextEdit) -> None:
        """Put back what the box last held, unless it has a text already, and store it from now on."""
        read, write = (
            (box.text, box.setText) if isinstance(box, QLineEdit) else (box.toPlainText, box.setPlainText)
        )
        self.follow(key, read, box.textChanged)
        if not read() and (text := self.get(key, "")):
            write(text)

    def flush(self) -> None:
        """Wait until all is on the disk."""
        self._wait()
        self._save()
        self._wait()

    def _wait(self) -> None:
        if self._writer:
            self._writer.join()

    def _save(self) -> None:
        if self._writer and self._writer.is_alive():
            self._soon.start()
        elif self._path and (text := json.dumps(self._values)) != self._written:
            self._writer = Thread(target=self._write, args=(self._path, text))
            self._writer.start()

    def _write(self, path: Path, text: str) -> None:
        from deepthink.engine.files import write_atomically

        # The next change tries again, and whatever else writes to this folder tells the user.
        with suppress(StorageError):
            write_atomically(path, text, mode=0o600)
            self._written = text


def _without_passwords(value: object) -> object:
    if isinstance(value, dict):
        return {key: _without_passwords(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_without_passwords(each) for each in value]
    return _SIGN_IN.sub("://", value) if isinstance(value, str) else value


def _read(path: Path) -> dict[str, Any]:
    try:
        values = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return {}
    return values if isinstance(values, dict) else {}
