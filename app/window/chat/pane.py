"""The Chat pane: which conversation is open, and what the user does to it."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from deepthink.agent.chat.conversations import Conversations
from deepthink.agent.chat.export import exported
from deepthink.agent.chat.messages import ChatMessage, Conversation, Setup
from deepthink.agent.chat.turn import Turn
from deepthink.app.window.chat.composer import Draft
from deepthink.app.window.chat.kit import Asks, Kit
from deepthink.app.window.chat.memory import MemoryView
from deepthink.app.window.chat.options import Options
from deepthink.app.window.chat.replying import Replying
from deepthink.app.window.chat.sidebar import Sidebar
from deepthink.app.window.chat.view import View
from deepthink.app.window.chat.wording import about_model
from deepthink.app.window.explore.pane import ExplorePane
from deepthink.app.window.settings.chooser import FindServers
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.basics import row, shortcut
from deepthink.app.window.widgets.prose import open_outside
from deepthink.app.window.widgets.typesetting import Typesetter
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import DeepthinkError
from deepthink.engine.files import write_atomically

# The id of a conversation that has no message yet, and so is not stored.
NEW = ""

Work = Callable[[], Awaitable[object]]
# From the id of a conversation, and the `outings` and `report` of its turn.
Begin = Callable[..., Awaitable[Turn]]


class ChatPane(QWidget):
    status_changed = Signal(str)
    running_changed = Signal()
    entry_asked = Signal(object)

    def __init__(
        self, engine: Deepthink, tasks: Tasks, explore: ExplorePane, find_servers: FindServers
    ) -> None:
        super().__init__()
        self.id = NEW
        self.setup = Setup(preset=engine.settings.chat.preset)
        self.replies: dict[str, Replying] = {}
        self.asks = Asks(self)
        self._conversations = Conversations(engine)
        self._kit = Kit(self._conversations, Typesetter(), tasks, self.asks)
        self.sidebar = Sidebar(self._conversations, tasks, self.replies)
        self.view = View(self._kit, Options(engine, tasks, find_servers))
        self._engine = engine
        self._tasks = tasks
        self._explore = explore
        self._drafts: dict[str, Draft] = {}
        # Changes of setup are kept here too, since the list's copy may be older.
        self._setups: dict[str, Setup] = {}
        self._changes: set[asyncio.Task[None]] = set()
        self._loading: asyncio.Task[None] | None = None
        self._middle = QStackedWidget()
        self._middle.addWidget(self.view)
        self.setLayout(row(self.sidebar, self._middle, gap=0))
        self.setFocusProxy(self.view)
        self._connect()

    @cached_property
    def memory(self) -> MemoryView:
        self._middle.addWidget(view := MemoryView(self._engine.memory, self._tasks))
        return view

    def new(self) -> None:
        self._turn_to(NEW, Setup(preset=self._engine.settings.chat.preset))
        self.view.show_messages([])
        self.view.setFocus()

    def open(self, conversation: Conversation) -> None:
        """At the message that a search found, or else at its end."""
        if conversation.id != self.id:
            self.view.thread_view.show_messages([])
            self.view.thread_view.follow()
        self._turn_to(conversation.id, conversation.setup)
        self.view.head.show_title(conversation.title)
        self._reload(conversation.match)

    async def ended(self) -> None:
        """Stop the replies, and wait until they and all changes are stored."""
        for replying in self.replies.values():
            replying.stop()
        while waiting := [*self._changes, *(each.task for each in self.replies.values() if each.task)]:
            await asyncio.wait(waiting)

    async def release(self) -> None:
        await self._kit.typesetter.close()

    def showEvent(self, _event: object) -> None:
        self.sidebar.refresh()
        self._show_setup()

    def resizeEvent(self, _event: object) -> None:
        self.sidebar.setFixedWidth(max(200, min(260, self.width() * 22 // 100)))

    def _turn_to(self, id: str, setup: Setup) -> None:
        view = self.view
        view.head.rest()
        if id != self.id:
            self._drafts[self.id] = view.composer.draft
            self.id, self.setup = id, self._setups.get(id, setup)
            view.composer.take(self._drafts.pop(id, Draft()))
            view.failure.hide()
        self._middle.setCurrentWidget(view)
        self.sidebar.memory.setChecked(False)
        self.sidebar.mark(id)
        self._show_setup()
        self._show_busy()

    def _show_memory(self) -> None:
        self._middle.setCurrentWidget(self.memory)
        self.memory.setFocus()
        self.sidebar.memory.setChecked(True)
        self.sidebar.mark(None)

    def _reload(self, at: int | None = None) -> None:
        load = partial(self._load, self.id, at)
        self._loading = self._tasks.start(self._guarded(load), replacing=self._loading)

    async def _load(self, id: str, at: int | None = None) -> None:
        messages = await self._conversations.messages(id)
        if at and id not in self.replies and all(each.id != at for each in messages):
            await self._conversations.show(id, at)
            messages = await self._conversations.messages(id)
        if id == self.id:
            self.view.show_messages(messages, at)

    def _change(self, work: Work) -> None:
        """Closing the window waits for it."""
        self._changes.add(task := self._tasks.start(self._guarded(work)))
        task.add_done_callback(self._changes.discard)

    async def _guarded(self, work: Work) -> None:
        try:
            await work()
        except DeepthinkError as error:
            self._fail(error, partial(self._change, work))

    def _fail(self, error: DeepthinkError, retry: Callable[[], object]) -> None:
        def again() -> None:
            self.view.failure.hide()
            retry()

        self.view.failure.explain(str(error), error.cause, again, partial(self.asks.pane.emit, "settings"))

    def _send(self, text: str | None = None) -> None:
        """What is in the composer, or else this text."""
        composer = self.view.composer
        draft = composer.draft if text is None else Draft(text)
        if self.id in self.replies:
            return
        if text is None:
            composer.take(draft.aside or Draft())

        def begin(id: str, **front_end: Any) -> Awaitable[Turn]:
            return Turn.sending(
                self._engine, id, draft.text, draft.images, instead_of=draft.instead_of, **front_end
            )

        self.view.thread_view.follow()
        self._reply(begin, partial(self._send, text), unsent=draft if text is None else None)

    def _retry(self, message: ChatMessage) -> None:
        self.view.thread_view.follow()
        self._reply(partial(Turn.retrying, self._engine, message=message), partial(self._retry, message))

    def _resume(self, message: ChatMessage) -> None:
        def begin(_id: str, **front_end: Any) -> Awaitable[Turn]:
            return Turn.resuming(self._engine, message.run or "", **front_end)

        self._reply(begin, partial(self._retry, message))

    def _reply(self, begin: Begin, retry: Callable[[], object], unsent: Draft | None = None) -> None:
        if self.id not in self.replies:
            self.replies[self.id] = replying = Replying(self._explore)
            replying.task = self._tasks.start(self._make_reply(self.id, replying, begin, retry, unsent))
            self.view.failure.hide()
            self.view.composer.setFocus()
            self._show_busy()

    async def _make_reply(
        self, id: str, replying: Replying, begin: Begin, retry: Callable[[], object], unsent: Draft | None
    ) -> None:
        messages = None
        try:
            id = id or await self._create()
            replying.follow(turn := await begin(id, outings=replying, report=replying.report))
            self._tasks.start(self._guarded(partial(self._show_anew, id)))
            # The reply is stored with what went wrong, and says so itself.
            with suppress(DeepthinkError):
                await turn.go()
            messages = await self._conversations.messages(id)
        except DeepthinkError as error:
            if id == self.id:
                self._fail(error, retry)
        finally:
            del self.replies[id]
            if unsent and not replying.turn:
                self._give_back(id, unsent)
            self._show_busy()
            self.sidebar.refresh()
            if id == self.id and messages is not None:
                self.view.show_messages(messages)
            elif id == self.id and replying.turn:
                self._reload()
            replying.close()

    async def _warm_up(self) -> None:
        """The first call would otherwise wait seconds for its library. It meets any failure again."""
        with suppress(DeepthinkError):
            await self._engine.model.warm_up()

    def _give_back(self, id: str, draft: Draft) -> None:
        if id == self.id:
            self.view.composer.take(draft)
        else:
            self._drafts[id] = draft

    async def _create(self) -> str:
        setup = self.setup
        id = (await self._conversations.create(setup)).id
        self.replies[id] = self.replies.pop(NEW)
        self._setups.pop(NEW, None)
        self._setups[id] = setup
        if self.id == NEW:
            self.id = id
            self.sidebar.mark(id)
        return id

    async def _show_anew(self, id: str) -> None:
        self.sidebar.refresh()
        title = (await self._conversations.get(id)).title
        if id == self.id:
            self.view.head.show_title(title)
            self._reload()

    def _show_busy(self) -> None:
        self._kit.replying = self.replies.get(self.id)
        self.view.composer.set_busy(self.id in self.replies)
        self.asks.busy_changed.emit()
        self.running_changed.emit()

    def _set_up(self, changes: dict[str, Any]) -> None:
        self._setups[self.id] = self.setup = self.setup.model_copy(update=changes)
        self._show_setup()
        if self.id:
            self._change(partial(self._conversations.set_up, self.id, self.setup))
            if "preset" in changes:
                self.sidebar.refresh()

    def _show_setup(self) -> None:
        name, place = about_model(self._engine, self.setup.model)
        self.status_changed.emit(place)
        self.view.composer.show_setup(self.setup, name)
        self.view.options.show_setup(self.setup)

    def _edit(self, message: ChatMessage) -> None:
        async def edit() -> None:
            images, now = tuple(await self._conversations.images(message.id)), self.view.composer.draft
            self.view.composer.take(
                Draft(message.text, images, message, now.aside if now.instead_of else now)
            )
            self.view.composer.setFocus()

        self._change(edit)

    def _changing(self, work: Callable[..., Awaitable[object]], *arguments: object) -> None:
        """Do something to the open conversation, and show it anew."""

        async def change(id: str) -> None:
            await work(*arguments)
            await self._show_anew(id)

        self._change(partial(change, self.id))

    def _show_version(self, message: ChatMessage, version: int) -> None:
        self.view.thread_view.hold_still()
        self._changing(self._conversations.show_version, self.id, message, version)

    async def _export(self, id: str, path: Path) -> None:
        is_json = path.suffix.lower() == ".json"
        text = await exported(self._conversations, id, "json" if is_json else "markdown")
        await asyncio.to_thread(write_atomically, path, text)
        self.status_changed.emit(f"Exported to {path.name}")

    async def _delete(self, id: str) -> None:
        if (replying := self.replies.get(id)) and replying.task:
            replying.stop()
            await asyncio.wait([replying.task])
        await self._conversations.delete(id)
        if id == self.id:
            self.new()
        self._drafts.pop(id, None)
        self.sidebar.refresh()

    def _follow(self, url: QUrl) -> None:
        path = Path(url.toLocalFile())
        if url.isLocalFile() and path.suffix == ".md" and path.is_relative_to(self._engine.journal_folder):
            self.entry_asked.emit(path)
        else:
            open_outside(url)

    def _connect(self) -> None:
        asks, conversations = self.asks, self._conversations
        head, composer = self.view.head, self.view.composer
        self.sidebar.chosen.connect(self.open)
        self.sidebar.new_asked.connect(self.new)
        self.sidebar.memory.clicked.connect(self._show_memory)
        self.view.options.changed.connect(self._set_up)
        composer.presets.chosen.connect(lambda preset: self._set_up({"preset": preset}))
        composer.sent.connect(self._send)
        once = Qt.ConnectionType.SingleShotConnection
        composer.written.connect(lambda: self._tasks.start(self._warm_up()), once)
        head.renamed.connect(lambda title: self._changing(conversations.rename, self.id, title))
        head.export_asked.connect(lambda path: self._change(partial(self._export, self.id, path)))
        head.delete_asked.connect(lambda: self._change(partial(self._delete, self.id)))
        asks.edit.connect(self._edit)
        asks.retry.connect(self._retry)
        asks.resume.connect(self._resume)
        asks.version.connect(self._show_version)
        asks.rate.connect(lambda message, won: self._changing(conversations.rate, message, won))
        asks.send.connect(self._send)
        asks.follow.connect(self._follow)
        shortcut(self, "Ctrl+F", self.sidebar.search.setFocus)
