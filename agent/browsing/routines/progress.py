"""How far a plan has got, as its task's steps tell it."""

from collections.abc import Sequence

from deepthink.agent.browsing.extraction.labels import says, words_of
from deepthink.agent.browsing.routines.moves import (
    FILLING,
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
    """`position` is the next move's place. `detour` holds the steps that others chose since it became next."""

    def __init__(self, plan: Sequence[Move], steps: Sequence[StepTaken]) -> None:
        self.plan = plan
        self.position = 0
        self.detour: list[StepTaken] = []
        # The next move's own failed tries.
        self.failures: list[StepTaken] = []
        for step in steps:
            if not is_restoring(step):
                self._take(step)

    @property
    def seems_done_otherwise(self) -> bool:
        """Whether the detour has a step that may have stood in for the next move."""
        action = self.plan[self.position].action
        kinds = next((kinds for kinds in (PRESSING, OPENING, TAKING) if action in kinds), (action,))
        return any(step.ok and (step.action in kinds or has_left_the_page(step)) for step in self.detour)

    def after_needless(self) -> int | None:
        """Where to go on, if the next move may be left out when its target is not there.

        A cookie notice and a sign-in are not asked for again in a profile that remembers them.
        """
        move = self.plan[self.position]
        if is_passing(move) or move.action in ("dialog", "hover", "close_tab"):
            return self.position + 1
        ahead = self.plan[self.position : self.position + _LONGEST_SIGN_IN]
        secret = next((at for at, each in enumerate(ahead) if _is_secret(each)), None)
        if secret is None or not all(_may_sign_in(each, ahead[secret]) for each in ahead[:secret]):
            return None
        for at, each in enumerate(ahead[secret:], secret):
            target = each.landmarks.get("ref")
            if each.arguments.get("enter") or (
                each.action in PRESSING and not (target and target.role == "checkbox")
            ):
                return self.position + at + 1
        return None

    def _take(self, step: StepTaken) -> None:
        if step.planned is not None:
            if step.ok:
                self._go_to(step.planned + 1)
            elif step.action in OPENING and (place := self._after_site(step)) is not None:
                self._go_to(place)
            else:
                failures = self.failures if step.planned == self.position else []
                self._go_to(step.planned)
                self.failures = [*failures, step]
        elif self.position < len(self.plan):
            self.detour.append(step)
            if step.ok and (place := self._done_by(step)) is not None:
                self._go_to(place + 1)

    def _go_to(self, position: int) -> None:
        self.position, self.detour, self.failures = position, [], []

    def _after_site(self, step: StepTaken) -> int | None:
        """In an errand to several sites, one that is down is left out, and the table says so."""
        assert step.planned is not None
        url = str(step.arguments.get("url", ""))
        others = [each for each in self.plan if each.action in TAKING[:2] and not is_same_site(each.url, url)]
        if not others:
            return None
        for place, move in enumerate(self.plan[step.planned + 1 :], step.planned + 1):
            if move.action in (*OPENING, "tab", "done") or not is_same_site(move.url, url):
                return place
        return None

    def _done_by(self, step: StepTaken) -> int | None:
        """The place of the move that a step of the detour has done, among those on the same page."""
        page = self.plan[self.position].url
        for place, move in enumerate(self.plan[self.position :], self.position):
            if move.url != page:
                break
            if _is_same_deed(move, step, is_next=place == self.position):
                return place
            # What has been sent must never be sent again, so a send stands for the next press that could be one.
            is_last_on_page = place + 1 == len(self.plan) or self.plan[place + 1].url != page
            is_last_on_page = is_last_on_page or self.plan[place + 1].action in TAKING
            if (
                has_sent(step)
                and is_last_on_page
                and (move.action in PRESSING or move.arguments.get("enter"))
            ):
                return place
        return None


def _is_same_deed(move: Move, step: StepTaken, *, is_next: bool) -> bool:
    if move.action in ("note", "extract"):
        return is_next and step.action in ("note", "extract")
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


def _is_secret(move: Move) -> bool:
    return move.action == "type" and any(mark.secret for mark in move.landmarks.values())


def _may_sign_in(move: Move, secret: Move) -> bool:
    is_way_in = any(says(mark.name, "signing_in") for mark in move.landmarks.values())
    return is_way_in or (move.action == "type" and move.url == secret.url)
