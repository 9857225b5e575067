"""What the user may ask of any run."""

from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, field_validator

from deepthink.engine.errors import InputError
from deepthink.engine.language import checked_code
from deepthink.engine.settings import first_problem
from deepthink.engine.text import one_line

if TYPE_CHECKING:
    from deepthink.engine.core import Deepthink
    from deepthink.engine.models.model import Model

ON_ONE_LINE = BeforeValidator(lambda text: one_line(text) if isinstance(text, str) else text)
Question = Annotated[str, Field(min_length=1, max_length=2000), ON_ONE_LINE]


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    @classmethod
    def checked(cls, **values: Any) -> Self:
        try:
            return cls(**values)
        except ValidationError as error:
            raise InputError(f"An option is wrong ({first_problem(error)}); correct it.") from None


class RunOptions(Options):
    language: str | None = None
    max_calls: Annotated[int, Field(ge=0)] | None = None

    @field_validator("language")
    @classmethod
    def _code(cls, language: str | None) -> str | None:
        return checked_code(language) if language else None


class RoutedOptions(RunOptions):
    """Of a job that is also a tool. `route` names the model that Settings give to that tool."""

    route: str | None = None

    def model_in(self, engine: "Deepthink") -> "Model":
        return engine.model_named(self.route) if self.route else engine.model
