"""The line above a conversation: its title, and renaming, saving, exporting and deleting it."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QStackedLayout

from deepthink.agent.journal.folder import slug_of
from deepthink.app.window.saving import ask_where_to_save
from deepthink.app.window.widgets.basics import Line, button, field, frame, label, row, styled, tip
from deepthink.app.window.widgets.icons import icon_button

_FORMATS = {"Markdown": ".md", "JSON": ".json"}
_DELETING = "Delete this conversation, with all its versions? That cannot be undone."


class Head(QFrame):
    renamed = Signal(str)
    save_asked = Signal()
    export_asked = Signal(object)
    delete_asked = Signal()
    # It has no more use for the focus.
    rested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.title, self.new_title = Line("section"), field("Title")
        self.rename = icon_button("edit", "Rename (F2)", self.ask_for_title)
        self.save = icon_button("journal", "Save to journal", self.save_asked.emit)
        self.export = icon_button("export", "Export as Markdown or JSON", self._ask_for_file)
        self.delete = icon_button("delete", "Delete this conversation", self._ask_if_sure)
        self.sure = button("", self._go_ahead, "danger")
        self.keep = button("Keep it", self.rest)
        usual = row(
            self.title, self.rename, self.save, self.export, self.delete, gap=4, margins=(24, 0, 16, 0)
        )
        usual.setStretch(0, 1)
        self._asking = label(wrap=True)
        self._action: Callable[[], object] = self.rest
        # Keep lies where the bin was, so that a double click deletes nothing.
        confirming = row(self._asking, self.sure, self.keep, margins=(24, 0, 16, 0))
        confirming.setStretch(0, 1)
        self._faces = QStackedLayout(self)
        for face in (usual, row(self.new_title, margins=(16, 0, 16, 0)), confirming):
            self._faces.addWidget(frame(face))
        styled(self, "head").setFixedHeight(52)
        self.new_title.setMaxLength(200)
        self.new_title.editingFinished.connect(self._rename)

    @property
    def is_asking(self) -> bool:
        return self._faces.currentIndex() > 0

    def show_title(self, title: str) -> None:
        self.title.setText(title)
        self.title.setToolTip(tip(title))

    def ask_for_title(self) -> None:
        self._faces.setCurrentIndex(1)
        self.new_title.setText(self.title.text())
        self.new_title.setFocus()
        self.new_title.selectAll()

    def rest(self) -> None:
        if self.is_asking:
            self.new_title.clear()
            self._faces.setCurrentIndex(0)
            self.rested.emit()

    def _rename(self) -> None:
        if (title := self.new_title.text().strip()) and title != self.title.text():
            self.renamed.emit(title)
        self.rest()

    def _ask_if_sure(self) -> None:
        self._confirm(_DELETING, "Delete", self.delete_asked.emit)

    def _confirm(self, question: str, answer: str, action: Callable[[], object]) -> None:
        self._action = action
        self._asking.setText(question)
        self.sure.setText(answer)
        self._faces.setCurrentIndex(2)
        self.keep.setFocus()

    def _go_ahead(self) -> None:
        self.rest()
        self._action()

    def _ask_for_file(self) -> None:
        title, export = "Export the conversation", self.export_asked.emit
        ask_where_to_save(self, title, f"{slug_of(self.title.text())}.md", export, self._confirm, _FORMATS)
