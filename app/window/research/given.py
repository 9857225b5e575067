"""The files, folders and addresses that the user gives as sources."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import QMimeData, Qt, QUrl, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from deepthink.agent.browsing.territory import with_scheme
from deepthink.app.window.widgets.basics import button, column, field, frame, label, row, styled, tip
from deepthink.app.window.widgets.states import ask_for_files, ask_for_path
from deepthink.engine.text import counted

_MOST_ROWS = 4
_VALUE = Qt.ItemDataRole.UserRole


def sources_in(data: QMimeData) -> list[str]:
    return [
        str(Path(url.toLocalFile())) if url.isLocalFile() else url.toString()
        for url in data.urls()
        if url.isLocalFile() or url.scheme() in ("http", "https")
    ]


class Given(QWidget):
    """What stands in `address` counts as given, even before Enter puts it on the list."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.address = field("An address or a path to read", "Drop files here, or type an address")
        self.list = styled(QListWidget(), "plain")
        self.remove = button("Remove", self._remove, "link")
        self._count = label(look="heading")
        head = row(self._count, None, self.remove, button("Remove all", self.clear, "link"), gap=16)
        self._card = frame(column(head, self.list, gap=0, margins=(12, 6, 12, 8)), "card")
        self.list.setAccessibleName("Your sources")
        self.list.setUniformItemSizes(True)
        self.list.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list.itemSelectionChanged.connect(self._show)
        removal = self.list.addAction("Remove", self._remove)
        removal.setShortcuts([QKeySequence("Del"), QKeySequence("Backspace")])
        removal.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.address.setAcceptDrops(False)
        self.address.returnPressed.connect(self._add_typed)
        pickers = button("Files…", self._choose_files), button("Folder…", self._choose_folder)
        self.setLayout(column(row(self.address, *pickers), self._card))
        self._show()

    def values(self) -> dict[str, list[str]]:
        self._add_typed()
        urls = [each for each in self.sources if "://" in each]
        return {"files": [each for each in self.sources if each not in urls], "urls": urls}

    def add(self, sources: Iterable[str]) -> None:
        known = set(self.sources)
        for source in dict.fromkeys(sources):
            if source not in known:
                item = QListWidgetItem(source if "://" in source else Path(source).name or source, self.list)
                item.setData(_VALUE, source)
                item.setToolTip(tip(source))
        self._show()

    def clear(self) -> None:
        self.list.clear()
        self.address.clear()
        self._show()

    @property
    def sources(self) -> list[str]:
        return [self.list.item(number).data(_VALUE) for number in range(self.list.count())]

    @property
    def typed(self) -> str:
        # Windows puts quotation marks around a path that is copied.
        typed = self.address.text().strip().strip('"')
        typed = QUrl(typed).toLocalFile() or typed
        # A window has no working folder, so what is not a whole path is an address.
        return (
            typed if not typed or typed.startswith("~") or Path(typed).is_absolute() else with_scheme(typed)
        )

    def _add_typed(self) -> None:
        if typed := self.typed:
            self.address.clear()
            self.add([typed])

    def _remove(self) -> None:
        for item in self.list.selectedItems():
            self.list.takeItem(self.list.row(item))
        self._show()

    def _choose_files(self) -> None:
        ask_for_files(self, "Add files to read", self.add, several=True)

    def _choose_folder(self) -> None:
        ask_for_path(self, "Add a folder to read", lambda path: self.add([path]), folder=True)

    def _show(self) -> None:
        count = self.list.count()
        self._count.setText(f"{counted(count, 'source')} of your own")
        self.remove.setVisible(bool(self.list.selectedItems()))
        self._card.setVisible(count > 0)
        self.changed.emit()
        self.list.ensurePolished()
        self.list.setFixedHeight(min(count, _MOST_ROWS) * max(0, self.list.sizeHintForRow(0)) + 2)
