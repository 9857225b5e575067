"""The Settings pane. A setting is saved to `settings.toml` as soon as it is changed."""

import re
from importlib.metadata import version

from PySide6.QtWidgets import QLineEdit, QSystemTrayIcon, QWidget

from deepthink.agent.desktop.keyboard import checked_hotkey
from deepthink.agent.researching.output.styles import STYLES
from deepthink.app.window.away.keyboard import quick_command
from deepthink.app.window.explore.form import PACES
from deepthink.app.window.journal.storage import StorageView
from deepthink.app.window.settings.book import Book, Section
from deepthink.app.window.settings.checkup import CheckUp
from deepthink.app.window.settings.chooser import Chooser
from deepthink.app.window.settings.downloads import DownloadList
from deepthink.app.window.settings.lines import SettingLines
from deepthink.app.window.settings.runs import RunList
from deepthink.app.window.settings.servers import ServerList
from deepthink.app.window.settings.service import Service
from deepthink.app.window.settings.serving import RequestList, ServerState
from deepthink.app.window.settings.sites import ApprovedList, ProfileList, SecretList
from deepthink.app.window.settings.tools import MadeList, SkillList, ToolList
from deepthink.app.window.settings.wording import PRESETS, THEMES
from deepthink.app.window.state import WindowState
from deepthink.app.window.task.real_window import RealWindow
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.theme import CAPTION
from deepthink.app.window.widgets.basics import Select, column, label, say
from deepthink.app.window.widgets.words import Words
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import InputError
from deepthink.engine.language import checked_code
from deepthink.engine.settings import MOST_CALLS, MOST_CHECKS, MOST_STEPS, MOST_TABS, ToolSettings

_POLICIES = {"auto": "Suited to the model", "guided": "Guided", "open": "Open"}
_SEARCHES = {
    "auto": "Automatic",
    "ddgs": "Metasearch",
    "wikipedia": "Wikipedia",
    "searxng": "SearXNG",
    "ollama": "Ollama",
}
_MOVES = "Guided: code ranks the moves. Open: any move."
_STOP_KEY = ToolSettings().stop_key
_HISTORIES = {"compress": "Summarise the middle", "window": "Keep only the end"}


