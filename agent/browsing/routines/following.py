"""The policy that follows a plan with no model, and takes a task up again where it was left."""

from itertools import pairwise

from deepthink.agent.browsing.routines.calling import Caller
from deepthink.agent.browsing.routines.moves import TAKING, has_sent, in_words, is_restoring
from deepthink.agent.browsing.routines.progress import Progress, after_needless, is_secret
from deepthink.agent.browsing.routines.resuming import left_by
from deepthink.agent.browsing.task.errand import Decision, Errand, Policy
from deepthink.agent.browsing.task.events import Asked, Move, Resumed, StepTaken, Told
from deepthink.agent.browsing.task.record import TaskRecord
from deepthink.agent.browsing.task.sites import OPENING
from deepthink.browser.view import View
from deepthink.engine.registry import Call
from deepthink.engine.runs.approvals import ApprovalAnswered
from deepthink.engine.site_secrets import PLACEHOLDER

_MOST_TRIES = 2
_PATIENCE_SECONDS = 2.0


class Follower:
    """What does not fit goes to `fallback`, which is told what was meant through the errand's `hint`."""

    def __init__(self, errand: Errand, fallback: Policy) -> None:
        self._on = errand
        self._record = record = errand.record
        self._fallback = fallback
        self._caller = Caller(errand)
        self._plan = record.began.plan if record.began and not _steers_in(record) else []
        self._left = left_by(record) if record.resumed else None
        self._first_step = len(record.steps)
        self._steers = _steers_in(record)
        # Moves of the plan that must not be made, since they were denied or may have taken effect.
        self._barred: set[int] = set()
        self._is_astray = False
        self._denied: str | None = None
        self._restoring: list[Move] | None = None if self._left else []
        self._under_way: Move | None = None

    async def choose(self, view: View) -> Decision:
        on = self._on
        if self._restoring is None:
            await self._plan_the_way_back()
        if (steers := _steers_in(self._record)) > self._steers:
            # The user has said something that the plan knows nothing of.
            self._plan, self._restoring, self._under_way = [], [], None
            self._steers, on.hint = steers, ""
        if self._denied and self._plan:
            return _giving_up(f"This was not approved: {self._denied}.")
        decision = await self._restore() or await self._follow()
        self._is_astray = decision is None
        return decision or await self._fall_back()

    async def _fall_back(self) -> Decision:
        """The guided policy does not know what the plan has done, and may begin the goal again."""
        decision = await self._fallback.choose(self._on.sight.view)
        if self._plan and self._record.options.policy != "open" and any(map(self._redoes, decision.calls)):
            return _giving_up("A saved step does not fit, and what was already sent is not sent again.")
        return decision

    def _redoes(self, call: Call) -> bool:
        """Whether it is aimed at a part of something that was sent, and at nothing that is still to come."""
        steps, ref = self._record.steps, call.arguments.get("ref")
        if not isinstance(ref, int) or (element := self._on.sight.element(ref)) is None:
            return False
        sent = steps[: max((at + 1 for at, step in enumerate(steps) if has_sent(step)), default=0)]
        ahead = self._plan[Progress(self._plan, steps).position :]
        past, coming = (
            {mark.name for m in moves for mark in m.landmarks.values()} for moves in (sent, ahead)
        )
        return element.name in past - coming

    async def _plan_the_way_back(self) -> None:
        on, left = self._on, self._left
        assert left is not None
        is_denied = left.asked is not None and await on.engine.approvals.answer_to(left.asked.id) == "deny"
        opened = {tab.url for tab in on.sight.tabs}
        tabs = [Move(action="new_tab", arguments={"url": url}) for url in left.tabs if url not in opened]
        self._restoring = [*tabs, *left.redone]
        if left.asked and is_denied:
            self._denied = left.asked.action.rstrip(".")
            self._tell(f"The user denied this: {self._denied}. Do not try it again.")
        elif left.may_have_sent:
            self._tell("The task was cut short while a form was being sent. First see whether it arrived.")
        else:
            # An answer or a question may be out of date, as when the user has signed in meanwhile.
            self._under_way = left.move if left.move and left.move.action not in ("done", "ask") else None
            return
        self._barred.add(Progress(self._plan, self._record.steps).position)

    async def _restore(self) -> Decision | None:
        """The next move on the way back. The steps tell which, since a pause may drop a decision."""
        taken = self._record.steps[self._first_step :]
        if not self._restoring and not self._under_way:
            return None
        redone = [step for step in taken if is_restoring(step)]
        moves = self._restoring or []
        if any(not step.ok and step.action not in OPENING for step in redone):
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
        self._tell(f"The task was resumed, and this could not be redone: {in_words(move)}.", in_words(move))
        self._barred.add(Progress(self._plan, self._record.steps).position)

    async def _follow(self) -> Decision | None:
        progress = Progress(self._plan, self._record.steps)
        if progress.position >= len(self._plan) or progress.position in self._barred:
            return None
        if reason := self._dead_end(progress):
            return _giving_up(reason)
        places = self._places(progress)
        decision = await self._first_that_fits(places)
        if decision is None and places and not self._is_astray:
            await self._wait()
            decision = await self._first_that_fits(self._places(progress))
        meant = [in_words(self._plan[place]) for place in self._past_the_needless(progress.position)]
        wording = ". If that is not needed: ".join(meant[:1] + meant[1:][-1:])
        if decision:
            self._tell("")
        else:
            # As an order, "Finish" would be taken for a button's name.
            order = "" if self._plan[progress.position].action == "done" else meant[0]
            self._tell(f"A saved step does not fit. Do what it was meant to: {wording}.", order)
        return decision

    def _tell(self, explanation: str, order: str = "") -> None:
        """The guided policy carries out whatever its hint names, so it gets only a bare order."""
        self._on.hint = explanation if self._record.options.policy == "open" else order

    def _places(self, progress: Progress) -> list[int]:
        """The moves that may come next, in the order in which they are tried."""
        if not progress.failures:
            places = self._past_the_needless(progress.position)
        else:
            # A move that has failed is tried again only after the fallback has done something about it.
            may_retry = progress.detour and len(progress.failures) < _MOST_TRIES
            places = [progress.position] if may_retry and not has_sent(progress.failures[-1]) else []
        if progress.seems_done_otherwise and self._may_go_on_after(progress):
            places += self._past_the_needless(progress.position + 1)
        return list(dict.fromkeys(places))

    def _past_the_needless(self, place: int) -> list[int]:
        """A page that asks for a password is no sign that the sign-in can be left out."""
        places, asks_for_a_secret = [place], any(each.secret for each in self._on.sight.view.elements)
        while (further := after_needless(self._plan, places[-1])) and further < len(self._plan):
            if asks_for_a_secret and any(map(is_secret, self._plan[places[-1] : further])):
                break
            places.append(further)
        return places

    async def _first_that_fits(self, places: list[int]) -> Decision | None:
        for place in places:
            following = next(iter(self._plan[place + 1 :]), None)
            if call := await self._caller.call(self._plan[place], following):
                lack = self._missing_secret(call)
                return _giving_up(lack) if lack else Decision([call], by="plan", planned=place)
        return None

    def _may_go_on_after(self, progress: Progress) -> bool:
        """A move that needs no target always fits, and so is no sign that the detour has done its job."""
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
        is_unreachable = step.action in OPENING and not step.observed
        return step.text if was_denied or has_sent(step) or is_unreachable else None

    def _missing_secret(self, call: Call) -> str | None:
        if call.tool != "type" or (field := self._on.sight.element(call.arguments["ref"])) is None:
            return None
        stored = {each.name for each in self._on.secrets if each.origin == field.origin}
        for name in PLACEHOLDER.findall(str(call.arguments["text"])):
            if name not in stored:
                return f"It needs a secret; store it with `deepthink secrets set {field.origin} {name}`."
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


def _steers_in(record: TaskRecord) -> int:
    """A reply to a question is none."""
    events = [each for each in record.history if isinstance(each, Asked | Told | StepTaken | Resumed)]
    return sum(isinstance(new, Told) and not isinstance(old, Asked) for old, new in pairwise([None, *events]))


def _giving_up(reason: str) -> Decision:
    return Decision([Call("done", {"answer": reason, "achieved": False})], by="code")
