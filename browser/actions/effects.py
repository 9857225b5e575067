"""What a gesture was seen to do, and saying so."""

from dataclasses import dataclass, field, fields
from urllib.parse import urlsplit

from deepthink.browser.actions.differences import Differences
from deepthink.browser.actions.scene import Scene
from deepthink.browser.conceal import MASK
from deepthink.browser.guard.exchanges import Exchange
from deepthink.browser.outcome import Outcome
from deepthink.browser.view import Element, View
from deepthink.engine.evidence.observations import Observation
from deepthink.engine.text import one_line, shorten

NO_EFFECT = "It had no effect: nothing changed."

_LONGEST_TOLD = 200
_LONGEST_KEPT = 600
_MOST_TOLD = 4


@dataclass(frozen=True)
class Changes:
    """What settle.js has seen in a document since the gesture began."""

    content: bool = False
    style: bool = False
    scrolled: bool = False
    restless: list[str] = field(default_factory=list)
    is_lively: bool = False
    stirring: bool = False
    may_leave: bool = False
    next_timer: float | None = None
    focus: str | None = None
    focus_moved: bool = False
    focus_takes_input: bool = False
    caret_moved: bool = False
    selected: str = ""
    copied: bool = False
    chooser: bool = False
    invalid: list[list[str]] = field(default_factory=list)

    def joined(self, other: "Changes") -> "Changes":
        both = {one.name: getattr(self, one.name) or getattr(other, one.name) for one in fields(self)}
        timers = [due for due in (self.next_timer, other.next_timer) if due is not None]
        both |= {"restless": self.restless + other.restless, "next_timer": min(timers, default=None)}
        return Changes(**both)


