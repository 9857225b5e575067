"""The tools that a task has beside the browser's own. A docstring is what a model is told."""

import asyncio
from collections.abc import Awaitable, Callable

from deepthink.agent.browsing.task.errand import Errand
from deepthink.agent.browsing.task.events import Asked, Noticed, Told
from deepthink.agent.browsing.task.verdict import verdict
from deepthink.engine.errors import SearchDown, ToolError
from deepthink.engine.registry import Tool, ToolResult
from deepthink.engine.runs.requests import Consent, Request
from deepthink.engine.text import one_line, printable

_MOST_RESULTS = 6
_POLL_SECONDS = 0.1


class TaskTools:
    def __init__(self, errand: Errand, consent: Consent, steers: list[str]) -> None:
        # For the model's next turn.
        self.picture: bytes | None = None
        self._on = errand
        self._consent = consent
        self._steers = steers
        self._was_doubted = False

    def tools(self) -> list[Tool]:
        functions: list[Callable[..., Awaitable[ToolResult]]] = [
            self.search_web,
            self.screenshot,
            self.ask,
            self.done,
        ]
        return [Tool(function, "read") for function in functions]

    async def search_web(self, text: str) -> ToolResult:
        on, text = self._on, one_line(text)
        if not text:
            raise ToolError("A search needs some words.")
        request = Request(
            kind="visit", action=f"Search the web for “{text}”", origin="web search", target=text
        )
        if on.browser.private and not await self._consent(request):
            raise ToolError("The user did not approve this search.")
        try:
            results = await on.territory.search.search(text, language=on.language)
        except SearchDown as error:
            raise ToolError(str(error)) from None
        admitted = [each for each in results if on.territory.admits(each.url)][:_MOST_RESULTS]
        lines = [
            f"{one_line(each.title)[:80]} | {each.url} | {one_line(each.snippet)[:120]}" for each in admitted
        ]
        heading = f"Searched the web for “{text}”: {len(lines) or 'no'} results."
        return ToolResult(ok=bool(lines), text="\n".join([heading, *lines]))

    async def screenshot(self) -> ToolResult:
        """see the screen, with refs marked"""
        self.picture = await self._on.browser.current.marked()
        if self.picture is None:
            raise ToolError("The page cannot be pictured now.")
        return ToolResult(ok=True, text="Took a screenshot.")

    async def ask(self, text: str) -> ToolResult:
        """the user, for what only they know, or to get past a sign-in or CAPTCHA"""
        on, question = self._on, one_line(text)[:500]
        if not on.attended:
            raise ToolError(
                f"No one is there to answer “{question}”. Go on without it, or finish and say why."
            )
        await on.run.emit(Asked(question=question))
        on.doing("Waiting for your answer")
        while not self._steers:  # noqa: ASYNC110 - the queue is a plain list, shared with exploring
            await asyncio.sleep(_POLL_SECONDS)
        await on.run.emit(Told(text=self._steers.pop(0)))
        return ToolResult(ok=True, text=f"Asked “{question}”")

    async def done(self, answer: str, achieved: bool = True) -> ToolResult:
        """it is checked against what was observed"""
        on = self._on
        if news := on.sight.news():
            await on.run.emit(Noticed(observed=news))
        on.doing("Checking the result")
        finished = await verdict(on, printable(answer).strip(), achieved)
        # A model that picks its own actions gets one chance to mend what is missing.
        may_mend = on.record.options.policy == "open" and not (on.record.began and on.record.began.plan)
        has_room = on.run.budget.steps is None or len(on.record.steps) + 2 < on.run.budget.steps
        if achieved and finished.doubt and may_mend and has_room and not self._was_doubted:
            self._was_doubted = True
            return ToolResult(ok=False, text=f"Not confirmed: {finished.doubt} Mend that, or say done again.")
        await on.run.emit(finished)
        return ToolResult(ok=True, text="Finished." if finished.confirmed else "Finished, not confirmed.")
