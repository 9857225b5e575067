"""What is left to do: the goal's clauses, the user's steers, and where a resumed task takes them up."""

from itertools import pairwise

from deepthink.agent.browsing.routines.moves import has_sent
from deepthink.agent.browsing.task.events import StepTaken
from deepthink.agent.browsing.task.guided.attempt import Attempt
from deepthink.agent.browsing.task.guided.clauses import SETTING_VERBS, Clause
from deepthink.agent.browsing.task.guided.filling import settings_of
from deepthink.agent.browsing.task.guided.parsing import clauses_of
from deepthink.agent.browsing.task.guided.screen import Item, Option, Screen
from deepthink.agent.browsing.task.record import TaskRecord


class Agenda:
    """`standing` are steers that give values. They overrule the goal wherever their fields turn up."""

    def __init__(self, record: TaskRecord) -> None:
        self.left: list[Attempt] = []
        self.past: list[Attempt] = []
        self.standing: list[Attempt] = []
        self.is_called_off = False
        self._record = record
        self._forbidden: list[Clause] = []
        self._heard = 0
        self.left = [Attempt(clause) for clause in self._without_bans(record.goal)]
        self.hear()
        self._pass_what_lasts()

    def hear(self) -> None:
        """Take in what the user has said since the last turn."""
        for text in self._record.told[self._heard :]:
            clauses = self._without_bans(text)
            self.is_called_off = any(clause.verb == "stop" for clause in clauses)
            gives_values = [clause for clause in clauses if clause.verb in (*SETTING_VERBS, "")]
            self.standing[:0] = map(Attempt, gives_values)
            self.left[:0] = [Attempt(clause) for clause in clauses if clause not in gives_values]
        self._heard = len(self._record.told)

    def advance(self) -> None:
        self.past.append(self.left.pop(0))
        if self.left and (pressed := self.past[-1].pressed):
            self.left[0].familiar = frozenset(item.element.url for item in pressed.before.items) - {None}

    def bring_forward(self, screen: Screen) -> None:
        """In "sign up as Ada and accept the terms", the box must be ticked before the form is sent."""
        for deed, later in pairwise(self.left[:2]):
            if deed.clause.verb != "deed" or deed.is_concluded or later.clause.verb not in SETTING_VERBS:
                return
            own = [each.item for each in settings_of(deed, screen, [])]
            added = [each.item for each in settings_of(later, screen, [])]
            is_apart = added and not any(item in own for item in added)
            if is_apart and (deed.clause.deed != "signin" or all(item.is_toggle for item in added)):
                self.left[:2] = later, deed

    def allows(self, option: Option) -> bool:
        item = option.item
        if item is None or option.call.tool != "click":
            return True
        return not (self._is_forbidden(item) or (not option.confirms and self._was_sent(item)))

    def was_set_by_plan(self, item: Item) -> bool:
        """A routine's value stands, since the goal may still have the old one in other words."""
        planned = (step for step in self._record.steps if step.planned is not None and step.ok)
        return bool(item.element.value) and not self._heard and any(_is_on(step, item) for step in planned)

    @property
    def forbids_sending(self) -> bool:
        return any(token.key in ("send", "save") for clause in self._forbidden for token in clause.tokens)

    def _is_forbidden(self, item: Item) -> bool:
        if item.element.submits and self.forbids_sending:
            return True
        for clause in self._forbidden:
            named = clause.keys(clause.names)
            if (
                item.is_pressed
                and clause.keys(clause.content) & item.meaning
                and named <= item.keys | item.around
            ):
                return True
        return False

    def _was_sent(self, item: Item) -> bool:
        """The same button of the same page has sent something, and nothing has been entered since."""
        for step in reversed(self._record.steps):
            if step.action in ("type", "select", "upload") and not has_sent(step):
                return False
            if has_sent(step) and _is_on(step, item):
                return True
        return False

    def _without_bans(self, text: str) -> list[Clause]:
        clauses = clauses_of(text, self._record.language)
        self._forbidden += [clause for clause in clauses if clause.verb == "never"]
        return [clause for clause in clauses if clause.verb != "never"]

    def _pass_what_lasts(self) -> None:
        """A new browser has lost what was typed, but not what was sent or where the task had got to."""
        texts, at, passed = [attempt.clause.text for attempt in self.left], 0, 0
        for step in self._record.steps:
            at = texts.index(step.reason, at) if step.reason in texts[at:] else at
            if at == len(texts) or not step.ok:
                continue
            if has_sent(step) or any(each.kind == "download" for each in step.observed):
                while (
                    at + 1 < len(texts) and step.by == "plan" and self.left[at].clause.verb in SETTING_VERBS
                ):
                    at += 1
                passed = at + (not self.left[at].goes_on_after(step))
            elif step.reason and any(each.kind == "opened" for each in step.observed):
                passed = max(passed, at)
        for _ in range(passed):
            self.advance()


def _is_on(step: StepTaken, item: Item) -> bool:
    mark, element = step.landmarks.get("ref"), item.element
    if mark is None or step.url.partition("#")[0] != item.place:
        return False
    return (mark.role, mark.name, mark.context) == (element.role, element.name, element.context)
