"""Telling the user what schedules found, and of runs that end while they look elsewhere."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from deepthink.agent.browsing.explore.result import ExploreResult
from deepthink.agent.schedule.firings import Firing
from deepthink.agent.schedule.schedules import Schedules
from deepthink.app.window.away.tray import Tray
from deepthink.app.window.explore.live import Live
from deepthink.app.window.panes import Panes
from deepthink.app.window.schedule.wording import ENDINGS
from deepthink.app.window.shell import Shell
from deepthink.app.window.task.live import TaskLive
from deepthink.app.window.widgets.bar import Bar
from deepthink.engine.errors import StorageError

_WAITING = {"explore": "A task waits for you", "chat": "A reply waits for you"}


class News:
    def __init__(self, shell: Shell, panes: Panes, tray: Tray) -> None:
        self.bar = Bar("call", "Show", "Dismiss the news")
        shell.add_bar(self.bar)
        self._shell = shell
        self._panes = panes
        self._tray = tray
        self._telling = asyncio.Lock()
        panes.researched.connect(self._tell_of_report)
        panes.explore.running_changed.connect(self._tell_of_outing)
        shell.called.connect(lambda why, pane: self._notify(_WAITING[pane], why, None, pane))

    async def tell_of_firings(self, schedules: Schedules, show: Callable[[Firing], None]) -> None:
        async with self._telling:
            with suppress(StorageError):
                if not (news := await schedules.firings.take_news()):
                    return
                titles = {each.id: each.order.title for each in await schedules.all()}
                for firing in news:
                    title = f"{ENDINGS[firing.status][0]}: {titles.get(firing.schedule or '', 'a schedule')}"
                    self.bar.add(f"{title} · {firing.summary}", action := partial(show, firing))
                self._tray.notify(title, firing.summary, partial(self.bar.open, action))

    def _notify(self, title: str, text: str, entry: Path | None, pane: str) -> None:
        """Of a run that the user began, unless they are looking at the window."""
        if not self._shell.isActiveWindow():
            action = partial(self._panes.read, entry) if entry else partial(self._shell.show_pane, pane)
            self._tray.notify(title, text, action)

    def _tell_of_outing(self, is_running: bool) -> None:
        live = self._panes.explore.live
        if is_running or not isinstance(live, Live | TaskLive) or not (result := live.result):
            return
        if result.status == "stopped":
            return
        if isinstance(result, ExploreResult):
            found = result.error or live.state.text()
            self._notify("The exploration has ended", found, result.entry, "explore")
        else:
            found = result.answer if result.confirmed else f"Not confirmed. {result.error or result.doubt}"
            self._notify("The task has ended", found, None, "explore")

    def _tell_of_report(self, title: str, entry: Path | None) -> None:
        self._notify("The report is ready" if entry else "Research needs you", title, entry, "research")
