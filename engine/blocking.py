"""`Deepthink` for scripts that have no event loop."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from deepthink.engine.core import Deepthink
from deepthink.engine.errors import InputError
from deepthink.engine.runs.events import Event

P = ParamSpec("P")
T = TypeVar("T")


def _blocking(
    method: Callable[Concatenate[Deepthink, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate["BlockingDeepthink", P], T]:
    @wraps(method)
    def call(self: "BlockingDeepthink", /, *arguments: P.args, **keywords: P.kwargs) -> T:
        return self._wait(lambda: method(self._engine, *arguments, **keywords))

    return call


class BlockingDeepthink:
    """Use as `with BlockingDeepthink() as dt:`. It has the methods of `Deepthink`, with no `await`.

    Its loop is in a thread of its own, so it also works in a notebook. Callbacks are called in that thread.
    """

    def __init__(
        self, *, provider: str | None = None, model: str | None = None, base_url: str | None = None
    ) -> None:
        self._engine = Deepthink(provider=provider, model=model, base_url=base_url)
        self._loop: asyncio.AbstractEventLoop | None = None
        self._stack = AsyncExitStack()
        self._ended = asyncio.Event()
        self._calls: set[asyncio.Task[Any]] = set()

    def __enter__(self) -> Self:
        if self._loop or self._ended.is_set():
            raise InputError("A BlockingDeepthink is opened only once; make a new one.")
        started = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve(started)), daemon=True)
        self._thread.start()
        started.wait()
        try:
            self._wait(lambda: self._stack.enter_async_context(self._engine))
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        if loop := self._loop:
            self._loop = None
            loop.call_soon_threadsafe(self._ended.set)
            self._thread.join()

    chat = _blocking(Deepthink.chat)
    generate = _blocking(Deepthink.generate)
    resume = _blocking(Deepthink.resume)
    run_code = _blocking(Deepthink.run_code)

    def subscribe(self, listener: Callable[[Event], None]) -> Callable[[], None]:
        return self._engine.subscribe(listener)

    async def _serve(self, started: threading.Event) -> None:
        self._loop = asyncio.get_running_loop()
        started.set()
        async with self._stack:
            await self._ended.wait()
            # A call that Ctrl+C cut short still has its last status to store.
            await asyncio.gather(*self._calls, return_exceptions=True)

    def _wait(self, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        if self._loop is None or threading.current_thread() is self._thread:
            raise InputError("Call this inside `with BlockingDeepthink() as dt:`, and not from a callback.")

        async def tracked() -> T:
            self._calls.add(task := asyncio.ensure_future(work()))
            task.add_done_callback(self._calls.discard)
            return await task

        future = asyncio.run_coroutine_threadsafe(tracked(), self._loop)
        try:
            return future.result()
        finally:
            future.cancel()
