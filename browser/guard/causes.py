"""Whether the agent set a request off, or the page did it by itself."""

import math
import time
from collections import deque
from dataclasses import dataclass, field

from deepthink.browser.guard.bodies import Field, Outgoing, words_of
from deepthink.browser.guard.describing import is_one_time
from deepthink.engine.web.addresses import is_within

# Long enough for the "undo" delay of a mail program.
AFTERMATH_SECONDS = 60.0

_AT_ONCE_SECONDS = 1.0
_POLLING = {"heartbeat", "poll", "polling", "longpoll", "keepalive", "presence"}
_COUNTERS = {"n", "i", "seq", "sequence", "counter", "tick", "cursor", "since", "last", "after", "t", "time"}
_MOST_HABITS = 100

_Shape = tuple[str, str, str, tuple[str, ...]]


@dataclass
class Shown:
    """One document in a tab, and what was done to it.

    `sites` are its own registered domain, and those of the frames in it that got input.
    """

    url: str = ""
    origin: str = ""
    sites: set[str] = field(default_factory=set)
    since: float = field(default_factory=time.monotonic)
    gestures: int = 0
    acted: float = -math.inf
    terms: deque[str] = field(default_factory=lambda: deque(maxlen=200))
    at_search_box: bool = False
    _habits: deque[tuple[_Shape, list[Field]]] = field(default_factory=lambda: deque(maxlen=_MOST_HABITS))

    @property
    def idle_seconds(self) -> float:
        return 0.0 if self.gestures else time.monotonic() - self.acted

    def is_own(self, outgoing: Outgoing) -> bool:
        return is_within(outgoing.origin.host, self.sites)

    def learn(self, outgoing: Outgoing) -> None:
        """The page made this request with nothing done to it."""
        if not outgoing.is_large:
            self._habits.append(_shape_of(outgoing))

    def is_habit(self, outgoing: Outgoing, *, may_guess: bool = True) -> bool:
        """Whether the page is polling: it has asked the same before, but for what always changes."""
        shape, fields = _shape_of(outgoing)
        earlier = [known for other, known in self._habits if other == shape]
        if fields in earlier or not may_guess:
            return fields in earlier
        known = [{each.value for each in column} for column in zip(*earlier, strict=True)]
        if earlier and all(map(_fits, fields, known)):
            return True
        says_polling = outgoing.method == "POST" and _POLLING.intersection(words_of(outgoing.path)[-1:])
        return bool(says_polling) and self.idle_seconds > _AT_ONCE_SECONDS


def is_set_off(outgoing: Outgoing, senders: list[Shown], is_typed: bool) -> bool:
    """Whether a write is the agent's doing. `senders` may have made it, the one last acted on first."""
    shown = next((shown for shown in senders if shown.is_own(outgoing)), None)
    if shown is None:
        # Trackers only ever POST, so any other write goes to the page's own backend.
        is_aftermath = any(each.idle_seconds < AFTERMATH_SECONDS for each in senders)
        return is_typed or (is_aftermath and outgoing.method in ("PUT", "PATCH", "DELETE"))
    if outgoing.event["resourceType"] == "CSPViolationReport":
        return False
    if shown.idle_seconds < (math.inf if is_typed else AFTERMATH_SECONDS):
        return not shown.is_habit(outgoing, may_guess=not is_typed)
    shown.learn(outgoing)
    return False


def _shape_of(outgoing: Outgoing) -> tuple[_Shape, list[Field]]:
    fields = [each for each in outgoing.fields if not is_one_time(each)]
    return (outgoing.method, str(outgoing.origin), outgoing.path, tuple(each.name for each in fields)), fields


def _fits(given: Field, known: set[str]) -> bool:
    if given.value in known or (given.words and _COUNTERS.issuperset(given.words)):
        return True
    # A number that has kept changing is a count. Words that change may name what is to be done.
    return len(known) > 2 and all(value.replace(".", "").isdigit() for value in (*known, given.value))
