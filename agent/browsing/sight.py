"""The browser as a model, a script or the log may know it: with every typed secret concealed."""

import asyncio
import re
from collections import deque
from dataclasses import dataclass, replace

from deepthink.browser.outcome import Outcome, PageError
from deepthink.browser.reading import Block
from deepthink.browser.session import Browser
from deepthink.browser.view import Element, View
from deepthink.engine.evidence.observations import Observation
from deepthink.engine.registry import ToolResult
from deepthink.engine.text import storable

_MOST_SCREENS_KEPT = 60
_MARK = re.compile(r"\[\d+ (\w+)(?:: ([^\]]*))?[^\]]*\]")


@dataclass(frozen=True)
class Page:
    """`text` is the blocks' texts, one a line."""

    url: str
    title: str
    text: str
    blocks: list[Block]
    truncated: bool = False


@dataclass(frozen=True)
class TabListing:
    index: int
    title: str
    url: str
    current: bool


class Sight:
    def __init__(self, browser: Browser) -> None:
        self.view = View("about:blank", "", "", [])
        # The latest pages and screens that were seen, from which evidence may be cut.
        self.seen: deque[Page] = deque(maxlen=_MOST_SCREENS_KEPT)
        self._browser = browser
        self._elements: dict[int, Element] = {}

    @property
    def url(self) -> str:
        return self.hide(self._browser.current.url)

    @property
    def tabs(self) -> list[TabListing]:
        browser = self._browser
        return [
            TabListing(index, self.hide(tab.title), self.hide(tab.url), tab is browser.current)
            for index, tab in enumerate(browser.tabs)
        ]

    def element(self, ref: int) -> Element | None:
        """As it was when last seen on the present page."""
        return self._elements.get(ref)

    def link_to(self, url: str) -> Element | None:
        return next((element for element in self._elements.values() if element.url == url), None)

    def hide(self, text: str) -> str:
        return storable(self._browser.secrets.hide(text))

    def result(self, outcome: Outcome) -> ToolResult:
        return ToolResult(ok=outcome.ok, text=self.hide(outcome.text), observed=self._facts(outcome.observed))

    def news(self) -> tuple[Observation, ...]:
        return self._facts(tuple(self._browser.news()))

    async def look(self) -> View:
        """A page that cannot be seen gives a view that says why."""
        tab = self._browser.current
        try:
            view = await tab.look()
        except PageError as error:
            view = View(tab.url, tab.title, str(error), [])
        else:
            text = self.hide(_MARK.sub(_wording, view.text))
            self.seen.append(Page(self.hide(view.url), self.hide(view.title), text, []))
        view = self._concealed(view) if self._browser.secrets.values else view
        if view.url != self.view.url:
            self._elements.clear()
        self._elements |= {element.ref: element for element in view.elements}
        self.view = view
        return view

    async def read(self) -> Page:
        """Raises PageError."""
        whole = await self._browser.current.read()

        def conceal() -> Page:
            blocks = [replace(b, text=self.hide(b.text), heading=self.hide(b.heading)) for b in whole.blocks]
            text = "\n".join(block.text for block in blocks)
            return Page(self.hide(whole.url), self.hide(whole.title), text, blocks, whole.truncated)

        page = await asyncio.to_thread(conceal)
        if page not in self.seen:
            self.seen.append(page)
        return page

    def _facts(self, observed: tuple[Observation, ...]) -> tuple[Observation, ...]:
        fields = ("text", "subject", "value")
        return tuple(
            each.model_copy(update={name: self.hide(getattr(each, name)) for name in fields})
            for each in observed
        )

    def _concealed(self, view: View) -> View:
        hide = self.hide
        elements = [
            replace(
                element,
                name=hide(element.name),
                value=element.value and hide(element.value),
                url=element.url and hide(element.url),
                context=hide(element.context),
                hint=hide(element.hint),
                options=tuple(map(hide, element.options)),
            )
            for element in view.elements
        ]
        texts = {"url": hide(view.url), "title": hide(view.title), "text": hide(view.text)}
        return replace(view, **texts, elements=elements, dialog=view.dialog and hide(view.dialog))  # type: ignore[arg-type]


def _wording(mark: re.Match[str]) -> str:
    """An element as plain text. What the agent typed itself is no evidence."""
    return "" if mark[1] in ("textbox", "searchbox") else mark[2] or ""
