"""Starting a reply in the open conversation, and seeing it to its end."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from deepthink.agent.chat.messages import ChatMessage
from deepthink.agent.chat.searching import budget_of, estimated
from deepthink.agent.chat.turn import Turn
from deepthink.app.window.chat.drafts import Draft
from deepthink.app.window.chat.kit import Kit
from deepthink.app.window.chat.opened import Opened
from deepthink.app.window.chat.replying import Replying
from deepthink.app.window.explore.pane import ExplorePane
from deepthink.app.window.widgets.focus import focus_if_shown
from deepthink.engine.core import Deepthink
from deepthink.engine.documents.attachments import Attachment
from deepthink.engine.errors import DeepthinkError

# From the id of a conversation, and the `outings` and `report` of its turn.
Begin = Callable[..., Awaitable[Turn]]


class Sender:
    def __init__(self, engine: Deepthink, kit: Kit, opened: Opened, explore: ExplorePane) -> None:
        self._engine = engine
        self._kit = kit
        self._opened = opened
        self._view = opened.view
        self._explore = explore
        self._planning: asyncio.Task[None] | None = None
        # A plan holds only for the message and the setup that it was made for.
        for changed in (
            opened.setup_changed,
            self._view.composer.box.textChanged,
            self._view.composer.tray.changed,
        ):
            changed.connect(self.drop_plan)

    def send(self, text: str | None = None) -> None:
        """What is in the composer, or else this text."""
        draft = self._view.composer.draft if text is None else Draft(text)
        self._agree(partial(self._send, text), draft.text, _attachments(draft), draft.instead_of)

    def retry(self, message: ChatMessage) -> None:
        self._agree(partial(self._retry, message), None, (), message.id)

    def drop_plan(self) -> None:
        if self._planning:
            self._planning.cancel()
        self._view.plan.drop()

    def _agree(
        self,
        go: Callable[[], object],
        text: str | None,
        attached: Sequence[Attachment],
        instead_of: int | None,
    ) -> None:
        """A search begins only once the user has seen what it takes. The draft stays until then."""
        opened, setup = self._opened, self._opened.setup

        async def plan() -> None:
            from deepthink.app.window.chat.search.refusals import in_the_forms_words

            try:
                estimate = await estimated(self._engine, opened.id, setup, text, attached, instead_of)
            except DeepthinkError as error:
                self._view.plan.refuse(in_the_forms_words(str(error)))
                return
            if estimate is None:
                self._planning = None
                go()
            else:
                self._view.composer.options.setChecked(False)
                self._view.plan.ask(
                    f"{str(setup.strategy).title()}: start this search?", estimate.sentence, go
                )

        if opened.id in opened.replies:
            return
        if setup.searches:
            self._planning = self._kit.tasks.start(plan(), replacing=self._planning)
        else:
            go()

    def _send(self, text: str | None) -> None:
        composer = self._view.composer
        draft = composer.draft if text is None else Draft(text)
        if text is None:
            composer.take(draft.aside or Draft())
        begin = partial(
            Turn.sending,
            self._engine,
            text=draft.text,
            images=draft.images,
            attachments=_attachments(draft),
            instead_of=draft.instead_of,
        )
        self._view.thread_view.follow()
        self._reply(begin, partial(self.send, text), unsent=draft if text is None else None)

    def _retry(self, message: ChatMessage) -> None:
        self._view.thread_view.follow()
        self._reply(partial(Turn.retrying, self._engine, message=message), partial(self.retry, message))

    def resume(self, message: ChatMessage) -> None:
        setup = self._opened.setup
        changes = budget_of(setup) if setup.searches else None

        def begin(_id: str, **front_end: Any) -> Awaitable[Turn]:
            return Turn.resuming(self._engine, message.run or "", changes, **front_end)

        self._reply(begin, partial(self.retry, message))

    async def warm_up(self) -> None:
        """The first call would otherwise wait seconds for its library. It meets any failure again."""
        with suppress(DeepthinkError):
            await self._engine.model.warm_up()

    def _reply(self, begin: Begin, retry: Callable[[], object], unsent: Draft | None = None) -> None:
        opened = self._opened
        if opened.id not in opened.replies:
            opened.replies[opened.id] = replying = Replying(self._explore)
            replying.task = self._kit.tasks.start(self._make_reply(opened.id, replying, begin, retry, unsent))
            replying.called.connect(opened.show_calls)
            self._view.plan.drop()
            self._view.failure.hide()
            focus_if_shown(self._view.composer)
            opened.show_busy()

    async def _make_reply(
        self, id: str, replying: Replying, begin: Begin, retry: Callable[[], object], unsent: Draft | None
    ) -> None:
        opened, messages = self._opened, None
        try:
            id = id or await opened.create()
            replying.follow(turn := await begin(id, outings=replying, report=replying.report))
            opened.hold_to_the_grant()
            self._kit.tasks.start(opened.changes.guarded(partial(opened.show_anew, id)))
            # The reply is stored with what went wrong, and says so itself.
            with suppress(DeepthinkError):
                await turn.go()
            messages = await self._kit.conversations.messages(id)
        except DeepthinkError as error:
            if id != opened.id:
                raise
            opened.changes.fail(error, retry)
        finally:
            del opened.replies[id]
            if unsent and not replying.turn:
                opened.give_back(id, unsent)
            opened.show_busy()
            opened.show_calls()
            if id == opened.id and messages is not None:
                self._view.show_messages(messages)
            elif id == opened.id and replying.turn:
                opened.reload()
            replying.close()


def _attachments(draft: Draft) -> list[Attachment]:
    return [file.attachment for file in draft.files if file.attachment]
