"""Putting `{{name}}` in place of a value in a routine, and a value in place of that."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import quote, quote_plus, unquote, unquote_plus

from deepthink.agent.browsing.extraction.amounts import amounts_in
from deepthink.agent.browsing.extraction.labels import says, words_of
from deepthink.agent.browsing.routines.likeness import ELLIPSIS
from deepthink.agent.browsing.routines.routine import PARAMETER, SLOT, Routine
from deepthink.agent.browsing.task.events import Landmark, Move, StepTaken
from deepthink.agent.browsing.task.guided.dates import date_of
from deepthink.agent.browsing.task.guided.vocabulary import vocabulary_for
from deepthink.engine.errors import InputError
from deepthink.engine.text import CURRENCY_SIGNS

# What a value is never looked for in: a slot, a secret's placeholder, or an address in a goal.
_KEPT = re.compile(r"(\{\{[^{}]*\}\}|<secret:[^<>]*>|https?://\S+)")
_ORIGIN = re.compile(r"\w+://[^/?#]*")
_ENTERED = {"type": "text", "select": "option"}
_UNTOUCHED = ("key", "direction", "type", "column", "fields")

Rewrite = Callable[[str, bool], str]
"""Gives a text anew, and is told whether it is an address."""


def checked(values: Mapping[str, str]) -> dict[str, str]:
    for name, value in values.items():
        if not PARAMETER.fullmatch(name):
            raise InputError(f"“{name}” cannot name a parameter; use letters, digits and dashes.")
        if not value.strip():
            raise InputError(f"The parameter “{name}” has no value; give the one that the task used.")
    if len({value.casefold() for value in values.values()}) < len(values):
        raise InputError("Two parameters have the same value, so they cannot be told apart; leave one out.")
    return dict(values)


def suggested(steps: Sequence[StepTaken]) -> dict[str, str]:
    """What a task typed or chose, which most often differs from run to run, under its field's name."""
    found: dict[str, str] = {}
    for step in steps:
        mark, value = step.landmarks.get("ref"), step.arguments.get(_ENTERED.get(step.action, ""))
        if not (step.ok and mark and isinstance(value, str) and value.strip()):
            continue
        if mark.secret or "<secret:" in value or value.casefold() in map(str.casefold, found.values()):
            continue
        name = _slug(mark.name)
        found[name if PARAMETER.fullmatch(name) and name not in found else f"value-{len(found) + 1}"] = value
    return found


def slotted(text: str, values: Mapping[str, str], is_address: bool = False) -> str:
    """Longer values come first, so that "New York" is not taken for "York"."""
    for name, value in sorted(values.items(), key=lambda pair: -len(pair[1])):
        parts = _KEPT.split(text) if not is_address else [text]
        text = "".join(_slot_in(part, name, value, is_address) for part in parts)
    return text


def slotted_goal(goal: str, values: Mapping[str, str], language: str) -> str:
    """Also where it writes a date in another form than the value does, as a goal and a field often do."""
    words = vocabulary_for(goal, language)
    days = {day: value for value in values.values() if (day := date_of(value, words))}
    for token in reversed(words.goal_tokens(goal)):
        if token.sort == "date" and (day := date_of(token.text, words)) and day in days:
            goal = goal[: token.start] + days[day] + goal[token.end :]
    return slotted(goal, values)


def filled(text: str, values: Mapping[str, str], is_address: bool = False) -> str:
    def value(slot: re.Match[str]) -> str:
        given = values.get(slot[1])
        if given is None:
            return slot[0]
        given = _slug(given) if slot[2] else given
        leading = text[: slot.start()].rpartition(" ")[2]
        if not is_address and not _ORIGIN.match(leading):
            return given
        return quote_plus(given) if "?" in leading else quote(given, safe="")

    return SLOT.sub(value, text)


def slotted_move(move: Move, values: Mapping[str, str], among: Sequence[Move]) -> Move:
    """A value that is entered as a quantity `among` these moves picks out no element: "2 litres" stays."""
    counts = {_quantity(each) for each in among}
    naming = {name: value for name, value in values.items() if value not in counts}
    new = rewritten(move, lambda text, is_address: slotted(text, values, is_address))
    aimed = rewritten(move, lambda text, is_address: slotted(text, naming, is_address))
    landmarks = {name: _loosened(mark) for name, mark in aimed.landmarks.items()}
    return new.model_copy(update={"landmarks": landmarks})


def filled_move(move: Move, values: Mapping[str, str]) -> Move:
    return rewritten(move, lambda text, is_address: filled(text, values, is_address))


