"""The box in which a message is written, with its pictures and the choice of preset."""

import math
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QMimeData, QObject, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QTextCursor
from PySide6.QtWidgets import QFrame

from deepthink.agent.chat.messages import ChatMessage, Setup
from deepthink.app.window.chat.pictures import Tile, prepared
from deepthink.app.window.chat.wording import ABOUT_PRESETS, PRESETS, extras
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.basics import button, column, frame, label, refill, row, say, styled
from deepthink.app.window.widgets.icons import icon_button, quiet_button
from deepthink.app.window.widgets.states import ask_for_files
from deepthink.app.window.widgets.switch import Switch
from deepthink.app.window.widgets.writing import Writing
from deepthink.engine.errors import InputError
from deepthink.engine.text import shorten

_MOST_PICTURES = 6
_MOST_LINES = 8
_PAGES = {Qt.Key.Key_PageUp: -1, Qt.Key.Key_PageDown: 1}


@dataclass(frozen=True)
class Draft:
    """An edit stands `instead_of` a message, and has put `aside` what was being written."""

    text: str = ""
    images: tuple[str, ...] = ()
    instead_of: ChatMessage | None = None
    aside: "Draft | None" = None


def pictures_in(data: QMimeData) -> list[QImage | Path]:
    """A spreadsheet offers its cells both as text and as a picture, and the text is what is meant."""
    if files := [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]:
        return [*files]
    is_text = data.hasText() and data.text().strip() and not data.hasUrls()
    return [QImage(data.imageData())] if data.hasImage() and not is_text else []


class _Box(Writing):
    pictures_given = Signal(object)
    page_turned = Signal(int)

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        return source.hasImage() or super().canInsertFromMimeData(source)

    def insertFromMimeData(self, source: QMimeData) -> None:
        if pictures := pictures_in(source):
            self.pictures_given.emit(pictures)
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

    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self.box = styled(_Box("Message", "Ask anything, or start with /explore, /do or /remember"), "bare")
        self.presets = Switch(PRESETS, "quick")
        self.options = quiet_button("settings", "")
        self.send = button("Send", self._send, "primary")
        self.halt = button("Stop", self.stopped.emit)
        self.problem = label(look="error", wrap=True)
        self.tiles: list[Tile] = []
        self._tasks = tasks
        self._draft = Draft()
        self._preparing = 0
        self._pictures = row()
        self._editing = frame(
            row(label("Editing a message", "heading"), None, button("Cancel", self.cancel_edit, "link"))
        )
        self._lay_out()
        self.box.sent.connect(self._send)
        self.box.pictures_given.connect(self.attach)
        self.box.document().documentLayout().documentSizeChanged.connect(self._fit)
        self.box.textChanged.connect(self._show_state)
        self.box.installEventFilter(self)
        self.setFocusProxy(self.box)
        self.take(Draft())
        self.set_busy(False)

    @property
    def draft(self) -> Draft:
        return replace(self._draft, text=self.box.toPlainText())

    def take(self, draft: Draft) -> None:
        self._draft = draft
        self.box.setPlainText(draft.text)
        self.box.moveCursor(QTextCursor.MoveOperation.End)
        self._editing.setVisible(draft.instead_of is not None)
        self._show_pictures(draft.images)
        self.problem.hide()
        self._fit()

    def show_setup(self, setup: Setup, model: str) -> None:
        self.presets.select(setup.preset)
        self.options.setText(" · ".join([f" {shorten(model, 24)}", *extras(setup)]).replace("&", "&&"))

    def cancel_edit(self) -> None:
        self.take(self._draft.aside or Draft())
        self.setFocus()

    def set_busy(self, is_busy: bool) -> None:
        if self.halt.hasFocus() or self.send.hasFocus():
            self.setFocus()
        self.send.setVisible(not is_busy)
        self.halt.setVisible(is_busy)

    def attach(self, sources: list[QImage | Path]) -> None:
        self.problem.hide()
        self._preparing += 1
        self._show_state()
        self._tasks.start(self._attach(sources))

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusIn, QEvent.Type.FocusOut):
            styled(self, "chosen" if event.type() == QEvent.Type.FocusIn else "card").update()
        return False

    async def _attach(self, sources: list[QImage | Path]) -> None:
        try:
            for source in sources:
                url = await prepared(source)
                if len(self._draft.images) >= _MOST_PICTURES:
                    raise InputError(f"A message takes {_MOST_PICTURES} pictures at most; remove one first.")
                self._show_pictures(tuple(dict.fromkeys((*self._draft.images, url))))
        except InputError as error:
            say(self.problem, str(error))
        finally:
            self._preparing -= 1
            self._show_state()

    def _show_pictures(self, images: tuple[str, ...]) -> None:
        self._draft = replace(self._draft, images=images)
        self.tiles = [Tile(url, 72, self._tasks, partial(self._remove, url)) for url in images]
        refill(self._pictures, self.tiles)
        self._show_state()

    def _remove(self, url: str) -> None:
        self.setFocus()
        self._show_pictures(tuple(each for each in self._draft.images if each != url))

    def _choose(self) -> None:
        kinds = "Pictures (*.png *.jpg *.jpeg *.webp *.gif *.bmp)"
        ask_for_files(
            self, "Add pictures", lambda names: self.attach([*map(Path, names)]), several=True, kinds=kinds
        )

    def _send(self) -> None:
        if self.send.isEnabled() and not self.send.isHidden():
            self.sent.emit()

    def _show_state(self) -> None:
        self.send.setEnabled(
            bool(self.box.toPlainText().strip() or self._draft.images) and not self._preparing
        )
        if self.send.isEnabled():
            self.written.emit()

    def _fit(self) -> None:
        # A plain text document gives its height in lines.
        lines = max(1, min(_MOST_LINES, math.ceil(self.box.document().size().height())))
        self.box.setFixedHeight(lines * (self.box.fontMetrics().lineSpacing() + 1) + 12)

    def _lay_out(self) -> None:
        for name, side in self.presets.buttons.items():
            side.setToolTip(ABOUT_PRESETS[name])
        self.options.setAccessibleName("Model, strategy and system prompt")
        self.options.setToolTip("Model, strategy and system prompt")
        self.options.setMinimumWidth(60)
        self.halt.setToolTip("Esc")
        self.send.setToolTip("Enter; Shift+Enter starts a line")
        picture = icon_button("picture", "Add pictures", self._choose)
        controls = row(self.presets, self.options, None, picture, self.send, self.halt)
        parts = (self._editing, row(self._pictures, None), self.problem, self.box, controls)
        styled(self, "card").setLayout(column(*parts, gap=6, margins=(10, 8, 10, 10)))
