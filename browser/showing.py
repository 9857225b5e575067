"""Putting the current tab in front, at the viewport's size, and showing it to whoever watches."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from deepthink.browser.channel import answer
from deepthink.browser.live import TabInfo, Watcher
from deepthink.browser.options import BrowserOptions
from deepthink.browser.outcome import PageError
from deepthink.browser.screencast import Screencast
from deepthink.browser.surface import Surface
from deepthink.browser.tasks import Tasks


class Showing:
    """`current` gives the page that belongs in front. `size` is in CSS pixels."""

    def __init__(
        self, current: Callable[[], Surface], options: BrowserOptions, watcher: Watcher | None, tasks: Tasks
    ) -> None:
        self.size = (options.width, options.height)
        self._current = current
        self._scale = options.scale
        self._watcher = watcher
        self._screencast = Screencast(watcher, tasks) if watcher is not None else None
        self._presenting = asyncio.Lock()
        self._reported: list[TabInfo] = []

    def listen(self, surface: Surface) -> None:
        if self._screencast is not None:
            self._screencast.listen(surface)

    def report(self, tabs: list[TabInfo]) -> None:
        if self._watcher is not None and tabs != self._reported:
            self._reported = tabs
            self._watcher.tabs(list(tabs))

    async def present(self) -> None:
        async with self._presenting:
            surface, (width, height) = self._current(), self.size
            with suppress(PageError):
                await surface.channel.send("Page.bringToFront")
                if surface.page.viewport_size != {"width": width, "height": height}:
                    await answer(surface.page.set_viewport_size({"width": width, "height": height}))
            if self._screencast is not None:
                with suppress(PageError):
                    await self._screencast.show(
                        surface, round(width * self._scale), round(height * self._scale)
                    )
