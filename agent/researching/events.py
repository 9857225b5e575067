"""What a research run records."""

from typing import Literal

from deepthink.agent.researching.options import ResearchOptions
from deepthink.agent.researching.report import Form, Frozen, Report
from deepthink.engine.runs.events import Payload
from deepthink.engine.text import counted

Stage = Literal["planning", "searching", "reading", "ranking", "claiming", "writing", "checking", "saving"]
Fate = Literal["kept", "rejected", "copy", "not relevant", "left out", "unreadable"]


class Plan(Frozen):
    """`queries` are the first level's, and none with no search. `seconds` is an estimate of the whole.

    `aspects` are what is looked for in the sources, each by itself.
    """

    form: Form
    queries: list[str]
    seconds: float
    aspects: tuple[str, ...] = ()


class Asked(Payload):
    type = "research.began"

    options: ResearchOptions
    language: str
    policy: Literal["guided", "open"]


class Planned(Payload):
    type = "research.planned"

    plan: Plan


class StageBegan(Payload):
    type = "research.stage"

    stage: Stage


class Searched(Payload):
    """`error` tells a search that failed from one that found nothing."""

    type = "research.searched"

    query: str
    level: int
    results: int
    error: str | None = None

    @property
    def told(self) -> str:
        found = f"{counted(self.results, 'result') if self.results else 'no results'}."
        return f"Searched for “{self.query}”: {self.error or found}"


class Judged(Payload):
    """What became of a source. A later event for the same `url` replaces an earlier one.

    `why` explains any fate but "kept", and `reasons` the `credibility`. `hash` is of the stored text.
    """

    type = "research.source"

    url: str
    title: str
    own: bool
    fate: Fate
    why: str | None = None
    credibility: int | None = None
    reasons: tuple[str, ...] = ()
    hash: str | None = None

    @property
    def told(self) -> str:
        score = "" if self.credibility is None or self.own else f" (credibility {self.credibility})"
        return f"{self.fate.capitalize()}: {self.title}{score}" + (f": {self.why}" if self.why else "")


class Dropped(Payload):
    """A sentence of the model's that its quote did not support."""

    type = "research.dropped"

    text: str
    why: str


class Criticised(Payload):
    """A fault that a reviewer found in a sentence, and what it became. A quote may have taken its place."""

    type = "research.criticised"

    roles: tuple[str, ...]
    sentence: str
    faults: tuple[str, ...]
    repaired: str


class Polished(Payload):
    """The mean style score of the sentences, from 0 to 100, before and after the plain-prose pass."""

    type = "research.polished"

    before: int
    after: int
    rewritten: int


class Problem(Payload):
    type = "research.problem"

    text: str


class Reported(Payload):
    type = "research.reported"

    report: Report
