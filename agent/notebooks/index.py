"""Finding notebooks by their words, modes, tags and dates. A search first brings the index up to date."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime

from pydantic import BaseModel

from deepthink.agent.notebooks import KIND
from deepthink.agent.notebooks.notebook import Notebook
from deepthink.engine.errors import StorageError
from deepthink.engine.modes.modes import bare_name
from deepthink.engine.runs.events import Event
from deepthink.engine.store.database import Database
from deepthink.engine.store.words import all_words, searchable
from deepthink.engine.text import storable

_BEHIND = """SELECT id FROM runs LEFT JOIN notebooks ON run = id
    WHERE kind = ? AND seq IS NOT (SELECT max(events.seq) FROM events WHERE events.run = id)"""
_MATCHING = """SELECT listing FROM notebook_words JOIN notebooks ON number = notebook_words.rowid
    WHERE notebook_words MATCH ? ORDER BY bm25(notebook_words, 5, 1)"""


class Listing(BaseModel):
    """`thoughts` is a count."""

    run: str
    title: str
    modes: list[str]
    tags: list[str]
    thoughts: int
    created: datetime
    updated: datetime


class _Indexed(Listing):
    times: list[datetime]


@dataclass(frozen=True)
class Query:
    """A notebook must have all the words and tags, and one of the modes. The tag `a` also admits `a/b`.

    It must have been begun or written in on a local day from `since` to `until`, which both count.
    """

    text: str = ""
    modes: Sequence[str] = ()
    tags: Sequence[str] = ()
    since: date | None = None
    until: date | None = None

    def admits(self, notebook: _Indexed) -> bool:
        tags = [f"{tag.casefold()}/" for tag in notebook.tags]
        days = (time.astimezone().date() for time in notebook.times)
        return (
            (not self.modes or not set(map(bare_name, self.modes)).isdisjoint(map(bare_name, notebook.modes)))
            and all(
                any(each.startswith(f"{tag.lstrip('#').casefold()}/") for each in tags) for tag in self.tags
            )
            and any((self.since or date.min) <= day <= (self.until or date.max) for day in days)
        )


async def search(database: Database, query: Query) -> list[Listing]:
    if await database.read(_BEHIND, KIND):
        # A full disk must not keep anyone from reading.
        with suppress(StorageError):
            await database.transaction(_catch_up)
    if words := all_words(searchable(storable(query.text))):
        rows = await database.read(_MATCHING, words)
    else:
        rows = [] if query.text.strip() else await database.read("SELECT listing FROM notebooks")
    found = filter(query.admits, (_Indexed.model_validate_json(row["listing"]) for row in rows))
    listings = [Listing(**dict(each)) for each in found]
    return listings if words else sorted(listings, key=lambda each: each.updated, reverse=True)


def _catch_up(connection: sqlite3.Connection) -> None:
    for (id,) in connection.execute(_BEHIND, [KIND]).fetchall():
        rows = connection.execute("SELECT * FROM events WHERE run = ? ORDER BY seq", [id]).fetchall()
        notebook = Notebook.of(id, (Event(**{**row, "data": json.loads(row["data"])}) for row in rows))
        times = [notebook.created, *(each.created for each in notebook.thoughts)]
        counted = {"modes": notebook.modes, "thoughts": len(notebook.thoughts), "times": times}
        ((number,),) = connection.execute(
            """INSERT INTO notebooks (run, seq, listing) VALUES (?, ?, ?)
               ON CONFLICT (run) DO UPDATE SET seq = excluded.seq, listing = excluded.listing
               RETURNING number""",
            [id, rows[-1]["seq"], _Indexed(**dict(notebook) | counted).model_dump_json()],
        ).fetchall()
        connection.execute(
            "INSERT OR REPLACE INTO notebook_words (rowid, title, text) VALUES (?, ?, ?)",
            [number, searchable(notebook.title), searchable("\n".join(_texts_in(notebook)))],
        )


def _texts_in(notebook: Notebook) -> Iterator[str]:
    yield from (*notebook.tags, *notebook.modes, *(each.reason for each in notebook.switches))
    for thought in notebook.thoughts:
        yield from (thought.text, *_words_of(thought.input))
        if solution := thought.solution:
            yield from (solution.summary, *solution.findings, *solution.warnings)


def _words_of(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _words_of(each)
    elif isinstance(value, str):
        yield value
