"""What the user lets the agent do."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import Field

from deepthink.engine.options import Options
from deepthink.engine.runs.approvals import Stance
from deepthink.engine.settings import MOST_STEPS

_CHANGEABLE = ("approve", "steps", "allow", "network")


class Grant(Options):
    """Paths are relative to the first of `folders`. With none, there are no tools for files or commands.

    `network` is for commands. `allow` names origins, as an address in the user's message does.
    What is None is taken from Settings.
    """

    folders: tuple[str, ...] = ()
    network: bool | None = None
    approve: Stance = "ask"
    steps: Annotated[int, Field(ge=1, le=MOST_STEPS)] | None = None
    allow: tuple[str, ...] = ()

    def resumed_with(self, changes: Mapping[str, Any]) -> tuple[Self, dict[str, Any]]:
        """The new grant, and the changes that are no grant's. Origins are added to those that it had."""
        own = {name: value for name, value in changes.items() if name in _CHANGEABLE}
        grant = self.checked(**dict(self) | own | {"allow": (*self.allow, *own.get("allow", ()))})
        return grant, {name: value for name, value in changes.items() if name not in own}