@dataclass
class Effects:
    """`arrival` is set if another document or tab took over, and `moved_to` if only the address changed."""

    scene: Scene
    changes: Changes = field(default_factory=Changes)
    differences: Differences = field(default_factory=lambda: Differences([], [], [], []))
    view: View | None = None
    arrival: Outcome | None = None
    moved_to: str | None = None
    exchanges: list[Exchange] = field(default_factory=list)
    has_news: bool = False
    is_downloading: bool = False

    @property
    def is_evident(self) -> bool:
        """Whether the document shows an effect, so that there is no need to wait for one."""
        changes = self.changes
        return bool(
            self.differences.appeared
            or self.differences.altered
            or self.differences.reordered
            or self._has_vanished
            or changes.content
            or changes.style
            or changes.invalid
            or changes.focus_takes_input
            or changes.selected
            or changes.copied
        )

    @property
    def _has_vanished(self) -> bool:
        is_own = self.changes.content or self.changes.style or not self.changes.is_lively
        return bool(self.differences.vanished) and is_own

    def outcome(
        self,
        otherwise: Outcome | None = None,
        *,
        apart_from: int | None = None,
        minding_validity: bool = True,
    ) -> Outcome:
        """`otherwise` stands in if nothing was seen. The caller tells of the element `apart_from` itself."""
        failures = self._failed_fetches()
        seen = [*failures, *(self._values(apart_from) if self.arrival is None else ()), *self._appeared()]
        told = Outcome(True, " ".join(one.text for one in seen), observed=tuple(seen))
        if self.arrival is not None:
            return self.arrival.joined(told)
        if any(failure.status is None or failure.status >= 500 for failure in failures):
            return Outcome(False, told.text, observed=told.observed)
        if (
            minding_validity
            and self.changes.invalid
            and not any(exchange.sends for exchange in self.exchanges)
        ):
            return self._invalid()
        if self.moved_to is not None:
            moved = Observation(kind="opened", text=f"Now at {self.moved_to}.", subject=self.moved_to)
            if len(seen) > len(failures) or self.is_evident or self.changes.scrolled:
                return Outcome.seen(moved).joined(told)
            return Outcome(False, f"The address is now {self.moved_to}, but the content is the same.")
        if len(seen) > len(failures):
            return told.joined(Outcome(True, self._remarks()))
        is_sending = any(exchange.sends for exchange in self.exchanges)
        if self.has_news or self.is_downloading or is_sending:
            return told
        return told.joined(otherwise or self.faint_signs())

    def faint_signs(self) -> Outcome:
        changes = self.changes
        order = self.scene.quoted(" / ".join(self.differences.reordered), _LONGEST_TOLD)
        signs = [
            (
                self._has_vanished,
                f"No longer shown: {self.scene.quoted(' / '.join(self.differences.vanished))}.",
            ),
            (
                self.differences.reordered,
                f"The order is now {order}.",
            ),
            (changes.copied, "The selection was copied."),
            (changes.selected, f"Selected the text {self.scene.quoted(changes.selected, _LONGEST_TOLD)}."),
            (changes.focus_takes_input, f"{self.scene.quoted(changes.focus or '')} has the focus."),
            (changes.content, "The page changed, with no new text on screen."),
            (changes.style or self.differences.altered, "Only a style or a selection state changed."),
            (changes.scrolled, "The page scrolled."),
        ]
        sign = next((text for is_seen, text in signs if is_seen), None)
        return Outcome(sign is not None, f"{sign or NO_EFFECT} {self._remarks()}".strip())

    def _remarks(self) -> str:
        is_loading = any(one.ended is None and not one.sends for one in self.exchanges)
        return "The page is still waiting for data." if is_loading else ""

    def _invalid(self) -> Outcome:
        quoted = self.scene.quoted
        reasons = " ".join(
            f"{quoted(name)}: {shorten(one_line(reason), 200)}" for name, reason in self.changes.invalid
        )
        text = f"The form was not sent, because a field is not valid. {reasons}"
        return Outcome.seen(Observation(kind="appeared", ok=False, text=text, value=reasons))

    def _appeared(self) -> list[Observation]:
        if not self.differences.appeared:
            return []
        text = self.scene.tabs.gate.secrets.hide(" / ".join(self.differences.appeared))
        told = f"New on screen: {self.scene.quoted(text, _LONGEST_TOLD)}."
        return [Observation(kind="appeared", text=told, value=shorten(one_line(text), _LONGEST_KEPT))]

    def _values(self, apart_from: int | None) -> list[Observation]:
        altered = [(old, new) for old, new in self.differences.altered if new.ref != apart_from]
        # What was switched on matters more than what that switched off.
        altered.sort(key=lambda pair: not (pair[1].checked or pair[1].selected))
        return [one for old, new in altered if (one := self._value(old, new))][:_MOST_TOLD]

    def _value(self, old: Element, new: Element) -> Observation | None:
        name = self.scene.name(new)
        if new.checked != old.checked:
            value = "checked" if new.checked else "unchecked"
        elif new.selected != old.selected:
            value = "selected" if new.selected else "not selected"
        elif new.value != old.value:
            return holding(self.scene, new.name, MASK if new.secret and new.value else new.value or "", name)
        elif new.expanded != old.expanded:
            value = "expanded" if new.expanded else "collapsed"
        else:
            return None
        return Observation(kind="value", text=f"{name} is now {value}.", subject=new.name, value=value)

    def _failed_fetches(self) -> list[Observation]:
        site = _site(self.scene.surface.navigator.url)
        return [
            exchange.observation()
            for exchange in self.exchanges
            if exchange.failed
            and not (exchange.sends or exchange.was_dropped)
            and _site(exchange.url) == site
            if not exchange.is_document or (self.arrival is None and not self.is_downloading)
        ][:_MOST_TOLD]


def holding(scene: Scene, subject: str, value: str, name: str) -> Observation:
    """That a field now holds `value`."""
    text = f"{name} now holds {scene.quoted(value)}." if value else f"{name} is now empty."
    kept = shorten(one_line(scene.tabs.gate.secrets.hide(value)), _LONGEST_KEPT)
    return Observation(kind="value", text=text, subject=subject, value=kept)


def _site(url: str) -> list[str]:
    """Near enough for deciding what to tell: at worst, a neighbour's failure is told too."""
    return (urlsplit(url).hostname or "").split(".")[-2:]
