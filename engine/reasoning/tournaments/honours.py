"""What can honestly be said for a winner."""

from collections.abc import Sequence
from dataclasses import replace

from deepthink.engine.reasoning.comparing import are_same
from deepthink.engine.reasoning.events import Checked
from deepthink.engine.reasoning.thinking import Candidate, Thinking
from deepthink.engine.reasoning.tournaments.entries import Entry
from deepthink.engine.reasoning.tournaments.judging import Ranking
from deepthink.engine.reasoning.tournaments.trials import Tests
from deepthink.engine.text import counted


def tested(entry: Entry, tests: Tests | None, said: str) -> Candidate:
    """The entry with what its tests showed, and then `said`. A task's few examples verify nothing."""
    if not (tests and (trial := entry.trial)):
        return replace(entry.candidate, how=said)
    checked: Checked = "disputed" if not trial.is_clean else "verified" if tests.own else "checked"
    what = counted(trial.total, "test") if tests.own else f"{counted(trial.total, 'example')} in the task"
    how = f"It passed {trial.passed} of {what}. {said}"
    return replace(entry.candidate, checked=checked, how=how.strip())


def placing(ranking: Ranking) -> str:
    winner, second = ranking.entries[:2]
    if ranking.is_blind:
        return "The judge gave no verdict that could be used, so nothing ranked it above the others."
    own = [each for each in ranking.comparisons if winner.id in (each.first, each.second)]
    won = sum(each.winner == ("first" if each.first == winner.id else "second") for each in own)
    is_level = (winner.merit, ranking.scores[winner.id]) == (second.merit, ranking.scores[second.id])
    return (
        f"It ranked {'joint ' * is_level}first of {len(ranking.entries)}, and won {won} of its "
        f"{counted(len(own), 'comparison')}."
    )


async def with_agreement(thinking: Thinking, candidate: Candidate, samples: Sequence[Entry]) -> Candidate:
    """Only the first samples count, since rewrites have seen each other's critiques."""
    if candidate.checked != "unchecked":
        return candidate
    agreeing = sum([await are_same(thinking, each.candidate.value, candidate.value) for each in samples])
    if agreeing > len(samples) / 2:
        how = f"{agreeing} of {len(samples)} independent samples gave this answer. {candidate.how}"
        return replace(candidate, checked="agreed", how=how)
    return replace(candidate, how=f"{candidate.how} Nothing has tested it.")
