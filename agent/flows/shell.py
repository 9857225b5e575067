"""A flow's commands: confined or else approved, and each a step."""

import asyncio
from collections.abc import Mapping
from functools import partial

from deepthink.agent.flows.runner import Verdict, in_each_attempt
from deepthink.agent.tools.bench import Bench
from deepthink.agent.workspace.changes import Changes, FileChanged
from deepthink.agent.workspace.commands import (
    Command,
    Ran,
    as_typed,
    is_confined,
    request_to_run,
    run_command,
    why_ended,
)
from deepthink.agent.workspace.workspace import Workspace
from deepthink.engine.errors import ToolError
from deepthink.engine.runs.requests import THIS_COMPUTER, Request
from deepthink.engine.runs.run import Effect
from deepthink.engine.text import one_line, shorten


async def approve(bench: Bench, request: Request) -> None:
    if not (bench.consent and await bench.consent(request)):
        raise ToolError(f"This was not approved: {request.action.rstrip('.')}.")


class Shell:
    """`changed` holds what the last command that really ran did to the files."""

    def __init__(self, bench: Bench, workspace: Workspace) -> None:
        self.workspace = workspace
        self.changes = Changes(bench.engine, workspace, bench.run)
        self.changed: list[FileChanged] = []
        self._bench = bench

    async def run(
        self,
        path: str,
        command: Command,
        seconds: float,
        *,
        effect: Effect = "read",
        environment: Mapping[str, str] = {},
    ) -> Ran:
        """One with an `effect` that was cut short is repeated only with approval."""
        run, typed, path = self._bench.run, as_typed(command), f"{path}/command"
        self.changed = []
        if cut_short := [each for each in in_each_attempt(path) if await run.is_unfinished(each)]:
            action = f"Run this again, though it may already have taken effect: {_brief(typed)}"
            # The target differs with each attempt, so a denial does not hold for ever.
            request = Request(
                kind="repeat", action=action, origin=THIS_COMPUTER, target=path, values={"command": typed}
            )
            await approve(self._bench, request)
            for each in cut_short:
                await run.forget(each)
        unconfined = not await asyncio.to_thread(is_confined, self.workspace)
        if unconfined and not await run.has_begun(path, typed):
            await approve(self._bench, request_to_run(self.workspace, command))
        start = partial(self._watched, command, seconds, environment, unconfined)
        return await run.step(path, typed, start, Ran, effect=effect)

    async def must_pass(self, command: Command, seconds: float, effect: Effect, path: str) -> Verdict:
        return verdict_on(command, await self.run(path, command, seconds, effect=effect), seconds)

    async def _watched(
        self, command: Command, seconds: float, environment: Mapping[str, str], unconfined: bool
    ) -> Ran:
        async with self.changes.watching() as outcome:
            ran = await run_command(
                self.workspace, command, seconds=seconds, environment=environment, unconfined=unconfined
            )
        self.changed = outcome.changed
        return ran


def verdict_on(command: Command, ran: Ran, seconds: float) -> Verdict:
    ending = "passed" if ran.ok else f"ended with exit code {ran.code}"
    if ran.limit:
        ending = why_ended(ran.limit, seconds)
    return Verdict(ok=ran.ok, text=f"`{_brief(as_typed(command))}` {ending}.", output=ran.output.strip())


def _brief(command: str) -> str:
    return shorten(one_line(command), 120)
