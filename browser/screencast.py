"""Live frames of the current tab."""

import asyncio
import base64
from contextlib import suppress
from functools import partial

from deepthink.browser.channel import Message
from deepthink.browser.live import Watcher
from deepthink.browser.outcome import PageError
from deepthink.browser.surface import Surface
from deepthink.browser.tasks import Tasks

# Chromium sends a few frames ahead of their acknowledgements, so this gives about 30 a second at most.
_ACKNOWLEDGE_AFTER_SECONDS = 0.08
_STILL_AFTER_SECONDS = 0.25


class Screencast:
    def __init__(self, watcher: Watcher, tasks: Tasks) -> None:
        self._watcher = watcher
        self._tasks = tasks
        self._surface: Surface | None = None
        self._unacknowledged = 0
        self._closing_frame: asyncio.Task[None] | None = None

    def listen(self, surface: Surface) -> None:
        surface.channel.on("Page.screencastFrame", partial(self._received, surface))

    async def show(self, surface: Surface, width: int, height: int) -> None:
        """Cast `surface` from now on, in frames of up to this many screen pixels."""
        previous, self._surface = self._surface, surface
        if previous is not None:
            with suppress(PageError):
                await previous.channel.send("Page.stopScreencast", 1)
        self._expect_frame(surface)
        # At a scale such as 1.5 Chromium may round up, and shrinking by that one pixel would blur the frame.
        await surface.channel.send(
            "Page.startScreencast", format="jpeg", quality=80, maxWidth=width + 1, maxHeight=height + 1
        )

    def _received(self, surface: Surface, event: Message) -> None:
        self._unacknowledged += 1
        self._tasks.start(self._acknowledge(surface, event["sessionId"]))
        if surface is self._surface:
            self._watcher.frame(base64.b64decode(event["data"]))
            if self._closing_frame is not None:
                self._closing_frame.cancel()
            # Only with others on their way can the next frame be dropped.
            if self._unacknowledged > 1:
                self._expect_frame(surface)

    async def _acknowledge(self, surface: Surface, session: int) -> None:
        await asyncio.sleep(_ACKNOWLEDGE_AFTER_SECONDS)
        self._unacknowledged -= 1
        await surface.channel.send("Page.screencastFrameAck", sessionId=session)

    def _expect_frame(self, surface: Surface) -> None:
        if self._closing_frame is not None:
            self._closing_frame.cancel()
        self._closing_frame = self._tasks.start(self._send_still(surface))

    async def _send_still(self, surface: Surface) -> None:
        """A still page sends no frame, and the last frame of a movement may have been dropped."""
        await asyncio.sleep(_STILL_AFTER_SECONDS)
        self._watcher.frame(base64.b64decode(await surface.screenshot()))
