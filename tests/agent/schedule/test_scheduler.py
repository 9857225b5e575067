import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from deepthink.agent.browsing.routines.routines import Routines
from deepthink.agent.journal.journal import Journal
from deepthink.agent.schedule import jobs
from deepthink.agent.schedule.firings import Outcome
from deepthink.agent.schedule.order import Order
from deepthink.agent.schedule.scheduler import Scheduler
from deepthink.engine.errors import BudgetSpent, InputError
from deepthink.engine.files import write_atomically
from deepthink.engine.runs.budget import Usage
from deepthink.engine.runs.events import ModelCalled
from deepthink.engine.web.cache import PageCache
from deepthink.engine.web.transport import Fetched
from tests.support import fieldnotes
from tests.support.loop import until, wait
from tests.support.site import Response, Site

PAGE = """<title>Blue kettle</title><h1>Blue kettle</h1><p>Last updated {} March 2027</p>
<p>A kettle in enamelled steel, which boils a full jug in about four minutes.</p><h2>Price</h2><p>{}</p>"""
FORM = "<form method=post action=/sent><label>Message <input name=text></label><button>Send</button></form>"

ROUTINE = """format = 1
goal = "Send Hello"
language = "en"
approve = "all"
starts = ["URL"]
steps = [
    {action = "open", url = "URL"},
    {action = "type", text = "Hello", ref = {role = "textbox", name = "Message"}},
    {action = "click", ref = {role = "button", name = "Send"}},
    {action = "done"},
]"""


class Clock:
    def __init__(self):
        self.now = datetime(2027, 3, 1, 7, 0, tzinfo=UTC)

    def __call__(self):
        return self.now

    def move(self, **by):
        self.now += timedelta(**by)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def scheduler(engine, clock):
    wait(engine.change_settings({"web.delay": 0, "explore.policy": "guided"}))
    return Scheduler(engine, clock, poll_seconds=0.01)


@pytest.fixture
def add(scheduler):
    return lambda kind, when="daily at 08:00", **more: scheduler.schedules.add(
        Order.checked(kind=kind, when=when, zone="UTC", **more)
    )


@pytest.fixture
def site():
    with Site({"/": PAGE.format(1, "$39.00")}) as served:
        yield served


@pytest.fixture
def spender(monkeypatch):
    """In place of every job, one that makes calls until its budget refuses, and then may wait."""
    going_on = asyncio.Event()
    going_on.set()

    async def job_for(engine, _schedule, budget, *_):
        run = engine.runs.new(budget)

        async def go():
            async with engine.runs.owned(run, "spending", "Spending"):
                with pytest.raises(BudgetSpent):
                    while True:
                        run.reserve_call()
                        usage = Usage(calls=1, cost=0.125)
                        await run.charge(ModelCalled(path="", model="", usage=usage, seconds=0))
                await run.unless_stopped(going_on.wait())
            return Outcome("done", "", run.id, usage=run.usage)

        return jobs.Job(run, go)

    monkeypatch.setattr(jobs, "job_for", job_for)
    return going_on


def statuses(firings):
    return [firing.status for firing in firings]


async def test_what_was_missed_is_made_up_once_and_nothing_fires_twice(scheduler, add, clock, site):
    schedule = await add("watch", urls=[site.url])
    assert await scheduler.run_due() == []
    clock.move(days=5, hours=2)
    (firing,) = await scheduler.run_due()
    assert (firing.due, await scheduler.run_due()) == (schedule.due, [])
    clock.move(days=1)
    assert len(await scheduler.run_due()) == 1

    clock.move(hours=-3)
    await scheduler.schedules.pause(schedule.id)
    assert (await scheduler.schedules.resume(schedule.id)).due == datetime(2027, 3, 8, 8, tzinfo=UTC)
    clock.move(hours=3)
    assert await scheduler.run_due() == []

    await scheduler.schedules.pause(schedule.id)
    clock.move(days=3)
    assert await scheduler.run_due() == []
    await scheduler.schedules.resume(schedule.id)
    assert await scheduler.run_due() == []
    assert site.paths.count("/") == 2

    # The firing in the false future was that of the next day.
    for days, firings in ((3650, 1), (-3650, 0), (1, 0), (1, 1)):
        clock.move(days=days)
        assert len(await scheduler.run_due()) == firings


async def test_two_engines_neither_fire_twice_nor_overspend(
    engine, open_engine, scripted, scheduler, add, clock, spender
):
    await engine.change_settings({"schedule.daily_calls": 5})
    first, *_ = [await add("explore", max_calls=3) for _ in range(3)]
    other = Scheduler(await open_engine(**scripted.choice), clock)
    clock.move(hours=2)
    rounds = await asyncio.gather(scheduler.run_due(), other.run_due())
    fired = [firing for each in rounds for firing in each or ()]
    assert [(each.status, each.calls) for each in fired] == [("done", 3), ("done", 2), ("skipped", 0)]
    assert "cap of 5 model calls" in fired[2].summary
    assert await other.schedules.claim(first.id, by_hand=False) is None

    await scheduler.schedules.remove(first.id)
    assert (await other.run_now(fired[1].schedule)).status == "skipped"
    clock.move(days=1)
    assert [each.calls for each in await other.run_due()] == [3, 2]


