"""Settling a computable question by programs that are written apart from each other."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from pydantic import BaseModel

from deepthink.engine.errors import SandboxError
from deepthink.engine.evidence.words import numbers
from deepthink.engine.progress import Progress
from deepthink.engine.reasoning.answers import shown
from deepthink.engine.reasoning.bounds import Bounds
from deepthink.engine.reasoning.calibration import topic_of
from deepthink.engine.reasoning.comparing import are_same, groups
from deepthink.engine.reasoning.deep.plan import Plan
from deepthink.engine.reasoning.events import Checked
from deepthink.engine.reasoning.numerals import numbers_in
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.reasoning.programs import (
    EQUATIONS,
    FUNCTION,
    PROGRAM_TOKENS,
    SCRIPT,
    SEARCH,
    Approach,
    Program,
    attempt,
)
from deepthink.engine.reasoning.several import no_answer, together, usable
from deepthink.engine.reasoning.strategies import Strategy
from deepthink.engine.reasoning.thinking import Candidate, Thinking
from deepthink.engine.text import counted


class Formal(BaseModel):
    computable: bool
    statement: str


@dataclass(frozen=True)
class _Side:
    """Those who gave one answer."""

    value: Any
    programs: list[Program]
    draft: Candidate | None = None

    @property
    def has_both_languages(self) -> bool:
        return len({program.approach.language for program in self.programs}) > 1

    @property
    def is_verified(self) -> bool:
        """The same program under another heading is no other method."""
        distinct = {"".join(each.source.split()): each.approach.method for each in self.programs}
        return self.has_both_languages or (len(distinct) >= 3 and len(set(distinct.values())) >= 2)

    @property
    def votes(self) -> int:
        return len(self.programs) + bool(self.draft)

    def ignored(self, given: set[Fraction]) -> int:
        """How many of these its most thorough member leaves out. A percentage may appear as a factor."""
        texts = [each.source for each in self.programs] + ([self.draft.text] if self.draft else [])
        forms = [{number, number / 100, 1 + number / 100, 1 - number / 100} for number in map(abs, given)]
        # With the slashes spaced out, a division is two numbers and no fraction.
        used = [
            {abs(each) for each in numbers_in(f"{text} {text.replace('/', ' ÷ ')}") if each} for text in texts
        ]
        return min(sum(map(each.isdisjoint, forms)) for each in used)


def planned_programs(options: ReasoningOptions, *, is_small: bool) -> Plan:
    """Beside the strategy's own calls."""
    bounds, writes = Bounds(options, is_small), PROGRAM_TOKENS[is_small]
    if is_small:
        return bounds.calls(2, writes) + bounds.calls(1, writes)
    programs = bounds.calls(2, writes) + bounds.calls(2, writes, drafts=1)
    return bounds.decisions() + programs * 2 + bounds.drafts()


async def statement_of(thinking: Thinking) -> str | None:
    """The problem as the programs get it, or None if it is not computable.

    A small model loses facts when it restates a problem, so there code decides, and the words stay.
    """
    if not thinking.affords(3):
        return None
    formal = None
    if not thinking.is_small:
        thinking.report(Progress("Stating it formally"))
        formal = await thinking.decide("code/formal", thinking.asking("formal"), Formal)
    if formal is None:
        return thinking.problem if _looks_computable(thinking) else None
    if not formal.computable:
        return None
    await thinking.stage("code/formal", "note", "Formal statement", formal.statement)
    return f"{thinking.problem}\n\n{formal.statement}".strip()


