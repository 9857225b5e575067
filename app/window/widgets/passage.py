"""A stored text with a quote highlighted. It is shown a part at a time, so any length opens at once."""

import re

from PySide6.QtCore import QEvent, QUrl
from PySide6.QtGui import QResizeEvent, QShowEvent, QTextBlockFormat, QTextCursor
from PySide6.QtWidgets import QTextEdit, QWidget

from deepthink.app.window.widgets.basics import Line, button, column, frame, highlight, row, styled, tip
from deepthink.app.window.widgets.blocks import clean
from deepthink.app.window.widgets.icons import icon_button
from deepthink.app.window.widgets.prose import may_open, open_outside
from deepthink.engine.web.routes import page_address

_PART = 10_000
_LONGEST_WORD = 200
_SPACE = re.compile(r"\s")
_BLANK_LINES = re.compile(r"\n\s*\n")


class PassageView(QWidget):
    """Where room is short, hide `head` (the title and the original's button), and leave out the pager."""

    def __init__(self, *, is_paged: bool = True) -> None:
        super().__init__()
        self._is_paged = is_paged
        self.title, self.text, self.place = Line("heading"), _Text(), Line("caption")
        self.original = button("Open the original", lambda: open_outside(self._link), "link")
        self.earlier = icon_button("previous", "Earlier in the text", lambda: self._turn_to(self._part - 1))
        self.later = icon_button("next", "Later in the text", lambda: self._turn_to(self._part + 1))
        self.back = button("Back to the quote", lambda: self._turn_to(0), "link")
        self.head = frame(row(self.title, None, self.original))
        self._pager = frame(row(self.earlier, self.place, self.later, None, self.back, gap=4))
        self._whole, self._start, self._end, self._part, self._link = "", 0, 0, 0, QUrl()
        self.setLayout(column(self.head, self.text, self._pager, gap=4))
        self.setFocusProxy(self.text)
        self.original.hide()
        self._pager.hide()

    def show_passage(self, text: str, start: int, end: int, title: str, link: str) -> None:
        """`start` and `end` count as Python does. With nothing between them, nothing is highlighted."""
        self._whole, self._link = text, QUrl(link)
        self._start = max(0, min(start, len(text)))
        self._end = max(self._start, min(end, len(text)))
        self.title.setText(" ".join(title[:300].split()))
        self.title.setToolTip(tip(title))
        self.original.setVisible(may_open(self._link))
        self.original.setToolTip(tip(page_address(link)))
        self._turn_to(0)

    @property
    def highlighted(self) -> str:
        return self.text.quote.selection().toPlainText()

    def _turn_to(self, part: int) -> None:
        """Parts are counted from the one that has the quote."""
        self._part, whole = part, self._whole
        first, last = self._edge(part), self._edge(part + 1)
        start, end = (max(first, min(each, last)) for each in (self._start, self._end))
        self.text.show_text(whole[first:start], whole[start:end], whole[end:last])
        self._pager.setVisible(self._is_paged and (first > 0 or last < len(whole)))
        self.earlier.setEnabled(first > 0)
        self.later.setEnabled(last < len(whole))
        self.back.setVisible(part != 0 and self._start < self._end)
        self.place.setText(f"{first / (len(whole) or 1):.0%} to {last / (len(whole) or 1):.0%}")

    def _edge(self, part: int) -> int:
        """Where that part begins: after a space, if there is one near."""
        anchor = self._start - _PART // 2 if self._start > _PART * 3 // 4 else 0
        position = anchor + part * _PART
        if position <= 0:
            return 0
        space = _SPACE.search(self._whole, position, position + _LONGEST_WORD)
        return space.end() if space else min(position, len(self._whole))


class _Text(QTextEdit):
    def __init__(self) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False, tabChangesFocus=True)
        self.quote = QTextCursor(self.document())
        styled(self, "page").setAccessibleName("The text as it was read")
        self.document().setDocumentMargin(8)

    def show_text(self, before: str, quote: str, after: str) -> None:
        self.clear()
        cursor, style = QTextCursor(self.document()), QTextBlockFormat()
        style.setBottomMargin(8)
        style.setLineHeight(112, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
        cursor.beginEditBlock()
        cursor.setBlockFormat(style)
        # Qt counts in UTF-16 units, so the quote's place is taken from the cursor.
        ends = []
        for piece in (before, quote, after):
            cursor.insertText(_BLANK_LINES.sub("\n", clean(piece)))
            ends.append(cursor.position())
        cursor.endEditBlock()
        # Qt scrolls to its own cursor when the text is first shown.
        cursor.setPosition(ends[0])
        self.setTextCursor(cursor)
        cursor.setPosition(ends[1])
        cursor.setPosition(ends[0], QTextCursor.MoveMode.KeepAnchor)
        self.quote = cursor
        self.setAccessibleDescription(quote)
        self._highlight()
        self._scroll_to_quote()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._scroll_to_quote()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._scroll_to_quote()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange:
            self._highlight()

    def _highlight(self) -> None:
        mark = QTextEdit.ExtraSelection()
        mark.cursor = self.quote
        mark.format.setBackground(highlight())
        self.setExtraSelections([mark])

    def _scroll_to_quote(self) -> None:
        bar = self.verticalScrollBar()
        # Asking for the size finishes the layout, without which the bar is too short.
        bar.setMaximum(max(0, round(self.document().size().height()) - self.viewport().height()))
        end = QTextCursor(self.quote)
        end.setPosition(self.quote.selectionEnd())
        top, bottom = self.cursorRect(self.quote).top(), self.cursorRect(end).bottom()
        above = max(4, (self.viewport().height() - (bottom - top)) * 2 // 5)
        bar.setValue(bar.value() + top - above if self.quote.hasSelection() else 0)
