"""Which input or result a number is, if any. In doubt it is none: a gap is said, and a wrong input is not."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import pairwise

from deepthink.agent.researching.stock.figures import INPUTS, unit_of
from deepthink.agent.researching.stock.statements import YEAR, Statement, statements_in, without_periods
from deepthink.agent.researching.stock.vocabulary import (
    BRACKETS,
    LABELS,
    either,
    ends_with,
    has,
    is_only,
    pattern,
    starts_with,
)

_MOST_WORDS_BETWEEN = 12
# Last year's figures stay current for a while, since the new year has none yet.
_GRACE = timedelta(days=90)
_ESTIMATED_YEAR = re.compile(r"\b(?:FY ?(?:20)?|20)\d\d ?[EeF]\b")
_OF_A_PRICE = ("shares", "trading", "bare_price")
_MAY_FOLLOW = ("terminal_growth", "risk_free", "equity_premium", "forward_pe", "volatility")
_VETOES = {
    "price": ("not_price", "forecast", "supposed", "past"),
    "eps": ("not_eps", "forecast", "supposed", "past"),
    "beta": ("not_beta", "supposed", "past"),
    "volatility": ("not_volatility", "supposed", "past"),
    "growth": ("quarterly", "supposed", "past", "grown", "losses"),
    "risk_free": ("forecast", "past"),
}


@dataclass(frozen=True)
class Mention:
    """Rates are in percent. A `weak` one, such as the previous close, serves only if there is no other."""

    name: str
    number: float
    currency: str
    step: float
    weak: bool
    statement: Statement


@dataclass(frozen=True)
class Label:
    name: str
    start: int
    end: int


def mentions_in(text: str, mark: str, today: date, *, is_row: bool) -> Iterator[Mention]:
    if has(text, "respectively"):
        return
    for statement in _levels(statements_in(text, mark, is_row=is_row)):
        name = _name_of(statement)
        if name and not _is_ruled_out(name, statement, today) and (found := measured(name, statement)):
            yield replace(found, weak=_is_weak(name, statement, today))


def _levels(statements: list[Statement]) -> list[Statement]:
    """Of "rose 2% to $180" and "$5 billion, or $6 a share", the second number. Of a range, neither."""
    levels = statements[:1]
    for previous, statement in pairwise(statements):
        gap = statement.before.strip(" ,")
        said = levels[-1].before if levels else previous.before
        runs_on = not statement.before.startswith(",")
        is_onward = runs_on and ends_with(gap, "to") and not labels_in(gap)
        is_change = is_onward and has(said, "changes") and not has(said, "forecast")
        if is_change or (pattern("or").fullmatch(gap) and starts_with(statement.after, "per_share")):
            link = "" if is_change else f" {gap} "
            levels[-1:] = [replace(statement, before=f"{said}{link}:")]
        elif runs_on and (pattern("to", "through").fullmatch(gap) or gap in ("-", "–", "—", "")):
            del levels[-1:]
        else:
            levels.append(statement)
    return levels


def labels_in(text: str) -> list[Label]:
    """In order. Where two overlap, as "price" and "price target" do, the longer one counts."""
    found = [Label(name, *match.span()) for name in LABELS for match in pattern(name).finditer(text)]
    kept: list[Label] = []
    for label in sorted(found, key=lambda label: label.start - label.end):
        if all(label.end <= other.start or other.end <= label.start for other in kept):
            kept.append(label)
    return sorted(kept, key=lambda label: label.start)


def _name_of(statement: Statement) -> str | None:
    before, after = labels_in(statement.before), labels_in(statement.after)
    if name := _named_before(statement, before):
        return name
    if statement.after.rstrip().endswith((":", "=")):
        # Those words name the next number.
        after = []
    if after and after[0].name in _MAY_FOLLOW and is_only(statement.after[: after[0].start], "adjectives"):
        return after[0].name
    if _is_earnings_growth(statement, [label.name for label in (*before, *after)]):
        return "growth"
    is_opening = statement.before == statement.lead and pattern("at").fullmatch(statement.before.strip())
    return "price" if is_opening and starts_with(statement.after, "per_share") else None


def _named_before(statement: Statement, labels: list[Label]) -> str | None:
    # In "EPS of the stock", the stock is only whose it is.
    told = [label for label in labels if label.name != "shares"] or labels
    if not told or not _links(statement.before[told[-1].end :], statement, told[-1].name):
        return None
    name = told[-1].name
    if name == "growth" or (statement.is_percent and name in (*_OF_A_PRICE, "eps", "earnings")):
        return None
    if name == "earnings":
        return "eps" if starts_with(statement.after, "per_share", "cents") else None
    if name in _OF_A_PRICE:
        return "price" if _is_of_a_share(statement, told[-1]) else None
    return None if name == "other" else name


def _is_of_a_share(statement: Statement, label: Label) -> bool:
    """Oil is traded too, and a product has a price."""
    if label.name == "shares" or has(statement.before, "shares"):
        return True
    if label.name == "bare_price":
        is_heading = is_only(statement.before, "bare_price", "adjectives")
        is_alone = is_only(statement.before, "bare_price", "adjectives", "links", "at")
        return is_heading or (is_alone and has(statement.whole, "shares"))
    subject = pattern("also", "roughly", "links").sub("", BRACKETS.sub("", statement.before[: label.start]))
    last = subject.split()[-1] if subject.strip() else ""
    return last != last.lower() or has(last, "itself")


def _links(gap: str, statement: Statement, label: str) -> bool:
    """Whether the words between a label and a number say that it is that much, not that it moved by it."""
    gap = pattern("roughly").sub("", BRACKETS.sub("", without_periods(gap))).rstrip(" ~(")
    if len(gap.split()) > _MOST_WORDS_BETWEEN:
        return False
    if label in ("shares", "trading"):
        return bool(statement.currency) and (gap.endswith(":") or ends_with(gap, "at", "to"))
    return not gap.strip() or gap.endswith((":", "=")) or ends_with(gap, "links", "at", "to")


def _is_earnings_growth(statement: Statement, names: list[str]) -> bool:
    around = statement.around
    if "growth" not in names and not (has(around, "changes") and has(around, "forecast")):
        return False
    if not {"growth", "eps", "earnings", "shares"}.issuperset(names):
        return False
    if "eps" in names or "earnings" in names or has(around, "earnings_growth"):
        return not has(around, "falls")
    # Growth of something that has no list, such as a product, must not pass for growth of earnings.
    is_plain = is_only(without_periods(around), "growth", "adjectives", "forecast", "links", "at", "periods")
    return is_plain and not has(statement.whole, "other")


def _is_ruled_out(name: str, statement: Statement, today: date) -> bool:
    around = statement.around
    if starts_with(statement.after, "scales") or has(around, "ranges", "denials"):
        return True
    if has(around, *_VETOES.get(name, ("past",))):
        return True
    if name in ("price", "eps") and (_ESTIMATED_YEAR.search(around) or _is_a_deal(statement)):
        return True
    if name == "eps" and has(statement.whole + around, "quarterly") and not has(around, "annual"):
        return True
    if not (years := _years(statement)):
        return has(statement.lead, "past") and not has(around, "now")
    earliest = (today - _GRACE).year - (name == "eps")
    return min(years) < earliest or (name in ("price", "eps") and max(years) > today.year)


def _is_a_deal(statement: Statement) -> bool:
    """As in "sold 5,000 shares at $130"."""
    deal = rf"\d {either('shares')} {either('at', 'for')} $"
    return bool(re.search(deal, without_periods(statement.earlier)))


def _years(statement: Statement) -> list[int]:
    lead = "" if has(statement.around, "now") else statement.lead
    written = YEAR.findall(statement.around) or YEAR.findall(lead)
    return [int(year) if len(year) == 4 else 2000 + int(year) for year in written]


def _is_weak(name: str, statement: Statement, today: date) -> bool:
    is_old = any(year < today.year for year in _years(statement))
    return is_old or has(statement.around, "one_year" if name == "growth" else "second_best")


def _small_unit(statement: Statement) -> str:
    """The word for cents or pence that follows a number, or stands in its label as in "EPS (pence)"."""
    unit = rf"({either('cents', 'pence')}|GBp\b)"
    found = re.match(rf"\s*{unit}", statement.after)
    if not (found or statement.currency or statement.is_percent):
        found = re.search(rf"(?:\(|\bin ){unit}(?: {either('per_share')})?\s*[():]", statement.before)
    return found[1] if found else ""


def measured(name: str, statement: Statement) -> Mention | None:
    """The number in the input's own unit, if it can be one."""
    unit, currency = unit_of(name), statement.currency
    number, scale = statement.number, 1.0
    is_bare = not (statement.after.strip(" .)") or statement.is_percent or currency)
    if unit == "money":
        if small := _small_unit(statement):
            scale, currency = 0.01, currency if has(small, "cents") else "GBP"
        elif statement.is_percent or not (currency or is_bare or statement.step < 0.5):
            return None
        if starts_with(statement.after, "times"):
            return None
        if name == "eps" and has(statement.before, "losses") and not has(statement.before, "either_way"):
            number = -abs(number)
    elif currency or statement.is_percent != (unit == "rate"):
        if not (unit == "rate" and is_bare):
            return None
        scale = 100 if abs(number) < (INPUTS[name].doubtful if name in INPUTS else 1) else 1
    number = round(number * scale, 10)
    if name in INPUTS and not INPUTS[name].allows(number):
        return None
    return Mention(name, number, currency, statement.step * scale, False, statement)
