"""Causal graphs: cycles, d-separation, and what to adjust for to measure an effect."""

from typing import TYPE_CHECKING, Any

from pydantic import Field

from deepthink.engine.modes.diagram import Diagram, Edge, Node
from deepthink.engine.modes.mode import Mode, ModeInput, Part, Solution, Table, wrong
from deepthink.engine.modes.solving.fields import Name, known
from deepthink.engine.modes.solving.graphs import Graph, round_trip
from deepthink.engine.modes.solving.wording import listed

if TYPE_CHECKING:
    from deepthink.engine.modes.solving.inference import CausalGraph

_MOST_VARIABLES = 60


class Link(Part):
    cause: Name
    effect: Name


class Independence(Part):
    first: Name
    second: Name
    given: list[Name] = Field([], max_length=_MOST_VARIABLES)


class Causes(ModeInput):
    links: list[Link] = Field(
        min_length=1, max_length=300, description="Direct causes, among up to 60 variables."
    )
    unobserved: list[Name] = Field([], max_length=_MOST_VARIABLES, description="What cannot be measured.")
    treatment: Name | None = Field(None, description="The variable whose effect is asked about.")
    outcome: Name | None = None
    adjust_for: list[Name] | None = Field(None, max_length=_MOST_VARIABLES, description="A set to test.")
    independence: list[Independence] = Field([], max_length=50, description="Pairs to test for d-separation.")


def solve(given: Causes) -> Solution:
    from deepthink.engine.modes.solving.inference import CausalGraph

    graph = Graph(edges=[(link.cause, link.effect) for link in given.links])
    _check(given, graph.nodes)
    cycles = graph.cycles(20)
    roots = [node for node in graph.nodes if not graph.parents(node)]
    result: dict[str, Any] = {"acyclic": not cycles, "cycles": cycles, "root_causes": roots}
    solution = Solution(
        result=result,
        summary=f"The graph has no cycle, and begins at {listed(roots)}.",
        diagrams=[_diagram(given, graph, cycles)],
    )
    if cycles:
        solution.summary = (
            f"The graph has a cycle, {round_trip(cycles[0])}, so no effect can be read from it."
        )
        solution.warnings.append(
            "D-separation needs a graph without cycles; give each period its own variables."
        )
        return solution
    model = CausalGraph(graph.nodes, graph.edges)
    solution.result["order"] = [*graph.order()]
    if given.treatment and given.outcome:
        _add_effect(solution, given, model, given.treatment, given.outcome)
    if given.independence:
        _add_independence(solution, given.independence, model)
    return solution


def _check(given: Causes, nodes: list[str]) -> None:
    if len(nodes) > _MOST_VARIABLES:
        raise wrong("links", f"there are at most {_MOST_VARIABLES} variables")
    known("treatment", [given.treatment], nodes, "variables")
    known("outcome", [given.outcome], nodes, "variables")
    known("unobserved.*", given.unobserved, nodes, "variables")
    if (given.treatment or given.outcome or given.adjust_for is not None) and not (
        given.treatment and given.outcome
    ):
        raise wrong(
            "outcome" if given.treatment else "treatment", "an effect needs a treatment and an outcome"
        )
    if given.treatment and given.treatment == given.outcome:
        raise wrong("outcome", "it is the treatment itself")
    others = [node for node in nodes if node not in (given.treatment, given.outcome)]
    known("adjust_for.*", given.adjust_for or (), others, "other variables")
    for index, each in enumerate(given.independence):
        known(f"independence.{index}", [each.first, each.second, *each.given], nodes, "variables")
        if each.first == each.second or {each.first, each.second} & set(each.given):
            raise wrong(f"independence.{index}", "first, second and given must have no variable in common")


