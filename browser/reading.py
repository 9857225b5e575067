"""A whole page as text and links."""

import json
from dataclasses import dataclass
from typing import Literal

PageKind = Literal["html", "pdf", "text"]
BlockKind = Literal["text", "heading", "code", "navigation"]


@dataclass(frozen=True, slots=True)
class Block:
    """A paragraph, list item, cell or heading. `heading` is the heading or term that it stands under."""

    text: str
    heading: str = ""
    kind: BlockKind = "text"


@dataclass(frozen=True, slots=True)
class Link:
    url: str
    text: str
    context: str = ""
    navigation: bool = False


@dataclass(frozen=True)
class PageText:
    url: str
    title: str
    language: str | None
    blocks: list[Block]
    links: list[Link]
    kind: PageKind = "html"
    truncated: bool = False


def parse_page(lines: str, kind: PageKind, truncated: bool) -> PageText:
    """Read what read.js wrote. It has one JSON value a line, since one large parse would hold the GIL."""
    head, *rows = (json.loads(line) for line in lines.split("\n"))
    blocks = [Block(*row) for row in rows[: head["blocks"]]]
    links = [Link(*row) for row in rows[head["blocks"] :]]
    return PageText(
        head["url"], head["title"], head["language"], blocks, links, kind, truncated or head["truncated"]
    )
