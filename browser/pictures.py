"""Pictures of the viewport, with secrets masked in every frame."""

import asyncio
import base64
import json
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

from deepthink.browser.channel import Message
from deepthink.browser.frames import Frame
from deepthink.browser.motion import Box
from deepthink.browser.outcome import PageError
from deepthink.browser.survey import Placement
from deepthink.browser.view import Element

if TYPE_CHECKING:
    from deepthink.browser.surface import Surface


async def take(surface: "Surface", width: int | None, marked: Sequence[Element]) -> bytes:
    """A JPEG, `width` or else the viewport's CSS pixels wide. What holds a secret is masked."""
    hidden = [squeezed for text in surface.gate.secrets.values if (squeezed := _squeeze(text))]
    # From before and after the screenshot, in case something moved.
    masks = await _masks(surface.top, Placement(), {}, hidden)
    screenshot = await surface.screenshot()
    masks += await _masks(surface.top, Placement(), {}, hidden)
    marks = [(element.ref, *element.box) for element in marked]
    return base64.b64decode(await surface.scripts.call("picture", screenshot, width, masks, marks))


async def _masks(frame: Frame, placement: Placement, window: Message, hidden: list[str]) -> list[Box]:
    found = json.loads(await frame.ask("masks", window.get("area"), window.get("backdrop"), bool(hidden)))

    async def inner(window: Message) -> list[Box]:
        try:
            return await _masks(frame.child(window["id"]), placement.within(window["place"]), window, hidden)
        except PageError:
            # Nothing is known of what it shows.
            return [placement.of(window["box"])]

    own = [placement.of(box) for box in found["boxes"] + _boxes_with(found["texts"], hidden)]
    return own + [box for boxes in await asyncio.gather(*map(inner, found["frames"])) for box in boxes]


def _boxes_with(pieces: list[tuple[str, list[float]]], hidden: list[str]) -> list[list[float]]:
    """The boxes of the pieces that hold a secret, which may run over several of them."""
    texts = [_squeeze(text) for text, _ in pieces]
    whole, ends = "".join(texts), list(accumulate(map(len, texts)))
    touched: set[int] = set()
    for secret in hidden:
        start = whole.find(secret)
        while start >= 0:
            touched.update(range(bisect_right(ends, start), bisect_right(ends, start + len(secret) - 1) + 1))
            start = whole.find(secret, start + len(secret))
    return [pieces[index][1] for index in touched]


def _squeeze(text: str) -> str:
    return "".join(text.split()).casefold()
