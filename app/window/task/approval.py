"""The card that asks whether a request may go ahead."""

from functools import partial

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QPushButton, QScrollArea, QWidget

from deepthink.app.window.theme import CAPTION
from deepthink.app.window.widgets.basics import button, column, frame, label, row, styled
from deepthink.app.window.widgets.words import Words
from deepthink.engine.runs.approvals import Approval
from deepthink.engine.text import one_line

# A click that was meant for the card before, or for what stood there, must not answer this one.
_ARMING_MILLISECONDS = 500


class Fitted(QScrollArea):
    """As tall as its content where there is room for that."""

    def __init__(self, content: QWidget, name: str) -> None:
        super().__init__(widgetResizable=True)
        self._content = content
        self.setWidget(content)
        content.setAutoFillBackground(False)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def sizeHint(self) -> QSize:
        return QSize(100, self._content.heightForWidth(self.width()))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, min(self.sizeHint().height(), 80))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self.updateGeometry()


class ApprovalCard(QFrame):
    """It never takes the focus, and Enter presses none of its buttons."""

    answered = Signal(str)

    def __init__(self, approval: Approval) -> None:
        super().__init__()
        self.approval = approval
        self.once = self._button("Approve once", "once", "primary")
        self.always = self._button("Always for this site", "always")
        self.deny = self._button("Deny", "deny")
        what = [Words(approval.action, bold=True), *_details(approval)]
        self.setAccessibleName(f"Approval needed: {approval.action}, on {approval.origin}")
        layout = column(
            label("Needs your approval", "doubted"),
            Words(approval.origin, "accent", bold=True),
            Fitted(frame(column(*what, None, gap=6)), "What would be done"),
            row(self.once, self.deny),
            self.always,
            margins=12,
        )
        styled(self, "asking").setLayout(layout)
        # A standing approval never covers something that may already have been done.
        self.always.setVisible(approval.kind != "repeat")
        self.arm(False)
        QTimer.singleShot(_ARMING_MILLISECONDS, self, partial(self.arm, True))

    def arm(self, is_armed: bool) -> None:
        for each in (self.once, self.always, self.deny):
            each.setEnabled(is_armed)

    def _button(self, text: str, answer: str, look: str = "") -> QPushButton:
        made = button(text, lambda: self.answered.emit(answer), look)
        made.setAutoDefault(False)
        return made


def _details(approval: Approval) -> list[QWidget]:
    details: list[QWidget] = []
    if approval.source not in ("", approval.origin):
        details.append(Words(f"Set off by a page of {approval.source}", "warning", CAPTION))
    if approval.target and approval.target not in approval.action:
        details.append(Words(approval.target, "muted", CAPTION))
    if approval.values:
        # One text, since there may be hundreds of values. None may break a line, or reverse the next.
        lines = [one_line(f"{name}: {value or '(empty)'}") for name, value in approval.values.items()]
        details.append(frame(column(Words("\n".join(lines)), margins=8), "values"))
    return details
