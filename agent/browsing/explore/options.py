"""What the user asks of an exploration."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from deepthink.engine.errors import InputError
from deepthink.engine.language import checked_code
from deepthink.engine.runs.budget import Budget
from deepthink.engine.settings import MOST_TABS, Pace, PolicyName, Settings, first_problem
from deepthink.engine.text import one_line

Count = Annotated[int, Field(ge=1)]


class ExploreOptions(BaseModel):
    """What is None comes from settings. `minutes` alone sets no limit on steps."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    topic: Annotated[str, Field(max_length=500)] | None = None
    start: str | None = None
    steps: Count | None = None
    minutes: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    until_stopped: bool = False
    tabs: Annotated[int, Field(ge=1, le=MOST_TABS)] | None = None
    pace: Pace | None = None
    policy: PolicyName | None = None
    allow: tuple[str, ...] = ()
    language: str | None = None
    max_calls: Annotated[int, Field(ge=0)] | None = None
    seed: int | None = None

    @classmethod
    def checked(cls, **values: Any) -> "ExploreOptions":
        try:
            return cls(**values)
        except ValidationError as error:
            raise InputError(f"An option is wrong ({first_problem(error)}); correct it.") from None

    @field_validator("topic", mode="before")
    @classmethod
    def _one_line(cls, topic: object) -> object:
        return one_line(topic) or None if isinstance(topic, str) else topic

    @field_validator("start", mode="before")
    @classmethod
    def _as_text(cls, start: object) -> object:
        return str(start).strip() or None if isinstance(start, str | Path) else start

    @field_validator("language")
    @classmethod
    def _code(cls, language: str | None) -> str | None:
        return checked_code(language) if language else None

    def budget(self, settings: Settings) -> Budget:
        usual = None if self.minutes or self.until_stopped else settings.explore.steps
        seconds = self.minutes * 60 if self.minutes else None
        return Budget(calls=self.max_calls, steps=self.steps or usual, seconds=seconds)
