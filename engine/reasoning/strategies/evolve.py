"""Evolve a system prompt on checkable questions, test it on others, and answer with it."""

import asyncio
from dataclasses import replace
from fractions import Fraction
from functools import partial

from deepthink.engine.errors import BudgetSpent, InputError
from deepthink.engine.progress import Progress
from deepthink.engine.prompts import Message
from deepthink.engine.reasoning.deep.crew import Crew, reply_tokens, verdict_tokens
from deepthink.engine.reasoning.deep.events import Decided, Entered, Scored
from deepthink.engine.reasoning.deep.plan import IsSmall, Plan
from deepthink.engine.reasoning.evolving.items import Split, items_in, split
from deepthink.engine.reasoning.evolving.population import Member, Population, kept_of, reflections_of
from deepthink.engine.reasoning.evolving.saved import SavedPrompts
from deepthink.engine.reasoning.evolving.scoring import (
    FAILURES_SHOWN,
    SHOWN_CHARACTERS,
    scoring,
    tried,
    under,
)
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.reasoning.several import together, usable
from deepthink.engine.reasoning.thinking import Candidate, Thinking
from deepthink.engine.text import estimated_tokens

ROLES = ("solver", "reflector")

_OVERFITTING = Fraction(1, 5)
_SYSTEM_TOKENS = 450
_PLAIN = "plain"


def plan(options: ReasoningOptions, is_small: IsSmall) -> Plan:
    return _whole(options, *_parts(options, _items(options, options.seed or 0), is_small))


async def solve(thinking: Thinking) -> Candidate:
    options, crew = thinking.options, Crew(thinking)
    seed = await crew.seed()
    items = await thinking.run.step(
        "evolve/items", None, partial(asyncio.to_thread, _items, options, seed), Split
    )
    first, further, last = _parts(options, items, crew.is_small)
    if not thinking.affords(whole := _whole(options, first, further, last).calls):
        # A search that is cut short tests its winner so far, and going on tests another.
        most = thinking.calls + whole + last.calls * (options.evolve.generations > 1)
        await thinking.run.notice(
            f"A limit of {options.max_calls} model calls can end the search early; "
            f"finishing it after that takes up to {most} in all."
        )
    if spare := await usable(_answer(crew, "evolve/spare", "A plain answer", "")):
        thinking.offer(replace(spare, how="The evolution did not end, so this answer had no evolved prompt."))
    population = Population(crew, items.training, options.evolve.population, seed)
    await population.found()
    while (done := population.generation + 1) < options.evolve.generations:
        if not await _may_breed(thinking, done, (further + last).calls):
            await _conclude(crew, population, items)
            most = _spent(thinking) + (further * (options.evolve.generations - done) + last).calls
            raise BudgetSpent(
                f"The limit of {options.max_calls} model calls left room for only {done} of the "
                f"{options.evolve.generations} generations; raise it to {most} to finish."
            )
        await population.breed()
    return await _conclude(crew, population, items)


def _spent(thinking: Thinking) -> int:
    """A refused call is no usage, yet counts toward the limit."""
    return max(thinking.run.usage.calls, thinking.calls)


async def _may_breed(thinking: Thinking, generation: int, calls: int) -> bool:
    """Only a yes is stored: what was begun is gone through again, and a raised limit allows more."""
    run, limit, path = thinking.run, thinking.options.max_calls, f"evolve/gen{generation}"
    is_allowed = limit is None or _spent(thinking) + calls <= limit or await run.has_begun(path)
    return is_allowed and await run.keep(path, True, bool)


async def _conclude(crew: Crew, population: Population, items: Split) -> Candidate:
    thinking, sizes, winner = crew.thinking, crew.thinking.options.evolve, population.members[0]
    if len({trial.accuracy for trial in population.trials.values()}) == 1:
        await thinking.run.notice("Every prompt scored the same, so these items cannot tell them apart.")
    about = await _test(crew, population, winner, items)
    await thinking.stage("evolve/winner", "note", "The winning prompt", winner.text)
    if name := sizes.save:
        saving = partial(_save, thinking, name, winner.text, about)
        await thinking.run.step("evolve/save", winner.text, saving, bool)
    await together(_try(crew, number, winner, text) for number, text in enumerate(sizes.try_on, 1))
    answer = await _answer(crew, "evolve/answer", "Answer", winner.text)
    return thinking.offer(replace(answer, how=f"{about} Nothing has checked this answer itself."))


