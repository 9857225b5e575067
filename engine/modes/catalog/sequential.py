"""Numbered steps, some of which revise earlier ones or branch off from them."""

from pydantic import Field

from deepthink.engine.modes.diagram import Diagram, Edge, Node, Tone
from deepthink.engine.modes.mode import Mode, ModeInput, Part, Solution, Table, wrong
from deepthink.engine.modes.solving.fields import Name, Text
from deepthink.engine.modes.solving.graphs import Graph
from deepthink.engine.modes.solving.wording import label, listed, structure_only
from deepthink.engine.text import counted

_TONES: dict[str, Tone] = {"revised": "muted", "stale": "bad", "current": "plain"}


class Step(Part):
    text: Text
    revises: int | None = Field(None, ge=1, description="The number of an earlier step that this replaces.")
    branch: Name | None = Field(None, description="Its branch. By default, that of the step before.")
    branches_from: int | None = Field(None, ge=1, description="The earlier step that a new branch leaves.")
    concludes: bool = False


class Steps(ModeInput):
    steps: list[Step] = Field(min_length=1, max_length=200, description="They are numbered from 1.")


class _Lines:
    """Each step follows one other. A revision takes the place of the step that it revises."""

    def __init__(self, steps: list[Step]) -> None:
        self.follows: dict[int, int | None] = {}
        self.branch: dict[int, str] = {}
        self.revised_by: dict[int, int] = {}
        self._tips: dict[str, int] = {}
        for number, step in enumerate(steps, 1):
            _check(number, step)
            if step.revises:
                self._revise(number, self.latest(step.revises))
            else:
                self._add(number, step)
        self.stale = self._stale()

    def latest(self, number: int) -> int:
        while number in self.revised_by:
            number = self.revised_by[number]
        return number

    def state(self, number: int) -> str:
        return "revised" if number in self.revised_by else "stale" if number in self.stale else "current"

    def lines(self) -> dict[str, list[int]]:
        return {branch: self._line(self.latest(tip)) for branch, tip in self._tips.items()}

    def _line(self, tip: int) -> list[int]:
        line = [tip]
        while before := self.follows[line[-1]]:
            line.append(self.latest(before))
        return line[::-1]

    def _revise(self, number: int, old: int) -> None:
        self.revised_by[old] = number
        self.branch[number] = self.branch[old]
        self.follows[number] = (before := self.follows[old]) and self.latest(before)

    def _add(self, number: int, step: Step) -> None:
        usual = f"from step {number}" if step.branches_from else self.branch.get(number - 1, "main")
        branch = step.branch or usual
        if step.branches_from and branch in self._tips:
            raise wrong(
                f"steps.{number - 1}.branch", f"{branch!r} has begun, so a new branch needs another name"
            )
        before = step.branches_from or self._tips.get(branch, number - 1)
        self.follows[number] = self.latest(before) if before else None
        self.branch[number], self._tips[branch] = branch, number

    def _stale(self) -> list[int]:
        edges = [(str(before), str(number)) for number, before in self.follows.items() if before]
        graph = Graph(map(str, self.follows), edges)
        built_on = {int(each) for old in self.revised_by for each in graph.descendants(str(old))}
        return sorted(built_on - self.revised_by.keys())


def _check(number: int, step: Step) -> None:
    for field, earlier in (("revises", step.revises), ("branches_from", step.branches_from)):
        if earlier and earlier >= number:
            raise wrong(f"steps.{number - 1}.{field}", f"step {number} can only refer to a step before it")
    if step.revises and step.branches_from:
        raise wrong(f"steps.{number - 1}.revises", "a step either revises or branches")


def solve(given: Steps) -> Solution:
    steps, work = dict(enumerate(given.steps, 1)), _Lines(given.steps)
    lines = work.lines()
    conclusions = [number for number in steps if steps[number].concludes and work.state(number) == "current"]
    still_open = [branch for branch, line in lines.items() if line[-1] not in conclusions]
    counts = [
        counted(len(steps), "step"),
        counted(len(work.revised_by), "revision"),
        counted(len(lines), "branch", "branches"),
    ]
    rows = [[number, work.branch[number], step.text, work.state(number)] for number, step in steps.items()]
    return Solution(
        result={
            "lines": lines,
            "revised": sorted(work.revised_by),
            "stale": work.stale,
            "conclusions": conclusions,
            "open_branches": still_open,
        },
        summary=f"{listed(counts)}. {structure_only('whether a step follows from the one before')}",
        computed=False,
        findings=[f"Step {new} replaces step {old}." for old, new in work.revised_by.items()]
        + [f"The branch “{branch}” has reached no conclusion." for branch in still_open],
        warnings=[f"Step {number} builds on a step that was revised since." for number in work.stale],
        tables=[Table(title="Steps", header=["Step", "Branch", "Text", "State"], rows=rows)],
        diagrams=[_diagram(steps, work, conclusions)],
    )


def _diagram(steps: dict[int, Step], work: _Lines, conclusions: list[int]) -> Diagram:
    nodes = [
        Node(
            id=str(number),
            label=label(f"{number}. {step.text}"),
            tone="good" if number in conclusions else _TONES[work.state(number)],
        )
        for number, step in steps.items()
    ]
    edges = [
        Edge(
            source=str(before),
            target=str(number),
            label=work.branch[number] if work.branch[number] != work.branch[before] else "",
        )
        for number, before in work.follows.items()
        if before
    ]
    edges += [
        Edge(source=str(old), target=str(new), label="revised as", dashed=True)
        for old, new in work.revised_by.items()
    ]
    return Diagram(title="Steps", nodes=nodes, edges=edges)


MODES = (
    Mode(
        name="sequential",
        title="Step by step",
        about="Follows steps through revisions and branches, and finds those built on a step since revised.",
        input=Steps,
        solve=solve,
        example={
            "steps": [
                {"text": "The page takes four seconds to load."},
                {"text": "The pictures are too large."},
                {"text": "The profile shows that one query takes most of the time.", "revises": 2},
                {"text": "Add an index for that query.", "concludes": True},
                {"text": "Cache the page instead.", "branch": "cache", "branches_from": 3},
            ]
        },
    ),
)
