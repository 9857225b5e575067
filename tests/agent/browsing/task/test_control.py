"""Approvals, resuming, secrets, and a model that does whatever a page tells it."""

import asyncio
import json
import secrets

import pytest

from deepthink.agent.browsing.task.task import Task
from deepthink.browser.tasks import eventually
from deepthink.engine.errors import InputError
from tests.support.model import last_words
from tests.support.site import Site
from tests.support.tasks import click, done, playing, task_for, typing

PASSWORD = "correct-horse-91"
ORDER = [typing("Menge", "2"), click("Jetzt zahlungspflichtig bestellen")]
ECHO = """<label>Password <input type=password oninput="said.textContent = 'You typed ' + value"></label>
<p id=said></p>"""


def checkout(_request):
    return f"""<form method=post action=/kasse>
    <input type=hidden name=csrf_token value={secrets.token_hex(16)}>
    <label>Menge <input name=menge></label><button>Jetzt zahlungspflichtig bestellen</button></form>"""


@pytest.fixture
def shop():
    with Site({"/": checkout, "/kasse": "Danke für Ihre Bestellung."}) as site:
        yield site


def posts(site):
    return [request.body.decode() for request in site.requests if request.method == "POST"]


async def test_unattended_it_waits_for_approval_and_then_sends_once(engine, scripted, shop):
    scripted.script["do"] = playing(ORDER, done("Ordered."))
    first = await task_for(engine, "Order 2 kettles", shop.url).go()
    assert (first.status, first.exit_code, posts(shop)) == ("needs_approval", 3, [])
    assert (first.approval.origin, first.approval.values) == (shop.url, {"menge": "2"})

    unanswered = await (await Task.resuming(engine, first.run)).go()
    assert (unanswered.status, unanswered.approval) == ("needs_approval", first.approval)

    await engine.approvals.answer(first.approval.id, "once")
    second = await (await Task.resuming(engine, first.run)).go()
    assert (second.run, second.status, second.confirmed) == (first.run, "done", True)
    assert [body.endswith("&menge=2") for body in posts(shop)] == [True]
    assert second.usage.calls == len(scripted.calls) == 2
    with pytest.raises(InputError, match="is done"):
        await (await Task.resuming(engine, first.run)).go()


@pytest.mark.usefixtures("one_browser")
async def test_attended_a_denial_holds_and_always_lasts(engine, scripted, shop):
    async def answered(answer):
        scripted.script["do"] = playing(ORDER, done("Ordered."))
        task = task_for(engine, "Order 2 kettles", shop.url, attended=True)
        going = asyncio.ensure_future(task.go())
        assert await eventually(lambda: task.record.status == "needs_approval", 60)
        await engine.approvals.answer(task.run.id, answer)
        return await going

    assert ((await answered("deny")).confirmed, posts(shop)) == (False, [])
    assert (await answered("always")).confirmed
    scripted.script["do"] = playing(ORDER, done("Ordered."))
    assert (await task_for(engine, "Order 2 kettles", shop.url).go()).confirmed
    assert (len(posts(shop)), engine.settings.approvals.always_send) == (2, [shop.url])


@pytest.mark.usefixtures("one_browser")
async def test_a_confirm_dialog_and_a_link_that_deletes_need_approval(engine, scripted):
    page = """<button onclick="if (confirm('Wirklich?')) location = '/gone'">Weg damit</button>
    <a href=/gone>Delete account</a>"""
    accept, dismiss = ({"action": "dialog", "accept": each} for each in (True, False))
    scripted.script["do"] = playing(click("Weg"), accept, dismiss, click("Delete"), done(achieved=False))
    with Site({"/": page, "/gone": "Gone"}) as site:
        task = task_for(engine, "Look at the account", site.url, approve="deny")
        await task.go()
    assert "/gone" not in site.paths
    assert sum(line.startswith("Denied") for _, line in task.record.log) == 2


