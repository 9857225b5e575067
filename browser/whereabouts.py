"""Where a tab is and whether it is leaving, as Chromium's events tell it."""

from collections.abc import Callable
from typing import TYPE_CHECKING
from urllib.parse import urldefrag

from deepthink.browser.arrival import explained
from deepthink.browser.channel import Channel, Message
from deepthink.browser.guard.gate import Gate
from deepthink.browser.guard.traffic import Visit
from deepthink.browser.scripts import Scripts
from deepthink.engine.errors import DeepthinkError, WebError

if TYPE_CHECKING:
    from playwright.async_api import Request


class Whereabouts:
    def __init__(
        self, channel: Channel, target: str, scripts: Scripts, gate: Gate, changed: Callable[[], None]
    ) -> None:
        self.url = "about:blank"
        self.title = ""
        # The visit that brought the present document.
        self.shown: Visit | None = None
        self.is_error_page = False
        self._moves = self._asked = 0
        self.popups = 0
        self._channel = channel
        self._target = target
        self._scripts = scripts
        self._gate = gate
        self._changed = changed
        self._pulse = gate.traffic.pulse
        self._requests = self._starts = self.documents = 0
        self._under_way = False
        self._began_without_scripts = False
        self._earlier: Visit | None = None
        self._documents_before = 0
        self._url_before = self.url
        self._is_pdf = self._is_loaded = False
        self._network_error = ""

    async def start(self) -> None:
        self._channel.on("Page.frameRequestedNavigation", self._requested)
        self._channel.on("Page.frameStartedNavigating", self._started)
        self._channel.on("Page.frameNavigated", lambda event: self._committed(event["frame"]))
        self._channel.on("Page.navigatedWithinDocument", self._moved)
        self._channel.on("Page.frameStoppedLoading", self._stopped)
        self._channel.on("Page.windowOpen", self._opened_window)
        self._channel.on("Page.loadEventFired", self._loaded)
        await self._channel.send("Page.enable")
        self._committed((await self._channel.send("Page.getFrameTree"))["frameTree"]["frame"])

    @property
    def departures(self) -> tuple[int, int]:
        """Changes whenever another document is asked for."""
        return self._asked, self._starts

    def note_failure(self, request: "Request") -> None:
        if request.failure == "net::ERR_ABORTED":
            self._gate.traffic.exchanges.abandoned(request.url, request.method)
        if self._visit is not None and request.url == self._visit.url:
            self._network_error = request.failure or ""

    def watch(self) -> Callable[[], bool]:
        """Begin an action. The result tells whether a navigation has been asked for since."""
        self._earlier, self._documents_before, self._url_before = self._visit, self.documents, self.url
        before = (self._requests, self._starts, self._moves)
        return lambda: (self._requests, self._starts, self._moves) != before

    def is_leaving(self) -> bool:
        return self._under_way or self._requests > self._starts

    def failure(self) -> DeepthinkError:
        """Why the tab shows an error page."""
        if self.shown is not None and self.shown.status >= 400:
            return WebError(f"{self.url} answered with HTTP {self.shown.status}; open another page.")
        return self._gate.proxy.failure(self.url) or explained(self.url, self._network_error)

    async def refresh(self) -> Message:
        state: Message = await self._scripts.call("state")
        self._retitle(state["title"])
        return state

    async def refresh_title(self) -> None:
        """For moments when no action runs. Unlike a script, this asks nothing of a page that is busy."""
        history = await self._channel.send("Page.getNavigationHistory")
        entry = history["entries"][history["currentIndex"]]
        if entry["url"] == self.url and entry["title"]:
            self.title = entry["title"][:300]
            self._changed()

    @property
    def _visit(self) -> Visit | None:
        return self._gate.visits.get(self._target)

    def _refusal(self) -> DeepthinkError | None:
        visit = self._visit
        return visit.error if visit is not None and visit is not self._earlier else None

    def _is_download(self) -> bool:
        return self._visit is not None and self._visit is not self._earlier and self._visit.is_download

    def _retitle(self, title: str) -> None:
        if title != self.title:
            self.title = title
            self._changed()

    def _loaded(self, _: Message) -> None:
        self._is_loaded = True
        self._pulse.beat()

    def _requested(self, event: Message) -> None:
        if event["reason"] == "formSubmissionGet" and not self._gate.user_in_control:
            self._gate.sending.note_form(event["url"])
        if event["disposition"] in ("newTab", "newWindow"):
            self.popups += 1
        elif event["frameId"] == self._target and event["url"].startswith("http"):
            self._requests = self._starts + 1
            self._asked += 1
        self._pulse.beat()

    def _opened_window(self, _: Message) -> None:
        self.popups += 1
        self._pulse.beat()

    def _started(self, event: Message) -> None:
        if event["frameId"] == self._target and "samedocument" not in event["navigationType"].lower():
            self._starts += 1
            self._under_way = True
            self._pulse.beat()

    def _stopped(self, event: Message) -> None:
        if event["frameId"] == self._target:
            self._under_way = False
            self._pulse.beat()

    def _committed(self, frame: Message) -> None:
        if frame["id"] == self._target:
            self._scripts.forget()
            # They cannot be switched on sooner, or the page that hung would hang again as it is left.
            self._began_without_scripts = self._scripts.page_scripts_off
            self._under_way = False
            self.documents += 1
            self._is_loaded = False
            self.is_error_page = "unreachableUrl" in frame
            url = frame.get("unreachableUrl") or frame["url"] + frame.get("urlFragment", "")
            visit = self._visit
            self.shown = visit if visit is not None and visit.url == urldefrag(url).url else None
            self.title = ""
            self._moved({"frameId": self._target, "url": url if url != ":" else "about:blank"})

    def _moved(self, event: Message) -> None:
        if event["frameId"] == self._target:
            self.url = event["url"] or "about:blank"
            self._moves += 1
            self._pulse.beat()
            self._changed()
