"""What the lists in Settings have in common."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.basics import Item, button, column, label, row, say
from deepthink.app.window.widgets.shelf import Shelf
from deepthink.engine.core import Deepthink
from deepthink.engine.runs.events import Event, RunStarted, StatusChanged
from deepthink.engine.runs.runs import RunListing

_REFRESH_MILLISECONDS = 1000
_AT_FIRST = 10


class SettingsShelf(Shelf):
    def __init__(self, engine: Deepthink, tasks: Tasks) -> None:
        super().__init__(tasks)
        self._engine = engine
        self._none = label(wrap=True)
        self._when_empty = ""

    def showEvent(self, _event: object) -> None:
        self.load()

    def _lay_out(self, about: str, *below: Item, when_empty: str = "") -> None:
        self._when_empty = when_empty
        self._column = column(
            label(about, "caption", wrap=True), self._none, self._list, *below, self.problem, gap=12
        )
        self.setLayout(self._column)
        self._none.hide()

    def _loaded(self) -> None:
        say(self._none, None if self.lines else self._when_empty)


class RunShelf(SettingsShelf):
    """The latest few runs, and more on request. While it shows, it follows those of this process."""

    def __init__(self, engine: Deepthink, tasks: Tasks, about: str, when_empty: str) -> None:
        super().__init__(engine, tasks)
        self.more = button("Show more", self._lengthen)
        self._most = _AT_FIRST
        self._stop_listening: Callable[[], None] | None = None
        self._refresh = QTimer(self, singleShot=True, interval=_REFRESH_MILLISECONDS)
        self._refresh.timeout.connect(self._catch_up)
        self._lay_out(about, row(self.more, None), when_empty=when_empty)
        self.more.hide()

    def showEvent(self, _event: object) -> None:
        self._stop_listening = self._stop_listening or self._engine.subscribe(self._hear)
        self.load()

    def hideEvent(self, _event: object) -> None:
        if self._stop_listening:
            self._stop_listening()
        self._stop_listening = None

    async def _latest(self, most: int) -> list[RunListing]:
        raise NotImplementedError

    def _line(self, listing: RunListing) -> QWidget:
        raise NotImplementedError

    def _catch_up(self) -> None:
        self.load()

    async def _read(self) -> list[QWidget]:
        listings = await self._latest(self._most + 1)
        self.more.setVisible(len(listings) > self._most)
        return [self._line(listing) for listing in listings[: self._most]]

    def _hear(self, event: Event) -> None:
        if event.type in (StatusChanged.type, RunStarted.type) and not self._refresh.isActive():
            self._refresh.start()

    def _lengthen(self) -> None:
        self._most *= 3
        self.load()
