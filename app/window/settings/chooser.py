"""Choosing a model, and proving the choice with a real reply."""

import asyncio
from collections.abc import Awaitable, Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QWidget

from deepthink.app.window.settings.ways import BuiltIn, Elsewhere, Running, Way, Wish
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.basics import button, column, frame, label, row, say
from deepthink.app.window.widgets.states import Failure, Working
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import DeepthinkError
from deepthink.engine.models.providers import Choice
from deepthink.engine.progress import Progress

FindServers = Callable[[], Awaitable[list[tuple[Choice, list[str]]]]]


class Chooser(QWidget):
    proved = Signal()
    locked = Signal(bool)

    def __init__(self, engine: Deepthink, tasks: Tasks, find_servers: FindServers, *, forgets: bool) -> None:
        super().__init__()
        self.built_in, self.elsewhere = BuiltIn(engine.hub), Elsewhere()
        self.ways: list[Way] = []
        self.use = button("", self._use, "primary")
        self.cancel = button("Cancel", self._cancel)
        self.forget = button("Forget its key", lambda: tasks.start(self._forget()))
        self.actions_row = row(self.use, self.cancel, self.forget, None)
        self.working, self.failure = Working(), Failure()
        self.reply = label(look="reading", wrap=True)
        self.note = label(look="warning", wrap=True)
        self._engine = engine
        self._tasks = tasks
        self._forgets = forgets
        self._find_servers = find_servers
        self._looking: asyncio.Task[None] | None = None
        self.is_locked = self._was_touched = False
        self._proving: asyncio.Task[None] | None = None
        self._group = QButtonGroup(self)
        self._cards = column()
        self._choices = frame(self._cards)
        self._proof = frame(
            column(label("✓ It works. The model replied:", "success"), self.reply, margins=12), "card"
        )
        self.setLayout(
            column(
                self._choices, self.working, self.failure, self._proof, self.note, self.actions_row, gap=12
            )
        )
        self._add(self.built_in, 0)
        self._add(self.elsewhere, 1)
        self._group.buttonClicked.connect(self._touched)
        self._select_current()
        self._clear()
        self._show_state(is_proving=False)

    @property
    def way(self) -> Way:
        return next((way for way in self.ways if way.radio.isChecked()), self.built_in)

    def lock(self, is_locked: bool) -> None:
        """A run keeps the model that it began with."""
        self.is_locked = is_locked
        if self._proving and not self._proving.done():
            self._proving.cancel()
            self.failure.tell("A run began, so the model was not changed.", "Try again", self.use.click)
        say(self.note, "The model cannot be changed while it is in use." if is_locked else None)
        self._show_state(is_proving=False)
        self.locked.emit(is_locked)

    def showEvent(self, _event: object) -> None:
        """Until one is found, since the user may have left to start it."""
        if not any(isinstance(way, Running) for way in self.ways):
            self._looking = self._tasks.start(self._look_for_servers(), replacing=self._looking)

    def _add(self, way: Way, place: int) -> None:
        self.ways.insert(place, way)
        self._group.addButton(way.radio)
        self._cards.insertWidget(place, way)
        way.changed.connect(self._show_action)
        way.submitted.connect(self.use.click)

    def _select_current(self) -> None:
        settings = self._engine.settings
        try:
            choice = self._engine.model.choice
        except DeepthinkError:
            self.built_in.radio.setChecked(True)
            return
        if choice.provider.name != "builtin":
            self.elsewhere.select(choice.provider.name, choice.model, choice.base_url)
            self.elsewhere.radio.setChecked(True)
        else:
            self.built_in.select(choice.model or self.built_in.models.value)
            self.built_in.radio.setChecked(True)
        self._was_touched = bool(settings.provider or settings.window.welcomed or choice.base_url)

    async def _look_for_servers(self) -> None:
        for choice, models in reversed(await self._find_servers()):
            way, wish = Running(choice, models), self.way.wish()
            self._add(way, 0)
            is_in_use = (wish.provider, wish.base_url) == (way.provider, None)
            if is_in_use and wish.model:
                way.models.select(wish.model)
            if models and (is_in_use or not self._was_touched):
                way.radio.setChecked(True)

    def _touched(self) -> None:
        self._was_touched = True

    def _use(self) -> None:
        self._was_touched = True
        self._proving = self._tasks.start(self._prove(self.way.wish()), replacing=self._proving)

    def _cancel(self) -> None:
        if self._proving:
            self._proving.cancel()

    async def _prove(self, wish: Wish) -> None:
        self._clear()
        self.working.tell("Asking the model for a reply")
        self._show_state(is_proving=True)
        try:
            reply, warning = await self._engine.use_model(
                wish.provider, wish.model, wish.base_url, key=wish.key, report=self._report
            )
        except DeepthinkError as error:
            self.failure.tell(str(error), "Try again", self.use.click)
        else:
            self.elsewhere.key.clear()
            self.reply.setText(reply[:400])
            self._proof.show()
            say(self.note, warning)
            self.built_in.changed.emit()
            self.proved.emit()
        finally:
            self._show_state(is_proving=False)

    async def _forget(self) -> None:
        wish, keys = self.way.wish(), self._engine.keys
        self._clear()
        try:
            choice = Choice.of(wish.provider, wish.model, wish.base_url)
            was_stored = await self._engine.forget_key(choice)
            remains = await keys.find(choice)
        except DeepthinkError as error:
            self.failure.tell(str(error), "Try again", self.forget.click)
            return
        text = "The key is forgotten." if was_stored else "No key was stored for it."
        say(self.note, text + f" {choice.provider.key_variable} still gives one." * bool(remains))

    def _report(self, progress: Progress) -> None:
        self.working.tell(progress.label, progress.done, progress.total)

    def _clear(self) -> None:
        for outcome in (self._proof, self.failure, self.note):
            outcome.hide()

    def _show_state(self, *, is_proving: bool) -> None:
        # Or the focus would fall to whatever is next, and a second Enter would skip the set-up.
        if is_proving and self.isAncestorOf(self.window().focusWidget() or self.window()):
            self.setFocus()
        for control in (self._choices, self.use, self.forget):
            control.setEnabled(not is_proving and not self.is_locked)
        if not is_proving and (self.hasFocus() or self.cancel.hasFocus()):
            self.use.setFocus()
        self.working.setVisible(is_proving)
        self.cancel.setVisible(is_proving)
        self._show_action()

    def _show_action(self) -> None:
        self.use.setText(self.way.action())
        self.forget.setVisible(self._forgets and self.way is self.elsewhere)
