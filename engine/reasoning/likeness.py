"""Whether two answers are the same, short of algebra."""

import math
import re
from fractions import Fraction
from typing import Any

from deepthink.engine.reasoning.answers import truth_of
from deepthink.engine.reasoning.numerals import is_unworked, numbers_in, plain

# One number, with perhaps some words and a sign of money before it, and a unit after it.
_QUANTITY = re.compile(
    r"(?:about |approximately |(?P<label>[^\W\d](?:[^\W\d]|[ '’]){0,60}?)(?: ?[:=] ?| ))?(?P<money>[$€£¥]?)"
    r"(?P<number>[-\[(]?\d[\d.,/ ]*+(?:e[-+]?\d+)?)[\])%°]?(?P<unit>(?: ?[^\W\d]{2,}+){0,4})[.!]?"
)
_NOT_QUITE = re.compile(r"\b(not|least|most|than|over|under|up to|minus|negative|root|square|cube|half)\b")
_SCALE = re.compile("dozen|hundred|thousand|[mb]illion|trillion")


def are_alike(first: Any, second: Any) -> bool:
    """Case, punctuation and the way of writing a number do not count, nor words beside only one."""
    (first, first_words), (second, second_words) = _essence(first), _essence(second)
    if isinstance(first, bool) or isinstance(second, bool):
        return first is second
    if not (isinstance(first, Fraction) and isinstance(second, Fraction)):
        return first is not None and bool(first == second)
    if any(first_words[place] != second_words[place] for place in first_words.keys() & second_words.keys()):
        return False
    is_exact = first.denominator == second.denominator == 1
    return first == second if is_exact else abs(first - second) <= max(abs(first), abs(second)) / 10**9


def _essence(value: Any) -> tuple[Any, dict[str | int, str]]:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return Fraction(value) if isinstance(value, int) or math.isfinite(value) else None, {}
    if not isinstance(value, str):
        return value, {}
    said = " ".join(value.casefold().split()).strip(" .!")
    if said.isalpha() and (truth := truth_of(said)) is not None:
        return truth, {}
    if len(said) < 200 and (quantity := _QUANTITY.fullmatch(" ".join(plain(said).split()))):
        stated = quantity["number"] + quantity["unit"]
        number, *others = numbers_in(stated) or [None]
        if number is not None and not others and not (is_unworked(stated) or _NOT_QUITE.search(said)):
            words: dict[str | int, str] = {
                name: quantity[name] for name in ("label", "money") if quantity[name]
            }
            units = _SCALE.sub("", quantity["unit"]).split()
            return number, words | {place: unit.removesuffix("s") for place, unit in enumerate(units)}
    return re.sub(r"^(?:the|an?) (?=\w\w)", "", said), {}
