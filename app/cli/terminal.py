"""Talking to a terminal: results on stdout, progress on stderr, and no control codes from pages on either."""

import io
import json
import shutil
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from deepthink.engine.errors import DeepthinkError
from deepthink.engine.progress import Progress, size_in_words
from deepthink.engine.text import one_line, printable

if TYPE_CHECKING:
    from pydantic import BaseModel

    from deepthink.engine.runs.record import RunRecord

_BAR = 24


class Terminal:
    def __init__(self, *, as_json: bool) -> None:
        self.as_json = as_json
        self._shown = ""
        self._is_in_a_line = False
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="replace", encoding=None if stream.isatty() else "utf-8")

    def result(self, data: Mapping[str, Any], text: str) -> None:
        self._clear()
        if self.as_json or text:
            print(json.dumps(data, default=str) if self.as_json else printable(text), flush=True)

    def outcome(self, result: "BaseModel", text: str) -> None:
        """A run's result. Its `error`, `cause` and `approval` are in the JSON only where they are set."""
        unset = {name for name in ("error", "cause", "approval") if getattr(result, name, None) is None}
        self.result(result.model_dump(mode="json", exclude=unset), text)
        if error := getattr(result, "error", None):
            self.remark(error)

    def write(self, text: str) -> None:
        """Part of a result, as it comes."""
        self._clear()
        print(printable(text), end="", flush=True)
        self._is_in_a_line = not text.endswith("\n")

    def end_line(self) -> None:
        if self._is_in_a_line:
            self.write("\n")

    def teller(self, record: "RunRecord", is_told: Callable[[str], bool] = bool) -> Callable[[object], None]:
        """A listener that says the lines which a run's log gains."""
        told = len(record.log)

        def tell(_event: object) -> None:
            nonlocal told
            for line in filter(is_told, (line for _, line in record.log[told:])):
                self.say(line.partition("\n")[0])
            told = len(record.log)

        return tell

    def fail(self, error: DeepthinkError, **more: Any) -> None:
        if self.as_json:
            self.result({**more, "error": str(error), "cause": error.cause}, "")
        else:
            self.say(str(error))

    def remark(self, *lines: str) -> None:
        """For what the JSON has in fields of its own."""
        for line in () if self.as_json else lines:
            self.say(line)

    def say(self, line: str) -> None:
        self._clear()
        _to_stderr(printable(line) + "\n")

    def progress(self, progress: Progress) -> None:
        """One line that rewrites itself; in a log, a line for each tenth of a download."""
        if self._is_in_a_line:
            return
        share = min(1.0, progress.done / progress.total) if progress.total else 0.0
        if sys.stderr.isatty():
            line = progress.label
            if progress.total:
                bar = ("#" * round(share * _BAR)).ljust(_BAR, ".")
                line = f"[{bar}] {share:.0%} of {size_in_words(progress.total)}  {line}"
            self._shown = one_line(line)[: shutil.get_terminal_size().columns - 1]
            _to_stderr(f"\r\x1b[K{self._shown}")
        elif progress.total:
            line = f"{progress.label}: {int(share * 10) * 10}% of {size_in_words(progress.total)}"
            if line != self._shown:
                self.say(line)
            self._shown = line

    def _clear(self) -> None:
        if self._shown and sys.stderr.isatty():
            _to_stderr("\r\x1b[K")
            self._shown = ""


def table(rows: Iterable[Sequence[object]]) -> str:
    cells = [[one_line(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def _to_stderr(text: str) -> None:
    # A closed terminal or pipe must not cost a run its entry.
    with suppress(OSError):
        sys.stderr.write(text)
        sys.stderr.flush()
