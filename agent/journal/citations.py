"""What an entry cites: as its run's events tell it, and as its file now has it."""

import json
import re
import sqlite3
from collections.abc import Mapping
from dataclasses import replace

from pydantic import TypeAdapter

from deepthink.agent.browsing.explore.events import Discovered
from deepthink.agent.journal.draft import Cited
from deepthink.agent.journal.events import EntryWritten
from deepthink.agent.journal.markup import unescape
from deepthink.engine.evidence.archive import Span
from deepthink.engine.web.routes import page_address

CITED = TypeAdapter(Cited)
_MARKER = re.compile(r"\[\^(\d{1,9})\]")
_FOOTNOTE = re.compile(
    r"^\[\^(\d{1,9})\]: [“„«\"](.+)[”“»\"].*?\[((?:\\.|[^\]\\])*)\]\(([^\s)]+)\)", re.MULTILINE
)
_CARD = re.compile(r"^\*\*(\d{1,9})\.\*\* *(.*)\n+>", re.MULTILINE)
_NOWHERE = Span(hash="", start=0, end=0)


def cited_by(connection: sqlite3.Connection, run: str | None) -> dict[int, Cited]:
    """By footnote. A later event replaces what an earlier one said of the same number."""
    found: dict[int, Cited] = {}
    query = "SELECT type, data FROM events WHERE run = ? AND type IN (?, ?) ORDER BY seq"
    for row in connection.execute(query, [run, Discovered.type, EntryWritten.type]):
        data = json.loads(row["data"])
        for each in [data] if row["type"] == Discovered.type else data.get("cited", []):
            found[each["number"]] = CITED.validate_python(each)
    return found


def cited_in(text: str, recorded: Mapping[int, Cited]) -> dict[int, Cited]:
    """The file decides which citations there are and how a note is worded. Only a record has their spans."""
    found = {
        int(number): Cited(
            int(number),
            unescape(quote),
            unescape(quote),
            _NOWHERE,
            page_address(link),
            link,
            unescape(title),
        )
        for number, quote, title, link in _FOOTNOTE.findall(text)
    }
    notes = {int(number): unescape(note.strip()) for number, note in _CARD.findall(text)}
    found |= {n: recorded[n] for n in {*map(int, _MARKER.findall(text)), *notes} if n in recorded}
    return {
        number: replace(cited, note=notes[number]) if notes.get(number) else cited
        for number, cited in sorted(found.items())
    }
