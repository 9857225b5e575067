"""Allen's interval algebra, decided on the intervals' end points by z3.

Path consistency alone would pass some networks that have no solution.
"""

from collections.abc import Callable
from itertools import combinations
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from deepthink.engine.modes.diagram import Diagram, Edge, Node
from deepthink.engine.modes.mode import Mode, ModeInput, Part, Solution, Table, wrong
from deepthink.engine.modes.solving.fields import Amount, Name, distinct
from deepthink.engine.modes.solving.numbers import figure, fraction
from deepthink.engine.modes.solving.wording import listed

Allen = Literal[
    "before",
    "meets",
    "overlaps",
    "starts",
    "during",
    "finishes",
    "equals",
    "after",
    "met_by",
    "overlapped_by",
    "started_by",
    "contains",
    "finished_by",
]

_MOST_INTERVALS = 40
_MOST_COMPARED = 12

# What each relation asks of the intervals from a to b and from c to d.
_MEANINGS: dict[Allen, Callable[[Any, Any, Any, Any], list[Any]]] = {
    "before": lambda a, b, c, d: [b < c],
    "meets": lambda a, b, c, d: [b == c],
    "overlaps": lambda a, b, c, d: [a < c, c < b, b < d],
    "starts": lambda a, b, c, d: [a == c, b < d],
    "during": lambda a, b, c, d: [c < a, b < d],
    "finishes": lambda a, b, c, d: [c < a, b == d],
    "equals": lambda a, b, c, d: [a == c, b == d],
    "after": lambda a, b, c, d: [d < a],
    "met_by": lambda a, b, c, d: [d == a],
    "overlapped_by": lambda a, b, c, d: [c < a, a < d, d < b],
    "started_by": lambda a, b, c, d: [a == c, d < b],
    "contains": lambda a, b, c, d: [a < c, d < b],
    "finished_by": lambda a, b, c, d: [a < c, b == d],
}


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


class Relation(Part):
    first: Name
    relation: Annotated[list[Allen], BeforeValidator(_as_list)] = Field(
        min_length=1, max_length=13, description="One of these holds."
    )
    second: Name

    def __str__(self) -> str:
        return f"{self.first} {_said(self.relation)} {self.second}"


class Interval(Part):
    name: Name
    start: Amount | None = None
    end: Amount | None = None
    duration: Amount | None = Field(None, gt=0)


class Timing(ModeInput):
    relations: list[Relation] = Field([], max_length=300, description="Among up to 40 intervals.")
    intervals: list[Interval] = Field([], max_length=_MOST_INTERVALS, description="Times that are known.")
    unit: str = Field("", max_length=40)


class _Network:
    """`claims` are what the input says, by their words."""

    def __init__(self, given: Timing) -> None:
        import z3

        from deepthink.engine.modes.solving.formulas import constant
        from deepthink.engine.modes.solving.satisfying import Checker

        names = distinct("intervals.*.name", (each.name for each in given.intervals))
        names += [name for each in given.relations for name in (each.first, each.second)]
        self.ends = {name: (z3.FreshReal(), z3.FreshReal()) for name in dict.fromkeys(names)}
        if not 0 < len(self.ends) <= _MOST_INTERVALS:
            raise wrong("relations", f"they must name from 1 to {_MOST_INTERVALS} intervals")
        self.claims = {
            str(each): z3.Or([self.holding(each.first, name, each.second) for name in each.relation])
            for each in given.relations
        }
        for each in given.intervals:
            start, end = self.ends[each.name]
            facts = (
                ("starts at", start, each.start),
                ("ends at", end, each.end),
                ("lasts", end - start, each.duration),
            )
            for verb, time, value in facts:
                if value is not None:
                    self.claims[f"{each.name} {verb} {figure(value)}"] = time == constant(fraction(value))
        self.has_times = any(each.model_dump(exclude={"name"}, exclude_none=True) for each in given.intervals)
        self.checker = Checker(start < end for start, end in self.ends.values())

    def holding(self, first: str, relation: Allen, second: str) -> Any:
        import z3

        return z3.And(_MEANINGS[relation](*self.ends[first], *self.ends[second]))

    def times(self, model: Any) -> dict[str, list[Any]]:
        from deepthink.engine.modes.solving.formulas import rational

        return {name: [rational(model.eval(end, True)) for end in ends] for name, ends in self.ends.items()}

    def possible(self) -> dict[tuple[str, str], list[Allen]] | None:
        """The relations that each pair has in some solution. None if that cannot be told in time."""
        import z3

        from deepthink.engine.modes.solving.satisfying import Checker

        checker = Checker([*self.checker.background, *self.claims.values()], seconds=10)
        seen: dict[tuple[str, str], set[Allen]] = {pair: set() for pair in combinations(self.ends, 2)}
        for (first, second), found in seen.items():
            while (
                other := checker.check(*(z3.Not(self.holding(first, each, second)) for each in found))
            ).possible:
                times = self.times(other.model)
                for (one, another), relations in seen.items():
                    relations.add(relation_between(times[one], times[another]))
            if other.possible is None:
                return None
        return {pair: [each for each in _MEANINGS if each in found] for pair, found in seen.items()}


