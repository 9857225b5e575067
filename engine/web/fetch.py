"""Fetching a page or a file under the address policy, within limits of size and time."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from urllib.parse import urljoin

import httpx

from deepthink.engine.errors import AddressRefused, Unreachable, WebError
from deepthink.engine.web.addresses import AddressPolicy, Origin
from deepthink.engine.web.connections import proxy_for
from deepthink.engine.web.folders import Folders
from deepthink.engine.web.transport import Fetched, Limits, Transport, parsed_address, plain, too_slow

__all__ = ["Fetched", "Fetcher", "followed", "redirect_target"]

_MOST_REDIRECTS = 10
_REDIRECTS = (301, 302, 303, 307, 308)
_ACCEPT = {"Accept": "text/html,application/pdf,*/*;q=0.8"}


class Fetcher:
    def __init__(
        self, policy: AddressPolicy, folders: Folders | None = None, transport: Transport = plain
    ) -> None:
        self._policy = policy
        self.folders = folders or Folders()
        self._transport = transport

    async def get(self, url: str, *, limit: int = 30_000_000, deadline: float = 60) -> Fetched:
        """The answer after any redirects, whatever its status. A body past a limit comes back `truncated`."""
        # Only here and not after a redirect, so that no site can lead into a folder.
        if self.folders.serves(url):
            return await self._get_local(url, limit)
        now = asyncio.get_running_loop().time
        due = now() + deadline
        return await followed(url, lambda hop, cookies: self.once(hop, cookies, Limits(limit, due - now())))

    async def once(self, url: str, headers: Mapping[str, str], limits: Limits) -> Fetched:
        """One request. A redirect is returned, not followed."""
        origin = self._policy.check(url)
        try:
            async with asyncio.timeout(limits.seconds):
                hosts = await self._hosts_for(url, origin)
        except TimeoutError:
            raise too_slow(origin.host) from None
        return await self._transport(url, hosts, {**_ACCEPT, **headers}, limits)

    async def _get_local(self, url: str, limit: int) -> Fetched:
        status, headers, body = await self.folders.respond(url)
        if "Location" in headers:
            return await self._get_local(headers["Location"], limit)
        return Fetched(url, status, headers["Content-Type"], body[:limit], len(body) > limit)

    async def _hosts_for(self, url: str, origin: Origin) -> list[str]:
        """What to connect to: the checked addresses, or the name if a proxy makes the connection."""
        if not proxy_for(url):
            addresses = await self._policy.resolve(url)
            # First and last are of different families, where one may be out of order.
            return list(dict.fromkeys([addresses[0], addresses[-1], *addresses]))
        try:
            await self._policy.resolve(url)
        except Unreachable:
            # Behind a proxy there may be no DNS. A name without a dot can only be the proxy's neighbour.
            if "." not in origin.host and not self._policy.is_named(origin):
                raise AddressRefused(
                    f"{origin} is a private address; allow that origin to visit it."
                ) from None
        return [origin.host]


async def followed(url: str, ask: Callable[[str, Mapping[str, str]], Awaitable[Fetched]]) -> Fetched:
    """`ask` for each hop in turn. Cookies last for this one chain, since publishers' redirects need them."""
    cookies = httpx.Cookies()
    for _ in range(_MOST_REDIRECTS + 1):
        Origin.of(url)
        request = httpx.Request("GET", parsed_address(url), cookies=cookies)
        cookie = request.headers.get("Cookie", "")
        fetched = await ask(url, {"Cookie": cookie} if cookie else {})
        if fetched.status not in _REDIRECTS or "Location" not in fetched.headers:
            return fetched
        # httpx cannot send a cookie that is not ASCII.
        headers = [(name, value) for name, value in fetched.headers.raw if value.isascii()]
        cookies.extract_cookies(httpx.Response(fetched.status, headers=headers, request=request))
        url = redirect_target(url, fetched.headers["Location"])
    raise WebError(f"{Origin.of(url).host} redirects without end; try the address in a browser.")


def redirect_target(url: str, location: str) -> str:
    try:
        return urljoin(url, location)
    except ValueError:
        raise WebError(f"{Origin.of(url).host} redirects to an invalid address; try another page.") from None
