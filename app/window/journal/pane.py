"""The Journal pane. It shows what is in the folder, whoever put it there."""

import asyncio
from datetime import date
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QTimer, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from deepthink.agent.journal.entry import Listing
from deepthink.agent.journal.journal import Journal
from deepthink.app.window.journal.entries import Entries, Row, by_day
from deepthink.app.window.journal.inspector import Inspector
from deepthink.app.window.journal.reader import Entry, Reader
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.basics import centred, column, counted, field, frame, label, row, shortcut
from deepthink.app.window.widgets.states import Failure, examples
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import DeepthinkError

_EMPTY = "Each exploration leaves an entry here, in which every finding links to the line it came from."


class JournalPane(QWidget):
    status_changed = Signal(str)
    topic_asked = Signal(str)

    def __init__(self, engine: Deepthink, tasks: Tasks) -> None:
        super().__init__()
        self.search = field("Search your journal", "Search your journal")
        self.entries, self.inspector, self.failure = Entries(), Inspector(tasks), Failure()
        self.reader: Reader | None = None
        self.headline, self._lead = (
            label(look="title", wrap=True),
            label("Reading the journal…", "lead", wrap=True),
        )
        self._examples = frame(examples(self.topic_asked.emit))
        self._engine = engine
        self._tasks = tasks
        self._wanted: Path | None = None
        self._shown: tuple[Listing, str] | None = None
        self._listing: asyncio.Task[None] | None = None
        self._reading: asyncio.Task[None] | None = None
        self._filling: asyncio.Task[None] | None = None
        self._soon = QTimer(self, singleShot=True, interval=150)
        # The watcher misses subfolders, network drives and a folder that does not exist yet.
        self._now_and_then = QTimer(self, interval=5000)
        self._watcher = QFileSystemWatcher(self)
        self._lay_out()
        self._soon.timeout.connect(self.refresh)
        self._now_and_then.timeout.connect(self._refresh_if_idle)
        self._watcher.directoryChanged.connect(self._changed)
        self._watcher.fileChanged.connect(self._changed)
        self.search.textChanged.connect(self._changed)
        self.search.returnPressed.connect(self.entries.setFocus)
        self.entries.chosen.connect(self._read_current)
        shortcut(self, "Ctrl+F", self.search.setFocus)

    def reveal(self, path: Path) -> None:
        self._wanted = path
        self.search.clear()
        self._changed()

    def refresh(self) -> None:
        self._listing = self._tasks.start(self._list(), replacing=self._listing)

    def showEvent(self, _event: object) -> None:
        self._now_and_then.start()
        self.refresh()

    def hideEvent(self, _event: object) -> None:
        self._now_and_then.stop()
        self._soon.stop()

    def resizeEvent(self, _event: object) -> None:
        self._sidebar.setFixedWidth(max(200, min(260, self.width() * 22 // 100)))
        self.inspector.setFixedWidth(max(230, min(340, self.width() * 28 // 100)))

    def _changed(self) -> None:
        if self.isVisible():
            self._soon.start()

    def _refresh_if_idle(self) -> None:
        if self._listing is None or self._listing.done():
            self.refresh()

    async def _list(self) -> None:
        journal, words = Journal(self._engine), self.search.text().strip()
        try:
            listings = await (journal.search(words) if words else journal.entries())
        except DeepthinkError as error:
            self._fail(error)
            return
        rows: list[Row] = ["Best matches", *listings] if words else by_day(listings, date.today())
        current = self.entries.current
        wanted, self._wanted = self._wanted or (current.path if current else None), None
        self.entries.show_rows(rows if listings else [], wanted)
        count = counted(len(listings), *(("match", "matches") if words else ("entry", "entries")))
        self.status_changed.emit(f"{Path(*journal.folder.parts[-2:])} · {count}")
        if listings:
            self._read_current()
        elif words:
            self._tell("Nothing matches", "No entry has all of those words; try fewer.")
        else:
            self._tell("Your journal is empty", _EMPTY, with_examples=True)
        self._watch(journal.folder)

    def _read_current(self) -> None:
        if listing := self.entries.current:
            self._reading = self._tasks.start(self._read(listing), replacing=self._reading)

    async def _read(self, listing: Listing) -> None:
        journal = Journal(self._engine)
        try:
            text = await journal.text(listing)
        except DeepthinkError as error:
            self._fail(error)
            return
        if (listing, text) != self._shown:
            entry = await asyncio.to_thread(Entry.of, listing, text)
            self._show(entry)
            self._shown = listing, text
            self._watch(journal.folder, listing.path)

    def _show(self, entry: Entry) -> None:
        was_open = self.reader and self.reader.entry.listing.path == entry.listing.path
        position = self.reader.area.verticalScrollBar().value() if self.reader and was_open else 0
        self._drop_reader()
        self.reader = reader = Reader(entry)
        reader.find_chosen.connect(self.inspector.show_find)
        reader.topic_asked.connect(self.topic_asked)
        self.inspector.show_entry(entry)
        self.inspector.show()
        self._middle.addWidget(reader)
        self._middle.setCurrentWidget(reader)
        self._filling = self._tasks.start(_fill(reader, position))

    def _drop_reader(self) -> None:
        if self._filling:
            self._filling.cancel()
        if self.reader:
            self._middle.removeWidget(self.reader)
            self.reader.deleteLater()
        self.reader = self._shown = None

    def _tell(self, headline: str, lead: str, *, with_examples: bool = False) -> None:
        if self._reading and self._reading is not asyncio.current_task():
            self._reading.cancel()
        self._drop_reader()
        self.headline.setText(headline)
        self._lead.setText(lead)
        self._examples.setVisible(with_examples)
        self.inspector.hide()
        self.failure.hide()

    def _fail(self, error: DeepthinkError) -> None:
        self._tell("The journal cannot be read", "")
        self.failure.tell(str(error), "Try again", self.refresh)

    def _watch(self, folder: Path, entry: Path | None = None) -> None:
        stale = [name for name in self._watcher.directories() if Path(name) != folder]
        for name in stale + (self._watcher.files() if entry else []):
            self._watcher.removePath(name)
        self._watcher.addPaths([str(path) for path in (folder, entry) if path])

    def _lay_out(self) -> None:
        self.search.setClearButtonEnabled(True)
        self._sidebar = frame(column(self.search, self.entries, gap=0, margins=(12, 12, 12, 0)), "sidebar")
        words = column(None, self.headline, self._lead, 12, self._examples, self.failure, None)
        self._middle = QStackedWidget()
        self._middle.addWidget(frame(centred(words, 480)))
        self.setLayout(row(self._sidebar, self._middle, self.inspector, gap=0))
        self.setFocusProxy(self.entries)
        self._examples.hide()
        self.inspector.hide()


async def _fill(reader: Reader, position: int) -> None:
    await reader.fill()
    if position:
        # Qt lays the last parts out when the loop next turns.
        await asyncio.sleep(0.05)
        reader.area.verticalScrollBar().setValue(position)
