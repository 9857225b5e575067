"""Finding named values on a page by their labels, with no model."""

import re
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

from deepthink.agent.browsing.sight import Page


class Wanted(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: Annotated[str, Field(min_length=1, max_length=200)]
    type: Literal["text", "number", "money", "date"] = "text"

    @model_validator(mode="before")
    @classmethod
    def _named(cls, given: object) -> object:
        return {"name": given} if isinstance(given, str) else given


@dataclass(frozen=True)
class Cut:
    """`quote` is the page's text from `start` to `end`, and holds `value`."""

    value: str
    quote: str
    start: int
    end: int


def extract(page: Page, fields: list[Wanted], language: str, about: str = "") -> dict[str, Cut]:
    found = {}
    for wanted in fields:
        if match := re.search(rf"(?im)^{re.escape(wanted.name)}(?:: *|\n)(.+)$", page.text):
            found[wanted.name] = Cut(match[1], match[0], *match.span())
    return found