async def test_money_is_capped_only_where_calls_cost_any(engine, scheduler, add, spender):
    await engine.change_settings({"schedule.daily_cost": 0.5})
    schedule = await add("explore", max_cost=0.375, max_calls=6)
    # The main model is on this computer, and this one is never called.
    await engine.change_settings({"roles.vision": "openai:gpt-4o"})
    fired = [await scheduler.run_now(schedule.id) for _ in range(3)]
    assert [each.cost for each in fired] == [0.375, 0.125, 0]
    assert "cap of $0.50" in fired[2].summary
    await engine.change_settings({"roles.vision": None})
    assert (await scheduler.run_now(schedule.id)).calls == 6


async def test_an_edit_keeps_what_is_owed_and_never_brings_a_fired_time_back(scheduler, add, clock, spender):
    schedules, first, second = scheduler.schedules, *[await add("explore", max_calls=3) for _ in range(2)]
    clock.move(hours=2)
    spender.clear()
    firing = asyncio.ensure_future(scheduler.run_due())
    await until(lambda: scheduler.current)
    assert (await schedules.edit(second.id, {"max_calls": 1})).due == second.due
    spender.set()
    assert [each.calls for each in await firing] == [3, 1]

    clock.move(hours=-2)
    edited = await schedules.edit(first.id, {"when": "daily at 8:00 and 20:00", "max_calls": None})
    assert (edited.due, edited.order.max_calls) == (first.due + timedelta(hours=12), None)
    await schedules.pause(first.id)
    assert (paused := await schedules.edit(first.id, {"zone": "Asia/Tokyo"})).due is None
    for wrong in ({"when": "now and then"}, {"zone": "Mars"}, {"kind": "digest"}, {"minutes": 0}):
        with pytest.raises(InputError):
            await schedules.edit(first.id, wrong)
    assert await schedules.find(first.id) == paused


async def test_a_stop_before_the_run_has_begun_holds(scheduler, add, spender):
    scheduler.listeners.append(lambda *_: scheduler.stop())
    schedule = await add("explore", max_calls=1)
    assert ((firing := await scheduler.run_now(schedule.id)).status, firing.calls) == ("stopped", 0)
    scheduler.listeners.clear()
    assert (await scheduler.run_now(schedule.id)).status == "done"


async def test_a_removed_watch_leaves_no_words_behind(engine, scheduler, add, site):
    schedules = scheduler.schedules
    schedule = await add("watch", subject="Is it enamelled?", urls=[site.url])
    await scheduler.run_now(schedule.id)
    # Pages on loopback are never cached.
    await PageCache(engine.home.pages).keep(Fetched(schedule.order.urls[0], 200, "text/html", b"enamelled"))
    assert any(engine.home.pages.iterdir())
    _, going = await schedules.claim(schedule.id, by_hand=True)
    await schedules.remove(schedule.id)
    await schedules.firings.end(going, Outcome("failed", "The page shows only “enamelled”."))
    files = engine.home.data.rglob("*")
    assert [each for each in files if each.is_file() and b"enamelled" in each.read_bytes()] == []


async def test_a_firing_cut_short_is_not_repeated_and_its_calls_count(engine, scheduler, add, clock, spender):
    schedule = await add("explore", max_calls=2)
    spender.clear()
    clock.move(hours=2)
    heard = []
    engine.subscribe(heard.append)
    firing = asyncio.ensure_future(scheduler.run_due())
    await until(lambda: sum(event.type == ModelCalled.type for event in heard) == 2)
    firing.cancel()
    await asyncio.wait([firing])
    assert await scheduler.run_due() == []
    assert statuses(await scheduler.schedules.firings.of(schedule.id)) == ["interrupted"]
    assert (await scheduler.schedules.firings.spent_on(clock())).calls == 2


async def test_a_run_is_ended_by_its_minutes_and_by_closing(scheduler, add, clock, spender):
    spender.clear()
    firing = await scheduler.run_now((await add("explore", "weekends", max_calls=1, minutes=0.001)).id)
    assert firing.status == "failed" and "0.001 minutes" in firing.summary

    first, second = [await add("explore", max_calls=1) for _ in range(2)]
    serving = asyncio.ensure_future(scheduler.serve())
    clock.move(hours=2)
    await until(lambda: scheduler.current)
    scheduler.close()
    await serving
    assert statuses(await scheduler.schedules.firings.of(first.id)) == ["stopped"]
    assert (await scheduler.schedules.find(second.id)).due == second.due


