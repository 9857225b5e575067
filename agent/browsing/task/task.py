"""One task from set-up to its result, also when it is taken up again."""

import asyncio
import re
import secrets
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from typing import Any, NoReturn, Self

from deepthink.agent.browsing.controls import Controls, checked_file
from deepthink.agent.browsing.outing import USUAL_VIEW, Outing, ViewSize, end
from deepthink.agent.browsing.routines.following import Follower
from deepthink.agent.browsing.task.errand import Errand, Policy
from deepthink.agent.browsing.task.events import Began, Move, Resumed, Suspended, TakenOver
from deepthink.agent.browsing.task.guided.policy import Guided
from deepthink.agent.browsing.task.notebook import Notebook
from deepthink.agent.browsing.task.open import Open
from deepthink.agent.browsing.task.options import TaskOptions
from deepthink.agent.browsing.task.record import KIND, TaskRecord
from deepthink.agent.browsing.task.result import TaskResult
from deepthink.agent.browsing.task.rules import TaskRules
from deepthink.agent.browsing.task.tools import TaskTools
from deepthink.agent.browsing.task.turns import Stuck, Working
from deepthink.agent.browsing.territory import Territory, addresses_in, from_anywhere
from deepthink.browser.launch import find_browser
from deepthink.browser.live import Watcher
from deepthink.browser.options import BrowserOptions
from deepthink.browser.profiles import Profiles
from deepthink.browser.session import Browser
from deepthink.engine.awake import awake
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import DeepthinkError, InputError, NeedsApproval, Stopped, StorageError
from deepthink.engine.progress import Progress, Report, unreported
from deepthink.engine.registry import Registry
from deepthink.engine.runs.approvals import ApprovalAnswered
from deepthink.engine.runs.events import Status
from deepthink.engine.runs.requests import Request
from deepthink.engine.runs.run import EVERY_EFFECT, Run


