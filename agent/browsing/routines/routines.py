"""The user's routines: saving, listing, running and mending them."""

import asyncio
from collections.abc import Mapping
from typing import Any

from deepthink.agent.browsing.routines.routine import Routine
from deepthink.agent.browsing.task.events import Move
from deepthink.agent.browsing.task.options import TaskOptions
from deepthink.agent.browsing.task.record import TaskRecord
from deepthink.agent.browsing.task.task import Task
from deepthink.engine.core import Deepthink
from deepthink.engine.files import write_atomically


class Routines:
    def __init__(self, engine: Deepthink) -> None:
        self._engine = engine
        self._folder = engine.home.routines

    async def save(self, run: str, name: str, parameters: Mapping[str, str]) -> Routine:
        listing = await self._engine.runs.find(run)
        record = TaskRecord.of(listing.run, await self._engine.runs.events(listing.run))
        steps = [Move.model_validate(step.model_dump()) for step in record.steps if step.ok]
        routine = Routine(name=name, goal=record.goal, parameters=dict(parameters), steps=steps)
        await asyncio.to_thread(write_atomically, self._folder / f"{name}.json", routine.model_dump_json())
        return routine

    async def remove(self, name: str) -> None:
        await asyncio.to_thread((self._folder / f"{name}.json").unlink)

    async def task(
        self, name: str, values: Mapping[str, str], changes: Mapping[str, Any] | None = None, **front_end: Any
    ) -> Task:
        routine = next(each for each in await self.list() if each.name == name)
        options = TaskOptions.checked(goal=routine.goal, **(changes or {}))
        return Task(self._engine, options, plan=routine.steps, routine=name, **front_end)

    async def mend(self, task: Task) -> bool:
        return False

    async def list(self) -> list[Routine]:
        def read() -> list[Routine]:
            return [Routine.model_validate_json(path.read_bytes()) for path in self._folder.glob("*.json")]

        return await asyncio.to_thread(read)
