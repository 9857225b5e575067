"""The commands that a run left running. No other process can be named, so no other can be ended."""

import asyncio

from deepthink.agent.workspace.commands import Command, Process, as_typed, why_ended
from deepthink.agent.workspace.workspace import Workspace
from deepthink.engine.errors import ToolError
from deepthink.engine.text import one_line, shorten

MOST_RUNNING = 8

_FIRST_SECONDS = 0.5
_POLL_SECONDS = 0.1


class Background:
    def __init__(self, workspace: Workspace, longest: int) -> None:
        self._workspace = workspace
        self._longest = longest
        self._started: dict[int, tuple[str, Process]] = {}

    async def start(self, command: Command, folder: str, *, unconfined: bool) -> str:
        """It is given a moment, so that one which fails at once says so."""
        if sum(process.code is None for _, process in self._started.values()) >= MOST_RUNNING:
            raise ToolError(f"{MOST_RUNNING} commands are already running; end one with `processes`.")
        process = await Process.start(
            self._workspace, command, folder=folder, longest=self._longest, unconfined=unconfined
        )
        id = len(self._started) + 1
        self._started[id] = (shorten(one_line(as_typed(command)), 80), process)
        await process.wait(_FIRST_SECONDS)
        notes = ["It ends with this run, and its changes to files may not be shown or undone."]
        if not (unconfined or self._workspace.network):
            notes.append("It has a loopback of its own, so start a server and its client in one command.")
        return " ".join([self._news(id), *(notes if process.code is None else ())])

    def listing(self) -> str:
        return "\n".join(map(self._standing, self._started)) or "No command was started in the background."

    async def read(self, id: int | None, seconds: float) -> str:
        id = self._known(id)
        process, due = self._started[id][1], asyncio.get_running_loop().time() + seconds
        while process.output.is_empty and asyncio.get_running_loop().time() < due:
            if await process.wait(_POLL_SECONDS):
                break
        return self._news(id)

    async def end(self, id: int | None) -> str:
        id = self._known(id)
        await self._started[id][1].end()
        return self._news(id)

    async def close(self) -> None:
        await asyncio.gather(*(process.end() for _, process in self._started.values()))

    def _known(self, id: int | None) -> int:
        if id is None and len(self._started) == 1:
            return 1
        if id is None or id not in self._started:
            raise ToolError(f"Give the `id` of a command that this run started.\n{self.listing()}")
        return id

    def _news(self, id: int) -> str:
        return f"{self._started[id][1].output.take().rstrip()}\n{self._standing(id)}".lstrip("\n")

    def _standing(self, id: int) -> str:
        title, process = self._started[id]
        state = "is running" if process.code is None else f"has ended with code {process.code}"
        state = why_ended(process.limit) if process.limit else state
        return f"[Process {id} {state}: {title}]"
