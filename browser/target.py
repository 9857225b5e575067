"""One element of a page as the goal of a gesture, in whichever frame it is."""

import asyncio
from typing import TYPE_CHECKING, Any

from deepthink.browser.channel import Channel, Unresponsive
from deepthink.browser.frames import Frame, Gone
from deepthink.browser.motion import Box
from deepthink.browser.outcome import PageError
from deepthink.browser.survey import Placement
from deepthink.browser.view import Element

if TYPE_CHECKING:
    from deepthink.browser.surface import Surface

Shares = tuple[float, float]

_TRIES = 3
_MOST_GLANCES = 15
# Another process learns of a scroll, and the browser of where frames now are, a few drawn frames later.
_FRAME_LAG_SECONDS = 0.05


async def placement_of(frame: Frame) -> Placement:
    if frame.parent is None:
        return Placement()
    return (await placement_of(frame.parent)).within(await frame.parent.on(frame.owner, "placeOfFrame"))


class Pointing:
    """Bringing the pointer to an element. `label` is what errors call it."""

    def __init__(self, surface: "Surface", frame: Frame, id: int, label: str) -> None:
        self.frame = frame
        self._surface = surface
        self._id = id
        self._label = label
        self._is_exact = False

    async def call(self, name: str, *arguments: object) -> Any:
        """Run a script with the element as `target.element`, even if a gesture has since removed it."""
        return await self.frame.scripts.call("at", self._id, name, *arguments)

    async def _ask(self, name: str, *arguments: object) -> Any:
        try:
            return await self.frame.on(self._id, name, *arguments)
        except Gone:
            raise Gone(f"{self._label} is not on this page any more; look again.") from None

    async def box(self) -> Box:
        """In the top window's coordinates."""
        return (await placement_of(self.frame)).of(await self._ask("wholeBox"))

    async def handle(self) -> tuple[Channel, str]:
        if (handle := await self.frame.scripts.call_for_handle("element", self._id)) is None:
            raise Gone(f"{self._label} is not on this page any more; look again.")
        return self.frame.scripts.channel, handle

    async def reach(self, at: Shares | None = None) -> None:
        """Scroll to the element and rest the pointer on it, at those shares of its box if given."""
        self._is_exact = at is not None
        # It may move or be covered as the pointer comes near.
        for attempt in range(_TRIES):
            spot = await self._spot(at)
            if spot is None:
                await self._scroll_to(by_wheel=attempt == 0)
                spot = await self._spot(at)
            if spot is not None:
                await self._surface.hands.move_to(spot)
                if await self._is_under_pointer():
                    return await self._await_hover(spot)
                await self._await_rest()
        raise await self._obstacle()

    async def _await_rest(self) -> None:
        """For an element that has slipped away from under the pointer."""
        box = await self._ask("wholeBox")
        for _ in range(_MOST_GLANCES):
            await asyncio.sleep(_FRAME_LAG_SECONDS)
            if box == (box := await self._ask("wholeBox")):
                return

    async def _spot(self, at: Shares | None) -> Box | None:
        if (local := await self._ask("spot", at)) is None:
            return None
        spot = (await placement_of(self.frame)).of(local)
        if self.frame.parent is None:
            return spot
        # A frame's scripts do not know which part of it is on screen and free.
        x, y = spot.x + spot.width / 2, spot.y + spot.height / 2
        if await _blocking_frame(self.frame, x, y):
            return None
        return Box(x - spot.width / 8, y - spot.height / 8, spot.width / 4, spot.height / 4)

    async def _scroll_to(self, *, by_wheel: bool) -> None:
        if by_wheel and self.frame.parent is None:
            await self._ask("wholeBox")
            await self._surface.bring_into_view()
            return
        await self._ask("jumpToTarget")
        if self.frame.parent is not None:
            await asyncio.sleep(2 * _FRAME_LAG_SECONDS)

    async def _is_under_pointer(self) -> bool:
        x, y = self._surface.hands.position
        point = _local(await placement_of(self.frame), x, y)
        is_on = await self._ask("isAtTarget" if self._is_exact else "isOnTarget", point)
        return bool(is_on) and not await _blocking_frame(self.frame, x, y)

    async def _await_hover(self, spot: Box) -> None:
        """Wait until the browser sends the pointer's events to the element's frame."""
        for _ in range(10):
            if self.frame.parent is None or await self.frame.scripts.call("isHovered"):
                return
            await asyncio.sleep(_FRAME_LAG_SECONDS)
            await self._surface.hands.move_to(spot)

    async def _obstacle(self) -> PageError:
        cover = await self._ask("cover", None)
        box = await self.box()
        x, y = box.x + box.width / 2, box.y + box.height / 2
        if cover is None and (frame := await _blocking_frame(self.frame, x, y)) and frame.parent:
            cover = await frame.parent.on(
                frame.owner, "cover", _local(await placement_of(frame.parent), x, y)
            )
        if cover is None:
            return PageError(f"{self._label} is hidden or out of reach; look again.")
        return PageError(f"{self._label} is covered by {cover}; deal with that first.")


class Target(Pointing):
    """An element that the agent has seen, and that is still what it saw."""

    element: Element

    def __init__(self, surface: "Surface", ref: int) -> None:
        if (known := surface.eyes.known.get(ref)) is None:
            raise PageError(f"There is no element {ref} on this page; look again.")
        super().__init__(surface, known.frame, known.id, f"Element {ref}")
        self._ref = ref
        self._known = known

    @classmethod
    async def find(cls, surface: "Surface", ref: int) -> "Target":
        target = cls(surface, ref)
        await target._refresh()
        return target

    async def confirm(self) -> None:
        """Check, just before a press, that the element is the same and still under the pointer."""
        await self._refresh()
        if not await self._is_under_pointer():
            raise await self._obstacle()

    async def _refresh(self) -> None:
        try:
            placement, state = await placement_of(self.frame), await self._ask("describe")
        except Unresponsive:
            raise
        except PageError:
            raise Gone(f"There is no element {self._ref} on this page any more; look again.") from None
        was, now = self._known.name, state["name"]
        if was != now and not (self._known.is_guessed and state["isGuessed"]):
            raise PageError(f"Element {self._ref} was “{was}” and is now “{now}”; look again.")
        self.element = self._surface.eyes.element_of(self._ref, {**state, "box": placement.of(state["box"])})


def _local(placement: Placement, x: float, y: float) -> tuple[float, float]:
    return (x - placement.x) / placement.scale, (y - placement.y) / placement.scale


async def _blocking_frame(frame: Frame, x: float, y: float) -> Frame | None:
    """This frame or one around it, if its element is not what lies at a point of the top window."""
    while frame.parent is not None:
        point = _local(await placement_of(frame.parent), x, y)
        if not await frame.parent.on(frame.owner, "isOnTarget", point):
            return frame
        frame = frame.parent
    return None
