"""Firing the schedules that are due. Of all the processes on a home, one fires one schedule at a time."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from deepthink.agent.schedule.allowance import allowance
from deepthink.agent.schedule.firings import Ending, Firing, Outcome
from deepthink.agent.schedule.schedules import SYSTEM_CLOCK, Clock, Schedule, Schedules
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import BudgetSpent, DeepthinkError, Stopped, StorageError
from deepthink.engine.files import writing_to
from deepthink.engine.progress import Progress, Report, unreported
from deepthink.engine.runs.budget import Usage
from deepthink.engine.runs.events import tell

if TYPE_CHECKING:
    from deepthink.agent.schedule.jobs import Job

_TURN_POLL_SECONDS = 0.2
# For writing up after a stop at the time limit.
_GRACE_SECONDS = 60
_SLEPT = timedelta(minutes=2)

Listener = Callable[[Schedule, Firing], object]


class Scheduler:
    """`listeners` hear of a firing as it begins and as it ends, and `current` is the schedule in between."""

    def __init__(
        self,
        engine: Deepthink,
        clock: Clock = SYSTEM_CLOCK,
        report: Report = unreported,
        poll_seconds: float = 15,
    ) -> None:
        self.schedules = Schedules(engine, clock)
        self.listeners: list[Listener] = []
        self.current: Schedule | None = None
        self._engine = engine
        self._firings = self.schedules.firings
        self._report = report
        self._poll_seconds = poll_seconds
        self._job: Job | None = None
        self._is_stopping = False
        self._closed = asyncio.Event()

    async def serve(self, each_round: Callable[[], object] = lambda: None) -> None:
        """Until `close`. It looks at the clock again and again, since timers stand still during sleep."""
        clock, has_slept = self.schedules.clock, False
        while not self._closed.is_set():
            # Just after waking there is often no network yet, and the one make-up would be spent on that.
            if not has_slept:
                try:
                    await self.run_due()
                except StorageError as error:
                    logging.getLogger(__name__).warning("%s", error)
                each_round()
            before = clock()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._closed.wait(), self._poll_seconds)
            has_slept = clock() - before > _SLEPT

    async def run_due(self) -> list[Firing] | None:
        """Fire each schedule that is due, once. None if another process is at it."""
        if not (schedules := await self.schedules.all()):
            return []
        async with self._turn() as is_ours:
            if not is_ours:
                return None
            fired = []
            for schedule in schedules:
                await self.schedules.follow_clock(schedule)
                is_due = schedule.is_due(self.schedules.clock())
                if is_due and (firing := await self._fire(schedule.id, by_hand=False)):
                    fired.append(firing)
            return fired

    async def run_now(self, id: str) -> Firing | None:
        """Out of turn, but within its budget and the caps. None if closed or removed while waiting."""
        schedule = await self.schedules.find(id)
        while not self._closed.is_set():
            async with self._turn() as is_ours:
                if is_ours:
                    return await self._fire(schedule.id, by_hand=True)
            self._report(Progress("Waiting for another scheduled run to end"))
            await asyncio.sleep(_TURN_POLL_SECONDS)
        return None

    def stop(self) -> None:
        """End the run that is going. A second call also cuts its writing up short."""
        self._is_stopping = self.current is not None
        if self._job:
            self._job.run.stop()

    def close(self) -> None:
        """Stop, and fire nothing more."""
        self._closed.set()
        self.stop()

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[bool]:
        """With one firing at a time, what was spent is known when the next is given its allowance."""
        path = self._engine.home.data / "scheduler.lock"
        lock = FileLock(path, blocking=False)
        with writing_to(path), suppress(Timeout):
            lock.acquire()
        try:
            if lock.is_locked:
                await self._firings.mark_interrupted()
            yield lock.is_locked
        finally:
            lock.release()

    async def _fire(self, schedule_id: str, *, by_hand: bool) -> Firing | None:
        if self._closed.is_set() or not (claimed := await self.schedules.claim(schedule_id, by_hand=by_hand)):
            return None
        schedule, id = claimed
        self.current = schedule
        try:
            self._tell(schedule, await self._firings.get(id))
            firing = await self._firings.end(id, await self._outcome(schedule, id))
        finally:
            self.current, self._job, self._is_stopping = None, None, False
        self._tell(schedule, firing)
        return firing

    async def _outcome(self, schedule: Schedule, id: int) -> Outcome:
        if await self._firings.is_waiting(schedule.id):
            return Outcome("skipped", "An earlier run still waits for an approval; answer it or stop it.")
        try:
            return await self._do(schedule, id)
        except BudgetSpent as spent:
            return self._setback("failed" if self._job else "skipped", str(spent))
        except DeepthinkError as error:
            return self._setback("failed", str(error))
        except Exception as error:
            # One schedule's fault must not end the serving of all the others.
            logging.getLogger(__name__).exception("Schedule %s failed", schedule.id)
            return self._setback("failed", f"Something unexpected failed ({type(error).__name__}: {error}).")

    async def _do(self, schedule: Schedule, id: int) -> Outcome:
        # Imported here and off the loop, since most rounds fire nothing, and the window shares that loop.
        jobs = await asyncio.to_thread(import_module, "deepthink.agent.schedule.jobs")
        engine, clock, order = self._engine, self.schedules.clock, schedule.order
        # A server may have been running for weeks, while caps, block lists and folders changed.
        await engine.reload_settings()
        budget = allowance(engine, order, await self._firings.spent_on(clock()))
        job: Job = await jobs.job_for(engine, schedule, budget, clock, self._report)
        if self._is_stopping or self._closed.is_set():
            return Outcome("stopped", "It was stopped.")
        self._job = job
        await self._firings.note_run(id, job.run.id)
        return await self._within(order.minutes, job)

    async def _within(self, minutes: float, job: "Job") -> Outcome:
        loop, is_late = asyncio.get_running_loop(), asyncio.Event()

        def end() -> None:
            is_late.set()
            job.run.stop()

        timers = [loop.call_later(minutes * 60 + job.leeway + more, end) for more in (0, _GRACE_SECONDS)]
        try:
            outcome = await job.go()
        except Stopped:
            outcome = self._setback("stopped", "It was stopped.")
        finally:
            for timer in timers:
                timer.cancel()
        if outcome.status == "stopped" and is_late.is_set():
            summary = f"It was not finished in its {minutes:g} minutes; give it more."
            return replace(outcome, status="failed", summary=summary)
        return outcome

    def _setback(self, status: Ending, summary: str) -> Outcome:
        return Outcome(status, summary, usage=self._job.run.usage if self._job else Usage())

    def _tell(self, schedule: Schedule, firing: Firing) -> None:
        tell([partial(listener, schedule) for listener in self.listeners], firing)
