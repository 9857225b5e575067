"""Reading a stored run, and following it for as long as it goes on elsewhere."""

import asyncio
from contextlib import suppress

from PySide6.QtCore import QObject, Signal

from deepthink.agent.researching.options import ResearchOptions
from deepthink.agent.researching.record import ResearchRecord
from deepthink.app.window.tasks import Tasks
from deepthink.engine.errors import DeepthinkError
from deepthink.engine.runs.runs import LIVE, Runs

_POLL_SECONDS = 1


class Opener(QObject):
    # With the record and its options: when it is first read, and again when the run has ended.
    opened = Signal(object, object)
    # With the record of a run that is still going.
    advanced = Signal(object)
    # With the run's id, and the cause.
    failed = Signal(str, str)

    def __init__(self, runs: Runs, tasks: Tasks) -> None:
        super().__init__()
        self._runs, self._tasks = runs, tasks
        self._opening: asyncio.Task[None] | None = None

    def open(self, id: str) -> None:
        self._opening = self._tasks.start(self._open(id), replacing=self._opening)

    def reopen(self, id: str) -> None:
        """The run that was open when the window last closed, if it is still there."""

        async def reopen() -> None:
            with suppress(DeepthinkError):
                await self._open((await self._runs.find(id)).run)

        self._opening = self._tasks.start(reopen(), replacing=self._opening)

    def ask_owner_to_stop(self, id: str) -> None:
        async def ask() -> None:
            await self._runs.request_stop(id)

        self._tasks.start(ask())

    def cancel(self) -> None:
        if self._opening:
            self._opening.cancel()

    async def _open(self, id: str) -> None:
        try:
            record, options = await self._read(id)
            self.opened.emit(record, options)
            while record.status in LIVE:
                await asyncio.sleep(_POLL_SECONDS)
                record, options = await self._read(id)
                if record.status in LIVE:
                    self.advanced.emit(record)
                else:
                    self.opened.emit(record, options)
        except DeepthinkError as error:
            self.failed.emit(id, str(error))

    async def _read(self, id: str) -> tuple[ResearchRecord, ResearchOptions]:
        await self._runs.mark_interrupted()
        listing = await self._runs.find(id)
        events = await self._runs.events(listing.run)
        record = await asyncio.to_thread(ResearchRecord.of, listing.run, events)
        return record, record.asked.options if record.asked else ResearchOptions(question=listing.title)
