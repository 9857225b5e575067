"""From nothing to a painted shell, with as little imported as can be."""

import os
import tomllib
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QEventLoop, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from deepthink.app.window.shell import Shell
from deepthink.app.window.state import FILE_NAME, WindowState
from deepthink.app.window.theme import Theme
from deepthink.engine.home import Home


def application(refuse: Callable[[], int]) -> QApplication:
    """Where Qt would abort for want of a display, `refuse` says why and gives the exit code."""

    def heard(kind: QtMsgType, _context: object, _message: str) -> None:
        if kind == QtMsgType.QtFatalMsg:
            os._exit(refuse())

    qInstallMessageHandler(heard)
    made = QApplication(["deepthink"])
    qInstallMessageHandler(None)
    made.setApplicationName("Deepthink")
    made.setDesktopFileName("deepthink")
    made.setQuitOnLastWindowClosed(False)
    return made


def painted_shell(application: QApplication, *, may_welcome: bool) -> tuple[Shell, Theme]:
    stored = _glance_at_settings()
    window = stored["window"] if isinstance(stored.get("window"), dict) else {}
    theme = Theme(application, str(window.get("theme")))
    shell = Shell(WindowState(Home.find().data / FILE_NAME))
    if may_welcome and is_first_launch(bool(window.get("welcomed")), stored.get("provider")):
        shell.show_pane("welcome")
    waiting = QEventLoop()
    shell.painted.connect(waiting.quit)
    # A window that opens minimised is never painted.
    QTimer.singleShot(500, waiting, waiting.quit)
    shell.show()
    waiting.exec()
    return shell, theme


def is_first_launch(welcomed: bool, provider: str | None) -> bool:
    return not (welcomed or provider or os.environ.get("DEEPTHINK_PROVIDER"))


def _glance_at_settings() -> dict[str, Any]:
    """Only so that the first paint has the right theme and pane. The engine reads the file properly."""
    try:
        return tomllib.loads(Home.find().settings.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError):
        return {}
