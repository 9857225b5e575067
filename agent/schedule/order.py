"""What the user asks of a schedule: a job, its times and its budget."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from deepthink.agent.schedule.timing import Timing, local_zone
from deepthink.engine.errors import InputError
from deepthink.engine.options import ON_ONE_LINE, RunOptions

Kind = Literal["explore", "research", "routine", "watch", "digest"]

USUAL_MINUTES = 30

# What each kind takes, beside what all do.
TAKEN: dict[Kind, set[str]] = {
    "explore": {"subject", "surprise", "start", "allow", "steps", "max_calls", "max_cost"},
    "research": {"subject", "urls", "files", "search", "allow", "max_calls", "max_cost"},
    "routine": {"subject", "parameters", "allow", "steps", "max_calls", "max_cost"},
    "watch": {"subject", "urls", "allow"},
    "digest": set(),
}
LIMITS = ("minutes", "steps", "max_calls", "max_cost")
# Not what it reads, since a watch's baseline and a schedule's history belong to that.
EDITABLE = ("subject", "when", "zone", *LIMITS)


class Order(RunOptions):
    """`subject` is a topic, a question or a routine's name. It holds nothing that could approve anything."""

    kind: Kind
    when: Annotated[str, ON_ONE_LINE]
    zone: str = Field(default_factory=local_zone)
    subject: Annotated[str, Field(max_length=2000), ON_ONE_LINE] = ""
    surprise: bool = False
    start: str | None = None
    urls: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    search: bool = True
    parameters: dict[str, str] = Field(default={})
    allow: tuple[str, ...] = ()
    steps: Annotated[int, Field(ge=1)] | None = None
    minutes: Annotated[float, Field(gt=0, le=24 * 60, allow_inf_nan=False)] = USUAL_MINUTES
    max_cost: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        others = set().union(*TAKEN.values()) - TAKEN[self.kind]
        if unfit := self.model_dump(include=others, exclude_defaults=True):
            raise ValueError(f"{next(iter(unfit))} means nothing to a schedule of the kind {self.kind}")
        if self.kind == "watch" and len(self.urls) != 1:
            raise ValueError("a watch needs the address of exactly one page")
        if self.kind in ("research", "routine") and not self.subject:
            raise ValueError(
                "a report needs a question" if self.kind == "research" else "no routine is named"
            )
        if self.surprise and self.subject:
            raise ValueError("a surprise chooses its own topic")
        return self

    def edited(self, changes: Mapping[str, Any]) -> Self:
        """A value of None brings the usual one back."""
        if fixed := [name for name in changes if name not in EDITABLE]:
            raise InputError(f"A schedule's {fixed[0]} cannot be changed; remove it, and add another.")
        values = {**dict(self), **changes}
        return self.checked(**{name: value for name, value in values.items() if value is not None})

    @property
    def timing(self) -> Timing:
        return Timing.of(self.when, self.zone)

    @property
    def title(self) -> str:
        if self.kind == "watch":
            return self.subject or self.urls[0]
        if self.kind == "digest":
            return "Weekly digest"
        return "Surprise me" if self.surprise else self.subject or self.start or "Free exploration"
