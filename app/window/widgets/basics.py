"""Short ways to make the usual widgets. A `look` is a name in `resources/window.qss`.

Text from a page, a file or a model goes only through these, which never take it for HTML.
"""

from collections.abc import Callable, Iterable
from html import escape
from typing import TypeVar

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QShortcut, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QScrollBar,
    QSizePolicy,
    QSpinBox,
    QStyledItemDelegate,
    QVBoxLayout,
    QWidget,
)

from deepthink.app.window.theme import tokens

AnyWidget = TypeVar("AnyWidget", bound=QWidget)
AnyBox = TypeVar("AnyBox", bound=QBoxLayout)
# A number is a gap of so many pixels, and None is a gap that takes what room there is.
Item = QWidget | QLayout | int | None
Margins = int | tuple[int, int, int, int]

READING_WIDTH = 720


def styled(widget: AnyWidget, look: str) -> AnyWidget:
    had_another = widget.property("look") not in (None, look)
    widget.setProperty("look", look)
    if had_another:
        widget.style().polish(widget)
    return widget


def label(text: str = "", look: str = "", *, wrap: bool = False) -> QLabel:
    made = styled(QLabel(), look)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    if wrap:
        made.setWordWrap(True)
        # Otherwise one long word would widen the window.
        made.setMinimumWidth(1)
        made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return made


def say(target: QLabel, text: str | None) -> None:
    """Show a label only while it has something to say."""
    target.setText(text or "")
    target.setVisible(bool(text))


def tip(text: str) -> str:
    """Tooltips guess whether their text is HTML, so this leaves them no doubt."""
    return f"<qt>{escape(text[:1000])}</qt>" if text else ""


def highlight() -> QColor:
    """What goes behind a quote or a word that was searched for."""
    tint = QColor(tokens().accent)
    tint.setAlpha(70)
    return tint


def button(text: str, action: Callable[[], object], look: str = "") -> QPushButton:
    made = styled(QPushButton(text), look)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setAutoDefault(True)
    made.setCursor(Qt.CursorShape.PointingHandCursor)
    made.clicked.connect(lambda: action())
    return made


def field(name: str, placeholder: str = "", look: str = "") -> QLineEdit:
    made = styled(QLineEdit(), look)
    made.setAccessibleName(name)
    made.setPlaceholderText(placeholder)
    return made


def checkbox(text: str, action: Callable[[bool], object], about: str = "") -> QCheckBox:
    """`action` hears only what the user does."""
    made = QCheckBox(text.replace("&", "&&"))
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setToolTip(tip(about))
    made.setAccessibleDescription(about)
    made.clicked.connect(lambda: action(made.isChecked()))
    return made


def shortcut(owner: QWidget, keys: str, action: Callable[[], object]) -> None:
    """It works while `owner` is showing."""
    made = QShortcut(QKeySequence(keys), owner)
    made.setAutoRepeat(False)
    made.activated.connect(action)


def row(*items: Item, gap: int = 8, margins: Margins = 0) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, gap, margins)


def column(*items: Item, gap: int = 8, margins: Margins = 0) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, gap, margins)


def frame(layout: QLayout, look: str = "") -> QFrame:
    made = styled(QFrame(), look)
    made.setLayout(layout)
    return made


def centred(layout: QLayout, width: int = READING_WIDTH, margins: Margins = 32) -> QHBoxLayout:
    content = frame(layout)
    content.setMaximumWidth(width)
    around = row(None, content, None, gap=0, margins=margins)
    around.setStretch(1, 1000)
    return around


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    content = frame(layout)
    area.setWidget(content)
    content.setAutoFillBackground(False)
    return area


def refill(box: QBoxLayout, widgets: Iterable[QWidget]) -> None:
    """For a layout that holds nothing but widgets."""
    while item := box.takeAt(0):
        if old := item.widget():
            old.hide()
            old.deleteLater()
    for widget in widgets:
        box.addWidget(widget)


def follow_end(bar: QScrollBar) -> None:
    """Keep to the end of what grows, but only while the reader is there."""
    is_following = True

    def scrolled(position: int) -> None:
        nonlocal is_following
        is_following = position == bar.maximum()

    def grown(_least: int, most: int) -> None:
        if is_following:
            bar.setValue(most)

    bar.valueChanged.connect(scrolled)
    bar.rangeChanged.connect(grown)


def _filled(box: AnyBox, items: Iterable[Item], gap: int, margins: Margins) -> AnyBox:
    box.setSpacing(gap)
    box.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    for item in items:
        if item is None:
            box.addStretch(1)
        elif isinstance(item, int):
            box.addSpacing(item)
        elif isinstance(item, QLayout):
            box.addLayout(item)
        else:
            box.addWidget(item)
    return box


class Line(QLabel):
    """One line of text, which ends in an ellipsis where it does not fit."""

    def __init__(self, look: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        styled(self, look)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def sizeHint(self) -> QSize:
        return super().sizeHint() + QSize(2, 0)

    def paintEvent(self, _event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


class PaintedButton(QAbstractButton):
    """A button that draws itself. Like the others, Tab reaches it and Enter presses it."""

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)


class Link(QPushButton):
    """A title to click, which ends in an ellipsis where it does not fit."""

    def __init__(self, title: str, action: Callable[[], object]) -> None:
        super().__init__(autoDefault=True)
        self._title = " ".join(title[:300].split())
        styled(self, "link").setAccessibleName(self._title)
        self.setToolTip(tip(self._title))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.clicked.connect(lambda: action())

    def resizeEvent(self, _event: object) -> None:
        text = self.fontMetrics().elidedText(self._title, Qt.TextElideMode.ElideRight, self.width() - 4)
        self.setText(text.replace("&", "&&"))


class Select(QComboBox):
    """A choice among values, each with its wording. The wheel scrolls the page, and never changes it."""

    def __init__(self, name: str, choices: dict[str, str]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(10)
        # The usual delegate of a combo box ignores the stylesheet.
        self.setItemDelegate(QStyledItemDelegate(self))
        for value, wording in choices.items():
            self.addItem(wording, value)

    @property
    def value(self) -> str:
        return str(self.currentData() or "")

    def select(self, value: str | None) -> None:
        self.setCurrentIndex(max(0, self.findData(value)))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Count(QSpinBox):
    entered = Signal()

    def __init__(self, name: str, most: int) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.setRange(1, most)
        self.setFixedWidth(72)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.entered.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
