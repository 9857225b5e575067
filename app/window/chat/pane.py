"""The Chat pane, and what the user does to a conversation in it."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QPushButton, QStackedWidget, QWidget

from deepthink.agent.chat.commands import command_in
from deepthink.agent.chat.conversations import Conversations
from deepthink.agent.chat.messages import ChatMessage, Conversation, Setup
from deepthink.agent.journal.journal import Journal
from deepthink.app.window.chat.agent.granting import Granting
from deepthink.app.window.chat.composer import Composer
from deepthink.app.window.chat.drafts import Draft
from deepthink.app.window.chat.files import File
from deepthink.app.window.chat.kit import Asks, Kit
from deepthink.app.window.chat.opened import NEW, OPEN, Opened
from deepthink.app.window.chat.options import Options
from deepthink.app.window.chat.sending import Sender
from deepthink.app.window.chat.view import View
from deepthink.app.window.chat.wording import about_model
from deepthink.app.window.explore.pane import ExplorePane
from deepthink.app.window.settings.chooser import FindServers
from deepthink.app.window.state import WindowState
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.basics import row, shortcut
from deepthink.app.window.widgets.prose import open_outside
from deepthink.app.window.widgets.sidebar import list_width
from deepthink.app.window.widgets.typesetting import Typesetter
from deepthink.engine.core import Deepthink
from deepthink.engine.documents.attachments import attach
from deepthink.engine.errors import DeepthinkError
from deepthink.engine.files import write_atomically
from deepthink.engine.modes.modes import every_mode
from deepthink.engine.text import one_line, shorten

if TYPE_CHECKING:
    from deepthink.app.window.chat.memory import MemoryView
    from deepthink.app.window.chat.modes.library import Library


class ChatPane(QWidget):
    status_changed = Signal(str)
    running_changed = Signal()
    entry_asked = Signal(object)
    # With why a reply waits for the user, or with no text once none does.
    called = Signal(str)

    def __init__(
        self,
        engine: Deepthink,
        tasks: Tasks,
        state: WindowState,
        explore: ExplorePane,
        find_servers: FindServers,
    ) -> None:
        super().__init__()
        self.asks = Asks(self)
        self._engine = engine
        self._state = state
        self._conversations = Conversations(engine)
        self._kit = Kit(engine, self._conversations, Typesetter(), tasks, self.asks)
        composer = Composer(tasks, partial(attach, engine), Granting(engine, tasks))
        self.view = View(self._kit, composer, Options(engine, tasks, find_servers))
        self._opened = Opened(self._kit, self.view, state)
        self.sidebar, self.replies = self._opened.sidebar, self._opened.replies
        self._change = self._opened.changes.make
        self._sender = Sender(engine, self._kit, self._opened, explore)
        self._middle = QStackedWidget()
        self._middle.addWidget(self.view)
        self.setLayout(row(self.sidebar, self._middle, gap=0))
        self.setFocusProxy(self.view)
        self._connect()
        self._reopening = tasks.start(self._reopen(state.get(OPEN, NEW)))

    @property
    def id(self) -> str:
        return self._opened.id

    @property
    def setup(self) -> Setup:
        return self._opened.setup

    @cached_property
    def memory(self) -> "MemoryView":
        from deepthink.app.window.chat.memory import MemoryView

        self._middle.addWidget(view := MemoryView(self._engine.memory, self._kit.tasks))
        self._state.keep_text("chat.memory_note", view.note)
        shortcut(view, "Esc", self._come_back)
        return view

    @cached_property
    def library(self) -> "Library":
        from deepthink.app.window.chat.modes.library import Library

        self._middle.addWidget(view := Library(self._kit))
        view.mode_chosen.connect(self._think_in)
        shortcut(view, "Esc", lambda: None if view.leave_notebook() else self._come_back())
        return view

    def show_call(self) -> None:
        """Open the conversation whose reply has waited longest."""

        async def show(id: str) -> None:
            self.open(await self._conversations.get(id))
            self.view.thread_view.follow()

        for id in [id for id, each in self.replies.items() if each.approval][:1]:
            self._change(partial(show, id))

    def new(self) -> None:
        self._turn_to(NEW, Setup(preset=self._engine.settings.chat.preset))
        self.view.show_messages([])
        self.view.setFocus()

    def ask(self, text: str, attached: Sequence[QImage | Path] = ()) -> None:
        """In a new conversation. With no text, or a file that cannot be used, it stays a draft."""
        self.new()
        if self.view.composer.draft.is_empty:
            # It is sent unseen, so no model or folder that was chosen for another message goes with it.
            self._opened.set_up_afresh()
        self.view.composer.send_when_ready(text, attached)

    def open(self, conversation: Conversation) -> None:
        """At the message that a search found, or else at its end."""
        if conversation.id != self.id:
            self.view.thread_view.show_messages([])
            self.view.thread_view.follow()
        self._turn_to(conversation.id, conversation.setup)
        self.view.head.show_title(conversation.title)
        self._opened.reload(conversation.match)

    async def ended(self) -> None:
        """Stop the replies, and wait until they and all changes are stored."""
        for replying in self.replies.values():
            replying.stop()
        changes = self._opened.changes.underway
        while waiting := [*changes, *(each.task for each in self.replies.values() if each.task)]:
            await asyncio.wait(waiting)

    async def release(self) -> None:
        await self._kit.typesetter.close()

    def showEvent(self, _event: object) -> None:
        self.sidebar.refresh()
        self._opened.follow_settings()
        self._show_setup()

    def resizeEvent(self, _event: object) -> None:
        self.sidebar.setFixedWidth(list_width(self))

    async def _reopen(self, id: str) -> None:
        """The conversation that was open when the window last closed, if it is still there."""
        with suppress(DeepthinkError):
            if id and (conversation := await self._conversations.get(id)) and not self.replies:
                self.open(conversation)

    def _come_back(self) -> None:
        self._turn_to(self.id, self.setup)
        self.view.setFocus()

    def _turn_to(self, id: str, setup: Setup) -> None:
        self._reopening.cancel()
        self._show_page(self.view)
        self._opened.turn_to(id, setup)

    def _show_page(self, page: QWidget, button: QPushButton | None = None) -> None:
        self._middle.setCurrentWidget(page)
        for each in (self.sidebar.memory, self.sidebar.notebooks):
            each.setChecked(each is button)
        if button:
            page.setFocus()
            self.sidebar.mark(None)

    def _show_notebook(self, id: str) -> None:
        self._show_page(self.library, self.sidebar.notebooks)
        self.library.open(id)

    def _think_in(self, mode: str) -> None:
        self._turn_to(self.id, self.setup)
        problem = self.view.composer.draft.text
        if (command := command_in(problem)) and command[0] == "think":
            first, _, rest = command[1].partition(" ")
            problem = rest if first in every_mode() else command[1]
        self.view.composer.write(f"/think {mode} {problem}")

    async def _list_modes(self) -> None:
        modes = await asyncio.to_thread(every_mode)
        self.view.composer.hints.know_modes({name: mode.about for name, mode in modes.items()})

    def _show_call(self) -> None:
        asked = next((each.approval for each in self.replies.values() if each.approval), None)
        self.called.emit(
            f"The agent needs your approval: {shorten(one_line(asked.action), 200)}" if asked else ""
        )

    def _show_setup(self) -> None:
        name, place = about_model(self._engine, self.setup.model)
        self.status_changed.emit(place)
        self.view.composer.show_setup(self.setup, name)
        self.view.options.show_setup(self.setup)
        self.view.greeting.show_setup(self.setup)

    async def _edit(self, id: str, message: ChatMessage) -> None:
        images = tuple(await self._conversations.images(message.id))
        files = tuple(File(each.name, each) for each in await self._conversations.attachments(message.id))
        if id != self.id:
            return
        now = self.view.composer.draft
        self.view.composer.take(
            Draft(message.text, images, files, message.id, now.aside if now.instead_of else now)
        )
        self.view.composer.setFocus()

    def _changing(self, work: Callable[..., Awaitable[object]], *arguments: object) -> None:
        """Do something to the open conversation, and show it anew."""

        async def change(id: str) -> None:
            await work(*arguments)
            await self._opened.show_anew(id)

        self._change(partial(change, self.id))

    def _show_version(self, message: ChatMessage, version: int) -> None:
        self.view.thread_view.hold_still()
        self._changing(self._conversations.show_version, self.id, message, version)

    async def _export(self, id: str, path: Path) -> None:
        from deepthink.agent.chat.export import exported

        is_json = path.suffix.lower() == ".json"
        text = await exported(self._conversations, id, "json" if is_json else "markdown")
        await asyncio.to_thread(write_atomically, path, text)
        self.status_changed.emit(f"Exported to {path.name}")

    async def _save(self, id: str) -> None:
        from deepthink.agent.journal.saving import save_conversation

        self.entry_asked.emit((await save_conversation(Journal(self._engine), id)).path)

    async def _delete(self, id: str) -> None:
        if (replying := self.replies.get(id)) and replying.task:
            replying.stop()
            await asyncio.wait([replying.task])
        await self._conversations.delete(id)
        if id == self.id:
            self.new()
        self._opened.keep(id, Draft())
        self.sidebar.refresh()

    def _follow(self, url: QUrl) -> None:
        path = Path(url.toLocalFile())
        if url.isLocalFile() and path.suffix == ".md" and path.is_relative_to(self._engine.journal_folder):
            self.entry_asked.emit(path)
        else:
            open_outside(url)

    def _connect(self) -> None:
        asks, conversations, sender = self.asks, self._conversations, self._sender
        head, composer = self.view.head, self.view.composer
        self.sidebar.chosen.connect(self.open)
        self.sidebar.new_asked.connect(self.new)
        self.sidebar.memory.clicked.connect(lambda: self._show_page(self.memory, self.sidebar.memory))
        self.sidebar.notebooks.clicked.connect(lambda: self._show_page(self.library, self.sidebar.notebooks))
        self._opened.calls_changed.connect(self._show_call)
        self._opened.setup_changed.connect(self._show_setup)
        self.view.options.changed.connect(self._opened.set_up)
        composer.presets.chosen.connect(lambda preset: self._opened.set_up({"preset": preset}))
        composer.agent.clicked.connect(lambda: self._opened.set_up({"agent": composer.agent.isChecked()}))
        composer.granting.changed.connect(lambda grant: self._opened.set_up({"grant": grant}))
        composer.hints.modes_needed.connect(lambda: self._change(self._list_modes))
        composer.sent.connect(sender.send)
        once = Qt.ConnectionType.SingleShotConnection
        composer.written.connect(lambda: self._kit.tasks.start(sender.warm_up()), once)
        head.renamed.connect(lambda title: self._changing(conversations.rename, self.id, title))
        head.save_asked.connect(lambda: self._change(partial(self._save, self.id)))
        head.export_asked.connect(lambda path: self._change(partial(self._export, self.id, path)))
        head.delete_asked.connect(lambda: self._change(partial(self._delete, self.id)))
        asks.busy_changed.connect(self.running_changed)
        asks.edit.connect(lambda message: self._change(partial(self._edit, self.id, message)))
        asks.retry.connect(sender.retry)
        asks.resume.connect(sender.resume)
        asks.version.connect(self._show_version)
        asks.rate.connect(lambda message, won: self._changing(conversations.rate, message, won))
        asks.send.connect(sender.send)
        asks.set_up.connect(self._opened.set_up)
        asks.notebook.connect(self._show_notebook)
        asks.follow.connect(self._follow)
        shortcut(self, "Ctrl+F", self.sidebar.begin_search)
