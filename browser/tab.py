"""A tab, as the agent uses it."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Literal, Protocol, TypeVar

from deepthink.browser import actions, cookies, view
from deepthink.browser.channel import Frozen, Unresponsive
from deepthink.browser.outcome import Outcome, PageError
from deepthink.browser.reading import PageText
from deepthink.browser.surface import Surface
from deepthink.browser.view import View
from deepthink.engine.errors import DocumentError, WebError, WorkerError

T = TypeVar("T")

CRASHED = "The tab crashed or froze, and was replaced by a blank one."

# Each wait has its own deadline. This one is for a page that uses them all, again and again.
_LONGEST_ACTION_SECONDS = 150
_PAGE_FAULTS = (PageError, WebError, DocumentError, WorkerError)


class Host(actions.Neighbours, Protocol):
    async def require_alive(self, *, ask: bool = False) -> None:
        """Raise BrowserError if the browser is known to be gone, or with `ask`, if it does not answer."""

    def replace(self, tab: "Tab") -> asyncio.Task[None]:
        """Start giving `tab` a new page, since a crashed one cannot be reloaded."""


class Tab:
    """Actions report a page's faults in their Outcome, and raise only when the browser or the run ends."""

    def __init__(self, id: int, surface: Surface, host: Host) -> None:
        self.id = id
        self.surface = surface
        self._host = host
        self._running: dict[asyncio.Timeout, str] = {}
        self._repair: asyncio.Task[None] | None = None

    @property
    def url(self) -> str:
        return self.surface.navigator.url

    @property
    def title(self) -> str:
        return self.surface.navigator.title

    async def open(self, url: str) -> Outcome:
        crash = CRASHED if await self._was_repaired() else ""
        return (await self._act(lambda surface: surface.navigator.open(url))).after(crash)

    async def arrive(self) -> Outcome:
        """Wait for the page that a popup is loading."""
        return await self._act(lambda surface: surface.navigator.arrive())

    async def back(self) -> Outcome:
        return await self._act(lambda surface: surface.navigator.step(-1))

    async def forward(self) -> Outcome:
        return await self._act(lambda surface: surface.navigator.step(1))

    async def follow(self, url: str, *, new_tab: bool = False) -> Outcome:
        """Click the page's link to `url`, or open the address where no such link can be clicked.

        A new tab stays, as the current one, only if its page opened.
        """
        crash = CRASHED if await self._was_repaired() else ""
        return (await self._act(lambda surface: actions.follow(surface, self._host, url, new_tab))).after(
            crash
        )

    async def click(self, ref: int) -> Outcome:
        return await self._act(lambda surface: actions.click(surface, self._host, ref))

    async def scroll(self, direction: Literal["up", "down"]) -> Outcome:
        return await self._act(lambda surface: actions.scroll(surface, direction))

    async def search(self, text: str) -> Outcome:
        """Search with the page's own search box."""
        return await self._act(lambda surface: actions.search(surface, self._host, text))

    async def decline_cookies(self) -> Outcome:
        return await self._act(cookies.decline_cookies)

    async def look(self) -> View:
        self.surface.require_page()
        return await self._run(lambda surface: view.look(surface.scripts), moves=False)

    async def read(self) -> PageText:
        skim = not self._host.gate.user_in_control
        return await self._run(lambda surface: surface.read(skim=skim), moves=False)

    async def show(self, quote: str) -> bool:
        """Scroll to a part of one block's text, and highlight it."""
        with suppress(PageError):
            return await self._run(lambda surface: actions.show(surface, quote))
        return False

    async def picture(self, width: int = 640) -> bytes | None:
        """The viewport as a JPEG, with password fields masked."""
        with suppress(PageError):
            return await self._run(lambda surface: surface.picture(width), moves=False)
        return None

    def interrupt(self, reason: str) -> None:
        """End the actions under way, which report `reason`."""
        for limit in self._running:
            if not limit.expired():
                self._running[limit] = reason
                limit.reschedule(0)

    def note_crash(self) -> None:
        self._repair = self._host.replace(self)
        self.interrupt(CRASHED)

    async def _was_repaired(self) -> bool:
        if self._repair is None:
            return False
        await asyncio.wait([self._repair])
        self._repair = None
        return True

    async def _act(self, action: Callable[[Surface], Awaitable[Outcome]]) -> Outcome:
        try:
            return await self._run(action)
        except _PAGE_FAULTS as error:
            return Outcome.of(error)

    async def _run(self, work: Callable[[Surface], Awaitable[T]], *, moves: bool = True) -> T:
        await self._host.require_alive()
        if await self._was_repaired():
            raise PageError(CRASHED)
        if self.surface.page.is_closed():
            raise PageError("The tab is closed; use another one.")
        if moves and self._host.gate.user_in_control:
            raise PageError("The user has taken over the browser; wait until it is handed back.")
        try:
            return await self._interruptibly(work)
        except PageError as error:
            await self._host.require_alive(ask=True)
            if isinstance(error, Frozen):
                self._repair = self._host.replace(self)
            elif isinstance(error, Unresponsive):
                await self._interruptibly(self._recover)
            if await self._was_repaired():
                raise PageError(CRASHED) from None
            raise

    async def _recover(self, surface: Surface) -> None:
        try:
            await surface.navigator.stop()
            await surface.scripts.revive()
            await surface.devices.let_go()
        except Unresponsive:
            self._repair = self._host.replace(self)

    async def _interruptibly(self, work: Callable[[Surface], Awaitable[T]]) -> T:
        limit = asyncio.timeout(_LONGEST_ACTION_SECONDS)
        self._running[limit] = "The page took too long; open another one."
        try:
            async with limit:
                return await work(self.surface)
        except TimeoutError:
            raise PageError(self._running[limit]) from None
        finally:
            del self._running[limit]
