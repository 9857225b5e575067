"""Chat's “think this through as…”. Code tells the reply, so that no model can reword a result."""

import asyncio
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from deepthink.agent.notebooks.events import Thought, ThoughtThrough
from deepthink.agent.notebooks.wishes import ModeWish, wish_in
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import InputError, WorkerError
from deepthink.engine.modes.mode import Solution
from deepthink.engine.progress import Progress
from deepthink.engine.reasoning.events import Checked
from deepthink.engine.reasoning.thinking import Candidate, Thinking
from deepthink.engine.runs.run import Replay
from deepthink.engine.text import one_line, shorten

_HOW_TO_ASK = (
    "Say what to think through, as in “Think this through as bayesian: 1% of people have a disease…”, "
    "or give the mode's input as JSON."
)


async def think_through(thinking: Thinking, wish: ModeWish, notebook: str | None = None) -> Candidate:
    """The thoughts go in `notebook`, or in a new one if there is none or it has been deleted."""
    from deepthink.agent.notebooks.documents.blocks import for_a_reply
    from deepthink.agent.notebooks.documents.markdown import markdown_of
    from deepthink.agent.notebooks.remedies import for_chat

    try:
        drafts, revises = await _worked(thinking, wish, notebook)
    except (InputError, WorkerError) as error:
        return Candidate(await asyncio.to_thread(for_chat, error), how="")
    keep = partial(_keep, thinking, drafts, notebook, revises)
    kept = await thinking.run.step("think/kept", None, keep, ThoughtThrough)
    blocks = await asyncio.to_thread(for_a_reply, drafts)
    first, last = kept.thoughts[0], kept.thoughts[-1]
    numbers = f"thought {first}" if first == last else f"thoughts {first} to {last}"
    where = f"Kept in notebook `{kept.notebook}` as {numbers}"
    checked, how = badge(drafts)
    revising = f", in place of thought {revises}" if revises else ""
    return Candidate(f"{markdown_of(blocks)}\n{where}{revising}.", checked=checked, how=how)


def badge(drafts: Sequence[Thought]) -> tuple[Checked, str]:
    """Right sums on a wrong reading of the problem are wrong, so what a model stated is never `checked`."""
    solutions = [each.solution for each in drafts if each.solution and not each.merge]
    if not any(each.computed for each in solutions):
        return "unchecked", "Code checked only the structure, since there is nothing here to compute."
    if any(each.by == "model" for each in drafts):
        return (
            "unchecked",
            "Code worked this out from the model's statement of the problem, which nothing has checked.",
        )
    if not all(each.computed for each in solutions):
        return (
            "checked",
            "Code worked out part of this from your input, and checked the structure of the rest.",
        )
    return "checked", "Code worked this out from the input that you gave."


async def notebook_of(engine: Deepthink, run_id: str) -> str | None:
    query = "SELECT data FROM events WHERE run = ? AND type = ? ORDER BY seq DESC"
    rows = await engine.database.read(query, run_id, ThoughtThrough.type)
    return ThoughtThrough.model_validate_json(rows[0]["data"]).notebook if rows else None


async def _worked(
    thinking: Thinking, wish: ModeWish, notebook: str | None
) -> tuple[list[Thought], int | None]:
    """The drafts, and the thought that they revise."""
    from deepthink.agent.notebooks import working
    from deepthink.agent.notebooks.approach import Approach

    old = None
    if wish.again:
        old = await thinking.run.step(
            "think/earlier", None, partial(_last, thinking.engine, notebook), Thought
        )
    elif not (wish.problem or wish.written):
        wish = await asyncio.to_thread(_about_the_last_message, thinking, wish)
    approach = await asyncio.to_thread(lambda: Approach.behind(old) if old else Approach.named(wish.approach))
    if wish.written:
        kept = {name: value for name, value in ((old and old.input) or {}).items() if name != "stated"}
        given, solve = working.parsed(wish.written, "The input in your message"), partial(_solve, thinking)
        # A field that the model stated, and that the user did not replace, is as unchecked as it was.
        if old and old.by == "model" and kept.keys() - given.keys():
            text = "\n\n".join(filter(None, [_problem_of(old), wish.problem, wish.written]))
            drafts = await working.from_input(solve, approach, kept | given, text, "model")
        else:
            drafts = await working.from_input(solve, approach, kept | given, wish.problem)
    else:
        if thinking.model.builtin and not isinstance(thinking.run, Replay):
            await thinking.model.prepare(thinking.report)
        problem = f"{_problem_of(old)}\n\n{wish.problem}" if old else wish.problem
        drafts = await working.from_words(thinking, approach, problem)
    return drafts, old.number if old and not old.merge else None


def _problem_of(thought: Thought) -> str:
    is_in_words = thought.by == "model" and thought.text
    return thought.text if is_in_words else json.dumps(thought.input, ensure_ascii=False)


def _about_the_last_message(thinking: Thinking, wish: ModeWish) -> ModeWish:
    for turn in reversed(thinking.conversation[:-1]):
        if turn["role"] == "user":
            earlier = wish_in(turn["content"]) or wish_in(f"/think auto: {turn['content']}")
            if earlier and (earlier.problem or earlier.written) and not earlier.again:
                return replace(earlier, approach=wish.approach)
    raise InputError(_HOW_TO_ASK)


async def _last(engine: Deepthink, notebook: str | None) -> Thought:
    from deepthink.agent.notebooks.notebooks import Notebooks

    with suppress(InputError):
        found = await Notebooks(engine).get(notebook or "")
        for thought in reversed(found.standing):
            if len(thought.merges) > 1:
                return found.with_its_parts(thought)
            if thought.input is not None:
                return thought
    raise InputError(f"Nothing has been thought through here yet. {_HOW_TO_ASK}")


async def _solve(thinking: Thinking, mode: str, data: dict[str, Any]) -> Solution:
    path = f"think/{mode}/solved"
    thinking.report(Progress(f"Working it out as {mode}"))
    solution = await thinking.run.step(path, data, partial(thinking.engine.modes.solve, mode, data), Solution)
    given = json.dumps(data, ensure_ascii=False)
    await thinking.stage(path, "tool", f"think {mode}", given, ok=True, output=solution.summary)
    return solution


async def _keep(
    thinking: Thinking, drafts: list[Thought], name: str | None, revises: int | None
) -> ThoughtThrough:
    from deepthink.agent.notebooks.notebook import Place
    from deepthink.agent.notebooks.notebooks import Notebooks

    notebooks, run, notebook = Notebooks(thinking.engine), thinking.run, None
    drafts = [each.model_copy(update={"source": run.id}) for each in drafts]
    with suppress(InputError):
        notebook = await notebooks.get(name or "")
    if notebook is None:
        title = shorten(one_line(drafts[0].text or drafts[-1].gist), 80)
        notebook = await notebooks.new(title, drafts=drafts)
    assert notebook.run is not None
    # A turn that was cut short after adding its thoughts does not add them twice.
    thoughts = [each for each in notebook.thoughts if each.source == run.id]
    thoughts = thoughts or await notebooks.add(notebook.run, drafts, Place(revises=revises))
    diagrams = tuple(diagram for each in drafts if each.solution for diagram in each.solution.diagrams)
    used = ThoughtThrough(
        notebook=notebook.run, thoughts=tuple(each.number for each in thoughts), diagrams=diagrams
    )
    await run.emit(used)
    return used
