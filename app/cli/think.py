"""`deepthink think`."""

import asyncio
import shutil
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from deepthink.app.cli.inputs import pairs_in, text_or_stdin
from deepthink.app.cli.shared import LanguageFlag, MaxCallsFlag, MaxCostFlag, ModelFlags, with_engine
from deepthink.app.cli.terminal import Terminal, table
from deepthink.app.cli.thoughts import ExportFlags, as_data, give_out, read_input, show, stated
from deepthink.engine.errors import InputError

if TYPE_CHECKING:
    from deepthink.agent.notebooks.approach import Approach
    from deepthink.agent.notebooks.events import Thought
    from deepthink.engine.core import Deepthink
    from deepthink.engine.modes.modes import Modes


@dataclass(frozen=True)
class _Job:
    approach: "Approach"
    data: dict[str, Any] | None
    problem: str
    seconds: float | None
    notebook: str | None
    save: bool
    options: dict[str, Any]


def think(
    context: typer.Context,
    mode: Annotated[
        str | None, typer.Argument(metavar="MODE", help="A mode, several with commas, a preset, or auto.")
    ] = None,
    file: Annotated[str | None, typer.Argument(metavar="FILE.json", help="The input; - reads stdin.")] = None,
    list_modes: Annotated[bool, typer.Option("--list", help="List the modes and presets.")] = False,
    example: Annotated[bool, typer.Option("--example", help="Print a valid input.")] = False,
    schema: Annotated[bool, typer.Option("--schema", help="Print the input's JSON schema.")] = False,
    recommend: Annotated[
        str | None, typer.Option("--recommend", metavar="WORDS", help="Propose modes for a problem.")
    ] = None,
    problem: Annotated[
        str | None,
        typer.Option(
            "--problem", metavar="WORDS", help="With no FILE, a model states the input. - reads stdin."
        ),
    ] = None,
    merge: Annotated[
        str | None,
        typer.Option(
            "--merge",
            metavar="HOW",
            help="For several modes: union, intersection, weight, hierarchy or dialectic.",
        ),
    ] = None,
    weight: Annotated[
        list[str] | None, typer.Option("--weight", metavar="MODE=N", help="A mode's weight.")
    ] = None,
    seconds: Annotated[
        float | None, typer.Option("--seconds", help="Each solver's deadline; 30 by default.")
    ] = None,
    save: Annotated[bool, typer.Option("--save", help="Keep it in a new notebook.")] = False,
    notebook: Annotated[
        str | None, typer.Option("--notebook", metavar="ID", help="Add it to this notebook.")
    ] = None,
    language: LanguageFlag = None,
    max_calls: MaxCallsFlag = None,
    max_cost: MaxCostFlag = None,
    *,
    wanted: ExportFlags,
    choice: ModelFlags,
) -> None:
    """Work a problem out in a reasoning mode. Code gives the result, so a JSON input needs no model."""
    from deepthink.agent.notebooks.approach import Approach
    from deepthink.agent.notebooks.notebook import Notebook

    terminal: Terminal = context.obj
    if list_modes:
        return _list(terminal)
    if recommend is not None:
        return _recommend(terminal, text_or_stdin(recommend))
    if mode is None and problem is None:
        raise InputError("Name a mode and its input, as in `deepthink think bayesian FILE.json`; see --list.")
    approach = Approach.named(mode or "auto").merged_by(merge, _weights(weight))
    if example or schema:
        return _print_json(terminal, approach.example if example else approach.schema)
    if file is None and problem is None:
        raise InputError(
            f"Give an input file, or --problem; `deepthink think {mode} --example` prints an input."
        )
    if seconds is not None and not 0 < seconds <= 86_400:
        raise InputError("--seconds must be above 0 and at most a day; correct it.")
    export = wanted.checked() if wanted.are_given else None
    data = None if file is None else read_input(file)
    options = {"language": language, "max_calls": max_calls, "max_cost": max_cost}
    job = _Job(approach, data, text_or_stdin(problem or ""), seconds, notebook, save, options)
    if data is None or save or notebook is not None:
        thoughts, more = with_engine(partial(_in_the_home, terminal, job), choice)
    else:
        thoughts, more = asyncio.run(_alone(job)), {}
    if export:
        return give_out(
            terminal, export, Notebook.unsaved(_title(thoughts), thoughts), more | as_data(thoughts)
        )
    return show(thoughts, more, terminal)


