"""The folder that is being built in. What is on disk is the truth, so a user may edit it before resuming."""

import asyncio
import os
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from deepthink.agent.builder.design import Design
from deepthink.agent.builder.paths import belongs_to_tests, language_of
from deepthink.agent.builder.record import Standing, Tally
from deepthink.agent.builder.syntax import faults_in
from deepthink.agent.flows.shell import Shell
from deepthink.agent.tools.bench import Bench
from deepthink.agent.workspace.commands import Command, Ran
from deepthink.engine.errors import InputError, ToolError

_LARGEST = 200_000
_PARSING_SECONDS = 120


def check_empty(folder: Path) -> None:
    try:
        is_free = not any(folder.iterdir()) if folder.is_dir() else not os.path.lexists(folder)
    except (OSError, ValueError) as error:
        raise InputError(f"{folder} cannot be opened ({error}); name another folder.") from None
    if not is_free:
        raise InputError(f"{folder} is not an empty folder, and is never written over; name a new one.")


def sources_of(files: Mapping[str, str]) -> dict[str, str]:
    return {path: text for path, text in files.items() if not belongs_to_tests(path)}


class Project:
    """`path` is where the build keeps its steps."""

    def __init__(self, bench: Bench, path: str) -> None:
        assert bench.workspace is not None
        self.bench = bench
        self.path = path
        self.workspace = bench.workspace
        self.shell = Shell(bench, bench.workspace)

    async def design(self) -> Design:
        return await self.bench.run.stored(f"{self.path}/design", Design)

    async def begin(self, design: Design) -> None:
        """The folder may have been filled while the model was thinking, or while the run lay stopped."""
        run, path = self.bench.run, f"{self.path}/design"
        if not await run.has_begun(path):
            await asyncio.to_thread(check_empty, self.workspace.root)
        await run.keep(path, design, Design)

    async def files(self) -> dict[str, str]:
        """Those that a model may be shown."""

        def read() -> dict[str, str]:
            texts = {}
            for place in self.workspace.walk():
                with suppress(OSError):
                    is_shown = language_of(place.name) and place.name != "package-lock.json"
                    if is_shown and place.stat().st_size <= _LARGEST:
                        texts[self.workspace.shown(place)] = place.read_text("utf-8-sig", "replace")
            return texts

        return await asyncio.to_thread(read)

    async def has(self, path: str) -> bool:
        """Also what `files` leaves out."""
        return await asyncio.to_thread(os.path.lexists, self.workspace.root / path)

    async def add(self, files: Mapping[str, str]) -> None:
        """Only those that are not there, since the user may have written them."""
        await self.write({path: text for path, text in files.items() if not await self.has(path)})

    async def write(self, files: Mapping[str, str]) -> None:
        for path, text in files.items():
            await self.shell.changes.write(path, text)
        await self.tell(tests=Tally())

    async def faults(self, files: Mapping[str, str]) -> dict[str, str]:
        return await self.bench.engine.parser.call(partial(faults_in, files), deadline=_PARSING_SECONDS)

    async def trying(self, path: str, command: Command, seconds: float, **more: Any) -> Ran:
        """What it does to the files is undone, so that no trial leaves its data in the project."""
        ran = await self.shell.run(path, command, seconds, **more)
        if self.shell.changed:
            with suppress(ToolError):
                await self.shell.changes.rollback()
        return ran

    async def standing(self) -> Standing:
        run, path = self.bench.run, f"{self.path}/standing"
        return await run.stored(path, Standing) if await run.has_begun(path) else Standing()

    async def tell(self, **news: Any) -> None:
        files = await asyncio.to_thread(lambda: tuple(self.workspace.walk()))
        before = await self.standing()
        if (standing := before.model_copy(update={"files": files, **news})) != before:
            await self.bench.run.emit(standing)
            await self.bench.run.keep(f"{self.path}/standing", standing, Standing)
