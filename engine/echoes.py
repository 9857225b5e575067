"""The ways in which a page, a request or a server repeats a text."""

import base64
import functools
import json
import re
from collections.abc import Iterable, Iterator
from html import escape
from html.entities import codepoint2name
from urllib.parse import quote, quote_plus

_GAP = r"(?:[\s+\u00ad\u200b-\u200d\u2060\ufeff]|%(?:25)?20|%2b|&nbsp;|&#32;|&#x20;){0,3}"
_GAP_IN_NUMBER = r"(?:[\s+.\-\u200b]|%20|&nbsp;){0,3}"
_CUT = r"(?= ?(?:…|\.\.\.))"
# Scripts that put spaces between words. In the others, a neighbouring letter says nothing.
_LETTER = "[A-Za-zÀ-ӿ]"
_SHORTEST_PART = 4
_SHORTEST_UNMISTAKABLE = 8
_LONGEST_LOOSE = 120
_PIECE = 20_000


def echoes(value: str, text: str) -> Iterator[tuple[int, int]]:
    """Where `text` has `value`, also escaped, encoded, in another case, spaced out or cut by an ellipsis.

    A short word or number counts only where it stands alone.
    """
    pattern, overlap = _pattern(value), 40 * len(value) + 100
    # In pieces, since one search keeps all other threads waiting until it ends.
    for start in range(0, len(text), _PIECE):
        for match in pattern.finditer(text, start, start + _PIECE + overlap):
            if match.start() < start + _PIECE:
                yield match.span()


def has_any(values: Iterable[str], text: str) -> bool:
    return any(any(echoes(value, text)) for value in values)


@functools.lru_cache(maxsize=256)
def _pattern(text: str) -> re.Pattern[str]:
    signs = "".join(text.split())
    if not signs:
        return re.compile(re.escape(text))
    if len(signs) > _LONGEST_LOOSE:
        return re.compile("|".join([*_whole(text), _pattern(signs[:_LONGEST_LOOSE]).pattern]))
    before, after = _edges(signs)
    if len(signs) < _SHORTEST_PART:
        return re.compile(before + "".join(map(_spellings, text)) + after)
    gap = _GAP_IN_NUMBER if signs.isdigit() and len(signs) >= _SHORTEST_UNMISTAKABLE else _GAP
    start = gap.join(map(_spellings, signs[:_SHORTEST_PART]))
    rest = "".join(f"(?:{gap}{_spellings(sign)}|{_CUT})" for sign in signs[_SHORTEST_PART:])
    ways = [re.escape(text), start + rest]
    whole = f"{before}(?i:{'|'.join(ways)}){after}"
    return re.compile(
        "|".join([whole, *_parts(text), *_endings(text), *_encodings(text.encode(errors="replace"))])
    )


def _whole(text: str) -> list[str]:
    """A long key would make too large a pattern if each of its signs could be written in every way."""
    data = text.encode(errors="replace")
    ways = (text, quote(data, safe=""), quote(data), quote_plus(data), escape(text), json.dumps(text)[1:-1])
    return [*map(re.escape, ways), *_encodings(data)]


def _edges(signs: str) -> tuple[str, str]:
    is_plain = signs.isalpha() or signs.isdigit()
    if len(signs) >= (_SHORTEST_UNMISTAKABLE if is_plain else _SHORTEST_PART):
        return "", ""
    kin = r"\d" if signs.isdigit() else _LETTER
    return rf"(?:(?<!{kin})|(?<=%[0-9A-Fa-f]{{2}})|(?<=\\[nrt]))", f"(?!{kin})"


def _spellings(sign: str) -> str:
    ways = []
    for each in dict.fromkeys(case for case in (sign, sign.swapcase()) if len(case) == 1):
        if each != sign and each.isascii():
            continue
        code, units = ord(each), each.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
        ways += ["".join(f"%(?:25)?{byte:02x}" for byte in each.encode(errors="replace")), f"&#0*{code};"]
        ways += [f"&#x0*{code:x};", "".join(rf"\\u{unit}" for unit in units)]
        if name := "apos" if each == "'" else codepoint2name.get(code):
            ways.append(f"&{name};")
        if code < 256:
            ways.append(rf"(?:\\x|%){code:02x}")
    plain = re.escape(sign) if sign.isalnum() else rf"\\?{re.escape(sign)}"
    return f"(?:(?i:{'|'.join(ways)})|{plain})"


def _parts(text: str) -> list[str]:
    """Most of it, from either end, as a field that is too short for it leaves it."""
    lengths = range(len(text) - 1, max(_SHORTEST_UNMISTAKABLE, (len(text) + 1) // 2) - 1, -1)
    return [re.escape(part) for length in lengths for part in (text[:length], text[-length:])]


def _endings(text: str) -> list[str]:
    ends = [re.escape(text[start:]) for start in range(1, len(text) - _SHORTEST_PART + 1)]
    return [rf"(?:(?<=…)|(?<=\.\.\.))(?:{'|'.join(ends)})(?!{_LETTER})"] if ends else []


def _encodings(data: bytes) -> list[str]:
    digit = "[A-Za-z0-9+/_-]"
    if len(data) < 6:
        return [f"(?<!{digit}){_either_alphabet(base64.b64encode(data).rstrip(b'='))}(?!{digit})=*"]
    ways = [f"(?i:{data.hex()})"]
    # Inside a longer text, it may start at any of three places in a group, and its neighbours share its ends.
    for shift in range(3):
        digits = base64.b64encode(bytes(shift) + data)[(0, 2, 3)[shift] : (shift + len(data)) * 4 // 3]
        ways.append(f"{_either_alphabet(digits)}(?:{digit}={{0,2}})?")
    return ways


def _either_alphabet(digits: bytes) -> str:
    others = {"+": "(?:[+-]|%2[Bb])", "/": r"(?:\\?/|_|%2[Ff])"}
    return "".join(others.get(digit, digit) for digit in digits.decode())