async def _answer(crew: Crew, path: str, title: str, system: str) -> Candidate:
    thinking, asked = crew.thinking, crew.thinking.conversation
    thinking.conversation = crew.briefed("solver", under(system, asked))
    try:
        return await thinking.draft(path, title, model=crew.model("solver"))
    finally:
        thinking.conversation = asked


def _whole(options: ReasoningOptions, first: Plan, further: Plan, last: Plan) -> Plan:
    return first + further * (options.evolve.generations - 1) + last


def _items(options: ReasoningOptions, seed: int) -> Split:
    return split(items_in(options.evolve.benchmark), options.evolve.items, options.evolve.held_out, seed)


def _parts(options: ReasoningOptions, items: Split, is_small: IsSmall) -> tuple[Plan, Plan, Plan]:
    """A plain answer with the first generation, each further one, and what follows the last."""
    size, writes = options.evolve.population, reply_tokens(options, is_small=is_small("solver"))
    texts = [*(item.question for item in items.training + items.held_out), *options.evolve.try_on]
    reads = _SYSTEM_TOKENS + max(map(estimated_tokens, texts))
    solving = partial(Plan.round, "solver", reads=reads, writes=writes)
    shown = _SYSTEM_TOKENS + FAILURES_SHOWN * SHOWN_CHARACTERS
    reflecting = Plan.round(
        "reflector", reflections_of(size), reads=shown, writes=verdict_tokens(is_small=is_small("reflector"))
    )
    # A lesson, and an answer of the wrong type, may each be asked for twice.
    return (
        solving(1) * 2 + solving(size * len(items.training)),
        reflecting * 2 + solving((size - kept_of(size)) * len(items.training)),
        solving(2 * len(items.held_out)) + solving(len(options.evolve.try_on)) + solving(1) * 2,
    )


async def _test(crew: Crew, population: Population, winner: Member, items: Split) -> str:
    """Score the winner and no prompt at all on items that neither has met, and say how that went."""
    crew.thinking.report(Progress("Scoring the held-out items"))
    generation, training = population.generation + 1, population.trials[winner.id]
    await crew.tell(
        Entered(id=_PLAIN, kind="prompt", generation=generation, text="", origin="no system prompt")
    )
    async with scoring(crew) as refusals:
        evolved, plain = await together(
            tried(crew, refusals, f"evolve/held-out/{id}", id, text, items.held_out, on="held-out")
            for id, text in ((winner.id, winner.text), (_PLAIN, ""))
        )
    scores = sorted([(winner.id, evolved.accuracy), (_PLAIN, plain.accuracy)], key=lambda pair: -pair[1])
    shown = {id: float(score) for id, score in scores}
    await crew.tell(Scored(generation=generation, measure="held-out accuracy", scores=shown))
    about = (
        f"The evolved prompt was right on {training} training items and {evolved} held-out items, "
        f"where the plain prompt got {plain}."
    )
    if (gap := training.accuracy - evolved.accuracy) > _OVERFITTING:
        warning = f"The winner is overfitted: it scores {float(gap):.2f} less on held-out items."
        await crew.thinking.run.notice(f"{warning} Train on more items.")
        about = f"{about} {warning}"
    elif evolved.accuracy <= plain.accuracy:
        await crew.thinking.run.notice("On held-out items, the winner did no better than the plain prompt.")
    await crew.tell(Decided(id=winner.id, generation=generation, fate="chosen", reason=about))
    return about


async def _save(thinking: Thinking, name: str, text: str, about: str) -> bool:
    """A name that was taken meanwhile must not cost the run. A resumed run replaces its earlier winner."""
    saved, run = SavedPrompts(thinking.engine.home), thinking.run.id
    try:
        is_own = await asyncio.to_thread(saved.is_from, name, run)
        await asyncio.to_thread(saved.save, name, text, about=about, run=run, replace=is_own)
    except InputError as error:
        await thinking.run.notice(f"{error} `deepthink prompts save` can still save this winner.")
        return False
    return True


async def _try(crew: Crew, number: int, winner: Member, problem: str) -> None:
    path, asking = f"evolve/open{number}", under(winner.text, [Message(role="user", content=problem)])
    reply = await crew.say("solver", path, asking)
    await crew.thinking.stage(path, "draft", f"Open problem {number}", f"{problem}\n\n{reply.text.strip()}")
