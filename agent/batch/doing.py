"""Doing one job on this machine: beginning its run, going on with it, or reading how it ended."""

import asyncio
from contextlib import suppress
from pathlib import Path

from deepthink.agent.batch.checking import settled
from deepthink.agent.batch.jobs import LIMITS, Job
from deepthink.agent.batch.record import Outcome
from deepthink.agent.browsing.explore.exploration import Exploration
from deepthink.agent.browsing.explore.record import Record
from deepthink.agent.researching.record import ResearchRecord
from deepthink.agent.researching.research import Research
from deepthink.agent.researching.result import ResearchResult
from deepthink.engine.core import Deepthink
from deepthink.engine.documents.attachments import attach
from deepthink.engine.errors import DeepthinkError, InputError
from deepthink.engine.progress import Report
from deepthink.engine.reasoning.reasoning import Reasoning
from deepthink.engine.reasoning.record import GenerateResult, ReasoningRecord
from deepthink.engine.runs.runs import RunListing

Work = Reasoning | Research | Exploration

_RESUMING: dict[str, type[Work]] = {"ask": Reasoning, "research": Research, "explore": Exploration}
_OWNER_SECONDS = 1.0


async def done_here(engine: Deepthink, job: Job, id: str, report: Report) -> Outcome:
    """Cancelling it stops the run, and waits until that has written what it has."""
    try:
        if work := await _work_left(engine, job, id, report):
            await _to_its_end(work)
        return await outcome_of(engine, job, id)
    except DeepthinkError as error:
        return Outcome(status="failed", error=str(error), cause=error.cause)


async def outcome_of(engine: Deepthink, job: Job, id: str) -> Outcome:
    run, events = await engine.runs.find(id), await engine.runs.events(id)
    outcome = Outcome(status=run.status, run=id, usage=run.usage)
    record: ReasoningRecord | ResearchRecord | Record
    if job.kind == "ask":
        answered = GenerateResult.of(record := ReasoningRecord.of(id, events), run.usage)
        outcome.answer, outcome.verified = answered.answer, answered.verified
    elif job.kind == "research":
        reported = await asyncio.to_thread(
            ResearchResult.of, record := ResearchRecord.of(id, events), run.usage
        )
        outcome.answer = reported.report or None
    else:
        record = Record.of(id, events)
        outcome.answer = [each.note for each in record.discoveries]
    entry = None if isinstance(record, ReasoningRecord) else record.entry
    ending = {"entry": entry and entry.path, "error": record.error, "cause": record.cause}
    return Outcome.model_validate(dict(outcome) | ending)


async def stored(engine: Deepthink, id: str) -> RunListing | None:
    with suppress(InputError):
        return await engine.runs.find(id)
    return None


async def _work_left(engine: Deepthink, job: Job, id: str, report: Report) -> Work | None:
    # Another process of this home may have it, such as a worker that was thought dead.
    while await engine.runs.is_owned(id):  # noqa: ASYNC110 - a file lock has no event to wait for
        await asyncio.sleep(_OWNER_SECONDS)
    if run := await stored(engine, id):
        if run.status == "done":
            await write_up(engine, job, id)
            return None
        options = await settled(engine, job) if job.kind == "ask" else job.check()
        limits = {name: value for name, value in options if name in LIMITS}
        try:
            return await _RESUMING[job.kind].resuming(engine, id, limits, report=report)
        except InputError:
            # It was cut short before it had stored what it is about.
            await engine.runs.delete(id)
    work = await _new(engine, job, report)
    work.run.id = work.record.run = id
    return work


async def write_up(engine: Deepthink, job: Job, id: str) -> None:
    """Write the entry of a run that has ended without one, or bring that up to date."""
    from deepthink.agent.journal.composing import write_entry
    from deepthink.agent.researching.research import write_report

    async with engine.runs.adopted(id) as run:
        if run is None:
            return
        events = await engine.runs.events(id)
        if job.kind == "explore":
            await write_entry(engine, run, Record.of(id, events))
        elif job.kind == "research":
            await write_report(engine, run, ResearchRecord.of(id, events), has_failed=run.status == "failed")
        await run.settle()


async def _new(engine: Deepthink, job: Job, report: Report) -> Work:
    if job.kind == "ask":
        messages = await asyncio.to_thread(job.messages)
        attachments = [await attach(engine, Path(file)) for file in job.given.files]
        return Reasoning(engine, messages, job.asking, attachments=attachments, report=report)
    if job.kind == "research":
        return Research(engine, job.researching, report=report)
    return Exploration(engine, job.exploring, report=report)


async def _to_its_end(work: Work) -> None:
    going = asyncio.ensure_future(work.go())
    try:
        await asyncio.shield(going)
    except asyncio.CancelledError:
        # Twice, so that an exploration does not wait for the model to close its entry.
        work.stop()
        work.stop()
        with suppress(DeepthinkError):
            await going
        raise
