"""The plans of a search: the model proposes and scores steps, and code tries those that only read."""

import json
from typing import Annotated, Any

from pydantic import BaseModel, Field, WithJsonSchema

from deepthink.agent.acting.searching import Node
from deepthink.agent.acting.work import Work
from deepthink.agent.tools.toolbox import Toolbox
from deepthink.engine.errors import ReplyError, ToolError
from deepthink.engine.models.structured import Shape, json_values
from deepthink.engine.prompts import prompt
from deepthink.engine.reasoning.several import together
from deepthink.engine.reasoning.transcript import abridged
from deepthink.engine.registry import Call, Tool
from deepthink.engine.text import one_line, shorten

_TOOLS = {True: 5, False: 12}
_RESULT_CHARACTERS = 600
_REPLY_TOKENS = 1000
_NOT_TRIED = "not tried, since it has effects or needs approval"


class Proposal(BaseModel):
    tool: str
    # Asked for as text, since a strict schema cannot hold any keys at all.
    arguments: Annotated[str | dict[str, Any], WithJsonSchema({"type": "string"})]
    why: str = ""


class Proposals(BaseModel):
    steps: list[Proposal]


class Promise(BaseModel):
    score: Annotated[float, Field(ge=0, le=10)]
    complete: bool


class Routes:
    def __init__(self, work: Work, task: str, width: int) -> None:
        self._work = work
        self._bench = work.toolbox.bench
        self._task = task
        self._width = width
        self._tools: list[Tool] = []

    async def expand(self, node: Node) -> list[Node]:
        if not self._tools:
            ranked = await self._work.setting.finder.ranked(self._task, self._work.usable())
            self._tools = [tool for tool, _ in ranked[: _TOOLS[self._bench.model.is_small]]]
        reply = await self._decide(node, "routes", Proposals, tools=self._tools, width=self._width)
        calls: dict[str, tuple[Call, str]] = {}
        for each in reply.steps if reply else ():
            call = Call(each.tool, _as_object(each.arguments))
            calls.setdefault(
                f"{call.tool}({json.dumps(call.arguments, ensure_ascii=False)})", (call, each.why)
            )
        proposed = enumerate(list(calls.items())[: self._width], 1)
        longer = await together(self._longer(node, number, line, *rest) for number, (line, rest) in proposed)
        return [each for each in longer if each]

    def report(self, found: list[Node]) -> str:
        best, *others = found
        state = "complete" if best.is_complete else "needs more steps"
        lines = [f"The best plan (score {best.score * 10:g} of 10, {state}):", _numbered(best)]
        lines += [
            f"Passed over (score {each.score * 10:g}): {shorten(one_line(_numbered(each)), 200)}"
            for each in others[:3]
        ]
        return "\n".join(lines)

    async def _longer(self, node: Node, number: int, line: str, call: Call, why: str) -> Node | None:
        longer = Node(place=(*node.place, number))
        try:
            outcome = await self._tried(call, f"{self._path(longer)}/tried")
        except ToolError:
            return None
        longer.steps = (*node.steps, f"{line}: {one_line(why)} [{outcome}]")
        if promise := await self._decide(longer, "promise", Promise):
            longer.score, longer.is_complete = promise.score / 10, promise.complete
        return longer

    async def _tried(self, call: Call, path: str) -> str:
        """A step that cannot be called at all raises. Only what reads, unasked, is ever tried."""
        tool = Toolbox(self._bench, self._work.usable()).named(call.tool)
        arguments = tool.checked(call.arguments)
        if tool.effect != "read" or (tool.asks and await tool.asks(**arguments)):
            return _NOT_TRIED
        result = await Toolbox(self._bench, [tool]).call(self._bench.run, path, call)
        return f"{'gave' if result.ok else 'failed'}: {abridged(result.text, _RESULT_CHARACTERS)}"

    async def _decide(self, node: Node, name: str, shape: type[Shape], **values: object) -> Shape | None:
        bench, asking = self._bench, prompt(f"agent/{name}", task=self._task, plan=_numbered(node), **values)
        try:
            return await bench.model.decide(
                bench.run, f"{self._path(node)}/{name}", asking, shape, max_tokens=_REPLY_TOKENS
            )
        except ReplyError:
            return None

    def _path(self, node: Node) -> str:
        return f"{self._bench.path}/plan{'.'.join(map(str, node.place))}"


def _as_object(arguments: str | dict[str, Any]) -> dict[str, Any]:
    values = json_values(arguments, "{") if isinstance(arguments, str) else [arguments]
    return next((each for each in values if isinstance(each, dict)), {})


def _numbered(node: Node) -> str:
    return "\n".join(f"{number}. {step}" for number, step in enumerate(node.steps, 1))
