"""Where Tab goes, and showing where it has gone."""

from collections.abc import Iterator

from PySide6.QtCore import QEvent, QObject, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractScrollArea, QLayout, QPlainTextEdit, QRadioButton, QScrollArea, QWidget

from deepthink.app.window.theme import tokens

_DIRECTLY = Qt.FindChildOption.FindDirectChildrenOnly


def tab_stops(whole: QWidget) -> list[QWidget]:
    return list(filter(_takes_tab, _in_order(whole)))


def move_focus(whole: QWidget, forward: bool) -> bool:
    """Go round in the order of the layout. Qt's own is that in which the widgets were made."""
    parts = list(_in_order(whole))[:: 1 if forward else -1]
    now = whole.window().focusWidget()
    after = parts.index(now) + 1 if now in parts else 0
    if target := next(filter(_takes_tab, parts[after:] + parts[:after]), None):
        target.setFocus(Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason)
        scroll_to(target)
        # The stylesheet marks the other controls. For a list it could not tell a key from a click.
        is_bare = isinstance(target, QAbstractScrollArea) and not isinstance(target, QPlainTextEdit)
        if is_bare and target is not now and target.hasFocus():
            _Ring(target)
    return True


def focus_if_shown(widget: QWidget) -> None:
    """For the end of a wait. Qt would give the keys even to a widget in a pane that the user has left."""
    if widget.isVisible():
        widget.setFocus()


def scroll_to(widget: QWidget) -> None:
    around = widget.parentWidget()
    while around:
        if isinstance(around, QScrollArea):
            around.ensureWidgetVisible(widget)
        around = around.parentWidget()


def _in_order(widget: QWidget) -> Iterator[QWidget]:
    """It and all that shows in it. What no layout places comes last, from the top, and only if in view."""
    if widget.isVisible():
        yield widget
        inside = list(widget.findChildren(QWidget, options=_DIRECTLY))
        placed = list(_placed_by(layout, inside)) if (layout := widget.layout()) else []
        loose = [each for each in set(inside).difference(placed) if each.geometry().intersects(widget.rect())]
        for child in [*placed, *sorted(loose, key=lambda each: (each.y(), each.x()))]:
            if not child.isWindow():
                yield from _in_order(child)


def _placed_by(layout: QLayout, widgets: list[QWidget]) -> Iterator[QWidget]:
    """Not by `itemAt`: PySide takes an item for its widget's owner, and disowns the widget with it."""
    parts: list[QWidget | QLayout] = [*widgets, *layout.findChildren(QLayout, options=_DIRECTLY)]
    places = {layout.indexOf(part): part for part in parts}
    for place in sorted(places.keys() - {-1}):
        part = places[place]
        yield from [part] if isinstance(part, QWidget) else _placed_by(part, widgets)


def _takes_tab(widget: QWidget) -> bool:
    if isinstance(widget, QRadioButton):
        # The arrow keys reach the others.
        return widget.isChecked() and widget.isEnabled()
    wants = widget.focusPolicy() & Qt.FocusPolicy.TabFocus
    return bool(wants) and widget.isEnabled() and not widget.focusProxy()


class _Ring(QWidget):
    """It lies over a widget until that loses the focus."""

    def __init__(self, around: QWidget) -> None:
        super().__init__(around)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.resize(around.size())
        around.installEventFilter(self)
        self.show()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self.hide()
            self.deleteLater()
        elif event.type() == QEvent.Type.Resize and isinstance(watched, QWidget):
            self.resize(watched.size())
        return False

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(tokens().accent))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