def values_behind(routine: Routine, goal: str, plan: Sequence[Move]) -> dict[str, str] | None:
    """The values with which the routine gives this plan; None if there are none, since it was edited."""
    moves = [step.move for step in routine.steps]
    if len(moves) != len(plan):
        return None
    pairs = [((routine.goal, False), goal)]
    for move, made in zip(moves, plan, strict=True):
        pairs += zip(_texts(move), (text for text, _ in _texts(made)), strict=False)
    values = dict(routine.parameters)
    # The surest come last: plain texts, and of those the ones that are little but the slot.
    for (text, is_address), made_text in sorted(pairs, key=lambda pair: (not pair[0][1], -len(pair[0][0]))):
        slots, fixed = list(SLOT.finditer(text)), SLOT.split(text)[::3]
        if slots and (match := re.fullmatch("(.*)".join(map(re.escape, fixed)), made_text, re.DOTALL)):
            for slot, given in zip(slots, match.groups(), strict=True):
                decode = unquote_plus if "?" in text[: slot.start()] else unquote
                values[slot[1]] = decode(given) if is_address else given
    return values if [filled_move(move, values) for move in moves] == list(plan) else None


def _quantity(move: Move) -> str | None:
    mark = move.landmarks.get("ref")
    is_count = mark and (says(f"{mark.name} {mark.hint}", "quantity"))
    return move.arguments.get("text", move.arguments.get("option")) if is_count else None


def _slot_in(text: str, name: str, value: str, is_address: bool) -> str:
    if origin := _ORIGIN.match(text):
        return origin[0] + _slot_in_address(text[origin.end() :], name, value)
    if is_address or _KEPT.fullmatch(text):
        return text
    pattern = r"\s+".join(map(re.escape, value.split()))
    # Only whole words and numbers: 2 is not in 12, 2.5 or $2, but a Chinese word may be in a longer run.
    start = r"(?<![0-9A-Za-zÀ-ӿ])" + rf"(?<![0-9][.,:])(?<![{CURRENCY_SIGNS}])" * value[0].isdigit()
    end = r"(?![0-9A-Za-zÀ-ӿ])" + r"(?![.,:][0-9])" * value[-1].isdigit()
    return re.sub(f"{start}{pattern}{end}", f"{{{{{name}}}}}", text, flags=re.IGNORECASE)


def _slot_in_address(text: str, name: str, value: str) -> str:
    """A value is a whole part of the path or a whole value in the query, or a word of one."""

    def spelling(character: str) -> str:
        encoded = "".join(f"%{byte:02X}" for byte in character.encode())
        return f"(?:{'[+]' if character == ' ' else re.escape(character)}|{encoded})"

    start, end = r"(?:(?<=[/=+#])|(?<=%20))", r"(?=$|[/?&#+]|%20|\.[a-z]{2,4}\b)"
    forms = [("", "".join(map(spelling, value))), ("|slug", "".join(map(spelling, _slug(value))))]
    for form, pattern in forms[: 2 if _slug(value) else 1]:
        text = re.sub(f"{start}{pattern}{end}", f"{{{{{name}{form}}}}}", text, flags=re.IGNORECASE)
    return text


def _slug(value: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", value.casefold()))


def _loosened(mark: Landmark) -> Landmark:
    """What else was known of an element that a parameter picks out held only for the old value."""
    slots = list(SLOT.finditer(mark.context))
    if SLOT.search(mark.name):
        context = ELLIPSIS
    elif slots:
        rest = SLOT.sub(" ", mark.context.replace(mark.name, " "))
        money = " ".join(rest[each.start : each.end] for each in amounts_in(rest, "en") if each.currency)
        has_more = set(words_of(rest)) - set(words_of(money)) or money
        parts = "".join(f" {slot} {ELLIPSIS}" for slot in dict.fromkeys(each[0] for each in slots))
        context = ELLIPSIS + parts if has_more else mark.context
    else:
        return mark
    url = mark.url if mark.url and SLOT.search(mark.url) else None
    return mark.model_copy(update={"context": context, "url": url, "hint": ""})


def rewritten(move: Move, rewrite: Rewrite) -> Move:
    def deep(key: str, value: Any) -> Any:
        if key in _UNTOUCHED:
            return value
        if isinstance(value, dict):
            return {name: deep(name, each) for name, each in value.items()}
        if isinstance(value, list):
            return [deep(key, each) for each in value]
        return rewrite(value, key == "url") if isinstance(value, str) else value

    landmarks = {
        name: mark.model_copy(update=deep("", mark.model_dump(include={"name", "context", "url"})))
        for name, mark in move.landmarks.items()
    }
    arguments = deep("", move.arguments)
    return Move(action=move.action, arguments=arguments, landmarks=landmarks, url=rewrite(move.url, True))


def _texts(move: Move) -> Iterator[tuple[str, bool]]:
    found: list[tuple[str, bool]] = []

    def keep(text: str, is_address: bool) -> str:
        found.append((text, is_address))
        return text

    rewritten(move, keep)
    return iter(found)
