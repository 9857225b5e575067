"""An exploration or a task, as a card in the conversation that started it."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame

from deepthink.app.window.explore.live import Live
from deepthink.app.window.live.outing import Watched
from deepthink.app.window.live.screen import Screen
from deepthink.app.window.task.approval import ApprovalCard
from deepthink.app.window.task.live import TaskLive
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.basics import Line, button, column, field, frame, label, refill, row, styled
from deepthink.app.window.widgets.words import Words
from deepthink.engine.text import one_line

_STEPS = 6


class ErrandCard(QFrame):
    """It mirrors the view in the Explore pane, through which its answers go too."""

    def __init__(self, live: Watched, tasks: Tasks, watch: Callable[[], object]) -> None:
        super().__init__()
        self.title, self.state, self.address = Line(), Line("caption"), Line("caption")
        self.page = Screen(tasks)
        self.steps = [Line() for _ in range(_STEPS)]
        self.doing = Line("caption")
        self.watch = button("Watch", watch)
        self.finish = button("Stop and write up", live.stop)
        self.approval: ApprovalCard | None = None
        self.question, self.reply = Words(""), field("Your reply", "Your reply")
        self._live = live
        self._approvals = column()
        self._asking = frame(
            column(label("A question for you", "doubted"), self.question, self.reply, margins=12), "asking"
        )
        self._lay_out()
        self.reply.returnPressed.connect(self._send)
        self.destroyed.connect(self.page.drop_frames)
        live.status_changed.connect(self._refresh)
        live.view.framed.connect(self._show_frame)
        self._show_frame()
        self._refresh()

    def _show_frame(self) -> None:
        self.page.blank = self._live.view.page.blank
        self.page.show_frame(self._live.view.latest_frame)

    def _refresh(self) -> None:
        live = self._live
        self.title.setText(live.title.text())
        self.state.setText(live.state.text())
        self.address.setText(live.view.address.text())
        self.doing.setText(f"{live.doing}…")
        self.finish.setText(live.halt.text())
        self.finish.setEnabled(live.halt.isEnabled())
        if self.page.blank:
            self._show_frame()
        for line, (text, ok) in zip(self.steps, _latest_steps(live), strict=False):
            line.setText(one_line(text.partition("\n")[0][:200]))
            styled(line, "" if ok else "error").show()
        if isinstance(live, TaskLive):
            self._show_call(live)

    def _show_call(self, live: TaskLive) -> None:
        approval = live.side.card.approval if live.side.card else None
        if approval != (self.approval and self.approval.approval):
            self.approval = ApprovalCard(approval) if approval else None
            refill(self._approvals, [self.approval] if self.approval else [])
            if self.approval:
                self.approval.answered.connect(self._answer)
        self.question.say(live.side.question.text)
        self._asking.setVisible(bool(self.question.text))
        self.doing.setVisible(not (approval or self.question.text))

    def _answer(self, answer: str) -> None:
        if self.approval and isinstance(self._live, TaskLive):
            self.setFocus()
            self.approval.arm(False)
            self._live.side.answered.emit(self.approval.approval.id, answer)

    def _send(self) -> None:
        if isinstance(self._live, TaskLive):
            self._live.side.steer.setText(self.reply.text())
            self._live.side.steer.returnPressed.emit()
            self.reply.clear()

    def _lay_out(self) -> None:
        self.page.setFixedHeight(170)
        self.reply.setMaxLength(500)
        self.watch.setToolTip("See it in full, steer it or take over, in the Explore pane")
        browser = frame(column(frame(row(self.address, margins=(10, 4, 10, 4)), "tabs"), self.page, gap=0))
        browser.setFixedWidth(272)
        head = row(column(self.title, self.state, gap=0), self.watch, self.finish)
        head.setStretch(0, 1)
        body = row(
            browser, column(label("Latest steps", "heading"), *self.steps, self.doing, None, gap=6), gap=16
        )
        body.setStretch(1, 1)
        styled(self, "card").setLayout(column(head, body, self._approvals, self._asking, gap=12, margins=12))
        for later in (*self.steps, self._asking):
            later.hide()


def _latest_steps(live: Watched) -> list[tuple[str, bool]]:
    if isinstance(live, Live) and live.exploration:
        return [(step.text, step.ok) for step in live.exploration.record.steps[-_STEPS:]]
    steps = live.task.record.steps if isinstance(live, TaskLive) and live.task else []
    return [(step.text, step.ok) for step in steps[-_STEPS:]]
