"""What a conversation is made of."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from deepthink.agent.acting.grant import Grant
from deepthink.engine.errors import Cause
from deepthink.engine.reasoning.deep.options import GROUP_OF
from deepthink.engine.reasoning.events import Checked
from deepthink.engine.reasoning.options import StrategyName
from deepthink.engine.runs.budget import Usage
from deepthink.engine.runs.events import Status
from deepthink.engine.settings import Preset

Stored = TypeVar("Stored", bound=BaseModel)


def with_defaults(model: type[Stored], values: Mapping[str, Any]) -> Stored:
    """A value that this version does not know, such as a later one's strategy, gives way to the default."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        wrong = {problem["loc"][0] for problem in error.errors()}
        return model.model_validate({name: each for name, each in values.items() if name not in wrong})


class Setup(BaseModel):
    """How a conversation's next reply is made. `model` is a label, or None for the usual one.

    `search` holds the options of deep searches that were chosen, by their own names, such as `n`.
    `grant` is remembered while the `agent` is off, and means nothing then.
    """

    model_config = ConfigDict(frozen=True)

    system: str = ""
    preset: Preset = "quick"
    strategy: StrategyName | None = None
    model: str | None = None
    think: bool = False
    search: dict[str, Any] = {}
    agent: bool = False
    grant: Grant = Grant()

    @property
    def searches(self) -> bool:
        return self.strategy in GROUP_OF and not self.agent


class Conversation(BaseModel):
    """`match` is the message that a search found, and `snippet` the words around what it found."""

    id: str
    title: str
    updated: datetime
    setup: Setup
    match: int | None = None
    snippet: str = ""


class Outcome(BaseModel):
    """How a reply ended. `stages` counts the lines of its trace. With `has_work`, its `Work` is shown too."""

    status: Status = "interrupted"
    checked: Checked = "unchecked"
    how: str = ""
    confidence: float | None = None
    thinking: str = ""
    follow_ups: tuple[str, ...] = ()
    notices: list[str] = []
    stages: int = 0
    has_work: bool = False
    model: str = ""
    usage: Usage = Usage()
    seconds: float = 0
    error: str | None = None
    cause: Cause | None = None


@dataclass
class ChatMessage:
    """Not a pydantic model, since thousands are made at once. It is `version` of `versions`, from 1."""

    id: int
    parent: int | None
    role: Literal["user", "assistant"]
    text: str
    created: str
    run: str | None = None
    stored_outcome: str | None = None
    run_status: Status | None = None
    images: int = 0
    version: int = 1
    versions: int = 1
    rating: bool | None = None
    stored_documents: str | None = None

    @property
    def documents(self) -> list[str]:
        """The names of those that are attached."""
        return (self.stored_documents or "").splitlines()

    @cached_property
    def outcome(self) -> Outcome | None:
        """None for the user's. A reply that never ended has only the status of its run."""
        if self.role == "user":
            return None
        if self.stored_outcome:
            return with_defaults(Outcome, json.loads(self.stored_outcome))
        return Outcome(status=self.run_status or "interrupted")
