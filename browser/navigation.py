"""Sending a tab somewhere else, and waiting until it has arrived."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from deepthink.browser.arrival import arrival
from deepthink.browser.channel import Frozen, Message, Unresponsive
from deepthink.browser.guard.traffic import Visit
from deepthink.browser.outcome import Outcome, PageError
from deepthink.browser.patience import Stopwatch
from deepthink.browser.whereabouts import Whereabouts
from deepthink.engine.errors import WebError
from deepthink.engine.web.routes import page_address

RESPONSE_SECONDS = 25.0
PARSING_SECONDS = 10.0

_SETTLING_SECONDS = 2.0
_ROUTING_SECONDS = 1.5
_LOADING_SECONDS = 0.25
_SCRIPTS_QUIET_SECONDS = 0.02
_LONGEST_DRAWING_SECONDS = 0.25
_ATTACHING_SECONDS = 0.05
_TRIES_TO_ATTACH = 40
_MOST_ELEMENTS = 300_000
_MOST_REDIRECTS_BY_SCRIPT = 6


class Navigator(Whereabouts):
    async def open(self, url: str) -> Outcome:
        self._gate.policy.check(url)
        await self._leave()
        navigating = asyncio.create_task(self._channel.send("Page.navigate", 600, url=url))
        navigating.add_done_callback(lambda _: self._pulse.beat())
        try:
            await self._wait_for(navigating.done)
        finally:
            navigating.cancel()
        try:
            reply = navigating.result()
        except PageError:
            raise WebError(f"“{url}” cannot be opened; check its spelling.") from None
        if reply.get("errorText") == "net::ERR_ABORTED":
            self._under_way = False
            if self._is_download():
                return Outcome(True, "")
            raise self._refusal() or WebError(f"The loading of {url} was cut short; try again.")
        # For an address with a fragment, Chromium only scrolls the page that failed. Where forms may be sent,
        # a reload could send one again.
        may_reload = self._gate.options.conduct == "read_only" and not self._gate.user_in_control
        if may_reload and "loaderId" not in reply and self.shown is not None and self.shown.status >= 400:
            return await self._reload()
        return await self.arrive()

    async def step(self, offset: int) -> Outcome:
        history = await self._history()
        index = history["currentIndex"] + offset
        if not 0 <= index < len(history["entries"]) or history["entries"][index]["url"] == "about:blank":
            return Outcome(False, f"There is no page to go {'back' if offset < 0 else 'forward'} to.")
        await self._leave()
        return await self._go("Page.navigateToHistoryEntry", entryId=history["entries"][index]["id"])

    async def arrive(self, quiet: float = 0.0) -> Outcome:
        """Wait for the navigation under way, and for any that its page starts, and say where it ended."""
        note = ""
        for _ in range(_MOST_REDIRECTS_BY_SCRIPT):
            await self._pulse.until(lambda: self._requests <= self._starts, 1)
            self._requests = self._starts
            await self._wait_for(lambda: not self._under_way or self._refusal() is not None)
            if (refusal := self._refusal()) is not None:
                self._under_way = False
                raise refusal
            if self._is_download() and self.documents == self._documents_before:
                return Outcome(True, "")
            if self.is_error_page:
                raise self.failure()
            if self._began_without_scripts:
                self._began_without_scripts = False
                await self._scripts.allow_page_scripts()
                return await self._reload()
            documents = self.documents
            if not quiet:
                await self._await_router()
            note = await self.settle(quiet)
            if not self.is_leaving() and documents == self.documents:
                break
        else:
            await self.stop()
        if self._is_pdf and self.shown and self.shown.url not in self._gate.traffic.mislabelled:
            self._gate.traffic.mislabelled.add(self.shown.url)
            return await self._reload()
        return arrival(self.shown or Visit(self.url), self.url, self.title, note)

    async def settle(self, quiet: float = 0.0) -> str:
        """Wait until the page has stopped changing for `quiet` seconds, within limits. Gives any remark."""
        stopwatch = Stopwatch()
        parsed = changed = busy = 0.0
        last = None
        while state := await self._pulse.unless(self.is_leaving, self._loading()):
            now = stopwatch.read()
            if state["ready"] == "loading":
                parsed = now
                if now > PARSING_SECONDS or state["isRunaway"]:
                    await self.stop()
                    if self.shown is not None:
                        self.shown.truncated = True
                    return "It did not finish loading, so it was stopped."
            is_busy = state["ready"] != "complete" or state["awaitsScripts"] or self._is_fetching()
            if is_busy or state != last:
                changed = now
            if is_busy or quiet or last is None:
                busy = now
            # A small page with scripts may be about to draw itself. Any other is there once it has loaded.
            needed = max(quiet, _SCRIPTS_QUIET_SECONDS if state["isScripted"] else 0)
            is_still = now - changed >= needed or now - busy > _LONGEST_DRAWING_SECONDS
            if (not is_busy and is_still) or now - parsed > _SETTLING_SECONDS + quiet:
                break
            last = state
            if self._is_loaded:
                await self._pulse.until(self.is_leaving, _SCRIPTS_QUIET_SECONDS)
        return "Its scripts hung, so they were switched off." if self._scripts.page_scripts_off else ""

    async def _await_router(self) -> None:
        """A script may change the address first, and the old text would then pass for the new page's."""
        if self.documents != self._documents_before or page_address(self.url) == page_address(
            self._url_before
        ):
            return
        stopwatch = Stopwatch()
        while await self._pulse.unless(self.is_leaving, self._scripts.call("isAsRead")):
            if stopwatch.read() > _ROUTING_SECONDS:
                return
            await self._pulse.until(self.is_leaving, _SCRIPTS_QUIET_SECONDS)

    async def _loading(self) -> Message:
        # The page is left alone while it loads, but for a look now and then at whether it ever will.
        await self._pulse.until(lambda: self._is_loaded, _LOADING_SECONDS)
        await self._gate.decided()
        state: Message = await self._scripts.call("loading", _MOST_ELEMENTS)
        self._is_loaded = state["ready"] == "complete" or self._is_loaded
        self._is_pdf = state["isPdf"]
        self._retitle(state["title"])
        return state

    def _is_fetching(self) -> bool:
        return self._gate.traffic.is_fetching(self._target)

    async def stop(self) -> None:
        self._under_way = False
        with suppress(PageError):
            await self._channel.send("Page.stopLoading", 1)

    async def stay(self) -> None:
        """The page was asked whether to leave, and the answer was no."""
        await self._scripts.revive()
        self._under_way, self._requests = False, self._starts

    async def _go(self, method: str, **parameters: object) -> Outcome:
        has_left = self.watch()
        await self._channel.send(method, **parameters)
        await self._pulse.until(has_left, 2)
        return await self.arrive()

    async def _reload(self) -> Outcome:
        await self._history()
        return await self._go("Page.reload")

    async def _history(self) -> Message:
        """Just after a page has arrived, Chromium refuses this and a reload, so it also waits for that."""
        for _ in range(_TRIES_TO_ATTACH):
            try:
                return await self._channel.send("Page.getNavigationHistory")
            except Unresponsive:
                raise
            except PageError:
                await asyncio.sleep(_ATTACHING_SECONDS)
        return await self._channel.send("Page.getNavigationHistory")

    async def _leave(self) -> None:
        if self._under_way:
            await self.stop()
        self._requests = self._starts
        # The next page may share this one's process, and would wait for ever behind a busy script.
        await self._scripts.revive()
        self.watch()

    async def _wait_for(self, condition: Callable[[], bool]) -> None:
        def is_held() -> bool:
            return self._visit is not None and self._visit.held

        while await self._pulse.until(lambda: condition() or is_held(), RESPONSE_SECONDS):
            if condition():
                return
            await self._pulse.until(lambda: condition() or not is_held(), RESPONSE_SECONDS)
        await self.stop()
        if self._visit is None or self._visit is self._earlier or self._visit.status:
            # The site is not what is being waited for: the old page hangs as it is left.
            raise Frozen("The page does not respond; open another one.")
        raise WebError(f"The site sent no page in {RESPONSE_SECONDS:g} seconds; try again later.")
