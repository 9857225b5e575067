"""What the record of any kind of run holds. Each kind adds what its own events tell."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import ClassVar, Self

from deepthink.engine.errors import Cause, DeepthinkError
from deepthink.engine.runs.budget import Budget, Usage
from deepthink.engine.runs.events import (
    Event,
    Kind,
    ModelCalled,
    Notice,
    Payload,
    RunResumed,
    RunStarted,
    Status,
    StatusChanged,
    UsedModel,
)

PAYLOADS: tuple[Kind, ...] = (RunStarted, RunResumed, StatusChanged, Notice, ModelCalled)


@dataclass
class RunRecord:
    payloads: ClassVar[tuple[Kind, ...]] = ()

    run: str
    created: datetime = field(default_factory=lambda: datetime.now(UTC))
    status: Status = "running"
    error: str | None = None
    cause: Cause | None = None
    budget: Budget = field(default_factory=Budget)
    usage: Usage = field(default_factory=Usage)
    model: UsedModel | None = None
    # 1, and one more for each time that it was resumed.
    leg: int = 1
    notices: list[str] = field(default_factory=list)
    # What happened and when, in words, in order.
    log: list[tuple[datetime, str]] = field(default_factory=list)

    @classmethod
    def of(cls, run: str, stored: Iterable[Event]) -> Self:
        record = cls(run)
        for event in stored:
            record.add(event)
        return record

    def add(self, event: Event) -> None:
        if event.seq == 1:
            self.created = event.time
        if payload := event.payload(*self.payloads, *PAYLOADS):
            lines = self._take_common(payload), self._take(payload)
            self.log += [(event.time, line) for line in lines if line]

    def fail(self, failure: DeepthinkError) -> None:
        """For a failure that could not be stored."""
        self._take_common(StatusChanged.of("failed", failure))

    def _take(self, payload: Payload) -> str | None:
        """Take in an event, and give its line for the log if it has one."""
        return None

    def _take_common(self, payload: Payload) -> str | None:
        match payload:
            case RunStarted():
                self.budget, self.model = payload.budget, payload.model
            case RunResumed():
                self.budget, self.model = payload.budget, payload.model
                self.leg += 1
                return "Resumed."
            case StatusChanged():
                self.status, self.error, self.cause = payload.status, payload.error, payload.cause
            case ModelCalled():
                self.usage += payload.usage
                if self.model and self.model.name is None:
                    self.model = self.model.model_copy(update={"name": payload.model})
            case Notice() if payload.text not in self.notices:
                self.notices.append(payload.text)
                return payload.text
        return None
