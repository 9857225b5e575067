"""`deepthink notebook`."""

from collections.abc import Awaitable, Callable
from datetime import date
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from deepthink.app.cli.grouping import Commands
from deepthink.app.cli.notebook_writing import Name, Number, add, branch, revise
from deepthink.app.cli.shared import with_engine
from deepthink.app.cli.terminal import table
from deepthink.app.cli.thoughts import ExportFlags, give_out
from deepthink.engine.errors import InputError
from deepthink.engine.text import counted

if TYPE_CHECKING:
    from deepthink.agent.notebooks.notebook import Notebook
    from deepthink.agent.notebooks.notebooks import Notebooks
    from deepthink.engine.core import Deepthink

T = TypeVar("T")

commands = Commands("Keep, revise, branch, search and export thoughts.")

TagFlag = Annotated[list[str] | None, typer.Option("--tag", metavar="TAG", help="A tag.")]
ModesFlag = Annotated[list[str] | None, typer.Option("--mode", metavar="MODE", help="Only with this mode.")]
SinceFlag = Annotated[
    str | None,
    typer.Option("--since", metavar="DAY", help="Only those written in on or after this day, as YYYY-MM-DD."),
]
UntilFlag = Annotated[
    str | None, typer.Option("--until", metavar="DAY", help="Only those written in on or before this day.")
]


@commands.command()
def new(
    context: typer.Context,
    title: Annotated[str, typer.Argument(help="What to call it.")],
    mode: Annotated[
        str | None, typer.Option("--mode", metavar="MODE", help="The mode of its thoughts.")
    ] = None,
    template: Annotated[
        str | None,
        typer.Option("--template", metavar="MODE", help="Begin with this mode's example, to revise."),
    ] = None,
    tag: TagFlag = None,
) -> None:
    """Start a notebook."""
    from deepthink.agent.notebooks import working
    from deepthink.agent.notebooks.notebooks import Notebooks
    from deepthink.engine.runs.budget import Usage

    async def start(engine: "Deepthink") -> "Notebook":
        drafts = [await working.template(engine.modes.solve, template)] if template else []
        return await Notebooks(engine).new(title, mode=mode or template, tags=tag or (), drafts=drafts)

    notebook = with_engine(start)
    run = {"status": "done", "usage": Usage().model_dump(mode="json")}
    context.obj.result(notebook.model_dump(mode="json") | run, notebook.run)
    if template:
        context.obj.say(
            f"Thought 1 is the example. To make it yours:\n"
            f"  deepthink notebook input {notebook.run} 1 > input.json\n"
            f"  deepthink notebook revise {notebook.run} 1 --input input.json"
        )


for _command in (add, revise, branch):
    commands.command()(_command)


@commands.command()
def switch(
    context: typer.Context,
    notebook: Name,
    mode: Annotated[str, typer.Argument(help="The mode of later thoughts.")],
    reason: Annotated[str, typer.Argument(help="Why it changes.")] = "",
) -> None:
    """Use another mode from now on."""
    changed = _with_notebooks(lambda notebooks: notebooks.switch(notebook, mode, reason))
    context.obj.result({"run": changed.run, "mode": changed.mode}, f"The mode is now {changed.mode}.")


@commands.command()
def tag(
    context: typer.Context,
    notebook: Name,
    tags: Annotated[list[str], typer.Argument(help="The tags to give.")],
    off: Annotated[bool, typer.Option("--off", help="Take the tags away.")] = False,
) -> None:
    """Give a notebook tags."""
    added, removed = ([], tags) if off else (tags, [])
    changed = _with_notebooks(lambda notebooks: notebooks.tag(notebook, add=added, remove=removed))
    context.obj.result(
        {"run": changed.run, "tags": changed.tags}, ", ".join(changed.tags) or "It has no tags."
    )


@commands.command()
def show(context: typer.Context, notebook: Name) -> None:
    """Print a notebook."""
    from deepthink.agent.notebooks.documents.text import text

    found = _get(notebook)
    context.obj.result(found.model_dump(mode="json"), "" if context.obj.as_json else text(found).rstrip())


@commands.command("input")
def print_input(context: typer.Context, notebook: Name, thought: Number) -> None:
    """Print a thought's input, to change and give to `revise` or `branch`."""
    from deepthink.agent.notebooks.documents.blocks import pretty

    if (data := _get(notebook).thought(thought).input) is None:
        raise InputError(f"Thought {thought} has no input; `deepthink notebook show` prints its text.")
    context.obj.result(data, pretty(data))


@commands.command("summarize", hidden=True)
@commands.command()
def summarise(context: typer.Context, notebook: Name) -> None:
    """Print the results that stand, the warnings, and where each branch ends."""
    from deepthink.agent.notebooks.summary import Summary

    summary = Summary.of(found := _get(notebook))
    context.obj.result({"run": found.run, **summary.model_dump(), "text": summary.text}, summary.text)


@commands.command("search")
@commands.command("list")
def search(
    context: typer.Context,
    words: Annotated[list[str] | None, typer.Argument(help="What to look for.")] = None,
    mode: ModesFlag = None,
    tag: TagFlag = None,
    since: SinceFlag = None,
    until: UntilFlag = None,
) -> None:
    """Find notebooks by words, mode, tag and date. The best match comes first, or else the latest."""
    from deepthink.agent.notebooks.index import Query

    query = Query(" ".join(words or ()), mode or (), tag or (), _day(since), _day(until))
    found = _with_notebooks(lambda notebooks: notebooks.search(query))
    rows = table(
        (
            each.run,
            f"{each.updated.astimezone():%Y-%m-%d %H:%M}",
            counted(each.thoughts, "thought"),
            " ".join([each.title, *(f"#{name}" for name in each.tags)]),
            ", ".join(each.modes),
        )
        for each in found
    )
    empty = "There are no notebooks yet; `deepthink notebook new TITLE` starts one."
    data = {"notebooks": [each.model_dump(mode="json") for each in found]}
    context.obj.result(data, rows or (empty if query == Query() else "No notebook matches."))


@commands.command()
def export(
    context: typer.Context,
    notebook: Name,
    *,
    wanted: ExportFlags,
) -> None:
    """Print a notebook in a format, or write it or a bundle of formats."""
    export = wanted.checked()
    give_out(context.obj, export, found := _get(notebook), {"run": found.run})


@commands.command()
def delete(context: typer.Context, notebook: Name) -> None:
    """Delete a notebook and all its thoughts."""
    id = _with_notebooks(lambda notebooks: notebooks.delete(notebook))
    context.obj.result({"run": id, "deleted": True}, f"Deleted notebook {id}.")


def _with_notebooks(work: Callable[["Notebooks"], Awaitable[T]]) -> T:
    from deepthink.agent.notebooks.notebooks import Notebooks

    return with_engine(lambda engine: work(Notebooks(engine)))


def _get(name: str) -> "Notebook":
    return _with_notebooks(lambda notebooks: notebooks.get(name))


def _day(text: str | None) -> date | None:
    try:
        return None if text is None else date.fromisoformat(text)
    except ValueError:
        raise InputError(f"“{text}” is not a day; write it as YYYY-MM-DD.") from None
