"""What the explorer can do. Each public method is a tool, and its docstring is what a model is told."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from http import HTTPStatus
from typing import Literal
from urllib.parse import urljoin

from deepthink.agent.browsing.connection import place_of
from deepthink.agent.browsing.explore.events import Discovered
from deepthink.agent.browsing.explore.expedition import Expedition, Reading
from deepthink.agent.browsing.explore.findings import Finding
from deepthink.agent.browsing.explore.leads import MOST_FAILURES, Lead, page_key
from deepthink.browser.outcome import Outcome
from deepthink.browser.reading import Link
from deepthink.browser.tab import Tab
from deepthink.engine.errors import AddressRefused, SearchDown, ToolError
from deepthink.engine.evidence.archive import Span
from deepthink.engine.evidence.links import link_to_line
from deepthink.engine.evidence.ranking import Query
from deepthink.engine.registry import Registry, Tool, ToolResult
from deepthink.engine.web.addresses import Origin
from deepthink.engine.web.folders import site_name

# How long a quote stays highlighted at the least, for whoever is watching.
_SECONDS_TO_READ = {"human": 2.0, "brisk": 0.7, "instant": 0.0}
_SECONDS_OF_REST = 15.0


class Actions:
    def __init__(self, expedition: Expedition) -> None:
        self._on = expedition
        self._browser = expedition.browser
        # Whether the last action found no connection, which may mean that the network is gone.
        self.unreachable = False
        # Whether it met a certificate that is not trusted, which is how a captive portal shows over https.
        self.untrusted = False
        # The last leads that led to another page than their own, each with where that was.
        self.diverted: deque[tuple[Lead, str]] = deque(maxlen=2)

    def registry(self) -> Registry:
        functions: list[Callable[..., Awaitable[ToolResult]]] = [
            self.open,
            self.note,
            self.find,
            self.click,
            self.scroll,
            self.back,
        ]
        functions += [self.tab, self.close_tab, self.search_site]
        if not self._on.territory.policy.confined:
            functions.append(self.search_web)
        return Registry(Tool(function, "read") for function in functions)

    async def open(self, url: str, new_tab: bool = False) -> ToolResult:
        """Go to an address. A new tab keeps this page at hand, and may close the least productive one."""
        on, url = self._on, self._admitted(url)
        key, lead = page_key(url), on.leads.find(url)
        holder, held = on.holder_of(key) or (None, None)
        on.came_from = held.url if held else lead.best.source if lead else None
        on.doing(f"Moving to “{lead.best.label or site_name(url)}”" if lead else f"Opening {site_name(url)}")
        new_tab = new_tab and on.most_tabs > 1 and on.page is not None
        closed = await self._make_room(on.most_tabs - 1, holder or self._browser.current) if new_tab else ""
        if holder:
            await self._browser.switch(holder)
            outcome = await holder.follow(url, new_tab=new_tab)
        else:
            outcome = await (await self._browser.new_tab() if new_tab else self._browser.current).open(url)
        # The tab may have shown an error at this very address.
        result = await self._after(outcome, again=on.page is None)
        if not (result.ok and on.page):
            on.leads.failures[key] += 1
            return ToolResult(ok=False, text=result.text)
        on.leads.visit(url)
        if lead and page_key(place_of(on.page.url)) != page_key(place_of(url)):
            self.diverted.append((lead, place_of(on.page.url)))
        return ToolResult(ok=True, text=f"Opened “{on.page.title}”{' in a new tab' * new_tab}{closed}")

    async def note(self, passage: int, note: str = "") -> ToolResult:
        """Keep a listed passage as a discovery. The note is one sentence that says no more than it does."""
        on, page = self._on, self._on.page
        if page is None or not 1 <= passage <= len(page.findings):
            raise ToolError(f"No passage {passage} is listed for this page.")
        finding, tab = page.findings[passage - 1], self._browser.current
        on.doing("Noting a discovery")
        picture = await tab.picture() if await tab.show(finding.candidate.quote) else None
        shown = time.monotonic()
        await self._keep(page, finding, note, picture or await tab.picture())
        on.credit(page)
        await on.drop_what_is_said(page)
        await asyncio.sleep(shown + _SECONDS_TO_READ[on.pace] - time.monotonic())
        return ToolResult(ok=True, text=f"Noted discovery {len(on.record.discoveries)}")

    async def find(self, text: str) -> ToolResult:
        """List this page's passages about something else than your focus."""
        if (page := self._on.page) is None:
            raise ToolError("There is no page to look through.")
        await self._on.weigh(page, Query(text))
        if not page.findings:
            await self._on.weigh(page, self._on.query)
            return ToolResult(ok=False, text=f"Found nothing about “{text}” on this page")
        await self._browser.current.show(page.findings[0].candidate.quote)
        return ToolResult(ok=True, text=f"Found passages about “{text}”")

    async def click(self, ref: int) -> ToolResult:
        """Click an element on screen, by its number: 12 for [12 link: Home]."""
        return await self._after(await self._from_here().click(ref), again=True)

    async def scroll(self, direction: Literal["up", "down"]) -> ToolResult:
        """Scroll by a screen."""
        return await self._after(await self._browser.current.scroll(direction))

    async def back(self) -> ToolResult:
        """Go back in this tab."""
        return await self._after(await self._browser.current.back())

    async def tab(self, index: int) -> ToolResult:
        """Switch to a tab."""
        await self._browser.switch(tab := self._tab(index))
        return await self._after(Outcome(True, f"Switched to “{tab.title}”"))

    async def close_tab(self, index: int) -> ToolResult:
        """Close a tab. Its discoveries are kept."""
        title = (tab := self._tab(index)).title
        await self._browser.close_tab(tab)
        return await self._after(Outcome(True, f"Closed “{title}”"))

    async def search_site(self, text: str) -> ToolResult:
        """Type into this page's search box."""
        tab = self._from_here()
        self._on.searched.add((site_name(tab.url), text))
        self._on.doing(f"Searching this site for “{text}”")
        result = await self._after(await tab.search(text), again=True)
        if not result.ok:
            return result
        if page := self._on.page:
            # Results quote other pages in scraps, so they are leads and never evidence.
            page.study.candidates.clear()
            page.findings.clear()
        return ToolResult(ok=True, text=f"Searched this site for “{text}”")

    async def search_web(self, text: str) -> ToolResult:
        """Search the web. The results join the promising links."""
        try:
            return await self.search(text)
        except SearchDown as error:
            self.unreachable = True
            return ToolResult(ok=False, text=str(error))

    async def search(self, text: str) -> ToolResult:
        on, language = self._on, self._on.record.language
        if not text.strip():
            raise ToolError("A search needs some words.")
        if on.territory.policy.confined:
            raise ToolError("This run has read private pages, so it does not search the web.")
        on.searched.add(("", text))
        on.doing(f"Searching the web for “{text}”")
        results = await on.territory.search.search(text, language=language)
        links = [Link(r.url, r.title, r.snippet, False) for r in results if on.territory.admits(r.url)]
        await on.add_leads(await on.leads.gather(links, None, on.query, language), language)
        return ToolResult(ok=bool(links), text=f"Searched the web for “{text}”: {len(links) or 'no'} results")

    def _admitted(self, url: str) -> str:
        try:
            url = urljoin(self._browser.current.url, url.strip())
            self._on.territory.policy.check(url)
        except (AddressRefused, ValueError) as error:
            raise ToolError(str(error)) from None
        if self._on.leads.failures[page_key(url)] >= MOST_FAILURES:
            raise ToolError(f"{url} has failed twice, and was dropped.")
        return url

    def _from_here(self) -> Tab:
        self._on.came_from = self._on.page.url if self._on.page else None
        return self._browser.current

    def _tab(self, index: int) -> Tab:
        if not 0 <= index < len(self._browser.tabs):
            raise ToolError(f"There is no tab {index}.")
        return self._browser.tabs[index]

    async def _after(self, outcome: Outcome, *, again: bool = False) -> ToolResult:
        self.unreachable, self.untrusted = outcome.unreachable, outcome.untrusted
        for seen in outcome.observed:
            if seen.status == HTTPStatus.TOO_MANY_REQUESTS:
                self._on.territory.manners.rest(Origin.of(seen.subject), _SECONDS_OF_REST)
        if not outcome.ok and self._on.page is None:
            self._on.give_up_on(self._browser.current)
        problem = await self._on.observe(again=again and outcome.ok)
        closed = await self._make_room(self._on.most_tabs, self._browser.current)
        return ToolResult(ok=outcome.ok and not problem, text=(problem or outcome.text) + closed)

    async def _make_room(self, most: int, keep: Tab) -> str:
        """Close the least productive tabs until `most` are left, and say so."""
        said = ""
        while len(self._browser.tabs) > most:
            ranked = self._on.leads.ranked()
            others = [tab for tab in self._browser.tabs if tab is not keep]
            await self._browser.close_tab(min(others, key=lambda tab: self._on.productivity(tab, ranked)))
            said = ", closing one that had run dry"
        return said

    async def _keep(self, page: Reading, finding: Finding, draft: str, picture: bytes | None) -> None:
        on, archive = self._on, self._on.engine.archive
        span = Span(hash=page.hash, start=finding.candidate.start, end=finding.candidate.end)
        quoted = await archive.quote(span)
        note, check = await on.thoughts.note(on.path, quoted, page.study.language, draft)
        await on.run.emit(
            Discovered(
                step=len(on.record.steps) + 1,
                number=len(on.record.discoveries) + 1,
                note=note,
                quote=quoted,
                span=span,
                check=check,
                relevance=round(finding.worth, 3),
                url=page.url,
                link=link_to_line(on.territory.folders.lasting_url(page.url), quoted),
                title=page.title,
                picture=await archive.keep_picture(picture, run=on.run.id) if picture else None,
            )
        )
