"""Making a gesture, and watching the page until what it set off has played out."""

import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from deepthink.browser.actions.differences import compare
from deepthink.browser.actions.effects import Changes, Effects
from deepthink.browser.actions.scene import Ask, Scene
from deepthink.browser.channel import Unresponsive
from deepthink.browser.guard.exchanges import Exchange
from deepthink.browser.outcome import Outcome, PageError
from deepthink.browser.patience import Stopwatch
from deepthink.browser.target import Target
from deepthink.browser.view import View
from deepthink.engine.errors import WebError

if TYPE_CHECKING:
    from playwright.async_api import Request

_STEP = 0.02
_IDLE_STEP = 0.06
_LONGEST_STIR = 1.0
_LONGEST_FETCH = 3.0
_LONGEST_LEAVING = 3.5
_LONGEST_WAIT = 10.0
# An answer's body is read, and a frame is drawn, a little after the answer's head is seen.
_AFTER_FETCH = 0.05
_AFTER_DOCUMENT = 0.2


@dataclass(frozen=True)
class Patience:
    """Seconds to wait for a sign of any effect, and for the page's timers with and without such a sign."""

    for_effect: float = 0.6
    for_timers: float = 0.65
    for_timers_without_effect: float = 3.0


class Watch:
    """Begin one with `begin`, once the pointer is in place, since scrolling there is no effect."""

    def __init__(self, scene: Scene, frames: list[Ask], before: View | None, fingerprint: int) -> None:
        self._scene = scene
        self._frames = frames
        self._before = before
        self._fingerprint = fingerprint
        self._tabs = scene.tabs
        self._gate = scene.tabs.gate
        self._pulse = self._gate.traffic.pulse
        self._navigator = navigator = scene.surface.navigator
        self._began = time.monotonic()
        self._url, self._documents, self._departures = (
            navigator.url,
            navigator.documents,
            navigator.departures,
        )
        self._popups = self._count_popups()
        self._announced: set[str] = set()
        self._follow_popup = scene.tabs.popups.watch()
        navigator.watch()

    @classmethod
    async def begin(cls, scene: Scene, within: Target | Ask | None = None) -> "Watch":
        """`within` leads to the frame that gets the gesture, which is watched beside the top one."""
        top = scene.surface.scripts.call
        ask = within.call if isinstance(within, Target) else within or top
        frames: list[Ask] = [top]
        if not (started := await ask("watch"))["isTop"]:
            frames.insert(0, ask)
            started = await top("watch")
        # Only now, so that whatever differs from this view has been seen to change.
        return cls(scene, frames, await scene.surface.peek(), started["fingerprint"])

    @classmethod
    def blind(cls, scene: Scene, last_seen: View | None) -> "Watch":
        """For a page that cannot be asked anything beforehand."""
        is_same_page = last_seen is not None and last_seen.url == scene.surface.navigator.url
        return cls(scene, [], last_seen if is_same_page else None, 0)

    async def over(
        self,
        gesture: Callable[[], Awaitable[object]],
        *,
        typed: Sequence[str] = (),
        patience: Patience | None = None,
    ) -> Effects:
        with self._gate.acting(self._scene.surface.id, typed), self._noting_requests():
            try:
                await gesture()
            except PageError:
                if not self._has_left():
                    raise
            effects = await self._settle(patience or Patience())
            if self._count_popups() != self._popups:
                effects.arrival = await self._follow_popup()
        if self._has_left() and effects.arrival is None:
            await self._arrive(effects)
        await await_errands(self._scene, self._began)
        effects.has_news = self._tabs.news_feed.has_since(self._began)
        effects.exchanges = self._exchanges()
        effects.is_downloading = self._tabs.downloads.latest >= self._began
        if effects.arrival is None and self._navigator.url.rstrip("#") != self._url.rstrip("#"):
            effects.moved_to = self._navigator.url
        return effects

    @contextmanager
    def _noting_requests(self) -> Iterator[None]:
        """The page tells of a request as it makes it, while the gate may hear of it much later."""

        def note(request: "Request") -> None:
            if request.resource_type in ("fetch", "xhr", "document") and request.url.startswith("http"):
                self._announced.add(request.url)

        def forget(request: "Request") -> None:
            self._announced.discard(request.url)

        page = self._scene.surface.page
        page.on("request", note)
        page.on("requestfailed", forget)
        page.on("requestfinished", forget)
        try:
            yield
        finally:
            page.remove_listener("request", note)
            page.remove_listener("requestfailed", forget)
            page.remove_listener("requestfinished", forget)

    def _count_popups(self) -> tuple[int, int]:
        return self._navigator.popups, self._tabs.popups.created

    def _has_left(self) -> bool:
        return self._navigator.departures != self._departures

    def _is_elsewhere(self) -> bool:
        return self._has_left() or self._count_popups() != self._popups

    def _exchanges(self) -> list[Exchange]:
        return self._gate.traffic.exchanges.since(self._began)

    async def _settle(self, patience: Patience) -> Effects:
        effects, stopwatch = Effects(self._scene), Stopwatch()
        step, busy_until, is_stale = _STEP, 0.0, True
        while not await self._pulse.until(self._is_elsewhere, step):
            await self._gate.decided()
            # A page answers nothing from the moment that it starts to leave.
            if (changes := await self._pulse.unless(self._is_elsewhere, self._changes())) is None:
                break
            is_stale |= changes != effects.changes
            effects.changes, spent = changes, stopwatch.read()
            if self._is_busy(effects, spent, patience):
                step, busy_until, is_stale = _STEP, spent, True
                continue
            is_last = spent >= max(patience.for_effect, busy_until + 0.15)
            if is_stale or is_last:
                await self._pulse.unless(self._is_elsewhere, self._compare(effects))
            if is_last or self._has_shown(effects):
                break
            step, is_stale = _IDLE_STEP, False
        return effects

    def _has_shown(self, effects: Effects) -> bool:
        return (
            effects.is_evident
            or self._tabs.news_feed.has_since(self._began)
            or self._tabs.downloads.latest >= self._began
            or self._tabs.chooser_since(self._began) is not None
        )

    def _is_busy(self, effects: Effects, spent: float, patience: Patience) -> bool:
        changes, now = effects.changes, time.monotonic()
        has_sign = changes.content or changes.style or self._has_shown(effects) or patience.for_effect == 0
        for exchange in self._exchanges():
            self._announced -= {exchange.url, exchange.latest}
            if exchange.ended is None:
                is_busy = spent < (_LONGEST_FETCH if has_sign and not exchange.sends else _LONGEST_WAIT)
            else:
                rest = _AFTER_DOCUMENT if exchange.is_document else _AFTER_FETCH
                is_busy = now - exchange.ended < rest and (exchange.sends or spent < _LONGEST_FETCH)
            if is_busy and spent < _LONGEST_WAIT:
                return True
        if (self._announced and spent < _LONGEST_FETCH) or (changes.may_leave and spent < _LONGEST_LEAVING):
            return True
        horizon = patience.for_timers if has_sign else patience.for_timers_without_effect
        awaits_timer = changes.next_timer is not None and spent + changes.next_timer < horizon
        awaits_chooser = changes.chooser and self._tabs.chooser_since(self._began) is None
        return awaits_timer or ((changes.stirring or awaits_chooser) and spent < _LONGEST_STIR)

    async def _changes(self) -> Changes:
        fetched = any(exchange.ended for exchange in self._exchanges())
        changes = Changes()
        for ask in self._frames:
            try:
                found = await ask("changes", fetched)
            except Unresponsive:
                raise
            except PageError:
                found = None
            # A frame that has no watch any more has a new document.
            changes = changes.joined(Changes(**found) if found else Changes(content=True))
        return changes

    async def _compare(self, effects: Effects) -> None:
        effects.view = await self._scene.surface.peek()
        if self._before is None:
            return
        effects.differences = compare(self._before, effects.view)
        if effects.differences and self._navigator.documents == self._documents:
            # Asked afresh, since a clock may have ticked between the last answer and the view.
            effects.changes = await self._changes()
            effects.differences = compare(self._before, effects.view, effects.changes.restless)

    async def _arrive(self, effects: Effects) -> None:
        try:
            arrival = await self._navigator.arrive()
        except WebError as error:
            # A send that failed tells its own story.
            is_told = any(one.sends and one.is_document and one.failed for one in self._exchanges())
            effects.arrival = replace(Outcome.of(error), text="") if is_told else Outcome.of(error)
            return
        if self._navigator.documents == self._documents:
            return
        effects.arrival = arrival
        if not arrival.ok:
            return
        has_sent = any(exchange.sends for exchange in self._exchanges())
        with suppress(PageError):
            if has_sent:
                await self._pulse.unless(self._navigator.is_leaving, self._compare(effects))
            elif self._fingerprint == await self._pulse.unless(
                self._navigator.is_leaving, self._scene.surface.scripts.call("fingerprint")
            ):
                same = f"The page loaded again with the same content, at {self._navigator.url}."
                effects.arrival = replace(arrival, ok=False, text=same)


async def await_errands(scene: Scene, began: float) -> None:
    """Wait for the sends and downloads that have begun since `began`, as far as an action can."""
    traffic, downloads = scene.tabs.gate.traffic, scene.tabs.downloads

    def is_running() -> bool:
        unanswered = (one for one in traffic.exchanges.since(began) if one.sends and one.ended is None)
        is_due = traffic.latest_download >= began > downloads.latest
        return is_due or any(unanswered) or bool(downloads.running_since(began))

    await scene.tabs.gate.decided()
    await traffic.pulse.until(lambda: not is_running(), max(1.0, began + _LONGEST_WAIT - time.monotonic()))


def frame_at(scene: Scene, x: float, y: float) -> Ask:
    return partial(scene.surface.call_at, x, y, "relay")
