"""A second start hands its wish to the open window, as a letter in a folder that only the user can reach.

Whoever removes a letter has it: the window to act on it, or its writer to take it back.
"""

import json
import secrets
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer

from deepthink.app.window.away.instance import Instance
from deepthink.engine.errors import DeepthinkError, InputError
from deepthink.engine.files import write_atomically

if TYPE_CHECKING:
    from deepthink.agent.browsing.explore.result import ExploreResult

# Long enough for a window that is closing to write its entry.
_PATIENCE_SECONDS = 60
_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Letter:
    path: Path
    quick: bool = False
    explore: dict[str, Any] | None = None

    def answer(self, code: int, *, result: "ExploreResult | None" = None, error: str | None = None) -> None:
        reply = {"code": code, "result": result and result.model_dump(mode="json"), "error": error}
        write_atomically(self.path.with_suffix(".reply"), json.dumps(reply))


class Letterbox(QObject):
    def __init__(self, folder: Path, take: Callable[[Letter], None]) -> None:
        super().__init__()
        self._folder = folder
        self._take = take
        self._is_open = False

    def open(self) -> None:
        self._is_open = True
        watcher = QFileSystemWatcher(self)
        watcher.directoryChanged.connect(self._empty)
        if not (self._folder.is_dir() and watcher.addPath(str(self._folder))):
            timer = QTimer(self, interval=500)
            timer.timeout.connect(self._empty)
            timer.start()
        self._empty()

    def close(self) -> None:
        """A later letter stays, and its writer opens a window of its own once this one has gone."""
        self._is_open = False
        # Python may collect this in any thread, and a timer that is destroyed there crashes when it is due.
        for each in self.children():
            each.deleteLater()

    def _empty(self) -> None:
        for path in self._folder.glob("[!.]*") if self._is_open else ():
            with suppress(OSError, ValueError):
                if abs(time.time() - path.stat().st_mtime) > 2 * _PATIENCE_SECONDS:
                    path.unlink()
                elif path.suffix == ".letter":
                    content = path.read_bytes()
                    path.unlink()
                    self._take(Letter(path, **json.loads(content)))


def hand_over(
    instance: Instance,
    explore: Mapping[str, Any] | None,
    choice: Mapping[str, str | None],
    on_result: "Callable[[ExploreResult], None] | None",
    *,
    quick: bool,
) -> int | None:
    """The exit code, or None if the other window has gone and this process is now the one."""
    if any(choice.values()):
        raise InputError("A window is open with its own model; quit it, or leave out the model or --window.")
    path = instance.letters / f"{secrets.token_hex(6)}.letter"
    write_atomically(path, json.dumps({"quick": quick, "explore": explore and _from_anywhere(explore)}))
    if not _is_taken(path, instance):
        return None
    if explore is None:
        return 0
    print("The exploration goes on in the window that was already open.", file=sys.stderr, flush=True)
    reply = _reply_to(path, instance)
    if reply["error"]:
        raise (InputError if reply["code"] == InputError.exit_code else DeepthinkError)(reply["error"])
    if on_result:
        from deepthink.agent.browsing.explore.result import ExploreResult

        on_result(ExploreResult.model_validate(reply["result"]))
    return int(reply["code"])


def _from_anywhere(explore: Mapping[str, Any]) -> dict[str, Any]:
    """The window was started in another folder."""
    with suppress(OSError, ValueError):
        if (start := explore.get("start")) and Path(start).exists():
            return {**explore, "start": str(Path(start).absolute())}
    return dict(explore)


def _is_taken(letter: Path, instance: Instance) -> bool:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    try:
        while letter.exists():
            if instance.claim():
                return False
            if time.monotonic() > deadline:
                raise DeepthinkError("Deepthink is open but does not answer; end it, and start it again.")
            time.sleep(_POLL_SECONDS)
    finally:
        letter.unlink(missing_ok=True)
    return True


def _reply_to(letter: Path, instance: Instance) -> dict[str, Any]:
    path, is_gone = letter.with_suffix(".reply"), False
    while not path.exists():
        if is_gone:
            raise DeepthinkError("The window ended before the exploration did; see `deepthink runs list`.")
        time.sleep(4 * _POLL_SECONDS)
        if is_gone := instance.claim():
            instance.release()
    reply: dict[str, Any] = json.loads(path.read_bytes())
    path.unlink()
    return reply
