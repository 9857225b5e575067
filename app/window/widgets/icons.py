"""The line icons of `resources/icons`, in any colour, and buttons that show one."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QIcon, QPainter, QPaintEvent, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QPushButton, QStyle, QStyleOptionButton

from deepthink import resources
from deepthink.app.window.theme import LIGHT, font, tokens
from deepthink.app.window.widgets.basics import PaintedButton, styled


def draw_icon(painter: QPainter, name: str, colour: str, place: QRectF) -> None:
    drawing = resources.text(f"icons/{name}.svg").replace("currentColor", colour)
    QSvgRenderer(drawing.encode()).render(painter, place)


def icon(name: str, colour: str = "", size: int = 32) -> QIcon:
    pixmap = QPixmap(size, size)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        draw_icon(painter, name, colour, QRectF(pixmap.rect()))
    return QIcon(pixmap)


class IconButton(PaintedButton):
    """With `captioned`, its text stands under the icon, as in the rail."""

    def __init__(self, name: str, text: str, *, captioned: bool = False) -> None:
        super().__init__()
        self._name = name
        self._captioned = captioned
        self.is_marked = False
        # On a card of its own, for a button that lies over something else.
        self.is_raised = False
        self.setText(text)
        self.setAccessibleName(text)
        self.setToolTip(text)
        self.setFixedSize(*((49, 49) if captioned else (26, 26)))

    def set_marked(self, is_marked: bool) -> None:
        self.is_marked = is_marked
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        colours = tokens()
        ink = colours.accent if self.isChecked() else colours.muted if self.isEnabled() else colours.border
        is_hovered = self.underMouse() and self.isEnabled()
        ground = colours.selected if self.isChecked() else colours.divider if is_hovered else "transparent"
        edge = colours.accent if self.hasFocus() else colours.border if self.is_raised else "transparent"
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(edge))
            painter.setBrush(QColor(colours.card if self.is_raised and not is_hovered else ground))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
            place = QRectF(14.5, 7, 20, 20) if self._captioned else QRectF(5, 5, 16, 16)
            painter.setOpacity(1 if self.isEnabled() else 0.5)
            draw_icon(
                painter, "starred" if self._name == "star" and self.isChecked() else self._name, ink, place
            )
            if self.is_marked:
                draw_icon(painter, "dot", colours.warning, QRectF(30, 0, 18, 18))
            if self._captioned:
                painter.setPen(QColor(ink))
                painter.setFont(font(10))
                painter.drawText(QRectF(0, 29, 49, 15), Qt.AlignmentFlag.AlignCenter, self.text())


class CopyButton(IconButton):
    """It shows a tick for a moment once it has copied."""

    def __init__(self, text: str, content: Callable[[], str]) -> None:
        super().__init__("copy", text)
        self._content = content
        self.clicked.connect(self._copy)

    def _copy(self) -> None:
        QApplication.clipboard().setText(self._content())
        self._name = "check"
        QTimer.singleShot(1200, self, self._reset)

    def _reset(self) -> None:
        self._name = "copy"
        self.update()


class _QuietButton(QPushButton):
    """Its text ends in an ellipsis where it does not fit."""

    def paintEvent(self, _event: QPaintEvent) -> None:
        self.initStyleOption(option := QStyleOptionButton())
        if (lacking := self.sizeHint().width() - self.width()) > 0:
            room = self.fontMetrics().horizontalAdvance(option.text) - lacking
            option.text = self.fontMetrics().elidedText(option.text, Qt.TextElideMode.ElideRight, room)
        with QPainter(self) as painter:
            self.style().drawControl(QStyle.ControlElement.CE_PushButton, option, painter, self)


def quiet_button(name: str, text: str, action: Callable[[], object] | None = None) -> QPushButton:
    """With no `action`, it stays down while what it opens is open. Its icon's grey suits both themes."""
    made = styled(_QuietButton(icon(name, LIGHT.border, 48), f" {text}"), "quiet")
    made.setCheckable(action is None)
    if action:
        made.setAutoDefault(True)
        made.clicked.connect(lambda: action())
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return made


def icon_button(name: str, text: str, action: Callable[[], object], *, raised: bool = False) -> IconButton:
    made = IconButton(name, text)
    made.is_raised = raised
    made.clicked.connect(lambda: action())
    return made
