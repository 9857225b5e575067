"""An analogy as a mapping between two sets of things, which should keep the relations among them."""

from collections import Counter
from collections.abc import Iterable, Mapping

from pydantic import Field

from deepthink.engine.modes.diagram import Diagram, Edge, Node
from deepthink.engine.modes.mode import Mode, ModeInput, Part, Solution, Table, wrong
from deepthink.engine.modes.solving.fields import Name, known
from deepthink.engine.modes.solving.wording import label, listed
from deepthink.engine.text import counted

_MOST_SEARCHED = 8

# A relation's name, then the things that it holds between.
_Fact = tuple[str, ...]


class Relation(Part):
    name: Name
    between: list[Name] = Field(min_length=1, max_length=4, description="The things, in order.")
    holds: bool = Field(True, description="False states that the relation is known not to hold.")


class Analogy(ModeInput):
    source: list[Relation] = Field(min_length=1, max_length=60, description="The familiar case.")
    target: list[Relation] = Field(min_length=1, max_length=60, description="The case to be understood.")
    mapping: dict[Name, Name] = Field(
        {},
        description="From things of the source to things of the target. "
        f"Without it, the best is searched for, among at most {_MOST_SEARCHED} things a side.",
    )
    same: dict[Name, Name] = Field({}, description="Relations of the source that the target calls otherwise.")


class _Cases:
    def __init__(self, given: Analogy) -> None:
        self.source, self.target = _facts("source", given.source), _facts("target", given.target)
        self.things, self.counterparts = _things(self.source), _things(self.target)
        self._same = given.same
        known("same", given.same, {each.name: None for each in given.source}, "relations of the source")
        known("mapping", given.mapping, self.things, "things of the source")
        known("mapping", given.mapping.values(), self.counterparts, "things of the target")

    def image(self, fact: _Fact, mapping: Mapping[str, str]) -> _Fact | None:
        name, *things = fact
        if not all(each in mapping for each in things):
            return None
        return (self._same.get(name, name), *(mapping[each] for each in things))

    def fate(self, fact: _Fact, mapping: Mapping[str, str]) -> str:
        if (image := self.image(fact, mapping)) is None:
            return "unmapped"
        if image not in self.target:
            return "inferred"
        return "preserved" if self.target[image] == self.source[fact] else "broken"

    def best(self) -> dict[str, str]:
        """One to one, with the most relations preserved less those broken. No pair is there without cause."""
        # A fact is settled once the last of its things has been placed.
        settled = [
            [fact for fact in self.source if max(map(self.things.index, fact[1:])) == place]
            for place in range(len(self.things))
        ]
        kinds = {(fact[0], len(fact), holds) for fact, holds in self.target.items()}
        hopeful = [
            sum((self._same.get(fact[0], fact[0]), len(fact), self.source[fact]) in kinds for fact in facts)
            for facts in settled
        ]
        suits = [self._suits(thing) for thing in self.things]
        best: tuple[tuple[int, int], dict[str, str]] = (0, 0), {}

        def extend(mapping: dict[str, str], place: int, score: int) -> None:
            nonlocal best
            if (score + sum(hopeful[place:]), -len(mapping)) <= best[0]:
                return
            if place == len(self.things):
                best = (score, -len(mapping)), mapping
                return
            for counterpart in (each for each in suits[place] if each not in mapping.values()):
                larger = mapping | {self.things[place]: counterpart}
                fates = [self.fate(fact, larger) for fact in settled[place]]
                extend(larger, place + 1, score + fates.count("preserved") - fates.count("broken"))
            extend(mapping, place + 1, score)

        extend({}, 0, 0)
        return best[1]

    def _suits(self, thing: str) -> list[str]:
        """The counterparts that play one of its roles."""
        roles = {
            (self._same.get(fact[0], fact[0]), place)
            for fact in self.source
            for place in range(1, len(fact))
            if fact[place] == thing
        }
        playing = {
            fact[place] for fact in self.target for place in range(1, len(fact)) if (fact[0], place) in roles
        }
        return [each for each in self.counterparts if each in playing]


