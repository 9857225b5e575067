"""Fetching a page or a file under the address policy, within limits of size and time."""

import asyncio
import zlib
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import dataclass
from urllib.parse import urljoin

import httpx

from deepthink.engine.errors import AddressRefused, Unreachable, WebError
from deepthink.engine.web.addresses import AddressPolicy, Origin
from deepthink.engine.web.connections import client_for, explaining, proxy_for, refuse_proxy_page
from deepthink.engine.web.folders import Folders

_MOST_REDIRECTS = 10
_CONNECT_SECONDS = 8
_HEADERS = {"Accept": "text/html,application/pdf,*/*;q=0.8", "Accept-Encoding": "gzip"}
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS


@dataclass(frozen=True)
class Fetched:
    """`url` is where the redirects ended. `content_type` is the whole header, with any charset."""

    url: str
    status: int
    content_type: str
    body: bytes
    truncated: bool = False


class Fetcher:
    def __init__(self, policy: AddressPolicy, folders: Folders | None = None) -> None:
        self._policy = policy
        self.folders = folders or Folders()

    async def get(self, url: str, *, limit: int = 30_000_000, deadline: float = 60) -> Fetched:
        """The server's answer, whatever its status. A body that outlasts a limit comes back `truncated`."""
        # Only here and not after a redirect, so that no site can lead into a folder.
        if self.folders.serves(url):
            return await self._get_local(url, limit)
        due = asyncio.get_running_loop().time() + deadline
        for _ in range(_MOST_REDIRECTS + 1):
            async with self._opened(url, due) as response:
                if not response.has_redirect_location:
                    body, truncated = await _read_body(response, url, limit, due)
                    content_type = response.headers.get("Content-Type", "")
                    return Fetched(url, response.status_code, content_type, body, truncated)
                url = _redirect_target(url, response.headers["Location"])
        raise WebError(f"{Origin.of(url).host} redirects without end; try the address in a browser.")

    async def _get_local(self, url: str, limit: int) -> Fetched:
        status, headers, body = await self.folders.respond(url)
        if "Location" in headers:
            return await self._get_local(headers["Location"], limit)
        return Fetched(url, status, headers["Content-Type"], body[:limit], len(body) > limit)

    @asynccontextmanager
    async def _opened(self, url: str, due: float) -> AsyncIterator[httpx.Response]:
        origin = self._policy.check(url)
        async with client_for(url) as client:
            try:
                async with asyncio.timeout_at(due):
                    with explaining(url):
                        response = await _send(client, url, await self._hosts_for(url, origin))
            except TimeoutError:
                raise Unreachable(f"{origin.host} takes too long to answer; try again later.") from None
            async with aclosing(response):
                refuse_proxy_page(url, response)
                yield response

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


async def _send(client: httpx.AsyncClient, url: str, hosts: list[str]) -> httpx.Response:
    origin = Origin.of(url)
    try:
        address = httpx.URL(url)
    except (httpx.InvalidURL, ValueError):
        raise AddressRefused(f"“{url[:200]}” is not a valid address; check its spelling.") from None

    async def attempt(host: str) -> httpx.Response:
        request = client.build_request(
            "GET",
            address.copy_with(host=host, port=origin.port),
            headers={**_HEADERS, "Host": str(origin).partition("://")[2]},
            timeout=httpx.Timeout(None, connect=_CONNECT_SECONDS),
            extensions={"sni_hostname": origin.host},
        )
        return await client.send(request, stream=True)

    failures = []
    for host in hosts:
        try:
            return await attempt(host)
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            failures.append(error)
    # A bad certificate at one address says more than silence at another.
    raise max(failures, key=lambda error: "certificate" in str(error).lower())


def _redirect_target(url: str, location: str) -> str:
    try:
        return urljoin(url, location)
    except ValueError:
        raise WebError(f"{Origin.of(url).host} redirects to an invalid address; try another page.") from None


async def _read_body(response: httpx.Response, url: str, limit: int, due: float) -> tuple[bytes, bool]:
    """The body, and whether it was cut. Unpacking is done here, since httpx does it without a bound."""
    host = Origin.of(url).host
    packing = response.headers.get("Content-Encoding", "").strip().lower()
    unreadable = WebError(f"{host} sent an answer that cannot be unpacked; try again later.")
    if packing in ("br", "zstd", "compress"):
        raise unreadable
    unpacker = zlib.decompressobj(_GZIP_OR_ZLIB) if packing in ("gzip", "x-gzip", "deflate") else None
    body, complete = bytearray(), False
    try:
        with suppress(TimeoutError, httpx.TransportError):
            async with _raw_chunks(response) as chunks, asyncio.timeout_at(due):
                complete = await _fill(body, chunks, unpacker, limit)
    except zlib.error:
        raise unreadable from None
    if not body and not complete:
        raise Unreachable(f"{host} stopped answering; try again later.")
    return bytes(memoryview(body)[:limit]), not complete


@asynccontextmanager
async def _raw_chunks(response: httpx.Response) -> AsyncIterator[AsyncIterator[bytes]]:
    """httpx leaves its inner generators open when reading stops early, and qasync cannot finalise them.

    Reading on after the connection is closed makes them all end.
    """
    chunks = response.aiter_raw()
    try:
        yield chunks
    finally:
        await response.aclose()
        with suppress(httpx.TransportError, httpx.StreamError):
            async for _ in chunks:
                pass


async def _fill(
    body: bytearray, chunks: AsyncIterator[bytes], unpacker: "zlib._Decompress | None", limit: int
) -> bool:
    async for chunk in chunks:
        room = limit + 1 - len(body)
        body += await asyncio.to_thread(unpacker.decompress, chunk, room) if unpacker else chunk
        if len(body) > limit:
            return False
        if unpacker and unpacker.eof:
            return True
    return unpacker is None or not body
