"""One exploration on screen, from its start until it is done or has failed."""

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from deepthink.agent.browsing.explore.exploration import Exploration
from deepthink.agent.browsing.explore.options import ExploreOptions
from deepthink.agent.browsing.explore.result import ExploreResult
from deepthink.app.window.explore.browser import BrowserView
from deepthink.app.window.explore.notebook import Notebook
from deepthink.app.window.explore.notices import Notices
from deepthink.app.window.explore.wording import duration, headline, outcome, standing
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.basics import Line, button, column, row, shortcut, tip
from deepthink.app.window.widgets.states import Failure
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import DeepthinkError
from deepthink.engine.progress import Progress
from deepthink.engine.runs.events import Event


class Live(QWidget):
    status_changed = Signal(str)
    entry_asked = Signal(object)
    new_asked = Signal()

    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self.exploration: Exploration | None = None
        self.result: ExploreResult | None = None
        self.is_over = False
        self.title, self.state = Line("section"), Line("caption")
        self.view, self.notebook, self.failure = BrowserView(tasks), Notebook(), Failure()
        self.notices = Notices()
        self.pause = button("Pause", self._toggle_pause)
        self.take_over = button("Take over", self._toggle_takeover)
        self.halt = button("Stop and write up", self.stop, "primary")
        self.new = button("New exploration", self.new_asked.emit)
        self.read = button("Read the entry", self._read, "primary")
        self._tasks = tasks
        self._began = time.monotonic()
        self._stops = 0
        self._is_switching = self._is_theirs = False
        self._doing = "Starting"
        self._page_size = (0, 0)
        self._clock = QTimer(self, interval=1000)
        self._lay_out()
        self._clock.timeout.connect(self._refresh)
        self.view.page.resized.connect(lambda: tasks.start(self._fit_page()))
        shortcut(self, "Esc", lambda: None if self._is_theirs else self.stop())
        shortcut(self, "Ctrl+P", self.pause.click)
        shortcut(self, "Ctrl+T", self.take_over.click)

    async def explore(self, engine: Deepthink, options: ExploreOptions) -> ExploreResult:
        page = self.view.page
        self._page_size = page.page_size
        view = (*page.page_size, page.devicePixelRatioF())
        self.exploration = Exploration(engine, options, watcher=self.view, view=view, report=self._report)
        self.exploration.subscribe(self._take)
        self.notebook.steered.connect(self.exploration.steer)
        self.title.setText(headline(options.topic))
        self.title.setToolTip(tip(options.topic or ""))
        self._clock.start()
        self._report(Progress("Starting"))
        try:
            self.result = await self.exploration.go()
            return self.result
        finally:
            self.is_over = True
            self._clock.stop()
            self._refresh()
            self.view.working.hide()
            page.hide_pointer()
            if not self.exploration.record.focuses:
                self.notebook.focus.setText("I did not get that far.")

    def stop(self) -> None:
        if self.exploration and not self.is_over:
            self._stops += 1
            self._doing = "Stopping"
            self.exploration.stop()
            self._refresh()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self.notebook.setFixedWidth(max(280, min(360, self.width() * 3 // 10)))

    def _report(self, progress: Progress) -> None:
        share = f" {progress.done * 100 // progress.total}%" if progress.total else ""
        self._doing = progress.label + share
        if self.view.page.blank:
            self.view.working.tell(progress.label, progress.done, progress.total)
        self._refresh()

    def _take(self, event: Event) -> None:
        assert self.exploration is not None
        steps = self.notebook.steps.count()
        self.notebook.take(event, self.exploration.record)
        if self.notebook.steps.count() > steps:
            self._doing = "Looking around"
        self._refresh()

    def _toggle_pause(self) -> None:
        if on := self.exploration:
            self._switch(on.resume if on.run.status == "paused" else on.pause)

    def _toggle_takeover(self) -> None:
        if on := self.exploration:
            self._switch(on.resume if self._is_theirs else on.take_over)

    def _switch(self, change: Callable[[], Awaitable[None]]) -> None:
        async def switch() -> None:
            try:
                # What makes this fail also ends the run, which then says why.
                with suppress(DeepthinkError):
                    await change()
            finally:
                self._is_switching = False
                self._refresh()

        if not self._is_switching:
            self._is_switching = True
            self._tasks.start(switch())

    async def _fit_page(self) -> None:
        browser, size = self.exploration and self.exploration.browser, self.view.page.page_size
        if browser and size != self._page_size:
            self._page_size = size
            with suppress(DeepthinkError):
                await browser.resize(*size)

    def _refresh(self) -> None:
        if (on := self.exploration) is None:
            return
        browser = None if self._stops or self.is_over else on.browser
        takeover = browser.takeover if browser and browser.takeover.active else None
        if self._is_theirs != (takeover is not None):
            self._is_theirs = takeover is not None
            self.view.hand_to(takeover)
        is_paused = on.run.status == "paused" and browser is not None
        is_ending = bool(self._stops or (on.record.steps and not on.browser))
        self._show_buttons(is_paused, is_ending, can_pause=browser is not None)
        self.state.setText(self._state(on, is_paused, is_ending))
        doing = None if is_paused or self.is_over else f"{self._doing}…"
        self.notebook.steps.set_doing(doing, len(on.record.steps) + 1 if browser else None)
        self.notices.follow(on.record.notices)
        self.status_changed.emit(standing(on.record, on.run.budget, on.run.usage))
        # The pane may have changed its size while the browser was starting.
        if browser and self._page_size != self.view.page.page_size:
            self._tasks.start(self._fit_page())

    def _show_buttons(self, is_paused: bool, is_ending: bool, *, can_pause: bool) -> None:
        self.pause.setText("Resume" if is_paused and not self._is_theirs else "Pause")
        self.pause.setEnabled(can_pause and not self._is_theirs)
        self.take_over.setText("Hand back" if self._is_theirs else "Take over")
        self.take_over.setEnabled(can_pause)
        self.halt.setText("Finish now" if self._stops else "Stop and write up")
        self.halt.setToolTip("Write the entry without waiting for the model" if self._stops else "Esc")
        self.halt.setEnabled(self._stops < 2)
        self.notebook.steer.setEnabled(not is_ending and not self.is_over)
        for running in (self.pause, self.take_over, self.halt):
            running.setVisible(not self.is_over)
        self.new.setVisible(self.is_over)
        self.read.setVisible(bool(self.result and self.result.entry))

    def _state(self, on: Exploration, is_paused: bool, is_ending: bool) -> str:
        if self.is_over:
            return outcome(on.record)
        if self._is_theirs:
            return "You are in control · typing is not recorded"
        if is_ending or is_paused:
            return "Writing the entry…" if is_ending else "Paused"
        return f"Exploring for {duration(time.monotonic() - self._began)} · read-only"

    def _read(self) -> None:
        if self.result and self.result.entry:
            self.entry_asked.emit(self.result.entry)

    def _lay_out(self) -> None:
        buttons = (self.pause, self.take_over, self.halt, self.new, self.read)
        header = row(column(self.title, self.state, gap=0), *buttons)
        header.setStretch(0, 1)
        main = column(header, self.failure, self.notices, self.view, gap=10, margins=(16, 10, 16, 16))
        main.setStretchFactor(self.view, 1)
        self.setLayout(row(main, self.notebook, gap=0))
        self.new.hide()
        self.read.hide()
