"""The three ways in which a task begins."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from deepthink.agent.browsing.routines.routines import Routines
from deepthink.agent.browsing.task.options import TaskOptions
from deepthink.agent.browsing.task.task import Task
from deepthink.engine.core import Deepthink
from deepthink.engine.runs.run import Run


@dataclass(frozen=True)
class Wish:
    """New from `options`, or a `routine` with its `values`, or a stored `run` taken up again."""

    title: str
    options: Mapping[str, Any] = field(default_factory=dict)
    routine: str | None = None
    values: Mapping[str, str] = field(default_factory=dict)
    run: str | None = None
    parent: Run | None = None

    async def task(self, engine: Deepthink, **front_end: Any) -> Task:
        if self.run:
            # Whatever flag it began with, in the window the user is asked.
            return await Task.resuming(engine, self.run, {"approve": "ask"}, attended=True, **front_end)
        if self.routine:
            return await Routines(engine).task(self.routine, self.values, attended=True, **front_end)
        return Task(
            engine, TaskOptions.checked(**self.options), attended=True, parent=self.parent, **front_end
        )
