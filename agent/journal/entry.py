"""Reading an entry's file, which the user may have edited, or written from scratch."""

import hashlib
import re
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from deepthink.agent.journal.front import header_of, tags_in
from deepthink.agent.journal.markup import unescape
from deepthink.agent.journal.sections import TITLE, inline_tags
from deepthink.engine.documents.encoding import decode
from deepthink.engine.text import storable

FORMAT = 1
LARGEST = 20_000_000
_KINDS = ("explore", "research", "task", "chat", "digest", "watch", "note")


class Listing(BaseModel):
    """An entry without its text. A plain Markdown file is a `note`, with no run."""

    id: str
    run: str | None = None
    title: str
    path: Path
    status: str = "done"
    kind: str = "note"
    created: datetime
    tags: list[str] = []
    pages: int | None = None
    discoveries: int | None = None
    sources: int | None = None
    language: str | None = None
    starred: bool = False
    less: bool = False


def read_entry(path: Path) -> tuple[Listing, str]:
    """The listing and the Markdown after the front matter. What is broken there is passed over."""
    with path.open("rb") as file:
        return parse_entry(decode(file.read(LARGEST)) or "", path)


def parse_entry(text: str, path: Path) -> tuple[Listing, str]:
    header = header_of(text)
    body, values = (text[header.body :], header.values) if header else (text, {})
    heading = TITLE.match(body)
    tags = {tag.casefold(): tag for tag in reversed([*tags_in(values), *inline_tags(body)])}
    known: dict[str, Any] = {
        "id": id_from(path.name),
        "title": unescape(heading[1].strip()) if heading else path.stem,
        "created": datetime.fromtimestamp(path.stat().st_mtime),
        "path": path,
        "tags": [storable(tag) for tag in reversed(tags.values())],
    }
    stated = _stated(values)
    try:
        listing = Listing.model_validate(known | stated)
    except ValidationError as error:
        wrong = {problem["loc"][0] for problem in error.errors()}
        listing = Listing.model_validate(known | {k: v for k, v in stated.items() if k not in wrong})
    listing.created = _local(listing.created, known["created"])
    return listing, body.strip("\n").rstrip()


def id_from(name: str) -> str:
    """For a file that states no id, or one that another file has."""
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:12]


def _stated(values: dict[str, Any]) -> dict[str, str]:
    values = values | {"created": values.get("created") or values.get("date")}
    fields = Listing.model_fields.keys() - {"path", "tags"}
    stated = {
        key: storable(value)
        for key, value in values.items()
        if key in fields and isinstance(value, str) and value not in ("", "null", "~")
    }
    # Digits alone would be taken for seconds since 1970.
    if not re.match(r"\d{4}-", stated.get("created", "")):
        stated.pop("created", None)
    # People have kinds of their own, such as `book`, and all the text of such a file is their notes.
    if "run" not in stated and stated.get("kind") not in _KINDS:
        stated.pop("kind", None)
    return stated


def _local(moment: datetime, fallback: datetime) -> datetime:
    try:
        return moment.astimezone()
    except (OverflowError, ValueError, OSError):
        return fallback.astimezone()
