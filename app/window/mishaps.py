"""Errors that nothing expected. Each is logged and shown, and the window goes on."""

from pathlib import Path

from PySide6.QtCore import QObject, Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices

from deepthink.app.window.shell import Shell
from deepthink.app.window.widgets.bar import Bar
from deepthink.engine import error_log
from deepthink.engine.errors import DeepthinkError


def open_log() -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(error_log.path()))


class Mishaps(QObject):
    # With the sentence, and whether there is a log to open.
    _happened = Signal(str, bool)

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.bar = Bar("mishap", "Open the log", "Dismiss the error")
        shell.add_bar(self.bar)
        # Queued, since the error may come from another thread, or from the middle of a paint.
        self._happened.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def tell(self, error: BaseException, log: Path | None) -> None:
        """A failure whose own view the user has left comes here too, and says its own cause."""
        if isinstance(error, DeepthinkError):
            self._happened.emit(str(error), False)
        else:
            self._happened.emit(error_log.sentence(error, log), log is not None)

    def _show(self, sentence: str, is_logged: bool) -> None:
        self.bar.opener.setVisible(is_logged)
        self.bar.add(sentence, open_log)
