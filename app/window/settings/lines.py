"""Lines that each show one setting, and save it to `settings.toml` as soon as it is changed."""

import asyncio
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLabel, QLineEdit, QWidget

from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.basics import (
    Count,
    Item,
    Select,
    button,
    column,
    field,
    frame,
    label,
    row,
    say,
)
from deepthink.app.window.widgets.states import ask_for_path
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import DeepthinkError


class SettingLines(QWidget):
    """`controls`, `titles` and `problems` go by the setting's name in the file."""

    changed = Signal()

    def __init__(self, engine: Deepthink, tasks: Tasks) -> None:
        super().__init__()
        self.controls: dict[str, QWidget] = {}
        self.titles: dict[str, str] = {}
        self.problems: dict[str, QLabel] = {}
        self._engine = engine
        self._tasks = tasks
        self._saving = asyncio.Lock()

    async def saved(self) -> None:
        """Wait for the changes that are on their way to the file."""
        async with self._saving:
            pass

    def _count(self, name: str, title: str, about: str, most: int, least: int = 1) -> QWidget:
        count = Count(title, most)
        count.setMinimum(least)
        count.setValue(min(most, self._stored(name)))
        count.setKeyboardTracking(False)
        count.valueChanged.connect(lambda: self._change(name, count.value))
        return self._line(name, title, about, count, None)

    def _select(self, name: str, title: str, about: str, choices: dict[str, str]) -> QWidget:
        select = Select(title, choices)
        select.select(self._stored(name))
        select.currentIndexChanged.connect(lambda: self._change(name, lambda: select.value))
        return self._line(name, title, about, select)

    def _switch(self, name: str, title: str, about: str) -> QWidget:
        select = Select(title, {"on": "On", "off": "Off"})
        select.select("on" if self._stored(name) else "off")
        select.currentIndexChanged.connect(lambda: self._change(name, lambda: select.value == "on"))
        return self._line(name, title, about, select)

    def _text(
        self, name: str, title: str, about: str, usual: str, parse: Callable[[str], object] = str
    ) -> QWidget:
        return self._line(name, title, about, self._field(name, title, usual, parse))

    def _path(self, name: str, title: str, about: str, usual: str, *, folder: bool) -> QWidget:
        edit = self._field(name, title, usual, str)

        def take(path: str) -> None:
            edit.setText(path)
            edit.editingFinished.emit()

        choose = button("Choose…", partial(ask_for_path, self, title, take, folder=folder))
        choose.setAccessibleName(f"Choose the {title.lower()}")
        return self._line(name, title, about, edit, choose)

    def _field(
        self, name: str, title: str, usual: str, parse: Callable[[str], object], empty: str | None = None
    ) -> QLineEdit:
        edit, stored = field(title, usual), self._stored(name)
        edit.setText(", ".join(stored) if isinstance(stored, list) else "" if stored is None else str(stored))
        edit.editingFinished.connect(
            lambda: self._change(name, lambda: parse(text) if (text := edit.text().strip()) else empty)
        )
        return edit

    def _line(self, name: str, title: str, about: str, control: QWidget, *beside: Item) -> QWidget:
        self.controls[name], self.problems[name] = control, label(look="error", wrap=True)
        self.titles[name] = title
        control.setAccessibleDescription(about)
        words = frame(column(label(title), label(about, "caption", wrap=True), gap=0))
        words.setFixedWidth(290)
        line = frame(column(row(words, control, *beside), self.problems[name], gap=4))
        self.problems[name].hide()
        return line

    def _stored(self, name: str) -> Any:
        return attrgetter(name)(self._engine.settings)

    def _change(self, name: str, read: Callable[[], object]) -> None:
        self._tasks.start(self._save(name, read))

    async def _save(self, name: str, read: Callable[[], object]) -> None:
        try:
            # Each change rewrites the whole file, so two at once would lose one.
            async with self._saving:
                value, stored = read(), self._stored(name)
                if value != (None if stored == [] else stored):
                    await self._engine.change_settings({name: value})
        except DeepthinkError as error:
            say(self.problems[name], str(error))
        else:
            self.problems[name].hide()
            self.changed.emit()
