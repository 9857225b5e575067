"""What the frames of a page show, gathered into rows in the top window's coordinates."""

import asyncio
import json
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from deepthink.browser.channel import Message, Unresponsive
from deepthink.browser.frames import MOST_FRAMES, Frame
from deepthink.browser.motion import Box
from deepthink.browser.outcome import PageError


class Placement(NamedTuple):
    """Where a frame's document is drawn in the top window, and at what scale."""

    x: float = 0.0
    y: float = 0.0
    scale: float = 1.0

    def of(self, box: list[float] | Box) -> Box:
        x, y, width, height = (side * self.scale for side in box)
        return Box(self.x + x, self.y + y, width, height)

    def within(self, place: list[float]) -> "Placement":
        return Placement(
            self.x + place[0] * self.scale, self.y + place[1] * self.scale, place[2] * self.scale
        )


@dataclass(slots=True)
class Row:
    """Some text, and perhaps a control after it. `pinned` rows stay where they are as the page scrolls."""

    frame: Frame
    line: int
    top: float
    bottom: float
    pinned: bool
    text: str
    control: Message | None = None


@dataclass(frozen=True)
class Survey:
    """`page` is what view.js says of the document as a whole."""

    page: Message
    rows: list[Row]


async def survey(frame: Frame, placement: Placement, window: Message | None = None) -> Survey:
    """`window` is how the parent's scripts described the frame."""
    page = await _pass_over(frame, window or {})
    windows = [row[5] for row in page["rows"] if row[5] and "place" in row[5]][:MOST_FRAMES]
    surveys = await asyncio.gather(*(_survey_inner(frame, placement, one) for one in windows))
    inner = {one["id"]: rows for one, rows in zip(windows, surveys, strict=True)}
    rows: list[Row] = []
    for line, top, bottom, pinned, text, thing in page["rows"]:
        top, bottom = (placement.y + edge * placement.scale for edge in (top, bottom))
        row = Row(frame, line, top, bottom, pinned, text, thing)
        if thing and "place" in thing:
            row.text, row.control = "(A frame here cannot be read.)", None
            framed = inner.get(thing["id"])
            for one in framed or ():
                one.pinned = pinned
            rows.extend([row] if framed is None else framed)
            continue
        if thing:
            thing.update(box=placement.of(thing["box"]), origin=page["origin"])
        rows.append(row)
    return Survey(page, rows)


async def _survey_inner(frame: Frame, placement: Placement, window: Message) -> list[Row] | None:
    with suppress(PageError):
        return (await survey(frame.child(window["id"]), placement.within(window["place"]), window)).rows
    return None


async def _pass_over(frame: Frame, window: Message) -> Message:
    async def once() -> Message:
        introduces = frame.inspector.wants_introductions
        page: Message = json.loads(
            await frame.ask("view", window.get("area"), window.get("backdrop"), introduces)
        )
        return page

    page = await once()
    is_alone = len(frame.sessions.page.frames) == 1
    try:
        has_learned = await frame.inspector.hear(page["size"], page["hasGrown"], is_alone=is_alone)
    except Unresponsive:
        return page
    except PageError:
        # The document has been replaced since the pass.
        has_learned = True
    return await once() if has_learned else page
