"""The set of tabs: which is in front, and what becomes of popups, dialogs and crashes."""

import asyncio
import itertools
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from deepthink import resources
from deepthink.browser.actions.report import concealed
from deepthink.browser.actions.running import Suspended
from deepthink.browser.channel import Channel, answer
from deepthink.browser.dialogs import Dialogs
from deepthink.browser.downloads import Downloads
from deepthink.browser.guard.exchanges import Exchange
from deepthink.browser.guard.gate import Gate
from deepthink.browser.hands import Pointer
from deepthink.browser.live import TabInfo, Watcher
from deepthink.browser.motion import Motion, Point
from deepthink.browser.news import Item, News
from deepthink.browser.options import BrowserOptions
from deepthink.browser.outcome import Outcome, PageError
from deepthink.browser.patience import excusing
from deepthink.browser.popups import Popups
from deepthink.browser.showing import Showing
from deepthink.browser.surface import Surface
from deepthink.browser.tab import Tab
from deepthink.browser.tasks import Tasks
from deepthink.engine.errors import BrowserError
from deepthink.engine.evidence.observations import Observation

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext, Dialog, FileChooser, Page

MOST_TABS_WITH_POPUPS = 10

_GONE = "The browser has closed or crashed; resume the run, or start again."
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
        self.news_feed = News(gate.traffic.pulse)
        self.dialogs = Dialogs(gate, self.news_feed, tasks)
        folder = options.downloads if gate.traffic.saves_files else None
        self.downloads = Downloads(channel, folder, self.news_feed, tasks, gate)
        self.popups = Popups(self)
        # The action that a dialog has cut into.
        self.suspended: Suspended | None = None
        self._does_tasks = options.conduct != "read_only"
        self._is_shared = options.cdp_url is not None
        self._chooser: tuple[FileChooser, float] | None = None
        self._told_dialog: object = None
        self._context = context
        self._channel = channel
        self.tasks = tasks
        self.showing = Showing(lambda: self.current.surface, options, watcher, tasks)
        middle = Point(options.width / 2, options.height / 2)
        self._pointer = Pointer(middle, Motion(options.pace, options.seed), watcher)
        self._ids = itertools.count(1)
        self._adding = asyncio.Lock()
        self._alive = True

    async def start(self) -> None:
        self._context.on("close", lambda _: self.end())
        self._context.on("dialog", self._on_dialog)
        self.gate.traffic.exchanges.on_end = self._on_exchange
        self.gate.traffic.exchanges.is_holding = lambda: self.gate.holding > 0
        self.gate.traffic.exchanges.is_users_turn = lambda: self.gate.user_in_control
        await self.popups.start(self._channel)
        if not self._is_shared and (self._does_tasks or self.gate.traffic.saves_files):
            await self.downloads.start()
        if not self._is_shared:
            await self._watch_timers(self._context)
        page = await self._new_page() if self._is_shared else self._context.pages[0]
        await self.switch(self._add(await self._attach(page)))
        self._context.on("page", self._on_page)

    def news(self) -> list[Observation]:
        """What has happened and has not been told yet. Each is given once."""
        dialog = self.dialogs.open
        if dialog is not None and dialog is not self._told_dialog and not self.gate.user_in_control:
            self.news_feed.add(dialog.observation(dialog.question))
        return [concealed(item.observation, self.gate.secrets) for item in self.take_news()]

    def take_news(self) -> list[Item]:
        """A tab that came late becomes the current one only now, so that it never does unannounced."""
        self._told_dialog = self.dialogs.open
        if (tab := self.popups.announce(", and is now the current one")) is not None:
            self.current = tab
            self._report()
            self.tasks.start(self.showing.present())
        return self.news_feed.take()

    def has_news(self) -> bool:
        return self.news_feed.has_any() or bool(self.popups.unannounced)

    def awaits_person(self) -> bool:
        return self.gate.holding > 0 or self.dialogs.open is not None

    def chooser_since(self, moment: float) -> "FileChooser | None":
        return self._chooser[0] if self._chooser is not None and self._chooser[1] >= moment else None

    def is_full(self) -> bool:
        return len(self.all) >= MOST_TABS_WITH_POPUPS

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
                tab = self._add(await self._new_surface())
        except PageError as error:
            raise BrowserError(_GONE) from error
        await self.switch(tab)
        return tab

    async def switch(self, tab: Tab) -> None:
        await self.require_alive()
        if tab in self.all:
            self.current = tab
            self._report()
            await self.showing.present()

    async def close(self, tab: Tab) -> None:
        await self.require_alive()
        if self.all == [tab]:
            await self.new()
        if tab in self.all:
            index = self.all.index(tab)
            self.all.remove(tab)
            self.dialogs.closed(tab.surface.page)
            tab.interrupt("The tab was closed.")
            if tab is self.current:
                await self.switch(self.all[max(0, index - 1)])
            self._report()
            await self.discard(tab.surface.id)

    async def resize(self, width: int, height: int) -> None:
        await self.require_alive()
        self.showing.size = (max(1, width), max(1, height))
        await self.showing.present()

    def replace(self, tab: Tab) -> asyncio.Task[None]:
        return self.tasks.start(self._replace(tab))

    async def open_in_new_tab(self, url: str) -> Outcome:
        previous, tab = self.current, await self.new()
        return await self.popups.keep_if_open(tab, previous, await tab.open(url))

    async def _new_page(self) -> "Page":
        return await answer(self._context.new_page(), _NEW_PAGE_SECONDS)

    async def _new_surface(self) -> Surface:
        try:
            return await self._attach(await self._new_page())
        except PageError:
            # Chromium's spare renderer, which a new page gets, may have died.
            return await self._attach(await self._new_page())

    async def _watch_timers(self, where: "BrowserContext | Page") -> None:
        if self._does_tasks:
            await answer(where.add_init_script(resources.text("page_scripts/timers.js")))

    def _add(self, surface: Surface) -> Tab:
        tab = Tab(next(self._ids), surface, self)
        self.all.append(tab)
        return tab

    async def _attach(self, page: "Page") -> Surface:
        await self.gate.watch(page)
        surface = await Surface.attach(page, self.gate, self._pointer, self._report)
        if self._is_shared:
            await self._watch_timers(page)
        if self._does_tasks:
            page.on("filechooser", self._on_chooser)
        surface.channel.on("Page.javascriptDialogClosed", lambda _: self.dialogs.closed(page))
        page.on("crash", self._on_crash)
        page.on("close", self._on_close)
        for event in ("Page.domContentEventFired", "Page.loadEventFired"):
            surface.channel.on(event, lambda _: self.tasks.start(surface.navigator.refresh_title()))
        surface.channel.on(
            "Page.frameNavigated", lambda event: self._on_document(surface, event["frame"]["id"])
        )
        self.showing.listen(surface)
        return surface

    async def discard(self, target: str) -> None:
        self.gate.visits.pop(target, None)
        with suppress(PageError):
            await self._channel.send("Target.closeTarget", targetId=target)

    def _report(self) -> None:
        self.showing.report([TabInfo(tab.id, tab.title, tab.url, tab is self.current) for tab in self.all])

    def _tab_of(self, page: "Page") -> Tab | None:
        return next((tab for tab in self.all if tab.surface.page is page), None)

    def _on_document(self, surface: Surface, frame: str) -> None:
        if frame == surface.id and surface.scripts.page_scripts_off:
            self.tasks.start(surface.scripts.allow_page_scripts())

    def _on_dialog(self, dialog: "Dialog") -> None:
        if not self._is_shared or (dialog.page is not None and self._tab_of(dialog.page)):
            self.dialogs.opened(dialog)
        else:
            self.tasks.start(self._on_strange_dialog(dialog))

    async def _on_strange_dialog(self, dialog: "Dialog") -> None:
        if await self._is_ours(dialog.page) if dialog.page else self.popups.is_expecting():
            self.dialogs.opened(dialog)

    async def _is_ours(self, page: "Page") -> bool:
        if not self._is_shared:
            return True
        opener = await answer(page.opener())
        return opener is not None and self._tab_of(opener) is not None

    def _on_chooser(self, chooser: "FileChooser") -> None:
        self._chooser = (chooser, time.monotonic())

    def _on_exchange(self, exchange: Exchange) -> None:
        if exchange.sends and self._does_tasks and not exchange.is_users:
            self.news_feed.add(exchange.observation(), exchange.began)

    def _on_page(self, page: "Page") -> None:
        # A popup answers nothing while it shows a dialog, or while its form is held.
        with excusing(self.awaits_person):
            self.tasks.start(self._adopt(page))

    def _on_close(self, page: "Page") -> None:
        self.dialogs.closed(page)
        if tab := self._tab_of(page):
            if tab is self.current and self._does_tasks and not self.gate.user_in_control:
                self.news_feed.add(Observation(kind="tab", text="The tab closed itself.", subject=tab.url))
            self.tasks.start(self.close(tab))

    def _on_crash(self, page: "Page") -> None:
        self.dialogs.closed(page)
        if tab := self._tab_of(page):
            tab.note_crash()

    async def _adopt(self, page: "Page") -> None:
        # The lock makes this wait until a page that was asked for has its tab.
        async with self._adding:
            if self._tab_of(page) or page.is_closed() or not await self._is_ours(page):
                return
            tab = None
            if not self.is_full():
                with suppress(PageError):
                    tab = self._add(await self._attach(page))
        if tab is None:
            await answer(page.close())
            return
        if self._does_tasks and not self.gate.user_in_control:
            self.popups.unannounced[tab] = time.monotonic()
        self.gate.traffic.pulse.beat()
        self._report()
        await (self.switch(tab) if self.gate.user_in_control else self.showing.present())
        await tab.surface.navigator.refresh_title()

    async def _replace(self, tab: Tab) -> None:
        crashed = tab.surface
        async with self._adding:
            try:
                tab.surface = await self._new_surface()
            except PageError:
                # Left with its dead page, the tab would fail at every step, and no one would say why.
                self.end()
                return
        await self.discard(crashed.id)
        self._report()
        await self.showing.present()
