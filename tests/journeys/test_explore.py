"""Through the real window, with real Chromium and the scripted model."""

import asyncio
from urllib.parse import unquote

import psutil
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QInputMethodEvent, QKeyEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QTextBrowser

from tests.app.window.driver import CONTROL, button_in, click, enter
from tests.support import fieldnotes
from tests.support.loop import until
from tests.support.model import asked_for, refusal
from tests.support.processes import is_alive
from tests.support.site import Site

# It tells its server what happens to it.
DESK = """<!doctype html><meta charset="utf-8"><title>Desk</title>
<body style="margin: 0; height: 5000px; background: #00aa00">
<input style="position: fixed; left: 300px; top: 200px; width: 40px; height: 30px"
       oninput="tell('typed ' + this.value)"
       onkeydown="if (event.key == 'Escape') tell('escaped')">
<script>
const tell = text => fetch('/heard?' + encodeURIComponent(text))
onscroll = () => tell('scrolled')
</script>"""


@pytest.fixture
def site():
    with Site(fieldnotes.pages() | {"/desk": DESK}) as served:
        yield served


def hang_after(scripted, exploration, discoveries):
    """Keep the run in a model call once it has found enough, so that it cannot finish by itself."""
    for name in ("pick", "note"):
        usual = scripted.script[name]

        def answer(request, usual=usual):
            if exploration.browser and len(exploration.record.discoveries) >= discoveries:
                return scripted.hang(request)
            return usual(request) if callable(usual) else usual

        scripted.script[name] = answer


def browser_processes():
    return [child.pid for child in psutil.Process().children(recursive=True) if is_browser(child)]


def is_browser(process):
    try:
        return "chrom" in process.name().lower()
    except psutil.NoSuchProcess:
        return False


async def use_the_page(window, live, site):
    view, page = live.view, live.view.page

    async def page_says(text):
        await until(lambda: f"/heard?{text}" in map(unquote, site.paths))

    window.press(Qt.Key.Key_L, CONTROL)
    assert view.address.hasFocus()
    enter(view.address, f"127.0.0.1:{site.port}/desk")
    await until(lambda: view.tab_bar.tabText(view.tab_bar.currentIndex()) == "Desk")
    await until(lambda: page.image.pixelColor(20, 20).red() < 20 < page.image.pixelColor(20, 20).green())

    window.shell.resize(900, 600)
    await until(lambda: page.zoom < 1 and page.image.width() == page.width())
    await until(lambda: abs(page.image.height() - page.height()) <= 1)
    QTest.mouseClick(page, Qt.MouseButton.LeftButton, pos=QPoint(320, 215) * page.zoom)
    QTest.keyClicks(page, "Secret!x")
    window.press(Qt.Key.Key_Backspace)
    await page_says("typed Secret!")

    QApplication.clipboard().setText(" pasted ")
    window.press(Qt.Key.Key_V, CONTROL)
    composed = QInputMethodEvent()
    composed.setCommitString("鳥")
    QApplication.sendEvent(page, composed)
    plain = Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(page, QKeyEvent(QKeyEvent.Type.KeyPress, Qt.Key.Key_Udiaeresis, plain, "ü"))
    await page_says("typed Secret! pasted 鳥ü")

    window.press(Qt.Key.Key_Escape)
    await page_says("escaped")
    place, notch = QPointF(50, 50), QPoint(0, -120)
    phase, no_button = Qt.ScrollPhase.NoScrollPhase, Qt.MouseButton.NoButton
    QApplication.sendEvent(page, QWheelEvent(place, place, QPoint(), notch, no_button, plain, phase, False))
    await page_says("scrolled")

    desk, addresses = view.tab_bar.currentIndex(), set()
    for index in [*range(view.tab_bar.count()), desk]:
        QTest.mouseClick(view.tab_bar, Qt.MouseButton.LeftButton, pos=view.tab_bar.tabRect(index).center())
        await until(lambda index=index: not view.tab_bar.tabIcon(index).isNull())
        addresses.add(view.address.text())
    assert len(addresses) == view.tab_bar.count() > 1

    click(view.back)
    await until(lambda: not view.address.text().endswith("/desk"))
    click(view.forward)
    await until(lambda: view.address.text().endswith("/desk"))
    click(view.back)
    await until(lambda: not view.address.text().endswith("/desk"))


