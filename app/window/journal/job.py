"""Work that takes a while: what is being done, for how long, and how it ended."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMetaMethod, QTimer, Signal
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from deepthink.app.window.live.wording import duration
from deepthink.app.window.saving import ask_where_to_save
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.basics import Margins, button, column, frame, label, row, say
from deepthink.app.window.widgets.states import Failure, Working
from deepthink.engine.errors import DeepthinkError
from deepthink.engine.progress import Progress, Report

# It gives a sentence to show when it is done, or None.
Work = Callable[[Report], Awaitable[str | None]]
# It may replace the file, since the user has been asked.
Write = Callable[[Path], Awaitable[Path]]


class Job(QWidget):
    """It is hidden while it has nothing to say. Its work goes on if it is deleted."""

    busy_changed = Signal(bool)
    settings_asked = Signal()
    # Progress may be reported from a thread.
    _reported = Signal(object)

    def __init__(self, tasks: Tasks, margins: Margins = 0) -> None:
        super().__init__()
        self.working, self.failure, self.done = Working(), Failure(), label(look="success", wrap=True)
        self.halt = button("Stop", self.stop)
        self._clock = label(look="caption")
        self._underway = frame(row(self.working, self._clock, self.halt, gap=12))
        self._tasks = tasks
        self._task: asyncio.Task[None] | None = None
        self._began, self._may_stop = 0.0, True
        self._ticker = QTimer(self, interval=1000)
        self._ticker.timeout.connect(self._tick)
        self._reported.connect(self._tell)
        self.setLayout(column(self._underway, self.failure, self.done, margins=margins))
        self.hide()

    @property
    def is_busy(self) -> bool:
        return self._ticker.isActive()

    def start(self, doing: str, work: Work, *, may_stop: bool = True) -> None:
        """What is under way is given up, or waited for if it may not be stopped."""
        before = self._task
        if before and self._may_stop:
            before.cancel()
        self._may_stop = may_stop and (self._may_stop or not self.is_busy)
        self._began = time.monotonic()
        self.working.tell(doing)
        self.halt.setVisible(self._may_stop)
        self._show(self._underway)
        self._set_busy(True)
        again = partial(self.start, doing, work, may_stop=may_stop)
        self._task = self._tasks.start(self._do(before, work, again))

    def save_as(self, title: str, name: str, doing: str, write: Write) -> None:
        """Ask where, and write there."""

        async def save(target: Path, _report: Report) -> str:
            return f"Saved as {await write(target)}."

        ask_where_to_save(self, title, name, lambda path: self.start(doing, partial(save, path)), self.fail)

    def stop(self) -> None:
        if self._task and self.is_busy and self._may_stop:
            self._task.cancel()
            self._set_busy(False)
            self.say("Stopped.")

    def say(self, text: str | None) -> None:
        say(self.done, text)
        self._show(self.done if text else None)

    def fail(self, cause: str, remedy: str = "Dismiss", action: Callable[[], object] | None = None) -> None:
        self.failure.tell(cause, remedy, action or self.clear)
        self._show(self.failure)

    def clear(self) -> None:
        self._show(None)

    def dismiss(self) -> None:
        """Only good news: a failure stays until it is dealt with."""
        if not self.done.isHidden():
            self.clear()

    async def ended(self) -> None:
        """Stop it if it may be stopped, and wait for it."""
        self.stop()
        if self._task:
            await asyncio.wait([self._task])

    async def _do(self, before: "asyncio.Task[None] | None", work: Work, again: Callable[[], None]) -> None:
        try:
            if before:
                await asyncio.wait([before])
            done = await work(self._report)
        except Exception as error:
            is_told = isValid(self) and self._explain(error, again)
            if not is_told:
                raise
        else:
            if isValid(self):
                self.say(done)
        finally:
            if isValid(self) and self._task is asyncio.current_task():
                self._set_busy(False)

    def _explain(self, error: Exception, again: Callable[[], None]) -> bool:
        """Whether that says all. What was not expected is also for the log."""
        if not isinstance(error, DeepthinkError):
            self.fail("Something unexpected went wrong.", "Try again", again)
            return False
        leads_to_settings = self.isSignalConnected(QMetaMethod.fromSignal(self.settings_asked))
        cause = error.cause if leads_to_settings else None
        self.failure.explain(str(error), cause, again, self.settings_asked.emit)
        self._show(self.failure)
        return True

    def _report(self, progress: Progress) -> None:
        if isValid(self):
            self._reported.emit(progress)

    def _set_busy(self, is_busy: bool) -> None:
        if is_busy:
            self._clock.clear()
            self._ticker.start()
        else:
            self._ticker.stop()
        self.busy_changed.emit(is_busy)

    def _show(self, part: QWidget | None) -> None:
        for each in (self._underway, self.failure, self.done):
            each.setVisible(each is part)
        self.setVisible(part is not None)

    def _tell(self, progress: Progress) -> None:
        self.working.tell(progress.label, progress.done, progress.total)

    def _tick(self) -> None:
        self._clock.setText(duration(time.monotonic() - self._began))
