"""The log of unexpected errors, which is safe to hand to a stranger.

It is written from a list of what may go in: the time, versions, the types of the errors, and their frames as
module, line and function. Messages, values and paths never go in, since any of them can hold a key, an
address, a prompt or a name.
"""

import errno
import logging
import os
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from deepthink.engine.errors import WorkerError
from deepthink.engine.home import Home

_ROTATE_BYTES = 200_000
_MOST_FRAMES = 40
_MOST_ERRORS = 8
_HEADING = "== "


def path() -> Path:
    return Home.find().data / "errors.log"


def record(error: BaseException) -> Path | None:
    """The file that it went to, or None where that cannot be written. It never raises."""
    try:
        log = path()
        _append(log, f"{_heading()}\n{trace(error)}\n\n")
    except Exception:  # noqa: BLE001 - the handler of last resort has no one to raise to
        return None
    return log


def trace(error: BaseException) -> str:
    """What may be logged of an error and of its causes."""
    return "\n".join(line for link in _chain(error) for line in _lines(link))


def times(log: Path) -> list[datetime]:
    """When each error in the log happened, oldest first."""
    found = []
    with suppress(OSError):
        for line in log.read_text(encoding="utf-8", errors="replace").splitlines():
            if line.startswith(_HEADING):
                with suppress(ValueError, IndexError):
                    found.append(datetime.fromisoformat(line.split()[1]))
    return found


def sentence(error: BaseException, log: Path | None) -> str:
    """What to tell the user, given what `record` returned."""
    remedy = f"if it happens again, report it with {log}" if log else "try again"
    return f"Something unexpected failed ({type(error).__name__}); {remedy}."


def install(show: Callable[[BaseException, Path | None], object] | None = None) -> None:
    """Record what nothing catches, in any thread or task, and what is given to `logging` with an exception.

    `show` is then called, in the thread that failed; without it, a sentence goes to stderr. Front ends call
    this, never the library, and a later call replaces an earlier one.
    """
    handler, root = _Handler(show or _print), logging.getLogger()
    root.handlers = [*(other for other in root.handlers if not isinstance(other, _Handler)), handler]
    sys.excepthook = lambda _kind, error, _frames: handler.report(error)
    threading.excepthook = lambda failed: handler.report(failed.exc_value)


class _Handler(logging.Handler):
    def __init__(self, show: Callable[[BaseException, Path | None], object]) -> None:
        super().__init__(logging.WARNING)
        self._show = show

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and record.levelno >= logging.ERROR:
            self.report(record.exc_info[1])
        elif logging.lastResort and sys.stderr:
            logging.lastResort.handle(record)

    def report(self, error: BaseException | None) -> None:
        if error is None or isinstance(error, KeyboardInterrupt | SystemExit):
            return
        log = record(error)
        with suppress(Exception):
            if os.environ.get("DEEPTHINK_DEBUG"):
                traceback.print_exception(error)
            self._show(error, log)


def _print(error: BaseException, log: Path | None) -> None:
    print(sentence(error, log), file=sys.stderr)


def _heading() -> str:
    import platform
    from importlib.metadata import PackageNotFoundError, version

    try:
        number = version("deepthink-desktop")
    except PackageNotFoundError:
        number = "unknown"
    now = datetime.now(UTC).isoformat(timespec="seconds")
    system = f"{platform.system()} {platform.machine()}"
    return f"{_HEADING}{now} Deepthink {number}, Python {platform.python_version()}, {system}"


def _chain(error: BaseException) -> list[BaseException]:
    chain = [error]
    for link in chain:
        members = link.exceptions if isinstance(link, BaseExceptionGroup) else ()
        for behind in (*members, link.__cause__ or link.__context__):
            if behind is not None and len(chain) < _MOST_ERRORS and all(behind is not old for old in chain):
                chain.append(behind)
    return chain


def _lines(error: BaseException) -> Iterator[str]:
    kind = type(error)
    name = f"{kind.__module__}.{kind.__qualname__}".removeprefix("builtins.")
    code = errno.errorcode.get(error.errno or 0) if isinstance(error, OSError) else None
    yield f"{name} ({code})" if code else name
    for frame, line in list(traceback.walk_tb(error.__traceback__))[-_MOST_FRAMES:]:
        yield f"  {frame.f_globals.get('__name__', '?')}:{line} in {frame.f_code.co_qualname}"
    if isinstance(error, WorkerError) and error.trace:
        yield f"In the worker: {error.trace}"


def _append(log: Path, entry: str) -> None:
    """One appending write, so that the entries of several processes do not mix."""
    log.parent.mkdir(parents=True, exist_ok=True)
    with suppress(OSError):
        if log.stat().st_size > _ROTATE_BYTES:
            log.replace(log.with_suffix(".old.log"))
    with log.open("ab", buffering=0) as file:
        file.write(entry.encode(errors="replace"))
