"""`deepthink models`."""

from collections.abc import Awaitable, Callable
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from deepthink.app.cli.grouping import Commands
from deepthink.app.cli.shared import BaseUrlFlag, ModelFlags, with_engine
from deepthink.app.cli.terminal import Terminal, table
from deepthink.engine.progress import size_in_words

if TYPE_CHECKING:
    from deepthink.engine.core import Deepthink
    from deepthink.engine.models.builtin.model import BuiltinModel

commands = Commands("Choose, try, download and delete models.")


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
    provider: Annotated[str, typer.Argument(help="Such as builtin, ollama or claude; see `models list`.")],
    model: Annotated[
        str | None, typer.Argument(help="Its name. With none, the provider's usual one.")
    ] = None,
    base_url: BaseUrlFlag = None,
) -> None:
    """Prove a model with a real reply, and then make it the default."""
    terminal: Terminal = context.obj

    async def switch(engine: "Deepthink") -> str:
        return (await engine.use_model(provider, model, base_url, report=terminal.progress))[0]

    found = with_engine(partial(_trial, switch))
    terminal.result(found, f"{found['model']} replied: {found['reply']}\nIt is now the default.")


@commands.command()
def test(
    context: typer.Context,
    *,
    choice: ModelFlags,
) -> None:
    """Get a real reply from a model, changing nothing."""
    terminal: Terminal = context.obj

    trial = partial(_trial, lambda engine: engine.prove(engine.model, terminal.progress))
    found = with_engine(trial, choice)
    terminal.result(found, f"{found['model']} replied: {found['reply']}")


@commands.command()
def download(
    context: typer.Context,
    name: Annotated[
        str | None, typer.Argument(help="A built-in model. With none, the one that suits this computer.")
    ] = None,
    multilingual: Annotated[
        bool, typer.Option("--multilingual", help="Also the encoder for other languages than English.")
    ] = False,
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
def delete(
    context: typer.Context, name: Annotated[str, typer.Argument(help="As `models list` gives it.")]
) -> None:
    """Delete a downloaded built-in model."""
    from deepthink.engine.models import catalog

    encoder = next((each for each in catalog.encoders() if each.name == name), None)
    with_engine(lambda engine: engine.hub.remove(encoder) if encoder else _builtin(engine, name).remove())
    context.obj.result({"model": name, "deleted": True}, f"{name} is no longer on this computer.")


async def _trial(ask: Callable[["Deepthink"], Awaitable[str]], engine: "Deepthink") -> dict[str, Any]:
    runs: list[str] = []
    engine.subscribe(lambda event: runs.append(event.run))
    reply = await ask(engine)
    run = (await engine.runs.find(runs[-1])).model_dump(mode="json", include={"run", "status", "usage"})
    return {**run, "provider": engine.model.choice.provider.name, "model": engine.model.name, "reply": reply}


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
                "name": entry.name,
                "title": entry.title,
                "size": entry.size,
                "downloaded": _builtin(engine, entry.name).downloaded,
            }
            for entry in catalog.entries()
        ],
        "encoders": [asdict(status) for status in engine.encoders.status()],
        "servers": [
            {"provider": choice.provider.name, "base_url": choice.base_url, "models": models}
            for choice, models in await running_servers()
        ],
        "providers": list(PROVIDERS),
    }
