"""`deepthink models`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from deepthink.app.cli.shared import BaseUrlFlag, ModelFlag, ProviderFlag, with_engine
from deepthink.app.cli.terminal import Terminal, table
from deepthink.engine.progress import size_in_words

if TYPE_CHECKING:
    from deepthink.engine.core import Deepthink
    from deepthink.engine.models.builtin.model import BuiltinModel

commands = typer.Typer(help="Choose, try, download and remove models.")


@commands.command("list")
def list_models(context: typer.Context) -> None:
    """List the model in use, the built-in ones, servers running on this computer, and the providers."""
    found = with_engine(_survey)
    files = [
        (each["name"], size_in_words(each["size"]), "downloaded" * each["downloaded"], each["title"])
        for each in found["models"] + found["encoders"]
    ]
    lines = [f"In use: {found['provider']}, {found['model']}", "", table(files), ""]
    for server in found["servers"]:
        lines.append(f"Running: {server['provider']}, with {', '.join(server['models']) or 'no model'}")
    context.obj.result(found, "\n".join([*lines, f"Providers: {', '.join(found['providers'])}"]))


@commands.command()
def use(
    context: typer.Context,
    provider: str,
    model: Annotated[str | None, typer.Argument(help="With none, the provider's usual one.")] = None,
    base_url: BaseUrlFlag = None,
) -> None:
    """Prove a model with a real reply, and then make it the default."""
    terminal: Terminal = context.obj

    async def switch(engine: "Deepthink") -> tuple[str, str]:
        reply, _ = await engine.use_model(provider, model, base_url, report=terminal.progress)
        return engine.model.name, reply

    name, reply = with_engine(switch)
    said = f"{name} replied: {reply}\nIt is now the default."
    terminal.result({"provider": provider, "model": name, "reply": reply}, said)


@commands.command()
def test(
    context: typer.Context,
    provider: ProviderFlag = None,
    model: ModelFlag = None,
    base_url: BaseUrlFlag = None,
) -> None:
    """Get a real reply from a model, changing nothing."""
    terminal: Terminal = context.obj

    async def prove(engine: "Deepthink") -> dict[str, str]:
        reply = await engine.prove(engine.model, terminal.progress)
        return {"provider": engine.model.choice.provider.name, "model": engine.model.name, "reply": reply}

    found = with_engine(prove, provider, model, base_url)
    terminal.result(found, f"{found['model']} replied: {found['reply']}")


@commands.command()
def download(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(help="With none, the one that suits this computer.")] = None,
    multilingual: Annotated[bool, typer.Option("--multilingual", help="Also rank other languages.")] = False,
) -> None:
    """Download a built-in model and the encoders now, so that later runs need no hub."""
    terminal: Terminal = context.obj

    async def fetch(engine: "Deepthink") -> tuple["BuiltinModel", list[str]]:
        model = _builtin(engine, name)
        await model.fetch(terminal.progress)
        return model, await engine.encoders.prepare(multilingual, terminal.progress)

    model, notices = with_engine(fetch)
    said = "\n".join([*notices, f"{model.entry.title} is ready, at {model.path}"])
    terminal.result({"model": model.entry.name, "path": str(model.path), "notices": notices}, said)


@commands.command()
def remove(context: typer.Context, name: str) -> None:
    """Delete a downloaded built-in model."""
    with_engine(lambda engine: _builtin(engine, name).remove())
    context.obj.result({"model": name, "downloaded": False}, f"{name} is no longer on this computer.")


def _builtin(engine: "Deepthink", name: str | None) -> "BuiltinModel":
    from deepthink.engine.models.builtin.model import BuiltinModel

    return BuiltinModel(engine.hub, name)


async def _survey(engine: "Deepthink") -> dict[str, Any]:
    from deepthink.engine.models import catalog
    from deepthink.engine.models.providers import PROVIDERS
    from deepthink.engine.models.servers import running_servers

    return {
        "provider": engine.model.choice.provider.name,
        "model": engine.model.name,
        "models": [
            {
                "name": e.name,
                "title": e.title,
                "size": e.size,
                "downloaded": _builtin(engine, e.name).downloaded,
            }
            for e in catalog.entries()
        ],
        "encoders": [asdict(status) for status in engine.encoders.status()],
        "servers": [
            {"provider": choice.provider.name, "base_url": choice.base_url, "models": models}
            for choice, models in await running_servers()
        ],
        "providers": list(PROVIDERS),
    }
