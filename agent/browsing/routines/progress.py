"""How far a plan has got, as its task's steps tell it."""

from collections.abc import Sequence

from deepthink.agent.browsing.extraction.labels import says, words_of
from deepthink.agent.browsing.routines.moves import (
    FILLING,
    NOTING,
    PRESSING,
    TAKING,
    has_left_the_page,
    has_sent,
    is_passing,
    is_restoring,
)
from deepthink.agent.browsing.task.events import Move, StepTaken
from deepthink.agent.browsing.task.sites import OPENING, is_same_site

_LONGEST_SIGN_IN = 6


class Progress:
    """`position` is the next move's place. `detour` holds the fallback's steps since it became next."""

    def __init__(self, plan: Sequence[Move], steps: Sequence[StepTaken]) -> None:
        self.plan = plan
        self.position = 0
        self.detour: list[StepTaken] = []
        # The next move's own failed tries.
        self.failures: list[StepTaken] = []
        # In an errand to several sites, one that is down is left out, and the table says so.
        self.down: list[str] = []
        for step in steps:
            if not is_restoring(step):
                self._take(step)

    @property
    def seems_done_otherwise(self) -> bool:
        """Whether the detour has a step that may have stood in for the next move."""
        action = self.plan[self.position].action
        kinds = next((kinds for kinds in (PRESSING, OPENING, TAKING) if action in kinds), (action,))
        return any(step.ok and (step.action in kinds or has_left_the_page(step)) for step in self.detour)

    def _take(self, step: StepTaken) -> None:
        if step.planned is not None:
            if step.ok:
                self._go_to(step.planned + 1)
            elif step.action in OPENING and self._has_other_sites(url := str(step.arguments.get("url"))):
                self.down.append(url)
                self._go_to(step.planned + 1)
            else:
                failures = self.failures if step.planned == self.position else []
                self._go_to(step.planned)
                self.failures = [*failures, step]
        elif self.position < len(self.plan):
            self.detour.append(step)
            if step.ok and (place := self._done_by(step)) is not None:
                self._go_to(place + 1)

    def _go_to(self, position: int) -> None:
        while position < len(self.plan) and self._is_on_a_site_that_is_down(position):
            position += 1
        self.position, self.detour, self.failures = position, [], []

    def _is_on_a_site_that_is_down(self, place: int) -> bool:
        move = self.plan[place]
        if move.action == "tab" and place + 1 < len(self.plan):
            move = self.plan[place + 1]
        url = str(move.arguments.get("url", "")) if move.action in OPENING else move.url
        return move.action != "done" and any(is_same_site(url, down) for down in self.down)

    def _has_other_sites(self, url: str) -> bool:
        return any(move.action in NOTING and not is_same_site(move.url, url) for move in self.plan)

    def _done_by(self, step: StepTaken) -> int | None:
        """The place of the move that a step of the detour has done, among those on the same page."""
        page = self.plan[self.position].url
        for place, move in enumerate(self.plan[self.position :], self.position):
            if move.url != page:
                break
            if _is_same_deed(move, step, is_next=place == self.position):
                return place
            # Nothing is sent twice, so the detour's send stands for the press that ends the page.
            is_last_on_page = place + 1 == len(self.plan) or self.plan[place + 1].url != page
            is_last_on_page = is_last_on_page or self.plan[place + 1].action in TAKING
            if has_sent(step) and is_last_on_page and _may_send(move):
                return place
        return None


def _is_same_deed(move: Move, step: StepTaken, *, is_next: bool) -> bool:
    if move.action in NOTING:
        return is_next and step.action in NOTING
    if move.action != step.action:
        return False
    values = [
        {key: each.arguments.get(key) for key in ("text", "option", "file", "url")} for each in (move, step)
    ]
    if move.action in (*FILLING, *OPENING) and is_next and values[0] == values[1]:
        return True
    marks = [
        [(words_of(m.name), words_of(m.context)) for m in each.landmarks.values()] for each in (move, step)
    ]
    return bool(marks[0]) and marks[0] == marks[1]


def after_needless(plan: Sequence[Move], place: int) -> int | None:
    """Where to go on, if the move at `place` may be left out when its target is not there.

    A cookie notice and a sign-in are not asked for again in a profile that remembers them.
    """
    if is_passing(plan[place]) or plan[place].action in ("dialog", "hover", "close_tab"):
        return place + 1
    ahead = plan[place : place + _LONGEST_SIGN_IN]
    secret = next((at for at, move in enumerate(ahead) if is_secret(move)), None)
    if secret is None or not all(_may_sign_in(move, ahead[secret]) for move in ahead[:secret]):
        return None
    return next((place + at + 1 for at in range(secret, len(ahead)) if _may_send(ahead[at])), None)


def _may_send(move: Move) -> bool:
    is_a_tick = any(mark.role == "checkbox" for mark in move.landmarks.values())
    return bool(move.arguments.get("enter")) or (move.action in PRESSING and not is_a_tick)


def is_secret(move: Move) -> bool:
    return move.action == "type" and any(mark.secret for mark in move.landmarks.values())


def _may_sign_in(move: Move, secret: Move) -> bool:
    is_way_in = any(says(mark.name, "signing_in") for mark in move.landmarks.values())
    return is_way_in or (move.action == "type" and move.url == secret.url)
