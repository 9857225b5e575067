"""A spreadsheet stores numbers, and their formats say what was typed: 007, a date, 12.5%, $3.50."""

import datetime
import math
import operator
import re
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from typing import NamedTuple

# The formats that a file names only by number. Which date or time they show is all that matters of them.
BUILT_IN = {
    1: "0",
    2: "0.00",
    3: "0",
    4: "0.00",
    9: "0%",
    10: "0.00%",
    11: "0E+0",
    48: "0E+0",
    **dict.fromkeys([*range(14, 17), *range(27, 32), *range(34, 37), *range(50, 59)], "ymd"),
    **dict.fromkeys([18, 20, 32], "h:mm"),
    **dict.fromkeys([19, 21, 33, 45], "h:mm:ss"),
    **dict.fromkeys([7, 8, 39, 40, 43, 44], "0.00"),
    17: "mmm-yy",
    22: "ymd h:mm",
    46: "[h]:mm:ss",
    47: "h:mm:ss.0",
}

_TOKEN = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|[_*].|(?i:general|am/pm|e[+-]0+)|\[[^\]]*\]|.')
_CONDITION = re.compile(r"\[(<=?|>=?|<>|=) ?(-?\d+\.?\d*)\]")
_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_TESTS |= {"=": operator.eq, "<>": operator.ne}
_DAY = 86400
# A value with more digits than this came from a formula, and is rounded as the sheet shows it.
_MOST_TYPED = 12


class _Format(NamedTuple):
    """`signs` has the signs that stand for digits or parts of a date. `mask` keeps the text among them."""

    before: str
    signs: str
    mask: tuple[str, ...]
    after: str


def shown(value: float, code: str = "", *, from_1904: bool = False) -> str:
    """Dates come in ISO form, since the order of day and month is the viewer's and not the file's."""
    if not math.isfinite(value):
        return str(value)
    form = _format_for(value, code) if ";" in code else _parsed(code)
    if re.search("[ymdhs]", form.signs) and 0 <= value < 2_950_000:
        return _moment(value, form.signs, from_1904)
    number = Decimal(f"{value:.15g}" if not (value.is_integer() and abs(value) < 1e17) else int(value))
    if not form.signs or re.search("[ymdhs]", form.signs):
        return _plain(number)
    if "%" in form.signs:
        number = (number * 100).normalize()
    sign = "-" * (number < 0)
    return f"{sign}{form.before}{_digits(abs(number), form)}{'%' * ('%' in form.signs)}{form.after}".strip()


def _plain(number: Decimal) -> str:
    return f"{number:f}" if -10 < number.adjusted() < 21 else f"{number:E}"


def _digits(number: Decimal, form: _Format) -> str:
    whole, _, fraction = form.signs.partition(".")
    if "e" in form.signs or "/" in form.mask or not -10 < number.adjusted() < 18:
        return _plain(number)
    if len(number.as_tuple().digits) > _MOST_TYPED and number % 1 and re.search("[0#]", form.signs):
        places = min(10, len(re.findall("[0#?]", fraction)))
        number = number.quantize(Decimal(10) ** -places, ROUND_HALF_UP) or number
    integer, _, decimals = f"{number:f}".partition(".")
    integer, decimals = integer.zfill(whole.count("0")), decimals.ljust(fraction.count("0"), "0")
    places = sum(part in "0#" for part in form.mask)
    if not decimals and places == len(integer) and "," not in form.signs:
        digits = iter(integer)
        return "".join(next(digits) if part in "0#" else part for part in form.mask)
    return f"{integer}.{decimals}" if decimals else integer


def _moment(value: float, signs: str, from_1904: bool) -> str:
    seconds, thousandths = divmod(round(round(value * _DAY, 3 if ".0" in signs else 0) * 1000), 1000)
    clock = seconds if "[" in signs else seconds % _DAY
    time = f"{clock // 3600:02}:{clock // 60 % 60:02}"
    time += f":{clock % 60:02}" if "s" in signs or clock % 60 else ""
    time += f".{thousandths:03}".rstrip("0") if thousandths else ""
    has_time = "h" in signs or "s" in signs
    if "[" in signs or (has_time and not re.search("[yd]", signs) and seconds < _DAY):
        return time
    # Excel counts a 29 February 1900 that never was.
    start = datetime.date(1904, 1, 1) if from_1904 else datetime.date(1899, 12, 31 if value < 60 else 30)
    day = start + datetime.timedelta(seconds // _DAY)
    if has_time:
        return f"{day} {time}"
    return day.isoformat()[: 7 if "d" not in signs and day.day == 1 else 10]


def _format_for(value: float, code: str) -> _Format:
    """A code has parts for positive and for negative numbers, or for those that meet a condition."""
    sections = _sections(code)
    if sections[0][1]:
        fitting = (each for each, test in sections if not test or _TESTS[test[1]](value, float(test[2])))
        form = next(fitting, _parsed(""))
    else:
        form = sections[value < 0 and len(sections) > 1 and bool(sections[1][0].mask)][0]
    if value > 0:
        return form
    # However the format shows that a number is negative, it gets one minus sign.
    after = form.after.replace(")", "") if "(" in form.before else form.after
    return form._replace(before=re.sub("[-−+(]", "", form.before).lstrip(), after=after.rstrip("-"))


@lru_cache(maxsize=1024)
def _sections(code: str) -> list[tuple[_Format, re.Match[str] | None]]:
    ends = [token.start() for token in _TOKEN.finditer(code[:255]) if token[0] == ";"]
    codes = (code[start + 1 : end] for start, end in zip([-1, *ends], [*ends, 255], strict=True))
    return [(_parsed(each), _CONDITION.search(each)) for each in codes]


@lru_cache(maxsize=1024)
def _parsed(code: str) -> _Format:
    parts: list[str] = []
    signs, places = "", []
    for token in _TOKEN.finditer(code[:255]):
        text, sign = token[1] or token[2] or token[3] or "", token[0].lower()
        if sign in ("0", "#", "?", "general"):
            places.append(len(parts))
            parts.append("#" if sign != "0" else sign)
            signs += "g" if sign == "general" else sign
        elif re.fullmatch(r"[.,%ymdhs]|\[(h+|m+|s+)\]|e[+-]0+", sign):
            signs += sign
        elif text or (len(sign) == 1 and sign != "@"):
            parts.append(text or token[0])
    if not places:
        return _Format("", signs, (), "")
    first, last = places[0], places[-1] + 1
    # Commas after the digits scale the number, and the words after them say so. It is given unscaled.
    after = "" if re.search(r",$", signs) else "".join(parts[last:])
    before = "".join(parts[:first])
    if before == "(" and ")" in "".join(parts[first:last]):
        before, first = "", 0
    return _Format(before.lstrip(), signs, tuple(parts[first:last]), after)
