"""Routines and resumed tasks, in the real browser."""

from urllib.parse import parse_qs, urlsplit

import pytest

from deepthink.agent.browsing.routines import following
from deepthink.agent.browsing.routines.routines import Routines
from deepthink.agent.browsing.task.events import Landmark, Move
from deepthink.agent.browsing.task.options import TaskOptions
from deepthink.agent.browsing.task.task import Task
from tests.support.engines import Borrowed
from tests.support.model import last_words
from tests.support.shops import SIGN_IN
from tests.support.site import Response, Site
from tests.support.tasks import click, done, playing, task_for, typing

pytestmark = pytest.mark.usefixtures("one_browser")

FORM = """<form method=post action=/sent><h1>Write to us</h1>{}</form>"""
NAME, TEXT = (
    "<p><label>Name <input id=a name=name></label>",
    "<p><label>Message <input id=b name=text></label>",
)
WRITING = [typing("Name", "Ann"), typing("Message", "Hello"), click("Send")]
GAP = "<div style='height: 2500px'></div>"


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    """These pages never change by themselves."""
    monkeypatch.setattr(following, "_PATIENCE_SECONDS", 0.05)


@pytest.fixture
def site():
    with Site({"/": FORM.format(f"{NAME}{TEXT}<button>Send</button>"), "/sent": "Thank you."}) as served:
        yield served


@pytest.fixture
def routines(engine):
    return Routines(engine)


@pytest.fixture
def recorded(engine, scripted, site, routines):
    """Does a task with the scripted model, and saves it as "chore"."""

    async def record(goal, *turns, **parameters):
        scripted.script["do"] = playing(*turns)
        result = await task_for(engine, goal, site.url, approve="all").go()
        assert result.confirmed, result.doubt
        scripted.calls.clear()
        site.requests.clear()
        return await routines.save(result.run, "chore", parameters)

    return record


@pytest.fixture
def rerun(routines):
    async def run(approve="all", policy="open", **values):
        task = await routines.task("chore", values, {"approve": approve, "policy": policy})
        return await task.go(), await routines.mend(task)

    return run


def posts(site):
    return [request.body.decode() for request in site.requests if request.method == "POST"]


def planned(engine, site, *moves, goal="Send it"):
    plan = [Move(action="open", arguments={"url": site.url}), *moves, Move(action="done")]
    options = TaskOptions(goal=goal, starts=site.url, approve="all", policy="open", language="en")
    return Task(engine, options, plan=plan)


async def test_a_form_is_filled_on_a_changed_page_and_approval_still_applies(
    engine, scripted, site, recorded, rerun
):
    routine = await recorded("Send Hello as Ann", click("Name"), WRITING, done("Sent."), text="Hello")
    assert routine.goal == "Send {{text}} as Ann"
    site.pages["/"] = FORM.format(
        f"<p><label>Your message <input id=x1 name=text></label>{GAP}<button type=reset>Clear</button>"
        f"<button id=a>Submit</button>{GAP}<p><label>Name <input id=x2 name=name></label>"
    )
    waiting, _ = await rerun("ask", text="Grüße & more")
    assert (waiting.exit_code, posts(site)) == (3, [])
    await engine.approvals.answer(waiting.approval.id, "once")
    result = await (await Task.resuming(engine, waiting.run)).go()
    assert (result.answer, result.confirmed) == ("Done.", True), result.doubt
    assert (posts(site), scripted.calls) == (["text=Gr%C3%BC%C3%9Fe+%26+more&name=Ann"], [])

    site.pages["/"] = FORM.format(f"{NAME}{TEXT}<button>Send</button>")
    denied, mended = await rerun("deny")
    assert (denied.status, denied.confirmed, mended, len(posts(site)), scripted.calls) == (
        "done",
        False,
        False,
        1,
        [],
    )


