"""Split a question into parts that do not depend on each other, solve those in parallel, and combine them."""

from pydantic import BaseModel

from deepthink.engine.reasoning.bounds import Bounds
from deepthink.engine.reasoning.deep.plan import Plan
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.reasoning.several import together
from deepthink.engine.reasoning.strategies.plan import distinct
from deepthink.engine.reasoning.thinking import Candidate, Thinking

_LEVELS = 2
_MOST_PARTS = 4


class Parts(BaseModel):
    parts: list[str]


def plan(options: ReasoningOptions, *, is_small: bool) -> Plan:
    bounds, levels = Bounds(options, is_small), _levels(options, is_small)
    widths = [_MOST_PARTS**level for level in range(levels)]
    parts = (bounds.decisions(width) + bounds.notes(width * _MOST_PARTS, drafts=1) for width in widths)
    return sum(parts, Plan()) + bounds.drafts(drafts=1)


async def solve(thinking: Thinking) -> Candidate:
    levels = _levels(thinking.options, thinking.is_small)
    thinking.notes |= await _solve_parts(thinking, "analytical", "", None, levels)
    return await thinking.conclude("analytical/answer", "Combined")


def _levels(options: ReasoningOptions, is_small: bool) -> int:
    return options.rounds or (1 if is_small else _LEVELS)


async def _solve_parts(
    thinking: Thinking, path: str, label: str, part: str | None, levels: int
) -> dict[str, str]:
    """Each part of `part`, or of the question, with its answer. Nothing, if it does not split."""
    if not (levels and thinking.affords(_MOST_PARTS + 2)):
        return {}
    split = await thinking.decide(
        f"{path}/split", thinking.asking("split", part=part, most=_MOST_PARTS), Parts
    )
    parts = [each for each in distinct(split.parts if split else []) if each not in (part, thinking.question)]
    if len(parts) < 2:
        return {}
    # Parts beyond the limit are joined to the last, since dropping one would lose some of the question.
    parts[_MOST_PARTS - 1 :] = [" ".join(parts[_MOST_PARTS - 1 :])] * (len(parts) >= _MOST_PARTS)
    solving = (
        _solve_part(thinking, f"{path}/part{number}", f"{label}{number}", each, levels - 1)
        for number, each in enumerate(parts, 1)
    )
    return dict(zip(parts, await together(solving), strict=True))


async def _solve_part(thinking: Thinking, path: str, label: str, part: str, levels: int) -> str:
    solved = await _solve_parts(thinking, path, f"{label}.", part, levels)
    return await thinking.note(
        path, f"Part {label}: {part}", thinking.asking("part", part=part, solved=solved)
    )
