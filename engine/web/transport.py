"""One request and its answer, and the usual way to make it, with httpx."""

import asyncio
import ssl
import zlib
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import dataclass, field
from http.cookiejar import DefaultCookiePolicy

import httpx

from deepthink.engine.errors import AddressRefused, Unreachable, WebError
from deepthink.engine.web.addresses import Origin
from deepthink.engine.web.connections import client_for, explaining, refuse_proxy_page

CONNECT_SECONDS = 8

_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS


@dataclass(frozen=True)
class Limits:
    """Where only the `whole` body is of use, one that is declared to be too large is not downloaded."""

    size: int
    seconds: float
    whole: bool = False


@dataclass(frozen=True)
class Fetched:
    """`content_type` is the whole header, with any charset."""

    url: str
    status: int
    content_type: str
    body: bytes
    truncated: bool = False
    headers: httpx.Headers = field(default_factory=httpx.Headers, compare=False)

    @classmethod
    def of(cls, url: str, status: int, headers: httpx.Headers, body: bytes, truncated: bool) -> "Fetched":
        return cls(url, status, headers.get("Content-Type", ""), body, truncated, headers)

    def exceeds(self, size: int) -> bool:
        return self.truncated and max(len(self.body), _declared_size(self.headers)) >= size


# It connects to one of the hosts and to nothing else, and follows no redirect.
Transport = Callable[[str, Sequence[str], Mapping[str, str], Limits], Awaitable[Fetched]]


async def plain(
    url: str,
    hosts: Sequence[str],
    headers: Mapping[str, str],
    limits: Limits,
    *,
    method: str = "GET",
    content: bytes | None = None,
) -> Fetched:
    host, due = Origin.of(url).host, asyncio.get_running_loop().time() + limits.seconds
    async with client_for(url) as client:
        try:
            async with asyncio.timeout_at(due):
                with explaining(url):
                    response = await _send(client, url, hosts, headers, method, content)
        except TimeoutError:
            raise too_slow(host) from None
        async with aclosing(response):
            refuse_proxy_page(url, response.status_code)
            if response.has_redirect_location or response.status_code == 304:
                body, truncated = b"", False
            elif limits.whole and _declared_size(response.headers) > limits.size:
                body, truncated = b"", True
            else:
                body, truncated = await _read_body(response, host, limits.size, due)
    return Fetched.of(url, response.status_code, response.headers, body, truncated)


def parsed_address(url: str) -> httpx.URL:
    try:
        address = httpx.URL(url)
        # httpx decodes a host only when it is read, and fails on one that has an emoji.
        _ = address.host
    except (httpx.InvalidURL, ValueError):
        raise AddressRefused(f"“{url[:200]}” is not a valid address; check its spelling.") from None
    return address


def too_slow(host: str) -> Unreachable:
    return Unreachable(f"{host} takes too long to answer; try again later.")


def cannot_unpack(host: str) -> WebError:
    return WebError(f"{host} sent an answer that cannot be unpacked; try again later.")


def _declared_size(headers: httpx.Headers) -> int:
    length = headers.get("Content-Length", "")
    return int(length) if length.isdecimal() and len(length) < 20 else 0


async def _send(
    client: httpx.AsyncClient,
    url: str,
    hosts: Sequence[str],
    headers: Mapping[str, str],
    method: str,
    content: bytes | None,
) -> httpx.Response:
    origin, address = Origin.of(url), parsed_address(url)
    # httpx prepares a redirect's request even when it does not follow it, and fails on some cookies.
    client.cookies.jar.set_policy(DefaultCookiePolicy(allowed_domains=[]))

    async def attempt(host: str) -> httpx.Response:
        request = client.build_request(
            method,
            address.copy_with(host=host, port=origin.port),
            content=content,
            headers={**headers, "Accept-Encoding": "gzip", "Host": str(origin).partition("://")[2]},
            timeout=httpx.Timeout(None, connect=CONNECT_SECONDS),
            extensions={"sni_hostname": origin.host},
        )
        try:
            return await client.send(request, stream=True)
        except UnicodeError:
            raise WebError(f"{origin.host} redirects to an invalid address; try another page.") from None

    failures = []
    for host in hosts:
        try:
            return await attempt(host)
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            failures.append(error)
    # A bad certificate at one address says more than silence at another.
    raise max(failures, key=lambda error: "certificate" in str(error).lower())


async def _read_body(response: httpx.Response, host: str, limit: int, due: float) -> tuple[bytes, bool]:
    """The body, and whether it was cut. Unpacking is done here, since httpx does it without a bound."""
    packing = response.headers.get("Content-Encoding", "").strip().lower()
    if packing in ("br", "zstd", "compress"):
        raise cannot_unpack(host)
    unpacker = zlib.decompressobj(_GZIP_OR_ZLIB) if packing in ("gzip", "x-gzip", "deflate") else None
    body, complete = bytearray(), False
    try:
        with suppress(TimeoutError, httpx.TransportError, ssl.SSLError):
            async with _raw_chunks(response) as chunks, asyncio.timeout_at(due):
                complete = await _fill(body, chunks, unpacker, limit)
    except zlib.error:
        raise cannot_unpack(host) from None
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
