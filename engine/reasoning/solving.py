"""The way from a question to its answer: think ahead, compute or draft, and check."""

from functools import partial

from deepthink.engine.reasoning.checks import check
from deepthink.engine.reasoning.computing import compute, statement_of
from deepthink.engine.reasoning.depth import think_ahead
from deepthink.engine.reasoning.strategies import Strategy, strategy_named
from deepthink.engine.reasoning.thinking import Candidate, Thinking


async def solve(thinking: Thinking) -> Candidate:
    options = thinking.options
    strategy: Strategy = strategy_named(options.strategy) if options.strategy else _directly
    thinking.may_commit = not options.checks
    await think_ahead(thinking)
    if options.tools and options.code:
        # Programs need what the tools give, so here the draft comes first.
        thinking.may_commit, thinking.needs_final = False, True
        strategy = partial(_given, await strategy(thinking))
    statement = await statement_of(thinking) if options.code else None
    candidate = thinking.offer(
        await (compute(thinking, statement, strategy) if statement else strategy(thinking))
    )
    return await check(thinking, candidate) if options.checks else candidate


async def _directly(thinking: Thinking) -> Candidate:
    return await thinking.conclude("answer", "Worked answer" if thinking.needs_final else "Answer")


async def _given(draft: Candidate, _thinking: Thinking) -> Candidate:
    return draft
