"""The kinds of run, and how a stored one of each is resumed and replayed."""

from collections.abc import Callable
from functools import partial
from typing import Any

from deepthink.agent import acting, batch, builder, chat, flows, proxy, recall, researching
from deepthink.agent.acting import job as agent
from deepthink.agent.batch.batch import Batch
from deepthink.agent.batch.jobs import LIMITS as BATCH_LIMITS
from deepthink.agent.batch.record import BatchRecord, BatchResult
from deepthink.agent.browsing import explore
from deepthink.agent.browsing.explore.exploration import Exploration
from deepthink.agent.browsing.explore.record import Record
from deepthink.agent.browsing.explore.result import ExploreResult
from deepthink.agent.browsing.task import record as task
from deepthink.agent.browsing.task.result import TaskResult
from deepthink.agent.browsing.task.task import Task
from deepthink.agent.builder.job import BuildJob
from deepthink.agent.chat.errands import Unwatched, reply
from deepthink.agent.chat.turn import Turn
from deepthink.agent.flows.job import FlowJob
from deepthink.agent.flows.record import FlowResult
from deepthink.agent.notebooks import stating
from deepthink.agent.notebooks.stating import Stating
from deepthink.agent.recall.record import RecallRecord, RecallResult
from deepthink.agent.researching.record import ResearchRecord
from deepthink.agent.researching.research import Research
from deepthink.agent.researching.result import ResearchResult
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import InputError
from deepthink.engine.progress import Report
from deepthink.engine.reasoning import reasoning
from deepthink.engine.reasoning.reasoning import Reasoning
from deepthink.engine.reasoning.record import GenerateResult, ReasoningRecord
from deepthink.engine.reasoning.solving import solve
from deepthink.engine.reasoning.tournaments import jobs
from deepthink.engine.runs.record import RunRecord
from deepthink.engine.runs.runs import RunListing

Result = (
    ExploreResult | TaskResult | ResearchResult | RecallResult | BatchResult | FlowResult | GenerateResult
)

# The kinds that `Reasoning` carries out.
QUESTIONS = (reasoning.KIND, chat.KIND, jobs.RANK, jobs.MUTATE, acting.KIND, stating.KIND)

_BROWSING = {"steps", "pace", "allow", "max_calls"}
_LIMITS = {"max_calls", "max_cost", "max_total_tokens", "concurrency"}
_CHANGEABLE = {
    explore.KIND: _BROWSING,
    task.KIND: {*_BROWSING, "approve", "cdp_url"},
    researching.KIND: {"max_calls", "max_cost", "allow"},
    batch.KIND: set(BATCH_LIMITS),
    **dict.fromkeys(QUESTIONS, _LIMITS),
    acting.KIND: {*_LIMITS, "approve", "steps", "allow", "network"},
    flows.KIND: {*_LIMITS, "approve", "steps", "allow", "network"},
    builder.KIND: {*_LIMITS, "approve", "network"},
}
_STAGED: dict[str, type[FlowJob | BuildJob]] = {flows.KIND: FlowJob, builder.KIND: BuildJob}
# These are retold, and never resumed.
_ONLY_RETOLD = (recall.KIND, proxy.KIND)


async def resuming(
    engine: Deepthink, run: RunListing, changes: dict[str, Any], *, attended: bool, report: Report
) -> Exploration | Task | Research | Batch | FlowJob | BuildJob | Turn | Stating | Reasoning:
    """The run, ready to `go`. `changes` are to its options."""
    _check_kind(run)
    if unfit := sorted(changes.keys() - _CHANGEABLE[run.kind]):
        raise InputError(f"--{unfit[0].replace('_', '-')} means nothing to this kind of run; leave it out.")
    if run.kind == explore.KIND:
        return await Exploration.resuming(engine, run.run, changes, report=report)
    if run.kind == task.KIND:
        return await Task.resuming(engine, run.run, changes, attended=attended, report=report)
    if run.kind == researching.KIND:
        return await Research.resuming(engine, run.run, changes, report=report)
    if run.kind == batch.KIND:
        return await Batch.resuming(engine, run.run, changes, report=report)
    if run.kind in _STAGED:
        return await _STAGED[run.kind].resuming(engine, run.run, changes, attended=attended, report=report)
    if run.kind == chat.KIND:
        return await Turn.resuming(
            engine, run.run, changes, model=engine.model, attended=attended, report=report
        )
    if run.kind == acting.KIND:
        return await agent.resuming(engine, run.run, changes, attended=attended, report=report)
    if run.kind == stating.KIND:
        return await Stating.resuming(engine, run.run, changes, report)
    if run.kind in (jobs.RANK, jobs.MUTATE):
        return await jobs.resuming(engine, run.kind, run.run, changes, report)
    return await Reasoning.resuming(engine, run.run, changes, solve=_solver(engine, run.kind), report=report)


async def replay(engine: Deepthink, run: RunListing, tell: Callable[[str], None]) -> Result:
    """A question is worked through again from its stored replies. Other runs are retold from their events."""
    if run.kind not in _ONLY_RETOLD:
        _check_kind(run)
    if run.kind in _STAGED:
        return await _STAGED[run.kind].replay(engine, run.run, tell)
    if run.kind == stating.KIND:
        return await Stating.replay(engine, run)
    events = await engine.runs.events(run.run)
    result: Result
    record: RunRecord
    if run.kind == explore.KIND:
        result = ExploreResult.of(record := Record.of(run.run, events), run.usage)
    elif run.kind == task.KIND:
        result = TaskResult.of(record := task.TaskRecord.of(run.run, events), run.usage)
    elif run.kind == researching.KIND:
        result = ResearchResult.of(record := ResearchRecord.of(run.run, events), run.usage)
    elif run.kind == recall.KIND:
        result = RecallResult.of(record := RecallRecord.of(run.run, events), run.usage)
    elif run.kind == batch.KIND:
        result = BatchResult.of(record := BatchRecord.of(run.run, events))
    elif run.kind == proxy.KIND:
        result = GenerateResult.of(record := ReasoningRecord.of(run.run, events), run.usage)
    else:
        record = await Reasoning.replay(engine, run.run, solve=_solver(engine, run.kind))
        result = GenerateResult.of(record, run.usage)
    for _, line in record.log:
        tell(line)
    return result


def _solver(engine: Deepthink, kind: str) -> reasoning.Solve:
    if kind == chat.KIND:
        return partial(reply, Unwatched(engine))
    if kind == acting.KIND:
        return agent.replaying
    return jobs.stored(kind) if kind in (jobs.RANK, jobs.MUTATE) else solve


def _check_kind(run: RunListing) -> None:
    if run.kind not in _CHANGEABLE:
        raise InputError(f"A run of the kind “{run.kind}” cannot be resumed or replayed; see `runs show`.")
