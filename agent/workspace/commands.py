"""Running a command in the workspace. Whatever it starts ends with it, with a Stop, and with the app."""

import asyncio
import os
import shlex
import shutil
import signal
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from deepthink.agent.workspace.confinement import Confinement, bubblewrap
from deepthink.agent.workspace.environment import command_environment
from deepthink.agent.workspace.output import LONGEST_OUTPUT, Output
from deepthink.agent.workspace.repositories import is_closed
from deepthink.agent.workspace.reserves import Reserves, Resource
from deepthink.agent.workspace.workspace import Workspace
from deepthink.engine.errors import ToolError
from deepthink.engine.program import module_command
from deepthink.engine.runs.requests import THIS_COMPUTER, Request
from deepthink.engine.text import one_line, printable, shorten, storable

Command = str | Sequence[str]
"""Text for the shell, or a program and its arguments."""

Limit = Literal["time", "output", Resource]

MOST_PRINTED = 50_000_000

_GRACE_SECONDS = 8
_CHUNK = 65_536
_WATCH_SECONDS = 0.2
_KILLED = -9
# Bubblewrap, the keeper and shells all add this to the number of the signal that ended a program.
_BY_SIGNAL = 128
_CRASHES = (signal.SIGILL, signal.SIGABRT, signal.SIGFPE, signal.SIGSEGV)


@dataclass(frozen=True)
class Ran:
    """`output` has stdout and stderr as they came. `limit` is the one that it was ended for, if any."""

    code: int
    output: str
    limit: Limit | None = None

    @property
    def ok(self) -> bool:
        return self.code == 0 and self.limit is None

    @property
    def has_crashed(self) -> bool:
        return self.limit is None and self.code - _BY_SIGNAL in _CRASHES


def why_ended(limit: Limit, seconds: float = 0) -> str:
    """Goes on from the command as its subject."""
    return {
        "time": f"was still running after {seconds:g} seconds",
        "output": f"was ended for printing more than {MOST_PRINTED // 10**6} MB",
        "memory": "was ended, since the computer was running out of memory",
        "disk": "was ended, since the disk was nearly full",
    }[limit]


def is_confined(workspace: Workspace | None = None) -> bool:
    """Whether commands can be confined here. The first call tries it, which takes some milliseconds."""
    return bubblewrap(workspace) is not None


def as_typed(command: Command) -> str:
    return command if isinstance(command, str) else shlex.join(command)


def request_to_run(workspace: Workspace, command: Command, folder: str = ".") -> Request:
    """What the user approves before a command runs with `unconfined`."""
    text = as_typed(command)
    if printable(text) != text:
        raise ToolError("The command has characters that the user could not see; write them as escapes.")
    return Request(
        kind="command",
        action=f"Run with all your rights, unconfined: {shorten(one_line(text), 200)}",
        origin=THIS_COMPUTER,
        target=text,
        values={"command": text, "folder": printable(str(workspace.resolve(folder)))},
    )


async def run_command(
    workspace: Workspace,
    command: Command,
    *,
    folder: str = ".",
    seconds: float = 120,
    environment: Mapping[str, str] = {},
    longest: int = LONGEST_OUTPUT,
    unconfined: bool = False,
) -> Ran:
    """A command that fails is a result. Pass `unconfined` only once the user has approved this command."""
    process = await Process.start(
        workspace, command, folder=folder, environment=environment, longest=longest, unconfined=unconfined
    )
    try:
        has_ended = await process.wait(seconds)
    finally:
        code = await process.end()
    return Ran(code, process.output.take(), process.limit or (None if has_ended else "time"))


