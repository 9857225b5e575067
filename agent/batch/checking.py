"""What would fail a job on this machine as it begins, found before any other job is paid for."""

import asyncio
import os

from deepthink.agent.batch.jobs import Job
from deepthink.agent.browsing.territory import Territory, with_scheme
from deepthink.agent.researching.given import lasting_paths
from deepthink.agent.researching.stock.valuing import check_figures
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import InputError
from deepthink.engine.reasoning.deep.options import GROUP_OF
from deepthink.engine.reasoning.deep.planning import checked_plan
from deepthink.engine.reasoning.deep.settling import settle
from deepthink.engine.reasoning.options import ReasoningOptions


async def check_here(engine: Deepthink, job: Job) -> None:
    check = {"ask": _check_question, "research": _check_research, "explore": _check_exploration}[job.kind]
    try:
        await check(engine, job)
    except InputError as error:
        raise InputError(f"Job {job.number}{f' ({job.id})' if job.id else ''}: {error}") from None


async def settled(engine: Deepthink, job: Job) -> ReasoningOptions:
    """A question's options, with those of its profile."""
    return await asyncio.to_thread(settle, job.asking, engine.home, is_small=engine.model.is_small)


async def _check_question(engine: Deepthink, job: Job) -> None:
    await asyncio.to_thread(_check_given, job)
    options = await settled(engine, job)
    for name in options.models:
        engine.model_named(name)
    if options.strategy in GROUP_OF or options.roles:
        await checked_plan(engine, options, engine.model)


def _check_given(job: Job) -> None:
    job.messages()
    for path in job.given.files:
        if not os.path.isfile(path):  # noqa: PTH113 - Path's raises
            raise InputError(f"There is no file {path}; check the path.")


async def _check_research(engine: Deepthink, job: Job) -> None:
    options = job.researching
    options.model_in(engine)
    engine.address_policy([*map(with_scheme, map(str.strip, options.urls)), *options.allow])
    if options.figures:
        check_figures(options.figures)
    for file in options.files:
        await asyncio.to_thread(lasting_paths, [file], are_all=True)


async def _check_exploration(engine: Deepthink, job: Job) -> None:
    options = job.exploring
    options.model_in(engine)
    territory = Territory(engine, options.allow, confines=False)
    if options.start:
        await territory.enter(options.start)
