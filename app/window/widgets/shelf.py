"""A short list of stored things, which may change elsewhere and so is read anew whenever it is shown."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QPushButton, QWidget

from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.basics import Line, button, column, frame, label, refill, row, say, tip
from deepthink.engine.errors import DeepthinkError

_SECOND_THOUGHT_MILLISECONDS = 4000


class Shelf(QWidget):
    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self.lines: list[QWidget] = []
        self.problem = label(look="error", wrap=True)
        self._tasks = tasks
        self._list = column()
        self._loading: asyncio.Task[None] | None = None
        self.problem.hide()

    def load(self) -> None:
        self._loading = self._tasks.start(self._load(), replacing=self._loading)

    def change(self, work: Callable[[], Awaitable[object]]) -> None:
        async def change() -> None:
            try:
                await work()
                self.problem.hide()
            except DeepthinkError as error:
                say(self.problem, str(error))
            self.load()

        self._tasks.start(change())

    async def _read(self) -> list[QWidget]:
        raise NotImplementedError

    def _loaded(self) -> None:
        """For what depends on whether there are lines."""

    async def _load(self) -> None:
        try:
            self.lines = await self._read()
            refill(self._list, self.lines)
        except DeepthinkError as error:
            say(self.problem, str(error))
        self._loaded()

    def _remover(self, what: str, work: Callable[[], Awaitable[object]], *, asks: bool = True) -> QPushButton:
        remove = partial(self.change, work)
        made = twice_asking("Delete", what, remove) if asks else button("Remove", remove)
        made.setAccessibleName(f"{made.text()} {what}")
        return made


def twice_asking(text: str, what: str, action: Callable[[], object]) -> QPushButton:
    """What cannot be undone takes a second click."""

    def press() -> None:
        if made.text() == text:
            made.setText(f"Really {text.lower()}")
            QTimer.singleShot(_SECOND_THOUGHT_MILLISECONDS, made, partial(made.setText, text))
        else:
            made.setText(text)
            action()

    made = button(text, press)
    made.setAccessibleName(f"{text} {what}")
    return made


def shelf_line(title: str, about: str, *buttons: QPushButton) -> QWidget:
    first, second = Line(), Line("caption")
    for line, text in ((first, title), (second, about)):
        line.setText(" ".join(text.split()))
        line.setToolTip(tip(text))
    layout = row(column(first, second, gap=0), *buttons)
    layout.setStretch(0, 1)
    return frame(layout)
