"""Reasoning as a Python caller meets it: Python's own types in, and a result or an exception out."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from deepthink.engine.errors import InputError
from deepthink.engine.models.model import Model
from deepthink.engine.prompts import Message, prompt
from deepthink.engine.reasoning.functions import Function
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.reasoning.reasoning import KIND, Reasoning
from deepthink.engine.reasoning.record import GenerateResult
from deepthink.engine.runs.events import Streamed

if TYPE_CHECKING:
    from deepthink.engine.core import Deepthink

Wanted = str | type | dict[str, Any] | None

_NAMES: dict[object, str] = {
    str: "string",
    int: "integer",
    float: "double",
    bool: "boolean",
    dict: "json",
    list: "json",
}
_CONTAINERS: dict[object, str] = {dict: "object", list: "array"}
_LIMITS = ("max_calls", "max_total_tokens", "max_cost", "concurrency")


def begun(
    engine: "Deepthink",
    messages: list[Message],
    wanted: Wanted,
    tools: Sequence[Function],
    options: dict[str, Any],
) -> Reasoning:
    if isinstance(wanted, dict):
        typed: dict[str, Any] = {"type": "json", "json_schema": wanted}
    elif _shape_of(wanted):
        typed = {"type": "json"}
    else:
        container = _CONTAINERS.get(wanted)
        typed = {"type": _NAMES.get(wanted, wanted), "json_schema": container and {"type": container}}
    if schema := options.get("json_schema"):
        if isinstance(wanted, dict) or _shape_of(wanted):
            raise InputError("The type is a schema already; leave out either it or json_schema.")
        typed["json_schema"] = schema
    checked = ReasoningOptions.checked(**options | typed)
    return Reasoning(engine, messages, checked, shape=_shape_of(wanted), tools=tools)


async def resumed(
    engine: "Deepthink",
    id: str,
    wanted: Wanted,
    tools: Sequence[Function],
    change_model: bool,
    limits: Mapping[str, Any],
) -> Reasoning:
    run = await engine.runs.find(id)
    if run.kind != KIND:
        raise InputError(f"Run {run.run} was not made by `generate`; use `deepthink runs resume`.")
    if limits.keys() - set(_LIMITS):
        raise InputError(f"A run that is resumed keeps its options; change only {', '.join(_LIMITS)}.")
    if not change_model:
        engine.keep_to(await engine.runs.model_of(run.run))
    return await Reasoning.resuming(engine, run.run, limits, shape=_shape_of(wanted), tools=tools)


async def answer(reasoning: Reasoning, **callbacks: Callable[[str], object] | None) -> GenerateResult:
    """`callbacks` are named for the kinds of `Streamed`."""

    def pass_on(streamed: Streamed) -> None:
        if callback := callbacks.get(streamed.kind):
            callback(streamed.text)

    if any(callbacks.values()):
        reasoning.watch(pass_on)
    result = await reasoning.go()
    if reasoning.failure:
        reasoning.failure.run = result.run
        raise reasoning.failure
    return result


async def greeting(engine: "Deepthink", model: Model) -> str:
    options = ReasoningOptions(preset="quick", max_tokens=40 if model.is_small else None)
    return (await answer(Reasoning(engine, prompt("greeting"), options, model=model))).text


def _shape_of(wanted: Wanted) -> type[BaseModel] | None:
    return wanted if isinstance(wanted, type) and issubclass(wanted, BaseModel) else None
