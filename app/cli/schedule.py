"""`deepthink schedule`."""

from collections.abc import Awaitable, Callable
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from deepthink.app.cli.grouping import Commands
from deepthink.app.cli.inputs import pairs_in
from deepthink.app.cli.shared import (
    AllowFlag,
    LanguageFlag,
    MaxCallsFlag,
    MaxCostFlag,
    ModelFlags,
    PaceFlag,
    given,
    with_engine,
)
from deepthink.app.cli.signals import on_signal
from deepthink.app.cli.terminal import Terminal, table
from deepthink.engine.errors import InputError
from deepthink.engine.text import counted

if TYPE_CHECKING:
    from deepthink.agent.schedule.firings import Firing
    from deepthink.agent.schedule.scheduler import Scheduler
    from deepthink.agent.schedule.schedules import Schedule, Schedules
    from deepthink.engine.core import Deepthink

T = TypeVar("T")

commands = Commands("Explore, research, run routines and watch pages while you are away.")

Id = Annotated[str, typer.Argument(metavar="ID", help="A schedule's id, or its start.")]
StepsFlag = Annotated[int | None, typer.Option("--steps", help="The most steps in each run.")]
MinutesFlag = Annotated[float | None, typer.Option("--minutes", help="The time for each run; 30 by default.")]

_WHEN = "Such as “daily at 08:00”, “weekdays”, “every 6 hours”, or a cron line."
_SERVED = "It fires while the window or `deepthink schedule serve` is running."


@commands.command()
def add(
    context: typer.Context,
    kind: Annotated[
        str, typer.Argument(metavar="explore|research|routine|watch|digest", help="What it does.")
    ],
    when: Annotated[str, typer.Option(metavar="TIME", help=_WHEN)],
    subject: Annotated[str, typer.Argument(help="A topic, a question, or a routine's name.")] = "",
    zone: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A time zone, such as Europe/Berlin; else this computer's."),
    ] = None,
    surprise: Annotated[bool, typer.Option("--surprise", help="Explore a topic of its choosing.")] = False,
    start: Annotated[str | None, typer.Option(metavar="URL|FOLDER", help="Where to begin exploring.")] = None,
    url: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="The page to watch, or one for a report.")
    ] = None,
    file: Annotated[list[str] | None, typer.Option(metavar="PATH", help="A file for a report.")] = None,
    no_search: Annotated[bool, typer.Option("--no-search", help="Report only on what is given.")] = False,
    param: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="A parameter of a routine.")
    ] = None,
    steps: StepsFlag = None,
    minutes: MinutesFlag = None,
    max_calls: MaxCallsFlag = None,
    max_cost: MaxCostFlag = None,
    allow: AllowFlag = None,
    language: LanguageFlag = None,
) -> None:
    """Add a schedule."""
    from deepthink.agent.schedule.order import Order

    order = Order.checked(
        **given(kind=kind, subject=subject, when=when, zone=zone, language=language, surprise=surprise),
        **given(
            start=start, urls=url, files=file, search=not no_search, parameters=pairs_in("--param", param)
        ),
        **given(allow=allow, steps=steps, minutes=minutes, max_calls=max_calls, max_cost=max_cost),
    )
    schedule = _with_schedules(lambda schedules: schedules.add(order))
    context.obj.result(_data(schedule), f"Added {schedule.id}, next at {_due(schedule)}.\n{_SERVED}")


@commands.command("list")
def list_schedules(context: typer.Context) -> None:
    """List the schedules, the soonest first, and what they have spent today."""

    async def work(schedules: "Schedules") -> tuple[dict[str, Any], str]:
        listed = [(each, await schedules.firings.of(each.id, 1)) for each in await schedules.all()]
        spent = await schedules.firings.spent_on(schedules.clock())
        data = [_data(each) | {"last": _json(last[0]) if last else None} for each, last in listed]
        rows = table(
            (
                each.id,
                each.order.kind,
                each.order.when,
                _due(each),
                last[0].status if last else "-",
                each.order.title,
            )
            for each, last in listed
        )
        said = f"{rows}\nSpent today: {counted(spent.calls, 'model call')}, ${spent.cost:.2f}."
        today = {"calls": spent.calls, "cost": spent.cost}
        return {"schedules": data, "today": today}, said if listed else "There are no schedules yet."

    context.obj.result(*_with_schedules(work))