class Task(Outing):
    """If it is `attended`, it waits for approvals and answers; if not, it ends where it needs an approval.

    A `plan` is followed before any model is asked. `steer` also answers a question.
    """

    def __init__(
        self,
        engine: Deepthink,
        options: TaskOptions,
        *,
        attended: bool = False,
        plan: Sequence[Move] = (),
        routine: str | None = None,
        watcher: Watcher | None = None,
        view: ViewSize = USUAL_VIEW,
        report: Report = unreported,
        earlier: tuple[Run, TaskRecord] | None = None,
        parent: Run | None = None,
    ) -> None:
        budget = options.budget(engine.settings)
        run = earlier[0] if earlier else engine.runs.new(budget, effects=EVERY_EFFECT, parent=parent)
        super().__init__(engine, run, watcher, view, report)
        self.record = earlier[1] if earlier else TaskRecord(run.id)
        self.run.listeners.insert(0, self.record.add)
        self._options = options
        self._attended = attended
        self._plan = self.record.began.plan if self.record.began else list(plan)
        self._routine = routine
        self._profiles = Profiles(engine.home.browser_profiles)
        self._asking = asyncio.Lock()
        self._unanswered: asyncio.Future[NeedsApproval] = asyncio.get_running_loop().create_future()

    @classmethod
    async def resuming(
        cls, engine: Deepthink, id: str, changes: dict[str, Any] | None = None, **front_end: Any
    ) -> Self:
        """A stored task, with any `changes` to its options. It gets as many steps again as it first had."""
        listing = await engine.runs.find(id)
        record = TaskRecord.of(listing.run, await engine.runs.events(listing.run))
        if listing.kind != KIND or record.began is None:
            raise InputError(f"Run {listing.run} did not get as far as a task; start it anew.")
        options = record.options.changed(changes or {})
        budget = options.budget(engine.settings)
        budget = budget.model_copy(update={"steps": len(record.steps) + (budget.steps or 0)})
        earlier = await engine.runs.continuing(listing.run, budget, EVERY_EFFECT), record
        return cls(engine, options, earlier=earlier, **front_end)

    async def go(self) -> TaskResult:
        """What can be known to fail raises before there is a run. Any later failure is in the result."""
        engine, options = self._engine, self._options
        territory = Territory(engine, options.allow, confines=False)
        named = [await territory.enter(address) for address in addresses_in(options.goal)]
        starts = [await territory.enter(start) for start in options.starts] or named
        executable = None if options.cdp_url else await self._executable()
        if self.record.began and await self._is_still_waiting():
            return TaskResult.of(self.record, self.run.usage)
        async with AsyncExitStack() as stack:
            if not self._plan:
                preparing = options.model_in(engine).prepare(self._report)
                stack.push_async_callback(end, asyncio.ensure_future(preparing))
            await self._begin(stack)
            # A plan opens its own pages, and a task that is resumed goes back to those that it left.
            is_under_way = self._plan or self._is_past(starts)
            await self._to_its_end(territory, [] if is_under_way else starts, executable)
        return TaskResult.of(self.record, self.run.usage)

    def _is_past(self, starts: list[str]) -> bool:
        """Whether it has done more than open its starts, or has tried them all and got to one."""
        steps = self.record.steps
        tried = [step.arguments.get("url") if step.by == "code" else None for step in steps]
        if any(url not in starts for url in tried):
            return True
        return all(start in tried for start in starts) and any(step.ok for step in steps)

    async def _begin(self, stack: AsyncExitStack) -> None:
        engine, options = self._engine, await self._settled_options()
        model = options.model_in(engine).used
        if self.record.began is None:
            await stack.enter_async_context(engine.runs.owned(self.run, KIND, options.goal[:200], model))
            await self.run.emit(Began(options=options, routine=self._routine, plan=self._plan))
        else:
            await stack.enter_async_context(engine.runs.resumed(self.run, model))
            await engine.approvals.withdraw(self.run.id)
            await self.run.emit(Resumed(options=options))
        if warning := engine.settings.warning:
            await self.run.notice(warning)

    async def _taken_over(self) -> None:
        await self.run.emit(TakenOver())

    async def _executable(self) -> str:
        return await asyncio.to_thread(find_browser, self._engine.settings.browser.executable)

    async def _settled_options(self) -> TaskOptions:
        options, settings = self._options, self._engine.settings
        profile = options.browser_profile or settings.browser.profile
        settled = {
            "language": await self._engine.language_for(
                options.language, re.sub(r"\S+://\S+", "", options.goal)
            ),
            "policy": options.model_in(self._engine).policy(options.policy or settings.task.policy),
            "pace": options.pace or settings.browser.pace,
            "seed": secrets.randbits(31) if options.seed is None else options.seed,
            "browser_profile": None if options.cdp_url else self._profiles.checked_name(profile),
            # The address of a hosted browser often holds its key.
            "cdp_url": options.cdp_url and re.sub(r"(?<=//)[^/]*@|[?#].*", "", options.cdp_url),
            "starts": tuple([await asyncio.to_thread(from_anywhere, start) for start in options.starts]),
            "files": tuple([await asyncio.to_thread(checked_file, path) for path in options.files]),
        }
        return options.model_copy(update=settled)

    async def _is_still_waiting(self) -> bool:
        """With its question unanswered and no one to ask, the task would only come to the same point."""
        is_open = any(each.run == self.run.id for each in await self._engine.approvals.pending())
        return (
            is_open and bool(self.record.approvals) and not self._attended and self._options.approve == "ask"
        )

    async def _to_its_end(self, territory: Territory, starts: list[str], executable: str | None) -> None:
        status: Status = "failed"
        error: DeepthinkError | None = DeepthinkError("Something unexpected failed.")
        try:
            await self.run.unless_stopped(self._browse(territory, starts, executable))
            status, error = "done", None
        except NeedsApproval:
            status, error = "needs_approval", None
        except Stopped:
            status, error = "stopped", None
        except asyncio.CancelledError:
            status, error = "stopped", None
            raise
        except DeepthinkError as failure:
            error = failure
        finally:
            try:
                await self.run.set_status(status, error)
                if status != "needs_approval":
                    await self._engine.approvals.withdraw(self.run.id)
                    await self.run.settle()
            except StorageError as failure:
                self.record.fail(failure)

    async def _browse(self, territory: Territory, starts: list[str], executable: str | None) -> None:
        async with AsyncExitStack() as stack:
            stack.enter_context(awake())
            browser = await self._launch(stack, territory, executable)
            working = await self._working(browser, territory, starts)
            stepping = asyncio.ensure_future(self._keep_stepping(working))
            try:
                ends: list[asyncio.Future[Any]] = [stepping, self._unanswered]
                await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
                if self._unanswered.done():
                    raise self._unanswered.result()
                if stepping.result() != "finished":
                    raise Stuck(
                        f"The task was not finished in {working.taken} steps; resume it, or allow more."
                    )
            finally:
                await end(stepping)
                if self.record.finished is None:
                    await self._suspend(browser, working)

    async def _launch(self, stack: AsyncExitStack, territory: Territory, executable: str | None) -> Browser:
        engine, options, profile = self._engine, self.record.options, None
        if name := options.browser_profile:
            profile = await stack.enter_async_context(self._profiles.held(name, self._queue))
            if self.run.status == "queued":
                await self.run.set_status("running")
        self._report(Progress("Starting the browser"))
        assert options.pace is not None
        self.browser = browser = await Browser.launch(
            BrowserOptions(
                *(executable, options.pace, options.seed, self.record.language, *self._view),
                conduct="asking",
                profile=profile,
                downloads=engine.downloads_folder,
                cdp_url=self._options.cdp_url,
            ),
            territory.policy,
            read_pdf=engine.reader.read_bytes,
            folders=territory.folders,
            watcher=self._watcher,
            consent=self._consent,
        )
        stack.push_async_callback(self._close_browser, browser)
        for notice in browser.notices:
            await self.run.notice(notice)
        browser.private = self.record.may_be_private
        return browser

    async def _queue(self) -> None:
        waiting = f"Waiting for the browser profile “{self.record.options.browser_profile}”"
        self._report(Progress(waiting))
        await self.run.set_status("queued")
        await self.run.notice(f"{waiting}, which another task or window is using.")

    async def _working(self, browser: Browser, territory: Territory, starts: list[str]) -> Working:
        engine, record = self._engine, self.record
        rules = TaskRules(browser, territory.policy, engine.secrets, record, self._consent)
        await rules.conceal_earlier_secrets()
        errand = Errand(
            *(engine, self.run, record, browser, territory, Controls(browser, rules)),
            secrets=await engine.secrets.names(),
            attended=self._attended,
            report=self._report,
        )
        own = TaskTools(errand, self._consent, self._steers)
        registry = Registry([*errand.controls.tools(), *Notebook(errand).tools(), *own.tools()])
        policy: Policy = Open(errand, registry, own) if record.options.policy == "open" else Guided(errand)
        if record.resumed or self._plan:
            policy = Follower(errand, policy)
        return Working(errand, registry, policy, starts, self._steers)

    async def _suspend(self, browser: Browser, working: Working) -> None:
        move, planned = working.moving or (None, None)
        tabs = sorted(browser.tabs, key=lambda tab: tab is browser.current)
        urls = [browser.secrets.hide(tab.url) for tab in tabs if tab.url.startswith("http")]
        with suppress(StorageError):
            await self.run.emit(Suspended(move=move, planned=planned, tabs=urls, private=browser.private))

    async def _consent(self, request: Request) -> bool:
        """One question at a time. With no one to answer, the request stays held while the task ends."""
        async with self._asking:
            if request.kind == "visit" and request.origin in self.record.visited:
                return True
            if (given := self.record.unspent.get(request.binding)) and self.record.options.approve != "deny":
                await self.run.emit(ApprovalAnswered(approval=given, approved=True, by="user"))
                return True
            try:
                return await self._engine.approvals.ask(
                    self.run,
                    request,
                    stance=self.record.options.approve,
                    attended=self._attended,
                    unsure=self.record.unsure,
                )
            except NeedsApproval as needed:
                if not self._unanswered.done():
                    self._unanswered.set_result(needed)
                await _for_ever()


async def _for_ever() -> NoReturn:
    while True:
        await asyncio.Event().wait()
