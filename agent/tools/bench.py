"""What the tools of one run work with."""

from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from deepthink.engine.progress import Report, unreported
from deepthink.engine.registry import calling
from deepthink.engine.runs.approvals import Stance
from deepthink.engine.runs.requests import Consent
from deepthink.engine.runs.run import Run

if TYPE_CHECKING:
    from deepthink.agent.browsing.explore.options import ExploreOptions
    from deepthink.agent.browsing.explore.result import ExploreResult
    from deepthink.agent.browsing.task.options import TaskOptions
    from deepthink.agent.browsing.task.result import TaskResult
    from deepthink.agent.workspace.workspace import Workspace
    from deepthink.engine.core import Deepthink
    from deepthink.engine.models.model import Model

T = TypeVar("T")


class Outings(Protocol):
    """The front end runs these, so that it can show them. Each is a child of `parent`."""

    async def explore(self, options: "ExploreOptions", parent: Run) -> "ExploreResult": ...

    async def do(self, options: "TaskOptions", parent: Run) -> "TaskResult": ...


def route_of(engine: "Deepthink", tool: str, family: str) -> str | None:
    """The model that Settings name for a tool, or else for its family."""
    models = engine.settings.tools.models
    return models.get(tool) or models.get(family)


@dataclass
class Bench:
    """A family's `tools(bench)` is also called only to list them, so it starts nothing and imports little.

    With no `consent`, whatever needs approval is refused. `main` is the run's model, if not the engine's.
    `named` holds the addresses that the user gave, and never one from a model, a page or a file.
    """

    engine: "Deepthink"
    run: Run
    workspace: "Workspace | None" = None
    consent: Consent | None = None
    report: Report = unreported
    main: "Model | None" = None
    named: tuple[str, ...] = ()
    stance: Stance = "ask"
    outings: Outings | None = None
    _kept: dict[object, Any] = field(default_factory=dict, repr=False)
    _closing: AsyncExitStack = field(default_factory=AsyncExitStack, repr=False)

    @property
    def path(self) -> str:
        """The step of the call that is being made. A tool stores its own model calls beneath it."""
        return calling().path

    @property
    def route(self) -> str | None:
        """The model that Settings name for the tool that is being called."""
        tool = calling().tool
        return route_of(self.engine, tool.name, tool.family)

    @property
    def routed(self) -> "Model | None":
        return self.engine.model_named(self.route) if self.route else None

    @property
    def model(self) -> "Model":
        """For use inside a tool."""
        return self.routed or self.main or self.engine.model

    def shared(self, key: object, make: Callable[[], T]) -> T:
        """One value for all the tools of the run, made at its first use."""
        if key not in self._kept:
            self._kept[key] = make()
        value: T = self._kept[key]
        return value

    def on_close(self, clean_up: Callable[[], Awaitable[object]]) -> None:
        """Done when the run ends, however it ends, and the last first."""
        self._closing.push_async_callback(clean_up)

    async def close(self) -> None:
        await self._closing.aclose()
