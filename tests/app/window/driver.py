"""The real window on the suite's loop, and a user's hands on it."""

import asyncio

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton

from deepthink.app.window.session import Session
from deepthink.app.window.shell import Shell
from deepthink.app.window.state import FILE_NAME, WindowState
from deepthink.app.window.theme import Theme
from deepthink.engine.home import Home
from deepthink.engine.settings_file import change_settings
from tests.support.loop import until, wait

CONTROL = Qt.KeyboardModifier.ControlModifier


def click(widget):
    assert widget.isVisible() and widget.isEnabled()
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=widget.rect().center())


def button_in(widget, text):
    return next(
        (each for each in widget.findChildren(QPushButton) if each.text() == text and each.isVisible()), None
    )


def enter(field, text):
    field.setFocus()
    field.selectAll()
    QTest.keyClicks(field, text)
    QTest.keyClick(field, Qt.Key.Key_Return)


class Window:
    def __init__(self, theme, choice, servers, explore):
        async def find_servers():
            return servers

        self.shell = Shell(WindowState(Home.find().data / FILE_NAME))
        self.results = []
        self.session = Session(
            self.shell,
            theme,
            choice,
            explore=explore,
            on_result=self.results.append,
            find_servers=find_servers,
        )
        self.shell.show()
        self.shell.activateWindow()
        self.running = asyncio.ensure_future(self.session.run())

    @property
    def panes(self):
        return self.session.panes

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        QTest.keyClick(self.shell.focusWidget() or self.shell, key, modifier)

    def settings(self, page):
        """Turn to a page of Settings, and give the pane."""
        click(self.shell.buttons["settings"])
        book = self.panes.settings.book
        book.reveal(book.places[page])
        return self.panes.settings

    async def explore(self, topic, start):
        """Fill in the form, and give the live view."""
        QTest.keyClicks(self.shell.form.topic, topic)
        enter(self.shell.form.start, str(start))
        return await until(lambda: self.panes.explore.live)

    async def do(self, goal, starts):
        """Fill in the form for a task, and give the live view."""
        click(self.panes.explore.switches["explore"].buttons["task"])
        form = self.panes.explore.task_form
        QTest.keyClicks(form.goal, goal)
        enter(form.starts, starts)
        return await until(lambda: self.panes.explore.live)

    async def close(self):
        self.session.end()
        self.session.end()
        await self.running


@pytest.fixture(scope="session")
def theme(loop):
    return Theme(QApplication.instance(), "light")


@pytest.fixture
def open_window(theme, offline_home, lent_workers, lent_driver, qtbot, caplog):
    """Opens a window that never looks for model servers at their usual ports; `servers` is what it finds."""
    windows = []
    change_settings(offline_home.settings, {"explore.policy": "guided", "web.delay": 0})

    async def open_one(*, servers=(), explore=None, **choice):
        windows.append(window := Window(theme, choice, list(servers), explore))
        await until(lambda: window.panes or window.shell.failure.isVisible())
        await until(window.shell.isActiveWindow)
        return window

    yield open_one
    for window in windows:
        wait(window.close())
        window.shell.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    theme.choose("light")
    errors = [caplog.handler.format(each) for each in caplog.get_records("call") if each.levelname == "ERROR"]
    assert not errors, errors


@pytest.fixture
def window(open_window, scripted):
    return wait(open_window(**scripted.choice))


@pytest.fixture
def opened_outside(monkeypatch):
    """The addresses that were handed to the system."""
    urls = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: urls.append(url) or True)
    return urls
