"""Derivations, traced back to what they take for granted."""

from typing import Literal

from pydantic import Field

from deepthink.engine.modes.diagram import Diagram, Edge, Node, Tone
from deepthink.engine.modes.mode import Mode, ModeInput, Part, Solution, Table, wrong
from deepthink.engine.modes.solving.fields import Name, Names, Text, distinct, known
from deepthink.engine.modes.solving.graphs import Graph, round_trip
from deepthink.engine.modes.solving.wording import label, listed, structure_only


class Principle(Part):
    id: Name
    text: Text
    kind: Literal["axiom", "definition", "observation", "assumption"] = "axiom"


class Derivation(Part):
    id: Name
    text: Text
    rests_on: Names = Field(description="The ids of the principles and steps that it follows from.")


class Derivations(ModeInput):
    principles: list[Principle] = Field(min_length=1, max_length=100)
    steps: list[Derivation] = Field(min_length=1, max_length=200)
    conclusion: Name | None = Field(None, description="The id of a step. By default, the last.")


def solve(given: Derivations) -> Solution:
    graph = _graph(given)
    conclusion = given.conclusion or given.steps[-1].id
    kinds = {each.id: each.kind for each in given.principles}
    traces = {step.id: [each for each in graph.ancestors(step.id) if each in kinds] for step in given.steps}
    ungrounded = _ungrounded(given, graph)
    grounded, basis = conclusion not in ungrounded, traces[conclusion]
    assumptions = [each for each in basis if kinds[each] == "assumption"]
    needed = {conclusion, *graph.ancestors(conclusion)}
    unused = [each for each in graph.nodes if each not in needed]
    cycles = graph.cycles()
    verdict = f"{conclusion} " + (f"traces back to {listed(basis)}." if grounded else "is not grounded.")
    rows = [
        [step.id, step.text, ", ".join(traces[step.id]), step.id not in ungrounded] for step in given.steps
    ]
    return Solution(
        result={
            "grounded": grounded,
            "rests_on": basis,
            "assumptions": assumptions,
            "depth": graph.depths()[conclusion] if grounded else None,
            "traces": traces,
            "ungrounded": ungrounded,
            "cycles": cycles,
            "unused": unused,
        },
        summary=f"{verdict} {structure_only('whether each step follows')}",
        computed=False,
        findings=[verdict]
        + [f"{conclusion} depends on {each}, which is only assumed." for each in assumptions]
        + ([f"{conclusion} does not need {listed(unused)}."] if unused else []),
        warnings=[f"The reasoning is circular: {round_trip(each)}." for each in cycles[:5]]
        + [f"{step.id} rests on nothing." for step in given.steps if not step.rests_on],
        tables=[Table(title="Derivations", header=["Step", "Text", "Principles", "Grounded"], rows=rows)],
        diagrams=[_diagram(given, graph, conclusion, ungrounded)],
    )


def _graph(given: Derivations) -> Graph:
    principles = distinct("principles.*.id", (each.id for each in given.principles))
    steps = distinct("steps.*.id", (each.id for each in given.steps))
    for index, step in enumerate(given.steps):
        if step.id in principles:
            raise wrong(f"steps.{index}.id", f"{step.id!r} is a principle's id too")
        known(f"steps.{index}.rests_on.*", step.rests_on, principles + steps, "principles and steps")
    known("conclusion", [given.conclusion], steps, "steps")
    return Graph(principles + steps, ((each, step.id) for step in given.steps for each in step.rests_on))


def _ungrounded(given: Derivations, graph: Graph) -> list[str]:
    """A step needs all that it rests on, so one loose premise or one circle spoils what follows."""
    grounded = {each.id for each in given.principles}
    for node in graph.order():
        if (parents := graph.parents(node)) and grounded.issuperset(parents):
            grounded.add(node)
    return [step.id for step in given.steps if step.id not in grounded]


def _diagram(given: Derivations, graph: Graph, conclusion: str, ungrounded: list[str]) -> Diagram:
    tones: dict[str, Tone] = {conclusion: "good", **dict.fromkeys(ungrounded, "bad")}
    nodes = [
        Node(
            id=each.id,
            label=label(f"{each.id} ({each.kind}): {each.text}"),
            shape="round",
            tone="muted" if each.kind == "assumption" else "accent",
        )
        for each in given.principles
    ]
    nodes += [
        Node(id=each.id, label=label(f"{each.id}: {each.text}"), tone=tones.get(each.id, "plain"))
        for each in given.steps
    ]
    edges = [Edge(source=source, target=target) for source, target in graph.edges]
    return Diagram(title="From principles to conclusion", nodes=nodes, edges=edges)


MODES = (
    Mode(
        name="firstprinciples",
        title="First principles",
        about="Traces each step back to its axioms, and finds circles, loose steps and assumptions.",
        input=Derivations,
        solve=solve,
        example={
            "principles": [
                {"id": "energy", "text": "Energy is conserved."},
                {"id": "draw", "text": "The lamp draws 5 W.", "kind": "observation"},
                {"id": "night", "text": "It burns for 10 hours a night.", "kind": "assumption"},
            ],
            "steps": [
                {"id": "need", "text": "A night takes 50 Wh.", "rests_on": ["draw", "night"]},
                {
                    "id": "size",
                    "text": "The battery must hold at least 50 Wh.",
                    "rests_on": ["need", "energy"],
                },
            ],
        },
    ),
)
