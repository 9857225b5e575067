"""An entry's text in parts, for a window to lay out. The file is the truth, so edits to it show."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from deepthink.agent.journal.draft import Cited
from deepthink.agent.journal.markup import unescape
from deepthink.agent.journal.trail import Stop, from_mermaid
from deepthink.engine.evidence.archive import Span
from deepthink.engine.web.routes import page_address

_PART = re.compile(
    r"^\*\*(?P<number>\d{1,9})\.\*\* ?(?P<note>.*)\n+> (?P<quote>.+)\n+\[(?P<source>.*)\]\((?P<link>\S+)\)"
    r"(?:\n+!\[.*\]\((?P<picture>\S+)\))?$"
    r"|^- \[ \] (?P<question>.+)$"
    r"|^(?:## .*\n+)?```mermaid\n(?P<trail>graph LR\n(?: +(?:p\d+|classDef)\b.*\n)+)```$"
    r"|^(?P<code>```|~~~)(?s:.*?)(?:^(?P=code)|\Z)",
    re.MULTILINE,
)
_TOP = re.compile(r"\A# .*(?:\n+\*(?P<byline>[^*\n]+)\*$)?", re.MULTILINE)
_FOOTNOTE = re.compile(r"^\[\^(\w+)\]: .*\n?", re.MULTILINE)
_TICKED = re.compile(r"^( *[-*+] )\[[xX]\] ", re.MULTILINE)


@dataclass(frozen=True)
class Prose:
    """Markdown, in which `[^3]` cites the `Find` with that number."""

    markdown: str


@dataclass(frozen=True)
class Find:
    """`note` is empty where the quote speaks for itself."""

    number: int
    note: str
    quote: str
    source: str
    link: str
    picture: Path | None

    @property
    def cited(self) -> Cited:
        """All that the file alone can tell."""
        nowhere, url = Span(hash="", start=0, end=0), page_address(self.link)
        return Cited(self.number, self.note or self.quote, self.quote, nowhere, url, self.link, self.source)


@dataclass(frozen=True)
class Question:
    text: str


@dataclass(frozen=True)
class Parts:
    byline: str
    body: list[Prose | Find | Question]
    trail: list[Stop]


def parts_of(
    text: str, folder: Path, cited: Collection[int] = (), questions: Collection[str] | None = None
) -> Parts:
    """`folder` is the entry's own; a picture outside it is left out.

    The footnotes of `cited` are left out, as are those of cards. With `questions`, other boxes stay prose.
    """
    text = "\n".join(line.rstrip() for line in text.split("\n"))
    top = _TOP.match(text)
    text = text[top.end() :] if top else text
    numbers = {match["number"] for match in _PART.finditer(text)} | set(map(str, cited))
    # Markdown would take a footnote of one word for the definition of a link, and hide it.
    text = _FOOTNOTE.sub(lambda note: "" if note[1] in numbers else f"\n\\{note[0]}", text)
    text = _TICKED.sub(r"\1✓ ", text)
    body: list[Prose | Find | Question] = []
    trail, position = list[Stop](), 0
    for match in _PART.finditer(text):
        is_chore = (
            match["question"] and questions is not None and unescape(match["question"]) not in questions
        )
        if match["code"] or is_chore:
            continue
        body.append(Prose(text[position : match.start()].strip()))
        position = match.end()
        if match["trail"]:
            trail = from_mermaid(match["trail"])
        elif match["question"]:
            body.append(Question(unescape(match["question"])))
        else:
            note, quote, source = (unescape(match[name]) for name in ("note", "quote", "source"))
            picture = _inside(folder, match["picture"])
            body.append(Find(int(match["number"]), note, quote, source, match["link"], picture))
    body.append(Prose(text[position:].strip()))
    return Parts((top and top["byline"]) or "", [part for part in body if part != Prose("")], trail)


def _inside(folder: Path, name: str | None) -> Path | None:
    if not name or "\0" in unquote(name):
        return None
    path = (folder / unquote(name)).resolve()
    return path if path.is_relative_to(folder.resolve()) else None
