"""What the user grants to the programs that call. It is read before the engine is, so it imports little."""

import os
from dataclasses import dataclass
from typing import Literal

from deepthink.engine.errors import AddressRefused, InputError

Listing = Literal["core", "full"]

# As many rounds as the official clients go through for one call, so that none is cut off by them.
SAMPLED_CALLS = 10


@dataclass(frozen=True)
class Setup:
    """`max_calls` caps a whole session with its jobs. `sampling` is the most calls of the host's model that
    one call of a tool may make, and with None that model is not used. The rest is as in a `Grant`.
    """

    folders: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()
    tools: Listing = "core"
    commands: bool = False
    network: bool = False
    desktop: bool = False
    approve: Literal["ask", "deny", "all"] = "ask"
    max_calls: int | None = None
    sampling: int | None = None

    def check(self) -> None:
        for folder in self.folders:
            if not os.path.isdir(folder):  # noqa: PTH112 - Path.is_dir raises for a name that is too long
                raise InputError(f"{folder} is not a folder; give --workspace one that exists.")
        if self.commands and not self.folders:
            raise InputError("Commands run in a folder; add --workspace DIR, or leave out --commands.")
        if self.network and not self.commands:
            raise InputError("--network is for commands; add --commands, or leave it out.")
        if self.allow:
            from deepthink.engine.web.addresses import Origin

            try:
                for origin in self.allow:
                    Origin.of(origin if "://" in origin else f"https://{origin}")
            except AddressRefused as error:
                raise InputError(str(error)) from None
