"""What the user asks of a piece of research."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from deepthink.agent.researching.report import Form
from deepthink.agent.researching.stock.question import states_a_valuation
from deepthink.engine.options import Question, RoutedOptions
from deepthink.engine.runs.budget import Budget
from deepthink.engine.settings import PolicyName, StyleName

MOST_QUERIES = 12

Format = Literal["markdown", "plain", "json", "html", "pdf", "bibtex"]


class ResearchOptions(RoutedOptions):
    """What is None comes from settings, or is decided from the question.

    `queries` replace those of the first level. `figures` are inputs of stock mode. `follows` is the run of
    an earlier report, whose sources and question this one builds on.
    """

    question: Question
    files: tuple[str, ...] = ()
    urls: tuple[str, ...] = ()
    search: bool = True
    form: Form | None = None
    style: StyleName | None = None
    queries: Annotated[tuple[str, ...], Field(max_length=MOST_QUERIES)] = ()
    depth: Annotated[int, Field(ge=1, le=3)] = 2
    sources: Annotated[int, Field(ge=1, le=100)] = 20
    credibility: Annotated[int, Field(ge=0, le=100)] | None = None
    academic: bool = False
    trust: tuple[str, ...] = ()
    distrust: tuple[str, ...] = ()
    shipped_lists: bool | None = None
    plain_prose: bool = False
    figures: dict[str, Annotated[float, Field(allow_inf_nan=False)]] = Field(default_factory=dict)
    follows: str | None = None
    policy: PolicyName | None = None
    allow: tuple[str, ...] = ()
    max_cost: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None

    @field_validator("files", "urls", "queries", "trust", "distrust", "allow", mode="before")
    @classmethod
    def _as_texts(cls, given: object) -> object:
        given = [given] if isinstance(given, str | Path) else given
        if not isinstance(given, list | tuple):
            return given
        return list(dict.fromkeys(str(each) for each in given if str(each).strip()))

    @field_validator("urls")
    @classmethod
    def _without_passwords(cls, urls: tuple[str, ...]) -> tuple[str, ...]:
        if any(re.match(r"[^/]*//[^/?#]*:[^/?#]*@", url) for url in urls):
            raise ValueError("an address with a password would be stored, so give that page as a file")
        return urls

    @model_validator(mode="after")
    def _has_sources(self) -> Self:
        if not (self.search or self.files or self.urls or self.follows or self.has_figures):
            raise ValueError("with no search there must be a file or an address to read")
        return self

    @property
    def has_figures(self) -> bool:
        """Whether the user has given inputs for a valuation, as options or in the question."""
        return bool(self.figures) or states_a_valuation(self.question)

    @property
    def budget(self) -> Budget:
        return Budget(calls=self.max_calls, cost=self.max_cost)
