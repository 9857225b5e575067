"""What an exploration and a task share on screen: the browser, the header and its controls."""

import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QPushButton, QWidget

from deepthink.agent.browsing.outing import Outing, ViewSize
from deepthink.app.window.live.browser import BrowserView
from deepthink.app.window.live.notices import Notices
from deepthink.app.window.live.wording import duration
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.basics import Line, button, column, row, shortcut, tip
from deepthink.app.window.widgets.states import Failure
from deepthink.browser.session import Browser
from deepthink.engine.errors import DeepthinkError
from deepthink.engine.progress import Progress

IN_CONTROL = "You are in control · typing is not recorded"


class Watched(QWidget):
    """One run in the browser, from its start until it is done or has failed."""

    status_changed = Signal(str)
    new_asked = Signal()

    def __init__(self, tasks: Tasks, side: QWidget, another: str) -> None:
        """`side` stands beside the browser, and `another` words the button that leads back to the form."""
        super().__init__()
        self.outing: Outing | None = None
        self.is_over = False
        self.title, self.state = Line("section"), Line("caption")
        self.view, self.failure, self.notices = BrowserView(tasks), Failure(), Notices()
        self.pause = button("Pause", self._toggle_pause)
        self.take_over = button("Take over", self._toggle_takeover)
        self.halt = button("Stop", self.stop)
        self.new = button(another, self.new_asked.emit)
        self.pause.setToolTip("Ctrl+P")
        self.take_over.setToolTip("Use the browser yourself, and hand it back afterwards (Ctrl+T)")
        self._side = side
        self._tasks = tasks
        self._began = time.monotonic()
        self._stops = 0
        self._is_switching = self._is_theirs = False
        self._doing = "Starting"
        self._page_size = (0, 0)
        self._clock = QTimer(self, interval=1000)
        self._clock.timeout.connect(self._refresh)
        self.view.page.resized.connect(lambda: tasks.start(self._fit_page()))
        shortcut(self, "Esc", lambda: None if self._is_theirs else self.stop())
        shortcut(self, "Ctrl+P", self.pause.click)
        shortcut(self, "Ctrl+T", self.take_over.click)

    @property
    def doing(self) -> str:
        return self._doing

    def stop(self) -> None:
        if self.outing and not self.is_over:
            self._stops += 1
            self._doing = "Stopping"
            self.outing.stop()
            self._refresh()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._side.setFixedWidth(max(280, min(360, self.width() * 3 // 10)))

    def _show_run(self) -> None:
        """Bring all that is particular to this kind of run up to date."""
        raise NotImplementedError

    @property
    def _browser(self) -> Browser | None:
        """Only while it can be used."""
        return None if self._stops or self.is_over or not self.outing else self.outing.browser

    @property
    def _is_paused(self) -> bool:
        return bool(self._browser and self.outing and self.outing.run.status == "paused")

    @property
    def _so_far(self) -> str:
        return duration(time.monotonic() - self._began)

    def _view_size(self) -> ViewSize:
        self._page_size = self.view.page.page_size
        return (*self._page_size, self.view.page.devicePixelRatioF())

    @contextmanager
    def _watching(self, outing: Outing, title: str) -> Iterator[None]:
        self.outing = outing
        self.title.setText(title)
        self.title.setToolTip(tip(title))
        self._clock.start()
        self._report(Progress("Starting"))
        try:
            yield
        finally:
            self.is_over = True
            self._clock.stop()
            self._refresh()
            self.view.working.hide()
            self.view.page.hide_pointer()

    def _report(self, progress: Progress) -> None:
        share = f" {progress.done * 100 // progress.total}%" if progress.total else ""
        self._doing = progress.label + share
        if self.view.page.blank:
            self.view.working.tell(progress.label, progress.done, progress.total)
        self._refresh()

    def _toggle_pause(self) -> None:
        if on := self.outing:
            self._switch(on.resume if on.run.status == "paused" else on.pause)

    def _toggle_takeover(self) -> None:
        if on := self.outing:
            self._switch(on.resume if self._is_theirs else on.take_over)

    def _switch(self, change: Callable[[], Awaitable[None]]) -> None:
        async def switch() -> None:
            try:
                # What makes this fail also ends the run, which then says why.
                with suppress(DeepthinkError):
                    await change()
            finally:
                self._is_switching = False
                if not self.is_over:
                    self._refresh()

        if not self._is_switching:
            self._is_switching = True
            self._tasks.start(switch())

    async def _fit_page(self) -> None:
        browser, size = self._browser, self.view.page.page_size
        if browser and size != self._page_size:
            self._page_size = size
            with suppress(DeepthinkError):
                await browser.resize(*size)

    def _refresh(self) -> None:
        if self.outing is None:
            return
        browser = self._browser
        takeover = browser.takeover if browser and browser.takeover.active else None
        if self._is_theirs != (takeover is not None):
            self._is_theirs = takeover is not None
            self.view.hand_to(takeover)
        self._show_buttons(can_pause=browser is not None)
        self._show_run()
        # The pane may have changed its size while the browser was starting.
        if browser and self._page_size != self.view.page.page_size:
            self._tasks.start(self._fit_page())

    def _show_buttons(self, *, can_pause: bool) -> None:
        self.pause.setText("Resume" if self._is_paused and not self._is_theirs else "Pause")
        self.pause.setEnabled(can_pause and not self._is_theirs)
        self.take_over.setText("Hand back" if self._is_theirs else "Take over")
        self.take_over.setEnabled(can_pause)
        for running in (self.pause, self.take_over, self.halt):
            running.setVisible(not self.is_over)
        self.new.setVisible(self.is_over)

    def _lay_out(self, content: QWidget, *afterwards: QPushButton) -> None:
        """`afterwards` are the buttons for when the run is over."""
        buttons = (self.pause, self.take_over, self.halt, self.new, *afterwards)
        header = row(column(self.title, self.state, gap=0), *buttons)
        header.setStretch(0, 1)
        main = column(header, self.failure, self.notices, content, gap=10, margins=(16, 10, 16, 16))
        main.setStretchFactor(content, 1)
        self.setLayout(row(main, self._side, gap=0))
        for later in (self.new, *afterwards):
            later.hide()
