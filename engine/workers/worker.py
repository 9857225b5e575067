"""The one route to a child process.

A job is a module-level function, usually inside `functools.partial`, and crosses by pickle. Its module is
imported on both sides, so it imports heavy libraries inside the function. Async jobs share the child's
loop and can be cancelled; plain ones get a thread, and a generator ends at its next item.
"""

import asyncio
import itertools
import os
import subprocess
import threading
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import aclosing, suppress
from pathlib import Path
from typing import Any, TypeVar, overload

from deepthink.engine import error_log
from deepthink.engine.errors import WorkerError
from deepthink.engine.program import module_command
from deepthink.engine.workers.environment import child_environment
from deepthink.engine.workers.protocol import HEADER, Message, decode, encode

T = TypeVar("T")

_GRACE_SECONDS = 1.0
# Unpickling this many bytes of small objects takes the loop a few milliseconds.
_LARGE = 100_000


class _Died(WorkerError):
    """The process ended before it had answered."""


class _Process:
    """One life of a worker's child, and the requests that it still owes an answer."""

    def __init__(self, process: asyncio.subprocess.Process, name: str) -> None:
        self.process = process
        self.pending: dict[int, asyncio.Queue[Message]] = {}
        self.reader = asyncio.create_task(self._read(name))

    def send(self, frame: bytes) -> None:
        assert self.process.stdin is not None
        if not self.process.stdin.is_closing():
            self.process.stdin.write(frame)

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            self.process.kill()

    def kill_if_hung(self, request: int) -> None:
        if request in self.pending:
            self.kill()

    async def _read(self, name: str) -> None:
        assert self.process.stdout is not None
        try:
            while True:
                await self._pass_on(self.process.stdout)
        except asyncio.IncompleteReadError:
            pass
        except Exception as failure:  # noqa: BLE001 - unread, the process would keep every caller waiting
            error_log.record(failure)
            self.kill()
            await self.process.stdout.read()
        await self.process.wait()
        error = _Died(f"The {name} process ended unexpectedly; try again, and it will be restarted.")
        while self.pending:
            request, replies = self.pending.popitem()
            replies.put_nowait(Message("error", request, error))

    async def _pass_on(self, replies: asyncio.StreamReader) -> None:
        (length,) = HEADER.unpack(await replies.readexactly(HEADER.size))
        body = await replies.readexactly(length)
        message = await asyncio.to_thread(decode, body) if length > _LARGE else decode(body)
        if message.kind == "error" and isinstance(message.value, WorkerError) and message.value.trace:
            await asyncio.to_thread(error_log.record, message.value)
        self.pending[message.request].put_nowait(message)
        if message.kind != "item":
            del self.pending[message.request]


class Worker:
    """A child process that starts on first use, and again after it dies.

    It inherits no keys and dies with this process. The jobs of a `pure` one change nothing, so a call whose
    process dies is made once more.
    """

    def __init__(self, name: str, *, environment: Mapping[str, str] = {}, pure: bool = False) -> None:
        self._name = name
        self._is_pure = pure
        self._environment = environment
        self._child: _Process | None = None
        self._starting = asyncio.Lock()
        self._requests = itertools.count()

    @overload
    async def call(self, job: Callable[[], Awaitable[T]], *, deadline: float) -> T: ...
    @overload
    async def call(self, job: Callable[[], T], *, deadline: float) -> T: ...
    async def call(self, job: Callable[[], Any], *, deadline: float) -> Any:
        """The job's result. Cancelling cancels this job alone; one that outlasts `deadline` is killed."""
        try:
            return await self._result(job, deadline)
        except _Died:
            # With no child, it was closed, and must not be started again.
            if not self._is_pure or self._child is None:
                raise
        return await self._result(job, deadline)

    async def stream(
        self, job: Callable[[], Iterator[T] | AsyncIterator[T]], *, deadline: float
    ) -> AsyncGenerator[T, None]:
        """What a generator job yields. `deadline` is the longest wait for each item."""
        async with aclosing(self._exchange(job, deadline)) as messages:
            async for message in messages:
                if message.kind == "item":
                    yield message.value

    async def close(self) -> None:
        child, self._child = self._child, None
        if child is None:
            return
        assert child.process.stdin is not None
        child.process.stdin.close()
        child.kill()
        await child.reader

    async def _result(self, job: Callable[[], Any], deadline: float) -> Any:
        return [message.value async for message in self._exchange(job, deadline)][-1]

    async def _exchange(self, job: Callable[[], Any], deadline: float) -> AsyncGenerator[Message, None]:
        request, loop = next(self._requests), asyncio.get_running_loop()
        frame = await asyncio.to_thread(encode, Message("start", request, job))
        child = await self._running()
        child.send(frame)
        replies = child.pending[request] = asyncio.Queue()
        due = loop.time() + deadline
        try:
            while True:
                due = loop.time() + deadline
                async with asyncio.timeout_at(due):
                    message = await replies.get()
                if message.kind == "error":
                    raise message.value
                yield message
                if message.kind == "result":
                    return
        except TimeoutError:
            raise WorkerError(
                f"The {self._name} gave no answer in {deadline:g} seconds and was stopped; try again."
            ) from None
        finally:
            if request in child.pending:
                child.send(encode(Message("cancel", request)))
                loop.call_later(max(0, due - loop.time()) + _GRACE_SECONDS, child.kill_if_hung, request)

    async def _running(self) -> _Process:
        async with self._starting:
            if self._child is None or self._child.reader.done():
                try:
                    self._child = _Process(await self._spawn(), self._name)
                except OSError as error:
                    raise WorkerError(
                        f"The {self._name} process cannot start ({error.strerror}); "
                        "close other programs, or start Deepthink again."
                    ) from error
            return self._child

    async def _spawn(self) -> asyncio.subprocess.Process:
        return await asyncio.create_subprocess_exec(
            *_command(self._name),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=None if os.environ.get("DEEPTHINK_DEBUG") else asyncio.subprocess.DEVNULL,
            env={**child_environment(), **self._environment},
            # Out of the terminal's process group, so that Ctrl+C reaches the app alone.
            start_new_session=True,
        )


def start_shared(
    name: str, job: Callable[[], object], log: Path, environment: Mapping[str, str] = {}
) -> "subprocess.Popen[bytes]":
    """Start a child that serves other processes too: it stays when this one goes, and its job must end it.

    It is no asyncio subprocess, because the loop kills those when it lets go of them.
    """
    with log.open("wb") as errors:
        process = subprocess.Popen(
            [*_command(name), "--shared"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            env={**child_environment(), **environment},
            start_new_session=True,
        )
    assert process.stdin is not None
    with suppress(BrokenPipeError), process.stdin:
        process.stdin.write(encode(Message("start", 0, job)))
    threading.Thread(target=process.wait, daemon=True).start()
    return process


def _command(name: str) -> list[str]:
    return [*module_command("deepthink.engine.workers.child"), name]
