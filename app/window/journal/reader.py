"""One entry in a reading column. It is built a few parts at a time, so that a long one never stalls."""

import asyncio
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSizeF, Qt, QUrl, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QWidget

from deepthink.agent.journal import parts
from deepthink.agent.journal.entry import Listing
from deepthink.agent.journal.parts import Find, Question
from deepthink.agent.journal.trail import Stop
from deepthink.app.window.widgets.basics import (
    button,
    centred,
    column,
    frame,
    label,
    row,
    scrolling,
    shortcut,
)
from deepthink.app.window.widgets.finds import FindCard
from deepthink.app.window.widgets.prose import CITATION, Prose, html_pieces, open_outside

_MOST_PARTS = 1500
_SLICE_SECONDS = 0.004
_TOO_LONG = "<p><i>This entry is too long to show whole; open its file for the rest.</i></p>"


@dataclass(frozen=True)
class Entry:
    """What is text in `body` is HTML."""

    listing: Listing
    byline: str
    body: list[str | Find | Question]
    trail: list[Stop]

    @classmethod
    def of(cls, listing: Listing, text: str) -> "Entry":
        """Slow for a long text, so call it on a thread."""
        split = parts.parts_of(text, listing.path.parent)
        cited = {part.number for part in split.body if isinstance(part, Find)}
        body: list[str | Find | Question] = []
        for part in split.body:
            body += html_pieces(part.markdown, cited) if isinstance(part, parts.Prose) else [part]
        if len(body) > _MOST_PARTS:
            body[_MOST_PARTS:] = [_TOO_LONG]
        day = listing.created
        return cls(listing, split.byline or f"{day.day} {day:%B} {day.year}", body, split.trail)


class Reader(QWidget):
    find_chosen = Signal(object)
    topic_asked = Signal(str)

    def __init__(self, entry: Entry) -> None:
        super().__init__()
        self.entry = entry
        self.cards: dict[int, FindCard] = {}
        self._finds = {part.number: part for part in entry.body if isinstance(part, Find)}
        self._chosen = next(iter(self._finds), 0)
        self.title = label(entry.listing.title[:500], "title", wrap=True)
        self._column = column(self.title, label(entry.byline, "caption", wrap=True), 16, None, gap=0)
        self.area = scrolling(centred(self._column, margins=(32, 28, 32, 32)))
        self.area.setAccessibleName("Entry")
        self.area.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        # A bar that came and went would have every part measured at two widths.
        self.area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setLayout(column(self.area))
        self._place_left = 0
        shortcut(self, "Alt+Left", lambda: self.area.verticalScrollBar().setValue(self._place_left))

    async def fill(self) -> None:
        self.choose(self._chosen)
        due = time.monotonic() + _SLICE_SECONDS
        for part in self.entry.body:
            widget = self._widget_for(part)
            self._column.insertWidget(self._column.count() - 1, widget)
            widget.show()
            if time.monotonic() > due:
                await asyncio.sleep(0.001)
                due = time.monotonic() + _SLICE_SECONDS

    def choose(self, number: int) -> None:
        """Its card may not have been built yet, and is then selected when it is."""
        self._chosen = number
        for each, card in self.cards.items():
            if card.selected != (each == number):
                card.select(each == number)
        if number in self.cards:
            self.area.ensureWidgetVisible(self.cards[number], 0, 12)
        if number in self._finds:
            self.find_chosen.emit(self._finds[number])

    def follow(self, url: QUrl) -> None:
        if url.scheme() == CITATION and url.path().isdecimal():
            self._place_left = self.area.verticalScrollBar().value()
            self.choose(int(url.path()))
        else:
            open_outside(QUrl.fromLocalFile(self.entry.listing.path).resolved(url))

    def _widget_for(self, part: str | Find | Question) -> QWidget:
        if isinstance(part, str):
            is_first = part is self.entry.body[0]
            passage = _Passage(part, self.entry.listing.path.parent, is_first=is_first)
            passage.anchorClicked.connect(self.follow)
            return passage
        if isinstance(part, Question):
            explore = button("Explore", partial(self.topic_asked.emit, part.text))
            explore.setAccessibleName(f"Explore: {part.text}")
            line = row(label(part.text, wrap=True), explore, gap=16, margins=(0, 4, 0, 4))
            line.setStretch(0, 1)
            return frame(line)
        card = FindCard(part.note, part.quote, part.source, part.number)
        card.setCursor(Qt.CursorShape.PointingHandCursor)
        card.chosen.connect(partial(self.choose, part.number))
        card.select(part.number == self._chosen)
        self.cards[part.number] = card
        return frame(column(card, margins=(0, 0, 0, 12)))


class _Passage(Prose):
    """As high as its text, since the column does the scrolling."""

    def __init__(self, html: str, folder: Path, *, is_first: bool) -> None:
        super().__init__("Text of the entry", folder)
        # Qt leaves out the margins above a document's first block and below its last.
        self._above = 12 if html.startswith('<p class="h') and not is_first else 0
        self.setViewportMargins(0, self._above, 0, 0)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        if "<a " not in html:
            self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self.show_html(html)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def _fit(self, size: QSizeF) -> None:
        self.setFixedHeight(round(size.height()) + self._above + 8)
