"""One Chromium page, with the parts that see and move in it."""

import asyncio
import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from deepthink.browser import view
from deepthink.browser.channel import Channel, answer
from deepthink.browser.guard.gate import Gate
from deepthink.browser.hands import Devices, Hands, Pointer
from deepthink.browser.motion import Box
from deepthink.browser.navigation import Navigator
from deepthink.browser.outcome import Outcome, PageError
from deepthink.browser.reading import PageText, parse_page
from deepthink.browser.scripts import Scripts
from deepthink.browser.target import Target
from deepthink.browser.view import View

if TYPE_CHECKING:
    from playwright.async_api import Page

_READING_SECONDS = 15
_MOST_LAZY_ROUNDS = 3


class _Targets(str):
    """Also the page's id, for callers that do not use `Surface.id` yet."""

    surface: "Surface"

    async def __call__(self, ref: int) -> Target:
        return await Target.find(self.surface, ref)


@dataclass(frozen=True)
class Surface:
    page: "Page"
    id: str
    channel: Channel
    scripts: Scripts
    navigator: Navigator
    devices: Devices
    hands: Hands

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
        return cls(page, target, channel, scripts, navigator, devices, Hands(devices, pointer))

    @property
    def channels(self) -> list[Channel]:
        return [self.channel]

    @property
    def target(self) -> "_Targets":
        targets = _Targets(self.id)
        targets.surface = self
        return targets

    async def look(self) -> View:
        return await view.look(self.scripts)

    async def peek(self) -> View:
        return await view.look(self.scripts, False)

    async def marked(self, hidden: Sequence[str] = ()) -> bytes:
        return await self.picture(1280, hidden)

    async def find(self, text: str) -> Outcome:
        if not await self.scripts.call("highlight", text):
            return Outcome(False, f"“{text}” is not on this page.")
        await self.bring_into_view()
        return Outcome(True, f"Found “{text}”.")

    async def scroll(self, direction: str, screens: float = 1.0, ref: int | None = None) -> Outcome:
        screens *= 0.85 if direction == "down" else -0.85
        turn = await self.scripts.call("wayByScreens", screens, self.hands.position)
        if turn is None:
            return Outcome(False, f"Already at the {'end' if direction == 'down' else 'top'} of the page.")
        if not await self.turn_wheel(turn):
            return Outcome(False, "The page did not scroll.")
        return Outcome(True, f"Scrolled {direction}.")

    async def call_focused(self, name: str, *arguments: object) -> Any:
        return await self.scripts.call(name, *arguments)

    async def call_at(self, x: float, y: float, name: str, *arguments: object) -> Any:
        return await self.scripts.call(name, x, y, *arguments)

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
        # The wheel is handled off the page's thread, which learns of it a frame or more later.
        seen: list[float] = []
        for _ in range(15):
            travelled: float = await self.scripts.call("travelled")
            if abs(travelled - turn["distance"]) < 2 or (travelled and seen.count(travelled) >= 4):
                break
            seen.append(travelled)
            await asyncio.sleep(0.02)
        return travelled

    async def read(self, *, skim: bool) -> PageText:
        self.require_page()
        if skim:
            await self._invite_lazy_content()
        lines = await self.scripts.call("read", seconds=_READING_SECONDS)
        self.require_page()
        visit = self.navigator.shown
        kind, truncated = (visit.kind, visit.truncated) if visit else ("html", False)
        return await asyncio.to_thread(parse_page, lines, kind, truncated)

    def require_page(self) -> None:
        if self.navigator.is_error_page:
            raise PageError(str(self.navigator.failure()))

    async def screenshot(self) -> str:
        """The viewport as base64 JPEG. A clip or a scale would resize the page under the screencast."""
        reply = await self.channel.send("Page.captureScreenshot", format="jpeg", quality=85)
        return str(reply["data"])

    async def picture(self, width: int, hidden: Sequence[str] = ()) -> bytes:
        secrets = await self.scripts.call("secretBoxes")
        return base64.b64decode(await self.scripts.call("picture", await self.screenshot(), width, secrets))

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
