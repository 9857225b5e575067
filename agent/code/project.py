"""A workspace's files with what is known of each, as they are now."""

import json
import os
import sqlite3
from collections import Counter
from collections.abc import Callable
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path, PurePath

from deepthink.agent.code.facts import Facts
from deepthink.agent.code.index import Index, refresh, stored_facts
from deepthink.agent.code.languages import PARSED, language_of
from deepthink.agent.code.sources import MOST_FILES, code_in, existing, is_test, is_under
from deepthink.agent.code.surveying import facts_of
from deepthink.agent.code.wording import some
from deepthink.engine.errors import ToolError
from deepthink.engine.text import counted

_NEARLY_ALL = 0.8


class Project:
    """`place` is the file or folder that was asked about. `files` are all that git does not ignore."""

    def __init__(self, index: Index, path: str = ".") -> None:
        self.index = index
        self.workspace = index.workspace
        self.place = existing(self.workspace, path)
        self.files = list(islice(self.workspace.walk(), MOST_FILES))
        self._is_whole = len(self.files) < MOST_FILES
        if not any(map(self.is_asked, self.files)):
            # What is ignored is read when it is asked for by name.
            inside = self.workspace.walk(self.place) if self.place.is_dir() else [self.place]
            self.files += islice(inside, MOST_FILES)
        known = index.using(self._known)
        self.facts = {place: facts for place in self.files if (facts := known.get(place))}
        self._skipped = [place for place, facts in known.items() if facts is None]
        self.code = {place: facts for place, facts in self.facts.items() if family_of(place)}

    def is_asked(self, place: Path) -> bool:
        return is_under(place, self.place)

    def asked_code(self) -> dict[Path, Facts]:
        if found := {place: facts for place, facts in self.code.items() if self.is_asked(place)}:
            return found
        raise ToolError(
            f"“{self.shown(self.place)}” has no code that can be parsed ({PARSED}, up to 1 MB a file and not "
            "minified); use grep and read_file."
        )

    @cached_property
    def heart(self) -> Path:
        """The deepest folder that has nearly all the code that was asked about, tests aside."""
        places, top = [place for place in self.asked_code() if not self.is_test(place)], self.place
        while inner := Counter(filter(None, (_step(top, place) for place in places))):
            folder, count = inner.most_common(1)[0]
            if count < _NEARLY_ALL * len(places):
                break
            places, top = [place for place in places if is_under(place, folder)], folder
        return top

    def shown(self, place: Path) -> str:
        return self.workspace.shown(place)

    def is_test(self, place: Path) -> bool:
        top = next(folder for folder in self.workspace.folders if is_under(place, folder))
        return is_test(place.parts[len(top.parts) :])

    def caveats(self) -> list[str]:
        """What an answer about this project cannot vouch for."""
        flawed = [f"{self.shown(p)}:{f.flaw}" for p, f in self.code.items() if f.flaw and self.is_asked(p)]
        skipped = [self.shown(place) for place in self._skipped if self.is_asked(place)]
        told = {
            f"[Only the first {MOST_FILES:,} files were read; grant a smaller folder.]": not self._is_whole,
            f"[Parsed only in part, for syntax that was not understood: {some(flawed, 4)}.]": flawed,
            f"[{counted(len(skipped), 'file')} too large, minified or binary: {some(skipped, 4)}.]": skipped,
        }
        return [line for line, applies in told.items() if applies]

    def _known(self, connection: sqlite3.Connection) -> dict[Path, Facts | None]:
        def keep(key: bytes, stamp: str, facts: Facts | None) -> None:
            connection.execute("INSERT INTO facts VALUES (?, ?, ?)", [key, stamp, json.dumps(facts)])

        refresh(connection, "facts", filter(language_of, self.files), _surveyed, keep)
        rows = connection.execute("SELECT path, facts FROM facts ORDER BY path")
        return {Path(os.fsdecode(key)): stored_facts(text) for key, text in rows}


def reported(index: Index, path: str, report: Callable[[Project], list[str]]) -> list[str]:
    """The job for a worker."""
    index.forget_old()
    project = Project(index, path)
    return [*report(project), *project.caveats()]


@lru_cache(maxsize=2 * MOST_FILES)
def family_of(place: PurePath) -> str:
    language = language_of(place)
    return language.family if language else ""


def _step(top: Path, place: Path) -> Path | None:
    """The folder directly beneath `top` that holds it."""
    below = place.parts[len(top.parts) :]
    return top / below[0] if len(below) > 1 else None


def _surveyed(place: Path) -> Facts | None:
    language, code = language_of(place), code_in(place)
    return facts_of(language, code) if language and code is not None else None
