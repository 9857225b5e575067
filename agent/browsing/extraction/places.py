"""Where a value stood on a page, so that its successor can be taken from the same place."""

import re
from collections.abc import Iterator

from pydantic import BaseModel, ConfigDict

from deepthink.agent.browsing.extraction.amounts import amounts_in
from deepthink.agent.browsing.extraction.fields import ValueType, Wanted, date_in, extract
from deepthink.agent.browsing.extraction.labels import cost_of, words_of
from deepthink.agent.browsing.extraction.layout import LONGEST_QUOTE, LONGEST_TITLE, Cut, Layout
from deepthink.agent.browsing.extraction.mentions import is_free
from deepthink.agent.browsing.sight import Page

_WORDS_BEFORE = 6
_WORDS_AFTER = 3
_LINES_ABOVE = 6
_CLAUSE_END = r"[.!?;|·•](?:\s|$)"


class Place(BaseModel):
    """`before` and `after` are the words next to the value, and `under` is the label or heading above it."""

    model_config = ConfigDict(frozen=True)

    type: ValueType = "text"
    before: str = ""
    after: str = ""
    under: str = ""


def place_of(text: str, quote_start: int, start: int, end: int, language: str) -> Place:
    """The place of the value from `start` to `end` of a page's text. No figure beside it is kept."""
    first = text.rfind("\n", 0, start) + 1
    before = re.split(rf"{_CLAUSE_END}|\S*\d\S*", text[first:start])[-1]
    after = re.split(rf"{_CLAUSE_END}|\S*\d|\n", text[end : end + LONGEST_QUOTE])[0]
    # A quote of several lines is a table's row, or a label and its value; both begin with their subject.
    above = text[quote_start:first].split("\n")[:1] if quote_start < first else []
    above += text[:first].split("\n")[-_LINES_ABOVE - 1 : -1][::-1]
    titles = (line for line in above if len(line) <= LONGEST_TITLE and _is_wording(line, language))
    return Place(
        type=_type_of(text[start:end], language),
        before=" ".join(before.split()[-_WORDS_BEFORE:]),
        after=" ".join(after.split()[:_WORDS_AFTER]),
        under=next(titles, ""),
    )


def retake(page: Page, place: Place, column: str, language: str) -> Cut | None:
    """What now stands in that place, if it is clear. `column` is what the value was called, if anything."""
    for label, about in _readings(place, column):
        if cut := extract(page, [Wanted(name=label, type=place.type)], language, about).get(label):
            return cut
    layout = Layout(page, language)
    found = list(_beside(layout, place) if words_of(place.before + place.after) else _below(layout, place))
    if len({cut.value for cut in found}) > 1 and place.under:
        found = [cut for cut in found if _stands_under(layout, cut, place.under)]
    return found[0] if len({cut.value for cut in found}) == 1 else None


def _readings(place: Place, column: str) -> Iterator[tuple[str, str]]:
    """Labels to look for, each with the item that it must belong to."""
    own = place.before.rstrip(": ") if place.before.endswith(":") or cost_of(place.before) else ""
    if own:
        yield own, place.under
        yield own, ""
    elif not words_of(place.before + place.after):
        if place.under:
            yield place.under.rstrip(": ") or place.under, ""
        if column or place.type == "money":
            yield column or "price", place.under


def _beside(layout: Layout, place: Place) -> Iterator[Cut]:
    before, after = (r"\s+".join(map(re.escape, words.split())) for words in (place.before, place.after))
    start = rf"(?<!\w){before}\s*" if before else rf"(?:^|{_CLAUSE_END})"
    end = rf"\s*{after}" if after else rf"(?={_CLAUSE_END}|$)"
    pattern = re.compile(rf"{start}((?:(?!{_CLAUSE_END}).){{1,{LONGEST_QUOTE}}}?){end}", re.IGNORECASE)
    for index, line in enumerate(layout.lines):
        for match in pattern.finditer(line.text):
            if cut := _typed(layout, index, *match.span(1), place):
                yield cut


def _below(layout: Layout, place: Place) -> Iterator[Cut]:
    for index, line in enumerate(layout.lines[1:], 1):
        is_next = place.under and words_of(layout.lines[index - 1].text) == words_of(place.under)
        is_plain = line.kind != "heading" and len(line.text) <= LONGEST_QUOTE and not cost_of(line.text)
        if is_next and is_plain and (cut := _typed(layout, index, 0, len(line.text), place)):
            yield cut


def _typed(layout: Layout, index: int, start: int, end: int, place: Place) -> Cut | None:
    """The one value of the place's type among these characters of a line."""
    spans = [(start, end)]
    if place.type == "date":
        date = date_in(layout.lines[index].text[start:end])
        spans = [(start + date.start(), start + date.end())] if date else []
    elif place.type != "text":
        amounts = [each for each in layout.amounts(index) if each.currency or place.type == "number"]
        spans = [(each.start, each.end) for each in amounts if start <= each.start < end]
    spans = [span for span in spans if not layout.is_struck(index, *span)]
    if len(spans) != 1 or index in layout.others:
        return None
    return layout.cut(*(layout.starts[index] + at for at in spans[0]))


def _stands_under(layout: Layout, cut: Cut, under: str) -> bool:
    index = layout.line_at(cut.end - 1)
    lines = [*layout.owners(index), *layout.row(index), max(0, index - 1)]
    return words_of(under) in [words_of(layout.lines[each].text) for each in lines]


def _is_wording(line: str, language: str) -> bool:
    has_money = any(amount.currency for amount in amounts_in(line, language))
    return any(map(str.isalpha, line)) and not has_money and ": " not in line


def _type_of(value: str, language: str) -> ValueType:
    if (date := date_in(value)) and date[0] == value:
        return "date"
    whole = [each for each in amounts_in(value, language) if value[each.start : each.end] == value]
    if whole:
        return "money" if whole[0].currency else "number"
    return "money" if is_free(value) and len(value.split()) <= 2 else "text"
