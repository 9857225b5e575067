"""A worker: it does jobs with this machine's model, keys and browser, and hands each back."""

import asyncio
import base64
import hashlib
import os
import shutil
import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from temporalio import activity
from temporalio.client import Client
from temporalio.worker import Worker

from deepthink.agent.batch.cluster.parcels import packed
from deepthink.agent.batch.cluster.workflow import ACTIVITY, PIECE, JobWorkflow, Order, Piece, Receipt
from deepthink.agent.batch.doing import done_here
from deepthink.agent.batch.jobs import Job
from deepthink.agent.journal.draft import picture_path
from deepthink.agent.journal.events import EntryWritten
from deepthink.agent.journal.purging import purge_run
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import DeepthinkError
from deepthink.engine.files import writing_to
from deepthink.engine.home import Home
from deepthink.engine.progress import Report
from deepthink.engine.text import one_line, shorten

_PIECE_BYTES = 350_000
_BEATS_IN_PATIENCE = 5
_KEPT_UNFINISHED = timedelta(days=7)
_SWEEP_SECONDS = 24 * 3600


class WorkersEngine(Deepthink):
    """The user's settings, keys and models, with data of its own: a job sees no journal and no memory."""

    @staticmethod
    def _find_home() -> Home:
        home = Home.find()
        data = home.data / "worker"
        return replace(home, data=data, journal=data / "journal", downloads=data / "downloads")

    @property
    def journal_folder(self) -> Path:
        return self.home.journal


class Hand:
    def __init__(self, engine: WorkersEngine, report: Report, tell: Callable[[str], None]) -> None:
        self.name = f"{socket.gethostname()}:{os.getpid()}"
        self.jobs = 0
        self._engine = engine
        self._report = report
        self._tell = tell
        self._in_hand: list[str] = []

    async def work(self, client: Client, queue: str, at_once: int, until: asyncio.Event) -> None:
        """Jobs in hand when it ends are stopped, and go to another worker."""
        await self._sweep()
        async with Worker(
            client,
            task_queue=queue,
            identity=self.name,
            workflows=[JobWorkflow],
            activities=[self.do],
            max_concurrent_activities=at_once,
            # A cached workflow would wait for this worker, even if it has died.
            max_cached_workflows=0,
        ):
            self._tell(f"Worker {self.name} takes jobs from the queue “{queue}”.")
            while not await _is_set_within(until, _SWEEP_SECONDS):
                await self._sweep()

    @activity.defn(name=ACTIVITY)
    async def do(self, order: Order) -> Receipt:
        beating = asyncio.create_task(_beat(order.patience / _BEATS_IN_PATIENCE))
        self._tell(f"Job {order.run} ({order.job.kind}): {shorten(one_line(order.job.text), 70)}")
        self._in_hand.append(order.run)
        try:
            outcome = await done_here(self._engine, _by_itself(order.job), order.run, self._report)
            parcel = outcome.run and await _send(await packed(self._engine, order.run))
            # One that failed is kept, so that another try need not pay for its calls again.
            if outcome.status == "done":
                await self._forget(order.run)
        finally:
            beating.cancel()
            self._in_hand.remove(order.run)
        self.jobs += 1
        self._tell(f"Job {order.run} {outcome.status}. {outcome.error or ''}".strip())
        brief = outcome.model_copy(update={"worker": self.name, "answer": None, "entry": None})
        return Receipt(outcome=brief, parcel=parcel)

    async def _sweep(self) -> None:
        runs = self._engine.runs
        for run in await runs.listings():
            is_old = datetime.now(UTC) - run.created > _KEPT_UNFINISHED
            if is_old and not (await runs.is_owned(run.run) or run.run in self._in_hand):
                try:
                    await self._forget(run.run)
                except DeepthinkError as error:
                    self._tell(f"Job {run.run} is old, but could not be deleted. {error}")

    async def _forget(self, run: str) -> None:
        for event in await self._engine.runs.events(run):
            if isinstance(written := event.payload(EntryWritten), EntryWritten):
                await asyncio.to_thread(_remove_entry, Path(written.path), run)
        await purge_run(self._engine, run)


def _remove_entry(entry: Path, run: str) -> None:
    """For good, and not to the trash: the submitter has it."""
    with writing_to(entry):
        entry.unlink(missing_ok=True)
        entry.with_suffix(".log").unlink(missing_ok=True)
    shutil.rmtree((entry.parent / picture_path(run, 0)).parent, ignore_errors=True)


def _by_itself(job: Job) -> Job:
    """An exploration must not build on another job's entry, which its submitter does not have."""
    return job.model_copy(update={"options": job.options | {"fresh": True}}) if job.kind == "explore" else job


async def _is_set_within(event: asyncio.Event, seconds: float) -> bool:
    with suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)
    return event.is_set()


async def _beat(seconds: float) -> None:
    while True:
        activity.heartbeat()
        await asyncio.sleep(seconds)


async def _send(parcel: bytes) -> str:
    info, digest = activity.info(), hashlib.sha256(parcel).hexdigest()
    assert info.workflow_id is not None
    workflow = activity.client().get_workflow_handle(info.workflow_id, run_id=info.workflow_run_id)
    for number, start in enumerate(range(0, len(parcel), _PIECE_BYTES)):
        content = base64.b64encode(parcel[start : start + _PIECE_BYTES]).decode()
        await workflow.signal(PIECE, Piece(parcel=digest, number=number, content=content))
    return digest
