"""A conversation's model, strategy, native thinking and system prompt, and the form of its search."""

import asyncio
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QPlainTextEdit

from deepthink.agent.chat.menu import models_at_hand
from deepthink.agent.chat.messages import Setup
from deepthink.app.window.chat.wording import STRATEGIES
from deepthink.app.window.settings.chooser import FindServers
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.basics import Select, column, frame, label, row, say, styled
from deepthink.app.window.widgets.fitted import Fitted
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import DeepthinkError
from deepthink.engine.reasoning.evolving.saved import SavedPrompts

if TYPE_CHECKING:
    from deepthink.app.window.chat.search.form import SearchForm

_USUAL = "The usual model"
_ABOUT_STRATEGIES = "How the answer is worked out. The last four are deep searches, which make many calls"


class Options(QFrame):
    """`changed` carries the fields of `Setup` that the user has changed."""

    changed = Signal(object)

    def __init__(self, engine: Deepthink, tasks: Tasks, find_servers: FindServers) -> None:
        super().__init__()
        self.model = Select("Model", {"": _USUAL})
        self.strategy = Select("Strategy", STRATEGIES)
        self.think = Select("Native thinking", {"": "Off", "on": "On"})
        self.system = styled(QPlainTextEdit(tabChangesFocus=True), "small")
        self.saved = styled(Select("Saved prompts", {}), "filter")
        self.problem = label(look="error", wrap=True)
        self._engine = engine
        self._tasks = tasks
        self._find_servers = find_servers
        self._setup = Setup()
        self._searches = column()
        self._searching = frame(self._searches)
        self._lay_out()
        self.model.activated.connect(self._choose_model)
        if typed := self.model.lineEdit():
            typed.editingFinished.connect(self._choose_model)
        self.strategy.activated.connect(lambda: self.changed.emit({"strategy": self.strategy.value or None}))
        self.think.activated.connect(lambda: self.changed.emit({"think": bool(self.think.value)}))
        self.saved.activated.connect(lambda: tasks.start(self._take_saved(self.saved.value), owner=self))
        self.system.textChanged.connect(self._write_system)

    @cached_property
    def search(self) -> "SearchForm":
        from deepthink.app.window.chat.search.form import SearchForm

        self._searches.addWidget(form := SearchForm(self._engine, self._tasks))
        form.changed.connect(self.changed)
        return form

    def show_setup(self, setup: Setup) -> None:
        self._setup = setup
        self._show_model(setup.model or _USUAL)
        self.strategy.select(setup.strategy)
        self.think.select("on" * setup.think)
        if setup.system != self.system.toPlainText():
            self.system.setPlainText(setup.system)
        self.strategy.setEnabled(not setup.agent)
        self.strategy.setToolTip("The agent chooses its own way" if setup.agent else _ABOUT_STRATEGIES)
        self._searching.setVisible(setup.searches)
        if setup.searches:
            self.search.show_setup(setup)
        self.problem.hide()

    def limit(self, height: int) -> None:
        self._area.limit(height)

    def showEvent(self, _event: object) -> None:
        self._tasks.start(self._list_models(), owner=self)
        self._tasks.start(self._list_saved(), owner=self)

    async def _list_saved(self) -> None:
        names = await asyncio.to_thread(SavedPrompts(self._engine.home).names)
        self.saved.clear()
        for name in ("", *names):
            self.saved.addItem(name or "Use a saved prompt", name)
        self.saved.setVisible(bool(names))

    async def _take_saved(self, name: str) -> None:
        self.saved.select("")
        try:
            if name:
                saved = await asyncio.to_thread(SavedPrompts(self._engine.home).get, name)
                # As an edit, so that Undo brings back what was there.
                self.system.selectAll()
                self.system.insertPlainText(saved.text)
        except DeepthinkError as error:
            say(self.problem, str(error))

    async def _list_models(self) -> None:
        for each in await models_at_hand(self._engine, await self._find_servers()):
            if self.model.findText(each) < 0:
                self.model.addItem(each, each)

    def _show_model(self, text: str) -> None:
        if self.model.findText(text) < 0:
            self.model.addItem(text, text)
        self.model.setCurrentIndex(self.model.findText(text))
        self.model.setEditText(text)

    def _choose_model(self) -> None:
        text = self.model.currentText().strip()
        chosen = None if text in ("", _USUAL) else text
        try:
            if chosen:
                self._engine.model_named(chosen)
        except DeepthinkError as error:
            say(self.problem, str(error))
        else:
            self.changed.emit({"model": chosen})

    def _write_system(self) -> None:
        if (text := self.system.toPlainText()) != self._setup.system:
            self.changed.emit({"system": text})

    def _lay_out(self) -> None:
        self.model.setEditable(True)
        self.model.setInsertPolicy(Select.InsertPolicy.NoInsert)
        self.model.setToolTip("Choose one, or type provider:model, such as ollama:qwen3:4b")
        self.think.setMinimumContentsLength(3)
        self.think.setToolTip("For a model that can think before it answers")
        self.system.setAccessibleName("System prompt")
        self.system.setPlaceholderText("What the model should know or keep to in this conversation")
        self.system.setFixedHeight(64)
        self.setFocusProxy(self.model)
        selects = (self.model, self.strategy, self.think)
        choices = row(*(column(label(each.accessibleName(), "heading"), each, gap=4) for each in selects))
        choices.setStretch(0, 2)
        choices.setStretch(1, 3)
        system = column(row(label("System prompt", "heading"), None, self.saved), self.system, gap=4)
        content = frame(column(choices, self.problem, self._searching, system, margins=(12, 8, 12, 8)))
        self._area = Fitted(content, "Options", most=400)
        self._area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        styled(self, "card").setLayout(column(self._area, margins=(0, 4, 0, 4)))
        self.saved.setMinimumContentsLength(16)
        self.strategy.setMaxVisibleItems(len(STRATEGIES))
        self.saved.hide()
        self._searching.hide()
        self.problem.hide()
