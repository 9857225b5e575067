"""The window's frame: the rail, the pane that is showing, and the status bar. It imports only Qt."""

import sys
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QByteArray, Qt, Signal
from PySide6.QtGui import QCloseEvent, QPaintEvent
from PySide6.QtWidgets import QApplication, QStackedWidget, QWidget

from deepthink.app.window.explore.form import Form
from deepthink.app.window.state import WindowState
from deepthink.app.window.widgets.basics import Line, centred, column, frame, label, row, shortcut, styled
from deepthink.app.window.widgets.focus import move_focus
from deepthink.app.window.widgets.icons import IconButton, icon
from deepthink.app.window.widgets.states import Failure

PANE_KEYS = {
    "explore": "Ctrl+1",
    "chat": "Ctrl+2",
    "research": "Ctrl+3",
    "journal": "Ctrl+4",
    "settings": "Ctrl+5",
    "schedule": "Ctrl+6",
    "help": "F1",
}
_TITLE_BAR = 32


class Shell(QWidget):
    """It shows before the engine is loaded. A pane is built when it is first shown."""

    painted = Signal()
    close_asked = Signal()
    quit_asked = Signal()
    new_asked = Signal()
    palette_asked = Signal()
    # With the reason why a run waits for the user, and its pane.
    called = Signal(str, str)

    def __init__(self, state: WindowState) -> None:
        super().__init__()
        self.state = state
        self.current = "explore"
        self.form = Form(state)
        self.explore = QStackedWidget()
        self.explore.addWidget(self.form)
        self.panes: dict[str, QWidget] = {"explore": self.explore}
        self.failure = Failure()
        self.model_status, self.status = Line("caption"), Line("caption")
        self.buttons = {name: self._rail_button(name) for name in PANE_KEYS}
        self.find_button = IconButton("find", "Find", captioned=True)
        self._builders: dict[str, Callable[[], QWidget]] = {}
        self._statuses: dict[str, str] = {}
        self._is_browsing = False
        self._waiting = frame(centred(column(None, label("Deepthink", "title"), self.failure, None), 560))
        self.call: Failure | None = None
        self._calls: dict[str, tuple[str, Callable[[], object]]] = {}
        self._stack = QStackedWidget()
        self._main = column(self._stack, gap=0)
        self._stack.addWidget(self.explore)
        self._stack.addWidget(self._waiting)
        self._lay_out()
        shortcut(self, "Ctrl+,", partial(self.show_pane, "settings"))
        shortcut(self, "Ctrl+N", self.new_asked.emit)
        shortcut(self, "Ctrl+K", self.palette_asked.emit)
        shortcut(self, "Ctrl+Q", self.quit_asked.emit)
        self.find_button.clicked.connect(self.palette_asked)
        self._restore()

    def offer(self, name: str, build: Callable[[], QWidget]) -> None:
        self._builders[name] = build
        if name == self.current:
            self.show_pane(name)

    def pane(self, name: str) -> QWidget | None:
        if name not in self.panes and name in self._builders:
            try:
                self.panes[name] = self._builders[name]()
            except Exception as error:  # noqa: BLE001 - the last pane is built at each start, and must not end it
                sys.excepthook(type(error), error, error.__traceback__)
            else:
                self._stack.addWidget(self.panes[name])
        return self.panes.get(name)

    def add_bar(self, bar: QWidget) -> None:
        self._main.insertWidget(0, bar)

    def present(self) -> None:
        """Come to the front, also from the tray or the task bar."""
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.raise_()
        self.activateWindow()

    def show_pane(self, name: str) -> None:
        self.pane(name)
        self.current = name
        if name in PANE_KEYS:
            self.state.set("pane", name)
        is_blocked = not self.failure.isHidden() and name != "help"
        pane = self._waiting if is_blocked else self.panes.get(name, self._waiting)
        self._stack.setCurrentWidget(pane)
        ((pane is self.explore and self.explore.currentWidget()) or pane).setFocus()
        for each, button in self.buttons.items():
            button.setChecked(each == name)
        self._show_status()

    def set_status(self, pane: str, text: str) -> None:
        """A pane with nothing of its own to say shows how the run stands, while it goes."""
        self._statuses[pane] = text
        self._show_status()

    def set_browsing(self, is_browsing: bool) -> None:
        self._is_browsing = is_browsing
        self._show_status()

    def call_for_user(
        self, why: str, pane: str = "explore", show: Callable[[], object] | None = None
    ) -> None:
        """Say on every other pane that a run waits for the user, or with no text that it no longer does."""
        if why == (self._calls[pane][0] if pane in self._calls else ""):
            return
        if self.call is None:
            self.call = styled(Failure(), "call")
            self.add_bar(self.call)
        self._calls[pane] = why, show or partial(self.show_pane, pane)
        self.buttons[pane].set_marked(bool(why))
        self._show_status()
        if why:
            QApplication.alert(self)
            self.called.emit(why, pane)

    def focusNextPrevChild(self, forward: bool) -> bool:
        return move_focus(self, forward)

    def moveEvent(self, _event: object) -> None:
        self._keep_geometry()

    def resizeEvent(self, _event: object) -> None:
        self._keep_geometry()

    def paintEvent(self, _event: QPaintEvent) -> None:
        self.painted.emit()

    def closeEvent(self, event: QCloseEvent) -> None:
        # The window stays until a running exploration has its entry.
        event.ignore()
        application = QApplication.instance()
        is_logout = isinstance(application, QApplication) and application.isSavingSession()
        # Only the window's own button may lead to the tray: Cmd+Q and a logout mean to quit.
        (self.close_asked if event.spontaneous() and not is_logout else self.quit_asked).emit()

    def _restore(self) -> None:
        """Qt moves a window back from a screen that has gone, and refuses what is no geometry."""
        stored = self.state.get("geometry", "").encode("ascii", "ignore")
        if not self.restoreGeometry(QByteArray.fromBase64(stored)):
            room = self.screen().availableSize()
            self.resize(min(1280, room.width()), min(820, room.height() - _TITLE_BAR))
        pane = self.state.get("pane", "")
        self.show_pane(pane if pane in PANE_KEYS else "explore")

    def _keep_geometry(self) -> None:
        self.state.set("geometry", bytes(self.saveGeometry().toBase64().data()).decode())

    def _show_status(self) -> None:
        telling = (self.current, "explore" if self._is_browsing else "", "schedule")
        self.status.setText(next(filter(None, map(self._statuses.get, telling)), ""))
        if self.call:
            calls = [call for pane, call in self._calls.items() if call[0] and pane != self.current]
            for why, show in calls[:1]:
                self.call.tell(why, "Show", show)
            self.call.setVisible(bool(calls))

    def _rail_button(self, name: str) -> IconButton:
        button = IconButton(name, name.title(), captioned=True)
        button.setCheckable(True)
        button.setToolTip(f"{name.title()} ({PANE_KEYS[name]})")
        button.clicked.connect(lambda: self.show_pane(name))
        shortcut(self, PANE_KEYS[name], partial(self.show_pane, name))
        return button

    def _lay_out(self) -> None:
        *panes, settings, schedule, manual = self.buttons.values()
        self.find_button.setToolTip("Find a command, a setting or an entry (Ctrl+K)")
        lower = self.find_button, schedule, manual, settings
        rail = frame(column(*panes, None, *lower, gap=4, margins=(3, 8, 3, 8)), "sidebar")
        rail.setFixedWidth(56)
        bar = frame(row(self.model_status, None, self.status, margins=(12, 0, 12, 0)), "status")
        bar.setFixedHeight(26)
        self.setLayout(column(row(rail, self._main, gap=0), bar, gap=0))
        self.setWindowTitle("Deepthink")
        self.setWindowIcon(icon("deepthink", size=128))
        self.setMinimumSize(900, 600)
