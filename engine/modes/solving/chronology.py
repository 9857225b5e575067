"""What dates say about events: their order, causes that come too late, periods, and what recurs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations, pairwise
from statistics import fmean
from typing import Any, Protocol

from deepthink.engine.modes.mode import wrong
from deepthink.engine.modes.solving.dates import Span, span
from deepthink.engine.modes.solving.fields import distinct
from deepthink.engine.modes.solving.graphs import Graph

_LONGEST_PATTERN = 6
_MOST_PATTERNS = 20


class Dated(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def date(self) -> int | str: ...
    @property
    def until(self) -> int | str | None: ...


class Times:
    """When each event or period begins, and all the time that it may take."""

    def __init__(self, field: str, items: Sequence[Dated]) -> None:
        distinct(f"{field}.*.name", (each.name for each in items))
        self.begins: dict[str, Span] = {}
        self.lasts: dict[str, Span] = {}
        for index, each in enumerate(items):
            first = span(each.date, f"{field}.{index}.date")
            last = first if each.until is None else span(each.until, f"{field}.{index}.until")
            if last.is_before(first):
                raise wrong(f"{field}.{index}.until", "it is before the date")
            self.begins[each.name], self.lasts[each.name] = first, Span(first.start, last.end)
        self.order = sorted(self.begins, key=lambda name: self.begins[name].start)


def backward_links(times: Times, causes: Graph) -> list[list[str]]:
    """With rough dates, a chain can run backward though none of its links does."""
    direct = [pair for pair in causes.edges if times.begins[pair[1]].is_before(times.begins[pair[0]])]
    rest = Graph(causes.nodes, (pair for pair in causes.edges if pair not in direct))
    return [list(pair) for pair in direct] + [
        [cause, effect]
        for cause in rest.nodes
        for effect in rest.descendants(cause)
        if times.begins[effect].is_before(times.begins[cause])
    ]


def by_period(periods: Times, times: Times) -> dict[str, object]:
    def meet(first: Span, second: Span) -> bool:
        return not (first.is_before(second) or second.is_before(first))

    within = {
        period: [name for name in times.order if meet(times.lasts[name], periods.lasts[period])]
        for period in periods.order
    }
    return {
        "periods": within,
        "outside_periods": [
            name for name in times.order if within and not any(name in each for each in within.values())
        ],
        # One period may end in the year in which the next begins.
        "overlapping_periods": [
            [first, second]
            for first, second in combinations(periods.order, 2)
            if periods.lasts[first].end > periods.begins[second].end
        ],
    }


def patterns_of(kinds_by_name: Mapping[str, str], times: Times) -> list[dict[str, Any]]:
    """Runs of kinds that occur twice or more without overlap, and not only as part of a longer such run."""
    names = [name for name in times.order if name in kinds_by_name]
    places: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
    for length in range(_LONGEST_PATTERN, 0, -1):
        for start in range(len(names) - length + 1):
            found = places[tuple(kinds_by_name[name] for name in names[start : start + length])]
            if not found or found[-1] + length <= start:
                found.append(start)
    patterns, covered = [], list[set[int]]()
    for kinds, starts in places.items():
        taken = {start + offset for start in starts for offset in range(len(kinds))}
        if len(starts) > 1 and not any(taken <= each for each in covered):
            covered.append(taken)
            years = [times.begins[names[start]].start for start in starts]
            gap = round(fmean(later - earlier for earlier, later in pairwise(years)), 2)
            patterns.append(
                {"kinds": list(kinds), "from": [names[start] for start in starts], "years_apart": gap}
            )
    return patterns[:_MOST_PATTERNS]
