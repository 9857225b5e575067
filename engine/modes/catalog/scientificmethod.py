"""A hypothesis put to a statistical test, and the sample that such a test needs."""

from functools import partial
from typing import Annotated, Literal

from pydantic import Field

from deepthink.engine.modes.mode import Mode, ModeInput, Part, Solution, Table, wrong
from deepthink.engine.modes.solving.fields import Name, Text
from deepthink.engine.modes.solving.numbers import figure
from deepthink.engine.modes.solving.power import LARGEST_SIZE, Design, Power, size_for
from deepthink.engine.modes.solving.statistics import Alternative, Outcome, Sample, Tests

Kind = Literal["means", "paired", "proportions", "correlation", "fit", "independence"]
Value = Annotated[float, Field(ge=-1e30, le=1e30)]
Count = Annotated[int, Field(ge=0, le=LARGEST_SIZE)]

_LEAST_SPREAD = 1e-30
_LEAST_EFFECT = 1e-6


class Group(Part):
    name: Name | None = None
    values: list[Value] = Field([], max_length=20_000, description="The measurements, or else a summary.")
    size: int | None = Field(None, ge=1, le=LARGEST_SIZE)
    mean: Value | None = None
    deviation: float | None = Field(None, ge=0, le=1e30, description="The sample's standard deviation.")
    successes: Count | None = Field(None, description="For proportions, out of `size`.")
    counts: list[Count] = Field([], max_length=50, description="For fit and independence, by category.")


class Plan(Part):
    effect: float = Field(
        ge=-10,
        le=10,
        description="The smallest effect worth finding: Cohen's d for means (f for over two groups), "
        "the change in a proportion, r for a correlation, or Cohen's w for counts.",
    )
    power: float = Field(0.8, ge=0.5, le=0.9999)
    baseline: float | None = Field(None, gt=0, lt=1, description="For proportions: the rate with no effect.")
    groups: int | None = Field(None, ge=1, le=50, description="By default as in the data, else 2.")
    categories: int | None = Field(None, ge=2, le=50, description="By default as in the data, else 2.")


class Experiment(ModeInput):
    hypothesis: Text | None = None
    test: Kind
    groups: list[Group] = Field([], max_length=50)
    null: Value | None = Field(
        None, description="With no effect: the mean or difference of means (0), or the one proportion (0.5)."
    )
    ratios: list[Annotated[float, Field(ge=1e-12, le=1e12)]] = Field(
        [],
        max_length=50,
        description="For fit: what the counts should be in proportion to. By default, equal.",
    )
    alternative: Alternative = Field(
        "different", description="How the first group compares, if there is an effect."
    )
    alpha: float = Field(0.05, ge=1e-9, lt=0.5)
    comparisons: int = Field(1, ge=1, le=1_000_000, description="Tests made in all. Alpha is divided by it.")
    plan: Plan | None = Field(None, description="Asks for the sample size.")

    @property
    def level(self) -> float:
        return self.alpha / self.comparisons


def solve(given: Experiment) -> Solution:
    if not (given.groups or given.plan):
        raise wrong("groups", "give data to test, or a plan to find the sample size for")
    _check(given)
    outcome = _tested(given) if given.groups else None
    result = _reported(given, outcome) if outcome else {}
    findings = [_verdict(given, outcome)] if outcome else []
    warnings = [outcome.caution] if outcome and outcome.caution else []
    if given.plan:
        planned, sentence = _planned(given, given.plan)
        result |= planned
        findings.append(sentence)
    shown = [[name.replace("_", " ").capitalize(), _cell(value)] for name, value in result.items()]
    return Solution(
        result=result,
        summary=" ".join(findings),
        findings=findings,
        warnings=warnings,
        tables=[
            Table(
                title=given.hypothesis or "The test",
                header=["Measure", "Value"],
                rows=[row for row in shown if row[1]],
            )
        ],
    )


