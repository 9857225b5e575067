"""A list of titles, under a heading for each day. Only the rows in sight cost anything."""

from collections.abc import Callable, Sequence
from datetime import date
from typing import Any, Generic, TypeVar

from PySide6.QtCore import (
    QAbstractListModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from deepthink.app.window.theme import CAPTION, INTERFACE, font, tokens
from deepthink.app.window.widgets.basics import styled, tip

Index = QModelIndex | QPersistentModelIndex
Item = TypeVar("Item")
_NOWHERE = QModelIndex()


def under_days(items: Sequence[Item], today: date, day_of: Callable[[Item], date]) -> list[Item | str]:
    rows: list[Item | str] = []
    last = None
    for item in items:
        if (day := day_of(item)) != last:
            last, year = day, f" {day.year}" * (day.year != today.year)
            rows.append({0: "Today", 1: "Yesterday"}.get((today - day).days, f"{day.day} {day:%B}{year}"))
        rows.append(item)
    return rows


class _Rows(QAbstractListModel):
    def __init__(self, parent: QListView, describe: Callable[[Any], tuple[str, str]]) -> None:
        super().__init__(parent)
        self.rows: list[Any] = []
        self.describe = describe

    def rowCount(self, parent: Index = _NOWHERE) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def flags(self, index: Index) -> Qt.ItemFlag:
        if index.isValid() and not isinstance(self.rows[index.row()], str):
            return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return Qt.ItemFlag.NoItemFlags

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        row = self.rows[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return row if isinstance(row, str) else self.describe(row)[0]
        has_tip = role == Qt.ItemDataRole.ToolTipRole and not isinstance(row, str)
        return tip(self.describe(row)[0]) if has_tip else None


class _Painter(QStyledItemDelegate):
    def __init__(self, model: _Rows) -> None:
        super().__init__(model)
        self._model = model

    def sizeHint(self, _option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, 36 if isinstance(self._model.rows[index.row()], str) else 58)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, row, place = tokens(), self._model.rows[index.row()], option.rect

        def write(text: str, top: int, size: int, colour: str, *, bold: bool = False) -> None:
            line = QRect(place.left() + 8, place.top() + top, place.width() - 16, 20)
            painter.setFont(font(size, bold=bold))
            painter.setPen(QColor(colour))
            text = " ".join(text[:300].split())
            text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, line.width())
            painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, text)

        if isinstance(row, str):
            write(row, 11, CAPTION, colours.muted, bold=True)
            return
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.selected))
            painter.drawRoundedRect(place.adjusted(0, 0, 0, -2), 6, 6)
        title, about = self._model.describe(row)
        write(title, 8, INTERFACE, colours.text)
        write(about, 28, CAPTION, colours.muted)


class Listed(QListView, Generic[Item]):
    """A row that is text is a heading. `describe` gives an item's title, and the line under it."""

    chosen = Signal()

    def __init__(self, name: str, describe: Callable[[Item], tuple[str, str]]) -> None:
        super().__init__()
        self._model = _Rows(self, describe)
        styled(self, "plain").setAccessibleName(name)
        self.setModel(self._model)
        self.setItemDelegate(_Painter(self._model))
        # Headings are lower than items, so the rows are measured a few at a time between events.
        self.setLayoutMode(QListView.LayoutMode.Batched)
        self.setBatchSize(200)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.selectionModel().currentChanged.connect(self.chosen)

    @property
    def rows(self) -> list[Item | str]:
        return self._model.rows

    @property
    def current(self) -> Item | None:
        index = self.currentIndex()
        row = self.rows[index.row()] if index.isValid() else None
        return None if isinstance(row, str) else row

    def fill(self, rows: list[Item | str]) -> None:
        if rows != self.rows:
            self._model.beginResetModel()
            self._model.rows = rows
            self._model.endResetModel()

    def choose(self, is_wanted: Callable[[Item], bool]) -> bool:
        """The first item that is wanted, if there is one."""
        for number, row in enumerate(self.rows):
            if not isinstance(row, str) and is_wanted(row):
                self.setCurrentIndex(self._model.index(number))
                return True
        return False
