"""Switching between the form and a live exploration, one at a time."""

import asyncio
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from deepthink.agent.browsing.explore.options import ExploreOptions
from deepthink.agent.browsing.explore.result import ExploreResult
from deepthink.app.window.explore.form import FIELDS
from deepthink.app.window.explore.live import Live
from deepthink.app.window.shell import Shell
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.states import Failure
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import DeepthinkError

# A run keeps only the sentence of its failure, so the remedy goes by what that names.
_ABOUT_SETTINGS = re.compile(
    r"\b(models?|key|provider|base URL|settings?|Chromium|language)\b", re.IGNORECASE
)
_UNEXPECTED = "Something unexpected went wrong; what was found is in the journal."


class ExplorePane(QObject):
    running_changed = Signal(bool)
    entry_asked = Signal(object)

    def __init__(
        self,
        shell: Shell,
        engine: Deepthink,
        tasks: Tasks,
        on_result: Callable[[ExploreResult], None] | None,
    ) -> None:
        super().__init__(shell)
        self.live: Live | None = None
        self.is_running = False
        self.exit_code = 0
        self._shell = shell
        self._form = shell.form
        self._engine = engine
        self._tasks = tasks
        self._on_result = on_result
        self._running: asyncio.Task[None] | None = None
        self._form.asked.connect(self.start)
        shell.new_asked.connect(self.new)

    def start(self, values: Mapping[str, Any]) -> None:
        self._shell.show_pane("explore")
        if not self.is_running:
            self.is_running = True
            self._form.keep_draft(values)
            self._running = self._tasks.start(self._run(values))

    def propose(self, topic: str) -> None:
        """Put a topic in the form, where it waits if an exploration is running."""
        self._form.suggest(topic)
        if self.live and self.is_running:
            self.live.notebook.steps.add(f"Kept for the next exploration: {topic}")
        self.new()

    def new(self) -> None:
        if not self.is_running:
            self._drop_live()
        self._shell.show_pane("explore")

    def stop(self) -> None:
        if self.live and self.is_running:
            self._shell.show_pane("explore")
            self.live.stop()
        elif self._running:
            self._running.cancel()

    async def ended(self) -> None:
        if self._running:
            await asyncio.wait([self._running])

    async def _run(self, values: Mapping[str, Any]) -> None:
        self.exit_code = 1
        self.running_changed.emit(True)
        try:
            options = ExploreOptions.checked(**values)
            result = await self._new_live().explore(self._engine, options)
        except DeepthinkError as error:
            self.exit_code = error.exit_code
            self._drop_live()
            self._explain(self._form.failure, str(error), partial(self._retry, values))
        else:
            self._conclude(result, values)
        finally:
            self.is_running = False
            if self.live and not self.live.result:
                self.live.failure.tell(_UNEXPECTED, "Try again", partial(self.start, values))
            self.running_changed.emit(False)

    def _retry(self, values: Mapping[str, Any]) -> None:
        """With the form as it now stands, and those options from the command line that it has no room for."""
        flags = {name: value for name, value in values.items() if name not in FIELDS}
        self.start(flags | self._form.values())

    def _conclude(self, result: ExploreResult, values: Mapping[str, Any]) -> None:
        assert self.live is not None
        self.exit_code = int(result.status == "failed")
        if result.error:
            self._explain(self.live.failure, result.error, partial(self.start, values))
        if self.live.isVisible():
            (self.live.read if result.entry else self.live.new).setFocus()
        if self._on_result:
            self._on_result(result)

    def _explain(self, failure: Failure, cause: str, retry: Callable[[], object]) -> None:
        if _ABOUT_SETTINGS.search(cause):
            failure.tell(cause, "Open Settings", partial(self._shell.show_pane, "settings"))
        else:
            failure.tell(cause, "Try again", retry)

    def _new_live(self) -> Live:
        self._drop_live()
        self.live = live = Live(self._tasks)
        live.status_changed.connect(partial(self._shell.set_status, "explore"))
        live.entry_asked.connect(self.entry_asked)
        live.new_asked.connect(self.new)
        self._shell.explore.addWidget(live)
        live.resize(self._shell.explore.size())
        self._shell.explore.setCurrentWidget(live)
        live.setFocus()
        return live

    def _drop_live(self) -> None:
        if live := self.live:
            self.live = None
            self._shell.explore.removeWidget(live)
            self._shell.set_status("explore", "")
            live.view.page.drop_frames()
            live.deleteLater()
            self._form.setFocus()
