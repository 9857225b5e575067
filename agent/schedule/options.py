"""An order as the options of its run, which also shows beforehand whether it can work."""

import asyncio
from typing import Any

from deepthink.agent.browsing.explore.options import ExploreOptions
from deepthink.agent.browsing.routines.routines import Routines
from deepthink.agent.browsing.task.task import Task
from deepthink.agent.browsing.territory import Territory, is_address, with_scheme
from deepthink.agent.researching.options import ResearchOptions
from deepthink.agent.schedule.order import Order
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import InputError
from deepthink.engine.files import expanded
from deepthink.engine.progress import Report, unreported
from deepthink.engine.runs.budget import Budget


async def settled(engine: Deepthink, order: Order) -> Order:
    """The order with addresses and paths that hold from any folder. Raises if it could never work."""
    territory = Territory(engine, order.allow)
    start = order.start and await territory.enter(order.start)
    for url in order.urls:
        if not is_address(with_scheme(url)):
            raise InputError(f"“{url}” is not a web address; use one that starts with http or https.")
    lasting = {
        "start": start and await asyncio.to_thread(territory.folders.lasting_url, start),
        "urls": tuple([await territory.enter(with_scheme(url)) for url in order.urls]),
        "files": tuple([await asyncio.to_thread(_lasting_path, file) for file in order.files]),
        "allow": tuple(map(with_scheme, order.allow)),
    }
    order = order.model_copy(update=lasting)
    if order.kind == "explore":
        explore_options(order, Budget())
    elif order.kind == "research":
        research_options(order, Budget())
    elif order.kind == "routine":
        await routine_task(engine, order, Budget(), unreported)
    return order


def explore_options(order: Order, budget: Budget, **more: Any) -> ExploreOptions:
    given = order.model_dump(include={"start", "surprise", "allow", "language", "minutes"})
    return ExploreOptions.checked(topic=order.subject, max_calls=budget.calls, **given, **more)


def research_options(order: Order, budget: Budget) -> ResearchOptions:
    given = order.model_dump(include={"urls", "files", "search", "allow", "language"})
    return ResearchOptions.checked(
        question=order.subject, max_calls=budget.calls, max_cost=budget.cost, **given
    )


async def routine_task(engine: Deepthink, order: Order, budget: Budget, report: Report) -> Task:
    changes = order.model_dump(include={"allow", "language", "steps"})
    # Whatever else may come to set a stance, an unattended run can only ask.
    changes |= {"max_calls": budget.calls, "approve": "ask"}
    return await Routines(engine).task(
        order.subject, order.parameters, changes, attended=False, report=report
    )


def _lasting_path(file: str) -> str:
    try:
        return str(expanded(file).resolve(strict=True))
    except (OSError, RuntimeError, ValueError):
        raise InputError(f"There is no file “{file}”; check its path.") from None
