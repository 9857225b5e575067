"""Starting Qt without a window, for `deepthink doctor`. Only a worker imports this."""

import os

from PySide6.QtCore import QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication


def font_families() -> int:
    """Where the display cannot be opened, the process ends, without the core dump of Qt's own abort."""
    qInstallMessageHandler(lambda kind, *_: os._exit(1) if kind == QtMsgType.QtFatalMsg else None)
    QApplication(["deepthink"])
    # Qt lists stand-ins such as "Sans Serif" even where there is no font at all.
    return len(set(QFontDatabase.families()) - {"Serif", "Sans Serif", "Monospace"})
