"""Whether a run has seen private pages, and where it may go unasked once it has."""

import asyncio
from contextlib import suppress

from deepthink.browser.channel import Channel
from deepthink.engine.errors import Unreachable
from deepthink.engine.web import addresses
from deepthink.engine.web.addresses import AddressPolicy, Origin, is_public, is_within
from deepthink.engine.web.folders import Folders

_LOOKUP_SECONDS = 2.0


class Privacy:
    """Code cannot tell a sign-in's cookie from any other, so all that a site stored earlier counts as one."""

    def __init__(self, policy: AddressPolicy, folders: Folders | None) -> None:
        self.private = False
        self._policy = policy
        self._folders = folders
        self._signed_in: set[str] = set()
        self._approved: set[Origin] = set()
        self._located: set[Origin] = set()
        self._storage_seen: set[str] = set()
        self._lasts = False

    async def note_stored(self, channel: Channel) -> None:
        """Call this before any page loads, for a browser that was used before."""
        self._lasts = True
        cookies = (await channel.send("Storage.getCookies", 30))["cookies"]
        self._signed_in.update(cookie["domain"].lstrip(".").removeprefix("www.") for cookie in cookies)

    def note_storage(self, origin: str, site: str, *, stored: bool) -> None:
        """Only what the first page of an origin finds is from before this run."""
        if self._lasts and stored and origin not in self._storage_seen:
            self.note_sign_in(site)
        self._storage_seen.add(origin)

    def note_sign_in(self, site: str) -> None:
        """A page of `site` is shown, and the user may be signed in there."""
        if site:
            self._signed_in.add(site)
            self.private = True

    async def note_page(self, url: str) -> None:
        origin = Origin.of(url)
        if not self.private and (self.is_signed_in(origin) or await self._is_local(origin)):
            self.private = True

    def is_signed_in(self, origin: Origin) -> bool:
        return is_within(origin.host, self._signed_in)

    def approve(self, origin: Origin) -> None:
        self._approved.add(origin)

    def is_new(self, origin: Origin) -> bool:
        """Whether going to `origin` needs the user's consent."""
        known = (self._policy.is_named(each) or each in self._approved for each in _other_names(origin))
        return self.private and not any(known)

    async def _is_local(self, origin: Origin) -> bool:
        # The policy admits no local address that was not named.
        if not self._policy.is_named(origin) or origin in self._located:
            return False
        if self._folders is not None and self._folders.serves(f"{origin}/"):
            return True
        with suppress(Unreachable, TimeoutError):
            if not all(map(is_public, await asyncio.wait_for(addresses.look_up(origin), _LOOKUP_SECONDS))):
                return True
        self._located.add(origin)
        return False


def _other_names(origin: Origin) -> list[Origin]:
    """What a user who means `origin` may have written: with or without “www.”, and http for https."""
    bare = origin.host.removeprefix("www.")
    names = [origin._replace(host=host) for host in (bare, f"www.{bare}")]
    if (origin.scheme, origin.port) == ("https", 443):
        names += [Origin("http", name.host, 80) for name in names]
    return names
