"""What came of the requests that the gate judged."""

import asyncio
import base64
import time
from dataclasses import dataclass

from deepthink.browser.channel import Channel, Message
from deepthink.browser.guard.files import Body, PdfReader, Shown, is_web_page, show_file
from deepthink.browser.options import BrowserOptions
from deepthink.browser.outcome import PageError
from deepthink.browser.reading import PageKind
from deepthink.browser.tasks import Tasks
from deepthink.engine.errors import DeepthinkError

Verdict = tuple[str, Message]
"""A command of the Fetch domain, with its parameters."""

CONTINUE: Verdict = ("Fetch.continueRequest", {})

_FETCH_SECONDS = 2.0
_NOTHING_FROM_OUTSIDE = "default-src 'none'; style-src 'unsafe-inline'"


@dataclass
class Visit:
    """One request for a tab's document. It is `held` while the wait is Deepthink's and not the site's."""

    url: str
    status: int = 0
    kind: PageKind = "html"
    truncated: bool = False
    held: bool = False
    error: DeepthinkError | None = None


class Traffic:
    def __init__(self, channel: Channel, tasks: Tasks, options: BrowserOptions, read_pdf: PdfReader) -> None:
        # Addresses that claim to be HTML and are not.
        self.mislabelled: set[str] = set()
        self._channel = channel
        self._tasks = tasks
        self._options = options
        self._read_pdf = read_pdf
        self._fetches: dict[str, tuple[str, float]] = {}

    def is_fetching(self, target: str) -> bool:
        """Whether a tab's scripts are waiting for data that they asked for just now."""
        return any(frame == target and due > time.monotonic() for frame, due in self._fetches.values())

    def passed(self, event: Message, *, sends: bool) -> None:
        """A request is on its way. It `sends` if it is a form or a write, and no search, query or beacon."""
        if event["resourceType"] in ("XHR", "Fetch"):
            now = time.monotonic()
            self._fetches = {key: fetch for key, fetch in self._fetches.items() if fetch[1] > now}
            self._fetches[event["requestId"]] = (event.get("frameId", ""), now + _FETCH_SECONDS)

    def refused(self, event: Message, error: DeepthinkError, *, sends: bool) -> None:
        """A request was denied or forbidden, and never left."""

    async def answered(self, event: Message, visit: Visit | None) -> Verdict:
        self._fetches.pop(event["requestId"], None)
        if visit is None or "responseErrorReason" in event:
            return CONTINUE
        visit.status = event["responseStatusCode"]
        headers = {header["name"].lower(): header["value"] for header in event.get("responseHeaders", [])}
        if visit.status in (204, 205):
            raise PageError(f"{visit.url} answered with no page (HTTP {visit.status}); open another one.")
        if visit.status >= 300 or (is_web_page(headers) and visit.url not in self.mislabelled):
            return CONTINUE
        visit.held = True
        stream = await self._channel.send("Fetch.takeResponseBodyAsStream", requestId=event["requestId"])
        try:
            shown = await show_file(visit.url, headers, Body(self._channel, stream["stream"]), self._read_pdf)
        finally:
            self._tasks.start(self._channel.send("IO.close", handle=stream["stream"]))
        visit.kind, visit.truncated = shown.kind, shown.truncated
        return "Fetch.fulfillRequest", await asyncio.to_thread(_fulfilment, event, shown)


def _fulfilment(event: Message, shown: Shown) -> Message:
    headers = {"Content-Type": shown.content_type}
    if shown.kind != "html":
        headers["Content-Security-Policy"] = _NOTHING_FROM_OUTSIDE
    return {
        "responseCode": event["responseStatusCode"],
        "responseHeaders": [{"name": name, "value": value} for name, value in headers.items()],
        "body": base64.b64encode(shown.body).decode(),
    }