class SettingsPane(SettingLines):
    def __init__(
        self,
        engine: Deepthink,
        tasks: Tasks,
        state: WindowState,
        chooser: Chooser,
        real_window: RealWindow,
        service: Service,
    ) -> None:
        super().__init__(engine, tasks)
        self.chooser = chooser
        self.downloads = DownloadList(engine, tasks)
        chooser.proved.connect(self.downloads.load)
        self.downloads.setDisabled(chooser.is_locked)
        chooser.locked.connect(self.downloads.setDisabled)
        self.tools = ToolList(engine, tasks, self._change)
        self.problems |= {"tools.off": self.tools.problem, "tools.models": self.tools.problem}
        self.skills = SkillList(engine, tasks)
        self.servers = ServerList(engine, tasks)
        self.servers.listed.connect(self.tools.refresh)
        self.made = MadeList(engine, tasks)
        self.profiles = ProfileList(engine, tasks, real_window)
        self.secrets = SecretList(engine, tasks)
        self.approved = ApprovedList(engine, tasks)
        self.server = ServerState(engine, tasks, service)
        self.requests = RequestList(engine, tasks)
        self.runs = RunList(engine, tasks)
        self.check_up = CheckUp(engine, tasks)
        self.storage = StorageView(engine, tasks)
        self.storage.changed.connect(self._show_folder)
        self.hotkey_obstacle = label(look="warning", wrap=True)
        self.book = Book(self, self._pages(), state)
        self.setLayout(column(self.book))
        self.setFocusProxy(self.book)

    def places(self) -> dict[str, QWidget]:
        """Each page, section and setting, by a title that tells it from the others."""
        named = [
            *self.book.places.items(),
            *((self.titles[name], each) for name, each in self.controls.items()),
        ]
        return {" · ".join(dict.fromkeys((self.book.page_of(part), title))): part for title, part in named}

    def turn_to_remedy(self, cause: str) -> None:
        self.book.reveal(self.controls["browser.executable"] if cause == "browser" else self.chooser)

    def choose(self, name: str, value: str) -> None:
        select = self.controls[name]
        assert isinstance(select, Select)
        select.select(value)

    def show_hotkey(self, obstacle: str) -> None:
        instead = f"A shortcut of your desktop can run this instead: {quick_command()}"
        say(self.hotkey_obstacle, obstacle and f"{obstacle} {instead}")

    def showEvent(self, _event: object) -> None:
        self._show_folder()

    def _show_folder(self) -> None:
        """After a move, the field would otherwise put the old folder back."""
        edit = self.controls["journal.folder"]
        assert isinstance(edit, QLineEdit)
        edit.setText(self._engine.settings.journal.folder or "")

    def _pages(self) -> dict[str, list[Section]]:
        return {
            "Model": self._model(),
            "General": self._general(),
            "Exploring": self._exploring(),
            "Tasks": self._doing(),
            "Chat": self._chatting(),
            "Research": self._researching(),
            "Journal": self._journal(),
            "Web": self._web(),
            "Server": self._serving(),
            "Runs": [Section("", [self.runs])],
            "Check-up": [Section("", [self.check_up])],
        }

    def _model(self) -> list[Section]:
        def label_of(text: str) -> str:
            return self._engine.model_named(text).label

        roles = {
            "checker": "Checks answers. Name it as provider:model.",
            "judge": "Decides between drafts.",
            "vision": "Answers questions that come with pictures.",
        }
        others = [
            self._text(f"roles.{role}", f"{role.title()} model", about, "The main one", label_of)
            for role, about in roles.items()
        ]
        calls = self._count(
            "models.concurrency", "Calls at once", "Halved while a provider limits them.", MOST_CALLS
        )
        mirror = self._text("models.mirror", "Model mirror", "A URL or a folder to download from.", "None")
        return [
            Section("", [self.chooser], is_bare=True),
            Section("Other models", [*others, calls]),
            Section("Downloaded models", [self.downloads, mirror]),
        ]

    def _general(self) -> list[Section]:
        has_tray = QSystemTrayIcon.isSystemTrayAvailable()
        tray = "Runs and schedules go on after a close." if has_tray else "This desktop has no tray."
        news = "When a run or a watch has news." if has_tray else "With no tray, news shows in the window."
        hotkey = self._field("window.hotkey", "Hotkey", "None", checked_hotkey, empty="")
        language = "Of searches and writing, as a code such as de."
        usual = [
            self._select("window.theme", "Theme", "The window's colours.", THEMES),
            self._text("language", "Language", language, "The topic's, else the system's", checked_code),
        ]
        away = [
            self._switch("window.tray", "Stay in the tray", tray),
            self._switch("window.notifications", "Notifications", news),
            self._line("window.hotkey", "Hotkey", "Opens the quick box from anywhere.", hotkey),
            self.hotkey_obstacle,
            self._text("schedule.daily_cost", "Money a day", "US dollars, for all schedules.", "1", _dollars),
            self._count(
                "schedule.daily_calls", "Calls a day", "Model calls, for all schedules.", 10**6, least=0
            ),
        ]
        about = f"Deepthink {version('deepthink-desktop')}. Settings are saved as you change them, in"
        return [
            Section("", usual),
            Section("While you are away", away),
            Section("", [Words(f"{about} {self._engine.home.settings}", "muted", CAPTION)], is_bare=True),
        ]

    def _exploring(self) -> list[Section]:
        lines = [
            self._count("explore.steps", "Steps", "For an exploration with no other limit.", 100_000),
            self._count("explore.tabs", "Tabs", "The most that are open at once.", MOST_TABS),
            self._select("explore.policy", "Policy", _MOVES, _POLICIES),
            self._select("browser.pace", "Pace", "How fast the pointer, wheel and keys move.", PACES),
        ]
        return [Section("", lines)]

    def _doing(self) -> list[Section]:
        downloads = str(self._engine.downloads_folder)
        lines = [
            self._count("task.steps", "Steps", "The most actions in a task.", 100_000),
            self._select("task.policy", "Policy", _MOVES, _POLICIES),
            self._path(
                "task.downloads", "Downloads folder", "Where a task saves files.", downloads, folder=True
            ),
        ]
        return [
            Section("", lines),
            Section("Browser profiles", [self.profiles]),
            Section("Site secrets", [self.secrets]),
            Section("Always approved", [self.approved]),
        ]

    def _chatting(self) -> list[Section]:
        stop_key = self._field("tools.stop_key", "Stop key", _STOP_KEY, checked_hotkey, empty=_STOP_KEY)
        lines = [
            self._select("chat.preset", "Preset", "What a new conversation begins with.", PRESETS),
            self._select("chat.history", "Long conversations", "When one outgrows the model.", _HISTORIES),
        ]
        agent = [
            self._count("tools.steps", "Steps", "The most for one message.", MOST_STEPS),
            self._select(
                "tools.policy", "Policy", "Guided: code ranks the tools. Open: any tool.", _POLICIES
            ),
            self._switch("tools.network", "Network", "For commands, where a conversation has not said."),
            self._switch(
                "tools.desktop", "Desktop control", "It sees your screen, and uses pointer and keys."
            ),
            self._line("tools.stop_key", "Stop key", "Takes the desktop back, from anywhere.", stop_key),
        ]
        return [
            Section("", lines),
            Section("Agent", agent),
            Section("Tools and skills", [self.tools, self.skills]),
            Section("MCP servers", [self.servers]),
            Section("Tools that the agent wrote", [self.made]),
        ]

    def _researching(self) -> list[Section]:
        styles = {str(name): title for name, title in STYLES.items()}
        lists = "Trusted and distrusted sites that come built in."
        lines = [
            self._select("research.style", "References", "The style that a report begins with.", styles),
            self._select("research.policy", "Policy", "Guided: code plans. Open: the model does.", _POLICIES),
            self._count(
                "research.credibility", "Credibility", "The least score of a source, of 100.", 100, least=0
            ),
            self._text("research.trust", "Trusted sites", "Given a high score.", "None", _domains),
            self._text("research.distrust", "Distrusted sites", "Never used as sources.", "None", _domains),
            self._switch("research.shipped_lists", "Shipped lists", lists),
        ]
        return [Section("", lines)]

    def _journal(self) -> list[Section]:
        usual = str(self._engine.home.journal)
        folder = self._path("journal.folder", "Folder", "No entries are moved to it.", usual, folder=True)
        return [Section("", [self.storage], is_bare=True), Section("Use another journal", [folder])]

    def _web(self) -> list[Section]:
        lines = [
            self._select("web.search", "Search service", "Used when no start is given.", _SEARCHES),
            self._text(
                "web.search_url", "Search address", "Your SearXNG, Ollama or other Wikipedia.", "None"
            ),
            self._text("web.allow", "Allowed sites", "If any are listed, only these.", "All", _domains),
            self._text("web.block", "Blocked sites", "Domains, with commas between.", "None", _domains),
            self._path(
                "browser.executable", "Browser", "Chrome, Edge or Chromium.", "Found by itself", folder=False
            ),
        ]
        return [Section("", lines)]

    def _serving(self) -> list[Section]:
        usual = "for a request that names none."
        lines = [
            self._switch("server.on", "Serve other programs", "By OpenAI's and Anthropic's APIs, and MCP."),
            self.server,
            self._count("server.port", "Port", "0 for any that is free.", 65_535, least=0),
            self._text("server.host", "Address", "0.0.0.0 admits other computers.", "127.0.0.1"),
            self._switch("server.require_key", "Require the key", "Needed to admit other computers."),
            self._count("server.max_inflight", "Requests at once", "More are told to wait.", MOST_CALLS),
            self._count("server.depth", "Depth", f"How far it reasons, {usual}", 3, least=0),
            self._count("server.checks", "Checks", f"Of each answer, {usual}", MOST_CHECKS, least=0),
            self._switch("server.code", "Code", "Programs in the sandbox settle what can be computed."),
        ]
        return [Section("", lines), Section("History of requests", [self.requests])]


def _dollars(text: str) -> float:
    if not re.fullmatch(r"\$?\d+([.,]\d\d?)?|inf", text):
        raise InputError(f"“{text}” is not an amount; write one such as 2.50, or inf for no cap.")
    return float(text.lstrip("$").replace(",", "."))


def _domains(text: str) -> list[str]:
    return re.findall(r"[^\s,;]+", text)
