"""Events, those who took part and those who tell of them: chronology, causes, periods and patterns."""

from itertools import pairwise
from typing import Annotated, Any, Literal

from pydantic import Field

from deepthink.engine.modes.diagram import Diagram, Edge, Node
from deepthink.engine.modes.mode import Mode, ModeInput, Part, Solution, Table
from deepthink.engine.modes.solving.chronology import Times, backward_links, by_period, patterns_of
from deepthink.engine.modes.solving.dates import span
from deepthink.engine.modes.solving.fields import Name, Names, distinct, known
from deepthink.engine.modes.solving.graphs import Graph, round_trip
from deepthink.engine.modes.solving.testimony import Report, Testimony, reliability
from deepthink.engine.modes.solving.wording import label, listed
from deepthink.engine.text import counted

Date = Annotated[int | Name, Field(description="Such as 1914, 1914-06, 1914-06-28 or 44 BC.")]


class Event(Part):
    name: Name
    date: Date
    until: Date | None = None
    kind: Name | None = Field(None, description="Such as war or reform. Patterns are made of kinds.")
    actors: Names = Field([], description="Those who took part.")
    causes: Names = Field([], description="The events that led to it.")
    sources: Names = Field([], description="The sources that tell of it.")
    denied_by: Names = Field([], description="The sources that say it did not happen so.")


class Source(Part):
    name: Name
    kind: Literal["primary", "secondary", "tertiary"] = "primary"
    date: Date | None = None
    bias: Names = Field([], description="The actors that it is for or against.")
    copies: Names = Field([], description="The sources that it draws on.")


class Period(Part):
    name: Name
    date: Date
    until: Date


class History(ModeInput):
    events: list[Event] = Field(min_length=1, max_length=200)
    sources: list[Source] = Field([], max_length=100)
    periods: list[Period] = Field([], max_length=50)
    chains: list[Names] = Field([], max_length=50, description="Events said to lead each to the next.")


def solve(given: History) -> Solution:
    times, periods = Times("events", given.events), Times("periods", given.periods)
    _check(given, times.order)
    by_name = {each.name: each for each in given.events}
    events = [by_name[name] for name in times.order]
    causes = Graph.of_needs({each.name: each.causes for each in events})
    testimony = _testimony(given)
    flaws = _flaws(given, times, causes)
    result: dict[str, Any] = {
        "consistent": not any(flaws.values()),
        "order": times.order,
        **flaws,
        "root_causes": [name for name in times.order if causes.children(name) and not causes.parents(name)],
        "longest_chain": causes.longest_path(),
        "attestation": {name: testimony.attestation(name) for name in times.order},
        "witnesses": {name: testimony.witnesses(name) for name in times.order},
        "sources": {each.name: _judged(each, testimony) for each in given.sources},
        "actors": {
            actor: [each.name for each in events if actor in each.actors] for actor in _actors(events)
        },
        **by_period(periods, times),
        "patterns": patterns_of({each.name: each.kind for each in events if each.kind}, times),
    }
    warnings = _warnings(flaws)
    state = counted(len(warnings), "flaw") if warnings else "no flaw"
    return Solution(
        result=result,
        summary=f"{counted(len(events), 'event')}, with {state} in their dates and causal chains. "
        "Sources are graded by their agreement, not by their truth.",
        findings=_findings(result, has_sources=bool(given.sources)),
        warnings=warnings,
        tables=_tables(events, result),
        diagrams=_diagrams(times, periods, causes, flaws["backward"]),
    )


def _actors(events: list[Event]) -> list[str]:
    return list(dict.fromkeys(actor for each in events for actor in each.actors))


def _check(given: History, events: list[str]) -> None:
    sources = distinct("sources.*.name", (each.name for each in given.sources))
    for index, event in enumerate(given.events):
        known(f"events.{index}.causes.*", event.causes, events, "events")
        known(f"events.{index}.sources.*", event.sources, sources, "sources")
        known(f"events.{index}.denied_by.*", event.denied_by, sources, "sources")
    for index, source in enumerate(given.sources):
        known(f"sources.{index}.copies.*", source.copies, sources, "sources")
        known(f"sources.{index}.bias.*", source.bias, _actors(given.events), "actors")
    for index, chain in enumerate(given.chains):
        known(f"chains.{index}.*", chain, events, "events")


def _testimony(given: History) -> Testimony:
    bias = {each.name: set(each.bias) for each in given.sources}
    reports = {
        each.name: Report(
            each.sources, each.denied_by, [one for one in each.sources if bias[one] & set(each.actors)]
        )
        for each in given.events
    }
    return Testimony(Graph.of_needs({each.name: each.copies for each in given.sources}), reports)


