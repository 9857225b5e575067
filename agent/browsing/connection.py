"""Telling a lost network, or one that wants a sign-in first, from one site being down."""

from collections.abc import Sequence
from contextlib import suppress
from http import HTTPStatus
from typing import Literal

from deepthink.engine.errors import CertificateFailed, ProxyFailed, Unreachable, WebError
from deepthink.engine.web.addresses import Origin
from deepthink.engine.web.fetch import Fetcher, redirect_target
from deepthink.engine.web.transport import Limits

Outage = Literal["lost", "portal"]

_SITES_ASKED = 3
_BRIEFLY = Limits(size=1000, seconds=60)


class Connection:
    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        # A sign-in page may have been read like any other, but that it answers proves nothing.
        self._portals: set[Origin] = set()

    async def outage(self, read: Sequence[str], *, untrusted: bool) -> Outage | None:
        """Why no site answers that answered before, or None if one does.

        `untrusted` says that the browser has refused a certificate. Its store is not the fetcher's, which may
        never have trusted these sites.
        """
        first: dict[Origin, str] = {}
        for url in read:
            if not self._fetcher.folders.serves(url):
                first.setdefault(Origin.of(url), url)
        found: set[Outage] = set()
        for origin in [each for each in first if each not in self._portals][-_SITES_ASKED:]:
            if origin in self._portals:
                continue
            if (outage := await self._ask(origin, first[origin], untrusted)) is None:
                return None
            found.add(outage)
        return "portal" if "portal" in found else "lost" if found else None

    async def _ask(self, origin: Origin, page: str, untrusted: bool) -> Outage | None:
        try:
            return "portal" if await self._is_intercepted(origin, page) else None
        except (Unreachable, ProxyFailed):
            return "lost"
        except WebError as error:
            # Over https, a portal can only answer with a certificate of its own.
            return "portal" if untrusted and isinstance(error, CertificateFailed) else None

    async def _is_intercepted(self, origin: Origin, page: str) -> bool:
        """No redirect is followed, since a portal tends to be on a private address."""
        robots = await self._fetcher.once(f"{origin}/robots.txt", {}, _BRIEFLY)
        if robots.status == HTTPStatus.NETWORK_AUTHENTICATION_REQUIRED:
            return True
        if not (sign_in := _target(robots.url, robots.headers.get("Location"))):
            return False
        # A site may redirect its robots.txt, but not to the same place as a page that it has shown.
        again = await self._fetcher.once(page, {}, _BRIEFLY)
        if _target(page, again.headers.get("Location")) != sign_in:
            return False
        with suppress(WebError):
            self._portals |= {Origin.of(sign_in)} - {origin}
        return True


def place_of(url: str) -> str:
    """Without the query, in which a sign-in page is told where its visitor wanted to go."""
    return url.partition("#")[0].partition("?")[0]


def _target(url: str, location: str | None) -> str:
    return place_of(redirect_target(url, location)) if location else ""
