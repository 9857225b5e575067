"""Presets of modes for one problem, and five ways to merge what they found.

Code cannot tell whether two sentences mean the same. It compares what `solving/positions.py` reads from the
results, and findings that are equal word for word.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, Literal, get_args

from deepthink.engine.errors import InputError
from deepthink.engine.modes.diagram import Diagram, Edge, Node
from deepthink.engine.modes.mode import Solution, Table
from deepthink.engine.modes.solving.positions import Question, questions
from deepthink.engine.modes.solving.wording import label, listed
from deepthink.engine.text import counted

Way = Literal["union", "intersection", "weight", "hierarchy", "dialectic"]
WAYS: tuple[Way, ...] = get_args(Way)


@dataclass(frozen=True)
class Preset:
    about: str
    modes: tuple[str, ...]
    way: Way
    weights: dict[str, float] = field(default_factory=dict)


PRESETS = {
    "comprehensive": Preset(
        "Look at a problem from five sides, and keep all that is found.",
        ("firstprinciples", "causal", "systemsthinking", "bayesian", "critique"),
        "union",
    ),
    "decision": Preset(
        "Choose among options by their trade-offs, their odds and the arguments over them.",
        ("engineering", "bayesian", "argumentation"),
        "weight",
        {"engineering": 2},
    ),
    "hypothesis-test": Preset(
        "Set rival hypotheses against the evidence, and show where the methods disagree.",
        ("scientificmethod", "bayesian", "evidential", "abductive"),
        "dialectic",
    ),
    "root-cause": Preset(
        "Find the explanation that covers most, break ties by the odds, and trace causes and loops.",
        ("abductive", "bayesian", "causal", "systemsthinking"),
        "hierarchy",
    ),
    "planning": Preset(
        "Split the work, check its limits and its order in time, and lay out the steps.",
        ("recursive", "constraint", "temporal", "sequential"),
        "union",
    ),
}


@dataclass(frozen=True)
class _Panel:
    """`weights` has every mode, the heaviest first, and `said` the modes that made each finding."""

    weights: dict[str, float]
    questions: list[Question]
    said: dict[str, list[str]]


@dataclass(frozen=True)
class _Merged:
    """`answers` has, for each question, the answers that this way keeps."""

    answers: dict[str, list[str]]
    findings: list[str]
    details: dict[str, Any] = field(default_factory=dict)
    tables: list[Table] = field(default_factory=list)


def merge(solutions: dict[str, Solution], way: str, weights: Mapping[str, float] | None = None) -> Solution:
    """A mode with no weight has 1. In a hierarchy the heavier mode comes first, and else the earlier."""
    if way not in WAYS:
        raise InputError(f"There is no way to merge called “{way}”; choose {listed(WAYS, 'or')}.")
    if not solutions:
        raise InputError("There is nothing to merge; give at least one mode.")
    panel = _Panel(_weighed(solutions, weights or {}), questions(solutions), _said(solutions))
    merged = _MERGERS[way](panel)
    shared = [each for each in panel.questions if len(each.rankings) > 1]
    return Solution(
        result={
            "merge": way,
            "modes": list(solutions),
            "compared": [each.text for each in shared],
            "answers": merged.answers,
            "findings": merged.findings,
            **merged.details,
        },
        summary=_summary(way, len(solutions), shared, merged),
        computed=bool(shared),
        findings=merged.findings,
        warnings=[f"{mode}: {each}" for mode, solution in solutions.items() for each in solution.warnings],
        tables=[_overview(solutions), *merged.tables],
        diagrams=[_diagram(each, merged.answers[each.text]) for each in shared],
    )


def _weighed(solutions: Mapping[str, Solution], weights: Mapping[str, float]) -> dict[str, float]:
    """A preset also weighs modes that gave no solution, so names that are not here are passed over."""
    found = {mode: weights.get(mode, 1) for mode in solutions}
    for mode, weight in found.items():
        if not (math.isfinite(weight) and weight > 0):
            raise InputError(f"The weight of {mode} is {weight:g}; give a number above 0.")
    return dict(sorted(found.items(), key=lambda item: -item[1]))


def _said(solutions: Mapping[str, Solution]) -> dict[str, list[str]]:
    said = defaultdict(list)
    for mode, solution in solutions.items():
        for finding in dict.fromkeys(solution.findings or [solution.summary]):
            said[finding].append(mode)
    return said


def _credited(panel: _Panel, findings: list[str]) -> list[str]:
    return [f"{listed(panel.said[each])}: {each}" for each in findings]


def _union(panel: _Panel) -> _Merged:
    answers = {
        each.text: list(dict.fromkeys(answer for mode in each.rankings for answer in each.favoured(mode)))
        for each in panel.questions
    }
    return _Merged(answers, _credited(panel, list(panel.said)))


def _intersection(panel: _Panel) -> _Merged:
    """A mode that is silent on a question has no veto, but one mode alone is no agreement."""
    answers = {
        each.text: [
            answer for answer in each.answers if all(answer in each.favoured(mode) for mode in each.rankings)
        ]
        for each in panel.questions
        if len(each.rankings) > 1
    }
    agreed = [
        f"{each.text} {listed(list(each.rankings))} agree on {listed(answers[each.text])}."
        for each in panel.questions
        if answers.get(each.text)
    ]
    common = [finding for finding, modes in panel.said.items() if len(modes) == len(panel.weights)]
    return _Merged(answers, agreed + _credited(panel, common))


def _weight(panel: _Panel) -> _Merged:
    """By rank and not by score, since a probability and a trade-off's total are not on one scale."""
    shares = {each.text: each.shares(panel.weights) for each in panel.questions}
    answers = {
        text: [answer for answer in votes if math.isclose(votes[answer], max(votes.values()))]
        for text, votes in shares.items()
    }
    findings = sorted(panel.said, key=lambda each: -sum(panel.weights[mode] for mode in panel.said[each]))
    tables = [
        Table(title=text, header=["Answer", "Weighted share of comparisons won"], rows=list(votes.items()))
        for text, votes in shares.items()
    ]
    return _Merged(answers, _credited(panel, findings), {"weights": panel.weights, "shares": shares}, tables)