def _check(given: Experiment) -> None:
    groups = len(given.groups) or (given.plan and given.plan.groups) or 2
    is_omnibus = given.test in ("fit", "independence") or (given.test == "means" and groups > 2)
    if is_omnibus and given.alternative != "different":
        raise wrong("alternative", "this test has no direction")
    takes_null = given.test in ("means", "paired") or (given.test == "proportions" and groups == 1)
    if given.null is not None and (is_omnibus or not takes_null):
        raise wrong("null", "this test takes none")
    if given.ratios and given.test != "fit":
        raise wrong("ratios", "they are for a test of fit")
    if given.test == "proportions" and given.null is not None and not 0 < given.null < 1:
        raise wrong("null", "a proportion lies between 0 and 1")


def _tested(given: Experiment) -> Outcome:
    tests = Tests(given.level, given.alternative)
    if given.test == "means":
        return _means(given, tests)
    if given.test == "proportions":
        return _proportions(given, tests)
    return _counts(given, tests) if given.test in ("fit", "independence") else _pairs(given, tests)


def _means(given: Experiment, tests: Tests) -> Outcome:
    samples = [_sample(f"groups.{index}", each) for index, each in enumerate(given.groups)]
    if max(each.deviation for each in samples) < _LEAST_SPREAD:
        raise wrong("groups", "the values do not vary, so chance cannot be estimated")
    if len(samples) > 2:
        return tests.many_means(samples)
    null = given.null or 0
    return tests.two_means(samples[0], samples[1], null) if samples[1:] else tests.one_mean(samples[0], null)


def _sample(field: str, group: Group) -> Sample:
    if len(group.values) > 1:
        return Sample.of(group.values)
    if group.mean is None or group.deviation is None or group.size is None or group.size < 2:
        raise wrong(field, "it needs two or more values, or a mean, a deviation and a size of 2 or more")
    return Sample(group.size, group.mean, group.deviation)


def _pairs(given: Experiment, tests: Tests) -> Outcome:
    series, fewest = [each.values for each in given.groups], 2 if given.test == "paired" else 3
    if len(series) != 2 or len(series[0]) != len(series[1]) or len(series[0]) < fewest:
        raise wrong("groups", f"this test needs two groups with equally many values, {fewest} or more")
    if given.test == "correlation":
        if min(Sample.of(each).deviation for each in series) < _LEAST_SPREAD:
            raise wrong("groups", "the values of one do not vary, so there is no correlation")
        return tests.correlation(*series)
    differences = Sample.of([first - second for first, second in zip(*series, strict=True)])
    if differences.deviation < max(_LEAST_SPREAD, 1e-12 * abs(differences.mean)):
        raise wrong("groups", "every pair differs by the same, so chance cannot be estimated")
    return tests.one_mean(differences, given.null or 0, "Paired t-test")


def _proportions(given: Experiment, tests: Tests) -> Outcome:
    counts, trials = [], []
    for index, group in enumerate(given.groups):
        if group.successes is None or group.size is None or group.successes > group.size:
            raise wrong(f"groups.{index}", "it needs successes, and a size that is no smaller")
        counts.append(group.successes)
        trials.append(group.size)
    if len(counts) > 2:
        raise wrong("groups", "for over two proportions, test independence, with counts of yes and no")
    if len(counts) == 2:
        return tests.two_proportions(counts, trials)
    return tests.one_proportion(counts[0], trials[0], given.null or 0.5)


def _counts(given: Experiment, tests: Tests) -> Outcome:
    table = [each.counts for each in given.groups]
    for index, row in enumerate(table):
        if len(row) < 2 or len(row) != len(table[0]) or not any(row):
            raise wrong(
                f"groups.{index}.counts", "each group needs the same two or more categories, not all 0"
            )
    if given.test == "independence":
        if len(table) < 2 or not all(map(any, zip(*table, strict=True))):
            raise wrong("groups", "independence needs two or more groups, and no category that is 0 in all")
        return tests.independence(table)
    if len(table) > 1:
        raise wrong("groups", "a test of fit takes one group")
    if given.ratios and len(given.ratios) != len(table[0]):
        raise wrong("ratios", f"there are {len(table[0])} categories")
    return tests.fit(table[0], given.ratios or [1] * len(table[0]))


