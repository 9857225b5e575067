"""Removing a run so that its words leave the database and the cache for good."""

import json
import math
import sqlite3
from functools import partial

from deepthink.agent.journal.filters import IN_LIST
from deepthink.engine.core import Deepthink
from deepthink.engine.store.journal_tables import PASSAGE_KINDS
from deepthink.engine.web.cache import PageCache

_MERGED_PAGES = 500
# Rewriting a larger database would hold up every run for too long.
_LARGEST_REWRITTEN = 250_000_000
# A run that was started by this one and has an entry of its own is not part of it.
_FAMILY = """WITH RECURSIVE family(id) AS (
    SELECT ? UNION SELECT runs.id FROM runs, family WHERE parent = family.id
        AND NOT EXISTS (SELECT 1 FROM entries WHERE run = runs.id)
) SELECT id FROM family"""


async def purge_run(engine: Deepthink, run: str) -> None:
    """Its events, prompts and replies, its cached fetches, and the pages and pictures that it alone holds."""
    database = engine.database
    family = json.dumps([row["id"] for row in await database.read(_FAMILY, run)])
    urls = await database.read(
        f"""SELECT url FROM held_texts WHERE run {IN_LIST} UNION
            SELECT json_extract(data, '$.url') FROM events WHERE run {IN_LIST} AND data LIKE '%"url"%'""",
        *(family, family),
    )
    await database.write(
        f"UPDATE runs SET parent = NULL WHERE parent {IN_LIST} AND id NOT {IN_LIST}", family, family
    )
    await engine.runs.delete(run)
    forget = f"UPDATE firings SET summary = '', entry = NULL, untold = 0 WHERE run {IN_LIST}"
    await database.write(forget, family)
    await PageCache(engine.home.pages).forget(row[0] for row in urls if row[0])
    await scrub(engine)


async def scrub(engine: Deepthink, *, whatever_its_size: bool = False) -> None:
    """Remove what deleted rows leave in the indexes, the log, the file, and copies of older formats."""
    database = engine.database
    await database.transaction(_drop_unheld)
    for kind in PASSAGE_KINDS:
        # A negative number begins a merge of all the index's parts, and a positive one goes on with it.
        pages = -_MERGED_PAGES
        while await database.transaction(partial(_merge, f"{kind}_words", pages)):
            pages = _MERGED_PAGES
    await database.wipe(rewrites_up_to=math.inf if whatever_its_size else _LARGEST_REWRITTEN)


def _drop_unheld(connection: sqlite3.Connection) -> None:
    """Homes from before runs held anything have some."""
    for kind in ("texts", "pictures"):
        unheld = f"FROM sizes WHERE kind = '{kind}' AND hash NOT IN (SELECT hash FROM held_{kind})"
        connection.execute(f"DELETE FROM {kind} WHERE hash IN (SELECT hash {unheld})")
        connection.execute(f"DELETE {unheld}")


def _merge(table: str, pages: int, connection: sqlite3.Connection) -> bool:
    """Whether there was anything left to merge."""
    before = connection.total_changes
    connection.execute(f"INSERT INTO {table} ({table}, rank) VALUES ('merge', ?)", [pages])
    return connection.total_changes - before > 1
