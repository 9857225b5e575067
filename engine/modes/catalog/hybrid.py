"""Several modes on one problem. Each part is solved by its own mode, and may use an earlier part's result."""

import asyncio
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field, JsonValue

from deepthink.engine.errors import InputError
from deepthink.engine.modes.diagram import Diagram, Edge, Node
from deepthink.engine.modes.merging import Way, merge
from deepthink.engine.modes.mode import Mode, ModeInput, Part, Solution, fault_in, within, wrong
from deepthink.engine.modes.modes import checked, mode_named, solved
from deepthink.engine.modes.solving.fields import Name, distinct
from deepthink.engine.modes.solving.wording import label
from deepthink.engine.modes.stated import MISSING, disagreements, value_at

if TYPE_CHECKING:
    from deepthink.engine.sandbox.sandbox import Sandbox

# Carries the parts' whole solutions out of the worker to `running`, which takes it off again.
_WAITING = "waiting"


class Piece(Part):
    mode: Name
    input: dict[str, JsonValue] = Field(
        description='In it, {"$from": "part.field"} stands for a field of the result of an earlier part.'
    )
    name: Annotated[str, Field(pattern=r"^[^.]+$", max_length=100)] | None = Field(
        None, description="By default, its mode."
    )
    weight: float = Field(1, gt=0, le=1e6)


class Combination(ModeInput):
    parts: list[Piece] = Field(min_length=2, max_length=8)
    merge: Way = "union"


def solve(given: Combination) -> Solution:
    solutions: dict[str, Solution] = {}
    for index, (name, part) in enumerate(_named(given).items()):
        field = f"parts.{index}"
        try:
            mode = mode_named(part.mode)
        except InputError as error:
            raise wrong(f"{field}.mode", fault_in(error)) from None
        if mode.name == "hybrid":
            raise wrong(f"{field}.mode", "a hybrid cannot hold a hybrid")
        data = _filled(part.input, solutions, f"{field}.input")
        try:
            # What is stated may be about what only `running` finds.
            solutions[name] = solved(mode.name, data | {"stated": {}} if mode.running else data)
        except InputError as error:
            raise within(f"{field}.input", error) from None
    combined = _combined(given, solutions)
    if any(mode_named(part.mode).running for part in given.parts):
        combined.result[_WAITING] = {name: each.model_dump() for name, each in solutions.items()}
    return combined


async def running(given: Combination, solution: Solution, sandbox: "Sandbox") -> Solution:
    waiting: Any = solution.result.get(_WAITING)
    if waiting is None:
        return solution
    solutions = {name: Solution.model_validate(each) for name, each in waiting.items()}
    for name, part in _named(given).items():
        mode = await asyncio.to_thread(mode_named, part.mode)
        if mode.running:
            own = await asyncio.to_thread(checked, mode, _filled(part.input, solutions, "parts"))
            ran = await mode.running(own, solutions[name], sandbox)
            solutions[name] = ran.model_copy(
                update={"warnings": disagreements(own.stated, ran.result) + ran.warnings}
            )
    return _combined(given, solutions)


def _named(given: Combination) -> dict[str, Piece]:
    names = distinct("parts.*.name", (each.name or each.mode for each in given.parts))
    return dict(zip(names, given.parts, strict=True))


def _source(value: JsonValue) -> str | None:
    return str(value["$from"]) if isinstance(value, dict) and list(value) == ["$from"] else None


def _filled(value: Any, earlier: dict[str, Solution], field: str) -> Any:
    if path := _source(value):
        found = value_at({name: each.result for name, each in earlier.items()}, path)
        if found is MISSING:
            raise wrong(field, f"no earlier part has {path!r} in its result")
        return found
    if isinstance(value, dict):
        return {key: _filled(each, earlier, f"{field}.{key}") for key, each in value.items()}
    if isinstance(value, list):
        return [_filled(each, earlier, f"{field}.{index}") for index, each in enumerate(value)]
    return value


def _sources(value: JsonValue) -> list[str]:
    if path := _source(value):
        return [path]
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else []
    return [path for each in inner for path in _sources(each)]


def _combined(given: Combination, solutions: dict[str, Solution]) -> Solution:
    parts = _named(given)
    merged = merge(solutions, given.merge, {name: each.weight for name, each in parts.items()})
    feeds = [
        Edge(source=path.partition(".")[0], target=name, label=label(path.partition(".")[2]))
        for name, part in parts.items()
        for path in _sources(part.input)
    ]
    flow = Diagram(
        title="The parts",
        direction="right",
        nodes=[Node(id=name, label=label(name)) for name in parts],
        edges=feeds,
    )
    return Solution(
        result=merged.result | {"parts": {name: each.result for name, each in solutions.items()}},
        summary=merged.summary,
        computed=any(each.computed for each in solutions.values()),
        findings=merged.findings,
        warnings=merged.warnings,
        tables=merged.tables
        + [_titled(name, table) for name, each in solutions.items() for table in each.tables],
        diagrams=[flow] * bool(feeds)
        + merged.diagrams
        + [_titled(name, one) for name, each in solutions.items() for one in each.diagrams],
        modelica=next((each.modelica for each in solutions.values() if each.modelica), None),
    )


def _titled(name: str, shown: Any) -> Any:
    return shown.model_copy(update={"title": f"{name}: {shown.title}"})


MODES = (
    Mode(
        name="hybrid",
        title="Modes combined",
        about="Solves each part by its own mode, feeds results from one to the next, and merges them.",
        input=Combination,
        solve=solve,
        example={
            "parts": [
                {
                    "mode": "abductive",
                    "input": {
                        "observations": ["fever", "cough"],
                        "hypotheses": [
                            {"name": "flu", "explains": ["fever", "cough"]},
                            {"name": "cold", "explains": ["cough"]},
                        ],
                    },
                },
                {
                    "mode": "bayesian",
                    "input": {
                        "priors": {"flu": 0.1, "cold": 0.9},
                        "evidence": [{"likelihoods": {"flu": 0.9, "cold": 0.2}}],
                    },
                },
            ],
            "merge": "dialectic",
        },
        running=running,
    ),
)
