"""Runs and journal entries as resources."""

import asyncio
import json
import re
from collections.abc import Iterator
from importlib import import_module
from typing import Any
from urllib.parse import quote, unquote

import mcp_types as types

from deepthink.agent.journal.entry import Listing
from deepthink.agent.journal.journal import Journal
from deepthink.agent.mcp.session import Session
from deepthink.agent.tools.reach import note_private
from deepthink.engine.errors import InputError
from deepthink.engine.runs.runs import RunListing
from deepthink.engine.text import one_line, shorten, storable

_RUNS, _JOURNAL = "deepthink://runs", "deepthink://journal"
_JSON, _MARKDOWN = "application/json", "text/markdown"
_PARTS = {
    "candidates": "Each candidate of a search, with its text, its parents and its fate.",
    "comparisons": "Each comparison of two candidates, with the verdict and the critiques.",
    "scores": "The scores of each generation, the best first.",
    "usage": "Its model calls, tokens and cost.",
    "events": "All that happened in it.",
}
_PAGE = 50
_MOST_INDEXED = 200
_CATCHING_UP_SECONDS = 3

TEMPLATES = [
    types.ResourceTemplate(uri_template=uri, name=name, description=about, mime_type=kind)
    for uri, name, about, kind in [
        (f"{_RUNS}/{{run}}", "run", "A run's status and result.", _JSON),
        *((f"{_RUNS}/{{run}}/{part}", part, about, _JSON) for part, about in _PARTS.items()),
        (f"{_JOURNAL}/{{id}}", "entry", "An entry of the journal, with its citations.", _MARKDOWN),
    ]
]
_INDEXES = [
    types.Resource(uri=_RUNS, name="runs", description="The latest runs.", mime_type=_JSON),
    types.Resource(
        uri=_JOURNAL, name="journal", description="The journal's latest entries.", mime_type=_JSON
    ),
]


async def listed(session: Session, cursor: str | None) -> types.ListResourcesResult:
    """Newest first. Hosts list by themselves as they connect, so titles alone do not count as private."""
    if cursor and not re.fullmatch(r"[0-9]{1,9}", cursor):
        raise InputError("That is not a cursor of this server's; list from the start.")
    offset = int(cursor or 0)
    entries = await _entries(session, offset, _PAGE + 1)
    runs = (await session.engine.runs.listings(most=offset + _PAGE + 1))[offset:]
    found = [*_INDEXES * (not offset), *map(_of_entry, entries[:_PAGE]), *_of_runs(runs[:_PAGE])]
    has_more = max(len(entries), len(runs)) > _PAGE
    return types.ListResourcesResult(resources=found, next_cursor=str(offset + _PAGE) if has_more else None)


async def read(session: Session, uri: str) -> types.TextResourceContents:
    parts = re.fullmatch(r"deepthink://(runs|journal)(?:/([^/]+)(?:/([^/]+))?)?/?", uri)
    if parts is None or (parts[3] and (parts[1] == "journal" or parts[3] not in _PARTS)):
        raise InputError(f"There is no resource {shorten(one_line(uri), 200)}; see the list of templates.")
    await session.begin()
    shelf, id = parts[1], unquote(parts[2] or "")
    if shelf == "runs" and id:
        return _as_json(uri, await _run(session, id, parts[3]))
    await note_private(session.run)
    if shelf == "runs":
        return _as_json(uri, {"runs": _dumped(await session.engine.runs.listings(most=_MOST_INDEXED))})
    if not id:
        return _as_json(uri, {"entries": _dumped(await _entries(session, 0, _MOST_INDEXED))})
    text = await (journal := Journal(session.engine)).text(await journal.find(id))
    return types.TextResourceContents(uri=uri, text=storable(text), mime_type=_MARKDOWN)


async def _run(session: Session, id: str, part: str | None) -> dict[str, Any]:
    # It brings in every kind of job.
    await asyncio.to_thread(import_module, "deepthink.agent.mcp.results")
    from deepthink.agent.mcp.results import part_of, result_of

    listing = await session.jobs.find(id)
    return await (part_of(session.engine, listing, part) if part else result_of(session.engine, listing))


async def _entries(session: Session, offset: int, limit: int) -> list[Listing]:
    await (journal := Journal(session.engine)).catch_up(_CATCHING_UP_SECONDS)
    return await journal.page(offset=offset, limit=limit)


def _of_entry(entry: Listing) -> types.Resource:
    return types.Resource(
        uri=f"{_JOURNAL}/{quote(entry.id, safe='')}",
        name=one_line(entry.title),
        description=f"Journal entry of {entry.created:%Y-%m-%d} ({entry.kind})",
        mime_type=_MARKDOWN,
    )


def _of_runs(runs: list[RunListing]) -> Iterator[types.Resource]:
    for each in runs:
        about = f"Run of {each.created:%Y-%m-%d} ({each.kind}, {each.status})"
        name = shorten(each.title, 80) or each.run
        yield types.Resource(uri=f"{_RUNS}/{each.run}", name=name, description=about, mime_type=_JSON)


def _dumped(rows: list[RunListing] | list[Listing]) -> list[dict[str, Any]]:
    return [each.model_dump(mode="json") for each in rows]


def _as_json(uri: str, data: dict[str, Any]) -> types.TextResourceContents:
    return types.TextResourceContents(
        uri=uri, text=storable(json.dumps(data, ensure_ascii=False)), mime_type=_JSON
    )
