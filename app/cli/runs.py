"""`deepthink runs`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from deepthink.app.cli import ask, batch, do, explore, flow, recall, research, thoughts
from deepthink.app.cli.acting import NetworkFlag, answering
from deepthink.app.cli.asking import card, has_a_person
from deepthink.app.cli.grouping import Commands
from deepthink.app.cli.searching import ConcurrencyFlag, OutFlag, check_out, save_out
from deepthink.app.cli.shared import (
    AllowFlag,
    ApproveFlag,
    CdpFlag,
    LimitFlags,
    ModelFlags,
    PaceFlag,
    given,
    with_engine,
)
from deepthink.app.cli.terminal import Terminal, table
from deepthink.engine.errors import InputError

if TYPE_CHECKING:
    from deepthink.engine.core import Deepthink
    from deepthink.engine.runs.approvals import Answer, Pending
    from deepthink.engine.runs.events import Event
    from deepthink.engine.runs.runs import RunListing

commands = Commands("List, show, stop, approve, resume, replay, export and delete runs.")

RunId = Annotated[str, typer.Argument(metavar="RUN", help="A run's id, or its start.")]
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
def export(context: typer.Context, run: RunId, out: OutFlag = None) -> None:
    """Print a run's events, one JSON object a line; or write a question's run as files."""
    if out:
        from deepthink.engine.reasoning.deep.export import write_out

        listing = with_engine(lambda engine: engine.runs.find(run))
        check_out(out)
        place = with_engine(lambda engine: write_out(engine, listing.run, out))
        context.obj.result({"run": listing.run, "out": str(place)}, str(place))
        return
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
    network: NetworkFlag = None,
    change_model: Annotated[bool, typer.Option("--change-model", help="Go on with another model.")] = False,
    concurrency: ConcurrencyFlag = None,
    out: OutFlag = None,
    *,
    choice: ModelFlags,
    limits: LimitFlags,
) -> None:
    """Go on with a run that needed approval, or was stopped or cut short."""
    changes = given(approve=approve, steps=steps, pace=pace, allow=allow, cdp_url=cdp_url, network=network)
    changes |= given(concurrency=concurrency, **vars(limits))
    going = partial(_resume, context.obj, run, changes, change_model, out)
    raise typer.Exit(with_engine(going, choice))


@commands.command()
def replay(context: typer.Context, run: RunId) -> None:
    """Go through a run again from its record, with no model and no browser."""
    from deepthink.agent import kinds
    from deepthink.agent.batch.record import BatchResult
    from deepthink.agent.browsing.explore.result import ExploreResult
    from deepthink.agent.browsing.task.result import TaskResult
    from deepthink.agent.flows.record import FlowResult
    from deepthink.agent.notebooks.stating import Stated
    from deepthink.agent.recall.record import RecallResult
    from deepthink.agent.researching.result import ResearchResult
    from deepthink.engine.reasoning.tournaments.jobs import RANK

    terminal: Terminal = context.obj

    async def again(engine: "Deepthink") -> tuple[str, kinds.Result]:
        listing = await engine.runs.find(run)
        return listing.kind, await kinds.replay(engine, listing, terminal.say)

    kind, result = with_engine(again)
    match result:
        case ExploreResult():
            raise typer.Exit(explore.show(result, terminal))
        case TaskResult():
            raise typer.Exit(do.show(result, terminal))
        case RecallResult():
            raise typer.Exit(recall.show(result, terminal))
        case ResearchResult():
            raise typer.Exit(research.show(result, terminal))
        case BatchResult():
            raise typer.Exit(batch.show(result, terminal))
        case FlowResult():
            raise typer.Exit(flow.show(result, terminal))
        case Stated() if result.drafts:
            thoughts.show(result.drafts, thoughts.run_of(result), terminal)
        case _:
            raise typer.Exit(ask.show(result, terminal, is_ranking=kind == RANK))


@commands.command()
def delete(context: typer.Context, run: RunId) -> None:
    """Delete a run's events, prompts and replies. Its journal entry or chat message stays."""
    from deepthink.agent.journal.purging import purge_run

    async def remove(engine: "Deepthink") -> str:
        await purge_run(engine, id := (await engine.runs.find(run)).run)
        return id

    id = with_engine(remove)
    context.obj.result({"run": id, "deleted": True}, f"Deleted run {id}.")


async def _resume(
    terminal: Terminal,
    id: str,
    changes: dict[str, Any],
    change_model: bool,
    out: Path | None,
    engine: "Deepthink",
) -> int:
    from deepthink.agent import kinds
    from deepthink.agent.batch.batch import Batch
    from deepthink.agent.browsing.explore.exploration import Exploration
    from deepthink.agent.browsing.routines.routines import Routines
    from deepthink.agent.browsing.task.task import Task
    from deepthink.agent.chat.turn import Turn
    from deepthink.agent.flows.job import StagedJob
    from deepthink.agent.notebooks.stating import Stating
    from deepthink.agent.researching.research import Research

    run = await engine.runs.find(id)
    if out and run.kind not in kinds.QUESTIONS:
        raise InputError("--out means nothing to this kind of run; leave it out.")
    check_out(out)
    if not change_model:
        engine.keep_to(await engine.runs.model_of(run.run))
    match job := await kinds.resuming(
        engine, run, changes, attended=has_a_person(), report=terminal.progress
    ):
        case Exploration():
            return explore.show(await explore.attend(job, terminal), terminal)
        case Task():
            result = await do.attend(engine, job, terminal)
            await Routines(engine).mend(job)
            return do.show(result, terminal)
        case Research():
            return await research.attend(engine, job, terminal)
        case Batch():
            return batch.show(await batch.attend(job, terminal), terminal)
        case StagedJob():
            return await flow.attend(engine, job, terminal)
        case Stating():
            drafts, more = await thoughts.attend(job, terminal)
            if place := await save_out(engine, run.run, out, terminal):
                more["out"] = str(place)
            thoughts.show(drafts, more, terminal)
            return 0
        case _:
            reasoning = job.reasoning if isinstance(job, Turn) else job
            async with answering(engine, reasoning, terminal):
                return await ask.attend(reasoning, job.go, terminal, out=out)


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
