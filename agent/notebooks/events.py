"""The events of a notebook, and the one that tells a chat turn's part in it."""

from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import Field

from deepthink.engine.modes.diagram import Diagram
from deepthink.engine.modes.mode import Solution
from deepthink.engine.runs.events import Payload

MAIN = "main"

Author = Literal["user", "model", "agent", "template"]


class Thought(Payload):
    """Text, a mode's input with its solution, or both. `by` is who stated the input, or else the text.

    The notebook gives its `number` and its links. One with a `merge` combines the thoughts in `merges`.
    `source` is the run in which it was thought.
    """

    type = "notebook.thought"

    number: int = 0
    text: str = ""
    mode: str | None = None
    input: dict[str, Any] | None = None
    solution: Solution | None = None
    by: Author = "user"
    branch: str = MAIN
    after: int | None = None
    revises: int | None = None
    merge: str | None = None
    merges: tuple[int, ...] = ()
    source: str | None = None
    created: datetime = Field(default_factory=lambda: datetime.now(UTC))

    @property
    def gist(self) -> str:
        return self.solution.summary if self.solution else self.text

    @property
    def warnings(self) -> list[str]:
        """Without those that a merge repeats from its parts, or the one that only repeats `by`."""
        if self.solution is None:
            return []
        parts = self.solution.result.get("modes") if self.merge else None
        repeated = tuple(f"{mode}: " for mode in parts) if isinstance(parts, list) else ()
        if self.by == "model":
            from deepthink.engine.modes.formalising import UNCHECKED

            repeated += (UNCHECKED,)
        return [each for each in self.solution.warnings if not each.startswith(repeated)]

    @property
    def basis(self) -> tuple[int, ...]:
        """The thoughts that it builds on."""
        return self.merges or ((self.after,) if self.after else ())


class Switched(Payload):
    """Thoughts that name no mode are in this one from now on."""

    type = "notebook.mode"

    mode: str
    reason: str = ""


class Tagged(Payload):
    """All the tags that the notebook now has."""

    type = "notebook.tags"

    tags: tuple[str, ...]


class ThoughtThrough(Payload):
    """In a chat turn's run. It has the diagrams, so that the reply keeps them if the notebook is deleted."""

    type = "notebook.used"

    notebook: str
    thoughts: tuple[int, ...]
    diagrams: tuple[Diagram, ...]