async def test_a_step_that_does_not_fit_goes_to_the_model_and_is_mended_once(
    scripted, site, routines, recorded, rerun
):
    await recorded("Send Hello as Ann", WRITING, done("Sent."), text="Hello")
    path = routines.path("chore")
    path.write_text(
        "owner = 'me'\n" + path.read_text().replace('text = "Ann"', 'text = "Ann" # mine\nmood = 1')
    )
    site.pages["/"] = FORM.format(f"{NAME}<p><label>Go on <input name=more></label><button>Send</button>")

    scripted.script["do"], before = playing(done("I cannot.", achieved=False)), path.read_text()
    assert (await rerun())[1] is False and path.read_text() == before

    scripted.script["do"] = playing(typing("Go on", "Good day"))
    result, mended = await rerun(text="Good day")
    assert (result.confirmed, mended, result.usage.calls) == (True, True, 1)
    assert "Type “Good day” into the textbox “Message”" in last_words(scripted.calls[-1])
    assert all(kept in path.read_text() for kept in ("owner = 'me'", "# mine", "mood = 1"))

    result, mended = await rerun(text="Bye")
    assert (result.confirmed, mended, result.usage.calls) == (True, False, 0)
    assert posts(site) == ["name=Ann&more=Good+day", "name=Ann&more=Bye"]


async def test_the_guided_policy_mends_a_step(scripted, site, recorded, rerun):
    await recorded("Send Hello as Ann", WRITING, done("Sent."), text="Hello")
    scripted.script["step"] = {"choice": 1}
    site.pages["/"] = FORM.format(f"{NAME}{TEXT}<button>Send it now</button>")
    result, mended = await rerun(policy="guided", text="Bye")
    assert (result.confirmed, mended, posts(site)) == (True, True, ["name=Ann&text=Bye"])


async def test_mending_keeps_the_values_that_the_goal_has_in_other_words(site, recorded, rerun):
    fields = """<p><label>Date <input type=date name=day></label>
    <p><label>Floor <select name=floor><option>Ground<option>Upper gallery<option>Roof</select></label>"""
    site.pages["/"] = FORM.format(f"{fields}<button>Reserve desk</button>")
    choosing = {"action": "select", "ref": "Floor", "option": "Upper gallery"}
    turns = [typing("Date", "2031-05-03"), choosing, click("Reserve")], done()
    goal = "Reserve a desk in the gallery on 3 May 2031"
    routine = await recorded(goal, *turns, day="2031-05-03", floor="Upper gallery")
    assert routine.goal == "Reserve a desk in the gallery on {{day}}"
    site.pages["/"] = FORM.format(f"{fields}<button>Book my seat</button>")
    result, mended = await rerun(policy="guided", day="2031-06-09", floor="Roof")
    assert (result.confirmed, mended, posts(site)) == (True, True, ["day=2031-06-09&floor=Roof"])


async def test_the_guided_policy_does_not_begin_again_after_the_send(scripted, site, recorded, rerun):
    site.pages["/sent"] = "<p>Thank you.</p><a href=/receipt>Receipt</a>"
    site.pages["/receipt"] = "Your receipt."
    goal = 'Send the form with name "Ann" and message "Hello"'
    await recorded(goal, WRITING, click("Receipt"), done("Sent."))
    scripted.script["step"] = {"choice": 1}
    site.pages["/sent"] = "<p>Thank you.</p>" + site.pages["/"]
    await rerun(policy="guided")
    assert posts(site) == ["name=Ann&text=Hello"]


async def test_a_box_that_is_as_wanted_is_left_so(scripted, site, recorded, rerun):
    boxes = (
        "<label><input type=checkbox name=a {}>Copy</label><label><input type=checkbox name=b {}>News</label>"
    )
    site.pages["/"] = FORM.format(boxes.format("", "checked") + "<button>Send</button>")
    await recorded("Send it", [click("Copy"), click("News"), click("Send")], done("Sent."))
    for states in (("checked", "checked"), ("", "")):
        site.pages["/"] = FORM.format(boxes.format(*states) + "<button>Send</button>")
        result, mended = await rerun()
        assert (result.confirmed, mended) == (True, False)
    assert (posts(site), scripted.calls) == (["a=on", "a=on"], [])


async def test_a_denial_ends_a_resumed_routine_and_a_steer_outlasts_a_resume(
    engine, scripted, site, routines, recorded, rerun
):
    await recorded("Send Hello as Ann", WRITING, done("Sent."))
    waiting, _ = await rerun("ask")
    await engine.approvals.answer(waiting.approval.id, "deny")
    result = await (await Task.resuming(engine, waiting.run)).go()
    assert (result.status, result.confirmed, scripted.calls) == ("done", False, [])

    scripted.script["do"] = playing({"action": "open", "url": site.url}, done("Left.", achieved=False))
    task = await routines.task("chore", {}, {"approve": "all", "policy": "open", "steps": 1})
    task.steer("Do not send it")
    result = await (await Task.resuming(engine, (await task.go()).run, {"steps": 9})).go()
    assert (result.answer, posts(site)) == ("Left.", [])


