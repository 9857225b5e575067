"""The browser of one run."""

import asyncio
from contextlib import AbstractContextManager, AsyncExitStack

from deepthink.browser.channel import Channel, answer
from deepthink.browser.conceal import Concealer
from deepthink.browser.guard.files import PdfReader
from deepthink.browser.guard.gate import Admit, Gate
from deepthink.browser.guard.privacy import Privacy
from deepthink.browser.guard.proxy import Proxy
from deepthink.browser.launch import Chromium
from deepthink.browser.live import Watcher
from deepthink.browser.options import BrowserOptions
from deepthink.browser.outcome import PageError
from deepthink.browser.tab import Tab
from deepthink.browser.tabs import Tabs
from deepthink.browser.takeover import Takeover
from deepthink.browser.tasks import Tasks
from deepthink.engine.errors import AddressRefused, BrowserError
from deepthink.engine.evidence.observations import Observation
from deepthink.engine.runs.requests import Consent
from deepthink.engine.web.addresses import AddressPolicy, Origin
from deepthink.engine.web.folders import Folders

_HALT_SECONDS = 0.5


class Browser:
    def __init__(self, tabs: Tabs, tasks: Tasks, parts: AsyncExitStack, notices: list[str]) -> None:
        self.notices = notices
        self.takeover = Takeover(tabs, tasks)
        self._tabs = tabs
        self._tasks = tasks
        self._parts = parts
        self._closing: asyncio.Task[None] | None = None

    @classmethod
    async def launch(
        cls,
        options: BrowserOptions,
        policy: AddressPolicy,
        *,
        read_pdf: PdfReader,
        folders: Folders | None = None,
        watcher: Watcher | None = None,
        admit: Admit | None = None,
        consent: Consent | None = None,
    ) -> "Browser":
        """`admit` is awaited before each page that a tab loads, and refuses it by raising AddressRefused.

        An `asking` browser with no `consent` denies all that it would ask about.
        """
        parts, proxy, chromium, tasks = AsyncExitStack(), Proxy(policy, folders), Chromium(), Tasks()
        parts.push_async_callback(chromium.stop)
        parts.push_async_callback(proxy.close)
        parts.push_async_callback(tasks.close)
        try:
            if options.cdp_url is not None:
                context = await chromium.attach(options.cdp_url)
            else:
                await proxy.start()
                context = await chromium.start(options, proxy.address)
            assert context.browser is not None
            channel = Channel(await answer(context.browser.new_browser_cdp_session()))
            privacy = Privacy(policy, folders)
            if options.profile is not None or options.cdp_url is not None:
                await privacy.note_stored(channel)
            gate = Gate(
                channel,
                proxy,
                policy,
                options,
                read_pdf=read_pdf,
                privacy=privacy,
                admit=admit,
                consent=consent,
            )
            parts.push_async_callback(gate.close)
            await gate.start()
            tabs = Tabs(context, channel, gate, options, watcher, tasks)
            await tabs.start()
        except BaseException as error:
            await asyncio.shield(parts.aclose())
            if isinstance(error, PageError):
                raise BrowserError("The browser did not answer after it started; try again.") from error
            raise
        return cls(tabs, tasks, parts, chromium.notices)

    @property
    def tabs(self) -> list[Tab]:
        return list(self._tabs.all)

    @property
    def current(self) -> Tab:
        return self._tabs.current

    @property
    def secrets(self) -> Concealer:
        return self._tabs.gate.secrets

    @property
    def private(self) -> bool:
        """Whether private pages were shown. From then on, an `asking` browser asks before new sites."""
        return self._tabs.gate.privacy.private

    @private.setter
    def private(self, value: bool) -> None:
        self._tabs.gate.privacy.private = value

    async def is_signed_in(self, url: str) -> bool:
        """Whether the user may be signed in there. Without cookies, that shows once a page is open."""
        try:
            return self._tabs.gate.privacy.is_signed_in(Origin.of(url))
        except AddressRefused:
            return False

    async def clear_visit(self, url: str) -> None:
        """Ask as if a tab were going to `url`, and raise AddressRefused if that is denied.

        Typing, or opening an address that differs only after “#”, gives a page data with no request. The page
        may have been open since before the run became private.
        """
        if self._tabs.gate.options.conduct == "asking" and url.startswith("http"):
            self._tabs.gate.policy.check(url)
            await self._tabs.gate.approvals.clear_visit(url, "")

    def wary(self) -> AbstractContextManager[None]:
        """For an action whose label gives warning: even the GET requests that it sets off are held."""
        return self._tabs.gate.approvals.wary()

    def news(self) -> list[Observation]:
        return self._tabs.news()

    async def new_tab(self) -> Tab:
        return await self._tabs.new()

    async def switch(self, tab: Tab) -> None:
        await self._tabs.switch(tab)

    async def close_tab(self, tab: Tab) -> None:
        """Closing the last tab leaves a blank one."""
        await self._tabs.close(tab)

    async def resize(self, width: int, height: int) -> None:
        await self._tabs.resize(width, height)

    async def halt(self) -> None:
        """Stop all loading and motion, and let go of buttons and keys. The browser stays usable."""
        self.takeover.drop_input()
        stopping = []
        for tab in self.tabs:
            tab.interrupt("The action was stopped.")
            stopping += [tab.surface.navigator.stop(), tab.surface.devices.let_go()]
        self._tabs.gate.drop_held()
        await asyncio.wait([self._tasks.start(work) for work in stopping], timeout=_HALT_SECONDS)

    async def close(self) -> None:
        if self._closing is None:
            self._tabs.end()
            self._closing = asyncio.create_task(self._parts.aclose())
        await asyncio.shield(self._closing)