class Process:
    """A running command. Whoever starts one must `end` it. `limit` is the one that it has passed."""

    def __init__(
        self,
        child: asyncio.subprocess.Process,
        confinement: Confinement | None,
        output: Output,
        reserves: Reserves,
    ) -> None:
        self.output = output
        self.limit: Limit | None = None
        self._reserves = reserves
        self._child = child
        self._confinement = confinement
        self._reading = asyncio.ensure_future(self._read())

    @classmethod
    async def start(
        cls,
        workspace: Workspace,
        command: Command,
        *,
        folder: str = ".",
        environment: Mapping[str, str] = {},
        longest: int = LONGEST_OUTPUT,
        unconfined: bool = False,
    ) -> "Process":
        reserves = await asyncio.to_thread(Reserves, workspace.folders)
        place, confinement = await asyncio.to_thread(_prepared, workspace, folder, unconfined)
        keeper = module_command("deepthink.agent.workspace.keeper")
        try:
            child = await asyncio.create_subprocess_exec(
                *(confinement.arguments if confinement else keeper),
                *map(storable, _shell(command) if isinstance(command, str) else command),
                stdin=asyncio.subprocess.DEVNULL if confinement else asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.STDOUT,
                cwd=place,
                env=command_environment(workspace) | dict(environment),
                pass_fds=confinement.descriptors if confinement else (),
                start_new_session=True,
            )
        except BaseException as error:
            if confinement:
                confinement.close()
            if isinstance(error, OSError | ValueError):
                reason = getattr(error, "strerror", error)
                raise ToolError(f"The command cannot start ({reason}); run it from a file.") from None
            raise
        return cls(child, confinement, Output(longest), reserves)

    @property
    def code(self) -> int | None:
        """None while it runs."""
        return self._child.returncode if self._reading.done() else None

    async def wait(self, seconds: float) -> bool:
        """Whether it has ended."""
        await asyncio.wait([self._reading], timeout=seconds)
        return self._reading.done()

    async def end(self) -> int:
        self._interrupt()
        if not await self.wait(_GRACE_SECONDS):
            self._kill()
            self._reading.cancel()
        return _KILLED if self._child.returncode is None else self._child.returncode

    def _interrupt(self) -> None:
        """Bubblewrap takes its whole process namespace with it. The keeper has to be left to do that."""
        if self._child.stdin:
            self._child.stdin.close()
        else:
            self._kill()

    def _kill(self) -> None:
        with suppress(ProcessLookupError):
            if sys.platform == "win32":
                self._child.kill()
            elif self._child.returncode is None:
                os.killpg(self._child.pid, signal.SIGKILL)

    async def _read(self) -> None:
        assert self._child.stdout is not None
        watching = asyncio.ensure_future(self._watch())
        try:
            while data := await self._child.stdout.read(_CHUNK):
                self.output.add(data)
                if self.output.total > MOST_PRINTED:
                    self._end_for("output")
            await self._child.wait()
        finally:
            watching.cancel()
            if self._confinement:
                self._confinement.close()

    async def _watch(self) -> None:
        while self.limit is None:
            await asyncio.sleep(_WATCH_SECONDS)
            if resource := await asyncio.to_thread(self._reserves.breached):
                self._end_for(resource)

    def _end_for(self, limit: Limit) -> None:
        self.limit = self.limit or limit
        self._interrupt()


def _prepared(workspace: Workspace, folder: str, unconfined: bool) -> tuple[Path, Confinement | None]:
    place = workspace.resolve(folder)
    if not place.is_dir() or is_closed(place):
        raise ToolError(
            f"“{one_line(folder)}” is not a folder that can be entered; check it with list_files."
        )
    if unconfined:
        return place, None
    if not (program := bubblewrap(workspace)):
        raise ToolError("Commands cannot be confined here, so each needs approval; install bubblewrap.")
    return place, Confinement(program, workspace, place)


def _shell(text: str) -> list[str]:
    if sys.platform == "win32":
        return [shutil.which("pwsh") or "powershell", "-NoProfile", "-NonInteractive", "-Command", text]
    return [shutil.which("bash", path=os.defpath) or "/bin/sh", "-c", text]
