"""From a problem to its thoughts, which are drafts until a notebook takes them in."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from deepthink.agent.notebooks.approach import Approach
from deepthink.agent.notebooks.events import Author, Thought
from deepthink.agent.notebooks.notebook import Notebook, Place
from deepthink.engine.errors import BudgetSpent, InputError, ReplyError
from deepthink.engine.modes.merging import merge
from deepthink.engine.modes.mode import Solution
from deepthink.engine.modes.modes import checked, every_mode, mode_named
from deepthink.engine.text import storable

if TYPE_CHECKING:
    from deepthink.engine.reasoning.thinking import Thinking

Solve = Callable[[str, dict[str, Any]], Awaitable[Solution]]

LONGEST_TEXT = 50_000
_MOST_RECOMMENDED = 2


def parsed(text: str | bytes, origin: str) -> dict[str, Any]:
    """`origin` names where the text came from, for the error."""

    def without_twins(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for key, value in pairs:
            if key in values:
                raise InputError(f"{origin} gives “{storable(key)}” twice in one object; remove one.")
            values[key] = value
        return values

    if not text.strip():
        raise InputError(f"{origin} is empty; give it a mode's input, as a JSON object.")
    try:
        data = json.loads(text, object_pairs_hook=without_twins)
    except json.JSONDecodeError as error:
        problem = f"{error.msg.removesuffix(' at').lower()} at line {error.lineno}, column {error.colno}"
        raise InputError(f"{origin} is not valid JSON ({problem}); correct it.") from None
    except (ValueError, RecursionError):
        raise InputError(f"{origin} cannot be read as JSON; save it as UTF-8, and keep it simple.") from None
    if not isinstance(data, dict):
        raise InputError(f"{origin} holds no JSON object; put the input's fields between {{ and }}.")
    return data


async def from_input(
    solve: Solve, approach: Approach, data: dict[str, Any], text: str = "", by: Author = "user"
) -> list[Thought]:
    """For several modes, `data` holds each one's input under its name."""
    text = checked_text(text)
    if len(approach.modes) < 2:
        mode = approach.modes[0] if approach.modes else await asyncio.to_thread(_mode_that_takes, data)
        solution = await solve(mode, data)
        if by == "model":
            from deepthink.engine.modes.formalising import unchecked

            solution = unchecked(solution)
        return [Thought(text=text, mode=mode, input=data, solution=solution, by=by)]
    inputs = {approach.member(name): each for name, each in data.items()}
    if not inputs:
        raise InputError(
            f"The input is empty; give an input under one or more of {', '.join(approach.modes)}."
        )
    parts = []
    for mode in (mode for mode in approach.modes if mode in inputs):
        try:
            solution = await solve(mode, inputs[mode])
        except InputError as error:
            raise InputError(f"For {mode}: {error}") from None
        parts.append(Thought(mode=mode, input=inputs[mode], solution=solution, by=by))
    return _merged(approach, text, parts, dict.fromkeys(approach.modes, "it was given no input"), by)


async def from_words(thinking: "Thinking", approach: Approach, problem: str) -> list[Thought]:
    """The model states each mode's input. A mode for which it cannot is left out, unless all are."""
    from deepthink.engine.modes.formalising import formalise

    problem = checked_text(problem)
    parts: list[Thought] = []
    failures: list[ReplyError] = []
    excuses = dict.fromkeys(approach.modes, "the budget ran out")
    for mode in approach.modes or await _recommended(thinking, problem):
        try:
            data, solution = await formalise(thinking, f"think/{mode}", mode, problem)
        except ReplyError as failure:
            failures.append(failure)
            excuses[mode] = "the model gave no valid input for it"
            continue
        except BudgetSpent:
            if not (parts or failures):
                raise
            break
        parts.append(Thought(mode=mode, input=data, solution=solution, by="model"))
        if len(approach.modes) < 2:
            return [parts[0].model_copy(update={"text": problem})]
    if not parts:
        raise failures[0]
    return _merged(approach, problem, parts, excuses, "model")


