"""A page's alert, confirm or prompt, as a card over the page."""

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from deepthink.app.window.live.pickers import Popover
from deepthink.app.window.widgets.basics import button, column, field, label, row
from deepthink.app.window.widgets.words import Words
from deepthink.browser.dialogs import Dialog


class QuestionCard(Popover):
    answered = Signal(bool, str)

    def __init__(self, page: QWidget, question: Dialog) -> None:
        super().__init__(page)
        self.question = question
        is_leaving = question.kind == "beforeunload"
        self.message = Words(" ".join(question.message.split()))
        self.reply = field("Your reply to the page")
        self.reply.setText(question.default)
        self.reply.selectAll()
        self.yes = button("Leave" if is_leaving else "OK", lambda: self._answer(True), "primary")
        self.no = button("Stay" if is_leaving else "Cancel", lambda: self._answer(False))
        heading = label(f"{question.origin or 'The page'} says", "heading", wrap=True)
        self.setLayout(column(heading, self.message, self.reply, row(None, self.no, self.yes), margins=16))
        self.reply.setVisible(question.kind == "prompt")
        self.no.setVisible(question.kind != "alert")
        self.reply.returnPressed.connect(self.yes.click)
        # The Enter that opened a confirm may still be down, so that one starts with no button chosen.
        if first := {"prompt": self.reply, "alert": self.yes}.get(question.kind):
            self.setFocusProxy(first)

    def show_in(self, room: QSize) -> None:
        width = min(420, room.width() - 32)
        self.show_at(QRect((room.width() - width) // 2, 0, width, 16), room)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._answer(False)

    def _size_for(self, field: QRect) -> QSize:
        return QSize(field.width(), self.heightForWidth(field.width()))

    def _answer(self, accept: bool) -> None:
        self.answered.emit(accept, self.reply.text())
