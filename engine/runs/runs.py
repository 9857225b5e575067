"""All the runs of a home: starting one, finding one, and taking over those whose owner died."""

import asyncio
import json
import secrets
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from sqlite3 import Row

from filelock import FileLock, Timeout
from pydantic import BaseModel

from deepthink.engine.errors import DeepthinkError, InputError, Stopped, StorageError
from deepthink.engine.files import writing_to
from deepthink.engine.runs.budget import Budget, Usage
from deepthink.engine.runs.events import (
    Event,
    Listener,
    ModelCalled,
    Payload,
    RunResumed,
    RunStarted,
    Status,
    UsedModel,
    tell,
)
from deepthink.engine.runs.record import RunRecord
from deepthink.engine.runs.run import READ_ONLY, Effect, Replay, Run
from deepthink.engine.store.database import Database
from deepthink.engine.text import one_line

LIVE: tuple[Status, ...] = ("queued", "running", "paused")
_STOP_POLL_SECONDS = 0.2
_FAMILY = (
    "WITH RECURSIVE family(id) AS (SELECT ? UNION SELECT runs.id FROM runs, family WHERE parent = family.id)"
)


class RunListing(BaseModel):
    run: str
    kind: str
    title: str
    status: Status
    created: datetime
    parent: str | None
    usage: Usage

    @classmethod
    def of(cls, row: Row) -> "RunListing":
        return cls.model_validate({**row, "run": row["id"], "usage": json.loads(row["usage"])})


