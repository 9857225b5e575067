"""Try, be judged, and learn a lesson from a failure, which later runs on like questions recall."""

from dataclasses import replace
from functools import partial

from deepthink.engine.reasoning.bounds import Bounds
from deepthink.engine.reasoning.checks import verdict_on
from deepthink.engine.reasoning.deep.plan import Plan
from deepthink.engine.reasoning.memory import Recollection
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.reasoning.recalling import recall
from deepthink.engine.reasoning.thinking import Candidate, Thinking
from deepthink.engine.text import one_line, shorten

_ATTEMPTS = 3


def plan(options: ReasoningOptions, *, is_small: bool) -> Plan:
    bounds = Bounds(options, is_small)
    attempt = bounds.drafts() + bounds.decisions(drafts=1, role="checker") + bounds.notes(drafts=1)
    return attempt * (options.rounds or _ATTEMPTS)


async def solve(thinking: Thinking) -> Candidate:
    lessons = await recall(thinking, "lesson") if thinking.options.lessons else []
    learned: list[str] = []
    most = thinking.options.rounds or _ATTEMPTS
    for number in range(1, most + 1):
        path = f"reflexion/attempt{number}"
        thinking.notes["Lessons from earlier mistakes"] = "\n".join(f"- {each}" for each in lessons + learned)
        candidate = thinking.offer(await thinking.draft(path, f"Attempt {number}"))
        verdict = await verdict_on(thinking, f"{path}/verdict", candidate)
        if verdict is None:
            return candidate
        if verdict.passed:
            return replace(candidate, checked="checked", how=f"A checker passed attempt {number}.")
        how = f"A checker failed {'the one attempt' if number == 1 else f'all {number} attempts'}."
        candidate = thinking.offer(replace(candidate, checked="disputed", how=how))
        asking = thinking.asking("lesson", draft=candidate.text, objection=verdict.reason)
        if lesson := await thinking.note(f"{path}/lesson", "Lesson", asking):
            learned.append(lesson := shorten(one_line(lesson), 500))
            key = f"Lesson {number} from: {shorten(one_line(thinking.question), 180)}"
            keep = partial(thinking.engine.memory.set, key, lesson, "lesson")
            if thinking.options.lessons:
                await thinking.run.step(f"{path}/keep", lesson, keep, Recollection)
    return candidate
