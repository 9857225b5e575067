"""Sample several answers and let them vote, until the rest could not change the outcome."""

from dataclasses import replace
from typing import Any

from deepthink.engine.reasoning.bounds import Bounds
from deepthink.engine.reasoning.comparing import groups
from deepthink.engine.reasoning.deep.plan import Plan
from deepthink.engine.reasoning.events import Checked
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.reasoning.several import no_answer, together, usable
from deepthink.engine.reasoning.thinking import Candidate, Thinking

_SAMPLES = 5
_TEMPERATURE = 0.7


def plan(options: ReasoningOptions, *, is_small: bool) -> Plan:
    bounds, most = Bounds(options, is_small), options.samples or _SAMPLES
    first = most // 2 + 1
    judge = bounds.drafts(int(not options.type), drafts=most, role="judge")
    return bounds.drafts(first) + bounds.drafts() * (most - first) + judge


async def solve(thinking: Thinking) -> Candidate:
    thinking.needs_final = True
    most = thinking.options.samples or _SAMPLES
    votes: list[Candidate] = []
    taken = lead = 0
    while lead <= most - taken and taken < most:
        # The fewest samples that could decide it. Whole waves keep a resumed run on the same path.
        wave = (most - taken - lead) // 2 + 1
        wave = next((size for size in range(wave, 0, -1) if thinking.affords(size)), 0 if votes else 1)
        if not wave:
            break
        samples = await together(_sample(thinking, number) for number in range(taken + 1, taken + wave + 1))
        taken += wave
        votes += filter(None, samples)
        if votes:
            winner, *others = await groups(thinking, [vote.gist for vote in votes])
            lead = len(winner) - max(map(len, others), default=0)
            thinking.offer(_elected(votes[winner[0]], len(winner), taken))
    if not votes:
        raise no_answer()
    if lead == 0 and thinking.form.name is None and thinking.affords(1):
        # Free text may say one thing in many ways, which only a reader can tell.
        return await thinking.conclude(
            "vote/judge", "Judge", "merge", role="judge", drafts=[v.text for v in votes]
        )
    return _elected(votes[winner[0]], len(winner), taken)


async def _sample(thinking: Thinking, number: int) -> Candidate | None:
    options = thinking.options
    temperature = _TEMPERATURE if options.temperature is None else options.temperature
    # The first is the model's likeliest answer, which also breaks ties.
    manner: dict[str, Any] = (
        {"temperature": temperature, "seed": (options.seed or 0) + number} if number > 1 else {}
    )
    return await usable(thinking.draft(f"vote/sample{number}", f"Sample {number}", **manner))


def _elected(candidate: Candidate, votes: int, taken: int) -> Candidate:
    checked: Checked = "unchecked" if taken == 1 else "agreed" if votes > taken / 2 else "disputed"
    return replace(candidate, checked=checked, how=f"{votes} of {taken} samples gave this answer.")
