"""The set of tabs: which is in front, and what becomes of popups, dialogs and crashes."""

import asyncio
import itertools
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from deepthink.browser.channel import Channel, answer
from deepthink.browser.guard.gate import Gate
from deepthink.browser.hands import Pointer
from deepthink.browser.live import TabInfo, Watcher
from deepthink.browser.motion import Motion, Point
from deepthink.browser.navigation import RESPONSE_SECONDS
from deepthink.browser.options import BrowserOptions
from deepthink.browser.outcome import Outcome, PageError
from deepthink.browser.screencast import Screencast
from deepthink.browser.surface import Surface
from deepthink.browser.tab import Tab
from deepthink.browser.tasks import Tasks, eventually
from deepthink.engine.errors import BrowserError

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext, Dialog, Page

MOST_TABS_WITH_POPUPS = 10

_GONE = "The browser has closed or crashed; start again."
_NEW_PAGE_SECONDS = 20


class Tabs:
    current: Tab

    def __init__(
        self,
        context: "BrowserContext",
        channel: Channel,
        gate: Gate,
        options: BrowserOptions,
        watcher: Watcher | None,
        tasks: Tasks,
    ) -> None:
        self.all: list[Tab] = []
        self.gate = gate
        self._context = context
        self._channel = channel
        self._watcher = watcher
        self._tasks = tasks
        self._size = (options.width, options.height)
        self._scale = options.scale
        middle = Point(options.width / 2, options.height / 2)
        self._pointer = Pointer(middle, Motion(options.pace, options.seed), watcher)
        self._screencast = Screencast(watcher, tasks) if watcher is not None else None
        self._ids = itertools.count(1)
        self._adding = asyncio.Lock()
        self._presenting = asyncio.Lock()
        self._reported: list[TabInfo] = []
        self._alive = True

    async def start(self) -> None:
        self._context.on("close", lambda _: self.end())
        self._context.on("dialog", self._on_dialog)
        await self.switch(await self._add(self._context.pages[0]))
        self._context.on("page", self._on_page)

    def end(self) -> None:
        self._alive = False
        for tab in self.all:
            tab.interrupt(_GONE)

    async def require_alive(self, *, ask: bool = False) -> None:
        if self._alive and ask:
            try:
                await self._channel.send("Browser.getVersion", _NEW_PAGE_SECONDS)
            except PageError:
                self.end()
        if not self._alive:
            raise BrowserError(_GONE)

    async def new(self) -> Tab:
        await self.require_alive()
        try:
            async with self._adding:
                tab = await self._add(await answer(self._context.new_page(), _NEW_PAGE_SECONDS))
        except PageError as error:
            raise BrowserError(_GONE) from error
        await self.switch(tab)
        return tab

    async def switch(self, tab: Tab) -> None:
        await self.require_alive()
        if tab in self.all:
            self.current = tab
            self._report()
            await self._present()

    async def close(self, tab: Tab) -> None:
        await self.require_alive()
        if self.all == [tab]:
            await self.new()
        if tab in self.all:
            index = self.all.index(tab)
            self.all.remove(tab)
            tab.interrupt("The tab was closed.")
            if tab is self.current:
                await self.switch(self.all[max(0, index - 1)])
            self._report()
            await self._discard(tab.surface.target)

    async def resize(self, width: int, height: int) -> None:
        await self.require_alive()
        self._size = (max(1, width), max(1, height))
        await self._present()

    def replace(self, tab: Tab) -> asyncio.Task[None]:
        return self._tasks.start(self._replace(tab))

    async def open_in_new_tab(self, url: str) -> Outcome:
        previous, tab = self.current, await self.new()
        return await self._keep_if_open(tab, previous, await tab.open(url))

    async def _keep_if_open(self, tab: Tab, previous: Tab, outcome: Outcome) -> Outcome:
        if outcome.ok:
            return outcome.after("A new tab opened.")
        await self.switch(previous)
        await self.close(tab)
        return outcome

    def watch_for_popup(self) -> Callable[[], Awaitable[Outcome]]:
        known = {*self.gate.visits, *(tab.surface.target for tab in self.all)}
        return lambda: self._await_popup(known)

    async def _await_popup(self, known: set[str]) -> Outcome:
        if len(known & {tab.surface.target for tab in self.all}) >= MOST_TABS_WITH_POPUPS:
            return Outcome(False, "Too many tabs are open for another; close one first.")

        def refused() -> list[str]:
            return [
                target for target, visit in self.gate.visits.items() if target not in known and visit.error
            ]

        def opened() -> list[Tab]:
            return [tab for tab in self.all if tab.surface.target not in known]

        await eventually(lambda: refused() or opened(), RESPONSE_SECONDS)
        for target in refused():
            error = self.gate.visits[target].error
            assert error is not None
            for tab in opened():
                await self.close(tab)
            await self._discard(target)
            raise error
        for tab in opened():
            previous = self.current
            await self.switch(tab)
            return await self._keep_if_open(tab, previous, await tab.arrive())
        return Outcome(False, "The page asked for a new tab, but no page arrived in it.")

    async def _add(self, page: "Page") -> Tab:
        tab = Tab(next(self._ids), await self._attach(page), self)
        self.all.append(tab)
        return tab

    async def _attach(self, page: "Page") -> Surface:
        surface = await Surface.attach(page, self.gate, self._pointer, self._report)
        page.on("crash", self._on_crash)
        page.on("close", self._on_close)
        for event in ("Page.domContentEventFired", "Page.loadEventFired"):
            surface.channel.on(event, lambda _: self._tasks.start(surface.navigator.refresh_title()))
        surface.channel.on(
            "Page.frameNavigated", lambda event: self._on_document(surface, event["frame"]["id"])
        )
        if self._screencast is not None:
            self._screencast.listen(surface)
        return surface

    async def _present(self) -> None:
        async with self._presenting:
            surface, (width, height) = self.current.surface, self._size
            with suppress(PageError):
                await surface.channel.send("Page.bringToFront")
                if surface.page.viewport_size != {"width": width, "height": height}:
                    await answer(surface.page.set_viewport_size({"width": width, "height": height}))
            if self._screencast is not None:
                with suppress(PageError):
                    await self._screencast.show(
                        surface, round(width * self._scale), round(height * self._scale)
                    )

    async def _discard(self, target: str) -> None:
        self.gate.visits.pop(target, None)
        with suppress(PageError):
            await self._channel.send("Target.closeTarget", targetId=target)

    def _report(self) -> None:
        tabs = [TabInfo(tab.id, tab.title, tab.url, tab is self.current) for tab in self.all]
        if self._watcher is not None and tabs != self._reported:
            self._reported = tabs
            self._watcher.tabs(list(tabs))

    def _tab_of(self, page: "Page") -> Tab | None:
        return next((tab for tab in self.all if tab.surface.page is page), None)

    def _on_document(self, surface: Surface, frame: str) -> None:
        if frame == surface.target and surface.scripts.page_scripts_off:
            self._tasks.start(surface.scripts.allow_page_scripts())

    def _on_dialog(self, dialog: "Dialog") -> None:
        self._tasks.start(_dismiss(dialog))

    def _on_page(self, page: "Page") -> None:
        self._tasks.start(self._adopt(page))

    def _on_close(self, page: "Page") -> None:
        if tab := self._tab_of(page):
            self._tasks.start(self.close(tab))

    def _on_crash(self, page: "Page") -> None:
        if tab := self._tab_of(page):
            tab.note_crash()

    async def _adopt(self, page: "Page") -> None:
        # The lock makes this wait until a page that was asked for has its tab.
        async with self._adding:
            if self._tab_of(page) or page.is_closed():
                return
            tab = None
            if len(self.all) < MOST_TABS_WITH_POPUPS:
                with suppress(PageError):
                    tab = await self._add(page)
        if tab is None:
            await answer(page.close())
            return
        self._report()
        await (self.switch(tab) if self.gate.user_in_control else self._present())
        await tab.surface.navigator.refresh_title()

    async def _replace(self, tab: Tab) -> None:
        crashed = tab.surface
        async with self._adding:
            tab.surface = await self._attach(await answer(self._context.new_page(), _NEW_PAGE_SECONDS))
        await self._discard(crashed.target)
        self._report()
        await self._present()


async def _dismiss(dialog: "Dialog") -> None:
    await answer(dialog.accept() if dialog.type == "beforeunload" else dialog.dismiss())
