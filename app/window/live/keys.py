"""Qt's keys under the names that the browser knows them by."""

import sys

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

_Key = Qt.Key
# On macOS, Qt calls the Command key Control, and the Control key Meta.
_CONTROL, _META = ("Meta", "Control") if sys.platform == "darwin" else ("Control", "Meta")
_NAMES: dict[int, str] = {
    _Key.Key_Return: "Enter",
    _Key.Key_Enter: "Enter",
    _Key.Key_Backtab: "Tab",
    _Key.Key_Control: _CONTROL,
    _Key.Key_Meta: _META,
    **{getattr(_Key, f"Key_{side}"): f"Arrow{side}" for side in ("Left", "Right", "Up", "Down")},
    **{
        getattr(_Key, f"Key_{name}"): name
        for name in ("Tab", "Backspace", "Delete", "Escape", "Shift", "Alt")
    },
    **{getattr(_Key, f"Key_{name}"): name for name in ("Home", "End", "PageUp", "PageDown", "Insert")},
    **{getattr(_Key, f"Key_F{number}"): f"F{number}" for number in range(1, 13)},
}


def key_name(event: QKeyEvent) -> str | None:
    """None for a key that a US keyboard lacks; what it types is sent as text."""
    if name := _NAMES.get(event.key()):
        return name
    text = event.text()
    if text and text.isprintable():
        # AltGr arrives as Control with Alt on Windows, and the page would take it for a shortcut.
        both = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
        return text if text.isascii() and len(text) == 1 and event.modifiers() & both != both else None
    # With Control held, the text is a control character or nothing.
    return chr(event.key()).lower() if 0x20 <= event.key() < 0x7F else None
