"""The column beside a task's browser: its steps, what it asks of the user, and the box to reply in."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QWidget

from deepthink.agent.browsing.task import events
from deepthink.agent.browsing.task.record import TaskRecord
from deepthink.app.window.task.approval import ApprovalCard
from deepthink.app.window.task.real_window import OPEN
from deepthink.app.window.theme import CAPTION, INTERFACE
from deepthink.app.window.widgets.basics import (
    button,
    column,
    field,
    follow_end,
    frame,
    label,
    row,
    scrolling,
    styled,
)
from deepthink.app.window.widgets.words import Words
from deepthink.engine.evidence.observations import Observation
from deepthink.engine.runs.approvals import Approval, ApprovalAnswered
from deepthink.engine.runs.events import Payload
from deepthink.engine.text import shorten

# The run's events have them all; here each one more makes every resize slower.
_MOST_LINES = 150
_LONGEST = 400
_STEER = "Steer it: “take the blue one”"
_APPROVERS = {"user": "by you", "always": "as always for this site", "flag": "by its --approve flag"}


class Log(QWidget):
    """It follows new lines only while the reader is at the bottom."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[QWidget] = []
        self.doing = Words("", "accent")
        self._pile = column(gap=10)
        area = scrolling(column(self._pile, _line("", [self.doing]), None, gap=10))
        area.setAccessibleName("Steps")
        area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        area.setMinimumHeight(48)
        follow_end(area.verticalScrollBar())
        self.setLayout(column(area))

    def add(self, words: Sequence[Words], number: int | None = None) -> None:
        if words:
            self.lines.append(line := _line(str(number or ""), words))
            self._pile.addWidget(line)
        if len(self.lines) > _MOST_LINES:
            self.lines.pop(0).deleteLater()


class Side(QFrame):
    """`answered` carries an approval's id and the answer."""

    steered = Signal(str)
    answered = Signal(str, str)
    sign_in_asked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.log = Log()
        self.card: ApprovalCard | None = None
        self.question = Words("")
        self.sign_in = button(OPEN, self.sign_in_asked.emit, "link")
        self.steer = field("Steer the task, or reply to it", _STEER, "roomy")
        self.asking = frame(
            column(label("A question for you", "doubted"), self.question, margins=12), "asking"
        )
        self._taken = 0
        self._reply: list[Words] = []
        self.steer.setMaxLength(500)
        self.steer.returnPressed.connect(self._send)
        self.sign_in.setToolTip("For a sign-in that needs an ordinary browser")
        self._column = column(
            label("Steps", "heading"), self.log, self.asking, self.steer, self.sign_in, margins=16
        )
        self._column.setStretchFactor(self.log, 1)
        styled(self, "inspector").setLayout(self._column)
        self.asking.hide()
        self.sign_in.hide()

    def follow(self, record: TaskRecord, *, is_live: bool) -> None:
        for payload in record.history[self._taken :][-_MOST_LINES:]:
            self._take(payload)
        self._taken = len(record.history)
        self._show_approval(next(iter(record.approvals), None) if is_live else None)
        question = record.question if is_live else None
        self.question.say(question or "")
        self.asking.setVisible(bool(question))
        self.steer.setPlaceholderText("Your reply" if question else _STEER)
        if not is_live and self.steer.hasFocus():
            # Or a button would get the focus, and with it what is still being typed.
            self.setFocus()
        self.steer.setVisible(is_live)

    def _take(self, payload: Payload) -> None:
        if isinstance(payload, events.StepTaken):
            self.log.add([*_told(payload), *self._reply], payload.number)
            self._reply = []
        else:
            self.log.add(_told(payload))

    def _show_approval(self, approval: Approval | None) -> None:
        if approval == (self.card and self.card.approval):
            return
        if old := self.card:
            self.card = None
            old.hide()
            old.deleteLater()
        if approval:
            self.card = card = ApprovalCard(approval)
            card.answered.connect(self._answer)
            self._column.insertWidget(self._column.indexOf(self.steer), card)

    def _answer(self, answer: str) -> None:
        if card := self.card:
            self.steer.setFocus()
            card.arm(False)
            self.answered.emit(card.approval.id, answer)

    def _send(self) -> None:
        if text := self.steer.text().strip():
            self.steer.clear()
            said = [_words(f"You: {text}", "accent")]
            if self.question.text:
                # It belongs under the step that asked, which ends only now.
                self._reply += said
            else:
                self.log.add(said)
            self.steered.emit(text)


def _told(payload: Payload) -> list[Words]:
    match payload:
        case events.StepTaken():
            return _step(payload)
        case events.Noticed():
            return _observed(payload.observed)
        case ApprovalAnswered():
            verb, tone = ("Approved", "success") if payload.approved else ("Denied", "warning")
            return [_words(f"{verb} {_APPROVERS[payload.by]}: {payload.approval.action}", tone, CAPTION)]
        case events.TakenOver() | events.Resumed():
            return [
                _words(
                    "Resumed." if isinstance(payload, events.Resumed) else "You took over.", "muted", CAPTION
                )
            ]
    return []


def _step(step: events.StepTaken) -> list[Words]:
    """What was done, and under it what was observed, which its text also tells."""
    # After its first line, the text may be the page that was read.
    text = step.text.partition("\n")[0]
    observed = sorted(step.observed, key=lambda each: step.text.find(each.text))
    for each in observed:
        text = text.replace(each.text, "", 1)
    text, is_fine = " ".join(text.split()), step.ok
    if not text and observed:
        first = observed.pop(0)
        text, is_fine = first.text, step.ok and first.ok
    return [
        _words(text if is_fine else f"Failed: {text}", "text" if is_fine else "error"),
        *_observed(observed),
    ]


def _observed(observed: Iterable[Observation]) -> list[Words]:
    return [_words(each.text, "muted" if each.ok else "error", CAPTION) for each in observed]


def _words(text: str, tone: str, size: int = INTERFACE) -> Words:
    return Words(shorten(text, _LONGEST), tone, size)


def _line(number: str, words: Sequence[Words]) -> QWidget:
    mark = label(number, "caption")
    mark.setFixedWidth(22)
    mark.setAlignment(Qt.AlignmentFlag.AlignTop)
    mark.setContentsMargins(0, 1, 0, 0)
    return frame(row(mark, column(*words, gap=2), gap=0))