async def test_launch_explore_take_over_stop_and_read(window, scripted, site, opened_outside):
    live = await window.explore(fieldnotes.TOPIC, site.url)
    record = live.exploration.record
    hang_after(scripted, live.exploration, 2)
    await until(lambda: len(live.notebook.cards) == 2 and not live.view.page.image.isNull(), 90)
    assert live.notebook.found.text() == "Discoveries (2)"
    assert (live.notebook.cards[0].note, live.notebook.cards[0].quote) == (
        "",
        f"“{record.discoveries[0].quote}”",
    )
    assert len(live.notebook.trail.stops) == len(record.pages)
    assert fieldnotes.TOPIC in live.notebook.focus.text()
    assert " of 40 · " in window.shell.status.text()
    assert not window.panes.settings.chooser.use.isEnabled()

    click(live.take_over)
    await until(live.view.page.hasFocus)
    await use_the_page(window, live, site)
    assert record.status == "paused"
    click(live.take_over)
    await until(lambda: record.status == "running" and live.view.address.isReadOnly())
    await until(lambda: not live._is_switching)

    enter(live.notebook.steer, "more about bees")
    click(live.pause)
    await until(lambda: live.pause.text() == "Resume" and not live._is_switching)
    click(live.pause)
    await until(lambda: record.steers == ["more about bees"])

    processes = browser_processes()
    window.press(Qt.Key.Key_Escape)
    (result,) = await until(lambda: window.results)
    assert (result.status, live.state.text().split(" · ")[0]) == ("stopped", "Stopped")
    assert processes and not any(map(is_alive, processes))
    assert "Secret" not in result.entry.with_suffix(".log").read_text() + result.entry.read_text()
    assert window.panes.settings.chooser.use.isEnabled()

    click(live.read)
    journal = window.panes.journal
    await until(lambda: journal.reader and len(journal.reader.cards) == 2)
    assert journal.isVisible() and journal.reader.title.text() == "How animals navigate"
    assert "[1]" in journal.reader.findChild(QTextBrowser).toPlainText()
    await until(lambda: not journal.inspector.source.picture.image.isNull())
    click(journal.inspector.source.open_line)
    assert opened_outside[0].toString().startswith(record.discoveries[0].url + "#:~:text=")


async def test_closing_writes_the_entry_and_a_second_close_hurries(open_window, scripted, site):
    scripted.script["closing"] = scripted.hang
    window = await open_window(explore={"topic": fieldnotes.TOPIC, "start": site.url}, **scripted.choice)
    live = await until(lambda: window.panes.explore.live)
    hang_after(scripted, live.exploration, 1)
    await until(lambda: live.notebook.cards, 90)

    window.shell.close()
    await until(lambda: asked_for(scripted.calls[-1]) == "closing")
    assert window.shell.isVisible() and live.halt.text() == "Finish now"
    window.shell.close()

    assert await asyncio.wait_for(window.running, 30) == 0
    assert "status: stopped" in window.results[0].entry.read_text()
    assert not window.shell.isVisible()


async def test_a_failure_keeps_the_partial_entry_and_the_draft(window, scripted, site):
    scripted.script["pick"] = scripted.script["note"] = refusal(401, "Invalid API key")
    live = await window.explore(fieldnotes.TOPIC, site.url)
    await until(live.failure.isVisible, 90)

    assert "wants a key" in live.failure.cause.text()
    assert live.read.isVisible() and live.notebook.trail.stops
    click(live.failure.remedy)
    assert window.shell.current == "settings"
    window.press(Qt.Key.Key_N, CONTROL)
    assert window.shell.form.isVisible() and window.shell.form.topic.text() == fieldnotes.TOPIC


async def test_a_stopped_exploration_is_resumed_from_the_runs(window, scripted, site):
    usual = dict(scripted.script)
    first = await window.explore(fieldnotes.TOPIC, site.url)
    hang_after(scripted, await until(lambda: first.exploration), 1)
    await until(lambda: first.notebook.cards, 90)
    window.press(Qt.Key.Key_Escape)
    (stopped,) = await until(lambda: window.results)
    assert window.shell.form.topic.text() == ""

    scripted.script |= usual
    runs = window.settings("Runs").runs
    click(await until(lambda: button_in(runs, "Resume")))
    await until(lambda: len(window.results) == 2, 90)
    resumed, live = window.results[1], window.panes.explore.live
    assert (resumed.run, resumed.status) == (stopped.run, "done") and live.isVisible()
    assert len(live.notebook.cards) == len(resumed.discoveries) > len(stopped.discoveries)
