"""`deepthink routine`."""

import typer

from deepthink.app.cli.shared import with_engine
from deepthink.app.cli.terminal import table

commands = typer.Typer(help="Save a finished task, and run it again with no model.")


@commands.command("list")
def list_routines(context: typer.Context) -> None:
    """List the routines."""
    from deepthink.agent.browsing.routines.routines import Routines

    routines = with_engine(lambda engine: Routines(engine).list())
    said = table((each.name, each.goal) for each in routines) or "There are no routines yet."
    context.obj.result({"routines": [each.model_dump(mode="json") for each in routines]}, said)