class Runs:
    def __init__(self, database: Database, locks: Path) -> None:
        self._database = database
        self._locks = locks
        self._listeners: list[Listener] = []

    def subscribe(self, listener: Listener) -> Callable[[], None]:
        """Hear the events of every run that this process owns. Returns the way to stop hearing them."""
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)

    def new(
        self, budget: Budget, *, effects: Collection[Effect] = READ_ONLY, parent: Run | None = None
    ) -> Run:
        """A run that can already be listened to and stopped. Nothing is stored until it is `owned`."""
        run = Run(self._database, secrets.token_hex(6), budget=budget, effects=effects, parent=parent)
        run.listeners.append(self._tell)
        return run

    async def continuing(self, id: str, budget: Budget, effects: Collection[Effect] = READ_ONLY) -> Run:
        """A stored run, to be listened to and then `resumed`. Its finished calls count against `budget`."""
        run = Run(self._database, id, budget=budget, effects=effects)
        query = f"{_FAMILY} SELECT data FROM events WHERE run IN family AND type = ?"
        for row in await self._database.read(query, id, ModelCalled.type):
            run.usage += ModelCalled.model_validate_json(row["data"]).usage
        run.listeners.append(self._tell)
        return run

    def replaying(self, id: str, budget: Budget) -> Run:
        return Replay(self._database, id, budget=budget)

    @asynccontextmanager
    async def owned(
        self, run: Run, kind: str, title: str, model: UsedModel | None = None
    ) -> AsyncIterator[None]:
        """Store the run and hold its lock. Unless the block sets a last status, the way it ends does."""
        async with self._locked(run.id):
            parent = run.parent.id if run.parent else None
            await self._database.write(
                "INSERT INTO runs (id, kind, title, parent, status, created, usage) VALUES (?,?,?,?,?,?,?)",
                *(run.id, kind, one_line(title), parent, run.status, datetime.now(UTC).isoformat(), "{}"),
            )
            started = RunStarted(kind=kind, title=title, budget=run.budget, parent=parent, model=model)
            async with self._going(run, started):
                yield

    @asynccontextmanager
    async def resumed(self, run: Run, model: UsedModel | None = None) -> AsyncIterator[None]:
        """As `owned`, for a stored run that has no other owner and is not done."""
        async with self._locked(run.id) as is_ours:
            if not is_ours:
                raise InputError(f"Run {run.id} is still going in another window or terminal; use it there.")
            if (await self.find(run.id)).status == "done":
                raise InputError(f"Run {run.id} is done, so there is nothing to resume; start a new one.")
            await self._database.write("UPDATE runs SET stops = 0, settled = 0 WHERE id = ?", run.id)
            async with self._going(run, RunResumed(budget=run.budget, model=model)):
                await run.set_status("running")
                yield

    @asynccontextmanager
    async def adopted(self, id: str) -> AsyncIterator[Run | None]:
        """A stored run under this process's lock, or None while another owner lives or it is settled."""
        async with self._locked(id) as is_ours:
            rows = await self._database.read("SELECT * FROM runs WHERE id = ? AND NOT settled", id)
            if not (is_ours and rows):
                yield None
                return
            listing, run = RunListing.of(rows[0]), Run(self._database, id, budget=Budget())
            run.status, run.usage = listing.status, listing.usage
            run.listeners.append(self._tell)
            yield run

    async def mark_interrupted(self) -> None:
        query = "SELECT id FROM runs WHERE NOT settled AND status IN (?, ?, ?)"
        for row in await self._database.read(query, *LIVE):
            # A full disk must not keep anyone from reading.
            with suppress(StorageError):
                async with self.adopted(row["id"]) as run:
                    if run and run.status in LIVE:
                        await run.set_status("interrupted")

    async def unsettled(self, kind: str) -> list[str]:
        rows = await self._database.read("SELECT id FROM runs WHERE NOT settled AND kind = ?", kind)
        return [row["id"] for row in rows]

    async def listings(self, *, kind: str | None = None, most: int | None = None) -> list[RunListing]:
        """Newest first."""
        query = "SELECT * FROM runs WHERE ?1 IS NULL OR kind = ?1 ORDER BY created DESC LIMIT ?2"
        rows = await self._database.read(query, kind, -1 if most is None else most)
        return await asyncio.to_thread(lambda: [RunListing.of(row) for row in rows])

    async def find(self, id: str) -> RunListing:
        """The run with this id, or the only one whose id starts so."""
        id = one_line(id)
        rows = await self._database.read("SELECT * FROM runs WHERE substr(id, 1, ?) = ?", len(id), id)
        if not id or len(rows) != 1:
            raise InputError(f"“{id}” does not name exactly one run; see `deepthink runs list`.")
        return RunListing.of(rows[0])

    async def events(self, id: str) -> list[Event]:
        rows = await self._database.read("SELECT * FROM events WHERE run = ? ORDER BY seq", id)
        return await asyncio.to_thread(
            lambda: [Event.model_validate({**row, "data": json.loads(row["data"])}) for row in rows]
        )

    async def request_stop(self, id: str) -> tuple[RunListing, bool]:
        """Stop a run, whichever process owns it. Returns the run, and whether it was still going."""
        listing = await self.find(id)
        if listing.status not in (*LIVE, "needs_approval"):
            return listing, False
        await self._database.write("UPDATE runs SET stops = stops + 1 WHERE id = ?", listing.run)
        async with self.adopted(listing.run) as run:
            if run and run.status == "needs_approval":
                await self._database.write("DELETE FROM approvals WHERE run = ? AND NOT used", run.id)
                await run.set_status("stopped")
        return listing, True

    async def children(self, id: str) -> list[str]:
        return [row["id"] for row in await self._database.read("SELECT id FROM runs WHERE parent = ?", id)]

    async def model_of(self, id: str) -> UsedModel | None:
        return RunRecord.of(id, await self.events(id)).model

    async def delete(self, *ids: str) -> None:
        """Remove runs and those that they started, with their events, prompts and replies."""
        query = f"{_FAMILY} SELECT id FROM runs WHERE id IN family AND NOT settled"
        for row in [row for id in ids for row in await self._database.read(query, id)]:
            if await self.is_owned(row["id"]):
                raise InputError(f"Run {row['id']} is still going; stop it first.")
        await self._database.transaction(
            lambda connection: (
                connection.executemany("DELETE FROM runs WHERE id = ?", [(id,) for id in ids]).rowcount
            )
        )

    async def is_owned(self, id: str) -> bool:
        async with self._locked(id) as is_free:
            return not is_free

    @asynccontextmanager
    async def _going(self, run: Run, first: Payload) -> AsyncIterator[None]:
        watching = asyncio.create_task(self._pass_on_stops(run))
        status: Status = "failed"
        error = None
        try:
            await run.emit(first)
            yield
            status = "done"
        except (asyncio.CancelledError, Stopped):
            status = "stopped"
            raise
        except DeepthinkError as failure:
            error = failure
            raise
        finally:
            watching.cancel()
            if run.status in LIVE:
                # With the disk full, the next start marks the run instead.
                with suppress(StorageError):
                    await run.set_status(status, error)

    async def _pass_on_stops(self, run: Run) -> None:
        passed = 0
        while True:
            await asyncio.sleep(_STOP_POLL_SECONDS)
            with suppress(StorageError):
                for row in await self._database.read("SELECT stops FROM runs WHERE id = ?", run.id):
                    for _ in range(passed, row["stops"]):
                        run.stop()
                    passed = row["stops"]

    @asynccontextmanager
    async def _locked(self, id: str) -> AsyncIterator[bool]:
        path = self._locks / f"{id}.lock"
        lock = FileLock(path, blocking=False)
        with writing_to(path), suppress(Timeout):
            lock.acquire()
        if not lock.is_locked:
            yield False
            return
        try:
            yield True
        finally:
            # Removed while it is held: afterwards the name may be another owner's lock.
            with suppress(OSError):
                path.unlink()
            lock.release()

    def _tell(self, event: Event) -> None:
        tell(self._listeners, event)
