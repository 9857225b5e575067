"""The jobs as plain functions, for programs."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from pathlib import Path
from typing import Any, Literal, get_args

from deepthink.agent.acting.grant import Grant
from deepthink.agent.browsing.explore.exploration import Exploration
from deepthink.agent.browsing.explore.options import ExploreOptions
from deepthink.agent.browsing.explore.result import ExploreResult
from deepthink.agent.browsing.task.options import TaskOptions
from deepthink.agent.browsing.task.result import TaskResult
from deepthink.agent.browsing.task.task import Task
from deepthink.agent.builder.design import Kind, Wish
from deepthink.agent.builder.record import BuildResult
from deepthink.agent.researching.options import ResearchOptions
from deepthink.agent.researching.report import Form
from deepthink.agent.researching.research import Research
from deepthink.agent.researching.result import ResearchResult
from deepthink.agent.wiring import opened
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import InputError
from deepthink.engine.runs.approvals import Stance
from deepthink.engine.runs.events import Event
from deepthink.engine.settings import Pace, PolicyName, StyleName

TextFormat = Literal["markdown", "plain", "json", "html", "bibtex"]


async def explore(
    topic: str | None = None,
    *,
    start: str | Path | None = None,
    steps: int | None = None,
    minutes: float | None = None,
    until_stopped: bool = False,
    tabs: int | None = None,
    fresh: bool = False,
    surprise: bool = False,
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
    subject = {"topic": topic, "start": start, "fresh": fresh, "surprise": surprise}
    options = ExploreOptions.checked(allow=allow, **subject, **limits, **manner)
    async with _engine_for(engine, provider, model, base_url) as open_engine:
        exploration = Exploration(open_engine, options)
        if on_event:
            exploration.subscribe(on_event)
        return await exploration.go()


async def do(
    goal: str,
    *,
    start: str | Path | Sequence[str | Path] = (),
    steps: int | None = None,
    approve: Stance = "ask",
    browser_profile: str | None = None,
    files: Sequence[str | Path] = (),
    cdp_url: str | None = None,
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
) -> TaskResult:
    """Do a task in the browser. The arguments are those of `deepthink do`.

    No one is asked anything: where an approval is needed, the result's `status` is "needs_approval". Bad
    arguments raise `InputError`; a run that fails once it has begun returns, with an `error`.
    """
    reach = {"starts": start, "files": files, "allow": allow, "approve": approve}
    browser = {"browser_profile": browser_profile, "cdp_url": cdp_url, "pace": pace, "seed": seed}
    manner = {"steps": steps, "max_calls": max_calls, "policy": policy, "language": language}
    options = TaskOptions.checked(goal=goal, **reach, **browser, **manner)
    async with _engine_for(engine, provider, model, base_url) as open_engine:
        task = Task(open_engine, options)
        if on_event:
            task.subscribe(on_event)
        return await task.go()


async def research(
    question: str,
    *,
    files: str | Path | Sequence[str | Path] = (),
    urls: str | Sequence[str] = (),
    search: bool = True,
    format: TextFormat = "markdown",
    form: Form | None = None,
    style: StyleName | None = None,
    queries: str | Sequence[str] = (),
    depth: int = 2,
    sources: int = 20,
    credibility: int | None = None,
    academic: bool = False,
    trust: str | Sequence[str] = (),
    distrust: str | Sequence[str] = (),
    shipped_lists: bool | None = None,
    plain_prose: bool = False,
    figures: Mapping[str, float] | None = None,
    follow: str | None = None,
    policy: PolicyName | None = None,
    allow: Sequence[str] = (),
    language: str | None = None,
    max_calls: int | None = None,
    max_cost: float | None = None,
    provider: str | None = None,
    model: str | None = None,
    base_url: str | None = None,
    engine: Deepthink | None = None,
    on_event: Callable[[Event], None] | None = None,
) -> ResearchResult:
    """Write a report, and save it in the journal. The arguments are those of `deepthink research`.

    Bad arguments raise `InputError`. With no evidence it returns, with `status` "failed" and an `error`.
    """
    if format not in get_args(TextFormat):
        raise InputError(f"“{format}” is not a format of text; choose markdown, plain, json, html or bibtex.")
    own = {"files": files, "urls": urls, "figures": figures or {}, "follows": follow, "allow": allow}
    searching = {"search": search, "queries": queries, "depth": depth, "sources": sources}
    judging = {"credibility": credibility, "academic": academic, "trust": trust, "distrust": distrust}
    writing = {"form": form, "style": style, "plain_prose": plain_prose, "language": language}
    manner = {"shipped_lists": shipped_lists, "policy": policy, "max_calls": max_calls, "max_cost": max_cost}
    options = ResearchOptions.checked(question=question, **own, **searching, **judging, **writing, **manner)
    async with _engine_for(engine, provider, model, base_url) as open_engine:
        job = Research(open_engine, options)
        if on_event:
            job.subscribe(on_event)
        await job.go()
        return ResearchResult.of(job.record, job.run.usage, format)


async def build(
    description: str,
    out: str | Path,
    *,
    kind: Kind | None = None,
    network: bool | None = None,
    approve: Stance = "ask",
    language: str | None = None,
    max_calls: int | None = None,
    max_total_tokens: int | None = None,
    max_cost: float | None = None,
    provider: str | None = None,
    model: str | None = None,
    base_url: str | None = None,
    engine: Deepthink | None = None,
    on_event: Callable[[Event], None] | None = None,
) -> BuildResult:
    """Build and test a project in `out`, a new or empty folder. The arguments are as for `deepthink build`.

    Bad arguments raise `InputError`. `success` is true only if its tests ran and passed.
    """
    from deepthink.agent.builder.job import BuildJob

    wish = Wish.checked(description=description, kind=kind, language=language)
    grant = Grant.checked(network=network, approve=approve)
    limits: dict[str, Any] = {
        "max_calls": max_calls,
        "max_total_tokens": max_total_tokens,
        "max_cost": max_cost,
    }
    async with _engine_for(engine, provider, model, base_url) as open_engine:
        job = await BuildJob.begun(open_engine, wish, out, grant, **limits)
        if on_event:
            job.subscribe(on_event)
        return await job.go()


def _engine_for(
    engine: Deepthink | None, provider: str | None, model: str | None, base_url: str | None
) -> AbstractAsyncContextManager[Deepthink]:
    if engine and (provider or model or base_url):
        raise InputError("An engine already has its model; give an engine or a model, not both.")
    return nullcontext(engine) if engine else opened(provider=provider, model=model, base_url=base_url)
