"""Putting a run's approvals and questions to the person at the terminal."""

import asyncio
import sys
import threading
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, BinaryIO, Self

from deepthink.app.cli.terminal import Terminal
from deepthink.engine.errors import InputError
from deepthink.engine.text import one_line

if TYPE_CHECKING:
    from deepthink.engine.core import Deepthink
    from deepthink.engine.runs.approvals import Answer, Approval
    from deepthink.engine.runs.requests import Request

_ANSWERS: dict[str, "Answer"] = {
    **dict.fromkeys(("y", "yes"), "once"),
    **dict.fromkeys(("a", "always"), "always"),
    **dict.fromkeys(("n", "no", ""), "deny"),
}


def has_a_person() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


def how_to_approve(approval: "Approval", run: str) -> list[str]:
    return [
        f"It needs your approval: {card(approval)}",
        f"Run `deepthink runs approve {approval.id}` (or `deny`), and then",
        f"`deepthink runs resume {run}`.",
    ]


def card(request: "Request") -> str:
    lines = [f"{request.action.rstrip('.')}, at {request.origin}"]
    lines += [f"    {one_line(request.target)}"] * (request.kind == "visit")
    lines += [f"    asked for by a page of {request.source}"] * (
        request.source not in ("", "null", request.origin)
    )
    lines += [f"    {one_line(name)}: {one_line(value)}" for name, value in request.values.items()]
    return "\n".join(lines)


async def lines_of(stream: BinaryIO) -> AsyncIterator[str]:
    """A read cannot be cancelled, so it gets a thread that nothing waits for at exit."""
    loop, lines = asyncio.get_running_loop(), asyncio.Queue[bytes]()

    def read() -> None:
        # Unbuffered, since Python cannot end while a thread holds the lock of stdin's buffer.
        with suppress(OSError, RuntimeError), open(stream.fileno(), "rb", 0, closefd=False) as raw:
            rest = b""
            while data := raw.read(65536):
                *whole, rest = (rest + data).split(b"\n")
                for line in whole:
                    loop.call_soon_threadsafe(lines.put_nowait, line + b"\n")
            loop.call_soon_threadsafe(lines.put_nowait, rest)
        with suppress(RuntimeError):
            loop.call_soon_threadsafe(lines.put_nowait, b"")

    threading.Thread(target=read, daemon=True).start()
    while line := await lines.get():
        yield line.decode("utf-8-sig", errors="replace").strip()


class Attendant:
    """A line that is typed answers the oldest open approval. With none, it goes to `steer`.

    With no person at the terminal it does nothing, and the end of their input calls `stop`.
    """

    def __init__(
        self,
        engine: "Deepthink",
        terminal: Terminal,
        stop: Callable[[], object],
        steer: Callable[[str], object] | None = None,
    ) -> None:
        self._engine = engine
        self._terminal = terminal
        self._stop = stop
        self._steer = steer
        self._asked: Approval | str | None = None
        self._listening: asyncio.Task[None] | None = None

    async def __aenter__(self) -> Self:
        if self._steer and has_a_person():
            self._listening = asyncio.create_task(self._listen())
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._listening:
            self._listening.cancel()
            await asyncio.wait([self._listening])

    def put(self, approvals: Sequence["Approval"], question: str | None = None) -> None:
        """Given all that is open, whenever that may have changed."""
        asked = approvals[0] if approvals else question
        if asked and asked != self._asked and has_a_person():
            self._terminal.say(asked if isinstance(asked, str) else f"{card(asked)}\n{_choices(asked)}")
            self._listening = self._listening or asyncio.create_task(self._listen())
        self._asked = asked

    async def _listen(self) -> None:
        async for line in lines_of(sys.stdin.buffer):
            if self._asked and not isinstance(self._asked, str):
                await self._answer(self._asked, _ANSWERS.get(line.casefold()))
            elif self._steer:
                self._steer(line)
        self._stop()

    async def _answer(self, approval: "Approval", answer: "Answer | None") -> None:
        if answer is None or (answer == "always" and not _may_be_always(approval)):
            self._terminal.say(_choices(approval))
            return
        # It may have been answered in another terminal just now.
        with suppress(InputError):
            await self._engine.approvals.answer(approval.id, answer)


def _may_be_always(request: "Request") -> bool:
    return request.is_for_a_site and request.kind != "repeat"


def _choices(request: "Request") -> str:
    always = "a for always on this site, " if _may_be_always(request) else ""
    return f"Approve? y for once, {always}n or Enter to deny:"
