"""A question to the journal, and its answer with the quotes that it rests on."""

from collections.abc import Mapping
from functools import partial
from html import escape
from pathlib import Path

from PySide6.QtCore import QUrl, Signal

from deepthink.agent.recall.asking import ask_journal
from deepthink.agent.recall.record import RecallResult
from deepthink.agent.researching.report import Evidence
from deepthink.app.window.journal.body import Passage
from deepthink.app.window.journal.job import Job
from deepthink.app.window.journal.view import View
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.basics import (
    Link,
    button,
    column,
    frame,
    label,
    refill,
    row,
    say,
    scrolling,
)
from deepthink.app.window.widgets.finds import FindCard
from deepthink.app.window.widgets.prose import citation_link
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import DeepthinkError
from deepthink.engine.evidence.archive import Span
from deepthink.engine.progress import Report


class Answer(View):
    """`cited` carries a quote's number, its `Evidence` and its source's title."""

    cited = Signal(int, object, str)
    entry_asked = Signal(Path)
    topic_asked = Signal(str)
    research_asked = Signal(str)

    def __init__(self, engine: Deepthink, tasks: Tasks) -> None:
        self.job, self.notices = Job(tasks), label(look="warning", wrap=True)
        self.cards: dict[int, FindCard] = {}
        self.result: RecallResult | None = None
        self._question, self._quotes = "", list[tuple[Evidence, str]]()
        self._found = column(gap=12)
        explore = button("Explore this question", lambda: self.topic_asked.emit(self._question))
        research = button("Research this question", lambda: self.research_asked.emit(self._question))
        self._further = frame(row(explore, research, None))
        content = column(
            self.job, self._found, self.notices, self._further, None, gap=12, margins=(0, 0, 8, 0)
        )
        super().__init__(column(scrolling(content)))
        self._engine = engine

    def ask(self, question: str) -> None:
        self._question, self.result, self.cards = question, None, {}
        self.name(question, "Answered only from what your journal holds.")
        refill(self._found, [])
        self.notices.hide()
        self._further.hide()
        self.job.start("Searching the journal", self._ask)

    def choose(self, number: int) -> None:
        for each, card in self.cards.items():
            card.select(each == number)
        self.cited.emit(number, *self._quotes[number - 1])

    async def _ask(self, report: Report) -> None:
        result = await ask_journal(self._engine, self._question, report=report)
        if result.error:
            failure = DeepthinkError(result.error)
            failure.cause = result.cause or "other"
            raise failure
        self.show_result(result)

    def show_result(self, result: RecallResult) -> None:
        titles = {source.id: source.title for source in result.sources}
        quotes = {each.span: each for claim in result.claims for each in claim.evidence}
        numbers = {span: number for number, span in enumerate(quotes, 1)}
        self.result, self._quotes = result, [(each, titles[each.source]) for each in quotes.values()]
        text = Passage(f"<p>{_prose(result, numbers)}</p>", None, is_first=True)
        text.setAccessibleName("The answer")
        text.anchorClicked.connect(self._follow)
        for number, (evidence, title) in enumerate(self._quotes, 1):
            self.cards[number] = card = FindCard("", evidence.quote, title, number)
            card.chosen.connect(partial(self.choose, number))
        entries = [Link(each.title, partial(self.entry_asked.emit, each.path)) for each in result.entries]
        where = [frame(column(label("From these entries", "heading"), 6, *entries, gap=0))] if entries else []
        refill(self._found, [text, *self.cards.values(), *where])
        say(self.notices, "\n\n".join(result.notices))
        self._further.show()
        if self.cards and self.isVisible():
            self.choose(1)

    def _follow(self, url: QUrl) -> None:
        self.choose(int(url.path()))


def _prose(result: RecallResult, numbers: Mapping[Span, int]) -> str:
    """Where the answer is nothing but quotes, their cards say it all."""
    if all(claim.check == "verbatim" for claim in result.claims):
        return (
            "This is what your journal holds on it, word for word."
            if result.claims
            else escape(result.answer)
        )
    return " ".join(
        escape(f"“{claim.text}”" if claim.check == "verbatim" else claim.text)
        + "".join(citation_link(numbers[each.span]) for each in claim.evidence)
        for claim in result.claims
    )
