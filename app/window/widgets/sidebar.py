"""The list on the left of a pane, with its search box and its button for a new item."""

import asyncio
from collections.abc import Sequence
from datetime import date, datetime
from typing import Generic, NamedTuple

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QWidget

from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.basics import column, field, label, row, say, styled
from deepthink.app.window.widgets.icons import icon_button
from deepthink.app.window.widgets.listed import Item, Listed, under_days
from deepthink.engine.errors import DeepthinkError

_NO_MATCH = "Nothing has all of those words."


def list_width(pane: QWidget) -> int:
    """The same in every pane, so that nothing moves sideways when the user changes between them."""
    return max(228, min(260, pane.width() * 22 // 100))


class Names(NamedTuple):
    items: str
    new: str
    empty: str


class Sidebar(QFrame, Generic[Item]):
    """`chosen` carries an item, and `marked` is the id of the one that is open."""

    chosen = Signal(object)
    new_asked = Signal()

    def __init__(self, tasks: Tasks, names: Names, *below: QWidget) -> None:
        super().__init__()
        self.search = field(f"Search your {names.items.lower()}", "Search")
        self.new = icon_button("plus", f"{names.new} (Ctrl+N)", self.new_asked.emit)
        self.list = Listed[Item](names.items, self._describe)
        self.note = label(look="caption", wrap=True)
        self.marked: str | None = None
        self._tasks = tasks
        self._empty = names.empty
        self._is_marking = False
        self._listing: asyncio.Task[None] | None = None
        self._soon = QTimer(self, singleShot=True, interval=150)
        self._soon.timeout.connect(self.refresh)
        self.search.setClearButtonEnabled(True)
        self.search.textChanged.connect(lambda: self._soon.start())
        self.search.returnPressed.connect(self._open_first)
        # Not `chosen`: a list that only gets the focus makes its first row current.
        self.list.selectionModel().selectionChanged.connect(self._choose)
        self.list.pressed.connect(self._choose)
        self.note.setContentsMargins(8, 12, 8, 0)
        top = row(self.search, self.new, gap=4)
        styled(self, "sidebar").setLayout(
            column(top, self.note, self.list, *below, gap=0, margins=(12, 12, 12, 8))
        )
        self.note.hide()

    def refresh(self) -> None:
        self._listing = self._tasks.start(self._list(), replacing=self._listing)

    def mark(self, id: str | None) -> None:
        """Show which item is open, without opening it."""
        self.marked, self._is_marking = id, True
        if not self.list.choose(lambda each: self._id_of(each) == id):
            self.list.selectionModel().clear()
        self._is_marking = False

    def begin_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down and self.search.hasFocus():
            self._open_first()
        else:
            super().keyPressEvent(event)

    async def _find(self, words: str) -> Sequence[Item]:
        """The best first, or with no words all, the newest first."""
        raise NotImplementedError

    def _id_of(self, item: Item) -> str:
        raise NotImplementedError

    def _time_of(self, item: Item) -> datetime:
        raise NotImplementedError

    def _describe(self, item: Item) -> tuple[str, str]:
        raise NotImplementedError

    async def _list(self) -> None:
        words = self.search.text().strip()
        try:
            found = await self._find(words)
        except DeepthinkError as error:
            say(self.note, str(error))
            return
        if words and found:
            self.list.fill(["Best matches", *found])
        else:
            self.list.fill(
                under_days(found, date.today(), lambda each: self._time_of(each).astimezone().date())
            )
        self.list.viewport().update()
        self.mark(self.marked)
        say(self.note, None if found else _NO_MATCH if words else self._empty)

    def _choose(self) -> None:
        if (current := self.list.current) and not self._is_marking:
            self.chosen.emit(current)

    def _open_first(self) -> None:
        self.list.setFocus()
        self.list.choose(lambda _: True)
        self._choose()
