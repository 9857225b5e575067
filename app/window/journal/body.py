"""An entry's text as a column of prose, cards of discoveries and open questions."""

import asyncio
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSizeF, Qt, QUrl, Signal
from PySide6.QtWidgets import QBoxLayout, QLayout, QTextEdit, QWidget

from deepthink.agent.journal import parts
from deepthink.agent.journal.draft import Cited
from deepthink.agent.journal.entry import Listing
from deepthink.agent.journal.hits import Opened
from deepthink.agent.journal.parts import Find, Question
from deepthink.agent.journal.trail import Stop
from deepthink.app.window.journal.wording import kind_name
from deepthink.app.window.widgets.basics import button, column, frame, highlight, label, row
from deepthink.app.window.widgets.finds import FindCard
from deepthink.app.window.widgets.icons import icon_button
from deepthink.app.window.widgets.prose import InlineProse, html_pieces

# What is text here is HTML.
Part = str | Find | Question

_MOST_PARTS, _MOST_MARKS = 1500, 100
_LONGEST_TEXT, _LONGEST_BLOCK = 2_000_000, 100_000
_PICTURE = re.compile(r"data:image/\w+;base64,[\w+/=]*")
_SLICE_SECONDS = 0.004
_TOO_LONG = "<p><i>This entry is too long to show whole; open its file for the rest.</i></p>"


@dataclass(frozen=True)
class Entry:
    """`source` is all that its parts were made from."""

    listing: Listing
    byline: str
    body: list[Part]
    trail: list[Stop]
    cited: dict[int, Cited]
    source: object

    @classmethod
    def of(cls, opened: Opened, earlier: "Entry | None" = None) -> "Entry":
        """Slow for a long text, unless an `earlier` one has the same; so call it on a thread."""
        listing, day = opened.listing, opened.listing.created
        text = f"{opened.text}\n\n{opened.notes}" if listing.kind == "note" else opened.text
        source = text, listing.path, day.date(), opened.cited
        if earlier and earlier.source == source:
            return replace(earlier, listing=listing)
        shown = text if _length(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT]
        split = parts.parts_of(shown, listing.path.parent, opened.cited, opened.questions)
        cited = {part.number: part.cited for part in split.body if isinstance(part, Find)} | opened.cited
        body: list[Part] = []
        for part in split.body:
            body += map(_cut, html_pieces(part.markdown, cited)) if isinstance(part, parts.Prose) else [part]
        if len(body) > _MOST_PARTS or shown != text:
            body[_MOST_PARTS:] = [_TOO_LONG]
        byline = split.byline or f"{kind_name(listing.kind)} · {day.day} {day:%B} {day.year}"
        return cls(listing, byline, body, split.trail, cited, source)


def _cut(html: str) -> str:
    """One huge paragraph or table would be laid out in one go."""
    if _length(html) <= _LONGEST_BLOCK:
        return html
    return re.sub(r"<[^>]*\Z", "", html[:_LONGEST_BLOCK]) + _TOO_LONG


def _length(text: str) -> int:
    """A saved chat has its pictures inside it, and they are not laid out as text."""
    return len(_PICTURE.sub("", text))


class Body(QWidget):
    card_chosen = Signal(int)
    link_clicked = Signal(QUrl)
    topic_asked = Signal(str)
    research_asked = Signal(str)
    question_ticked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.cards: dict[int, FindCard] = {}
        self.passages: list[Passage] = []
        self._chosen: int | None = None
        self._column = column(gap=0)
        self.setLayout(self._column)

    async def fill(self, body: Sequence[Part], folder: Path | None) -> None:
        """A few parts at a time, so that a long entry never holds up the window."""
        due = time.monotonic() + _SLICE_SECONDS
        for part in body:
            widget = self._widget_for(part, folder)
            self._column.addWidget(widget)
            widget.show()
            if time.monotonic() > due:
                await asyncio.sleep(0.001)
                due = time.monotonic() + _SLICE_SECONDS

    def select(self, number: int | None) -> None:
        """Its card may not have been built yet, and is then selected when it is."""
        self._chosen = number
        for each, card in self.cards.items():
            if card.selected != (each == number):
                card.select(each == number)

    def _widget_for(self, part: Part, folder: Path | None) -> QWidget:
        if isinstance(part, str):
            self.passages.append(passage := Passage(part, folder, is_first=not self._column.count()))
            passage.anchorClicked.connect(self.link_clicked)
            return passage
        if isinstance(part, Question):
            return self._question(part.text)
        card = FindCard(part.note, part.quote, part.source, part.number)
        card.setCursor(Qt.CursorShape.PointingHandCursor)
        card.chosen.connect(partial(self.card_chosen.emit, part.number))
        card.select(part.number == self._chosen)
        self.cards[part.number] = card
        return frame(column(card, margins=(0, 0, 0, 12)))

    def _question(self, text: str) -> QWidget:
        explore = button("Explore", partial(self.topic_asked.emit, text))
        research = button("Research", partial(self.research_asked.emit, text))
        tick = icon_button("check", "Mark as answered", partial(self.question_ticked.emit, text))
        for each in (explore, research, tick):
            each.setAccessibleName(f"{each.text()}: {text}")
        return _Question(text, row(explore, research, tick, None))


class _Question(QWidget):
    """Its buttons go under it where the column is narrow."""

    def __init__(self, text: str, buttons: QLayout) -> None:
        super().__init__()
        self._line = row(label(text, wrap=True), frame(buttons), margins=(0, 2, 0, 8))
        self._line.setStretch(0, 1)
        self.setLayout(self._line)

    def resizeEvent(self, _event: object) -> None:
        way = QBoxLayout.Direction
        self._line.setDirection(way.TopToBottom if self.width() < 440 else way.LeftToRight)


class Passage(InlineProse):
    """As high as its text, since the column does the scrolling."""

    def __init__(self, html: str, folder: Path | None, *, is_first: bool) -> None:
        super().__init__("Text of the entry", folder)
        # Qt leaves out the margins above a document's first block and below its last.
        self._above = 12 if html.startswith('<p class="h') and not is_first else 0
        self.setViewportMargins(0, self._above, 0, 0)
        if "<a " not in html:
            self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self.show_html(html)

    def mark(self, words: Sequence[str]) -> int | None:
        """Highlight them, and give how far down the first is."""
        marks, tops = list[QTextEdit.ExtraSelection](), list[int]()
        for word in words:
            found = self.document().find(word)
            while not found.isNull() and len(marks) < _MOST_MARKS:
                marks.append(mark := QTextEdit.ExtraSelection())
                tops.append(self.cursorRect(found).top())
                mark.cursor = found
                mark.format.setBackground(highlight())
                found = self.document().find(word, found)
        self.setExtraSelections(marks)
        return min(tops, default=None)

    def _fit(self, size: QSizeF) -> None:
        self.setFixedHeight(round(size.height()) + self._above + 8)
