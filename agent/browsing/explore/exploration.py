"""One exploration from set-up to its journal entry."""

import asyncio
import secrets
from contextlib import AsyncExitStack, suppress
from typing import Any, Self

from deepthink.agent.browsing.explore import KIND
from deepthink.agent.browsing.explore.events import Began, Ended, Reason, Remarked, Surprised, Wondered
from deepthink.agent.browsing.explore.expedition import Expedition
from deepthink.agent.browsing.explore.leads import subject_of
from deepthink.agent.browsing.explore.options import ExploreOptions
from deepthink.agent.browsing.explore.record import SHORT_RUN, Record
from deepthink.agent.browsing.explore.result import ExploreResult
from deepthink.agent.browsing.explore.turns import Exploring
from deepthink.agent.browsing.outing import USUAL_VIEW, Outing, ViewSize, end
from deepthink.agent.browsing.territory import Territory
from deepthink.agent.journal.account import best_of
from deepthink.agent.journal.composing import write_entry
from deepthink.agent.recall.surprise import surprise
from deepthink.agent.recall.wording import RecallWording
from deepthink.browser.launch import find_browser
from deepthink.browser.live import Watcher
from deepthink.browser.options import BrowserOptions
from deepthink.browser.session import Browser
from deepthink.engine.awake import awake
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import BudgetSpent, DeepthinkError, InputError, ModelError, Stopped, StorageError
from deepthink.engine.files import check_writable
from deepthink.engine.progress import Progress, Report, unreported
from deepthink.engine.runs.run import Run

_CLOSING_SECONDS = 45
_UNREAD_CONSIDERED = 8
_UNREAD_KEPT = 3
# Writing an entry takes longer as it grows, so a run must have grown by this much since it last did.
_GROWTH_FOR_A_REWRITE = 1.1


class Exploration(Outing):
    def __init__(
        self,
        engine: Deepthink,
        options: ExploreOptions,
        *,
        watcher: Watcher | None = None,
        view: ViewSize = USUAL_VIEW,
        report: Report = unreported,
        earlier: tuple[Run, Record] | None = None,
        parent: Run | None = None,
    ) -> None:
        run = earlier[0] if earlier else engine.runs.new(options.budget(engine.settings), parent=parent)
        super().__init__(engine, run, watcher, view, report)
        self.record = earlier[1] if earlier else Record(run.id)
        self._seconds = self.record.seconds
        self.run.listeners.insert(0, self.record.add)
        self._options = options
        self._expedition: Expedition | None = None
        self._next_rewrite: float = SHORT_RUN

    @classmethod
    async def resuming(
        cls, engine: Deepthink, id: str, changes: dict[str, Any] | None = None, **front_end: Any
    ) -> Self:
        """A stored exploration, with what is left of its limits. Changed `steps` are further ones."""
        record = Record.of(id, await engine.runs.events(id))
        if record.began is None:
            raise InputError(f"Run {id} did not get as far as exploring; start it anew.")
        changes = changes or {}
        steps = len(record.steps) + changes["steps"] if "steps" in changes else record.budget.steps
        options = record.began.options.changed({"max_calls": record.budget.calls} | changes)
        budget = record.budget.model_copy(update={"steps": steps, "calls": options.max_calls})
        return cls(engine, options, earlier=(await engine.runs.continuing(id, budget), record), **front_end)

    async def go(self) -> ExploreResult:
        """What can be known to fail raises before there is a run. Any later failure is in the result."""
        surprised = await self._surprise() if self._options.surprise and not self.record.began else None
        engine, options = self._engine, self._options
        territory = Territory(engine, options.allow)
        start = await territory.enter(options.start) if options.start else None
        began = None if self.record.began else await self._beginning(start, territory)
        executable = await asyncio.to_thread(find_browser, engine.settings.browser.executable)
        await asyncio.to_thread(check_writable, engine.journal_folder)
        runs, model, title = (
            engine.runs,
            options.model_in(engine).used,
            options.topic or options.start or "Free exploration",
        )
        async with runs.owned(self.run, KIND, title, model) if began else runs.resumed(self.run, model):
            if began:
                await self.run.emit(began)
            if surprised:
                await self.run.emit(surprised)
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
                return await self._write_up("error", error)
            except asyncio.CancelledError:
                self.stop()
                self.stop()
                await self._write_up("stopped")
                raise
            except Exception:
                await self._write_up("error", DeepthinkError("Something unexpected failed."))
                raise
            return await self._write_up(reason)

    async def _taken_over(self) -> None:
        await self.run.emit(Remarked(text="You took over."))

    async def _surprise(self) -> Surprised:
        """Draw a topic and its start, which then stand in the options as if the user had given them."""
        options, territory = self._options, Territory(self._engine, ())
        start = options.start and territory.folders.lasting_url(await territory.enter(options.start))
        self._report(Progress("Choosing a topic"))
        usual = await self._engine.language_for(options.language, None)
        drawn = await surprise(self._engine, usual, start=start, seed=options.seed)
        language = options.language or drawn.language
        given = {"topic": drawn.topic, "start": options.start or drawn.start, "language": language}
        self._options = options.model_copy(update=given | {"surprise": False})
        words = RecallWording(language)
        text = words.say(f"why_{drawn.why}", entry=drawn.entry and words.quoted(drawn.entry.title))
        return Surprised(text=text, why=drawn.why, entry=drawn.entry)

    async def _beginning(self, start: str | None, territory: Territory) -> Began:
        options = self._options
        # A relative path would lead elsewhere if the run were resumed from another folder.
        lasting = start and await asyncio.to_thread(territory.folders.lasting_url, start)
        return Began(
            topic=options.topic,
            start=start,
            language=await self._engine.language_for(options.language, options.topic),
            policy=options.model_in(self._engine).policy(
                options.policy or self._engine.settings.explore.policy
            ),
            seed=secrets.randbits(31) if options.seed is None else options.seed,
            options=options.model_copy(update={"start": lasting}),
        )

    async def _browse(self, territory: Territory, start: str | None, executable: str) -> Reason:
        engine, began = self._engine, self.record.began
        assert began is not None
        async with AsyncExitStack() as stack:
            stack.enter_context(awake())
            preparing = asyncio.ensure_future(self._options.model_in(engine).prepare(self._report))
            stack.push_async_callback(end, preparing)
            self._report(Progress("Starting the browser"))
            pace = self._options.pace or engine.settings.browser.pace
            self.browser = browser = await Browser.launch(
                BrowserOptions(executable, pace, began.seed, began.language, *self._view),
                territory.policy,
                read_pdf=engine.reader.read_bytes,
                folders=territory.folders,
                watcher=self._watcher,
                admit=territory.admit,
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
            await expedition.past.open()
            ending = await self._keep_stepping(
                Exploring(expedition, start, self._steers, self._write_chapters)
            )
            return "nothing_left" if ending == "finished" else ending

    async def _write_chapters(self) -> None:
        if (steps := len(self.record.steps)) >= self._next_rewrite:
            await write_entry(self._engine, self.run, self.record)
            self._next_rewrite = steps * _GROWTH_FOR_A_REWRITE

    async def _write_up(self, reason: Reason, error: DeepthinkError | None = None) -> ExploreResult:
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
            record.fail(failure)
            # The database and the journal may be on different disks, so either may still take its part.
            with suppress(StorageError):
                await self.run.set_status("failed", failure)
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
