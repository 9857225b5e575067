"""The guard's way out: to the address that the policy checked, or through the system's proxy."""

import asyncio
import base64
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from deepthink.browser.guard.heads import Head
from deepthink.engine.errors import ProxyFailed, Unreachable
from deepthink.engine.web.addresses import AddressPolicy, Origin
from deepthink.engine.web.connections import proxy_for, trusted_certificates

BROKEN = (OSError, asyncio.IncompleteReadError, asyncio.LimitOverrunError)

_CONNECT_SECONDS = 12
_SECONDS_WITH_OTHERS_LEFT = 3
_LOOKUP_SECONDS_BEHIND_PROXY = 2


class Upstream(NamedTuple):
    """`proxy_headers` is None where the other end is the server itself."""

    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    proxy_headers: list[tuple[str, str]] | None = None


async def connect(origin: Origin, policy: AddressPolicy, *, tunnel: bool) -> Upstream:
    proxy = await asyncio.to_thread(proxy_for, str(origin))
    if proxy is None:
        return await _directly(origin, await policy.resolve(str(origin)))
    # Often only the proxy can look names up. Where this computer can too, a private answer still refuses.
    with suppress(Unreachable, TimeoutError):
        await asyncio.wait_for(policy.resolve(str(origin)), _LOOKUP_SECONDS_BEHIND_PROXY)
    try:
        async with asyncio.timeout(_CONNECT_SECONDS):
            upstream = await _to_proxy(proxy)
            return await _tunnel(upstream, origin) if tunnel else upstream
    except (*BROKEN, ValueError):
        raise proxy_failed(origin) from None


def proxy_failed(origin: Origin) -> ProxyFailed:
    return ProxyFailed(f"The proxy did not connect to {origin.host}; check the system's proxy settings.")


async def _directly(origin: Origin, addresses: list[str]) -> Upstream:
    # IPv4 first, since a network with broken IPv6 drops packets without a word.
    ordered = sorted(addresses, key=lambda address: ":" in address)
    # The last is kept, since a network may also have nothing but IPv6.
    del ordered[2:-1]
    for address in ordered:
        with suppress(OSError):
            last = address == ordered[-1]
            async with asyncio.timeout(_CONNECT_SECONDS if last else _SECONDS_WITH_OTHERS_LEFT):
                return Upstream(*await asyncio.open_connection(address, origin.port))
    raise Unreachable(f"{origin.host} does not answer; check the address and your connection.")


async def _to_proxy(proxy: str) -> Upstream:
    parts = urlsplit(proxy)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ProxyFailed("The system's proxy is not an http(s) address; correct HTTPS_PROXY.")
    headers = []
    if parts.username:
        credentials = f"{unquote(parts.username)}:{unquote(parts.password or '')}"
        headers.append(("Proxy-Authorization", f"Basic {base64.b64encode(credentials.encode()).decode()}"))
    tls = await asyncio.to_thread(trusted_certificates) if parts.scheme == "https" else None
    reader, writer = await asyncio.open_connection(
        parts.hostname, parts.port or (443 if tls else 80), ssl=tls
    )
    return Upstream(reader, writer, headers)


async def _tunnel(proxy: Upstream, origin: Origin) -> Upstream:
    target = f"[{origin.host}]:{origin.port}" if ":" in origin.host else f"{origin.host}:{origin.port}"
    request = Head("CONNECT", target, "HTTP/1.1", [("Host", target), *(proxy.proxy_headers or [])])
    try:
        proxy.writer.write(request.encode())
        if not (await Head.read(proxy.reader)).second.startswith("2"):
            raise proxy_failed(origin)
    except BaseException:
        proxy.writer.transport.abort()
        raise
    return Upstream(proxy.reader, proxy.writer)
