"""What can be done with an evolved prompt once its run has ended."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from deepthink.engine.errors import InputError
from deepthink.engine.reasoning.evolving.saved import SavedPrompt, SavedPrompts
from deepthink.engine.reasoning.record import ReasoningRecord

if TYPE_CHECKING:
    from deepthink.engine.core import Deepthink


async def save_winner(engine: "Deepthink", run: str, name: str) -> SavedPrompt:
    id = (await engine.runs.find(run)).run
    search = ReasoningRecord.of(id, await engine.runs.events(id)).search
    winner = search.entrants.get(search.chosen or "")
    if not (winner and winner.kind == "prompt" and (decision := search.fate_of(winner.id))):
        raise InputError(f"Run {id} has no winning prompt; give a finished run of the strategy evolve.")
    return SavedPrompts(engine.home).save(name, winner.text, about=decision.reason, run=id)


async def try_beside_plain(
    engine: "Deepthink", system: str, problems: Sequence[str], *, language: str | None, max_calls: int | None
) -> list[dict[str, str]]:
    """Each problem's answer with the prompt and without, for as many as `max_calls` leaves room for."""
    if not all(map(str.strip, problems)):
        raise InputError("A problem is empty; give it some text, or leave it out.")
    if max_calls is not None and max_calls < 2:
        raise InputError("A problem takes 2 model calls, with the prompt and without; raise --max-calls.")
    answer = partial(engine.generate, preset="quick", language=language, max_calls=1)
    return [
        {
            "problem": problem,
            "evolved": (await answer(problem, system=system)).text,
            "plain": (await answer(problem)).text,
        }
        for problem in problems[: max_calls and max_calls // 2]
    ]
