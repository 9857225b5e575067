"""A task's turn in the agent loop: look, choose, act until the page changes, record."""

import asyncio
import itertools
import re
import time
from collections import Counter
from dataclasses import replace

from deepthink.agent.browsing.task.errand import Decision, Errand, Policy
from deepthink.agent.browsing.task.events import (
    REF_ARGUMENTS,
    Landmark,
    Move,
    Noticed,
    StepTaken,
    Told,
)
from deepthink.browser.view import View
from deepthink.engine.errors import ReplyError, WebError
from deepthink.engine.registry import Call, Registry, ToolResult

_MOST_REPEATS = 2
_MOST_FAILURES_RUNNING = 6
_MOST_UNUSABLE_REPLIES = 3
_CHANGES_THE_PAGE = ("opened", "tab", "dialog")


class Stuck(ReplyError):
    """The task is getting nowhere."""


class Working:
    def __init__(
        self, errand: Errand, registry: Registry, policy: Policy, starts: list[str], steers: list[str]
    ) -> None:
        """`starts` are opened first, each in a tab. `steers` is a queue that the front end adds to."""
        # The move under way, and its place in the plan.
        self.moving: tuple[Move, int | None] | None = None
        self._on = errand
        self._record = errand.record
        self._registry = registry
        self._policy = policy
        self._starts = list(starts)
        self._steers = steers
        self._leg = self._record.leg
        self._first_step = len(self._record.steps)
        self._turns = itertools.count(1)
        self._tried = Counter[str]()
        self._unusable = 0
        self._began = time.monotonic()

    @property
    def taken(self) -> int:
        return len(self._record.steps)

    async def turn(self) -> bool:
        self._began, self._on.path = time.monotonic(), f"leg{self._leg}/turn{next(self._turns)}"
        if self._starts:
            await self._open_start()
            return True
        while self._steers:
            await self._on.run.emit(Told(text=self._steers.pop(0)))
        view = await self._look()
        self._on.doing("Choosing what to do")
        decision = await self._policy.choose(view)
        self._unusable = 0 if decision.calls else self._unusable + 1
        if self._unusable == _MOST_UNUSABLE_REPLIES:
            raise Stuck("The model's replies could not be used; try again, or use a stronger model.")
        await self._act(decision, view)
        recent = self._record.steps[self._first_step :][-_MOST_FAILURES_RUNNING:]
        if self._record.finished is None and sum(not step.ok for step in recent) == _MOST_FAILURES_RUNNING:
            raise Stuck(f"{len(recent)} steps in a row failed; reword the task, or use a stronger model.")
        return self._record.finished is None

    async def _open_start(self) -> None:
        is_blank = self._on.browser.current.url == "about:blank"
        call = Call("open" if is_blank else "new_tab", {"url": self._starts[0]})
        await self._step(call, Decision(by="code"), "act1", None)
        self._starts.pop(0)
        opened = self._record.steps[self._first_step :]
        if not self._starts and all(tab.url == "about:blank" for tab in self._on.browser.tabs):
            raise WebError(f"{opened[-1].text.rstrip('.')}, so there is nowhere to start.")
        if not self._starts and not any(step.ok or step.observed for step in opened):
            raise WebError(opened[-1].text)

    async def _look(self) -> View:
        sight = self._on.sight
        view = await sight.look()
        if news := sight.news():
            await self._on.run.emit(Noticed(observed=news))
            view = await sight.look()
        return view

    async def _act(self, decision: Decision, view: View) -> None:
        limit = self._on.run.budget.steps
        for number, call in enumerate(decision.calls, 1):
            result = await self._step(call, decision, f"act{number}", view if number == 1 else None)
            has_changed = any(each.kind in _CHANGES_THE_PAGE for each in result.observed)
            has_changed |= self._on.sight.url.partition("#")[0] != view.url.partition("#")[0]
            if not result.ok or has_changed or self._record.finished or self._steers or self.taken == limit:
                return
            decision = replace(decision, reason="")

    async def _step(self, call: Call, decision: Decision, name: str, view: View | None) -> ToolResult:
        on, move = self._on, self._move(call)
        self.moving = (move, decision.planned)
        on.doing(_wording(move))
        if view is not None and self._is_in_vain(move, view):
            text = f"{_wording(move)} has been tried twice on this same screen, so it was not done again."
            result = ToolResult(ok=False, text=f"{text} Try another way, or finish.")
        else:
            result = await self._registry.call(on.run, f"{on.path}/{name}", call)
        step = StepTaken(
            **dict(move),
            **dict(result),
            number=self.taken + 1,
            by=decision.by,
            planned=decision.planned,
            reason=decision.reason,
            seconds=round(time.monotonic() - self._began, 3),
        )
        self.moving, self._began = None, time.monotonic()
        await asyncio.shield(on.run.emit(step))
        return result

    def _move(self, call: Call) -> Move:
        refs = {name: call.arguments.get(name) for name in REF_ARGUMENTS}
        elements = {name: self._on.sight.element(ref) for name, ref in refs.items() if isinstance(ref, int)}
        landmarks = {name: Landmark.of(element) for name, element in elements.items() if element}
        return Move(action=call.tool, arguments=call.arguments, landmarks=landmarks, url=self._on.sight.url)

    def _is_in_vain(self, move: Move, view: View) -> bool:
        """The same action on the same screen leads where it led before. Refs change when a page reloads."""
        if move.action == "done":
            return False
        arguments = {name: value for name, value in move.arguments.items() if name not in move.landmarks}
        targets = [self._on.sight.element(move.arguments[name]) for name in move.landmarks]
        places = [(each.name, each.box) for each in targets if each]
        screen = (re.sub(r"\[\d+ ", "[", view.text), view.above, view.dialog)
        key = repr(
            (move.url.partition("?")[0], move.action, arguments, places, screen, len(self._record.told))
        )
        self._tried[key] += 1
        return self._tried[key] > _MOST_REPEATS


def _wording(move: Move) -> str:
    """What is being done, without any text that is typed."""
    action = move.action.replace("_", " ").capitalize()
    target = move.landmarks.get("ref")
    return f"{action}: “{target.name[:60]}”" if target and target.name else action
