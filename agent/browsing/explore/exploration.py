"""One exploration from set-up to its journal entry, and the controls that a front end has over it."""

import asyncio
import secrets
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from functools import partial
from typing import Any

from deepthink.agent.browsing.explore.events import Began, Ended, Reason, Remarked, Wondered
from deepthink.agent.browsing.explore.expedition import Expedition
from deepthink.agent.browsing.explore.leads import subject_of
from deepthink.agent.browsing.explore.loop import Loop
from deepthink.agent.browsing.explore.options import ExploreOptions
from deepthink.agent.browsing.explore.record import KIND, SHORT_RUN, Record
from deepthink.agent.browsing.explore.result import ExploreResult
from deepthink.agent.browsing.territory import Territory
from deepthink.agent.journal.account import best_of
from deepthink.agent.journal.writing import write_entry
from deepthink.browser.launch import find_browser
from deepthink.browser.live import Watcher
from deepthink.browser.options import BrowserOptions
from deepthink.browser.session import Browser
from deepthink.engine.awake import awake
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import BudgetSpent, DeepthinkError, ModelError, Stopped, StorageError
from deepthink.engine.files import check_writable
from deepthink.engine.language import checked_code, language_of, system_language
from deepthink.engine.progress import Progress, Report, unreported
from deepthink.engine.runs.events import Event
from deepthink.engine.text import one_line

_CLOSING_SECONDS = 45
_UNREAD_CONSIDERED = 8
_UNREAD_KEPT = 3