def _judged(source: Source, testimony: Testimony) -> dict[str, int | str]:
    record = testimony.record(source.name)
    grade = reliability(record, is_primary=source.kind == "primary", is_biased=bool(record["interested"]))
    return {**record, "reliability": grade}


def _flaws(given: History, times: Times, causes: Graph) -> dict[str, list[list[str]]]:
    written = {
        each.name: span(each.date, f"sources.{index}.date")
        for index, each in enumerate(given.sources)
        if each.date is not None
    }
    told = [(source, each.name) for each in given.events for source in each.sources]
    copied = [(each.name, other) for each in given.sources for other in each.copies]
    return {
        "backward": backward_links(times, causes),
        "broken": [
            list(pair) for chain in given.chains for pair in pairwise(chain) if not causes.path(*pair)
        ],
        "cycles": causes.cycles(10),
        "anachronisms": [
            [source, name]
            for pairs, dates in ((told, times.begins), (copied, written))
            for source, name in pairs
            if source in written and name in dates and written[source].is_before(dates[name])
        ],
    }


def _warnings(flaws: dict[str, list[list[str]]]) -> list[str]:
    return [
        *(
            f"{cause} is said to lead to {effect}, which began before it."
            for cause, effect in flaws["backward"]
        ),
        *(
            f"A chain is broken: no causes lead from {first} to {second}."
            for first, second in flaws["broken"]
        ),
        *(f"The causes go in a circle: {round_trip(each)}." for each in flaws["cycles"]),
        *(
            f"{source} is older than {name}, which it is said to know."
            for source, name in flaws["anachronisms"]
        ),
    ]


def _findings(result: dict[str, Any], *, has_sources: bool) -> list[str]:
    findings = []
    if len(chain := result["longest_chain"]) > 1:
        findings.append(f"The longest causal chain is {' → '.join(chain)}.")
    for grade in dict.fromkeys(result["attestation"].values() if has_sources else ()):
        names = [name for name, each in result["attestation"].items() if each == grade]
        findings.append(f"{grade.capitalize()}: {listed(names)}.")
    return findings + [
        f"{' → '.join(each['kinds'])} occurs {len(each['from'])} times, "
        f"on average {each['years_apart']:g} years apart."
        for each in result["patterns"]
    ]


def _tables(events: list[Event], result: dict[str, Any]) -> list[Table]:
    rows = [
        [
            f"{each.date}" if each.until is None else f"{each.date} to {each.until}",
            each.name,
            ", ".join(each.actors),
            ", ".join(period for period, names in result["periods"].items() if each.name in names),
            result["attestation"][each.name],
        ]
        for each in events
    ]
    return [
        Table(title="Events", header=["Date", "Event", "Actors", "Period", "Attestation"], rows=rows),
        Table(
            title="Sources",
            header=["Source", "Claims", "Corroborated", "Contradicted", "With a stake", "Reliability"],
            rows=[[name, *record.values()] for name, record in result["sources"].items()],
        ),
    ]


def _diagrams(times: Times, periods: Times, causes: Graph, backward: list[list[str]]) -> list[Diagram]:
    bars = [
        Node(
            id=f"{group} {name}",
            label=label(name),
            group=group,
            start=each.lasts[name].start,
            end=each.lasts[name].end,
        )
        for group, each in (("Periods", periods), ("Events", times))
        for name in each.order
    ]
    timeline = Diagram(title="Timeline", kind="timeline", unit="year", nodes=bars)
    edges = [
        Edge(source=cause, target=effect, tone="bad" if [cause, effect] in backward else "plain")
        for cause, effect in causes.edges
    ]
    nodes = [
        Node(id=name, label=label(name))
        for name in times.order
        if causes.parents(name) or causes.children(name)
    ]
    return [timeline, Diagram(title="Causes", nodes=nodes, edges=edges)] if edges else [timeline]


MODES = (
    Mode(
        name="historical",
        title="History",
        about="Orders events, grades sources by corroboration and bias, and finds faults and patterns.",
        input=History,
        solve=solve,
        example={
            "events": [
                {"name": "Drought", "date": "1811", "until": "1812", "sources": ["Parish book", "Letter"]},
                {
                    "name": "Riot",
                    "date": "1813-05",
                    "actors": ["Mayor"],
                    "causes": ["Drought"],
                    "sources": ["Letter"],
                },
                {"name": "Grain law", "date": "1815", "actors": ["Mayor"], "causes": ["Riot"]},
            ],
            "sources": [{"name": "Parish book"}, {"name": "Letter", "bias": ["Mayor"]}],
        },
    ),
)
