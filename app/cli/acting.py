"""The agent at a terminal: its flags, its to-do list and its approvals."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from deepthink.app.cli.asking import card, has_a_person, lines_of
from deepthink.app.cli.grouping import Flags
from deepthink.app.cli.inputs import folders_of
from deepthink.app.cli.shared import AllowFlag, ApproveFlag, PaceFlag, given
from deepthink.app.cli.terminal import Terminal
from deepthink.engine.errors import InputError

if TYPE_CHECKING:
    from deepthink.agent.acting.grant import Grant
    from deepthink.engine.core import Deepthink
    from deepthink.engine.reasoning.reasoning import Reasoning
    from deepthink.engine.runs.approvals import Answer, Approval
    from deepthink.engine.runs.events import Event
    from deepthink.engine.runs.run import Run

NetworkFlag = Annotated[
    bool | None,
    typer.Option("--network/--no-network", help="Whether commands may use the network; else the setting."),
]
StepsFlag = Annotated[
    int | None, typer.Option("--steps", help="The agent's most calls of tools; else the setting.")
]

_ANSWERS: dict[str, "Answer"] = {"y": "once", "yes": "once", "n": "deny", "no": "deny", "": "deny"}
_CHOICES = "Approve? y for once, n or Enter to deny:"


class GrantFlags(Flags):
    title = "Agent"

    workspace: Annotated[
        list[Path] | None,
        typer.Option("--workspace", metavar="DIR", help="A folder that the agent may work in."),
    ]
    approve: ApproveFlag
    network: NetworkFlag
    allow: AllowFlag
    pace: PaceFlag

    def grant(self, steps: int | None = None) -> "Grant":
        from deepthink.agent.acting.grant import Grant

        asked = given(network=self.network, approve=self.approve, allow=self.allow, steps=steps)
        return Grant.checked(folders=folders_of(self.workspace), **asked)


@asynccontextmanager
async def answering(engine: "Deepthink", reasoning: "Reasoning", terminal: Terminal) -> AsyncIterator[None]:
    """Show the to-do list as it changes, and put each approval to the person at the terminal, if any."""
    attendant = _Attendant(engine, reasoning.run, terminal)
    try:
        yield
    finally:
        await attendant.leave()


class _Attendant:
    def __init__(self, engine: "Deepthink", run: "Run", terminal: Terminal) -> None:
        self._engine = engine
        self._run = run
        self._terminal = terminal
        self._asked: Approval | None = None
        self._listening: asyncio.Task[None] | None = None
        run.listeners.append(self._hear)

    async def leave(self) -> None:
        if self._listening:
            self._listening.cancel()
            await asyncio.wait([self._listening])

    def _hear(self, event: "Event") -> None:
        from deepthink.agent.acting.events import TodosChanged
        from deepthink.engine.runs.approvals import ApprovalAnswered, ApprovalAsked

        match event.payload(TodosChanged, ApprovalAsked, ApprovalAnswered):
            case TodosChanged() as todos:
                self._terminal.say(todos.text)
            case ApprovalAnswered():
                self._asked = None
            case ApprovalAsked(approval=approval) if has_a_person():
                self._asked = approval
                self._terminal.say(f"{card(approval)}\n{_CHOICES}")
                self._listening = self._listening or asyncio.create_task(self._listen())

    async def _listen(self) -> None:
        async for line in lines_of(sys.stdin.buffer):
            if self._asked and (answer := _ANSWERS.get(line.casefold())):
                # It may have been answered in another terminal just now.
                with suppress(InputError):
                    await self._engine.approvals.answer(self._asked.id, answer)
            elif self._asked:
                self._terminal.say(_CHOICES)
        self._run.stop()
