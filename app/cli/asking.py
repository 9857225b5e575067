"""Putting a task's approvals and questions to the person at the terminal."""

import asyncio
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import TYPE_CHECKING, BinaryIO

from deepthink.app.cli.terminal import Terminal
from deepthink.engine.errors import InputError
from deepthink.engine.text import one_line

if TYPE_CHECKING:
    from deepthink.agent.browsing.task.task import Task
    from deepthink.engine.core import Deepthink
    from deepthink.engine.runs.approvals import Answer, Approval
    from deepthink.engine.runs.requests import Request

_ANSWERS: dict[str, "Answer"] = {
    **dict.fromkeys(("y", "yes"), "once"),
    **dict.fromkeys(("a", "always"), "always"),
    **dict.fromkeys(("n", "no", ""), "deny"),
}
_CHOICES = "Approve? y for once, a for always on this site, n or Enter to deny:"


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
    """A line that is typed answers what is being asked. At any other time it steers the task."""

    def __init__(self, engine: "Deepthink", task: "Task", terminal: Terminal) -> None:
        self._engine = engine
        self._task = task
        self._terminal = terminal
        self._shown: str | None = None
        task.subscribe(lambda _event: self._show())

    async def listen(self) -> None:
        async for line in lines_of(sys.stdin.buffer):
            if not (approvals := self._task.record.approvals):
                self._task.steer(line)
            elif answer := _ANSWERS.get(line.casefold()):
                # It may have been answered in another terminal just now.
                with suppress(InputError):
                    await self._engine.approvals.answer(approvals[0].id, answer)
            else:
                self._terminal.say(_CHOICES)
        self._task.stop()

    def _show(self) -> None:
        record = self._task.record
        asked = record.approvals[0].id if record.approvals else record.question
        if asked and asked != self._shown:
            self._terminal.say(f"{card(record.approvals[0])}\n{_CHOICES}" if record.approvals else asked)
        self._shown = asked
