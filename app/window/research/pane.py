"""Switching between the form, the run that is going on, and earlier ones. One runs at a time."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from deepthink.agent.researching.options import ResearchOptions
from deepthink.agent.researching.record import ResearchRecord
from deepthink.app.window.research.form import Form
from deepthink.app.window.research.given import sources_in
from deepthink.app.window.research.history import History
from deepthink.app.window.research.keeping import keep_form
from deepthink.app.window.research.opener import Opener
from deepthink.app.window.research.progress import ProgressView
from deepthink.app.window.research.reading import ReportView
from deepthink.app.window.research.underway import Underway
from deepthink.app.window.state import WindowState
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.basics import row, shortcut
from deepthink.app.window.widgets.sidebar import list_width
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import DeepthinkError, InputError
from deepthink.engine.runs.runs import LIVE, RunListing
from deepthink.engine.text import one_line

_BUSY = "One piece of research runs at a time; wait for the other or stop it, then try again."
_ROOM_FOR_THREE_COLUMNS = 1150
_OPEN = "research.open"
# A follow-up has the earlier report's sources already, and its own plan.
_NOT_FOLLOWED = {"question", "follows", "files", "urls", "queries", "form", "figures", "language"}


class ResearchPane(QWidget):
    """`finished` carries a title and the entry's path. It also tells of a plan that waits, with no path."""

    status_changed = Signal(str)
    running_changed = Signal()
    entry_asked = Signal(object)
    settings_asked = Signal(str)
    finished = Signal(str, object)

    def __init__(self, engine: Deepthink, tasks: Tasks, state: WindowState) -> None:
        super().__init__()
        self.form, self.history = Form(), History(engine.runs, tasks)
        self.underway: Underway | None = None
        self._engine, self._tasks, self._state = engine, tasks, state
        self._stack = QStackedWidget()
        self._running: asyncio.Task[None] | None = None
        self._opener = Opener(engine.runs, tasks)
        self._stack.addWidget(self.form)
        self.setLayout(row(self.history, self._stack, gap=0))
        self.setFocusProxy(self.form)
        self.setAcceptDrops(True)
        self.form.asked.connect(self._ask)
        self.history.chosen.connect(self._choose)
        self.history.new_asked.connect(self.new)
        self._opener.opened.connect(self._show_record)
        self._opener.opened.connect(self.history.refresh)
        self._opener.advanced.connect(self._advance)
        self._opener.failed.connect(self._fail_to_open)
        shortcut(self, "Ctrl+F", self.history.begin_search)
        self.form.options.set_usual(engine.settings.research)
        keep_form(self.form, state)
        if id := state.get(_OPEN, ""):
            self._opener.reopen(id)

    @property
    def is_running(self) -> bool:
        return self.underway is not None

    @property
    def shown(self) -> QWidget:
        return self._stack.currentWidget() or self.form

    def new(self) -> None:
        self._opener.cancel()
        self.form.forget_earlier()
        self._show(self.form, None)

    def propose(self, question: str) -> None:
        self.new()
        self.form.suggest(question)

    def ask(self, question: str, files: Sequence[Path] = (), urls: Sequence[str] = ()) -> None:
        """The form keeps its draft, unless this question has to wait there or be corrected."""
        if not self.is_running:
            with suppress(InputError):
                subject = {"question": question, "files": list(map(str, files)), "urls": list(urls)}
                self._start(self.form.with_options(subject))
                return
        self.propose(question)
        self.form.forget_subject()
        self.form.given.add([*map(str, files), *urls])
        if not self.is_running:
            self._ask()

    def open_run(self, id: str) -> None:
        self._opener.cancel()
        if self.underway and self.underway.run == id:
            self._show(self.underway.view, id)
        else:
            self.history.mark(id)
            self._opener.open(id)

    def stop(self) -> None:
        if self.underway:
            self.underway.stop()

    async def ended(self) -> None:
        """Stop what is running, and wait until that is stored. It can be resumed."""
        self.stop()
        if self._running:
            await asyncio.wait([self._running])

    def showEvent(self, _event: QShowEvent) -> None:
        self.form.options.set_usual(self._engine.settings.research)
        self.history.refresh()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._fit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if sources_in(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if self.shown is not self.form:
            self.new()
        self.form.given.add(sources_in(event.mimeData()))
        event.acceptProposedAction()

    def _choose(self, listing: RunListing) -> None:
        if listing.run != self.history.marked:
            self.open_run(listing.run)

    def _ask(self) -> None:
        try:
            self._start(self.form.values())
        except DeepthinkError as error:
            self.form.failure.tell(str(error), "Correct it", self._correct)

    def _correct(self) -> None:
        self.form.failure.hide()
        self.form.setFocus()

    def _follow(self, record: ResearchRecord, view: ReportView, question: str) -> None:
        earlier = record.asked.options.model_dump(exclude=_NOT_FOLLOWED) if record.asked else {}
        changes = {"question": question, "follows": record.run, "style": view.report.style}
        if not self.underway:
            view.question.clear()
        self._start(ResearchOptions.checked(**earlier | changes))

    def _change(self, options: ResearchOptions) -> None:
        self.new()
        self.form.take(options)

    def _start(self, options: ResearchOptions, resumed: str | None = None) -> None:
        if self.underway:
            if isinstance(view := self.shown, Form | ProgressView | ReportView):
                view.failure.tell(_BUSY, "Show it", partial(self._show_other, self.underway))
            return
        self._opener.cancel()
        self.form.failure.hide()
        self.underway = underway = Underway(self._engine, options, resumed)
        underway.status_changed.connect(self.status_changed)
        underway.state_changed.connect(partial(self._follow_state, underway))
        self._show(underway.view, resumed)
        self._running = self._tasks.start(self._run(underway))
        self.running_changed.emit()

    async def _run(self, underway: Underway) -> None:
        try:
            record = await underway.go()
        except DeepthinkError as error:
            self._refuse(underway, error)
        else:
            self._conclude(underway, record)
        finally:
            self.underway = None
            if self.shown is underway.view:
                self._change(underway.options)
                self.form.failure.tell("Something unexpected went wrong.", "Try again", self._ask)
            underway.view.deleteLater()
            self.history.refresh()
            self.status_changed.emit("")
            self.running_changed.emit()

    def _refuse(self, underway: Underway, error: DeepthinkError) -> None:
        """It never began."""
        if underway.resumed:
            # Its question is safe in the list, and the form may hold another.
            self._opener.cancel()
            self._show(self.form, None)
        else:
            self._change(underway.options)
        retry = partial(self._start, underway.options, underway.resumed) if underway.resumed else self._ask
        self.form.failure.explain(
            str(error), error.cause, retry, partial(self.settings_asked.emit, error.cause)
        )

    def _conclude(self, underway: Underway, record: ResearchRecord) -> None:
        if self.shown is underway.view:
            self._show_record(record, underway.options)
        self._clear_question(underway)
        if record.status != "stopped":
            self.finished.emit(underway.options.question, Path(record.entry.path) if record.entry else None)

    def _follow_state(self, underway: Underway) -> None:
        if self.shown is underway.view:
            self._mark(underway.run)
        self.history.refresh()
        if underway.view.plan:
            self._clear_question(underway)
            self.finished.emit(f"The plan is ready: {underway.options.question}", None)

    def _clear_question(self, underway: Underway) -> None:
        """The run has it now, and "Change the question" brings it back."""
        if (
            self.shown is not self.form
            and one_line(self.form.question.toPlainText()) == underway.options.question
        ):
            self.form.question.clear()

    def _show_other(self, other: Underway) -> None:
        """It may have ended since it stood in the way."""
        self.form.failure.hide()
        if other is self.underway:
            self._opener.cancel()
            self._show(other.view, other.run)
        elif other.run:
            self.open_run(other.run)

    def _advance(self, record: ResearchRecord) -> None:
        if isinstance(view := self.shown, ProgressView):
            view.show_record(record)

    def _fail_to_open(self, id: str, cause: str) -> None:
        self._show(self.form, None)
        self.form.failure.tell(cause, "Try again", partial(self.open_run, id))
        self.history.refresh()

    def _show_record(self, record: ResearchRecord, options: ResearchOptions) -> None:
        view: ReportView | ProgressView
        if record.report and record.status not in LIVE:
            view = ReportView(self._engine, self._tasks, record, record.report)
            view.followed.connect(partial(self._follow, record, view))
            view.entry_asked.connect(self.entry_asked)
            view.inspector_toggled.connect(self._fit)
            self._state.keep_text(f"research.follow_up.{record.run}", view.question)
        else:
            view = ProgressView(options.question)
            view.change_asked.connect(partial(self._change, options))
            view.stop_asked.connect(partial(self._opener.ask_owner_to_stop, record.run))
            view.delete_asked.connect(lambda: self._tasks.start(self._delete(record.run)))
            view.show_record(record)
        view.resume_asked.connect(partial(self._start, options, record.run))
        view.settings_asked.connect(self.settings_asked)
        self._show(view, record.run)

    async def _delete(self, id: str) -> None:
        """Of a run with no report. One with a report goes with its entry in the Journal."""
        from deepthink.agent.journal.purging import purge_run

        self.new()
        try:
            await purge_run(self._engine, id)
        except DeepthinkError as error:
            self.form.failure.tell(str(error), "Show it", partial(self.open_run, id))
        self.history.refresh()

    def _mark(self, run: str | None) -> None:
        self.history.mark(run)
        self._state.set(_OPEN, run)

    def _show(self, view: QWidget, run: str | None) -> None:
        earlier = self.shown
        # The arrow keys go on through the list.
        takes_focus = self.isVisible() and not self.history.list.hasFocus()
        self._stack.addWidget(view)
        self._stack.setCurrentWidget(view)
        self.setFocusProxy(view)
        if takes_focus:
            view.setFocus()
        if earlier not in (view, self.form, self.underway and self.underway.view):
            earlier.deleteLater()
        self._mark(run)
        self._fit()

    def _fit(self) -> None:
        """In a narrow window the list gives its room to a passage."""
        is_wide = self.width() >= _ROOM_FOR_THREE_COLUMNS
        has_inspector = isinstance(view := self.shown, ReportView) and not view.inspector.isHidden()
        self.history.setFixedWidth(list_width(self))
        self.history.setVisible(is_wide or not has_inspector)
