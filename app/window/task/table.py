"""A task's table. Choosing a cell shows the quote that it rests on."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from deepthink.agent.browsing.task.table import Row, Table
from deepthink.app.window.task.sources import quote_card
from deepthink.app.window.theme import CAPTION, INTERFACE, font, tokens
from deepthink.app.window.widgets.basics import column, refill, styled, tip
from deepthink.app.window.widgets.words import Words

_ROW_HEIGHT = 36


class TableView(QWidget):
    def __init__(self, table: Table) -> None:
        super().__init__()
        self._table = table
        self._has_totals = table.has_totals
        headings = [
            "",
            *(name[:1].upper() + name[1:] for name in table.columns),
            *["Total"] * self._has_totals,
        ]
        self.cells = styled(QTableWidget(len(table.rows), max(2, len(headings))), "cells")
        self._source = column()
        self._set_up(headings)
        self._fill()
        self.cells.currentCellChanged.connect(self._show_source)
        self.setLayout(column(self.cells, self._source))
        self._show_source(-1, -1)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self.layout():
            self._fill()

    def _set_up(self, headings: list[str]) -> None:
        cells, header = self.cells, self.cells.horizontalHeader()
        cells.setAccessibleName("What was noted")
        cells.setHorizontalHeaderLabels([*headings, ""])
        cells.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        cells.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        cells.setShowGrid(False)
        cells.setWordWrap(False)
        cells.setTabKeyNavigation(False)
        cells.verticalHeader().hide()
        cells.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setMinimumSectionSize(110)
        header.setHighlightSections(False)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setFixedHeight(32)
        # With room for a scroll bar, where the columns may not fit.
        cells.setFixedHeight(34 + _ROW_HEIGHT * min(cells.rowCount(), 12) + 10 * (len(headings) > 4))

    def _fill(self) -> None:
        for index, row in enumerate(self._table.rows):
            # With a column of totals, that says which is lowest.
            is_marked = row.lowest and not self._has_totals
            self._put(
                index, 0, row.name + " · lowest" * is_marked, row.name, "success" if is_marked else "text"
            )
            if row.failure and not row.cells:
                self._put(index, 1, f"Failed: {row.failure}", row.failure, "error")
                if self.cells.columnCount() > 2:
                    self.cells.setSpan(index, 1, 1, self.cells.columnCount() - 1)
            else:
                self._fill_values(index, row)

    def _fill_values(self, index: int, row: Row) -> None:
        for place, name in enumerate(self._table.columns, 1):
            cell = row.cells.get(name)
            self._put(
                index, place, *((cell.value, f"“{cell.quote}”") if cell else ("not found", "", "muted"))
            )
        if self._has_totals:
            total = f"{row.total} · lowest" if row.lowest else row.total or "unknown"
            tone = "success" if row.lowest else "text" if row.total else "muted"
            self._put(index, self.cells.columnCount() - 1, total, row.gap or total, tone).setFont(
                font(INTERFACE, bold=True)
            )

    def _put(self, row: int, place: int, text: str, about: str, tone: str = "text") -> QTableWidgetItem:
        item = QTableWidgetItem(text)
        item.setToolTip(tip(about))
        item.setForeground(QColor(getattr(tokens(), tone)))
        self.cells.setItem(row, place, item)
        return item

    def _show_source(self, index: int, place: int) -> None:
        row = self._table.rows[index] if index >= 0 else Row(name="")
        if cell := row.cells.get(dict(enumerate(self._table.columns, 1)).get(place, "")):
            source = quote_card(cell.quote, cell.url)
        elif trouble := row.failure or row.gap:
            source = Words(trouble, "error" if row.failure else "warning")
        else:
            hint = "Choose a cell to see its quote." + " The totals were added up by code." * self._has_totals
            source = Words(hint, "muted", CAPTION)
        refill(self._source, [source])
