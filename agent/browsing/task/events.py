"""The events of a task. Its result, its resumption and a routine made from it all rest on these."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from deepthink.agent.browsing.task.options import TaskOptions
from deepthink.browser.view import Element
from deepthink.engine.evidence.archive import Span
from deepthink.engine.evidence.observations import Observation
from deepthink.engine.runs.events import Payload

Chooser = Literal["model", "code", "plan"]

REF_ARGUMENTS = ("ref", "to")


class Landmark(BaseModel):
    """An element as a person would describe it, so that it can be found again when its ref is gone."""

    model_config = ConfigDict(frozen=True)

    role: str
    name: str
    context: str = ""
    kind: str = ""
    hint: str = ""
    url: str | None = None
    secret: bool = False

    @classmethod
    def of(cls, element: Element) -> "Landmark":
        return cls.model_validate(element, from_attributes=True)


class Move(BaseModel):
    """An action on the page at `url`. `landmarks` describe the arguments that are refs, by their names."""

    model_config = ConfigDict(frozen=True)

    action: str
    arguments: dict[str, Any] = {}
    landmarks: dict[str, Landmark] = {}
    url: str = ""


class Began(Payload):
    """The options hold what was settled for those left open. `plan` is a routine's moves, to follow."""

    type = "task.began"

    options: TaskOptions
    routine: str | None = None
    plan: list[Move] = Field(default_factory=list)


class StepTaken(Payload, Move):
    """`planned` is the move's place in the plan, and `reason` is the model's own, which is not checked."""

    type = "task.step"

    number: int
    ok: bool
    text: str
    observed: tuple[Observation, ...] = ()
    by: Chooser
    planned: int | None = None
    reason: str = ""
    seconds: float


class Noticed(Payload):
    """What happened between steps, such as a late failure or a download."""

    type = "task.noticed"

    observed: tuple[Observation, ...]


class Told(Payload):
    """The user's own words: a steer, or the reply to a question."""

    type = "task.told"

    text: str


class Asked(Payload):
    type = "task.asked"

    question: str


class TakenOver(Payload):
    type = "task.taken_over"


class Noted(Payload):
    """One cell of the task's table. `quote` is the text at `span`, and holds `value`."""

    type = "task.noted"

    row: str
    column: str
    value: str
    quote: str
    span: Span
    url: str


class Suspended(Payload):
    """The browser closed before the task's end. `move` was under way, and the last of `tabs` was in front."""

    type = "task.suspended"

    move: Move | None
    planned: int | None = None
    tabs: list[str]
    private: bool = False


class Resumed(Payload):
    type = "task.resumed"

    options: TaskOptions


class Evidence(BaseModel):
    """`kind` is "quote", or an observation's. Only a quote has a `span`."""

    model_config = ConfigDict(frozen=True)

    kind: str
    text: str
    url: str | None = None
    span: Span | None = None


class Finished(Payload):
    """`answer` is the model's. Code decides whether it is `confirmed`, and if not, gives its `doubt`."""

    type = "task.finished"

    answer: str
    confirmed: bool
    evidence: list[Evidence] = Field(default_factory=list)
    doubt: str | None = None
