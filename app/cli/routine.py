"""`deepthink routine`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from deepthink.app.cli.do import attend, front_end, show
from deepthink.app.cli.grouping import Commands
from deepthink.app.cli.inputs import pairs_in
from deepthink.app.cli.shared import (
    AllowFlag,
    ApproveFlag,
    CdpFlag,
    LanguageFlag,
    MaxCallsFlag,
    ModelFlags,
    OverwriteFlag,
    PaceFlag,
    PolicyFlag,
    ProfileFlag,
    with_engine,
)
from deepthink.app.cli.terminal import Terminal, table

if TYPE_CHECKING:
    from deepthink.agent.browsing.routines.routine import Routine
    from deepthink.agent.browsing.routines.routines import Routines
    from deepthink.agent.browsing.task.result import TaskResult
    from deepthink.engine.core import Deepthink

commands = Commands("Save a finished task, and run it again with no model.")

NameArgument = Annotated[str, typer.Argument(metavar="NAME", help="The routine's name.")]


@commands.command()
def save(
    context: typer.Context,
    run: Annotated[str, typer.Argument(metavar="RUN", help="A confirmed task's id, or its start.")],
    name: NameArgument,
    param: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="Make a parameter of a value that the task used."),
    ] = None,
    overwrite: OverwriteFlag = False,
) -> None:
    """Save a finished task as a routine."""
    values = pairs_in("--param", param)

    async def work(engine: "Deepthink") -> dict[str, Any]:
        routines = _routines(engine)
        return _data(await routines.save(run, name, values, replace=overwrite), routines)

    data = with_engine(work)
    said = f"Saved “{data['name']}” in {data['path']}.\nRun it with `deepthink routine run {data['name']}`."
    context.obj.result(data, said)


@commands.command("run")
def run_routine(
    context: typer.Context,
    name: NameArgument,
    param: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="A value in place of the saved one."),
    ] = None,
    approve: ApproveFlag = None,
    browser_profile: ProfileFlag = None,
    cdp_url: CdpFlag = None,
    pace: PaceFlag = None,
    policy: PolicyFlag = None,
    allow: AllowFlag = None,
    language: LanguageFlag = None,
    max_calls: MaxCallsFlag = None,
    *,
    choice: ModelFlags,
) -> None:
    """Run a routine. The model is asked only about a step that no longer fits, which is then mended."""
    terminal: Terminal = context.obj
    values = pairs_in("--param", param)
    changes: dict[str, Any] = {"approve": approve, "browser_profile": browser_profile, "cdp_url": cdp_url}
    changes |= {"pace": pace, "policy": policy, "allow": allow, "language": language, "max_calls": max_calls}

    async def work(engine: "Deepthink") -> "TaskResult":
        routines = _routines(engine)
        task = await routines.task(name, values, changes, **front_end(terminal))
        result = await attend(engine, task, terminal)
        if await routines.mend(task):
            result.notices.append(f"The routine “{name}” was mended.")
            terminal.say(result.notices[-1])
        return result

    raise typer.Exit(show(with_engine(work, choice), terminal))


@commands.command("list")
def list_routines(context: typer.Context) -> None:
    """List the routines."""

    async def work(engine: "Deepthink") -> dict[str, Any]:
        routines = _routines(engine)
        listed = [_data(routine, routines) for routine in await routines.list()]
        return {"routines": listed, "problems": list(routines.problems)}

    data = with_engine(work)
    rows = table((each["name"], ", ".join(each["parameters"]), each["goal"]) for each in data["routines"])
    context.obj.result(data, "\n".join([rows or "There are no routines yet.", *data["problems"]]))


@commands.command("show")
def show_routine(context: typer.Context, name: NameArgument) -> None:
    """Print a routine's goal, parameters and steps."""
    from deepthink.agent.browsing.routines.moves import in_words

    async def work(engine: "Deepthink") -> tuple["Routine", dict[str, Any]]:
        routines = _routines(engine)
        routine = await routines.get(name)
        return routine, _data(routine, routines)

    routine, data = with_engine(work)
    lines = [routine.goal, *(f"{key} = {value}" for key, value in routine.parameters.items()), ""]
    lines += [f"{number}. {in_words(step.move)}" for number, step in enumerate(routine.steps, 1)]
    context.obj.result(data, "\n".join([*lines, "", f"File: {data['path']}"]))


@commands.command()
def delete(context: typer.Context, name: NameArgument) -> None:
    """Delete a routine."""
    with_engine(lambda engine: _routines(engine).remove(name))
    context.obj.result({"name": name, "deleted": True}, f"Deleted “{name}”.")


def _routines(engine: "Deepthink") -> "Routines":
    from deepthink.agent.browsing.routines.routines import Routines

    return Routines(engine)


def _data(routine: "Routine", routines: "Routines") -> dict[str, Any]:
    steps = [step.model_dump(mode="json", exclude_defaults=True) for step in routine.steps]
    return routine.model_dump(mode="json") | {"steps": steps, "path": str(routines.path(routine.name))}
