"""Where one run may go: its start, its address policy, and whether the network is there."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from deepthink.agent.browsing.connection import Connection, Outage
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import AddressRefused, InputError, Unreachable
from deepthink.engine.files import expanded
from deepthink.engine.web.addresses import Origin, is_public, look_up, usual_scheme
from deepthink.engine.web.fetch import Fetcher
from deepthink.engine.web.folders import Folders
from deepthink.engine.web.manners import Manners

_HOST = re.compile(r"(localhost|[\w-]+(\.[\w-]+)+|\[[\da-f:]+\])(:\d+)?([/?#].*)?", re.IGNORECASE)
# Without a scheme, "report.zip" and "notes.md" would pass for sites.
_USUAL_ENDING = re.compile(
    r"\.(com|org|net|edu|gov|io|co|dev|app|info|shop|eu|uk|us|ca|au|nz|de|at|ch|es|mx|fr|it|nl|be|se|jp|br|in)$"
)
_FILE_NAME = re.compile(r"[^/]*\.(html?|md|pdf|txt)", re.IGNORECASE)


class Territory:
    def __init__(self, engine: Deepthink, allow: Sequence[str], *, confines: bool = True) -> None:
        """One that `confines` keeps to named origins after private reading. A task asks instead."""
        self._confines = confines
        self.policy = engine.address_policy(map(with_scheme, allow))
        self.search = engine.search
        self.folders = Folders()
        self._fetcher = Fetcher(self.policy, self.folders)
        self._connection = Connection(self._fetcher)
        self._delay = engine.settings.web.delay
        self.manners = Manners(self._fetcher, self.policy, delay=self._delay)

    async def enter(self, start: str) -> str:
        """Admit what the user named, an address or a folder, and give the address to open."""
        path = await asyncio.to_thread(_as_path, start)
        if not path and re.match(r"\w+://[^/?#]*@", start):
            raise InputError("The address holds a name or password, which would be stored; remove it.")
        try:
            url = await asyncio.to_thread(self.folders.mount, path) if path else with_scheme(start)
            self.policy.name(url)
            self.policy.check(url)
        except AddressRefused as error:
            raise InputError(str(error)) from None
        await self.note_reading(url)
        return url

    async def note_reading(self, url: str) -> None:
        """A folder or a private address is private reading, after which the run keeps to named origins."""
        origin = Origin.of(url)
        if self._confines and not self.policy.confined and self.policy.is_named(origin):
            self.policy.confined = self.folders.serves(url) or await _is_private(origin)

    def enter_manual(self) -> str:
        url = self.folders.mount_manual()
        self.policy.name(url)
        self.policy.confined = True
        return url

    def admits(self, url: str) -> bool:
        try:
            self.policy.check(url)
        except AddressRefused:
            return False
        return True

    async def admit(self, url: str) -> None:
        await self.manners.admit(url)

    def forget_robots(self) -> None:
        """What a captive portal answered in place of a robots.txt is not that site's word."""
        self.manners = Manners(self._fetcher, self.policy, delay=self._delay)

    async def outage(self, read: Sequence[str], *, untrusted: bool = False) -> Outage | None:
        """Why nothing answers that answered before. None where only a site is down."""
        outage = await self._connection.outage(read, untrusted=untrusted)
        return outage if outage and (self.policy.confined or not await self.search.reachable()) else None


def is_address(text: str) -> bool:
    return bool(re.fullmatch(r"https?://\S+", text, re.IGNORECASE))


def addresses_in(text: str) -> list[str]:
    """The web addresses and bare domains in what the user wrote, but no e-mail address or file name."""
    words = map(_unwrapped, text.split())
    return list(dict.fromkeys(with_scheme(word) for word in words if is_address(word) or _is_domain(word)))


def _unwrapped(word: str) -> str:
    """Without the marks around it. The last bracket of "/wiki/Mercury_(planet)" is a part of the address."""
    word = word.lstrip("([<\"'“„«")
    bare = word.rstrip(".,;:!?)]>\"'”“»")
    while "/" in bare and bare.count("(") > bare.count(")") and (end := word.find(")", len(bare))) >= 0:
        bare = word[: end + 1]
    return bare


def _is_domain(word: str) -> bool:
    match = _HOST.fullmatch(word)
    if match and match[1].lower() == "localhost":
        return bool(match[3])
    return bool(match and (match[1].lower().startswith("www.") or _USUAL_ENDING.search(match[1])))


def from_anywhere(start: str) -> str:
    """A relative path would lead elsewhere if the run were resumed from another folder."""
    path = None if start.lower().startswith("file:") else _as_path(start)
    return str(expanded(path).absolute()) if path else start


def _as_path(start: str) -> Path | None:
    if start.lower().startswith("file:"):
        return Path(url2pathname(urlsplit(start).path))
    if re.match(r"[a-z][\w+.-]+:(?!\d)", start, re.IGNORECASE):
        return None
    with suppress(OSError, RuntimeError, ValueError):
        if expanded(start).exists():
            return Path(start)
    return None if _HOST.fullmatch(start) and not _FILE_NAME.fullmatch(start) else Path(start)


def with_scheme(address: str) -> str:
    if (match := _HOST.fullmatch(address)) and not _FILE_NAME.fullmatch(address):
        return f"{usual_scheme(match[1].strip('[]'))}://{address}"
    return address


async def _is_private(origin: Origin) -> bool:
    try:
        return not all(map(is_public, await look_up(origin)))
    except Unreachable:
        return False
