"""Telling a program that works its answer out from one that only prints it."""

import re
from collections.abc import Callable
from typing import Any

from deepthink.engine.reasoning.answers import shown
from deepthink.engine.reasoning.likeness import are_alike
from deepthink.engine.sandbox.sandbox import Language

_STRING = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`"""
_NUMBER = r"(?<![\w.])(?P<number>\d[\d_]*(?:\.\d*)?(?:e[-+]?\d+)?)(?=n?\b|\W)"
_LITERAL = rf"(?P<string>{_STRING})|{_NUMBER}|\b(?P<truth>[Tt]rue|[Ff]alse)\b"
_COMMENTS: dict[Language, str] = {"python": r'#.*|"""[\s\S]*?"""', "javascript": r"//.*|/\*[\s\S]*?\*/"}
# Each of a program's other literals is moved in these ways, since one move may leave the result as it was.
_MOVES: tuple[Callable[[float], float], ...] = (lambda n: n + 1, lambda n: n * 7 + 3, lambda n: n // 2)


def variations(source: str, language: Language, value: Any) -> list[str] | None:
    """None if the value is not written in the program. Else the program with all its other literals changed.

    If none of these prints something else, the program only prints a constant.
    """
    pattern = re.compile(f"{_COMMENTS[language]}|{_LITERAL}")
    if not any(_states(match, value) for match in pattern.finditer(source)):
        return None

    def varied(move: Callable[[float], float]) -> str:
        return pattern.sub(lambda match: match[0] if _states(match, value) else _moved(match, move), source)

    return [each for each in dict.fromkeys(map(varied, _MOVES)) if each != source]


def _states(match: re.Match[str], value: Any) -> bool:
    if match["string"]:
        text = match["string"][1:-1]
        wanted = re.escape(shown(value).removesuffix(".0"))
        return are_alike(text, value) or bool(re.search(rf"(?<!\w){wanted}(?!\w)", text, re.IGNORECASE))
    written = match["number"] or match["truth"]
    return bool(written) and any(are_alike(sign + written.replace("_", ""), value) for sign in ("", "-"))


def _moved(match: re.Match[str], move: Callable[[float], float]) -> str:
    if number := match["number"]:
        amount = float(number) if re.search("[.e]", number) else int(number.replace("_", ""))
        # Adding 0 or multiplying by 1 works nothing out.
        return number if amount in (0, 1) else str(move(amount))
    # Text with no space is data, such as a word whose letters are counted. The rest is a label.
    if (text := match["string"]) and re.fullmatch(r".[^\W\d]{3,}.", text):
        return f"{text[:-1]}{text[1:-1][: int(move(2))]}{text[-1]}"
    return match[0]
