"""Tabs that pages open: noticing them, and bringing them to the front."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from deepthink.browser.channel import Channel, Message
from deepthink.browser.navigation import RESPONSE_SECONDS
from deepthink.browser.outcome import Outcome
from deepthink.browser.tab import Tab
from deepthink.engine.evidence.observations import Observation

if TYPE_CHECKING:
    from deepthink.browser.tabs import Tabs

_CLOSED_ITSELF = "A new tab opened, and closed itself."


class Popups:
    """`created` counts the pages that this browser's tabs have opened, from the moment each is asked for."""

    def __init__(self, tabs: "Tabs") -> None:
        self.created = 0
        self.unannounced: dict[Tab, float] = {}
        self._tabs = tabs
        self._living: set[str] = set()
        self._ended: list[str] = []

    async def start(self, channel: Channel) -> None:
        channel.on("Target.targetCreated", self._created)
        channel.on("Target.targetDestroyed", self._destroyed)
        await channel.send("Target.setDiscoverTargets", discover=True, filter=[{"type": "page"}])

    def is_expecting(self) -> bool:
        """Whether a page has been opened that has no tab yet."""
        return bool(self._living - {tab.surface.id for tab in self._tabs.all})

    def announce(self, remark: str) -> Tab | None:
        """Put the tabs that came late into the news. Gives the newest, of which `remark` is said."""
        late = [(tab, opened) for tab, opened in self.unannounced.items() if tab in self._tabs.all]
        self.unannounced.clear()
        for tab, opened in late:
            text = f"A new tab opened{remark if tab is late[-1][0] else ''}: {tab.url}."
            seen = Observation(kind="tab", text=text, subject=tab.url, value=tab.title)
            self._tabs.news_feed.add(seen, opened)
        return late[-1][0] if late else None

    def watch(self) -> Callable[[], Awaitable[Outcome]]:
        """Call this before a gesture. The result waits for the tab that the gesture opened."""
        known = {*self._tabs.gate.visits, *self._living, *(tab.surface.id for tab in self._tabs.all)}
        self._ended.clear()
        began, was_full = time.monotonic(), self._tabs.is_full()

        async def follow() -> Outcome:
            if was_full:
                return Outcome(False, "Too many tabs are open for another; close one first.")
            return await self._follow(known, began)

        return follow

    async def keep_if_open(self, tab: Tab, previous: Tab, outcome: Outcome) -> Outcome:
        if outcome.ok:
            opened = Observation(kind="tab", text="A new tab opened.", subject=tab.url, value=tab.title)
            return replace(outcome.after(opened.text), observed=(opened, *outcome.observed))
        await self._tabs.switch(previous)
        await self._tabs.close(tab)
        return outcome

    async def _follow(self, known: set[str], began: float) -> Outcome:
        tabs, visits, previous = self._tabs, self._tabs.gate.visits, self._tabs.current

        def refused() -> list[str]:
            return [target for target, visit in visits.items() if target not in known and visit.error]

        def opened() -> list[Tab]:
            return [tab for tab in tabs.all if tab.surface.id not in known]

        def is_over() -> bool:
            return tabs.downloads.latest >= began or not known.issuperset(self._ended)

        await tabs.gate.traffic.pulse.until(lambda: refused() or opened() or is_over(), RESPONSE_SECONDS)
        for target in refused():
            error = visits[target].error
            assert error is not None
            for tab in opened():
                await tabs.close(tab)
            await tabs.discard(target)
            raise error
        for tab in opened()[:1]:
            self.unannounced.pop(tab, None)
            await tabs.switch(tab)
            outcome = await tab.arrive()
            if tabs.downloads.latest >= began and tab.url == "about:blank":
                await tabs.close(tab)
            if tab in tabs.all and not tab.surface.page.is_closed():
                return await self.keep_if_open(tab, previous, outcome)
            await tabs.switch(previous)
        if tabs.downloads.latest >= began:
            return Outcome(True, "")
        if is_over():
            return Outcome(True, _CLOSED_ITSELF, observed=(Observation(kind="tab", text=_CLOSED_ITSELF),))
        return Outcome(False, "The page asked for a new tab, but no page arrived in it.")

    def _created(self, event: Message) -> None:
        info = event["targetInfo"]
        if any(tab.surface.id == info.get("openerId") for tab in self._tabs.all):
            self.created += 1
            self._living.add(info["targetId"])
            self._tabs.gate.traffic.pulse.beat()

    def _destroyed(self, event: Message) -> None:
        if event["targetId"] in self._living:
            self._living.remove(event["targetId"])
            self._ended.append(event["targetId"])
