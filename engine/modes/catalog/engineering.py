"""Engineering: weighted trade-offs and how firm their winner is, failure modes by priority, and units."""

from fractions import Fraction
from typing import Annotated, Any, Literal

from pydantic import Field

from deepthink.engine.modes.mode import Mode, Part, Solution, Table, wrong
from deepthink.engine.modes.solving.fields import Amount, Name, Weight, distinct, one_each
from deepthink.engine.modes.solving.measuring import Measured, Measuring
from deepthink.engine.modes.solving.numbers import figure, fraction
from deepthink.engine.modes.solving.sections import joined
from deepthink.engine.modes.solving.wording import listed

Rating = Annotated[int, Field(ge=1, le=10)]
Scores = dict[str, dict[str, Fraction]]

_GRAVE = 9


class Criterion(Part):
    name: Name
    weight: Weight
    better: Literal["higher", "lower"] = "higher"


class Option(Part):
    name: Name
    scores: dict[Name, Amount] = Field(description="Its score or measure on each criterion.")


class Failure(Part):
    name: Name
    severity: Rating
    occurrence: Rating
    detection: Rating = Field(description="10 if it cannot be detected.")


class Design(Measured):
    criteria: list[Criterion] = Field([], max_length=30)
    options: list[Option] = Field([], max_length=50)
    rescale: bool | None = Field(
        None,
        description="Whether to scale scores from 0 (worst) to 1 (best). By default, if lower is better.",
    )
    failures: list[Failure] = Field([], max_length=200, description="Ways to fail, each rated from 1 to 10.")


def solve(given: Design) -> Solution:
    sections = (
        _trade_off(given) if given.criteria or given.options else None,
        _failures(given.failures) if given.failures else None,
        Measuring(given).solution() if given.equations or given.compute else None,
    )
    return joined(sections, "options, failures, compute, equations")


def _trade_off(given: Design) -> Solution:
    total = sum((fraction(each.weight) for each in given.criteria), Fraction())
    if not total:
        raise wrong("criteria", "at least one needs a weight above 0")
    if not given.options:
        raise wrong("options", "at least one is needed")
    rescales = (
        any(each.better == "lower" for each in given.criteria) if given.rescale is None else given.rescale
    )
    scores = _scores(given, rescales=rescales)
    weights = {each.name: fraction(each.weight) / total for each in given.criteria}
    totals = {name: sum((weights[key] * own[key] for key in own), Fraction()) for name, own in scores.items()}
    ranking = sorted(totals, key=lambda name: -totals[name])
    leaders = [name for name in ranking if totals[name] == totals[ranking[0]]]
    flips = (
        []
        if len(leaders) > 1
        else [each for key in weights for each in _flips(key, weights[key], scores, totals)]
    )
    flips.sort(key=lambda each: abs(each["flips_at"] - each["weight"]))
    dominated = [name for name, own in scores.items() if any(_beats(other, own) for other in scores.values())]
    result: dict[str, Any] = {
        "winner": leaders[0] if len(leaders) == 1 else None,
        "ranking": ranking,
        "totals": {name: float(totals[name]) for name in ranking},
        "dominated": dominated,
        "sensitivity": flips,
    }
    rows: list[Any] = [[name, *map(float, scores[name].values()), float(totals[name])] for name in ranking]
    header = ["Option", *(f"{key} ({figure(weight)})" for key, weight in weights.items()), "Total"]
    tables = [
        Table(title="Scores", header=header, rows=rows),
        Table(
            title="Sensitivity",
            header=["Criterion", "Weight", "Flips at", "To"],
            rows=[[*each.values()] for each in flips],
        ),
    ]
    return Solution(
        result=result,
        summary=_verdict(leaders, totals[leaders[0]], flips),
        findings=["Each criterion was rescaled from 0 for the worst option to 1 for the best."] * rescales
        + [
            f"{name} is dominated: another option is as good in all, and better in some."
            for name in dominated
        ],
        tables=tables,
    )


