"""A block of code inside a document: its box, its colours and its button."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QTextBlock, QTextCursor, QTextLayout
from PySide6.QtWidgets import QTextEdit

from deepthink.app.window.theme import tokens
from deepthink.app.window.widgets.blocks import CODE_FOOT, CODE_HEAD, Code
from deepthink.app.window.widgets.icons import CopyButton
from deepthink.app.window.widgets.typesetting import Span

ABOVE_CODE = 8
_BESIDE_CODE = 12


class Listing:
    """The first one in `text` from the position `start`. Colours were last asked for `coloured`."""

    def __init__(self, text: QTextEdit, code: Code, start: int) -> None:
        self.code = code
        self.coloured: Code | None = None
        self._document = text.document()
        self._head = self._document.find(CODE_HEAD, start).blockNumber()
        self._foot = self._document.find(CODE_FOOT, start).blockNumber()
        self._spans: list[list[Span]] = []
        self.copy = CopyButton("Copy the code", lambda: self.code.text)
        self.copy.setParent(text.viewport())
        self.copy.show()

    @property
    def end(self) -> int:
        return self._line(self._foot).position() + 1

    @property
    def box(self) -> QRectF:
        layout, head = self._document.documentLayout(), self._line(self._head)
        top = round(layout.blockBoundingRect(head).top()) - ABOVE_CODE
        bottom = round(layout.blockBoundingRect(self._line(self._foot)).bottom())
        left = round(head.layout().lineAt(0).x()) - _BESIDE_CODE if head.layout().lineCount() else 0
        return QRectF(left, top, self._document.textWidth() - left, bottom - top)

    def extend(self, code: Code) -> bool:
        """Whether `code` only goes on from what is there, and so could be added."""
        had = self.code
        if not (had.text.strip() and code.language == had.language and code.text.startswith(had.text)):
            return False
        cursor = QTextCursor(self._line(self._foot - 1))
        cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock)
        cursor.insertText(code.text[len(had.text) :])
        self.code, self._foot = code, cursor.blockNumber() + 1
        return True

    def colour(self, lines: list[list[Span]]) -> None:
        changed = []
        for number, spans in enumerate(lines[: self._foot - self._head - 1]):
            if self._spans[number : number + 1] != [spans]:
                changed.append(line := self._line(self._head + 1 + number))
                line.layout().setFormats(list(map(_range, spans)))
        self._spans = lines
        if changed:
            start = changed[0].position()
            self._document.markContentsDirty(start, changed[-1].position() + changed[-1].length() - start)

    def remove(self) -> None:
        self.copy.hide()
        self.copy.deleteLater()

    def _line(self, number: int) -> QTextBlock:
        return self._document.findBlockByNumber(number)


def _range(span: Span) -> QTextLayout.FormatRange:
    made = QTextLayout.FormatRange()
    made.start, made.length, tone = span
    made.format.setForeground(QColor(getattr(tokens(), tone)))
    return made
