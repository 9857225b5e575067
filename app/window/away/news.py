"""Telling the user what schedules found, and of runs that end while they look elsewhere."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from deepthink.agent.browsing.explore.result import ExploreResult
from deepthink.agent.schedule.firings import Firing
from deepthink.agent.schedule.schedules import Schedules
from deepthink.app.window.away.tray import Action, Tray
from deepthink.app.window.explore.live import Live
from deepthink.app.window.panes import Panes
from deepthink.app.window.schedule.wording import ENDINGS
from deepthink.app.window.shell import Shell
from deepthink.app.window.task.live import TaskLive
from deepthink.app.window.widgets.basics import Line, button, frame, row, tip
from deepthink.app.window.widgets.icons import icon_button
from deepthink.engine.errors import StorageError

_WAITING = {"explore": "A task waits for you", "chat": "A reply waits for you"}


class News:
    def __init__(self, shell: Shell, panes: Panes, tray: Tray) -> None:
        self.bar = NewsBar(shell)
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
            found = result.error or f"Discoveries: {len(result.discoveries)}. Pages: {len(result.pages)}."
            self._notify("The exploration has ended", found, result.entry, "explore")
        else:
            found = result.answer if result.confirmed else f"Not confirmed. {result.error or result.doubt}"
            self._notify("The task has ended", found, None, "explore")

    def _tell_of_report(self, title: str, entry: Path | None) -> None:
        self._notify("The report is ready" if entry else "Research needs you", title, entry, "research")


class NewsBar:
    """What schedules found, the latest first, until each is opened or all are dismissed."""

    def __init__(self, shell: Shell) -> None:
        self.text = Line()
        self.more = Line("caption")
        self.show = button("Show", self._show_latest)
        self.dismiss = icon_button("close", "Dismiss the news", self._dismiss)
        layout = row(self.text, self.more, self.show, self.dismiss, gap=12, margins=(12, 6, 12, 6))
        layout.setStretch(0, 1)
        self.strip = frame(layout, "call")
        self._news: list[tuple[str, Action]] = []
        shell.add_bar(self.strip)
        self.strip.hide()

    def add(self, text: str, action: Action) -> None:
        self._news.append((text, action))
        self._refresh()

    def open(self, action: Action) -> None:
        self._news = [news for news in self._news if news[1] is not action]
        self._refresh()
        action()

    def _show_latest(self) -> None:
        self.open(self._news[-1][1])

    def _dismiss(self) -> None:
        self._news.clear()
        self._refresh()

    def _refresh(self) -> None:
        self.strip.setVisible(bool(self._news))
        if self._news:
            self.text.setText(self._news[-1][0])
            self.text.setToolTip(tip(self._news[-1][0]))
            self.more.setText(f"and {len(self._news) - 1} more" * (len(self._news) > 1))
            self.more.setMinimumWidth(self.more.sizeHint().width())
