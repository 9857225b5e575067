"""A tournament's two moves on the user's own candidates, each a run: `rank` several, or `mutate` one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from pydantic import BaseModel

from deepthink.engine.errors import InputError, ReplyError
from deepthink.engine.progress import Report, unreported
from deepthink.engine.reasoning.deep.crew import Crew, model_of, reply_tokens
from deepthink.engine.reasoning.deep.events import Critiqued, Decided, Entered
from deepthink.engine.reasoning.deep.plan import PROMPT_TOKENS, Plan
from deepthink.engine.reasoning.deep.planning import Estimate, check_roles, estimate
from deepthink.engine.reasoning.messages import as_messages
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.reasoning.reasoning import Reasoning, Solve
from deepthink.engine.reasoning.replies import final_of
from deepthink.engine.reasoning.several import no_answer, together
from deepthink.engine.reasoning.thinking import Candidate, Thinking
from deepthink.engine.reasoning.tournaments.entries import Entry, Nursery
from deepthink.engine.reasoning.tournaments.honours import placing, tested
from deepthink.engine.reasoning.tournaments.judging import Round, planned_round
from deepthink.engine.reasoning.tournaments.pairing import check_pairing
from deepthink.engine.reasoning.tournaments.suite import cases_of
from deepthink.engine.reasoning.tournaments.trials import Tests
from deepthink.engine.runs.run import Replay
from deepthink.engine.text import estimated_tokens, one_line, storable

if TYPE_CHECKING:
    from deepthink.engine.core import Deepthink

RANK, MUTATE = "rank", "mutate"
# More calls than this for all pairs need a limit that the user has set.
UNASKED_CALLS = 100

_OPPONENTS = 4
_MOST_CANDIDATES = 200


class Given(BaseModel):
    """`candidates` are names and texts."""

    candidates: list[tuple[str, str]]
    opponents: int = 0
    critiques: list[str] = []


@dataclass(frozen=True)
class Job:
    """Checked, and not yet begun. `options` hold the rubric, tests and roles as for a tournament."""

    engine: "Deepthink"
    kind: str
    task: str
    given: Given
    options: ReasoningOptions
    plan: Plan

    @classmethod
    def rank(
        cls,
        engine: "Deepthink",
        task: str,
        candidates: Sequence[str | tuple[str, str]],
        options: ReasoningOptions,
        *,
        opponents: int | None = None,
        all_pairs: bool = False,
    ) -> Self:
        """A candidate is a text, or a name and a text. The result has a `ranking`, and the best as `text`."""
        count = len(named := _named(candidates))
        if not 2 <= count <= _MOST_CANDIDATES:
            raise InputError(f"Ranking takes 2 to {_MOST_CANDIDATES} candidates; you gave {count}.")
        if opponents is not None and (all_pairs or opponents < 1):
            raise InputError("Give either a number of opponents, which is 1 or more, or ask for all pairs.")
        opponents = count - 1 if all_pairs else opponents or min(_OPPONENTS, count - 1)
        check_pairing(count, opponents, "k")
        mean = sum(estimated_tokens(text) for _, text in named) // count + 1
        judge = model_of(engine, "judge", options, engine.model)
        plan = planned_round(options, count, opponents, is_small=judge.is_small, text_tokens=mean)
        check_roles(engine, options, ["judge"])
        return cls(engine, RANK, task, Given(candidates=named, opponents=opponents), options, plan)._checked()

    @classmethod
    def mutate(
        cls,
        engine: "Deepthink",
        task: str,
        candidate: str | tuple[str, str],
        options: ReasoningOptions,
        *,
        critiques: Sequence[str] = (),
    ) -> Self:
        """The result's `text` is the candidate rewritten, from the critiques and any tests that it fails."""
        said = [storable(each) for each in critiques if each.strip()]
        given = Given(candidates=_named([candidate]), critiques=said)
        reads = PROMPT_TOKENS + sum(map(estimated_tokens, [given.candidates[0][1], *said]))
        writes = reply_tokens(options, is_small=model_of(engine, "rewriter", options, engine.model).is_small)
        check_roles(engine, options, ["rewriter"])
        plan = Plan.round("rewriter", 1, reads=reads, writes=writes, exact=True)
        return cls(engine, MUTATE, task, given, options, plan)._checked()

    async def estimate(self) -> Estimate:
        return await estimate(
            self.engine, self.plan, estimated_tokens(self.task), self.options, self.engine.model
        )

    def reasoning(self, report: Report = unreported) -> Reasoning:
        """The run, ready to `go`."""
        is_all = self.given.opponents == len(self.given.candidates) - 1
        if is_all and self.plan.calls > UNASKED_CALLS and self.options.max_calls is None:
            raise InputError(
                f"All pairs take {self.plan.calls} model calls; allow them with "
                f"--max-calls {self.plan.calls}, or compare each with fewer others."
            )
        return Reasoning(
            self.engine,
            as_messages(self.task),
            self.options,
            kind=self.kind,
            solve=partial(_solve, self.kind, self.given),
            prepares=False,
            plans=False,
            report=report,
        )

    def _checked(self) -> Self:
        as_messages(self.task)
        cases_of(self.options.tournament.tests)
        return self


