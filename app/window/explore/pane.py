"""Switching between the two forms and a run in the browser, one run at a time."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from functools import cached_property, partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from deepthink.agent.browsing.explore.options import ExploreOptions
from deepthink.agent.browsing.explore.result import ExploreResult
from deepthink.agent.browsing.task import record as task
from deepthink.agent.browsing.task.options import TaskOptions
from deepthink.agent.browsing.task.result import TaskResult
from deepthink.app.window.explore.form import FIELDS, SURPRISE, Form
from deepthink.app.window.explore.live import Live
from deepthink.app.window.live.outing import Watched
from deepthink.app.window.shell import Shell
from deepthink.app.window.task.form import TaskForm
from deepthink.app.window.task.live import TaskLive
from deepthink.app.window.task.real_window import RealWindow
from deepthink.app.window.task.wish import Wish
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.bar import Action
from deepthink.app.window.widgets.basics import row, shortcut
from deepthink.app.window.widgets.states import Failure
from deepthink.app.window.widgets.switch import Switch
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import Cause, DeepthinkError, ToolError
from deepthink.engine.runs.run import Run
from deepthink.engine.runs.runs import RunListing

Result = TypeVar("Result", ExploreResult, TaskResult)

_UNEXPECTED = "Something unexpected went wrong; what was found is in the journal."
_BUSY = "The Explore pane runs one thing at a time, and is busy; stop that or wait for it, then try again."
_MODES = {"explore": "Explore", "task": "Do this for me"}


class ExplorePane(QObject):
    running_changed = Signal(bool)
    entry_asked = Signal(object)
    # With the cause of a failure.
    settings_asked = Signal(str)
    # With a parent's run, and the view of its child.
    child_shown = Signal(object, object)

    def __init__(
        self,
        shell: Shell,
        engine: Deepthink,
        tasks: Tasks,
        real_window: RealWindow,
        on_result: Callable[[ExploreResult], None] | None,
    ) -> None:
        super().__init__(shell)
        self.live: Watched | None = None
        self.is_running = False
        self.exit_code = 0
        self.switches: dict[str, Switch] = {}
        self._shell = shell
        self.running_changed.connect(shell.set_browsing)
        self._form = shell.form
        self._mode = "explore"
        self._engine = engine
        self._tasks = tasks
        self._real_window = real_window
        self._on_result = on_result
        self._running: asyncio.Task[None] | None = None
        self.outcome: ExploreResult | TaskResult | DeepthinkError | None = None
        self._add_switch(self._form, "explore")
        self._form.asked.connect(self.start)
        shortcut(shell, "Ctrl+E", partial(self.new, "explore"))
        shortcut(shell, "Ctrl+D", partial(self.new, "task"))
        if shell.state.get("explore.form", "") == "task":
            self._mode = "task"
            self._show_form()

    @cached_property
    def task_form(self) -> TaskForm:
        form = TaskForm(self._engine, self._tasks, self._real_window, self._shell.state)
        form.asked.connect(self.do)
        self._add_switch(form, "task")
        self._shell.explore.addWidget(form)
        return form

    def start(self, values: Mapping[str, Any]) -> None:
        self._shell.show_pane("explore")
        if not self.is_running:
            self._form.keep_draft(values)
            self._begin("explore", self._explore(values))

    def surprise(self) -> None:
        """Asked for where the form is out of sight, so a start that was left in it does not count."""
        self.start(self._form.values() | SURPRISE | {"start": None})

    def do(self, wish: Wish) -> None:
        self._shell.show_pane("explore")
        if not self.is_running:
            self.task_form.failure.hide()
            self._begin("task", self._do(wish))

    def resume(self, listing: RunListing) -> None:
        """A stored exploration or task."""
        self._shell.show_pane("explore")
        if self.live and self.is_running:
            self.live.notices.add(_BUSY)
        elif listing.kind == task.KIND:
            self.do(Wish(listing.title, run=listing.run))
        elif not self.is_running:
            again = partial(self.resume, listing)
            self._begin(
                "explore", self._watch(lambda live: live.resume(self._engine, listing.run), again, again)
            )

    async def explore_for(self, parent: Run, options: ExploreOptions) -> ExploreResult:
        """As a child of another run, and without leaving the pane that the user is on."""
        values = options.model_dump(exclude_unset=True)
        return await self._run_child("explore", partial(self._explore, values, parent), ExploreResult)

    async def do_for(self, parent: Run, options: TaskOptions) -> TaskResult:
        wish = Wish(options.goal, options.model_dump(exclude_unset=True), parent=parent)
        return await self._run_child("task", partial(self._do, wish), TaskResult)

    def propose(self, topic: str, start: str | None = None) -> None:
        """Put a topic in the form, where it waits if something is running."""
        self._form.suggest(topic)
        if start:
            self._form.start.setText(start)
        if isinstance(self.live, Live) and self.is_running:
            self.live.notebook.steps.add(f"Kept for the next exploration: {topic or start}")
        self.new("explore")

    def new(self, mode: str | None = None) -> None:
        """Show a form, by default the one that was last used."""
        self._mode = mode or self._mode
        if not self.is_running:
            self._show_form()
        self._shell.show_pane("explore")

    def stop(self) -> None:
        if self.live and self.live.outing and self.is_running:
            self._shell.show_pane("explore")
            self.live.stop()
        elif self._running:
            self._running.cancel()

    async def ended(self) -> None:
        if self._running:
            await asyncio.wait([self._running])

    async def _run_child(
        self, mode: str, work: Callable[[], Coroutine[Any, Any, None]], kind: type[Result]
    ) -> Result:
        """If the parent stops waiting, the child still ends in good order."""
        if self.is_running:
            raise ToolError(_BUSY)
        self._begin(mode, work())
        await self.ended()
        if isinstance(self.outcome, kind):
            return self.outcome
        raise self.outcome if isinstance(self.outcome, DeepthinkError) else ToolError("It did not finish.")

    def _begin(self, mode: str, work: Coroutine[Any, Any, None]) -> None:
        self._mode, self.is_running, self.outcome = mode, True, None
        self.running_changed.emit(True)
        self._running = self._tasks.start(work)

    def _end(self) -> None:
        self.is_running = False
        self.running_changed.emit(False)

    async def _explore(self, values: Mapping[str, Any], parent: Run | None = None) -> None:
        async def explore(live: Live) -> ExploreResult:
            result = await live.explore(self._engine, ExploreOptions.checked(**values), parent)
            if not result.error:
                self._form.drop_draft(values.get("topic"))
            return result

        await self._watch(explore, partial(self._retry, values), partial(self.start, values), parent)

    async def _watch(
        self,
        work: Callable[[Live], Awaitable[ExploreResult]],
        retry: Action,
        again: Action,
        parent: Run | None = None,
    ) -> None:
        """`retry` is offered if it cannot begin, and `again` if it fails later."""
        self.exit_code = 1
        self._show_live(live := Live(self._tasks), parent)
        live.entry_asked.connect(self.entry_asked)
        try:
            self.outcome = result = await work(live)
        except DeepthinkError as error:
            self.outcome, self.exit_code = error, error.exit_code
            self._show_form()
            if not parent:
                self._explain(self._form.failure, str(error), error.cause, retry)
        else:
            self._conclude(live, result, again)
        finally:
            if self.live is live and not live.result:
                live.failure.tell(_UNEXPECTED, "Try again", again)
            self._end()

    async def _do(self, wish: Wish) -> None:
        self._show_live(live := TaskLive(self._engine, self._tasks, self._real_window), wish.parent)
        live.asked.connect(self.do)
        live.entry_asked.connect(self.entry_asked)
        live.called.connect(self._shell.call_for_user)
        try:
            self.outcome = result = await live.do(wish)
        except DeepthinkError as error:
            self.outcome = error
            self._show_form()
            retry = self.task_form.go.click if wish.options else partial(self.do, wish)
            if not wish.parent:
                self._explain(self.task_form.failure, str(error), error.cause, retry)
        else:
            if result.error:
                self._explain(live.failure, result.error, result.cause, partial(self.do, live.again))
            if result.confirmed and not wish.parent and live.task:
                self.task_form.drop_draft(live.task.record.goal)
        finally:
            if self.live is live and not live.result:
                live.failure.tell("Something unexpected went wrong.", "Back to the form", self.new)
            self._end()

    def _retry(self, values: Mapping[str, Any]) -> None:
        """With the form as it now stands, and those options from the command line that it has no room for."""
        flags = {name: value for name, value in values.items() if name not in FIELDS}
        self.start(flags | self._form.values() | (SURPRISE if flags.get("surprise") else {}))

    def _conclude(self, live: Live, result: ExploreResult, again: Action) -> None:
        self.exit_code = int(result.status == "failed")
        if result.error:
            self._explain(live.failure, result.error, result.cause, again)
        if live.isVisible():
            (live.read if result.entry else live.new).setFocus()
        if self._on_result:
            self._on_result(result)

    def _explain(self, failure: Failure, error: str, cause: Cause | None, retry: Action) -> None:
        failure.explain(error, cause, retry, partial(self.settings_asked.emit, cause))

    def _add_switch(self, form: Form | TaskForm, mode: str) -> None:
        self.switches[mode] = switch = Switch(_MODES, mode)
        switch.buttons["explore"].setToolTip("Ctrl+E")
        switch.buttons["task"].setToolTip("Ctrl+D")
        switch.chosen.connect(self.new)
        form.head.addLayout(row(None, switch, None))

    def _show_live(self, live: Watched, parent: Run | None) -> None:
        live.status_changed.connect(partial(self._shell.set_status, "explore"))
        live.new_asked.connect(self.new)
        self._shell.explore.addWidget(live)
        live.resize(self._shell.explore.size())
        self._replace_live(live)
        self.live = live
        if parent:
            self.child_shown.emit(parent, live)

    def _show_form(self) -> None:
        self._shell.state.set("explore.form", self._mode)
        self._replace_live(self.task_form if self._mode == "task" else self._form)

    def _replace_live(self, shown: QWidget) -> None:
        self._shell.explore.setCurrentWidget(shown)
        if self._shell.current == "explore":
            shown.setFocus()
        if live := self.live:
            self.live = None
            self._shell.explore.removeWidget(live)
            self._shell.set_status("explore", "")
            live.view.page.drop_frames()
            live.deleteLater()
