"""A transport whose TLS and HTTP/2 handshakes are Chrome's, through the curl_cffi library."""

import importlib.util
import ssl
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import httpx

from deepthink.engine.errors import SettingError, WebError, WorkerError
from deepthink.engine.web import connections
from deepthink.engine.web.addresses import Origin
from deepthink.engine.web.transport import (
    CONNECT_SECONDS,
    Fetched,
    Limits,
    cannot_unpack,
    parsed_address,
    too_slow,
)
from deepthink.engine.workers.worker import Worker

_START_SECONDS = 30


@dataclass(frozen=True)
class _Request:
    url: str
    hosts: Sequence[str]
    headers: Mapping[str, str]
    limits: Limits
    proxy: str | None
    certificates: str | None


@dataclass
class _Answer:
    """Filled in by curl's callbacks."""

    limit: int
    status: int = 0
    headers: list[tuple[bytes, bytes]] = field(default_factory=list)
    body: bytearray = field(default_factory=bytearray)

    def add_header(self, line: bytes) -> int:
        name, colon, value = line.partition(b":")
        if line.startswith(b"HTTP/"):
            self.status, self.headers = int(line.split()[1][:3]), []
        elif colon:
            self.headers.append((name.strip(), value.strip()))
        return len(line)

    def add_body(self, chunk: bytes) -> int:
        from curl_cffi.curl import CURL_WRITEFUNC_ERROR

        self.body += chunk
        return len(chunk) if len(self.body) <= self.limit else CURL_WRITEFUNC_ERROR


class ChromeTransport:
    """curl blocks, so it runs in a worker of its own."""

    def __init__(self) -> None:
        if importlib.util.find_spec("curl_cffi") is None:
            raise SettingError(
                "The setting web.transport is “chrome”, which needs the extra chrome-tls; "
                "`deepthink doctor` says how to install it, or set it to “plain”."
            )
        self._worker = Worker("fetcher")

    async def __call__(
        self, url: str, hosts: Sequence[str], headers: Mapping[str, str], limits: Limits
    ) -> Fetched:
        certificates = ssl.get_default_verify_paths().cafile
        request = _Request(url, hosts, headers, limits, connections.proxy_for(url), certificates)
        try:
            fetched = await self._worker.call(
                partial(_fetch, request), deadline=limits.seconds + _START_SECONDS
            )
        except WorkerError as error:
            raise WebError(f"The Chrome transport failed on {url}; set web.transport to “plain”.") from error
        connections.refuse_proxy_page(url, fetched.status)
        return fetched

    async def close(self) -> None:
        await self._worker.close()


def _fetch(request: _Request) -> Fetched:
    from curl_cffi import Curl, CurlError, CurlOpt
    from curl_cffi.requests.impersonate import DEFAULT_CHROME

    curl, answer, truncated = Curl(request.certificates or ""), _Answer(request.limits.size), False
    try:
        curl.impersonate(DEFAULT_CHROME, default_headers=False)
        callbacks = {"HEADERFUNCTION": answer.add_header, "WRITEFUNCTION": answer.add_body}
        for name, value in (_options(request) | callbacks).items():
            curl.setopt(CurlOpt[name], value)
        curl.perform()
    except CurlError as error:
        if failure := _failure(request, error.code, answer):
            raise failure from None
        truncated = True
    finally:
        curl.close()
    body = bytes(answer.body[: answer.limit])
    return Fetched.of(request.url, answer.status, httpx.Headers(answer.headers), body, truncated)


def _options(request: _Request) -> dict[str, object]:
    origin, limits = Origin.of(request.url), request.limits
    headers = {**request.headers, "User-Agent": connections.USER_AGENT}
    addresses = ",".join(f"[{host}]" if ":" in host else host for host in request.hosts)
    return {
        "URL": str(parsed_address(request.url).copy_with(host=origin.host)),
        # Whatever curl makes of the name, it finds only the checked addresses.
        "RESOLVE": [] if request.proxy else [f"*:{origin.port}:{addresses}"],
        # Both are set even when empty, or curl would read the environment by rules of its own.
        "PROXY": request.proxy or "",
        "NOPROXY": "",
        "SUPPRESS_CONNECT_HEADERS": 1,
        "HTTPHEADER": [f"{name}: {value}".encode() for name, value in headers.items()],
        "ACCEPT_ENCODING": "gzip, deflate, br, zstd",
        "CONNECTTIMEOUT": CONNECT_SECONDS,
        "TIMEOUT_MS": max(1, round(limits.seconds * 1000)),
        "MAXFILESIZE_LARGE": limits.size if limits.whole else 0,
        "NOSIGNAL": 1,
    }


def _failure(request: _Request, code: int, answer: _Answer) -> WebError | None:
    """None where the answer was only cut short."""
    from curl_cffi import CurlECode

    host = Origin.of(request.url).host
    if code == CurlECode.BAD_CONTENT_ENCODING:
        return cannot_unpack(host)
    if answer.status:
        return None
    if code == CurlECode.PEER_FAILED_VERIFICATION:
        return connections.untrusted(host)
    if code == CurlECode.OPERATION_TIMEDOUT:
        return too_slow(host)
    return connections.proxy_failed(host) if request.proxy else connections.silent(host)
