"""The manual: the Markdown pages of `docs/`, which ship in the package."""

import re
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from deepthink.app.window.widgets.basics import READING_WIDTH, column, frame, label, row, styled
from deepthink.app.window.widgets.prose import Prose, html_pieces, open_outside
from deepthink.engine.web.folders import manual_folder

_LIST_WIDTH = 260


class HelpPane(QWidget):
    def __init__(self, folder: Path | None = None) -> None:
        super().__init__()
        self._folder = (folder or manual_folder()).resolve()
        self._pages = _pages_in(self._folder)
        self.contents = styled(QListWidget(), "plain")
        self.contents.setAccessibleName("Pages of the manual")
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for path, text in self._pages.items():
            QListWidgetItem(_title(path, text), self.contents).setSizeHint(QSize(0, 36))
        self.page = Prose("Manual", self._folder)
        heading = row(label("Help", "heading"), margins=8)
        sidebar = frame(column(heading, self.contents, gap=0, margins=12), "sidebar")
        sidebar.setFixedWidth(_LIST_WIDTH)
        self.setLayout(row(sidebar, self.page, gap=0))
        self.setFocusProxy(self.contents)
        self.page.anchorClicked.connect(self.follow)
        self.contents.currentRowChanged.connect(self._show_page)
        self.contents.setCurrentRow(0)

    def follow(self, url: QUrl) -> None:
        paths = list(self._pages)
        target = QUrl.fromLocalFile(paths[self.contents.currentRow()]).resolved(url)
        if (path := Path(target.toLocalFile())) in self._pages:
            self.contents.setCurrentRow(paths.index(path))
            self.page.scrollToAnchor(target.fragment())
        else:
            open_outside(target)

    def resizeEvent(self, _event: QResizeEvent) -> None:
        side = max(32, (self.width() - _LIST_WIDTH - READING_WIDTH) // 2)
        self.page.setViewportMargins(side, 28, side, 0)

    def _show_page(self, number: int) -> None:
        self.page.show_html("".join(html_pieces(list(self._pages.values())[number])))


def _pages_in(folder: Path) -> dict[Path, str]:
    """The index first, and the others in the order in which it links to them."""
    pages = {path: path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.md"))}
    order = ["index.md", *re.findall(r"\]\(([\w-]+\.md)", pages.get(folder / "index.md", ""))]
    return {folder / name: pages[folder / name] for name in order if folder / name in pages} | pages


def _title(path: Path, text: str) -> str:
    heading = re.match(r"# +(.+)", text)
    return heading[1].replace("`", "") if heading else path.stem
