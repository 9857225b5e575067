"""Reasoning about the reasoning: is it getting anywhere, and if not, which mode is next."""

import math
from itertools import takewhile

from pydantic import Field

from deepthink.engine.modes.diagram import Diagram, Node
from deepthink.engine.modes.mode import Mode, ModeInput, Part, Solution, Table
from deepthink.engine.modes.modes import bare_name, every_mode
from deepthink.engine.modes.recommending import by_words
from deepthink.engine.modes.solving.fields import Name, Names, Text, known
from deepthink.engine.modes.solving.numbers import figure
from deepthink.engine.text import counted


class Attempt(Part):
    mode: Name
    remaining: float = Field(ge=0, le=1e12, description="What was left to do after it.")
    cost: float = Field(1, ge=1e-9, le=1e12, description="In any one unit, such as minutes or calls.")


class Progress(ModeInput):
    goal: Text
    start: float = Field(
        ge=1e-9, le=1e12, description="What was to do at first: a count of open questions or faults."
    )
    attempts: list[Attempt] = Field(min_length=1, max_length=200)
    patience: int = Field(2, ge=1, le=50, description="Attempts in a row without headway that make a stall.")
    min_gain: float = Field(0.01, ge=0, lt=1, description="The share of the start that counts as headway.")
    candidates: Names = Field(
        [], description="Modes to switch to, in order. By default, they are recommended."
    )
    budget: float | None = Field(None, gt=0, description="The most that all attempts may cost.")


class _Course:
    """Headway is a new low, so winning back lost ground is none."""

    def __init__(self, given: Progress) -> None:
        self._given = given
        self.modes = [bare_name(each.mode) for each in given.attempts]
        self.gains: list[float] = []
        self.headway: list[bool] = []
        before = mark = given.start
        for attempt in given.attempts:
            self.gains.append(before - attempt.remaining)
            self.headway.append(mark - attempt.remaining > given.min_gain * given.start)
            before, mark = attempt.remaining, attempt.remaining if self.headway[-1] else mark

    def rate(self, mode: str) -> float:
        places = self._places(mode)
        return sum(self.gains[each] for each in places) / sum(
            self._given.attempts[each].cost for each in places
        )

    def idle(self, mode: str) -> int:
        """Its latest attempts that made no headway."""
        return len(list(takewhile(lambda place: not self.headway[place], reversed(self._places(mode)))))

    def has_stalled(self, mode: str) -> bool:
        return self.idle(mode) >= self._given.patience

    def _places(self, mode: str) -> list[int]:
        return [place for place, each in enumerate(self.modes) if each == mode]


def solve(given: Progress) -> Solution:
    course, modes = _Course(given), every_mode()
    known("attempts.*.mode", course.modes, modes, "modes")
    known("candidates.*", map(bare_name, given.candidates), modes, "modes")
    current, left = course.modes[-1], given.attempts[-1].remaining
    spent = sum(each.cost for each in given.attempts)
    action, following, reason = _decided(given, course, spent)
    rate = course.rate(current)
    to_finish = 0 if not left else left / rate if action == "continue" and rate > 0 else None
    verdict = f"{max(0, 1 - left / given.start):.0%} is done. {reason}"
    warnings = []
    if to_finish and given.budget and spent + to_finish > given.budget:
        warnings.append(
            f"The rest would cost {figure(to_finish)}, but only {figure(given.budget - spent)} is left."
        )
    rows = [
        [place + 1, course.modes[place], each.remaining, course.gains[place], each.cost]
        for place, each in enumerate(given.attempts)
    ]
    return Solution(
        result={
            "progress": 1 - left / given.start,
            "stalled": bool(left) and course.has_stalled(current),
            "action": action,
            "next_mode": following,
            "rates": {mode: course.rate(mode) for mode in course.modes},
            "spent": spent,
            "cost_to_finish": to_finish,
        },
        summary=verdict,
        findings=[verdict],
        warnings=warnings,
        tables=[Table(title="Attempts", header=["Attempt", "Mode", "Remaining", "Gain", "Cost"], rows=rows)],
        diagrams=[_timeline(given, course)],
    )


def _decided(given: Progress, course: _Course, spent: float) -> tuple[str, str | None, str]:
    current = course.modes[-1]
    if not given.attempts[-1].remaining:
        return "done", None, "Nothing is left."
    if spent >= (given.budget or math.inf):
        return "stop", None, "The budget is spent."
    if not course.has_stalled(current):
        return "continue", current, f"Go on with {current}."
    stall = f"{current} has made no headway in {counted(course.idle(current), 'attempt')}"
    paying = [mode for mode in course.modes if not course.has_stalled(mode) and course.rate(mode) > 0]
    named = [bare_name(each) for each in given.candidates]
    fresh = [
        mode
        for mode in named or (each.mode for each in by_words(given.goal))
        if mode not in (*course.modes, "metareasoning")
    ]
    if paying and not (named and fresh):
        best = max(paying, key=course.rate)
        return "switch", best, f"{stall}; go back to {best}, which gained most for its cost."
    if fresh:
        return "switch", fresh[0], f"{stall}; switch to {fresh[0]}, which is untried."
    return "stop", None, f"{stall}, and no other mode suggests itself; restate the goal, or give candidates."


def _timeline(given: Progress, course: _Course) -> Diagram:
    nodes, spent = [], 0.0
    for place, attempt in enumerate(given.attempts):
        nodes.append(
            Node(
                id=str(place),
                label=f"{place + 1}. {course.modes[place]}: {figure(attempt.remaining)} left",
                tone="good" if course.headway[place] else "bad",
                start=spent,
                end=spent + attempt.cost,
            )
        )
        spent += attempt.cost
    return Diagram(title="Attempts", kind="timeline", unit="cost", nodes=nodes)


MODES = (
    Mode(
        name="metareasoning",
        title="Metareasoning",
        about="Measures progress by mode, and names the mode to switch to when it stalls.",
        input=Progress,
        solve=solve,
        example={
            "goal": "Find the best explanation for the failing tests.",
            "start": 12,
            "attempts": [
                {"mode": "sequential", "remaining": 7},
                {"mode": "sequential", "remaining": 7},
                {"mode": "sequential", "remaining": 8},
            ],
        },
    ),
)