@commands.command()
def show(context: typer.Context, id: Id) -> None:
    """Print a schedule and its firings, newest first."""

    async def work(schedules: "Schedules") -> tuple["Schedule", list["Firing"]]:
        return (schedule := await schedules.find(id)), await schedules.firings.of(schedule.id)

    schedule, firings = _with_schedules(work)
    order = schedule.order
    asked = order.model_dump(exclude_defaults=True) | {"zone": order.zone, "minutes": f"{order.minutes:g}"}
    facts = table([("id", schedule.id), *((name, _in_words(value)) for name, value in asked.items())])
    history = "\n".join(f"{_time(each.started, schedule)}  {_told(each)}" for each in firings)
    said = f"{facts}\n\nNext: {_due(schedule)}\n\n{history or 'It has not fired yet.'}"
    context.obj.result(_data(schedule) | {"firings": list(map(_json, firings))}, said)


@commands.command()
def edit(
    context: typer.Context,
    id: Id,
    subject: Annotated[str | None, typer.Option(help="Its topic or question.")] = None,
    when: Annotated[str | None, typer.Option(metavar="TIME", help=_WHEN)] = None,
    zone: Annotated[
        str | None, typer.Option(metavar="NAME", help="A time zone, such as Europe/Berlin.")
    ] = None,
    steps: StepsFlag = None,
    minutes: MinutesFlag = None,
    max_calls: MaxCallsFlag = None,
    max_cost: MaxCostFlag = None,
    unset: Annotated[
        list[str] | None, typer.Option(metavar="LIMIT", help="Lift this limit, such as max-cost.")
    ] = None,
) -> None:
    """Change a schedule's times, budget or subject. It keeps its history."""
    from deepthink.agent.schedule.order import LIMITS

    changes = given(subject=subject, when=when, zone=zone, steps=steps, minutes=minutes)
    changes |= given(max_calls=max_calls, max_cost=max_cost)
    for flag in unset or ():
        if (name := flag.strip("-").replace("-", "_")) not in LIMITS:
            raise InputError(f"“{flag}” is not a limit; unset minutes, steps, max-calls or max-cost.")
        changes.setdefault(name, None)
    if not changes:
        raise InputError("Nothing is to change; give a flag such as --when or --max-cost.")
    schedule = _with_schedules(lambda schedules: schedules.edit(id, changes))
    context.obj.result(_data(schedule), f"Changed {schedule.id}. Next: {_due(schedule)}.")


@commands.command()
def pause(context: typer.Context, id: Id) -> None:
    """Keep a schedule from firing."""
    schedule = _with_schedules(lambda schedules: schedules.pause(id))
    context.obj.result(_data(schedule), f"Paused {schedule.id}.")


@commands.command()
def resume(context: typer.Context, id: Id) -> None:
    """Let a schedule fire again, from its next time on."""
    schedule = _with_schedules(lambda schedules: schedules.resume(id))
    context.obj.result(_data(schedule), f"Resumed {schedule.id}, next at {_due(schedule)}.")


@commands.command()
def delete(context: typer.Context, id: Id) -> None:
    """Delete a schedule and its history. Its journal entries stay."""
    schedule = _with_schedules(lambda schedules: schedules.remove(id))
    context.obj.result({"id": schedule.id, "deleted": True}, f"Deleted {schedule.id}.")


