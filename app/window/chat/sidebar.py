"""The saved conversations, with the ways to the notebooks and the memory."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from deepthink.agent.chat.conversations import Conversations
from deepthink.agent.chat.messages import Conversation
from deepthink.app.window.chat.replying import Replying
from deepthink.app.window.chat.wording import way_of
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.icons import quiet_button
from deepthink.app.window.widgets.sidebar import Names, Sidebar

_NAMES = Names("Conversations", "New conversation", "Conversations are saved here.")


class ChatSidebar(Sidebar[Conversation]):
    """`replying` holds the replies under way, by the id of their conversation."""

    def __init__(self, conversations: Conversations, tasks: Tasks, replying: Mapping[str, Replying]) -> None:
        self.notebooks, self.memory = quiet_button("notebook", "Notebooks"), quiet_button("memory", "Memory")
        super().__init__(tasks, _NAMES, self.notebooks, self.memory)
        self._conversations = conversations
        self._replying = replying
        self.notebooks.setToolTip("The reasoning modes, and what was worked out in them")
        self.memory.setToolTip("What is remembered from one conversation to the next")

    async def _find(self, words: str) -> Sequence[Conversation]:
        return await (self._conversations.search(words) if words else self._conversations.all())

    def _id_of(self, item: Conversation) -> str:
        return item.id

    def _time_of(self, item: Conversation) -> datetime:
        return item.updated

    def _describe(self, item: Conversation) -> tuple[str, str]:
        replying = self._replying.get(item.id)
        doing = replying and ("Needs your approval" if replying.approval else "Replying…")
        return (
            item.title,
            item.snippet or doing or f"{item.updated.astimezone():%H:%M} · {way_of(item.setup)}",
        )
