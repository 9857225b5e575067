import asyncio
import subprocess
import sys
from functools import partial
from pathlib import Path

import psutil
import pytest

from deepthink.engine.errors import DocumentError, WorkerError
from deepthink.engine.workers.worker import Worker
from tests.support import jobs
from tests.support.loop import until, wait
from tests.support.processes import is_alive, kill_in_its_next_job

ROOT = str(Path(__file__).parents[2])


@pytest.fixture
def worker():
    worker = Worker("test worker", environment={"PYTHONPATH": ROOT})
    yield worker
    wait(worker.close())


async def test_a_job_runs_in_another_process_and_can_stream(worker):
    assert await worker.call(jobs.process_id, deadline=30) != psutil.Process().pid
    assert [item async for item in worker.stream(partial(jobs.count, 3), deadline=30)] == [0, 1, 2]


async def test_a_child_inherits_no_keys(worker, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "planted")
    monkeypatch.setenv("SOME_OTHER_SECRET", "planted")
    monkeypatch.setenv("https_proxy", "http://127.0.0.1:9")
    environment = await worker.call(jobs.environment, deadline=30)
    assert "planted" not in environment.values()
    assert environment["https_proxy"] == "http://127.0.0.1:9"


async def test_errors_keep_their_kind_or_name_their_cause(worker):
    with pytest.raises(DocumentError, match="locked"):
        await worker.call(jobs.refuse, deadline=30)
    with pytest.raises(WorkerError, match="ZeroDivisionError"):
        await worker.call(jobs.divide_by_zero, deadline=30)


async def test_cancelling_one_request_spares_the_process_and_its_other_requests(worker):
    before = await worker.call(jobs.process_id, deadline=30)
    doomed = asyncio.create_task(worker.call(partial(jobs.nap, 600), deadline=0.5))
    other = asyncio.create_task(worker.call(partial(jobs.nap, 2), deadline=30))
    await asyncio.sleep(0.1)
    doomed.cancel()
    assert await other == "rested"
    assert await worker.call(jobs.process_id, deadline=30) == before


async def test_a_hung_worker_is_killed_and_replaced(worker):
    before = await worker.call(jobs.process_id, deadline=30)
    with pytest.raises(WorkerError, match="no answer"):
        await worker.call(jobs.hang, deadline=0.2)
    await until(lambda: not psutil.pid_exists(before))
    await asyncio.sleep(0.1)
    assert await worker.call(jobs.process_id, deadline=30) != before


async def test_a_crash_is_reported_and_the_next_job_gets_a_new_process(worker):
    with pytest.raises(WorkerError, match="ended unexpectedly"):
        await worker.call(jobs.crash, deadline=30)
    assert await worker.call(partial(jobs.nap, 0), deadline=30) == "rested"


async def test_a_pure_job_is_done_once_more_but_not_after_closing():
    worker = Worker("test worker", environment={"PYTHONPATH": ROOT}, pure=True)
    killing = await kill_in_its_next_job(worker)
    assert await worker.call(partial(jobs.nap, 0), deadline=30) == "rested"
    await killing
    napping = asyncio.ensure_future(worker.call(partial(jobs.nap, 20), deadline=30))
    await until(lambda: worker._child.pending)
    await worker.close()
    with pytest.raises(WorkerError, match="ended unexpectedly"):
        await napping


async def test_an_answer_that_cannot_be_read_keeps_no_one_waiting(worker):
    with pytest.raises(WorkerError, match="ended unexpectedly"):
        await worker.call(jobs.Unreadable, deadline=30)
    assert await worker.call(partial(jobs.nap, 0), deadline=30) == "rested"


OWNER = """
import asyncio
from deepthink.engine.workers.worker import Worker
from tests.support import jobs
async def main():
    worker = Worker("orphan", environment={"PYTHONPATH": "."})
    print(await worker.call(jobs.process_id, deadline=30), flush=True)
    await worker.call(jobs.hang, deadline=600)
asyncio.run(main())
"""


def test_a_worker_dies_with_a_killed_owner():
    with subprocess.Popen([sys.executable, "-c", OWNER], stdout=subprocess.PIPE, cwd=ROOT) as owner:
        child = int(owner.stdout.readline())
        assert is_alive(child)
        owner.kill()
    wait(until(lambda: not is_alive(child)))