async def _alone(job: _Job) -> list["Thought"]:
    """A plain solve stores nothing, so it opens no home. Most modes need not even import the sandbox."""
    from deepthink.engine.home import Home
    from deepthink.engine.modes.modes import Modes, mode_named

    async with AsyncExitStack() as stack:
        sandbox = None
        if not job.approach.modes or any(mode_named(name).running for name in job.approach.modes):
            from deepthink.engine.sandbox.sandbox import Sandbox

            stack.push_async_callback((sandbox := Sandbox(Home.find().cache)).close)
        stack.push_async_callback((modes := Modes(sandbox)).close)
        return await _solved(modes, job)


async def _solved(modes: "Modes", job: _Job) -> list["Thought"]:
    from deepthink.agent.notebooks.working import from_input

    modes.deadline = job.seconds or modes.deadline
    return await from_input(modes.solve, job.approach, job.data or {}, job.problem)


async def _in_the_home(
    terminal: Terminal, job: _Job, engine: "Deepthink"
) -> tuple[list["Thought"], dict[str, Any]]:
    from deepthink.agent.notebooks.notebooks import Notebooks
    from deepthink.engine.runs.budget import Usage

    notebooks = Notebooks(engine)
    id = None if job.notebook is None else await notebooks.id_of(job.notebook)
    if job.data is None:
        engine.modes.deadline = job.seconds or engine.modes.deadline
        drafts, run = await stated(engine, terminal, job.approach, job.problem, **job.options)
    else:
        drafts, run = await _solved(engine.modes, job), {}
    if id:
        drafts = await notebooks.add(id, drafts)
    elif job.save:
        made = await notebooks.new(_title(drafts), mode=drafts[-1].mode, drafts=drafts)
        id, drafts = made.run, made.thoughts
        run = run or {"run": id, "status": "done", "usage": Usage().model_dump(mode="json")}
    else:
        return drafts, run
    terminal.say(f"Kept in notebook {id} as thought {drafts[-1].number}.")
    return drafts, run | {"notebook": id, "thought": drafts[-1].number}


def _title(thoughts: list["Thought"]) -> str:
    from deepthink.agent.notebooks.documents.blocks import kind_of
    from deepthink.engine.text import one_line, shorten

    return shorten(one_line(thoughts[0].text), 80) or kind_of(thoughts[-1])


def _weights(pairs: list[str] | None) -> dict[str, float]:
    try:
        return {mode: float(number) for mode, number in pairs_in("--weight", pairs, "MODE=N").items()}
    except ValueError:
        raise InputError("--weight takes MODE=N, such as bayesian=2; give a number after “=”.") from None


def _print_json(terminal: Terminal, value: dict[str, Any]) -> None:
    from deepthink.agent.notebooks.documents.blocks import pretty

    terminal.result(value, pretty(value))


def _list(terminal: Terminal) -> None:
    from deepthink.agent.notebooks.approach import listed
    from deepthink.engine.modes.export.tidy import wrapped
    from deepthink.engine.modes.modes import plugin_problems

    found = listed()
    room = max(40, shutil.get_terminal_size((110, 24)).columns - 20)
    modes = [(each["name"], each["about"]) for each in found["modes"]]
    presets = [(each["name"], f"{each['about']}\n{', '.join(each['modes'])}") for each in found["presets"]]
    tables = [
        table(
            (name * (not at), line)
            for name, about in rows
            for at, line in enumerate(wrapped(about, room) or [""])
        )
        for rows in (modes, presets)
    ]
    terminal.result(found, "\n\nPresets of several modes:\n".join(tables))
    for problem in plugin_problems():
        terminal.say(problem)


def _recommend(terminal: Terminal, problem: str) -> None:
    from deepthink.engine.modes.recommending import recommend

    found = with_engine(lambda engine: recommend(engine, problem, report=terminal.progress))
    text = (
        table((each.mode, each.reason) for each in found)
        or "No mode stands out; see `deepthink think --list`."
    )
    terminal.result({"recommendations": [each.model_dump(mode="json") for each in found]}, text)