def _facts(field: str, relations: list[Relation]) -> dict[_Fact, bool]:
    facts: dict[_Fact, bool] = {}
    for index, each in enumerate(relations):
        if facts.setdefault((each.name, *each.between), each.holds) != each.holds:
            raise wrong(f"{field}.{index}", "this relation is said both to hold and not to hold")
    return facts


def _things(facts: Iterable[_Fact]) -> list[str]:
    return list(dict.fromkeys(thing for fact in facts for thing in fact[1:]))


def _written(fact: _Fact | None, holds: bool) -> str:
    return f"{'' if holds else 'not '}{fact[0]}({', '.join(fact[1:])})" if fact else ""


def solve(given: Analogy) -> Solution:
    cases = _Cases(given)
    can_search = max(len(cases.things), len(cases.counterparts)) <= _MOST_SEARCHED
    if not (given.mapping or can_search):
        raise wrong("mapping", f"it is needed where a side has over {_MOST_SEARCHED} things")
    best = cases.best() if can_search else None
    mapping = given.mapping or best or {}
    rows = [
        (_written(fact, holds), _written(cases.image(fact, mapping), holds), cases.fate(fact, mapping))
        for fact, holds in cases.source.items()
    ]
    preserved, broken, inferred = (
        [image for _, image, fate in rows if fate == wanted] for wanted in ("preserved", "broken", "inferred")
    )
    shared = [each for each, count in Counter(mapping.values()).items() if count > 1]
    verdict = (
        f"The mapping preserves {len(preserved)} of {counted(len(rows), 'relation')} "
        f"and breaks {len(broken) or 'none'}."
    )
    findings = [verdict, *(f"By analogy, and untested: {each}." for each in inferred if preserved)]
    if best and not shared and _worth(cases, best) > _worth(cases, mapping):
        findings.append(f"A better mapping is {listed([f'{old} → {new}' for old, new in best.items()])}.")
    return Solution(
        result={
            "mapping": mapping,
            "mapping_consistent": not (shared or broken),
            "one_to_one": not shared,
            "preserved": preserved,
            "broken": broken,
            "inferences": inferred,
            "unmapped": [each for each in cases.things if each not in mapping],
            "best_mapping": best,
        },
        summary=f"{verdict} It suggests {counted(len(inferred), 'more relation')}, which code cannot test.",
        findings=findings,
        warnings=[f"More than one thing is mapped to {each}." for each in shared]
        + [f"The analogy gives {each}, which the target denies." for each in broken],
        tables=[Table(title="Relations", header=["In the source", "In the target", "Outcome"], rows=rows)],
        diagrams=[_diagram(cases, mapping)],
    )


def _worth(cases: _Cases, mapping: Mapping[str, str]) -> int:
    fates = [cases.fate(fact, mapping) for fact in cases.source]
    return fates.count("preserved") - fates.count("broken")


def _diagram(cases: _Cases, mapping: Mapping[str, str]) -> Diagram:
    sides = {"source": cases.things, "target": cases.counterparts}
    nodes = [
        Node(id=f"{side} {each}", label=label(each), group=side) for side in sides for each in sides[side]
    ]
    edges = [
        Edge(source=f"source {old}", target=f"target {new}", tone="accent") for old, new in mapping.items()
    ]
    return Diagram(title="What corresponds to what", direction="right", nodes=nodes, edges=edges)


MODES = (
    Mode(
        name="analogical",
        title="Analogy",
        about="Checks that a mapping keeps relations, finds the best one, and lists what it suggests.",
        input=Analogy,
        solve=solve,
        example={
            "source": [
                {"name": "drives", "between": ["pump", "water"]},
                {"name": "flows through", "between": ["water", "pipe"]},
                {"name": "resists", "between": ["pipe", "water"]},
            ],
            "target": [
                {"name": "drives", "between": ["battery", "charge"]},
                {"name": "flows through", "between": ["charge", "wire"]},
            ],
            "mapping": {"pump": "battery", "water": "charge", "pipe": "wire"},
        },
    ),
)
