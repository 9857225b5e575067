"""The browser as it is watched: tabs, the address bar and the page."""

from urllib.parse import unquote, urlsplit

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QTabBar, QWidget

from deepthink.app.window.live.desk import Page
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.theme import tokens
from deepthink.app.window.widgets.basics import centred, column, field, frame, row, shortcut, tip
from deepthink.app.window.widgets.icons import IconButton, icon
from deepthink.app.window.widgets.states import Working
from deepthink.browser.live import TabInfo
from deepthink.browser.takeover import Takeover
from deepthink.engine.web.folders import site_name

_WIDEST_TAB = 220


class _TabBar(QTabBar):
    """Tabs of one width, so that they hold still when a title changes."""

    def tabSizeHint(self, index: int) -> QSize:
        return QSize(
            min(_WIDEST_TAB, self.width() // max(1, self.count())), super().tabSizeHint(index).height()
        )

    def minimumTabSizeHint(self, index: int) -> QSize:
        return QSize(0, super().tabSizeHint(index).height())


class BrowserView(QWidget):
    """The browser's `Watcher`. Until there is a page, `working` stands in its place."""

    framed = Signal()

    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self.page = Page(tasks)
        self.latest_frame = b""
        self.working = Working()
        self.tab_bar = _TabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self.address = field("Address", look="address")
        self.back, self.forward = IconButton("back", "Back"), IconButton("forward", "Forward")
        self._tabs: list[TabInfo] = []
        self._takeover: Takeover | None = None
        self._lay_out()
        self.tab_bar.currentChanged.connect(self._select_tab)
        self.address.returnPressed.connect(self._go)
        self.back.clicked.connect(lambda: self._takeover and self._takeover.back())
        self.forward.clicked.connect(lambda: self._takeover and self._takeover.forward())
        shortcut(self, "Ctrl+L", self._edit_address)
        shortcut(self, "Alt+Left", self.back.click)
        shortcut(self, "Alt+Right", self.forward.click)
        self.hand_to(None)

    @property
    def url(self) -> str:
        """Of the page that is shown, if it is on the web."""
        return next((tab.url for tab in self._tabs if tab.current and site_name(tab.url)), "")

    def frame(self, jpeg: bytes) -> None:
        self.latest_frame = jpeg
        self.page.show_frame(jpeg)
        self.framed.emit()

    def pointer(self, x: float, y: float, pressed: bool) -> None:
        if not self._takeover:
            self.page.show_pointer(x, y, pressed)

    def tabs(self, tabs: list[TabInfo]) -> None:
        # A browser that closes has no tabs, and what it last showed stays up.
        if tabs:
            if _shown(tabs) != _shown(self._tabs):
                self.page.put_away()
            self._tabs = tabs
            self._show_tabs()
            self._show_address()
        if self.page.blank and any(site_name(tab.url) for tab in tabs):
            self._uncover()

    def hand_to(self, takeover: Takeover | None) -> None:
        """Let the user's input reach the browser, or with None only watch."""
        self._takeover = takeover
        is_theirs = takeover is not None
        self.tab_bar.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, not is_theirs)
        self.tab_bar.setFocusPolicy(Qt.FocusPolicy.TabFocus if is_theirs else Qt.FocusPolicy.NoFocus)
        self.back.setEnabled(is_theirs)
        self.forward.setEnabled(is_theirs)
        self.address.setReadOnly(not is_theirs)
        self.address.setModified(False)
        self.address.style().polish(self.address)
        self.page.hand_to(takeover)
        self._show_address()
        if is_theirs:
            self._uncover()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self._show_tabs()

    def _uncover(self) -> None:
        self.page.blank = False
        self.working.hide()
        self.page.update()

    def _show_tabs(self) -> None:
        bar = self.tab_bar
        bar.blockSignals(True)
        while bar.count() > len(self._tabs):
            bar.removeTab(bar.count() - 1)
        for index, tab in enumerate(self._tabs):
            if index == bar.count():
                bar.addTab("")
            title = " ".join(tab.title[:200].split()) or site_name(tab.url) or "New tab"
            bar.setTabText(index, ("New tab" if title == "about:blank" else title).replace("&", "&&"))
            bar.setTabToolTip(index, tip(tab.title))
            bar.setTabIcon(index, icon("dot", tokens().accent) if tab.current else QIcon())
            if tab.current:
                bar.setCurrentIndex(index)
        bar.blockSignals(False)

    def _show_address(self) -> None:
        if not (self.address.hasFocus() and self.address.isModified()):
            self.address.setText(self.url if self._takeover else _short(self.url))
            self.address.setCursorPosition(0)

    def _select_tab(self, index: int) -> None:
        if self._takeover:
            self._takeover.select_tab(self._tabs[index].id)

    def _edit_address(self) -> None:
        self.address.setFocus()
        self.address.selectAll()

    def _go(self) -> None:
        if self._takeover and self.address.text().strip():
            self._takeover.go(self.address.text())
            self.page.setFocus()

    def _lay_out(self) -> None:
        self.tab_bar.setAccessibleName("Tabs")
        self.tab_bar.setElideMode(Qt.TextElideMode.ElideRight)
        self.tab_bar.setIconSize(QSize(12, 12))
        strip = frame(row(self.tab_bar, margins=(8, 5, 8, 0)), "tabs")
        strip.setFixedHeight(37)
        toolbar = frame(
            row(self.back, self.forward, 6, self.address, gap=0, margins=(6, 6, 12, 6)), "toolbar"
        )
        self.page.setLayout(centred(column(None, self.working, None), 380))
        # Its frame lies over the page, and would swallow each move of the mouse.
        if over := self.working.parentWidget():
            over.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        layout = column(strip, toolbar, self.page, gap=0)
        layout.setStretch(2, 1)
        self.setLayout(layout)


def _shown(tabs: list[TabInfo]) -> list[tuple[int, str]]:
    return [(tab.id, tab.url) for tab in tabs if tab.current]


def _short(url: str) -> str:
    parts = urlsplit(url)
    path = unquote(parts.path).rstrip("/")
    return (
        site_name(url) + (path if path.isprintable() else parts.path) + f"?{parts.query}" * bool(parts.query)
    )
