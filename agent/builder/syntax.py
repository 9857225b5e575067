"""Checking files by parsing them. It runs in a worker."""

import json
import tomllib
import warnings
from collections.abc import Mapping

from deepthink.agent.builder.paths import language_of
from deepthink.agent.code.markup import Markup
from deepthink.engine.text import shorten

Fault = tuple[int, str]

_SCRIPT_TYPES = ("", "module", "text/javascript", "application/javascript")


def faults_in(files: Mapping[str, str]) -> dict[str, str]:
    """The first fault of each file that has one, with its line."""
    faults = {}
    for path, text in files.items():
        if (check := _CHECKS.get(language_of(path))) and (fault := check(text)):
            number, said = fault
            line = "".join(text.split("\n")[number - 1 : number]).strip()
            faults[path] = f"{path}, line {number}: {said}\n    {shorten(line, 200)}".rstrip()
    return faults


def _python(text: str) -> Fault | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(text, "file", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return getattr(error, "lineno", None) or 1, f"SyntaxError: {getattr(error, 'msg', error)}"
    return None


def _javascript(text: str) -> Fault | None:
    from deepthink.agent.code.languages import JAVASCRIPT, first_flaw, line_of, parsed

    if (node := first_flaw(parsed(JAVASCRIPT, text.encode(errors="replace")))) is None:
        return None
    problem = f"“{node.type}” is missing" if node.is_missing else "this cannot be parsed"
    return line_of(node), f"SyntaxError: {problem}"


def _json(text: str) -> Fault | None:
    try:
        json.loads(text)
    except (ValueError, RecursionError) as error:
        return getattr(error, "lineno", 1), str(getattr(error, "msg", error))
    return None


def _toml(text: str) -> Fault | None:
    try:
        tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        return 1, str(error)
    return None


def _html(text: str) -> Fault | None:
    """Browsers take any markup, so only its scripts can be wrong."""
    page = _Scripts()
    page.feed(text)
    if page.opened:
        return page.opened, "this <script> is never closed"
    faults = ((start, _javascript(script)) for start, script in page.scripts)
    return next(((start + fault[0] - 1, fault[1]) for start, fault in faults if fault), None)


class _Scripts(Markup):
    def __init__(self) -> None:
        super().__init__()
        self.scripts: list[tuple[int, str]] = []
        self.opened = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "script" and (dict(attrs).get("type") or "").lower() in _SCRIPT_TYPES:
            self.opened = self.getpos()[0]
            self.scripts.append((self.opened, ""))

    def handle_data(self, data: str) -> None:
        if self.opened:
            self.scripts[-1] = (self.opened, self.scripts[-1][1] + data)

    def handle_endtag(self, tag: str) -> None:
        self.opened = 0


_CHECKS = {"python": _python, "javascript": _javascript, "json": _json, "toml": _toml, "html": _html}
