"""Finding words on a page and scrolling to them."""

import asyncio
import json
from contextlib import suppress
from typing import TYPE_CHECKING

from deepthink.browser.frames import MOST_FRAMES, Frame
from deepthink.browser.looking import Anchor
from deepthink.browser.outcome import Outcome, PageError
from deepthink.browser.reading import FRAME_READING_SECONDS, READING_SECONDS
from deepthink.browser.target import placement_of
from deepthink.engine.text import storable

if TYPE_CHECKING:
    from deepthink.browser.surface import Surface

# A view that must be cut begins this far above the match.
_LEAD_PIXELS = 30


class Finder:
    """The same words again, in the same document, go to the next match."""

    def __init__(self) -> None:
        self._last: tuple[str, int] = ("", 0)
        self._index = 0

    async def find(self, surface: "Surface", text: str) -> Outcome:
        text = " ".join(storable(text).split())
        if not text:
            return Outcome(False, "There is nothing to find; give some words.")
        page, matches = await _search(surface.top, None, text)
        if not matches:
            return Outcome(False, f"“{text}” is not on this page.")
        self._index = (self._index + 1) % len(matches) if self._last == (text, page) else 0
        self._last = (text, page)
        frame, index = matches[self._index]
        around = await frame.scripts.call("chooseMatch", index)
        if around is None:
            return Outcome(False, "The page changed during the search; try again.")
        await _scroll_to_match(surface, frame)
        which = f" ({self._index + 1} of {len(matches)})" if len(matches) > 1 else ""
        return Outcome(True, f"Found “{text}”{which}{f' in “{around}”' if around not in ('', text) else ''}.")


async def _search(frame: Frame, backdrop: object, text: str) -> tuple[int, list[tuple[Frame, int]]]:
    """The id of a frame's document, and the matches in it and in its frames."""
    seconds = FRAME_READING_SECONDS if frame.parent else READING_SECONDS
    found = json.loads(await frame.ask("find", backdrop, text, seconds=seconds))

    async def inner(owner: int, backdrop: object) -> list[tuple[Frame, int]]:
        with suppress(PageError):
            return (await _search(frame.child(owner), backdrop, text))[1]
        return []

    others = await asyncio.gather(
        *(inner(one["id"], one["backdrop"]) for one in found["frames"][:MOST_FRAMES])
    )
    own = [(frame, index) for index in range(found["count"])]
    return found["page"], own + [match for matches in others for match in matches]


async def _scroll_to_match(surface: "Surface", frame: Frame) -> None:
    if frame.parent is None:
        await surface.bring_into_view()
    else:
        await frame.scripts.call("jumpToTarget")
        # The frames around it scroll in their own processes.
        await asyncio.sleep(0.1)
    box = (await placement_of(frame)).of(await frame.scripts.call("boxOfMatch"))
    surface.eyes.anchor = Anchor(await surface.scripts.call("placeOfPage"), box.y - _LEAD_PIXELS, 1)
