"""Whether two texts say the same: a field's value and what was typed, or an option and what was asked for."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from decimal import Decimal

_SEPARATORS = re.compile(r"[\s()_\u200b\ufeff]|(?<=[\w\s)])-|(?<=\d)[./,:]|[./,:](?=\d)")
_AMOUNT = re.compile(r"[$€£¥]?\s*([-+]?\d[\d.,'\s]*?)\s*[$€£¥%]?")
_NOTATIONS = (
    re.compile(r"([-+]?(?:0|[1-9]\d*|[1-9]\d{0,2}(?:[,'\s]\d{3})+))(?:\.(\d+))?"),
    re.compile(r"([-+]?(?:0|[1-9]\d*|[1-9]\d{0,2}(?:[.'\s]\d{3})+))(?:,(\d+))?"),
)


def means_the_same(typed: str, held: str) -> bool:
    """Case, spacing and separators may differ, but not a letter, a digit or an amount."""
    amounts = _amounts(typed), _amounts(held)
    if all(amounts):
        return bool(amounts[0] & amounts[1])
    return _SEPARATORS.sub("", _plain(typed)) == _SEPARATORS.sub("", _plain(held))


def best_matches(wanted: str, labels: Sequence[str], values: Sequence[str] = ()) -> list[int]:
    """The options that fit in the strictest way in which any does. More than one is an ambiguity."""
    plain = _plain(wanted)
    words = re.compile(rf"(?<!\w){re.escape(plain)}(?!\w)")
    ways: list[tuple[Sequence[str], Callable[[str], object]]] = [
        (labels, lambda label: label == wanted),
        (labels, lambda label: _plain(label) == plain),
        (values, lambda value: value == wanted),
        (values, lambda value: _plain(value) == plain),
        (labels, lambda label: _plain(label).replace(" ", "") == plain.replace(" ", "")),
        (labels, lambda label: plain and words.search(_plain(label))),
    ]
    for texts, fits in ways:
        if found := [index for index, text in enumerate(texts) if fits(text)]:
            return found
    return []


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _amounts(text: str) -> set[Decimal]:
    """What a number may stand for: “1,250” has two readings."""
    if len(text) > 40 or not (number := _AMOUNT.fullmatch(text.strip())):
        return set()
    readings = (notation.fullmatch(number[1]) for notation in _NOTATIONS)
    return {Decimal(re.sub(r"[.,'\s]", "", found[1]) + f".{found[2] or 0}") for found in readings if found}
