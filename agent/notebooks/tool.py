"""The modes and notebooks as two tools. A mode's schema is sent only when it is asked for."""

import asyncio
import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field

from deepthink.engine.core import Deepthink
from deepthink.engine.errors import InputError, ToolError, WorkerError
from deepthink.engine.registry import Tool, ToolResult
from deepthink.engine.runs.run import Run
from deepthink.engine.text import shorten

if TYPE_CHECKING:
    from deepthink.agent.notebooks.events import Thought

# Some servers take no object with free keys, so JSON may also come as text.
Given = Annotated[dict[str, Any] | str | None, Field(description="The mode's input, as JSON.")]
Operation = Literal["new", "add", "revise", "branch", "switch", "summarise", "show", "search"]

_LONGEST = 24_000
_MOST_FOUND = 20
_PHRASES = (
    "Bayes' rule, posterior probability, Nash equilibrium, Markov chain",
    "check an argument or proof, solve constraints, optimise, causal graph, feedback loops",
)


def think_tools(engine: Deepthink, run: Run) -> list[Tool]:
    tools = _Tools(engine, run)
    return [
        Tool(tools.think, "read", phrases=_PHRASES),
        Tool(tools.notebook, "write", phrases=("keep, revise and branch thoughts", "reasoning session")),
    ]


class _Tools:
    def __init__(self, engine: Deepthink, run: Run) -> None:
        self._engine = engine
        self._run = run

    async def think(
        self, mode: str = "", input: Given = None, problem: str = "", merge: str = ""
    ) -> ToolResult:
        """Have code work out a structured problem in a reasoning mode, such as bayesian, gametheory,
        formallogic, constraint, optimization, causal or stochastic. With no mode: all the modes, or those
        that suit `problem`. With a mode and no input: its schema and an example. For a preset, or modes with
        commas between them, `input` has each one's input under its name.
        """
        from deepthink.agent.notebooks.approach import Approach
        from deepthink.agent.notebooks.working import from_input

        with _told_to_the_model():
            data = _data_in(input)
            if not (mode or data):
                return await self._modes_for(problem)
            approach = await asyncio.to_thread(Approach.named, mode or "auto")
            if not data:
                return _json(await asyncio.to_thread(_how_to_use, approach.modes))
            drafts = await from_input(
                self._engine.modes.solve, approach.merged_by(merge, {}), data, by="agent"
            )
            parts = {each.mode: _outcome(each) for each in drafts if each.mode and len(drafts) > 1}
            return _json(_outcome(drafts[-1]) | ({"parts": parts} if parts else {}))

    async def notebook(
        self,
        operation: Operation,
        id: str = "",
        text: str = "",
        mode: str = "",
        input: Given = None,
        thought: int | None = None,
        branch: str = "",
        tags: tuple[str, ...] = (),
        format: str = "markdown",
    ) -> ToolResult:
        """Keep thoughts in a notebook. new: `text` is its title. add: `text`, an `input` as for think, or
        both. revise, branch: the same, from the numbered `thought`. switch: to `mode`. show: as `format`,
        such as markdown, latex or mermaid. search: by `text`, `mode` and `tags`.
        """
        from deepthink.agent.notebooks.exporting import exported
        from deepthink.agent.notebooks.index import Query
        from deepthink.agent.notebooks.notebooks import Notebooks
        from deepthink.agent.notebooks.summary import Summary

        notebooks = Notebooks(self._engine)
        with _told_to_the_model():
            match operation:
                case "new":
                    return _json({"id": (await notebooks.new(text, mode=mode or None, tags=tags)).run})
                case "switch":
                    return _json({"mode": (await notebooks.switch(id, mode, text)).mode})
                case "summarise":
                    return ToolResult(ok=True, text=Summary.of(await notebooks.get(id)).text)
                case "show":
                    return _whole(await asyncio.to_thread(exported, await notebooks.get(id), format))
                case "search":
                    found = (await notebooks.search(Query(text, [mode] if mode else [], tags)))[:_MOST_FOUND]
                    return _json(
                        [{"id": each.run, **each.model_dump(mode="json", exclude={"run"})} for each in found]
                    )
                case _:
                    return await self._write(operation, id, text, mode, _data_in(input), thought, branch)

    async def _write(
        self,
        operation: Operation,
        id: str,
        text: str,
        mode: str,
        data: dict[str, Any] | None,
        number: int | None,
        branch: str,
    ) -> ToolResult:
        from deepthink.agent.notebooks.notebook import Place
        from deepthink.agent.notebooks.notebooks import Notebooks
        from deepthink.agent.notebooks.working import for_notebook

        if operation != "add" and number is None:
            raise ToolError(f"To {operation}, give the number of a `thought`.")
        place = Place(
            branch, number if operation == "branch" else None, number if operation == "revise" else None
        )
        notebooks, solve = Notebooks(self._engine), self._engine.modes.solve
        drafts = await for_notebook(
            solve, await notebooks.get(id), place, text=text, mode=mode, data=data, by="agent"
        )
        *_, last = await notebooks.add(
            id, [each.model_copy(update={"source": self._run.id}) for each in drafts], place
        )
        return _json({"thought": last.number, "branch": last.branch, **_outcome(last)})

    async def _modes_for(self, problem: str) -> ToolResult:
        from deepthink.agent.notebooks.approach import listed

        if problem.strip():
            from deepthink.engine.modes.recommending import recommend

            return _json([each.model_dump(mode="json") for each in await recommend(self._engine, problem)])
        found = await asyncio.to_thread(listed)
        lines = [f"{each['name']}: {each['about']}" for each in found["modes"]]
        lines += [f"{each['name']} (a preset): {', '.join(each['modes'])}" for each in found["presets"]]
        return ToolResult(ok=True, text="\n".join(lines))


