"""`deepthink do`, and what `routine run` and `runs resume` share with it."""

import asyncio
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from deepthink.app.cli.asking import Attendant, has_a_person, how_to_approve
from deepthink.app.cli.shared import (
    AllowFlag,
    ApproveFlag,
    CdpFlag,
    LanguageFlag,
    MaxCallsFlag,
    ModelFlags,
    PaceFlag,
    PolicyFlag,
    ProfileFlag,
    SeedFlag,
    with_engine,
)
from deepthink.app.cli.signals import on_signal
from deepthink.app.cli.terminal import Terminal

if TYPE_CHECKING:
    from deepthink.agent.browsing.task.result import TaskResult
    from deepthink.agent.browsing.task.task import Task
    from deepthink.engine.core import Deepthink


def do(
    context: typer.Context,
    goal: Annotated[str, typer.Argument(help="What to do or find out, in your own words.")],
    start: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="Begin here, with a tab for each.")
    ] = None,
    steps: Annotated[int | None, typer.Option(help="Give up after this many actions; 40 by default.")] = None,
    approve: ApproveFlag = None,
    browser_profile: ProfileFlag = None,
    file: Annotated[list[Path] | None, typer.Option(help="A file that it may upload.")] = None,
    cdp_url: CdpFlag = None,
    pace: PaceFlag = None,
    policy: PolicyFlag = None,
    allow: AllowFlag = None,
    language: LanguageFlag = None,
    max_calls: MaxCallsFlag = None,
    seed: SeedFlag = None,
    *,
    choice: ModelFlags,
) -> None:
    """Do a task in the browser, asking before anything is sent, and show the evidence that it is done."""
    terminal: Terminal = context.obj
    asked: dict[str, Any] = {"goal": goal, "starts": start or (), "files": file or (), "allow": allow or ()}
    asked |= {"approve": approve or "ask", "browser_profile": browser_profile, "cdp_url": cdp_url}
    asked |= {"steps": steps, "max_calls": max_calls, "pace": pace, "policy": policy}
    asked |= {"language": language, "seed": seed}

    async def work(engine: "Deepthink") -> "TaskResult":
        # The model's worker takes the longest to start, so it goes first.
        warming = asyncio.ensure_future(engine.model.warm_up())
        try:
            await asyncio.to_thread(import_module, "deepthink.agent.browsing.task.task")
            from deepthink.agent.browsing.task.options import TaskOptions
            from deepthink.agent.browsing.task.task import Task

            task = Task(engine, TaskOptions.checked(**asked), **front_end(terminal))
            return await attend(engine, task, terminal)
        finally:
            warming.cancel()
            await asyncio.gather(warming, return_exceptions=True)

    raise typer.Exit(show(with_engine(work, choice), terminal))


def front_end(terminal: Terminal) -> dict[str, Any]:
    """The arguments that a `Task` gets from the terminal."""
    return {"attended": has_a_person(), "report": terminal.progress}


async def attend(engine: "Deepthink", task: "Task", terminal: Terminal) -> "TaskResult":
    """Run a task, telling its steps and putting its questions to the user."""
    task.subscribe(terminal.teller(task.record))
    async with Attendant(engine, terminal, task.stop, task.steer) as attendant:
        task.subscribe(lambda _event: attendant.put(task.record.approvals, task.record.question))
        with on_signal(task.stop):
            return await task.go()


def show(result: "TaskResult", terminal: Terminal) -> int:
    """Print the result, and give the exit code."""
    terminal.outcome(result, "\n".join(_lines(result)))
    return result.exit_code


def _lines(result: "TaskResult") -> list[str]:
    lines = [result.answer] if result.confirmed else []
    if result.approval:
        lines += how_to_approve(result.approval, result.run)
    elif not result.confirmed:
        lines.append(f"Not confirmed. {result.doubt}")
        lines += [f"The agent said: {result.answer}"] * bool(result.answer)
    if result.table:
        lines += ["", result.table.markdown(), ""]
    if result.evidence:
        lines.append("Evidence:")
    for each in result.evidence:
        quote = f"“{' '.join(each.text.split())}”\n  {each.url}"
        lines.append(f"- {quote if each.kind == 'quote' else each.text}")
    lines += [f"Downloaded: {path}" for path in result.downloads]
    return [*lines, f"Steps: {result.steps}. Run: {result.run}."]
