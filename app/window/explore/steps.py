"""The steps so far, and under them what is being done now."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyledItemDelegate, QStyleOptionViewItem

from deepthink.app.window.theme import CAPTION, INTERFACE, font, tokens
from deepthink.app.window.widgets.basics import follow_end, styled, tip

_NUMBER, _TONE = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.UserRole + 1
ROW_HEIGHT = 26
# The run's events have them all.
_MOST_ROWS = 500


class Steps(QListWidget):
    """It follows new lines only while the reader is at the bottom. A tone is the name of a colour token."""

    def __init__(self) -> None:
        super().__init__()
        self._doing: QListWidgetItem | None = None
        styled(self, "plain").setAccessibleName("Steps")
        self.setItemDelegate(_Row(self))
        self.setUniformItemSizes(True)
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        follow_end(self.verticalScrollBar())

    def add(self, text: str, number: int | None = None, tone: str = "muted") -> None:
        self.insertItem(
            self.count() - (self._doing is not None), _filled(QListWidgetItem(), text, number, tone)
        )
        if self.count() > _MOST_ROWS:
            self.takeItem(0)

    def set_doing(self, text: str | None, number: int | None = None) -> None:
        if text:
            if self._doing is None:
                self._doing = QListWidgetItem(self)
            _filled(self._doing, text, number, "accent")
        elif self._doing is not None:
            self._doing = None
            self.takeItem(self.count() - 1)


def _filled(item: QListWidgetItem, text: str, number: int | None, tone: str) -> QListWidgetItem:
    item.setText(" ".join(text[:500].split()))
    item.setToolTip(tip(text))
    item.setData(_NUMBER, str(number or ""))
    item.setData(_TONE, tone)
    return item


class _Row(QStyledItemDelegate):
    def sizeHint(self, _option: QStyleOptionViewItem, _index: QModelIndex | QPersistentModelIndex) -> QSize:
        return QSize(100, ROW_HEIGHT)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        colours, number, middle = tokens(), index.data(_NUMBER), Qt.AlignmentFlag.AlignVCenter
        place = option.rect.adjusted(max(22, 8 + 7 * len(number)), 0, -4, 0)
        painter.setFont(font(CAPTION))
        painter.setPen(QColor(colours.muted))
        painter.drawText(option.rect, middle, number)
        painter.setFont(font(INTERFACE))
        painter.setPen(QColor(getattr(colours, index.data(_TONE))))
        text = painter.fontMetrics().elidedText(index.data(), Qt.TextElideMode.ElideRight, place.width())
        painter.drawText(place, middle, text)
