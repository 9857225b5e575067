"""Cutting a document's Markdown into what can be quoted: sentences, and the rows of tables."""

import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from deepthink.agent.researching.question import has
from deepthink.engine.evidence.ranking import bm25
from deepthink.engine.evidence.sentences import leans, sentences
from deepthink.engine.evidence.words import terms, tokens
from deepthink.engine.language import language_of
from deepthink.engine.text import one_line

_LONGEST = 700
_FEWEST_WORDS = 2
_TERSE_WORDS = 12
_MOST_PIECES = 3000
_SHINGLE_WORDS = 5
_SHINGLES = 400
_WORDS_COMPARED = 50_000

_LINE = re.compile(r"^.*\S.*$", re.MULTILINE)
_HEADING = re.compile(r"#{1,6}[ \t\xa0]++((?:.*[^\s#])?)")
_FIGURE = re.compile(r":.*\d|\d ?%|[$€£] ?\d")
_ASKS = ("?", "？")
_ITEM = re.compile(r"\s*(?:(?:[-*+•]|\d{1,3}[.)]|\[\^\w+\]:) +|> ?)+")
_BARE_ITEM = re.compile(r"\s*[-*+•] +[^\W\d]+( [^\W\d]+)?\s*")
_SETTING = re.compile(r"[\w /()-]{1,40}(?::| ?=) ?\S{1,20}\s*")
_RULE = re.compile(r"[\s|:=*_~^-]+")
_UNDER_A_HEADER = re.compile(r"[ \t\r]*\n[ \t]*\|[ |:]*-[ |:-]*\r?$", re.MULTILINE)
_AMOUNT = re.compile(r"(?!(?:19|20)\d\d$)[-−($€£ ]*\d[\d.,]*[)%$€£ ]*")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_MARKUP = re.compile(
    r"!?\[(?P<label>[^\[\]]*)\]\([^()\s]*\)|(?<!\w)\*\*|\*\*(?!\w)|`|\\(?=[|*_\[\]])"
    r"|\s*\[(?:\^\w+|citation needed)\]|(?:(?<=[\s.,;:”\"\]])|(?<=[a-z]{4}))\s*\[\d{1,3}(?:[,–-] ?\d{1,3})*\]"
)


@dataclass(frozen=True)
class Piece:
    """Characters `start` to `end` of a stored text. `said` is that as a plain sentence.

    It also says its `header`, if it has one: that of its table, or a question or heading that it depends on.
    `paragraph` numbers the block.
    """

    start: int
    end: int
    said: str
    heading: str
    paragraph: int
    header: tuple[int, int] | None = None
    is_code: bool = False
    # Whether it is in the first paragraph under a heading, where the gist usually is.
    opens: bool = False

    def overlaps(self, other: "Piece") -> bool:
        return self.start < other.end and other.start < self.end


@dataclass(frozen=True)
class Cut:
    """`words` are the stems of the whole text, and `shingles` a sample of its runs of words."""

    language: str
    pieces: list[Piece]
    words: frozenset[str]
    shingles: frozenset[int]


def cut(text: str, asides: Sequence[tuple[int, int]], wanted: Sequence[str], fallback: str) -> Cut:
    """A worker's job. Of a very long text, the pieces that have most of the `wanted` words are kept."""
    middle = len(text) // 3
    language = language_of(text[middle : middle + 2000] if len(text) > 3000 else text, fallback)
    pieces = [
        piece
        for piece in _pieces(text, language)
        if len(tokens(piece.said)) >= _FEWEST_WORDS
        and not any(start < piece.end and piece.start < end for start, end in asides)
    ]
    if len(pieces) > _MOST_PIECES:
        scores = [max(each) for each in zip(*bm25(wanted, [p.said for p in pieces], language), strict=True)]
        best = sorted(range(len(pieces)), key=lambda index: -scores[index])[:_MOST_PIECES]
        pieces = [pieces[index] for index in sorted(best)]
    return Cut(language, pieces, frozenset(terms(text, language)), _shingles(text))


def is_copy(one: Cut, other: Cut) -> bool:
    """Whether the two are nearly the same text, as a mirror or a reprinted article is."""
    if not (one.shingles and other.shingles):
        return False
    # A full sample says nothing of the hashes above its largest.
    limit = min(
        (max(each) for each in (one.shingles, other.shingles) if len(each) == _SHINGLES), default=2**32
    )
    first, second = ({value for value in each.shingles if value <= limit} for each in (one, other))
    fewer, more = sorted((len(first), len(second)))
    return fewer > 0 and len(first & second) >= 0.9 * fewer and 2 * fewer >= more


def plain(markdown: str) -> str:
    """Without links, emphasis, or the source's own marks of citation."""
    return one_line(_MARKUP.sub(lambda found: found["label"] or "", markdown))


def _shingles(text: str) -> frozenset[int]:
    words = tokens(text[: 10 * _WORDS_COMPARED].casefold())[:_WORDS_COMPARED]
    runs = (
        " ".join(words[at : at + _SHINGLE_WORDS]) for at in range(max(1, len(words) - _SHINGLE_WORDS + 1))
    )
    return frozenset(sorted({zlib.crc32(run.encode()) for run in runs})[:_SHINGLES])