def _hierarchy(panel: _Panel) -> _Merged:
    order = list(panel.weights)
    answers, overruled = {}, list[dict[str, Any]]()
    for each in panel.questions:
        speakers = [mode for mode in order if mode in each.rankings]
        kept = each.answers
        for mode in speakers:
            kept = each.favoured(mode, kept) or kept
        answers[each.text] = kept
        overruled += [
            {"question": each.text, "mode": mode, "favours": each.favoured(mode)}
            for mode in speakers
            if not set(each.favoured(mode)) & set(kept)
        ]
    findings = sorted(panel.said, key=lambda each: min(map(order.index, panel.said[each])))
    notes = [
        f"{each['question']} {each['mode']} favours {listed(each['favours'])}, and is overruled."
        for each in overruled
    ]
    return _Merged(answers, notes + _credited(panel, findings), {"order": order, "overruled": overruled})


def _dialectic(panel: _Panel) -> _Merged:
    """The synthesis keeps each answer that no other beats in one mode without losing in another."""
    oppositions, findings = [], []
    for each in panel.questions:
        for pair in combinations(each.rankings, 2):
            if each.opposes(*pair):
                thesis, antithesis = ({"mode": mode, "favours": each.favoured(mode)} for mode in pair)
                oppositions.append({"question": each.text, "thesis": thesis, "antithesis": antithesis})
                sides = (f"{mode} favours {listed(each.favoured(mode))}" for mode in pair)
                findings.append(f"{each.text} {', but '.join(sides)}.")
    answers = {each.text: each.unbeaten() for each in panel.questions}
    findings += [
        f"{each.text} No mode speaks for {listed(dropped)} over what remains."
        for each in panel.questions
        if (dropped := [answer for answer in each.answers if answer not in answers[each.text]])
    ]
    return _Merged(answers, findings, {"oppositions": oppositions})


_MERGERS: dict[str, Callable[[_Panel], _Merged]] = dict(
    zip(WAYS, (_union, _intersection, _weight, _hierarchy, _dialectic), strict=True)
)


def _summary(way: str, modes: int, shared: list[Question], merged: _Merged) -> str:
    opening = f"{counted(modes, 'mode')} merged by {way}."
    if not shared:
        return (
            f"{opening} No two rank the same named options or give the same kind of verdict, "
            "so code could not compare their conclusions."
        )
    verdicts = (
        f"{each.text} {listed(kept, 'or') if (kept := merged.answers[each.text]) else 'They do not agree'}."
        for each in shared
    )
    return " ".join([opening, *verdicts])


def _overview(solutions: Mapping[str, Solution]) -> Table:
    rows = [[mode, each.summary, each.computed] for mode, each in solutions.items()]
    return Table(title="What each mode found", header=["Mode", "Result", "Computed"], rows=rows)


def _diagram(question: Question, kept: list[str]) -> Diagram:
    modes = [Node(id=f"mode {mode}", label=mode, shape="round") for mode in question.rankings]
    answers = [
        Node(id=f"answer {answer}", label=label(answer), tone="good" if answer in kept else "muted")
        for answer in question.answers
    ]
    edges = [
        Edge(source=f"mode {mode}", target=f"answer {answer}", label="favours")
        for mode in question.rankings
        for answer in question.favoured(mode)
    ]
    return Diagram(title=question.text, direction="right", nodes=modes + answers, edges=edges)
