"""Scrolling a page or a panel with the wheel, by no more than the view has shown."""

import asyncio
from typing import TYPE_CHECKING

from deepthink.browser.channel import Message
from deepthink.browser.frames import Frame
from deepthink.browser.looking import Anchor, Fold
from deepthink.browser.motion import Box
from deepthink.browser.outcome import Outcome
from deepthink.browser.target import Target, placement_of

if TYPE_CHECKING:
    from deepthink.browser.surface import Surface

_SIGNS = {"up": -1, "down": 1, "left": -1, "right": 1}
_ENDS = {"up": "top", "down": "end", "left": "left edge", "right": "right edge"}
_STEP = 0.85
_POLL_SECONDS = 0.01
_LOADING_SECONDS = 3.0
# How long a page at its end is given to begin loading more: after a scroll, and when asked once more.
_GLANCE_SECONDS = 0.02
_LINGER_SECONDS = 0.5


async def travelled(frame: Frame, distance: float) -> float:
    """How far a planned turn went. The wheel is handled off the page's thread, which learns of it later."""
    seen: list[float] = []
    for _ in range(30):
        way: float = await frame.scripts.call("travelled")
        if abs(way - distance) < 2 or (way and seen.count(way) >= 8):
            break
        seen.append(way)
        await asyncio.sleep(_POLL_SECONDS)
    return way


async def scroll(surface: "Surface", direction: str, screens: float, ref: int | None) -> Outcome:
    if direction not in _SIGNS or not screens > 0:
        return Outcome(False, "Scroll up, down, left or right, by more than no screens.")
    sideways = direction in ("left", "right")
    if ref is None:
        scroller = await surface.scripts.call("chooseScroller", sideways, False)
        if scroller["scrolls"] or (ref := await _largest_panel(surface)) is None:
            return await _Scroll(surface, surface.top, scroller, direction, "page").by(screens)
    target = await Target.find(surface, ref)
    scroller = await target.call("chooseScroller", sideways, True)
    if not scroller["isShown"] or target.frame.parent:
        await target.reach()
        scroller = await target.call("chooseScroller", sideways, True)
    what = "page" if scroller["isRoot"] and target.frame is surface.top else "panel"
    return await _Scroll(surface, target.frame, scroller, direction, what).by(screens)


async def _largest_panel(surface: "Surface") -> int | None:
    """On a page that does not scroll itself, a panel is what is meant."""
    panels = [one for one in (await surface.peek()).elements if one.role == "panel" and not one.covered]
    return max(panels, key=lambda panel: panel.box[2] * panel.box[3]).ref if panels else None


class _Scroll:
    def __init__(
        self, surface: "Surface", frame: Frame, scroller: Message, direction: str, what: str
    ) -> None:
        self._surface = surface
        self._frame = frame
        self._scroller = scroller
        self._direction = direction
        self._what = what
        self._sign = _SIGNS[direction]
        self._sideways = direction in ("left", "right")

    async def by(self, screens: float, *, may_linger: bool = True) -> Outcome:
        clear = (await placement_of(self._frame)).of(self._scroller["clear"])
        distance = screens * _STEP * (clear.width if self._sideways else clear.height)
        start, end = (clear.y, clear.y + clear.height)[:: self._sign]
        cut = await self._cut() if screens <= 1 else None
        if cut is not None:
            distance = min(distance, max(0, (cut - start) * self._sign - 4))
        way = await self._turn(round(min(distance, 1e6)) * self._sign)
        extent = await self._frame.scripts.call("extent")
        if not self._sideways:
            edge = cut if cut is not None else end if screens <= 1 else start + (way or 0)
            await self._go_on_from(edge - (way or 0), extent)
        if way or cut is not None:
            return Outcome(True, f"Scrolled {self._direction}{await self._remark(extent)}.")
        if way is not None:
            return Outcome(False, f"The {self._what} did not scroll.")
        if may_linger and self._scroller["scrolls"] and await self._has_loaded_more(_LINGER_SECONDS):
            return await self.by(screens, may_linger=False)
        return Outcome(False, f"Already at the {_ENDS[self._direction]} of the {self._what}.")

    async def _place(self, extent: Message) -> str:
        is_top = self._frame.parent is None
        return str(extent["place"] if is_top else await self._surface.scripts.call("placeOfPage"))

    async def _cut(self) -> float | None:
        """Where the last view of this screen was cut, on the side that the scroll goes to."""
        fold = self._surface.eyes.fold
        if self._sideways or fold.place != await self._place(self._scroller):
            return None
        return fold.bottom if self._sign > 0 else fold.top

    async def _go_on_from(self, y: float, extent: Message) -> None:
        self._surface.eyes.anchor = Anchor(await self._place(extent), y, self._sign)
        self._surface.eyes.fold = Fold()

    async def _turn(self, distance: float) -> float | None:
        """How far it went, or None if there was no room."""
        hands, placement = self._surface.hands, await placement_of(self._frame)
        pointer = [
            (at - origin) / placement.scale for at, origin in zip(hands.position, placement, strict=False)
        ]
        turn = await self._frame.scripts.call("wayInScroller", distance, pointer)
        if turn is None:
            return None
        if turn["over"]:
            await hands.move_to(placement.of(Box(*turn["over"])))
        if self._sideways:
            await self._surface.devices.wheel(hands.position, turn["distance"], 0)
        else:
            await hands.wheel(turn["distance"])
        return await travelled(self._frame, turn["distance"])

    async def _remark(self, extent: Message) -> str:
        if extent["after" if self._sign > 0 else "before"] >= 2:
            return ", and more was loaded" if self._sign > 0 and self._has_grown(extent) else ""
        if await self._has_loaded_more(_GLANCE_SECONDS):
            return ", and more was loaded"
        return f", to the {_ENDS[self._direction]} of the {self._what}"

    def _has_grown(self, extent: Message) -> bool:
        return bool(extent["length"] > self._scroller["length"] + 20)

    async def _has_loaded_more(self, seconds: float) -> bool:
        if self._direction != "down" or not self._scroller["hasScripts"]:
            return False
        loop, traffic = asyncio.get_running_loop(), self._surface.gate.traffic
        started = loop.time()
        due = started + seconds
        while loop.time() < min(due, started + _LOADING_SECONDS):
            await asyncio.sleep(_GLANCE_SECONDS)
            if self._has_grown(await self._frame.scripts.call("extent")):
                return True
            if traffic.is_fetching(self._surface.id):
                due = max(due, loop.time() + 0.2)
        return False
