"""A finished report: its text, the passage behind a marker, export, and the next question."""

import asyncio
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QStackedWidget, QWidget
from shiboken6 import isValid

from deepthink.agent.journal.folder import slug_of
from deepthink.agent.researching.options import Format
from deepthink.agent.researching.output.formats import SUFFIXES, as_bytes, as_text
from deepthink.agent.researching.output.layout import Layout, Quote
from deepthink.agent.researching.output.styles import STYLES
from deepthink.agent.researching.record import ResearchRecord
from deepthink.agent.researching.report import Report
from deepthink.app.window.research.inspector import Inspector
from deepthink.app.window.research.text import ReportText
from deepthink.app.window.research.trail import Trail
from deepthink.app.window.research.wording import why_it_ended
from deepthink.app.window.saving import ask_where_to_save
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.basics import (
    Select,
    button,
    centred,
    column,
    field,
    frame,
    label,
    row,
    say,
    shortcut,
)
from deepthink.app.window.widgets.icons import CopyButton, icon_button
from deepthink.app.window.widgets.states import Failure
from deepthink.app.window.widgets.switch import Switch
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import DeepthinkError
from deepthink.engine.files import write_atomically

FORMATS: dict[Format, str] = {
    "pdf": "PDF",
    "html": "Web page",
    "markdown": "Markdown",
    "plain": "Plain text",
    "json": "JSON",
    "bibtex": "BibTeX",
}


class ReportView(QWidget):
    """`followed` carries a follow-up question."""

    followed = Signal(str)
    entry_asked = Signal(object)
    resume_asked = Signal()
    settings_asked = Signal(str)
    inspector_toggled = Signal()

    def __init__(self, engine: Deepthink, tasks: Tasks, record: ResearchRecord, report: Report) -> None:
        super().__init__()
        self.report = report
        self.text, self.trail, self.failure = ReportText(), Trail(), Failure()
        self.inspector = Inspector(report, engine.archive, tasks)
        self.sides = Switch({"report": "Report", "trail": "Trail"}, "report")
        self.styles = Select("Style of the references", {str(name): text for name, text in STYLES.items()})
        self.copy = CopyButton("Copy as Markdown", lambda: as_text(self.report, "markdown"))
        self.export, self.formats = icon_button("export", "Export", self._offer_formats), QMenu(self)
        self.journal = icon_button(
            "journal", "Open in the Journal", lambda: self.entry_asked.emit(self._entry)
        )
        self.question = field("Follow-up question", "Ask a follow-up question")
        self.go = button("Research", self._follow, "primary")
        self.said = label(look="caption", wrap=True)
        self._engine, self._tasks = engine, tasks
        self._entry = Path(record.entry.path) if record.entry else None
        self._ending = None if record.status == "done" else why_it_ended(record)
        self._body = QStackedWidget()
        self._lay_out()
        self._connect()
        self.styles.select(report.style)
        self.text.show_layout(Layout(report))
        self.trail.show_record(record)
        self._show_ending()

    def inspect(self, quotes: Sequence[Quote]) -> None:
        self.inspector.show_quotes(quotes)
        if self.inspector.isHidden():
            self.inspector.show()
            self.inspector_toggled.emit()
            # The text has become narrower, and the marker has moved.
            QTimer.singleShot(0, self.text, self.text.ensureCursorVisible)

    def save(self, format: Format, path: Path) -> None:
        self._tasks.start(self._save(format, path))

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self.inspector.setFixedWidth(max(300, min(440, self.width() * 38 // 100)))

    def _connect(self) -> None:
        for format, name in FORMATS.items():
            self.formats.addAction(f"{name}…", partial(self._ask_where, format))
        self.text.cited.connect(self.inspect)
        self.inspector.close_asked.connect(self._close_inspector)
        self.sides.chosen.connect(self._turn_to)
        self.styles.currentIndexChanged.connect(self._restyle)
        self.question.returnPressed.connect(self._follow)
        self.question.textChanged.connect(lambda text: self.go.setEnabled(bool(text.strip())))
        shortcut(self, "Esc", self._close_inspector)

    def _close_inspector(self) -> None:
        if not self.inspector.isHidden():
            self.text.setFocus()
            self.text.mark("")
            self.inspector.hide()
            self.inspector_toggled.emit()

    def _turn_to(self, side: str) -> None:
        self.sides.select(side)
        self._body.setCurrentIndex(int(side == "trail"))

    def _restyle(self) -> None:
        if self.styles.value != self.report.style:
            self.report = self.report.model_copy(update={"style": self.styles.value})
            self.text.show_layout(Layout(self.report))

    def _follow(self) -> None:
        if question := self.question.text().strip():
            self.followed.emit(question)

    def _offer_formats(self) -> None:
        # A button's own menu would run a nested loop.
        self.formats.popup(self.export.mapToGlobal(self.export.rect().bottomLeft()))

    def _ask_where(self, format: Format) -> None:
        suffix, save = SUFFIXES[format], partial(self.save, format)
        name, kinds = slug_of(self.report.question) + suffix, {FORMATS[format]: suffix}
        ask_where_to_save(self, "Export the report", name, save, self.failure.tell, kinds)

    def _show_ending(self) -> None:
        if self._ending is None:
            self.failure.hide()
        else:
            self.failure.tell(self._ending, "Resume", self.resume_asked.emit)

    async def _save(self, format: Format, path: Path) -> None:
        self._show_ending()
        say(self.said, f"Writing {path.name}…")
        try:
            await asyncio.to_thread(write_atomically, path, await as_bytes(self._engine, self.report, format))
        except DeepthinkError as error:
            if not isValid(self):
                raise
            self.said.hide()
            retry = partial(self._ask_where, format)
            self.failure.explain(
                str(error), error.cause, retry, partial(self.settings_asked.emit, error.cause)
            )
        else:
            # The file is written even if the user has gone on to another report.
            if isValid(self):
                say(self.said, f"Saved {path}")

    def _lay_out(self) -> None:
        self._body.addWidget(self.text)
        self._body.addWidget(frame(centred(column(self.trail), margins=(24, 8, 24, 0))))
        self.styles.setMinimumContentsLength(8)
        self.styles.setToolTip("Style of the references")
        self.sides.buttons["trail"].setToolTip("The searches, and every source that was kept or rejected")
        self.question.setMaxLength(2000)
        self.go.setEnabled(False)
        self.go.setToolTip("Enter. It builds on this report's sources")
        tools = row(
            self.sides,
            None,
            self.styles,
            4,
            self.copy,
            self.journal,
            self.export,
            gap=4,
            margins=(16, 0, 16, 0),
        )
        (head := frame(tools, "head")).setFixedHeight(52)
        foot = centred(column(self.failure, self.said, row(self.question, self.go)), margins=(24, 8, 24, 16))
        main = column(head, self._body, foot, gap=0)
        main.setStretchFactor(self._body, 1)
        self.setLayout(row(main, self.inspector, gap=0))
        self.setFocusProxy(self.text)
        self.journal.setVisible(self._entry is not None)
        self.inspector.hide()
        self.said.hide()
