"""The agent at a terminal: its flags, its to-do list and its approvals."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from deepthink.app.cli.asking import Attendant
from deepthink.app.cli.grouping import Flags
from deepthink.app.cli.inputs import folders_of
from deepthink.app.cli.shared import AllowFlag, ApproveFlag, PaceFlag, given
from deepthink.app.cli.terminal import Terminal

if TYPE_CHECKING:
    from deepthink.agent.acting.grant import Grant
    from deepthink.engine.core import Deepthink
    from deepthink.engine.reasoning.reasoning import Reasoning
    from deepthink.engine.runs.approvals import Approval
    from deepthink.engine.runs.events import Event

NetworkFlag = Annotated[
    bool | None,
    typer.Option("--network/--no-network", help="Whether commands may use the network; else the setting."),
]
StepsFlag = Annotated[
    int | None, typer.Option("--steps", help="The agent's most calls of tools; else the setting.")
]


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
    from deepthink.agent.acting.events import TodosChanged
    from deepthink.engine.runs.approvals import ApprovalAnswered, ApprovalAsked

    # Subagents may each wait for one.
    waiting: dict[str, Approval] = {}

    def hear(event: "Event") -> None:
        match event.payload(TodosChanged, ApprovalAsked, ApprovalAnswered):
            case TodosChanged() as todos:
                terminal.say(todos.text)
            case ApprovalAsked(approval=approval):
                waiting[approval.id] = approval
            case ApprovalAnswered(approval=approval):
                waiting.pop(approval.id, None)
        attendant.put([*waiting.values()])

    async with Attendant(engine, terminal, reasoning.run.stop) as attendant:
        reasoning.run.listeners.append(hear)
        yield
