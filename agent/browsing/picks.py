"""A model's choice among a few numbered options, which both guided policies ask for."""

from functools import cache
from typing import Any, Literal

from pydantic import BaseModel, create_model, field_validator


class Pick(BaseModel):
    choice: int

    @field_validator("choice", mode="before")
    @classmethod
    def _number(cls, value: object) -> object:
        return int(value) if isinstance(value, str) and value.strip().isdecimal() else value


@cache
def pick_among(count: int) -> type[Pick]:
    """The options are numbered from 1."""
    numbers: Any = Literal[tuple(range(1, count + 1))]
    return create_model("Pick", __base__=Pick, choice=(numbers, ...))
