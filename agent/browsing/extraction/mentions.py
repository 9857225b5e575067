"""Each amount in a line, with the words that say what it is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache
from itertools import pairwise

from deepthink.agent.browsing.extraction.amounts import Amount
from deepthink.agent.browsing.extraction.labels import Cost, cost_of, pattern_of, says, words_of
from deepthink.agent.browsing.extraction.layout import Layout

_NEAR_WORDS = 3
_LABEL_WORDS = 6
_BLANK = " \u00a0:=–—-()"
_TO = re.compile(r"\s*[-–—]\s*| (?:to|bis|a) ")


@dataclass(frozen=True)
class Mention:
    """`before` and `after` are the words of its clause. One that `is_limit` is a condition, and no cost."""

    amount: Amount
    before: str
    after: str
    cost: Cost | None
    is_limit: bool = False

    @property
    def label(self) -> str:
        return f"{self.before} {self.after}".strip()


def is_free(text: str) -> bool:
    return says(text, "free") or says(text, "free_shipping")


def mentions_in(layout: Layout, index: int, *, money: bool) -> list[Mention]:
    """Offsets are in the line. With `money`, numbers with no currency are left out and "free" counts as 0."""
    text = layout.lines[index].text
    amounts = [each for each in layout.amounts(index) if each.currency or not money]
    found: list[Mention] = []
    for at, amount in enumerate(amounts):
        start = amounts[at - 1].end if at else 0
        end = amounts[at + 1].start if at + 1 < len(amounts) else len(text)
        before = _breaks().split(text[start : amount.start])[-1]
        after, *rest = _breaks().split(text[amount.end : end])
        # Words between two amounts, with no break among them, lead up to the second.
        after = after if rest or end == len(text) else ""
        if found and not before.strip(_BLANK) and layout.is_struck(index, found[-1].amount.start, start):
            # The label of a crossed-out amount is also that of the one which takes its place.
            before = "" if cost_of(found[-1].before) == "old" else found[-1].before
        is_struck = layout.is_struck(index, amount.start, amount.end)
        mention = _mention(amount, before.strip(_BLANK), after.strip(_BLANK), is_struck)
        found.append(replace(mention, is_limit=True) if _is_a_piece(text, amounts, at) else mention)
    return found + (list(_free(layout, index)) if money else [])


def _mention(amount: Amount, before: str, after: str, is_struck: bool) -> Mention:
    leading, trailing = words_of(before), words_of(after)
    near_before, near_after = " ".join(leading[-_NEAR_WORDS:]), " ".join(trailing[:_NEAR_WORDS])
    is_limit = _ends_in("limit_before", near_before) or after.startswith("+")
    is_limit |= bool(re.match(pattern_of("limit_after"), near_after)) or is_free(before)
    cost = cost_of(" ".join(leading[-_LABEL_WORDS:])) or (cost_of(before) if len(leading) < 16 else None)
    if cost == "old" and not says(near_before, "old"):
        cost = None
    if is_struck:
        cost = "old"
    elif cost in (None, "price") and _tells_the_kind(near_after):
        cost = cost_of(near_after) or cost
    return Mention(amount, before, after, cost, is_limit)


def _is_a_piece(text: str, amounts: list[Amount], at: int) -> bool:
    """One end of a range, as in "$3 to $9" and "3-9 €", or "$ 24 99" less what may be its cents."""
    amount, near = amounts[at], amounts[max(0, at - 1) : at + 2]
    for low, high in pairwise(near):
        if low.value < high.value and _TO.fullmatch(text, low.end, high.start):
            return True
    if text[amount.end - 1].isdigit():
        return bool(re.match(r"[-–][0-9]| [0-9]{2}$", text[amount.end :]))
    return bool(re.fullmatch(r"[0-9][-–]", text[max(0, amount.start - 2) : amount.start]))


def _tells_the_kind(after: str) -> bool:
    """As in "$4 shipping" and "$4 off", but not in "$20 incl. tax" or "$20 free shipping"."""
    return not says(after, "included") and not is_free(after)


def _ends_in(name: str, words: str) -> bool:
    return bool(re.search(rf"{pattern_of(name)}(?: (?:of|von|de|a))?$", words))


def _free(layout: Layout, index: int) -> Iterator[Mention]:
    text = layout.lines[index].text
    for match in _free_words().finditer(text):
        before = _breaks().split(text[: match.start()])[-1]
        after = _breaks().split(text[match.end() :])[0]
        near = [*words_of(before)[-_NEAR_WORDS:], *words_of(after)[:2]]
        cost = "shipping" if says(match[0], "free_shipping") else cost_of(" ".join(near))
        if cost is None and text.strip(" !.*") != match[0]:
            continue
        sentence = (
            _sentences().split(text[: match.start()])[-1] + _sentences().split(text[match.start() :])[0]
        )
        has_limit = any(amount.currency and amount.start > match.start() for amount in layout.amounts(index))
        is_limit = says(sentence, "conditional") or (has_limit and bool(re.search("[0-9]", after)))
        is_limit |= says(before, "limit_before") or "*" in after or says(sentence, "limit_after")
        cost = "old" if layout.is_struck(index, *match.span()) else cost
        yield Mention(Amount(Decimal(0), "", *match.span()), before.strip(_BLANK), after, cost, is_limit)


@cache
def _free_words() -> re.Pattern[str]:
    """Not in "tax-free" or "BPA-free"."""
    return re.compile(rf"(?<!-)(?:{pattern_of('free')}|{pattern_of('free_shipping')})", re.IGNORECASE)


@cache
def _sentences() -> re.Pattern[str]:
    return re.compile(r"[;|·•]|[.!?]\s+(?=[A-ZÀ-Þ])")


@cache
def _breaks() -> re.Pattern[str]:
    joining = rf"(?i:{pattern_of('joining')})\.?(?! (?i:handling|up|over|above))"
    return re.compile(
        rf"[;|·•]|,\s|(?<![^\s])\+|\((?=[^)]*$)|(?<!inkl)(?<!incl)[.!?](?:\s+(?=[A-ZÀ-Þ])|$)|{joining}"
    )
