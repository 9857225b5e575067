"""What every message in the column has, and the row for the user's."""

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QWidget

from deepthink.agent.chat.messages import ChatMessage
from deepthink.app.window.chat.files import chip
from deepthink.app.window.chat.kit import Kit
from deepthink.app.window.chat.pictures import Tile
from deepthink.app.window.theme import READING, font
from deepthink.app.window.widgets.basics import column, frame, label, refill, row
from deepthink.app.window.widgets.icons import CopyButton, IconButton, icon_button
from deepthink.engine.errors import DeepthinkError
from deepthink.engine.text import shorten

if TYPE_CHECKING:
    from deepthink.app.window.chat.search.card import SearchCard
    from deepthink.app.window.chat.underway import Underway

_WIDEST_BUBBLE = 500
# More would be slow to lay out, and is mostly a pasted document. Copy and Edit have it all.
_LONGEST_SHOWN = 20_000


class Row(QWidget):
    def __init__(self, message: ChatMessage, kit: Kit) -> None:
        super().__init__()
        self.message = message
        self.copy = CopyButton("Copy", lambda: self.message.text)
        self.versions: list[IconButton] = []
        self.live: Underway | None = None
        self._kit = kit
        self._is_last = False
        # What would start a second reply, or hide the one that is being made.
        self._when_idle: list[QWidget] = []
        kit.asks.busy_changed.connect(self._show_busy)

    @property
    def search(self) -> "SearchCard | None":
        return None

    def take(self, message: ChatMessage, *, is_last: bool) -> None:
        """The same message, as it now stands."""
        self.message, self._is_last = message, is_last
        self._show_busy()

    def heightForWidth(self, width: int) -> int:
        """Qt gives -1 while nothing that wraps is showing."""
        height = super().heightForWidth(width)
        return self.sizeHint().height() if height < 0 else height

    def _show_busy(self) -> None:
        for each in self._when_idle:
            each.setEnabled(self._kit.replying is None)

    def _version_switch(self) -> list[QWidget]:
        version, versions = self.message.version, self.message.versions
        if versions == 1:
            return []
        for name, other in (("previous", version - 1), ("next", version + 1)):
            ask = partial(self._kit.asks.version.emit, self.message, other)
            self.versions.append(icon_button(name, f"{name.title()} version", ask))
            self.versions[-1].setEnabled(1 <= other <= versions)
        self._when_idle.append(
            switch := frame(
                row(self.versions[0], label(f"{version}/{versions}", "caption"), self.versions[1], gap=0)
            )
        )
        return [switch]


class Said(Row):
    """The user's words are shown as they were typed."""

    def __init__(self, message: ChatMessage, kit: Kit) -> None:
        super().__init__(message, kit)
        self.text = kit.text("Your message")
        self.edit = icon_button("edit", "Edit", lambda: kit.asks.edit.emit(self.message))
        self.tiles: list[Tile] = []
        self._pictures = row()
        self._when_idle.append(self.edit)
        self.text.show_plain(shorten(message.text.strip("\n"), _LONGEST_SHOWN))
        metrics, lines = QFontMetrics(font(READING)), message.text[:1000].expandtabs(8).splitlines() or [""]
        bubble = frame(column(self.text, margins=(14, 9, 12, 7)), "said")
        bubble.setFixedWidth(min(_WIDEST_BUBBLE, max(map(metrics.horizontalAdvance, lines)) + 30))
        buttons = row(None, *self._version_switch(), self.copy, self.edit, gap=0)
        self.setLayout(whole := column(row(None, bubble), buttons, gap=2, margins=(0, 16, 0, 0)))
        if not message.text.strip():
            bubble.hide()
        for name in reversed(message.documents):
            whole.insertLayout(0, row(None, chip(name), margins=(0, 0, 0, 2)))
        if message.images:
            whole.insertLayout(0, row(None, self._pictures, margins=(0, 0, 0, 4)))
            self._pictures.addStrut(self._tile_side)
            kit.tasks.start(self._load_pictures(), owner=self)

    @property
    def _tile_side(self) -> int:
        return min(140, _WIDEST_BUBBLE // self.message.images - 8)

    async def _load_pictures(self) -> None:
        with suppress(DeepthinkError):
            urls = await self._kit.conversations.images(self.message.id)
            self.tiles = [Tile(url, self._tile_side, self._kit.tasks) for url in urls]
            refill(self._pictures, self.tiles)
