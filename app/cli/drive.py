"""`deepthink drive`."""

import asyncio
import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from deepthink.app.cli.asking import lines_of
from deepthink.app.cli.shared import AllowFlag, CdpFlag, PaceFlag, SeedFlag, with_engine
from deepthink.app.cli.signals import on_signal

if TYPE_CHECKING:
    from deepthink.agent.browsing.driving import DriveOptions
    from deepthink.engine.core import Deepthink


def drive(
    pace: PaceFlag = None,
    allow: AllowFlag = None,
    downloads: Annotated[Path | None, typer.Option(metavar="DIR", help="Save downloads here.")] = None,
    cdp_url: CdpFlag = None,
    language: Annotated[
        str | None, typer.Option(metavar="CODE", help="The browser's language, such as de.")
    ] = None,
    seed: SeedFlag = None,
) -> None:
    """Work the browser with no model: one JSON action a line in, one JSON reply a line out."""
    from deepthink.agent.browsing.driving import DriveOptions

    options = DriveOptions.checked(
        pace=pace, allow=allow or (), downloads=downloads, cdp_url=cdp_url, language=language, seed=seed
    )
    if not with_engine(lambda engine: _until_interrupted(engine, options)):
        raise typer.Abort


async def _until_interrupted(engine: "Deepthink", options: "DriveOptions") -> bool:
    serving = asyncio.ensure_future(_serve(engine, options))
    with on_signal(serving.cancel), suppress(asyncio.CancelledError):
        await serving
    return not serving.cancelled()


async def _serve(engine: "Deepthink", options: "DriveOptions") -> None:
    from deepthink.agent.browsing.driving import driving

    async with driving(engine, options) as driver:
        async for line in lines_of(sys.stdin.buffer):
            if line:
                # A caller that reads slowly must not hold up the pages' requests.
                await asyncio.to_thread(print, json.dumps(await driver.reply(line)), flush=True)
