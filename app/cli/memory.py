"""`deepthink memory`."""

from typing import TYPE_CHECKING, Annotated

import typer

from deepthink.app.cli.grouping import Commands
from deepthink.app.cli.shared import with_engine
from deepthink.app.cli.terminal import Terminal, table
from deepthink.engine.errors import InputError
from deepthink.engine.text import shorten

if TYPE_CHECKING:
    from deepthink.engine.reasoning.memory import Recollection

commands = Commands("See, add to and delete what Deepthink remembers.")

Key = Annotated[str, typer.Argument(help="The name of the memory.")]


@commands.command("list")
def list_memories(context: typer.Context) -> None:
    """List the memories, newest first."""
    _show(context.obj, with_engine(lambda engine: engine.memory.all()), "Nothing is remembered.")


@commands.command()
def search(
    context: typer.Context, words: Annotated[list[str], typer.Argument(help="What to look for.")]
) -> None:
    """Find memories by their meaning, best first."""
    terminal: Terminal = context.obj
    found = with_engine(
        lambda engine: engine.memory.search(" ".join(words), limit=20, report=terminal.progress)
    )
    _show(terminal, found, "No memory bears on that.")


@commands.command("set")
def set_memory(
    context: typer.Context, key: Key, text: Annotated[str, typer.Argument(help="What to remember.")]
) -> None:
    """Remember a text under a key, in place of what that key held."""
    kept = with_engine(lambda engine: engine.memory.set(key, text))
    context.obj.result(kept.model_dump(mode="json"), f"Remembered “{kept.key}”.")


@commands.command()
def get(context: typer.Context, key: Key) -> None:
    """Print one memory."""
    if (kept := with_engine(lambda engine: engine.memory.get(key))) is None:
        raise _unknown(key)
    context.obj.result(kept.model_dump(mode="json"), kept.text)


@commands.command()
def delete(
    context: typer.Context,
    key: Annotated[str | None, typer.Argument(help="The name of the memory.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Delete every memory.")] = False,
) -> None:
    """Delete one memory, or all."""
    if everything == (key is not None):
        raise InputError("Give either a key or --all.")
    if key is None:
        with_engine(lambda engine: engine.memory.clear())
    elif not with_engine(lambda engine: engine.memory.delete(key)):
        raise _unknown(key)
    context.obj.result({"key": key, "deleted": True}, "Forgotten.")


def _show(terminal: Terminal, memories: list["Recollection"], if_none: str) -> None:
    rows = table(
        (f"{each.created.astimezone():%Y-%m-%d}", each.kind, each.key, shorten(each.text, 100))
        for each in memories
    )
    terminal.result({"memories": [each.model_dump(mode="json") for each in memories]}, rows or if_none)


def _unknown(key: str) -> InputError:
    return InputError(f"Nothing is remembered under “{key}”; see `deepthink memory list`.")
