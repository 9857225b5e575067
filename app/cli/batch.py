"""`deepthink batch`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from deepthink.app.cli.shared import (
    AllowFlag,
    LanguageFlag,
    ModelFlags,
    OverwriteFlag,
    PaceFlag,
    given,
    with_engine,
)
from deepthink.app.cli.signals import on_signal
from deepthink.app.cli.terminal import Terminal, table
from deepthink.engine.errors import InputError
from deepthink.engine.text import one_line, shorten

if TYPE_CHECKING:
    from deepthink.agent.batch.batch import Batch
    from deepthink.agent.batch.record import BatchResult
    from deepthink.engine.core import Deepthink

QueueFlag = Annotated[
    str | None, typer.Option("--queue", metavar="NAME", help="Temporal's task queue; deepthink by default.")
]
JobsFlag = Annotated[int | None, typer.Option("--jobs", min=1, max=1000, help="The most jobs at once.")]


def batch(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="CSV or JSONL, with a job a line.")],
    kind: Annotated[
        Literal["ask", "research", "explore"], typer.Option(help="The kind of a job that names none.")
    ] = "ask",
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", metavar="FILE", help="Write the results to this .csv or .jsonl file."),
    ] = None,
    overwrite: OverwriteFlag = False,
    jobs: JobsFlag = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Begin anew, even if this list is half done.")
    ] = False,
    temporal: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Have the workers of this Temporal server do the jobs."),
    ] = None,
    queue: QueueFlag = None,
    max_calls: Annotated[int | None, typer.Option(help="The most model calls of each job.")] = None,
    language: LanguageFlag = None,
    allow: AllowFlag = None,
    pace: PaceFlag = None,
    *,
    choice: ModelFlags,
) -> None:
    """Run a list of questions, reports or explorations. Run it again to go on where it stopped."""
    from deepthink.agent.batch.batch import Batch
    from deepthink.agent.batch.jobs import jobs_in
    from deepthink.agent.batch.record import Listed

    terminal: Terminal = context.obj
    if queue and not temporal:
        raise InputError("A queue is Temporal's; add --temporal, or leave --queue out.")
    read = jobs_in(file, given(kind=kind, max_calls=max_calls, language=language, allow=allow, pace=pace))
    listed = Listed(jobs=read, at_once=jobs, temporal=temporal, queue=queue, out=out and out.absolute())
    if temporal and any(vars(choice).values()):
        terminal.say("Each worker uses its own model, so the one named here has no effect.")

    async def run(engine: "Deepthink") -> "BatchResult":
        if fresh:
            job = Batch(engine, listed, file.name, report=terminal.progress)
        else:
            job = await Batch.of(engine, listed, file.name, report=terminal.progress)
        job.may_overwrite |= overwrite
        return await attend(job, terminal)

    raise typer.Exit(show(with_engine(run, choice), terminal))


async def attend(job: "Batch", terminal: Terminal) -> "BatchResult":
    if done := len(job.record.jobs) - len(job.record.left):
        terminal.say(f"Going on with batch {job.run.id}: {done} of {len(job.record.jobs)} jobs are done.")
    job.run.listeners.append(terminal.teller(job.record))
    with on_signal(job.stop):
        return await job.go()


def show(result: "BatchResult", terminal: Terminal) -> int:
    from deepthink.engine.reasoning.answers import shown

    rows = (
        (
            job.id or job.number,
            job.status,
            shorten(one_line(job.text), 40),
            job.entry
            or shorten(one_line(job.error or ("" if job.answer is None else shown(job.answer))), 80),
        )
        for job in result.jobs
    )
    terminal.outcome(result, table(rows))
    return int(result.status != "done")
