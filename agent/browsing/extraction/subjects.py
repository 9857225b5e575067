"""Which of a page's lines tell about the item that is meant, when the page lists several."""

from collections.abc import Sequence
from functools import cached_property

from deepthink.agent.browsing.extraction.labels import cost_of, words_of
from deepthink.agent.browsing.extraction.layout import LONGEST_TITLE, Layout
from deepthink.engine.evidence.words import terms


class Subject:
    """`about` is the item's name, a sentence that holds its name, or empty for what the page is about."""

    def __init__(self, layout: Layout, about: str) -> None:
        self._layout = layout
        self._about = self._terms(about)

    @cached_property
    def lines(self) -> set[int]:
        """The lines that name it best: "Kettle" and not "Kettle descaler", if the page has both."""
        fits = {index: self._fit(self._name_in(index)) for index in range(len(self._layout.lines))}
        best = max(fits.values(), default=0)
        return {index for index, fit in fits.items() if fit and fit == best}

    @property
    def line(self) -> int | None:
        """The line that holds its name."""
        headings = [each for each in self.lines if self._layout.lines[each].kind == "heading"]
        return min(headings or self.lines, default=self._layout.first_heading if self.is_whole_page else None)

    @cached_property
    def is_whole_page(self) -> bool:
        """Whether it is what the page as a whole is about, such as a product, or the shop itself."""
        first = self._layout.first_heading
        if not self._about or (first is not None and min(self.lines, default=first + 1) <= first):
            return True
        title = self._terms(self._layout.page.title)
        names = [self._terms(self._name_in(each)) for each in self.lines] or [self._about]
        return any(name <= title for name in names)

    def choose(self, values: Sequence[tuple[int, str]], *, is_shared: bool) -> list[int]:
        """Which values are the subject's. Each is given by its line, and any words there that name an item.

        One that `is_shared`, such as shipping, may be stated once for all of a page's items.
        """
        layout, everything = self._layout, range(len(values))
        if own := [at for at in everything if self._is_named_by(*values[at])]:
            return own
        if not self.is_whole_page:
            return [at for at in everything if is_shared and self.lines and self._is_for_all(values[at][0])]
        rest = [at for at in everything if values[at][0] not in layout.others]
        if layout.first_heading is None:
            return rest
        # Under other headings there may be other items, so what stands under the page's own comes first.
        main = [at for at in rest if self._heading_over(values[at][0]) in (None, layout.first_heading)]
        return main or [at for at in rest if not self._is_in_a_card(values[at][0])]

    def _is_named_by(self, index: int, words: str) -> bool:
        layout = self._layout
        if not self.lines or (index in layout.others and self.is_whole_page):
            return False
        if index in self.lines:
            return True
        above, _ = layout.headers(index)
        if not self.lines.isdisjoint([*above, *layout.row(index)]):
            return True
        is_an_item = len(self._terms(words)) > 1 and not cost_of(words) and ":" not in words
        if is_an_item or any(map(self._is_a_cell, self.lines)):
            return False
        return not self.lines.isdisjoint(layout.owners(index))

    def _is_a_cell(self, index: int) -> bool:
        """A page that is laid out in a table may have an item's name and all about it in one cell."""
        line = self._layout.lines[index]
        return line.cell is not None and line.kind != "heading"

    def _is_for_all(self, index: int) -> bool:
        layout = self._layout
        if layout.row(index) and layout.headers(index)[0]:
            return False
        owners = set(layout.owners(index)) - {layout.first_heading}
        near = range(max(0, index - 6), min(len(layout.lines), index + 7))
        priced = (each for each in near if each != index and layout.has_money(each))
        return all(owners.isdisjoint(layout.owners(each)) for each in priced)

    def _is_in_a_card(self, index: int) -> bool:
        """Whether a line is a bare amount right under a title of its own."""
        layout = self._layout
        heading = self._heading_over(index)
        is_bare = layout.has_money(index) and not cost_of(layout.lines[index].text)
        has_label = bool(index and cost_of(layout.lines[index - 1].text)) or bool(layout.row(index))
        return is_bare and not has_label and heading is not None and heading in layout.owners(index)

    def _heading_over(self, index: int) -> int | None:
        return self._headings[index]

    @cached_property
    def _headings(self) -> list[int | None]:
        """For each line, the latest heading that is no mere label, as a definition list's terms are."""
        found: list[int | None] = []
        for index, line in enumerate(self._layout.lines):
            is_heading = line.kind == "heading" and self._layout.is_title(index)
            found.append(index if is_heading else found[-1] if found else None)
        return found

    def _name_in(self, index: int) -> str:
        text = self._layout.lines[index].text
        if not self._about or len(text) > 2 * LONGEST_TITLE:
            return ""
        money = next((each for each in self._layout.amounts(index) if each.currency), None)
        return " ".join(
            word for word in words_of(text[: money.start if money else None]) if not cost_of(word)
        )

    def _fit(self, name: str) -> float:
        words = self._terms(name)
        if not words or not (words <= self._about or self._about <= words):
            return 0
        return len(words & self._about) / len(words | self._about)

    def _terms(self, text: str) -> set[str]:
        """Single letters count, since they tell "Model A" from "Model B"."""
        words = words_of(text)
        return {
            *terms(" ".join(words), self._layout.language),
            *(word for word in words[1:] if len(word) == 1),
        }
