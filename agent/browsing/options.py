"""What the user may ask of any run in the browser."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from deepthink.engine.errors import InputError
from deepthink.engine.language import checked_code
from deepthink.engine.settings import Pace, PolicyName, first_problem


class OutingOptions(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    steps: Annotated[int, Field(ge=1)] | None = None
    pace: Pace | None = None
    policy: PolicyName | None = None
    allow: tuple[str, ...] = ()
    language: str | None = None
    max_calls: Annotated[int, Field(ge=0)] | None = None
    seed: int | None = None

    @classmethod
    def checked(cls, **values: Any) -> Self:
        try:
            return cls(**values)
        except ValidationError as error:
            raise InputError(f"An option is wrong ({first_problem(error)}); correct it.") from None

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """For a run that is resumed. Origins to allow are added to those that it had."""
        return self.checked(**{**dict(self), **changes, "allow": (*self.allow, *changes.get("allow", ()))})

    @field_validator("language")
    @classmethod
    def _code(cls, language: str | None) -> str | None:
        return checked_code(language) if language else None
