"""What the user adds to an entry, as changes to the text of its file."""

import re
from collections.abc import Iterable
from pathlib import Path

from deepthink.agent.journal import front, sections
from deepthink.agent.journal.entry import parse_entry
from deepthink.engine.errors import InputError
from deepthink.engine.text import one_line


def checked_tag(text: str) -> str:
    """In the form that Obsidian takes."""
    tag = sections.as_tag(one_line(text))
    if not re.fullmatch(r"(?:[\w/-]|[^\x00-\x7f])+", tag) or tag.isdigit():
        raise InputError(f"“{text}” cannot be a tag; use letters, with digits, - _ or / if you like.")
    return tag


def with_tags(text: str, path: Path, add: Iterable[str], remove: Iterable[str] = ()) -> str:
    removed = {sections.as_tag(tag).casefold() for tag in remove} - {""}
    present = {tag.casefold() for tag in parse_entry(text, path)[0].tags} - removed
    new = {tag.casefold(): tag for tag in add if tag.casefold() not in present}
    head, body = _parted(front.with_tags(text, list(new.values()), removed))
    return head + sections.without_inline_tags(body, removed)


def notes_in(text: str, path: Path) -> str:
    listing, body = parse_entry(text, path)
    return sections.without_notes(body, listing.kind)[1]


def with_notes(text: str, path: Path, notes: str) -> str:
    listing, (head, body) = parse_entry(text, path)[0], _parted(text)
    if notes == notes_in(text, path):
        return text
    start, end = sections.notes_start(body, listing.kind) or (len(body), len(body))
    before = head + body[:start]
    if not notes:
        return before.rstrip("\n") + "\n"
    if listing.kind != "note":
        heading = body[start:end].strip() or sections.heading("my_notes", listing.language or "en")
        notes = f"{heading}\n\n{notes}"
    return before + "\n" * (2 - len(before) + len(before.rstrip("\n")) if before else 0) + f"{notes}\n"


def carried_over(old: str, new: str, path: Path) -> str:
    """A run's newer entry, with the tags, marks and notes that the user gave its earlier one."""
    listing = parse_entry(old, path)[0]
    new = with_tags(with_notes(new, path, notes_in(old, path)), path, listing.tags)
    return front.with_flag(front.with_flag(new, "starred", listing.starred), "less", listing.less)


def _parted(text: str) -> tuple[str, str]:
    header = front.header_of(text)
    return (text[: header.body], text[header.body :]) if header else ("", text)