def rows(*names):
    form = (
        "<tr><td>{0}<td><form method=post action=/sent><input type=hidden name=id value='{0}'><button>Delete"
    )
    return f"<table>{''.join(form.format(name) + '</button></form>' for name in names)}</table>"


async def test_it_deletes_in_its_own_row_and_in_no_other(scripted, site, recorded, rerun):
    site.pages |= {"/": rows("Invoice 17 Ann", "Invoice 18 Bo"), "/sent": "Deleted."}
    await recorded("Delete invoice 18", click("Delete"), done("Deleted."), number="18")
    site.pages["/"] = rows(*(f"Invoice {number} Cy" for number in range(200, 100, -1)))
    assert (await rerun(number="118"))[0].confirmed
    assert (posts(site), scripted.calls) == (["id=Invoice+118+Cy"], [])

    site.pages["/"], scripted.script["do"] = rows("Invoice 180 Bo"), playing(done("Gone.", achieved=False))
    assert not (await rerun())[0].confirmed
    assert (len(posts(site)), len(scripted.calls)) == (1, 1)


async def test_the_answer_is_taken_afresh(scripted, site, recorded, rerun):
    def stock(request):
        town = parse_qs(urlsplit(request.path).query)["q"][0]
        return f"<h1>{town}</h1><p>Founded in 1200.</p><p>Population: {len(town) * 1111:,}</p>"

    site.pages |= {
        "/": "<form action=/town><input type=search name=q aria-label=Town></form>",
        "/town": stock,
    }
    asking = typing("Town", "Ely", enter=True), done("The population of Ely is 3,333.")
    routine = await recorded("What is the population of Ely?", *asking, town="Ely")
    assert "3,333" not in routine.model_dump_json()
    result, _ = await rerun(town="St Albans")
    assert (result.answer, result.confirmed, scripted.calls) == ("Population: 9,999", True, [])


async def test_no_password_is_saved_and_a_sign_in_that_lasts_is_passed_over(
    scripted, site, routines, recorded, rerun
):
    def front(request):
        return "<a href=/bill>My bill</a>" if "in=1" in request.headers.get("cookie", "") else SIGN_IN

    headers = {"Location": "/", "Set-Cookie": "in=1; Max-Age=600"}
    site.pages |= {
        "/": front,
        "/login": Response(status=303, headers=headers),
        "/bill": "<p>Amount due: $12</p>",
    }
    signing_in = [typing("Name", "ann"), typing("Password", "hunter-22"), click("Sign in")]
    await recorded("What is the amount due? Use ann and hunter-22", signing_in, click("My bill"), done("$12"))
    text = routines.path("chore").read_text()
    assert "hunter-22" not in text and "<secret:password>" in text

    site.pages["/bill"] = "<p>Amount due: $14</p>"
    result, mended = await rerun()
    assert (result.answer, result.confirmed, mended, posts(site)) == ("$14", True, False, [])

    site.pages["/"] = SIGN_IN
    result, _ = await rerun()
    assert f"secrets set {site.url} password" in result.answer and scripted.calls == []


async def test_a_label_in_other_words_is_found_by_its_meaning(engine, real_encoders, scripted, site):
    engine.encoders = Borrowed(real_encoders)
    site.pages["/"] = FORM.format(
        "<button name=a>Print the page</button><button name=b>Request a call</button>"
    )
    move = Move(action="click", landmarks={"ref": Landmark(role="button", name="Ask for a call")})
    await planned(engine, site, move).go()
    assert (posts(site), scripted.calls) == (["b="], [])


async def test_resuming_twice_sends_each_form_once_and_a_denial_is_told(engine, scripted, site):
    site.pages["/sent"] = FORM.replace("/sent", "/last").format(f"{TEXT}<button>Send</button>")
    scripted.script["do"] = playing(WRITING, WRITING[1:], done("Refused.", achieved=False))
    first = await task_for(engine, "Send both forms", site.url).go()
    await engine.approvals.answer(first.approval.id, "once")
    second = await (await Task.resuming(engine, first.run)).go()
    assert (second.status, second.approval.values) == ("needs_approval", {"text": "Hello"})

    await engine.approvals.answer(second.approval.id, "deny")
    third = await (await Task.resuming(engine, first.run)).go()
    assert (third.status, third.confirmed, posts(site)) == ("done", False, ["name=Ann&text=Hello"])
    assert "The user denied this" in last_words(scripted.calls[-1])
