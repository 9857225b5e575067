"""A model states a problem as a mode's input, and code solves it. What the solver refuses goes back."""

import asyncio
import json
import tomllib
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from deepthink import resources
from deepthink.engine.errors import InputError, ReplyError, WorkerError
from deepthink.engine.models.calls import Reply
from deepthink.engine.models.splitting import after_thinking
from deepthink.engine.models.structured import json_values
from deepthink.engine.modes.mode import Mode, Solution, fault_in
from deepthink.engine.modes.outline import Outline
from deepthink.engine.progress import Progress
from deepthink.engine.prompts import Message, prompt
from deepthink.engine.text import shorten, storable

if TYPE_CHECKING:
    from deepthink.engine.reasoning.thinking import Thinking

UNCHECKED = "A model put the problem into this form, and nothing has checked that it did so faithfully."

_TRIES = 3
_REPLY_TOKENS = {True: 600, False: 4096}
# With no temperature, a small model that is corrected says the same again.
_RETRY_TEMPERATURE = 0.4


class _Attempt(BaseModel):
    solution: Solution | None = None
    problem: str = ""


@dataclass(frozen=True)
class _Form:
    """How one mode's input is asked for. Without a `schema`, the reply cannot be constrained."""

    outline: Outline
    schema: dict[str, Any] | None
    messages: list[Message]


async def formalise(
    thinking: "Thinking", path: str, mode: str, problem: str
) -> tuple[dict[str, Any], Solution]:
    """The input that the model stated, and its solution. `ReplyError` if none can be solved."""
    chosen = await asyncio.to_thread(thinking.engine.modes.get, mode)
    form = _form(chosen, problem, is_small=thinking.is_small)
    correction: list[Message] = []
    steps, attempt = [], _Attempt()
    for number in range(1, _TRIES + 1):
        if correction and not thinking.affords(1):
            break
        thinking.report(Progress(f"Stating the problem: {chosen.title}"))
        step = f"{path}/try{number}"
        reply = await thinking.say(
            step,
            form.messages + correction,
            shape=form.schema,
            max_tokens=thinking.options.max_tokens or _REPLY_TOKENS[thinking.is_small],
            **({"temperature": _RETRY_TEMPERATURE, "seed": number} if correction else {"temperature": 0}),
        )
        data = form.outline.read(_object_in(reply))
        solve = partial(_attempt, thinking, chosen.name, data, reply)
        attempt = await thinking.run.step(f"{step}/solve", [data, reply.cut_off], solve, _Attempt)
        if attempt.solution:
            return data, unchecked(attempt.solution)
        steps += [step, f"{step}/solve"]
        said = shorten(reply.text, 300) if reply.cut_off else reply.text
        correction = prompt("formalising/again", reply=said, problem=attempt.problem)
    thinking.unusable += steps
    raise ReplyError(
        f"The model could not state the problem for the {chosen.name} mode ({attempt.problem}); "
        "reword it, write the input yourself, or use a stronger model."
    )


def unchecked(solution: Solution) -> Solution:
    return solution.model_copy(update={"warnings": [*solution.warnings, UNCHECKED]})


def _form(mode: Mode[Any], problem: str, *, is_small: bool) -> _Form:
    example = {name: value for name, value in mode.example.items() if name != "stated"}
    worded = [(each["problem"], each.get("input", example)) for each in worded_examples().get(mode.name, ())]
    outline = Outline.of(mode.input, ([data for _, data in worded] or [example]) if is_small else None)
    schema = outline.schema(is_small=is_small) if outline.can_constrain else None

    def written(data: dict[str, Any]) -> str:
        return _compact(outline.written(data) if schema else data)

    messages = prompt(
        "formalising/task",
        about=mode.about,
        notes=outline.notes(),
        schema="" if is_small else _compact(schema or mode.input.model_json_schema()),
        example="" if worded else written(example),
    )
    for words, data in worded:
        messages += prompt("formalising/example", problem=words, input=written(data))
    return _Form(outline, schema, [*messages, Message(role="user", content=problem)])


async def _attempt(thinking: "Thinking", mode: str, data: Any, reply: Reply) -> _Attempt:
    # Half a list of constraints can be mended into JSON, but it states another problem.
    if reply.cut_off:
        return _Attempt(problem="the reply was too long and was cut off")
    if data is None:
        return _Attempt(problem="the reply held no JSON object")
    try:
        return _Attempt(solution=await thinking.engine.modes.solve(mode, data))
    except (InputError, WorkerError) as error:
        return _Attempt(problem=fault_in(error))


def _object_in(reply: Reply) -> dict[str, Any] | None:
    text = storable(after_thinking(reply.text) or reply.text or reply.thinking)
    # An object inside a broken one is only a part of the input.
    return max(
        (each for each in json_values(text) if isinstance(each, dict)),
        key=lambda each: len(str(each)),
        default=None,
    )


def _compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


@cache
def worded_examples() -> dict[str, list[dict[str, Any]]]:
    return tomllib.loads(resources.text("prompts/formalising/problems.toml"))
