"""Dempster's rule: sources that each commit some belief to sets of hypotheses, and leave the rest open."""

import math
from collections import defaultdict
from fractions import Fraction
from typing import Any

from pydantic import Field

from deepthink.engine.modes.diagram import Diagram, Edge, Node
from deepthink.engine.modes.mode import Mode, ModeInput, Part, Solution, Table
from deepthink.engine.modes.solving.fields import Name, Probability, distinct, known
from deepthink.engine.modes.solving.numbers import distribution, figure, fraction
from deepthink.engine.modes.solving.wording import listed

Masses = dict[frozenset[str], float]

_HIGH_CONFLICT = 0.8
_MOST_SHOWN = 30


class Mass(Part):
    on: list[Name] = Field(min_length=1, max_length=12, description="That one of these hypotheses is true.")
    mass: Probability


class Source(Part):
    name: str = ""
    masses: list[Mass] = Field(max_length=50, description="What is left of 1 stays uncommitted.")
    reliability: Probability = Field(1, description="Its masses are multiplied by this.")


class Testimony(ModeInput):
    hypotheses: list[Name] = Field(min_length=1, max_length=12, description="Exactly one of them is true.")
    sources: list[Source] = Field(min_length=1, max_length=30)


def solve(given: Testimony) -> Solution:
    frame = frozenset(distinct("hypotheses.*", given.hypotheses))
    warnings: list[str] = []
    sources = [
        _masses(each, frame, f"sources.{index}.masses", warnings) for index, each in enumerate(given.sources)
    ]
    combined, agreement = {frame: 1.0}, 1.0
    for index, masses in enumerate(sources):
        combined, kept = _combined(combined, masses)
        agreement *= kept
        if not combined:
            return _total_conflict(_label(given, index))
    conflict = max(0.0, round(1 - agreement, 15))
    if conflict >= _HIGH_CONFLICT:
        warnings.append(
            f"The conflict is {figure(conflict)}, so the result rests on the little that is agreed."
        )
    return _solution(given, combined, conflict, warnings)


def _masses(source: Source, frame: frozenset[str], field: str, warnings: list[str]) -> Masses:
    shares = [fraction(each.mass) for each in source.masses]
    if sum(shares) > 1:
        shares = distribution((each.mass for each in source.masses), field, warnings)
    masses: dict[frozenset[str], Fraction] = defaultdict(Fraction)
    for index, (each, share) in enumerate(zip(source.masses, shares, strict=True)):
        known(f"{field}.{index}.on", each.on, sorted(frame), "hypotheses")
        masses[frozenset(each.on)] += share * fraction(source.reliability)
    masses[frame] += 1 - sum(masses.values())
    return {members: float(mass) for members, mass in masses.items() if mass}


def _combined(first: Masses, second: Masses) -> tuple[Masses, float]:
    """Also gives the share of the joint mass that is not in conflict."""
    joint: Masses = defaultdict(float)
    for these, mass in first.items():
        for those, other in second.items():
            if these & those and mass * other:
                joint[these & those] += mass * other
    kept = math.fsum(joint.values())
    return {members: mass / kept for members, mass in joint.items()}, kept


def _label(given: Testimony, index: int) -> str:
    return given.sources[index].name or f"Source {index + 1}"


def _total_conflict(source: str) -> Solution:
    return Solution(
        result={"conflict": 1, "belief": None, "plausibility": None, "pignistic": None, "masses": []},
        summary=f"The conflict is total: {source} rules out all that those before it allow.",
        warnings=["Dempster's rule is undefined under total conflict; give a source a reliability below 1."],
    )


def _solution(given: Testimony, masses: Masses, conflict: float, warnings: list[str]) -> Solution:
    names = given.hypotheses
    belief = {name: masses.get(frozenset([name]), 0.0) for name in names}
    plausibility = {name: math.fsum(mass for each, mass in masses.items() if name in each) for name in names}
    pignistic = {
        name: math.fsum(mass / len(each) for each, mass in masses.items() if name in each) for name in names
    }
    focal: list[dict[str, Any]] = [
        {
            "on": [name for name in names if name in members],
            "mass": mass,
            "belief": math.fsum(other for each, other in masses.items() if each <= members),
            "plausibility": math.fsum(other for each, other in masses.items() if each & members),
        }
        for members, mass in sorted(masses.items(), key=lambda each: -each[1])[:_MOST_SHOWN]
    ]
    top = max(pignistic.values())
    leaders = [name for name in names if math.isclose(pignistic[name], top)]
    bounds = f"belief {figure(belief[leaders[0]])} and plausibility {figure(plausibility[leaders[0]])}"
    lead = f"{leaders[0]} leads, with {bounds}" if len(leaders) == 1 else f"{listed(leaders)} are level"
    result: dict[str, Any] = {"belief": belief, "plausibility": plausibility, "pignistic": pignistic}
    return Solution(
        result={"conflict": conflict, **result, "masses": focal},
        summary=f"{lead}. The conflict between the sources is {figure(conflict)}.",
        findings=[f"Only the {_MOST_SHOWN} largest of {len(masses)} masses are listed."]
        * (len(masses) > len(focal)),
        warnings=warnings,
        tables=[
            Table(
                title="Hypotheses",
                header=["Hypothesis", "Belief", "Plausibility", "Betting probability"],
                rows=[[name, belief[name], plausibility[name], pignistic[name]] for name in names],
            ),
            Table(
                title="Combined masses",
                header=["On", "Mass"],
                rows=[[listed(each["on"], "or"), each["mass"]] for each in focal],
            ),
        ],
        diagrams=[_diagram(given)],
    )


def _diagram(given: Testimony) -> Diagram:
    edges = [
        Edge(
            source=f"source {index}",
            target="on " + listed([name for name in given.hypotheses if name in each.on], "or"),
            label=figure(each.mass * source.reliability),
        )
        for index, source in enumerate(given.sources)
        for each in source.masses
    ]
    nodes = [
        Node(id=f"source {index}", label=_label(given, index), shape="round")
        for index in range(len(given.sources))
    ]
    nodes += [
        Node(id=each, label=each.removeprefix("on ")) for each in dict.fromkeys(edge.target for edge in edges)
    ]
    return Diagram(title="What each source commits", direction="right", nodes=nodes, edges=edges)


MODES = (
    Mode(
        name="evidential",
        title="Evidential reasoning",
        about="Belief, plausibility and conflict when uncertain sources are combined by Dempster's rule.",
        input=Testimony,
        solve=solve,
        example={
            "hypotheses": ["pump", "valve", "sensor"],
            "sources": [
                {"name": "noise", "masses": [{"on": ["pump", "valve"], "mass": 0.8}]},
                {"name": "log", "masses": [{"on": ["valve"], "mass": 0.5}, {"on": ["sensor"], "mass": 0.2}]},
            ],
        },
    ),
)
