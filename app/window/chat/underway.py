"""The working state of a reply."""

import time
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from deepthink.app.window.chat.errand import ErrandCard
from deepthink.app.window.chat.kit import Kit
from deepthink.app.window.chat.replying import Replying
from deepthink.app.window.live.wording import duration
from deepthink.app.window.task.approval import ApprovalCard
from deepthink.app.window.theme import INTERFACE
from deepthink.app.window.widgets.basics import Line, column, frame, label, refill
from deepthink.app.window.widgets.remark import Remark
from deepthink.app.window.widgets.states import Working
from deepthink.engine.errors import DeepthinkError
from deepthink.engine.runs.approvals import Answer, Approval

# A stage is named for what it makes.
_DOINGS = {"Answer": "Answering", "Worked answer": "Working it out"}


class Underway(QWidget):
    """Under a reply that is being made: its draft, its errand or its approval, and what is being done."""

    def __init__(self, replying: Replying, kit: Kit) -> None:
        super().__init__()
        self.replying = replying
        self.draft = kit.text("Draft", INTERFACE, "muted")
        self.card: ErrandCard | None = None
        self.approval: ApprovalCard | None = None
        self.remark = Remark(kit.tasks)
        self.doing, self.download = Line("caption"), Working()
        self._kit = kit
        self._draft = frame(
            column(label("Draft · it may still change", "heading"), self.draft, margins=12), "draft"
        )
        self._cards, self._approvals = column(), column()
        self._clock = QTimer(self, interval=1000)
        self._clock.timeout.connect(self.refresh)
        self._clock.start()
        self.doing.setFixedHeight(26)
        self.setLayout(
            column(self._draft, self._cards, self._approvals, self.remark, self.download, self.doing)
        )

    def refresh(self) -> None:
        replying, progress = self.replying, self.replying.progress
        self.draft.show_text(replying.draft)
        self._draft.setHidden(not replying.draft)
        if bool(replying.outing) != bool(self.card):
            watch = partial(self._kit.asks.pane.emit, "explore")
            self.card = ErrandCard(replying.outing, self._kit.tasks, watch) if replying.outing else None
            refill(self._cards, [self.card] if self.card else [])
        self._show_approval(None if replying.is_stopping else replying.approval)
        is_fetching = bool(progress.total and progress.done < progress.total and not replying.is_stopping)
        self.download.setHidden(not is_fetching)
        if is_fetching:
            self.download.tell(progress.label, progress.done, progress.total)
        doing = "Stopping" if replying.is_stopping else "Writing" if replying.answer else progress.label
        doing = "Waiting for you" if self.approval else doing
        self.doing.setText(
            f"{_DOINGS.get(doing, doing)}… · {duration(time.monotonic() - replying.began)} · Esc stops"
        )
        self.doing.setHidden(is_fetching or bool(self.card))

    def _show_approval(self, approval: Approval | None) -> None:
        if approval != (self.approval and self.approval.approval):
            self.approval = ApprovalCard(approval, is_wide=True) if approval else None
            refill(self._approvals, [self.approval] if self.approval else [])
            self.remark.tell("")
            if self.approval:
                self.approval.answered.connect(partial(self._answer, self.approval))

    def _answer(self, card: ApprovalCard, answer: Answer) -> None:
        async def give() -> str:
            try:
                await self._kit.engine.approvals.answer(card.approval.id, answer)
            except DeepthinkError:
                if isValid(card):
                    card.arm(True)
                raise
            return ""

        # The focus must not pass to a button of the next card.
        self.setFocus()
        card.arm(False)
        self.remark.of(give)