def _add_effect(
    solution: Solution, given: Causes, model: "CausalGraph", treatment: str, outcome: str
) -> None:
    observed = [node for node in model.graph if node not in (*given.unobserved, treatment, outcome)]
    sets, is_complete = model.backdoor_sets(treatment, outcome, observed)
    later, cut = model.descendants(treatment), model.without_effects_of(treatment)
    found: dict[str, Any] = {
        "has_effect": outcome in later,
        "mediators": [node for node in model.graph if node in later and outcome in model.descendants(node)],
        "backdoor_paths": cut.open_paths(treatment, outcome),
        "backdoor_sets": sets,
        "front_doors": [node for node in observed if model.is_front_door(node, treatment, outcome)],
        "instruments": [node for node in observed if model.is_instrument(node, treatment, outcome)],
    }
    solution.result |= found
    solution.summary = _advice(found, treatment, outcome)
    solution.findings += [
        f"The backdoor path {path} is open unless adjusted for." for path in found["backdoor_paths"][:5]
    ]
    solution.findings += [f"{node} can serve as an instrument." for node in found["instruments"]]
    if not is_complete:
        solution.warnings.append("There may be more minimal backdoor sets than are listed.")
    if sets and sets[0]:
        rows: list[Any] = [[listed(each, most=_MOST_VARIABLES)] for each in sets]
        solution.tables.append(Table(title="Minimal backdoor sets", header=["Adjust for"], rows=rows))
    if (chosen := given.adjust_for) is not None:
        faults = [f"{node} is an effect of {treatment}" for node in chosen if node in later]
        faults += [f"{node} is not observed" for node in chosen if node in given.unobserved]
        if not cut.are_separated(treatment, outcome, chosen):
            faults.append(f"{next(iter(cut.open_paths(treatment, outcome, chosen)), 'a path')} is left open")
        solution.result["adjustment_valid"] = not faults
        solution.warnings += [
            f"The set to adjust for fails the backdoor criterion: {listed(faults)}."
        ] * bool(faults)


def _advice(found: dict[str, Any], treatment: str, outcome: str) -> str:
    effect = f"the effect of {treatment} on {outcome}"
    if not found["has_effect"]:
        return f"No causal path leads from {treatment} to {outcome}, so it has no effect on it."
    if found["backdoor_sets"] == [[]]:
        return f"No backdoor path is open, so {effect} needs no adjustment."
    if found["backdoor_sets"]:
        return f"To measure {effect}, adjust for {listed(found['backdoor_sets'][0])}."
    if found["front_doors"]:
        return f"No backdoor set is observed, but {effect} can be measured through {found['front_doors'][0]}."
    return f"No set of observed variables closes the backdoor paths, so adjusting cannot measure {effect}."


def _add_independence(solution: Solution, questions: list[Independence], model: "CausalGraph") -> None:
    answers: list[Any] = []
    rows: list[Any] = []
    for each in questions:
        is_separated = model.are_separated(each.first, each.second, each.given)
        path = (
            None if is_separated else next(iter(model.open_paths(each.first, each.second, each.given)), None)
        )
        answers.append(each.model_dump() | {"separated": is_separated, "open_path": path})
        rows.append([each.first, each.second, listed(each.given), is_separated, path])
    solution.result["independence"] = answers
    header = ["First", "Second", "Given", "D-separated", "Open path"]
    solution.tables.append(Table(title="Independence", header=header, rows=rows))


def _diagram(given: Causes, graph: Graph, cycles: list[list[str]]) -> Diagram:
    circling = {pair for cycle in cycles for pair in zip(cycle, [*cycle[1:], cycle[0]], strict=True)}
    asked, hidden = (given.treatment, given.outcome), given.unobserved
    nodes = [
        Node(
            id=node,
            label=node,
            shape="round",
            tone="accent" if node in asked else "muted" if node in hidden else "plain",
        )
        for node in graph.nodes
    ]
    edges = [
        Edge(
            source=cause,
            target=effect,
            dashed=cause in hidden,
            tone="bad" if (cause, effect) in circling else "plain",
        )
        for cause, effect in graph.edges
    ]
    return Diagram(title="Causes and effects", direction="right", nodes=nodes, edges=edges)


MODES = (
    Mode(
        name="causal",
        title="Causal analysis",
        about="Cycles, d-separation, and the variables to adjust for so that an effect can be measured.",
        input=Causes,
        solve=solve,
        example={
            "links": [
                {"cause": "age", "effect": "exercise"},
                {"cause": "age", "effect": "health"},
                {"cause": "exercise", "effect": "fitness"},
                {"cause": "fitness", "effect": "health"},
            ],
            "treatment": "exercise",
            "outcome": "health",
        },
    ),
)
