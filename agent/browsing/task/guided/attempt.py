"""How far one clause has come."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import takewhile

from deepthink.agent.browsing.task.events import StepTaken
from deepthink.agent.browsing.task.guided.clauses import Clause
from deepthink.agent.browsing.task.guided.screen import Item, Option, Screen
from deepthink.agent.browsing.task.guided.vocabulary import LITERALS, Token

_MOST_SCROLLS = 4


@dataclass(frozen=True)
class Done:
    """An option that was taken on the screen `before`, and how it went."""

    option: Option
    step: StepTaken
    before: Screen

    def saw(self, kind: str) -> bool:
        return any(each.kind == kind and each.ok for each in self.step.observed)

    def new_on(self, screen: Screen) -> list[Item]:
        """What was not there before. A list that is drawn anew has new refs, so names count too."""
        if screen.place != self.before.place:
            return screen.items
        refs = {item.ref for item in self.before.items}
        names = Counter((item.label, item.element.context) for item in self.before.items)
        now = Counter((item.label, item.element.context) for item in screen.items)
        return [
            item
            for item in screen.items
            if item.ref not in refs and (item.label, item.element.context) in now - names
        ]


@dataclass
class Attempt:
    """`placed` are the clause's tokens that a field took, or that named something which was then opened."""

    clause: Clause
    done: list[Done] = field(default_factory=list)
    placed: set[Token] = field(default_factory=set)
    # The last field that the clause gave a value to, or that held it already.
    filled: Item | None = None
    # Entries of a list that have been counted, for an ordinal.
    counted: list[tuple[str, int]] = field(default_factory=list)
    # Where the links of the page before led. Those that are still there are the site's, not a list's.
    familiar: frozenset[str | None] = frozenset()
    copied: str | None = None
    # For a question, the best answer so far that was not good enough to stop at, with its score.
    guess: tuple[float, str] = (0.0, "")

    def times(self, option: Option) -> int:
        return sum(each.option.key == option.key for each in self.done)

    def untried(self, options: list[Option]) -> list[Option]:
        """Best first. What failed may be tried once more if something else has been done since."""

        def is_spent(option: Option) -> bool:
            earlier = [each for each in self.done if each.option.key == option.key]
            if len(earlier) != 1:
                return bool(earlier)
            was_covered = earlier[0].option.item and "cover" in earlier[0].step.text
            return earlier[0].step.ok or not was_covered or earlier[0] is self.done[-1]

        return sorted((each for each in options if not is_spent(each)), key=lambda option: -option.score)

    @property
    def pressed(self) -> Done | None:
        """The latest action that was meant to finish the clause, and worked."""
        return next((each for each in reversed(self.done) if each.option.finishes and each.step.ok), None)

    @property
    def has_sent_its_form(self) -> bool:
        """Whether a button has been pressed since the last value was given."""
        pressed = self.pressed
        later = self.done[self.done.index(pressed) + 1 :] if pressed else []
        return pressed is not None and not any(
            each.option.item and not each.option.item.is_pressed for each in later
        )

    @property
    def is_concluded(self) -> bool:
        """Whether the last press sent something or ended a form, and was not just a step on the way."""
        pressed = self.pressed
        if pressed is None or self.goes_on_after(pressed.step):
            return False
        ends_a_form = self.filled is not None and self.has_sent_its_form
        return pressed.saw("sent") or pressed.saw("download") or ends_a_form

    @property
    def has_scrolled_enough(self) -> bool:
        scrolls = list(takewhile(lambda each: each.step.action == "scroll", reversed(self.done)))
        return len(scrolls) >= _MOST_SCROLLS or any(not each.step.ok for each in scrolls)

    def goes_on_after(self, step: StepTaken) -> bool:
        """A form of several pages goes on after "Next", and a purchase until a button has bought."""
        mark = step.landmarks.get("ref")
        said = self.clause.words.keys(mark.name if mark else "")
        if self.clause.deed == "buy":
            is_a_step = "buy" not in said and bool(said & {"add", "cart", "checkout", "next", "search"})
            return is_a_step or not (self.filled or any(each.kind == "sent" for each in step.observed))
        return self.clause.verb == "deed" and "next" in said

    @property
    def left(self) -> list[Token]:
        return [token for token in self.clause.content if token not in self.placed]

    @property
    def sought(self) -> list[Token]:
        """The words for what is to be found, as against values that await a form."""
        return [token for token in self.left if token not in self.clause.values]

    @property
    def sought_names(self) -> list[list[Token]]:
        return self.clause.runs([token for token in self.sought if token in self.clause.names])

    @property
    def wanted(self) -> frozenset[str]:
        return self.clause.keys(self.sought) | ({self.clause.deed} - {""})

    @property
    def names_left(self) -> list[Token]:
        return [token for token in self.clause.names if token not in self.placed]

    @property
    def literals_left(self) -> list[Token]:
        return [token for token in self.left if token.sort in LITERALS]

    def note(self, done: Done) -> None:
        self.done.append(done)
        item, action = done.option.item, done.step.action
        if done.step.ok:
            self.placed.update(done.option.uses)
        if item and done.step.ok and action in ("type", "select") and done.option.uses:
            self.filled = item
        if item and done.step.ok and action == "click" and item.is_pressed:
            # Only among its likes does an element's context single something out.
            has_twins = sum(each.label == item.label for each in done.before.items) > 1
            known = (
                item.keys | item.around
                if has_twins or (done.option.finishes and self.clause.deed)
                else item.keys
            )
            known |= done.before.topic if done.option.finishes else frozenset()
            known = frozenset() if done.option.finishes and self.clause.has("everything") else known
            self.placed.update(token for token in self.left if self.clause.keys([token]) <= known)
        if done.step.action == "back":
            self.placed.clear()
