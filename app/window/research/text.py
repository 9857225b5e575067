"""A report's text in a reading column, where a marker is a link to its passage."""

from collections.abc import Iterator, Sequence
from html import escape

from PySide6.QtCore import QUrl, Signal
from PySide6.QtGui import QResizeEvent, QTextCursor
from PySide6.QtWidgets import QTextEdit

from deepthink.agent.researching.output.html import Html
from deepthink.agent.researching.output.layout import Grid, Heading, Items, Layout, Part, Passage, Reference
from deepthink.agent.researching.output.text import Marker
from deepthink.app.window.theme import tokens
from deepthink.app.window.widgets.basics import READING_WIDTH, highlight
from deepthink.app.window.widgets.prose import CITATION, Prose, open_outside

_IN_CONTEXT = "in context"


class ReportText(Prose):
    """Tab goes from link to link and Enter follows one. `cited` carries the `Quote`s of a marker."""

    cited = Signal(object)

    def __init__(self) -> None:
        super().__init__("The report")
        self._layout: Layout | None = None
        self._marked = ""
        self.anchorClicked.connect(self._follow)

    def show_layout(self, layout: Layout) -> None:
        self._layout, position = layout, self.verticalScrollBar().value()
        self._show_again()
        self.verticalScrollBar().setValue(position)

    def links(self) -> Iterator[tuple[str, QTextCursor]]:
        """The target of each link, and a cursor that selects it."""
        block = self.document().begin()
        while block.isValid():
            for part in block.textFormats():
                if target := part.format.anchorHref():
                    cursor = QTextCursor(block)
                    cursor.setPosition(block.position() + part.start)
                    cursor.setPosition(cursor.position() + part.length, QTextCursor.MoveMode.KeepAnchor)
                    yield target, cursor
            block = block.next()

    def mark(self, target: str) -> None:
        """Highlight the links that lead there, and no others."""
        self._marked, marks = target, []
        for cursor in (cursor for each, cursor in self.links() if each == target) if target else ():
            marks.append(mark := QTextEdit.ExtraSelection())
            mark.cursor = cursor
            mark.format.setBackground(highlight())
        self.setExtraSelections(marks)

    def resizeEvent(self, event: QResizeEvent) -> None:
        side = max(24, (self.width() - READING_WIDTH) // 2)
        if side != self.viewportMargins().left():
            self.setViewportMargins(side, 0, side - 10, 0)
        super().resizeEvent(event)

    def _show_again(self) -> None:
        if self._layout:
            self.show_html(_QtHtml(self._layout).body())
            self.mark(self._marked)

    def _follow(self, url: QUrl) -> None:
        if url.scheme() == CITATION and self._layout:
            self.mark(url.toString())
            self.cited.emit([self._layout.quotes[int(number) - 1] for number in url.path().split(",")])
        else:
            open_outside(url)


class _QtHtml(Html):
    """Qt knows little CSS, and does not size a heading."""

    def body(self) -> str:
        layout = self._layout
        top = f'<p style="font-size: 8px">&nbsp;</p><p class="h1">{escape(layout.title)}</p>'
        return (
            top
            + _small(escape(layout.byline), 16)
            + "".join(map(self.part, layout.parts()))
            + "<p>&nbsp;</p>"
        )

    def part(self, part: Part) -> str:
        match part:
            case Heading():
                return f'<p class="h2">{escape(part.text)}</p>'
            case Passage(aside=True):
                return f'<p style="color: {tokens().muted}">{self.line(part.line)}</p>'
            case Items(warning=True):
                style = f"color: {tokens().warning}; font-size: 13px"
                return super().part(part).replace("<ul", f'<ul style="{style}"', 1)
        return super().part(part)

    def grid(self, grid: Grid) -> str:
        return super().grid(grid).replace("<table>", '<table width="100%">', 1)

    def reference(self, reference: Reference) -> str:
        head = f'<p style="margin-bottom: 6px">[{reference.source.id}] {self.line(reference.line)}</p>'
        quotes = (
            f'<p style="font-size: 13px; margin: 0 0 6px 24px">{escape(quote.text)} '
            f"{_citation(f'({quote.place or _IN_CONTEXT})', [quote.number])}</p>"
            for quote in reference.quotes
        )
        return head + "".join(quotes) + _small(escape(reference.credibility), 16, left=24)

    def marker(self, marker: Marker) -> str:
        return _citation(marker.text, marker.quotes)


def _citation(text: str, quotes: Sequence[int]) -> str:
    target = f"{CITATION}:{','.join(map(str, quotes))}"
    return f'<a class="marker" href="{target}">{escape(text).replace(" ", "&nbsp;")}</a>'


def _small(html: str, below: int, left: int = 0) -> str:
    return f'<p style="font-size: 12px; color: {tokens().muted}; margin: 0 0 {below}px {left}px">{html}</p>'
