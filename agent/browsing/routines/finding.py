"""Finding a landmark's element again, on screen or further along the page."""

from dataclasses import dataclass

from deepthink.agent.browsing.routines.likeness import ELLIPSIS, FIELDS, Fit, fit
from deepthink.agent.browsing.task.errand import Errand
from deepthink.agent.browsing.task.events import Landmark
from deepthink.browser.view import Element, View

_MOST_SCREENS = 25
_MOST_MATCHES = 3
_SOUGHT_WORDS = 4
_MOST_COMPARED = 40
# Cosines between two labels, and how far the best must be ahead of the next.
_ALIKE = 0.62
_AHEAD = 0.12


@dataclass(frozen=True)
class _Match:
    element: Element
    fit: Fit


class Finder:
    """It scrolls as a person does who is looking for something, and that is no step of the task."""

    def __init__(self, errand: Errand) -> None:
        self._on = errand
        # The last field that was found, and its page.
        self._field: tuple[str, int | None] = ("", None)

    async def find(self, mark: Landmark) -> Element | None:
        """None unless exactly one element fits best."""
        seen: dict[int, _Match] = {}
        if not self._take(mark, self._on.sight.view, seen):
            await self._survey(mark, seen)
        best = max((match.fit for match in seen.values()), default=Fit.NONE)
        elements = [match.element for match in seen.values() if match.fit == best]
        if best == Fit.ALIKE:
            elements = await self._by_meaning(mark, elements[:_MOST_COMPARED])
        element = _only(mark, elements)
        if element is None or element.disabled:
            return None
        if element.role in FIELDS:
            self._field = (self._on.sight.view.url, element.form)
        return element

    def _take(self, mark: Landmark, view: View, seen: dict[int, _Match]) -> bool:
        """Add a screen's matches, and say whether one of them is sure."""
        form = self._field[1] if self._field[0] == view.url else None
        for element in view.elements:
            if found := fit(mark, element, view.elements, form, self._on.language):
                seen[element.ref] = _Match(element, found)
        return any(match.fit == Fit.SURE for match in seen.values())

    async def _survey(self, mark: Landmark, seen: dict[int, _Match]) -> None:
        on, tab = self._on, self._on.browser.current
        on.doing(f"Looking for “{mark.name[:60]}”")
        # Its words lead straight to it, also in a panel or far down a long page.
        context = mark.context.replace(mark.name, " ").replace(ELLIPSIS, " ").split()
        for words in dict.fromkeys(filter(None, [" ".join(context[:_SOUGHT_WORDS]), mark.name])):
            for _ in range(_MOST_MATCHES):
                before = on.sight.view.text
                if not (await tab.find(words)).ok:
                    break
                if self._take(mark, await on.sight.look(), seen):
                    return
                if on.sight.view.text == before:
                    break
        if on.sight.view.above:
            await tab.scroll("up", screens=on.sight.view.above + 1)
            await on.sight.look()
        for _ in range(_MOST_SCREENS):
            if self._take(mark, on.sight.view, seen) or not on.sight.view.below:
                return
            if not (await tab.scroll("down")).ok:
                return
            await on.sight.look()

    async def _by_meaning(self, mark: Landmark, elements: list[Element]) -> list[Element]:
        ranker = await self._on.ranker()
        vectors = await ranker.embed([mark.name, *(element.name for element in elements)])
        if vectors is None:
            return []
        scores = [float((vectors[0] * vector).sum()) for vector in vectors[1:]]
        best = max(scores)
        near = [element for element, score in zip(elements, scores, strict=True) if score > best - _AHEAD]
        return near if best >= _ALIKE and len(near) == 1 else []


def _only(mark: Landmark, elements: list[Element]) -> Element | None:
    """Links to one address are as good as one. Namesake fields may differ in the page's code."""
    shown = [each for each in elements if not each.covered] or elements
    if len(shown) > 1 and shown[0].url and len({each.url for each in shown}) == 1 and "#" not in shown[0].url:
        return shown[0]
    if len(shown) > 1:
        shown = [each for each in shown if each.role == mark.role]
    if len(shown) > 1 and mark.role in FIELDS and not any(map(str.isdigit, mark.hint)):
        shown = [each for each in shown if each.hint == mark.hint]
    return shown[0] if len(shown) == 1 else None
