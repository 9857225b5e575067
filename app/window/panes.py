"""The panes of one open engine, and how they lead to each other."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from deepthink.agent.browsing.explore.result import ExploreResult
from deepthink.app.window.explore.pane import ExplorePane
from deepthink.app.window.settings.chooser import Chooser, FindServers
from deepthink.app.window.settings.service import Service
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
    from deepthink.app.window.journal.pane import JournalPane
    from deepthink.app.window.palette.palette import Palette
    from deepthink.app.window.research.pane import ResearchPane
    from deepthink.app.window.settings.pane import SettingsPane


class Panes(QObject):
    settings_changed = Signal()
    quick_box_asked = Signal()
    # With the kind of a new schedule, or with no text for the last one chosen.
    schedule_asked = Signal(str)
    # With a report's title, and its entry or None.
    researched = Signal(str, object)

    def __init__(
        self,
        shell: Shell,
        theme: Theme,
        engine: Deepthink,
        on_result: Callable[[ExploreResult], None] | None,
        find_servers: FindServers | None,
    ) -> None:
        super().__init__(shell)
        self.engine = engine
        self.hotkey_obstacle = ""
        self._is_firing = False
        self._is_closing = False
        self._shell = shell
        self._theme = theme
        self._find_servers = find_servers or running_servers
        self.tasks = Tasks()
        self._choosers: list[Chooser] = []
        self._is_locked = False
        self.service = Service(engine, self.tasks)
        self.real_window = RealWindow(engine, self.tasks)
        self.explore = ExplorePane(shell, engine, self.tasks, self.real_window, on_result)
        self.explore.entry_asked.connect(self.read)
        self.explore.settings_asked.connect(self._remedy)
        self.explore.running_changed.connect(self._show_model)
        self.explore.running_changed.connect(self._lock_model)
        shell.new_asked.connect(self._new)
        shell.palette_asked.connect(lambda: self.palette.toggle())
        shell.offer("chat", lambda: self.chat)
        shell.offer("research", lambda: self.research)
        shell.offer("journal", lambda: self.journal)
        shell.offer("settings", lambda: self.settings)
        shell.offer("welcome", lambda: self.welcome)
        self._follow_settings()

    @cached_property
    def chat(self) -> "ChatPane":
        # Each pane is imported when it is first needed, so that the window starts no slower for it.
        from deepthink.app.window.chat.pane import ChatPane

        pane = ChatPane(self.engine, self.tasks, self._shell.state, self.explore, self._find_servers)
        pane.status_changed.connect(partial(self._shell.set_status, "chat"))
        pane.running_changed.connect(self._lock_model)
        pane.entry_asked.connect(self.read)
        pane.called.connect(lambda why: self._shell.call_for_user(why, "chat", self._show_call_in_chat))
        pane.asks.pane.connect(
            lambda name: self._remedy() if name == "settings" else self._shell.show_pane(name)
        )
        return pane

    @cached_property
    def research(self) -> "ResearchPane":
        from deepthink.app.window.research.pane import ResearchPane

        pane = ResearchPane(self.engine, self.tasks, self._shell.state)
        pane.status_changed.connect(partial(self._shell.set_status, "research"))
        pane.running_changed.connect(self._lock_model)
        pane.entry_asked.connect(self.read)
        pane.settings_asked.connect(self._remedy)
        pane.finished.connect(self.researched)
        return pane

    @cached_property
    def palette(self) -> "Palette":
        from deepthink.app.window.palette.commands import commands_of
        from deepthink.app.window.palette.palette import Palette

        self._shell.pane("journal")
        palette = Palette(
            self._shell, self.journal.journal, self.tasks, partial(commands_of, self._shell, self)
        )
        palette.entry_asked.connect(self.read)
        return palette

    @cached_property
    def journal(self) -> "JournalPane":
        from deepthink.app.window.journal.pane import JournalPane

        pane = JournalPane(self.engine, self.tasks, self._shell.state)
        pane.status_changed.connect(partial(self._shell.set_status, "journal"))
        pane.topic_asked.connect(self.explore.propose)
        pane.research_asked.connect(self._propose_research)
        pane.surprise_asked.connect(self.explore.surprise)
        pane.settings_asked.connect(self._remedy)
        return pane

    @cached_property
    def settings(self) -> "SettingsPane":
        from deepthink.app.window.settings.pane import SettingsPane

        pane = SettingsPane(
            self.engine,
            self.tasks,
            self._shell.state,
            self._chooser(forgets=True),
            self.real_window,
            self.service,
        )
        pane.changed.connect(self._follow_settings)
        pane.runs.resume_asked.connect(self.explore.resume)
        pane.show_hotkey(self.hotkey_obstacle)
        return pane

    @cached_property
    def welcome(self) -> Welcome:
        pane = Welcome(self.engine, self.tasks, self._chooser(forgets=False))
        pane.finished.connect(partial(self._shell.show_pane, "explore"))
        return pane

    @property
    def is_busy(self) -> bool:
        built = self._shell.panes
        is_replying = "chat" in built and bool(self.chat.replies)
        is_researching = "research" in built and self.research.is_running
        return self.explore.is_running or is_replying or is_researching or self._is_firing

    def stop(self) -> None:
        self.explore.stop()
        # `close` gives a report its first stop, and a second would cut its ending short.
        if self._is_closing and "research" in self._shell.panes:
            self.research.stop()

    def set_firing(self, is_firing: bool) -> None:
        self._is_firing = is_firing
        self._lock_model()

    def set_hotkey_obstacle(self, why: str) -> None:
        self.hotkey_obstacle = why
        if "settings" in self._shell.panes:
            self.settings.show_hotkey(why)

    async def close(self) -> None:
        self._is_closing = True
        if "research" in self._shell.panes:
            await self.research.ended()
        if "chat" in self._shell.panes:
            await self.chat.ended()
        await self.explore.ended()
        if "settings" in self._shell.panes:
            await self.settings.saved()
        if "journal" in self._shell.panes:
            await self.journal.saved()
        await self.service.close()
        await self.tasks.close()
        if "chat" in self._shell.panes:
            await self.chat.release()

    def _new(self) -> None:
        if self._shell.current == "chat":
            self.chat.new()
        elif self._shell.current == "research":
            self.research.new()
        elif self._shell.current == "journal":
            self.journal.new()
        elif self._shell.current == "schedule":
            self.schedule_asked.emit("")
        else:
            self.explore.new()

    def _remedy(self, cause: str = "model") -> None:
        self._shell.show_pane("settings")
        self.settings.turn_to_remedy(cause)

    def _show_call_in_chat(self) -> None:
        self._shell.show_pane("chat")
        self.chat.show_call()

    def _propose_research(self, question: str) -> None:
        self._shell.show_pane("research")
        self.research.propose(question)

    def _lock_model(self) -> None:
        if (is_locked := self.is_busy) != self._is_locked:
            self._is_locked = is_locked
            for chooser in self._choosers:
                chooser.lock(is_locked)

    def _chooser(self, *, forgets: bool) -> Chooser:
        chooser = Chooser(self.engine, self.tasks, self._find_servers, forgets=forgets)
        chooser.lock(self._is_locked)
        chooser.proved.connect(self._show_model)
        self._choosers.append(chooser)
        return chooser

    def read(self, entry: Path) -> None:
        self.journal.reveal(entry)
        self._shell.show_pane("journal")

    def _follow_settings(self) -> None:
        settings = self.engine.settings
        self._theme.choose(settings.window.theme)
        self._shell.form.set_usual(settings.explore.steps, settings.browser.pace)
        self._show_model()
        if not self._is_closing:
            self.service.follow()
        self.settings_changed.emit()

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
