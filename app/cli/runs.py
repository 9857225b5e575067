"""`deepthink runs`."""

from typing import TYPE_CHECKING, Annotated

import typer

from deepthink.app.cli.shared import with_engine
from deepthink.app.cli.terminal import table

if TYPE_CHECKING:
    from deepthink.engine.core import Deepthink
    from deepthink.engine.runs.events import Event
    from deepthink.engine.runs.runs import RunListing

commands = typer.Typer(help="List, show, stop and export runs.")

RunId = Annotated[str, typer.Argument(metavar="RUN", help="An id, or its start.")]


@commands.command("list")
def list_runs(context: typer.Context) -> None:
    """List the runs, newest first."""
    runs = with_engine(lambda engine: engine.runs.listings())
    rows = table(map(_row, runs)) or "There are no runs yet."
    context.obj.result({"runs": [run.model_dump(mode="json") for run in runs]}, rows)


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


async def _with_events(engine: "Deepthink", run: str) -> tuple["RunListing", list["Event"]]:
    listing = await engine.runs.find(run)
    return listing, await engine.runs.events(listing.run)


def _row(run: "RunListing") -> tuple[str, ...]:
    return run.run, f"{run.created.astimezone():%Y-%m-%d %H:%M}", run.kind, run.status, run.title


def _gist(event: "Event") -> str:
    return next(
        (str(event.data[key]) for key in ("note", "title", "text", "status", "path") if event.data.get(key)),
        "",
    )
