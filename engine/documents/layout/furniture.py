"""Running headers, footers, page numbers, and the line numbers of a manuscript."""

import itertools
import re
from collections import Counter
from typing import NamedTuple

from deepthink.engine.documents.layout.pieces import Piece, rows_of, step

# A number of four digits is a year or a sum, unless it counts up from page to page.
_PAGE_NUMBER = re.compile(
    r"[-–— ]*((page|seite|página) )?(\d{1,3}|(?-i:[ivx]{1,6}))( ?(/|of|von|de) ?\d{1,4})?[-–— ]*", re.I
)
_NUMBER = re.compile(r"(?<!\d)\d{1,4}(?!\d)")
_MOST_ROWS = 3
# In line heights, from the margin's last line to the body's first.
_APART = 1.6
_FEWEST_LINE_NUMBERS = 10


class _Edge(NamedTuple):
    """A row at the top or the bottom. Its like on another page shares one of its `marks`."""

    row: list[Piece]
    marks: set[str]
    is_apart: bool


def without_furniture(pages: list[list[Piece]], body_height: float) -> list[list[Piece]]:
    pages = [_without_line_numbers(page) for page in pages]
    edges = [_edges(page, number) for number, page in enumerate(pages)]
    repeats = Counter(
        mark
        for page in edges
        for mark in {mark for edge in page for mark in edge.marks if edge.is_apart or mark[0] == "#"}
    )
    # Left and right pages may have different headers, and the first has none.
    often = max(2, min(len(pages) // 3, 4))

    def is_furniture(edge: _Edge) -> bool:
        size = max(piece.height for piece in edge.row) / body_height
        shared = [mark for mark in edge.marks if repeats[mark] >= often + (len(pages) < 3 and size > 0.95)]
        # A slide's title comes again too, but in large type.
        is_repeated = any(size < (1.6 if mark[0] == "#" else 1.15) for mark in shared)
        return is_repeated or (edge.is_apart and bool(_PAGE_NUMBER.fullmatch(_text(edge.row))))

    dropped = {id(piece) for page in edges for edge in filter(is_furniture, page) for piece in edge.row}
    return [[piece for piece in page if id(piece) not in dropped] for page in pages]


def _without_line_numbers(page: list[Piece]) -> list[Piece]:
    """They count up in a margin, beside lines that are not cut into cells as a table's are."""
    others = [piece for piece in page if not _NUMBER.fullmatch(piece.text) and not piece.is_turned]
    if sum(len(piece.text) > 35 for piece in others) <= len(others) / 2:
        return page
    lefts, rights = sorted(piece.left for piece in others), sorted(piece.right for piece in others)
    left, right = lefts[len(others) // 10], rights[-1 - len(others) // 10]
    beside = [piece for piece in page if not left <= piece.right <= right and _NUMBER.fullmatch(piece.text)]
    values = {int(piece.text) for piece in beside}
    if sum(value + 1 in values for value in values) < max(_FEWEST_LINE_NUMBERS, len(others) / 2):
        return page
    dropped = set(map(id, beside))
    return [piece for piece in page if id(piece) not in dropped]


def _edges(page: list[Piece], number: int) -> list[_Edge]:
    rows = rows_of(piece for piece in page if not piece.is_turned)
    edges: list[_Edge] = []
    for inwards in (rows, rows[::-1]) if rows else ():
        counts = range(1, min(_MOST_ROWS, len(rows) - 1) + 1)
        count = next((at for at in counts if abs(step(inwards[at - 1][0], inwards[at][0])) > _APART), 0)
        is_apart = count > 0 and (len(rows) > count + 2 or bool(_PAGE_NUMBER.fullmatch(_text(inwards[0]))))
        if not _is_a_table(inwards[:3]):
            edges += [_Edge(row, _marks(row, number), is_apart) for row in inwards[: count or 1]]
    return edges


def _is_a_table(rows: list[list[Piece]]) -> bool:
    """Its header comes again on each page too, and its figures may happen to count up as pages do."""
    if len(rows) < 3 or not 1 < len(rows[0]) == len(rows[1]) == len(rows[2]):
        return False
    outer, inner = (abs(one[0].bottom - other[0].bottom) for one, other in itertools.pairwise(rows))
    columns = zip(*rows, strict=True)
    are_aligned = all(
        max(each.left for each in cells) < min(each.right for each in cells) for cells in columns
    )
    return are_aligned and abs(outer - inner) < 0.15 * inner


def _text(row: list[Piece]) -> str:
    return " ".join(piece.text for piece in row)


def _marks(row: list[Piece], page: int) -> set[str]:
    """Only a number that counts the pages may differ between them."""
    text, height = _text(row)[:300], round(max(piece.height for piece in row))
    counted = (
        f"{text[: found.start()]}{int(found[0]) - page:+}{text[found.end() :]}"
        for found in _NUMBER.finditer(text)
    )
    # A header that changes with the section still has the page's number at one end, and keeps its place.
    ends = (re.search(r"^(\d{1,4})( ?\||$)|\| ?(\d{1,4})$", each.text) for each in (row[0], row[-1]))
    numbers = [int(end[1] or end[3]) for end in ends if end and len(row) < 4]
    placed = {f"#{number - page} at {round(row[0].bottom / 4)}" for number in numbers}
    return placed | {f"{height} {mark}" for mark in (text, *counted)}
