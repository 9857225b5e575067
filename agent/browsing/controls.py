"""The browser's actions as tools, the same for `drive` and for tasks. A docstring is what a model is told."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Annotated, Literal, Protocol
from urllib.parse import urljoin

from pydantic import Field

from deepthink.agent.browsing.parts import part_of
from deepthink.agent.browsing.sight import Sight
from deepthink.agent.browsing.territory import with_scheme
from deepthink.browser.outcome import Outcome, PageError
from deepthink.browser.session import Browser
from deepthink.browser.tab import Tab
from deepthink.browser.view import Element
from deepthink.engine.errors import InputError, ToolError
from deepthink.engine.evidence.observations import Observation
from deepthink.engine.files import expanded
from deepthink.engine.registry import Tool, ToolResult
from deepthink.engine.runs.run import Effect
from deepthink.engine.settings import MOST_TABS

Action = Callable[..., Awaitable[ToolResult]]
Pixels = Annotated[int, Field(ge=-20_000, le=20_000)]

_WAIT_SECONDS = 10.0


class Rules(Protocol):
    """What differs between the user's own actions and a model's. Each refuses by raising ToolError."""

    async def admit(self, url: str) -> None:
        """The address is about to be opened."""

    async def entrust(self, element: Element | None) -> None:
        """The current page is about to get keys."""

    async def fill_in(self, text: str, element: Element | None) -> tuple[str, str | None]:
        """The text to type, and the only origin that may get it if it holds a secret."""

    async def file(self, name: str, element: Element | None) -> Path: ...

    async def confirm(self, tab: Tab, text: str | None) -> None: ...

    def caution(self, element: Element | None) -> AbstractContextManager[object]: ...


class Controls:
    def __init__(self, browser: Browser, rules: Rules) -> None:
        self.sight = Sight(browser)
        self._browser = browser
        self._rules = rules

    def tools(self) -> list[Tool]:
        effects: dict[Effect, list[Action]] = {
            "read": [
                *(self.open, self.new_tab, self.back, self.forward, self.tab, self.close_tab),
                *(self.scroll, self.find, self.read, self.wait, self.hover),
            ],
            "write": [self.download],
            "external": [
                *(self.click, self.double_click, self.right_click, self.type, self.press, self.select),
                *(self.drag, self.upload, self.dialog, self.click_at),
            ],
        }
        return [Tool(action, effect) for effect, actions in effects.items() for action in actions]

    async def open(self, url: str) -> ToolResult:
        url = await self._admitted(url)
        with self._rules.caution(self.sight.link_to(url)):
            return self.sight.result(await self._tab.open(url))

    async def new_tab(self, url: str) -> ToolResult:
        url = await self._admitted(url)
        if len(self._browser.tabs) >= MOST_TABS:
            raise ToolError(f"{MOST_TABS} tabs are open; close one first.")
        previous, tab = self._tab, await self._browser.new_tab()
        with self._rules.caution(self.sight.link_to(url)):
            outcome = await tab.open(url)
        if tab.url == "about:blank" and tab.dialog is None:
            await self._browser.switch(previous)
            await self._browser.close_tab(tab)
            return self.sight.result(outcome)
        return self.sight.result(outcome.after("A new tab opened."))

    async def back(self) -> ToolResult:
        return self.sight.result(await self._tab.back())

    async def forward(self) -> ToolResult:
        return self.sight.result(await self._tab.forward())

    async def tab(self, index: int) -> ToolResult:
        """switch to it"""
        await self._browser.switch(tab := self._tab_at(index))
        return self._of_tab(f"Switched to tab {index}, “{tab.title}”.", tab.url)

    async def close_tab(self, index: int) -> ToolResult:
        title = (tab := self._tab_at(index)).title
        await self._browser.close_tab(tab)
        return self._of_tab(f"Closed “{title}”.", self._tab.url)

    async def scroll(
        self, direction: Literal["down", "up", "left", "right"], ref: int | None = None
    ) -> ToolResult:
        """ref: a panel, or null for the page"""
        return self.sight.result(await self._tab.scroll(direction, ref=ref))

    async def find(self, text: str) -> ToolResult:
        """scroll to the next match"""
        return self.sight.result(await self._tab.find(text))

    async def read(self, part: int = 1) -> ToolResult:
        """the whole page or PDF, in parts from 1"""
        try:
            return ToolResult(ok=True, text=part_of(await self.sight.read(), part))
        except PageError as error:
            return self.sight.result(Outcome.of(error))

    async def wait(self, text: str = "") -> ToolResult:
        """until this text shows, or "" for any change"""
        return self.sight.result(await self._tab.wait(_WAIT_SECONDS, text=text or None))

    async def hover(self, ref: int) -> ToolResult:
        return self.sight.result(await self._tab.hover(ref))

    async def download(self, ref: int | None = None) -> ToolResult:
        """save a link's file, or with null this page or PDF"""
        with self._rules.caution(None if ref is None else self.sight.element(ref)):
            return self.sight.result(await self._tab.download(ref))

    async def click(self, ref: int) -> ToolResult:
        with self._rules.caution(self.sight.element(ref)):
            return self.sight.result(await self._tab.click(ref))

    async def double_click(self, ref: int) -> ToolResult:
        with self._rules.caution(self.sight.element(ref)):
            return self.sight.result(await self._tab.click(ref, times=2))

    async def right_click(self, ref: int) -> ToolResult:
        return self.sight.result(await self._tab.click(ref, button="right"))

    async def click_at(self, x: Pixels, y: Pixels) -> ToolResult:
        """pixels of the screenshot"""
        under = [each for each in self.sight.view.elements if _holds(each.box, x, y)]
        with self._rules.caution(under[-1] if under else None):
            return self.sight.result(await self._tab.click_at(x, y))

    async def type(self, ref: int, text: str, enter: bool = False) -> ToolResult:
        """replaces the content"""
        await self._rules.entrust(self.sight.element(ref))
        typed, origin = await self._rules.fill_in(text, self.sight.element(ref))
        return self.sight.result(await self._tab.type(ref, typed, submit=enter, only_on=origin))

    async def press(self, key: str, times: Annotated[int, Field(ge=1, le=100)] = 1) -> ToolResult:
        """such as Enter or Control+a"""
        focused = next((each for each in self.sight.view.elements if each.focused), None)
        await self._rules.entrust(focused)
        with self._rules.caution(focused):
            return self.sight.result(await self._tab.press(key, times=times))

    async def select(self, ref: int, option: str | list[str]) -> ToolResult:
        return self.sight.result(await self._tab.select(ref, option))

    async def drag(self, ref: int, to: int | None = None, x: Pixels = 0, y: Pixels = 0) -> ToolResult:
        """onto element `to`, or by x and y pixels"""
        if to is None and not (x or y):
            raise ToolError("A drag needs an element `to`, or a distance in `x` or `y`.")
        return self.sight.result(await self._tab.drag(ref, to=to, by=(x, y) if x or y else None))

    async def upload(self, ref: int, file: str) -> ToolResult:
        path = await self._rules.file(file, self.sight.element(ref))
        return self.sight.result(await self._tab.upload(ref, [path]))

    async def dialog(self, accept: bool, text: str | None = None) -> ToolResult:
        if accept:
            await self._rules.confirm(self._tab, text)
        return self.sight.result(await self._tab.answer_dialog(accept, text))

    @property
    def _tab(self) -> Tab:
        return self._browser.current

    def _tab_at(self, index: int) -> Tab:
        if not 0 <= index < len(self._browser.tabs):
            raise ToolError(f"There is no tab {index}; they run from 0 to {len(self._browser.tabs) - 1}.")
        return self._browser.tabs[index]

    def _of_tab(self, text: str, url: str) -> ToolResult:
        return self.sight.result(
            Outcome(True, text, observed=(Observation(kind="tab", text=text, subject=url),))
        )

    async def _admitted(self, url: str) -> str:
        try:
            url = with_scheme(url.strip())
            url = urljoin(self._tab.url, url) if self._tab.url.startswith("http") else url
        except ValueError:
            raise ToolError(f"“{url}” is not a valid address; check its spelling.") from None
        await self._rules.admit(url)
        return url


def _holds(box: tuple[int, int, int, int], x: int, y: int) -> bool:
    left, top, width, height = box
    return left <= x <= left + width and top <= y <= top + height


def checked_file(path: Path) -> Path:
    with suppress(OSError, RuntimeError, ValueError):
        if (whole := expanded(path).absolute()).is_file():
            return whole
    raise InputError(f"“{path}” is not a file; check its path.")
