"""The plan of a piece of research, for the user to change before anything is searched."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QLineEdit, QWidget

from deepthink.agent.researching.events import Plan
from deepthink.agent.researching.options import MOST_QUERIES, ResearchOptions
from deepthink.app.window.research.wording import FORMS, about
from deepthink.app.window.widgets.basics import Select, button, column, field, frame, label, row, styled
from deepthink.app.window.widgets.icons import icon_button
from deepthink.engine.text import counted, one_line


class PlanCard(QFrame):
    """`estimate` gives the seconds that a changed plan would take."""

    accepted = Signal()

    def __init__(self, plan: Plan, options: ResearchOptions, estimate: Callable[[Plan], float]) -> None:
        super().__init__()
        self.form = Select("Form of the answer", FORMS)
        self.queries: list[QLineEdit] = []
        self.more = button("Add a search", lambda: self._add("").setFocus(), "link")
        self.time = label(look="reading")
        self.start = button("Start", self.accepted.emit, "primary")
        self._proposed, self._options, self._estimate = plan, options, estimate
        self._lines = column()
        self._lay_out()
        self.form.select(plan.form)
        self.form.currentIndexChanged.connect(self._show)
        for query in plan.queries:
            self._add(query)
        self.setFocusProxy(self.start)
        self._show()

    @property
    def plan(self) -> Plan:
        queries = list(dict.fromkeys(filter(None, (one_line(edit.text()) for edit in self.queries))))
        plan = self._proposed.model_copy(update={"form": self.form.value, "queries": queries})
        return plan if plan == self._proposed else plan.model_copy(update={"seconds": self._estimate(plan)})

    def _add(self, query: str) -> QLineEdit:
        edit = field("A search", "Words to search for")
        edit.setMaxLength(400)
        edit.setText(query)
        edit.setCursorPosition(0)
        edit.textChanged.connect(self._show)
        edit.returnPressed.connect(self.start.setFocus)
        line = QWidget()
        remove = icon_button("close", "Remove this search", partial(self._remove, edit, line))
        line.setLayout(row(edit, remove, gap=4))
        self._lines.addWidget(line)
        self.queries.append(edit)
        line.show()
        self._show()
        return edit

    def _remove(self, edit: QLineEdit, line: QWidget) -> None:
        self.queries.remove(edit)
        self._show()
        self.more.setFocus()
        line.hide()
        line.deleteLater()

    def _show(self) -> None:
        plan, options = self.plan, self._options
        has_figures = plan.form == "stock" and options.has_figures
        has_sources = bool(plan.queries or options.files or options.urls or options.follows or has_figures)
        self.time.setText(
            about(plan.seconds) if has_sources else "Add a search, or there is nothing to read."
        )
        self.start.setEnabled(has_sources)
        self.more.setEnabled(len(self.queries) < MOST_QUERIES)

    def _lay_out(self) -> None:
        options = self._options
        own = len(options.files) + len(options.urls)
        reads = [
            f"the {counted(own, 'source')} that you gave" if own else "",
            "the sources of the earlier report" if options.follows else "",
            "what these searches find" if options.search else "",
        ]
        what = f"It reads {' and '.join(filter(None, reads)) or 'only your figures'}."
        later = " Later searches follow up on gaps." if options.search and options.depth > 1 else ""
        searches = frame(column(label("Searches", "heading"), self._lines, row(self.more, None)))
        layout = column(
            row(label("The plan", "section"), None, self.form),
            label(what + later, "caption", wrap=True),
            searches,
            row(self.time, None, self.start),
            gap=12,
            margins=16,
        )
        self.form.setMinimumContentsLength(16)
        styled(self, "card").setLayout(layout)
        searches.setVisible(options.search)
