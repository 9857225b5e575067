"""Schedules in the window, the tray, the quick box and the palette."""

from types import SimpleNamespace

import pytest
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QSystemTrayIcon

from deepthink.agent.browsing.routines.routines import Routines
from deepthink.agent.desktop.keyboard import checked_hotkey
from deepthink.agent.schedule.order import Order
from deepthink.app.window.away import quick, tray
from deepthink.app.window.palette.commands import commands_of
from deepthink.app.window.palette.fuzzy import closeness
from deepthink.app.window.task.approval import ApprovalCard
from deepthink.app.window.theme import DARK, tokens
from deepthink.engine.errors import InputError
from deepthink.engine.runs.approvals import Approval
from deepthink.engine.settings_file import load_settings
from tests.app.window.driver import CONTROL, button_in, click, enter
from tests.app.window.researching import Researcher
from tests.support.loop import until, wait
from tests.support.model import last_words
from tests.support.site import Site

PAGE = (
    "<title>Kettle</title><h1>Kettle</h1><p>It boils a full jug in four minutes.</p><h2>Price</h2><p>{}</p>"
)

pytestmark = pytest.mark.qt_log_ignore("This plugin does not support")


@pytest.fixture
def presence(window):
    return wait(until(lambda: window.session.presence))


@pytest.fixture
def notified(monkeypatch):
    """The offscreen platform has no tray, so this stands for the desktop's. It lists what is shown there."""
    shown = []

    class Icon(QSystemTrayIcon):
        def setVisible(self, _is_visible):
            pass

        def showMessage(self, title, text, *_):
            shown.append((title, text))

        isSystemTrayAvailable = staticmethod(lambda: True)

    monkeypatch.setattr(tray, "QSystemTrayIcon", Icon)
    return shown


async def test_a_watch_goes_on_in_the_tray_and_its_news_opens_the_entry(notified, window, presence):
    shell = window.shell
    window.press(Qt.Key.Key_6, CONTROL)
    pane, form = presence.pane, presence.pane.form
    click(await until(lambda: button_in(pane, "Tell me when a price changes")))
    enter(form.subject, "What does it cost?")
    await until(lambda: "exactly one page" in form.problem.text())
    with Site({"/": PAGE.format("$39")}) as site:
        enter(form.address, site.url)
        run = await until(lambda: button_in(pane, "Run now"))
        click(run)
        click(run)
        await until(lambda: site.paths and not presence.scheduler.current)

        for _ in range(2):
            shell.present()
            shell.close_asked.emit()
            await until(shell.isHidden)
        assert [title for title, _ in notified] == ["Deepthink is in the tray"]
        site.pages["/"] = PAGE.format("&lt;b>$35")
        (schedule,) = await presence.scheduler.schedules.all()
        await presence.scheduler.run_now(schedule.id)
    await until(lambda: len(notified) == 2)
    assert len(await presence.scheduler.schedules.firings.of(schedule.id)) == 2
    assert notified[1] == ("Changed: What does it cost?", "Price. Before: “$39” After: “‹b›$35”")
    assert not (strip := presence.news.bar).isHidden()
    presence.tray.icon.messageClicked.emit()
    assert (shell.isVisible(), shell.current, strip.isVisible()) == (True, "journal", False)

    await presence.scheduler.schedules.pause(schedule.id)
    shell.close_asked.emit()
    await window.running


