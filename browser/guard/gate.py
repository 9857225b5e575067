"""Holds the requests of every tab, frame and worker until they are judged.

The proxy cannot see into https. This can, and it knows which requests load a tab's own document.
"""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from deepthink.browser.channel import Channel, Message
from deepthink.browser.conceal import Concealer
from deepthink.browser.guard.bodies import Outgoing
from deepthink.browser.guard.files import PdfReader
from deepthink.browser.guard.holding import Denied, Holding, Nature
from deepthink.browser.guard.privacy import Privacy
from deepthink.browser.guard.proxy import VENDOR_DOMAINS, Proxy
from deepthink.browser.guard.sending import Sending
from deepthink.browser.guard.traffic import CONTINUE, Traffic, Verdict, Visit
from deepthink.browser.guard.witness import Watched, Witness
from deepthink.browser.options import BrowserOptions
from deepthink.browser.outcome import PageError
from deepthink.browser.tasks import Tasks
from deepthink.engine.errors import AddressRefused, DeepthinkError, Unreachable
from deepthink.engine.runs.requests import Consent
from deepthink.engine.web.addresses import AddressPolicy

if TYPE_CHECKING:
    from playwright.async_api import Page

Admit = Callable[[str], Awaitable[None]]

# Images, styles, scripts and fonts are always fetched by GET, and holding them would slow every page.
_MAY_SEND = ("Document", "XHR", "Fetch", "Ping", "CSPViolationReport", "Other")
_RESPONSES = [{"resourceType": kind, "requestStage": "Response"} for kind in ("Document", "XHR", "Fetch")]
_USUAL = [
    *({"resourceType": kind} for kind in _MAY_SEND),
    *_RESPONSES,
    *({"urlPattern": f"*{domain}/*"} for domain in VENDOR_DOMAINS),
]
_EVERYTHING = [{"urlPattern": "*"}, *_RESPONSES]
_BROWSERS_OWN = re.compile(r"cookie|user-agent|accept(-.*)?|sec-.*")
# "Aborted" leaves the tab on its page. A person gets an error page instead, to see that it failed.
_ABORT: Verdict = ("Fetch.failRequest", {"errorReason": "Aborted"})
_BLOCK: Verdict = ("Fetch.failRequest", {"errorReason": "BlockedByClient"})