def _reported(given: Experiment, outcome: Outcome) -> dict[str, object]:
    return {
        "test": outcome.test,
        "statistic": outcome.statistic,
        "degrees_of_freedom": outcome.freedom,
        "p_value": outcome.p_value,
        "alpha": given.level,
        "significant": outcome.p_value < given.level,
        "estimate": outcome.estimate,
        "interval": outcome.interval and list(outcome.interval),
        "effect": outcome.effect,
        "effect_measure": outcome.effect_name,
    }


def _verdict(given: Experiment, outcome: Outcome) -> str:
    meaning = (
        "the null hypothesis is rejected"
        if outcome.p_value < given.level
        else "the null hypothesis is not rejected, which does not show that it is true"
    )
    p_value = f"= {figure(outcome.p_value)}" if outcome.p_value > 1e-15 else "< 1e-15"
    return (
        f"{outcome.test}: p {p_value}, with {outcome.effect_name} = {figure(outcome.effect)}. "
        f"At α = {figure(given.level)} {meaning}."
    )


def _planned(given: Experiment, plan: Plan) -> tuple[dict[str, object], str]:
    power, groups = _power(given, plan)
    size = size_for(power, plan.power) if abs(plan.effect) >= _LEAST_EFFECT else None
    if size is None:
        raise wrong("plan.effect", f"it is too small to find with {LARGEST_SIZE:,} a group")
    unit = (
        f"in each of {groups} groups"
        if groups > 1
        else "pairs"
        if given.test in ("paired", "correlation")
        else "in all"
    )
    sentence = (
        f"To find an effect of {figure(plan.effect)} with power {figure(plan.power)} takes {size:,} {unit}."
    )
    result: dict[str, object] = {"sample_size": size, "total_size": size * groups, "power": power(size)}
    if given.groups:
        sizes = [len(each.values) or each.size or sum(each.counts) for each in given.groups]
        have = sum(sizes) if given.test == "independence" else min(sizes)
        result["enough_data"] = have >= size
        sentence += f" The data have {'enough' if have >= size else f'only {have:,}'}."
    return result, sentence


def _power(given: Experiment, plan: Plan) -> tuple[Power, int]:
    """Also the number of groups that need that size."""
    design, effect = Design(given.level, 2 if given.alternative == "different" else 1), plan.effect
    groups = plan.groups or len(given.groups) or 2
    if given.test == "means":
        return partial(design.means if groups <= 2 else design.many_means, effect, groups), groups
    if given.test == "paired":
        return partial(design.means, effect, 1), 1
    if given.test == "correlation":
        if abs(effect) >= 1:
            raise wrong("plan.effect", "a correlation lies between -1 and 1")
        return partial(design.correlation, effect), 1
    if given.test == "proportions":
        baseline = plan.baseline or (given.null or 0.5 if groups == 1 else None)
        if baseline is None or not 0 < baseline + effect < 1:
            raise wrong("plan.baseline", "it is needed, and with the effect added must lie between 0 and 1")
        if groups > 2:
            raise wrong("plan.groups", "proportions are compared for one or two groups")
        return partial(
            design.two_proportions if groups == 2 else design.one_proportion, baseline, baseline + effect
        ), groups
    categories = plan.categories or len(given.groups[0].counts if given.groups else given.ratios) or 2
    freedom = (categories - 1) * (max(1, groups - 1) if given.test == "independence" else 1)
    return partial(design.counts, effect, freedom), 1


def _cell(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_cell, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return figure(value) if isinstance(value, int | float) else str(value or "")


MODES = (
    Mode(
        name="scientificmethod",
        title="Scientific method",
        about="Works out a test's statistic, p-value, interval and effect size, and the sample size.",
        input=Experiment,
        solve=solve,
        example={
            "hypothesis": "The fertiliser changes how tall the plants grow.",
            "test": "means",
            "groups": [
                {"name": "fertilised", "values": [24, 27, 23, 29, 26, 28]},
                {"name": "control", "values": [21, 24, 22, 20, 25, 23]},
            ],
        },
    ),
)
