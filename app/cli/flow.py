"""`deepthink flow`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from deepthink.app.cli.acting import GrantFlags, StepsFlag, answering
from deepthink.app.cli.asking import has_a_person, how_to_approve
from deepthink.app.cli.shared import LanguageFlag, LimitFlags, ModelFlags, with_engine
from deepthink.app.cli.signals import on_signal
from deepthink.app.cli.terminal import Terminal, table
from deepthink.engine.files import expanded

if TYPE_CHECKING:
    from deepthink.agent.flows.file import Flow
    from deepthink.agent.flows.job import StagedJob
    from deepthink.agent.flows.record import FlowResult
    from deepthink.engine.core import Deepthink

_PARTS = ("prompt", "command", "gate", "approval", "commit", "push")


def flow(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A TOML file of stages.")],
    check: Annotated[bool, typer.Option("--check", help="List the stages, and run nothing.")] = False,
    steps: StepsFlag = None,
    language: LanguageFlag = None,
    *,
    choice: ModelFlags,
    limits: LimitFlags,
    granted: GrantFlags,
) -> None:
    """Run a file of stages, each with a gate, in the current folder or in --workspace."""
    from deepthink.agent.flows.file import read_flow

    terminal: Terminal = context.obj
    written = read_flow(expanded(file))
    if check:
        terminal.result(written.model_dump(mode="json"), _listed(written))
        return
    granted.workspace = granted.workspace or [Path.cwd()]
    grant = granted.grant(steps)

    async def work(engine: "Deepthink") -> int:
        from deepthink.agent.flows.job import FlowJob

        job = await FlowJob.begun(
            engine,
            written,
            grant,
            attended=has_a_person(),
            report=terminal.progress,
            language=language,
            **vars(limits),
        )
        return await attend(engine, job, terminal)

    raise typer.Exit(with_engine(work, choice, pace=granted.pace))


async def attend(engine: "Deepthink", job: "StagedJob[Any, Any]", terminal: Terminal) -> int:
    """For a build too. Tells the stages as they go, puts approvals to the person, and gives the exit code."""
    job.subscribe(terminal.teller(job.record))
    async with answering(engine, job.reasoning, terminal):
        with on_signal(job.stop):
            result = await job.go()
    return show(result, terminal)


def show(result: "FlowResult", terminal: Terminal) -> int:
    terminal.remark(*(stage.output for stage in result.stages if stage.status == "failed" and stage.output))
    terminal.outcome(result, result.summary)
    if result.approval:
        terminal.remark(*how_to_approve(result.approval, result.run))
    elif not result.success:
        terminal.remark(f"Go on with: deepthink runs resume {result.run}")
    return result.exit_code


def _listed(flow: "Flow") -> str:
    return table(
        (stage.name, part, "yes" if value is True else value)
        for stage in flow.stages
        for part in _PARTS
        if (value := getattr(stage, part))
    )
