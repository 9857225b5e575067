"""A line that unfolds."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from deepthink.app.window.theme import INTERFACE, font, tokens
from deepthink.app.window.widgets.basics import Item, PaintedButton, column, frame, row
from deepthink.app.window.widgets.icons import draw_icon
from deepthink.engine.text import one_line

_VERDICTS = {None: "", True: ", passed", False: ", failed"}


class _Head(PaintedButton):
    def __init__(self) -> None:
        super().__init__()
        self.gist = ""
        self.ok: bool | None = None
        self.is_running = False
        self.setCheckable(True)
        self.setFixedHeight(26)

    def sizeHint(self) -> QSize:
        return QSize(100, 26)

    def paintEvent(self, _event: QPaintEvent) -> None:
        colours, left = tokens(), 18.0
        is_lit = self.underMouse() or self.isChecked() or self.gist
        ink = colours.accent if self.hasFocus() else colours.text if is_lit else colours.muted
        with QPainter(self) as painter:
            draw_icon(
                painter, "unfolded" if self.isChecked() else "next", colours.muted, QRectF(-2, 5, 16, 16)
            )
            if self.ok is not None or self.is_running:
                mark = ("check", colours.success) if self.ok else ("close", colours.error)
                draw_icon(
                    painter, *(("ring", colours.accent) if self.is_running else mark), QRectF(left, 5, 16, 16)
                )
                left += 20
            painter.setFont(font(INTERFACE))
            for text, colour in ((self.text(), ink), ("" if self.isChecked() else self.gist, colours.muted)):
                room = max(0, self.width() - int(left))
                shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room)
                painter.setPen(QColor(colour))
                painter.drawText(QRectF(left, 0, room, 26), Qt.AlignmentFlag.AlignVCenter, shown)
                left += painter.fontMetrics().horizontalAdvance(shown) + 10


class Fold(QWidget):
    """Its `body` is made when it is first unfolded. `unfolded` comes each time, before anything grows."""

    unfolded = Signal()

    def __init__(self, make: Callable[[], QWidget], *beside: Item) -> None:
        super().__init__()
        self.head = _Head()
        self.body: QWidget | None = None
        self._make = make
        self._column = column(line := row(self.head, *beside), gap=2)
        line.setStretch(0, 1)
        self._holder: QWidget | None = None
        self.setLayout(self._column)
        self.head.toggled.connect(self._toggle)

    def name(self, title: str, gist: str = "", ok: bool | None = None) -> None:
        self.head.gist, self.head.ok = one_line(gist[:300]), ok
        self.head.setText(one_line(title))
        self.head.setAccessibleName(title + _VERDICTS[ok])
        self.head.update()

    def _toggle(self, is_open: bool) -> None:
        if self._holder is None:
            self.body = self._make()
            aside = frame(column(self.body, margins=(10, 2, 0, 4)), "aside")
            self._holder = frame(column(aside, margins=(5, 0, 0, 4)))
            self._column.addWidget(self._holder)
        if is_open:
            self.unfolded.emit()
        self._holder.setVisible(is_open)
