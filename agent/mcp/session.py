"""One caller's calls as one run, so that its browser, approvals and private reading last between them."""

import asyncio
import json
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, Self

from deepthink.agent.acting.acting import bench_for
from deepthink.agent.acting.grant import Grant
from deepthink.agent.mcp import KIND, caller
from deepthink.agent.mcp.consent import Waiting, consent_for
from deepthink.agent.mcp.jobs import Jobs
from deepthink.agent.mcp.menu import TOOL_CALL, Menu
from deepthink.agent.mcp.sampling import HostModel
from deepthink.agent.mcp.setup import Setup
from deepthink.agent.mcp.tools import own_tools
from deepthink.agent.mcp.views import WithModel
from deepthink.agent.tools.reach import is_private, note_private
from deepthink.agent.tools.toolbox import AGENT, Toolbox
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import DeepthinkError, Stopped, StorageError
from deepthink.engine.reasoning.events import Stage
from deepthink.engine.registry import Call, Tool, ToolResult
from deepthink.engine.runs.budget import Budget
from deepthink.engine.runs.run import EVERY_EFFECT
from deepthink.engine.text import shorten, storable

_LONGEST_TOLD = 2000
# Their text is JSON. Another tool's may only look like it, as a file's does.
_STRUCTURED = (AGENT, "think")


@dataclass(frozen=True)
class Outcome:
    """`data` is the same as `text`, for a program."""

    ok: bool
    text: str
    data: dict[str, Any] | None = None


@dataclass(frozen=True)
class Past:
    """What a caller's earlier runs leave to its next."""

    is_private: bool = False
    calls: int = 0


class Session:
    """Its run is stored at its first use, so a host that only lists the tools leaves none."""

    def __init__(self, engine: Deepthink, setup: Setup, toolbox: Toolbox, title: str, past: Past) -> None:
        self.engine = engine
        self.run = toolbox.bench.run
        self.past = past
        self.jobs = Jobs(engine, toolbox.bench)
        toolbox.add(own_tools(toolbox, self.jobs), AGENT)
        self.menu = Menu(toolbox, setup, self._call)
        self._toolbox = toolbox
        self._title = title
        self._numbers = count(1)
        self._calls: set[asyncio.Future[None]] = set()
        self._waiting_at: dict[str, str] = {}
        self._stored = asyncio.Event()
        self._holding: asyncio.Task[None] | None = None
        self._is_closing = False
        self._is_over = False

    @classmethod
    async def of(cls, engine: Deepthink, setup: Setup, title: str, past: Past) -> Self:
        calls = None if setup.max_calls is None else max(0, setup.max_calls - past.calls)
        run = engine.runs.new(Budget(calls=calls), effects=EVERY_EFFECT)
        grant = Grant.checked(
            folders=setup.folders, network=setup.network, approve=setup.approve, allow=setup.allow
        )
        used = engine if setup.sampling is None else WithModel(engine, HostModel(engine, setup.sampling))
        bench = await bench_for(used, run, grant, report=caller.report)
        bench.consent = consent_for(engine.approvals, run, setup.approve)
        return cls(engine, setup, await Toolbox.of(bench), title, past)

    @property
    def is_over(self) -> bool:
        """As after `runs stop`, or the desktop's stop key."""
        return self._is_over or self._is_closing

    @property
    def is_busy(self) -> bool:
        return bool(self._calls or self.jobs.going)

    async def call(self, name: str, arguments: dict[str, Any]) -> Outcome:
        """A refusal or a failure is an outcome too."""
        self._calls.add(ended := asyncio.get_running_loop().create_future())
        try:
            await self.begin()
            result = await self.run.unless_stopped(self._call(name, arguments))
        except Waiting as waiting:
            data = {"run": self.run.id, "status": "needs_approval", "approval": waiting.approval.model_dump()}
            return Outcome(False, str(waiting), data | {"error": str(waiting)})
        except Stopped:
            return Outcome(False, "The user stopped this; do not try it again unless they ask.")
        except DeepthinkError as error:
            return Outcome(False, str(error))
        finally:
            self._calls.remove(ended)
            ended.set_result(None)
        used = self._toolbox.tools.get(str(arguments.get("name")) if name == TOOL_CALL else name)
        return Outcome(result.ok, result.text, _data_in(result.text, used))

    async def begin(self) -> None:
        self._holding = self._holding or asyncio.create_task(self._hold())
        await self._stored.wait()
        if self._holding.done():
            self._holding.result()

    async def close(self) -> None:
        """Its calls and jobs stop, and the jobs can be resumed."""
        self._is_closing = not self._is_over
        self.run.stop()
        if self._holding is None:
            await self._toolbox.bench.close()
            return
        with suppress(DeepthinkError):
            await asyncio.shield(self._holding)

    async def _call(self, name: str, arguments: dict[str, Any]) -> ToolResult:
        tool = self.menu.named(name)
        if name == TOOL_CALL:
            # What passes the gate, and is recorded, is the call inside it.
            tool.check_names(arguments)
            return await tool.function(**tool.checked(arguments))
        written = storable(json.dumps(arguments, ensure_ascii=False, sort_keys=True))
        path = self._waiting_at.pop(name + written, None) or f"call{next(self._numbers)}"
        stage = Stage(path=path, kind="tool", title=name, text=shorten(written, _LONGEST_TOLD))
        await self.run.emit(stage)
        try:
            result = await self._toolbox.call(self.run, path, Call(name, arguments))
        except Waiting:
            # Such a tool has kept, under its path, how far it came.
            if tool.resumes:
                self._waiting_at[name + written] = path
            raise
        told = {"ok": result.ok, "output": shorten(result.text, _LONGEST_TOLD)}
        await self.run.emit(stage.model_copy(update=told))
        return result

    async def _hold(self) -> None:
        runs, run = self.engine.runs, self.run
        try:
            async with runs.owned(run, KIND, self._title):
                try:
                    await self._prepare()
                    self._stored.set()
                    with suppress(Stopped):
                        await run.unless_stopped(asyncio.Event().wait())
                    if not self._is_closing:
                        await run.set_status("stopped")
                finally:
                    await self._clear_up()
            await run.settle()
        finally:
            self._is_over = True
            self._stored.set()

    async def _prepare(self) -> None:
        if self.past.is_private:
            await note_private(self.run)
        for problem in self._toolbox.problems:
            await self.run.notice(problem)
        await self._withdraw_orphans()

    async def _withdraw_orphans(self) -> None:
        """No call can follow the answer to a session that was killed, and its question blocks the desktop."""
        runs, approvals = self.engine.runs, self.engine.approvals
        for id in {each.run for each in await approvals.pending()}:
            if (await runs.find(id)).kind == KIND and not await runs.is_owned(id):
                await approvals.withdraw(id)

    async def _clear_up(self) -> None:
        self._is_over = True
        # The second stop also ends a job's writing up with the model.
        self.run.stop()
        self.run.stop()
        # If preparing failed, calls still wait for it.
        self._stored.set()
        if ending := [*self._calls, *(job.task for job in self.jobs.going.values())]:
            await asyncio.wait(ending)
        await self._toolbox.bench.close()
        self.past = replace(self.past, is_private=True, calls=self.past.calls + self.run.usage.calls)
        with suppress(StorageError):
            self.past = replace(self.past, is_private=await is_private(self.run))
            await self.engine.approvals.withdraw(self.run.id)


def _data_in(text: str, tool: Tool | None) -> dict[str, Any] | None:
    if tool and tool.family in _STRUCTURED and text.startswith("{"):
        with suppress(ValueError):
            return dict(json.loads(text))
    return None
