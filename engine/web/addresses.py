"""The one policy on where a run may connect, for the browser and the fetcher alike."""

import asyncio
import ipaddress
import socket
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlsplit

from deepthink.engine.errors import AddressRefused, InputError, Unreachable

_PORTS = {"http": 80, "https": 443}
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


class Origin(NamedTuple):
    scheme: str
    host: str
    port: int

    @classmethod
    def of(cls, url: str) -> "Origin":
        try:
            parts = urlsplit(url)
            host = _in_ascii((parts.hostname or "").rstrip("."))
            port = parts.port
        except ValueError:
            raise AddressRefused(f"“{url}” is not a valid address; check its spelling.") from None
        if parts.scheme not in _PORTS or not host:
            raise AddressRefused(f"“{url}” is not a web address; use one that starts with http or https.")
        return cls(parts.scheme, host, port or _PORTS[parts.scheme])

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}" + ("" if self.port == _PORTS[self.scheme] else f":{self.port}")


def is_public(address: str) -> bool:
    """Whether an IP address is on the internet, rather than on this computer or its network."""
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or translated or ip
    return ip.is_global and not ip.is_multicast


def usual_scheme(host: str) -> str:
    """Servers on this computer hardly ever have a certificate."""
    return "http" if is_loopback(host) else "https"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return is_within(host, ["localhost"])


def is_within(host: str, domains: Iterable[str]) -> bool:
    return any(host == domain or host.endswith(f".{domain}") for domain in domains)


class AddressPolicy:
    """Public http(s) addresses, and the origins that the user named.

    `allow` and `block` are domains, with their subdomains; an empty `allow` means all. A policy that is
    `confined`, as it is once its run has read private things, admits named origins only.
    """

    def __init__(
        self, named: Iterable[str] = (), *, allow: Iterable[str] = (), block: Iterable[str] = ()
    ) -> None:
        self._named = {Origin.of(url) for url in named}
        self._allow = [as_domain(entry) for entry in allow if entry.strip()]
        self._block = [as_domain(entry) for entry in block if entry.strip()]
        self.confined = False

    def name(self, url: str) -> None:
        """Admit the origin of an address that the user gave. Never call this with a page's or model's."""
        self._named.add(Origin.of(url))

    def is_named(self, origin: Origin) -> bool:
        return origin in self._named

    def check(self, url: str) -> Origin:
        """Refuse what can be refused without looking the name up."""
        origin = Origin.of(url)
        if is_within(origin.host, self._block):
            raise AddressRefused(f"{origin.host} is on your block list; remove it there to visit it.")
        if origin in self._named:
            return origin
        if _is_plainly_local(origin.host):
            raise _local(origin)
        if self.confined:
            raise AddressRefused(
                f"This run has read private pages, so it stays off {origin}; allow that origin to go there."
            )
        if self._allow and not is_within(origin.host, self._allow):
            raise AddressRefused(f"{origin.host} is not on your allow list; add it there to visit it.")
        return origin

    async def resolve(self, url: str) -> list[str]:
        """The checked IP addresses for `url`. Connect to these, since a second lookup may give others."""
        origin = self.check(url)
        addresses = await look_up(origin)
        if origin not in self._named and not all(map(is_public, addresses)):
            raise _local(origin)
        return addresses


async def look_up(origin: Origin) -> list[str]:
    try:
        found = await asyncio.to_thread(socket.getaddrinfo, origin.host, origin.port, type=socket.SOCK_STREAM)
    except OSError:
        raise Unreachable(f"{origin.host} cannot be found; check the address and your connection.") from None
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


def as_domain(entry: str) -> str:
    """A list entry as a host, since people also write addresses, wildcards and accents there."""
    name = entry.strip().rpartition("://")[2].lstrip("*.")
    try:
        return Origin.of(f"http://{name}").host
    except AddressRefused:
        raise InputError(f"“{entry}” in an allow or block list is not a domain; correct it.") from None


def _in_ascii(host: str) -> str:
    """Python's codec knows only IDNA 2003, by which straße.de would be strasse.de, another owner's site."""
    if "ß" in host or "ς" in host:
        import httpx

        with suppress(httpx.InvalidURL):
            host = httpx.URL(scheme="http", host=host).raw_host.decode()
    return host.encode("idna").decode()


def _is_plainly_local(host: str) -> bool:
    try:
        return not is_public(host)
    except ValueError:
        return is_within(host, ["localhost"])


def _local(origin: Origin) -> AddressRefused:
    return AddressRefused(f"{origin} is a local or private address; allow that origin to visit it.")