async def test_a_schedule_is_edited_and_with_no_tray_closing_ends_it_all_the_same(window, presence):
    asked = {"kind": "explore", "subject": "Bees", "zone": "Asia/Tokyo", "language": "de", "max_cost": 0.25}
    schedules, pane, form = presence.scheduler.schedules, presence.pane, presence.pane.form
    added = await schedules.add(Order.checked(when="weekly", steps=5, **asked))
    window.press(Qt.Key.Key_6, CONTROL)
    click(pane.start)
    form.when.selectAll()
    QTest.keyClicks(form.when, "daily at")
    click(await until(lambda: button_in(pane, "Edit")))
    assert (form.when.text(), form.limits["steps"].text(), form.kind.isEnabled()) == ("weekly", "5", False)
    form.limits["steps"].clear()
    enter(form.when, "fridays at 5pm")
    await until(form.isHidden)
    assert (await schedules.find(added.id)).order == Order.checked(when="fridays at 5pm", **asked)
    click(pane.start)
    assert (form.subject.text(), form.limits["max_cost"].text(), form.kind.isEnabled()) == ("", "", True)
    assert form.when.text() == "daily at"

    window.shell.close_asked.emit()
    assert await window.running == 0


async def test_the_quick_box_attaches_only_on_request(window, presence, scripted, monkeypatch):
    QApplication.clipboard().setText("A copied sentence")
    (box := presence.quick_box).present()
    enter(box.text, "What is this?")
    await until(lambda: scripted.calls and not window.panes.is_busy)
    assert (last_words(scripted.calls[0]), window.shell.current) == ("What is this?", "chat")

    async def picture_of(screen):
        return QImage(screen.size() * 2, QImage.Format.Format_RGB32)

    monkeypatch.setattr(quick, "picture_of", picture_of)
    monkeypatch.setattr(quick, "obstacle", lambda _: None)
    box.present()
    click(box.clipboard)
    click(box.screen_region)
    region = await until(lambda: box.region)
    QTest.mousePress(region, Qt.MouseButton.LeftButton, pos=QPoint(110, 70))
    QTest.mouseRelease(region, Qt.MouseButton.LeftButton, pos=QPoint(10, 20))
    text, picture = box.attached
    assert (text, picture.size().toTuple()) == ("A copied sentence", (200, 100))
    click(box.modes.buttons["explore"])
    enter(box.text, "Bees")
    assert "Only Ask takes a picture" in box.problem.text()
    box.close()
    assert box.attached == []


async def test_the_quick_box_leads_to_the_journal_and_to_exploring(window, presence, tmp_path):
    (box := presence.quick_box).present()
    click(box.modes.buttons["journal"])
    enter(box.text, "What do I know of bees?")
    await until(lambda: "journal" in str(window.panes.chat.view.thread_view.messages[1:]))

    copied = QMimeData()
    copied.setUrls([QUrl.fromLocalFile(tmp_path / "no such folder")])
    QApplication.clipboard().setMimeData(copied)
    box.present()
    click(box.modes.buttons["explore"])
    click(box.clipboard)
    QApplication.clipboard().clear()
    enter(box.text, "Bees")
    await until(lambda: "no such folder" in window.shell.form.failure.cause.text())
    assert window.shell.form.topic.text() == "Bees"


async def test_the_quick_box_begins_a_report_on_what_is_attached(window, presence, tmp_path):
    await window.panes.engine.change_settings({"research.policy": "guided"})
    (notes := tmp_path / "bees.txt").write_text("Honey bees find their way by the position of the sun.")
    draft = window.panes.research.form
    draft.suggest("Half a question")
    draft.given.add(["mine.pdf"])
    (box := presence.quick_box).present()
    click(box.modes.buttons["research"])
    copied = QMimeData()
    copied.setUrls([QUrl.fromLocalFile(notes)])
    QApplication.clipboard().setMimeData(copied)
    click(box.clipboard)
    with Site({"/": "<h1>Bees</h1><p>Honey bees also find their way by landmarks.</p>"}) as site:
        QApplication.clipboard().setText(site.url)
        click(box.clipboard)
        QApplication.clipboard().clear()
        enter(box.text, "How do honey bees find their way?")
        assert window.shell.current == "research"
        user = Researcher(window)
        await user.plan()
        report = (await user.finish()).text.toPlainText()
    assert "position of the sun" in report and "landmarks" in report
    assert (draft.question.toPlainText(), list(draft.given.sources)) == ("Half a question", ["mine.pdf"])


