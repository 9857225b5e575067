"""The list of entries, under a heading for each day. Only the rows in sight cost anything."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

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

from deepthink.agent.journal.entry import Listing
from deepthink.app.window.theme import CAPTION, INTERFACE, font, tokens
from deepthink.app.window.widgets.basics import counted, styled, tip

Index = QModelIndex | QPersistentModelIndex
Row = Listing | str
_NOWHERE = QModelIndex()


def by_day(listings: Sequence[Listing], today: date) -> list[Row]:
    rows: list[Row] = []
    last = None
    for listing in listings:
        if (day := listing.created.date()) != last:
            last, year = day, f" {day.year}" * (day.year != today.year)
            rows.append({0: "Today", 1: "Yesterday"}.get((today - day).days, f"{day.day} {day:%B}{year}"))
        rows.append(listing)
    return rows


def summary(listing: Listing) -> str:
    parts = [
        {"running": "In progress", "done": "", "stopped": ""}.get(listing.status, listing.status.title())
    ]
    if listing.pages is not None and not parts[0]:
        parts.append(counted(listing.pages, "page"))
    if listing.discoveries is not None:
        parts.append(counted(listing.discoveries, "discovery", "discoveries"))
    return " · ".join(filter(None, parts)) or listing.kind.title()


class _Rows(QAbstractListModel):
    def __init__(self, parent: QListView) -> None:
        super().__init__(parent)
        self.rows: list[Row] = []

    def rowCount(self, parent: Index = _NOWHERE) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def flags(self, index: Index) -> Qt.ItemFlag:
        if index.isValid() and isinstance(self.rows[index.row()], Listing):
            return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return Qt.ItemFlag.NoItemFlags

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        row = self.rows[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return row if isinstance(row, str) else row.title
        return tip(row.title) if role == Qt.ItemDataRole.ToolTipRole and isinstance(row, Listing) else None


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
        write(row.title, 8, INTERFACE, colours.text)
        write(summary(row), 28, CAPTION, colours.muted)


class Entries(QListView):
    chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._model = _Rows(self)
        styled(self, "plain").setAccessibleName("Entries")
        self.setModel(self._model)
        self.setItemDelegate(_Painter(self._model))
        # Headings are lower than entries, so the rows are measured a few at a time between events.
        self.setLayoutMode(QListView.LayoutMode.Batched)
        self.setBatchSize(200)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.selectionModel().currentChanged.connect(self.chosen)

    @property
    def rows(self) -> list[Row]:
        return self._model.rows

    @property
    def current(self) -> Listing | None:
        index = self.currentIndex()
        row = self.rows[index.row()] if index.isValid() else None
        return row if isinstance(row, Listing) else None

    def show_rows(self, rows: list[Row], wanted: Path | None) -> None:
        """Choose the entry at `wanted`, or else the first."""
        if rows != self.rows:
            self._model.beginResetModel()
            self._model.rows = rows
            self._model.endResetModel()
        entries = [(number, row.path) for number, row in enumerate(rows) if isinstance(row, Listing)]
        if entries:
            number = next((number for number, path in entries if path == wanted), entries[0][0])
            self.setCurrentIndex(self._model.index(number))
