"""Ctrl+K: any command or entry, by a few letters of its name."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QEvent, QModelIndex, QObject, QPersistentModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)
from shiboken6 import isValid

from deepthink.agent.journal.entry import Listing
from deepthink.agent.journal.journal import Journal
from deepthink.app.window.palette.fuzzy import closeness
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.theme import CAPTION, INTERFACE, font, tokens
from deepthink.app.window.widgets.basics import column, field, label, styled
from deepthink.engine.errors import DeepthinkError
from deepthink.engine.text import one_line

_WIDTH, _TOP, _ROW, _ROWS = 560, 64, 34, 10
_RECENT, _FOUND = 200, 20
_HINT = Qt.ItemDataRole.AccessibleDescriptionRole
_STEPS = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1, Qt.Key.Key_PageUp: -_ROWS, Qt.Key.Key_PageDown: _ROWS}


class Command(NamedTuple):
    """`hint` is its keys, or where it belongs."""

    title: str
    action: Callable[[], object]
    hint: str = ""


class _Row(QStyledItemDelegate):
    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        colours, place = tokens(), option.rect.adjusted(10, 0, -10, 0)
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.selected))
            painter.drawRoundedRect(option.rect, 6, 6)
        painter.setFont(font(CAPTION))
        painter.setPen(QColor(colours.muted))
        painter.drawText(
            place, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, index.data(_HINT)
        )
        room = place.width() - painter.fontMetrics().horizontalAdvance(index.data(_HINT)) - 16
        painter.setFont(font(INTERFACE))
        painter.setPen(QColor(colours.text))
        title = painter.fontMetrics().elidedText(index.data(), Qt.TextElideMode.ElideRight, room)
        painter.drawText(place, Qt.AlignmentFlag.AlignVCenter, title)
        painter.restore()


class Palette(QFrame):
    entry_asked = Signal(object)

    def __init__(
        self, shell: QWidget, journal: Journal, tasks: Tasks, commands: Callable[[], list[Command]]
    ) -> None:
        super().__init__(shell)
        self.text = field("Command or entry", "A command, a setting, or words from your journal", "roomy")
        self.rows = styled(QListWidget(), "options")
        self.nothing = label("No command, setting or entry matches.", "caption")
        self.shown: list[Command] = []
        self._shell = shell
        self._journal = journal
        self._tasks = tasks
        self._commands_now = commands
        self._commands: list[Command] = []
        self._recent: list[Listing] = []
        self._before: QWidget | None = None
        self._searching: asyncio.Task[None] | None = None
        self._lay_out()
        self.text.textEdited.connect(self._search)
        self.text.returnPressed.connect(self._enter)
        self.rows.itemClicked.connect(self._choose)
        self.text.installEventFilter(self)
        shell.installEventFilter(self)

    def toggle(self) -> None:
        if self.isVisible():
            self._leave()
            return
        self._before = self._shell.focusWidget()
        self._commands = self._commands_now()
        self.text.clear()
        self._search("")
        self.show()
        self.raise_()
        self.text.setFocus()
        self._tasks.start(self._read_journal())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is self._shell:
            if event.type() == QEvent.Type.Resize:
                self._place()
        elif event.type() == QEvent.Type.FocusOut and not QApplication.activePopupWidget():
            self.hide()
        elif isinstance(event, QKeyEvent) and event.key() in (*_STEPS, Qt.Key.Key_Escape):
            # Accepted also as a shortcut, or Esc would stop the run behind the palette.
            event.accept()
            if event.type() == QEvent.Type.KeyPress:
                self._press(Qt.Key(event.key()))
            return True
        return False

    def _press(self, key: Qt.Key) -> None:
        if key == Qt.Key.Key_Escape:
            self._leave()
        else:
            self.rows.setCurrentRow(max(0, min(len(self.shown) - 1, self.rows.currentRow() + _STEPS[key])))

    async def _read_journal(self) -> None:
        with suppress(DeepthinkError):
            has_changed = await self._journal.refresh()
            recent = await self._journal.page(limit=_RECENT)
            if has_changed or recent != self._recent:
                self._recent = recent
                self._search(self.text.text(), keeps_row=True)

    def _search(self, text: str, *, keeps_row: bool = False) -> None:
        """Commands and recent titles at once. What the journal finds is added below, so nothing jumps."""
        everything = [*self._commands, *map(self._opening, self._recent)]
        if text.strip():
            scored = [(closeness(text[:80], each.title), each) for each in everything]
            everything = [each for score, each in sorted(scored, key=lambda pair: -pair[0]) if score]
        self._show(everything, self.rows.currentRow() if keeps_row else 0)
        self._searching = self._tasks.start(self._add_entries(text), replacing=self._searching)

    async def _add_entries(self, text: str) -> None:
        with suppress(DeepthinkError):
            hits = await self._journal.search(text, limit=_FOUND) if text.strip() else []
            listed = {each.id for each in self._recent if closeness(text[:80], each.title)}
            if entries := {hit.entry.id: hit.entry for hit in hits if hit.entry.id not in listed}:
                self._show([*self.shown, *map(self._opening, entries.values())], self.rows.currentRow())

    def _opening(self, entry: Listing) -> Command:
        created = entry.created.astimezone()
        return Command(
            entry.title, partial(self.entry_asked.emit, entry.path), f"{created.day} {created:%b %Y}"
        )

    def _show(self, commands: list[Command], row: int) -> None:
        self.shown = commands
        self.rows.clear()
        for command in commands:
            item = QListWidgetItem(one_line(command.title), self.rows)
            item.setData(_HINT, command.hint)
            item.setSizeHint(QSize(0, _ROW))
        self.rows.setCurrentRow(max(0, row))
        self.rows.setFixedHeight(_ROW * min(_ROWS, len(commands)))
        self.rows.setVisible(bool(commands))
        self.nothing.setVisible(not commands)
        self._place()

    def _place(self) -> None:
        self.adjustSize()
        self.move((self._shell.width() - _WIDTH) // 2, _TOP)

    def _enter(self) -> None:
        if self.shown or not self._searching or self._searching.done():
            self._choose()
        else:
            self._searching.add_done_callback(lambda task: None if task.cancelled() else self._choose())

    def _choose(self) -> None:
        if self.isVisible() and self.shown:
            command = self.shown[self.rows.currentRow()]
            self._leave()
            command.action()

    def _leave(self) -> None:
        self.hide()
        if self._before and isValid(self._before):
            self._before.setFocus()

    def _lay_out(self) -> None:
        self.rows.setAccessibleName("Commands and entries")
        self.rows.setItemDelegate(_Row(self.rows))
        self.rows.setUniformItemSizes(True)
        self.rows.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.rows.setFocusProxy(self.text)
        self.rows.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.nothing.setContentsMargins(10, 4, 10, 4)
        styled(self, "popover").setLayout(column(self.text, self.rows, self.nothing, margins=8))
        self.setFixedWidth(_WIDTH)
        self.hide()
