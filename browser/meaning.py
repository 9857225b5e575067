"""Whether two texts say the same: a field's value and what was typed, or an option and what was asked for."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from decimal import Decimal

from deepthink.engine.text import CURRENCY_SIGNS

_SEPARATORS = re.compile(r"[\s()_\u200b\ufeff]|(?<=[\w\s)])-|(?<=\d)[./,:]|[./,:](?=\d)")
_AMOUNT = re.compile(r"([^\d.,+-]{0,5}?)\s*([-+]?\d[\d.,'\s]*?)\s*([^\d.,][^\d]{0,7})?")
_SIGNS = re.compile(rf"[{CURRENCY_SIGNS}%\s]")
_NOT_IN_A_NUMBER = r"(?!(?<=\d[.,])\d)"
_NOTATIONS = {
    ".": re.compile(r"([-+]?(?:0|[1-9]\d*|[1-9]\d{0,2}(?:,\d\d)*(?:[,'\s]\d{3})+))(?:\.(\d+))?"),
    ",": re.compile(r"([-+]?(?:0|[1-9]\d*|[1-9]\d{0,2}(?:[.'\s]\d{3})+))(?:,(\d+))?"),
}


def means_the_same(typed: str, held: str, decimal_mark: str = ".") -> bool:
    """Case, spacing and separators may differ, but not a letter, a digit or an amount.

    The page's `decimal_mark` decides between the two readings of a number such as “1.250”.
    """
    if "@" in typed + held:
        return _plain(typed) == _plain(held)
    one, other = _amount(typed, decimal_mark), _amount(held, decimal_mark)
    if one is not None and other is not None and one[1:] == other[1:]:
        return one == other
    return _SEPARATORS.sub("", _plain(typed)) == _SEPARATORS.sub("", _plain(held))


def best_matches(wanted: str, labels: Sequence[str], values: Sequence[str] = ()) -> list[int]:
    """The options that fit in the strictest way in which any does. More than one is an ambiguity."""
    plain = _plain(wanted)
    words = re.compile(rf"(?<!\w){_NOT_IN_A_NUMBER}{re.escape(plain)}(?!\w)(?!(?<=\d)[.,]\d)")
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


def _amount(text: str, decimal_mark: str) -> tuple[Decimal, str, str] | None:
    """A number, and the units before and after it without signs of currency."""
    if len(text) > 40 or not (number := _AMOUNT.fullmatch(_plain(text))):
        return None
    before, after = (_SIGNS.sub("", unit or "") for unit in (number[1], number[3]))
    for mark in (decimal_mark, *_NOTATIONS):
        if found := _NOTATIONS[mark].fullmatch(number[2]):
            return Decimal(re.sub(r"[.,'\s]", "", found[1]) + f".{found[2] or 0}"), before, after
    return None
