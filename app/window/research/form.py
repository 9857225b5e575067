"""The empty state: a question, the user's own sources, and the options."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from deepthink.agent.researching.options import ResearchOptions
from deepthink.agent.researching.stock.question import states_a_valuation
from deepthink.app.window.research.given import Given
from deepthink.app.window.research.options import OPTIONS, Figures, Options
from deepthink.app.window.research.wording import FORMS
from deepthink.app.window.widgets.basics import Select, button, centred, column, frame, label, row, scrolling
from deepthink.app.window.widgets.icons import quiet_button
from deepthink.app.window.widgets.states import Failure, examples
from deepthink.app.window.widgets.writing import Writing
from deepthink.engine.errors import InputError

EXAMPLES = (
    "Why does Roman concrete last so long?",
    "How do heat pumps and gas boilers compare in a cold climate?",
    "What do studies say about sleep and memory?",
)
_LEAD = (
    "Deepthink reads the web and your files, and writes a report in which every claim opens on its source."
)
_ABOUT_FORMS = "The form of the answer. With “Any form” it follows from the question, and the plan shows it"
_WITH_FIELDS = {"question", "files", "urls", "search", "form", "figures", *OPTIONS}
# The searches and the limit on calls belong to one run, and not to the question that is changed.
_TAKEN_OVER = ResearchOptions.model_fields.keys() - _WITH_FIELDS - {"queries", "max_calls"}


class Form(QWidget):
    """`earlier` has the options that were taken over from another run, and have no field here."""

    asked = Signal()
    earlier_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.question = Writing("Question", "Ask a question")
        self.given, self.options, self.figures = Given(), Options(), Figures()
        self.search = QCheckBox("Search the web")
        self.form = Select("Form of the answer", {"": "Any form", **FORMS})
        self.more = quiet_button("settings", "Options")
        self.go = button("Research", self.asked.emit, "primary")
        self.failure = Failure()
        self.alone = button("Ask it on its own", self.forget_earlier, "link")
        self._follows = frame(
            row(label("This follows up on an earlier report.", "caption"), self.alone, None)
        )
        self.earlier: dict[str, Any] = {}
        self._lay_out()
        self.search.setChecked(True)
        self.search.toggled.connect(self.options.set_searching)
        self.more.toggled.connect(self.options.setVisible)
        self.form.currentIndexChanged.connect(lambda: self.figures.setVisible(self.form.value == "stock"))
        self.question.sent.connect(self.asked)

    def values(self) -> ResearchOptions:
        if not self.question.toPlainText().strip():
            raise InputError("There is no question yet; write one.")
        values: dict[str, Any] = {
            "question": self.question.toPlainText(),
            "form": self.form.value or None,
            "figures": {} if self.figures.isHidden() else self.figures.values(),
        }
        return self.with_options(self.earlier | values | self.given.values())

    def with_options(self, subject: dict[str, Any]) -> ResearchOptions:
        """A question and its sources, with the options that are chosen here."""
        values: dict[str, Any] = subject | {"search": self.search.isChecked()} | self.options.values()
        has_sources = any(values.get(name) for name in ("search", "files", "urls", "follows", "figures"))
        if not (has_sources or states_a_valuation(values["question"])):
            raise InputError("There is nothing to read; add a file or an address, or search the web.")
        return ResearchOptions.checked(**values)

    def take(self, options: ResearchOptions) -> None:
        """Options that have no field here, such as those from a command line, are kept too."""
        self.take_earlier(options.model_dump(mode="json", exclude_defaults=True))
        self.given.clear()
        self.given.add([*options.files, *options.urls])
        self.search.setChecked(options.search)
        self.form.select("stock" if options.figures else options.form)
        self.options.show_values(options.model_dump())
        self.figures.take(options.figures)
        self.suggest(options.question)

    def suggest(self, question: str) -> None:
        """As an edit, so that Undo brings back what was there."""
        self.question.selectAll()
        self.question.insertPlainText(question)
        self.question.setFocus()
        self.failure.hide()

    def take_earlier(self, values: dict[str, Any]) -> None:
        self.earlier = {name: value for name, value in values.items() if name in _TAKEN_OVER}
        self._follows.setVisible(bool(self.earlier.get("follows")))
        self.earlier_changed.emit()

    def forget_earlier(self) -> None:
        self.take_earlier({})

    def forget_subject(self) -> None:
        """The sources, form and figures of the last question, which must not go unseen into the next."""
        self.given.clear()
        self.form.select("")
        self.figures.take({})

    def _lay_out(self) -> None:
        self.question.setFixedHeight(84)
        # The pane takes what is dropped.
        self.question.setAcceptDrops(False)
        self.form.setMinimumContentsLength(13)
        self.form.setToolTip(_ABOUT_FORMS)
        self.search.setToolTip("Without it, only your own files and addresses are read")
        self.go.setToolTip("Enter. You see the plan before it runs")
        content = column(
            None,
            label("What shall I research?", "title"),
            label(_LEAD, "lead", wrap=True),
            12,
            self.question,
            self._follows,
            self.given,
            row(self.search, 4, self.form, self.more, None, self.go),
            self.failure,
            self.options,
            self.figures,
            24,
            label("For example", "heading"),
            examples(self.suggest, EXAMPLES),
            None,
        )
        self.setLayout(column(scrolling(centred(content, 560, 24))))
        self.setFocusProxy(self.question)
        for later in (self._follows, self.options, self.figures):
            later.hide()
