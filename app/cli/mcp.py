"""`deepthink mcp`. A host waits for it to start, so it imports the engine only when that is needed."""

import asyncio
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

import typer

from deepthink.agent.mcp.setup import SAMPLED_CALLS, Listing, Setup
from deepthink.app.cli.inputs import folders_of
from deepthink.app.cli.shared import (
    AllowFlag,
    ApproveFlag,
    LanguageFlag,
    ModelFlags,
    PaceFlag,
    engine_for,
    given,
    stored_settings,
)
from deepthink.app.cli.terminal import Terminal
from deepthink.engine.errors import InputError


def mcp(
    context: typer.Context,
    action: Annotated[
        Literal["config", "skill"] | None,
        typer.Argument(
            help="Print a host's config for these flags, or install its skill. With neither, serve."
        ),
    ] = None,
    host: Annotated[
        str | None, typer.Argument(help="One of claude-desktop, claude-code, cursor, codex and zed.")
    ] = None,
    workspace: Annotated[
        list[Path] | None, typer.Option(metavar="DIR", help="A folder that callers may read and write in.")
    ] = None,
    tools: Annotated[
        Listing, typer.Option(help="List a few tools and a search for the rest, or all.")
    ] = "core",
    commands: Annotated[bool, typer.Option("--commands", help="Offer commands in the workspace.")] = False,
    network: Annotated[bool, typer.Option("--network", help="Let those commands use the network.")] = False,
    desktop: Annotated[bool, typer.Option("--desktop", help="Offer the screen, pointer and keys.")] = False,
    allow: AllowFlag = None,
    approve: ApproveFlag = None,
    sampling: Annotated[
        bool, typer.Option("--sampling", help="Use the host's model while it waits.")
    ] = False,
    sampling_calls: Annotated[
        int | None,
        typer.Option(min=1, help=f"Its most calls for each call of a tool; {SAMPLED_CALLS} by default."),
    ] = None,
    max_calls: Annotated[int | None, typer.Option(help="The most model calls of the whole session.")] = None,
    language: LanguageFlag = None,
    pace: PaceFlag = None,
    http: Annotated[bool, typer.Option("--http", help="With config: connect to `deepthink serve`.")] = False,
    to: Annotated[
        Path | None, typer.Option(metavar="DIR", help="With skill: install it in this folder.")
    ] = None,
    *,
    choice: ModelFlags,
) -> None:
    """Serve the tools to an MCP host on stdio; or print that host's config, or install its skill."""
    if (http and action != "config") or (to and action != "skill"):
        raise InputError("--http goes with `mcp config`, and --to with `mcp skill`; leave it out.")
    if action == "skill":
        return _skill(context.obj, host, to)
    if max_calls is not None and max_calls < 0:
        raise InputError("--max-calls cannot be below 0; give the most calls to allow.")
    sampled = sampling_calls or (SAMPLED_CALLS if sampling else None)
    granted = given(commands=commands, network=network, desktop=desktop, approve=approve)
    setup = Setup(
        folders_of(workspace), tuple(allow or ()), tools, max_calls=max_calls, sampling=sampled, **granted
    )
    setup.check()
    _check(setup, vars(choice), language)
    if action == "config":
        flags = _flags(setup, given(**vars(choice), language=language, pace=pace))
        return _config(context.obj, host, flags, http)

    from deepthink.app.server.mcp.stdio import serve

    if sys.stdin.isatty():
        context.obj.say(
            "This waits for an MCP host on stdin; `deepthink mcp config` shows how to add it to one."
        )
    # A host that quits closes both pipes at once.
    try:
        asyncio.run(serve(partial(engine_for, choice, pace=pace, language=language), setup))
    except* BrokenPipeError:
        pass
    return None


def _check(setup: Setup, choice: dict[str, str | None], language: str | None) -> None:
    """A wrong flag ends it at once. Wrong settings are told to the host, with the first call they concern."""
    if language:
        from deepthink.engine.language import checked_code

        checked_code(language)
    if any(choice.values()):
        from deepthink.engine.models.providers import Choice

        Choice.resolve(stored_settings(), **choice)
    if setup.desktop and not stored_settings().tools.desktop:
        raise InputError(
            "The desktop tools are off; turn on tools.desktop in Settings, or leave out --desktop."
        )


def _flags(setup: Setup, others: dict[str, Any]) -> dict[str, Any]:
    """Those that were given, by name."""
    names = {"folders": "workspace", "sampling": "sampling_calls"}
    changed = {
        names.get(name, name): value for name, value in vars(setup).items() if value != vars(Setup())[name]
    }
    if setup.sampling == SAMPLED_CALLS:
        changed["sampling"] = bool(changed.pop("sampling_calls"))
    return changed | others


def _as_words(flags: dict[str, Any]) -> Iterator[str]:
    for name, values in flags.items():
        for value in values if isinstance(values, tuple) else [values]:
            yield f"--{name.replace('_', '-')}"
            if value is not True:
                yield str(value)


def _config(terminal: Terminal, name: str | None, flags: dict[str, Any], http: bool) -> None:
    from deepthink.app.server.mcp.hosts import HOSTS, KEY_VARIABLE, host_named

    url, words = _url(flags) if http else None, list(_as_words(flags))
    hosts = [host_named(name)] if name else [each for each in HOSTS.values() if each.keyed or not http]
    configs = [host.on_http(url) if url else host.on_stdio(words) for host in hosts]
    told = [
        {"host": host.name, "file": host.file, "config": config, "text": host.text(config)}
        for host, config in zip(hosts, configs, strict=True)
    ]
    places = [f"{host.title}: add this to {host.file}." for host in hosts]
    headed = "\n\n".join(f"{place}\n\n{each['text']}" for place, each in zip(places, told, strict=True))
    # One host's config stands alone on stdout, so that it can be piped.
    terminal.result({"hosts": told}, str(told[0]["text"]) if name else headed)
    remarks = places * bool(name)
    remarks += [f"`deepthink serve --show-key` prints the key, for {KEY_VARIABLE} or YOUR_KEY."] * http
    terminal.remark(*remarks)


def _url(flags: dict[str, Any]) -> str:
    for name in flags.keys() - {"tools", "sampling"}:
        raise InputError(f"--{name.replace('_', '-')} cannot be part of an address; leave out it or --http.")
    server = stored_settings().server
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(server.host, server.host)
    query = urlencode({name: "on" if value is True else value for name, value in flags.items()})
    return f"http://{f'[{host}]' if ':' in host else host}:{server.port}/mcp{'?' * bool(query)}{query}"


def _skill(terminal: Terminal, name: str | None, folder: Path | None) -> None:
    from deepthink.app.server.mcp.hosts import host_named
    from deepthink.app.server.mcp.skill import install, skill_text

    if name and (host := host_named(name)) and not folder:
        if host.skills is None:
            raise InputError(f"{host.title} takes skills by upload; write it with --to DIR, and zip that.")
        folder = Path(host.skills)
    if folder is None:
        terminal.result({"text": skill_text()}, skill_text().rstrip())
    else:
        path = install(folder)
        terminal.result({"path": str(path)}, f"Installed the skill as {path}.")
