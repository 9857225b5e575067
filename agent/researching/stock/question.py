"""Figures that the question itself gives, as in "Value a stock with price $50, EPS 3 and beta 1.2"."""

import re
from collections import defaultdict
from dataclasses import replace

from deepthink.agent.browsing.extraction.amounts import decimal_mark
from deepthink.agent.researching.stock.figures import INPUTS, name_of
from deepthink.agent.researching.stock.mentions import labels_in, measured
from deepthink.agent.researching.stock.statements import YEAR, Statement, statements_in, without_periods
from deepthink.agent.researching.stock.vocabulary import has, is_only, starts_with

# Software has a beta too, and anything has a price and growth.
_OF_SHARES_ALONE = ("eps", "forward_pe")
_FEWEST_FIGURES = 2
_NEVER = ("past", "ranges", "others", "quarterly", "asked_about")


def states_a_valuation(question: str) -> bool:
    """Whether the question is a sum to be done, which needs no source."""
    if len(re.findall(r"\d[\d.,]*", question)) < _FEWEST_FIGURES:
        return False
    names = figures_in(question).keys()
    is_of_a_share = not names.isdisjoint(_OF_SHARES_ALONE) or ("beta" in names and has(question, "shares"))
    return len(names) >= _FEWEST_FIGURES and is_of_a_share


def figures_in(question: str) -> dict[str, float]:
    """Only a number right beside its name counts, and none that is asked about or has two values."""
    found: dict[str, set[float]] = defaultdict(set)
    # In "8% growth 28% volatility", the words between the numbers have named the first.
    spent = None
    for statement in statements_in(question, decimal_mark(question) or ".", is_row=False):
        before = "" if statement.before == spent else _named_before(statement)
        name = before or _named_after(statement)
        spent = statement.after if name and not before and _has_one_name(statement.after) else None
        if name not in INPUTS or _is_something_else(name, statement):
            continue
        if mention := measured(name, replace(statement, after=_unit_after(statement))):
            found[name].add(mention.number)
    figures = {name: numbers.pop() for name, numbers in found.items() if len(numbers) == 1}
    # A lone one is what the question is about, as in "Can it keep up 30% growth?"
    return figures if len(figures) >= _FEWEST_FIGURES or has(question, "assuming") else {}


def _named_before(statement: Statement) -> str:
    before = without_periods(statement.before)
    if not (labels := labels_in(before)):
        return name_of("".join(re.findall(r"\w+", before)[-1:]))
    *earlier, label = labels
    if not is_only(before[label.end :], "equals", "roughly", "at"):
        return ""
    # As in "revenue growth", and "the price of a share".
    if earlier and earlier[-1].name == "other" and not before[earlier[-1].end : label.start].strip():
        return ""
    if label.name in ("trading", "shares"):
        return "price" if statement.currency and has(before[label.end :], "at") else ""
    return "price" if label.name == "bare_price" else label.name


def _named_after(statement: Statement) -> str:
    """As in "8% earnings growth"."""
    labels = labels_in(statement.after)
    names = [label.name for label in labels]
    if not labels or "other" in names or not is_only(statement.after[: labels[0].start], "adjectives"):
        return ""
    # Only with nothing after it, since "a $10 price increase" is no price.
    if names == ["bare_price"] and not statement.after[labels[0].end :].strip(" .?!"):
        names = ["price"]
    if names[:2] in (["earnings", "growth"], ["eps", "growth"]):
        return "growth"
    is_rate = statement.is_percent and names[0] in INPUTS and INPUTS[names[0]].unit == "rate"
    return names[0] if is_rate or (statement.currency and names[0] in ("price", "eps")) else ""


def _has_one_name(text: str) -> bool:
    names = [label.name for label in labels_in(text)]
    return len(names) == 1 or names in (["earnings", "growth"], ["eps", "growth"])


def _is_something_else(name: str, statement: Statement) -> bool:
    around = statement.around
    if starts_with(statement.after, "scales") or has(around, *_NEVER):
        return True
    if name not in ("price", "eps"):
        return name == "volatility" and has(around, "not_volatility")
    return has(around, "forecast", "not_eps") or bool(YEAR.search(statement.after))


def _unit_after(statement: Statement) -> str:
    """In "price 50 eps 3", what follows a number is the next one's name."""
    return statement.after if starts_with(statement.after, "cents", "pence", "times") else ""
