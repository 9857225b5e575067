"""The server on stdin and stdout, for a host that starts it."""

import asyncio
import os
import sys
import threading
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from importlib import import_module
from typing import TYPE_CHECKING, Any

import anyio
from mcp.server.stdio import stdio_server

from deepthink.agent.mcp.setup import Setup
from deepthink.app.cli.signals import on_signal
from deepthink.app.server.mcp.server import Context, Handlers, title_of

if TYPE_CHECKING:
    from deepthink.agent.mcp.session import Session
    from deepthink.agent.mcp.sessions import Sessions
    from deepthink.engine.core import Deepthink

Opener = Callable[[], AbstractAsyncContextManager["Deepthink"]]

_CLOSING_SECONDS = 10
_HEAVY = ("agent.wiring", "agent.mcp.sessions", "app.server.mcp.calls", "app.server.mcp.library")


class _Home:
    """Opened by the first request that needs it, and again by the next if that failed."""

    def __init__(self, opener: Opener, setup: Setup) -> None:
        self._opener = opener
        self._setup = setup
        self._stack = AsyncExitStack()
        self._opening: asyncio.Task[Sessions] | None = None

    async def session_of(self, context: Context) -> "Session":
        if self._opening is None or (self._opening.done() and self._opening.exception()):
            self._opening = asyncio.create_task(self._open())
        return await (await asyncio.shield(self._opening)).of(None, self._setup, title_of(context))

    async def close(self) -> None:
        if self._opening:
            self._opening.cancel()
            await asyncio.gather(self._opening, return_exceptions=True)
        await self._stack.aclose()

    async def _open(self) -> "Sessions":
        await asyncio.to_thread(lambda: [import_module(f"deepthink.{name}") for name in _HEAVY])
        from deepthink.agent.mcp.sessions import Sessions

        sessions = Sessions(await self._stack.enter_async_context(self._opener()))
        self._stack.push_async_callback(sessions.close)
        return sessions


async def serve(opener: Opener, setup: Setup) -> None:
    """Until stdin closes, or a signal comes. After a signal it does not return."""
    home, signalled = _Home(opener, setup), asyncio.Event()
    server, wire = Handlers(lambda _: setup, home.session_of).server(), sys.stdout
    async with stdio_server() as (reading, writing):
        # The SDK points the descriptor at stderr only while it serves, and a print may be flushed later.
        sys.stdout = sys.stderr
        serving = asyncio.create_task(server.run(reading, writing, server.create_initialization_options()))
        ends: list[asyncio.Task[Any]] = [serving, asyncio.create_task(signalled.wait())]
        try:
            with on_signal(signalled.set):
                await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
        finally:
            _leave_soon()
            with anyio.CancelScope(shield=True):
                for task in ends:
                    task.cancel()
                await asyncio.wait(ends)
                await home.close()
                wire.flush()
        if signalled.is_set():
            # The thread that reads stdin cannot be cancelled, and the SDK would wait for it.
            os._exit(0)
        serving.result()


def _leave_soon() -> None:
    """Whatever hangs. Children die with this process."""
    timer = threading.Timer(_CLOSING_SECONDS, os._exit, [0])
    timer.daemon = True
    timer.start()