async def test_an_outage_is_no_first_baseline(scheduler, add, site):
    schedule, fired = await add("watch", subject="What does the kettle cost?", urls=[site.url]), []
    for site.pages["/"] in ("<h1>Down for maintenance</h1><p>We will be back soon.</p>", PAGE.format(1, 2)):
        fired.append(await scheduler.run_now(schedule.id))
    assert statuses(fired) == ["failed", "unchanged"] and "baseline" in fired[1].summary


async def test_a_watch_keeps_its_baseline_through_an_outage(engine, scheduler, add, site):
    schedule = await add("watch", subject="What does the kettle cost?", urls=[site.url])
    pages = [
        PAGE.format(1, "$39.00"),
        PAGE.format(2, "$39.00"),
        Response("Gone", 404),
        "<h1>Down for maintenance</h1><p>We will be back soon.</p>",
        PAGE.format(3, "$34.50"),
        PAGE.format(3, "$34.50"),
    ]
    fired = []
    for site.pages["/"] in pages:
        fired.append(await scheduler.run_now(schedule.id))
    assert statuses(fired) == ["unchanged", "unchanged", "failed", "failed", "changed", "unchanged"]
    assert fired[4].summary == "Price. Before: “$39.00” After: “$34.50”"
    assert await scheduler.schedules.firings.take_news() == [fired[2], fired[4]]
    assert await scheduler.schedules.firings.take_news() == []

    (entry,) = await (journal := Journal(engine)).entries()
    assert (entry.kind, entry.path) == ("watch", fired[4].entry)
    cited = (await journal.open(entry)).cited.values()
    assert [await engine.archive.quote(each.span) for each in cited] == ["$39.00", "$34.50"]
    assert [(each.kind, each.status) for each in await engine.runs.listings()] == [("watch", "done")]


async def test_an_exploration_keeps_to_what_is_left(engine, scheduler, add, scripted, lent_driver, tmp_path):
    await engine.change_settings({"schedule.daily_calls": 2})
    start = str(fieldnotes.write_to(tmp_path / "site"))
    firing = await scheduler.run_now((await add("explore", subject=fieldnotes.TOPIC, start=start)).id)
    assert (firing.status, firing.calls, len(scripted.calls)) == ("done", 2, 2)
    assert firing.entry.exists() and "budget ran out" in firing.summary


async def test_a_report_and_the_digest_of_its_week(engine, scheduler, add, clock, tmp_path):
    await engine.change_settings({"research.policy": "guided"})
    (notes := tmp_path / "bees.txt").write_text(
        "Honey bees find their way by the position of the sun in the sky."
    )
    asked = {"subject": "How do honey bees find their way?", "files": [str(notes)], "search": False}
    digest = await add("digest", "weekly")
    clock.now = datetime.now(UTC) + timedelta(hours=1)
    assert (await scheduler.run_now(digest.id)).status == "unchanged"
    report = await scheduler.run_now((await add("research", max_calls=1, **asked)).id)
    assert report.status == "done" and report.calls <= 1 and "position of the sun" in report.entry.read_text()
    assert (await scheduler.run_now(digest.id)).entry.exists()


@pytest.mark.usefixtures("lent_driver")
async def test_an_unattended_routine_asks_whatever_its_file_says(engine, scheduler, add, site):
    site.pages.update({"/": FORM, "/sent": "Thank you."})
    write_atomically(Routines(engine).path("hi"), ROUTINE.replace("URL", site.url))
    schedule = await add("routine", subject="hi")
    fired = [await scheduler.run_now(schedule.id) for _ in range(2)]
    assert statuses(fired) == ["needs_approval", "skipped"] and "/sent" not in site.paths
    assert (await scheduler.schedules.firings.take_news())[0].summary.startswith("It needs your approval")
    await engine.runs.request_stop(fired[0].run)
    assert not await scheduler.schedules.firings.is_waiting(schedule.id)


@pytest.mark.parametrize(
    ("kind", "more", "words"),
    [
        ("watch", {}, "exactly one page"),
        ("watch", {"urls": ["notes.txt"]}, "not a web address"),
        ("routine", {"subject": "none"}, "no routine"),
        ("routine", {"subject": "hi", "approve": "all"}, "approve"),
        ("research", {"subject": "Why?", "files": ["missing.pdf"]}, "no file"),
        ("research", {"subject": "Why?", "search": False}, "a file or an address"),
        ("digest", {"steps": 3}, "means nothing"),
        ("explore", {"surprise": True, "subject": "Bees"}, "own topic"),
    ],
)
async def test_what_could_never_work_is_refused_at_once(scheduler, add, kind, more, words):
    with pytest.raises(InputError, match=words):
        await add(kind, **more)
    assert await scheduler.schedules.all() == []
