"""The forwarding proxy that all of Chromium's connections go through."""

import asyncio
import base64
import secrets
from asyncio import StreamReader, StreamWriter
from contextlib import suppress
from http import HTTPStatus

from deepthink.browser.guard.heads import Head
from deepthink.browser.guard.upstream import BROKEN, Upstream, connect, proxy_failed
from deepthink.browser.tasks import Tasks
from deepthink.engine.errors import AddressRefused, WebError
from deepthink.engine.web.addresses import AddressPolicy, Origin, is_within
from deepthink.engine.web.folders import Folders, Reply

# Chromium and Edge call these by themselves, whatever their flags say.
VENDOR_DOMAINS = (
    *("google.com", "googleapis.com", "gstatic.com", "googleusercontent.com", "gvt1.com", "gvt2.com"),
    *("edge.microsoft.com", "smartscreen.microsoft.com", "bing.com", "msn.com", "skype.com"),
)

_MOST_FAILURES_KEPT = 500
_ASSET_TYPES = ("text/css", "text/javascript", "image/", "font/")


class Proxy:
    """It listens on loopback, and asks for a password so that other users of this computer cannot use it."""

    def __init__(self, policy: AddressPolicy, folders: Folders | None) -> None:
        self.address = ""
        self.username = "deepthink"
        self.password = secrets.token_urlsafe(24)
        self._policy = policy
        self._folders = folders
        self._expected: set[str] = set()
        self._failures: dict[Origin, WebError] = {}
        self._connections = Tasks()
        self._server: asyncio.Server | None = None

    async def start(self) -> None:
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        self.address = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"

    async def close(self) -> None:
        if self._server is not None:
            self._server.close()
        await self._connections.close()

    def expect(self, url: str) -> None:
        """A page is asking for `url`, so a connection to its host is not one of the browser's own."""
        with suppress(AddressRefused):
            origin = Origin.of(url)
            self._failures.pop(origin, None)
            if is_within(origin.host, VENDOR_DOMAINS):
                self._expected.add(origin.host)

    def failure(self, url: str) -> WebError | None:
        """Why the last connection for `url` failed. Chromium only learns that it did."""
        with suppress(AddressRefused):
            return self._failures.get(Origin.of(url))
        return None

    def _accept(self, reader: StreamReader, writer: StreamWriter) -> None:
        task = self._connections.start(self._serve(reader, writer))
        task.add_done_callback(lambda _: writer.transport.abort())

    async def _serve(self, reader: StreamReader, writer: StreamWriter) -> None:
        with suppress(*BROKEN, AddressRefused):
            request = await asyncio.wait_for(Head.read(reader), 60)
            if self._is_authorized(request):
                await self._answer(request, reader, writer)
            else:
                _reply(writer, Reply(407, {"Proxy-Authenticate": 'Basic realm="Deepthink"'}, b""))
            writer.close()
            await writer.wait_closed()

    def _is_authorized(self, request: Head) -> bool:
        expected = b"Basic " + base64.b64encode(f"{self.username}:{self.password}".encode())
        return secrets.compare_digest(request.get("proxy-authorization").encode("latin-1"), expected)

    async def _answer(self, request: Head, reader: StreamReader, writer: StreamWriter) -> None:
        tunnel = request.first == "CONNECT"
        origin = self._tunnel_origin(request.second) if tunnel else Origin.of(request.second)
        try:
            self._check(origin)
            if not tunnel and self._folders is not None and self._folders.serves(request.second):
                reply = _cacheable(await self._folders.respond(request.second))
                _reply(writer, reply, body=request.first != "HEAD")
            else:
                await _relay(
                    request, origin, reader, writer, await connect(origin, self._policy, tunnel=tunnel)
                )
        except WebError as error:
            self._failures[origin] = error
            if len(self._failures) > _MOST_FAILURES_KEPT:
                del self._failures[next(iter(self._failures))]
            # A plain request gets no reply, because any reply would pass for the site's own.
            if tunnel:
                _reply(writer, Reply(403, {}, b""))

    def _tunnel_origin(self, target: str) -> Origin:
        # A tunnel has no scheme, and carries the WebSockets of plain http sites too.
        plain = Origin.of(f"http://{target}")
        secure = plain._replace(scheme="https")
        return plain if self._policy.is_named(plain) and not self._policy.is_named(secure) else secure

    def _check(self, origin: Origin) -> None:
        self._policy.check(str(origin))
        if is_within(origin.host, VENDOR_DOMAINS) and origin.host not in self._expected:
            raise AddressRefused(f"No page asked for {origin.host}; open it again to visit it.")


def _cacheable(reply: Reply) -> Reply:
    """The pages of a folder share their scripts and styles, and would each wait for them again."""
    if reply.status == 200 and reply.headers.get("Content-Type", "").startswith(_ASSET_TYPES):
        return reply._replace(headers={"Cache-Control": "max-age=600", **reply.headers})
    return reply


def _reply(writer: StreamWriter, reply: Reply, *, body: bool = True) -> None:
    headers = [*reply.headers.items(), ("Content-Length", str(len(reply.body))), ("Connection", "close")]
    writer.write(Head("HTTP/1.1", str(reply.status), HTTPStatus(reply.status).phrase, headers).encode())
    if body:
        writer.write(reply.body)


async def _relay(
    request: Head, origin: Origin, reader: StreamReader, writer: StreamWriter, upstream: Upstream
) -> None:
    if request.first == "CONNECT":
        writer.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
        back = asyncio.create_task(_copy(upstream.reader, writer))
    else:
        upstream.writer.write(_forwarded(request, upstream).encode())
        back = asyncio.create_task(_pass_response(upstream, writer, origin))
    forth = asyncio.create_task(_copy(reader, upstream.writer))
    try:
        done, _ = await asyncio.wait([back, forth], return_when=asyncio.FIRST_COMPLETED)
        for direction in done:
            direction.result()
    finally:
        upstream.writer.transport.abort()
        back.cancel()
        forth.cancel()
        await asyncio.gather(back, forth, return_exceptions=True)


def _forwarded(request: Head, upstream: Upstream) -> Head:
    if upstream.proxy_headers is not None:
        return request.closing(*upstream.proxy_headers)
    path = request.second.partition("://")[2].partition("/")[2]
    return request._replace(second=f"/{path}").closing()


async def _pass_response(upstream: Upstream, writer: StreamWriter, origin: Origin) -> None:
    response = await Head.read(upstream.reader)
    while response.second.startswith("1"):
        response = await Head.read(upstream.reader)
    if response.second == "407":
        # Chromium would take this for the guard's own challenge, and forget the guard's password.
        if upstream.proxy_headers is not None:
            raise proxy_failed(origin)
        response = response._replace(second="403", third="Forbidden")
    writer.write(response.closing().encode())
    await _copy(upstream.reader, writer)


async def _copy(reader: StreamReader, writer: StreamWriter) -> None:
    with suppress(OSError):
        while data := await reader.read(65536):
            writer.write(data)
            await writer.drain()
