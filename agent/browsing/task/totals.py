"""Adding up the parts of one cost."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal, NamedTuple

from deepthink.agent.browsing.extraction.amounts import amounts_in, decimal_mark, written_like
from deepthink.agent.browsing.extraction.labels import EXTRAS, Cost, cost_of, says
from deepthink.agent.browsing.extraction.mentions import is_free
from deepthink.agent.browsing.task.events import Noted


class Money(NamedTuple):
    """`currency` is empty for "free", and for a number that the page gives none."""

    value: Decimal
    currency: str


@dataclass(frozen=True)
class Sum:
    money: Money
    text: str


@dataclass(frozen=True)
class Gap:
    """Why a row has no total."""

    cause: Literal["missing", "unclear", "mixed", "disputed"]
    columns: tuple[str, ...] = ()


def money_of(value: str, language: str, mark: str | None = None) -> Money | None:
    """None unless the text is one amount, or says that there is nothing to pay."""
    amounts = amounts_in(value, language, mark)
    if not amounts:
        is_nothing = is_free(value) or says(value, "included")
        is_plain = not says(value, "conditional") and not says(value, "negation")
        return Money(Decimal(0), "") if is_nothing and (is_plain or value.casefold() == "no charge") else None
    amount = amounts[0]
    is_all = amount.end - amount.start == len(value)
    is_qualified = is_free(value) or says(value, "limit_before") or any(map(str.isdigit, value[amount.end :]))
    if len(amounts) > 1 or not (is_all or (amount.currency and not is_qualified)):
        return None
    return Money(amount.value, amount.currency)


def total_of(notes: Mapping[str, Noted], parts: Collection[Cost], language: str) -> Sum | Gap:
    """The sum of a row's notes, by column. It must have each of the `parts`."""
    mark = decimal_mark(" ".join(note.quote for note in notes.values()))
    costs = {column: cost_of(column) for column in notes}
    money = {column: money_of(note.value, language, mark) for column, note in notes.items()}
    stated = next((column for column in notes if costs[column] == "total" and money[column]), None)
    if missing := tuple(part for part in parts if part not in costs.values()):
        own = stated and money[stated]
        return Sum(own, notes[stated].value) if stated and own else Gap("missing", missing)
    columns = [column for column in notes if costs[column] in parts]
    # Two prices, or two ways of shipping, are a choice and not a sum.
    kinds = [costs[column] for column in columns]
    twice = [column for column in columns if costs[column] != "fee" and kinds.count(costs[column]) > 1]
    if unclear := tuple(column for column in columns if money[column] is None or column in twice):
        return Gap("unclear", unclear)
    amounts = {column: each for column in columns if (each := money[column])}
    currencies = {each.currency for each in amounts.values() if each.value}
    if len(currencies) > 1:
        return Gap("mixed")
    total = sum((_share(notes[column], costs[column], each) for column, each in amounts.items()), Decimal(0))
    if stated and (own := money[stated]) and own.value != total:
        return Gap("disputed")
    model = next((notes[column].value for column, each in amounts.items() if each.value), "0")
    return Sum(Money(total, "".join(currencies)), written_like(model, total, language, mark))


def parts_among(columns: Collection[str], asked: Collection[Cost]) -> list[Cost]:
    """What a total needs: every part that some row has, and shipping if the goal names it."""
    noted = {cost_of(column) for column in columns}
    if noted.isdisjoint(("price", "total")):
        return []
    return ["price", *(cost for cost in EXTRAS if cost in noted or (cost in asked and cost == "shipping"))]


def _share(note: Noted, cost: Cost | None, money: Money) -> Decimal:
    if cost == "discount":
        return -abs(money.value)
    is_included = says(note.quote, "included") and not says(note.quote, "negation")
    return Decimal(0) if cost == "tax" and is_included else money.value
