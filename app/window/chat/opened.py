"""Which conversation is open, and the drafts and setups of those that are not."""

import asyncio
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from deepthink.agent.chat.messages import Setup, with_defaults
from deepthink.app.window.chat.changes import Changes
from deepthink.app.window.chat.drafts import Draft, Drafts
from deepthink.app.window.chat.kit import Kit
from deepthink.app.window.chat.replying import Replying
from deepthink.app.window.chat.sidebar import ChatSidebar
from deepthink.app.window.chat.tray import with_picture
from deepthink.app.window.chat.view import View
from deepthink.app.window.state import WindowState

# The id of a conversation that has no message yet, and so is not stored.
NEW = ""
OPEN = "chat.open"
_NEW_SETUP = "chat.new_setup"


class Opened(QObject):
    setup_changed = Signal()
    # A reply has begun or ceased to wait for an approval.
    calls_changed = Signal()

    def __init__(self, kit: Kit, view: View, state: WindowState) -> None:
        super().__init__(view)
        self.id = NEW
        self.setup = with_defaults(
            Setup, {"preset": kit.engine.settings.chat.preset} | state.get(_NEW_SETUP, {})
        )
        self.replies: dict[str, Replying] = {}
        self.view = view
        self.sidebar = ChatSidebar(kit.conversations, kit.tasks, self.replies)
        self.changes = Changes(kit, view.failure)
        self._kit = kit
        self._state = state
        self._drafts = Drafts(state, kit.engine.home.data / "drafts")
        # Changes of setup are kept here too, since the list's copy may be older.
        self._setups: dict[str, Setup] = {NEW: self.setup} if state.get(_NEW_SETUP, {}) else {}
        self._loading: asyncio.Task[None] | None = None
        view.composer.take(self._drafts.get(NEW))
        view.composer.draft_changed.connect(lambda: self.keep(self.id, view.composer.draft))
        view.composer.tray.strayed.connect(self._keep_picture)

    def turn_to(self, id: str, setup: Setup) -> None:
        self.view.head.rest()
        if id != self.id:
            self.id, self.setup = id, self._setups.get(id, setup)
            self.view.composer.tray.conversation = id
            self.view.composer.take(self._drafts.get(id))
            self.view.failure.hide()
        self._state.set(OPEN, id)
        self.sidebar.mark(id)
        self.setup_changed.emit()
        self.show_busy()

    def set_up_afresh(self) -> None:
        """Of the new conversation, which must be open."""
        self._setups.pop(NEW, None)
        self._state.set(_NEW_SETUP, None)
        self.setup = Setup(preset=self._kit.engine.settings.chat.preset)
        self.setup_changed.emit()

    def follow_settings(self) -> None:
        if self.id == NEW and NEW not in self._setups:
            self.setup = Setup(preset=self._kit.engine.settings.chat.preset)

    def set_up(self, changes: dict[str, Any]) -> None:
        self._setups[self.id] = self.setup = self.setup.model_copy(update=changes)
        self.setup_changed.emit()
        self.hold_to_the_grant()
        if self.id:
            self.changes.make(partial(self._kit.conversations.set_up, self.id, self.setup))
            if not changes.keys().isdisjoint(("preset", "strategy", "agent")):
                self.sidebar.refresh()
        else:
            self._state.set(_NEW_SETUP, self.setup.model_dump(mode="json"))

    def keep(self, id: str, draft: Draft) -> None:
        if self._drafts.keep(id, draft):
            self.changes.make(self._drafts.write_attachments)

    async def create(self) -> str:
        """Store the new conversation, whose first reply is under way."""
        setup = self.setup
        id = (await self._kit.conversations.create(setup)).id
        self.replies[id] = self.replies.pop(NEW)
        self._setups.pop(NEW, None)
        self._state.set(_NEW_SETUP, None)
        self._setups[id] = setup
        if self.id == NEW:
            self.id = self.view.composer.tray.conversation = id
            self.keep(id, self.view.composer.draft)
            self.keep(NEW, Draft())
            self._state.set(OPEN, id)
            self.sidebar.mark(id)
        return id

    def give_back(self, id: str, draft: Draft) -> None:
        draft = draft.back_beside(self._drafts.get(id))
        if id == self.id:
            self.view.composer.take(draft)
        else:
            self.keep(id, draft)

    def reload(self, at: int | None = None) -> None:
        load = partial(self._load, self.id, at)
        self._loading = self._kit.tasks.start(self.changes.guarded(load), replacing=self._loading)

    async def show_anew(self, id: str) -> None:
        self.sidebar.refresh()
        title = (await self._kit.conversations.get(id)).title
        if id == self.id:
            self.view.head.show_title(title)
            self.reload()

    def show_busy(self) -> None:
        self._kit.replying = self.replies.get(self.id)
        self.view.composer.set_busy(self.id in self.replies)
        self._kit.asks.busy_changed.emit()

    def show_calls(self) -> None:
        self.sidebar.refresh()
        self.calls_changed.emit()

    def hold_to_the_grant(self) -> None:
        """The agent works with what it had at its start, so taking anything back stops it."""
        if not ((replying := self.replies.get(self.id)) and (had := replying.grant)):
            return
        has = self.setup.grant
        lost_network = has.network is False and had.network is not False
        if not self.setup.agent or lost_network or not set(had.folders) <= set(has.folders):
            replying.stop()

    def _keep_picture(self, id: str, url: str) -> None:
        draft = self._drafts.get(id)
        self.keep(id, replace(draft, images=with_picture(draft.images, url)))

    async def _load(self, id: str, at: int | None = None) -> None:
        conversations = self._kit.conversations
        messages = await conversations.messages(id)
        if at and id not in self.replies and all(each.id != at for each in messages):
            await conversations.show(id, at)
            messages = await conversations.messages(id)
        if id == self.id:
            self.view.show_messages(messages, at)
