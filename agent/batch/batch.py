"""A batch as a run: its jobs side by side, each ended one recorded, and the rest left for another try."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from typing import Any, Self

from deepthink.agent.batch import KIND
from deepthink.agent.batch.checking import check_here
from deepthink.agent.batch.doing import done_here, stored
from deepthink.agent.batch.jobs import Job
from deepthink.agent.batch.output import check_output, write_output
from deepthink.agent.batch.record import BatchRecord, BatchResult, JobEnded, Listed, Outcome
from deepthink.engine.awake import awake
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import DeepthinkError, InputError, ModelError, Stopped
from deepthink.engine.progress import Report, unreported
from deepthink.engine.runs.budget import Budget
from deepthink.engine.runs.run import Run

Do = Callable[[Job], Awaitable[Outcome]]

_AT_ONCE_HERE = 4
# Each takes only a waiting call here. The workers decide how many really run.
_AT_ONCE_ELSEWHERE = 200
_FAILURES_IN_A_ROW = 8


class Batch:
    def __init__(
        self,
        engine: Deepthink,
        listed: Listed,
        title: str,
        *,
        report: Report = unreported,
        earlier: tuple[Run, BatchRecord] | None = None,
    ) -> None:
        self.run = earlier[0] if earlier else engine.runs.new(Budget())
        self.record = earlier[1] if earlier else BatchRecord(self.run.id)
        self.run.listeners.insert(0, self.record.add)
        # The results of its own earlier try are its to replace.
        self.may_overwrite = bool(self.record.listed and self.record.listed.out == listed.out)
        self._engine = engine
        self._listed = listed
        self._title = title
        self._report = report
        self._model_failures = 0

    @classmethod
    async def resuming(
        cls,
        engine: Deepthink,
        id: str,
        changes: Mapping[str, Any] | None = None,
        *,
        listed: Listed | None = None,
        report: Report = unreported,
    ) -> Self:
        """`changes` are to each job's limits. `listed` has the same jobs, limited or placed anew."""
        record = BatchRecord.of(id, await engine.runs.events(id))
        if record.listed is None:
            raise InputError(f"Run {id} did not get as far as its list; start it anew.")
        listed = listed or record.listed
        if changes:
            listed = listed.model_copy(update={"jobs": [job.limited(changes) for job in listed.jobs]})
        run = await engine.runs.continuing(id, Budget())
        run.usage = record.spent
        return cls(engine, listed, "", report=report, earlier=(run, record))

    @classmethod
    async def of(cls, engine: Deepthink, listed: Listed, title: str, *, report: Report = unreported) -> Self:
        """The latest batch of these very jobs, if that is unfinished; else a new one."""
        wanted = [job.identity for job in listed.jobs]
        for run in await engine.runs.listings():
            if run.kind != KIND:
                continue
            earlier = BatchRecord.of(run.run, await engine.runs.events(run.run))
            if [job.identity for job in earlier.jobs] == wanted:
                if run.status == "done":
                    break
                return await cls.resuming(engine, run.run, listed=listed, report=report)
        return cls(engine, listed, title, report=report)

    def stop(self) -> None:
        self.run.stop()

    async def go(self) -> BatchResult:
        """What can be known to fail raises before there is a run. Any later failure is in the result."""
        runs, run, record = self._engine.runs, self.run, self.record
        if out := self._listed.out:
            await asyncio.to_thread(check_output, out, overwrite=self.may_overwrite)
        if not self._listed.temporal:
            await self._check_jobs()
        used = None if self._listed.temporal else self._engine.model.used
        async with (
            self._doer() as do,
            runs.resumed(run, used) if record.listed else runs.owned(run, KIND, self._title, used),
        ):
            if record.listed != self._listed:
                await run.emit(self._listed)
            if copied := sorted({name for job in record.jobs for name in job.extra}):
                await run.notice(f"These columns are no options, and are only copied: {', '.join(copied)}.")
            try:
                await self._do_and_write(do)
                if record.left:
                    raise DeepthinkError(
                        f"{len(record.left)} of {len(record.jobs)} jobs are not done; "
                        "run the batch again to retry only those."
                    )
            except Stopped:
                await run.set_status("stopped")
            except DeepthinkError as error:
                await run.set_status("failed", error)
            else:
                await run.set_status("done")
            await run.settle()
        return BatchResult.of(record)

    async def _check_jobs(self) -> None:
        """A job that has begun may have all that it needs in its run."""
        for job in self._listed.jobs:
            is_done = self.record.outcome_of(job).status == "done"
            if not (is_done or (self.record.listed and await stored(self._engine, self.record.run_of(job)))):
                await check_here(self._engine, job)

    async def _do_and_write(self, do: Do) -> None:
        """A batch is not done until its results are written, or another try would do every job anew."""
        try:
            with awake():
                await self.run.unless_stopped(self._do_all(do))
        finally:
            if out := self._listed.out:
                await asyncio.to_thread(write_output, out, BatchResult.of(self.record))

    @asynccontextmanager
    async def _doer(self) -> AsyncIterator[Do]:
        if self._listed.temporal is None:
            yield lambda job: done_here(self._engine, job, self.record.run_of(job), self._report)
            return
        from deepthink.agent.batch.cluster.connecting import connected

        client = await connected(self._listed.temporal)
        from deepthink.agent.batch.cluster.submitting import Submitter

        submitter = Submitter(self._engine, client, self._listed.queue, self.record)
        await submitter.look_for_workers(self._report)
        yield submitter.done_elsewhere

    async def _do_all(self, do: Do) -> None:
        waiting = iter(self.record.left)

        async def take_turns() -> None:
            for job in waiting:
                await self._record(job, await do(job))

        usual = _AT_ONCE_ELSEWHERE if self._listed.temporal else _AT_ONCE_HERE
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(self._listed.at_once or usual):
                    group.create_task(take_turns())
        except* DeepthinkError as failures:
            raise failures.exceptions[0] from None

    async def _record(self, job: Job, outcome: Outcome) -> None:
        self.record.outcomes[job.number] = outcome
        self.run.usage = self.record.spent
        await self.run.emit(JobEnded(number=job.number, outcome=outcome))
        is_the_models = outcome.cause == "model" and not outcome.usage.output_tokens
        self._model_failures = self._model_failures + 1 if is_the_models else 0
        if self._model_failures >= _FAILURES_IN_A_ROW and not self._listed.temporal:
            raise ModelError(f"The model failed {_FAILURES_IN_A_ROW} jobs in a row: {outcome.error}")
