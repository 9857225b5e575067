"""The jobs as plain functions, for programs."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path

from deepthink.agent.browsing.exploration import Exploration, ExploreResult
from deepthink.agent.browsing.options import ExploreOptions
from deepthink.agent.wiring import opened
from deepthink.engine.core import Deepthink
from deepthink.engine.runs.events import Event
from deepthink.engine.settings import Pace, PolicyName


async def explore(
    topic: str | None = None,
    *,
    start: str | Path | None = None,
    steps: int | None = None,
    minutes: float | None = None,
    tabs: int | None = None,
    pace: Pace | None = None,
    policy: PolicyName | None = None,
    allow: Sequence[str] = (),
    language: str | None = None,
    max_calls: int | None = None,
    seed: int | None = None,
    engine: Deepthink | None = None,
    on_event: Callable[[Event], None] | None = None,
) -> ExploreResult:
    """Explore, and write a journal entry. The arguments are those of `deepthink explore`.

    `engine` is an open `Deepthink` to use. Bad arguments raise `InputError`; a run that fails once it has
    begun returns, with `status` "failed" and an `error`.
    """
    limits = {"steps": steps, "minutes": minutes, "tabs": tabs, "max_calls": max_calls}
    manner = {"pace": pace, "policy": policy, "language": language, "seed": seed}
    options = ExploreOptions.checked(topic=topic, start=start, allow=allow, **limits, **manner)
    async with nullcontext(engine) if engine else opened() as open_engine:
        exploration = Exploration(open_engine, options)
        if on_event:
            exploration.subscribe(on_event)
        return await exploration.go()
