"""Getting past a cookie banner by declining. Nothing here presses a button that accepts."""

import asyncio
import json
from contextlib import suppress

from deepthink.browser.frames import Frame
from deepthink.browser.outcome import Outcome, PageError
from deepthink.browser.surface import Surface
from deepthink.browser.target import Pointing

_MOST_FRAMES = 8


async def decline_cookies(surface: Surface) -> Outcome:
    found = await surface.scripts.call("chooseDecline")
    if found["label"] and await surface.point_at_target():
        return await _press(surface, found["label"], None)
    if found["hasFrame"]:
        # Banners are added late, so theirs is among the last frames.
        for owner in json.loads(await surface.top.ask("frames"))[::-1][:_MOST_FRAMES]:
            with suppress(PageError):
                frame = surface.top.child(owner)
                if button := json.loads(await frame.ask("declineInFrame")):
                    await Pointing(surface, frame, button["id"], "The button").reach()
                    return await _press(surface, button["label"], frame)
    if found["hasBanner"]:
        return Outcome(False, "The cookie banner offers no way to decline, so it was left alone.")
    return Outcome(False, "There is no cookie banner.")


async def _press(surface: Surface, label: str, frame: Frame | None) -> Outcome:
    has_left = surface.navigator.watch()
    await surface.hands.click()
    for _ in range(20):
        await asyncio.sleep(0.05)
        if has_left():
            await surface.navigator.arrive()
        if has_left() or await _is_gone(surface, frame):
            return Outcome(True, f"Declined cookies with “{label}”.")
    return Outcome(False, f"Pressed “{label}”, but the cookie banner stayed.")


async def _is_gone(surface: Surface, frame: Frame | None) -> bool:
    found = await surface.scripts.call("chooseDecline")
    if frame is None:
        return not found["label"]
    with suppress(PageError):
        return not found["hasFrame"] or not json.loads(await frame.ask("declineInFrame"))
    return True
