"""The server's life, on the loop of whoever starts it: a terminal's or the window's."""

import asyncio
import errno
import logging
import os
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from functools import partial

import uvicorn
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp

from deepthink.agent.mcp.setup import Setup
from deepthink.agent.proxy.history import forget_old
from deepthink.app.server.admission import Admission
from deepthink.app.server.gate import Gate, is_address, origins_of
from deepthink.app.server.key import VARIABLE, ServerKey, key_from_environment, server_key
from deepthink.app.server.mounting import Mount
from deepthink.app.server.routes import Completions, application
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import DeepthinkError, InputError
from deepthink.engine.settings import ServingSettings
from deepthink.engine.web.addresses import is_loopback

_GRACE_SECONDS = 5
# Longer than clients keep an idle connection, so that they never send on one that is being closed.
_IDLE_SECONDS = 120
_DAY_SECONDS = 86_400
_EXPOSED = ("x-deepthink-trace-id", "x-deepthink-calls", "x-deepthink-ms", "retry-after", "mcp-session-id")


@dataclass(frozen=True)
class Server:
    """`key` may have to wait for the keyring. `is_locked` is whether every request needs it."""

    url: str
    is_locked: bool
    admission: Admission
    key: Callable[[], Awaitable[ServerKey]]


class _Uvicorn(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are for whoever started it."""
        yield


@asynccontextmanager
async def serving(
    engine: Deepthink, settings: Callable[[], ServingSettings], setup: Setup | None = None
) -> AsyncIterator[Server]:
    """It listens once this is entered. Leaving stops the runs in flight, and tells their clients.

    `settings` is asked at each request for its defaults, and only at the start for all else. `setup` is
    what callers of `/mcp` are granted.
    """
    given = key_from_environment()
    fixed = settings().model_copy(update={"require_key": settings().require_key or bool(given)})
    async with AsyncExitStack() as stack:
        sockets = [stack.enter_context(each) for each in await asyncio.to_thread(_bound, fixed)]
        engine.keys.guarded = given
        finding = asyncio.create_task(server_key())
        key = partial(asyncio.shield, finding)
        for task in (finding, asyncio.create_task(_tidy(engine, settings))):
            stack.callback(task.cancel)
        completions, mcp = Completions(engine, settings), Mount(engine, setup or Setup())
        gate = Gate(application(engine, completions, mcp), fixed, key)
        web = _Uvicorn(await asyncio.to_thread(_config, _open_to_pages(gate, fixed)))
        running = asyncio.create_task(web.serve(sockets))
        try:
            yield Server(_url(sockets[0]), fixed.require_key, completions.admission, key)
        finally:
            web.should_exit = True
            completions.stop()
            await asyncio.gather(mcp.close(), running)


def _bound(settings: ServingSettings) -> list[socket.socket]:
    """On each address that the host has, since `localhost` may have two."""
    host, port = settings.host.strip("[]"), settings.port
    places = _places(host)
    if not (settings.require_key or all(is_loopback(address) for _, address in places)):
        raise InputError(
            f"Other computers could reach {host}, so it needs a key; set {VARIABLE}, "
            "or require the stored key."
        )
    sockets: list[socket.socket] = []
    for family, address in places:
        try:
            sockets.append(_listening(family, address, sockets[0].getsockname()[1] if sockets else port))
        except OSError as error:
            if not sockets:
                why = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be had ({_why(error)})"
                raise InputError(f"Port {port} of {host} {why}; choose another port or host.") from None
    return sockets


def _places(host: str) -> list[tuple[socket.AddressFamily, str]]:
    if is_address(host):
        return [(socket.AF_INET6 if ":" in host else socket.AF_INET, host)]
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise InputError(f"“{host}” is no address of this computer; correct the host, or HOST.") from None
    return sorted({(family, str(address[0])) for family, *_, address in found})


def _listening(family: socket.AddressFamily, address: str, port: int) -> socket.socket:
    made = socket.create_server((address, port), family=family, backlog=2048)
    # asyncio turns off Nagle's delay only where the protocol is named. It would add 40 ms to each reply.
    return socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP, made.detach())


def _why(error: OSError) -> str:
    return os.strerror(error.errno).lower() if error.errno else str(error)


def _url(listening: socket.socket) -> str:
    address, port, *_ = listening.getsockname()
    address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"


def _open_to_pages(app: ASGIApp, settings: ServingSettings) -> ASGIApp:
    if not (origins := origins_of(settings)):
        return app
    return CORSMiddleware(app, origins, allow_methods=["*"], allow_headers=["*"], expose_headers=_EXPOSED)


def _config(app: ASGIApp) -> uvicorn.Config:
    """It imports, and so is kept off the loop."""
    config = uvicorn.Config(
        app,
        interface="asgi3",
        lifespan="off",
        ws="none",
        log_config=None,
        log_level=logging.ERROR,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=_IDLE_SECONDS,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    config.load()
    return config


async def _tidy(engine: Deepthink, settings: Callable[[], ServingSettings]) -> None:
    while True:
        with suppress(DeepthinkError):
            await forget_old(engine, settings().keep_days)
        await asyncio.sleep(_DAY_SECONDS)
