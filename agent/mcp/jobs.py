"""Runs that go on after the call that began them. A job's id is its run's."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextvars import Context
from dataclasses import dataclass, field
from typing import Any, cast

from deepthink.agent.mcp import KIND
from deepthink.agent.mcp.consent import how_to_answer
from deepthink.agent.mcp.orders import TOOL_OF, Order, Work
from deepthink.agent.tools.bench import Bench
from deepthink.agent.tools.reach import note_private
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import DeepthinkError, InputError, ToolError
from deepthink.engine.progress import Progress, Report
from deepthink.engine.runs.record import RunRecord
from deepthink.engine.runs.runs import LIVE, RunListing

_MOST_GOING = 8
_MOST_LISTED = 20
_POLL_SECONDS = 0.2
_STOPPING_SECONDS = 10


@dataclass
class Going:
    """`planned` is the most calls that it can take, where that is known."""

    planned: int | None = None
    doing: str = ""
    task: asyncio.Task[Any] = field(init=False)

    def report(self, progress: Progress) -> None:
        self.doing = progress.label


class Jobs:
    """They use the engine's own model, since no call waits through which the host's could be asked."""

    def __init__(self, engine: Deepthink, bench: Bench) -> None:
        self.going: dict[str, Going] = {}
        self.engine = engine
        self._bench = bench

    async def start(self, order: Order, engine: Deepthink) -> str:
        """`engine` has the model for it."""
        estimate = await order.estimate(engine)
        going = Going(estimate.calls if estimate else None)
        return await self._launch(going, lambda report: order.work(engine, self._bench, report))

    async def resume(
        self, listing: RunListing, engine: Deepthink, changes: dict[str, Any], *, change_model: bool
    ) -> str:
        from deepthink.agent import kinds

        if listing.status in LIVE:
            raise ToolError(f"Job {listing.run} is still going; wait for it with job_status.")
        used = await engine.runs.model_of(listing.run)
        if used and not change_model and not engine.model.used.may_be(used):
            raise ToolError(
                f"The job was begun with {used}, not {engine.model.used}; set change_model to go on so."
            )
        # What an earlier session was told to approve does not hold for this one.
        stance = {"approve": self._bench.stance} if TOOL_OF[listing.kind] == "do" else {}

        async def resumed(report: Report) -> Work:
            job = await kinds.resuming(engine, listing, changes | stance, attended=False, report=report)
            # Of the kinds in TOOL_OF, each is one.
            work = cast(Work, job)
            work.run.bind_to(self._bench.run)
            return work

        return await self._launch(Going(), resumed)

    async def cancel(self, listing: RunListing) -> None:
        await self.engine.runs.request_stop(listing.run)
        await self.wait(listing.run, _STOPPING_SECONDS)

    async def find(self, id: str) -> RunListing:
        """To be read. Any run but this session's own is a private thing."""
        # Another server may have been killed since this one started.
        await self.engine.runs.mark_interrupted()
        try:
            listing = await self.engine.runs.find(id)
        except InputError:
            raise InputError(f"“{id}” does not name exactly one run; job_status lists the jobs.") from None
        if self._bench.run.id not in (listing.run, listing.parent):
            await note_private(self._bench.run)
        return listing

    async def steerable(self, id: str) -> RunListing:
        """The user's own runs may have been granted more than a caller is."""
        listing = await self.find(id)
        parent = await self.engine.runs.find(listing.parent) if listing.parent else None
        if not (parent and parent.kind == KIND and listing.kind in TOOL_OF):
            raise ToolError(
                f"Run {listing.run} is not a job begun over MCP; only the user can stop or resume it."
            )
        return listing

    async def listed(self) -> list[RunListing]:
        """The latest, of any session."""
        listings = await self.engine.runs.listings()
        sessions = {each.run for each in listings if each.kind == KIND}
        jobs = [each for each in listings if each.parent in sessions and each.kind in TOOL_OF][:_MOST_LISTED]
        if any(each.parent != self._bench.run.id for each in jobs):
            await note_private(self._bench.run)
        return jobs

    async def wait(self, id: str, seconds: float) -> RunListing:
        """Until it has ended, for so long at most. Meanwhile the caller is told how far it is."""
        loop = asyncio.get_running_loop()
        due = loop.time() + seconds
        while True:
            going, listing = self.going.get(id), await self.engine.runs.find(id)
            if not (going or listing.status in LIVE) or loop.time() >= due:
                return listing
            of = f" of {going.planned}" if going and going.planned else ""
            doing = going.doing if going and going.doing else listing.status.capitalize()
            self._bench.report(Progress(f"{doing} ({listing.usage.calls}{of} model calls)"))
            await asyncio.sleep(_POLL_SECONDS)

    async def status(self, listing: RunListing) -> dict[str, Any]:
        record = RunRecord.of(listing.run, await self.engine.runs.events(listing.run))
        told = listing.model_dump(mode="json", exclude={"parent"})
        told |= {
            "model": record.model and str(record.model),
            "notices": record.notices,
            "error": record.error,
        }
        if going := self.going.get(listing.run):
            told |= {"doing": going.doing, "planned_calls": going.planned}
        for each in await self.engine.approvals.pending():
            if each.run == listing.run:
                remedy = f"{how_to_answer(each.approval)} Then call job_resume."
                told |= {"approval": each.approval.model_dump(), "next": remedy}
        return {name: value for name, value in told.items() if value not in (None, "", [])}

    async def _launch(self, going: Going, make: Callable[[Report], Awaitable[Work]]) -> str:
        """Returns once the run is on record. What fails before that is raised here."""
        work = await make(going.report)
        if len(self.going) >= _MOST_GOING:
            raise ToolError(f"{_MOST_GOING} jobs are going already; wait for one, or cancel it.")
        if (id := work.run.id) in self.going:
            raise ToolError(f"Job {id} is still going; wait for it with job_status.")
        begun = asyncio.Event()
        work.run.listeners.append(lambda _event: begun.set())

        def ended(task: asyncio.Task[Any]) -> None:
            del self.going[id]
            begun.set()
            if not task.cancelled() and not isinstance(error := task.exception(), DeepthinkError | None):
                logging.getLogger(__name__).error("Job %s failed", id, exc_info=error)

        # In a context of its own, where there is no caller.
        going.task = asyncio.create_task(work.go(), context=Context())
        going.task.add_done_callback(ended)
        self.going[id] = going
        try:
            await begun.wait()
        except asyncio.CancelledError:
            # No one would learn its id.
            going.task.cancel()
            raise
        if going.task.done():
            going.task.result()
        return id
