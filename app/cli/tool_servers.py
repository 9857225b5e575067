"""`deepthink tools servers`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from deepthink.app.cli.grouping import Commands
from deepthink.app.cli.inputs import pairs_in, secret_for
from deepthink.app.cli.shared import stored_settings, with_engine
from deepthink.app.cli.terminal import table
from deepthink.engine.errors import InputError

if TYPE_CHECKING:
    from deepthink.agent.tools.outside.servers import Servers
    from deepthink.engine.core import Deepthink

commands = Commands("Add, try and delete MCP servers.")

Name = Annotated[str, typer.Argument(help="What the server is called here.")]


@commands.command("list")
def list_servers(context: typer.Context) -> None:
    """List the servers of Settings. None is started, and no value of a variable or header is printed."""
    servers = stored_settings().tools.servers
    shown = {"command", "args", "url", "secrets", "trusted"}
    found = [{"name": name, **server.model_dump(include=shown)} for name, server in servers.items()]
    said = table(
        (name, each.url or " ".join([each.command or "", *each.args])) for name, each in servers.items()
    )
    context.obj.result({"servers": found}, said or "There are no servers; add one with `tools servers add`.")


@commands.command()
def add(
    context: typer.Context,
    name: Name,
    way: Annotated[
        list[str],
        typer.Argument(metavar="URL|COMMAND", help="Its address; or `--`, its command and the arguments."),
    ],
    env: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="A variable for a command.")
    ] = None,
    header: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="A header for an address.")
    ] = None,
    secret: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="A variable or header for the keyring, read from a prompt or stdin."
        ),
    ] = None,
    trust: Annotated[
        list[str] | None, typer.Option(metavar="TOOL", help="Call this tool without asking; * for all.")
    ] = None,
) -> None:
    """Try a server, and then save it."""
    from pydantic import ValidationError

    from deepthink.engine.settings import ServerSettings, first_problem

    is_url = way[0].lower().startswith(("http://", "https://"))
    if (env or way[1:]) if is_url else header:
        raise InputError(
            "A URL takes --header, and a command takes arguments and --env; leave the other out."
        )
    fields: dict[str, Any] = {"url": way[0]} if is_url else {"command": way[0], "args": way[1:]}
    fields |= {"env": pairs_in("--env", env), "headers": pairs_in("--header", header)}
    try:
        server = ServerSettings(**fields, trusted=trust or [])
    except ValidationError as error:
        raise InputError(f"The server is wrong ({first_problem(error)}); correct it.") from None
    secrets = {each: _secret(each) for each in secret or ()}
    _tell(context, name, with_engine(lambda engine: _servers(engine).add(name, server, secrets)))


@commands.command()
def test(context: typer.Context, name: Name) -> None:
    """Connect to a server, and take note of the tools that it offers now."""
    _tell(context, name, with_engine(lambda engine: _servers(engine).probe(name)))


@commands.command()
def delete(context: typer.Context, name: Name) -> None:
    """Delete a server, with its secrets."""
    with_engine(lambda engine: _servers(engine).remove(name))
    context.obj.result({"name": name, "deleted": True}, f"Deleted {name}.")


def _servers(engine: "Deepthink") -> "Servers":
    from deepthink.agent.tools.outside.servers import Servers

    return Servers(engine)


def _tell(context: typer.Context, name: str, tools: list[str]) -> None:
    context.obj.result(
        {"name": name, "tools": tools}, f"{name} works, and offers: {', '.join(tools) or 'no tools'}"
    )


def _secret(name: str) -> str:
    if "=" in name:
        raise InputError("--secret takes only a name; its value is read from a prompt, or from stdin.")
    if not (value := secret_for(name).strip()):
        raise InputError(f"No value was given for {name}; give one line for each secret.")
    return value
