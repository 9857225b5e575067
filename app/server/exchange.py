"""One request that is being answered: its runs, and the reply that goes out whole or as a stream."""

import asyncio
import time
from contextlib import suppress
from functools import partial

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from deepthink.agent.proxy.answering import Answering
from deepthink.agent.proxy.order import Answer, Channel, sharing_calls
from deepthink.app.server.dialects.dialect import Dialect
from deepthink.app.server.refusals import Refusal, refusal_for
from deepthink.engine.core import Deepthink
from deepthink.engine.settings import ServingSettings

KEEP_ALIVE_SECONDS = 15.0
# A failure that comes before anything was said, and this soon, gets a status of its own and no stream.
OPENING_SECONDS = 2.0

_STREAM_HEADERS = {
    "content-type": "text/event-stream; charset=utf-8",
    "cache-control": "no-cache",
    "x-accel-buffering": "no",
}


class Exchange:
    def __init__(self, engine: Deepthink, dialect: Dialect, usual: ServingSettings, send: Send) -> None:
        self._dialect = dialect
        self._send = send
        self._streams = dialect.orders[0].streams
        self._jobs = [
            Answering(engine, order, usual, partial(self._hear, index))
            for index, order in enumerate(sharing_calls(dialect.orders, usual))
        ]
        self._run = self._jobs[0].run.id
        self._pieces: list[tuple[int, Channel, str]] = []
        self._news = asyncio.Event()
        self._began = time.monotonic()

    def stop(self) -> None:
        for job in self._jobs:
            job.run.stop()

    async def go(self, request: Request) -> Response:
        """Once the runs have ended, what is still to be sent: the whole reply, or the stream's end."""
        watching = asyncio.create_task(self._stop_when_left(request))
        try:
            return await self._streamed() if self._streams else self._whole(await self._outcome())
        finally:
            watching.cancel()

    async def _stop_when_left(self, request: Request) -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        self.stop()

    async def _outcome(self) -> list[Answer] | Refusal:
        failures: list[Exception] = []

        async def attempt(job: Answering) -> Answer | None:
            try:
                return await job.go()
            except Exception as error:  # noqa: BLE001 - the client hears of any failure in its API's shape
                failures.append(error)
                self.stop()
                return None

        answers = await asyncio.gather(*map(attempt, self._jobs))
        return refusal_for(failures[0]) if failures else [answer for answer in answers if answer]

    def _whole(self, outcome: list[Answer] | Refusal) -> Response:
        if isinstance(outcome, Refusal):
            response = self._dialect.refused(outcome)
        else:
            response = JSONResponse(self._dialect.whole(self._run, outcome))
        response.headers["x-deepthink-trace-id"] = self._run
        response.headers["x-deepthink-calls"] = str(sum(job.run.usage.calls for job in self._jobs))
        response.headers["x-deepthink-ms"] = str(round(1000 * (time.monotonic() - self._began)))
        return response

    async def _streamed(self) -> Response:
        dialect, working = self._dialect, asyncio.create_task(self._outcome())
        working.add_done_callback(lambda _: self._news.set())
        try:
            await self._await_news(OPENING_SECONDS)
            if working.done() and isinstance(working.result(), Refusal) and not self._has_text:
                return self._whole(working.result())
            await self._open()
            await self._write(dialect.opening(self._run, self._jobs[0].model.name) + self._taken())
            while not working.done():
                await self._await_news(KEEP_ALIVE_SECONDS)
                if not working.done():
                    await self._write(self._taken() or dialect.KEEP_ALIVE)
        finally:
            working.cancel()
        rest, outcome = self._taken(), working.result()
        return _End(
            rest + (dialect.broken(outcome) if isinstance(outcome, Refusal) else dialect.closing(outcome))
        )

    @property
    def _has_text(self) -> bool:
        return any(channel == "text" for _, channel, _ in self._pieces)

    def _hear(self, index: int, channel: Channel, text: str) -> None:
        if self._streams:
            self._pieces.append((index, channel, text))
            self._news.set()

    def _taken(self) -> str:
        pieces, self._pieces = self._pieces, []
        return "".join(self._dialect.piece(*piece) for piece in pieces)

    async def _await_news(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._news.wait()
        self._news.clear()

    async def _open(self) -> None:
        headers = _STREAM_HEADERS | {"x-deepthink-trace-id": self._run}
        raw = [(name.encode(), value.encode()) for name, value in headers.items()]
        await self._send({"type": "http.response.start", "status": 200, "headers": raw})

    async def _write(self, events: str) -> None:
        await self._send({"type": "http.response.body", "body": events.encode(), "more_body": True})


class _End(Response):
    """The last events of a stream whose headers have gone."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.body", "body": self.body})