def _pieces(text: str, language: str) -> Iterator[Piece]:
    heading, header, opening = "", None, 0
    # What a sentence must not be quoted without: a question that it answers, or a heading such as "Myths".
    question = caveat = None
    # For the depth of each heading above that disowns its section, its place; None for one such as "Facts".
    caveats: dict[int, tuple[int, int] | None] = {}
    last_end = 0
    for number, (kind, start, end) in enumerate(_blocks(text)):
        block = text[start:end]
        header = header if kind == "row" else None
        if header and "\n\n" in text[last_end:start] and _UNDER_A_HEADER.match(text, end):
            header = header if _goes_on(text[slice(*header)], block) else None
        last_end = end
        if kind == "heading":
            heading, opening = plain(block), number + 1
            question = (start, end) if heading.endswith(_ASKS) else None
            depth = text.count("#", text.rfind("\n", 0, start) + 1, start)
            caveats = {above: span for above, span in caveats.items() if above < depth}
            if has(heading, "disowning", language):
                caveats[depth] = (start, end)
            elif has(heading, "owning", language):
                caveats[depth] = None
            caveat = next(reversed(caveats.values()), None)
            if _FIGURE.search(heading) and not question:
                yield Piece(start, end, heading, "", number)
        elif kind == "row" and header:
            yield Piece(start, end, _row_said(text[slice(*header)], block), heading, number, header)
        elif kind == "row":
            header = (start, end)
        elif kind == "code":
            line = block[:_LONGEST].rstrip()
            yield Piece(start, start + len(line), one_line(line), heading, number, is_code=True)
        else:
            for first, last in ((start + a, start + b) for a, b in _sentences(block, language)):
                said = plain(text[first:last])
                if said.endswith(_ASKS):
                    question = (first, last)
                    continue
                is_terse = question and question[1] <= first and len(tokens(said)) < _TERSE_WORDS
                if frame := question if is_terse else caveat:
                    said = f"{plain(text[slice(*frame)]).rstrip(':')}{'' if is_terse else ':'} {said}"
                yield Piece(first, last, said, heading, number, frame, opens=number == opening)
                question = None


def _blocks(text: str) -> Iterator[tuple[str, int, int]]:
    """The kind, start and end of each heading, row, line of code, and paragraph or item."""
    is_code, prose = False, list[re.Match[str]]()
    for line in _LINE.finditer(text):
        content = line[0].strip()
        start = line.end() - len(line[0].lstrip())
        kind = _kind_of(content, is_code)
        if prose and (kind != "prose" or _breaks(prose[-1], line)):
            yield _paragraph(prose)
            prose = []
        if kind == "prose":
            prose.append(line)
        elif kind == "fence":
            is_code = not is_code
        elif kind == "heading" and (title := _HEADING.match(content)):
            yield kind, start + title.start(1), start + title.end(1)
        elif kind != "rule":
            yield kind, start, start + len(content)
    if prose:
        yield _paragraph(prose)


def _kind_of(line: str, is_code: bool) -> str:
    if line.startswith("```"):
        return "fence"
    if is_code:
        return "code"
    if _RULE.fullmatch(line) or (line.startswith("<!--") and line.endswith("-->")):
        return "rule"
    return "heading" if _HEADING.match(line) else "row" if line[0] == line[-1] == "|" else "prose"


def _breaks(above: re.Match[str], below: re.Match[str]) -> bool:
    """A long line is wrapped, and a short one that a capital follows was ended on purpose."""
    # Items of a word or two say something only together, and with the line that leads to them.
    if _BARE_ITEM.fullmatch(below[0]) and below.start() <= above.end() + 2:
        return not (_BARE_ITEM.fullmatch(above[0]) or above[0].rstrip().endswith(":"))
    if below.start() > above.end() + 1 or _ITEM.match(below[0].lstrip("> ")):
        return True
    starts_anew = not below[0].lstrip("> ")[:1].islower() or bool(_SETTING.fullmatch(below[0]))
    return len(above[0].rstrip()) < 50 and starts_anew


def _paragraph(lines: list[re.Match[str]]) -> tuple[str, int, int]:
    marker = _ITEM.match(lines[0][0])
    return "prose", lines[0].start() + (marker.end() if marker else 0), lines[-1].end()


def _sentences(paragraph: str, language: str) -> Iterator[tuple[int, int]]:
    """One that begins with a word such as "it" comes with the sentence before it."""
    flat = paragraph.replace("\n", " ")
    spans = [part for span in sentences(flat, language) for part in _shortened(flat, *span)]
    for index, (start, end) in enumerate(spans):
        if index and leans(flat[start:end], language) and end - spans[index - 1][0] <= _LONGEST:
            start = spans[index - 1][0]
        yield start, end


def _shortened(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while end - start > _LONGEST:
        stretch = text[start : start + _LONGEST]
        at = next((at for mark in ("; ", ", ", " ") if (at := stretch.rfind(mark)) > _LONGEST // 3), None)
        stop = start + (_LONGEST if at is None else len(stretch[: at + 1].rstrip()))
        yield start, stop
        start = stop + (text[stop] == " ")
    yield start, end


def _goes_on(header: str, row: str) -> bool:
    """On a PDF's next page a table begins anew, with a row of figures where its header would be."""
    names, cells = (_CELL_BORDER.split(line) for line in (header, row))
    return len(names) == len(cells) and any(_AMOUNT.fullmatch(cell.strip()) for cell in cells)


def _row_said(header: str, row: str) -> str:
    names, cells = ([plain(cell) for cell in _CELL_BORDER.split(line)[1:-1]] for line in (header, row))
    names += [""] * (len(cells) - len(names))
    pairs = (f"{name}: {cell}" if name else cell for name, cell in zip(names, cells, strict=False) if cell)
    return "; ".join(pairs)
