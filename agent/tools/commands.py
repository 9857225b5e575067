"""Tools that run programs in the workspace."""

import asyncio
import re
import shlex
import sys
from typing import Annotated, Literal

from pydantic import Field

from deepthink.agent.tools.bench import Bench
from deepthink.agent.tools.files import changes_of, room_of, summary
from deepthink.agent.workspace import commands
from deepthink.agent.workspace.background import Background
from deepthink.agent.workspace.commands import Command, Ran, is_confined, request_to_run, why_ended
from deepthink.agent.workspace.environment import docker_environment
from deepthink.agent.workspace.repositories import store_of
from deepthink.agent.workspace.toolchains import PYTHON, needed, not_installed, trusted_program
from deepthink.agent.workspace.workspace import Workspace
from deepthink.engine.errors import ToolError
from deepthink.engine.registry import Tool, ToolResult
from deepthink.engine.runs.requests import Request

Language = Literal["shell", "python", "node"]
Seconds = Annotated[float, Field(gt=0, le=3600)]
Text = Annotated[str, Field(min_length=1)]

_NOT_FOUND = 127
_MISSING = re.compile(r"\b(python3|node|npm|git): (?:command )?not found")
_NETWORK_FAILURES = (
    "name resolution",
    "Could not resolve",
    "EAI_AGAIN",
    "ENOTFOUND",
    "Network is unreachable",
)


def tools(bench: Bench) -> list[Tool]:
    if bench.workspace is None:
        return []
    shell = Shell(bench, bench.workspace)
    docker = Tool(shell.docker, "external", asks=shell.asks_for_docker)
    return [
        Tool(shell.run_command, "write", asks=shell.asks_for_command),
        Tool(shell.git, "write", asks=shell.asks_for_git),
        *([docker] if trusted_program("docker", bench.workspace) else []),
        Tool(shell.processes, "write"),
    ]


class Shell:
    def __init__(self, bench: Bench, workspace: Workspace) -> None:
        self._bench = bench
        self._workspace = workspace
        # Settled once, so that a command which was not asked for can never run unconfined.
        self._confined: bool | None = None

    async def run_command(
        self,
        command: Text,
        language: Language = "shell",
        folder: str = ".",
        seconds: Seconds = 120,
        background: bool = False,
    ) -> ToolResult:
        """Run a shell command, or Python or Node code. It starts in `folder`, and is ended after `seconds`.

        Only files in the workspace last from one command to the next. With `background` it goes on running;
        see `processes`.
        """
        words, unconfined = await self._words(command, language), not await self._is_confined()
        if background:
            return ToolResult(
                ok=True, text=await self._background.start(words, folder, unconfined=unconfined)
            )
        return await self._run(words, folder, seconds, unconfined=unconfined)

    async def git(self, arguments: Text, folder: str = ".") -> ToolResult:
        """Run git: status, diff, log, commit, branch. `arguments` are as typed after `git`, with no shell."""
        await asyncio.to_thread(needed, "git", self._workspace)
        result = await self._run(
            _split("git", arguments), folder, 300, unconfined=not await self._is_confined()
        )
        if not result.ok and "not a git repository" in result.text:
            result.text += await asyncio.to_thread(self._repository_outside)
        return result

    async def docker(self, arguments: Text, folder: str = ".", seconds: Seconds = 600) -> ToolResult:
        """Run docker, with the user's approval. `arguments` are as typed after `docker`, with no shell."""
        return await self._run(self._docker(arguments), folder, seconds, unconfined=True, is_docker=True)

    async def processes(
        self,
        operation: Literal["list", "read", "end"] = "list",
        id: int | None = None,
        seconds: Annotated[float, Field(ge=0, le=600)] = 0,
    ) -> ToolResult:
        """List, read or end our background commands. `read` gives new output, waiting up to `seconds`."""
        if operation == "list":
            return ToolResult(ok=True, text=self._background.listing())
        work = self._background.read(id, seconds) if operation == "read" else self._background.end(id)
        return ToolResult(ok=True, text=await work)

    async def asks_for_command(
        self, command: str, language: Language, folder: str, **_: object
    ) -> Request | None:
        words = await self._words(command, language)
        return None if await self._is_confined() else request_to_run(self._workspace, words, folder)

    async def asks_for_git(self, arguments: str, folder: str) -> Request | None:
        words = _split("git", arguments)
        await asyncio.to_thread(needed, "git", self._workspace)
        return None if await self._is_confined() else request_to_run(self._workspace, words, folder)

    async def asks_for_docker(self, arguments: str, folder: str, **_: object) -> Request:
        """Its daemon works outside any confinement."""
        return request_to_run(self._workspace, _split("docker", arguments), folder)

    @property
    def _background(self) -> Background:
        def new() -> Background:
            background = Background(self._workspace, room_of(self._bench))
            self._bench.on_close(background.close)
            return background

        return self._bench.shared(Background, new)

    async def _is_confined(self) -> bool:
        if self._confined is None:
            self._confined = await asyncio.to_thread(is_confined, self._workspace)
        return self._confined

    async def _run(
        self, command: Command, folder: str, seconds: float, *, unconfined: bool, is_docker: bool = False
    ) -> ToolResult:
        room = room_of(self._bench)
        async with changes_of(self._bench, self._workspace).watching() as outcome:
            ran = await commands.run_command(
                self._workspace,
                command,
                folder=folder,
                seconds=seconds,
                environment=docker_environment(self._workspace) if is_docker else {},
                longest=room,
                unconfined=unconfined,
            )
        lines = [ran.output.rstrip(), _ending(ran, seconds), summary(outcome.changed), *outcome.problems]
        if not (ran.ok or unconfined or self._workspace.network) and any(
            sign in ran.output for sign in _NETWORK_FAILURES
        ):
            lines.append("Commands have no network here; only the user can grant it.")
        if ran.code == _NOT_FOUND and (missing := _MISSING.search(ran.output)):
            lines.append(str(not_installed(missing[1])))
        return ToolResult(ok=ran.ok, text="\n".join(filter(None, lines)))

    async def _words(self, command: str, language: Language) -> Command:
        if language == "shell":
            return command
        name, flag = (PYTHON, "-c") if language == "python" else ("node", "-e")
        return [await asyncio.to_thread(needed, name, self._workspace), flag, command]

    def _docker(self, arguments: str) -> list[str]:
        if not (program := trusted_program("docker", self._workspace)):
            raise ToolError("Docker is no longer installed.")
        return [program, *_split("docker", arguments)[1:]]

    def _repository_outside(self) -> str:
        root = self._workspace.root
        store = next(filter(None, map(store_of, (root, *root.parents))), None)
        if store is None or self._workspace.holds(store):
            return ""
        return f"\nThe repository ({store}) is outside the granted folders; only the user can grant it."


def _split(program: str, arguments: str) -> list[str]:
    try:
        words = shlex.split(arguments.replace("\\", "\\\\") if sys.platform == "win32" else arguments)
    except ValueError as error:
        raise ToolError(f"The arguments cannot be read ({str(error).lower()}); mend the quotes.") from None
    if {"&&", "||", "|", ">"} & set(words):
        raise ToolError(f"There is no shell here; call {program} once for each command, or use run_command.")
    return words if words[:1] == [program] else [program, *words]


def _ending(ran: Ran, seconds: float) -> str:
    if ran.limit:
        advice = "; give it more, or run it in the background" * (ran.limit == "time")
        return f"[It {why_ended(ran.limit, seconds)}{advice}.]"
    return f"[Exit code {ran.code}]"
