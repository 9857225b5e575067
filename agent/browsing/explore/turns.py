"""An explorer's turn in the agent loop: choose, act, record."""

import asyncio
import itertools
import re
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from deepthink.agent.browsing.connection import Outage
from deepthink.agent.browsing.explore import temper
from deepthink.agent.browsing.explore.actions import Actions
from deepthink.agent.browsing.explore.events import Remarked, Steered, StepTaken, Toured
from deepthink.agent.browsing.explore.expedition import Expedition
from deepthink.agent.browsing.explore.focus import Focus
from deepthink.agent.browsing.explore.leads import page_key
from deepthink.agent.browsing.explore.policies import Guided, Open
from deepthink.agent.browsing.explore.record import SHORT_RUN
from deepthink.agent.browsing.territory import is_address
from deepthink.engine.errors import InputError, ModelUnreachable, SearchDown, WebError
from deepthink.engine.evidence.ranking import Query
from deepthink.engine.registry import Call, ToolResult
from deepthink.engine.web.folders import site_name

_SHORT_PATIENCE_SECONDS = 20
# What is said as the wait begins, and as it is given up.
_OUTAGES: dict[Outage, tuple[str, str]] = {
    "lost": (
        "The network is gone, so I am waiting for it.",
        "The network did not come back; check your connection and explore again.",
    ),
    "portal": (
        "The network asks for a sign-in, so I am waiting for it. Sign in with your own browser.",
        "The network asks for a sign-in; sign in with your own browser and explore again.",
    ),
}


