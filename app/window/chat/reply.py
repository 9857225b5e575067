"""A reply in the column, with its trace, badge and buttons."""

import asyncio
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from deepthink.agent.chat.messages import ChatMessage, Outcome
from deepthink.app.window.chat.exhibits import Exhibits
from deepthink.app.window.chat.kit import Kit
from deepthink.app.window.chat.replying import Replying
from deepthink.app.window.chat.rows import Row
from deepthink.app.window.chat.trace import Trace
from deepthink.app.window.chat.underway import Underway
from deepthink.app.window.chat.wording import BADGES, ENDINGS, facts
from deepthink.app.window.theme import CAPTION, INTERFACE
from deepthink.app.window.widgets.basics import Line, button, column, frame, label, refill, row, tip
from deepthink.app.window.widgets.fold import Fold
from deepthink.app.window.widgets.icons import IconButton, icon_button
from deepthink.app.window.widgets.markdown import Markdown
from deepthink.app.window.widgets.states import Failure
from deepthink.app.window.widgets.words import Words
from deepthink.engine.errors import DeepthinkError
from deepthink.engine.text import one_line, shorten

if TYPE_CHECKING:
    from deepthink.app.window.chat.search.card import SearchCard


class Reply(Row):
    """Most replies have few of these parts, so each is made when it is first needed."""

    def __init__(self, message: ChatMessage, kit: Kit) -> None:
        super().__init__(message, kit)
        self.text = kit.text("Reply")
        self.trace: Trace | None = None
        self.thinking: Fold | None = None
        self.failure: Failure | None = None
        self.retry = icon_button("retry", "Try again", self._retry)
        self.thumbs = {won: self._thumb(won) for won in (True, False)}
        self.facts = Line("caption")
        self.chips: list[QWidget] = []
        self._thought = ""
        self._shown: tuple[Outcome, bool] | None = None
        self._folds, self._ending = column(gap=0), column()
        above, below = column(), column()
        self.exhibits = Exhibits(kit, above, below)
        self._loading: asyncio.Task[None] | None = None
        self._when_idle.append(self.retry)
        self.facts.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        buttons = row(
            *self._version_switch(), self.copy, self.retry, *self.thumbs.values(), 8, self.facts, gap=0
        )
        buttons.setStretchFactor(self.facts, 1)
        self._buttons, self._after = frame(buttons), column(gap=6)
        self.setLayout(
            column(
                self._folds,
                above,
                self.text,
                below,
                self._ending,
                self._buttons,
                self._after,
                margins=(0, 4, 0, 12),
            )
        )

    @property
    def search(self) -> "SearchCard | None":
        return self.exhibits.search

    def take(self, message: ChatMessage, *, is_last: bool) -> None:
        replying, outcome = self._kit.replying, message.outcome
        assert outcome is not None
        super().take(message, is_last=is_last)
        if replying and replying.run == message.run:
            self._show_live(replying)
        elif (outcome, is_last) != self._shown:
            self._shown = outcome, is_last
            self._show_outcome(outcome)
        for won, thumb in self.thumbs.items():
            thumb.setChecked(message.rating is won)
        self._show_busy()

    def _show_live(self, replying: Replying) -> None:
        if self.live is None:
            self.live, self._shown = Underway(replying, self._kit), None
            refill(self._after, [])
            refill(self._ending, [self.live])
            self._buttons.hide()
            if self._loading:
                self._loading.cancel()
            replying.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        if self.live:
            replying = self.live.replying
            self._show_work(replying.answer, replying.thinking, len(replying.stages), bool(replying.grant))
            self._fill_trace()
            if replying.turn:
                self.exhibits.show(replying.turn.work)
            self.live.refresh()

    def _show_work(self, text: str, thought: str, stages: int, has_calls: bool = False) -> None:
        self.text.show_text(text)
        self.text.setHidden(not text)
        self._thought = thought
        if thought and not self.thinking:
            self.thinking = Fold(partial(self._kit.text, "Thinking", INTERFACE, "muted"))
            self.thinking.name("Thinking")
            self.thinking.unfolded.connect(self._fill_thinking)
            self._add_fold(self.thinking, 0)
        self._fill_thinking()
        # The one stage of a plain answer is that answer.
        if stages > (bool(text) and not has_calls) and not self.trace:
            self.trace = Trace(partial(self._kit.text, size=INTERFACE))
            self.trace.unfolded.connect(self._fill_trace)
            self.trace.stage_unfolded.connect(self._kit.asks.unfolded)
            self._add_fold(self.trace, -1)
            if self.live and self.live.replying.grant:
                self.trace.open_unasked()
        if self.trace:
            self.trace.count(stages)

    def _add_fold(self, fold: Fold, place: int) -> None:
        fold.unfolded.connect(self._kit.asks.unfolded)
        self._folds.insertWidget(place, fold)

    def _fill_thinking(self) -> None:
        if self.thinking and self.thinking.head.isChecked() and isinstance(self.thinking.body, Markdown):
            self.thinking.body.show_text(self._thought)

    def _fill_trace(self) -> None:
        async def load(trace: Trace) -> None:
            with suppress(DeepthinkError):
                trace.show_stages(await self._kit.conversations.trace(self.message), is_live=False)
                self._kit.asks.unfolded.emit()

        if self.trace and self.trace.head.isChecked():
            if self.live:
                self.trace.show_stages(self.live.replying.stages, is_live=True)
            else:
                self._kit.tasks.start(load(self.trace), owner=self)

    def _show_outcome(self, outcome: Outcome) -> None:
        if self.live:
            self._follow()
            if self.trace and self.trace.folds:
                self.trace.show_stages(self.live.replying.stages, is_live=False)
        elif outcome.has_work or not self.message.stored_outcome:
            self._loading = self._kit.tasks.start(self._load_work(), replacing=self._loading, owner=self)
        self.live = self.failure = None
        self._show_work(self.message.text, outcome.thinking or self._thought, outcome.stages)
        refill(self._after, [])
        notices = [Words(each, "warning", CAPTION) for each in outcome.notices]
        refill(self._ending, [*_badge(outcome), *notices, *self._unfinished(outcome)])
        self.facts.setText(facts(outcome))
        self.facts.setToolTip(tip(f"{outcome.how} {outcome.model}".strip()))
        self.copy.setEnabled(bool(self.message.text))
        for thumb in self.thumbs.values():
            thumb.setEnabled(outcome.confidence is not None)
        self._buttons.setHidden(False)
        self.chips = [self._chip(each) for each in outcome.follow_ups[:3]] if self._is_last else []
        for chip in self.chips:
            self._after.addWidget(chip, alignment=Qt.AlignmentFlag.AlignLeft)

    async def _load_work(self) -> None:
        with suppress(DeepthinkError):
            work = await self._kit.conversations.work(self.message.run)
            self.exhibits.show(work)
            has_calls = any(each.kind == "tool" for each in work.stages.values())
            # A reply that a crash cut short has no count of its stages.
            self._show_work(self.message.text, self._thought, len(work.stages), has_calls)

    def _unfinished(self, outcome: Outcome) -> list[QWidget]:
        if outcome.status == "failed":
            self.failure = Failure()
            # With no parent, it would show as a window of its own.
            holder = frame(column(self.failure))
            settings = partial(self._kit.asks.pane.emit, "settings")
            self.failure.explain(outcome.error or "It failed.", outcome.cause, self._retry, settings)
            return [holder, *([self._resuming("What is finished is kept.")] if outcome.has_work else [])]
        # A search that is stopped gives its best so far, and can still go on.
        if outcome.status == "done" or (outcome.confidence is not None and not outcome.has_work):
            return []
        if outcome.status not in ENDINGS:
            return [label("Another Deepthink is writing this.", "caption")]
        return [self._resuming(ENDINGS[outcome.status])]

    def _resuming(self, words: str) -> QWidget:
        resume = button("Resume", lambda: self._kit.asks.resume.emit(self.message))
        return frame(row(label(words, "caption"), resume, None, gap=12))

    def _chip(self, text: str) -> QWidget:
        chip = button(shorten(one_line(text), 80).replace("&", "&&"), partial(self._kit.asks.send.emit, text))
        chip.setToolTip(tip(text))
        return chip

    def _thumb(self, won: bool) -> IconButton:
        def rate() -> None:
            self._kit.asks.rate.emit(self.message, None if self.message.rating is won else won)

        thumb = icon_button(*(("good", "A right answer") if won else ("bad", "A wrong answer")), rate)
        thumb.setCheckable(True)
        return thumb

    def _retry(self) -> None:
        self._kit.asks.retry.emit(self.message)


def _badge(outcome: Outcome) -> list[QWidget]:
    if outcome.checked not in BADGES:
        return []
    words, tone = BADGES[outcome.checked]
    badge = label(words)
    badge.setProperty("badge", tone)
    badge.setFixedHeight(22)
    line = row(column(badge, None, gap=0), column(3, Words(outcome.how, "muted", CAPTION), gap=0))
    line.setStretch(1, 1)
    return [frame(line)]
