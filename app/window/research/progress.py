"""A run that has no report: its plan, its progress, or why it ended without one."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from deepthink.agent.researching.record import STAGES, ResearchRecord
from deepthink.app.window.live.wording import spent
from deepthink.app.window.research.plan import PlanCard
from deepthink.app.window.research.trail import Trail
from deepthink.app.window.research.wording import found_nothing, state_of, tally, why_it_ended
from deepthink.app.window.widgets.basics import (
    button,
    centred,
    column,
    label,
    refill,
    row,
    scrolling,
    shortcut,
    styled,
    tip,
)
from deepthink.app.window.widgets.shelf import twice_asking
from deepthink.app.window.widgets.states import Failure, Working
from deepthink.engine.progress import Progress
from deepthink.engine.runs.runs import LIVE
from deepthink.engine.text import shorten


class ProgressView(QWidget):
    stop_asked = Signal()
    resume_asked = Signal()
    change_asked = Signal()
    settings_asked = Signal(str)
    delete_asked = Signal()

    def __init__(self, question: str) -> None:
        super().__init__()
        self.title, self.state = (
            label(shorten(question, 200), "section", wrap=True),
            label("", "caption", wrap=True),
        )
        self.halt = button("Stop", self.stop_asked.emit)
        self.resume = button("Resume", self.resume_asked.emit)
        self.change = button("Change the question", self.change_asked.emit)
        self.delete = twice_asking("Delete", "this research", self.delete_asked.emit)
        self.working, self.failure, self.trail = Working(), Failure(), Trail()
        self.plan: PlanCard | None = None
        self._plans, self._body = column(), QStackedWidget()
        self._body.addWidget(self.trail)
        self._body.addWidget(scrolling(column(self._plans, None)))
        self.title.setToolTip(tip(question))
        self.halt.setToolTip("Esc")
        head = row(column(self.title, self.state, gap=2), self.halt, self.delete, self.change, self.resume)
        head.setStretch(0, 1)
        content = column(head, self.working, self.failure, self._body, gap=16)
        content.setStretchFactor(self._body, 1)
        self.setLayout(centred(content, margins=(24, 24, 24, 16)))
        self.setFocusProxy(self.trail.list)
        for later in (self.delete, self.resume, self.change):
            later.hide()
        shortcut(self, "Esc", lambda: self.halt.click() if self.halt.isVisible() else None)

    def show_plan(self, card: PlanCard | None) -> None:
        self.plan = card
        self.setFocusProxy(card or self.trail.list)
        refill(self._plans, [card] if card else [])
        self._body.setCurrentIndex(int(card is not None))
        if self.isVisible():
            self.setFocus()

    def show_record(self, record: ResearchRecord, clock: str = "", doing: Progress | None = None) -> None:
        """`clock` says how long it has taken, and `doing` is shown in place of the stage."""
        is_live = record.status in LIVE
        ending = "No evidence" if found_nothing(record) else state_of(record.status)
        state = "Look it over, then start" if self.plan else clock or ending
        usage = spent(record.usage) if record.usage.tokens else ""
        self.state.setText(" · ".join(filter(None, (state, tally(record), usage))))
        self.halt.setVisible(is_live)
        self.delete.setVisible(not is_live)
        self.working.setVisible(is_live and not self.plan)
        doing = doing or Progress(STAGES[record.stage] if record.stage else "Starting")
        self.working.tell(doing.label, doing.done, doing.total)
        self.trail.show_record(record)
        if is_live:
            self.failure.hide()
        else:
            self._explain(record)

    def _explain(self, record: ResearchRecord) -> None:
        """The card has the remedy, and the header the other way on."""
        remedy: tuple[str, Callable[[], object]] = "Resume", self.resume_asked.emit
        if found_nothing(record) or record.cause in ("input", "budget"):
            remedy = "Change the question", self.change_asked.emit
        elif record.cause in ("settings", "model", "browser"):
            remedy = "Open Settings", partial(self.settings_asked.emit, record.cause)
        self.failure.tell(why_it_ended(record), *remedy)
        is_fault = record.status == "failed" and not found_nothing(record)
        styled(self.failure, "failure" if is_fault else "doubt")
        self.resume.setVisible(remedy[0] == "Open Settings")
        self.change.setVisible(remedy[0] != self.change.text())
