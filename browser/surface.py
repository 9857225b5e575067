"""One Chromium page, with the parts that see and move in it."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from deepthink.browser import pictures, scrolling
from deepthink.browser.channel import Channel, answer
from deepthink.browser.finding import Finder
from deepthink.browser.frames import Frame, Sessions
from deepthink.browser.guard.gate import Gate
from deepthink.browser.hands import Devices, Hands, Pointer
from deepthink.browser.looking import Eyes
from deepthink.browser.motion import Box, Point
from deepthink.browser.navigation import Navigator
from deepthink.browser.outcome import Outcome, PageError
from deepthink.browser.reading import PageText, read_frame
from deepthink.browser.scripts import Scripts
from deepthink.browser.target import Target, placement_of
from deepthink.browser.view import View

if TYPE_CHECKING:
    from playwright.async_api import Page

_MOST_LAZY_ROUNDS = 3


@dataclass(frozen=True)
class Surface:
    page: "Page"
    id: str
    channel: Channel
    scripts: Scripts
    navigator: Navigator
    devices: Devices
    hands: Hands
    gate: Gate
    top: Frame
    eyes: Eyes
    finder: Finder

    @classmethod
    async def attach(
        cls, page: "Page", gate: Gate, pointer: Pointer, changed: Callable[[], None]
    ) -> "Surface":
        channel = Channel(await answer(page.context.new_cdp_session(page)))
        target = (await channel.send("Target.getTargetInfo"))["targetInfo"]["targetId"]
        scripts = Scripts(channel, target)
        navigator = Navigator(channel, target, scripts, gate, changed)
        page.on("requestfailed", navigator.note_failure)
        await navigator.start()
        devices = Devices(channel, page.keyboard, pointer)
        hands = Hands(devices, pointer)
        top = Frame(scripts, Sessions(page))
        eyes = Eyes(top, gate.secrets.hide)
        return cls(page, target, channel, scripts, navigator, devices, hands, gate, top, eyes, Finder())

    async def target(self, ref: int) -> Target:
        return await Target.find(self, ref)

    async def look(self) -> View:
        return await self.eyes.look(counts=True)

    async def peek(self) -> View:
        """A look that the agent is not shown, so names that have changed still count as changed."""
        return await self.eyes.look(counts=False)

    async def marked(self) -> bytes:
        """The viewport as a JPEG in CSS pixels, with a numbered box around each element."""
        elements = [element for element in (await self.peek()).elements if not element.covered]
        return await pictures.take(self, None, elements)

    async def picture(self, width: int) -> bytes:
        return await pictures.take(self, width, ())

    async def find(self, text: str) -> Outcome:
        return await self.finder.find(self, text)

    async def show(self, quote: str) -> bool:
        """Scroll to a part of one block's text, in any frame, and highlight it."""
        if await self.scripts.call("highlight", quote):
            await self.bring_into_view()
            return True
        return len(self.page.frames) > 1 and (await Finder().find(self, quote)).ok

    async def scroll(self, direction: str, screens: float = 1.0, ref: int | None = None) -> Outcome:
        return await scrolling.scroll(self, direction, screens, ref)

    async def call_focused(self, name: str, *arguments: object) -> Any:
        return await (await self.top.focused()).scripts.call(name, *arguments)

    async def focused_corner(self) -> Point:
        """Where the viewport of the frame with the focus begins."""
        return Point(*(await placement_of(await self.top.focused()))[:2])

    async def call_everywhere(self, name: str) -> list[Any]:
        """The result of a script from each frame that answers."""
        return await self.top.call_everywhere(name)

    async def call_at(self, x: float, y: float, name: str, *arguments: object) -> Any:
        frame = self.top
        while owners := json.loads(await frame.ask("frameAt", x, y)):
            left, top, scale = await frame.on(owners[0], "placeOfFrame")
            frame, x, y = frame.child(owners[0]), (x - left) / scale, (y - top) / scale
        return await frame.scripts.call(name, x, y, *arguments)

    async def bring_into_view(self) -> Box | None:
        """Wheel to what a page script chose as the target. Gives the part of it that a click would hit."""
        # Twice for a panel inside the page, and once more for a page that shifts as it scrolls.
        for _ in range(3):
            turn = await self.scripts.call("wayToTarget", self.hands.position)
            if turn is None or not await self.turn_wheel(turn):
                break
        box = await self.scripts.call("targetBox")
        return Box(*box) if box else None

    async def point_at_target(self) -> bool:
        """Whether the pointer now rests on the target, which may move or be covered as it comes near."""
        for _ in range(2):
            if (box := await self.bring_into_view()) is None:
                return False
            await self.hands.move_to(box)
            if await self.scripts.call("isOnTarget", self.hands.position):
                return True
        return False

    async def turn_wheel(self, turn: dict[str, Any], *, flick: bool = False) -> float:
        """Make a turn that a page script planned. Gives how far the page really went."""
        if turn["over"]:
            await self.hands.move_to(Box(*turn["over"]))
        await self.hands.wheel(turn["distance"], flick=flick)
        return await scrolling.travelled(self.top, turn["distance"])

    async def read(self, *, skim: bool) -> PageText:
        self.require_page()
        if skim:
            await self._invite_lazy_content()
        page = await read_frame(self.top)
        self.require_page()
        visit = self.navigator.shown
        return replace(page, kind=visit.kind, truncated=page.truncated or visit.truncated) if visit else page

    def require_page(self) -> None:
        if self.navigator.is_error_page:
            raise PageError(str(self.navigator.failure()))

    async def screenshot(self) -> str:
        """The viewport as base64 JPEG. A clip or a scale would resize the page under the screencast."""
        reply = await self.channel.send("Page.captureScreenshot", format="jpeg", quality=85)
        return str(reply["data"])

    async def _invite_lazy_content(self) -> None:
        """Skim to the end and back, where scripts may be waiting for that to add the rest."""
        if not await self.scripts.call("mayBeLazy"):
            return
        travelled = 0.0
        for _ in range(_MOST_LAZY_ROUNDS):
            before = (await self.navigator.refresh())["length"]
            turn = await self.scripts.call("wayByScreens", 50, self.hands.position)
            if turn is None:
                break
            travelled += await self.turn_wheel(turn, flick=True)
            await self.navigator.settle(quiet=0.15)
            if (await self.navigator.refresh())["length"] == before:
                break
        if travelled and (turn := await self.scripts.call("wayBy", -travelled, self.hands.position)):
            await self.turn_wheel(turn, flick=True)
