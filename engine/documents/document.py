"""What the reader makes of a file."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Document:
    """`text` is Markdown, with a blank line between paragraphs. `kind` is what the content proved to be."""

    title: str
    text: str
    kind: str
    author: str | None = None
    date: str | None = None
