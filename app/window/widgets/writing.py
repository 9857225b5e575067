"""A box for a few lines that are sent."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QInputMethodEvent, QKeyEvent
from PySide6.QtWidgets import QPlainTextEdit


class Writing(QPlainTextEdit):
    """Enter sends, and Shift+Enter starts a line."""

    sent = Signal()

    def __init__(self, name: str, placeholder: str) -> None:
        super().__init__(tabChangesFocus=True, placeholderText=placeholder)
        self._is_composing = False
        self.setAccessibleName(name)

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self._is_composing = bool(event.preeditString())
        super().inputMethodEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not self._is_composing
        if is_enter and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.sent.emit()
        else:
            super().keyPressEvent(event)
