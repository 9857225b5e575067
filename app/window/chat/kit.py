"""What joins the rows of a conversation to their pane."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from PySide6.QtCore import QObject, QUrl, Signal

from deepthink.agent.chat.conversations import Conversations
from deepthink.app.window.chat.replying import Replying
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.theme import READING
from deepthink.app.window.widgets.typesetting import Typesetter
from deepthink.engine.core import Deepthink

if TYPE_CHECKING:
    from deepthink.app.window.widgets.markdown import Markdown


class Asks(QObject):
    """What the rows ask of the pane. Most carry the message."""

    edit = Signal(object)
    retry = Signal(object)
    resume = Signal(object)
    version = Signal(object, int)
    rate = Signal(object, object)
    send = Signal(str)
    follow = Signal(QUrl)
    pane = Signal(str)
    # With fields of the conversation's `Setup`.
    set_up = Signal(object)
    notebook = Signal(str)
    unfolded = Signal()
    # With a widget that has unfolded, and how much of it from its top should be in view.
    revealed = Signal(object, int)
    # An undo may have taken other replies' changes out of reach, or put them within it.
    files_changed = Signal()
    # Whether the conversation that is shown has a reply under way has changed.
    busy_changed = Signal()


@dataclass
class Kit:
    """What every row needs. `replying` is the reply under way in the conversation that is shown."""

    engine: Deepthink
    conversations: Conversations
    typesetter: Typesetter
    tasks: Tasks
    asks: Asks
    replying: Replying | None = None

    def text(self, name: str, size: int = READING, tone: Literal["text", "muted"] = "text") -> "Markdown":
        from deepthink.app.window.widgets.markdown import Markdown

        made = Markdown(name, self.typesetter, self.tasks, size=size, tone=tone)
        made.anchorClicked.connect(self.asks.follow)
        return made
