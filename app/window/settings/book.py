"""The pages of Settings, with their list beside them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStackedWidget, QWidget

from deepthink.app.window.state import WindowState
from deepthink.app.window.widgets.basics import centred, column, frame, label, row, scrolling
from deepthink.app.window.widgets.contents import Contents
from deepthink.app.window.widgets.focus import scroll_to, tab_stops
from deepthink.app.window.widgets.sidebar import list_width


class Section(NamedTuple):
    """One with no title is what its page is about. With `is_bare`, its lines are cards themselves."""

    title: str
    lines: Sequence[QWidget]
    is_bare: bool = False


class Book(QWidget):
    """`places` has each page and section by its title, for the palette to offer."""

    def __init__(self, parent: QWidget, pages: Mapping[str, Sequence[Section]], state: WindowState) -> None:
        super().__init__(parent)
        self.contents = Contents("Pages of the settings", pages)
        self.places: dict[str, QWidget] = {}
        self._titles = list(pages)
        self._stack = QStackedWidget()
        heading = row(label("Settings", "heading"), margins=(8, 8, 8, 0))
        self._sidebar = frame(column(heading, self.contents, margins=12), "sidebar")
        self.setLayout(row(self._sidebar, self._stack, gap=0))
        self.setFocusProxy(self.contents)
        for title, sections in pages.items():
            self._add_page(title, sections)
        self.contents.currentRowChanged.connect(self._stack.setCurrentIndex)
        last = state.get("settings.page", "")
        self.contents.setCurrentRow(self._titles.index(last) if last in pages else 0)
        state.follow(
            "settings.page", lambda: self.contents.currentItem().text(), self.contents.currentRowChanged
        )

    def page_of(self, part: QWidget) -> str:
        pages = map(self._stack.widget, range(self._stack.count()))
        return next(
            title for title, page in zip(self._titles, pages, strict=True) if page and page.isAncestorOf(part)
        )

    def reveal(self, part: QWidget) -> None:
        self.contents.setCurrentRow(self._titles.index(self.page_of(part)))
        target = next(iter(tab_stops(part)), None)
        (target or self.contents).setFocus()
        # A page that was never shown has no sizes yet.
        QTimer.singleShot(0, self, lambda: scroll_to(target or part))

    def resizeEvent(self, _event: object) -> None:
        self._sidebar.setFixedWidth(list_width(self))

    def _add_page(self, title: str, sections: Sequence[Section]) -> None:
        """From the outside in, since Qt styles a widget anew whenever one around it gets a parent."""
        self.places[title] = heading = label(title, "title")
        content = column(heading, gap=16)
        self._stack.addWidget(scrolling(centred(content, margins=(32, 28, 32, 32))))
        for name, lines, is_bare in sections:
            inside = column(gap=12, margins=0 if is_bare else 16)
            body = frame(inside, "" if is_bare else "card")
            if name:
                self.places[name] = body = frame(column(8, label(name, "section"), body))
            content.addWidget(body)
            for line in lines:
                inside.addWidget(line)
        content.addStretch(1)
