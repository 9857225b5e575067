"""Tasks through the real window, with real Chromium and the scripted model."""

import asyncio
import json

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from deepthink.app.window.task import real_window
from deepthink.app.window.widgets.words import Words
from deepthink.engine.core import Deepthink
from tests.app.window.driver import CONTROL, button_in, click, enter
from tests.support import tasks
from tests.support.loop import until, wait
from tests.support.site import Site
from tests.support.tasks import done, playing, typing

SHOP = """<!doctype html><title>Shop</title><form method=post action=/order>
<label>Item <input name=item></label> <button>Order</button></form>"""
DOOR = """<!doctype html><title>Door</title><body style="margin: 0">
<input type=password aria-label=Password style="width: 200px; height: 40px"
 onchange="document.body.innerHTML = `<p>Welcome. Your password is ${this.value}.</p>`
           document.title = 'Inside'">"""
ORDERING = ([typing("Item", "<b>kettle"), tasks.click("Order")], done("The order is placed."))


@pytest.fixture
def site():
    with Site(
        {"/": SHOP, "/order": "<title>Thanks</title><p>The order is placed.</p>", "/door": DOOR}
    ) as served:
        yield served


@pytest.fixture(autouse=True)
def open_policy(window):
    wait(window.panes.engine.change_settings({"task.policy": "open", "language": "en"}))


def orders(site):
    return [request.body for request in site.requests if request.method == "POST"]


def log_of(live):
    return [words.text for line in live.side.log.lines for words in line.findChildren(Words)]


async def armed_card(live):
    await until(lambda: live.result or (live.side.card and live.side.card.once.isEnabled()), 90)
    assert live.side.card, (live.result, log_of(live))
    return live.side.card


async def finished(window, live):
    await until(lambda: not window.panes.explore.is_running, 90)
    return live.result


async def test_approve_then_save_and_run_as_a_routine(window, scripted, site):
    scripted.script["do"] = playing(*ORDERING)
    live = await window.do("Order a kettle", site.url)
    live.side.steer.setFocus()
    card = await armed_card(live)
    texts = [words.text for words in card.findChildren(Words)]
    assert site.url in texts and "item: <b>kettle" in texts
    assert live.side.steer.hasFocus()
    card.once.setFocus()
    window.press(Qt.Key.Key_Return)
    assert card.once.isEnabled() and len(await window.panes.engine.approvals.pending()) == 1

    window.press(Qt.Key.Key_4, CONTROL)
    assert window.shell.call.isVisible() and window.shell.buttons["explore"].is_marked
    click(window.shell.call.remedy)
    assert orders(site) == []
    click(card.once)
    result = await finished(window, live)
    assert orders(site) == [b"item=%3Cb%3Ekettle"]
    assert (live.report.verdict.text(), live.report.answer.text) == ("Confirmed", "The order is placed.")
    assert len(live.report.evidence) == len(result.evidence) > 0
    assert not window.shell.buttons["explore"].is_marked

    click((keeping := live.report.keeping).save)
    await until(keeping.read.isVisible)
    (entry,) = window.panes.engine.journal_folder.glob("*.md")
    assert "The order is placed." in entry.read_text()

    click(live.save)
    saving = live.report.saving
    ((name, value),) = saving.parameters
    assert (name.text(), value.text()) == ("item", "<b>kettle")
    enter(saving.name, "order")
    assert "Saved" in await until(saving.said.text)
    click(live.new)
    (routine,) = await until(lambda: window.panes.explore.task_form.routines.lines)
    calls = len(scripted.calls)
    enter(routine.values["item"], "teapot")
    live = await until(lambda: window.panes.explore.live)
    click((await armed_card(live)).always)
    await finished(window, live)
    assert orders(site)[1:] == [b"item=teapot"] and len(scripted.calls) == calls

    window.settings("Tasks")
    await until(lambda: window.panes.settings.approved.lines)
    assert window.panes.engine.settings.approvals.always_send == [site.url]


async def test_a_denied_order_is_not_confirmed(window, scripted, site):
    scripted.script["do"] = playing(*ORDERING)
    live = await window.do("Order a kettle", site.url)
    click((await armed_card(live)).deny)
    result = await finished(window, live)
    assert orders(site) == []
    assert (live.report.verdict.text(), live.report.doubt.text) == ("Not confirmed", result.doubt)
    assert {"Denied by you", "Failed"} <= {line.partition(":")[0] for line in log_of(live)}


async def test_a_stopped_task_is_resumed_and_approved_from_elsewhere(window, scripted, site):
    scripted.script["do"] = playing(*ORDERING)
    live = await window.do("Order a kettle", site.url)
    await armed_card(live)
    window.press(Qt.Key.Key_Escape)
    assert (await finished(window, live)).status == "stopped"
    assert live.side.card is None and live.resume.isVisible()

    scripted.script["do"] = playing(*ORDERING)
    click(live.new)
    (line,) = await until(lambda: window.panes.explore.task_form.unfinished.lines)
    click(await until(lambda: button_in(line, "Resume")))
    live = await until(lambda: window.panes.explore.live)
    card = await armed_card(live)
    scripted.script["do"] = playing(ORDERING[-1])
    async with Deepthink() as terminal:
        await terminal.approvals.answer(card.approval.id, "once")
    await until(lambda: live.side.card is None)
    assert (await finished(window, live)).status == "done"
    assert len(orders(site)) == 1


async def test_a_question_a_takeover_and_handing_back(window, scripted, site):
    ask = {"action": "ask", "text": "Will you <i>sign in</i>?"}
    scripted.script["do"] = playing(ask, {**ask, "text": "Which colour?"}, done("You are welcome."))
    live = await window.do("Get in", f"{site.url}/door")
    await until(lambda: live.side.question.text == ask["text"], 90)
    assert live.side.sign_in.isVisible()

    click(live.take_over)
    page = live.view.page
    await until(page.hasFocus)
    QTest.mouseClick(page, Qt.MouseButton.LeftButton, pos=QPoint(50, 20))
    QTest.keyClicks(page, "open-sesame")
    window.press(Qt.Key.Key_Return)
    await live.task.browser.current.surface.page.wait_for_function("document.title == 'Inside'")
    click(live.take_over)

    await until(lambda: live.side.question.text == "Which colour?")
    enter(live.side.steer, "Blue")
    result = await finished(window, live)
    sent = json.dumps(scripted.calls)
    assert "Welcome. Your password is" in sent and "Blue" in sent
    assert "sesame" not in sent + repr(await window.panes.engine.runs.events(result.run))


async def test_signing_in_for_a_stuck_task_frees_its_profile(window, scripted, site, monkeypatch):
    opened, closing = [], asyncio.Event()

    async def sign_in(_executable, folder, url):
        opened.append((folder.name, url))
        await closing.wait()
        return []

    monkeypatch.setattr(real_window, "sign_in", sign_in)
    scripted.script["do"] = playing({"action": "ask", "text": "Please sign in."}, done("In.", achieved=False))
    window.panes.explore.task_form.profile.setCurrentText("Work")
    first = await window.do("Get in", f"{site.url}/door")
    await until(first.side.sign_in.isVisible, 90)
    click(first.side.sign_in)
    assert await until(lambda: opened) == [("work", f"{site.url}/door")]
    run = first.result.run
    closing.set()
    live = await until(lambda: window.panes.explore.live is not first and window.panes.explore.live)
    result = await finished(window, live)
    assert (result.run, result.status) == (run, "done")
