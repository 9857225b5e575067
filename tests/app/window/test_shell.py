"""What holds for the whole window: the keyboard, what it remembers, and errors that nothing expected."""

import asyncio
import gc
import json
import logging
import sys
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QRadioButton,
    QWidget,
)

from deepthink.app.window.help import pane as help_pane
from deepthink.app.window.shell import PANE_KEYS
from deepthink.app.window.state import FILE_NAME, WindowState
from deepthink.app.window.widgets.basics import button, column, label, scrolling
from deepthink.app.window.widgets.focus import tab_stops
from deepthink.engine import error_log
from tests.app.window.driver import CONTROL, click
from tests.support import fieldnotes
from tests.support.loop import until

CONTROLS = QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QPlainTextEdit


def screens(window):
    """Turns to each in turn, and gives its name."""
    for name in ("welcome", *PANE_KEYS):
        window.shell.show_pane(name)
        yield name
    window.panes.explore.new("task")
    yield "task"
    window.panes.schedule_asked.emit("explore")
    yield "new schedule"
    contents = window.settings("Model").book.contents
    for row in range(contents.count()):
        contents.setCurrentRow(row)
        yield contents.currentItem().text()


def name_of(widget):
    return QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)


def controls_of(shell):
    """Without the parts of other controls, and the radio buttons that the arrow keys reach."""
    return {
        each
        for each in shell.findChildren(QWidget)
        if isinstance(each, CONTROLS) and each.isVisible() and each.isEnabled()
        if not isinstance(each.parent(), CONTROLS)
        and not (isinstance(each, QRadioButton) and not each.isChecked())
    }


def tab_round(window):
    """The widgets that Tab goes through, each with how it looks then, until it comes to one again."""
    looks, last = {}, None
    for _ in range(500):
        window.press(Qt.Key.Key_Tab)
        # In a text it goes through the links first.
        if (focused := window.shell.focusWidget()) is last:
            continue
        if focused in looks:
            return looks
        assert not focused.visibleRegion().isEmpty(), name_of(focused)
        looks[focused], last = focused.grab().toImage(), focused
    raise AssertionError(f"Tab does not leave {name_of(last)}")


async def test_tab_reaches_every_control_and_each_has_a_name_and_shows_its_focus(window):
    await until(lambda: window.session.presence)
    window.shell.resize(900, 600)
    for screen in screens(window):
        await asyncio.sleep(0.1)
        looks = tab_round(window)
        assert not [name_of(each) for each in controls_of(window.shell) - set(looks)], screen
        assert not [each for each in looks if not (each.accessibleName() or name_of(each))], screen
        window.shell.setFocus()
        assert not [name_of(each) for each, look in looks.items() if each.grab().toImage() == look], screen
        assert window.shell.size().toTuple() == (900, 600), screen


def test_tab_follows_the_layout_and_enter_presses_an_icon(window):
    window.shell.buttons["settings"].setFocus()
    assert list(map(name_of, tab_round(window)))[:4] == [
        "Explore",
        "Do this for me",
        "Topic",
        "Where to start",
    ]
    window.shell.form.start.setFocus()
    window.press(Qt.Key.Key_Backtab)
    assert window.shell.form.topic.hasFocus()
    window.shell.buttons["help"].setFocus()
    window.press(Qt.Key.Key_Return)
    assert window.shell.current == "help"


async def test_size_pane_and_drafts_outlast_a_restart_and_are_stored_before_it(open_window, scripted, home):
    window = await open_window(**scripted.choice)
    await until(lambda: window.session.presence)
    window.shell.resize(900, 640)
    QTest.keyClicks(window.shell.form.topic, "bees")
    window.press(Qt.Key.Key_D, CONTROL)
    form = window.panes.explore.task_form
    form.goal.setPlainText("Order\na kettle")
    form.take_files(["/bill.pdf"])
    form.profile.setCurrentText("work")
    window.panes.schedule_asked.emit("watch")
    QTest.keyClicks(window.session.presence.pane.form.address, "shop.test")
    QTest.keyClicks(window.settings("Tasks").secrets.value, "hunter2")
    file = home.data / FILE_NAME
    await until(lambda: file.exists() and "Tasks" in file.read_text())
    as_a_kill_leaves_it = file.read_text()
    assert "hunter2" not in as_a_kill_leaves_it
    await window.close()
    file.write_text(as_a_kill_leaves_it)

    window = await open_window(**scripted.choice)
    assert window.panes.settings.secrets.isVisible() and window.shell.height() == 640
    assert window.shell.form.topic.text() == "bees"
    click(window.shell.buttons["explore"])
    form = window.panes.explore.task_form
    assert form.isVisible()
    assert list(form.values().values()) == ["Order\na kettle", [], ("/bill.pdf",), "work"]
    schedule = (await until(lambda: window.session.presence)).pane.form
    assert (schedule.isHidden(), schedule.kind.value, schedule.address.text()) == (
        False,
        "watch",
        "shop.test",
    )


