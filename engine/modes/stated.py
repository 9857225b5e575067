"""Comparing what a person or a model expected with what code worked out."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any, TypeGuard

from deepthink.engine.text import shorten

MISSING = object()
_NUMBER = re.compile(r"(-?\d{1,30}(?:\.\d{1,30})?)\s*(%|/\s*([1-9]\d{0,30}))?")
# Other lists of names are sets, whose order says nothing.
_ORDERED = re.compile(r"order|rank|path(?!s)|sequence|chain|play|tape|timeline|schedule")
# Sets of pairs, within each of which the order says who is who.
_OF_PAIRS = re.compile(r"pure_equilibria|backward|broken|anachronisms|not_smaller")
# 0.66 may stand for 0.6585, but 1 may not.
_COARSEST_SHARE = 0.05


def disagreements(stated: Mapping[str, Any], result: Mapping[str, Any]) -> list[str]:
    """A warning for each stated value that is wrong. A key may be a dotted path, such as `posteriors.A`."""
    return list(_among("", stated, result))


def _among(place: str, stated: Mapping[str, Any], found: Any) -> Iterator[str]:
    for key, value in stated.items():
        path, worked_out = f"{place}{key}", value_at(found, key)
        if worked_out is MISSING:
            names = shorten(", ".join(found), 200) or "nothing"
            yield f"The stated {path} was not checked, since the result has no such field; it has {names}."
        elif isinstance(value, dict) and isinstance(worked_out, dict):
            yield from _among(f"{path}.", value, worked_out)
        elif not _agrees(value, worked_out, path):
            yield f"The stated {path} is {_shown(value)}, but it works out to {_shown(worked_out)}."


def value_at(found: Any, path: str) -> Any:
    """What a dotted path leads to, or `MISSING`."""
    if isinstance(found, list):
        found = {str(index): each for index, each in enumerate(found)}
    if not isinstance(found, dict):
        return MISSING
    if path in found:
        return found[path]
    first, dot, rest = path.partition(".")
    return value_at(found[first], rest) if dot and first in found else MISSING


def _agrees(stated: Any, found: Any, path: str = "") -> bool:
    """`path` is that of the field, and says whether the order of a list counts."""
    if _is_number(found):
        return _rounds_to(stated, found)
    if isinstance(found, list):
        return isinstance(stated, list) and _lists_agree(stated, found, path)
    if isinstance(found, dict):
        return isinstance(stated, dict) and not any(_among("", stated, found))
    if _is_number(stated) and (exact := _number_in(found)[0]) is not None:
        return _rounds_to(stated, exact)
    return _bare(stated) == _bare(found)


def _lists_agree(stated: list[Any], found: list[Any], path: str) -> bool:
    if len(stated) != len(found):
        return False
    if _ORDERED.search(path) or _is_numeric(found) or all(map(_is_numeric, found)):
        return all(map(_agrees, stated, found))
    left, inner = list(found), "order" if _OF_PAIRS.search(path) else ""
    for each in stated:
        match = next((index for index, other in enumerate(left) if _agrees(each, other, inner)), None)
        if match is None:
            return False
        del left[match]
    return True


def _rounds_to(stated: Any, found: float) -> bool:
    value, places = _number_in(stated)
    if value is None:
        return False
    if isinstance(found, int):
        return value == found
    if math.isclose(value, found, rel_tol=1e-6, abs_tol=0 if value else 1e-9):
        return True
    gap = abs(value - found)
    is_rounding = gap <= 0.5 * 10.0**-places * (1 + 1e-9)
    return is_rounding and (places >= 2 or gap <= _COARSEST_SHARE * abs(found))


def _number_in(stated: Any) -> tuple[float | None, int]:
    """The value of 0.66, "66%" or "2/3", and the decimal places to which it is given."""
    if _is_number(stated):
        return (stated, _places(repr(stated))) if abs(stated) < 1e300 else (None, 0)
    written = _NUMBER.fullmatch(stated.strip()) if isinstance(stated, str) else None
    if written is None:
        return None, 0
    if written[3]:
        return float(written[1]) / int(written[3]), 9
    is_percent = bool(written[2])
    return float(written[1]) / (100 if is_percent else 1), _places(written[1]) + 2 * is_percent


def _places(number: str) -> int:
    return max(0, -int(Decimal(number).as_tuple().exponent))


def _is_number(value: Any) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _is_numeric(value: Any) -> bool:
    return isinstance(value, list) and all(map(_is_number, value))


def _bare(value: Any) -> str:
    return "".join((value if isinstance(value, str) else json.dumps(value)).casefold().split())


def _shown(value: Any) -> str:
    rounded = json.loads(json.dumps(value), parse_float=lambda text: float(f"{float(text):.6g}"))
    return shorten(json.dumps(rounded, ensure_ascii=False), 200)
