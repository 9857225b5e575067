"""The panes of one open engine, and how they lead to each other."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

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

if TYPE_CHECKING:
    from deepthink.app.window.chat.pane import ChatPane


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
        self._choosers: list[Chooser] = []
        self._is_locked = False
        self.real_window = RealWindow(engine, self._tasks)
        self.explore = ExplorePane(shell, engine, self._tasks, self.real_window, on_result)
        self.explore.entry_asked.connect(self._read)
        self.explore.running_changed.connect(self._show_model)
        self.explore.running_changed.connect(self._lock_model)
        shell.new_asked.connect(self._new)
        shell.offer("chat", lambda: self.chat)
        shell.offer("journal", lambda: self.journal)
        shell.offer("settings", lambda: self.settings)
        shell.offer("welcome", lambda: self.welcome)
        self._follow_settings()

    @cached_property
    def chat(self) -> "ChatPane":
        # Imported here, so that the window starts no slower for it.
        from deepthink.app.window.chat.pane import ChatPane

        pane = ChatPane(self.engine, self._tasks, self.explore, self._find_servers)
        pane.status_changed.connect(partial(self._shell.set_status, "chat"))
        pane.running_changed.connect(self._lock_model)
        pane.entry_asked.connect(self._read)
        pane.asks.pane.connect(self._shell.show_pane)
        return pane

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
        if "chat" in self._shell.panes:
            await self.chat.ended()
        await self.explore.ended()
        if "settings" in self._shell.panes:
            await self.settings.saved()
        await self._tasks.close()
        if "chat" in self._shell.panes:
            await self.chat.release()

    def _new(self) -> None:
        if self._shell.current == "chat":
            self.chat.new()
        else:
            self.explore.new()

    def _lock_model(self) -> None:
        is_locked = self.explore.is_running or ("chat" in self._shell.panes and bool(self.chat.replies))
        if is_locked != self._is_locked:
            self._is_locked = is_locked
            for chooser in self._choosers:
                chooser.lock(is_locked)

    def _chooser(self, *, forgets: bool) -> Chooser:
        chooser = Chooser(self.engine, self._tasks, self._find_servers, forgets=forgets)
        chooser.lock(self._is_locked)
        chooser.proved.connect(self._show_model)
        self._choosers.append(chooser)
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
