"""A strip above the panes, for what the user should hear of wherever they are."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame

from deepthink.app.window.widgets.basics import Line, button, row, styled, tip
from deepthink.app.window.widgets.icons import icon_button

Action = Callable[[], object]


class Bar(QFrame):
    """It shows the latest message, until each is opened or all are dismissed."""

    def __init__(self, look: str, opening: str, dismissing: str) -> None:
        super().__init__()
        self.text = Line()
        self.more = Line("caption")
        self.opener = button(opening, lambda: self.open(self._messages[-1][1]))
        self.dismiss = icon_button("close", dismissing, self._dismiss)
        self._messages: list[tuple[str, Action]] = []
        layout = row(self.text, self.more, self.opener, self.dismiss, gap=12, margins=(12, 6, 12, 6))
        layout.setStretch(0, 1)
        styled(self, look).setLayout(layout)
        self.hide()

    def add(self, text: str, action: Action) -> None:
        """One with the action of an earlier one takes its place."""
        self._show([*self._without(action), (text, action)])

    def open(self, action: Action) -> None:
        self._show(self._without(action))
        action()

    def _without(self, action: Action) -> list[tuple[str, Action]]:
        return [each for each in self._messages if each[1] != action]

    def _dismiss(self) -> None:
        self._show([])

    def _show(self, messages: list[tuple[str, Action]]) -> None:
        self._messages = messages
        self.setVisible(bool(messages))
        if messages:
            self.text.setText(messages[-1][0])
            self.text.setToolTip(tip(messages[-1][0]))
            self.more.setText(f"and {len(messages) - 1} more" * (len(messages) > 1))
            self.more.setMinimumWidth(self.more.sizeHint().width())
