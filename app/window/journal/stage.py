"""The middle of the pane and the inspector: an entry, or what takes its place for a while."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from deepthink.agent.journal.hits import Hit
from deepthink.agent.journal.journal import Journal
from deepthink.app.window.journal.body import Entry
from deepthink.app.window.journal.inspector import Inspector
from deepthink.app.window.journal.message import Message, NewNote
from deepthink.app.window.journal.reader import Reader
from deepthink.app.window.journal.source import Page
from deepthink.app.window.journal.view import View
from deepthink.app.window.state import WindowState
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.basics import READING_WIDTH, column, scrolling

if TYPE_CHECKING:
    from deepthink.agent.researching.report import Evidence
    from deepthink.app.window.journal.answer import Answer
    from deepthink.app.window.journal.replay import Replay
    from deepthink.app.window.journal.storage import StorageView
    from deepthink.app.window.journal.topics import Topics

AnyView = TypeVar("AnyView", bound=View)


class Stage(QStackedWidget):
    """A view is imported and built when it is first asked for, so that the pane opens no slower for it."""

    topic_asked = Signal(str)
    research_asked = Signal(str)
    settings_asked = Signal()
    entry_asked = Signal(Path)
    note_named = Signal()
    delete_asked = Signal()
    topic_chosen = Signal(object)
    entries_asked = Signal()
    storage_changed = Signal()

    def __init__(self, journal: Journal, tasks: Tasks, state: WindowState, message: Message) -> None:
        super().__init__()
        self.reader: Reader | None = None
        self.message = message
        self.inspector = Inspector(journal, tasks)
        self._journal = journal
        self._tasks = tasks
        self._state = state
        self._under_page: QWidget | None = None
        self.has_answer = False
        self.addWidget(message)
        self.inspector.hide()
        self.inspector.entry_asked.connect(self.entry_asked)
        self.inspector.citation_asked.connect(self._choose_citation)
        self.inspector.source.enlarge_asked.connect(self._enlarge)

    @property
    def is_covered(self) -> bool:
        return isinstance(self.currentWidget(), View)

    @property
    def notes_in_hand(self) -> str | None:
        """While they have the focus. If they have changed, another entry would interrupt the typing."""
        box = self.reader.notes.box if self.reader else None
        return box.written if box and box.hasFocus() else None

    def set_reader(self, reader: Reader | None) -> None:
        before, self.reader = self.reader, reader
        had_focus = before is not None and before.isAncestorOf(self.window().focusWidget() or self)
        if reader:
            reader.cited.connect(self._show_citation)
            reader.entry_asked.connect(self.entry_asked)
            reader.topic_asked.connect(self.topic_asked)
            reader.research_asked.connect(self.research_asked)
            reader.head.replay_asked.connect(self.show_replay)
            reader.head.delete_asked.connect(self.delete_asked)
            self.addWidget(reader)
        if not self.is_covered:
            self.uncover()
        if had_focus:
            self._take_focus()
        if self._under_page is before:
            self._under_page = None
        if before:
            self.removeWidget(before)
            before.deleteLater()

    def update_reader(self, entry: Entry) -> None:
        assert self.reader is not None
        before = self.reader.entry
        self.reader.show_entry(entry)
        if self.currentWidget() is self.reader:
            self.inspector.show_entry(entry)
            # The number that is chosen may now stand for another quote.
            chosen = self.reader.chosen or min(entry.cited, default=0)
            if entry.cited.get(chosen) != before.cited.get(chosen):
                self.inspector.source.clear()
                self.reader.choose_again()

    def uncover(self) -> None:
        """Show the entry, or why there is none."""
        reader, was_showing = self.reader, self.currentWidget() is self.reader
        self._under_page = None
        self.setCurrentWidget(reader or self.message)
        self.inspector.setVisible(reader is not None)
        if reader and not was_showing:
            self.inspector.show_entry(reader.entry)
            reader.choose_again()

    def back(self) -> None:
        """From an enlarged page, to where it was enlarged from."""
        if self._under_page:
            self.setCurrentWidget(self._under_page)
            self._under_page = None
            self.inspector.show()
        else:
            self.uncover()
        self._take_focus()

    def show_hit(self, hit: Hit) -> None:
        """The place in the open entry, or in a page that it read, where the search found something."""
        assert self.reader is not None
        if hit.cited:
            self.reader.choose(hit.cited.number, scroll=True)
        elif hit.span:
            self.reader.choose(None)
            self.inspector.show_page("Found on this page, as it was read", hit.span, hit.title, hit.url or "")
        else:
            self.reader.mark(list({hit.snippet[start:end] for start, end in hit.marks}))

    def show_replay(self) -> None:
        if self.reader:
            self.replay.show_run(self.reader.entry.listing)
            self._cover(self.replay)

    def show_topics(self) -> None:
        self.topics.load()
        self._cover(self.topics)

    def show_storage(self) -> None:
        self._cover(self._storage_view)

    def show_new_note(self) -> None:
        self._cover(self.new_note)

    def ask(self, question: str) -> None:
        self.answer.ask(question)
        self.has_answer = True
        self.show_answer()

    def show_answer(self) -> None:
        if self.has_answer:
            self._cover(self.answer)
            if self.answer.cards:
                self.answer.choose(1)

    @cached_property
    def page(self) -> Page:
        return self._added(Page())

    @cached_property
    def new_note(self) -> NewNote:
        view = self._added(NewNote())
        self._state.keep_text("journal.new_title", view.field)
        view.named.connect(self.note_named)
        return view

    @cached_property
    def replay(self) -> "Replay":
        from deepthink.app.window.journal.replay import Replay

        return self._added(Replay(self._journal, self._tasks))

    @cached_property
    def topics(self) -> "Topics":
        from deepthink.app.window.journal.topics import Topics

        view = self._added(Topics(self._journal, self._tasks))
        view.topic_chosen.connect(self.topic_chosen)
        view.entries_asked.connect(self.entries_asked)
        view.topic_asked.connect(self.topic_asked)
        return view

    @cached_property
    def answer(self) -> "Answer":
        from deepthink.app.window.journal.answer import Answer

        view = self._added(Answer(self._journal.engine, self._tasks))
        view.cited.connect(self._show_evidence)
        view.entry_asked.connect(self.entry_asked)
        view.topic_asked.connect(self.topic_asked)
        view.research_asked.connect(self.research_asked)
        view.job.settings_asked.connect(self.settings_asked)
        return view

    @cached_property
    def storage(self) -> "StorageView":
        from deepthink.app.window.journal.storage import StorageView

        storage = StorageView(self._journal.engine, self._tasks)
        storage.changed.connect(self.storage_changed)
        return storage

    @cached_property
    def _storage_view(self) -> View:
        self.storage.setMaximumWidth(READING_WIDTH)
        view = self._added(View(column(scrolling(column(self.storage, None, margins=(0, 0, 8, 0))))))
        view.name("Storage")
        return view

    def _added(self, view: AnyView) -> AnyView:
        view.closed.connect(self.back)
        self.addWidget(view)
        return view

    def _take_focus(self) -> None:
        (self.currentWidget() or self).setFocus()

    def _cover(self, view: View) -> None:
        self._under_page = None
        self.setCurrentWidget(view)
        self.inspector.hide()
        view.setFocus()

    def _enlarge(self, side: str) -> None:
        source = self.inspector.source
        if source.seen:
            under = self.currentWidget()
            self.page.show_seen(source.seen, source.picture.image, side)
            self._cover(self.page)
            self._under_page = under

    def _show_citation(self, number: int) -> None:
        if self.currentWidget() is self.reader:
            self.inspector.show_citation(number)

    def _choose_citation(self, number: int | None) -> None:
        if self.reader:
            self.reader.choose(number, scroll=True)

    def _show_evidence(self, number: int, evidence: "Evidence", title: str) -> None:
        heading = f"Source of [{number}], as it was seen"
        if not self.inspector.isVisible():
            self.inspector.show_entry(None)
        self.inspector.show_page(heading, evidence.span, title, evidence.link, is_quote=True)
        self.inspector.show()
