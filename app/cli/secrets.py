"""`deepthink secrets`."""

import asyncio
from typing import TYPE_CHECKING, Annotated

import typer

from deepthink.app.cli.grouping import Commands
from deepthink.app.cli.inputs import secret_for
from deepthink.app.cli.terminal import table
from deepthink.engine.errors import StorageError

if TYPE_CHECKING:
    from deepthink.engine.site_secrets import SiteSecrets

commands = Commands("Keep passwords for sites in the system's keyring.")

OriginArgument = Annotated[
    str, typer.Argument(help="The only site that gets it, such as https://example.com.")
]
NameArgument = Annotated[str, typer.Argument(help="What tasks call it, such as password.")]


@commands.command("set")
def set_secret(context: typer.Context, origin: OriginArgument, name: NameArgument) -> None:
    """Store a secret for one origin. It is read from a hidden prompt, or from stdin."""
    from deepthink.engine.site_secrets import checked_secret, placeholder

    secret = checked_secret(origin, name)
    value = secret_for(f"{name} for {secret.origin}")
    if asyncio.run(_secrets().store(*secret, value)) != "keyring":
        raise StorageError("No keyring could be opened, so the secret was not kept; unlock or install one.")
    said = f"Stored. Tasks can type {placeholder(name)} on {secret.origin}, and nowhere else."
    context.obj.result({**secret._asdict(), "placeholder": placeholder(name)}, said)


@commands.command("list")
def list_secrets(context: typer.Context) -> None:
    """List the origins and names. No secret is ever printed."""
    names = asyncio.run(_secrets().names())
    said = table(names) if names else "No secrets are stored."
    context.obj.result({"secrets": [secret._asdict() for secret in names]}, said)


@commands.command()
def delete(context: typer.Context, origin: OriginArgument, name: NameArgument) -> None:
    """Delete a stored secret."""
    from deepthink.engine.site_secrets import checked_secret

    secret = checked_secret(origin, name)
    removed = asyncio.run(_secrets().forget(*secret))
    said = f"Deleted {name} for {secret.origin}." if removed else f"No {name} was stored for {secret.origin}."
    context.obj.result({**secret._asdict(), "deleted": removed}, said)


def _secrets() -> "SiteSecrets":
    from deepthink.engine.home import Home
    from deepthink.engine.site_secrets import SiteSecrets

    return SiteSecrets(Home.find().data)