async def resuming(
    engine: "Deepthink", kind: str, id: str, changes: Mapping[str, Any], report: Report = unreported
) -> Reasoning:
    return await Reasoning.resuming(engine, id, changes, solve=stored(kind), prepares=False, report=report)


def stored(kind: str) -> Solve:
    """How a stored run of this kind is solved."""
    return partial(_solve, kind, None)


def _named(candidates: Sequence[str | tuple[str, str]]) -> list[tuple[str, str]]:
    named = [
        (f"number {number}", each) if isinstance(each, str) else each
        for number, each in enumerate(candidates, 1)
    ]
    for name, text in named:
        if not text.strip():
            raise InputError(f"The candidate {name} is empty; give it some text, or leave it out.")
    return [(one_line(name), storable(text)) for name, text in named]


async def _solve(kind: str, given: Given | None, thinking: Thinking) -> Candidate:
    run, crew = thinking.run, Crew(thinking)

    async def at_hand() -> Given:
        return given or await run.stored("given", Given)

    kept = await run.step("given", None, at_hand, Given)
    seed = await crew.seed()
    nursery = Nursery(crew, await Tests.of(thinking, thinking.options.tournament), seed)
    entries = await together(
        nursery.enter(
            Entered(id=f"c{number}", kind="answer", generation=0, text=text, origin=name),
            Candidate(text, final_of(text)),
        )
        for number, (name, text) in enumerate(kept.candidates, 1)
    )
    if (model := crew.model("judge" if kind == RANK else "rewriter")).builtin and not isinstance(run, Replay):
        await model.prepare(thinking.report)
    if kind == RANK:
        return await _rank(crew, nursery, entries, kept.opponents, seed)
    return await _mutate(crew, nursery, entries[0], kept.critiques)


async def _rank(crew: Crew, nursery: Nursery, entries: list[Entry], opponents: int, seed: int) -> Candidate:
    thinking, playing = crew.thinking, Round(crew, entries, 0)
    await crew.mind_the_limit(
        planned_round(
            thinking.options, len(entries), opponents, is_small=crew.is_small("judge"), text_tokens=0
        )
    )
    try:
        ranking = await playing.play(opponents, seed)
    finally:
        if not (so_far := playing.ranking()).is_blind:
            thinking.offer(tested(so_far.entries[0], nursery.tests, "Not all pairs were compared."))
            await playing.tell(so_far)
    if ranking.is_blind:
        raise ReplyError("The judge gave no verdict that could be used; try again, or use a stronger model.")
    await crew.tell(Decided(id=ranking.entries[0].id, generation=0, fate="chosen"))
    return tested(ranking.entries[0], nursery.tests, placing(ranking))


async def _mutate(crew: Crew, nursery: Nursery, parent: Entry, critiques: list[str]) -> Candidate:
    for number, text in enumerate(critiques, 1):
        await crew.tell(Critiqued(path=f"given/critique{number}", id=parent.id, by="user", text=text))
    child = await nursery.rewrite(parent, critiques, number=2, generation=1)
    if child.flaw:
        raise no_answer()
    await crew.tell(Decided(id=child.id, generation=1, fate="chosen"))
    said = (
        f"The original passed {parent.trial.passed}." if parent.trial else "Nothing has checked the rewrite."
    )
    return tested(child, nursery.tests, said)
