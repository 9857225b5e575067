"""Whether two answers are the same, short of algebra."""

import math
import re
from fractions import Fraction
from typing import Any

from deepthink.engine.reasoning.answers import truth_of
from deepthink.engine.reasoning.numerals import is_unworked, numbers_in, plain

# One number, with perhaps a label before it and a unit after it.
_QUANTITY = re.compile(
    r"(?:[^\d:]{2,40}: ?|about |approximately )?\W{0,2}\d[\d.,/ ]*(?:e[-+]?\d+)?\W?"
    r"((?: ?[^\W\d]{2,}){0,4})\W?"
)
_SCALE = re.compile("thousand|[mb]illion|trillion")


def are_alike(first: Any, second: Any) -> bool:
    """Case, punctuation and the way of writing a number do not count. Nor does a unit that only one names."""
    (first, first_unit), (second, second_unit) = _essence(first), _essence(second)
    if isinstance(first, bool) or isinstance(second, bool):
        return first is second
    if not (isinstance(first, Fraction) and isinstance(second, Fraction)):
        return first is not None and bool(first == second)
    if first_unit and second_unit and first_unit[0].rstrip("s") != second_unit[0].rstrip("s"):
        return False
    is_exact = first.denominator == second.denominator == 1
    return first == second if is_exact else abs(first - second) <= max(abs(first), abs(second)) / 10**9


def _essence(value: Any) -> tuple[Any, list[str]]:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return Fraction(value) if isinstance(value, int) or math.isfinite(value) else None, []
    if not isinstance(value, str):
        return value, []
    if "\n" not in value and (truth := truth_of(value)) is not None:
        return truth, []
    said = plain(value.casefold()).rpartition("=")[2].strip()
    if (quantity := _QUANTITY.fullmatch(said[:200])) and not is_unworked(said):
        number, *others = numbers_in(said) or [None]
        if number is not None and not others:
            return number, _SCALE.sub("", quantity[1]).split()
    return re.sub(r"^(?:the|an?) (?=\w\w)", "", " ".join(value.casefold().split())).strip(" .!"), []
