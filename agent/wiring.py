"""Opening a home for the jobs: the engine, and whatever earlier runs left unwritten."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from deepthink.agent.browsing.record import KIND, Record
from deepthink.agent.journal.writing import write_entry
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import StorageError
from deepthink.engine.runs.runs import LIVE


@asynccontextmanager
async def opened(
    *, provider: str | None = None, model: str | None = None, base_url: str | None = None
) -> AsyncIterator[Deepthink]:
    async with Deepthink(provider=provider, model=model, base_url=base_url) as engine:
        await write_missing_entries(engine)
        yield engine


async def write_missing_entries(engine: Deepthink) -> None:
    """Write up, from their records, the explorations that a crash or a full disk left without an entry."""
    for id in await engine.runs.unsettled(KIND):
        # While the disk is still full, the record stays for a later start.
        with suppress(StorageError):
            async with engine.runs.adopted(id) as run:
                if run is None:
                    continue
                if run.status in LIVE:
                    await run.set_status("interrupted")
                await write_entry(engine, run, Record.of(id, await engine.runs.events(id)))
                await run.settle()
