"""A choice between a few views, side by side."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from deepthink.app.window.widgets.basics import button, row, styled


class Switch(QFrame):
    """A click only asks, by `chosen`. What is shown as current changes with `select`."""

    chosen = Signal(str)

    def __init__(self, sides: dict[str, str], current: str) -> None:
        super().__init__()
        self.buttons = {
            name: button(text, partial(self._choose, name), "side") for name, text in sides.items()
        }
        for side in self.buttons.values():
            side.setCheckable(True)
        styled(self, "switch").setLayout(row(*self.buttons.values(), gap=0, margins=3))
        self.select(current)

    def select(self, current: str) -> None:
        self._current = current
        for name, side in self.buttons.items():
            side.setChecked(name == current)

    def _choose(self, name: str) -> None:
        self.select(self._current)
        self.chosen.emit(name)
