"""Where a notebook stands, told by code from its thoughts."""

from pydantic import BaseModel

from deepthink.agent.notebooks.notebook import Notebook, Place
from deepthink.engine.text import counted, one_line, shorten

_STATED = " (A model stated the input.)"


class Point(BaseModel):
    thought: int
    text: str


class Summary(BaseModel):
    """`results` and `warnings` are of the thoughts that stand. `ends` has each branch's last thought.

    A `stale` thought builds on one that was revised after it was written.
    """

    thoughts: int
    revisions: int
    modes: list[str]
    results: list[Point]
    warnings: list[Point]
    stale: list[int]
    ends: dict[str, Point]

    @classmethod
    def of(cls, notebook: Notebook) -> "Summary":
        solved = [each for each in notebook.standing if each.solution and each.by != "template"]
        revised, stale = notebook.revised, set[int]()
        for each in notebook.thoughts:
            if any(earlier in stale or revised.get(earlier, 0) > each.number for earlier in each.basis):
                stale.add(each.number)
        tips = {name: notebook.joint(Place(branch=name))[1] for name in notebook.branches}
        return cls(
            thoughts=len(notebook.thoughts),
            revisions=len(revised),
            modes=notebook.modes,
            results=[
                Point(thought=each.number, text=each.gist + _STATED * (each.by == "model")) for each in solved
            ],
            warnings=[Point(thought=each.number, text=text) for each in solved for text in each.warnings],
            stale=sorted(stale - revised.keys()),
            ends={
                name: Point(thought=tip, text=notebook.thought(tip).gist) for name, tip in tips.items() if tip
            },
        )

    @property
    def lead(self) -> str:
        counts = [
            counted(self.thoughts, "thought"),
            counted(self.revisions, "revision") * bool(self.revisions),
        ]
        counts += [f"{len(self.ends)} branches"] * (len(self.ends) > 1)
        return ", ".join(filter(None, counts)) + (f". Modes: {', '.join(self.modes)}." if self.modes else ".")

    @property
    def points(self) -> list[str]:
        told = {each.thought for each in self.results}
        stale = ", ".join(map(str, self.stale))
        return [
            *(f"Thought {each.thought}: {one_line(each.text)}" for each in self.results),
            *(
                f"Thought {end.thought} ends {name}: {shorten(one_line(end.text), 200)}"
                for name, end in self.ends.items()
                if end.thought not in told
            ),
            *(f"Warning on thought {each.thought}: {one_line(each.text)}" for each in self.warnings),
            *[f"Built on a thought that has since been revised: {stale}."] * bool(stale),
        ]

    @property
    def text(self) -> str:
        return "\n".join([self.lead, *(f"- {each}" for each in self.points)])
