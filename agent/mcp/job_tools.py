"""The tools with which a caller plans, starts, follows and exports long jobs."""

import asyncio
import os
from typing import Annotated, Any

from pydantic import Field

from deepthink.agent.mcp.jobs import Jobs
from deepthink.agent.mcp.menu import Arguments, as_result
from deepthink.agent.mcp.orders import TOOL_OF, Calls, Dollars, Order, Search, Slow, Tokens, given
from deepthink.agent.mcp.views import routed
from deepthink.agent.tools.files import changes_of
from deepthink.agent.tools.toolbox import Toolbox
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import ToolError
from deepthink.engine.registry import ToolResult
from deepthink.engine.runs.requests import Request
from deepthink.engine.runs.runs import LIVE
from deepthink.engine.text import storable

Wait = Annotated[float, Field(ge=0, le=600, description="Seconds to wait for it to end.")]

_PART_CHARACTERS = 50_000


class JobTools:
    def __init__(self, toolbox: Toolbox, jobs: Jobs) -> None:
        self._toolbox = toolbox
        self._jobs = jobs

    async def job_plan(
        self,
        arguments: Arguments,
        tool: Slow = "deepthink_reason",
        search: Search | None = None,
        max_calls: Calls | None = None,
        max_cost: Dollars | None = None,
        max_total_tokens: Tokens | None = None,
    ) -> ToolResult:
        """Tell the model calls, rounds and cost of a job before it is started. It takes what job_start
        takes, and calls no model.
        """
        limits = {"max_calls": max_calls, "max_cost": max_cost, "max_total_tokens": max_total_tokens}
        estimate = await self._order(tool, arguments, search, **limits).estimate(self._engine_for(tool))
        if estimate is None:
            said = "Its calls depend on what it finds on the web; max_calls caps them."
            return as_result(
                {"calls": max_calls, "rounds": None, "cost": None, "exact": False, "summary": said}
            )
        told = {name: getattr(estimate, name) for name in ("calls", "rounds", "cost", "exact")}
        return as_result(told | {"summary": estimate.sentence})

    async def job_start(
        self,
        arguments: Arguments,
        tool: Slow = "deepthink_reason",
        search: Search | None = None,
        max_calls: Calls | None = None,
        max_cost: Dollars | None = None,
        max_total_tokens: Tokens | None = None,
    ) -> ToolResult:
        """Start a slow tool in the background, and get its `run` at once. `arguments` are that tool's own,
        such as {"prompt": "..."}. `search` sizes a deep search, as in {"profile": "quick"}.
        """
        limits = {"max_calls": max_calls, "max_cost": max_cost, "max_total_tokens": max_total_tokens}
        order = self._order(tool, arguments, search, **limits)
        return await self.job_status(await self._jobs.start(order, self._engine_for(tool)))

    async def asks_to_start(self, arguments: dict[str, Any], tool: Slow, **options: Any) -> Request | None:
        """Whatever the tool itself would ask."""
        order, asks = self._order(tool, arguments, **options), self._toolbox.named(tool).asks
        return await asks(**order.arguments) if asks else None

    async def job_status(self, run: str = "", wait: Wait = 0) -> ToolResult:
        """Tell how far a job is, and what it has used. With no `run`: list the latest jobs."""
        jobs = self._jobs
        if not run:
            return as_result({"jobs": [each.model_dump(mode="json") for each in await jobs.listed()]})
        return as_result(await jobs.status(await jobs.wait((await jobs.find(run)).run, wait)))

    async def job_result(self, run: str, wait: Wait = 0) -> ToolResult:
        """Get a job's answer, ranking or report. If it is still going, you get its status."""
        from deepthink.agent.mcp.results import result_of

        jobs = self._jobs
        status = await jobs.status(listing := await jobs.wait((await jobs.find(run)).run, wait))
        if listing.status in LIVE:
            return as_result(status | {"next": "There is no result yet; call again, with `wait`."})
        return as_result(status | await result_of(jobs.engine, listing), ok=listing.status != "failed")

    async def job_cancel(self, run: str) -> ToolResult:
        """Stop a job. A search keeps its best answer so far, and the job can be resumed."""
        await self._jobs.cancel(listing := await self._jobs.steerable(run))
        return await self.job_status(listing.run)

    async def job_resume(
        self,
        run: str,
        max_calls: Calls | None = None,
        max_cost: Dollars | None = None,
        max_total_tokens: Tokens | None = None,
        steps: Annotated[int, Field(ge=1, le=200, description="More actions in the browser.")] | None = None,
        change_model: bool = False,
    ) -> ToolResult:
        """Go on with a job that was stopped, cut short or needed approval. Its finished calls are not made
        again, and count against any new limits.
        """
        listing = await self._jobs.steerable(run)
        engine = self._engine_for(TOOL_OF[listing.kind])
        changes = given(
            max_calls=max_calls, max_cost=max_cost, max_total_tokens=max_total_tokens, steps=steps
        )
        return await self.job_status(
            await self._jobs.resume(listing, engine, changes, change_model=change_model)
        )

    async def job_export(
        self, run: str, file: str = "", part: Annotated[int, Field(ge=1)] = 1, folder: str = ""
    ) -> ToolResult:
        """Export a run as files: its result, candidates, comparisons, scores and usage. Alone it lists them.
        `file` gives one's text, in parts. `folder` writes them all to a new folder in the workspace.
        """
        from deepthink.agent.mcp.results import files

        texts = await files(self._jobs.engine, listing := await self._jobs.find(run))
        if file and folder:
            raise ToolError("Give either a `file` to read or a `folder` to write to.")
        if file:
            return _part_of(texts, file, part)
        written = {"folder": await self._write(texts, folder)} if folder else {}
        return as_result({"run": listing.run, "files": list(texts), **written})

    def _order(self, tool: Slow, arguments: dict[str, Any], search: Search | None, **limits: object) -> Order:
        (slow := self._toolbox.named(tool)).check_names(arguments)
        return Order(tool, slow.checked(arguments), given(search, **limits))

    def _engine_for(self, tool: Slow) -> Deepthink:
        """A tool that is turned off raises."""
        return routed(self._jobs.engine, tool, self._toolbox.named(tool).family)

    async def _write(self, texts: dict[str, str], folder: str) -> str:
        bench = self._toolbox.bench
        if bench.workspace is None or "write_file" not in self._toolbox.tools:
            raise ToolError("No folder is granted for writing; leave out `folder`, and ask for each `file`.")
        place = await asyncio.to_thread(bench.workspace.resolve, folder, True)
        if await asyncio.to_thread(os.path.lexists, place):
            raise ToolError(f"{place} is there already; name a new folder.")
        contents = {str(place / name): (None, storable(text).encode()) for name, text in texts.items()}
        await changes_of(bench, bench.workspace).write_all(contents)
        return str(place)


def _part_of(texts: dict[str, str], file: str, part: int) -> ToolResult:
    if file not in texts:
        raise ToolError(f"The run has no file “{file}”; leave out `file` to list them.")
    parts = max(1, -(-len(texts[file]) // _PART_CHARACTERS))
    if part > parts:
        raise ToolError(f"There is no part {part}; the file has {parts}.")
    text = texts[file][(part - 1) * _PART_CHARACTERS : part * _PART_CHARACTERS]
    return as_result({"file": file, "part": part, "parts": parts, "text": text})
