"""What goes on whether or not the window shows: schedules, the tray, news and the hotkey."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject

from deepthink.agent.browsing.explore.result import ExploreResult
from deepthink.agent.schedule.firings import Firing
from deepthink.agent.schedule.scheduler import Scheduler
from deepthink.app.window.away.handover import Letter
from deepthink.app.window.away.hotkey import Hotkey
from deepthink.app.window.away.news import News
from deepthink.app.window.away.tray import Tray
from deepthink.app.window.panes import Panes
from deepthink.app.window.shell import Shell
from deepthink.app.window.widgets.basics import say
from deepthink.engine.errors import DeepthinkError, StorageError

if TYPE_CHECKING:
    from deepthink.app.window.away.quick import QuickBox, Wish
    from deepthink.app.window.schedule.pane import SchedulePane

_IN_THE_TRAY = "Runs and schedules go on. To end them, choose Quit in this icon's menu."
_BUSY = "The open window is busy with another run; wait for that, or leave out --window."


class Presence(QObject):
    def __init__(self, shell: Shell, panes: Panes) -> None:
        super().__init__(shell)
        self.scheduler = Scheduler(panes.engine)
        self.hotkey = Hotkey(self, panes.tasks)
        self._shell = shell
        self._panes = panes
        self._has_explained_the_tray = False
        self._asked_for: set[str] = set()
        # What closing waits for.
        self._work: set[asyncio.Task[None]] = set()
        self.tray = Tray(shell, self._menu())
        self.news = News(shell, panes, self.tray)
        self._connect()
        self._follow_settings()
        self._begin(self.scheduler.serve(self._catch_up))

    @cached_property
    def pane(self) -> "SchedulePane":
        from deepthink.app.window.schedule.pane import SchedulePane

        pane = SchedulePane(self._panes.engine, self._panes.tasks, self.scheduler, self._shell.state)
        pane.run_asked.connect(lambda id: self._begin(self._run_now(id)))
        pane.firing_asked.connect(self._open)
        return pane

    @cached_property
    def quick_box(self) -> "QuickBox":
        from deepthink.app.window.away.quick import QuickBox

        box = QuickBox(self._panes.tasks)
        box.setWindowIcon(self._shell.windowIcon())
        box.asked.connect(self._grant)
        self._shell.state.keep_text("quick.text", box.text)
        self._shell.destroyed.connect(box.deleteLater)
        return box

    def go_to_tray_or(self, end: Callable[[], None]) -> None:
        self._panes.tasks.start(self._go_to_tray_or(end))

    def explore_for(self, letter: Letter) -> None:
        self._begin(self._explore_for(letter))

    def stop(self) -> None:
        """Nothing new may begin, since quitting would wait for its end."""
        self.scheduler.close()
        self.hotkey.blockSignals(True)
        self.tray.refuse_all_but("Open Deepthink", "Quit")
        if "quick_box" in self.__dict__:
            self.quick_box.close()

    async def close(self) -> None:
        if self._work:
            await asyncio.wait(self._work)
        self.tray.close()

    def _begin(self, work: Coroutine[Any, Any, None]) -> None:
        self._work.add(task := self._panes.tasks.start(work))
        task.add_done_callback(self._work.discard)

    async def _run_now(self, id: str) -> None:
        """A double click, or another while it waits for its turn, fires it only once."""
        if id in self._asked_for:
            return
        self._asked_for.add(id)
        try:
            await self.scheduler.run_now(id)
        except DeepthinkError as error:
            say(self.pane.problem, str(error))
        finally:
            self._asked_for.remove(id)

    async def _go_to_tray_or(self, end: Callable[[], None]) -> None:
        is_needed = self._panes.is_busy
        with suppress(StorageError):
            is_needed = is_needed or any(each.due for each in await self.scheduler.schedules.all())
        if not (is_needed and self.tray.keeps_the_window):
            end()
            return
        # A setting that is still being typed is saved when it loses the focus.
        self._shell.setFocus()
        self._shell.hide()
        if not self._has_explained_the_tray:
            self._has_explained_the_tray = True
            self.tray.say("Deepthink is in the tray", _IN_THE_TRAY, self._shell.present)

    async def _explore_for(self, letter: Letter) -> None:
        explore = self._panes.explore
        if explore.is_running:
            await asyncio.to_thread(letter.answer, 1, error=_BUSY)
            return
        explore.start(letter.explore or {})
        await explore.ended()
        outcome = explore.outcome
        if isinstance(outcome, ExploreResult):
            await asyncio.to_thread(letter.answer, explore.exit_code, result=outcome)
        else:
            await asyncio.to_thread(
                letter.answer, explore.exit_code, error=str(outcome or "It did not finish.")
            )

    def _grant(self, wish: "Wish") -> None:
        shell, panes = self._shell, self._panes
        shell.present()
        start = next(map(str, [*wish.urls, *wish.files]), None)
        if wish.mode == "explore" and panes.explore.is_running:
            panes.explore.propose(wish.text, start)
        elif wish.mode == "explore":
            panes.explore.start({"topic": wish.text, "start": start})
        elif wish.mode == "research":
            shell.show_pane("research")
            panes.research.ask(wish.text, wish.files, wish.urls)
        else:
            shell.show_pane("chat")
            panes.chat.ask("/journal " * (wish.mode == "journal") + wish.text, [*wish.pictures, *wish.files])

    def _catch_up(self) -> None:
        """Also with what a terminal or cron has done."""
        going = self.scheduler.current
        self._panes.set_firing(going is not None)
        self._shell.set_status("schedule", f"Scheduled run: {going.order.title}" if going else "")
        self.tray.follow(self._panes.engine.settings.window)
        self._panes.tasks.start(self.news.tell_of_firings(self.scheduler.schedules, self._open))
        if self._shell.current == "schedule":
            self.pane.refresh()

    def _open(self, firing: Firing) -> None:
        if firing.entry:
            self._panes.read(firing.entry)
        elif firing.status == "needs_approval":
            self._panes.explore.new("task")
        else:
            self._shell.show_pane("schedule")
            self.pane.unfold(firing.schedule or "")

    def _follow_settings(self) -> None:
        settings = self._panes.engine.settings.window
        self.tray.follow(settings)
        self.hotkey.use(settings.hotkey)

    def _new_schedule(self, kind: str) -> None:
        self._shell.show_pane("schedule")
        self.pane.new(kind)

    def _menu(self) -> dict[str, Callable[[], object]]:
        def shown(action: Callable[[], object]) -> None:
            self._shell.present()
            action()

        shell, panes = self._shell, self._panes
        return {
            "Open Deepthink": shell.present,
            "Quick box": panes.quick_box_asked.emit,
            "Surprise me": partial(shown, panes.explore.surprise),
            "Schedule": partial(shown, partial(shell.show_pane, "schedule")),
            "Quit": shell.quit_asked.emit,
        }

    def _connect(self) -> None:
        shell, panes = self._shell, self._panes
        self.scheduler.listeners.append(lambda *_: self._catch_up())
        self.hotkey.pressed.connect(panes.quick_box_asked)
        self.hotkey.checked.connect(panes.set_hotkey_obstacle)
        panes.quick_box_asked.connect(lambda: self.quick_box.present())
        panes.schedule_asked.connect(self._new_schedule)
        panes.settings_changed.connect(self._follow_settings)
        shell.offer("schedule", lambda: self.pane)