class Exploration:
    """`watcher` gets live frames at the `view` size, and `report` what is being done at the moment."""

    def __init__(
        self,
        engine: Deepthink,
        options: ExploreOptions,
        *,
        watcher: Watcher | None = None,
        view: tuple[int, int, float] = (1280, 720, 1.0),
        report: Report = unreported,
    ) -> None:
        self.run = engine.runs.new(options.budget(engine.settings))
        self.record = Record(self.run.id)
        self.browser: Browser | None = None
        self.run.listeners.insert(0, self.record.add)
        self._engine = engine
        self._options = options
        self._watcher = watcher
        self._view = view
        self._report = report
        self._expedition: Expedition | None = None
        self._steers: list[str] = []
        self._going = asyncio.Event()
        self._going.set()
        self._stepping: asyncio.Task[Reason] | None = None

    def subscribe(self, listener: Callable[[Event], None]) -> None:
        """Hear each event, once `record` has taken it in."""
        self.run.listeners.append(listener)

    def stop(self) -> None:
        """End the browsing and write up. A second stop writes up without the model."""
        self.run.stop()

    def steer(self, text: str) -> None:
        if text := one_line(text)[:500]:
            self._steers.append(text)

    async def pause(self) -> None:
        """Drop the step in hand, and do nothing until `resume`."""
        if not self._going.is_set() or self.run.status != "running":
            return
        self._going.clear()
        if self._stepping:
            self._stepping.cancel()
            await asyncio.wait([self._stepping])
        if self.browser:
            await self.browser.halt()
        await self.run.set_status("paused")

    async def take_over(self) -> None:
        """Pause, and let `browser.takeover` carry the user's own input until `resume`."""
        await self.pause()
        if self.browser and not self.browser.takeover.active:
            self.browser.takeover.begin()
            await self.run.emit(Remarked(text="You took over."))

    async def resume(self) -> None:
        if self.browser and self.browser.takeover.active:
            await self.browser.takeover.end()
        if self.run.status == "paused":
            await self.run.set_status("running")
        self._going.set()

    async def go(self) -> ExploreResult:
        """What can be known to fail raises before there is a run. Any later failure is in the result."""
        engine, options = self._engine, self._options
        territory = Territory(engine, options.allow)
        start = await territory.enter(options.start) if options.start else None
        began = await self._beginning(start)
        executable = await asyncio.to_thread(find_browser, engine.settings.browser.executable)
        await asyncio.to_thread(check_writable, engine.journal_folder)
        async with engine.runs.owned(self.run, KIND, options.topic or options.start or "Free exploration"):
            await self.run.emit(began)
            if warning := engine.settings.warning:
                await self.run.notice(warning)
            try:
                reason = await self.run.unless_stopped(self._browse(territory, start, executable))
            except Stopped:
                reason = "stopped"
            except BudgetSpent as spent:
                reason = "model_budget"
                await self.run.notice(str(spent))
            except DeepthinkError as error:
                return await self._write_up("error", str(error))
            except asyncio.CancelledError:
                self.stop()
                self.stop()
                await self._write_up("stopped")
                raise
            except Exception:
                await self._write_up("error", "Something unexpected failed.")
                raise
            return await self._write_up(reason)

    async def _beginning(self, start: str | None) -> Began:
        engine, options = self._engine, self._options
        language = options.language or (engine.settings.language and checked_code(engine.settings.language))
        if not language and options.topic:
            job = partial(language_of, options.topic, system_language())
            language = await engine.parser.call(job, deadline=60)
        policy = options.policy or engine.settings.explore.policy
        is_builtin = engine.model.choice.provider.name == "builtin"
        return Began(
            topic=options.topic,
            start=start,
            language=language or system_language(),
            policy=policy if policy != "auto" else "guided" if is_builtin else "open",
            seed=secrets.randbits(31) if options.seed is None else options.seed,
        )

    async def _browse(self, territory: Territory, start: str | None, executable: str) -> Reason:
        engine, began = self._engine, self.record.began
        assert began is not None
        async with AsyncExitStack() as stack:
            stack.enter_context(awake())
            preparing = asyncio.ensure_future(engine.model.prepare(self._report))
            stack.push_async_callback(_end, preparing)
            self._report(Progress("Starting the browser"))
            pace = self._options.pace or engine.settings.browser.pace
            self.browser = browser = await Browser.launch(
                BrowserOptions(executable, pace, began.seed, began.language, *self._view),
                territory.policy,
                read_pdf=engine.reader.read_bytes,
                folders=territory.folders,
                watcher=self._watcher,
                admit=territory.manners.admit,
            )
            stack.push_async_callback(self._close_browser, browser)
            tabs = self._options.tabs or engine.settings.explore.tabs
            self._expedition = expedition = Expedition(
                engine,
                self.run,
                self.record,
                browser,
                territory,
                most_tabs=tabs,
                pace=pace,
                report=self._report,
            )
            await preparing
            await expedition.prepare_encoders(began.language)
            return await self._keep_stepping(Loop(expedition, start, self._steers, self._write_chapters))

    async def _keep_stepping(self, loop: Loop) -> Reason:
        while True:
            await self._going.wait()
            self._stepping = asyncio.create_task(loop.run())
            try:
                await asyncio.wait([self._stepping])
            finally:
                await _end(self._stepping)
            if not self._stepping.cancelled():
                return self._stepping.result()

    async def _close_browser(self, browser: Browser) -> None:
        self.browser = None
        await browser.close()

    async def _write_chapters(self) -> None:
        if len(self.record.steps) >= SHORT_RUN:
            await write_entry(self._engine, self.run, self.record)

    async def _write_up(self, reason: Reason, error: str | None = None) -> ExploreResult:
        record = self.record
        self._report(Progress("Writing the journal entry"))
        try:
            await self.run.emit(Ended(reason=reason, unread=self._unread()))
            if not error:
                await self._wonder(_CLOSING_SECONDS / 2 if reason == "stopped" else _CLOSING_SECONDS)
            await self.run.set_status(
                "failed" if error else "stopped" if reason == "stopped" else "done", error
            )
            await write_entry(self._engine, self.run, record)
            await self.run.settle()
        except StorageError as failure:
            record.status, record.error = "failed", str(failure)
            # The database and the journal may be on different disks, so either may still take its part.
            with suppress(StorageError):
                await self.run.set_status("failed", str(failure))
            with suppress(StorageError):
                await write_entry(self._engine, self.run, record)
        return ExploreResult.of(record, self.run.usage)

    def _unread(self) -> list[str]:
        if (on := self._expedition) is None:
            return []
        leads = [
            lead
            for lead in on.leads.ranked()[:_UNREAD_CONSIDERED]
            if not lead.signpost and " " in lead.best.label
        ]
        subjects = (subject_of(lead.best.wording, on.page_language) for lead in leads)
        return list(dict.fromkeys(filter(None, subjects)))[:_UNREAD_KEPT]

    async def _wonder(self, seconds: float) -> None:
        """Ask the model for open questions. The entry does without them if it cannot be had in time."""
        on, record = self._expedition, self.record
        if on is None or not record.discoveries:
            return
        topic = record.topic or ", ".join(record.fruitful_interests[:3])
        asking = on.thoughts.open_questions(topic, best_of(record.discoveries, record.language))
        with suppress(Stopped, BudgetSpent, ModelError, TimeoutError):
            async with asyncio.timeout(seconds):
                await self.run.emit(Wondered(questions=await self.run.unless_stopped(asking, times=2)))


async def _end(task: asyncio.Future[Any]) -> None:
    """Cancel a task if it still runs, and wait until it has cleaned up."""
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)
