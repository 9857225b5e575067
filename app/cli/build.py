"""`deepthink build`."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from deepthink.app.cli.acting import NetworkFlag
from deepthink.app.cli.asking import has_a_person
from deepthink.app.cli.flow import attend
from deepthink.app.cli.shared import ApproveFlag, LanguageFlag, LimitFlags, ModelFlags, with_engine
from deepthink.app.cli.terminal import Terminal

if TYPE_CHECKING:
    from deepthink.engine.core import Deepthink


def build(
    context: typer.Context,
    description: Annotated[str, typer.Argument(metavar="DESCRIPTION", help="What the project is to do.")],
    out: Annotated[
        str, typer.Option("--out", "-o", metavar="DIR", help="A new or empty folder to build in.")
    ],
    kind: Annotated[
        Literal["python", "node", "web"] | None,
        typer.Option(help="The kind of project; else the description decides."),
    ] = None,
    network: NetworkFlag = None,
    approve: ApproveFlag = None,
    language: LanguageFlag = None,
    *,
    choice: ModelFlags,
    limits: LimitFlags,
) -> None:
    """Build a Python, Node or static web project, run it, test it and repair it."""
    from deepthink.agent.acting.grant import Grant
    from deepthink.agent.builder.design import Wish

    terminal: Terminal = context.obj
    wish = Wish.checked(description=description, kind=kind, language=language)
    grant = Grant.checked(network=network, approve=approve or "ask")

    async def work(engine: "Deepthink") -> int:
        from deepthink.agent.builder.job import BuildJob

        job = await BuildJob.begun(
            engine, wish, out, grant, attended=has_a_person(), report=terminal.progress, **vars(limits)
        )
        return await attend(engine, job, terminal)

    raise typer.Exit(with_engine(work, choice))