class Gate:
    def __init__(
        self,
        channel: Channel,
        proxy: Proxy,
        policy: AddressPolicy,
        options: BrowserOptions,
        *,
        read_pdf: PdfReader,
        privacy: Privacy,
        admit: Admit | None,
        consent: Consent | None,
    ) -> None:
        self.proxy = proxy
        self.policy = policy
        self.options = options
        self.privacy = privacy
        self.sending = Sending()
        self.secrets = Concealer()
        # The latest visit of each tab, by target id.
        self.visits: dict[str, Visit] = {}
        self._channel = channel
        self._admit = admit
        self._is_remote = options.cdp_url is not None
        self._sees_everything = self._is_remote
        self._user_in_control = self._closing = False
        self._undecided: set[str] = set()
        # Halting cancels `_tasks`. It must not touch `_errands`, which also pass on the requests of others.
        self._tasks, self._errands = Tasks(), Tasks()
        self._witness = Witness(channel, self, self.sending, self.secrets, privacy, is_remote=self._is_remote)
        self.approvals = Holding(self._witness, self.sending, self.secrets, privacy, consent)
        self.traffic = Traffic(channel, self._tasks, options, read_pdf)

    @property
    def holding(self) -> int:
        """How many requests wait for the user's answer."""
        return self.approvals.count

    @property
    def user_in_control(self) -> bool:
        return self._user_in_control

    @user_in_control.setter
    def user_in_control(self, value: bool) -> None:
        self._user_in_control = value
        if value:
            for tab in self._witness.tabs.values():
                self.privacy.note_sign_in(tab.site_of(tab.shown.origin))
        else:
            self._witness.conceal_passwords()

    async def start(self) -> None:
        self._channel.on("Fetch.requestPaused", lambda event: self._errands.start(self._sort(event)))
        self._channel.on("Fetch.authRequired", lambda event: self._errands.start(self._authenticate(event)))
        await self._intercept()

    async def watch(self, page: "Page") -> None:
        """Call this for each page that becomes a tab."""
        if self.options.conduct != "read_only" or self._is_remote:
            await self._witness.watch(page)

    @contextmanager
    def acting(self, target: str, typed: Sequence[str] = ()) -> Iterator[None]:
        """The agent is making a gesture in a tab, and putting the texts `typed` into it."""
        if self.secrets.has_bound and not self._sees_everything:
            # From now on, even the address of an image could give a secret away.
            self._sees_everything = True
            self._errands.start(self._intercept())
        with self.approvals.acting(target, typed):
            yield

    async def decided(self) -> None:
        """Wait until no request waits for the user."""
        await self.approvals.decided()

    def drop_held(self) -> None:
        self._tasks.cancel()

    async def close(self) -> None:
        self._closing = True
        await self._tasks.close()
        await self._witness.close()
        if self._is_remote:
            await self._leave()
        await self._errands.close()

    async def _leave(self) -> None:
        """A browser that stays would send whatever is still paused, and whatever our pages asked for next."""
        for request in list(self._undecided):
            with suppress(PageError):
                await self._decide(request, _ABORT)
        await self._witness.close_tabs()

    async def _intercept(self) -> None:
        patterns = _EVERYTHING if self._sees_everything else _USUAL
        await self._channel.send("Fetch.enable", patterns=patterns, handleAuthRequests=True)

    async def _authenticate(self, event: Message) -> None:
        response = {"response": "CancelAuth"}
        is_proxy = event["authChallenge"].get("source") == "Proxy"
        if self._is_remote:
            if is_proxy or await self._tab_of(event) is None:
                response = {"response": "Default"}
        elif is_proxy:
            credentials = {"username": self.proxy.username, "password": self.proxy.password}
            response = {"response": "ProvideCredentials", **credentials}
        await self._channel.send(
            "Fetch.continueWithAuth", requestId=event["requestId"], authChallengeResponse=response
        )

    async def _tab_of(self, event: Message) -> Watched | None:
        return await self._witness.tab_of(event.get("frameId", ""))

    async def _sort(self, event: Message) -> None:
        is_watching = self.options.conduct != "read_only" or self._is_remote
        tab = await self._tab_of(event) if is_watching else None
        if self._is_remote and tab is None:
            await self._decide(event["requestId"], CONTINUE)
        elif self._closing:
            await self._decide(event["requestId"], _ABORT)
        else:
            self._undecided.add(event["requestId"])
            self._tasks.start(self._judge(event, tab))

    async def _decide(self, request: str, verdict: Verdict) -> None:
        self._undecided.discard(request)
        await self._channel.send(verdict[0], requestId=request, **verdict[1])

    async def _judge(self, event: Message, tab: Watched | None) -> None:
        verdict, visit = _ABORT, None
        answered = "responseStatusCode" in event or "responseErrorReason" in event
        try:
            visit = await self._visit_of(event, tab, answered)
            verdict = await (self._response(event, visit) if answered else self._request(event, tab, visit))
        except DeepthinkError as error:
            if visit is not None:
                visit.error = error
            if self.user_in_control and not answered and not isinstance(error, Denied):
                verdict = _BLOCK
        finally:
            if visit is not None:
                visit.held = False
            await self._decide(event["requestId"], verdict)

    async def _visit_of(self, event: Message, tab: Watched | None, answered: bool) -> Visit | None:
        frame = event.get("frameId", "")
        if event["resourceType"] != "Document" or not (
            tab.target == frame if tab else await self._is_tab(frame)
        ):
            return None
        if not answered:
            self.visits[frame] = Visit(event["request"]["url"])
        visit = self.visits.get(frame)
        return visit if visit is not None and visit.url == event["request"]["url"] else None

    async def _is_tab(self, frame: str) -> bool:
        if frame in self.visits:
            return True
        with suppress(PageError):
            reply = await self._channel.send("Target.getTargetInfo", targetId=frame)
            return bool(reply["targetInfo"]["type"] == "page")
        return False

    async def _response(self, event: Message, visit: Visit | None) -> Verdict:
        is_page = event.get("responseStatusCode") not in (None, 301, 302, 303, 307, 308)
        if event["resourceType"] == "Document" and is_page and self.options.conduct != "read_only":
            await self.privacy.note_page(event["request"]["url"])
        return await self.traffic.answered(event, visit)

    async def _request(self, event: Message, tab: Watched | None, visit: Visit | None) -> Verdict:
        outgoing, nature = Outgoing(event), Nature()
        try:
            if self.options.conduct != "read_only":
                nature = await self.approvals.nature_of(outgoing, tab, by_user=self.user_in_control)
            elif not self.user_in_control:
                self.sending.check_read_only(event["request"])
            await self._check(outgoing, is_vital=visit is not None or nature.sends)
            if visit is not None and self._admit is not None and not self.user_in_control:
                visit.held = True
                await self._admit(outgoing.url)
            if self.options.conduct == "asking":
                nature = await self._ask(outgoing, nature, visit)
        except DeepthinkError as error:
            self.traffic.refused(event, error, sends=nature.sends)
            raise
        except asyncio.CancelledError:
            if nature.sends:
                self.traffic.refused(
                    event, Denied("The action was stopped, so nothing was sent."), sends=True
                )
            raise
        self.approvals.note_passed(outgoing, tab, nature)
        self.traffic.passed(event, sends=nature.sends)
        self.proxy.expect(outgoing.url)
        return CONTINUE

    async def _check(self, outgoing: Outgoing, *, is_vital: bool) -> None:
        """What no approval can allow. The proxy checks addresses too, but cannot say why it refuses."""
        if self._is_remote:
            # The remote browser may find a name that this computer cannot.
            with suppress(Unreachable):
                await self.policy.resolve(outgoing.url)
        elif is_vital:
            self.policy.check(outgoing.url)
        if self.secrets.has_bound:
            if outgoing.is_write:
                secret = await asyncio.to_thread(self._misplaced, outgoing)
            else:
                secret = self._misplaced(outgoing)
            if secret is not None:
                raise AddressRefused(
                    f"{secret} belongs to another site, so it was not sent to {outgoing.origin}."
                )

    def _misplaced(self, outgoing: Outgoing) -> str | None:
        headers = (value for name, value in outgoing.headers.items() if not _BROWSERS_OWN.fullmatch(name))
        return self.secrets.misplaced("\n".join([outgoing.text, *headers]), outgoing.origin)

    async def _ask(self, outgoing: Outgoing, nature: Nature, visit: Visit | None) -> Nature:
        if visit is not None:
            visit.held = True
        if nature.sends and not nature.released:
            await self.approvals.clear_send(outgoing, nature)
        if visit is not None and (nature.sends or self.user_in_control):
            self.privacy.approve(outgoing.origin)
        elif visit is not None:
            fragment = outgoing.event["request"].get("urlFragment", "")
            await self.approvals.clear_visit(outgoing.url + fragment, nature.source)
        return nature._replace(released=nature.sends)
