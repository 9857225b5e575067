"""A batch and a worker on Temporal's dev server, both in this process."""

import asyncio
from contextlib import asynccontextmanager
from datetime import timedelta

import pytest

from deepthink.agent.batch.batch import Batch
from deepthink.agent.batch.cluster import submitting, working
from deepthink.agent.batch.cluster.connecting import connected
from deepthink.agent.batch.jobs import Job
from deepthink.agent.batch.record import Listed
from deepthink.engine.progress import unreported
from tests.support.loop import until
from tests.support.model import refusal
from tests.support.temporal import dev_server

JOBS = [Job(number=1, kind="ask", text="Well?", options={"preset": "quick"})]


@pytest.fixture(scope="module")
def address():
    with dev_server() as address:
        yield address


@pytest.fixture
def submit(engine, address, monkeypatch):
    """Gives the batch and its task, once its job is with Temporal."""
    monkeypatch.setattr(submitting, "PATIENCE_SECONDS", 5)
    start, starts = submitting.Submitter._start, []

    async def counted(*arguments):
        starts.append(outcome := await start(*arguments))
        return outcome

    monkeypatch.setattr(submitting.Submitter, "_start", counted)

    async def submit(queue):
        starts.clear()
        batch = await Batch.of(engine, Listed(jobs=JOBS, temporal=address, queue=queue), "Jobs")
        going = asyncio.create_task(batch.go())
        await until(lambda: starts)
        return batch, going

    return submit


@pytest.fixture
def worker(engine, scripted, address):
    @asynccontextmanager
    async def worker(queue):
        async with working.WorkersEngine(**scripted.choice) as own:
            hand, ending = working.Hand(own, unreported, lambda _: None), asyncio.Event()
            work = asyncio.create_task(hand.work(await connected(address), queue, 1, ending))
            try:
                yield own
            finally:
                ending.set()
                await work

    return worker


async def statuses_become(engine, wanted):
    async with asyncio.timeout(30):
        while [run.status for run in await engine.runs.listings()] != wanted:  # noqa: ASYNC110
            await asyncio.sleep(0.1)


@pytest.mark.parametrize(("first", "dies"), [("typo", False), ("right", False), ("typo", True)])
async def test_a_job_that_no_worker_took_is_submitted_anew(submit, worker, monkeypatch, first, dies):
    batch, going = await submit(first)
    with monkeypatch.context() as patch:
        if dies:
            patch.setattr(submitting, "_withdraw", lambda _: asyncio.sleep(0))
        batch.stop()
        assert (await going).status == "stopped"

    _, going = await submit("right")
    async with worker("right"), asyncio.timeout(30):
        result = await going
    assert (result.run, result.status) == (batch.run.id, "done")


async def test_stopping_the_batch_stops_the_job_in_a_workers_hand(submit, worker, scripted):
    scripted.script["chat"] = scripted.hang
    async with worker("busy") as own:
        batch, going = await submit("busy")
        await until(lambda: scripted.calls)
        batch.stop()
        await going
        await statuses_become(own, ["stopped"])

        scripted.script["chat"] = "Fine."
        assert (await (await submit("busy"))[1]).status == "done"


async def test_a_worker_that_goes_on_deletes_what_has_grown_old(submit, worker, scripted, monkeypatch):
    monkeypatch.setattr(working, "_SWEEP_SECONDS", 0.1)
    scripted.script["chat"] = refusal(400, "No.")
    async with worker("lasting") as own:
        await (await submit("lasting"))[1]
        await statuses_become(own, ["failed"])
        monkeypatch.setattr(working, "_KEPT_UNFINISHED", timedelta(0))
        await statuses_become(own, [])
