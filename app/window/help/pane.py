"""The manual: the Markdown pages of `docs/`, which ship in the package."""

import re
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QResizeEvent, QTextCursor
from PySide6.QtWidgets import QTextEdit, QWidget

from deepthink.app.window.state import WindowState
from deepthink.app.window.widgets.basics import (
    READING_WIDTH,
    column,
    field,
    frame,
    highlight,
    label,
    row,
    shortcut,
)
from deepthink.app.window.widgets.contents import Contents
from deepthink.app.window.widgets.icons import icon_button
from deepthink.app.window.widgets.prose import Prose, html_pieces, open_outside
from deepthink.app.window.widgets.sidebar import list_width
from deepthink.engine.web.folders import manual_folder

_MOST_MARKS = 200


class HelpPane(QWidget):
    def __init__(self, state: WindowState, folder: Path | None = None) -> None:
        super().__init__()
        self._folder = (folder or manual_folder()).resolve()
        self._pages = _pages_in(self._folder)
        self._paths = list(self._pages)
        self._state = state
        # The rows and scroll positions from which a link was followed.
        self._before: list[tuple[int, int]] = []
        self.titles = {path.name: _title(path, text) for path, text in self._pages.items()}
        self.contents = Contents("Pages of the manual", self.titles.values())
        self.search = field("Search the manual", "Search the manual")
        self.back = icon_button("back", "Back (Alt+Left)", self._go_back)
        self.nothing = label("No page has all these words.", "caption", wrap=True)
        self.page = Prose("Manual", self._folder)
        top = row(self.search, self.back, gap=4)
        self._sidebar = frame(column(top, self.nothing, self.contents, margins=12), "sidebar")
        self._lay_out()
        self.search.textChanged.connect(self._filter)
        self.page.anchorClicked.connect(self.follow)
        self.contents.currentRowChanged.connect(self._show_page)
        shortcut(self, "Ctrl+F", self.search.setFocus)
        shortcut(self, "Alt+Left", self.back.click)
        self.turn_to(state.get("help.page", ""))

    def turn_to(self, name: str) -> None:
        """The page with this file name, or else the first."""
        path = self._folder / name
        self.search.clear()
        self.contents.setCurrentRow(self._paths.index(path) if path in self._pages else 0)

    def follow(self, url: QUrl) -> None:
        number = self.contents.currentRow()
        target = QUrl.fromLocalFile(self._paths[number]).resolved(url)
        if (path := Path(target.toLocalFile())) in self._pages:
            self._before.append((number, self.page.verticalScrollBar().value()))
            self.back.setEnabled(True)
            self.turn_to(path.name)
            self.page.scrollToAnchor(target.fragment())
        else:
            open_outside(target)

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._sidebar.setFixedWidth(list_width(self))
        side = max(32, (self.width() - self._sidebar.width() - READING_WIDTH) // 2)
        self.page.setViewportMargins(side, 28, side, 0)

    def _go_back(self) -> None:
        number, position = self._before.pop()
        self.turn_to(self._paths[number].name)
        self.page.verticalScrollBar().setValue(position)
        self.back.setEnabled(bool(self._before))

    def _filter(self, text: str) -> None:
        """Keep the pages that have every word, and turn to the one that has them most."""
        words, counts = text.casefold().split(), dict[int, int]()
        for number, page in enumerate(map(str.casefold, self._pages.values())):
            if all(word in page for word in words):
                counts[number] = sum(map(page.count, words))
            self.contents.setRowHidden(number, number not in counts)
        self.nothing.setVisible(not counts)
        if words and counts:
            self.contents.setCurrentRow(max(counts, key=counts.__getitem__))
        self._mark_words()

    def _show_page(self, number: int) -> None:
        path = self._paths[number]
        self.page.show_html("".join(html_pieces(self._pages[path])))
        self._state.set("help.page", path.name)
        self._mark_words()

    def _mark_words(self) -> None:
        marks, document = list[QTextEdit.ExtraSelection](), self.page.document()
        for word in self.search.text().split():
            found = QTextCursor(document)
            while len(marks) < _MOST_MARKS and not (found := document.find(word, found)).isNull():
                marks.append(mark := QTextEdit.ExtraSelection())
                mark.cursor = QTextCursor(found)
                mark.format.setBackground(highlight())
        self.page.setExtraSelections(marks)
        if marks:
            first = document.documentLayout().blockBoundingRect(marks[0].cursor.block())
            self.page.verticalScrollBar().setValue(round(first.top()) - self.page.height() // 4)

    def _lay_out(self) -> None:
        self.search.setClearButtonEnabled(True)
        self.nothing.setContentsMargins(8, 4, 8, 0)
        self.setLayout(row(self._sidebar, self.page, gap=0))
        self.setFocusProxy(self.search)
        self.back.setEnabled(False)
        self.nothing.hide()


def _pages_in(folder: Path) -> dict[Path, str]:
    """The index first, and the others in the order in which it links to them."""
    pages = {path: path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.md"))}
    order = ["index.md", *re.findall(r"\]\(([\w-]+\.md)", pages.get(folder / "index.md", ""))]
    return {folder / name: pages[folder / name] for name in order if folder / name in pages} | pages


def _title(path: Path, text: str) -> str:
    heading = re.match(r"# +(.+)", text)
    return heading[1].replace("`", "") if heading else path.stem
