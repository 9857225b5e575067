"""Choosing each input: the user's figure, else the best source's, else one that is derived or assumed."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from deepthink.agent.browsing.extraction.amounts import decimal_mark
from deepthink.agent.researching.report import Claim, Evidence
from deepthink.agent.researching.stock.company import Company
from deepthink.agent.researching.stock.figures import INPUTS
from deepthink.agent.researching.stock.mentions import Mention, mentions_in
from deepthink.engine.documents.metadata import iso_date
from deepthink.engine.evidence.words import has_decimal_comma
from deepthink.engine.language import plain_language

Basis = Literal["user", "cited", "derived", "assumed"]

_OF_THE_MARKET = ("risk_free", "equity_premium")
# Prices of one day differ by about this much, and that is not worth a remark.
_AGREEMENT = 0.01
_MOST_DISSENT = 3
# Characters within which "the company" still means the one that was named last.
_NEAR = 300
_SLASHED = re.compile(r"\b(\d\d?)/(\d\d?)/(\d{4})\b")


@dataclass(frozen=True)
class Input:
    """Rates are in percent. `dissent` holds the other values that sources give."""

    number: float
    basis: Basis
    currency: str = ""
    evidence: list[Evidence] = field(default_factory=list)
    dissent: list["Input"] = field(default_factory=list)


@dataclass(frozen=True)
class Reading:
    """What it takes to read a claim."""

    company: Company
    language: str
    today: date

    def mentions(self, claim: Claim, mark: str, is_on_company: bool = True) -> Iterator[Mention]:
        """Those about the company or the market. `is_on_company` settles one with no owner."""
        is_row = any(each.quote.startswith("|") for each in claim.evidence) and "; " in claim.text
        for mention in mentions_in(
            claim.text, mark, self.today, is_row=is_row and claim.check != "entailment"
        ):
            owns = self.company.owns(mention.statement)
            if mention.name in _OF_THE_MARKET or (is_on_company if owns is None else owns):
                yield mention

    def mark_of(self, text: str) -> str:
        return decimal_mark(text) or ".,"[has_decimal_comma(plain_language(text) or self.language)]


def chosen(
    figures: Mapping[str, float], found: Sequence[Claim], reading: Reading, titles: Mapping[int, str]
) -> dict[str, Input]:
    cited: dict[str, list[tuple[Mention, Claim]]] = defaultdict(list)
    for mention, claim in _cited(found, reading, titles):
        cited[mention.name].append((mention, claim))
    inputs = {}
    for name, kind in INPUTS.items():
        offers = [each for each in cited[name] if not each[0].weak] or cited[name]
        offers = _latest(offers, reading.today)
        if name in figures:
            inputs[name] = Input(figures[name], "user")
        elif offers:
            inputs[name] = _best(offers)
        elif kind.assumed is not None:
            inputs[name] = Input(kind.assumed, "assumed")
    if "growth" not in inputs and {"forward_pe", "peg"} <= inputs.keys():
        growth = inputs["forward_pe"].number / inputs["peg"].number
        if INPUTS["growth"].allows(growth):
            inputs["growth"] = Input(growth, "derived")
    return inputs


def _cited(
    found: Sequence[Claim], reading: Reading, titles: Mapping[int, str]
) -> Iterator[tuple[Mention, Claim]]:
    sources: dict[int, list[Claim]] = defaultdict(list)
    for claim in found:
        if claim.evidence:
            sources[claim.evidence[0].source].append(claim)
    company = reading.company
    for source, claims in sources.items():
        mark, title = reading.mark_of(" ".join(claim.text for claim in claims)), titles.get(source, "")
        subjects = [None if "; " in claim.text else company.is_subject(claim.text) for claim in claims]
        is_named = company.is_called(title) or True in subjects
        is_on_company = not company.is_not_on(title) and (is_named or False not in subjects)
        last, last_end = None, 0
        for claim, subject in zip(claims, subjects, strict=True):
            span = claim.evidence[0].span
            last = last if 0 <= span.start - last_end < _NEAR and ":" not in claim.text else None
            for mention in reading.mentions(claim, mark, is_on_company if last is None else last):
                yield mention, claim
            last, last_end = last if subject is None else subject, span.end


def _latest(offers: Sequence[tuple[Mention, Claim]], today: date) -> list[tuple[Mention, Claim]]:
    """Of figures that name their day, as the rows of a price history do, only the last day's."""
    day_first = {
        claim.evidence[0].source
        for mention, claim in offers
        if any(int(first) > 12 for first, _, _ in _SLASHED.findall(mention.statement.around))
    }
    days = [_day_of(mention, claim.evidence[0].source in day_first) for mention, claim in offers]
    last = max((day for day in days if day <= today.isoformat()), default="")
    return [offer for offer, day in zip(offers, days, strict=True) if day in ("", last)]


def _day_of(mention: Mention, is_day_first: bool) -> str:
    """As ISO, or empty. In doubt 3/4/2031 is March 4, since most price histories are American."""
    around = _SLASHED.sub(r"\3-\2-\1" if is_day_first else r"\3-\1-\2", mention.statement.around)
    day = iso_date(around) or ""
    return day if day.count("-") == 2 else ""


def _best(offers: Sequence[tuple[Mention, Claim]]) -> Input:
    distinct: list[tuple[Mention, Claim]] = []
    for mention, claim in offers:
        if len(distinct) <= _MOST_DISSENT and not any(_agree(mention, other) for other, _ in distinct):
            distinct.append((mention, claim))
    first, *others = (Input(each.number, "cited", each.currency, claim.evidence) for each, claim in distinct)
    return Input(first.number, "cited", first.currency, first.evidence, others)


def _agree(one: Mention, other: Mention) -> bool:
    if one.currency and other.currency and one.currency != other.currency:
        return False
    return abs(one.number - other.number) <= max(one.step, other.step, _AGREEMENT * abs(other.number))
