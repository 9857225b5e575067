"""Pieces of Markdown that several formats write."""

import re
from collections.abc import Sequence


def one_line(text: str) -> str:
    return " ".join(text.split())


def pipe_table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header. Longer rows widen it, so that no cell is lost."""
    width = max(map(len, rows))
    lines = [_row([*rows[0], *[""] * (width - len(rows[0]))]), _row(["---"] * width)]
    return "\n".join([*lines, *map(_row, rows[1:])])


def _row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(one_line(cell).replace("|", "\\|") for cell in cells) + " |"


def code_span(code: str) -> str:
    ticks, space = _ticks_around(code, 1), " " * ("`" in code)
    return f"{ticks}{space}{code}{space}{ticks}"


def code_block(code: str) -> str:
    ticks = _ticks_around(code, 3)
    return f"{ticks}\n{code}\n{ticks}"


def _ticks_around(code: str, fewest: int) -> str:
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", code))])


def as_title(line: str) -> str:
    line = one_line(line[:1000])
    return line if len(line) <= 120 else line[:120].rsplit(" ", 1)[0] + "…"