def _scores(given: Design, *, rescales: bool) -> Scores:
    """Higher is better."""
    criteria = distinct("criteria.*.name", (each.name for each in given.criteria))
    scores: Scores = {name: {} for name in distinct("options.*.name", (each.name for each in given.options))}
    for index, option in enumerate(given.options):
        one_each(f"options.{index}.scores", option.scores, criteria, "criteria")
    for criterion in given.criteria:
        sign = 1 if criterion.better == "higher" else -1
        column = {each.name: sign * fraction(each.scores[criterion.name]) for each in given.options}
        low, high = min(column.values()), max(column.values())
        for name, score in column.items():
            rescaled = (score - low) / (high - low) if high > low else Fraction(1)
            scores[name][criterion.name] = rescaled if rescales else score
    return scores


def _beats(one: dict[str, Fraction], other: dict[str, Fraction]) -> bool:
    return one != other and all(one[key] >= other[key] for key in one)


def _flips(key: str, weight: Fraction, scores: Scores, totals: dict[str, Fraction]) -> list[dict[str, Any]]:
    """The nearest weights, below and above, past which another option wins. The rest keep their ratios."""
    if weight == 1:
        return []
    winner = max(totals, key=totals.__getitem__)
    crossings = []
    for rival in scores:
        lead_alone = scores[winner][key] - scores[rival][key]
        lead_without = (totals[winner] - totals[rival] - weight * lead_alone) / (1 - weight)
        if lead_alone * lead_without < 0:
            crossing = lead_without / (lead_without - lead_alone)
            crossings.append((abs(crossing - weight), -abs(lead_without - lead_alone), crossing, rival))
    sides = ([each for each in crossings if (each[2] > weight) == is_above] for is_above in (False, True))
    return [
        {"criterion": key, "weight": float(weight), "flips_at": float(crossing), "winner": rival}
        for *_, crossing, rival in (min(side) for side in sides if side)
    ]


def _verdict(leaders: list[str], total: Fraction, flips: list[dict[str, Any]]) -> str:
    if len(leaders) > 1:
        return f"{listed(leaders)} tie, at {figure(total)}."
    if not flips:
        return f"{leaders[0]} wins with {figure(total)}, and no change to one weight alters that."
    first = flips[0]
    return (
        f"{leaders[0]} wins with {figure(total)}. {first['winner']} would win if the weight of "
        f"{first['criterion']} went from {figure(first['weight'])} past {figure(first['flips_at'])}."
    )


def _failures(failures: list[Failure]) -> Solution:
    distinct("failures.*.name", (each.name for each in failures))
    numbers = {each.name: each.severity * each.occurrence * each.detection for each in failures}
    ranked = sorted(failures, key=lambda each: (-numbers[each.name], -each.severity, -each.occurrence))
    result: dict[str, Any] = {
        "priority_numbers": {each.name: numbers[each.name] for each in ranked},
        "priority_order": [each.name for each in ranked],
    }
    rows: list[Any] = [[*each.model_dump().values(), numbers[each.name]] for each in ranked]
    header = ["Failure", "Severity", "Occurrence", "Detection", "Priority number"]
    return Solution(
        result=result,
        summary=f"Deal first with {ranked[0].name}, whose priority number is {numbers[ranked[0].name]}.",
        findings=[
            f"{each.name} has severity {each.severity}, which calls for action whatever its number."
            for each in ranked
            if each.severity >= _GRAVE
        ],
        tables=[Table(title="Failure modes", header=header, rows=rows)],
    )


MODES = (
    Mode(
        name="engineering",
        title="Engineering",
        about="The best option by weighted criteria and how firm that is; failure modes by priority; units.",
        input=Design,
        solve=solve,
        example={
            "criteria": [{"name": "strength", "weight": 3}, {"name": "cost", "weight": 2, "better": "lower"}],
            "options": [
                {"name": "steel", "scores": {"strength": 9, "cost": 40}},
                {"name": "timber", "scores": {"strength": 5, "cost": 25}},
            ],
            "failures": [{"name": "rust", "severity": 7, "occurrence": 4, "detection": 3}],
        },
    ),
)
