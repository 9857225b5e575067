"""Holds the requests of every tab, frame and worker until they are judged.

The proxy cannot see into https. This can, and it knows which requests load a tab's own document.
"""

import asyncio
import base64
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from deepthink.browser.channel import Channel, Message
from deepthink.browser.guard.files import Body, PdfReader, Shown, is_web_page, show_file
from deepthink.browser.guard.proxy import VENDOR_DOMAINS, Proxy
from deepthink.browser.guard.sending import ReadOnly
from deepthink.browser.outcome import PageError
from deepthink.browser.reading import PageKind
from deepthink.browser.tasks import Tasks
from deepthink.engine.errors import DeepthinkError
from deepthink.engine.web.addresses import AddressPolicy

Admit = Callable[[str], Awaitable[None]]

# Images, styles, scripts and fonts are always fetched by GET, and holding them would slow every page.
_MAY_SEND = ("Document", "XHR", "Fetch", "Ping", "CSPViolationReport", "Other")
_PATTERNS = [
    *({"resourceType": kind} for kind in _MAY_SEND),
    *({"resourceType": kind, "requestStage": "Response"} for kind in ("Document", "XHR", "Fetch")),
    *({"urlPattern": f"*{domain}/*"} for domain in VENDOR_DOMAINS),
]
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


class Gate:
    def __init__(
        self, channel: Channel, proxy: Proxy, policy: AddressPolicy, read_pdf: PdfReader, admit: Admit | None
    ) -> None:
        self.proxy = proxy
        self.policy = policy
        self.sending = ReadOnly()
        self.user_in_control = False
        # The latest visit of each tab, by target id.
        self.visits: dict[str, Visit] = {}
        # Addresses that claim to be HTML and are not.
        self.mislabelled: set[str] = set()
        self._channel = channel
        self._read_pdf = read_pdf
        self._admit = admit
        self._fetches: dict[str, tuple[str, float]] = {}
        self._tasks = Tasks()

    async def start(self) -> None:
        self._channel.on("Fetch.requestPaused", lambda event: self._tasks.start(self._judge(event)))
        self._channel.on("Fetch.authRequired", lambda event: self._tasks.start(self._authenticate(event)))
        await self._channel.send("Fetch.enable", patterns=_PATTERNS, handleAuthRequests=True)

    def drop_held(self) -> None:
        self._tasks.cancel()

    async def close(self) -> None:
        await self._tasks.close()

    def is_fetching(self, target: str) -> bool:
        """Whether a tab's scripts are waiting for data that they asked for just now."""
        return any(frame == target and due > time.monotonic() for frame, due in self._fetches.values())

    async def _authenticate(self, event: Message) -> None:
        response = {"response": "CancelAuth"}
        if event["authChallenge"].get("source") == "Proxy":
            credentials = {"username": self.proxy.username, "password": self.proxy.password}
            response = {"response": "ProvideCredentials", **credentials}
        await self._channel.send(
            "Fetch.continueWithAuth", requestId=event["requestId"], authChallengeResponse=response
        )

    async def _judge(self, event: Message) -> None:
        # "Aborted" leaves the tab on its page. A person gets an error page instead, to see that it failed.
        verdict: tuple[str, Message] = ("Fetch.failRequest", {"errorReason": "Aborted"})
        answered = "responseStatusCode" in event or "responseErrorReason" in event
        visit = None
        try:
            visit = await self._visit_of(event, answered)
            shown = await (self._response(event, visit) if answered else self._request(event, visit))
            verdict = ("Fetch.continueRequest", {})
            if shown is not None:
                verdict = ("Fetch.fulfillRequest", await asyncio.to_thread(_fulfilment, event, shown))
        except DeepthinkError as error:
            if visit is not None:
                visit.error = error
            if self.user_in_control and not answered:
                verdict = ("Fetch.failRequest", {"errorReason": "BlockedByClient"})
        finally:
            if visit is not None:
                visit.held = False
            await self._channel.send(verdict[0], requestId=event["requestId"], **verdict[1])

    async def _visit_of(self, event: Message, answered: bool) -> Visit | None:
        frame = event.get("frameId", "")
        if event["resourceType"] != "Document" or not await self._is_tab(frame):
            return None
        if not answered:
            self.visits[frame] = Visit(event["request"]["url"])
        visit = self.visits.get(frame)
        return visit if visit is not None and visit.url == event["request"]["url"] else None

    async def _is_tab(self, frame: str) -> bool:
        if frame in self.visits:
            return True
        with suppress(PageError):
            reply = await self._channel.send("Target.getTargetInfo", targetId=frame)
            return bool(reply["targetInfo"]["type"] == "page")
        return False

    async def _request(self, event: Message, visit: Visit | None) -> Shown | None:
        url = event["request"]["url"]
        if not self.user_in_control:
            self.sending.check(event["request"])
        if visit is not None:
            self.policy.check(url)
            if self._admit is not None and not self.user_in_control:
                visit.held = True
                await self._admit(url)
        elif event["resourceType"] in ("XHR", "Fetch"):
            now = time.monotonic()
            self._fetches = {key: fetch for key, fetch in self._fetches.items() if fetch[1] > now}
            self._fetches[event["requestId"]] = (event.get("frameId", ""), now + _FETCH_SECONDS)
        self.proxy.expect(url)
        return None

    async def _response(self, event: Message, visit: Visit | None) -> Shown | None:
        self._fetches.pop(event["requestId"], None)
        if visit is None or "responseErrorReason" in event:
            return None
        visit.status = event["responseStatusCode"]
        headers = {header["name"].lower(): header["value"] for header in event.get("responseHeaders", [])}
        if visit.status in (204, 205):
            raise PageError(f"{visit.url} answered with no page (HTTP {visit.status}); open another one.")
        if visit.status >= 300 or (is_web_page(headers) and visit.url not in self.mislabelled):
            return None
        visit.held = True
        stream = await self._channel.send("Fetch.takeResponseBodyAsStream", requestId=event["requestId"])
        try:
            shown = await show_file(visit.url, headers, Body(self._channel, stream["stream"]), self._read_pdf)
        finally:
            self._tasks.start(self._channel.send("IO.close", handle=stream["stream"]))
        visit.kind, visit.truncated = shown.kind, shown.truncated
        return shown


def _fulfilment(event: Message, shown: Shown) -> Message:
    headers = {"Content-Type": shown.content_type}
    if shown.kind != "html":
        headers["Content-Security-Policy"] = _NOTHING_FROM_OUTSIDE
    return {
        "responseCode": event["responseStatusCode"],
        "responseHeaders": [{"name": name, "value": value} for name, value in headers.items()],
        "body": base64.b64encode(shown.body).decode(),
    }
