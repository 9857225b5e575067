"""The time, the state of this computer, models and runs, and chance."""

import asyncio
import random as chance
import time
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import Field

from deepthink.agent.tools.bench import Bench
from deepthink.agent.tools.reach import note_private
from deepthink.agent.workspace.system import environment_facts, system_facts
from deepthink.engine.errors import ModelError, ReplyError, SettingError, ToolError
from deepthink.engine.prompts import prompt
from deepthink.engine.reasoning.answers import shown
from deepthink.engine.registry import Tool, ToolResult
from deepthink.engine.text import shorten

if TYPE_CHECKING:
    from deepthink.engine.models.model import Model

Topic = Literal["time", "system", "environment", "models", "health", "events"]
Whole = Annotated[int, Field(ge=-(10**15), le=10**15)]

_MOST_RUNS = 15
_MOST_EVENTS = 40


def tools(bench: Bench) -> list[Tool]:
    async def status(about: Topic, which: str = "") -> ToolResult:
        """The time, system facts, environment, models or the event log. time: `which` may be a zone, such as
        Asia/Tokyo. environment: variables, with secrets hidden. health: tries the model, or the one named.
        events: recent runs, or those of one run's id.
        """
        match about:
            case "health":
                return await _health(bench, bench.engine.model_named(which) if which else bench.model)
            case "time":
                text = await asyncio.to_thread(_time_in, which.strip())
            case "models":
                text = await _models(bench)
            case "events":
                text = await _events(bench, which)
            case "system" | "environment":
                text = await _computer(bench, about)
        return ToolResult(ok=True, text=text)

    return [Tool(status, "read"), Tool(random, "read")]


async def random(
    kind: Literal["number", "dice", "coin", "choice", "shuffle"],
    count: Annotated[int, Field(ge=1, le=1000)] = 1,
    low: Whole = 1,
    high: Whole | None = None,
    options: tuple[str, ...] = (),
) -> ToolResult:
    """Random numbers, dice, coins and choices. number: whole, from low to high (100). dice: `high` is their
    sides (6). choice and shuffle take `options`.
    """
    source = chance.SystemRandom()
    if kind in ("choice", "shuffle"):
        if not options or count > len(options):
            raise ToolError(f"Give at least {count} in `options`.")
        drawn = source.sample(options, len(options) if kind == "shuffle" else count)
        return ToolResult(ok=True, text=", ".join(drawn))
    if kind == "coin":
        return ToolResult(ok=True, text=", ".join(source.choices(("heads", "tails"), k=count)))
    low, usual = (1, 6) if kind == "dice" else (low, 100)
    if low > (high := usual if high is None else high):
        raise ToolError(f"`high` must be at least {low}.")
    numbers = [source.randint(low, high) for _ in range(count)]
    total = f" (total {sum(numbers)})" * (kind == "dice" and count > 1)
    return ToolResult(ok=True, text=", ".join(map(str, numbers)) + total)


def _time_in(zone: str) -> str:
    try:
        now = datetime.now(ZoneInfo(zone)) if zone else datetime.now().astimezone()
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ToolError(f"“{zone}” is not a time zone; give one such as Europe/Paris, or none.") from None
    return f"{now:%A}, {now.day} {now:%B %Y, %H:%M} {now.tzname()} ({now.isoformat(timespec='seconds')})"


async def _computer(bench: Bench, about: Topic) -> str:
    await note_private(bench.run)
    if about == "environment":
        return environment_facts()
    return await asyncio.to_thread(system_facts, bench.workspace)


async def _models(bench: Bench) -> str:
    from deepthink.engine.models import catalog
    from deepthink.engine.models.builtin.model import BuiltinModel
    from deepthink.engine.models.providers import PROVIDERS

    engine = bench.engine
    roles = engine.settings.roles.model_dump(exclude_none=True) | engine.settings.tools.models
    lines = [
        f"In use: {(bench.main or engine.model).label}",
        *(f"For {role}: {name}" for role, name in roles.items()),
    ]
    for entry in catalog.entries():
        state = "downloaded" if BuiltinModel(engine.hub, entry.name).downloaded else "not downloaded"
        lines.append(f"Built in: {entry.name} ({state})")
    return "\n".join([*lines, *await _on_the_server(bench), f"Providers: {', '.join(PROVIDERS)}"])


async def _on_the_server(bench: Bench) -> list[str]:
    from deepthink.engine.models.servers import offered_models

    model = bench.main or bench.engine.model
    if model.builtin or not model.is_local:
        return []
    try:
        return [f"On its server: {', '.join(await offered_models(model.choice))}"]
    except (ModelError, SettingError) as error:
        return [str(error)]


async def _health(bench: Bench, model: "Model") -> ToolResult:
    began = time.monotonic()
    try:
        await model.say(bench.run, f"{bench.path}/health", prompt("greeting"), max_tokens=20)
    except (ModelError, ReplyError) as error:
        return ToolResult(ok=False, text=f"{model.label} does not work. {error}")
    return ToolResult(ok=True, text=f"{model.label} answered in {time.monotonic() - began:.1f} seconds.")


async def _events(bench: Bench, id: str) -> str:
    await note_private(bench.run)
    runs = bench.engine.runs
    if not id.strip():
        listings = await runs.listings(most=_MOST_RUNS)
        return "\n".join(
            f"{each.run}  {each.created:%Y-%m-%d %H:%M}  {each.kind}  {each.status}  {each.title[:80]}"
            for each in listings
        )
    events = (await runs.events((await runs.find(id)).run))[-_MOST_EVENTS:]
    return "\n".join(
        f"{each.seq}  {each.time:%H:%M:%S}  {each.type}  {shorten(shown(each.data), 200)}" for each in events
    )
