"""`deepthink worker`."""

import asyncio
from typing import Annotated

import typer

from deepthink.app.cli.batch import JobsFlag, QueueFlag
from deepthink.app.cli.shared import ModelFlags
from deepthink.app.cli.signals import on_signal
from deepthink.app.cli.terminal import Terminal


def worker(
    context: typer.Context,
    temporal: Annotated[
        str, typer.Option(metavar="ADDRESS", envvar="TEMPORAL_ADDRESS", help="The server, as HOST:PORT.")
    ],
    queue: QueueFlag = None,
    jobs: JobsFlag = 2,
    *,
    choice: ModelFlags,
) -> None:
    """Do the jobs of others' batches with this machine's model and browser, until Ctrl+C."""
    from deepthink.agent.batch.cluster.connecting import QUEUE, connected

    terminal: Terminal = context.obj

    async def work() -> int:
        client, ending = await connected(temporal), asyncio.Event()
        from deepthink.agent.batch.cluster.working import Hand, WorkersEngine

        async with WorkersEngine(**vars(choice)) as engine:
            # A worker whose model cannot be had would take jobs only to fail them.
            await engine.model.prepare(terminal.progress)
            hand = Hand(engine, terminal.progress, terminal.say)
            with on_signal(ending.set):
                await hand.work(client, queue or QUEUE, jobs or 1, ending)
        return hand.jobs

    done = asyncio.run(work())
    terminal.result({"jobs": done}, f"Jobs handed back: {done}.")
