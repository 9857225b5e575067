"""`deepthink serve`."""

import asyncio
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from deepthink.agent.mcp.setup import Listing, Setup
from deepthink.app.cli.inputs import folders_of
from deepthink.app.cli.shared import AllowFlag, ModelFlags, PaceFlag, given, with_engine
from deepthink.app.cli.signals import on_signal
from deepthink.app.cli.terminal import Terminal
from deepthink.engine.errors import DeepthinkError, InputError

if TYPE_CHECKING:
    from deepthink.app.server.serving import Server
    from deepthink.engine.core import Deepthink


def serve(
    context: typer.Context,
    host: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", envvar="HOST", help="Where to listen; 127.0.0.1 by default."),
    ] = None,
    port: Annotated[
        int | None, typer.Option(envvar="PORT", help="The port; 8000 by default, and 0 for any.")
    ] = None,
    max_inflight: Annotated[
        int | None,
        typer.Option(envvar="DEEPTHINK_MAX_INFLIGHT", help="The most requests at once; 8 by default."),
    ] = None,
    rate: Annotated[
        int | None, typer.Option(envvar="DEEPTHINK_RATE_LIMIT", help="The most requests in a minute.")
    ] = None,
    depth: Annotated[
        int | None, typer.Option(help="The depth for requests that name none; 1 by default.")
    ] = None,
    checks: Annotated[
        int | None, typer.Option(help="The checks for requests that name none; 1 by default.")
    ] = None,
    code: Annotated[
        bool | None, typer.Option(help="Whether to run code for requests that do not say; on by default.")
    ] = None,
    language: Annotated[
        str | None, typer.Option(metavar="CODE", help="The language of answers that are reasoned.")
    ] = None,
    max_calls: Annotated[int | None, typer.Option(help="The most model calls for one request.")] = None,
    workspace: Annotated[
        list[Path] | None, typer.Option(metavar="DIR", help="Let /mcp read and write here.")
    ] = None,
    allow: AllowFlag = None,
    pace: PaceFlag = None,
    tools: Annotated[Listing, typer.Option(help="Which tools /mcp lists.")] = "core",
    require_key: Annotated[
        bool, typer.Option("--require-key", help="Ask every request for the stored key, as /mcp does.")
    ] = False,
    show_key: Annotated[bool, typer.Option("--show-key", help="Print the key, and serve nothing.")] = False,
    new_key: Annotated[bool, typer.Option("--new-key", help="Replace the stored key, and print it.")] = False,
    *,
    choice: ModelFlags,
) -> None:
    """Serve OpenAI's and Anthropic's APIs, and MCP, to other programs until Ctrl+C."""
    terminal: Terminal = context.obj
    if show_key or new_key:
        return _show_key(terminal, renew=new_key)
    flags = given(host=host, port=port, max_inflight=max_inflight, rate=rate, require_key=require_key or None)
    flags |= given(depth=depth, checks=checks, code=code, language=language, max_calls=max_calls)
    setup = Setup(folders_of(workspace), tuple(allow or ()), tools)
    setup.check()
    return with_engine(lambda engine: _serve(engine, flags, setup, terminal), choice, pace=pace)


def _show_key(terminal: Terminal, *, renew: bool) -> None:
    from deepthink.app.server.key import VARIABLE, server_key

    key = asyncio.run(server_key(renew=renew))
    if key.source == "memory":
        raise DeepthinkError(f"No keyring could be opened to keep a key; set one of your own in {VARIABLE}.")
    terminal.result({"key": key.value, "source": key.source}, key.value)
    if renew:
        terminal.say("A server that is running keeps the old key until it is started again.")


async def _serve(engine: "Deepthink", flags: dict[str, Any], setup: Setup, terminal: Terminal) -> None:
    from pydantic import ValidationError

    from deepthink.app.server.serving import serving
    from deepthink.engine.options import RunOptions
    from deepthink.engine.settings import ServingSettings, first_problem

    try:
        settings = ServingSettings.model_validate(dict(engine.settings.server) | flags)
    except ValidationError as error:
        raise InputError(f"An option is wrong ({first_problem(error)}); correct it.") from None
    RunOptions.checked(language=settings.language)
    label, ending = engine.model.label, asyncio.Event()
    with on_signal(ending.set):
        async with serving(engine, lambda: settings, setup) as server:
            terminal.result({"url": server.url, "model": label}, _addresses(server, label))
            beside = list(
                map(asyncio.create_task, (_prepare(engine, terminal), _tell_of_key(server, terminal)))
            )
            await ending.wait()
            for task in beside:
                task.cancel()


def _addresses(server: "Server", model: str) -> str:
    return (
        f"Serving {model} until Ctrl+C.\n"
        f"  OpenAI     {server.url}/v1\n  Anthropic  {server.url}\n  MCP        {server.url}/mcp"
    )


async def _prepare(engine: "Deepthink", terminal: Terminal) -> None:
    """So that the first request waits for nothing. A model that is down now may be up by then."""
    try:
        await engine.model.prepare(terminal.progress)
    except DeepthinkError as error:
        terminal.say(str(error))


async def _tell_of_key(server: "Server", terminal: Terminal) -> None:
    key, who = await server.key(), "Every request" if server.is_locked else "/mcp"
    if key.source != "memory":
        terminal.say(f"{who} needs the key, which `deepthink serve --show-key` prints.")
    elif sys.stderr.isatty():
        terminal.say(f"No keyring could be opened. {who} needs this key, until the server ends: {key.value}")
    else:
        # A key must not reach a log.
        terminal.say(f"{who} needs a key, and no keyring could be opened to keep one; set DEEPTHINK_API_KEY.")
