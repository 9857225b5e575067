"""Getting past a cookie banner by declining. Nothing here presses a button that accepts."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from deepthink.browser.channel import answer
from deepthink.browser.motion import Box
from deepthink.browser.outcome import Outcome, PageError
from deepthink.browser.scripts import bundle
from deepthink.browser.surface import Surface

if TYPE_CHECKING:
    from playwright.async_api import Frame

_MOST_FRAMES = 8


async def decline_cookies(surface: Surface) -> Outcome:
    found = await surface.scripts.call("chooseDecline")
    if found["label"] and await surface.point_at_target():
        return await _press(surface, found["label"], None)
    if found["hasFrame"]:
        # Banners are added late, so theirs is among the last frames.
        for frame in surface.page.main_frame.child_frames[::-1][:_MOST_FRAMES]:
            with suppress(PageError):
                if label := await _point_in_frame(surface, frame):
                    return await _press(surface, label, frame)
    if found["hasBanner"]:
        return Outcome(False, "The cookie banner offers no way to decline, so it was left alone.")
    return Outcome(False, "There is no cookie banner.")


async def _point_in_frame(surface: Surface, frame: "Frame") -> str | None:
    if not (button := await _button_in(frame)):
        return None
    element = await answer(frame.frame_element())
    if (outer := await answer(element.bounding_box())) is None:
        return None
    x, y, width, height = button["box"]
    await surface.hands.move_to(Box(outer["x"] + x, outer["y"] + y, width, height))
    on_top = "(frame, [x, y]) => frame.getRootNode().elementFromPoint(x, y) === frame"
    return button["label"] if await answer(element.evaluate(on_top, list(surface.hands.position))) else None


async def _button_in(frame: "Frame") -> Any:
    # Another origin's frame may be in another process, which only Playwright's own session reaches.
    return await answer(frame.evaluate(f"{bundle()}.declineInFrame()"), 1)


async def _press(surface: Surface, label: str, frame: "Frame | None") -> Outcome:
    has_left = surface.navigator.watch()
    await surface.hands.click()
    for _ in range(20):
        await asyncio.sleep(0.05)
        if has_left():
            await surface.navigator.arrive()
        if has_left() or await _is_gone(surface, frame):
            return Outcome(True, f"Declined cookies with “{label}”.")
    return Outcome(False, f"Pressed “{label}”, but the cookie banner stayed.")


async def _is_gone(surface: Surface, frame: "Frame | None") -> bool:
    found = await surface.scripts.call("chooseDecline")
    if frame is None:
        return not found["label"]
    with suppress(PageError):
        return not found["hasFrame"] or not await _button_in(frame)
    return True