async def for_notebook(
    solve: Solve,
    notebook: Notebook,
    place: Place,
    *,
    text: str = "",
    mode: str | None = None,
    data: dict[str, Any] | None = None,
    by: Author = "user",
) -> list[Thought]:
    """A revision keeps whatever of the old thought it does not give anew."""
    if not (text.strip() or data is not None):
        raise InputError("The thought is empty; give it text, an input, or both.")
    old = notebook.thought(place.revises) if place.revises else None
    if old and old.by != "template":
        text, by = text.strip() or old.text, old.by if data is None and old.input is not None else by
        data = old.input if data is None else data
    approach = await asyncio.to_thread(approach_in, notebook, place, mode)
    if place.revises and len(approach.modes) > 1:
        raise InputError("A revision has one mode; name one, or add the several as new thoughts.")
    if data is not None:
        return await from_input(solve, approach, data, text, by)
    if len(approach.modes) > 1:
        raise InputError("Several modes need an input each; give that, or name one mode.")
    return [Thought(text=checked_text(text), mode=next(iter(approach.modes), None), by=by)]


def approach_in(notebook: Notebook, place: Place, mode: str | None) -> Approach:
    """The mode that is named, else that of the thought which is revised or forked, else the notebook's.

    A place that does not exist is refused here, before any work is done for it.
    """
    notebook.joint(place)
    origin = place.revises or place.forks
    name = mode or (origin and notebook.thought(origin).mode) or notebook.mode
    return Approach.named(name) if name else Approach()


async def template(solve: Solve, name: str) -> Thought:
    """The mode's example, worked out, under a list of what its fields mean."""
    mode = await asyncio.to_thread(mode_named, name)
    fields = sorted(mode.input.model_fields.items(), key=lambda pair: pair[0] == "stated")
    lines = [
        f"{field.alias or name}{' (optional)' * (not field.is_required())}: {field.description or ''}".rstrip(
            ": "
        )
        for name, field in fields
    ]
    text = "\n".join([mode.about, "", "Revise this thought with an input of your own. Its fields:", *lines])
    solution = await solve(mode.name, mode.example)
    return Thought(text=text, mode=mode.name, input=mode.example, solution=solution, by="template")


def checked_text(text: str) -> str:
    if len(text) > LONGEST_TEXT:
        raise InputError(f"A thought has at most {LONGEST_TEXT:,} characters; split it into several.")
    return storable(text).strip()


async def _recommended(thinking: "Thinking", problem: str) -> list[str]:
    from deepthink.engine.modes.recommending import recommend

    async def find() -> list[str]:
        return [each.mode for each in await recommend(thinking.engine, problem, _MOST_RECOMMENDED)]

    if not (modes := await thinking.run.step("think/recommended", problem, find, list[str])):
        raise InputError("No mode seems to fit this problem; name one.")
    return modes


def _mode_that_takes(data: dict[str, Any]) -> str:
    fitting = []
    for mode in every_mode().values():
        with suppress(InputError):
            checked(mode, data)
            fitting.append(mode.name)
    if len(fitting) != 1:
        raise InputError(
            f"The input fits {' and '.join(fitting[:4]) or 'no mode'}; name the mode that it is for."
        )
    return fitting[0]


def _merged(
    approach: Approach, text: str, parts: list[Thought], excuses: dict[str, str], by: Author
) -> list[Thought]:
    solutions = {each.mode: each.solution for each in parts if each.mode and each.solution}
    whole = merge(solutions, approach.way, approach.weights)
    left_out = [
        f"The {mode} mode was left out, since {excuses[mode]}."
        for mode in approach.modes
        if mode not in solutions
    ]
    whole.warnings += left_out
    return [*[Thought(text=text)] * bool(text), *parts, Thought(solution=whole, merge=approach.way, by=by)]
