"""The way back to whoever is waiting for a call. Calls overlap, so each task knows its own."""

from contextvars import ContextVar
from dataclasses import dataclass
from typing import Protocol

from deepthink.engine.progress import Progress
from deepthink.engine.prompts import Message


@dataclass(frozen=True)
class Sample:
    """What the host's model is asked."""

    messages: list[Message]
    max_tokens: int
    temperature: float | None
    stop: list[str] | None


@dataclass(frozen=True)
class Sampled:
    text: str
    model: str
    cut_off: bool


class Caller(Protocol):
    """`samples` counts the calls of the host's model that were made for it."""

    samples: int

    def report(self, progress: Progress) -> None: ...

    async def sample(self, sample: Sample) -> Sampled:
        """Raises `ModelError` if the host cannot or will not answer."""


CALLER: ContextVar[Caller | None] = ContextVar("caller", default=None)


def report(progress: Progress) -> None:
    if caller := CALLER.get():
        caller.report(progress)
