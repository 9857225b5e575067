"""Inference to the best explanation: by what each covers, then by how little it assumes."""

import math
from typing import Annotated

from pydantic import Field

from deepthink.engine.modes.diagram import Diagram, Edge, Node
from deepthink.engine.modes.mode import Mode, ModeInput, Part, Solution, Table, wrong
from deepthink.engine.modes.solving.covers import MOST_SETS, smallest_covers
from deepthink.engine.modes.solving.fields import Name, Names, Text, distinct, known
from deepthink.engine.modes.solving.wording import label, listed
from deepthink.engine.text import counted

_MOST_COMBINATIONS = 20


class Hypothesis(Part):
    name: Name
    explains: Names = Field(description="The observations that it accounts for.")
    contradicted_by: Names = Field([], description="Observations that rule it out.")
    assumptions: list[Text] = Field([], max_length=20, description="What else must be true for it to work.")
    excludes: Names = Field([], description="Hypotheses that cannot be true along with it.")
    predicts: Names = Field([], description="What has not been looked at yet, and would be seen.")


class Explanations(ModeInput):
    observations: Names = Field(min_length=1)
    hypotheses: list[Hypothesis] = Field(min_length=1, max_length=MOST_SETS)
    weights: dict[Name, Annotated[float, Field(gt=0, le=1e6)]] = Field(
        {}, description="How much an observation counts towards coverage. By default, 1."
    )


def solve(given: Explanations) -> Solution:
    _check(given)
    coverage = {each.name: _coverage(given, each) for each in given.hypotheses}
    merit = {
        each.name: (not each.contradicted_by, round(coverage[each.name], 12), -len(set(each.assumptions)))
        for each in given.hypotheses
    }
    ranked = sorted(given.hypotheses, key=lambda each: merit[each.name], reverse=True)
    live = [each for each in ranked if not each.contradicted_by]
    best = [each.name for each in live if each.explains and merit[each.name] == merit[live[0].name]]
    unexplained = [each for each in given.observations if not any(each in one.explains for one in live)]
    combinations = _combinations(live)
    tests = _tests(live)
    verdict = (
        f"Best explanation: {listed(best, 'or')}, covering {coverage[best[0]]:.0%} of the observations "
        f"with {counted(-merit[best[0]][2], 'assumption')}."
        if best
        else "No hypothesis explains anything without being contradicted."
    )
    return Solution(
        result={
            "best": best,
            "ranking": [each.name for each in ranked],
            "coverage": coverage,
            "standing": {name: sum(merit[name] > other for other in merit.values()) for name in merit},
            "ruled_out": [each.name for each in given.hypotheses if each.contradicted_by],
            "unexplained": unexplained,
            "smallest_sets": combinations,
            "tests": tests,
        },
        summary=f"{verdict} Coverage is not a probability.",
        findings=[verdict, *_findings(given, unexplained, combinations, tests)],
        tables=[_table(ranked, coverage)],
        diagrams=[_diagram(given, best, unexplained)],
    )


def _check(given: Explanations) -> None:
    observations = distinct("observations.*", given.observations)
    names = distinct("hypotheses.*.name", (each.name for each in given.hypotheses))
    known("weights", given.weights, observations, "observations")
    for index, each in enumerate(given.hypotheses):
        known(f"hypotheses.{index}.explains.*", each.explains, observations, "observations")
        known(f"hypotheses.{index}.contradicted_by.*", each.contradicted_by, observations, "observations")
        known(f"hypotheses.{index}.excludes.*", each.excludes, names, "hypotheses")
        if both := [one for one in each.contradicted_by if one in each.explains]:
            raise wrong(f"hypotheses.{index}.contradicted_by", f"it also explains {both[0]!r}")


def _coverage(given: Explanations, hypothesis: Hypothesis) -> float:
    weights = {each: given.weights.get(each, 1) for each in given.observations}
    return math.fsum(weights[each] for each in set(hypothesis.explains)) / math.fsum(weights.values())


def _combinations(live: list[Hypothesis]) -> list[list[str]]:
    assumed = {each.name: each.assumptions for each in live}
    rivals = [(each.name, other) for each in live for other in each.excludes]
    covers = smallest_covers({each.name: each.explains for each in live}, rivals)
    covers.sort(key=lambda names: len({each for name in names for each in assumed[name]}))
    return covers[:_MOST_COMBINATIONS]


def _tests(live: list[Hypothesis]) -> list[str]:
    """Predictions that tell the hypotheses apart, with those first that split them most evenly."""
    makers = {each: sum(each in other.predicts for other in live) for one in live for each in one.predicts}
    telling = [each for each in makers if makers[each] < len(live)]
    return sorted(telling, key=lambda each: abs(2 * makers[each] - len(live)))


def _findings(
    given: Explanations, unexplained: list[str], combinations: list[list[str]], tests: list[str]
) -> list[str]:
    findings = [
        f"{each.name} is ruled out by {listed(each.contradicted_by)}."
        for each in given.hypotheses
        if each.contradicted_by
    ]
    if combinations and len(combinations[0]) > 1:
        findings.append(f"To explain the most, it takes {listed(combinations[0])} together.")
    if unexplained:
        findings.append(f"Nothing that is left explains {listed(unexplained)}.")
    if tests:
        findings.append(f"To tell the hypotheses apart, look for: {tests[0]}.")
    return findings


def _table(ranked: list[Hypothesis], coverage: dict[str, float]) -> Table:
    rows = [
        [each.name, coverage[each.name], len(set(each.assumptions)), ", ".join(each.contradicted_by)]
        for each in ranked
    ]
    return Table(
        title="Explanations", header=["Hypothesis", "Coverage", "Assumptions", "Ruled out by"], rows=rows
    )


def _diagram(given: Explanations, best: list[str], unexplained: list[str]) -> Diagram:
    nodes = [
        Node(
            id=f"seen {each}",
            label=label(each),
            shape="round",
            tone="bad" if each in unexplained else "plain",
        )
        for each in given.observations
    ]
    edges = []
    for each in given.hypotheses:
        name = f"hypothesis {each.name}"
        nodes.append(
            Node(
                id=name,
                label=label(each.name),
                tone="good" if each.name in best else "muted" if each.contradicted_by else "plain",
            )
        )
        edges += [Edge(source=name, target=f"seen {one}") for one in each.explains]
        edges += [
            Edge(source=name, target=f"seen {one}", label="ruled out by", tone="bad", dashed=True)
            for one in each.contradicted_by
        ]
    return Diagram(title="What explains what", direction="right", nodes=nodes, edges=edges)


MODES = (
    Mode(
        name="abductive",
        title="Best explanation",
        about="Ranks explanations by coverage and parsimony, and finds the fewest that explain the most.",
        input=Explanations,
        solve=solve,
        example={
            "observations": ["wet lawn", "wet street", "dry under the car"],
            "hypotheses": [
                {
                    "name": "rain",
                    "explains": ["wet lawn", "wet street", "dry under the car"],
                    "predicts": ["wet roof"],
                },
                {"name": "sprinkler", "explains": ["wet lawn"], "assumptions": ["It was left on."]},
                {"name": "burst pipe", "explains": ["wet street"], "contradicted_by": ["dry under the car"]},
            ],
        },
    ),
)
