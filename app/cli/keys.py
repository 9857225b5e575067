"""`deepthink keys`."""

from typing import TYPE_CHECKING, Annotated

import typer

from deepthink.app.cli.grouping import Commands
from deepthink.app.cli.inputs import secret_for
from deepthink.app.cli.shared import BaseUrlFlag, with_engine
from deepthink.app.cli.terminal import table
from deepthink.engine.errors import InputError, StorageError

if TYPE_CHECKING:
    from deepthink.engine.core import Deepthink
    from deepthink.engine.models.providers import Choice

commands = Commands("Keep API keys in the system's keyring.")

ProviderName = Annotated[str, typer.Argument(help="A provider, such as openai or claude.")]


@commands.command("set")
def set_key(context: typer.Context, provider: ProviderName, base_url: BaseUrlFlag = None) -> None:
    """Store a key, or several with commas between, for one provider and address.

    It is read from a hidden prompt, or from stdin.
    """
    key = secret_for(f"Key for {provider}")

    async def store(engine: "Deepthink") -> "Choice":
        choice = _choice(engine, provider, base_url)
        if await engine.keys.store(choice, key) != "keyring":
            variable = choice.provider.key_variable
            raise StorageError(
                "No keyring could be opened, so the key was not kept; "
                f"unlock or install one{f', or set {variable}' if variable else ''}."
            )
        return choice

    choice = with_engine(store)
    said = f"Stored the key for {choice.base_url}. `deepthink models use` tries it."
    context.obj.result({"provider": provider, "base_url": choice.base_url, "source": "keyring"}, said)


@commands.command("list")
def list_keys(context: typer.Context) -> None:
    """Say which providers have a key, and where it is. No key is ever printed."""
    found = with_engine(_sources)
    rows = table((each["provider"], each["base_url"], each["source"] or "no key") for each in found)
    context.obj.result({"keys": found}, rows)


@commands.command()
def delete(context: typer.Context, provider: ProviderName, base_url: BaseUrlFlag = None) -> None:
    """Delete a stored key."""
    removed = with_engine(lambda engine: engine.forget_key(_choice(engine, provider, base_url)))
    said = f"Deleted the key for {provider}." if removed else f"No key was stored for {provider}."
    context.obj.result({"provider": provider, "deleted": removed}, said)


def _choice(engine: "Deepthink", provider: str, base_url: str | None) -> "Choice":
    from deepthink.engine.models.providers import Choice

    choice = Choice.resolve(engine.settings, provider, None, base_url)
    if choice.base_url is None:
        raise InputError("The built-in model needs no key; name another provider.")
    return choice


async def _sources(engine: "Deepthink") -> list[dict[str, str | None]]:
    from deepthink.engine.models.providers import PROVIDERS, Choice

    in_use = engine.model.choice
    usual = [Choice.of(provider.name) for provider in PROVIDERS.values() if provider.hosted]
    choices = {(each.provider.name, each.base_url): each for each in [in_use, *usual] if each.base_url}
    return [
        {
            "provider": name,
            "base_url": url,
            "source": found[1] if (found := await engine.keys.find(choice)) else None,
        }
        for (name, url), choice in choices.items()
    ]
