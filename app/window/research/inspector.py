"""The column beside a report: the stored passage behind a marker, and how credible its source is."""

import asyncio
from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from deepthink.agent.researching.output.layout import Quote
from deepthink.agent.researching.report import Report
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.basics import Line, button, column, label, row, say, styled
from deepthink.app.window.widgets.icons import icon_button
from deepthink.app.window.widgets.passage import PassageView
from deepthink.engine.errors import StorageError
from deepthink.engine.evidence.archive import Archive
from deepthink.engine.text import shorten

_FOUND = "✓ Quote found in the stored text"
_GONE = "The stored text is gone, so only the quote is shown."


class Inspector(QFrame):
    close_asked = Signal()

    def __init__(self, report: Report, archive: Archive, tasks: Tasks) -> None:
        super().__init__()
        self.heading, self.passage = Line("heading"), PassageView()
        self.other = button("", self._turn, "link")
        self.proof = label(look="success", wrap=True)
        self.score, self.reasons = label(look="heading"), label(look="caption", wrap=True)
        self.shut = icon_button("close", "Close the passage (Esc)", self.close_asked.emit)
        self._report, self._archive, self._tasks = report, archive, tasks
        self._quotes: Sequence[Quote] = ()
        self._index = 0
        self._loading: asyncio.Task[None] | None = None
        top = row(self.heading, None, self.other, self.shut)
        layout = column(top, self.passage, self.proof, 4, self.score, self.reasons, margins=(16, 12, 16, 16))
        layout.setStretchFactor(self.passage, 1)
        styled(self, "inspector").setLayout(layout)

    def show_quotes(self, quotes: Sequence[Quote]) -> None:
        self._quotes, self._index = quotes, -1
        self._turn()

    def _turn(self) -> None:
        self._index = (self._index + 1) % len(self._quotes)
        self.other.setText(f"Quote {self._index + 1} of {len(self._quotes)} ›")
        self.other.setVisible(len(self._quotes) > 1)
        loading = self._load(self._quotes[self._index])
        self._loading = self._tasks.start(loading, replacing=self._loading, owner=self)

    async def _load(self, quote: Quote) -> None:
        evidence, source = quote.evidence, self._report.source(quote.evidence.source)
        problem = _GONE
        try:
            text, offset = await self._archive.around(evidence.span) or ("", 0)
        except StorageError as error:
            text, offset, problem = "", 0, str(error)
        start, end = evidence.span.start - offset, evidence.span.end - offset
        is_found = text[start:end] == evidence.quote
        if not is_found:
            text, start, end = evidence.quote, 0, len(evidence.quote)
        self.heading.setText(" · ".join(filter(None, (f"Source [{source.id}]", quote.place))))
        self.passage.show_passage(text, start, end, source.title, quote.link)
        say(styled(self.proof, "success" if is_found else "warning"), _FOUND if is_found else problem)
        self.score.setText(f"Credibility {source.credibility} of 100")
        say(self.reasons, shorten("\n".join(source.reasons), 500))
