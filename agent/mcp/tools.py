"""The tools that only a caller from outside has: long jobs, a tournament's two moves, and profiles."""

import asyncio
import os
from dataclasses import asdict
from typing import Annotated, Any, Literal

from pydantic import Field

from deepthink.agent.mcp.jobs import Jobs
from deepthink.agent.mcp.menu import Arguments, as_result
from deepthink.agent.mcp.orders import TOOL_OF, Calls, Dollars, Order, Search, Slow, Tokens
from deepthink.agent.mcp.views import routed
from deepthink.agent.tools.files import changes_of
from deepthink.agent.tools.toolbox import AGENT, Toolbox
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import ToolError
from deepthink.engine.reasoning.deep.profiles import Profiles
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.registry import Tool, ToolResult
from deepthink.engine.runs.requests import Request
from deepthink.engine.runs.runs import LIVE
from deepthink.engine.text import storable

Wait = Annotated[float, Field(ge=0, le=600, description="Seconds to wait for it to end.")]
Deep = Literal["tournament", "branches", "adaptive", "evolve"]

_PART_CHARACTERS = 50_000
_PHRASES = {
    "job_plan": ("how many model calls will it take", "estimate the cost first"),
    "job_start": ("run a long job in the background", "deep search", "a tournament of answers"),
    "job_status": ("is the job finished", "progress of a background job", "list my jobs"),
    "job_result": ("get the answer of a finished job",),
    "job_cancel": ("stop a running job",),
    "job_resume": ("continue a stopped or interrupted job",),
    "job_export": ("save a run's candidates and comparisons as files",),
    "rank": ("which of these answers is best", "order candidates by pairwise comparison"),
    "mutate": ("improve an answer from feedback", "revise a draft"),
    "profiles": ("presets for a deep search", "saved settings of a tournament"),
}


def serving_tools(toolbox: Toolbox, jobs: Jobs) -> list[Tool]:
    long, moves = _JobTools(toolbox, jobs), _Moves(toolbox)
    tools = [
        Tool(long.job_plan, "read"),
        Tool(long.job_start, "external", asks=long.asks_to_start),
        Tool(long.job_status, "read"),
        Tool(long.job_result, "read"),
        Tool(long.job_cancel, "write"),
        Tool(long.job_resume, "external"),
        Tool(long.job_export, "write"),
        Tool(moves.rank, "read"),
        Tool(moves.mutate, "read"),
        Tool(moves.profiles, "write"),
    ]
    for tool in tools:
        tool.phrases = _PHRASES[tool.name]
    return tools


def _given(search: Search | None = None, **values: object) -> dict[str, Any]:
    values |= search.model_dump(exclude_unset=True) if search else {}
    return {name: value for name, value in values.items() if value is not None}


class _JobTools:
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
        changes = _given(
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
        return Order(tool, slow.checked(arguments), _given(search, **limits))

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


class _Moves:
    def __init__(self, toolbox: Toolbox) -> None:
        self._bench = toolbox.bench

    async def rank(
        self,
        task: str,
        candidates: tuple[str, ...],
        rubric: str | None = None,
        tests: str | None = None,
        opponents: int | None = None,
        both_orders: bool | None = None,
    ) -> ToolResult:
        """Rank your own answers to a task, by having them judged in pairs. They get the ids c1, c2 and so
        on, and each meets up to 4 `opponents`. Python `tests` settle what they can in the sandbox.
        """
        given = {"task": task, "candidates": candidates, "opponents": opponents}
        return await self._go(
            Order("rank", given, _given(rubric=rubric, tests=tests, both_orders=both_orders))
        )

    async def mutate(
        self,
        task: str,
        candidate: str,
        critiques: tuple[str, ...] = (),
        rubric: str | None = None,
        tests: str | None = None,
    ) -> ToolResult:
        """Rewrite your own answer to a task, from critiques and any Python `tests` that it fails."""
        given = {"task": task, "candidate": candidate, "critiques": critiques}
        return await self._go(Order("mutate", given, _given(rubric=rubric, tests=tests)))

    async def profiles(
        self,
        operation: Literal["list", "show", "save", "delete"] = "list",
        name: str = "",
        strategy: Deep | None = None,
        search: Search | None = None,
    ) -> ToolResult:
        """List, show, save or delete the named sizes of a deep search. save: a new `name`, with `search`."""
        from deepthink.engine.reasoning.deep.settling import settle

        home = self._bench.engine.home
        profiles = Profiles(home)

        def work() -> dict[str, Any]:
            if operation == "list":
                return {"profiles": [*map(asdict, profiles.list())]}
            if operation == "show":
                return asdict(profiles.get(name))
            if operation == "delete":
                profiles.delete(name)
                return {"name": name, "deleted": True}
            options = ReasoningOptions.checked(**_given(search, strategy=strategy))
            return asdict(profiles.save(name, settle(options, home, is_small=False)))

        return as_result(await asyncio.to_thread(work))

    async def _go(self, order: Order) -> ToolResult:
        from deepthink.agent.mcp.results import brief

        bench = self._bench
        work = await order.work(routed(bench.engine, order.tool, AGENT), bench, bench.report)
        result = brief(await work.go())
        if not result["text"]:
            raise ToolError(result.get("error") or "It was stopped before there was a result.")
        return as_result(result)