class Exploring:
    def __init__(
        self,
        expedition: Expedition,
        start: str | None,
        steers: list[str],
        on_focus: Callable[[], Awaitable[None]],
    ) -> None:
        """`steers` is a queue that the front end adds to."""
        self._steers = steers
        self._on = expedition
        self._record = expedition.record
        self._budget = expedition.run.budget
        self._start = start
        self._on_focus = on_focus
        self._focus = Focus(expedition, expedition.record.topic)
        self._actions = Actions(expedition)
        self._turns = itertools.count(1)
        self._has_begun = False
        # Pages read before a resume, whose links are not known again until they are opened.
        self._read_earlier: list[str] = []
        self._host, self._steps_on_host = "", 0
        self._registry = self._actions.registry()
        self._guided = Guided(expedition)
        is_open = self._record.began and self._record.began.policy == "open"
        self._open = Open(expedition, self._registry) if is_open else None

    @property
    def taken(self) -> int:
        return len(self._record.steps)

    async def turn(self) -> bool:
        try:
            await self._turn()
        except _NowhereLeft:
            await self._remark("There was nothing left to read, so I finished early.")
            return False
        return True

    async def _turn(self) -> None:
        began, self._on.path = time.monotonic(), f"leg{self._record.leg}/turn{next(self._turns)}"
        self._actions.unreachable = self._actions.untrusted = False
        try:
            call, result = await (self._step() if self._has_begun else self._first_step())
            self._has_begun = True
        except ModelUnreachable:
            if self._on.model.is_local or not await self._network_came_back():
                raise
            return
        await self._on.run.emit(
            StepTaken(
                number=len(self._record.steps) + 1,
                action=call.tool,
                arguments=call.arguments,
                ok=result.ok,
                text=result.text,
                mood=temper.mood_after(self._record, result.ok),
                seconds=round(time.monotonic() - began, 3),
            )
        )
        await self._mind_the_network()

    async def _mind_the_network(self) -> None:
        """Leads that were spent on a lost network, or on a captive portal, are tried again."""
        actions, leads = self._actions, self._on.leads
        # A lost network can also look like slow or broken pages, one after another.
        failed = [step for step in self._record.steps[-2:] if not step.ok]
        diverted = list(actions.diverted)
        if is_funnelled := len(diverted) == 2 and diverted[0][1] == diverted[1][1]:
            actions.diverted.popleft()
        if (actions.unreachable or len(failed) == 2 or is_funnelled) and await self._network_came_back():
            for step in failed:
                leads.failures.pop(page_key(step.arguments.get("url", "")), None)
            for lead, _ in diverted:
                leads.restore(lead)
            actions.diverted.clear()

    async def _look_back(self) -> None:
        """A resumed run knows what it has read and what it was told. It finds its leads again by browsing."""
        territory, record = self._on.territory, self._record
        if record.toured:
            self._start = territory.enter_manual()
        for text in record.steers:
            if is_address(text):
                with suppress(InputError):
                    await territory.enter(text)
            else:
                self._focus.heed(text)
        for page in record.pages:
            self._on.leads.visit(page.url)
        start = page_key(self._start or "")
        self._read_earlier = [page.url for page in record.pages if page_key(page.url) != start]

    async def _first_step(self) -> tuple[Call, ToolResult]:
        await self._look_back()
        if self._start is None and (steered := await self._reflect()):
            self._start = steered.arguments["url"]
        if self._start is None:
            try:
                words = self._on.query.text
                return Call("search_web", {"text": words}), await self._actions.search(words)
            except SearchDown as error:
                await self._on.run.notice(f"{error} I am touring Deepthink's own manual instead.")
                await self._on.run.emit(Toured())
                self._start = self._on.territory.enter_manual()
                self._focus = Focus(self._on, topic=None)
                self._on.query = Query("")
        call = Call("open", {"url": self._start})
        result = await self._registry.call(self._on.run, f"{self._on.path}/act", call)
        if not result.ok:
            result = await self._registry.call(self._on.run, f"{self._on.path}/again", call)
        if not result.ok:
            raise WebError(f"{result.text.rstrip('.')}, so there is nowhere to start; give another address.")
        return call, result

    async def _step(self) -> tuple[Call, ToolResult]:
        self._on.came_from = None
        await self._on.observe()
        call = await self._reflect() or await self._choose(await self._nudge())
        return call, await self._registry.call(self._on.run, f"{self._on.path}/act", call)

    async def _reflect(self) -> Call | None:
        """Take in the user's steering, and rewrite the focus when it is due. An address is opened."""
        while self._steers:
            text = self._steers[0]
            if is_address(text):
                self._steers.pop(0)
                text = re.sub(r"//[^/?#]*@", "//", text, count=1)
                await self._on.run.emit(Steered(text=text))
                with suppress(InputError):
                    text = await self._on.territory.enter(text)
                return Call("open", {"url": text, "new_tab": True})
            await self._focus.steer(text)
            self._steers.pop(0)
        if self._focus.is_due:
            await self._focus.rewrite()
            await self._on_focus()
        return None

    async def _choose(self, nudge: str | None) -> Call:
        if self._open is not None:
            reason = temper.rut(self._record)
            call = None if reason else await self._open.choose(nudge)
            if call and not temper.repeats(call, self._record.steps):
                return call
            reason = reason or ("the model was repeating itself" if call else "its reply could not be used")
            await self._remark(f"Code chose the next step, because {reason}.")
        if call := await self._guided.choose(nudge):
            return call
        while self._read_earlier:
            if self._on.territory.admits(url := self._read_earlier.pop()):
                return Call("open", {"url": url})
        raise _NowhereLeft

    async def _nudge(self) -> str | None:
        """From the 8th step on one host, until a page is opened somewhere else or, failing that, at all."""
        host, last = site_name(self._on.browser.current.url), self._record.steps[-1]
        was_nudged = self._steps_on_host >= temper.STEPS_ON_ONE_HOST
        if host != self._host or (was_nudged and last.action == "open"):
            self._host, self._steps_on_host = host, 0
        self._steps_on_host += 1
        if self._steps_on_host < temper.STEPS_ON_ONE_HOST:
            return None
        nudge = f"{temper.STEPS_ON_ONE_HOST} steps on {host}: time to look for new ground."
        if self._steps_on_host == temper.STEPS_ON_ONE_HOST:
            await self._remark(nudge)
        return nudge

    async def _network_came_back(self) -> bool:
        """If the network is lost, wait for it: a long run for as long as it takes."""
        read = [page.url for page in self._record.pages]
        look = partial(self._on.territory.outage, read, untrusted=self._actions.untrusted)
        if not (outage := await look()):
            return False
        await self._remark(_OUTAGES[outage][0])
        self._on.doing("Waiting for the network")
        is_long = self._budget.steps is None or self._budget.steps > SHORT_RUN
        waited, pause = 0.0, 1.0
        while outage := await look():
            if not is_long and waited >= _SHORT_PATIENCE_SECONDS:
                raise WebError(_OUTAGES[outage][1])
            await asyncio.sleep(pause)
            waited, pause = waited + pause, min(30, pause * 1.5)
        self._on.territory.forget_robots()
        await self._remark("The network is back.")
        return True

    async def _remark(self, text: str) -> None:
        await self._on.run.emit(Remarked(text=text))


class _NowhereLeft(Exception):
    """Every lead has been followed or dropped."""
