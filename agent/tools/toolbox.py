"""The one toolbox: every family's tools and the outside ones, less those that are turned off."""

import asyncio
import re
from collections.abc import Iterable
from difflib import get_close_matches
from importlib import import_module
from tempfile import TemporaryDirectory
from typing import Any, Self

from pydantic import BaseModel

from deepthink.agent.tools.bench import Bench, route_of
from deepthink.agent.tools.families import FAMILIES
from deepthink.agent.tools.outside.plugins import plugin_names, plugin_tools
from deepthink.agent.tools.outside.servers import server_tools
from deepthink.agent.tools.reach import note_private
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import (
    BudgetSpent,
    DeepthinkError,
    ModelError,
    NeedsApproval,
    NotRecorded,
    Stopped,
    ToolError,
)
from deepthink.engine.registry import Call, Registry, Tool, ToolResult
from deepthink.engine.runs.budget import Budget
from deepthink.engine.runs.run import Effect, Run
from deepthink.engine.text import one_line, shorten, storable

# The family of the agent's own controls, such as its to-do list.
AGENT = "agent"

_ENDS_THE_RUN = (BudgetSpent, NeedsApproval, NotRecorded, Stopped)
_LONGEST_SUMMARY = 70
_LONGEST_RESULT = 200_000


class Listed(BaseModel):
    """`model` is the one that Settings route it to."""

    name: str
    family: str
    effect: Effect
    summary: str
    off: bool
    model: str | None


class Toolbox(Registry):
    """`problems` tells of the servers and plugins that gave no tools. Close its bench when the run ends."""

    def __init__(self, bench: Bench, tools: Iterable[Tool] = ()) -> None:
        super().__init__((), bench.consent)
        self.bench = bench
        self.off: dict[str, Tool] = {}
        self.problems: list[str] = []
        self.add(tools)

    @classmethod
    async def of(cls, bench: Bench) -> Self:
        toolbox = bench.shared(Toolbox, lambda: cls(bench))
        await asyncio.to_thread(lambda: [import_module(f"{__package__}.{name}") for name in FAMILIES])
        for name, family in FAMILIES.items():
            if bench.workspace or not family.needs_workspace:
                tools = import_module(f"{__package__}.{name}").tools
                toolbox.add(await asyncio.to_thread(tools, bench), name)
        toolbox.add(await asyncio.to_thread(plugin_tools, bench, toolbox.problems))
        toolbox.add(await server_tools(bench, toolbox.problems))
        return toolbox

    def add(self, tools: Iterable[Tool], family: str = "") -> None:
        off = self.bench.engine.settings.tools.off
        for tool in tools:
            tool.family = family or tool.family
            if tool.name in self.tools or tool.name in self.off:
                self.problems.append(f"“{tool.name}” of {tool.family} is left out, since its name is taken.")
            else:
                (self.off if tool.name in off or tool.family in off else self.tools)[tool.name] = tool

    def listing(self) -> list[Listed]:
        return [
            Listed(
                name=tool.name,
                family=tool.family,
                effect=tool.effect,
                summary=summary_of(tool),
                off=tool.name in self.off,
                model=route_of(self.bench.engine, tool.name, tool.family),
            )
            for tool in (*self.tools.values(), *self.off.values())
        ]

    def named(self, name: str) -> Tool:
        if name in self.off:
            raise ToolError(f"The tool “{name}” is turned off in Settings.")
        if name not in self.tools:
            near = get_close_matches(name, self.tools, 3, 0.5)
            hint = f"the nearest are {', '.join(near)}" if near else "search for one"
            if self.bench.workspace is None:
                hint += ". Tools for files and commands need a granted folder"
            raise ToolError(f"There is no tool “{shorten(one_line(name), 80)}”; {hint}.")
        return self.tools[name]

    async def call(self, run: Run, path: str, call: Call) -> ToolResult:
        try:
            return await super().call(run, path, call)
        except (*_ENDS_THE_RUN, ModelError):
            raise
        except DeepthinkError as error:
            return ToolResult(ok=False, text=str(error))

    async def _do(self, tool: Tool, arguments: dict[str, Any]) -> ToolResult:
        """A page that is gone or a file that cannot be read is the model's to deal with."""
        family = FAMILIES.get(tool.family)
        # Nothing says what an outside tool reads.
        if (family.private or tool.name in family.private_tools) if family else tool.family != AGENT:
            await note_private(self.bench.run)
        try:
            result = await super()._do(tool, arguments)
        except _ENDS_THE_RUN:
            raise
        except DeepthinkError as error:
            if tool.family == AGENT and isinstance(error, ModelError):
                raise
            result = ToolResult(ok=False, text=str(error))
        return result.model_copy(update={"text": storable(shorten(result.text, _LONGEST_RESULT))})

    def _checked(self, call: Call) -> tuple[Tool, dict[str, Any]]:
        tool = self.named(call.tool)
        try:
            tool.check_names(call.arguments)
            return tool, tool.checked(call.arguments)
        except ToolError as error:
            raise ToolError(f"{error} It takes: {', '.join(tool.parameters) or 'no arguments'}.") from None


def summary_of(tool: Tool) -> str:
    """The first sentence of its description."""
    return shorten(re.split(r"(?<=[.!?]) ", tool.description, maxsplit=1)[0].rstrip("."), _LONGEST_SUMMARY)


async def for_looking(engine: Deepthink) -> Toolbox:
    """Every tool that a run could have. Its own run is never stored, so nothing can be called."""
    from deepthink.agent.acting.controls import every_control
    from deepthink.agent.workspace.workspace import Workspace

    with TemporaryDirectory() as empty:
        workspace = await asyncio.to_thread(Workspace, [empty], engine.home)
        bench = Bench(engine, engine.runs.new(Budget()), workspace)
        try:
            toolbox = await Toolbox.of(bench)
        finally:
            await bench.close()
    toolbox.add(every_control(), AGENT)
    settings, listing = engine.settings.tools, toolbox.listing()
    known = {
        *FAMILIES,
        *settings.servers,
        *plugin_names(),
        *(name for each in listing for name in (each.name, each.family)),
    }
    if unknown := sorted({*settings.off, *settings.models} - known):
        toolbox.problems.append(f"Settings name tools that are not here: {', '.join(unknown)}.")
    return toolbox


async def catalog(engine: Deepthink) -> list[Listed]:
    return (await for_looking(engine)).listing()
