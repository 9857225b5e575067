"""Telling a program that works its answer out from one that only prints it."""

import re
from collections.abc import Callable
from typing import Any

from deepthink.engine.reasoning.answers import shown
from deepthink.engine.reasoning.likeness import are_alike
from deepthink.engine.reasoning.numerals import numbers_in
from deepthink.engine.sandbox.sandbox import Language

_STRING = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`"""
_NUMBER = r"(?<![\w.])(?P<number>\d[\d_]*(?:\.\d*)?(?:e[-+]?\d+)?)(?=n?\b|\W)"
_LITERAL = rf"(?P<string>{_STRING})|{_NUMBER}|\b(?P<truth>[Tt]rue|[Ff]alse)\b"
_COMMENTS: dict[Language, str] = {"python": r'#.*|"""[\s\S]*?"""', "javascript": r"//.*|/\*[\s\S]*?\*/"}
_MOST_DIGITS = 1000
# Each of a program's other literals is moved in these ways, since one move may leave the result as it was.
_MOVES: tuple[Callable[[float], float], ...] = (lambda n: n + 1, lambda n: n * 7 + 3, lambda n: n // 100)


def variations(source: str, language: Language, value: Any) -> list[str] | None:
    """None if the value is not written in the program. Else the program with all its other literals changed.

    If none of these prints something else, the program only prints a constant.
    """
    pattern = re.compile(f"{_COMMENTS[language]}|{_LITERAL}")
    # By their texts, so that a long list which is written out needs no comparing of each with each.
    parts = {shown(part): part for part in _parts_of(value)}
    literals = {match[0]: match for match in pattern.finditer(source) if match.lastgroup}
    for text, part in parts.items():
        if text not in literals and not any(_states(match, part) for match in literals.values()):
            return None
    # Changing the input of a test for yes or no often leaves its verdict as it was.
    if are_alike(value, True) or are_alike(value, False):
        return None if re.search(r"\bif\b|\?", pattern.sub("", source)) else []

    stating = {
        text
        for text, match in literals.items()
        if text in parts or any(_states(match, part) for part in parts.values())
    }

    def varied(move: Callable[[float], float]) -> str:
        return pattern.sub(lambda match: match[0] if match[0] in stating else _moved(match, move), source)

    return [each for each in dict.fromkeys(map(varied, _MOVES)) if each != source]


def _parts_of(value: Any) -> list[Any]:
    """What a program would have to hold in order to print this without working anything out."""
    if isinstance(value, list | dict):
        return [
            part
            for each in (value.values() if isinstance(value, dict) else value)
            for part in _parts_of(each)
        ]
    return (_numbers(value) if isinstance(value, str) else []) or [value]


def _numbers(text: str) -> list[str]:
    return [str(abs(number)) for number in numbers_in(text.replace("/", " ÷ ")) if number is not None]


def _states(match: re.Match[str], part: Any) -> bool:
    part = abs(part) if isinstance(part, int | float) and not isinstance(part, bool) else part
    if not match["string"]:
        return are_alike((match["number"] or match["truth"] or "").replace("_", "") or None, part)
    text = match["string"][1:-1]
    fractions = [str(abs(number)) for number in numbers_in(text) if number is not None]
    if any(are_alike(each, part) for each in [text, *_numbers(text), *fractions]):
        return True
    return bool(re.search(rf"(?<!\w){re.escape(shown(part))}(?!\w)", text, re.IGNORECASE))


def _moved(match: re.Match[str], move: Callable[[float], float]) -> str:
    if (number := match["number"]) and len(number) <= _MOST_DIGITS:
        amount = float(number) if re.search("[.e]", number) else int(number.replace("_", ""))
        # Adding 0 or multiplying by 1 works nothing out.
        return number if amount in (0, 1) else str(move(amount))
    # Text with no space is data, such as a word whose letters are counted. The rest is a label.
    if (text := match["string"]) and re.fullmatch(r".[^\W\d]{3,}.", text):
        return f"{text[:-1]}{text[1:-1][: int(move(2))]}{text[-1]}"
    return match[0]
