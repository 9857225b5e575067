"""Real jobs whose processes are killed, whose network goes, or whose disk fills. See docs/failures.md."""

import asyncio
import errno
import os
from contextlib import suppress
from functools import partial

import psutil
import pytest

from deepthink.agent import research
from deepthink.agent.browsing.explore import turns
from deepthink.agent.browsing.explore.exploration import Exploration
from deepthink.agent.journal.journal import Journal
from deepthink.agent.wiring import write_missing_entries
from deepthink.engine.errors import SandboxError, StorageError, WebError, WorkerError
from deepthink.engine.models.builtin.convert import write_gguf
from deepthink.engine.runs.budget import Budget
from deepthink.engine.settings_file import change_settings, load_settings
from deepthink.engine.web.addresses import AddressPolicy
from deepthink.engine.web.cache import PageCache
from deepthink.engine.web.chrome import ChromeTransport
from deepthink.engine.web.fetch import Fetcher
from deepthink.engine.web.transport import Fetched
from tests.support import endless
from tests.support.inquiries import BEES, BRIDGE, OPENED, honest, written
from tests.support.loop import until
from tests.support.processes import descendants, kill_in_its_next_job, started_with
from tests.support.tasks import click, done, playing, task_for
from tests.support.tiny_models import lay_out, tiny_llama


@pytest.fixture
def endlessly(exploring, site):
    site.pages["/notes"] = endless.article
    return partial(exploring, start=f"{site.url}/notes?0", until_stopped=True, tabs=1)


def kill(word, spared):
    victims = started_with(word, descendants() - spared)
    assert victims
    for process in victims:
        with suppress(psutil.NoSuchProcess):
            process.kill()


async def one_more(found, going):
    count = len(found)
    await until(lambda: len(found) > count or going.done(), 120)
    assert not going.done(), going.result().error


async def assert_nothing_is_lost(open_engine, record):
    """As the next start finds the home."""
    engine = await open_engine()
    await write_missing_entries(engine)
    (entry,) = await Journal(engine).entries()
    text, events = entry.path.read_text(), await engine.runs.events(record.run)
    assert record.discoveries and all(each.quote in text for each in record.discoveries)
    assert sum(event.type == "explore.step" for event in events) == len(record.steps)
    return entry


async def test_exploring_outlives_a_renderer_and_its_workers_and_resumes_after_chromium(
    endlessly, engine, open_engine, real_encoders
):
    spared, exploration = descendants(), endlessly()
    record, going = exploration.record, asyncio.ensure_future(exploration.go())
    await one_more(record.discoveries, going)
    crashed = (tab := exploration.browser.current).surface
    kill("--type=renderer", spared)
    await until(lambda: tab.surface is not crashed, 120)
    workers = engine.parser, real_encoders._worker, engine.roster.worker
    await asyncio.gather(*[await kill_in_its_next_job(worker) for worker in workers])
    await one_more(record.pages, going)
    kill("--remote-debugging-pipe", spared)
    result = await going
    assert (result.status, result.cause) == ("failed", "browser") and "resume" in result.error
    assert not started_with("chrom", [each for each in descendants() - spared if each.status() != "zombie"])
    await assert_nothing_is_lost(open_engine, record)
    resumed = await (await Exploration.resuming(engine, result.run, {"steps": 2})).go()
    assert (resumed.status, resumed.steps, resumed.entry) == ("done", result.steps + 2, result.entry)


async def test_a_task_is_told_of_a_killed_renderer_and_fails_with_chromium(engine, scripted, site):
    spared, victims = descendants(), ["--remote-debugging-pipe", "--type=renderer"]
    moves = playing(click("Leek soup"), {"action": "open", "url": site.url}, {"action": "back"}, done())

    def answer(request):
        if len(scripted.calls) in (1, 3):
            kill(victims.pop(), spared)
        return moves(request)

    scripted.script["do"] = answer
    task = task_for(engine, "Find the soup", site.url)
    result = await task.go()
    assert [step.ok for step in task.record.steps] == [True, False, True]
    assert "crashed" in task.record.steps[1].text
    assert (result.status, (await engine.runs.find(result.run)).status) == ("failed", "failed")
    assert "browser has closed" in result.error


