"""A tab, as the agent uses it."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from deepthink.browser import cookies
from deepthink.browser.actions import choosing, dragging, exploring, files, going, pointing, writing
from deepthink.browser.actions.running import CRASHED, Runner
from deepthink.browser.dialogs import Dialog
from deepthink.browser.hands import Button
from deepthink.browser.outcome import Outcome, PageError
from deepthink.browser.reading import PageText
from deepthink.browser.surface import Surface
from deepthink.browser.view import View

if TYPE_CHECKING:
    from deepthink.browser.tabs import Tabs


class Tab:
    """Actions report a page's faults in their Outcome, and raise only when the browser or the run ends."""

    def __init__(self, id: int, surface: Surface, tabs: "Tabs") -> None:
        self.id = id
        self.surface = surface
        self.last_seen: View | None = None
        self._tabs = tabs
        self._runner = Runner(self, tabs)
        self._act = self._runner.act

    @property
    def url(self) -> str:
        return self.surface.navigator.url

    @property
    def title(self) -> str:
        return self.surface.navigator.title

    @property
    def dialog(self) -> Dialog | None:
        """The dialog that awaits an answer, in this tab or in another that it would hold up."""
        return self._tabs.dialogs.open

    async def open(self, url: str) -> Outcome:
        crash = CRASHED if await self._runner.was_repaired() else ""
        return (await self._go(lambda: self.surface.navigator.open(url))).after(crash)

    async def arrive(self) -> Outcome:
        """Wait for the page that a popup is loading, as part of the action that opened it."""
        return await self._runner.attempt(lambda: self.surface.navigator.arrive())

    async def back(self) -> Outcome:
        return await self._go(lambda: self.surface.navigator.step(-1))

    async def forward(self) -> Outcome:
        return await self._go(lambda: self.surface.navigator.step(1))

    async def follow(self, url: str, *, new_tab: bool = False) -> Outcome:
        """Click the page's link to `url`, or open the address where no such link can be clicked.

        A new tab stays, as the current one, only if its page opened.
        """
        crash = CRASHED if await self._runner.was_repaired() else ""
        return (await self._act(lambda scene: exploring.follow(scene, url, new_tab))).after(crash)

    async def click(self, ref: int, *, button: Button = "left", times: int = 1) -> Outcome:
        return await self._act(lambda scene: pointing.click(scene, ref, button, times))

    async def click_at(self, x: float, y: float, *, button: Button = "left", times: int = 1) -> Outcome:
        return await self._act(lambda scene: pointing.click_at(scene, x, y, button, times))

    async def hover(self, ref: int) -> Outcome:
        return await self._act(lambda scene: pointing.hover(scene, ref))

    async def type(self, ref: int, text: str, *, submit: bool = False, only_on: str | None = None) -> Outcome:
        """Replace a field's content. With `only_on`, refuse unless the field's frame has that origin."""
        return await self._act(lambda scene: writing.type_into(scene, ref, text, submit, only_on))

    async def press(self, keys: str, *, times: int = 1) -> Outcome:
        return await self._act(lambda scene: writing.press(scene, keys, times))

    async def select(self, ref: int, option: str | Sequence[str]) -> Outcome:
        wanted = [option] if isinstance(option, str) else option
        return await self._act(lambda scene: choosing.select(scene, ref, wanted))

    async def drag(
        self,
        ref: int,
        *,
        to: int | None = None,
        by: tuple[float, float] | None = None,
        start: tuple[float, float] | None = None,
    ) -> Outcome:
        """`by` is in pixels, and `start` in fractions of the element's box."""
        return await self._act(lambda scene: dragging.drag(scene, ref, to, by, start))

    async def scroll(self, direction: str, *, screens: float = 1.0, ref: int | None = None) -> Outcome:
        return await self._act(lambda scene: going.scroll(scene, direction, screens, ref))

    async def find(self, text: str) -> Outcome:
        return await self._act(lambda scene: scene.surface.find(text))

    async def upload(self, ref: int, paths: Sequence[Path]) -> Outcome:
        return await self._act(lambda scene: files.upload(scene, ref, paths))

    async def download(self, ref: int | None = None) -> Outcome:
        """Save what a link or an image points to, or with no `ref`, the page or PDF that is shown."""
        return await self._act(lambda scene: files.download(scene, ref))

    async def wait(self, seconds: float = 5.0, *, text: str | None = None) -> Outcome:
        """Wait until the page shows `text`, or with none, until anything changes."""
        return await self._act(lambda scene: going.wait(scene, seconds, text))

    async def answer_dialog(self, accept: bool, text: str | None = None) -> Outcome:
        return await self._runner.answer_dialog(accept, text)

    async def search(self, text: str) -> Outcome:
        """Search with the page's own search box."""
        return await self._act(lambda scene: exploring.search(scene, text))

    async def decline_cookies(self) -> Outcome:
        return await self._act(lambda scene: cookies.decline_cookies(scene.surface))

    async def look(self) -> View:
        async def look() -> View:
            self.surface.require_page()
            self.last_seen = await self.surface.look()
            return self.last_seen

        try:
            return await self._runner.ask(look)
        except PageError:
            if (dialog := self.dialog) is None:
                raise
            return View(self.url, self.title, dialog.question, [], dialog=dialog.message)

    async def read(self) -> PageText:
        skim = not self._tabs.gate.user_in_control
        return await self._runner.ask(lambda: self.surface.read(skim=skim))

    async def show(self, quote: str) -> bool:
        """Scroll to a part of one block's text, and highlight it."""
        if not self._tabs.gate.user_in_control:
            with suppress(PageError):
                return await self._runner.ask(lambda: self.surface.show(quote))
        return False

    async def picture(self, width: int = 640) -> bytes | None:
        """The viewport as a JPEG, with secrets masked."""
        return await self._capture(lambda: self.surface.picture(width))

    async def marked(self) -> bytes | None:
        """The viewport as a JPEG in CSS pixels, with each element's ref on it."""
        return await self._capture(lambda: self.surface.marked())

    def interrupt(self, reason: str) -> None:
        """End the actions under way, which report `reason`."""
        self._runner.interrupt(reason)

    def note_crash(self) -> None:
        self._runner.note_crash()

    async def _go(self, navigate: Callable[[], Awaitable[Outcome]]) -> Outcome:
        return await self._act(lambda scene: going.go(scene, navigate))

    async def _capture(self, take: Callable[[], Awaitable[bytes]]) -> bytes | None:
        if not self._tabs.gate.holding:
            with suppress(PageError):
                return await self._runner.ask(take)
        return None
