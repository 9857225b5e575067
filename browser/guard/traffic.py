"""What came of the requests that the gate judged."""

import asyncio
import base64
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from deepthink.browser.channel import Channel, Message
from deepthink.browser.guard.exchanges import Exchanges
from deepthink.browser.guard.files import Body, PdfReader, Shown, is_for_saving, is_web_page, show_file
from deepthink.browser.options import BrowserOptions
from deepthink.browser.outcome import PageError
from deepthink.browser.patience import Pulse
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
    is_download: bool = False
    error: DeepthinkError | None = None


class Traffic:
    def __init__(self, channel: Channel, tasks: Tasks, options: BrowserOptions, read_pdf: PdfReader) -> None:
        # Addresses that claim to be HTML and are not.
        self.mislabelled: set[str] = set()
        self.pulse = Pulse()
        self.exchanges = Exchanges(tasks, self.pulse)
        # A browser elsewhere would save files on its own machine.
        self.saves_files = options.downloads is not None and options.cdp_url is None
        # When a response was last left to Chromium as an attachment.
        self.latest_download = 0.0
        self._channel = channel
        self._tasks = tasks
        self._read_pdf = read_pdf
        self._wanted: str | None = None

    def is_fetching(self, target: str) -> bool:
        """Whether a tab's scripts are waiting for data that they asked for just now."""
        recent = self.exchanges.since(time.monotonic() - _FETCH_SECONDS)
        return any(one.frame == target and one.ended is None and not one.is_document for one in recent)

    @contextmanager
    def saving(self, url: str) -> Iterator[None]:
        """For this long, what `url` answers is a download, whatever it is."""
        self._wanted = url
        try:
            yield
        finally:
            self._wanted = None

    def passed(self, event: Message, *, sends: bool) -> None:
        """A request is on its way. It `sends` if it is a form or a write, and no search, query or beacon."""
        self.exchanges.passed(event, sends)

    def refused(self, event: Message, error: DeepthinkError, *, sends: bool) -> None:
        """A request was denied or forbidden, and never left."""
        self.exchanges.refused(event, str(error), sends)

    async def answered(self, event: Message, visit: Visit | None) -> Verdict:
        exchange = self.exchanges.answered(event)
        if "responseErrorReason" in event:
            return CONTINUE
        status = event["responseStatusCode"]
        if exchange is not None and exchange.url == self._wanted and exchange.is_document and status < 300:
            return self._as_download(event, visit)
        if visit is None:
            return CONTINUE
        visit.status = status
        headers = {header["name"].lower(): header["value"] for header in event.get("responseHeaders", [])}
        if status in (204, 205):
            if exchange is not None and exchange.sends:
                return CONTINUE
            raise PageError(f"{visit.url} answered with no page (HTTP {status}); open another one.")
        # A link with the download attribute is fetched outside the page, and so has no id there.
        if self.saves_files and status < 300 and (is_for_saving(headers) or "networkId" not in event):
            return self._as_download(event, visit)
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

    def _as_download(self, event: Message, visit: Visit | None) -> Verdict:
        self.latest_download = time.monotonic()
        if visit is not None:
            visit.is_download = True
        headers = {header["name"].lower(): header for header in event.get("responseHeaders", [])}
        disposition = headers.get("content-disposition", {}).get("value", "")
        if disposition.lower().startswith("attachment"):
            return CONTINUE
        value = f"attachment; {disposition.partition(';')[2]}".strip("; ")
        headers["content-disposition"] = {"name": "Content-Disposition", "value": value}
        return "Fetch.continueResponse", {
            "responseCode": event["responseStatusCode"],
            "responseHeaders": list(headers.values()),
        }


def _fulfilment(event: Message, shown: Shown) -> Message:
    headers = {"Content-Type": shown.content_type}
    if shown.kind != "html":
        headers["Content-Security-Policy"] = _NOTHING_FROM_OUTSIDE
    return {
        "responseCode": event["responseStatusCode"],
        "responseHeaders": [{"name": name, "value": value} for name, value in headers.items()],
        "body": base64.b64encode(shown.body).decode(),
    }