@contextmanager
def _told_to_the_model() -> Iterator[None]:
    try:
        yield
    except (InputError, WorkerError) as error:
        from deepthink.agent.notebooks.remedies import for_a_model

        raise ToolError(for_a_model(error)) from None


def _data_in(given: dict[str, Any] | str | None) -> dict[str, Any] | None:
    from deepthink.agent.notebooks.working import parsed

    return (parsed(given, "The input") if isinstance(given, str) and given else given) or None


def _how_to_use(names: tuple[str, ...]) -> dict[str, Any]:
    from deepthink.engine.modes.modes import mode_named

    modes = {name: mode_named(name) for name in names}
    if len(modes) != 1:
        return {name: {"about": mode.about, "example": mode.example} for name, mode in modes.items()}
    (mode,) = modes.values()
    return {"about": mode.about, "schema": _untitled(mode.input.model_json_schema()), "example": mode.example}


def _untitled(schema: Any) -> Any:
    """Pydantic's titles only repeat the names. A field that is called `title` has a schema, and stays."""
    if isinstance(schema, dict):
        return {
            key: _untitled(each) for key, each in schema.items() if key != "title" or isinstance(each, dict)
        }
    return list(map(_untitled, schema)) if isinstance(schema, list) else schema


def _outcome(thought: "Thought") -> dict[str, Any]:
    fields = {"summary", "warnings", "computed", "result"}
    return thought.solution.model_dump(mode="json", include=fields) if thought.solution else {}


def _json(value: object) -> ToolResult:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    if len(text) > _LONGEST and isinstance(value, dict) and "result" in value:
        rest = {key: each for key, each in value.items() if key not in ("result", "parts")}
        start = shorten(json.dumps(value["result"], ensure_ascii=False), _LONGEST // 2)
        return _json(rest | {"start_of_result": start})
    return ToolResult(ok=True, text=text)


def _whole(text: str) -> ToolResult:
    if len(text) > 4 * _LONGEST:
        raise ToolError("The notebook is too long to show in that format; summarise it.")
    return ToolResult(ok=True, text=text)
