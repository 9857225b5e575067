"""A tournament's two moves on a caller's own candidates, and the profiles of deep searches."""

import asyncio
from typing import Any, Literal

from deepthink.agent.mcp.menu import as_result
from deepthink.agent.mcp.orders import Order, Search, given
from deepthink.agent.mcp.views import routed
from deepthink.agent.tools.toolbox import AGENT, Toolbox
from deepthink.engine.errors import ToolError
from deepthink.engine.reasoning.deep.profiles import Profiles
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.registry import ToolResult

Deep = Literal["tournament", "branches", "adaptive", "evolve"]


class Moves:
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
        arguments = {"task": task, "candidates": candidates, "opponents": opponents}
        return await self._go(
            Order("rank", arguments, given(rubric=rubric, tests=tests, both_orders=both_orders))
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
        arguments = {"task": task, "candidate": candidate, "critiques": critiques}
        return await self._go(Order("mutate", arguments, given(rubric=rubric, tests=tests)))

    async def profiles(
        self,
        operation: Literal["list", "show", "save", "delete"] = "list",
        name: str = "",
        strategy: Deep | None = None,
        search: Search | None = None,
    ) -> ToolResult:
        """List, show, save or delete the named sizes of a deep search. save: a new `name`, with `search`."""
        from deepthink.engine.reasoning.deep.describing import described, save_checked

        home = self._bench.engine.home
        profiles = Profiles(home)

        def work() -> dict[str, Any]:
            if operation == "list":
                return {"profiles": [*map(described, profiles.list())]}
            if operation == "show":
                return described(profiles.get(name))
            if operation == "delete":
                profiles.delete(name)
                return {"name": name, "deleted": True}
            options = ReasoningOptions.checked(**given(search, strategy=strategy))
            return described(save_checked(home, name, options))

        return as_result(await asyncio.to_thread(work))

    async def _go(self, order: Order) -> ToolResult:
        from deepthink.agent.mcp.results import brief

        bench = self._bench
        work = await order.work(routed(bench.engine, order.tool, AGENT), bench, bench.report)
        result = brief(await work.go())
        if not result["text"]:
            raise ToolError(result.get("error") or "It was stopped before there was a result.")
        return as_result(result)
