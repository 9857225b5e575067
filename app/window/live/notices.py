"""What the user should know about a run, one notice at a time so that the page keeps its room."""

from collections.abc import Sequence

from PySide6.QtWidgets import QFrame

from deepthink.app.window.widgets.basics import label, row, say, styled
from deepthink.app.window.widgets.icons import IconButton


class Notices(QFrame):
    """The newest is shown, and dismissing it uncovers the one before."""

    def __init__(self) -> None:
        super().__init__()
        self.text, self.more = label(wrap=True), label(look="caption")
        self.dismiss = IconButton("close", "Dismiss")
        self._taken = 0
        self._waiting: list[str] = []
        self.dismiss.clicked.connect(self._dismiss)
        layout = row(self.text, self.more, self.dismiss, margins=(12, 6, 6, 6))
        layout.setStretch(0, 1)
        styled(self, "doubt").setLayout(layout)
        self.hide()

    def follow(self, notices: Sequence[str]) -> None:
        if new := notices[self._taken :]:
            self._taken = len(notices)
            self._waiting += new
            self._show_newest()

    def pass_over(self, notices: Sequence[str]) -> None:
        self._taken = len(notices)

    def add(self, notice: str) -> None:
        """One that is the window's own, and not among the run's."""
        self._waiting.append(notice)
        self._show_newest()

    def _dismiss(self) -> None:
        del self._waiting[-1:]
        self._show_newest()

    def _show_newest(self) -> None:
        self.text.setText("".join(self._waiting[-1:]))
        say(self.more, f"{len(self._waiting) - 1} more" if len(self._waiting) > 1 else None)
        self.setVisible(bool(self._waiting))
