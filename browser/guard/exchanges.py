"""The record of requests and their final answers, on which a report of “sent” rests."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from deepthink.browser.channel import Message
from deepthink.browser.patience import Pulse, excusing
from deepthink.browser.tasks import Tasks
from deepthink.engine.evidence.observations import Observation

_ANSWERED_KINDS = ("Document", "XHR", "Fetch")
_MOST_KEPT = 500
_REDIRECT_SECONDS = 1.0


@dataclass
class Exchange:
    """One request, through all its redirects. `url` is where it went first, and `latest` where it is now."""

    url: str
    latest: str
    method: str
    frame: str
    is_document: bool
    sends: bool
    is_users: bool
    began: float = field(default_factory=time.monotonic)
    ended: float | None = None
    status: int | None = None
    problem: str = ""
    was_dropped: bool = False

    @property
    def failed(self) -> bool:
        return bool(self.problem) or (self.status or 0) >= 400

    def observation(self) -> Observation:
        place = urlsplit(self.url)._replace(query="", fragment="").geturl()[:200]
        request = f"{self.method} {place}"
        if self.ended is None:
            text = f"{request} has had no answer yet."
        elif self.problem:
            text = f"{request} {self.problem}"
        elif self.failed:
            text = f"{request} failed with HTTP {self.status}."
        else:
            text = f"Sent {request} (HTTP {self.status})."
        return Observation(
            kind="sent" if self.sends else "opened",
            ok=self.ended is not None and not self.failed,
            text=text,
            subject=self.url,
            status=self.status,
        )


class Exchanges:
    """`on_end` is told of each as it ends. The other two ask whether the user is deciding, or in control."""

    def __init__(self, tasks: Tasks, pulse: Pulse) -> None:
        self.on_end: Callable[[Exchange], None] = lambda _: None
        self.is_holding: Callable[[], bool] = lambda: False
        self.is_users_turn: Callable[[], bool] = lambda: False
        self._tasks = tasks
        self._pulse = pulse
        self._recent: deque[Exchange] = deque(maxlen=_MOST_KEPT)
        self._open: dict[str, Exchange] = {}

    def since(self, moment: float) -> list[Exchange]:
        return [exchange for exchange in self._recent if exchange.began >= moment]

    def passed(self, event: Message, sends: bool) -> None:
        if event["resourceType"] in _ANSWERED_KINDS:
            self._open[event["requestId"]] = self._exchange_of(event, sends)
            if len(self._open) > _MOST_KEPT:
                del self._open[next(iter(self._open))]

    def refused(self, event: Message, reason: str, sends: bool) -> None:
        exchange = self._exchange_of(event, sends)
        exchange.was_dropped = True
        what = "was redirected, and went no further" if exchange.status else "was not sent"
        self._end(exchange, f"{what}. {reason}")

    def answered(self, event: Message) -> Exchange | None:
        key = event["requestId"]
        if (exchange := self._open.get(key)) is None:
            return None
        if "responseErrorReason" in event:
            self._end(self._open.pop(key), "got no answer: the connection failed.")
            return exchange
        exchange.status = event["responseStatusCode"]
        names = (header["name"].lower() for header in event.get("responseHeaders", []))
        if exchange.status in (301, 302, 303, 307, 308) and "location" in names:
            self._tasks.start(self._await_redirect(key))
        else:
            self._end(self._open.pop(key))
        return exchange

    def abandoned(self, url: str, method: str) -> None:
        """The page gave a request up, or was left before the answer came."""
        for key, exchange in self._open.items():
            if (exchange.latest, exchange.method, exchange.status) == (url, method, None):
                exchange.was_dropped = True
                self._end(self._open.pop(key), "was given up before it had an answer.")
                return

    async def _await_redirect(self, key: str) -> None:
        with excusing(self.is_holding):
            await self._pulse.until(lambda: key not in self._open, _REDIRECT_SECONDS)
        # A script may ask that redirects are not followed.
        if exchange := self._open.pop(key, None):
            self._end(exchange)

    def _exchange_of(self, event: Message, sends: bool) -> Exchange:
        url, method = event["request"]["url"], event["request"]["method"]
        if exchange := self._open.pop(event.get("redirectedRequestId", ""), None):
            exchange.latest = url
            exchange.sends |= sends
            return exchange
        is_document = event["resourceType"] == "Document"
        self._recent.append(
            Exchange(url, url, method, event.get("frameId", ""), is_document, sends, self.is_users_turn())
        )
        return self._recent[-1]

    def _end(self, exchange: Exchange, problem: str = "") -> None:
        exchange.ended, exchange.problem = time.monotonic(), problem
        self.on_end(exchange)
        self._pulse.beat()
