"""Which tools a caller has, which of them it is shown, and how it finds the others."""

import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from deepthink.agent.mcp.setup import Setup
from deepthink.agent.tools.finding import Finder, index_of, specification
from deepthink.agent.tools.toolbox import AGENT, Toolbox
from deepthink.engine.errors import ToolError
from deepthink.engine.registry import Tool, ToolResult

TOOL_CALL = "tool_call"

_FINDING = ("tool_search", TOOL_CALL)
_CORE = ("deepthink_reason", "think", "research", "journal", "read_file", "write_file", *_FINDING)
# A build runs its project's tests.
_RUNNING_COMMANDS = ("commands", "building")
_MOST_NAMED = 80


def _decoded(given: object) -> object:
    """Models often write an object inside a call as text."""
    if isinstance(given, str):
        with suppress(ValueError, RecursionError):
            return json.loads(given or "{}")
    return {} if given is None else given


def as_result(data: dict[str, Any], *, ok: bool = True) -> ToolResult:
    return ToolResult(ok=ok, text=json.dumps(data, ensure_ascii=False))


Arguments = Annotated[dict[str, Any], BeforeValidator(_decoded)]


class Menu:
    """It takes out of the toolbox what the user has not turned on for callers."""

    def __init__(
        self, toolbox: Toolbox, setup: Setup, call: Callable[[str, dict[str, Any]], Awaitable[ToolResult]]
    ) -> None:
        self._toolbox = toolbox
        self._call = call
        self._finder = Finder(toolbox.bench.engine, toolbox.bench.report)
        flags = {} if setup.commands else dict.fromkeys(_RUNNING_COMMANDS, "--commands")
        flags |= {} if setup.desktop else {"desktop": "--desktop"}
        self._withheld = {
            name: flags[each.family] for name, each in toolbox.tools.items() if each.family in flags
        }
        for name in self._withheld:
            del toolbox.tools[name]
        search = Tool(self.tool_search, "read")
        toolbox.add([search, Tool(self.tool_call, "external")], AGENT)
        others = [name for name in toolbox.tools if name not in _CORE]
        search.description += f" There are: {', '.join(others[:_MOST_NAMED])}."

    def listed(self, *, is_full: bool) -> list[Tool]:
        tools = self._toolbox.tools
        return list(tools.values()) if is_full else [tools[name] for name in _CORE if name in tools]

    def named(self, name: str) -> Tool:
        if flag := self._withheld.get(name):
            raise ToolError(
                f"“{name}” is off here; only the user can turn it on, with `deepthink mcp {flag}`."
            )
        return self._toolbox.named(name)

    async def tool_search(self, query: str = "", limit: Annotated[int, Field(ge=1, le=20)] = 5) -> ToolResult:
        """Find more of Deepthink's tools, with their parameters. Give their names, or say what you need to
        do. With no query: a line on each.
        """
        tools = [each for each in self._toolbox.tools.values() if each.name not in _FINDING]
        if not query.strip():
            return ToolResult(ok=True, text=index_of(tools))
        return as_result({"tools": [*map(specification, await self._finder.search(query, tools, limit))]})

    async def tool_call(self, name: str, arguments: Arguments = {}) -> ToolResult:  # noqa: B006
        """Call a tool that tool_search found, by its name and with its arguments."""
        return await self._call(name, arguments)
