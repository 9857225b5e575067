"""How an exploration is going, judged by code from its record: mood, ruts and the need for new ground."""

from collections.abc import Sequence

from deepthink.agent.browsing.explore.events import Mood, StepTaken
from deepthink.agent.browsing.explore.record import Record
from deepthink.engine.registry import Call

STEPS_ON_ONE_HOST = 8
_DRY_SPELL = 6
_FAILURE_STREAK = 3
_STALL = 5


def steps_without_a_find(record: Record) -> int:
    return len(record.steps) - (record.discoveries[-1].step if record.discoveries else 0)


def mood_after(record: Record, ok: bool) -> Mood:
    """The mood once the step now ending is counted."""
    now = len(record.steps) + 1
    failures = sum(not step.ok for step in record.steps[-3:]) + (not ok)
    finds = sum(discovery.step > now - 5 for discovery in record.discoveries[-5:])
    if failures >= 2:
        return "frustrated"
    if finds:
        return "delighted" if finds >= 3 else "absorbed"
    return "restless" if steps_without_a_find(record) + 1 >= _DRY_SPELL else "curious"


def rut(record: Record) -> str | None:
    """Why the model should not choose the next step, if it has been getting nowhere."""
    recent = record.steps[-_FAILURE_STREAK:]
    if len(recent) == _FAILURE_STREAK and not any(step.ok for step in recent):
        return f"{_FAILURE_STREAK} steps in a row had failed"
    gains = [events[-1].step for events in (record.pages, record.discoveries) if events]
    if len(record.steps) - max(gains, default=0) >= _STALL:
        return f"{_STALL} steps had brought nothing new"
    return None


def repeats(call: Call, steps: Sequence[StepTaken]) -> bool:
    """Whether the same call has been made twice of late. Noting the first passage is a new one each time."""
    same = [step for step in steps[-6:] if (step.action, step.arguments) == (call.tool, call.arguments)]
    return sum(not (step.ok and step.action == "note") for step in same) >= 2
