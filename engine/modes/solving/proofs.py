"""A proof as statements that rest on each other: its gaps, its rigour, and what its conclusion assumes.

An inference is checked by a solver where the statement and all that it cites have formulas. This module is
light to import.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from pydantic import Field

from deepthink.engine.modes.diagram import Diagram, Edge, Node, Tone
from deepthink.engine.modes.mode import Part, Solution, Table
from deepthink.engine.modes.solving.fields import Name, distinct, known
from deepthink.engine.modes.solving.graphs import Graph, dangling, round_trip
from deepthink.engine.modes.solving.syntax import Formula, Term, parse
from deepthink.engine.modes.solving.wording import listed
from deepthink.engine.text import shorten

if TYPE_CHECKING:
    from deepthink.engine.modes.solving.algebra import Algebra

_HAND_WAVING = re.compile(
    r"(?i)\b(clearly|obvious(ly)?|trivial(ly)?|evidently|easy to see|left to the reader)\b"
)
# These are sound, but their conclusions do not follow from their premises by logic alone.
_BEYOND_LOGIC = re.compile(r"(?i)induction|generali[sz]|without loss|wlog|witness|existential inst")
_SEVERITIES = ("critical", "major", "minor")
_RIGOUR = {
    "flawed": "The proof is flawed",
    "informal": "The proof is informal",
    "justified": "Each step of the proof cites its grounds, but not every inference was checked",
    "verified": "A solver has checked every inference of the proof",
}
_TONES: dict[bool | None, Tone] = {True: "good", False: "bad", None: "plain"}


class Statement(Part):
    id: Name
    text: str = ""
    formula: Formula | None = Field(None, description="The statement in symbols, so that it can be checked.")
    kind: Literal["derived", "assumption", "supposition", "axiom", "definition", "theorem"] = Field(
        "derived", description="A supposition is made for the sake of argument, and must be discharged."
    )
    rests_on: list[Name] = Field([], max_length=30, description="The ids that it follows from.")
    rule: str = Field("", description="The rule of inference.")
    discharges: list[Name] = Field([], max_length=10, description="Suppositions that end here.")
    contradicts: list[Name] = Field([], max_length=10)


class Gap(NamedTuple):
    severity: str
    statement: str
    problem: str


class Proof:
    """The last statement is the conclusion."""

    def __init__(self, statements: list[Statement], algebra: "Algebra") -> None:
        ids = distinct("proof.*.id", (each.id for each in statements))
        self._all, self._algebra = dict(zip(ids, statements, strict=True)), algebra
        supposed = [each.id for each in statements if each.kind == "supposition"]
        for index, each in enumerate(statements):
            known(f"proof.{index}.discharges.*", each.discharges, supposed, "suppositions")
            known(f"proof.{index}.contradicts.*", each.contradicts, ids, "statements")
        self._fields = {name: f"proof.{index}.formula" for index, name in enumerate(ids)}
        self._terms = {
            each.id: parse(each.formula, self._fields[each.id]) for each in statements if each.formula
        }
        self._graph = Graph.of_needs(
            {each.id: [name for name in each.rests_on if name in ids] for each in statements}
        )
        self._conclusion = ids[-1]
        self._needed = [*self._graph.ancestors(ids[-1]), ids[-1]]
        self._open: dict[str, set[str]] = {}
        for name in self._graph.order():
            inherited = {name}.intersection(supposed).union(
                *(self._open[each] for each in self._graph.parents(name))
            )
            self._open[name] = inherited - set(self._all[name].discharges)
        self._follows = {each.id: self._inference(each) for each in statements if each.kind == "derived"}

    def solution(self) -> Solution:
        contradictions = self._contradictions()
        gaps = [
            *self._whole_gaps(contradictions),
            *(gap for each in self._all.values() for gap in self._gaps(each)),
        ]
        gaps.sort(key=lambda gap: _SEVERITIES.index(gap.severity))
        rigour = self._rigour(gaps)
        assumptions = {
            name: self._graph.path(name, self._conclusion)
            for name in self._needed
            if self._all[name].kind not in ("derived", "supposition")
        }
        result: dict[str, Any] = {
            "rigour": rigour,
            "follows": self._follows,
            "gaps": [gap._asdict() for gap in gaps],
            "assumptions": assumptions,
            "unused": [name for name in self._all if name not in self._needed],
            "cycles": self._graph.cycles(20),
            "contradictions": contradictions,
        }
        worst = f": {gaps[0].statement} {gaps[0].problem}" if rigour in ("flawed", "informal") else ""
        rows: list[Any] = [
            [
                name,
                each.text or each.formula,
                ", ".join(each.rests_on),
                each.rule or each.kind,
                self._follows.get(name),
            ]
            for name, each in self._all.items()
        ]
        tables = [
            Table(title="Statements", header=["Id", "Statement", "From", "By", "Follows"], rows=rows),
            Table(title="Gaps", header=["Severity", "Statement", "Problem"], rows=[[*gap] for gap in gaps]),
        ]
        return Solution(
            result=result,
            summary=f"{_RIGOUR[rigour]}{worst}."
            + f" It takes {listed(list(assumptions))} as given." * bool(assumptions),
            computed=any(each is not None for each in self._follows.values()),
            warnings=[
                f"{gap.statement} {gap.problem} (a {gap.severity} gap)."
                for gap in gaps
                if gap.severity != "minor"
            ],
            tables=tables,
            diagrams=[self._diagram()],
        )

    def _inference(self, statement: Statement) -> bool | None:
        """What was shown under a discharged supposition counts only as “if it, then that”."""
        cited = [statement.id, *statement.rests_on, *statement.discharges]
        if _BEYOND_LOGIC.search(statement.rule) or not all(
            name in self._terms and name in self._open for name in cited
        ):
            return None
        grounds = []
        for name in statement.rests_on:
            term = self._terms[name]
            for supposition in sorted(self._open[name].intersection(statement.discharges)):
                term = Term("->", (self._terms[supposition], term))
            grounds.append((self._fields[name], term))
        return self._algebra.entails(grounds, (self._fields[statement.id], self._terms[statement.id]))

    def _contradictions(self) -> list[list[str]]:
        """Among what the proof asserts outright. Under a supposition, one is the point of the exercise."""
        asserted = [name for name in self._all if not self._open.get(name)]
        told = [
            [name, other] for name in asserted for other in self._all[name].contradicts if other in asserted
        ]
        names = [name for name in asserted if name in self._terms]
        clash = self._algebra.clash([(self._fields[name], self._terms[name]) for name in names])
        found = [names[index] for index in clash]
        # A statement that is false by itself is already a gap.
        is_new = found and not (len(found) == 1 and self._follows.get(found[0]) is False)
        return [list(each) for each in dict.fromkeys(map(tuple, map(sorted, told + [found] * bool(is_new))))]

    def _whole_gaps(self, contradictions: list[list[str]]) -> Iterator[Gap]:
        for cycle in self._graph.cycles(20):
            yield Gap("critical", cycle[0], f"rests on itself, by {round_trip(cycle)}")
        for name, missing in dangling({name: each.rests_on for name, each in self._all.items()}):
            yield Gap("critical", name, f"cites {missing}, which is not in the proof")
        for first, *others in contradictions:
            yield Gap("critical", first, f"contradicts {listed(others) if others else 'itself'}")
        for name in sorted(self._open.get(self._conclusion, ())):
            yield Gap("critical", self._conclusion, f"still rests on the supposition {name}")
        if self._all[self._conclusion].kind not in ("derived", "supposition"):
            yield Gap("major", self._conclusion, "is the conclusion, and is taken as given")

    def _gaps(self, statement: Statement) -> Iterator[Gap]:
        name, follows = statement.id, self._follows.get(statement.id)
        if name not in self._needed:
            yield Gap("minor", name, "is not used for the conclusion")
        if statement.kind != "derived" or follows:
            return
        weight = "major" if name in self._needed else "minor"
        if follows is False:
            yield Gap(
                "critical",
                name,
                f"does not follow from {listed(statement.rests_on)}"
                if statement.rests_on
                else "is not true as it stands",
            )
        elif not statement.rests_on:
            yield Gap(weight, name, "cites nothing")
        elif waved := _HAND_WAVING.search(f"{statement.text} {statement.rule}"):
            yield Gap(weight, name, f"says “{waved[0]}” in place of a reason")
        elif not statement.rule:
            yield Gap(weight, name, "names no rule of inference")

    def _rigour(self, gaps: list[Gap]) -> str:
        severities = {gap.severity for gap in gaps}
        if "critical" in severities:
            return "flawed"
        if "major" in severities:
            return "informal"
        return "verified" if all(self._follows.get(name, True) for name in self._needed) else "justified"

    def _diagram(self) -> Diagram:
        nodes = [
            Node(
                id=name,
                label=shorten(f"{name}: {each.text or each.formula or each.kind}", 70),
                shape="box" if each.kind == "derived" else "round",
                tone=_TONES[self._follows.get(name)] if name in self._needed else "muted",
            )
            for name, each in self._all.items()
        ]
        edges = [Edge(source=ground, target=name) for ground, name in self._graph.edges]
        return Diagram(title="What rests on what", nodes=nodes, edges=edges)
