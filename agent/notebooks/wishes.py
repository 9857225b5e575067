"""Telling from a chat message that it asks for a reasoning mode."""

import json
import re
from dataclasses import dataclass
from typing import Any

from deepthink.engine.modes.modes import bare_name, every_mode

_COMMAND = re.compile(r"/think\b[ \t]*", re.IGNORECASE)
_PHRASE = re.compile(
    r"(?:^|(?<=[.?!:}`\n]))[ \t]*(?:(?:now|please|then|so|let's|can you|could you),? )*"
    r"think (?:(?:this|it|that)(?: one| problem)? through|through (?:this|it|that)(?: problem)?)"
    r"(?:,? (?P<named>as|using|with|in)\b|(?=:))[ \t:]*",
    re.IGNORECASE,
)
_WORD = re.compile(r"[ \t-]*([^\W_]+(?:'s?(?!\w))?)")
_ARTICLE = re.compile(r"[ \t]*(?:(?:an?|the) )?", re.IGNORECASE)
_FILLER = re.compile(
    r"(?: (?:problem|reasoning|analysis|mode|model|preset|question|puzzle|inference)\b)*", re.IGNORECASE
)
_AND = re.compile(r" ?(?:,? ?\band\b|[,+])", re.IGNORECASE)
_PAUSE = re.compile(r"[ \t]*(?:,? ?please)?[ \t]*(?:[:,.;?!–—\n]|- |(?=[{`])|$)", re.IGNORECASE)
_LONGEST_NAME = 4
# A phrase in the middle of a long text is part of what is quoted.
_NEAR_AN_END = 500
_OTHER_NAMES = {
    **dict.fromkeys(("bayes", "bayesrule", "bayestheorem"), "bayesian"),
    **dict.fromkeys(("markov", "markovchain"), "stochastic"),
    **dict.fromkeys(("math", "maths", "proof"), "mathematics"),
    **dict.fromkeys(("youseefit", "fitsbest", "bestmode"), "auto"),
    "game": "gametheory",
    "logic": "formallogic",
    "optimisation": "optimization",
    "constraints": "constraint",
    "system": "systemsthinking",
    "argument": "argumentation",
    "analogy": "analogical",
    "timeline": "temporal",
}


@dataclass(frozen=True)
class ModeWish:
    """`approach` is as for `Approach.named`. With `again`, the notebook's last result is to be revised.

    `written` is the JSON that stood in the message, and `problem` is the rest.
    """

    approach: str
    problem: str
    written: str | None = None
    again: bool = False


def wish_in(text: str) -> ModeWish | None:
    """“Think this through as a lawyer would” names no mode, and is an ordinary message."""
    text = text.strip()
    if command := _COMMAND.match(text):
        rest = text[command.end() :]
        if again := re.match(r"again\b[\s:,.]*", rest, re.IGNORECASE):
            return _wish("auto", rest[again.end() :], again=True)
        approach, rest = _names_at(rest, is_command=True) or ("auto", rest)
        return _wish(approach, rest)
    if "through" not in text.lower():
        return None
    for phrase in _PHRASE.finditer(text):
        before, after = text[: phrase.start()], text[phrase.end() :]
        if min(len(before), len(after)) > _NEAR_AN_END:
            continue
        if not (phrase["named"] or before):
            return _wish("auto", after)
        if phrase["named"] and (named := _names_at(after, is_command=False)):
            return _wish(named[0], f"{before.strip()}\n\n{named[1].strip()}")
    return None


def _names_at(text: str, *, is_command: bool) -> tuple[str, str] | None:
    """The modes that the text begins with, and what follows. A pause must end them.

    After the command, a mode's own name needs none. “Game” does, since a problem may begin with it.
    """
    names, found, rest, is_loose = _names(), [], text, False
    while named := _name_at(rest if is_command else _without(_ARTICLE, rest), names):
        found.append(named[0])
        is_loose = bare_name(rest.removesuffix(named[1])) in _OTHER_NAMES
        text = _without(_FILLER, named[1])
        if not _AND.match(text):
            break
        rest = _without(_AND, text)
    if not found or not (_PAUSE.match(text) or (is_command and not is_loose)):
        return None
    return ",".join(found), _without(_PAUSE, text)


def _name_at(text: str, names: dict[str, str]) -> tuple[str, str] | None:
    longest, end = None, 0
    for _ in range(_LONGEST_NAME):
        if not (word := _WORD.match(text, end)):
            break
        end = word.end()
        if name := names.get(bare_name(text[:end])):
            longest = name, text[end:]
    return longest


def _names() -> dict[str, str]:
    from deepthink.engine.modes.merging import PRESETS

    modes = every_mode().values()
    titles = {bare_name(mode.title): mode.name for mode in modes}
    return (
        _OTHER_NAMES
        | titles
        | {bare_name(name): name for name in [*(mode.name for mode in modes), *PRESETS, "auto"]}
    )


def _without(start: re.Pattern[str], text: str) -> str:
    found = start.match(text)
    return text[found.end() :] if found else text


def _wish(approach: str, problem: str, *, again: bool = False) -> ModeWish:
    """What begins like a JSON object is meant as one, so a slip in it is told, and no model guesses."""
    if not (opening := re.search(r'\{\s*"', problem)):
        return ModeWish(approach, problem.strip(), again=again)
    start = opening.start()
    try:
        decoded: tuple[Any, int] = json.JSONDecoder().raw_decode(problem, start)
        end = decoded[1]
    except (ValueError, RecursionError):
        end = len(problem)
    around = re.sub(r"```\w*", "", f"{problem[:start].strip()}\n{problem[end:].strip()}")
    return ModeWish(approach, around.strip(), problem[start:end], again)
