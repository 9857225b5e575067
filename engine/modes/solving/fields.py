"""The types of field that modes share, and the checks between fields that validation cannot make."""

import re
from collections.abc import Collection, Iterable
from fractions import Fraction
from itertools import islice
from typing import Annotated

from pydantic import BeforeValidator, Field

from deepthink.engine.modes.mode import wrong
from deepthink.engine.modes.solving.syntax import is_name
from deepthink.engine.modes.solving.wording import listed
from deepthink.engine.text import shorten

_SHARE = re.compile(r"(\d{1,20}(?:\.\d{1,20})?)\s*(?:%|/\s*([1-9]\d{0,20}))")
_NOISE = 1e-12
_NAMES_SHOWN = 12


def _no_truth(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("input should be a number, not true or false")
    return value


def _share(value: object) -> object:
    written = _SHARE.fullmatch(value.strip()) if isinstance(value, str) else None
    return float(Fraction(written[1]) / int(written[2] or 100)) if written else _no_truth(value)


def _chance(value: object) -> object:
    """What a program worked out as 1 - 0.9 - 0.1 may lie a hair outside the range."""
    if isinstance(value, float) and -_NOISE < value < 1 + _NOISE:
        return min(1.0, max(0.0, value))
    return _share(value)


Probability = Annotated[float, Field(ge=0, le=1), BeforeValidator(_chance)]
Weight = Annotated[float, Field(ge=0, le=1e100), BeforeValidator(_share)]
Amount = Annotated[float, Field(ge=-1e100, le=1e100), BeforeValidator(_no_truth)]
Name = Annotated[str, Field(min_length=1, max_length=200)]
Text = Annotated[str, Field(min_length=1, max_length=4000)]
Names = Annotated[list[Name], Field(max_length=100)]


def distinct(field: str, names: Iterable[str]) -> list[str]:
    """The names of a list's items. `field` is a path with `*` for the index, such as `events.*.id`."""
    seen: dict[str, None] = {}
    for index, name in enumerate(names):
        if name in seen:
            raise wrong(field.replace("*", str(index)), f"{name!r} is used twice")
        seen[name] = None
    return list(seen)


def known(field: str, names: Iterable[str | None], among: Collection[str], what: str) -> None:
    """Refuses a reference to nothing. `what` is a plural, such as "events". None refers to nothing."""
    for index, name in enumerate(names):
        if name is not None and name not in among:
            choices = ", ".join(shorten(each, 40) for each in islice(among, _NAMES_SHOWN)) or "none given"
            more = ", …" if len(among) > _NAMES_SHOWN else ""
            raise wrong(field.replace("*", str(index)), f"{name!r} is not among the {what}: {choices}{more}")


def one_each(field: str, values: Collection[str], names: Collection[str], what: str) -> None:
    """Refuses `values` unless they are for all the `names`, and no others."""
    known(field, values, names, what)
    if missing := [name for name in names if name not in values]:
        raise wrong(field, f"there is none for {listed(missing)}")


def one_word(field: str, *names: str) -> None:
    """Refuses a name that could not stand in a formula."""
    for name in names:
        if not is_name(name):
            raise wrong(field, f"{name!r} is not one word of letters, digits and _")
