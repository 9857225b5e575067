"""A judge's verdict on two candidates: how it is asked for, and how it is found in what was written."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, Field

from deepthink.engine.models.splitting import after_thinking
from deepthink.engine.models.structured import json_values
from deepthink.engine.text import storable

Winner = Literal["first", "second", "tie"]

_SEARCHED = 20_000
_NOUN = r"(?:candidate|solution|answer|response|reply|option|side)"
_WORDS: dict[str, Winner] = {
    **dict.fromkeys(("a", "1", "first", "left"), "first"),
    **dict.fromkeys(("b", "2", "second", "right"), "second"),
    **dict.fromkeys(("tie", "tied", "draw", "equal", "both", "neither"), "tie"),
}
_WINNER_KEYS = ("winner", "verdict", "better", "best", "choice", "preferred", "decision")
_SIDE = rf"(?:{_NOUN}[ _]?)?((?-i:[AB])|[12])\b(?![.,]\d)"
_IN_PROSE = re.compile(
    rf"""\b(?:winner|verdict)\b(?:\ is)?[\W_]{{1,8}}(?:{_SIDE}|(?:an?\ )?(tie|draw)\b|([ab])\W*$)
        (?![*"']*\s*(?:or|and|/|\|)\s*\W?(?:{_NOUN}\ )?(?:[AB12]|tie)\b)
    | \[\[([AB]|tie)\]\]
    | (?:^|(?<=[.:,]\ ))\W{{0,20}}(?:(?:but|so|yet)\ )?{_SIDE}\W{{0,20}}
        \ (?:is\ (?:clearly\ )?(?:the\ )?(?:better|stronger|winner)|wins)\b(?!\ (?:than\ nothing|at)\b)
    | \b(?:I\ (?:prefer|choose|pick)|the\ (?:better|stronger)\ (?:one|{_NOUN})\ is)\ \W*{_SIDE}
    | \bit(?:'s|\ is)\ a\ (tie|draw)\b
    | \b(both)\ (?:\w+\ )?are\ equally\ (?:good|bad|correct|wrong)\W*\Z""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


class Judgement(BaseModel):
    """The critiques come first, so that the winner follows from them."""

    critique_a: str
    critique_b: str
    winner: Literal["A", "B", "tie"]


class BriefJudgement(Judgement):
    """A small model would go on until its tokens end, and never name the winner."""

    critique_a: str = Field(max_length=200)
    critique_b: str = Field(max_length=200)


@dataclass(frozen=True)
class Verdict:
    winner: Winner
    critiques: tuple[str, str] = ("", "")


def verdict_in(reply: str) -> Verdict | None:
    """From JSON with these or like names, or else from prose. None where no winner or tie is named."""
    text = after_thinking(reply)[-_SEARCHED:].strip()
    for value in json_values(text, "{"):
        if isinstance(value, dict) and (verdict := _from_fields(_flattened(value))):
            return verdict
    # “Answer: 1” answers the task, and names no side.
    if ":" not in text and (winner := _winner(text)):
        return Verdict(winner)
    if said := [*_IN_PROSE.finditer(text)]:
        # Prose does not keep its two critiques apart, so each side gets the whole, and is told which it was.
        critiques = (f"(This was candidate A.) {text}", f"(This was candidate B.) {text}")
        return Verdict(_WORDS[next(filter(None, said[-1].groups())).lower()], critiques)
    return None


def _winner(said: object) -> Winner | None:
    words = re.sub(rf"\b(?:the|{_NOUN})|\ba(?= (?:tie|draw))|[\W_]", "", str(said).lower())
    return _WORDS.get(words)


def _flattened(fields: dict[str, Any]) -> dict[str, Any]:
    """Keys as lower-case words, with those of an inner object after its own."""
    flat = {}
    for key, value in fields.items():
        for inner, each in value.items() if isinstance(value, dict) else [("", value)]:
            spaced = re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", f"{key} {inner}")
            flat[" ".join(re.findall(r"[a-z\d]+", spaced.lower()))] = each
    return flat


def _from_fields(fields: dict[str, Any]) -> Verdict | None:
    named = (_winner(value) for name in _WINNER_KEYS for key, value in fields.items() if name in key.split())
    if not (winner := next(filter(None, named), None)):
        return None
    return Verdict(winner, (_critique(fields, "first"), _critique(fields, "second")))


def _critique(fields: dict[str, Any], side: Winner) -> str:
    values = (value for key, value in fields.items() if side in map(_WORDS.get, key.split()))
    said = (each for value in values for each in (value if isinstance(value, list) else [value]))
    return storable(" ".join(each.strip() for each in said if isinstance(each, str)))
