"""The program that a worker process runs: it takes jobs on stdin and answers on stdout."""

import asyncio
import ctypes
import inspect
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, BinaryIO

from deepthink.engine import error_log
from deepthink.engine.errors import DeepthinkError, WorkerError
from deepthink.engine.workers.protocol import HEADER, Message, decode, encode

_PR_SET_PDEATHSIG = 1


class Child:
    def __init__(self, replies: BinaryIO) -> None:
        self._replies = replies
        self._sending = threading.Lock()
        self._tasks: dict[int, asyncio.Task[None]] = {}
        self._cancelled: set[int] = set()

    def receive(self, message: Message) -> None:
        if message.kind == "start":
            self._tasks[message.request] = asyncio.create_task(self._serve(message.request, message.value))
        elif message.request in self._tasks:
            self._cancelled.add(message.request)
            # Deferred, so that a task which has not begun still gets to send its last message.
            asyncio.get_running_loop().call_soon(self._tasks[message.request].cancel)

    async def _serve(self, request: int, job: Callable[[], Any]) -> None:
        try:
            self._send(Message("result", request, await self._run(request, job)))
        except asyncio.CancelledError:
            self._send(Message("result", request))
        except DeepthinkError as error:
            self._send(Message("error", request, error))
        except Exception as error:  # noqa: BLE001 - a library's own error class may not exist in the parent
            failure = WorkerError(f"A background job failed ({type(error).__name__}: {error}); try again.")
            failure.add_note(traceback.format_exc())
            failure.trace = error_log.trace(error)
            self._send(Message("error", request, failure))
        finally:
            del self._tasks[request]
            self._cancelled.discard(request)

    async def _run(self, request: int, job: Callable[[], Any]) -> Any:
        if inspect.iscoroutinefunction(job):
            return await job()
        if inspect.isasyncgenfunction(job):
            async for item in job():
                self._send(Message("item", request, item))
            return None
        blocking = asyncio.ensure_future(asyncio.to_thread(self._run_blocking, request, job))
        try:
            return await asyncio.shield(blocking)
        except asyncio.CancelledError:
            # A thread cannot be cancelled. Staying silent until it ends lets the parent see a hang.
            return await blocking

    def _run_blocking(self, request: int, job: Callable[[], Any]) -> Any:
        if not inspect.isgeneratorfunction(job):
            return job()
        for item in job():
            if request in self._cancelled:
                break
            self._send(Message("item", request, item))
        return None

    def _send(self, message: Message) -> None:
        frame = encode(message)
        with self._sending, suppress(BrokenPipeError):
            self._replies.write(frame)
            self._replies.flush()


def _listen(requests: BinaryIO, deliver: Callable[[Message], object], shared: bool) -> None:
    try:
        while len(header := requests.read(HEADER.size)) == HEADER.size:
            deliver(decode(requests.read(*HEADER.unpack(header))))
    except Exception:  # noqa: BLE001 - a deaf worker must die, so that its parent hears of it
        traceback.print_exc()
        os._exit(1)
    if not shared:
        os._exit(0)


async def _main(shared: bool) -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What libraries print or read must not touch the pipes.
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    child, loop = Child(replies), asyncio.get_running_loop()

    def deliver(message: Message) -> None:
        loop.call_soon_threadsafe(child.receive, message)

    threading.Thread(target=_listen, args=(requests, deliver, shared), daemon=True).start()
    await asyncio.Event().wait()


def main() -> None:
    shared = "--shared" in sys.argv
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux" and not shared:
        # The end of stdin is not noticed while native code holds the interpreter lock.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    asyncio.run(_main(shared))


if __name__ == "__main__":
    main()
