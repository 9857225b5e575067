"""A run that this process owns."""

import asyncio
import json
import sqlite3
from collections.abc import Awaitable, Callable, Collection, Coroutine, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, Literal, TypeVar

from pydantic import TypeAdapter, ValidationError

from deepthink.engine.errors import (
    BudgetSpent,
    DeepthinkError,
    InputError,
    ModelError,
    NotRecorded,
    Stopped,
    ToolError,
)
from deepthink.engine.runs.budget import Budget, Usage
from deepthink.engine.runs.events import (
    Event,
    Listener,
    ModelCalled,
    Notice,
    Payload,
    Status,
    StatusChanged,
    Streamed,
    tell,
)
from deepthink.engine.runs.stored import leniently
from deepthink.engine.store.database import Database

T = TypeVar("T")
Outcome = TypeVar("Outcome")
Effect = Literal["read", "write", "external"]

READ_ONLY: tuple[Effect, ...] = ("read",)
EVERY_EFFECT: tuple[Effect, ...] = ("read", "write", "external")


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
        self.watchers: list[Callable[[Streamed], object]] = []
        self._database = database
        # The first stop ends the work; the second also ends what follows it, such as writing up.
        self._stops: tuple[asyncio.Event, ...] = (asyncio.Event(), asyncio.Event())
        self._noticed: set[str] = set()
        self._failed = Usage()

    @property
    def lineage(self) -> list["Run"]:
        return [self, *(self.parent.lineage if self.parent else [])]

    def bind_to(self, parent: "Run") -> None:
        """Before it goes, for a run that was made with no parent."""
        self.parent = parent
        self.effects &= parent.effects

    async def emit(self, payload: Payload) -> None:
        """Store an event, then tell the listeners. Cancelling the caller parts neither from the other."""
        await asyncio.shield(self._emit(payload))

    async def emit_once(self, path: str, payload: Payload) -> None:
        """As a step, so that a resumed run does not tell it again."""
        await self.step(path, None, partial(self.emit, payload), type(None))

    async def notice(self, text: str) -> None:
        if text not in self._noticed:
            self._noticed.add(text)
            await self.emit(Notice(text=text))

    def signal(self, streamed: Streamed) -> None:
        tell(self.watchers, streamed)

    async def set_status(self, status: Status, failure: DeepthinkError | None = None) -> None:
        self.status = status
        await self.emit(StatusChanged.of(status, failure))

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
            if limit := run.budget.limit_reached(run.usage + run._failed):
                raise BudgetSpent(f"The run has used its {limit}; raise that limit to go further.")
        self._spend(Usage(calls=1))

    @contextmanager
    def calling(self) -> Iterator[Callable[[], None]]:
        """Gives the way to reserve a call. One that fails is no usage, yet counts toward the limit."""
        is_reserved = False

        def reserve() -> None:
            nonlocal is_reserved
            self.reserve_call()
            is_reserved = True

        try:
            yield reserve
        except ModelError:
            if is_reserved:
                self._spend(Usage(calls=-1))
                for run in self.lineage:
                    run._failed += Usage(calls=1)
            raise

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
        `kind` is any type that pydantic can store.
        """
        asked = json.dumps(intent, sort_keys=True)
        save = "INSERT OR REPLACE INTO steps VALUES (?, ?, ?, ?)"
        for row in await self._database.read(
            "SELECT outcome FROM steps WHERE run = ? AND path = ? AND intent = ?", self.id, path, asked
        ):
            if row["outcome"] is None:
                raise ToolError(f"Step {path} may already have taken effect; check before repeating it.")
            return self._outcome(row, kind)
        if effect != "read":
            await self._database.write(save, self.id, path, asked, None)
        outcome = await produce()
        await self._database.write(save, self.id, path, asked, TypeAdapter(kind).dump_json(outcome).decode())
        return outcome

    async def keep(self, path: str, value: Outcome, kind: type[Outcome]) -> Outcome:
        """Store a value as a step, in place of any before it. A replay gets the stored one."""

        async def given() -> Outcome:
            return value

        return await self.step(path, TypeAdapter(kind).dump_python(value, mode="json"), given, kind)

    async def has_begun(self, path: str, intent: object = None) -> bool:
        """With an `intent`, a step that began at `path` to do something else does not count."""
        rows = await self._database.read("SELECT intent FROM steps WHERE run = ? AND path = ?", self.id, path)
        return any(intent is None or row["intent"] == json.dumps(intent, sort_keys=True) for row in rows)

    async def is_unfinished(self, path: str) -> bool:
        """Whether an effect began at `path`, and its outcome was never seen."""
        query = "SELECT 1 FROM steps WHERE run = ? AND path = ? AND outcome IS NULL"
        return bool(await self._database.read(query, self.id, path))

    async def forget(self, path: str) -> None:
        """Let the step at `path` be done again."""
        await self._database.write("DELETE FROM steps WHERE run = ? AND path = ?", self.id, path)

    async def stored(self, path: str, kind: type[Outcome]) -> Outcome:
        query = "SELECT outcome FROM steps WHERE run = ? AND path = ? AND outcome IS NOT NULL"
        for row in await self._database.read(query, self.id, path):
            return self._outcome(row, kind)
        raise NotRecorded(f"Run {self.id} ended before its step “{path}”; start a new one.")

    def _outcome(self, step: sqlite3.Row, kind: type[Outcome]) -> Outcome:
        try:
            return leniently(TypeAdapter(kind).validate_json, step["outcome"])
        except ValidationError as error:
            raise InputError(
                f"Run {self.id} has a step that this version of Deepthink cannot read; update, or start anew."
            ) from error

    def _spend(self, usage: Usage) -> None:
        for run in self.lineage:
            run.usage += usage

    async def _emit(self, payload: Payload) -> None:
        event = Event.of(self.id, payload)
        standings = [(run.status, run.usage.model_dump_json(), run.id) for run in self.lineage]

        def append(connection: sqlite3.Connection) -> int:
            last = connection.execute("SELECT max(seq) FROM events WHERE run = ?", (self.id,)).fetchone()[0]
            seq: int = (last or 0) + 1
            row = (self.id, seq, event.time.isoformat(), event.type, event.version, json.dumps(event.data))
            connection.execute("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", row)
            connection.executemany("UPDATE runs SET status = ?, usage = ? WHERE id = ?", standings)
            return seq

        seq = await self._database.transaction(append)
        tell(self.listeners, event.model_copy(update={"seq": seq}))


class Replay(Run):
    """A stored run, gone through again. Its steps come from the record: nothing is done or stored."""

    async def step(
        self,
        path: str,
        intent: object,
        produce: Callable[[], Awaitable[Outcome]],
        kind: type[Outcome],
        *,
        effect: Effect = "read",
    ) -> Outcome:
        return await self.stored(path, kind)

    async def _emit(self, payload: Payload) -> None:
        tell(self.listeners, Event.of(self.id, payload))
