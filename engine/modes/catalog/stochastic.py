"""Markov chains: where one is after some steps, where it spends its time, and where it ends."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from deepthink.engine.modes.diagram import Diagram, Edge, Node, Tone
from deepthink.engine.modes.mode import Mode, ModeInput, Solution, Table, wrong
from deepthink.engine.modes.solving.fields import Name, Probability, distinct, known
from deepthink.engine.modes.solving.numbers import adds_up, distribution, figure, fraction
from deepthink.engine.modes.solving.sections import joined
from deepthink.engine.modes.solving.wording import listed
from deepthink.engine.text import counted

if TYPE_CHECKING:
    from deepthink.engine.modes.solving.chains import Chain

_MOST_STATES = 100
_MOST_DRAWN_EDGES = 150

Shares = Annotated[list[Probability], Field(min_length=1, max_length=_MOST_STATES)]


class Process(ModeInput):
    states: list[Name] = Field([], max_length=_MOST_STATES)
    transitions: list[Shares] = Field(
        min_length=1,
        max_length=_MOST_STATES,
        description="Row i has the chances of going from state i to each state.",
    )
    start: Name | Shares | None = Field(
        None, description="A state, or the chance of each. By default all alike."
    )
    steps: int | None = Field(None, ge=0, le=10**12, description="How far to look ahead.")


def solve(given: Process) -> Solution:
    from deepthink.engine.modes.solving.chains import Chain

    size = len(given.transitions)
    if given.states and len(given.states) != size:
        raise wrong("states", f"it names {len(given.states)}, and the transitions have {size} rows")
    names = distinct("states.*", given.states) or [f"state {number}" for number in range(1, size + 1)]
    _refuse_transposed(given.transitions)
    warnings: list[str] = []
    rows = [
        _shares(row, size, f"transitions.{index}", warnings) for index, row in enumerate(given.transitions)
    ]
    if isinstance(given.start, str):
        known("start", [given.start], names, "states")
        start = [float(name == given.start) for name in names]
    else:
        start = _shares(given.start or [1 / size] * size, size, "start", warnings)
    chain = Chain(rows)
    sections = (
        _long_run(chain, names, start, is_start_given=given.start is not None),
        _absorption(chain, names) if chain.transient else None,
        None if given.steps is None else _ahead(chain.after(start, given.steps), names, given.steps),
    )
    solution = joined(sections, "transitions")
    solution.warnings[:0] = warnings
    if sum(map(bool, (chance for row in rows for chance in row))) <= _MOST_DRAWN_EDGES:
        solution.diagrams.append(_diagram(rows, names, chain, names[start.index(1)] if 1 in start else None))
    return solution


def _refuse_transposed(rows: list[list[float]]) -> None:
    def add_up(lines: Iterable[Sequence[float]]) -> bool:
        return all(adds_up(map(fraction, line)) for line in lines)

    if all(len(row) == len(rows) for row in rows) and not add_up(rows) and add_up(zip(*rows, strict=True)):
        raise wrong("transitions", "its columns add up to 1 and its rows do not, so transpose it")


def _shares(given: list[float], size: int, field: str, warnings: list[str]) -> list[float]:
    if len(given) != size:
        raise wrong(field, f"it has {counted(len(given), 'number')} for {counted(size, 'state')}")
    return [float(share) for share in distribution(given, field, warnings)]


def _said(shares: list[float], names: list[str]) -> str:
    return listed(
        [f"{name} {figure(share)}" for name, share in zip(names, shares, strict=True) if share], most=6
    )


def _long_run(chain: "Chain", names: list[str], start: list[float], *, is_start_given: bool) -> Solution:
    stationary, is_unique = chain.long_run(start), len(chain.classes) == 1
    classes: list[Any] = [
        {
            "states": [names[state] for state in each.states],
            "period": each.period,
            "stationary": each.stationary.tolist(),
        }
        for each in chain.classes
    ]
    origin = "the given start" if is_start_given else "a start with all states alike"
    rows: list[Any] = [
        [name, share, 1 / share if share and is_unique else None]
        for name, share in zip(names, stationary, strict=True)
    ]
    result: dict[str, Any] = {
        "stationary": stationary,
        "unique": is_unique,
        "irreducible": is_unique and not chain.transient,
        "classes": classes,
        "absorbing": [each["states"][0] for each in classes if len(each["states"]) == 1],
    }
    return Solution(
        result=result,
        summary=f"In the long run{'' if is_unique else f', from {origin},'} "
        f"the chain's shares of time are {_said(stationary, names)}.",
        findings=[
            f"Among {listed(each['states'])} the period is {each['period']}, so the chain need not settle."
            for each in classes
            if each["period"] > 1
        ],
        warnings=[f"The stationary distribution is not unique; this is the one reached from {origin}."]
        * (not is_unique and not is_start_given),
        tables=[
            Table(title="The long run", header=["State", "Share of time", "Mean steps to return"], rows=rows)
        ],
    )


def _absorption(chain: "Chain", names: list[str]) -> Solution:
    ends = [listed([names[state] for state in each.states]) for each in chain.classes]
    chances = {
        names[state]: dict(zip(ends, chain.endings[state].tolist(), strict=True)) for state in chain.transient
    }
    waits = {names[state]: float(chain.waits[state]) for state in chain.transient}
    result: dict[str, Any] = {"absorption": chances, "expected_steps": waits}
    rows: list[Any] = [[name, *each.values(), waits[name]] for name, each in chances.items()]
    return Solution(
        result=result,
        summary=f"It leaves {listed(list(waits), most=6)} for good.",
        tables=[Table(title="Where it ends", header=["From", *ends, "Mean steps"], rows=rows)],
    )


def _ahead(shares: list[float], names: list[str], steps: int) -> Solution:
    title = f"After {counted(steps, 'step')}"
    rows: list[Any] = [[*each] for each in zip(names, shares, strict=True)]
    return Solution(
        result={"distribution": [*shares]},
        summary=f"{title} the chances are {_said(shares, names)}.",
        tables=[Table(title=title, header=["State", "Probability"], rows=rows)],
    )


def _diagram(rows: list[list[float]], names: list[str], chain: "Chain", initial: str | None) -> Diagram:
    tones: dict[int, Tone] = {each.states[0]: "accent" for each in chain.classes if len(each.states) == 1}
    nodes = [
        Node(id=name, label=name, shape="round", tone=tones.get(index, "plain"))
        for index, name in enumerate(names)
    ]
    edges = [
        Edge(source=here, target=there, label=figure(chance))
        for here, row in zip(names, rows, strict=True)
        for there, chance in zip(names, row, strict=True)
        if chance
    ]
    return Diagram(
        title="Transitions", kind="states", direction="right", nodes=nodes, edges=edges, initial=initial
    )


MODES = (
    Mode(
        name="stochastic",
        title="Markov chains",
        about="A Markov chain's distribution after some steps, its stationary distribution, and absorption.",
        input=Process,
        solve=solve,
        example={
            "states": ["sunny", "rainy"],
            "transitions": [[0.9, 0.1], [0.5, 0.5]],
            "start": "sunny",
            "steps": 2,
        },
    ),
)
