"""Holds the requests of every tab, frame and worker until they are judged.

The proxy cannot see into https. This can, and it knows which requests load a tab's own document.
"""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from deepthink.browser.channel import Channel, Message
from deepthink.browser.conceal import Concealer
from deepthink.browser.guard.files import PdfReader
from deepthink.browser.guard.proxy import VENDOR_DOMAINS, Proxy
from deepthink.browser.guard.sending import ReadOnly
from deepthink.browser.guard.traffic import CONTINUE, Traffic, Verdict, Visit
from deepthink.browser.options import BrowserOptions
from deepthink.browser.outcome import PageError
from deepthink.browser.tasks import Tasks
from deepthink.engine.errors import DeepthinkError
from deepthink.engine.web.addresses import AddressPolicy

Admit = Callable[[str], Awaitable[None]]

# Images, styles, scripts and fonts are always fetched by GET, and holding them would slow every page.
_MAY_SEND = ("Document", "XHR", "Fetch", "Ping", "CSPViolationReport", "Other")
_PATTERNS = [
    *({"resourceType": kind} for kind in _MAY_SEND),
    *({"resourceType": kind, "requestStage": "Response"} for kind in ("Document", "XHR", "Fetch")),
    *({"urlPattern": f"*{domain}/*"} for domain in VENDOR_DOMAINS),
]


class Gate:
    def __init__(
        self,
        channel: Channel,
        proxy: Proxy,
        policy: AddressPolicy,
        options: BrowserOptions,
        read_pdf: PdfReader,
        admit: Admit | None,
    ) -> None:
        self.proxy = proxy
        self.policy = policy
        self.options = options
        self.sending = ReadOnly()
        self.secrets = Concealer()
        self.user_in_control = False
        # The latest visit of each tab, by target id.
        self.visits: dict[str, Visit] = {}
        # How many requests wait for the user's answer.
        self.holding = 0
        self._channel = channel
        self._admit = admit
        self._tasks = Tasks()
        self.traffic = Traffic(channel, self._tasks, options, read_pdf)

    async def start(self) -> None:
        self._channel.on("Fetch.requestPaused", lambda event: self._tasks.start(self._judge(event)))
        self._channel.on("Fetch.authRequired", lambda event: self._tasks.start(self._authenticate(event)))
        await self._channel.send("Fetch.enable", patterns=_PATTERNS, handleAuthRequests=True)

    @contextmanager
    def acting(self, target: str, typed: Sequence[str] = ()) -> Iterator[None]:
        yield

    async def watch(self, page: object) -> None:
        """Call this for each page that becomes a tab."""

    async def decided(self) -> None:
        """Wait until no request waits for the user."""

    def drop_held(self) -> None:
        self._tasks.cancel()

    async def close(self) -> None:
        await self._tasks.close()

    async def _authenticate(self, event: Message) -> None:
        response = {"response": "CancelAuth"}
        if event["authChallenge"].get("source") == "Proxy":
            credentials = {"username": self.proxy.username, "password": self.proxy.password}
            response = {"response": "ProvideCredentials", **credentials}
        await self._channel.send(
            "Fetch.continueWithAuth", requestId=event["requestId"], authChallengeResponse=response
        )

    async def _judge(self, event: Message) -> None:
        # "Aborted" leaves the tab on its page. A person gets an error page instead, to see that it failed.
        verdict: Verdict = ("Fetch.failRequest", {"errorReason": "Aborted"})
        answered = "responseStatusCode" in event or "responseErrorReason" in event
        visit = None
        try:
            visit = await self._visit_of(event, answered)
            verdict = await (self.traffic.answered if answered else self._request)(event, visit)
        except DeepthinkError as error:
            if visit is not None:
                visit.error = error
            if self.user_in_control and not answered:
                verdict = ("Fetch.failRequest", {"errorReason": "BlockedByClient"})
        finally:
            if visit is not None:
                visit.held = False
            await self._channel.send(verdict[0], requestId=event["requestId"], **verdict[1])

    async def _visit_of(self, event: Message, answered: bool) -> Visit | None:
        frame = event.get("frameId", "")
        if event["resourceType"] != "Document" or not await self._is_tab(frame):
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

    async def _request(self, event: Message, visit: Visit | None) -> Verdict:
        url = event["request"]["url"]
        if not self.user_in_control:
            if self.options.conduct == "read_only":
                self.sending.check(event["request"])
        if visit is not None:
            self.policy.check(url)
            if self._admit is not None and not self.user_in_control:
                visit.held = True
                await self._admit(url)
        self.traffic.passed(event, sends=False)
        self.proxy.expect(url)
        return CONTINUE
