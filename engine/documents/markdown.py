"""Pieces of Markdown that several formats write."""

import re
from collections.abc import Sequence

from deepthink.engine.text import one_line

_CITATION = re.compile(r"(?<=[^\W\d]{2}[.,;:”])\^(\d{1,3}(?:[,–-] ?\d{1,3})*)")
_POWER = re.compile(r"[-−–+]?\d+(([,–-] ?|\.)\d+)*|[a-z]")
_TERM = re.compile(r"[-−–]?(\d*[a-z]|\d+)( ?[-−–+/] ?(\d*[a-z]|\d+))+|[-−–]\d*[a-z]|\d+[a-z]")


def heading(text: str, level: int) -> str:
    text = one_line(text)
    return text and f"{'#' * min(max(level, 1), 6)} {text}"


def list_item(text: str, level: int, marker: str = "-") -> str:
    return text and f"{'    ' * min(level, 9)}{marker} {one_line(text)}"


def labelled(text: str, label: str, depth: int, heading_level: int) -> str:
    """A paragraph with the bullet ("-") or the number that a word processor puts before it, if any."""
    if heading_level:
        return heading(f"{label.strip('-')} {text}", heading_level)
    if re.fullmatch(r"-|\d+\.", label):
        return list_item(text, depth, label)
    return list_item(f"{label} {text}", depth) if label else text


def paragraph(text: str) -> str:
    """With its line ends, but no empty lines."""
    return with_citations("\n".join(filter(None, map(one_line, text.splitlines()))))


def with_citations(text: str) -> str:
    """A raised number after a clause is a citation. In brackets it does not hide where a sentence ends."""
    return _CITATION.sub(r"[\1]", text) if "^" in text and "`" not in text else text


def raised(text: str) -> str:
    """A superscript. Without the mark, 10 to the power of 6 would read as 106."""
    if _POWER.fullmatch(word := text.rstrip()):
        return f"^{text}"
    return f"^({word}){text[len(word) :]}" if _TERM.fullmatch(word) else text


def struck(text: str) -> str:
    """Such as an old price beside the new one, which must neither join it nor pass for true."""
    words = " ".join(text.split())
    return f" ~~{words}~~ " if words else text


def pipe_table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header. Longer rows widen it, so that no cell is lost."""
    width = max(map(len, rows))
    lines = [_row([*rows[0], *[""] * (width - len(rows[0]))]), _row(["---"] * width)]
    return "\n".join([*lines, *map(_row, rows[1:])])


def _row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(map(_cell, cells)) + " |"


def _cell(text: str) -> str:
    # Most of the millions of cells in a large sheet are single words or numbers.
    return (text if " " not in text and text.isprintable() else one_line(text)).replace("|", "\\|")


def code_span(code: str) -> str:
    ticks, space = _ticks_around(code, 1), " " * ("`" in code)
    return f"{ticks}{space}{code}{space}{ticks}"


def code_block(code: str, language: str = "") -> str:
    ticks = _ticks_around(code, 3)
    return f"{ticks}{language}\n{code}\n{ticks}"


def _ticks_around(code: str, fewest: int) -> str:
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", code))])


def as_title(line: str) -> str:
    line = one_line(line[:1000])
    return line if len(line) <= 120 else line[:120].rsplit(" ", 1)[0] + "…"
