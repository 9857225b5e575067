"""The list of a pane's pages, at its left."""

from collections.abc import Iterable

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from deepthink.app.window.widgets.basics import styled, tip


class Contents(QListWidget):
    def __init__(self, name: str, titles: Iterable[str]) -> None:
        super().__init__()
        styled(self, "plain").setAccessibleName(name)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for title in titles:
            item = QListWidgetItem(title, self)
            item.setSizeHint(QSize(0, 36))
            item.setToolTip(tip(title))
