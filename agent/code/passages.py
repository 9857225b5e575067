"""The index's passages: a file cut at its definitions, with the words and the vector of each piece."""

import hashlib
import os
import re
import sqlite3
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from deepthink.agent.code.facts import Facts
from deepthink.agent.code.index import Index, refresh
from deepthink.agent.code.project import Project
from deepthink.agent.code.sources import text_in
from deepthink.agent.journal.vectors import Vector, packed, unpacked
from deepthink.engine.evidence.words import terms
from deepthink.engine.text import storable

_MOST_LINES = 40
_LONGEST_TEXT = 2000
_EMBEDDED = 400
_CANDIDATES = 40
_HUMP = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_INSIDE = "(path = :path OR (path > :first AND path < :last))"
_UNEMBEDDED = "digest NOT IN (SELECT digest FROM vectors)"


class Passage(NamedTuple):
    """`text` is its words, with names taken apart. `nearness` is its cosine to the query, given a vector."""

    path: str
    line: int
    end: int
    title: str
    text: str
    nearness: float | None = None


def as_words(code: str) -> str:
    """`parseHTTPDate` and `parse_http_date` both read "parse HTTP date"."""
    return " ".join(_HUMP.sub(" ", each) for each in re.findall(r"[^\W_]+", code))


def bring_up_to_date(index: Index, path: str) -> list[str]:
    """Gives the project's caveats."""
    project = Project(index, path)

    def work(connection: sqlite3.Connection) -> None:
        def make(place: Path) -> list[Passage]:
            return list(_cut(project.shown(place), storable(text_in(place) or ""), project.facts[place]))

        refresh(connection, "searched", project.facts, make, partial(_keep, connection))
        with connection:
            connection.execute("DELETE FROM vectors WHERE digest NOT IN (SELECT digest FROM passages)")

    index.using(work)
    return project.caveats()


def unembedded(index: Index, place: Path, query: str, most: int) -> dict[bytes, str]:
    """Texts by their digests. Those that the query's words find come first."""

    def work(connection: sqlite3.Connection) -> dict[bytes, str]:
        found = ",".join(map(str, _by_words(connection, place, query)))
        rows = connection.execute(
            f"""SELECT digest, text FROM passages WHERE {_INSIDE} AND {_UNEMBEDDED}
                ORDER BY id IN ({found}) DESC LIMIT {most}""",
            _inside(place),
        )
        return {digest: text[:_EMBEDDED] for digest, text in rows}

    return index.using(work)


def keep_vectors(index: Index, digests: Sequence[bytes], vectors: Vector) -> None:
    def work(connection: sqlite3.Connection) -> None:
        with connection:
            rows = zip(digests, (row.tobytes() for row in packed(vectors)), strict=True)
            connection.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)

    index.using(work)


def candidates(index: Index, place: Path, query: str, vector: Vector | None) -> tuple[list[Passage], float]:
    """The best by words and the best by meaning, and the share of passages that have a vector."""

    def work(connection: sqlite3.Connection) -> tuple[list[Passage], float]:
        every = f"SELECT id, vector FROM passages LEFT JOIN vectors USING (digest) WHERE {_INSIDE}"
        rows = connection.execute(every, _inside(place)).fetchall()
        stored = {id: blob for id, blob in rows if blob}
        nearness: dict[int, float] = {}
        if stored and vector is not None:
            cosines = np.einsum("rd,d->r", unpacked(list(stored.values())), vector)
            nearness = dict(zip(stored, cosines.tolist(), strict=True))
        nearest = sorted(nearness, key=nearness.__getitem__, reverse=True)[:_CANDIDATES]
        ids = ",".join(map(str, [*_by_words(connection, place, query), *nearest]))
        found = []
        for id, key, line, end, title, text in connection.execute(
            f"SELECT id, path, line, end, title, text FROM passages WHERE id IN ({ids})"
        ):
            shown = index.workspace.shown(Path(os.fsdecode(key)))
            found.append(Passage(shown, line, end, title, text, nearness.get(id)))
        return found, len(stored) / len(rows) if rows else 1

    return index.using(work)


def _by_words(connection: sqlite3.Connection, place: Path, query: str) -> list[int]:
    stems = " OR ".join(f'"{each}"' for each in dict.fromkeys(terms(as_words(query), "en")))
    search = f"""SELECT id FROM words JOIN passages ON id = words.rowid WHERE words MATCH :stems AND {_INSIDE}
                 ORDER BY rank LIMIT {_CANDIDATES}"""
    return [row[0] for row in connection.execute(search, _inside(place) | {"stems": stems})] if stems else []


def _inside(place: Path) -> dict[str, bytes | str]:
    """What is beneath a folder sorts between its name with a separator, and with the character after that."""
    path, separator = os.fsencode(place), ord(os.sep)
    stem = path.rstrip(bytes([separator]))
    return {"path": path, "first": stem + bytes([separator]), "last": stem + bytes([separator + 1])}


def _keep(connection: sqlite3.Connection, key: bytes, stamp: str, passages: list[Passage]) -> None:
    connection.execute("INSERT INTO searched VALUES (?, ?)", [key, stamp])
    for each in passages:
        digest = hashlib.sha256(each.text[:_EMBEDDED].encode()).digest()[:16]
        row = [key, each.line, each.end, each.title, each.text, digest]
        id = connection.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?)", row).lastrowid
        stems = " ".join(terms(each.text, "en"))
        connection.execute("INSERT INTO words (rowid, stems) VALUES (?, ?)", [id, stems])


def _cut(path: str, text: str, facts: Facts) -> Iterator[Passage]:
    """A comment goes with the definition below it, and imports with nothing."""
    lines = text.split("\n")
    starts = dict(_starts(path, lines, facts))
    imports = {each.line for each in facts.imports}
    edges = sorted({1, *starts, len(lines) + 1})
    for start, stop in pairwise(edges):
        name, title = starts.get(start, ("", ""))
        for first in range(start, stop, _MOST_LINES):
            numbers = [n for n in range(first, min(first + _MOST_LINES, stop)) if lines[n - 1].strip()]
            words = as_words(" ".join(lines[n - 1] for n in numbers if n not in imports or name))
            if len(words) > 20 or (name and words):
                heading = as_words(f"{' '.join(Path(path).with_suffix('').parts[-2:])} {name}")
                label = title or " ".join(lines[numbers[0] - 1].split())[:100]
                yield Passage(path, numbers[0], numbers[-1], label, f"{heading}: {words}"[:_LONGEST_TEXT])


def _starts(path: str, lines: list[str], facts: Facts) -> Iterator[tuple[int, tuple[str, str]]]:
    """Each line at which a passage begins, with its name and its title."""
    if path.endswith((".md", ".mdx", ".markdown")):
        yield from ((n, (line, line.strip())) for n, line in enumerate(lines, 1) if re.match("#+ ", line))
    for symbol in facts.symbols:
        if symbol.kind in ("variable", "field") or symbol.end > len(lines):
            continue
        first = symbol.line
        while first > 1 and lines[first - 2].lstrip().startswith(("#", "//", "/*", "*", "@")):
            first -= 1
        owner = f"{symbol.owner}: " if symbol.owner else ""
        yield first, (symbol.title, f"{owner}{symbol.signature}")
        if symbol.complexity and not symbol.owner:
            yield symbol.end + 1, ("", "")
