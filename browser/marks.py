"""How an element is written in the view, and what text costs."""

import re
from collections.abc import Sequence

from deepthink.browser.view import Element

# Page text has no control characters, so these stand for a mark's brackets until that text is made harmless.
OPEN, CLOSE = "\x01", "\x02"

_MOST_OPTIONS = 12
_LONGEST_VALUE = 200
_LONGEST_OPTION = 40
_SIDES = ("above", "below", "to the left", "to the right")
_BRACKETS = str.maketrans("[]", "()")
_FORGERY = re.compile(r"[\[［【⟦〔]((?=[^\w\]]*\d+[^\w\]]*[^\W\d])[^\[\]\x01\n]*)(\]?)")
# Tokenizers take a common word whole, and digits, signs and runs of consonants nearly one by one.
_PIECES = re.compile(r"[A-Z]?[a-z]{1,7}|[A-Z]{1,2}|[!-~\x01\n]")
_CLUSTERS = re.compile(r"[b-df-hj-np-tv-xz]{3}|[jkqxz]|[a-z](?=[A-Z])| (?=\d)")
_LONG_WORDS = re.compile(r"[a-z]{9}")


def tokens_in(text: str) -> int:
    """A guess for any script, with no tokenizer. It is fitted to a small model's, which spends the most."""
    count = sum(len(pattern.findall(text)) for pattern in (_PIECES, _CLUSTERS, _LONG_WORDS))
    if text.isascii():
        return count
    return count + sum(
        1 if sign < "\u0530" else 2 if sign < "\uac00" else 3 for sign in text if sign > "\x7f"
    )


def finished(text: str) -> str:
    """Text with its marks in brackets, and with parentheses around whatever only looks like one."""
    text = _FORGERY.sub(lambda forged: f"({forged[1]}{')' if forged[2] else ''}", text)
    return text.replace(OPEN, "[").replace(CLOSE, "]")


def mark_of(element: Element, beyond: Sequence[float] = ()) -> str:
    """`beyond` counts the screens on each side of what a scrolling element shows."""
    name = f": {element.name}" if element.name and element.role != "text" else ""
    value = f" = {_shown_value(element.value, beyond)}" if element.value else ""
    states = ", ".join([*_states(element), *_sides(beyond)])
    words = f"{element.role}{name}{value}{f' ({states})' if states else ''}"
    plain = " ".join((words + _options(element, beyond)).translate(_BRACKETS).split())
    return f"{OPEN}{element.ref} {''.join(sign for sign in plain if sign >= ' ')}{CLOSE}"


def _states(element: Element) -> list[str]:
    states = {
        "pressed": element.checked and element.value != "checked",
        "expanded": element.expanded and element.role != "tab",
        "collapsed": element.expanded is False and element.role != "tab",
        "selected": element.selected,
        "disabled": element.disabled,
        "read-only": element.readonly,
        "focused": element.focused,
        "covered": element.covered,
        element.kind: element.kind in ("date", "time", "month", "week", "datetime-local", "color", "file"),
    }
    return [word for word, holds in states.items() if holds]


def _sides(beyond: Sequence[float]) -> list[str]:
    sides = [side for side, screens in zip(_SIDES, beyond, strict=False) if screens]
    return [f"more {' and '.join(sides)}"] if sides else []


def _share_passed(beyond: Sequence[float]) -> float:
    """0 at the top of a scrolling element and 1 at its end."""
    return beyond[0] / (beyond[0] + beyond[1]) if beyond and beyond[0] else 0.0


def _shown_value(value: str, beyond: Sequence[float]) -> str:
    """Of a long value, the part that its field is scrolled to."""
    start = round(max(0, len(value) - _LONGEST_VALUE) * _share_passed(beyond))
    end = start + _LONGEST_VALUE
    shown = re.sub(r"^\S{0,30}", "…", value[start:end]) if start else value[:end]
    return re.sub(r"\s\S{0,30}$|$", "…", shown, count=1) if end < len(value) else shown


def _options(element: Element, beyond: Sequence[float]) -> str:
    if not element.options:
        return ""
    others = max(0, len(element.options) - _MOST_OPTIONS)
    start = round(others * _share_passed(beyond))
    shown = element.options[start : start + _MOST_OPTIONS]
    names = [option if len(option) <= _LONGEST_OPTION else f"{option[:_LONGEST_OPTION]}…" for option in shown]
    return f"; options: {' | '.join(filter(None, names))}{f' and {others} more' if others else ''}"
