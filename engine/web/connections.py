"""Getting out of this computer: the system's proxy and certificates, and failures told apart."""

import ssl
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from urllib.parse import urlsplit

import httpx
import truststore

from deepthink.engine.errors import CertificateFailed, ProxyFailed, Unreachable, WebError
from deepthink.engine.web.addresses import Origin, is_loopback

USER_AGENT = "Deepthink/0.1 (a personal reading agent)"
FIRST_BACK_OFF = 2.0

_LONGEST_WISH = 24 * 3600.0


def proxy_for(url: str) -> str | None:
    """The system's proxy for an address, or None where it is reached directly."""
    origin = Origin.of(url)
    proxies = urllib.request.getproxies()
    proxy = proxies.get(origin.scheme) or proxies.get("all")
    if not proxy or is_loopback(origin.host) or urllib.request.proxy_bypass(f"{origin.host}:{origin.port}"):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


@cache
def trusted_certificates() -> ssl.SSLContext:
    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def client_for(url: str, *, timeout: float = 20) -> httpx.AsyncClient:
    """A client for a service that the user chose, such as a model hub. Pages go through the fetcher."""
    try:
        return httpx.AsyncClient(
            proxy=proxy_for(url),
            verify=trusted_certificates(),
            trust_env=False,
            timeout=timeout,
            headers={"User-Agent": USER_AGENT},
        )
    except (ValueError, ImportError, httpx.InvalidURL):
        raise ProxyFailed("The system's proxy is not an http(s) address; correct HTTPS_PROXY.") from None


@contextmanager
def explaining(url: str) -> Iterator[None]:
    """Turn httpx's errors about `url` into a proxy, certificate or connection failure."""
    host = urlsplit(url).hostname
    try:
        yield
    except httpx.TransportError as error:
        if _caused_by(error, ssl.SSLCertVerificationError):
            raise untrusted(host) from error
        cannot_connect = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
        if isinstance(error, httpx.ProxyError) or (cannot_connect and proxy_for(url)):
            raise proxy_failed(host) from error
        raise silent(host) from error
    except (httpx.HTTPError, httpx.InvalidURL, ssl.SSLError) as error:
        # httpx lets a TLS alert through if it comes after the handshake.
        raise WebError(f"{host} sent an answer that cannot be read; try again later.") from error


def refuse_proxy_page(url: str, status: int) -> None:
    """For plain http, a proxy reports its own failure as if it were the site's answer."""
    if status in (407, 502, 504) and Origin.of(url).scheme == "http" and proxy_for(url):
        raise proxy_failed(urlsplit(url).hostname)


async def probe(url: str, *, timeout: float = 5) -> None:
    """Return if the server of `url` answers at all. Raises ProxyFailed, CertificateFailed or Unreachable."""
    async with client_for(url, timeout=timeout) as client:
        with explaining(url):
            refuse_proxy_page(url, (await client.head(url)).status_code)


def seconds_to_wait(status: int, headers: httpx.Headers, attempt: int) -> float | None:
    """How long a busy server wants to be left alone, or None for any other answer. `attempt` starts at 0."""
    if status not in (429, 503):
        return None
    if (wish := retry_after(headers)) is not None:
        return wish
    return FIRST_BACK_OFF * 2.0**attempt if status == 429 else None


def retry_after(headers: httpx.Headers) -> float | None:
    """In seconds. The header holds a number or a date."""
    wish = headers.get("Retry-After", "").strip()
    if wish.replace(".", "", 1).isdecimal():
        return min(float(wish), _LONGEST_WISH)
    with suppress(ValueError, OverflowError):
        if moment := parsedate_tz(wish):
            return min(max(0, mktime_tz(moment) - time.time()), _LONGEST_WISH)
    return None


def untrusted(host: str | None) -> CertificateFailed:
    return CertificateFailed(
        f"The certificate of {host} is not trusted; if your network inspects traffic, "
        "add its certificate to the system's store."
    )


def silent(host: str | None) -> Unreachable:
    return Unreachable(f"{host} does not answer; check the address and your connection.")


def proxy_failed(host: str | None) -> ProxyFailed:
    return ProxyFailed(f"The proxy did not connect to {host}; check the system's proxy settings.")


def _caused_by(error: BaseException | None, kind: type[BaseException]) -> bool:
    while error is not None and not isinstance(error, kind):
        error = error.__cause__ or error.__context__
    return error is not None
