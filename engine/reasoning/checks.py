"""Checkers, revising until they pass, and a last answer that is worked out blind."""

from dataclasses import dataclass, replace

from pydantic import BaseModel

from deepthink.engine.progress import Progress
from deepthink.engine.reasoning.bounds import Bounds
from deepthink.engine.reasoning.comparing import are_same
from deepthink.engine.reasoning.deep.plan import Plan
from deepthink.engine.reasoning.events import Checked
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.reasoning.several import together, usable
from deepthink.engine.reasoning.thinking import Candidate, Thinking
from deepthink.engine.text import counted

CHECKERS = ("standard", "adversarial", "numerical", "logical", "completeness")
MOST_REVISIONS = 10
_ROUNDS_WITHOUT_GAIN = 3


class Verdict(BaseModel):
    reason: str
    passed: bool


class Comparison(BaseModel):
    same_conclusion: bool


@dataclass(frozen=True)
class _Round:
    """A verdict is None where the checker gave none that could be used."""

    candidate: Candidate
    verdicts: list[Verdict | None]

    @property
    def pattern(self) -> list[bool | None]:
        return [verdict.passed if verdict else None for verdict in self.verdicts]

    @property
    def passes(self) -> int:
        return self.pattern.count(True)

    @property
    def objections(self) -> list[str]:
        return [verdict.reason for verdict in self.verdicts if verdict and not verdict.passed]

    @property
    def tally(self) -> str:
        return f"It passed {self.passes} of {counted(len(self.verdicts), 'check')}"

    @property
    def judged(self) -> Candidate:
        if self.candidate.checked == "verified":
            return self.candidate
        return replace(
            self.candidate, checked="disputed" if self.objections else "unchecked", how=f"{self.tally}."
        )


def planned_checks(options: ReasoningOptions, *, is_small: bool) -> Plan:
    bounds = Bounds(options, is_small)
    checking = bounds.decisions(options.checks or 0, drafts=1, role="checker")
    again = bounds.drafts(role="checker") + bounds.decisions(drafts=2, role="judge")
    return checking + (bounds.drafts(drafts=2) + checking) * MOST_REVISIONS + again


async def check(thinking: Thinking, candidate: Candidate) -> Candidate:
    rounds = [await _round(thinking, candidate, 0)]
    while rounds[-1].objections:
        thinking.offer(_best(rounds).judged)
        if reason := await _reason_to_leave(thinking, rounds):
            await thinking.stage("checks/left", "note", "Revising ended", reason)
            break
        if (revised := await _revise(thinking, rounds[-1], len(rounds))) is None:
            break
        rounds.append(await _round(thinking, revised, len(rounds)))
    best = _best(rounds)
    return best.judged if candidate.checked == "verified" else await _derive_again(thinking, best)


def _best(rounds: list[_Round]) -> _Round:
    """A revision that gained nothing does not replace the draft before it."""
    return max(rounds, key=lambda each: (not each.objections and each.passes > 0, each.passes))


async def verdict_on(
    thinking: Thinking, path: str, candidate: Candidate, checker: str = "standard"
) -> Verdict | None:
    is_blind = thinking.options.blind
    shown = candidate.gist if is_blind else candidate.text
    messages = thinking.asking("check", checker=checker, draft=shown, blind=is_blind)
    verdict = await thinking.decide(path, messages, Verdict, role="checker")
    said = verdict.reason if verdict else "It gave no verdict that could be used."
    await thinking.stage(path, "verdict", f"{checker.title()} check", said, ok=verdict and verdict.passed)
    return verdict


async def _round(thinking: Thinking, candidate: Candidate, number: int) -> _Round:
    thinking.report(Progress("Checking"))
    checkers = CHECKERS[: thinking.options.checks]
    verdicts = (verdict_on(thinking, f"checks/round{number}/{name}", candidate, name) for name in checkers)
    return _Round(candidate, await together(verdicts))


async def _revise(thinking: Thinking, last: _Round, number: int) -> Candidate | None:
    values = {"draft": last.candidate.text, "objections": last.objections}
    revised = await usable(
        thinking.draft(f"checks/round{number}/revise", f"Revision {number}", "revise", values=values)
    )
    if revised and last.candidate.checked == "verified":
        # Checkers may improve the wording of what programs have verified, but not overturn it.
        is_kept = await are_same(thinking, revised.value, last.candidate.value)
        return replace(revised, checked="verified", how=last.candidate.how) if is_kept else None
    return revised


async def _reason_to_leave(thinking: Thinking, rounds: list[_Round]) -> str | None:
    *earlier, last = rounds
    same = [await are_same(thinking, each.candidate.gist, last.candidate.gist) for each in earlier]
    if any(is_same and each.pattern == last.pattern for each, is_same in zip(earlier, same, strict=True)):
        return "The same answer got the same verdicts again."
    if any(same) and not same[-1]:
        return "The answer went back to one that it had left."
    gained_at = max(range(len(rounds)), key=lambda index: rounds[index].passes)
    if len(earlier) - gained_at >= _ROUNDS_WITHOUT_GAIN:
        return f"{_ROUNDS_WITHOUT_GAIN} revisions in a row gained nothing."
    return f"It was revised {MOST_REVISIONS} times." if len(earlier) >= MOST_REVISIONS else None


async def _derive_again(thinking: Thinking, best: _Round) -> Candidate:
    candidate, how = thinking.offer(best.judged), best.tally
    again = await usable(thinking.draft("checks/again", "Worked out again, blind", "afresh", role="checker"))
    agrees = again and await _agree(thinking, candidate, again)
    if again and agrees is False:
        if best.objections and candidate.value is not None and again.value is not None:
            said = f"A first answer, {candidate.gist}, failed its checks. This one was worked out afresh."
            return replace(again, checked="disputed", how=said)
        other = "disagreed" if again.value is None else f"gave {again.gist}"
        return replace(candidate, checked="disputed", how=f"{how}, but working it out again {other}.")
    checked: Checked = (
        "disputed" if best.objections else "checked" if agrees and all(best.pattern) else "unchecked"
    )
    ending = ", and working it out again agreed." if agrees else ". It could not be worked out again."
    return replace(candidate, checked=checked, how=how + ending)


async def _agree(thinking: Thinking, first: Candidate, second: Candidate) -> bool | None:
    if await are_same(thinking, first.gist, second.gist):
        return True
    if thinking.form.name not in (None, "string"):
        return False
    messages = thinking.asking("compare", first=first.gist, second=second.gist)
    comparison = await thinking.decide("checks/compare", messages, Comparison, role="judge")
    return comparison.same_conclusion if comparison else None
