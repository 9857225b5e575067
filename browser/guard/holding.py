"""Which requests of a task send something, and holding those until the user has answered."""

import asyncio
import math
import time
from collections import deque
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from typing import NamedTuple

from deepthink.browser.conceal import Concealer
from deepthink.browser.guard import describing
from deepthink.browser.guard.bodies import Outgoing
from deepthink.browser.guard.causes import AFTERMATH_SECONDS, Shown, is_set_off
from deepthink.browser.guard.harmless import Clues, is_query, is_search, plain
from deepthink.browser.guard.privacy import Privacy
from deepthink.browser.guard.sending import Sending
from deepthink.browser.guard.witness import Watched, Witness
from deepthink.engine.echoes import has_any
from deepthink.engine.errors import AddressRefused
from deepthink.engine.runs.requests import Consent, Request
from deepthink.engine.web.addresses import Origin, is_within

# News of a search box or a new page comes by another road than a request, and may be a moment behind.
_REPORT_SECONDS = 0.05
_SHORTEST_TYPED = 3
_LONGEST_TYPED = 24
_MOST_REDIRECTS_KEPT = 200


class Denied(AddressRefused):
    """The user said no, or stopped the run."""


class Nature(NamedTuple):
    """`source` is the origin of the page behind a request, and `released` says that it was approved."""

    sends: bool = False
    is_form: bool = False
    source: str = ""
    released: bool = False


class _Hop(NamedTuple):
    origin: Origin
    sites: frozenset[str]
    nature: Nature


