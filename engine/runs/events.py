"""The typed events of a run, and the envelope in which they are stored and exported."""

import logging
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict

from deepthink.engine.runs.budget import Budget, Usage

Status = Literal["queued", "running", "paused", "needs_approval", "done", "stopped", "interrupted", "failed"]


class Payload(BaseModel):
    """One type of event. Fields may be added, with defaults; any other change needs a new `version`."""

    model_config = ConfigDict(frozen=True)

    type: ClassVar[str]
    version: ClassVar[int] = 1


class Event(BaseModel):
    model_config = ConfigDict(frozen=True)

    run: str
    seq: int
    time: datetime
    type: str
    version: int
    data: dict[str, Any]

    def payload(self, *kinds: "Kind") -> Payload | None:
        """The data as whichever of `kinds` it is. Readers skip the types that they do not know."""
        for kind in kinds:
            if (kind.type, kind.version) == (self.type, self.version):
                return kind.model_validate(self.data)
        return None


Kind = type[Payload]
Listener = Callable[[Event], None]


def tell(listeners: Iterable[Listener], event: Event) -> None:
    """A listener that fails is logged, and costs neither the run nor the other listeners anything."""
    for listener in list(listeners):
        try:
            listener(event)
        except Exception:
            logging.getLogger(__name__).exception("A listener failed on %s", event.type)


class RunStarted(Payload):
    type = "run.started"

    kind: str
    title: str
    budget: Budget
    parent: str | None = None


class StatusChanged(Payload):
    type = "run.status"

    status: Status
    error: str | None = None


class Notice(Payload):
    """Something that the user should know, such as a check that is weaker than usual."""

    type = "run.notice"

    text: str


class ModelCalled(Payload):
    type = "model.called"

    path: str
    model: str
    usage: Usage
    seconds: float
