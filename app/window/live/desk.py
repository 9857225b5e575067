"""The taken-over page, with all that a stream of pictures lacks drawn by Qt."""

import re
from pathlib import Path

from PySide6.QtCore import QMimeDatabase, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QColorDialog, QDialog

from deepthink.app.window.live.controls import Controls
from deepthink.app.window.live.pickers import Moment, Options, Popover
from deepthink.app.window.live.question import QuestionCard
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.focus import move_focus
from deepthink.app.window.widgets.states import ask_for_files, open_dialog
from deepthink.browser.dialogs import Dialog
from deepthink.browser.live import FileRequest, Picker
from deepthink.browser.motion import Box
from deepthink.browser.takeover import Takeover

_Shape = Qt.CursorShape
_CURSORS = {
    name: shape
    for shape, names in {
        _Shape.PointingHandCursor: "pointer",
        _Shape.IBeamCursor: "text vertical-text",
        _Shape.CrossCursor: "crosshair cell",
        _Shape.WaitCursor: "wait",
        _Shape.BusyCursor: "progress",
        _Shape.WhatsThisCursor: "help",
        _Shape.ForbiddenCursor: "not-allowed no-drop",
        _Shape.OpenHandCursor: "grab",
        _Shape.ClosedHandCursor: "grabbing",
        _Shape.DragCopyCursor: "copy",
        _Shape.DragLinkCursor: "alias",
        _Shape.SizeAllCursor: "move all-scroll",
        _Shape.SplitHCursor: "col-resize",
        _Shape.SplitVCursor: "row-resize",
        _Shape.SizeHorCursor: "e-resize w-resize ew-resize",
        _Shape.SizeVerCursor: "n-resize s-resize ns-resize",
        _Shape.SizeBDiagCursor: "ne-resize sw-resize nesw-resize",
        _Shape.SizeFDiagCursor: "nw-resize se-resize nwse-resize",
        _Shape.BlankCursor: "none",
    }.items()
    for name in names.split()
}


class Page(Controls):
    """The takeover's `Desk`. One `popover` or one `dialog` is open at most."""

    def __init__(self, tasks: Tasks) -> None:
        super().__init__(tasks)
        self.popover: Popover | None = None
        self.dialog: QDialog | None = None
        self.card: QuestionCard | None = None
        self._caret = QRect()
        self._is_secret = False

    def hand_to(self, takeover: Takeover | None) -> None:
        self.put_away()
        self.show_question(None)
        self.unsetCursor()
        super().hand_to(takeover)
        if takeover:
            takeover.attend(self)

    def put_away(self) -> None:
        if dialog := self.dialog:
            dialog.reject()
        if popover := self.popover:
            self.popover = None
            self._remove(popover)

    def show_cursor(self, name: str) -> None:
        self.setCursor(_CURSORS.get(name, _Shape.ArrowCursor))

    def show_caret(self, box: Box | None, is_secret: bool) -> None:
        self._caret, self._is_secret = self._here(box) if box else QRect(), is_secret
        if self.hasFocus():
            QApplication.inputMethod().update(
                Qt.InputMethodQuery.ImCursorRectangle | Qt.InputMethodQuery.ImHints
            )

    def show_picker(self, picker: Picker) -> None:
        self.put_away()
        if picker.kind == "color":
            colours = QColorDialog(QColor(picker.value), self)
            colours.colorSelected.connect(lambda colour: self._pick(colour.name()))
            self._keep(colours)
            open_dialog(colours)
            return
        self.popover = popover = Options(self, picker) if picker.kind == "select" else Moment(self, picker)
        popover.picked.connect(self._pick)
        popover.picked.connect(self.put_away)
        popover.dismissed.connect(self.put_away)
        popover.show_at(self._here(picker.box), self.size())

    def show_question(self, question: Dialog | None) -> None:
        if question == (self.card and self.card.question):
            return
        if card := self.card:
            self.card = None
            self._remove(card)
        if question:
            self.put_away()
            self.card = QuestionCard(self, question)
            self.card.answered.connect(self._answer)
            self.card.show_in(self.size())

    def ask_for_files(self, request: FileRequest) -> None:
        self.put_away()
        patterns = " ".join(file_patterns(request.accept))
        kinds = patterns and f"What the page asks for ({patterns});;All files (*)"
        title = "Choose what to give the page"
        self._keep(ask_for_files(self, title, self._give, several=request.multiple, kinds=kinds))

    def copy(self, text: str) -> None:
        QApplication.clipboard().setText(text)

    def inputMethodQuery(self, query: Qt.InputMethodQuery) -> object:
        if query == Qt.InputMethodQuery.ImCursorRectangle:
            return self._caret
        if query == Qt.InputMethodQuery.ImHints and self._is_secret:
            return (Qt.InputMethodHint.ImhHiddenText | Qt.InputMethodHint.ImhSensitiveData).value
        return super().inputMethodQuery(query)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.popover:
            self.put_away()
        elif not self.card:
            super().mousePressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.put_away()
        super().wheelEvent(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        if over := self.card or self.popover:
            return move_focus(over, forward)
        return super().focusNextPrevChild(forward)

    def resizeEvent(self, event: object) -> None:
        super().resizeEvent(event)
        if self.card:
            self.card.show_in(self.size())

    def _here(self, box: Box) -> QRect:
        # A page may put a field further away than Qt's integers reach.
        return QRectF(*(max(-1e6, min(side * self.zoom, 1e6)) for side in box)).toAlignedRect()

    def _keep(self, dialog: QDialog) -> None:
        self.dialog = dialog
        dialog.finished.connect(self._forget_dialog)

    def _forget_dialog(self) -> None:
        self.dialog = None

    def _remove(self, popover: Popover) -> None:
        if popover.hasFocus() or popover.isAncestorOf(QApplication.focusWidget() or self):
            self.setFocus()
        popover.hide()
        popover.deleteLater()

    def _pick(self, value: str) -> None:
        if self.takeover:
            self.takeover.pick(value)

    def _give(self, paths: list[str]) -> None:
        if self.takeover:
            self.takeover.give_files([Path(path) for path in paths])

    def _answer(self, accept: bool, text: str) -> None:
        self.show_question(None)
        if self.takeover:
            self.takeover.answer(accept, text)


def file_patterns(accept: str) -> list[str]:
    """Name patterns for the endings and media types in an `accept` attribute."""
    patterns: list[str] = []
    for wish in re.split(r"[,\s]+", accept.lower()[:1000]):
        if re.fullmatch(r"(\.\w+)+", wish):
            patterns.append(f"*{wish}")
        elif wish.endswith("/*"):
            kinds = [kind for kind in QMimeDatabase().allMimeTypes() if kind.name().startswith(wish[:-1])]
            patterns += [f"*.{ending}" for kind in kinds for ending in kind.suffixes()]
        elif wish:
            patterns += [f"*.{ending}" for ending in QMimeDatabase().mimeTypeForName(wish).suffixes()]
    return list(dict.fromkeys(patterns))