class Holding:
    def __init__(
        self,
        witness: Witness,
        sending: Sending,
        secrets: Concealer,
        privacy: Privacy,
        consent: Consent | None,
    ) -> None:
        self.count = 0
        self._witness = witness
        self._sending = sending
        self._secrets = secrets
        self._privacy = privacy
        self._consent = consent
        self._typed: deque[str] = deque(maxlen=50)
        self._terms: deque[str] = deque(maxlen=50)
        self._wary_since = math.inf
        self._hops: dict[str, _Hop] = {}
        self._denied: set[str] = set()
        self._turn = asyncio.Lock()
        self._decided = asyncio.Event()
        self._decided.set()

    @contextmanager
    def acting(self, target: str, typed: Sequence[str]) -> Iterator[None]:
        self._typed.extend(text for text in map(str.strip, typed) if len(text) >= _SHORTEST_TYPED)
        self._denied.clear()
        tab = self._witness.tabs.get(target)
        shown = tab.shown if tab is not None else Shown()
        shown.gestures += 1
        try:
            yield
        finally:
            shown.gestures -= 1
            shown.acted = time.monotonic()
            if shown.at_search_box:
                self._terms.extend(map(plain, typed))

    @contextmanager
    def wary(self) -> Iterator[None]:
        self._wary_since = time.monotonic()
        try:
            yield
        finally:
            self._wary_since = math.inf

    async def decided(self) -> None:
        while self.count:
            await self._decided.wait()

    async def nature_of(self, outgoing: Outgoing, tab: Watched | None, *, by_user: bool) -> Nature:
        """`tab` is None for a shared worker, which may act for any of them."""
        if (inherited := self._redirected(outgoing)) is not None:
            return inherited
        is_form = self._witness.is_form(outgoing, tab)
        if is_form or outgoing.is_write:
            self._witness.conceal_passwords()
        if by_user and self._is_users(outgoing, tab, is_form):
            return Nature()
        shown, source = tab and tab.shown, self._witness.source_of(outgoing, tab)
        if not await self._may_send(outgoing, tab, is_form) or self._is_search(outgoing, tab):
            return Nature(source=source)
        await asyncio.sleep(_REPORT_SECONDS)
        self._witness.conceal_passwords()
        if by_user and self._is_users(outgoing, tab, is_form):
            return Nature()
        is_next_pages = tab is not None and tab.shown is not shown and tab.has_just_loaded(outgoing)
        return Nature(not (is_next_pages or self._is_search(outgoing, tab)), is_form, source)

    def note_passed(self, outgoing: Outgoing, tab: Watched | None, nature: Nature) -> None:
        """Remember a request, in case it is redirected."""
        if outgoing.is_write or outgoing.is_document or self._wary_since < math.inf:
            sites = frozenset(tab.shown.sites if tab is not None and tab.shown.is_own(outgoing) else ())
            self._hops[outgoing.event["requestId"]] = _Hop(outgoing.origin, sites, nature)
            if len(self._hops) > _MOST_REDIRECTS_KEPT:
                del self._hops[next(iter(self._hops))]

    async def clear_send(self, outgoing: Outgoing, nature: Nature) -> None:
        """Return once the user has approved what a request sends."""
        async with self._waiting():
            await self._ask(await self._described(outgoing, nature), "it was not sent")
            # A wary action is now approved, with the pages that follow from it.
            self._wary_since = math.inf

    async def clear_visit(self, url: str, source: str) -> None:
        """Return at once if the run may go to `url`, or else once the user has approved that."""
        if self._privacy.is_new(origin := Origin.of(url)):
            async with self._waiting():
                if self._privacy.is_new(origin):
                    await self._ask(describing.visiting(url, source, self._secrets), "it was not opened")
                    self._privacy.approve(origin)

    @asynccontextmanager
    async def _waiting(self) -> AsyncIterator[None]:
        self.count += 1
        self._decided.clear()
        try:
            async with self._turn:
                yield
        finally:
            self.count -= 1
            if not self.count:
                self._decided.set()

    async def _described(self, outgoing: Outgoing, nature: Nature) -> Request:
        names = frozenset(self._witness.secret_names)
        return await asyncio.to_thread(
            describing.sending, outgoing, nature.source, self._secrets, names, is_form=nature.is_form
        )

    async def _ask(self, request: Request, result: str) -> None:
        # A page that tries again by itself gets the same answer.
        if request.binding in self._denied or self._consent is None or not await self._consent(request):
            self._denied.update([request.binding] if request.kind == "send" else [])
            raise Denied(f"The user did not approve “{request.action}”, so {result}.")

    def _senders(self, outgoing: Outgoing, tab: Watched | None) -> list[Shown]:
        tabs = self._witness.tabs.values() if tab is None else [tab]
        return sorted((each.sender_of(outgoing) for each in tabs), key=lambda shown: shown.idle_seconds)

    def _is_users(self, outgoing: Outgoing, tab: Watched | None, is_form: bool) -> bool:
        """Until the user touches a page, what its scripts send is still the agent's doing."""
        senders = self._senders(outgoing, tab)
        return (
            (outgoing.is_document and not is_form)
            or not senders
            or senders[0].idle_seconds >= AFTERMATH_SECONDS
        )

    def _redirected(self, outgoing: Outgoing) -> Nature | None:
        hop = self._hops.pop(outgoing.event.get("redirectedRequestId", ""), None)
        if hop is None:
            return None
        if not outgoing.is_write:
            return Nature(source=hop.nature.source)
        if outgoing.origin.host == hop.origin.host or is_within(outgoing.origin.host, hop.sites):
            return hop.nature
        return hop.nature._replace(released=False) if hop.nature.sends else None

    async def _may_send(self, outgoing: Outgoing, tab: Watched | None, is_form: bool) -> bool:
        # The page may be left while its request is being read.
        senders = self._senders(outgoing, tab)
        if outgoing.is_large:
            await asyncio.to_thread(lambda: (outgoing.fields, outgoing.text))
        if is_form or not outgoing.is_write:
            return is_form or self._is_suspect(outgoing, tab, senders)
        entered = self._entered()
        is_typed = bool(entered) and await asyncio.to_thread(has_any, entered, outgoing.text)
        return is_set_off(outgoing, senders, is_typed) and not is_query(outgoing)

    def _is_suspect(self, outgoing: Outgoing, tab: Watched | None, senders: list[Shown]) -> bool:
        """Whether a GET comes from an action whose label gave warning."""
        is_wary = self._wary_since < math.inf and outgoing.method == "GET"
        if outgoing.event["resourceType"] not in ("Document", "XHR", "Fetch"):
            return False
        if outgoing.is_document and tab is not None and outgoing.event.get("frameId") == tab.target:
            return is_wary
        for shown in senders:
            if shown.is_own(outgoing) and shown.idle_seconds == math.inf:
                shown.learn(outgoing)
            elif is_wary and shown.is_own(outgoing) and (shown.gestures or shown.acted >= self._wary_since):
                return not shown.is_habit(outgoing)
        return False

    def _is_search(self, outgoing: Outgoing, tab: Watched | None) -> bool:
        senders, announced = self._senders(outgoing, tab), [plain(text) for text in self._sending.searches]
        if outgoing.is_document:
            # A form's results may open in another tab than its own.
            senders = self._senders(outgoing, None)
        terms = {term for shown in senders for term in shown.terms}
        terms.update(text[:length] for text in announced for length in range(1, len(text) + 1))
        at_search_box = bool(announced) or (bool(senders) and senders[0].at_search_box)
        return is_search(outgoing, Clues(terms, at_search_box, partial(has_any, self._entered())))

    def _entered(self) -> list[str]:
        """How each text starts that the agent typed, other than into a search box."""
        searched = {*self._terms, *(term for tab in self._witness.tabs.values() for term in tab.shown.terms)}
        return [text[:_LONGEST_TYPED] for text in self._typed if plain(text) not in searched]
