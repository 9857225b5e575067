"""The typed events of a run, and the envelope in which they are stored and exported."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, ClassVar, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from deepthink.engine.errors import Cause, DeepthinkError
from deepthink.engine.runs.budget import Budget, Usage
from deepthink.engine.runs.stored import leniently

T = TypeVar("T")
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

    @classmethod
    def of(cls, run: str, payload: Payload) -> "Event":
        """It gets its `seq` when it is stored."""
        data = payload.model_dump(mode="json")
        return cls(
            run=run, seq=0, time=datetime.now(UTC), type=payload.type, version=payload.version, data=data
        )

    def payload(self, *kinds: "Kind") -> Payload | None:
        """The data as whichever of `kinds` it is. Readers skip the types and values that they do not know."""
        for kind in kinds:
            if (kind.type, kind.version) == (self.type, self.version):
                try:
                    return leniently(kind.model_validate, self.data)
                except ValidationError:
                    logging.getLogger(__name__).warning(
                        "Event %s of run %s cannot be read by this version, and is skipped.",
                        self.seq,
                        self.run,
                    )
        return None


Kind = type[Payload]
Listener = Callable[[Event], None]


@dataclass(frozen=True)
class Streamed:
    """A live signal, never stored: more text from the call at `path`.

    An `answer` is only ever appended to. A `draft` may yet be changed or dropped.
    """

    path: str
    kind: Literal["answer", "draft", "thinking"]
    text: str


def tell(listeners: Iterable[Callable[[T], object]], news: T) -> None:
    """A listener that fails is logged, and costs neither the run nor the other listeners anything."""
    for listener in list(listeners):
        try:
            listener(news)
        except Exception:
            logging.getLogger(__name__).exception(
                "A listener failed on %s", getattr(news, "type", "a signal")
            )


class UsedModel(BaseModel):
    """`name` is None where the server's first model was taken."""

    model_config = ConfigDict(frozen=True)

    provider: str
    name: str | None
    base_url: str | None

    def may_be(self, other: "UsedModel") -> bool:
        """A server may have moved, so its address does not count."""
        return self.provider == other.provider and (
            self.name == other.name or None in (self.name, other.name)
        )

    def __str__(self) -> str:
        return f"{self.provider}:{self.name}" if self.name else self.provider


class RunStarted(Payload):
    type = "run.started"

    kind: str
    title: str
    budget: Budget
    parent: str | None = None
    model: UsedModel | None = None


class RunResumed(Payload):
    type = "run.resumed"

    budget: Budget
    model: UsedModel | None = None


class StatusChanged(Payload):
    type = "run.status"

    status: Status
    error: str | None = None
    cause: Cause | None = None

    @classmethod
    def of(cls, status: Status, failure: DeepthinkError | None) -> "StatusChanged":
        return cls(status=status, error=str(failure), cause=failure.cause) if failure else cls(status=status)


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
