"""A page's text as lines, table rows and cards, so that a value can be tied to its item."""

import re
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from deepthink.agent.browsing.extraction.amounts import Amount, amounts_in, decimal_mark
from deepthink.agent.browsing.extraction.labels import cost_of, says
from deepthink.agent.browsing.sight import Page
from deepthink.browser.reading import Block
from deepthink.engine.evidence.sentences import sentences

LONGEST_QUOTE = 400
LONGEST_TITLE = 140
# How many lines away a card or a section is looked for.
_REACH = 40


@dataclass(frozen=True)
class Cut:
    """`quote` is the page's text from `start` to `end`, and holds `value`."""

    value: str
    quote: str
    start: int
    end: int


class Layout:
    """Lines are told by their index, and a place in the text by its offset in the whole page's."""

    def __init__(self, page: Page, language: str) -> None:
        self.page = page
        self.language = language
        self.lines = page.blocks or [Block(line) for line in page.text.split("\n")]
        self.starts = list(accumulate((len(line.text) + 1 for line in self.lines), initial=0))
        self.mark = decimal_mark(page.text)
        self._amounts: dict[int, list[Amount]] = {}

    def line_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def amounts(self, index: int) -> list[Amount]:
        """With offsets in the line."""
        if index not in self._amounts:
            self._amounts[index] = amounts_in(self.lines[index].text, self.language, self.mark)
        return self._amounts[index]

    def has_money(self, index: int) -> bool:
        return any(amount.currency for amount in self.amounts(index))

    def is_struck(self, index: int, start: int, end: int) -> bool:
        line = self.lines[index]
        places = ((line.text.find(text), len(text)) for text in line.struck)
        return any(0 <= at < end and start < at + length for at, length in places)

    def is_title(self, index: int) -> bool:
        """Whether the line could be an item's name."""
        line = self.lines[index]
        if len(line.text) > LONGEST_TITLE or ":" in line.text[-1:] or self.has_money(index):
            return False
        return any(map(str.isalpha, line.text)) and (len(line.text.split()) > 3 or not cost_of(line.text))

    @cached_property
    def first_heading(self) -> int | None:
        return next((index for index, line in enumerate(self.lines) if line.kind == "heading"), None)

    @cached_property
    def others(self) -> set[int]:
        """The lines under a heading such as "Customers also bought"."""
        found: set[int] = set()
        for index, line in enumerate(self.lines[:-1]):
            is_heading = line.kind == "heading" and index != self.first_heading
            if is_heading and index not in found and says(line.text, "others"):
                end, depth = index + 2, self.lines[index + 1].shared
                while end < len(self.lines) and self.lines[end].shared >= depth:
                    end += 1
                found.update(range(index, end))
        return found

    def row(self, index: int) -> list[int]:
        """The lines of the table row that a line is in, or none."""
        cell = self.lines[index].cell
        return self._rows[cell[0]][cell[1]] if cell else []

    def headers(self, index: int) -> tuple[list[int], list[int]]:
        """The lines of the cell that heads a line's column, and of the cells before it in its row."""
        if (cell := self.lines[index].cell) is None:
            return [], []
        rows = self._rows[cell[0]]
        top = next(iter(rows.values()))
        before = [each for each in rows[cell[1]][:_REACH] if self._column(each) < cell[2]]
        heads = index not in top and not any(map(self.has_money, top[:_REACH]))
        return [each for each in top[:_REACH] if heads and self._column(each) == cell[2]], before

    def owners(self, index: int) -> list[int]:
        """The lines that may name the item which a line tells about: those of its card, or its section."""
        first = last = index
        while not any(map(self.is_title, range(first, last + 1))):
            wider = self._widened(first, last)
            if wider == (first, last) or wider[1] - wider[0] > _REACH:
                return self._looking_back(index)
            first, last = wider
        lines = range(first, last + 1)
        headings = [each for each in lines if self.lines[each].kind == "heading" and self.is_title(each)]
        if len(headings) > 1 or self._alternates(lines):
            return self._looking_back(index)
        return [each for each in lines if self.is_title(each)] + self._outer_titles(first, last)

    def cut(self, start: int, end: int, lead: int | None = None) -> Cut:
        """The value at these offsets with its table row, or its sentence and the line `lead` before it."""
        index, text = self.line_at(start), self.page.text
        spans = []
        if row := self.row(index):
            spans.append((self.starts[row[0]], self.starts[row[-1] + 1] - 1))
        first, last = self._sentence(index, start, end)
        if lead is not None:
            spans.append((self.starts[lead], last))
        spans.append((first, last))
        fitting = (span for span in spans if span[1] - span[0] <= LONGEST_QUOTE)
        first, last = next(fitting, None) or self._around(first, last, start, end)
        return Cut(text[start:end], text[first:last], first, last)

    def _sentence(self, index: int, start: int, end: int) -> tuple[int, int]:
        line, offset = self.lines[index].text, self.starts[index]
        spans = sentences(line, self.language) if re.search(r"[.!?。]\s*\D", line) else [(0, len(line))]
        held = [(offset + a, offset + b) for a, b in spans if offset + b > start and offset + a < end]
        return (min(start, held[0][0]), max(end, held[-1][1])) if held else (start, end)

    def _around(self, first: int, last: int, start: int, end: int) -> tuple[int, int]:
        text, room = self.page.text, max(0, LONGEST_QUOTE - (end - start)) // 2
        if first < start - room:
            first = text.find(" ", start - room, start) + 1 or start
        if last > end + room:
            last = max(end, text.rfind(" ", end, end + room))
        return first, last

    def _column(self, index: int) -> int:
        cell = self.lines[index].cell
        return cell[2] if cell else 0

    @cached_property
    def _rows(self) -> dict[int, dict[int, list[int]]]:
        rows: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
        for index, line in enumerate(self.lines):
            if line.cell:
                rows[line.cell[0]][line.cell[1]].append(index)
        return rows

    def _widened(self, first: int, last: int) -> tuple[int, int]:
        """The lines of the next larger element, as far as the reach goes."""
        lines, end = self.lines, len(self.lines) - 1
        depth = max(lines[first].shared if first else -1, lines[last + 1].shared if last < end else -1)
        while first and lines[first].shared >= depth and last - first <= _REACH:
            first -= 1
        while last < end and lines[last + 1].shared >= depth and last - first <= _REACH:
            last += 1
        return first, last

    def _alternates(self, lines: range) -> bool:
        """Whether titles and amounts take turns, as in a list of items with no element around each."""
        shape = "".join("m" if self.has_money(each) else "t" * self.is_title(each) for each in lines)
        return bool(re.search("t+m+t+m", shape))

    def _outer_titles(self, first: int, last: int) -> list[int]:
        """A card may keep its price in a box of its own, with a line such as "In stock"."""
        if any(self.lines[each].kind == "heading" and self.is_title(each) for each in range(first, last + 1)):
            return []
        start, end = self._widened(first, last)
        rest = [*range(start, first), *range(last + 1, end + 1)]
        headings = [each for each in rest if self.lines[each].kind == "heading"]
        is_own = len(headings) == 1 and headings[0] == start and not any(map(self.has_money, rest))
        return headings if is_own and end - start <= _REACH else []

    def _looking_back(self, index: int) -> list[int]:
        """The nearest title above, and the heading too unless another item lies between."""
        found: list[int] = []
        for each in range(index - 1, max(-1, index - _REACH), -1):
            if found and self.has_money(each):
                break
            is_heading = self.lines[each].kind == "heading"
            if self.is_title(each) and (is_heading or not found):
                found.append(each)
                if is_heading:
                    break
        return found
