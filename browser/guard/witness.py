"""What goes on in the tabs that a request does not show: whose frame it is, its site, and its forms."""

import asyncio
import json
import math
import time
from collections import deque
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol
from urllib.parse import urldefrag, urlsplit

from deepthink import resources
from deepthink.browser.channel import Channel, Message, answer
from deepthink.browser.conceal import Concealer
from deepthink.browser.guard.bodies import Outgoing
from deepthink.browser.guard.causes import Shown
from deepthink.browser.guard.harmless import plain
from deepthink.browser.guard.privacy import Privacy
from deepthink.browser.guard.sending import Sending
from deepthink.browser.outcome import PageError
from deepthink.browser.tasks import Tasks, eventually

if TYPE_CHECKING:
    from playwright.async_api import Frame, Page

_WORLD = "deepthink-witness"
_BINDING = "deepthinkWitness"
_SHORTEST_UNFINISHED = 4
_FORM_SECONDS = 3.0
_SCHEDULING_SECONDS = 0.5
_PARTING_SECONDS = 3.0
# A page with a dialog open answers nothing until the dialog is closed.
_PATIENT_SECONDS = 600.0


class Control(Protocol):
    @property
    def user_in_control(self) -> bool: ...


@dataclass
class Watched:
    """A tab. `domains` has the registered domain of each origin in it, by Chromium's public suffix list."""

    target: str
    shown: Shown = field(default_factory=Shown)
    previous: Shown | None = None
    is_attached: bool = False
    heard_since: float = math.inf
    documents: int = 0
    domains: dict[str, str] = field(default_factory=dict)

    @property
    def may_have_missed_form(self) -> bool:
        """A popup's first page runs before it can be watched, and may leave by a form that it sent then."""
        is_untouched = self.documents > 1 and self.previous is None and self.shown.idle_seconds == math.inf
        return is_untouched and time.monotonic() < self.heard_since + _SCHEDULING_SECONDS

    def site_of(self, origin: str) -> str:
        return self.domains.get(origin) or (urlsplit(origin).hostname or "").rstrip(".")

    def has_just_loaded(self, outgoing: Outgoing) -> bool:
        """Whether a request is plainly from the page now shown, and not from the one before it."""
        is_other_page = self.previous is not None and self.previous.url != self.shown.url
        return (
            is_other_page and not outgoing.is_document and outgoing.headers.get("referer") == self.shown.url
        )

    def sender_of(self, outgoing: Outgoing) -> Shown:
        """What a page sends as it is left may arrive after the next page has."""
        if self.previous is not None and time.monotonic() - self.shown.since < _PARTING_SECONDS:
            referrer = outgoing.headers.get("referer")
            if referrer == self.previous.url != self.shown.url and not outgoing.is_document:
                return self.previous
        return self.shown


