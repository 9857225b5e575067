"""The way from a question to its answer: think ahead, compute or draft, and check."""

from functools import partial

from deepthink.engine.reasoning.bounds import Bounds
from deepthink.engine.reasoning.checks import check, planned_checks
from deepthink.engine.reasoning.computing import compute, planned_programs, statement_of
from deepthink.engine.reasoning.deep.options import GROUP_OF
from deepthink.engine.reasoning.deep.plan import IsSmall, Plan
from deepthink.engine.reasoning.depth import think_ahead
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.reasoning.strategies import Strategy, plan_of, strategy_named
from deepthink.engine.reasoning.thinking import Candidate, Thinking


def plan(options: ReasoningOptions, *, is_small: bool, by_role: IsSmall | None = None) -> Plan:
    """Of all that `solve` may do. `options` are settled. `is_small` is said of the main model."""
    bounds = Bounds(options, is_small)
    whole = bounds.notes() * (options.depth or 0)
    if options.strategy:
        whole += plan_of(options.strategy, options, is_small=is_small, by_role=by_role)
    else:
        whole += bounds.drafts()
    whole += planned_programs(options, is_small=is_small) if _computes(options) else Plan()
    return whole + (planned_checks(options, is_small=is_small) if options.checks else Plan())


async def solve(thinking: Thinking) -> Candidate:
    options = thinking.options
    strategy: Strategy = strategy_named(options.strategy) if options.strategy else _directly
    thinking.may_commit = not options.checks
    await think_ahead(thinking)
    if options.tools and options.code:
        # Programs need what the tools give, so here the draft comes first.
        thinking.may_commit, thinking.needs_final = False, True
        strategy = partial(_given, await strategy(thinking))
    statement = await statement_of(thinking) if _computes(options) else None
    candidate = thinking.offer(
        await (compute(thinking, statement, strategy) if statement else strategy(thinking))
    )
    return await check(thinking, candidate) if options.checks else candidate


def _computes(options: ReasoningOptions) -> bool:
    """A deep search runs code in its own way."""
    return bool(options.code) and options.strategy not in GROUP_OF


async def _directly(thinking: Thinking) -> Candidate:
    return await thinking.conclude("answer", "Worked answer" if thinking.needs_final else "Answer")


async def _given(draft: Candidate, _thinking: Thinking) -> Candidate:
    return draft
