"""`deepthink doctor`."""

from dataclasses import asdict
from typing import Annotated

import typer

from deepthink.app.cli.shared import BaseUrlFlag, ModelFlag, ProviderFlag, with_engine
from deepthink.app.cli.terminal import table


def doctor(
    context: typer.Context,
    provider: ProviderFlag = None,
    model: ModelFlag = None,
    base_url: BaseUrlFlag = None,
    offline: Annotated[bool, typer.Option("--offline", help="Leave out the check of the network.")] = False,
) -> None:
    """Check the folders, browser, keyring, network and model, and say what to do about any that fail."""
    from deepthink.agent.checkup import check_up

    checks = with_engine(lambda engine: check_up(engine, network=not offline), provider, model, base_url)
    is_well = all(check.status != "failed" for check in checks)
    rows = table((check.status, check.name, check.detail) for check in checks)
    context.obj.result({"ok": is_well, "checks": [asdict(check) for check in checks]}, rows)
    raise typer.Exit(0 if is_well else 1)
