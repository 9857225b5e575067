"""`deepthink tools`."""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from deepthink.app.cli.acting import GrantFlags, answering
from deepthink.app.cli.asking import has_a_person, how_to_approve
from deepthink.app.cli.grouping import Commands
from deepthink.app.cli.inputs import STDIN, text_in
from deepthink.app.cli.shared import MaxCallsFlag, ModelFlags, with_engine
from deepthink.app.cli.signals import on_signal
from deepthink.app.cli.terminal import Terminal, table
from deepthink.app.cli.tool_servers import commands as servers
from deepthink.engine.errors import InputError, ToolError

if TYPE_CHECKING:
    from deepthink.agent.tools.toolbox import Toolbox
    from deepthink.engine.core import Deepthink
    from deepthink.engine.registry import Tool

commands = Commands("List, find and call the agent's tools, and add MCP servers.")
commands.add_typer(servers, name="servers")

Name = Annotated[str, typer.Argument(help="The name of the tool.")]


@commands.command("list")
def list_tools(context: typer.Context) -> None:
    """List every tool, with its family and effect."""
    toolbox = with_engine(_toolbox)
    listing = toolbox.listing()
    rows = [(each.name, each.family, "off" if each.off else each.effect, each.summary) for each in listing]
    context.obj.result(
        {"tools": [each.model_dump() for each in listing], "notices": toolbox.problems}, table(rows)
    )
    context.obj.remark(*toolbox.problems)


@commands.command()
def show(context: typer.Context, name: Name) -> None:
    """Show a tool's description and arguments, and the source of one that the agent wrote."""
    from deepthink.agent.tools.made import MadeTools

    toolbox = with_engine(_toolbox)
    tool = toolbox.off.get(name) or _named(toolbox, name)
    sources = [each.source for each in MadeTools(toolbox.bench.engine.home).all() if each.name == name]
    parts = [
        f"{tool.name} ({tool.family}, {tool.effect})",
        tool.description,
        json.dumps(tool.json_schema, indent=2),
    ]
    context.obj.result(
        _described(tool) | {"source": next(iter(sources), None)}, "\n\n".join([*parts, *sources])
    )


@commands.command()
def search(
    context: typer.Context,
    words: Annotated[list[str], typer.Argument(help="What you want done.")],
    limit: Annotated[int, typer.Option(min=1, help="The most tools to give.")] = 3,
) -> None:
    """Find tools by what they do, as the agent's tool_search does."""
    from deepthink.agent.tools.finding import Finder
    from deepthink.agent.tools.toolbox import summary_of

    async def work(engine: "Deepthink") -> list["Tool"]:
        tools = list((await _toolbox(engine)).tools.values())
        return await Finder(engine, context.obj.progress).search(" ".join(words), tools, limit)

    found = with_engine(work)
    said = table((tool.name, summary_of(tool)) for tool in found) or "No tool fits."
    context.obj.result({"tools": [*map(_described, found)]}, said)


@commands.command()
def call(
    context: typer.Context,
    name: Name,
    arguments: Annotated[
        list[str] | None,
        typer.Argument(help="One JSON object, - to read it from stdin, or NAME=VALUE pairs."),
    ] = None,
    max_calls: MaxCallsFlag = None,
    *,
    choice: ModelFlags,
    granted: GrantFlags,
) -> None:
    """Call one tool, through the same gate as the agent's calls."""
    terminal: Terminal = context.obj
    words = [text_in(STDIN)] if arguments == [STDIN] else arguments or []
    grant = granted.grant()

    async def work(engine: "Deepthink") -> int:
        from deepthink.agent.acting import job

        tool = await _callable(engine, name, bool(granted.workspace))
        reasoning = await job.calling(
            engine,
            name,
            _arguments(tool, words),
            grant,
            max_calls=max_calls,
            attended=has_a_person(),
            report=terminal.progress,
        )
        async with answering(engine, reasoning, terminal):
            with on_signal(reasoning.stop):
                result = await reasoning.go()
        fields = {"run", "status", "usage", "notices"} | {
            each for each in ("approval", "error", "cause") if getattr(result, each)
        }
        told = {"ok": result.status == "done", "text": result.text or result.error or ""}
        terminal.result(result.model_dump(mode="json", include=fields) | told, result.text)
        remarks = how_to_approve(result.approval, result.run) if result.approval else [result.error or ""]
        terminal.remark(*filter(None, [*result.notices, *remarks]))
        return 0 if result.status == "done" else result.exit_code

    raise typer.Exit(with_engine(work, choice, pace=granted.pace))


@commands.command()
def delete(context: typer.Context, name: Name) -> None:
    """Delete a tool that the agent wrote."""
    from deepthink.agent.tools.made import MadeTools
    from deepthink.engine.home import Home

    MadeTools(Home.find()).delete(name)
    context.obj.result({"name": name, "deleted": True}, f"Deleted {name}.")


async def _toolbox(engine: "Deepthink") -> "Toolbox":
    from deepthink.agent.tools.toolbox import for_looking

    return await for_looking(engine)


async def _callable(engine: "Deepthink", name: str, has_folder: bool) -> "Tool":
    from deepthink.agent.tools.families import FAMILIES
    from deepthink.agent.tools.toolbox import AGENT

    if (tool := _named(await _toolbox(engine), name)).family == AGENT:
        raise InputError(
            f"“{name}” steers the agent, and cannot be called alone; use `deepthink ask --agent`."
        )
    if not has_folder and tool.family in FAMILIES and FAMILIES[tool.family].needs_workspace:
        raise InputError(f"“{name}” works in a folder; grant one with --workspace DIR.")
    return tool


def _named(toolbox: "Toolbox", name: str) -> "Tool":
    try:
        return toolbox.named(name)
    except ToolError as error:
        raise InputError(" ".join([str(error), *toolbox.problems])) from None


def _described(tool: "Tool") -> dict[str, Any]:
    from deepthink.agent.tools.finding import specification

    return specification(tool) | {"family": tool.family, "effect": tool.effect}


def _arguments(tool: "Tool", words: list[str]) -> dict[str, Any]:
    """In a pair, the value is text if the tool takes that, and else JSON."""
    from deepthink.engine.text import storable

    words = [*map(storable, words)]
    if len(words) == 1 and words[0].lstrip().startswith("{"):
        if not isinstance(arguments := _json_or_text(words[0]), dict):
            raise InputError("The arguments are not valid JSON; give one object, or NAME=VALUE pairs.")
    else:
        arguments = dict(_pair(tool, each) for each in words)
    try:
        tool.check_names(arguments)
        tool.checked(arguments)
    except ToolError as error:
        raise InputError(f"{str(error).rstrip('.')}; see `deepthink tools show {tool.name}`.") from None
    return arguments


def _pair(tool: "Tool", pair: str) -> tuple[str, Any]:
    name, sign, value = pair.partition("=")
    if not sign:
        raise InputError(f"“{pair}” is not an argument; write NAME=VALUE, or give one JSON object.")
    schema = tool.properties.get(name)
    kinds = [each.get("type") for each in schema.get("anyOf", [schema])] if isinstance(schema, dict) else []
    return name, value if "string" in kinds else _json_or_text(value)


def _json_or_text(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