async def test_the_palette_reaches_commands_and_entries(window, presence, home):
    home.journal.mkdir(exist_ok=True)
    (home.journal / "bees.md").write_text("# How bees dance\n\nThe waggle gives the bearing of the flowers.")

    async def choose(typed, title):
        window.press(Qt.Key.Key_K, CONTROL)
        palette = window.panes.palette
        QTest.keyClicks(palette.text, typed)
        await until(lambda: palette.shown and palette.shown[0].title == title)
        window.press(Qt.Key.Key_Return)
        assert palette.isHidden()

    await choose("drk thm", "Theme: Dark")
    await until(lambda: tokens() is DARK)
    await choose("waggle", "How bees dance")
    assert window.shell.current == "journal"
    await choose("help window", "Help: The window")
    await choose("blocked", "Settings: Web · Blocked sites")
    assert window.panes.settings.controls["web.block"].hasFocus()
    await choose("build new proj", "Chat: Build a new project, run it and test it")
    assert window.panes.chat.view.composer.box.toPlainText() == "/build "
    await choose("sched watch", "Schedule: Watch a page")
    assert presence.pane.form.address.isVisible()
    await choose("cancel", "Cancel")
    assert presence.pane.form.isHidden()

    card = ApprovalCard(Approval(id="1", kind="send", action="Buy", origin="https://shop.example"))
    presence.pane.layout().addWidget(card)
    card.arm(True)
    await until(card.once.isVisible)
    assert not [each for each in commands_of(window.shell, window.panes) if "Approve" in each.title]
    await choose("quit", "Quit")
    await window.running


async def test_settings_keep_off_and_nothing_and_say_why_there_is_no_hotkey(window, presence, home):
    pane = window.settings("General")
    await until(lambda: "no desktop" in pane.hotkey_obstacle.text())
    assert pane.hotkey_obstacle.text().endswith(" quick")
    enter(pane.controls["schedule.daily_cost"], "nan")
    await until(pane.problems["schedule.daily_cost"].isVisible)
    enter(pane.controls["schedule.daily_cost"], "0")
    pane.choose("window.tray", "off")
    pane.controls["window.hotkey"].clear()
    enter(pane.controls["window.hotkey"], "")
    await until(pane.hotkey_obstacle.isHidden)
    await pane.saved()
    saved = load_settings(home.settings)
    assert (saved.schedule.daily_cost, saved.window.tray, saved.window.hotkey) == (0, False, "")


def test_hotkeys_are_spelt_one_way_and_never_take_a_typed_key():
    assert checked_hotkey("super + control+d") == "Ctrl+Meta+D"
    for text in ("A", "Shift+A", "Ctrl+", "Ctrl+Alt", "Hyper+A", "Ctrl+Shift+1"):
        with pytest.raises(InputError):
            checked_hotkey(text)


def test_a_start_beats_initials_which_beat_a_typo():
    scores = [closeness(typed, "New schédule") for typed in ("sched", "nesc", "shcedule", "journal", "+")]
    assert scores[0] > scores[1] > scores[2] > scores[3] == scores[4] == 0


async def test_a_new_schedule_keeps_the_routine_that_was_chosen(window, presence, monkeypatch, open_window):
    async def routines(_self):
        listings.append(True)
        return [SimpleNamespace(name=name) for name in ("bank", "shop")]

    listings = []
    monkeypatch.setattr(Routines, "list", routines)
    window.press(Qt.Key.Key_6, CONTROL)
    presence.pane.new("routine")
    select = presence.pane.form.routine
    await until(lambda: select.count() == 2)
    QTest.keyClick(select, Qt.Key.Key_Down)
    window.press(Qt.Key.Key_N, CONTROL)
    await until(lambda: len(listings) == 2)
    assert select.value == "shop"

    await window.close()
    window = await open_window()
    form = (await until(lambda: window.session.presence)).pane.form
    await until(lambda: len(listings) == 3)
    assert (form.kind.value, form.routine.value) == ("routine", "shop")
