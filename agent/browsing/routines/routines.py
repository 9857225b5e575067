"""The user's routines: saving, listing, running and mending them."""

import asyncio
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from deepthink.agent.browsing.routines import parameters as slots
from deepthink.agent.browsing.routines.progress import Progress, after_needless, is_secret
from deepthink.agent.browsing.routines.recording import Kept, kept_moves, passwords_in
from deepthink.agent.browsing.routines.routine import (
    Routine,
    Step,
    read_routine,
    replace_steps,
    write_routine,
)
from deepthink.agent.browsing.task.events import Move
from deepthink.agent.browsing.task.options import TaskOptions
from deepthink.agent.browsing.task.record import KIND, TaskRecord
from deepthink.agent.browsing.task.task import Task
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import InputError, StorageError
from deepthink.engine.files import checked_name, writing_to
from deepthink.engine.text import printable

_LONGEST_NAME = 60


class Routines:
    def __init__(self, engine: Deepthink) -> None:
        # Why files were left out of the last listing.
        self.problems: Sequence[str] = ()
        self._engine = engine
        self._folder = engine.home.routines

    def path(self, name: str) -> Path:
        return self._folder / f"{checked_name(name, 'a routine', _LONGEST_NAME)}.toml"

    async def get(self, name: str) -> Routine:
        return await asyncio.to_thread(read_routine, self.path(name))

    async def save(
        self, run: str, name: str, parameters: Mapping[str, str], *, replace: bool = False
    ) -> Routine:
        """Each parameter's value is given as it was in that run."""
        path, values, record = self.path(name), slots.checked(parameters), await self._finished(run)
        if not replace and await asyncio.to_thread(path.exists):
            raise InputError(f"There is a routine “{path.stem}” already; remove it, or choose another name.")
        options, hider = record.options, passwords_in(record)
        moves = [each.move for each in await kept_moves(record, self._engine.archive)]
        routine = Routine(
            name=path.stem,
            goal=slots.slotted_goal(hider.hide(record.goal), values, record.language),
            language=options.language,
            browser_profile=options.browser_profile,
            starts=[slots.slotted(start, values, is_address=True) for start in options.starts],
            allow=list(options.allow),
            files=list(map(str, options.files)),
            parameters=values,
            steps=[Step.of(slots.slotted_move(move, values, moves)) for move in moves],
        )
        if unused := sorted(set(values) - routine.slots):
            raise InputError(
                f"The value of “{unused[0]}” occurs nowhere in that task; give it as the task used it."
            )
        await asyncio.to_thread(write_routine, path, routine)
        return routine

    async def remove(self, name: str) -> None:
        path = self.path(name)
        if not await asyncio.to_thread(path.exists):
            raise InputError(f"There is no routine “{path.stem}”; see `deepthink routine list`.")
        with writing_to(path):
            await asyncio.to_thread(path.unlink)

    async def task(
        self, name: str, values: Mapping[str, str], changes: Mapping[str, Any] | None = None, **front_end: Any
    ) -> Task:
        """A parameter that is not given keeps its saved value. `changes` are to the task's options."""
        routine = await self.get(name)
        if unknown := sorted(set(values) - set(routine.parameters)):
            known = ", ".join(routine.parameters) or "none"
            raise InputError(f"“{routine.name}” has no parameter “{unknown[0]}”; it has {known}.")
        values = routine.parameters | {name: printable(value) for name, value in values.items()}
        plan = [slots.filled_move(step.move, values) for step in routine.steps]
        given = {key: value for key, value in (changes or {}).items() if value is not None}
        given["allow"] = (*routine.allow, *given.get("allow", ()))
        saved = {
            **routine.model_dump(include={"language", "browser_profile", "files"}),
            "goal": slots.filled(routine.goal, values),
            "starts": [slots.filled(start, values, is_address=True) for start in routine.starts],
            # The usual limit is left for what does not fit.
            "steps": len(plan) + self._engine.settings.task.steps,
        }
        options = TaskOptions.checked(**saved | given)
        return Task(self._engine, options, plan=plan, routine=routine.name, **front_end)

    async def mend(self, task: Task) -> bool:
        """Put what the model did in place of the steps that did not fit, if the run was confirmed."""
        record, began = task.record, task.record.began
        if not (began and began.routine and record.finished and record.finished.confirmed) or record.told:
            return False
        kept = await kept_moves(record, self._engine.archive)
        # A run that went without one of its sites is no pattern for the next.
        if all(each.step.planned is not None for each in kept) or Progress(began.plan, record.steps).down:
            return False
        try:
            routine = await self.get(began.routine)
            if (values := slots.values_behind(routine, record.goal, began.plan)) is None:
                return False
            steps = _spliced(began.plan, kept, values)
            return await asyncio.to_thread(replace_steps, self.path(routine.name), routine, steps)
        except (InputError, StorageError):
            # The task is done all the same, and its result must not be lost to a file that is gone.
            return False

    async def _finished(self, run: str) -> TaskRecord:
        listing = await self._engine.runs.find(run)
        record = TaskRecord.of(listing.run, await self._engine.runs.events(listing.run))
        if listing.kind != KIND or record.began is None:
            raise InputError(f"Run {listing.run} is not a task; only a task can be saved as a routine.")
        if record.finished is None or not record.finished.confirmed:
            raise InputError(f"Run {listing.run} did not end confirmed; save a task that did.")
        return record

    # Last, since below it `list` would no longer name the built-in type.
    async def list(self) -> Sequence[Routine]:
        """By name. A file that cannot be read is left out, and told of in `problems`."""
        routines, problems = [], []
        for path in await asyncio.to_thread(lambda: sorted(self._folder.glob("[!.]*.toml"))):
            try:
                routines.append(await asyncio.to_thread(read_routine, path))
            except InputError as error:
                problems.append(str(error))
        self.problems = problems
        return routines


def _spliced(plan: Sequence[Move], kept: list[Kept], values: Mapping[str, str]) -> list[int | Step]:
    """The places of the steps that stay, and the model's steps between them."""
    usable = {name: value for name, value in values.items() if value.strip()}
    steps: list[int | Step] = []
    position, others = 0, list[Move]()
    for each in kept:
        place = each.step.planned
        if place is None:
            others.append(each.move)
        if (place is None and each is not kept[-1]) or (place is not None and place < position):
            continue
        end = len(plan) if place is None else place
        steps += range(position, _first_replaced(plan, position, end, others))
        steps += [Step.of(slots.slotted_move(move, usable, [*plan, *others])) for move in others]
        steps += [] if place is None else [place]
        position, others = end + 1, []
    return steps


def _first_replaced(plan: Sequence[Move], start: int, end: int, others: list[Move]) -> int:
    """What was passed over as needless, such as a sign-in, stays for the day when it is needed."""
    if not others:
        return end
    has_signed_in = any(map(is_secret, others))
    while start < end and not has_signed_in and (further := after_needless(plan, start)) and further <= end:
        start = further
    return start