@commands.command()
def run(
    context: typer.Context,
    id: Annotated[str | None, typer.Argument(help="The schedule to fire now.")] = None,
    due: Annotated[bool, typer.Option("--due", help="Fire whatever is due, and end. For cron.")] = False,
    pace: PaceFlag = None,
    *,
    choice: ModelFlags,
) -> None:
    """Fire one schedule now, or all that are due."""
    if due == (id is not None):
        raise InputError("Give either a schedule's id or --due.")
    terminal: Terminal = context.obj

    async def work(engine: "Deepthink") -> list["Firing"]:
        scheduler = _scheduler(engine, terminal)
        with on_signal(scheduler.close):
            fired = await scheduler.run_due() if id is None else [await scheduler.run_now(id)]
        if fired is None:
            terminal.say("Another window or terminal is firing the schedules.")
        return [firing for firing in fired or () if firing]

    firings = with_engine(work, choice, pace=pace)
    terminal.result({"firings": list(map(_json, firings))}, "")
    statuses = {firing.status for firing in firings}
    raise typer.Exit(3 if "needs_approval" in statuses else int(bool(statuses & {"failed", "skipped"})))


@commands.command()
def serve(
    context: typer.Context,
    pace: PaceFlag = None,
    *,
    choice: ModelFlags,
) -> None:
    """Fire the schedules as they fall due, with no window, until Ctrl+C."""
    terminal: Terminal = context.obj
    fired: list[Firing] = []

    async def work(engine: "Deepthink") -> None:
        scheduler = _scheduler(engine, terminal)
        scheduler.listeners.append(lambda _, firing: fired.append(firing))
        with on_signal(scheduler.close):
            terminal.say(f"Serving the schedules ({len(await scheduler.schedules.all())}) until Ctrl+C.")
            await scheduler.serve()

    with_engine(work, choice, pace=pace)
    terminal.result({"firings": [_json(each) for each in fired if each.status != "running"]}, "")


def _with_schedules(work: Callable[["Schedules"], Awaitable[T]]) -> T:
    from deepthink.agent.schedule.schedules import Schedules

    return with_engine(lambda engine: work(Schedules(engine)))


def _scheduler(engine: "Deepthink", terminal: Terminal) -> "Scheduler":
    from deepthink.agent.schedule.scheduler import Scheduler

    def tell(schedule: "Schedule", firing: "Firing") -> None:
        head = f"{_time(firing.started, schedule)}  {schedule.order.title}"
        if firing.status == "running" or terminal.as_json:
            terminal.say(f"{head}  {_told(firing)}")
        else:
            terminal.write(f"{head}  {_told(firing)}\n")

    scheduler = Scheduler(engine, report=terminal.progress)
    scheduler.listeners.append(tell)
    return scheduler


def _data(schedule: "Schedule") -> dict[str, Any]:
    own = schedule.model_dump(mode="json", exclude={"order"}) | {"paused": schedule.due is None}
    return own | {"title": schedule.order.title} | schedule.order.model_dump(mode="json")


def _json(firing: "Firing") -> dict[str, Any]:
    return firing.model_dump(mode="json")


def _told(firing: "Firing") -> str:
    lines = [f"{firing.status}  {firing.summary}".rstrip()]
    lines += [f"Entry: {firing.entry}"] * bool(firing.entry)
    if firing.status == "needs_approval":
        lines.append(f"Go on with: deepthink runs approve {firing.run} && deepthink runs resume {firing.run}")
    return "\n  ".join(lines)


def _due(schedule: "Schedule") -> str:
    return _time(schedule.due, schedule) if schedule.due else "paused"


def _time(moment: datetime, schedule: "Schedule") -> str:
    return f"{moment.astimezone(schedule.order.timing.zone):%a %Y-%m-%d %H:%M %Z}"


def _in_words(value: object) -> object:
    if isinstance(value, dict):
        return ", ".join(f"{name}={each}" for name, each in value.items())
    return ", ".join(value) if isinstance(value, tuple) else value
