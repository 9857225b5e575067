"""`/mcp`, which is loaded only once it is asked for, since its library takes a second to import."""

import asyncio
from importlib import import_module

from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from deepthink.agent.mcp.setup import Setup
from deepthink.app.server.bodies import body_of, read_json
from deepthink.engine.core import Deepthink


class Mount:
    def __init__(self, engine: Deepthink, setup: Setup) -> None:
        self._engine = engine
        self._setup = setup
        self._app: asyncio.Future[ASGIApp] = asyncio.get_running_loop().create_future()
        self._holding: asyncio.Task[None] | None = None
        self._closing = asyncio.Event()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if body := await body_of(Request(scope, receive)):
            await read_json(body, lambda _: None)
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        self._holding = self._holding or asyncio.create_task(self._hold())
        await (await asyncio.shield(self._app))(scope, receive_again, send)

    async def close(self) -> None:
        self._closing.set()
        if self._holding:
            await self._holding

    async def _hold(self) -> None:
        """One task both enters and leaves, as the library's task groups require."""
        try:
            await asyncio.to_thread(import_module, "deepthink.app.server.mcp.http")
            from deepthink.app.server.mcp.http import mounted

            async with mounted(self._engine, self._setup) as app:
                self._app.set_result(app)
                await self._closing.wait()
        except Exception as error:
            if self._app.done():
                raise
            self._app.set_exception(error)
