"""Numbers and amounts of money as pages write them."""

import re
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal

from deepthink.engine.evidence.words import has_decimal_comma
from deepthink.engine.text import CURRENCY_SIGNS

_CODES = (
    "USD EUR GBP JPY CNY CHF CAD AUD NZD MXN BRL INR SEK NOK DKK PLN CZK HUF KRW SGD HKD ZAR TRY ARS CLP COP"
)
_SIGNS = {
    "US$": "USD",
    "CA$": "CAD",
    "C$": "CAD",
    "AU$": "AUD",
    "A$": "AUD",
    "NZ$": "NZD",
    "R$": "BRL",
    "HK$": "HKD",
    "MX$": "MXN",
    "$": "USD",
    "€": "EUR",
    "£": "GBP",
    "¥": "JPY",
    "円": "JPY",
    "元": "CNY",
    "₹": "INR",
    "₩": "KRW",
    "₺": "TRY",
    "₽": "RUB",
    "zł": "PLN",
    "Kč": "CZK",
    "kr": "kr",
    "Fr.": "CHF",
}
_NAMES = {"dollar": "USD", "dólar": "USD", "dólare": "USD", "euro": "EUR"}
_CODE = rf"(?<![A-Za-z])(?:{_CODES.replace(' ', '|')})(?![A-Za-z])"
_SIGN = "|".join(
    rf"(?<![A-Za-z]){re.escape(sign)}(?![A-Za-z])" if sign[0].isascii() and sign != "$" else re.escape(sign)
    for sign in _SIGNS
)
_GAP = "[ \u00a0\u202f]"
_NUMBER = rf"[0-9]{{1,3}}(?:(?:{_GAP}|['’])[0-9]{{3}}(?![0-9]))+(?:[.,][0-9]+)?|[0-9]+(?:[.,][0-9]+)*"
_AMOUNT = re.compile(
    rf"(?P<minus>(?<![\w{CURRENCY_SIGNS})])(?<![0-9] )[-−])?"
    rf"(?:(?P<before>{_CODE}|{_SIGN}){_GAP}?|(?<![A-Za-z0-9])(?<![0-9][.,]))"
    rf"(?P<number>(?>{_NUMBER}))(?:[.,][-–](?![0-9]))?"
    # After "$5", a sign belongs to the next amount; after a bare number, only if digits follow it at once.
    rf"(?:{_GAP}?(?P<after>{_CODE}(?!{_GAP}?[0-9]+[.,][0-9])"
    rf"|(?(before)(?!)|(?:{_SIGN}|(?i:{'|'.join(_NAMES)})s?\b)(?![0-9]))))?"
)
_PLAIN_DECIMALS = re.compile(r"(?<![0-9.,])[0-9]+(?:([.,])[0-9]{3})*(?!\1)([.,])[0-9]{2}(?![0-9]|[.,][0-9])")
_LONGEST_NUMBER = 24


@dataclass(frozen=True)
class Amount:
    """`currency` is a code, or empty for a plain number. `start` and `end` include its sign."""

    value: Decimal
    currency: str
    start: int
    end: int


def decimal_mark(text: str) -> str | None:
    """The mark that the text's own amounts put before their cents, if they agree."""
    marks = Counter(match[2] for match in _PLAIN_DECIMALS.finditer(text))
    return next(iter(marks)) if len(marks) == 1 else None


def amounts_in(text: str, language: str, mark: str | None = None) -> list[Amount]:
    """`mark` is the page's decimal mark. It decides only what is ambiguous, such as 1.234."""
    found = []
    for match in _AMOUNT.finditer(text):
        sign = match["after"] or match["before"] or ""
        currency = _SIGNS.get(sign) or _NAMES.get(sign.casefold().removesuffix("s"), sign)
        # Money with three decimals is so rare that a lone mark is taken to group thousands.
        usual = "" if currency else "," if has_decimal_comma(language) else "."
        if (value := _value(match["number"], mark or usual)) is not None:
            found.append(Amount(-value if match["minus"] else value, currency, *match.span()))
    return found


def written_like(model: str, value: Decimal, language: str, mark: str | None) -> str:
    """`value` with the currency and the marks of the amount in `model`."""
    match = _AMOUNT.search(model)
    assert match is not None
    grouped = re.fullmatch(r"[0-9]{1,3}([.,])[0-9]{3}", match["number"])
    mark = mark or (grouped and ",."[grouped[1] == ","]) or ".,"[has_decimal_comma(language)]
    exponent = value.as_tuple().exponent
    digits = f"{value:,.{max(2, -int(exponent)) if exponent else 0}f}"
    digits = digits.translate(str.maketrans(",.", ".,")) if mark == "," else digits
    before, after = model[match.start() : match.start("number")], model[match.end("number") : match.end()]
    return before + digits + after.lstrip(".,-–")


def _value(number: str, mark: str) -> Decimal | None:
    """None for what only looks like a number, such as a version or a date."""
    number = re.sub(r"[^0-9.,]", "", number)
    marks = re.findall("[.,]", number)
    whole, fraction = number, ""
    if marks and marks.count(marks[-1]) == 1:
        head, _, tail = number.rpartition(marks[-1])
        may_group = len(marks) == 1 and len(tail) == 3 and len(head) <= 3 and head[0] != "0"
        if not may_group or marks[-1] == mark:
            whole, fraction = head, tail
    is_grouped_well = re.fullmatch(r"[0-9]+|[0-9]{1,3}([.,])(?:[0-9]{2,3}\1)*[0-9]{3}", whole)
    if not is_grouped_well or len(number) > _LONGEST_NUMBER:
        return None
    return Decimal(re.sub("[.,]", "", whole) + (f".{fraction}" if fraction else ""))
