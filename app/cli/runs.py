"""`deepthink runs`."""

from typing import TYPE_CHECKING, Annotated

import typer

from deepthink.app.cli import do
from deepthink.app.cli.asking import card
from deepthink.app.cli.shared import (
    AllowFlag,
    ApproveFlag,
    BaseUrlFlag,
    CdpFlag,
    MaxCallsFlag,
    ModelFlag,
    PaceFlag,
    ProviderFlag,
    with_engine,
)
from deepthink.app.cli.terminal import Terminal, table

if TYPE_CHECKING:
    from deepthink.agent.browsing.task.result import TaskResult
    from deepthink.engine.core import Deepthink
    from deepthink.engine.runs.approvals import Answer, Pending
    from deepthink.engine.runs.events import Event
    from deepthink.engine.runs.runs import RunListing

commands = typer.Typer(help="List, show, stop, approve, resume and export runs.")

RunId = Annotated[str, typer.Argument(metavar="RUN", help="An id, or its start.")]
ApprovalId = Annotated[str, typer.Argument(metavar="ID", help="The approval's id, or its run's.")]


@commands.command("list")
def list_runs(context: typer.Context) -> None:
    """List the runs, newest first."""
    runs, pending = with_engine(_with_approvals)
    waiting = {each.run: each.approval for each in pending}
    lines = [table(map(_row, runs)) or "There are no runs yet."]
    lines += [
        f"\nRun {each.run} waits for approval {each.approval.id}.\n{card(each.approval)}" for each in pending
    ]
    listed = [
        run.model_dump(mode="json")
        | ({"approval": waiting[run.run].model_dump()} if run.run in waiting else {})
        for run in runs
    ]
    context.obj.result({"runs": listed}, "\n".join(lines))


@commands.command()
def show(context: typer.Context, run: RunId) -> None:
    """Print a run's status, usage and events."""
    listing, events = with_engine(lambda engine: _with_events(engine, run))
    cost = "unknown" if listing.usage.cost is None else f"${listing.usage.cost:.4f}"
    usage = f"Model calls: {listing.usage.calls}. Tokens: {listing.usage.tokens}. Cost: {cost}."
    rows = table(
        (event.seq, f"{event.time.astimezone():%H:%M:%S}", event.type, _gist(event)) for event in events
    )
    data = {**listing.model_dump(mode="json"), "events": [event.model_dump(mode="json") for event in events]}
    context.obj.result(data, "\n".join([table([_row(listing)]), usage, rows]))


@commands.command()
def export(context: typer.Context, run: RunId) -> None:
    """Print a run's events, one JSON object a line."""
    listing, events = with_engine(lambda engine: _with_events(engine, run))
    data = {"run": listing.run, "events": [event.model_dump(mode="json") for event in events]}
    context.obj.result(data, "\n".join(event.model_dump_json(ensure_ascii=True) for event in events))


@commands.command()
def stop(context: typer.Context, run: RunId) -> None:
    """Stop a run, in whichever window or terminal it is going."""
    listing, was_live = with_engine(lambda engine: engine.runs.request_stop(run))
    said = f"Asked run {listing.run} to stop." if was_live else f"Run {listing.run} has already ended."
    context.obj.result({"run": listing.run, "status": listing.status, "stopping": was_live}, said)


@commands.command()
def approve(
    context: typer.Context,
    id: ApprovalId,
    always: Annotated[bool, typer.Option("--always", help="Also approve this site from now on.")] = False,
) -> None:
    """Approve what a run is waiting to do."""
    _answer(context.obj, id, "always" if always else "once")


@commands.command()
def deny(context: typer.Context, id: ApprovalId) -> None:
    """Refuse what a run is waiting to do."""
    _answer(context.obj, id, "deny")


@commands.command()
def resume(
    context: typer.Context,
    run: RunId,
    approve: ApproveFlag = None,
    steps: Annotated[int | None, typer.Option(help="Allow this many more actions.")] = None,
    cdp_url: CdpFlag = None,
    pace: PaceFlag = None,
    allow: AllowFlag = None,
    provider: ProviderFlag = None,
    model: ModelFlag = None,
    base_url: BaseUrlFlag = None,
    max_calls: MaxCallsFlag = None,
) -> None:
    """Go on with a task that needed approval, or was stopped or cut short."""
    terminal: Terminal = context.obj
    given = {
        "approve": approve,
        "steps": steps,
        "pace": pace,
        "max_calls": max_calls,
        "allow": allow,
        "cdp_url": cdp_url,
    }
    changes = {name: value for name, value in given.items() if value is not None}

    async def go_on(engine: "Deepthink") -> "TaskResult":
        from deepthink.agent.browsing.routines.routines import Routines
        from deepthink.agent.browsing.task.task import Task

        task = await Task.resuming(engine, run, changes, **do.front_end(terminal))
        used = task.record.model
        engine.ask_for(used.provider, used.name, used.base_url)
        result = await do.attend(engine, task, terminal)
        await Routines(engine).mend(task)
        return result

    raise typer.Exit(do.show(with_engine(go_on, provider, model, base_url), terminal))


def _answer(terminal: Terminal, id: str, answer: "Answer") -> None:
    async def give(engine: "Deepthink") -> tuple["Pending", bool]:
        pending = await engine.approvals.answer(id, answer)
        return pending, await engine.runs.is_owned(pending.run)

    pending, is_going = with_engine(give)
    said = f"{'Denied' if answer == 'deny' else 'Approved'}: {pending.approval.action}"
    said += "" if is_going else f"\nGo on with: deepthink runs resume {pending.run}"
    terminal.result({**pending.model_dump(), "answer": answer}, said)


async def _with_approvals(engine: "Deepthink") -> tuple[list["RunListing"], list["Pending"]]:
    return await engine.runs.listings(), await engine.approvals.pending()


async def _with_events(engine: "Deepthink", run: str) -> tuple["RunListing", list["Event"]]:
    listing = await engine.runs.find(run)
    return listing, await engine.runs.events(listing.run)


def _row(run: "RunListing") -> tuple[str, ...]:
    return run.run, f"{run.created.astimezone():%Y-%m-%d %H:%M}", run.kind, run.status, run.title


def _gist(event: "Event") -> str:
    return next(
        (
            str(event.data[key])
            for key in ("note", "title", "text", "answer", "status", "path")
            if event.data.get(key)
        ),
        "",
    )
