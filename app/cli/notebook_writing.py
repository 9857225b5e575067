"""`deepthink notebook`: adding, revising and branching thoughts."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from deepthink.app.cli.inputs import text_or_stdin
from deepthink.app.cli.shared import LanguageFlag, MaxCallsFlag, ModelFlags, with_engine
from deepthink.app.cli.terminal import Terminal
from deepthink.app.cli.thoughts import as_data, as_text, read_input, stated
from deepthink.engine.errors import InputError

if TYPE_CHECKING:
    from deepthink.engine.core import Deepthink

Name = Annotated[str, typer.Argument(metavar="NOTEBOOK", help="An id, its start, or the title.")]
Number = Annotated[int, typer.Argument(metavar="THOUGHT", min=1, help="A thought's number.")]
Text = Annotated[str, typer.Argument(metavar="TEXT", help="The thought in words; - reads stdin.")]
ModeFlag = Annotated[
    str | None, typer.Option("--mode", metavar="MODE", help="The mode, if not the one in use.")
]
InputFlag = Annotated[
    str | None,
    typer.Option("--input", metavar="FILE.json", help="An input for code to work out; - reads stdin."),
]


@dataclass(frozen=True)
class _Writing:
    """With `options` for a model, the text is a problem for it to state."""

    name: str
    text: str
    mode: str | None
    file: str | None
    branch: str | None = None
    forks: int | None = None
    revises: int | None = None
    options: dict[str, Any] | None = None


def add(
    context: typer.Context,
    notebook: Name,
    text: Text = "",
    file: InputFlag = None,
    mode: ModeFlag = None,
    branch: Annotated[
        str | None, typer.Option("--branch", metavar="NAME", help="Add it to this branch, not to main.")
    ] = None,
    formalise: Annotated[
        bool, typer.Option("--formalise", help="Have a model state TEXT as an input.")
    ] = False,
    language: LanguageFlag = None,
    max_calls: MaxCallsFlag = None,
    *,
    choice: ModelFlags,
) -> None:
    """Add a thought: text, an input for code to work out, or both."""
    if formalise and file:
        raise InputError("--formalise makes the input from the text; leave out either that or --input.")
    options = {"language": language, "max_calls": max_calls} if formalise else None
    _write(context.obj, _Writing(notebook, text, mode, file, branch, options=options), choice)


def revise(
    context: typer.Context,
    notebook: Name,
    thought: Number,
    text: Text = "",
    file: InputFlag = None,
    mode: ModeFlag = None,
) -> None:
    """Put a new version in a thought's place. The old one is kept, and what is not given stays the same."""
    _write(context.obj, _Writing(notebook, text, mode, file, revises=thought))


def branch(
    context: typer.Context,
    notebook: Name,
    thought: Number,
    text: Text = "",
    file: InputFlag = None,
    mode: ModeFlag = None,
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="The branch's name.")] = None,
) -> None:
    """Go another way from a thought, in a new branch."""
    _write(context.obj, _Writing(notebook, text, mode, file, name, forks=thought))


def _write(terminal: Terminal, writing: _Writing, choice: ModelFlags | None = None) -> None:
    data = read_input(writing.file) if writing.file is not None else None
    with_engine(partial(_written, terminal, writing, text_or_stdin(writing.text), data), choice)


async def _written(
    terminal: Terminal, writing: _Writing, text: str, data: dict[str, Any] | None, engine: "Deepthink"
) -> None:
    from deepthink.agent.notebooks.notebook import Place
    from deepthink.agent.notebooks.notebooks import Notebooks
    from deepthink.agent.notebooks.working import approach_in, for_notebook

    notebooks, place = Notebooks(engine), Place(writing.branch, writing.forks, writing.revises)
    notebook = await notebooks.get(id := await notebooks.id_of(writing.name))
    if writing.options is None:
        drafts = await for_notebook(
            engine.modes.solve, notebook, place, text=text, mode=writing.mode, data=data
        )
        run: dict[str, Any] = {}
    else:
        approach = approach_in(notebook, place, writing.mode)
        drafts, run = await stated(engine, terminal, approach, text, **writing.options)
    last = (thoughts := await notebooks.add(id, drafts, place))[-1]
    told = f"Thought {last.number}, in {last.branch}" + f", in place of {last.revises}" * bool(last.revises)
    where = {"notebook": id, "thought": last.number, "branch": last.branch}
    terminal.result(run | where | as_data(thoughts), f"{told}.\n\n{as_text(thoughts)}".rstrip())
