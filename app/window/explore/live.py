"""One exploration on screen."""

from PySide6.QtCore import Signal

from deepthink.agent.browsing.explore.events import BuiltOn, Remarked, StepTaken, Surprised
from deepthink.agent.browsing.explore.exploration import Exploration
from deepthink.agent.browsing.explore.options import ExploreOptions
from deepthink.agent.browsing.explore.result import ExploreResult
from deepthink.app.window.explore.notebook import Notebook
from deepthink.app.window.explore.wording import headline, outcome, standing
from deepthink.app.window.live.outing import IN_CONTROL, Watched
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.basics import button, styled
from deepthink.engine.core import Deepthink
from deepthink.engine.runs.events import Event
from deepthink.engine.runs.run import Run


class Live(Watched):
    entry_asked = Signal(object)

    def __init__(self, tasks: Tasks) -> None:
        notebook = Notebook()
        super().__init__(tasks, notebook, "New exploration")
        self.exploration: Exploration | None = None
        self.result: ExploreResult | None = None
        self.notebook = notebook
        self.read = button("Read the entry", self._read, "primary")
        styled(self.halt, "primary")
        self._lay_out(self.view, self.read)

    async def explore(self, engine: Deepthink, options: ExploreOptions, parent: Run | None) -> ExploreResult:
        on = Exploration(
            engine, options, watcher=self.view, view=self._view_size(), report=self._report, parent=parent
        )
        return await self._watch(on, "A surprise" if options.surprise else headline(options.topic))

    async def resume(self, engine: Deepthink, run: str) -> ExploreResult:
        on = await Exploration.resuming(
            engine, run, watcher=self.view, view=self._view_size(), report=self._report
        )
        self.notebook.catch_up(await engine.runs.events(run), on.record)
        self.notices.pass_over(on.record.notices)
        return await self._watch(on, headline(on.record.topic))

    async def _watch(self, on: Exploration, title: str) -> ExploreResult:
        self.exploration = on
        on.subscribe(self._take)
        self.notebook.steered.connect(on.steer)
        try:
            with self._watching(on, title):
                self.result = await on.go()
                return self.result
        finally:
            if not on.record.focuses:
                self.notebook.focus.setText("I did not get that far.")

    def _take(self, event: Event) -> None:
        assert self.exploration is not None
        if event.type == Surprised.type:
            self.title.setText(headline(self.exploration.record.topic))
        self.notebook.take(event, self.exploration.record)
        if event.type in (StepTaken.type, Remarked.type, BuiltOn.type):
            self._doing = "Looking around"
        self._refresh()

    def _show_run(self) -> None:
        on = self.exploration
        assert on is not None
        is_ending = bool(self._stops or (on.record.steps and not on.browser))
        self.halt.setText("Finish now" if self._stops else "Stop and write up")
        self.halt.setToolTip("Write the entry without waiting for the model" if self._stops else "Esc")
        self.halt.setEnabled(self._stops < 2)
        self.read.setVisible(bool(self.result and self.result.entry))
        self.state.setText(self._state(on, is_ending))
        doing = None if self._is_paused or self.is_over else f"{self._doing}…"
        self.notebook.steps.set_doing(doing, len(on.record.steps) + 1 if self._browser else None)
        self.notebook.steer.setEnabled(not is_ending)
        if self.is_over:
            self.notebook.end()
        self.notices.follow(on.record.notices)
        self.status_changed.emit(standing(on.record, on.run.budget, on.run.usage))

    def _state(self, on: Exploration, is_ending: bool) -> str:
        if self.is_over:
            return outcome(on.record)
        if self._is_theirs:
            return IN_CONTROL
        if is_ending or self._is_paused:
            return "Writing the entry…" if is_ending else "Paused"
        return f"Exploring for {self._so_far} · read-only"

    def _read(self) -> None:
        if self.result and self.result.entry:
            self.entry_asked.emit(self.result.entry)
