"""Two sides argue for some rounds, and a judge decides."""

from deepthink.engine.reasoning.bounds import Bounds
from deepthink.engine.reasoning.comparing import are_same
from deepthink.engine.reasoning.deep.plan import Plan
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.reasoning.several import together, usable
from deepthink.engine.reasoning.thinking import Candidate, Thinking

_ROUNDS = 2


def plan(options: ReasoningOptions, *, is_small: bool) -> Plan:
    bounds = Bounds(options, is_small)
    rebuttals = bounds.drafts(2, drafts=2) * ((options.rounds or _ROUNDS) - 1)
    return bounds.drafts() + bounds.drafts(drafts=1) + rebuttals + bounds.drafts(drafts=2, role="judge")


async def solve(thinking: Thinking) -> Candidate:
    needed_final, thinking.needs_final = thinking.needs_final, True
    first = thinking.offer(await thinking.draft("debate/round1/a", "Side A, round 1"))
    opposing = thinking.draft("debate/round1/b", "Side B, round 1", "oppose", values={"other": first.text})
    sides = [first, await usable(opposing) or first]
    for number in range(2, (thinking.options.rounds or _ROUNDS) + 1):
        if await are_same(thinking, sides[0].gist, sides[1].gist) or not thinking.affords(3):
            break
        sides = await together(
            [_rebut(thinking, number, "a", *sides), _rebut(thinking, number, "b", *sides[::-1])]
        )
    thinking.needs_final = needed_final
    return await thinking.conclude(
        "debate/judge", "Judge", "judge", role="judge", sides=[each.text for each in sides]
    )


async def _rebut(thinking: Thinking, number: int, side: str, own: Candidate, other: Candidate) -> Candidate:
    path, title = f"debate/round{number}/{side}", f"Side {side.upper()}, round {number}"
    return (
        await usable(thinking.draft(path, title, "rebut", values={"own": own.text, "other": other.text}))
        or own
    )
