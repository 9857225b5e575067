"""The policy that follows a plan with no model, and takes a task up again where it was left."""

import re

from deepthink.agent.browsing.routines.calling import Caller
from deepthink.agent.browsing.routines.moves import TAKING, has_sent, in_words, is_restoring
from deepthink.agent.browsing.routines.progress import Progress
from deepthink.agent.browsing.routines.resuming import left_by
from deepthink.agent.browsing.task.errand import Decision, Errand, Policy
from deepthink.agent.browsing.task.events import Move, StepTaken
from deepthink.agent.browsing.task.sites import is_same_site
from deepthink.browser.view import View
from deepthink.engine.registry import Call
from deepthink.engine.runs.approvals import ApprovalAnswered

_PLACEHOLDER = re.compile(r"<secret:([^<>]*)>")
_MOST_TRIES = 2
_PATIENCE_SECONDS = 2.0


class Follower:
    """What does not fit goes to `fallback`, which is told what was meant through the errand's `hint`."""

    def __init__(self, errand: Errand, fallback: Policy) -> None:
        self._on = errand
        self._record = record = errand.record
        self._fallback = fallback
        self._caller = Caller(errand)
        self._plan = record.began.plan if record.began else []
        self._left = left_by(record) if record.resumed else None
        self._first_step = len(record.steps)
        self._told = len(record.told)
        # Moves of the plan that must not be made, since they were denied or may have taken effect.
        self._barred: set[int] = set()
        self._is_astray = False
        self._restoring: list[Move] | None = None if self._left else []
        self._under_way: Move | None = None

    async def choose(self, view: View) -> Decision:
        on = self._on
        if self._restoring is None:
            await self._plan_the_way_back()
        if len(self._record.told) > self._told and not self._is_astray:
            # The user has said something that the plan knows nothing of.
            self._plan, self._restoring, self._under_way = [], [], None
        self._told = len(self._record.told)
        decision = await self._restore() or await self._follow()
        self._is_astray = decision is None
        return decision or await self._fallback.choose(on.sight.view)

    async def _plan_the_way_back(self) -> None:
        on, left = self._on, self._left
        assert left is not None
        is_denied = left.asked is not None and await on.engine.approvals.answer_to(left.asked.id) == "deny"
        opened = {tab.url for tab in on.sight.tabs}
        tabs = [Move(action="new_tab", arguments={"url": url}) for url in left.tabs if url not in opened]
        self._restoring = [*tabs, *left.redone]
        if left.asked and is_denied:
            on.hint = f"The user denied this: {left.asked.action.rstrip('.')}. Do not try it again."
        elif left.may_have_sent:
            on.hint = (
                "The task was cut short while a form was being sent. See whether it arrived before more."
            )
        else:
            self._under_way = left.move if left.move and left.move.action != "done" else None
            return
        self._barred.add(Progress(self._plan, self._record.steps).position)

    async def _restore(self) -> Decision | None:
        """The next move on the way back. Its place is told by the steps, since a pause may drop a decision."""
        taken = self._record.steps[self._first_step :]
        if not self._restoring and not self._under_way:
            return None
        redone = [step for step in taken if is_restoring(step)]
        moves = self._restoring or []
        if any(not step.ok and step.action not in ("open", "new_tab") for step in redone):
            self._lose_the_way(moves[len(redone) - 1])
        elif len(redone) < len(moves):
            if call := await self._patiently(moves[len(redone)]):
                return Decision([call], by="plan")
            self._lose_the_way(moves[len(redone)])
        elif self._under_way and len(taken) == len(redone):
            # It was the model's choice, and is recorded as such.
            if call := await self._patiently(self._under_way):
                return Decision([call], by="model")
            self._lose_the_way(self._under_way)
        self._restoring, self._under_way = [], None
        return None

    def _lose_the_way(self, move: Move) -> None:
        """The form is not as it was, so nothing may be sent on the strength of the old steps."""
        self._on.hint = (
            f"The task was resumed on a fresh page, and this could not be redone: {in_words(move)}."
        )
        self._barred.add(Progress(self._plan, self._record.steps).position)

    async def _follow(self) -> Decision | None:
        progress = Progress(self._plan, self._record.steps)
        if progress.position >= len(self._plan) or progress.position in self._barred:
            return None
        move, was_astray = self._plan[progress.position], self._is_astray
        if reason := self._dead_end(progress):
            return Decision([Call("done", {"answer": reason, "achieved": False})], by="code")
        # A move that has failed is tried again only after the fallback has done something about it.
        may_try = not progress.failures or (progress.detour and len(progress.failures) < _MOST_TRIES)
        places = [progress.position] * bool(may_try)
        if not progress.failures and (place := progress.after_needless()) is not None:
            places.append(place)
        if progress.seems_done_otherwise and self._may_go_on_after(progress):
            places.append(progress.position + 1)
        for is_patient in (False, True)[: 1 if was_astray or not places else 2]:
            if is_patient:
                await self._wait()
            if decision := await self._first_that_fits(places):
                self._on.hint = ""
                return decision
        self._on.hint = f"A saved step does not fit this page. Do what it was meant to do: {in_words(move)}."
        return None

    async def _first_that_fits(self, places: list[int]) -> Decision | None:
        for place in places:
            if place >= len(self._plan):
                continue
            move, following = self._plan[place], next(iter(self._plan[place + 1 :]), None)
            if call := await self._caller.call(move, following):
                if reason := self._missing_secret(call):
                    return Decision([Call("done", {"answer": reason, "achieved": False})], by="code")
                return Decision([call], by="plan", planned=place)
            skipped = Progress(self._plan, [])
            skipped.position = place
            if place != places[0] and (further := skipped.after_needless()) and further not in places:
                places.append(further)
        return None

    def _may_go_on_after(self, progress: Progress) -> bool:
        """A next move that needs no target always fits, and so is no sign that the detour has done its job."""
        following = self._plan[progress.position + 1 : progress.position + 2]
        if not following or following[0].landmarks or self._plan[progress.position].action in TAKING:
            return bool(following)
        kinds = ("sent", "opened", "download", "dialog")
        has_effect = any(each.ok and each.kind in kinds for step in progress.detour for each in step.observed)
        return has_effect or following[0].action == "note"

    def _dead_end(self, progress: Progress) -> str | None:
        """A step that fitted, but that the user or the site refused, is nothing for a model to mend."""
        if not progress.failures or progress.detour:
            return None
        step, history = progress.failures[-1], self._record.history
        before = history[: history.index(step)]
        start = max((at for at, each in enumerate(before) if isinstance(each, StepTaken)), default=0)
        was_denied = any(isinstance(each, ApprovalAnswered) and not each.approved for each in before[start:])
        is_unreachable = step.action in ("open", "new_tab") and not step.observed
        return step.text if was_denied or has_sent(step) or is_unreachable else None

    def _missing_secret(self, call: Call) -> str | None:
        on = self._on
        element = (
            on.sight.element(call.arguments["ref"])
            if call.tool == "type" and "ref" in call.arguments
            else None
        )
        for name in _PLACEHOLDER.findall(str(call.arguments.get("text"))) if element else ():
            if element and not any(
                each.name == name and is_same_site(each.origin, element.origin) for each in on.secrets
            ):
                return f"It needs a secret; store it with `deepthink secrets set {element.origin} {name}`."
        return None

    async def _patiently(self, move: Move) -> Call | None:
        if call := await self._caller.call(move):
            return call
        await self._wait()
        return await self._caller.call(move)

    async def _wait(self) -> None:
        """A model takes seconds to choose, in which a page often finishes what it was doing."""
        if self._on.sight.view.dialog is None:
            before = self._on.sight.view.text
            if (await self._on.sight.look()).text == before:
                await self._on.browser.current.wait(_PATIENCE_SECONDS)
                await self._on.sight.look()
