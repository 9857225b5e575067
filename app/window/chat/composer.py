"""The box in which a message is written, with its attachments and the choice of preset."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

from PySide6.QtCore import QEvent, QMimeData, QObject, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QTextCursor
from PySide6.QtWidgets import QFrame

from deepthink.agent.chat.messages import Setup
from deepthink.app.window.chat.agent.granting import Granting
from deepthink.app.window.chat.drafts import Draft
from deepthink.app.window.chat.files import KINDS
from deepthink.app.window.chat.hints import Hints
from deepthink.app.window.chat.tray import Read, Tray
from deepthink.app.window.chat.wording import ABOUT_PRESETS, extras
from deepthink.app.window.settings.wording import PRESETS
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.basics import button, column, frame, label, row, styled
from deepthink.app.window.widgets.icons import icon_button, quiet_button
from deepthink.app.window.widgets.states import ask_for_files
from deepthink.app.window.widgets.switch import Switch
from deepthink.app.window.widgets.writing import Writing
from deepthink.engine.text import shorten

_MOST_LINES = 8
_PLACEHOLDERS = {
    False: "Ask anything, or type / for commands and reasoning modes",
    True: "Tell the agent what to do",
}
_PAGES = {Qt.Key.Key_PageUp: -1, Qt.Key.Key_PageDown: 1}


def attached_in(data: QMimeData) -> list[QImage | Path]:
    """A spreadsheet offers its cells both as text and as a picture, and the text is what is meant."""
    if files := [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]:
        return [*files]
    is_text = data.hasText() and data.text().strip() and not data.hasUrls()
    return [QImage(data.imageData())] if data.hasImage() and not is_text else []


class _Box(Writing):
    attached = Signal(object)
    page_turned = Signal(int)

    def __init__(self, hints: Hints) -> None:
        super().__init__("Message", _PLACEHOLDERS[False])
        self._hints = hints

    def event(self, event: QEvent) -> bool:
        # Tab would not get as far as `keyPressEvent`.
        is_press = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress
        return (is_press and self._hints.steer(cast(QKeyEvent, event))) or super().event(event)

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        return source.hasImage() or source.hasUrls() or super().canInsertFromMimeData(source)

    def insertFromMimeData(self, source: QMimeData) -> None:
        if sources := attached_in(source):
            self.attached.emit(sources)
        else:
            super().insertFromMimeData(source)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        pages = _PAGES.get(Qt.Key(event.key()))
        if pages and not self.verticalScrollBar().maximum():
            self.page_turned.emit(pages)
        else:
            super().keyPressEvent(event)


class Composer(QFrame):
    sent = Signal()
    stopped = Signal()
    # There is something to send.
    written = Signal()
    draft_changed = Signal()

    def __init__(self, tasks: Tasks, read: Read, granting: Granting) -> None:
        super().__init__()
        self.hints = Hints()
        self.box = styled(_Box(self.hints), "bare")
        self.granting = granting
        self.agent = quiet_button("agent", "Agent")
        self.presets = Switch(PRESETS, "quick")
        self.options = quiet_button("settings", "")
        self.send = button("Send", self._send, "primary")
        self.halt = button("Stop", self.stopped.emit)
        self.tray = Tray(tasks, read)
        self._draft = Draft()
        # Whether the draft is to be sent as soon as its attachments are ready.
        self._is_due = False
        self._editing = frame(
            row(label("Editing a message", "heading"), None, button("Cancel", self.cancel_edit, "link"))
        )
        self._lay_out()
        self.box.sent.connect(self._send)
        self.box.attached.connect(self.tray.attach)
        self.tray.changed.connect(self._show_state)
        self.tray.removed.connect(self.setFocus)
        self.box.document().documentLayout().documentSizeChanged.connect(self._fit)
        self.box.textChanged.connect(self._show_state)
        self.box.textChanged.connect(lambda: self.hints.offer(self.box.toPlainText()))
        self.hints.taken.connect(self.write)
        self.box.installEventFilter(self)
        self.setFocusProxy(self.box)
        self.take(Draft())
        self.set_busy(False)

    @property
    def draft(self) -> Draft:
        return replace(
            self._draft, text=self.box.toPlainText(), images=self.tray.images, files=self.tray.files
        )

    def take(self, draft: Draft) -> None:
        self._draft, self._is_due = draft, False
        self.box.setPlainText(draft.text)
        self.box.moveCursor(QTextCursor.MoveOperation.End)
        self._editing.setVisible(draft.instead_of is not None)
        self.tray.take(draft.images, draft.files)
        self._fit()

    def write(self, text: str) -> None:
        """As an edit, so that Undo brings back what was there."""
        self.box.selectAll()
        self.box.insertPlainText(text)
        self.setFocus()

    def show_setup(self, setup: Setup, model: str) -> None:
        self.presets.select(setup.preset)
        self.presets.setVisible(not (setup.agent or setup.searches))
        self.agent.setChecked(setup.agent)
        self.granting.show_grant(setup.grant)
        self.granting.setVisible(setup.agent)
        self.box.setPlaceholderText(_PLACEHOLDERS[setup.agent])
        self.options.setText(" · ".join([f" {shorten(model, 24)}", *extras(setup)]).replace("&", "&&"))

    def cancel_edit(self) -> None:
        self.take(self._draft.aside or Draft())
        self.setFocus()

    def set_busy(self, is_busy: bool) -> None:
        if self.halt.hasFocus() or self.send.hasFocus():
            self.setFocus()
        self.send.setVisible(not is_busy)
        self.halt.setVisible(is_busy)

    def send_when_ready(self, text: str, attached: Sequence[QImage | Path]) -> None:
        """Beside what was already being written, it is left as a draft."""
        before = self.draft
        self.take(replace(before, text=f"{before.text}\n{text}".strip()))
        self._is_due = bool(text.strip()) and before.is_empty
        self.tray.attach(attached)

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusIn, QEvent.Type.FocusOut):
            styled(self, "chosen" if event.type() == QEvent.Type.FocusIn else "card").update()
        return False

    def _choose(self) -> None:
        ask_for_files(
            self,
            "Attach files",
            lambda names: self.tray.attach([*map(Path, names)]),
            several=True,
            kinds=KINDS,
        )

    def _send(self) -> None:
        if self.send.isEnabled() and not self.send.isHidden():
            self.sent.emit()

    def _show_state(self) -> None:
        tray = self.tray
        self.send.setEnabled(
            bool(self.box.toPlainText().strip() or tray.images or tray.files) and tray.is_ready
        )
        self.draft_changed.emit()
        if self.send.isEnabled():
            self.written.emit()
        if self._is_due and tray.is_ready:
            self._is_due = False
            if not tray.problem.text():
                self._send()

    def _fit(self) -> None:
        # A plain text document gives its height in lines.
        lines = max(1, min(_MOST_LINES, math.ceil(self.box.document().size().height())))
        self.box.setFixedHeight(lines * (self.box.fontMetrics().lineSpacing() + 1) + 12)

    def _lay_out(self) -> None:
        for name, side in self.presets.buttons.items():
            side.setToolTip(ABOUT_PRESETS[name])
        self.options.setAccessibleName("Model, strategy and system prompt")
        self.options.setToolTip("Model, strategy, deep search and system prompt")
        self.options.setMinimumWidth(60)
        self.agent.setToolTip("Let it use tools, and work in folders that you grant")
        self.halt.setToolTip("Esc")
        self.send.setToolTip("Enter; Shift+Enter starts a line")
        attach = icon_button("attach", "Attach documents or pictures", self._choose)
        controls = row(self.presets, self.options, None, self.agent, attach, self.send, self.halt)
        parts = (self.granting, self.hints, self._editing, self.tray, self.box, controls)
        styled(self, "card").setLayout(column(*parts, gap=6, margins=(10, 8, 10, 10)))
        self.granting.hide()
