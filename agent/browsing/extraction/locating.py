"""Finding where a page gives a value that a model has named."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from deepthink.agent.browsing.extraction.amounts import Amount, amounts_in
from deepthink.agent.browsing.extraction.labels import cost_of, words_of
from deepthink.agent.browsing.extraction.layout import LONGEST_QUOTE, Cut, Layout
from deepthink.agent.browsing.extraction.mentions import is_free, mentions_in
from deepthink.agent.browsing.sight import Page
from deepthink.engine.errors import ToolError

_MOST_PLACES = 200
_ALIKE = ("'’‘", '"“”„', "-–—−")


@dataclass(frozen=True)
class _Place:
    """Offsets in the page. `flaw` says why the value there is not what it seems."""

    start: int
    end: int
    flaw: str | None = None
    is_labelled: bool = False


def locate(page: Page, value: str, column: str, row: str, language: str) -> Cut | None:
    """The value as the page writes it. Raises ToolError if it is there only as something else."""
    layout = Layout(page, language)
    places = list(_as_amount(layout, value, column)) or list(_as_text(layout, value, column))
    if not places:
        return None
    if not (sound := [place for place in places if place.flaw is None][:_MOST_PLACES]):
        raise ToolError(f"“{value}” is {places[0].flaw} on the page, so it was not noted.")
    best = max(sound, key=lambda place: _fit(layout, place, column, row))
    index = layout.line_at(best.start)
    if cost_of(column) and index in layout.others and not _fit(layout, best, column, row)[1]:
        raise ToolError(f"“{value}” belongs to another item on the page, so it was not noted.")
    has_label_above = index and not set(words_of(column)).isdisjoint(words_of(layout.lines[index - 1].text))
    is_alone = page.text[best.start : best.end] == layout.lines[index].text
    return layout.cut(best.start, best.end, index - 1 if has_label_above and is_alone else None)


def _as_amount(layout: Layout, value: str, column: str) -> Iterator[_Place]:
    cost = cost_of(column)
    named = [each for each in amounts_in(value, "en") if value[each.start : each.end] == value]
    if cost and is_free(value):
        named = [Amount(Decimal(0), "", 0, 0)]
    if not named:
        return
    for index, line in enumerate(layout.lines):
        offset = layout.starts[index]
        for mention in mentions_in(layout, index, money=True):
            amount = mention.amount
            is_same = amount.value == named[0].value and named[0].currency in ("", amount.currency)
            is_nothing = not amount.currency and not named[0].value and mention.cost in (cost, None) and cost
            if not (is_nothing or (is_same and amount.currency)):
                continue
            flaw = None
            if mention.cost == "old" and cost != "old" and (cost or line.struck):
                flaw = "an old price"
            elif mention.is_limit and cost not in (None, "price"):
                flaw = "part of a condition, such as a least order,"
            yield _Place(
                offset + amount.start, offset + amount.end, flaw, bool(cost and mention.cost == cost)
            )


def _as_text(layout: Layout, value: str, column: str) -> Iterator[_Place]:
    if len(value) > LONGEST_QUOTE:
        raise ToolError("The value is too long for a note; give a few words or a number.")
    for match in _pattern(value).finditer(layout.page.text):
        index = layout.line_at(match.start())
        start, end = (at - layout.starts[index] for at in match.span())
        # 234 is not in "1 234", nor 5 in "-5".
        if any(each.start < start < each.end and not each.currency for each in layout.amounts(index)):
            continue
        is_old = layout.is_struck(index, start, end) and cost_of(column) != "old"
        yield _Place(*match.span(), "crossed out" if is_old else None)


def _pattern(value: str) -> re.Pattern[str]:
    def lenient(character: str) -> str:
        alike = next((each for each in _ALIKE if character in each), character)
        return r"[^\S\n]+" if character == " " else f"[{re.escape(alike)}]"

    # Scripts without spaces have no word boundaries to keep to.
    spaced = "0-9A-Za-zÀ-ӿ"
    start = rf"(?<![{spaced}])" if re.match(f"[{spaced}]", value) else ""
    end = rf"(?![{spaced}])" if re.search(f"[{spaced}]$", value) else ""
    start += r"(?<![0-9][.,])" if value[0].isdigit() else ""
    end = r"(?![0-9]|[.,][0-9])" if value[-1].isdigit() else end
    return re.compile(start + "".join(map(lenient, value)) + end, re.IGNORECASE)


def _fit(layout: Layout, place: _Place, column: str, row: str) -> tuple[bool, int, int, bool]:
    index = layout.line_at(place.start)
    above, before = layout.headers(index)
    near = [index, *above, *before, *([index - 1] if index else [])]
    words = {word for each in near for word in words_of(layout.lines[each].text[:LONGEST_QUOTE])}
    owners = {word for each in layout.owners(index) for word in words_of(layout.lines[each].text)}
    return (
        index not in layout.others,
        len((words | owners).intersection(words_of(row))),
        place.is_labelled + len(words.intersection(words_of(column))),
        layout.lines[index].kind != "navigation",
    )
