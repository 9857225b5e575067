"""The jobs as plain functions, for programs."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path

from deepthink.agent.browsing.explore.exploration import Exploration
from deepthink.agent.browsing.explore.options import ExploreOptions
from deepthink.agent.browsing.explore.result import ExploreResult
from deepthink.agent.wiring import opened
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import InputError
from deepthink.engine.runs.events import Event
from deepthink.engine.settings import Pace, PolicyName


async def explore(
    topic: str | None = None,
    *,
    start: str | Path | None = None,
    steps: int | None = None,
    minutes: float | None = None,
    until_stopped: bool = False,
    tabs: int | None = None,
    pace: Pace | None = None,
    policy: PolicyName | None = None,
    allow: Sequence[str] = (),
    language: str | None = None,
    max_calls: int | None = None,
    seed: int | None = None,
    provider: str | None = None,
    model: str | None = None,
    base_url: str | None = None,
    engine: Deepthink | None = None,
    on_event: Callable[[Event], None] | None = None,
) -> ExploreResult:
    """Explore, and write a journal entry. The arguments are those of `deepthink explore`.

    `engine` is an open `Deepthink` to use. Bad arguments raise `InputError`; a run that fails once it has
    begun returns, with `status` "failed" and an `error`. Cancelled, it still writes its entry.
    """
    limits = {"steps": steps, "minutes": minutes, "until_stopped": until_stopped, "max_calls": max_calls}
    manner = {"tabs": tabs, "pace": pace, "policy": policy, "language": language, "seed": seed}
    options = ExploreOptions.checked(topic=topic, start=start, allow=allow, **limits, **manner)
    if engine and (provider or model or base_url):
        raise InputError("An engine already has its model; give an engine or a model, not both.")
    async with (
        nullcontext(engine)
        if engine
        else opened(provider=provider, model=model, base_url=base_url) as open_engine
    ):
        exploration = Exploration(open_engine, options)
        if on_event:
            exploration.subscribe(on_event)
        return await exploration.go()
