"""A page as it was seen: beside the entry, or as large as the pane allows."""

import asyncio
from collections.abc import Awaitable, Callable

from PySide6.QtCore import QUrl, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QBoxLayout, QStackedWidget, QWidget

from deepthink.agent.journal.evidence import Seen
from deepthink.app.window.journal.picture import Picture, decoded
from deepthink.app.window.journal.view import View
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.theme import READING, font
from deepthink.app.window.widgets.basics import (
    READING_WIDTH,
    Line,
    button,
    column,
    label,
    row,
    say,
    styled,
    tip,
)
from deepthink.app.window.widgets.finds import FOUND
from deepthink.app.window.widgets.passage import PassageView
from deepthink.app.window.widgets.prose import may_open
from deepthink.app.window.widgets.switch import Switch
from deepthink.engine.errors import DeepthinkError
from deepthink.engine.web.routes import page_address

Look = Callable[[], Awaitable[Seen | None]]

_LACKS = {
    "passage": "Only this passage is left. The rest of the page was dropped to keep to the storage cap.",
    "quote": "The page is not stored. This is only the quote in the entry's file, which cannot be checked.",
}
_NOT_STORED = "This page is no longer stored."


class Source(QWidget):
    """`enlarge_asked` carries what to show first: "picture" or "text"."""

    enlarge_asked = Signal(str)
    link_asked = Signal(QUrl)

    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self.seen: Seen | None = None
        self.heading, self.title = label(look="heading", wrap=True), Line("caption")
        self.picture, self.passage = Picture(is_thumbnail=True), PassageView(is_paged=False)
        self.proof = label(wrap=True)
        self.enlarge = button("Read the page", lambda: self.enlarge_asked.emit("text"))
        self.open_line = button("Open at this line", lambda: self.link_asked.emit(self._link))
        self._tasks = tasks
        self._link = QUrl()
        self._loading: asyncio.Task[None] | None = None
        self._buttons = row(self.enlarge, self.open_line)
        self.picture.clicked.connect(lambda: self.enlarge_asked.emit("picture"))
        self.passage.head.hide()
        words = column(self.heading, self.title, gap=2)
        self.setLayout(column(words, self.picture, self.passage, self.proof, self._buttons))
        self.hide()

    def look_at(self, heading: str, look: Look, *, is_quote: bool = True) -> None:
        self._loading = self._tasks.start(self._load(heading, look, is_quote), replacing=self._loading)

    def clear(self) -> None:
        if self._loading:
            self._loading.cancel()
        self.seen = None
        self.hide()

    def resizeEvent(self, _event: object) -> None:
        way = QBoxLayout.Direction
        self._buttons.setDirection(way.TopToBottom if self.width() < 260 else way.LeftToRight)

    async def _load(self, heading: str, look: Look, is_quote: bool) -> None:
        try:
            seen, lack = await look(), _NOT_STORED
        except DeepthinkError as error:
            seen, lack = None, str(error)
        image = await decoded(seen.picture if seen else None)
        self.seen, lack = seen, _LACKS.get(seen.extent, "") if seen else lack
        self.heading.setText(heading)
        say(styled(self.proof, "warning" if lack else "success"), lack or f"✓ {FOUND}" * is_quote)
        self.picture.show_image(image)
        self.picture.setVisible(not image.isNull())
        for part in (self.title, self.passage, self.enlarge, self.open_line):
            part.setVisible(seen is not None)
        if seen:
            self._show(seen, is_quote)
        self.show()

    def _show(self, seen: Seen, is_quote: bool) -> None:
        self._link = QUrl(seen.link)
        self.title.setText(" ".join(seen.title[:300].split()))
        self.title.setToolTip(tip(seen.title))
        self.passage.setFixedHeight(260 if self.picture.image.isNull() and seen.extent != "quote" else 140)
        self.passage.show_passage(seen.text, seen.start, seen.end, seen.title, seen.link)
        self.enlarge.setVisible(seen.extent == "page")
        self.open_line.setText(
            "Open at this line" if is_quote and self._link.hasFragment() else "Open the original"
        )
        self.open_line.setEnabled(may_open(self._link))
        self.open_line.setToolTip(tip(page_address(seen.link)))


class Page(View):
    def __init__(self) -> None:
        self.picture, self.passage = Picture(), PassageView()
        self.switch = Switch({"text": "Text", "picture": "Picture"}, "text")
        self._sides = QStackedWidget()
        super().__init__(column(self._sides), self.switch)
        self._sides.addWidget(self.passage)
        self._sides.addWidget(self.picture)
        self.passage.title.hide()
        self.passage.text.setFont(font(READING))
        self.passage.setMaximumWidth(READING_WIDTH)
        self.switch.chosen.connect(self._turn)

    def show_seen(self, seen: Seen, image: QImage, side: str) -> None:
        when = seen.read.astimezone() if seen.read else None
        read = f"As it was read on {when.day} {when:%B %Y at %H:%M}." if when else "As it was read."
        self.name(seen.title, _LACKS.get(seen.extent, read))
        self.passage.show_passage(seen.text, seen.start, seen.end, seen.title, seen.link)
        self.picture.show_image(image)
        self.switch.setVisible(not image.isNull())
        self._turn(side)

    def _turn(self, side: str) -> None:
        self.switch.select(side)
        self._sides.setCurrentWidget(self.picture if side == "picture" else self.passage)
        self.setFocusProxy(self.back if side == "picture" else self.passage)
