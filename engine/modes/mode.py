"""What a mode is: a typed input, a function that solves it, and an example."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field, JsonValue, field_validator

from deepthink.engine.errors import DeepthinkError, InputError
from deepthink.engine.modes.diagram import Diagram

if TYPE_CHECKING:
    from deepthink.engine.sandbox.sandbox import Sandbox

_REFUSED = "The input is wrong ("


class Part(BaseModel):
    """A piece of an input. A misspelt field is refused, since it would otherwise change the result unseen."""

    # Built on first use, so that listing the modes does not pay for all their inputs.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, str_max_length=20_000, defer_build=True)


class ModeInput(Part):
    stated: dict[str, JsonValue] = Field(
        {}, description="What you expect for fields of the result. One that disagrees is flagged."
    )


class Table(BaseModel):
    title: str
    header: list[str]
    rows: list[list[str | int | float | bool | None]]


class Solution(BaseModel):
    """`summary` is the result in a sentence or two, and `findings` are short statements that code made.

    Without `computed`, only the structure was checked. `modelica` is the source of a system's model.
    """

    result: dict[str, JsonValue]
    summary: str
    computed: bool = True
    findings: list[str] = []
    warnings: list[str] = []
    tables: list[Table] = []
    diagrams: list[Diagram] = []
    modelica: str | None = None

    @field_validator("tables")
    @classmethod
    def _with_rows(cls, tables: list[Table]) -> list[Table]:
        return [table for table in tables if table.rows]


def wrong(field: str, problem: str) -> InputError:
    """For what validation cannot see. `field` is a dotted path, such as `evidence.0.likelihoods`."""
    return refusal(f"{field}: {problem}", "correct it")


def refusal(fault: str, remedy: str) -> InputError:
    return InputError(f"{_REFUSED}{fault}); {remedy}.")


def fault_in(error: DeepthinkError) -> str:
    """Without the remedy, which is for the user."""
    cause = str(error).rpartition("; ")[0] or str(error)
    return cause.removeprefix(_REFUSED).removesuffix(")") if cause.startswith(_REFUSED) else cause


def within(field: str, error: InputError) -> InputError:
    """For an input that is a `field` of a larger one."""
    return InputError(str(error).replace(_REFUSED, f"{_REFUSED}{field}.", 1))


Given = TypeVar("Given", bound=ModeInput)


@dataclass(frozen=True)
class Mode(Generic[Given]):
    """`solve` runs in a worker, under a deadline, so it imports heavy libraries itself.

    `about` says in one sentence what code works out. `running` is for a mode whose input holds programs: it
    gets the solution and the sandbox, outside the worker, and gives the final solution.
    """

    name: str
    title: str
    about: str
    input: type[Given]
    solve: Callable[[Given], Solution]
    example: dict[str, Any]
    running: Callable[[Given, Solution, "Sandbox"], Awaitable[Solution]] | None = None
