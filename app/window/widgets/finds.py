"""The card of one discovery. It paints itself, so that hundreds of them lay out at once."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QAction,
    QColor,
    QFocusEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QTextLayout,
    QTextOption,
)
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from deepthink.app.window.theme import CAPTION, INTERFACE, font, tokens
from deepthink.app.window.widgets.icons import draw_icon

FOUND = "Quote found on page"
_PADDING, _LINE, _GAP, _INDENT = 12, 20, 6, 10
_LONGEST = 2000


@dataclass(frozen=True)
class _Block:
    layout: QTextLayout
    height: int


class FindCard(QWidget):
    """With a `number` it is a cited source, and can be chosen. An empty `note` leaves the quote alone."""

    chosen = Signal()

    def __init__(self, note: str, quote: str, source: str, number: int | None = None) -> None:
        super().__init__()
        self.note, self.quote, self.source = note[:_LONGEST], f"“{quote[:_LONGEST]}”", source
        self.selected = False
        self._mark = "" if number is None else f"[{number}]"
        self._blocks: dict[int, tuple[_Block, _Block]] = {}
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.setAccessibleName(" ".join(filter(None, (self._mark, self.note, self.quote, source))))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        copy = QAction("Copy", self)
        copy.setShortcut(QKeySequence.StandardKey.Copy)
        copy.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        copy.triggered.connect(self._copy)
        self.addAction(copy)

    def select(self, selected: bool) -> None:
        self.selected = selected
        self.update()

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        # Coming back to the window is no reason to scroll to the card.
        if event.reason() != Qt.FocusReason.ActiveWindowFocusReason:
            self.chosen.emit()

    def mousePressEvent(self, _event: object) -> None:
        self.chosen.emit()

    def sizeHint(self) -> QSize:
        return QSize(200, 2 * (_PADDING + _LINE))

    def heightForWidth(self, width: int) -> int:
        note, quote = self._laid_out(width)
        return 2 * _PADDING + note.height + _GAP * bool(note.height) + quote.height + _GAP + _LINE

    def paintEvent(self, _event: QPaintEvent) -> None:
        colours, (note, quote) = tokens(), self._laid_out(self.width())
        left, top = _PADDING + self._hang, _PADDING + note.height + _GAP * bool(note.height)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colours.accent if self.selected or self.hasFocus() else colours.divider))
            painter.setBrush(QColor(colours.card))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 10, 10)
            painter.setPen(QColor(colours.accent))
            painter.drawText(QRectF(_PADDING, _PADDING, left, _LINE), self._mark)
            painter.setPen(QColor(colours.text))
            note.layout.draw(painter, QPointF(left, _PADDING))
            painter.fillRect(QRectF(left, top, 2, quote.height), QColor(colours.accent))
            painter.setPen(QColor(colours.muted if self.note else colours.text))
            quote.layout.draw(painter, QPointF(left + _INDENT, top))
            self._paint_source(
                painter, QRectF(left, top + quote.height + _GAP, self.width() - left - _PADDING, _LINE)
            )

    def _paint_source(self, painter: QPainter, place: QRectF) -> None:
        colours, side = tokens(), Qt.AlignmentFlag.AlignLeft
        painter.setFont(font(CAPTION))
        if not self._mark:
            draw_icon(painter, "check", colours.success, QRectF(place.left() - 2, place.top() + 3, 14, 14))
            painter.setPen(QColor(colours.success))
            painter.drawText(place.adjusted(15, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, FOUND)
            place.adjust(painter.fontMetrics().horizontalAdvance(FOUND) + 27, 0, 0, 0)
            side = Qt.AlignmentFlag.AlignRight
        painter.setPen(QColor(colours.muted))
        source = painter.fontMetrics().elidedText(
            self.source, Qt.TextElideMode.ElideMiddle, int(place.width())
        )
        painter.drawText(place, side | Qt.AlignmentFlag.AlignVCenter, source)

    @property
    def _hang(self) -> int:
        return self.fontMetrics().horizontalAdvance(self._mark) + 8 if self._mark else 0

    def _laid_out(self, width: int) -> tuple[_Block, _Block]:
        if width not in self._blocks:
            # A scroll area asks for its width with and without the scroll bar.
            self._blocks = dict(list(self._blocks.items())[-2:])
            room = width - 2 * _PADDING - self._hang
            self._blocks[width] = _block(self.note, room), _block(self.quote, room - _INDENT)
        return self._blocks[width]

    def _copy(self) -> None:
        QApplication.clipboard().setText("\n".join(filter(None, (self.note, self.quote, self.source))))


def _block(text: str, width: int) -> _Block:
    layout, option, height = QTextLayout(text, font(INTERFACE)), QTextOption(), 0
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(option)
    layout.beginLayout()
    while text and (line := layout.createLine()).isValid():
        line.setLineWidth(max(width, 40))
        line.setPosition(QPointF(0, height))
        height += _LINE
    layout.endLayout()
    return _Block(layout, height)
