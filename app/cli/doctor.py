"""`deepthink doctor`."""

import asyncio
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from deepthink.app.cli.shared import ModelFlags
from deepthink.app.cli.terminal import table

if TYPE_CHECKING:
    from deepthink.agent.checkup.check import Check

# What matters most comes last, where a terminal leaves it in sight.
_ORDER = ("ok", "optional", "warning", "failed")


def doctor(
    context: typer.Context,
    offline: Annotated[bool, typer.Option("--offline", help="Leave out the check of the network.")] = False,
    *,
    choice: ModelFlags,
) -> None:
    """Try everything that Deepthink depends on, and say what to do about whatever is missing."""
    from deepthink.agent.checkup.checkup import check_up

    checks = asyncio.run(check_up(**vars(choice), network=not offline))
    is_well = all(check.status != "failed" for check in checks)
    context.obj.result({"ok": is_well, "checks": [asdict(check) for check in checks]}, _listing(checks))
    raise typer.Exit(0 if is_well else 1)


def _listing(checks: "list[Check]") -> str:
    groups = [[check for check in checks if check.status == status] for status in _ORDER]
    return "\n\n".join(
        table((check.status, check.name, check.detail) for check in group) for group in groups if group
    )
