"""Bayes' rule over rival hypotheses. It works in logarithms, so long runs of evidence do not underflow."""

import math
from collections.abc import Iterable
from typing import Any

from pydantic import Field

from deepthink.engine.modes.diagram import Diagram, Edge, Node
from deepthink.engine.modes.mode import Mode, ModeInput, Part, Solution, Table, wrong
from deepthink.engine.modes.solving.fields import Name, Probability, Weight, one_each
from deepthink.engine.modes.solving.numbers import figure
from deepthink.engine.modes.solving.wording import listed

Logs = dict[str, float]

_MOST_DRAWN = 8
_LARGEST_LOG = 709


class Evidence(Part):
    name: str = ""
    likelihoods: dict[Name, Probability] = Field(description="Its probability under each hypothesis.")
    observed: bool = Field(True, description="False if it was looked for and is absent.")
    times: int = Field(1, ge=1, le=10**9, description="How often it was seen, independently.")


class Beliefs(ModeInput):
    priors: dict[Name, Weight] = Field(
        min_length=1, max_length=200, description="Each hypothesis, with its probability before the evidence."
    )
    evidence: list[Evidence] = Field([], max_length=5000)


def solve(given: Beliefs) -> Solution:
    total = math.fsum(given.priors.values())
    if not total:
        raise wrong("priors", "at least one must be above 0")
    priors = {name: prior / total for name, prior in given.priors.items()}
    log_priors = {name: _log(prior) - math.log(total) for name, prior in given.priors.items()}
    support, history = dict.fromkeys(priors, 0.0), [priors]
    for index, evidence in enumerate(given.evidence):
        logs = _log_likelihoods(evidence, priors, f"evidence.{index}.likelihoods")
        support = {name: support[name] + logs[name] for name in priors}
        joint = {name: log_priors[name] + support[name] for name in priors}
        if max(joint.values()) == -math.inf:
            raise wrong(
                f"evidence.{index}.likelihoods", "it is impossible under every hypothesis that is left"
            )
        history.append(_normalised(joint))
    posteriors = history[-1]
    best = max(posteriors, key=posteriors.__getitem__)
    leaders = [name for name, value in posteriors.items() if math.isclose(value, posteriors[best])]
    factors = _log_factors(log_priors, support)
    log_evidence = _log_sum(log_priors[name] + support[name] for name in priors)
    result: dict[str, Any] = {
        "posteriors": posteriors,
        "most_probable": best if len(leaders) == 1 else None,
        "bayes_factors": {name: _exp(log) for name, log in factors.items()},
        "log10_bayes_factors": {name: log / math.log(10) for name, log in factors.items()},
        "evidence_probability": _exp(log_evidence),
    }
    rows: list[Any] = [
        [name, priors[name], posteriors[name], result["bayes_factors"].get(name)] for name in priors
    ]
    return Solution(
        result=result,
        summary=(
            f"{best} is the most probable, at {figure(posteriors[best])}; its prior was "
            f"{figure(priors[best])}."
            if len(leaders) == 1
            else f"{listed(leaders)} are equally probable, at {figure(posteriors[best])} each."
        ),
        findings=_findings(given, best, factors),
        warnings=[f"The priors add up to {figure(total)}, and were scaled to 1."] * (abs(total - 1) > 1e-6),
        tables=[
            Table(title="Hypotheses", header=["Hypothesis", "Prior", "Posterior", "Bayes factor"], rows=rows),
            *_course(given, history),
        ],
        diagrams=_diagrams(given, posteriors, leaders),
    )


def _log_likelihoods(evidence: Evidence, priors: dict[str, float], field: str) -> Logs:
    one_each(field, evidence.likelihoods, priors, "hypotheses")
    return {
        name: evidence.times * _log(chance if evidence.observed else 1 - chance)
        for name, chance in evidence.likelihoods.items()
    }


def _log_factors(priors: Logs, support: Logs) -> Logs:
    """Each hypothesis against all its rivals together, where it has any."""
    factors = {}
    for name in priors:
        if rivals := [other for other in priors if other != name and priors[other] > -math.inf]:
            weight = _log_sum(priors[other] for other in rivals)
            factors[name] = (
                support[name] - _log_sum(priors[other] + support[other] for other in rivals) + weight
            )
    return factors


def _log(value: float) -> float:
    return math.log(value) if value else -math.inf


def _exp(log: float) -> float:
    """Without the last digits, which the way through logarithms has spoilt."""
    return math.inf if log > _LARGEST_LOG else float(f"{math.exp(log):.14g}")


def _log_sum(logs: Iterable[float]) -> float:
    logs = list(logs)
    top = max(logs)
    return top if top == -math.inf else top + math.log(math.fsum(math.exp(each - top) for each in logs))


def _normalised(logs: Logs) -> dict[str, float]:
    top = max(logs.values())
    weights = {name: math.exp(log - top) for name, log in logs.items()}
    total = math.fsum(weights.values())
    return {name: weight / total for name, weight in weights.items()}


def _findings(given: Beliefs, best: str, factors: Logs) -> list[str]:
    findings = []
    if given.evidence and math.isfinite(factor := _exp(factors.get(best, math.inf))):
        findings.append(f"The evidence multiplies the odds of {best} by {figure(factor)}.")
    if shut_out := [name for name, prior in given.priors.items() if not prior]:
        findings.append(f"No evidence can raise a prior of 0, as given for {listed(shut_out)}.")
    if len(given.evidence) > 1:
        findings.append("The pieces of evidence are taken to be independent under each hypothesis.")
    return findings


def _labels(given: Beliefs) -> list[str]:
    return [
        (each.name or f"Evidence {number}") + " (absent)" * (not each.observed)
        for number, each in enumerate(given.evidence, 1)
    ]


def _course(given: Beliefs, history: list[dict[str, float]]) -> list[Table]:
    if not 1 < len(given.evidence) <= 50:
        return []
    rows: list[Any] = [
        [label, *each.values()] for label, each in zip(_labels(given), history[1:], strict=True)
    ]
    return [Table(title="After each piece of evidence", header=["Evidence", *given.priors], rows=rows)]


def _diagrams(given: Beliefs, posteriors: dict[str, float], leaders: list[str]) -> list[Diagram]:
    if not given.evidence or len(posteriors) + len(given.evidence) > _MOST_DRAWN:
        return []
    nodes = [
        Node(id=f"h {name}", label=f"{name}: {figure(value)}", tone="accent" if name in leaders else "plain")
        for name, value in posteriors.items()
    ]
    nodes += [Node(id=f"e {index}", label=label, shape="round") for index, label in enumerate(_labels(given))]
    edges = [
        Edge(source=f"h {name}", target=f"e {index}", label=figure(chance if each.observed else 1 - chance))
        for index, each in enumerate(given.evidence)
        for name, chance in each.likelihoods.items()
    ]
    return [Diagram(title="Posteriors, and the likelihood of the evidence", nodes=nodes, edges=edges)]


MODES = (
    Mode(
        name="bayesian",
        title="Bayesian updating",
        about="The posterior probability and Bayes factor of each hypothesis, given the evidence.",
        input=Beliefs,
        solve=solve,
        example={
            "priors": {"ill": 0.01, "healthy": 0.99},
            "evidence": [{"name": "positive test", "likelihoods": {"ill": 0.9, "healthy": 0.05}}],
        },
    ),
)
