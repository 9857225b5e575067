"""The screen as the user's own: while taken over, it passes mouse, wheel and keys on to the page."""

import time

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QFocusEvent, QInputMethodEvent, QKeyEvent, QKeySequence, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from deepthink.app.window.live.keys import key_name
from deepthink.app.window.live.screen import Screen
from deepthink.app.window.tasks import Tasks
from deepthink.browser.takeover import Takeover

_BUTTONS = {
    Qt.MouseButton.LeftButton: "left",
    Qt.MouseButton.MiddleButton: "middle",
    Qt.MouseButton.RightButton: "right",
}
_CARET = QInputMethodEvent.AttributeType.Cursor
_PIXELS_A_NOTCH = 100


class Controls(Screen):
    def __init__(self, tasks: Tasks) -> None:
        super().__init__(tasks)
        self.takeover: Takeover | None = None
        self._held: dict[int, str] = {}
        self._pressed_buttons: set[str] = set()
        self._is_composing = False
        self._clicks, self._last_click = 0, (QPointF(), 0.0)
        self.setMouseTracking(True)

    def hand_to(self, takeover: Takeover | None) -> None:
        self.takeover, self.outlined = takeover, takeover is not None
        self._held.clear()
        self._pressed_buttons.clear()
        self._is_composing = False
        self.setAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled, self.outlined)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if takeover else Qt.FocusPolicy.NoFocus)
        self.hide_pointer()
        if takeover:
            self.setFocus()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.takeover:
            self.takeover.move(*self._on_page(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.takeover:
            return
        if event.button() == Qt.MouseButton.BackButton:
            self.takeover.back()
        elif event.button() == Qt.MouseButton.ForwardButton:
            self.takeover.forward()
        elif button := _BUTTONS.get(event.button()):
            self._count_click(event.position())
            self._pressed_buttons.add(button)
            self.takeover.press(*self._on_page(event.position()), button, self._clicks)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.takeover and (button := _BUTTONS.get(event.button(), "")) in self._pressed_buttons:
            self._pressed_buttons.remove(button)
            self.takeover.release(*self._on_page(event.position()), button, self._clicks)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.takeover:
            turned = QPointF(event.angleDelta()) * (_PIXELS_A_NOTCH / 120)
            moved = turned if event.pixelDelta().isNull() else QPointF(event.pixelDelta())
            self.takeover.wheel(*self._on_page(event.position()), -moved.x(), -moved.y())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self.takeover:
            event.ignore()
        elif event.matches(QKeySequence.StandardKey.Paste):
            self.takeover.insert(QApplication.clipboard().text())
        elif name := key_name(event):
            self._held[event.nativeScanCode() or event.key()] = name
            self.takeover.key_down(name)
        elif event.text() and event.text().isprintable():
            self.takeover.insert(event.text())

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if not self.takeover or event.isAutoRepeat():
            return
        # By its place on the keyboard, since Shift may have changed its name on the way.
        if name := self._held.pop(event.nativeScanCode() or event.key(), None):
            self.takeover.key_up(name)

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        if not self.takeover:
            return
        unfinished = event.preeditString()
        if event.commitString():
            self.takeover.insert(event.commitString())
        # Input methods also send empty events as the focus moves, and one would delete the selection.
        if unfinished or (self._is_composing and not event.commitString()):
            carets = [each.start for each in event.attributes() if each.type == _CARET]
            end = len(unfinished.encode("utf-16-le", "surrogatepass")) // 2
            self.takeover.compose(unfinished, carets[0] if carets else end)
        self._is_composing = bool(unfinished)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        while self.takeover and self._held:
            self.takeover.key_up(self._held.popitem()[1])
        super().focusOutEvent(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        return not self.takeover and super().focusNextPrevChild(forward)

    def event(self, event: QEvent) -> bool:
        is_escape = isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape
        if is_escape and event.type() == QEvent.Type.ShortcutOverride and self.takeover:
            event.accept()
            return True
        return super().event(event)

    def _on_page(self, place: QPointF) -> tuple[float, float]:
        return place.x() / self.zoom, place.y() / self.zoom

    def _count_click(self, place: QPointF) -> None:
        """Qt counts only to two, and a third click selects a paragraph."""
        (before, then), now = self._last_click, time.monotonic()
        is_quick = (now - then) * 1000 < QApplication.doubleClickInterval()
        self._clicks = self._clicks % 3 + 1 if is_quick and (place - before).manhattanLength() < 6 else 1
        self._last_click = place, now
