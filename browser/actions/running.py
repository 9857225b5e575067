"""Running work in a tab: its deadline, a dialog that cuts into it, and repair after a fault."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from deepthink.browser.actions.report import report
from deepthink.browser.actions.scene import Scene
from deepthink.browser.actions.watch import Patience, Watch, await_errands
from deepthink.browser.channel import Frozen, Unresponsive
from deepthink.browser.dialogs import Dialog
from deepthink.browser.outcome import Outcome, PageError
from deepthink.browser.patience import deadline, excusing
from deepthink.engine.errors import DocumentError, WebError, WorkerError

if TYPE_CHECKING:
    from deepthink.browser.tab import Tab
    from deepthink.browser.tabs import Tabs

T = TypeVar("T")
Action = Callable[[Scene], Awaitable[Outcome]]

CRASHED = "The tab crashed or froze, and was replaced by a blank one."

# Each wait has its own deadline. This one is for a page that uses them all, again and again.
_LONGEST_ACTION_SECONDS = 150
_PAGE_FAULTS = (PageError, WebError, DocumentError, WorkerError)
_TAKEN_OVER = "The user has taken over the browser; wait until it is handed back."


@dataclass(frozen=True)
class Suspended:
    """An action that stands still behind a dialog, and goes on once that is answered."""

    scene: Scene
    task: asyncio.Task[Outcome]


class Runner:
    def __init__(self, tab: "Tab", tabs: "Tabs") -> None:
        self._tab = tab
        self._tabs = tabs
        self._pulse = tabs.gate.traffic.pulse
        self._running: dict[asyncio.Timeout, str] = {}
        self._repair: asyncio.Task[None] | None = None

    async def act(self, action: Action) -> Outcome:
        await self._tabs.require_alive()
        self._tabs.dialogs.answer_routine_ones()
        scene = Scene(self._tab.surface, self._tabs)
        if self._tabs.gate.user_in_control:
            return Outcome(False, _TAKEN_OVER)
        if (dialog := self._tabs.dialogs.open) is not None:
            return report(scene, Outcome(False, f"Did nothing. {dialog.question}"))
        if (stale := self._take_suspended()) is not None:
            stale.task.cancel()
        return await self._follow(Suspended(scene, self._start(scene, action)))

    async def answer_dialog(self, accept: bool, text: str | None) -> Outcome:
        await self._tabs.require_alive()
        tabs, dialog = self._tabs, self._tabs.dialogs.open
        if tabs.gate.user_in_control:
            return Outcome(False, _TAKEN_OVER)
        if dialog is None:
            return report(Scene(self._tab.surface, tabs), Outcome(False, "No dialog is open."))
        waiting = self._take_suspended()
        if waiting is not None and dialog.kind == "beforeunload" and not accept:
            waiting.task.cancel()
            waiting = None
        scene = waiting.scene if waiting else Scene(self._tab.surface, tabs)
        scene.did = _answered(dialog, accept)
        with tabs.gate.acting(scene.surface.id, [text] if text else []):
            if waiting is None:
                follow = partial(_see_what_follows, dialog, accept, Watch.blind(scene, self._tab.last_seen))
                waiting = Suspended(scene, self._start(scene, follow))
            tabs.news_feed.add(dialog.observation(scene.did))
            await tabs.dialogs.answer(accept, text)
            return await self._follow(waiting)

    async def ask(self, work: Callable[[], Awaitable[T]]) -> T:
        """For work that changes nothing. It raises PageError, also if a dialog is or gets in its way."""
        dialogs = self._tabs.dialogs
        dialogs.answer_routine_ones()
        result = await self._pulse.unless(lambda: dialogs.open, self._run(work))
        if result is None:
            raise PageError(dialogs.open.question if dialogs.open else "A dialog cut in; try again.")
        return result

    async def attempt(self, work: Callable[[], Awaitable[Outcome]]) -> Outcome:
        try:
            return await self._run(work)
        except _PAGE_FAULTS as error:
            return Outcome.of(error)

    def interrupt(self, reason: str) -> None:
        for limit in self._running:
            if not limit.expired():
                self._running[limit] = reason
                limit.reschedule(0)

    def note_crash(self) -> None:
        self._repair = self._tabs.replace(self._tab)
        self.interrupt(CRASHED)

    async def was_repaired(self) -> bool:
        if self._repair is None:
            return False
        await asyncio.wait([self._repair])
        self._repair = None
        await self._tabs.require_alive()
        return True

    def _take_suspended(self) -> Suspended | None:
        waiting, self._tabs.suspended = self._tabs.suspended, None
        return waiting if waiting is not None and not waiting.task.done() else None

    def _start(self, scene: Scene, action: Action) -> asyncio.Task[Outcome]:
        async def perform() -> Outcome:
            outcome = await self.attempt(partial(action, scene))
            if outcome.ok or not scene.did or not await self._has_closed_itself(scene):
                return outcome
            await await_errands(scene, scene.began)
            return Outcome(True, "")

        task = self._tabs.tasks.start(perform())
        task.add_done_callback(lambda _: self._pulse.beat())
        return task

    async def _has_closed_itself(self, scene: Scene) -> bool:
        if not scene.surface.page.is_closed() or scene.surface is not self._tab.surface:
            return False
        await self._tabs.close(self._tab)
        return await self._pulse.until(lambda: self._tabs.current is not self._tab, 5)

    async def _follow(self, action: Suspended) -> Outcome:
        """Wait until the action ends, or a dialog cuts into it."""
        tabs, task = self._tabs, action.task
        try:
            await self._pulse.until(lambda: task.done() or tabs.dialogs.open, float("inf"))
        except asyncio.CancelledError:
            task.cancel()
            raise
        if task.cancelled():
            await tabs.require_alive()
            return Outcome(False, "The action was stopped.")
        outcome = task.result() if task.done() else Outcome(True, "")
        if (dialog := tabs.dialogs.open) is not None and not tabs.gate.user_in_control:
            tabs.suspended = action
            outcome = outcome.joined(Outcome.seen(dialog.observation(dialog.question)))
        return report(action.scene, outcome)

    async def _run(self, work: Callable[[], Awaitable[T]]) -> T:
        await self._tabs.require_alive()
        if await self.was_repaired():
            raise PageError(CRASHED)
        if self._tab.surface.page.is_closed():
            raise PageError("The tab is closed; use another one.")
        try:
            return await self._interruptibly(work)
        except PageError as error:
            await self._tabs.require_alive(ask=True)
            if isinstance(error, Frozen):
                self._repair = self._tabs.replace(self._tab)
            elif isinstance(error, Unresponsive):
                await self._interruptibly(self._recover)
            if await self.was_repaired():
                raise PageError(CRASHED) from None
            raise

    async def _recover(self) -> None:
        surface = self._tab.surface
        try:
            await surface.navigator.stop()
            await surface.scripts.revive()
            await surface.devices.let_go()
        except Unresponsive:
            self._repair = self._tabs.replace(self._tab)

    async def _interruptibly(self, work: Callable[[], Awaitable[T]]) -> T:
        with excusing(self._tabs.awaits_person):
            try:
                async with deadline(_LONGEST_ACTION_SECONDS) as limit:
                    self._running[limit] = "The page took too long; open another one."
                    await self._tabs.gate.decided()
                    return await work()
            except TimeoutError:
                raise PageError(self._running[limit]) from None
            finally:
                del self._running[limit]


async def _see_what_follows(dialog: Dialog, accept: bool, watch: Watch, scene: Scene) -> Outcome:
    """For a dialog that no action raised."""
    navigator, tabs = scene.surface.navigator, scene.tabs
    answered = partial(tabs.gate.traffic.pulse.until, lambda: tabs.dialogs.open is not dialog, 5)
    if dialog.kind == "beforeunload":
        await answered()
        if accept:
            return await navigator.arrive()
        await navigator.stay()
        return Outcome(True, "")
    return (await watch.over(answered, patience=Patience(for_effect=0))).outcome(Outcome(True, ""))


def _answered(dialog: Dialog, accept: bool) -> str:
    if dialog.kind == "beforeunload":
        return "Agreed to leave the page." if accept else "Stayed on the page."
    return f"{'Accepted' if accept else 'Dismissed'} the dialog “{dialog.message}”."
