"""The list of entries, with its search box and its filters."""

import asyncio
from collections.abc import Sequence
from datetime import date

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QLayout

from deepthink.agent.journal.entry import Listing
from deepthink.agent.journal.filters import Filter
from deepthink.agent.journal.hits import Hit
from deepthink.agent.journal.journal import Journal
from deepthink.app.window.journal.filtering import Filters
from deepthink.app.window.journal.wording import described
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.basics import button, column, field, row, shortcut, styled
from deepthink.app.window.widgets.icons import icon_button
from deepthink.app.window.widgets.listed import Listed, under_days
from deepthink.engine.errors import DeepthinkError

Row = Listing | Hit
_FIRST_ENTRIES, _FIRST_HITS = 60, 30


class Sidebar(QFrame):
    """`chosen` carries the row that the user chose. `listed` says whether the search or a filter changed."""

    chosen = Signal(object)
    listed = Signal(bool)
    failed = Signal(str)
    question_asked = Signal(str)
    new_asked = Signal()

    def __init__(self, journal: Journal, tasks: Tasks, tools: QLayout) -> None:
        super().__init__()
        self.search = field("Search or ask your journal", "Search or ask your journal")
        self.new = icon_button("plus", "New note (Ctrl+N)", self.new_asked.emit)
        self.ask = button("Ask the journal (Ctrl+Enter)", self._ask, "link")
        self.filters = Filters()
        self.list = Listed[Row]("Entries", described)
        self.count = 0
        self._journal = journal
        self._tasks = tasks
        self._query = "", Filter()
        self._limit = _FIRST_ENTRIES
        self._has_more = self._is_marking = False
        self._marked: Row | None = None
        self._listing: asyncio.Task[None] | None = None
        self._soon = QTimer(self, singleShot=True, interval=80)
        self._connect()
        self.search.setClearButtonEnabled(True)
        self.ask.hide()
        top = column(row(self.search, self.new, gap=4), self.ask, self.filters, gap=6)
        styled(self, "sidebar").setLayout(column(top, self.list, tools, gap=4, margins=(12, 12, 12, 8)))

    @property
    def words(self) -> str:
        """What the rows that are shown were searched for."""
        return self._query[0]

    @property
    def is_narrowed(self) -> bool:
        return self._query != ("", Filter())

    @property
    def first(self) -> Row | None:
        return next((each for each in self.list.rows if not isinstance(each, str)), None)

    def load(self) -> None:
        self._soon.stop()
        self._listing = self._tasks.start(self._list(), replacing=self._listing)

    def clear(self) -> None:
        """Show all entries again."""
        self.search.clear()
        self.filters.clear()

    def mark(self, row: Row | None) -> bool:
        """Show which row is open, without opening it. False if it is not in the list."""
        self._marked, self._is_marking = row, True
        is_there = row is not None and self.list.choose(lambda each: _key(each) == _key(row))
        if not is_there:
            self.list.selectionModel().clear()
        self._is_marking = False
        return is_there

    def go_past(self, listing: Listing) -> None:
        """Choose the next row of another entry, or else the one before."""
        ids = [entry_of(each).id for each in self._items]
        place = ids.index(listing.id) if listing.id in ids else 0
        around = [*self._items[place:], *reversed(self._items[:place])]
        self.mark(next((each for each in around if entry_of(each).id != listing.id), None))
        self.go_to_list()

    def resizeEvent(self, _event: object) -> None:
        self.search.setPlaceholderText(
            "Search or ask" if self.width() < 250 else self.search.accessibleName()
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down and self.search.hasFocus():
            self.go_to_list()
        else:
            super().keyPressEvent(event)

    @property
    def _items(self) -> list[Row]:
        return [each for each in self.list.rows if not isinstance(each, str)]

    async def _list(self) -> None:
        words, only = query = self.search.text().strip(), self.filters.only
        is_new = query != self._query
        limit = (_FIRST_HITS if words else _FIRST_ENTRIES) if is_new else self._limit
        try:
            found, count = await self._find(words, only, limit)
            kinds, tags = await self._journal.kinds(), await self._journal.tags()
        except DeepthinkError as error:
            self.failed.emit(str(error))
            return
        rows = await asyncio.to_thread(self._rows, found)
        self._query, self._limit, self._has_more, self.count = query, limit, len(found) == limit, count
        self.filters.offer(kinds, tags)
        self._fill(rows, 0 if is_new else self.list.verticalScrollBar().value())
        self.listed.emit(is_new)

    async def _find(self, words: str, only: Filter, limit: int) -> tuple[Sequence[Row], int]:
        if words:
            hits = await self._journal.search(words, only, limit=limit)
            return hits, len(hits)
        return await self._journal.page(only, limit=limit), await self._journal.count(only)

    def _rows(self, found: Sequence[Row]) -> list[Row | str]:
        """The very list that is shown, if nothing changed: comparing thousands of rows takes a while."""
        if found and isinstance(found[0], Hit):
            rows: list[Row | str] = ["Best matches", *found]
        else:
            rows = under_days(found, date.today(), lambda each: entry_of(each).created.date())
        return self.list.rows if rows == self.list.rows else rows

    def _fill(self, rows: list[Row | str], position: int) -> None:
        if rows is not self.list.rows:
            self.list.fill(rows, has_excerpts=bool(self.words))
            self.mark(self._marked)
            self.list.verticalScrollBar().setValue(position)

    def _scrolled(self, position: int) -> None:
        bar = self.list.verticalScrollBar()
        if self._has_more and not self._is_marking and position > bar.maximum() - bar.pageStep():
            self._has_more, self._limit = False, self._limit * 3
            self.load()

    def _typed(self) -> None:
        self.ask.setVisible(bool(self.search.text().strip()))
        if self._listing:
            self._listing.cancel()
        self._soon.start()

    def _entered(self) -> None:
        if self.search.text().rstrip().endswith(("?", "\N{FULLWIDTH QUESTION MARK}")):
            self._ask()
        else:
            self.go_to_list()

    def _ask(self) -> None:
        if question := self.search.text().strip():
            self.question_asked.emit(question)

    def go_to_list(self) -> None:
        self.list.setFocus()
        self.mark(self.list.current or self.first)
        self._choose()

    def _choose(self) -> None:
        if (current := self.list.current) and not self._is_marking:
            self._marked = current
            self.chosen.emit(current)

    def _connect(self) -> None:
        self._soon.timeout.connect(self.load)
        self.search.textChanged.connect(self._typed)
        self.search.returnPressed.connect(self._entered)
        self.filters.changed.connect(self.load)
        # Not `chosen`: a list that only gets the focus makes its first row current.
        self.list.selectionModel().selectionChanged.connect(self._choose)
        self.list.pressed.connect(self._choose)
        self.list.verticalScrollBar().valueChanged.connect(self._scrolled)
        shortcut(self, "Ctrl+Return", self._ask)


def entry_of(row: Row) -> Listing:
    return row.entry if isinstance(row, Hit) else row


def _key(row: Row) -> object:
    if isinstance(row, Hit) and row.kind != "entry":
        return row.entry.id, row.kind, row.span
    return entry_of(row).id