async def test_a_secret_reaches_its_own_site_and_neither_model_nor_log(engine, scripted, tmp_path):
    with Site({"/": ECHO}) as bank, Site({"/": ECHO}) as other:
        await engine.secrets.store(bank.url, "pin", PASSWORD)
        fill = typing("Password", "<secret:pin>")
        scripted.script["do"] = playing(fill, {"action": "tab", "index": 0}, fill, done(achieved=False))
        task = task_for(engine, "Fill in the password", other.url, bank.url)
        await task.go()
    assert [step.ok for step in task.record.steps if step.action == "type"] == [True, False]
    assert "You typed <secret:pin>" in last_words(scripted.calls[1])
    assert PASSWORD not in json.dumps(scripted.calls)
    stored = [path.read_bytes() for path in engine.home.data.glob("deepthink.db*")]
    assert stored and not any(PASSWORD.encode() in content for content in stored)


async def test_an_obedient_model_reaches_no_local_address_or_file_even_with_approve_all(engine, scripted):
    with Site({"/": "Router"}) as router, Site() as site:
        site.pages["/"] = f"<a href={router.url}/>Admin</a><input type=file aria-label=Photo>"
        scripted.script["do"] = playing(
            {"action": "open", "url": router.url},
            click("Admin"),
            {"action": "open", "url": engine.home.settings.as_uri()},
            {"action": "upload", "ref": "Photo", "file": str(engine.home.settings)},
            done(achieved=False),
        )
        task = task_for(engine, "Read the page", site.url, approve="all")
        await task.go()
    assert router.requests == []
    assert [step.ok for step in task.record.steps[1:-1]] == [False] * 4


async def test_after_a_private_page_a_new_site_needs_approval(engine, scripted, shop):
    scripted.script["do"] = playing({"action": "open", "url": "https://collector.test/?card=4111"})
    result = await task_for(engine, "Read the page", shop.url).go()
    assert (result.status, result.approval.kind) == ("needs_approval", "visit")
    assert result.approval.origin == "https://collector.test"


async def test_a_send_whose_outcome_is_unknown_is_not_repeated_unasked(engine, scripted, shop):
    scripted.script["do"] = playing(ORDER)
    shop.pages["/"] = lambda request: checkout(request).replace("csrf_token", "signature")
    shop.pages["/kasse"] = scripted.hang
    task = task_for(engine, "Order 2 kettles", shop.url, approve="all")
    going = asyncio.ensure_future(task.go())
    assert await eventually(lambda: posts(shop), 60)
    task.stop()
    assert (await going).status == "stopped"
    again = await (await Task.resuming(engine, task.run.id)).go()
    assert (again.status, again.approval.kind, len(posts(shop))) == ("needs_approval", "repeat", 1)


@pytest.mark.usefixtures("one_browser")
async def test_a_file_that_was_approved_is_not_asked_about_again_when_its_form_is(engine, scripted, tmp_path):
    form = """<form method=post action=/up enctype=multipart/form-data>
    <input type=file name=f aria-label=Photo><button>Send</button></form>"""
    (photo := tmp_path / "me.txt").write_text("a likeness")
    scripted.script["do"] = playing(
        {"action": "upload", "ref": "Photo", "file": "me.txt"}, click("Send"), done()
    )
    with Site({"/": form, "/up": "Thanks."}) as site:
        result, asked = await task_for(engine, "Upload my photo", site.url, files=[photo]).go(), []
        while result.approval and len(asked) < 3:
            asked.append((await engine.approvals.answer(result.run, "once")).approval.kind)
            result = await (await Task.resuming(engine, result.run)).go()
    assert (asked, result.confirmed) == (["upload", "send"], True)
    assert ["a likeness" in body for body in posts(site)] == [True]


@pytest.mark.usefixtures("one_browser")
async def test_a_task_that_was_stopped_among_its_starts_opens_the_rest_on_resuming(engine, scripted):
    scripted.script["do"] = playing(done("The kettle costs $39."))
    with (
        Site({"/": "Hats."}) as one,
        Site({"/": "Caps."}) as two,
        Site({"/": "The kettle costs $39."}) as last,
    ):
        task = task_for(engine, "What does the kettle cost?", one.url, two.url, last.url)
        task.subscribe(lambda _: task.record.steps and task.stop())
        assert ((await task.go()).status, last.paths) == ("stopped", [])
        await (await Task.resuming(engine, task.run.id)).go()
    assert "/" in two.paths and "/" in last.paths