@pytest.mark.parametrize("content", [b'{"pane": "cha', b"[]", b"\xff\xfe\xff", b"[" * 100_000], ids=len)
def test_a_damaged_state_is_a_fresh_start(tmp_path, content):
    (file := tmp_path / FILE_NAME).write_bytes(content)
    assert WindowState(file).get("pane", "") == ""


async def test_the_state_of_another_version_is_tolerated_and_kept(open_window, scripted, home):
    odd = {"pane": "studio", "geometry": "ü?", "explore.topic": 7, "task.files": [1], "later": {"a": 1}}
    odd |= {"explore.form": "task", "schedule.draft": {"kind": [], "when": 1}, "help.page": "\0"}
    (file := home.data / FILE_NAME).write_text(json.dumps(odd))
    window = await open_window(**scripted.choice)
    await until(lambda: window.session.presence)
    assert (window.shell.current, window.panes.explore.task_form.files) == ("explore", [])
    assert window.shell.pane("schedule") and window.shell.pane("help")
    await window.close()
    assert json.loads(file.read_text())["later"] == {"a": 1}


@pytest.fixture
def bar(window, monkeypatch):
    """The bar of errors, with the hooks that the real start installs."""
    for owner, name in ((sys, "excepthook"), (threading, "excepthook")):
        monkeypatch.setattr(owner, name, getattr(owner, name))
    return window.session.mishaps.bar


@pytest.mark.qt_no_exception_capture
async def test_an_unexpected_error_is_shown_and_the_window_goes_on(window, bar, monkeypatch, opened_outside):
    def fail(kind):
        raise kind("sk-secret")

    async def fail_later():
        fail(KeyError)

    monkeypatch.setattr(help_pane, "_pages_in", lambda _: fail(OSError))
    mishaps = {
        "TypeError": button("Press", lambda: fail(TypeError)).click,
        "KeyError": lambda: window.panes.tasks.start(fail_later()),
        "ValueError": threading.Thread(target=fail, args=[ValueError]).start,
        "OSError": window.shell.buttons["help"].click,
    }
    with monkeypatch.context() as patch:
        patch.setattr(logging.getLogger(), "handlers", [])
        error_log.install(window.session.mishaps.tell)
        for name, cause in mishaps.items():
            cause()
            await until(lambda name=name: name in bar.text.text())
    assert bar.isVisible() and not bar.more.text() and not window.running.done()
    click(bar.opener)
    assert [url.toLocalFile() for url in opened_outside] == [error_log.path().as_posix()]
    assert len(error_log.times(error_log.path())) == len(mishaps) and bar.isHidden()


async def test_an_unexpected_error_at_the_start_can_be_retried(open_window, scripted, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("deepthink.agent.wiring.Deepthink", None)
        window = await open_window(**scripted.choice)
    assert "TypeError" in window.shell.failure.cause.text() and error_log.path().exists()
    click(window.shell.failure.remedy)
    await until(window.shell.form.isVisible)


def test_going_through_the_controls_leaves_their_scroll_bars_usable():
    area = scrolling(column(label("Line\n" * 500)))
    area.show()
    bar = area.verticalScrollBar()
    tab_stops(area)
    gc.collect()
    bar.setValue(5)
    assert bar.value() == 5
    area.close()


async def test_enter_in_the_number_of_steps_explores_and_a_past_run_leaves_the_other_panes(window, tmp_path):
    form, shell = window.shell.form, window.shell
    form.start.setText(str(fieldnotes.write_to(tmp_path / "site")))
    form.steps.setValue(1)
    form.steps.setFocus()
    window.press(Qt.Key.Key_Return)
    live = await until(lambda: window.panes.explore.live)
    await until(lambda: live.result and not window.panes.explore.is_running, 120)
    assert "1 of 1" in shell.status.text()
    shell.show_pane("help")
    assert shell.status.text() == ""


def test_the_password_in_an_address_is_not_remembered(tmp_path):
    state = WindowState(tmp_path / "window.json")
    state.set("starts", {"typed": ["https://ada:plum@shop.example/a:b@c http://127.0.0.1:80/"]})
    state.flush()
    kept = WindowState(tmp_path / "window.json").get("starts", {})
    assert kept == {"typed": ["https://shop.example/a:b@c http://127.0.0.1:80/"]}


async def test_a_question_from_outside_goes_without_an_abandoned_setup(window, scripted):
    window.shell.show_pane("chat")
    chat = window.panes.chat
    chat._opened.set_up({"system": "Answer as a pirate."})
    chat.ask("Hello?")
    await until(lambda: scripted.calls)
    assert "pirate" not in json.dumps(scripted.calls)
