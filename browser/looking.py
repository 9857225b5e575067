"""Making a view of a survey: giving out refs, and keeping within the budget without skipping anything."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from itertools import groupby
from typing import NamedTuple

from deepthink.browser import marks
from deepthink.browser.channel import Message
from deepthink.browser.frames import Frame
from deepthink.browser.survey import Placement, Row, survey
from deepthink.browser.view import Element, View
from deepthink.engine.text import counted

VIEW_TOKENS = 1100

_MOST_COVERED = 60
_MOST_REFS = 20_000
_FIELDS = frozenset(field.name for field in fields(Element))


@dataclass(frozen=True)
class Known:
    """An element with a ref, and the name under which the agent last saw it."""

    frame: Frame
    id: int
    name: str
    is_guessed: bool


class Anchor(NamedTuple):
    """Where a view that must be cut begins, going down, or ends, going up, while the page is at `place`."""

    place: str
    y: float
    direction: int


class Fold(NamedTuple):
    """Where the last view was cut, if it was: what ends above `top` or begins below `bottom` is missing."""

    place: str = ""
    top: float | None = None
    bottom: float | None = None


class Eyes:
    """Refs go on counting across frames and documents, so that an old one never finds a new target."""

    def __init__(self, top: Frame, conceal: Callable[[str], str]) -> None:
        self.known: dict[int, Known] = {}
        self.anchor: Anchor | None = None
        self.fold = Fold()
        self._top = top
        self._conceal = conceal
        self._refs: dict[int, int] = {}
        self._forms: dict[int, int] = {}
        self._last_ref = 0

    async def look(self, *, counts: bool) -> View:
        seen = await survey(self._top, Placement())
        covered = [row for row in seen.rows if row.control and row.control["cover"] == 2]
        rows = self._fit([row for row in seen.rows if not row.control or row.control["cover"] < 2], seen.page)
        elements = {
            id(row): self._register(row, counts) for row in rows + covered[:_MOST_COVERED] if row.control
        }
        lines = (
            " ".join("".join(self._write(row, elements.get(id(row))) for row in line).split())
            for _, line in groupby(rows, lambda row: (id(row.frame), row.line))
        )
        body = marks.finished("\n".join(line for line in lines if line.strip("#| ")))
        text = self._frame_text(body, seen.page, len(covered))
        above, below = seen.page["beyond"][:2]
        return View(seen.page["url"], seen.page["title"], text, list(elements.values()), above, below)

    def element_of(self, ref: int, control: Message) -> Element:
        state = {key: value for key, value in control.items() if key in _FIELDS}
        state.update(options=tuple(state.get("options", ())), box=tuple(map(round, state["box"])))
        if "form" in state:
            state["form"] = self._forms.setdefault(state["form"], len(self._forms) + 1)
        return Element(ref, **{"covered": bool(control.get("cover")), **state})

    def _register(self, row: Row, counts: bool) -> Element:
        assert row.control is not None
        control = row.control
        if control["id"] not in self._refs:
            self._last_ref = self._refs[control["id"]] = self._last_ref + 1
        ref = self._refs[control["id"]]
        if counts or ref not in self.known:
            self.known.pop(ref, None)
            self.known[ref] = Known(row.frame, control["id"], control["name"], control["isGuessed"])
        if len(self.known) > _MOST_REFS:
            del self._refs[self.known.pop(next(iter(self.known))).id]
        return self.element_of(ref, control)

    def _write(self, row: Row, element: Element | None) -> str:
        if element is None or row.control is None:
            return self._conceal(row.text)
        # A secret must go before its text is shortened or its brackets are changed.
        value = element.value and self._conceal(element.value)
        element = replace(element, name=self._conceal(element.name), value=value)
        return row.text + marks.mark_of(element, row.control.get("beyond", ()))

    def _fit(self, rows: list[Row], page: Message) -> list[Row]:
        """The rows of one band across the screen, so that scrolling can go on from its edge."""
        self.fold = Fold(page["place"])
        costs = self._costs(rows)
        if sum(costs.values()) <= VIEW_TOKENS:
            return rows
        anchor = self.anchor if self.anchor and self.anchor.place == page["place"] else Anchor("", -1e9, 1)
        pinned = [row for row in rows if row.pinned]
        if sum(costs[id(row)] for row in pinned) > VIEW_TOKENS / 2:
            pinned = []
        kept = {id(row) for row in pinned}
        others = [row for row in rows if id(row) not in kept]
        if anchor.direction > 0:
            ahead = sorted((row for row in others if row.bottom > anchor.y), key=lambda row: row.top)
        else:
            ahead = sorted((row for row in others if row.top < anchor.y), key=lambda row: -row.bottom)
        room = VIEW_TOKENS - sum(costs[key] for key in kept)
        # What the band does not need goes to the rows just behind it.
        in_band = {id(row) for row in ahead}
        behind = sorted(
            (row for row in others if id(row) not in in_band), key=lambda row: abs(row.top - anchor.y)
        )
        for row in ahead + behind:
            if (room := room - costs[id(row)]) < 0:
                break
            kept.add(id(row))
        self._note_fold(page["place"], ahead, behind, kept, anchor)
        return [row for row in rows if id(row) in kept]

    def _note_fold(
        self, place: str, ahead: list[Row], behind: list[Row], kept: set[int], anchor: Anchor
    ) -> None:
        later, earlier = (ahead, behind) if anchor.direction > 0 else (behind, ahead)
        top = max((row.bottom for row in earlier if id(row) not in kept), default=None)
        bottom = min((row.top for row in later if id(row) not in kept), default=None)
        # A single line that is too long for a view must not hold the agent for ever.
        if anchor.direction > 0 and bottom is not None:
            bottom = max(bottom, anchor.y + 10)
        if anchor.direction < 0 and top is not None:
            top = min(top, anchor.y - 10)
        self.fold = Fold(place, top, bottom)

    def _costs(self, rows: list[Row]) -> dict[int, int]:
        costs, line, ref = {}, None, self._last_ref + len(rows)
        for row in rows:
            text = row.text
            if row.control:
                text += marks.mark_of(self.element_of(ref, row.control), row.control.get("beyond", ()))
            costs[id(row)] = marks.tokens_in(text) + (row.line != line)
            line = row.line
        return costs

    def _frame_text(self, body: str, page: Message, covered: int) -> str:
        above, below, left, right = page["beyond"]
        is_cut = self.fold.bottom is not None or page["isFull"]
        aside = " and ".join(side for side, screens in (("left", left), ("right", right)) if screens > 0.02)
        lines = [
            _beyond(above, "above"),
            self.fold.top is not None and "(Cut: more is on this screen; scroll up for it.)",
            body,
            covered and f"({counted(covered, 'covered control is', 'covered controls are')} left out.)",
            aside and f"(More to the {aside}.)",
            is_cut and "(Cut: more is on this screen; scroll down for it.)",
            _beyond(below, "below") or (not is_cut and "(End of the page.)"),
        ]
        return "\n".join(str(line) for line in lines if line)


def _beyond(screens: float, where: str) -> str:
    if not screens:
        return ""
    if screens < 1.5:
        return f"({'Less than a' if screens < 1 else 'About one'} screen {where}.)"
    return f"({round(screens)} screens {where}.)"
