"""Five stages from a problem to its implementation, each of which must build on those before."""

from typing import Literal, get_args

from pydantic import Field

from deepthink.engine.modes.diagram import Diagram, Edge, Node
from deepthink.engine.modes.mode import Mode, ModeInput, Part, Solution, Table
from deepthink.engine.modes.solving.fields import Name, Names, Text, distinct, known
from deepthink.engine.modes.solving.graphs import Graph, round_trip
from deepthink.engine.modes.solving.wording import label, listed, structure_only

Stage = Literal["problem", "constraints", "model", "proof", "implementation"]
STAGES: tuple[Stage, ...] = get_args(Stage)

# What an entry must rest on, directly or through others.
_NEEDS: dict[Stage, Stage] = {
    "constraints": "problem",
    "model": "problem",
    "proof": "model",
    "implementation": "proof",
}


class Entry(Part):
    id: Name
    stage: Stage
    text: Text
    rests_on: Names = Field([], description="The ids of the entries that it builds on.")
    assumptions: list[Text] = Field([], max_length=20)


class Stages(ModeInput):
    entries: list[Entry] = Field(min_length=1, max_length=200)


def solve(given: Stages) -> Solution:
    entries = dict(
        zip(distinct("entries.*.id", (each.id for each in given.entries)), given.entries, strict=True)
    )
    for index, entry in enumerate(given.entries):
        known(f"entries.{index}.rests_on.*", entry.rests_on, entries, "entries")
    graph = Graph.of_needs({name: entry.rests_on for name, entry in entries.items()})
    by_stage = {stage: [name for name in entries if entries[name].stage == stage] for stage in STAGES}
    missing = [stage for stage in STAGES if not by_stage[stage]]
    flaws = _flaws(entries, graph)
    ignored = _ignored(by_stage, graph)
    cycles = graph.cycles()
    assumed = [each for name in _behind_the_latest(by_stage, graph) for each in entries[name].assumptions]
    warnings = [
        *(flaw for each in flaws.values() for flaw in each),
        *(f"No entry after the constraints takes {each} into account." for each in ignored),
        *(f"The entries rest on each other: {round_trip(each)}." for each in cycles[:5]),
    ]
    progress = f"The next stage is the {missing[0]}." if missing else "All five stages are there."
    rows = [[stage, name, entries[name].text] for stage in STAGES for name in by_stage[stage]]
    return Solution(
        result={
            "complete": not (missing or warnings),
            "stages": by_stage,
            "missing": missing,
            "next_stage": missing[0] if missing else None,
            "unsupported": list(flaws),
            "ignored_constraints": ignored,
            "cycles": cycles,
            "assumptions": list(dict.fromkeys(assumed)),
        },
        summary=f"{progress} {structure_only('whether the model fits or the proof holds')}",
        computed=False,
        findings=[progress, *(f"The latest stage assumes: {each}" for each in dict.fromkeys(assumed))],
        warnings=warnings,
        tables=[Table(title="Stages", header=["Stage", "Entry", "Text"], rows=rows)],
        diagrams=[_diagram(entries, graph, {*flaws, *ignored})],
    )


def _flaws(entries: dict[str, Entry], graph: Graph) -> dict[str, list[str]]:
    flaws = {}
    for name, entry in entries.items():
        found = []
        needed = _NEEDS.get(entry.stage)
        if needed and all(entries[each].stage != needed for each in graph.ancestors(name)):
            found.append(f"{name} ({entry.stage}) rests on no {needed}.")
        place = STAGES.index(entry.stage)
        if later := [each for each in entry.rests_on if STAGES.index(entries[each].stage) > place]:
            found.append(f"{name} ({entry.stage}) rests on {listed(later)}, of a later stage.")
        if found:
            flaws[name] = found
    return flaws


def _ignored(by_stage: dict[Stage, list[str]], graph: Graph) -> list[str]:
    later = {name for stage in STAGES[2:] for name in by_stage[stage]}
    return [name for name in by_stage["constraints"] if later and later.isdisjoint(graph.descendants(name))]


def _behind_the_latest(by_stage: dict[Stage, list[str]], graph: Graph) -> list[str]:
    latest = next(names for names in reversed(by_stage.values()) if names)
    return [each for name in latest for each in (*graph.ancestors(name), name)]


def _diagram(entries: dict[str, Entry], graph: Graph, flawed: set[str]) -> Diagram:
    nodes = [
        Node(id=name, label=label(entry.text), group=entry.stage, tone="bad" if name in flawed else "plain")
        for name, entry in entries.items()
    ]
    edges = [Edge(source=source, target=target) for source, target in graph.edges]
    return Diagram(title="From problem to implementation", nodes=nodes, edges=edges)


MODES = (
    Mode(
        name="shannon",
        title="Shannon's stages",
        about="Checks that problem, constraints, model, proof and implementation build on each other.",
        input=Stages,
        solve=solve,
        example={
            "entries": [
                {"id": "goal", "stage": "problem", "text": "Send 4 bits over a noisy wire."},
                {"id": "room", "stage": "constraints", "text": "A block has 7 bits.", "rests_on": ["goal"]},
                {
                    "id": "code",
                    "stage": "model",
                    "text": "Use 3 parity bits as a Hamming code.",
                    "rests_on": ["room"],
                    "assumptions": ["At most one bit of a block flips."],
                },
                {
                    "id": "why",
                    "stage": "proof",
                    "text": "Each flip has its own syndrome.",
                    "rests_on": ["code"],
                },
                {"id": "table", "stage": "implementation", "text": "Decode by table.", "rests_on": ["why"]},
            ]
        },
    ),
)
