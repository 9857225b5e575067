"""Numbers as models and programs write them."""

import re
from fractions import Fraction

from deepthink.engine.evidence.words import has_decimal_comma

_DIGITS = r"(?:\d+(?:(?:[.,]|[ '’](?=\d{3}(?!\d)))\d+)*|\.\d+)"
_NUMBER = re.compile(
    rf"""(?P<sign>(?<![\w)])-\ ?[$€£¥]?)?(?<![\w.^])
    (?:(?P<whole>\d+)\ (?=\d+/\d))?
    (?P<digits>{_DIGITS})(?:\ ?/\ ?(?P<below>{_DIGITS}))?
    (?:(?:[eE]|\ ?[x×*]\ ?10\^)(?P<power>[-+]?\d{{1,3}})(?!\d))?
    (?:\ (?P<scale>(?i:dozen|hundred|thousand|million|billion|trillion))\b)?""",
    re.VERBOSE,
)
_SCALES = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 10**3,
    "million": 10**6,
    "billion": 10**9,
    "trillion": 10**12,
}
_LONGEST = 4000
_MARKUP = (
    (r"(\d) ?\\[dt]?frac", r"\1 \\frac"),
    (r"\\[dt]?frac\{(-?[\d.]+)\}\{([\d.]+)\}", r"\1/\2"),
    (r"\\(?:text|mathrm|mathbf|textbf)\{([^{}]*)\}", r" \1"),
    (r"\^\{([-+]?\d+)\}", r"^\1"),
    (r"\{,\}|,\\!", ","),
    (r"\\[, ;]|[\u00a0\u2009\u202f]", " "),
    (r"\\(?:times|cdot)", "×"),
    (r"\\approx|≈", "="),
    (r"\\[()\[\]]|\\(?=[$%])|`|\*\*(?!\d)|(?<![\d)])\*\*", ""),
    (r"−|(?<!\d)–|(?i:^\W*(?:negative|minus)|(?<=is )(?:negative|minus)) (?=\d)", "-"),
)
# What is left of a sum that was never worked out, whose first number would be a wrong answer.
_UNWORKED = re.compile(
    r"[\d)] ?(?:[-+*×÷^–:]|\*\*| x ) ?[$(]?\d|\d ?\*|\d (?:or|to|in|of|out of) \d|\bnot \W?\d"
    r"|sqrt|√|π|\bpi\b|\\(?:pi|frac|ln|log|sin|cos|tan|exp|binom)|^\W*\d!\W*$|\d ?[¼-¾⅐-⅞²³⁴-⁹]|\d[kM]\b"
    r"|\d (?i:mill|bill|tausend|mil\b)"
)


def plain(text: str) -> str:
    """Without the LaTeX and Markdown that are put around numbers."""
    for pattern, replacement in _MARKUP:
        text = re.sub(pattern, replacement, text)
    return text


def numbers_in(text: str, language: str = "en", *, whole: bool = False) -> list[Fraction | None]:
    """Each number, or None for what only looks like one, such as a date or a division by zero.

    Where a `whole` number is expected, “1.234” is a thousand and more in a language with a decimal comma.
    """
    return [_value(match, has_decimal_comma(language), whole) for match in _NUMBER.finditer(plain(text))]


def is_unworked(text: str) -> bool:
    return bool(_UNWORKED.search(_NUMBER.sub(lambda match: f"{match['sign'] or ''}1", plain(text))))


def _value(match: re.Match[str], decimal_comma: bool, whole: bool) -> Fraction | None:
    if len(match[0]) > _LONGEST:
        return None
    try:
        value = _decimal(match["digits"], decimal_comma, whole) / _decimal(
            match["below"] or "1", False, False
        )
    except (ValueError, ZeroDivisionError):
        return None
    value = (value + int(match["whole"] or 0)) * Fraction(10) ** int(match["power"] or 0)
    return value * _SCALES.get((match["scale"] or "").lower(), 1) * (-1 if match["sign"] else 1)


def _decimal(digits: str, decimal_comma: bool, whole: bool) -> Fraction:
    digits = re.sub("[ '’]", "", digits)
    if grouped := re.fullmatch(
        r"([1-9]\d{0,2}(?:([.,])\d{2,3})?(?:\2\d{2,3})*\2\d{3})(?!\2)([.,]\d+)?", digits
    ):
        return Fraction(grouped[1].replace(grouped[2], "") + (grouped[3] or "").replace(",", "."))
    if once := re.fullmatch(r"[1-9]\d{0,2}([.,])\d{3}(?!\1)([.,]\d+)?", digits):
        is_group = once[2] or ((decimal_comma and whole) if once[1] == "." else not decimal_comma)
        if is_group:
            digits = digits.replace(once[1], "", 1)
    return Fraction(digits.replace(",", "."))
