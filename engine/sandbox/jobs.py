"""What a sandbox's worker does. It runs one program at a time, and is killed to stop one."""

import asyncio
import codecs
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import NamedTuple, Protocol

from deepthink.engine.sandbox.image import WASM_STACK
from deepthink.engine.sandbox.limits import OUTPUT_CHARACTERS

_REPORT_SECONDS = 0.05


class Interpreter(Protocol):
    def run(self, source: str, write: Callable[[bytes], None]) -> str | None:
        """The program's error, if it failed."""


class Update(NamedTuple):
    """What was printed since the last update. Only the final one can have an error."""

    printed: str
    error: str | None = None


class _Printout:
    """Takes one character more than the limit, which tells the app that the limit was passed."""

    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._room = OUTPUT_CHARACTERS + 1
        self._pieces: list[str] = []

    def write(self, printed: bytes) -> None:
        if self._room:
            piece = self._decoder.decode(printed)[: self._room]
            self._room -= len(piece)
            self._pieces.append(piece)

    def take(self) -> str:
        pieces = self._pieces[:]
        # The program's thread may have appended more since.
        del self._pieces[: len(pieces)]
        return "".join(pieces)


def load(language: str, folder: Path) -> None:
    _interpreter(language, folder)


async def run(language: str, folder: Path, source: str) -> AsyncIterator[Update]:
    printout, interpreter = _Printout(), _interpreter(language, folder)
    running = asyncio.wrap_future(_deep_thread().submit(interpreter.run, source, printout.write))
    while not (await asyncio.wait([running], timeout=_REPORT_SECONDS))[0]:
        yield Update(printout.take())
    yield Update(printout.take(), running.result())


@cache
def _interpreter(language: str, folder: Path) -> Interpreter:
    if language == "python":
        from deepthink.engine.sandbox.python import Python

        return Python(folder)
    from deepthink.engine.sandbox.javascript import JavaScript

    return JavaScript()


@cache
def _deep_thread() -> ThreadPoolExecutor:
    # WebAssembly runs on its thread's own stack, and must meet its limit before the end of that.
    threading.stack_size(2 * WASM_STACK)
    return ThreadPoolExecutor(max_workers=1)
