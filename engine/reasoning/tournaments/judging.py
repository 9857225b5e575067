"""One round of comparisons, and the ranking that comes of it."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from deepthink.engine.models.structured import strict_schema
from deepthink.engine.progress import Progress
from deepthink.engine.prompts import Message, prompt
from deepthink.engine.reasoning.deep.crew import Crew, verdict_tokens
from deepthink.engine.reasoning.deep.events import Compared, Scored
from deepthink.engine.reasoning.deep.plan import PROMPT_TOKENS, Plan
from deepthink.engine.reasoning.deep.refusals import Refusals
from deepthink.engine.reasoning.deep.room import Cut
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.reasoning.several import together
from deepthink.engine.reasoning.tournaments.entries import TEXT_SHARES, Entry
from deepthink.engine.reasoning.tournaments.pairing import pairs
from deepthink.engine.reasoning.tournaments.scoring import Game, bradley_terry
from deepthink.engine.reasoning.tournaments.verdicts import BriefJudgement, Judgement, Verdict, verdict_in
from deepthink.engine.text import counted, estimated_tokens


@dataclass(frozen=True)
class Ranking:
    """`entries` are the best first."""

    entries: list[Entry]
    scores: dict[str, float]
    comparisons: list[Compared]

    @property
    def is_blind(self) -> bool:
        return all(each.winner == "missing" for each in self.comparisons)

    def critiques_of(self, entry: Entry) -> list[str]:
        """The judge's. What code found is with the entry."""
        judged = (each for each in self.comparisons if each.by == "judge")
        said = (
            side for each in judged for side in zip((each.first, each.second), each.critiques, strict=True)
        )
        return [text for id, text in said if id == entry.id and text]


def judge_tokens(options: ReasoningOptions, *, is_small: bool) -> int:
    return options.tournament.judge_tokens or verdict_tokens(is_small=is_small)


def planned_round(
    options: ReasoningOptions, count: int, opponents: int, *, is_small: bool, text_tokens: int
) -> Plan:
    """`is_small` is of the judge, and `text_tokens` the length of a candidate."""
    calls = count * opponents // 2 * (1 + options.tournament.both_orders)
    reads = PROMPT_TOKENS + estimated_tokens(options.tournament.rubric) + 2 * text_tokens
    return Plan.round(
        "judge", calls, reads=reads, writes=judge_tokens(options, is_small=is_small), exact=True
    )


class Round:
    """Between equal scores, the earlier of `entries` ranks higher."""

    def __init__(self, crew: Crew, entries: Sequence[Entry], generation: int) -> None:
        self._crew = crew
        self._thinking = crew.thinking
        self._entries = list(entries)
        self._generation = generation
        self._done: list[Compared] = []
        self._refusals = Refusals(crew, "gives no verdict")

    async def play(self, opponents: int, seed: int) -> Ranking:
        chance = Random(f"{seed}/{self._generation}")
        chosen = await asyncio.to_thread(pairs, len(self._entries), opponents, chance)
        sides = [(self._entries[first], self._entries[second]) for first, second in chosen]
        if self._thinking.options.tournament.both_orders:
            sides += [(second, first) for first, second in sides if first.merit == second.merit]
        self._thinking.report(Progress(f"Comparing {counted(len(chosen), 'pair')}"))
        # In the order of the draw and not of their ending, which a resumed run could not repeat.
        async with self._refusals:
            self._done = await together(self._compare(*each) for each in sides)
        ranking = await asyncio.to_thread(self.ranking)
        if missing := sum(each.winner == "missing" for each in self._done):
            await self._thinking.run.notice(
                f"{missing} of {len(sides)} verdicts in generation {self._generation} could not be used, "
                "and count for neither side."
            )
        return ranking

    async def tell(self, ranking: Ranking) -> None:
        await self._crew.tell(
            Scored(generation=self._generation, measure="Bradley-Terry", scores=ranking.scores)
        )

    def ranking(self) -> Ranking:
        """By the comparisons that have ended. No score lifts an entry above one that passed more tests."""
        fitted = bradley_terry(len(self._entries), self._games())
        order = sorted(
            zip(self._entries, fitted, strict=True), key=lambda each: (each[0].merit, each[1]), reverse=True
        )
        return Ranking([entry for entry, _ in order], {entry.id: score for entry, score in order}, self._done)

    def _games(self) -> list[Game]:
        """A pair that was judged in both orders is one game, with the mean of the two outcomes."""
        places = {entry.id: place for place, entry in enumerate(self._entries)}
        shares: dict[tuple[int, int], list[float]] = {}
        for each in self._done:
            if (share := each.share) is not None:
                first, second = places[each.first], places[each.second]
                pair = min(first, second), max(first, second)
                shares.setdefault(pair, []).append(share if first < second else 1 - share)
        return [(*pair, sum(each) / len(each)) for pair, each in shares.items()]

    async def _compare(self, first: Entry, second: Entry) -> Compared:
        path, is_settled = f"gen{self._generation}/{first.id}-{second.id}", first.merit != second.merit
        if is_settled:
            verdict: Verdict | None = Verdict("first" if first.merit > second.merit else "second")
        else:
            verdict = await self._judge(path, first, second)
        compared = Compared(
            path=path,
            generation=self._generation,
            first=first.id,
            second=second.id,
            winner=verdict.winner if verdict else "missing",
            by="code" if is_settled else "judge",
            critiques=verdict.critiques if verdict else ("", ""),
        )
        self._done.append(compared)
        await self._crew.tell(compared)
        return compared

    async def _judge(self, path: str, first: Entry, second: Entry) -> Verdict | None:
        thinking, options = self._thinking, self._thinking.options
        is_small = self._crew.model("judge").is_small
        shape, limit = BriefJudgement if is_small else Judgement, judge_tokens(options, is_small=is_small)

        def render(cut: Cut) -> list[Message]:
            sides = {"A": first, "B": second}
            return prompt(
                "reasoning/tournament_judge",
                problem=thinking.problem,
                rubric=options.tournament.rubric,
                sides=[(name, cut(each.text, TEXT_SHARES), each.findings) for name, each in sides.items()],
                small=is_small,
                language=options.language,
            )

        messages = await self._crew.fitted("judge", render, writes=limit)
        if images := thinking.conversation[-1].get("images"):
            messages[-1]["images"] = images
        manner: dict[str, Any] = {"shape": shape, "max_tokens": limit, "temperature": 0}
        reply = await self._refusals.say("judge", f"{path}/try1", messages, is_capped=True, **manner)
        if reply is None:
            return None
        if verdict := verdict_in(reply.text or reply.thinking * (not reply.cut_off)):
            return verdict
        messages += prompt("repair", reply=reply.text[:1000], schema=json.dumps(strict_schema(shape)))
        # A model that thinks may have spent its tokens on that, so now it gets room for it.
        is_capped = bool(options.tournament.judge_tokens) or not reply.cut_off
        reply = await self._refusals.say("judge", f"{path}/try2", messages, is_capped=is_capped, **manner)
        if reply is None:
            return None
        if not (verdict := verdict_in(reply.text or reply.thinking * (not reply.cut_off))):
            thinking.unusable += [f"{path}/try1", f"{path}/try2"]
        return verdict
