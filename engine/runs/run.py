"""A run that this process owns."""

import asyncio
import json
import sqlite3
from collections.abc import Awaitable, Callable, Collection, Coroutine
from datetime import UTC, datetime
from typing import Any, Literal, TypeVar

from pydantic import BaseModel

from deepthink.engine.errors import BudgetSpent, Stopped, ToolError
from deepthink.engine.runs.budget import Budget, Usage
from deepthink.engine.runs.events import (
    Event,
    Listener,
    ModelCalled,
    Notice,
    Payload,
    Status,
    StatusChanged,
    tell,
)
from deepthink.engine.store.database import Database

T = TypeVar("T")
Outcome = TypeVar("Outcome", bound=BaseModel)
Effect = Literal["read", "write", "external"]

READ_ONLY: tuple[Effect, ...] = ("read",)


class Run:
    """Made by `Runs`. A parent's budget, stop and permitted effects bind its children."""

    def __init__(
        self,
        database: Database,
        id: str,
        *,
        budget: Budget,
        effects: Collection[Effect] = READ_ONLY,
        parent: "Run | None" = None,
    ) -> None:
        self.id = id
        self.budget = budget
        self.parent = parent
        self.effects: frozenset[Effect] = frozenset(effects) & (parent.effects if parent else set(effects))
        self.usage = Usage()
        self.status: Status = "running"
        self.listeners: list[Listener] = []
        self._database = database
        # The first stop ends the work; the second also ends what follows it, such as writing up.
        self._stops: tuple[asyncio.Event, ...] = (asyncio.Event(), asyncio.Event())
        self._noticed: set[str] = set()

    @property
    def lineage(self) -> list["Run"]:
        return [self, *(self.parent.lineage if self.parent else [])]

    async def emit(self, payload: Payload) -> None:
        """Store an event, then tell the listeners. Cancelling the caller parts neither from the other."""
        await asyncio.shield(self._emit(payload))

    async def notice(self, text: str) -> None:
        if text not in self._noticed:
            self._noticed.add(text)
            await self.emit(Notice(text=text))

    async def set_status(self, status: Status, error: str | None = None) -> None:
        self.status = status
        await self.emit(StatusChanged(status=status, error=error))

    async def settle(self) -> None:
        """Record that all which the run leaves behind has been written."""
        await self._database.write("UPDATE runs SET settled = 1 WHERE id = ?", self.id)

    def stop(self) -> None:
        next((stop for stop in self._stops if not stop.is_set()), self._stops[-1]).set()

    async def unless_stopped(self, work: Coroutine[Any, Any, T], *, times: Literal[1, 2] = 1) -> T:
        """The result of `work`; or, once the run has been stopped so many `times`, cancel it and raise."""
        task = asyncio.ensure_future(work)
        stops = [asyncio.ensure_future(run._stops[times - 1].wait()) for run in self.lineage]
        try:
            await asyncio.wait([task, *stops], return_when=asyncio.FIRST_COMPLETED)
        finally:
            for waiting in [task, *stops]:
                waiting.cancel()
            await asyncio.wait([task, *stops])
        if task.cancelled():
            raise Stopped("The run was stopped.")
        return task.result()

    def reserve_call(self) -> None:
        """Count a model call before it is made, so that calls in parallel cannot overrun the budget."""
        for run in self.lineage:
            if limit := run.budget.limit_reached(run.usage):
                raise BudgetSpent(f"The run has used its {limit}; raise that limit to go further.")
        self._spend(Usage(calls=1))

    async def charge(self, call: ModelCalled) -> None:
        """Add what a reserved call turned out to use."""
        self._spend(call.usage.model_copy(update={"calls": 0}))
        await self.emit(call)

    async def step(
        self,
        path: str,
        intent: object,
        produce: Callable[[], Awaitable[Outcome]],
        kind: type[Outcome],
        *,
        effect: Effect = "read",
    ) -> Outcome:
        """What `produce` gives, stored under `path`. A step that is already stored is not done again.

        An effect stores its intent first, so one that was cut short is known, and is not repeated unasked.
        """
        asked = json.dumps(intent, sort_keys=True)
        save = "INSERT OR REPLACE INTO steps VALUES (?, ?, ?, ?)"
        for row in await self._database.read(
            "SELECT outcome FROM steps WHERE run = ? AND path = ? AND intent = ?", self.id, path, asked
        ):
            if row["outcome"] is None:
                raise ToolError(f"Step {path} may already have taken effect; check before repeating it.")
            return kind.model_validate_json(row["outcome"])
        if effect != "read":
            await self._database.write(save, self.id, path, asked, None)
        outcome = await produce()
        await self._database.write(save, self.id, path, asked, outcome.model_dump_json())
        return outcome

    def _spend(self, usage: Usage) -> None:
        for run in self.lineage:
            run.usage += usage

    async def _emit(self, payload: Payload) -> None:
        time, data = datetime.now(UTC), payload.model_dump(mode="json")
        standings = [(run.status, run.usage.model_dump_json(), run.id) for run in self.lineage]

        def append(connection: sqlite3.Connection) -> int:
            last = connection.execute("SELECT max(seq) FROM events WHERE run = ?", (self.id,)).fetchone()[0]
            seq: int = (last or 0) + 1
            row = (self.id, seq, time.isoformat(), payload.type, payload.version, json.dumps(data))
            connection.execute("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", row)
            connection.executemany("UPDATE runs SET status = ?, usage = ? WHERE id = ?", standings)
            return seq

        seq = await self._database.transaction(append)
        event = Event(run=self.id, seq=seq, time=time, type=payload.type, version=payload.version, data=data)
        tell(self.listeners, event)
