"""The events of an exploration. They are all that its journal entry is written from."""

from typing import Any, Literal

from pydantic import Field

from deepthink.engine.evidence.archive import Span
from deepthink.engine.evidence.support import Check
from deepthink.engine.runs.events import Payload

Mood = Literal["curious", "absorbed", "delighted", "restless", "frustrated"]


class Began(Payload):
    type = "explore.began"

    topic: str | None
    start: str | None
    language: str
    policy: Literal["guided", "open"]
    seed: int


class Focused(Payload):
    """`step` counts the steps taken before it. `text` is first-person; `interest` is what is looked for."""

    type = "explore.focused"

    step: int
    text: str
    interest: str
    keywords: list[str]
    question: str | None = None


class Toured(Payload):
    """No search service answered, so the manual is explored in place of the topic."""

    type = "explore.toured"


class Steered(Payload):
    type = "explore.steered"

    text: str


class Remarked(Payload):
    """Something between steps: a nudge, a broken repeat, a wait for the network, a takeover."""

    type = "explore.remarked"

    text: str


class StepTaken(Payload):
    type = "explore.step"

    number: int
    action: str
    arguments: dict[str, Any]
    ok: bool
    text: str
    mood: Mood
    seconds: float


class PageRead(Payload):
    """`link` still opens after the run, `text` is a hash in the archive, and `parent` linked here."""

    type = "explore.page"

    step: int
    url: str
    link: str
    title: str
    text: str
    parent: str | None


class Discovered(Payload):
    """`link` opens at the quoted line, and `check` says how the note was held to the quote."""

    type = "explore.discovery"

    step: int
    number: int
    note: str
    quote: str
    span: Span
    check: Check
    relevance: float
    url: str
    link: str
    title: str
    picture: str | None


class Concluded(Payload):
    """`best` is the number of the discovery that the model would keep."""

    type = "explore.concluded"

    best: int | None = None
    title: str | None = None
    questions: list[str] = Field(default_factory=list)


class LeftUnread(Payload):
    """The most promising links that there was no time for."""

    type = "explore.unread"

    labels: list[str]


class EntryWritten(Payload):
    """`hash` is of the file as written, so that a draft which the user has edited is never overwritten."""

    type = "journal.written"

    path: str
    hash: str
