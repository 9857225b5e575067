"""The server on streamable HTTP, as `/mcp` of `deepthink serve`, which checks the key, Host and Origin."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from weakref import WeakValueDictionary

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from deepthink.agent.browsing.outing import end
from deepthink.agent.mcp.session import Session
from deepthink.agent.mcp.sessions import Sessions
from deepthink.agent.mcp.setup import SAMPLED_CALLS, Setup
from deepthink.app.server.bodies import MOST_BYTES
from deepthink.app.server.mcp.server import Context, Handlers, title_of
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import InputError

# The id of its transport, and how many calls of its own model it may be asked for.
Caller = tuple[str | None, int | None]

_SESSION_HEADER = "mcp-session-id"
_IDLE_SECONDS = 1800
_SWEEP_SECONDS = 60


@asynccontextmanager
async def mounted(engine: Deepthink, setup: Setup | None = None) -> AsyncIterator[ASGIApp]:
    """Enter and leave it in one task."""
    sessions, setup_of = Sessions(engine), partial(_setup_of, setup or Setup())
    known = WeakValueDictionary[Caller, Session]()

    async def session_of(context: Context) -> Session:
        own = setup_of(context)
        # The protocol of 2026 has no sessions, so all who speak it share one.
        is_modern = context.protocol_version in MODERN_PROTOCOL_VERSIONS
        id = None if is_modern or not context.request else context.request.headers.get(_SESSION_HEADER)
        known[id, own.sampling] = session = await sessions.of((id, own.sampling), own, title_of(context))
        return session

    manager = StreamableHTTPSessionManager(
        Handlers(setup_of, session_of).server(),
        security_settings=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        session_idle_timeout=_IDLE_SECONDS,
        max_request_body_size=MOST_BYTES,
    )

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        await manager.handle_request(scope, receive, send)
        if scope["method"] == "DELETE" and (id := Headers(scope=scope).get(_SESSION_HEADER)):
            await sessions.end_idle(0, lambda caller: caller[0] == id)

    sweeping = asyncio.create_task(_sweep(sessions, known, manager))
    try:
        async with manager.run():
            yield app
    finally:
        await end(sweeping)
        await sessions.close()


def _setup_of(setup: Setup, context: Context) -> Setup:
    """The address may choose what is listed, and whose model answers. Neither grants anything."""
    query = context.request.query_params if context.request else {}
    tools, sampling = query.get("tools", setup.tools), query.get("sampling", "off")
    if tools not in ("core", "full") or sampling not in ("on", "off"):
        raise InputError("The address has a wrong option; it takes tools=core|full and sampling=on|off.")
    return replace(setup, tools=tools, sampling=SAMPLED_CALLS if sampling == "on" else setup.sampling)


async def _sweep(
    sessions: Sessions, known: Mapping[Caller, Session], manager: StreamableHTTPSessionManager
) -> None:
    while True:
        await asyncio.sleep(_SWEEP_SECONDS)
        for id in {id for (id, _), session in known.items() if id and session.is_busy}:
            await _keep_open(manager, id)
        await sessions.end_idle(_IDLE_SECONDS)


async def _keep_open(manager: StreamableHTTPSessionManager, id: str) -> None:
    """The library ends a transport that gets no request, and knows nothing of jobs. A HEAD does no more."""

    async def receive() -> Message:
        return {"type": "http.request"}

    async def send(_message: Message) -> None:
        pass

    scope = {"type": "http", "method": "HEAD", "headers": [(_SESSION_HEADER.encode(), id.encode())]}
    await manager.handle_request(scope, receive, send)