def relation_between(first: list[Any], second: list[Any]) -> Allen:
    return next(name for name, meaning in _MEANINGS.items() if all(meaning(*first, *second)))


def solve(given: Timing) -> Solution:
    network = _Network(given)
    found = network.checker.check(*network.claims.values())
    result: dict[str, Any] = {
        "consistent": found.possible,
        "conflict": None,
        "timeline": None,
        "possible": None,
    }
    if found.possible is None:
        return Solution(
            result=result, summary="It is unknown whether these times fit together: time ran out."
        )
    if not found.possible:
        conflict = network.checker.conflict(list(network.claims.values()))
        clash = [list(network.claims)[index] for index in conflict.claims]
        return Solution(
            result=result | {"conflict": clash},
            summary=f"The times are inconsistent: it cannot be that {listed(clash)}.",
            tables=[Table(title="Conflict", header=["Statement"], rows=[[each] for each in clash])],
            diagrams=[_conflict_diagram(given, list(network.ends), clash)],
        )
    timeline = _timeline(network.times(found.model), has_times=network.has_times)
    nodes = [Node(id=name, label=name, start=start, end=end) for name, (start, end) in timeline.items()]
    solution = Solution(
        result=result | {"timeline": timeline},
        summary=f"The times are consistent. One order in which they can begin is {listed(list(timeline))}.",
        diagrams=[
            Diagram(
                title="One timeline that fits",
                kind="timeline",
                nodes=nodes,
                unit=given.unit * network.has_times,
            )
        ],
    )
    possible = network.possible() if len(timeline) <= _MOST_COMPARED else None
    if possible is None:
        solution.findings.append(
            "The network is too large to work out the relations that each pair can have."
        )
    else:
        _add_relations(solution, given, possible)
    return solution


def _timeline(times: dict[str, list[Any]], *, has_times: bool) -> dict[str, list[float]]:
    """With no times given only the order of the ends means anything, so they are numbered."""
    points = sorted({point for ends in times.values() for point in ends})
    return {
        name: [float(end) if has_times else points.index(end) for end in times[name]]
        for name in sorted(times, key=times.__getitem__)
    }


def _add_relations(solution: Solution, given: Timing, possible: dict[tuple[str, str], list[Allen]]) -> None:
    solution.result["possible"] = [
        {"first": first, "relation": [*names], "second": second}
        for (first, second), names in possible.items()
    ]
    told = {frozenset((each.first, each.second)) for each in given.relations if len(each.relation) == 1}
    solution.findings += [
        f"It follows that {first} {_said(names)} {second}."
        for (first, second), names in possible.items()
        if len(names) == 1 and frozenset((first, second)) not in told
    ][:10]
    rows: list[Any] = [
        [first, "any" if len(names) == len(_MEANINGS) else _said(names), second]
        for (first, second), names in possible.items()
    ]
    solution.tables += [
        Table(title="Possible relations", header=["First", "Relation", "Second"], rows=rows)
    ] * bool(rows)


def _said(relations: list[Allen]) -> str:
    verbs = [each if each.endswith("s") else f"is {each.replace('_', ' ')}" for each in relations]
    return listed(verbs, "or", most=len(_MEANINGS))


def _conflict_diagram(given: Timing, names: list[str], clash: list[str]) -> Diagram:
    edges = [
        Edge(
            source=each.first,
            target=each.second,
            label=_said(each.relation),
            tone="bad" if str(each) in clash else "muted",
        )
        for each in given.relations
    ]
    return Diagram(title="The conflict", nodes=[Node(id=name, label=name) for name in names], edges=edges)


MODES = (
    Mode(
        name="temporal",
        title="Temporal reasoning",
        about="Whether relations between spans of time can hold, what follows, and a timeline that fits.",
        input=Timing,
        solve=solve,
        example={
            "relations": [
                {"first": "design", "relation": ["before", "meets"], "second": "building"},
                {"first": "testing", "relation": ["during"], "second": "building"},
                {"first": "launch", "relation": ["after"], "second": "building"},
            ]
        },
    ),
)
