"""Finding named values on a page by their labels, with no model. It gives nothing rather than a guess."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

from deepthink.agent.browsing.extraction.labels import (
    EXTRAS,
    Cost,
    cost_of,
    listed,
    pattern_of,
    says,
    words_of,
)
from deepthink.agent.browsing.extraction.layout import LONGEST_QUOTE, LONGEST_TITLE, Cut, Layout
from deepthink.agent.browsing.extraction.mentions import Mention, mentions_in
from deepthink.agent.browsing.extraction.subjects import Subject
from deepthink.agent.browsing.sight import Page
from deepthink.engine.evidence.words import stem, terms

ValueType = Literal["text", "number", "money", "date"]

_TYPE_NAMES = {"string": "text", "str": "text", "integer": "number", "int": "number", "float": "number"}
_PAIR = re.compile(r"(?:^|(?<=[;|·•] )|(?<=\. ))([^:：;|·•.]{1,60}\.?)(?::\s|：)\s*")
_LONGEST_LABEL_WORDS = 6
# How well a label fits. The best wins, unless two values share that rank.
_LESSER, _LOOSE, _NAMED, _PREFERRED, _EXACT = range(5)


class Wanted(BaseModel):
    """A bare string is taken as a name. Text with a name such as "price" is looked for as money first."""

    model_config = ConfigDict(frozen=True)

    name: Annotated[str, Field(min_length=1, max_length=200)]
    type: ValueType = "text"

    @model_validator(mode="before")
    @classmethod
    def _lenient(cls, given: object) -> object:
        if isinstance(given, dict) and isinstance(kind := given.get("type"), str):
            return given | {"type": _TYPE_NAMES.get(kind, kind)}
        return {"name": given} if isinstance(given, str) else given


@dataclass(frozen=True)
class _Offer:
    """A value at offsets in a line. `lead` is the line of its label, if that is the one before."""

    line: int
    start: int
    end: int
    meaning: str | Decimal
    rank: int
    lead: int | None = None
    # Words in its own line that may name its item.
    named: str = ""


def extract(page: Page, fields: list[Wanted], language: str, about: str = "") -> dict[str, Cut]:
    """The fields that the page gives without doubt. `about` names the item, or is a sentence that does."""
    layout = Layout(page, language)
    return _extract(layout, Subject(layout, about), fields)


def _extract(layout: Layout, subject: Subject, fields: list[Wanted]) -> dict[str, Cut]:
    cuts = {wanted.name: _Search(layout, subject, wanted).result() for wanted in fields}
    return {name: cut for name, cut in cuts.items() if cut}


def extract_for(page: Page, fields: list[Wanted], language: str, row: str, goal: str) -> dict[str, Cut]:
    """For a row that may be named after its item or after its site, in which case the goal names the item."""
    layout = Layout(page, language)
    for about in (row, goal):
        subject = Subject(layout, about)
        if subject.lines and not subject.is_whole_page:
            return _extract(layout, subject, fields)
    return _extract(layout, Subject(layout, ""), fields)


def date_in(text: str) -> re.Match[str] | None:
    month, day, year = rf"{pattern_of('months')}\.?", r"\d{1,2}(?:st|nd|rd|th|\.)?", r"(?:,? (?:de )?\d{4})?"
    numeric = r"\d{4}-\d\d-\d\d|\d{1,2}([./-])\d{1,2}\1(?:\d{4}|\d\d)|\d{4}年\d\d?月\d\d?日"
    spelled = rf"{day} (?:of |de )?{month}{year}|{month} \d{{4}}|{month} {day}{year}"
    return re.search(rf"(?<![\w.])(?:{numeric}|{spelled})(?<!\.)(?!\d)", text, re.IGNORECASE)


class _Search:
    def __init__(self, layout: Layout, subject: Subject, wanted: Wanted) -> None:
        self._layout = layout
        self._subject = subject
        self._type = wanted.type
        self._words = self._stems(wanted.name)
        self._is_name = set(words_of(wanted.name)) <= listed("name")
        self._cost = cost_of(wanted.name) if wanted.type != "date" else None
        # "Shipping cost" is any shipping, but "express shipping" must be called that.
        plain = [word for word in words_of(wanted.name) if not cost_of(word) and word not in listed("name")]
        self._qualifiers = self._stems(" ".join(plain)) if plain and self._cost != "old" else set()

    def result(self) -> Cut | None:
        if not self._words:
            return None
        offers = list(self._amounts(money=True)) if self._cost or self._type == "money" else []
        if not offers and (self._cost or self._type in ("number", "money")):
            offers = list(self._amounts(money=False))
        if not offers and self._type in ("text", "date"):
            offers = list(self._texts())
        own = self._subject.choose(
            [(offer.line, offer.named) for offer in offers], is_shared=self._cost in EXTRAS
        )
        offers = [offers[at] for at in own]
        if not offers:
            return self._name()
        top = max(offer.rank for offer in offers)
        best, *rivals = (offer for offer in offers if offer.rank == top)
        if any(rival.meaning != best.meaning for rival in rivals):
            return None
        offset = self._layout.starts[best.line]
        return self._layout.cut(offset + best.start, offset + best.end, best.lead)

    def _name(self) -> Cut | None:
        if not self._is_name or self._type != "text" or (line := self._subject.line) is None:
            return None
        return self._layout.cut(self._layout.starts[line], self._layout.starts[line + 1] - 1)

    def _amounts(self, *, money: bool) -> Iterator[_Offer]:
        for index, line in enumerate(self._layout.lines):
            mentions = mentions_in(self._layout, index, money=money)
            if not money and self._type == "number" and mentions and date_in(line.text):
                continue
            for mention in mentions:
                if not mention.is_limit and (offer := self._offer(index, mention, money=money)):
                    yield offer

    def _offer(self, index: int, mention: Mention, *, money: bool) -> _Offer | None:
        amount, text = mention.amount, self._layout.lines[index].text
        labels: list[tuple[str, int | None]] = [(mention.before, None), (mention.label, None)]
        cost = mention.cost
        if cost in (None, "old") or not mention.before:
            outer = list(self._outer_labels(index))
            cost = cost or next(filter(None, (cost_of(label) for label, _ in outer)), None)
            labels += outer
        if way := self._way_of_shipping(index):
            cost, labels = "shipping" if cost == "price" else cost, [*labels, (f"shipping {way}", None)]
        if self._cost == "price" and amount.value < 0:
            return None
        if money and self._cost:
            rank = self._rank_as_cost(cost, [label for label, _ in labels], self._is_bare(index, mention))
        elif cost == "old" and self._cost != "old" and money:
            rank = None
        else:
            rank = max(filter(None, (self._rank(label) for label, _ in labels)), default=None)
            is_loose_number = self._cost and (rank != _EXACT or mention.after)
            rank = (
                None if is_loose_number or self._layout.is_struck(index, amount.start, amount.end) else rank
            )
        if rank is None:
            return None
        lead = next((at for label, at in labels if at is not None and self._is_label(label)), None)
        named = text[: self._layout.amounts(index)[0].start] if self._layout.amounts(index) else ""
        return _Offer(index, amount.start, amount.end, amount.value, rank, lead, named)

    def _way_of_shipping(self, index: int) -> str:
        """The name of a line's row, in a table such as "Shipping method | Cost"."""
        layout = self._layout
        above, before = layout.headers(index)
        if not (above and before and cost_of(layout.lines[above[0]].text) == "price"):
            return ""
        corner = layout.lines[layout.row(above[0])[0]].text
        return layout.lines[before[0]].text if says(corner, "shipping") else ""

    def _is_bare(self, index: int, mention: Mention) -> bool:
        """Whether an amount stands by itself, or by the item's name: "Only $20", not "Gift wrap for $3"."""
        words = [
            *words_of(mention.before),
            *([] if says(mention.after, "included") else words_of(mention.after)),
        ]
        is_alone = set(words) <= listed("preferred") | listed("filler")
        is_added = self._layout.lines[index].text[: mention.amount.start].endswith("+")
        return bool(mention.amount.currency) and not is_added and (is_alone or index in self._subject.lines)

    def _is_label(self, text: str) -> bool:
        return bool(cost_of(text) or self._rank(text))

    def _rank_as_cost(self, cost: Cost | None, labels: list[str], is_bare: bool) -> int | None:
        label = " ".join(dict.fromkeys(each for each in labels if cost_of(each) or each is labels[1]))
        if not self._qualifiers <= self._stems(label):
            return None
        if cost is None and self._cost == "price" and is_bare:
            return _PREFERRED if says(label, "preferred") and len(label.split()) < 3 else _LOOSE
        if cost != self._cost:
            return None
        if says(label, "lesser") or says(label, "conditional"):
            return _LESSER if not says(label, "conditional") or says(label, "lesser") else None
        if says(label, "preferred"):
            return _PREFERRED
        # "Warranty price" may be another thing's, and so does not win over an amount that stands alone.
        is_qualified = any(not cost_of(word) and word not in listed("filler") for word in words_of(label))
        return _LOOSE if cost == "price" and is_qualified else _NAMED

    def _rank(self, label: str) -> int | None:
        words = self._stems(label)
        if words == self._words:
            return _EXACT
        is_wider = self._words < words and len(words) <= len(self._words) + (1 if self._type == "text" else 4)
        # "Shipping weight" is not shipping.
        return _LOOSE if is_wider and (not self._cost or cost_of(label) == self._cost) else None

    def _texts(self) -> Iterator[_Offer]:
        for index, line in enumerate(self._layout.lines):
            for offer in self._labelled(index):
                value = line.text[offer.start : offer.end]
                if self._type == "date":
                    if (date := date_in(value)) is None:
                        continue
                    offer = replace(offer, start=offer.start + date.start(), end=offer.start + date.end())
                    value = date[0]
                is_unclear_cost = self._cost and (self._layout.amounts(index) or says(value, "conditional"))
                if 0 < len(value) <= LONGEST_QUOTE and not is_unclear_cost and value not in line.struck:
                    yield replace(offer, meaning=value.casefold())

    def _labelled(self, index: int) -> Iterator[_Offer]:
        text = self._layout.lines[index].text
        pairs = list(_PAIR.finditer(text))
        for pair, following in zip(pairs, [*pairs[1:], None], strict=False):
            if rank := self._rank(pair[1]):
                value = re.split(r" [|·•] ", text[pair.end() : following.start() if following else None])[0]
                yield _Offer(index, pair.end(), pair.end() + len(value.rstrip(" ;|·•,.")), "", rank)
        if self._type == "date" and (date := date_in(text)) and not pairs:
            wanted = self._words - self._stems("date datum fecha")
            if wanted <= self._stems(re.split(r"[.;] ", text[: date.start()])[-1]):
                yield _Offer(index, *date.span(), "", _LESSER)
        if not pairs and not text.endswith(":"):
            for label, lead in self._outer_labels(index):
                # A value under a label that is only alike may be anything.
                if (rank := self._rank(label)) and (rank == _EXACT or self._layout.lines[index].cell):
                    yield _Offer(index, 0, len(text), "", rank, lead)

    def _outer_labels(self, index: int) -> Iterator[tuple[str, int | None]]:
        """The headers of a line's cell, or else the short line before it, past any that is crossed out."""
        layout, lines = self._layout, self._layout.lines
        above, before = layout.headers(index)
        is_pairs = len(before) == 1 and len(layout.row(index)) == 2
        if above and not (is_pairs and self._is_label(lines[before[0]].text)):
            yield " ".join(lines[each].text for each in above), None
        if before and not (len(before) > 1 and self._is_header_row(index)):
            if not self._is_header_row(index) or is_pairs:
                yield lines[before[0]].text, None
            if len(before) > 1 and not above:
                yield lines[before[-1]].text, None
        at = index - 1
        while at > 0 and lines[at].text in lines[at].struck:
            at -= 1
        if at < 0 or lines[at].cell != lines[index].cell or lines[index].kind == "heading":
            return
        label = lines[at].text
        is_short = len(label) <= LONGEST_TITLE and len(label.split()) <= _LONGEST_LABEL_WORDS
        is_value = (
            layout.has_money(at) or _PAIR.match(label) or says(label, "free") or says(label, "included")
        )
        # A line that closes one box is no label for the first line of the next.
        is_apart = at and lines[at].shared > lines[at + 1].shared and lines[at - 1].kind != "heading"
        if is_short and not is_value and not (is_apart and lines[at].kind != "heading"):
            yield label, at

    def _is_header_row(self, index: int) -> bool:
        """The first row of a table that has no figures in it, while the next row does."""
        layout = self._layout
        row, cell = layout.row(index), layout.lines[index].cell
        following = row[-1] + 1
        if cell is None or following == len(layout.lines) or any(map(layout.amounts, row)):
            return False
        is_first = not row[0] or (layout.lines[row[0] - 1].cell or (None,))[0] != cell[0]
        has_label_below = self._is_label(layout.lines[following].text)
        return is_first and (
            len(row) > 2 or (self._is_name and not has_label_below and bool(layout.row(following)))
        )

    def _stems(self, text: str) -> set[str]:
        words, language = words_of(text), self._layout.language
        return set(terms(" ".join(words), language)) or {stem(word, language) for word in words}
