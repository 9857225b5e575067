"""A build as a run of its own, or as a part of a chat turn or of the agent's work."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from deepthink.agent.acting.acting import check_grant
from deepthink.agent.acting.grant import Grant
from deepthink.agent.builder import KIND
from deepthink.agent.builder.design import Wish
from deepthink.agent.builder.project import check_empty
from deepthink.agent.builder.record import BuildRecord, BuildResult, told
from deepthink.agent.builder.stages import Building
from deepthink.agent.flows.job import StagedJob
from deepthink.agent.flows.runner import Stage, StageFailed, carry_out
from deepthink.agent.tools.bench import Bench
from deepthink.agent.workspace.workspace import Workspace
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import InputError
from deepthink.engine.files import expanded
from deepthink.engine.home import Home
from deepthink.engine.models.model import Model
from deepthink.engine.progress import Report, unreported
from deepthink.engine.reasoning.thinking import Thinking
from deepthink.engine.reasoning.transcript import abridged
from deepthink.engine.registry import ToolResult

_LONGEST_OUTPUT = 1500


class BuildJob(StagedJob[Wish, BuildResult]):
    kind = KIND
    order_type = Wish
    record_type = BuildRecord
    result_type = BuildResult

    @classmethod
    async def begun(
        cls,
        engine: Deepthink,
        wish: Wish,
        out: Path | str,
        grant: Grant,
        *,
        attended: bool = False,
        report: Report = unreported,
        **limits: Any,
    ) -> Self:
        """Ready to `go`. `out` takes the place of the grant's folders, and is made once all else is right."""
        await check_grant(engine, grant)
        job = cls(wish, grant, attended)._anew(engine, wish.description, limits, report)
        folder = await asyncio.to_thread(made_ready, out, engine.home)
        job.grant = grant.model_copy(update={"folders": (str(folder),)})
        return job

    def stages(self, thinking: Thinking, bench: Bench) -> Sequence[Stage]:
        return Building(bench, thinking.model, self.order).stages()


def made_ready(out: Path | str, home: Home) -> Path:
    """An empty folder that may be worked in. If it is refused, nothing has been made."""
    if not str(out).strip():
        raise InputError("No folder is named; name a new or empty one to build in.")
    try:
        check_empty(folder := expanded(out).absolute())
        folder = folder.resolve()
        above = Workspace([next(each for each in (folder, *folder.parents) if each.exists())], home)
        if any(folder.is_relative_to(private) for private in above.private):
            raise InputError(f"{folder} is in Deepthink's own home; name a folder outside it.")
        folder.mkdir(parents=True, exist_ok=True)
    except (OSError, ValueError, RuntimeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{out} cannot be made ({reason}); name another folder.") from None
    return Workspace([folder], home).root


async def build_within(outer: Bench, model: Model, wish: Wish, out: Path, path: str) -> ToolResult:
    """In `outer`'s run, beneath `path`, so that its diffs and approvals are that run's own."""
    home, network = outer.engine.home, outer.workspace.network if outer.workspace else False

    async def make() -> Path:
        return await asyncio.to_thread(made_ready, out, home)

    folder = await outer.run.step(f"{path}/folder", None, make, Path)
    workspace = await asyncio.to_thread(Workspace, [folder], home, network=network)
    building = Building(replace(outer, workspace=workspace), model, wish, path)
    try:
        await carry_out(building.project.bench, building.stages(), path)
    except StageFailed as failure:
        output = "".join(f"\n    {line}" for line in abridged(failure.output, _LONGEST_OUTPUT).splitlines())
        summary = told(await building.project.standing(), folder, False)
        return ToolResult(ok=False, text=f"{summary}\n\n{failure}\n{output}".rstrip())
    return ToolResult(ok=True, text=told(await building.project.standing(), folder, True))
