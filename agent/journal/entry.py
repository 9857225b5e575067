"""Reading an entry's file, which the user may have edited, or written from scratch."""

import hashlib
import re
from datetime import datetime
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError

from deepthink.agent.journal.markup import unescape
from deepthink.engine.documents.encoding import decode

FORMAT = 1
_LARGEST = 20_000_000
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|\Z)", re.DOTALL)
_HEADING = re.compile(r"^# +(.+)$", re.MULTILINE)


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


def read_entry(path: Path) -> tuple[Listing, str]:
    """The listing and the Markdown after the front matter. What is broken there is passed over."""
    with path.open("rb") as file:
        text = (decode(file.read(_LARGEST)) or "").replace("\r\n", "\n").replace("\r", "\n")
    header = _FRONT_MATTER.match(text)
    body = text[header.end() :] if header else text
    heading = _HEADING.search(body)
    known: dict[str, Any] = {
        "id": hashlib.sha256(path.name.encode(errors="replace")).hexdigest()[:12],
        "title": unescape(heading[1].strip()) if heading else path.stem,
        "created": datetime.fromtimestamp(path.stat().st_mtime),
        "path": path,
    }
    stated = _front_matter(header[1] or "") if header else {}
    try:
        listing = Listing.model_validate(known | stated)
    except ValidationError as error:
        wrong = {problem["loc"][0] for problem in error.errors()}
        listing = Listing.model_validate(known | {k: v for k, v in stated.items() if k not in wrong})
    return listing.model_copy(update={"created": _local(listing.created, known["created"])}), body.strip()


def _front_matter(text: str) -> dict[str, Any]:
    try:
        # Every value as text, so that an id of digits or a title such as "No" stays as written.
        values = yaml.load(text, Loader=yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        values = dict(re.findall(r"(?m)^(\w+): *['\"]?(.*?)['\"]? *$", text))
    if not isinstance(values, dict):
        return {}
    fields = Listing.model_fields.keys() - {"path"}
    return {key: value for key, value in values.items() if key in fields and value not in ("", "null", "~")}


def _local(moment: datetime, fallback: datetime) -> datetime:
    try:
        return moment.astimezone()
    except (OverflowError, ValueError, OSError):
        return fallback.astimezone()