class Witness:
    def __init__(
        self,
        channel: Channel,
        control: Control,
        sending: Sending,
        secrets: Concealer,
        privacy: Privacy,
        *,
        is_remote: bool,
    ) -> None:
        self.tabs: dict[str, Watched] = {}
        self.secret_names: set[str] = set()
        self._channel = channel
        self._is_remote = is_remote
        self._control = control
        self._sending = sending
        self._secrets = secrets
        self._privacy = privacy
        self._tasks = Tasks()
        self._frames: dict[str, Watched] = {}
        self._forms: deque[tuple[list[str], float]] = deque(maxlen=20)
        self._passwords: dict[str, str] = {}

    async def close(self) -> None:
        await self._tasks.close()

    async def watch(self, page: "Page") -> None:
        channel = Channel(await answer(page.context.new_cdp_session(page)))
        target = (await channel.send("Target.getTargetInfo"))["targetInfo"]["targetId"]
        tab = self._tab(target)
        tab.is_attached = True
        apart: dict[Frame, Channel] = {}
        page.on("close", lambda _: self._forget(tab))
        page.on("framenavigated", lambda frame: self._start(self._watch_frame(tab, frame, apart)))
        page.on("framedetached", lambda frame: self._drop(frame, apart))
        for frame in page.frames:
            self._start(self._watch_frame(tab, frame, apart))
        await asyncio.wait([self._tasks.start(self._listen(tab, channel))], timeout=1)

    async def tab_of(self, frame: str) -> Watched | None:
        """In a remote browser, a page that is not watched yet is ours only if one of ours opened it."""
        if frame in self._frames or not frame:
            return self._frames.get(frame)
        try:
            info = (await self._channel.send("Target.getTargetInfo", targetId=frame))["targetInfo"]
        except PageError:
            return self._frames.get(frame)
        if info["type"] != "page":
            return await self.tab_of(info.get("parentFrameId", ""))
        return self._tab(frame) if not self._is_remote or info.get("openerId") in self._frames else None

    async def close_tabs(self) -> None:
        for target in list(self.tabs):
            with suppress(PageError):
                await self._channel.send("Target.closeTarget", targetId=target)
        await eventually(lambda: not any(tab.is_attached for tab in self.tabs.values()), _PARTING_SECONDS)

    def source_of(self, outgoing: Outgoing, tab: Watched | None) -> str:
        """The origin of the frame that makes a request, or “null” where it could be any of several."""
        for header in ("origin", "referer"):
            if (address := outgoing.headers.get(header, "")).startswith("http"):
                return "://".join(urlsplit(address)[:2])
        # A new tab has no page yet, so the request is from one of the others.
        tabs = [tab] if tab is not None and tab.shown.origin else self.tabs.values()
        origins = {origin for each in tabs for origin in each.domains if origin}
        return origins.pop() if len(origins) == 1 else "null"

    def is_form(self, outgoing: Outgoing, tab: Watched | None) -> bool:
        """A form that is sent by GET looks like a link, unless Chromium or the page script told of it."""
        if not outgoing.is_document:
            return False
        if tab is not None and outgoing.event.get("frameId") == tab.target:
            tab.documents += 1
            if tab.may_have_missed_form and "?" in outgoing.url:
                return True
        if outgoing.is_write:
            return True
        names, now = [each.name for each in outgoing.query], time.monotonic()
        told = [form for form in self._forms if form[0] == names and form[1] > now and "?" in outgoing.url]
        for form in told:
            self._forms.remove(form)
        return self._sending.take_form(outgoing.url) or bool(told)

    def conceal_passwords(self) -> None:
        """Something is being sent, so what the password fields hold now may be all of it."""
        while self._passwords:
            if len(password := self._passwords.popitem()[1]) >= _SHORTEST_UNFINISHED:
                self._secrets.add(password)

    def _tab(self, target: str) -> Watched:
        return self._frames.setdefault(target, self.tabs.setdefault(target, Watched(target)))

    def _forget(self, tab: Watched) -> None:
        # Its frames stay known, since a closed page's last requests come after it.
        self.tabs.pop(tab.target, None)

    def _start(self, work: Coroutine[Any, Any, Any]) -> None:
        """Playwright takes a task that a listener returns for its own."""
        self._tasks.start(work)

    def _drop(self, frame: "Frame", apart: "dict[Frame, Channel]") -> None:
        apart.pop(frame, None)

    async def _watch_frame(self, tab: Watched, frame: "Frame", apart: "dict[Frame, Channel]") -> None:
        """Only a frame in a process of its own has a session, and it loses it when it leaves that process."""
        if frame.parent_frame is None or not frame.url.startswith("http"):
            return
        if frame in apart:
            with suppress(PageError):
                await apart[frame].send("Target.getTargetInfo")
                return
        apart[frame] = Channel(await answer(frame.page.context.new_cdp_session(frame)))
        await self._listen(tab, apart[frame])

    async def _listen(self, tab: Watched, channel: Channel) -> None:
        def bind() -> Coroutine[Any, Any, Message]:
            return channel.send(
                "Runtime.addBinding", _PATIENT_SECONDS, name=_BINDING, executionContextName=_WORLD
            )

        def navigated(event: Message) -> None:
            self._note_frame(tab, event["frame"], is_new=True)
            # Chromium would do this itself after Runtime.enable, but then also send all console output.
            self._start(rebind())

        async def rebind() -> None:
            await asyncio.gather(
                channel.send("Runtime.removeBinding", _PATIENT_SECONDS, name=_BINDING), bind()
            )

        channel.on("Page.frameAttached", lambda event: self._frames.setdefault(event["frameId"], tab))
        channel.on("Page.frameNavigated", navigated)
        channel.on("Page.navigatedWithinDocument", lambda event: self._moved(tab, event))
        channel.on("Page.frameRequestedNavigation", self._requested)
        channel.on("Runtime.bindingCalled", lambda event: self._told(tab, json.loads(event["payload"])))
        script = {"source": _script(), "worldName": _WORLD, "runImmediately": True}
        if self._is_remote:
            # The site's service workers also serve other tabs, so what goes through them could not be held.
            self._start(channel.send("Network.enable", _PATIENT_SECONDS, maxTotalBufferSize=0))
            self._start(channel.send("Network.setBypassServiceWorker", _PATIENT_SECONDS, bypass=True))
        replies = await asyncio.gather(
            channel.send("Page.enable", _PATIENT_SECONDS),
            channel.send("Page.getFrameTree", _PATIENT_SECONDS),
            channel.send("Page.addScriptToEvaluateOnNewDocument", _PATIENT_SECONDS, **script),
            bind(),
        )
        tab.heard_since = min(tab.heard_since, time.monotonic())
        trees = [replies[1]["frameTree"]]
        for tree in trees:
            self._note_frame(tab, tree["frame"], is_new=False)
            trees += tree.get("childFrames", [])

    def _note_frame(self, tab: Watched, frame: Message, *, is_new: bool) -> None:
        self._frames[frame["id"]] = tab
        origin = frame["securityOrigin"]
        if not origin.startswith("http"):
            # A sandboxed page has no origin, and still belongs to its site.
            origin = "://".join(urlsplit(frame["url"])[:2]) if frame["url"].startswith("http") else ""
        if frame["id"] == tab.target and is_new:
            tab.previous, tab.shown, tab.domains = tab.shown, Shown(), {}
        tab.domains[origin] = frame["domainAndRegistry"]
        if frame["id"] != tab.target or tab.shown.url:
            return
        tab.shown.url, tab.shown.origin = frame["url"], origin
        if origin:
            tab.shown.sites.add(tab.site_of(origin))
            if self._control.user_in_control:
                self._privacy.note_sign_in(tab.site_of(origin))

    def _moved(self, tab: Watched, event: Message) -> None:
        if event["frameId"] == tab.target:
            tab.shown.url = urldefrag(event["url"]).url

    def _requested(self, event: Message) -> None:
        if event["reason"] == "formSubmissionGet":
            self._sending.note_form(event["url"])

    def _told(self, tab: Watched, news: Message) -> None:
        shown, site = tab.shown, tab.site_of(news["origin"])
        match news["kind"]:
            case "touch":
                shown.at_search_box = news["search"]
                shown.sites.update([site] if site else [])
                if self._control.user_in_control:
                    shown.acted = -math.inf
            case "search":
                shown.terms.append(plain(news["value"]))
            case "password" if news["value"]:
                self._privacy.note_sign_in(site)
                self._passwords[news["name"]] = news["value"]
                if news["whole"]:
                    self._secrets.add(self._passwords.pop(news["name"]))
            case "form":
                self._forms.append((news["names"], time.monotonic() + _FORM_SECONDS))
                self.secret_names.update(news["secret"])
            case "storage":
                self._privacy.note_storage(news["origin"], site, stored=news["stored"])


def _script() -> str:
    common, search, own = (
        resources.text(f"page_scripts/{name}.js") for name in ("common", "search", "witness")
    )
    return f"(() => {{ 'use strict'; const api = {{}};\n{common}\n{search}\n{{\n{own}\n}} }})()"
