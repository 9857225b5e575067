"""The panes of one open engine, and how they lead to each other."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path

from deepthink.agent.browsing.explore.result import ExploreResult
from deepthink.app.window.explore.pane import ExplorePane
from deepthink.app.window.journal.pane import JournalPane
from deepthink.app.window.settings.chooser import Chooser, FindServers
from deepthink.app.window.settings.pane import SettingsPane
from deepthink.app.window.settings.welcome import Welcome
from deepthink.app.window.shell import Shell
from deepthink.app.window.task.real_window import RealWindow
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.theme import Theme
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import DeepthinkError
from deepthink.engine.models.servers import running_servers
from deepthink.engine.progress import size_in_words


class Panes:
    def __init__(
        self,
        shell: Shell,
        theme: Theme,
        engine: Deepthink,
        on_result: Callable[[ExploreResult], None] | None,
        find_servers: FindServers | None,
    ) -> None:
        self.engine = engine
        self._shell = shell
        self._theme = theme
        self._find_servers = find_servers or running_servers
        self._tasks = Tasks()
        self.real_window = RealWindow(engine, self._tasks)
        self.explore = ExplorePane(shell, engine, self._tasks, self.real_window, on_result)
        self.explore.entry_asked.connect(self._read)
        self.explore.running_changed.connect(self._show_model)
        shell.offer("journal", lambda: self.journal)
        shell.offer("settings", lambda: self.settings)
        shell.offer("welcome", lambda: self.welcome)
        self._follow_settings()

    @cached_property
    def journal(self) -> JournalPane:
        pane = JournalPane(self.engine, self._tasks)
        pane.status_changed.connect(partial(self._shell.set_status, "journal"))
        pane.topic_asked.connect(self.explore.propose)
        return pane

    @cached_property
    def settings(self) -> SettingsPane:
        pane = SettingsPane(self.engine, self._tasks, self._chooser(forgets=True), self.real_window)
        pane.changed.connect(self._follow_settings)
        return pane

    @cached_property
    def welcome(self) -> Welcome:
        pane = Welcome(self.engine, self._tasks, self._chooser(forgets=False))
        pane.finished.connect(partial(self._shell.show_pane, "explore"))
        return pane

    async def close(self) -> None:
        await self.explore.ended()
        if "settings" in self._shell.panes:
            await self.settings.saved()
        await self._tasks.close()

    def _chooser(self, *, forgets: bool) -> Chooser:
        chooser = Chooser(self.engine, self._tasks, self._find_servers, forgets=forgets)
        chooser.lock(self.explore.is_running)
        chooser.proved.connect(self._show_model)
        self.explore.running_changed.connect(chooser.lock)
        return chooser

    def _read(self, entry: Path) -> None:
        self.journal.reveal(entry)
        self._shell.show_pane("journal")

    def _follow_settings(self) -> None:
        settings = self.engine.settings
        self._theme.choose(settings.window.theme)
        self._shell.form.set_usual(settings.explore.steps, settings.browser.pace)
        self._show_model()

    def _show_model(self) -> None:
        try:
            model = self.engine.model
        except DeepthinkError:
            self._shell.model_status.setText("No usable model · choose one in Settings")
            return
        provider, builtin = model.choice.provider.title, model.builtin
        name = builtin.entry.title if builtin else model.name
        place = "on this computer" if model.is_local else "pages are sent to it"
        self._shell.model_status.setText(" · ".join(dict.fromkeys((provider, name, place))))
        self._shell.form.set_download(
            size_in_words(builtin.entry.size) if builtin and not builtin.downloaded else None
        )