async def test_when_site_and_model_are_both_gone_it_ends_with_what_it_had(
    endlessly, site, scripted, open_engine, monkeypatch
):
    monkeypatch.setattr(turns, "_SHORT_PATIENCE_SECONDS", 0)
    exploration = endlessly(steps=30)
    going = asyncio.ensure_future(exploration.go())
    await one_more(exploration.record.discoveries, going)
    for server in (site, scripted):
        server.__exit__()
    result = await going
    assert result.status == "failed" and result.cause in ("model", "web")
    assert result.usage == exploration.record.usage
    await assert_nothing_is_lost(open_engine, exploration.record)


async def test_a_full_database_ends_the_run_and_the_next_start_writes_its_entry(
    endlessly, engine, open_engine
):
    exploration = endlessly()
    going = asyncio.ensure_future(exploration.go())
    await one_more(exploration.record.discoveries, going)
    # SQLite takes a limit below the file's size to mean that size.
    await engine.database.read("PRAGMA max_page_count = 1")
    result = await going
    assert (result.status, result.cause) == ("failed", "storage") and "is full" in result.error
    entry = await assert_nothing_is_lost(open_engine, exploration.record)
    assert entry.status in ("failed", "interrupted")


async def test_on_a_full_disk_settings_stay_whole_and_a_page_is_just_not_cached(engine, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = engine.home.settings.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(StorageError, match=r"settings\.toml is full"):
        await engine.change_settings({"explore.tabs": 2})
    cache, url = PageCache(engine.home.pages), "https://site.example/"
    await cache.keep(Fetched(url, 200, "text/plain", b"A page"))
    assert await cache.find(url) is None
    assert engine.home.settings.read_bytes() == before
    assert not [*engine.home.pages.iterdir(), *engine.home.data.rglob("*.part")]


async def test_settings_that_are_changed_at_once_are_all_kept(home):
    names = [f"note{number}" for number in range(12)]
    await asyncio.gather(*(asyncio.to_thread(change_settings, home.settings, {name: 1}) for name in names))
    assert set(load_settings(home.settings).model_extra) >= set(names)


async def test_a_killed_reader_costs_a_report_one_file(engine, scripted, tmp_path):
    scripted.script |= honest()
    killing = await kill_in_its_next_job(engine.reader._idle._queue[-1])
    folder = written(tmp_path / "sources", one_md=BRIDGE, other_md=f"{BRIDGE}\n\n{BEES}")
    result = await research(OPENED, files=folder, search=False, engine=engine)
    await killing
    (problem,) = [each for each in result.problems if "made the reader fail" in each]
    assert ".md" in problem and result.status == "done" and "1932" in result.report


async def test_a_killed_sandbox_solver_or_fetcher_fails_one_call_and_serves_the_next(engine, site):
    await engine.sandbox.prepare("javascript")
    killing = await kill_in_its_next_job(engine.sandbox._idle["javascript"][-1])
    with pytest.raises(SandboxError, match="sandbox process ended"):
        await engine.run_code("1", "javascript")
    await killing
    assert (await engine.run_code("console.log(6 * 7)", "javascript")).output == "42\n"

    killing, mode = await kill_in_its_next_job(engine.modes._worker), engine.modes.get("bayesian")
    with pytest.raises(WorkerError, match="solver process ended"):
        await engine.modes.solve(mode.name, mode.example)
    await killing
    assert (await engine.modes.solve(mode.name, mode.example)).result

    fetcher = Fetcher(AddressPolicy([site.url]), transport=(transport := ChromeTransport()))
    try:
        killing = await kill_in_its_next_job(transport._worker)
        with pytest.raises(WebError):
            await fetcher.get(site.url)
        await killing
        assert (await fetcher.get(site.url)).status == 200
    finally:
        await transport.close()


async def test_a_call_outlives_the_built_in_models_server(open_engine, tmp_path):
    folder, spared = lay_out(tmp_path / "tiny", tiny_llama()), descendants()
    list(write_gguf(folder, folder / "tiny.gguf"))
    engine = await open_engine(provider="builtin", model=str(folder / "tiny.gguf"))
    await engine.model.prepare()
    (server,) = started_with("--shared", descendants() - spared)
    run, hello = engine.runs.new(Budget()), [{"role": "user", "content": "Hello"}]
    async with engine.runs.owned(run, "trial", ""):
        server.suspend()
        try:
            saying = asyncio.ensure_future(engine.model.say(run, "call", hello, max_tokens=1))
            await until(lambda: engine.roster.worker._child.pending and run.usage.calls)
        finally:
            server.kill()
        assert (await saying).usage.output_tokens == 1
    assert run.usage.calls == 1
