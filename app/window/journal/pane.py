"""The Journal pane. It shows what is in the folder, whoever put it there."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from deepthink.agent.journal.editing import new_note
from deepthink.agent.journal.entry import Listing
from deepthink.agent.journal.journal import Journal
from deepthink.app.window.journal.follower import Follower
from deepthink.app.window.journal.job import Job
from deepthink.app.window.journal.message import Message
from deepthink.app.window.journal.opener import Opener
from deepthink.app.window.journal.reader import Reader
from deepthink.app.window.journal.scribe import Scribe
from deepthink.app.window.journal.sidebar import Row, Sidebar
from deepthink.app.window.journal.stage import Stage
from deepthink.app.window.state import WindowState
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.basics import column, row, shortcut
from deepthink.app.window.widgets.focus import focus_if_shown
from deepthink.app.window.widgets.icons import quiet_button
from deepthink.app.window.widgets.sidebar import list_width
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import DeepthinkError
from deepthink.engine.progress import Report
from deepthink.engine.text import counted

Command = tuple[str, Callable[[], object]]

_OPEN = "journal.open"


class JournalPane(QWidget):
    status_changed = Signal(str)
    topic_asked = Signal(str)
    research_asked = Signal(str)
    surprise_asked = Signal()
    settings_asked = Signal()

    def __init__(self, engine: Deepthink, tasks: Tasks, state: WindowState) -> None:
        super().__init__()
        self.journal = journal = Journal(engine)
        self.message, self.job = Message(lambda: self.sidebar.clear()), Job(tasks, (24, 12, 24, 0))
        # A job of its own, or deleting an entry meanwhile would end it.
        self.digesting = Job(tasks, (24, 12, 24, 0))
        self.stage = Stage(journal, tasks, state, self.message)
        self.sidebar, self.inspector = Sidebar(journal, tasks, self._tools()), self.stage.inspector
        self._tasks = tasks
        self._scribe, self._follower = Scribe(journal, tasks, state), Follower(journal, tasks)
        self._opener = Opener(journal, self.stage, self._scribe, tasks)
        self._revealing: asyncio.Task[None] | None = None
        middle = column(self.job, self.digesting, self.stage, gap=0)
        self.setLayout(row(self.sidebar, middle, self.inspector, gap=0))
        self.setFocusProxy(self.sidebar.list)
        self._connect()
        state.follow(_OPEN, lambda: self.reader and self.reader.entry.listing.id, self._opener.opened)
        if id := state.get(_OPEN, ""):
            self._revealing = tasks.start(self._reopen(id))

    @property
    def reader(self) -> Reader | None:
        return self.stage.reader

    def reveal(self, path: Path, then: Callable[[Reader], object] = QWidget.setFocus) -> None:
        self._revealing = self._tasks.start(self._reveal(path, then), replacing=self._revealing)

    def new(self) -> None:
        self.stage.show_new_note()

    def commands(self) -> list[Command]:
        """For the palette. Each expects the pane to be showing."""
        commands: list[Command] = [
            ("Search or ask the journal", self._find),
            ("New note", self.new),
            ("Map of topics", self.stage.show_topics),
            ("Surprise me", self.surprise_asked.emit),
            ("Write the weekly digest", self._digest),
            ("Journal storage, backup and export", self.stage.show_storage),
        ]
        if self.stage.has_answer:
            commands.append(("Show the journal's last answer", self.stage.show_answer))
        if self.reader:
            commands += [(title, partial(self._on_entry, act)) for title, _, act in _ON_AN_ENTRY]
        return commands

    async def saved(self) -> None:
        """Write what is still being typed, and finish deleting."""
        if self.reader:
            self.reader.head.save_tags()
        await self._scribe.saved()
        await self.job.ended()
        await self.digesting.ended()

    def showEvent(self, _event: object) -> None:
        self.sidebar.load()

    def hideEvent(self, _event: object) -> None:
        self._follower.stop()
        self._dismiss()

    def resizeEvent(self, _event: object) -> None:
        self.sidebar.setFixedWidth(list_width(self))
        self.inspector.setFixedWidth(max(220, min(340, self.width() * 28 // 100 - 12)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._escape()
        elif event.key() == Qt.Key.Key_Delete and self.sidebar.list.hasFocus():
            self._on_entry(lambda reader: reader.head.offer_deleting())
        else:
            super().keyPressEvent(event)

    def _escape(self) -> None:
        job = getattr(self.stage.currentWidget(), "job", self.digesting)
        if job.halt.isVisible():
            job.stop()
        elif self.stage.is_covered:
            self.stage.back()
        elif not (self.reader and self.reader.head.rest()):
            self._dismiss()
            self.sidebar.clear()

    def _dismiss(self) -> None:
        self.job.dismiss()
        self.digesting.dismiss()

    def _find(self) -> None:
        self.sidebar.search.setFocus()
        self.sidebar.search.selectAll()

    def _on_entry(self, act: Callable[[Reader], object]) -> None:
        if self.reader:
            self.stage.uncover()
            act(self.reader)

    def _listed(self, is_new: bool) -> None:
        sidebar, wanted = self.sidebar, self._opener.wanted
        # The folder is scanned only once what the index knows is on the screen.
        if self.isVisible():
            self._follower.start()
        count = counted(sidebar.count, *(("match", "matches") if sidebar.words else ("entry", "entries")))
        status = (str(Path(*self.journal.folder.parts[-2:])), count, self._follower.problem)
        self.status_changed.emit(" · ".join(filter(None, status)))
        if self._revealing and not self._revealing.done():
            return
        is_left_out = (
            wanted and is_new and (sidebar.words or not sidebar.mark(wanted)) and sidebar.is_narrowed
        )
        if wanted and not is_left_out:
            self._opener.again()
        elif first := sidebar.first:
            sidebar.mark(first)
            self._opener.open(first)
        else:
            self._opener.close()
            self._say_why_empty()

    def _say_why_empty(self) -> None:
        if self.sidebar.is_narrowed:
            self.message.no_match(is_search=bool(self.sidebar.words))
        elif self._follower.problem:
            self.message.failed(self._follower.problem, self._follower.look)
        elif self._follower.has_scanned:
            self.message.empty()
        else:
            self.message.reading()

    def _choose(self, chosen: Row) -> None:
        if self._revealing:
            self._revealing.cancel()
        self._dismiss()
        self._opener.open(chosen, to_show=True)

    async def _reveal(self, path: Path, then: Callable[[Reader], object]) -> None:
        try:
            listing = await self.journal.find(path)
        except DeepthinkError:
            self.job.fail(f"{path.name} is no longer in the journal's folder.")
        else:
            self._opener.open(listing, to_show=True, then=then)
            if not self.sidebar.mark(listing):
                self.sidebar.clear()
        self.sidebar.load()

    async def _reopen(self, id: str) -> None:
        """The entry that was open when the window last closed, if it is still there."""
        with suppress(DeepthinkError):
            self.sidebar.mark(listing := await self.journal.find(id))
            self._opener.open(listing)
        self.sidebar.load()

    def _fail(self, cause: str) -> None:
        self._opener.close()
        self.message.failed(cause, self.sidebar.load)

    def _delete(self) -> None:
        from deepthink.agent.journal.deleting import delete_entry

        async def delete(listing: Listing, _report: Report) -> str:
            await self._scribe.saved()
            await delete_entry(self.journal, await self.journal.find(listing.id))
            self.sidebar.load()
            return f"“{listing.title[:200]}” is in the trash."

        if reader := self.reader:
            reader.head.rest()
            self.job.start("Deleting the entry", partial(delete, reader.entry.listing), may_stop=False)
            self.sidebar.go_past(reader.entry.listing)

    def _create_note(self) -> None:
        async def create() -> None:
            if title := self.stage.new_note.field.text().strip():
                self.reveal((await new_note(self.journal, title)).path, Reader.write)
                self.stage.new_note.field.clear()

        self._scribe.change(create)

    def _digest(self) -> None:
        from deepthink.agent.recall.digest import write_digest

        async def digest(report: Report) -> str:
            before = self.stage.notes_in_hand
            digested = await write_digest(self.journal.engine, report=report)
            if digested.entry and self.stage.notes_in_hand in (None, before):
                self.reveal(digested.entry, focus_if_shown)
            return digested.message

        self.digesting.start("Writing the digest", digest)

    def _tools(self) -> QGridLayout:
        tools = QGridLayout()
        tools.setSpacing(0)
        actions: tuple[tuple[str, str, str, Callable[[], object]], ...] = (
            (
                "topics",
                "Topics",
                "A map of what your entries are about (Ctrl+Shift+M)",
                self.stage.show_topics,
            ),
            ("surprise", "Surprise me", "Explore a loose end of the journal now", self.surprise_asked.emit),
            ("digest", "Digest", "Write an entry of this week's discoveries", self._digest),
            ("storage", "Storage", "Disk use, the folder, backups and export", self.stage.show_storage),
        )
        for index, (name, text, about, action) in enumerate(actions):
            tools.addWidget(made := quiet_button(name, text, action), *divmod(index, 2))
            made.setToolTip(about)
        return tools

    def _connect(self) -> None:
        sidebar, stage, scribe = self.sidebar, self.stage, self._scribe
        sidebar.chosen.connect(self._choose)
        sidebar.listed.connect(self._listed)
        sidebar.failed.connect(self._fail)
        sidebar.question_asked.connect(stage.ask)
        sidebar.new_asked.connect(self.new)
        for asker in (stage, self.message):
            asker.topic_asked.connect(self.topic_asked)
        stage.research_asked.connect(self.research_asked)
        stage.settings_asked.connect(self.settings_asked)
        self.digesting.settings_asked.connect(self.settings_asked)
        stage.entry_asked.connect(self.reveal)
        stage.note_named.connect(self._create_note)
        stage.topic_chosen.connect(lambda topic: sidebar.filters.choose_topic(topic.label, topic.entries))
        stage.entries_asked.connect(sidebar.go_to_list)
        stage.storage_changed.connect(self._follower.look)
        stage.delete_asked.connect(self._delete)
        self._opener.opened.connect(self._follower.watch)
        self._opener.lost.connect(sidebar.load)
        self._opener.failed.connect(self._fail)
        self._follower.changed.connect(sidebar.load)
        scribe.written.connect(sidebar.load)
        scribe.failed.connect(self.job.fail)
        scribe.notes_moved.connect(self.job.fail)
        scribe.notes_failed.connect(lambda cause: self.job.fail(cause, "Save again", self._save_again))
        shortcut(self, "Alt+Left", stage.show_answer)
        shortcut(self, "Ctrl+F", self._find)
        shortcut(self, "Ctrl+Shift+M", stage.show_topics)
        for _, keys, act in _ON_AN_ENTRY:
            if keys:
                shortcut(self, keys, partial(self._on_entry, act))

    def _save_again(self) -> None:
        self.job.clear()
        self._scribe.save()


_ON_AN_ENTRY: tuple[tuple[str, str, Callable[[Reader], object]], ...] = (
    ("Write notes on the open entry", "Ctrl+Shift+N", Reader.write),
    ("Star the open entry, or take its star", "Ctrl+Shift+S", lambda reader: reader.head.star.click()),
    ("Tag the open entry", "", lambda reader: reader.head.tags.setFocus()),
    ("Replay the open entry's run", "Ctrl+R", lambda reader: reader.head.replay.click()),
    ("Export the open entry", "", lambda reader: reader.head.offer_export()),
    ("Delete the open entry", "", lambda reader: reader.head.offer_deleting()),
)
