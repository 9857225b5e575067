"""The sessions of a server's callers."""

import asyncio
import time
from collections.abc import Callable, Hashable
from typing import Any

from deepthink.agent.mcp.session import Past, Session
from deepthink.agent.mcp.setup import Setup
from deepthink.engine.core import Deepthink


class Sessions:
    """A caller whose session has ended gets another, which is as private as the first, and has what is left
    of its budget.
    """

    def __init__(self, engine: Deepthink) -> None:
        self._engine = engine
        self._open: dict[Hashable, Session] = {}
        self._used: dict[Hashable, float] = {}
        self._pasts: dict[Hashable, Past] = {}
        self._changing = asyncio.Lock()

    async def of(self, caller: Hashable, setup: Setup, title: str) -> Session:
        async with self._changing:
            if caller in self._open and self._open[caller].is_over:
                await self._end(caller)
            if caller not in self._open:
                past = self._pasts.get(caller, Past())
                self._open[caller] = await Session.of(self._engine, setup, title, past)
            self._used[caller] = time.monotonic()
            return self._open[caller]

    async def end_idle(self, seconds: float, among: Callable[[Any], bool] = lambda _: True) -> None:
        """Which lets go of their browsers. One with a job that is still going stays."""
        async with self._changing:
            for caller, session in [each for each in self._open.items() if among(each[0])]:
                if session.is_busy:
                    self._used[caller] = time.monotonic()
                elif time.monotonic() - self._used[caller] >= seconds:
                    await self._end(caller)

    async def close(self) -> None:
        async with self._changing:
            await asyncio.gather(*map(self._end, self._open))

    async def _end(self, caller: Hashable) -> None:
        await (session := self._open[caller]).close()
        del self._open[caller], self._used[caller]
        if session.past != Past():
            self._pasts[caller] = session.past