async def compute(thinking: Thinking, statement: str, strategy: Strategy) -> Candidate:
    """The two languages first. If they leave doubt, a worked answer and further approaches."""
    thinking.needs_final, thinking.may_commit = True, False
    try:
        programs = await _attempts(thinking, statement, [SCRIPT, FUNCTION])
    except SandboxError as error:
        await thinking.run.notice(f"No program could be run. {error}")
        return await strategy(thinking)
    sides, draft = await _sides(thinking, programs, None), None
    if not (sides and sides[0].is_verified) or thinking.options.strategy or thinking.is_small:
        draft = await usable(strategy(thinking))
        sides = await _sides(thinking, programs, draft)
    # A small model's further programs seldom run, so they are kept for where nothing agrees yet.
    if not (sides and (sides[0].is_verified or (thinking.is_small and sides[0].votes > 1))):
        programs += await _attempts(
            thinking, statement, [EQUATIONS] if thinking.is_small else [EQUATIONS, SEARCH]
        )
        sides = await _sides(thinking, programs, draft)
    if not sides:
        raise no_answer()
    judged = thinking.offer(_judged(sides, draft, thinking.is_small))
    return judged if sides[0].draft else await _explained(thinking, judged)


def _looks_computable(thinking: Thinking) -> bool:
    question = thinking.question
    if thinking.conversation[-1].get("images") or thinking.form.name == "json":
        return False
    if thinking.form.name in ("integer", "double"):
        return bool(numbers(question, thinking.form.language) or re.search("[\"“']", question))
    return topic_of(question, None) == "mathematics"


async def _attempts(thinking: Thinking, statement: str, approaches: list[Approach]) -> list[Program]:
    """One call is kept for the answer."""
    approaches = [each for number, each in enumerate(approaches, 2) if thinking.affords(number)]
    thinking.report(Progress("Writing and running programs"))
    return [
        each for each in await together(attempt(thinking, each, statement) for each in approaches) if each
    ]


async def _sides(thinking: Thinking, programs: list[Program], draft: Candidate | None) -> list[_Side]:
    """The strongest first. Between equals, one that uses the question's numbers, and then the earliest."""
    values = [program.value for program in programs] + (
        [draft.gist if draft.value is None else draft.value] if draft else []
    )
    sides = [
        _Side(
            values[group[0]],
            [programs[index] for index in group if index < len(programs)],
            draft if len(programs) in group else None,
        )
        for group in await groups(thinking, values)
    ]
    given = set(filter(None, numbers_in(thinking.question, thinking.form.language)))
    return sorted(sides, key=lambda side: (not side.is_verified, -side.votes, side.ignored(given)))


def _judged(sides: list[_Side], draft: Candidate | None, is_small: bool) -> Candidate:
    winner, *others = sides
    ran, agreeing = sum(len(side.programs) for side in sides), len(winner.programs)
    candidate = winner.draft or Candidate(f"Answer: {shown(winner.value)}", winner.value)
    # A small model often misreads a problem in the same way in two programs.
    if winner.is_verified and (winner.draft or not is_small):
        how = (
            "Programs in Python and in JavaScript"
            if winner.has_both_languages
            else f"{agreeing} programs, by different methods,"
        )
        return replace(candidate, checked="verified", how=f"{how} computed this answer.")
    if not ran:
        return replace(candidate, how=f"No program gave an answer. {candidate.how}")
    worked = (
        ""
        if draft is None
        else ", as did the worked answer"
        if winner.draft
        else ", but the worked answer did not"
    )
    is_ahead = winner.votes > max([1, *(side.votes for side in others)])
    checked: Checked = "agreed" if is_ahead else "disputed" if others else "unchecked"
    return replace(
        candidate,
        checked=checked,
        how=f"{agreeing} of {counted(ran, 'program')} gave this answer{worked}.",
    )


async def _explained(thinking: Thinking, computed: Candidate) -> Candidate:
    """A reply with no type should be more than a number, but its words must lead to that number."""
    if thinking.form.name or thinking.is_small or not thinking.affords(1):
        return computed
    told = await usable(
        thinking.draft("code/explain", "Explanation", "explain", values={"value": computed.gist})
    )
    if told and await are_same(thinking, told.value, computed.value):
        return replace(computed, text=told.text, thinking=told.thinking)
    return computed
