"""A notebook as its events tell it, and where in it a new thought belongs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal, Self

from pydantic import BaseModel, Field

from deepthink.agent.notebooks.events import MAIN, Switched, Tagged, Thought
from deepthink.engine.errors import InputError
from deepthink.engine.modes.diagram import Diagram, Edge, Node, Tone
from deepthink.engine.modes.mode import Solution
from deepthink.engine.runs.events import Event, RunStarted
from deepthink.engine.text import one_line, shorten

MOST_THOUGHTS = 2000


class Switch(BaseModel):
    """`after` is the number of the last thought before it, or 0."""

    after: int
    mode: str
    reason: str


@dataclass(frozen=True)
class Place:
    """At the end of a `branch`; or in a new one that `forks` from a thought; or in place of one."""

    branch: str | None = None
    forks: int | None = None
    revises: int | None = None


AT_THE_END = Place()


class Notebook(BaseModel):
    """Also the JSON export. `run` is None for one that is only shown, and was never stored."""

    format: Literal[1] = 1
    run: str | None = None
    title: str
    created: datetime = Field(default_factory=lambda: datetime.now(UTC))
    updated: datetime = Field(default_factory=lambda: datetime.now(UTC))
    mode: str | None = None
    tags: tuple[str, ...] = ()
    thoughts: list[Thought] = []
    switches: list[Switch] = []

    @classmethod
    def of(cls, run: str, events: Iterable[Event]) -> Self:
        notebook = cls(run=run, title="")
        for event in events:
            notebook.take(event)
        return notebook

    @classmethod
    def unsaved(cls, title: str, drafts: Sequence[Thought]) -> Self:
        return cls(title=title, thoughts=cls(title=title).placed(drafts))

    def take(self, event: Event) -> None:
        self.updated = event.time
        match payload := event.payload(Thought, Switched, Tagged, RunStarted):
            case RunStarted():
                self.title, self.created = payload.title, event.time
            case Thought():
                self.thoughts.append(payload)
            case Switched():
                self.mode = payload.mode
                self.switches.append(
                    Switch(after=len(self.thoughts), mode=payload.mode, reason=payload.reason)
                )
            case Tagged():
                self.tags = payload.tags

    @property
    def revised(self) -> dict[int, int]:
        """For each thought that was revised, the one that took its place."""
        return {each.revises: each.number for each in self.thoughts if each.revises}

    @property
    def standing(self) -> list[Thought]:
        revised = self.revised
        return [each for each in self.thoughts if each.number not in revised]

    @property
    def modes(self) -> list[str]:
        used = [*(each.mode for each in self.thoughts), *(each.mode for each in self.switches)]
        return list(dict.fromkeys(filter(None, used)))

    @property
    def branches(self) -> list[str]:
        return list(dict.fromkeys([MAIN, *(each.branch for each in self.thoughts)]))

    @property
    def diagrams(self) -> list[Diagram]:
        """Those of the thoughts that stand, and then the map, unless there is only one. Never empty."""
        own = [diagram for each in self.standing if each.solution for diagram in each.solution.diagrams]
        if len(self.thoughts) != 1:
            return [*own, self.map]
        return own or [_findings_of(only) if (only := self.thoughts[0].solution) else self.map]

    @property
    def map(self) -> Diagram:
        revised = self.revised
        nodes = [_node_for(each, is_revised=each.number in revised) for each in self.thoughts]
        edges = [
            Edge(source=str(earlier), target=str(each.number))
            for each in self.thoughts
            for earlier in each.basis
            if not each.revises
        ]
        edges += [
            Edge(source=str(old), target=str(new), label="revised", dashed=True)
            for old, new in revised.items()
        ]
        return Diagram(title="The thoughts", nodes=nodes, edges=edges)

    def thought(self, number: int) -> Thought:
        if not 1 <= number <= len(self.thoughts):
            remedy = f"choose one from 1 to {len(self.thoughts)}" if self.thoughts else "add one first"
            raise InputError(f"The notebook has no thought {number}; {remedy}.")
        return self.thoughts[number - 1]

    def latest(self, number: int) -> int:
        """The version of a thought that stands."""
        revised = self.revised
        while number in revised:
            number = revised[number]
        return number

    def with_its_parts(self, merge: Thought) -> Thought:
        """A merge that has its problem's text, and each part's latest input under the mode's name."""
        parts = [self.thought(self.latest(number)) for number in merge.merges]
        before = self.thought(merge.after) if merge.after else None
        is_problem = before and before.solution is None and before.source == merge.source
        return merge.model_copy(
            update={
                "text": before.text if before and is_problem else "",
                "input": {each.mode: each.input for each in parts},
            }
        )

    def placed(self, drafts: Sequence[Thought], place: Place = AT_THE_END) -> list[Thought]:
        """Numbered and linked. Those that a last draft merges stand side by side, and others in a row."""
        if len(self.thoughts) + len(drafts) > MOST_THOUGHTS:
            raise InputError(f"A notebook holds at most {MOST_THOUGHTS:,} thoughts; start a new one.")
        branch, after = self.joint(place)
        thoughts: list[Thought] = []
        for number, draft in enumerate(drafts, len(self.thoughts) + 1):
            links = {
                "number": number,
                "branch": branch,
                "after": after,
                "revises": None if thoughts else place.revises,
            }
            parts = tuple(each.number for each in thoughts if each.solution and draft.merge)
            mode = None if draft.merge else draft.mode or self.mode
            thoughts.append(draft.model_copy(update=links | {"merges": parts, "mode": mode}))
            if not (drafts[-1].merge and draft.solution):
                after = number
        return thoughts

    def joint(self, place: Place) -> tuple[str, int | None]:
        """The branch of a thought in that place, and the thought that it follows."""
        if place.revises is not None:
            old = self.thought(place.revises)
            if (latest := self.latest(old.number)) != old.number:
                raise InputError(f"Thought {old.number} has been revised already; revise thought {latest}.")
            return old.branch, old.after and self.latest(old.after)
        name = shorten(one_line(place.branch or ""), 60)
        if place.forks is not None:
            if name in self.branches:
                raise InputError(f"There is already a branch “{name}”; add to it, or choose another name.")
            free = (f"branch-{count}" for count in range(1, MOST_THOUGHTS + 1))
            return name or next(each for each in free if each not in self.branches), self.thought(
                place.forks
            ).number
        if (name := name or MAIN) not in self.branches:
            raise InputError(f"There is no branch “{name}”; choose one of {', '.join(self.branches)}.")
        row = [each.number for each in self.thoughts if each.branch == name and not each.revises]
        return name, self.latest(row[-1]) if row else None


def _node_for(thought: Thought, *, is_revised: bool) -> Node:
    solution = thought.solution
    tone: Tone = "plain" if solution is None else "bad" if thought.warnings else "accent"
    return Node(
        id=str(thought.number),
        label=f"{thought.number}. {shorten(one_line(thought.gist), 90)}",
        shape="round" if solution else "box",
        tone="muted" if is_revised else tone,
        group=None if thought.branch == MAIN else thought.branch,
    )


def _findings_of(solution: Solution) -> Diagram:
    """For a mode that draws nothing of its own."""
    nodes = [Node(id="result", label=solution.summary, shape="round", tone="accent")]
    nodes += [
        Node(id=str(at), label=text)
        for at, text in enumerate(solution.findings)
        if text not in solution.summary
    ]
    edges = [Edge(source="result", target=node.id, directed=False) for node in nodes[1:]]
    return Diagram(title="The result", direction="right", nodes=nodes, edges=edges)
