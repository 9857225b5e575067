"""Candidates are compared in pairs, and the better ones are rewritten from their critiques.

The method is that of OpenDeepThink (Zhou et al., arXiv 2605.15177).
"""

import math
from collections.abc import Awaitable, Callable
from functools import partial
from itertools import count

from deepthink.engine.progress import Progress
from deepthink.engine.reasoning.comparing import are_same
from deepthink.engine.reasoning.deep.crew import Crew, reply_tokens
from deepthink.engine.reasoning.deep.events import Decided, Fate
from deepthink.engine.reasoning.deep.plan import PROMPT_TOKENS, IsSmall, Plan
from deepthink.engine.reasoning.deep.refusals import Refusals
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.reasoning.several import no_answer, together
from deepthink.engine.reasoning.thinking import Candidate, Thinking
from deepthink.engine.reasoning.tournaments.entries import Entry, Nursery
from deepthink.engine.reasoning.tournaments.honours import placing, tested, with_agreement
from deepthink.engine.reasoning.tournaments.judging import Ranking, Round, judge_tokens, planned_round
from deepthink.engine.reasoning.tournaments.pairing import check_pairing
from deepthink.engine.reasoning.tournaments.suite import cases_of
from deepthink.engine.reasoning.tournaments.trials import Tests

ROLES = ("sampler", "judge", "rewriter", "polisher")

_UNFINISHED = "The tournament did not end."

_Birth = Callable[[Refusals], Awaitable[Entry]]


def plan(options: ReasoningOptions, is_small: IsSmall) -> Plan:
    sizes, writes = (
        options.tournament,
        {role: reply_tokens(options, is_small=is_small(role)) for role in ROLES},
    )
    if sizes.t:
        check_pairing(sizes.n, sizes.k, "k")
    check_pairing(sizes.n, sizes.m, "m")
    cases_of(sizes.tests)

    def writing(role: str, calls: int, reads: int) -> Plan:
        return Plan.round(role, calls, reads=PROMPT_TOKENS + reads, writes=writes[role], exact=True)

    text, is_brief = max(writes["sampler"], writes["rewriter"] * bool(sizes.t)), is_small("judge")
    critiques = sizes.k * (1 + sizes.both_orders) * judge_tokens(options, is_small=is_brief)
    generation = planned_round(options, sizes.n, sizes.k, is_small=is_brief, text_tokens=text)
    generation += writing("rewriter", sizes.n - _kept(sizes.n), text + critiques)
    last = planned_round(options, sizes.n, sizes.m, is_small=is_brief, text_tokens=text)
    return (
        writing("sampler", sizes.n, 0) + generation * sizes.t + last + writing("polisher", sizes.polish, text)
    )


async def solve(thinking: Thinking) -> Candidate:
    crew = Crew(thinking)
    await crew.mind_the_limit(plan(thinking.options, crew.is_small))
    seed = await crew.seed()
    tests = await Tests.of(thinking, thinking.options.tournament)
    return await _Tournament(crew, Nursery(crew, tests, seed), seed).play()


def _kept(count: int) -> int:
    return math.ceil(count / 4)


class _Tournament:
    def __init__(self, crew: Crew, nursery: Nursery, seed: int) -> None:
        self._crew = crew
        self._thinking = crew.thinking
        self._sizes = crew.thinking.options.tournament
        self._nursery = nursery
        self._seed = seed
        self._numbers = count(1)
        # The first of the latest ranking.
        self._leader: Entry | None = None

    async def play(self) -> Candidate:
        thinking, sizes = self._thinking, self._sizes
        thinking.report(Progress(f"Sampling {sizes.n} candidates"))
        entries = samples = await self._born(
            [partial(self._nursery.sample, next(self._numbers)) for _ in range(sizes.n)]
        )
        if self._nursery.best is None and not (sizes.t and any(each.text for each in samples)):
            raise no_answer()
        for generation in range(sizes.t):
            entries = await self._breed(await self._rank(entries, generation, sizes.k), generation)
        if self._nursery.best is None:
            raise no_answer()
        ranking = await self._rank(entries, sizes.t, sizes.m)
        winner, said = ranking.entries[0], placing(ranking)
        thinking.offer(tested(winner, self._nursery.tests, said))
        if sizes.polish:
            winner = await self._polished(winner)
        await self._decide(winner, sizes.t + (winner not in entries), "chosen", said)
        return await with_agreement(thinking, tested(winner, self._nursery.tests, said), samples)

    async def _born(self, births: list[_Birth]) -> list[Entry]:
        async def offered(birth: _Birth, refusals: Refusals) -> Entry:
            entry = await birth(refusals)
            self._offer()
            return entry

        async with Refusals(self._crew, "gives an empty candidate") as refusals:
            return await together(offered(each, refusals) for each in births)

    async def _rank(self, entries: list[Entry], generation: int, opponents: int) -> Ranking:
        playing = Round(self._crew, entries, generation)
        try:
            ranking = await playing.play(opponents, self._seed)
            self._leader = ranking.entries[0]
            await playing.tell(ranking)
        finally:
            # A part of a round says less than a whole earlier one, but more than nothing.
            self._leader = self._leader or playing.ranking().entries[0]
            self._offer()
        return ranking

    async def _breed(self, ranking: Ranking, generation: int) -> list[Entry]:
        """The best stay as they are, and all but as many of the worst are rewritten."""
        entries, kept = ranking.entries, _kept(len(ranking.entries))
        parents = {next(self._numbers): entry for entry in entries[:-kept]}
        await together(
            [
                *(self._decide(entry, generation, "kept") for entry in entries[:kept]),
                *(self._decide(entry, generation, "refined") for entry in entries[kept:-kept]),
                *(self._decide(entry, generation, "dropped") for entry in entries[-kept:]),
            ]
        )
        self._thinking.report(Progress(f"Rewriting the best {len(parents)}"))
        births: list[_Birth] = [
            partial(self._nursery.rewrite, parent, ranking.critiques_of(parent), number, generation + 1)
            for number, parent in parents.items()
        ]
        return [*entries[:kept], *await self._born(births)]

    async def _polished(self, winner: Entry) -> Entry:
        """Polishing may not be cut off, change the answer, or cost a test."""
        self._thinking.report(Progress("Polishing the winner"))
        polished = await self._nursery.polish(winner, next(self._numbers), self._sizes.t + 1)
        before, after = winner.candidate.value, polished.candidate.value
        if polished.candidate.cut_off:
            fault = "was cut off at its limit of tokens"
        elif polished.merit >= winner.merit and (
            before is None or await are_same(self._thinking, before, after)
        ):
            return polished
        else:
            fault = "changed the answer or failed a test"
        await self._decide(polished, self._sizes.t + 1, "dropped", f"It {fault}.")
        await self._thinking.run.notice(f"Polishing {fault}, so it was undone.")
        return winner

    def _offer(self) -> None:
        if usable := [each for each in (self._leader, self._nursery.best) if each and not each.flaw]:
            self._thinking.offer(
                tested(max(usable, key=lambda each: each.merit), self._nursery.tests, _UNFINISHED)
            )

    async def _decide(self, entry: Entry, generation: int, fate: Fate, reason: str = "") -> None:
        await self._crew.tell(Decided(id=entry.id, generation=generation, fate=fate, reason=reason))
