"""The commands and modes that fit what is being typed after a slash."""

import re

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyledItemDelegate, QStyleOptionViewItem

from deepthink.agent.chat.commands import COMMANDS
from deepthink.app.window.theme import tokens
from deepthink.app.window.widgets.basics import styled, tip
from deepthink.app.window.widgets.listed import Index

_ROWS = len(COMMANDS)
_MOVES = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}
_TAKES = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab)
_COMPLETION = Qt.ItemDataRole.UserRole
_ABOUT = Qt.ItemDataRole.AccessibleDescriptionRole
_NAME_WIDTH = 170


class _WithAbout(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        place = option.rect.adjusted(_NAME_WIDTH, 0, -6, 0)
        about = painter.fontMetrics().elidedText(
            index.data(_ABOUT), Qt.TextElideMode.ElideRight, place.width()
        )
        painter.setPen(QColor(tokens().muted))
        painter.drawText(place, Qt.AlignmentFlag.AlignVCenter, about)


class Hints(QListWidget):
    """The focus stays in the box, which passes its keys to `steer`. `modes` has a sentence for each name."""

    taken = Signal(str)
    modes_needed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.modes: dict[str, str] = {}
        self._text = ""
        styled(self, "options").setAccessibleName("Commands and modes")
        self.setItemDelegate(_WithAbout(self))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.itemClicked.connect(lambda item: self.taken.emit(item.data(_COMPLETION)))
        self.hide()

    def know_modes(self, modes: dict[str, str]) -> None:
        self.modes = modes
        self.offer(self._text)

    def offer(self, text: str) -> None:
        self._text = text
        self.clear()
        for completion, (name, about) in self._fitting(text).items():
            self.addItem(item := QListWidgetItem(name))
            item.setData(_COMPLETION, completion)
            item.setData(_ABOUT, about)
            item.setToolTip(tip(about))
        self.setCurrentRow(0)
        self.setFixedHeight(max(0, self.sizeHintForRow(0)) * min(_ROWS, self.count()))
        self.setVisible(bool(self.count()))

    def steer(self, event: QKeyEvent) -> bool:
        """Whether the key was for the list."""
        key = Qt.Key(event.key())
        if self.isHidden() or not (key in _MOVES or key in _TAKES):
            return False
        if key in _MOVES:
            self.setCurrentRow((self.currentRow() + _MOVES[key]) % self.count())
        else:
            self.taken.emit(self.currentItem().data(_COMPLETION))
        return True

    def _fitting(self, text: str) -> dict[str, tuple[str, str]]:
        if begun := re.fullmatch(r"/(\w*)", text):
            return {
                f"/{name} ": (f"/{name} {command.takes}", command.about)
                for name, command in COMMANDS.items()
                if name.startswith(begun[1])
            }
        if not (begun := re.fullmatch(r"/think (\w*)", text)):
            return {}
        if not self.modes:
            self.modes_needed.emit()
        word = begun[1].casefold()
        found = [name for name in self.modes if name.startswith(word)]
        found += [name for name, about in self.modes.items() if word in f"{name} {about}".casefold()]
        return {f"/think {name} ": (name, self.modes[name]) for name in found}
