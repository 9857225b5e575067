"""What stands in the middle while there is no entry to show, and the form for a new note."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from deepthink.app.window.journal.view import View
from deepthink.app.window.widgets.basics import button, centred, column, field, frame, label, row, say
from deepthink.app.window.widgets.states import Failure, Working, examples

_EMPTY = "Each exploration leaves an entry here, in which every finding links to the line it came from."


class Message(QWidget):
    topic_asked = Signal(str)

    def __init__(self, show_all: Callable[[], object]) -> None:
        super().__init__()
        self.headline, self.lead = label(look="title", wrap=True), label(look="lead", wrap=True)
        self.failure, self.working = Failure(), Working()
        self.show_all = button("Show all entries", show_all)
        self._examples = frame(
            column(label("Explore, for example", "heading"), examples(self.topic_asked.emit))
        )
        self._remedy = frame(row(self.show_all, None))
        self._parts = (self.working, self._examples, self._remedy, self.failure)
        self.setLayout(centred(column(None, self.headline, self.lead, 12, *self._parts, None), 480))
        self._tell("", "", None)

    def reading(self) -> None:
        self.working.tell("Reading the journal's folder")
        self._tell("", "", self.working)

    def empty(self) -> None:
        self._tell("Your journal is empty", _EMPTY, self._examples)

    def no_match(self, *, is_search: bool) -> None:
        lead = "Try fewer words, or ask it as a question." if is_search else "No entry passes those filters."
        self._tell("Nothing matches", lead, self._remedy)

    def failed(self, cause: str, again: Callable[[], object]) -> None:
        self.failure.tell(cause, "Try again", again)
        self._tell("The journal cannot be read", "", self.failure)

    def _tell(self, headline: str, lead: str, part: QWidget | None) -> None:
        say(self.headline, headline)
        say(self.lead, lead)
        for each in self._parts:
            each.setVisible(each is part)


class NewNote(View):
    named = Signal()

    def __init__(self) -> None:
        self.field = field("Title of the note", "Title", "large")
        self.create_note = button("Create the note", lambda: self.named.emit(), "primary")
        super().__init__(column(self.field, row(self.create_note, None), None, gap=12))
        self.name("New note", "A Markdown file in the journal's folder.")
        self.field.returnPressed.connect(self.create_note.click)
        self.field.textChanged.connect(lambda text: self.create_note.setEnabled(bool(text.strip())))
        self.create_note.setEnabled(False)
        self.setFocusProxy(self.field)
