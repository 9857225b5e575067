"""Changing the user's files: each change is stored first, shown as a diff, and can be undone."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from deepthink.agent.workspace import planning
from deepthink.agent.workspace.diffs import Edit
from deepthink.agent.workspace.disk import State, explained, state_of
from deepthink.agent.workspace.editing import rewritten
from deepthink.agent.workspace.events import Changer, FileChanged
from deepthink.agent.workspace.ledger import Entry, Ledger
from deepthink.agent.workspace.rewinding import alone, rewind
from deepthink.agent.workspace.snapshots import Snapshot
from deepthink.agent.workspace.undoing import do, undo
from deepthink.agent.workspace.workspace import Workspace
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import ToolError
from deepthink.engine.runs.run import Run
from deepthink.engine.text import one_line

__all__ = ["Changes", "FileChanged", "Outcome"]

_MOST_EVENTS = 200


@dataclass
class Outcome:
    """`problems` say what could not be undone, or was not watched."""

    changed: list[FileChanged] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


class Changes:
    """A refusal raises `ToolError`, and leaves all as it was."""

    def __init__(self, engine: Deepthink, workspace: Workspace, run: Run) -> None:
        self.workspace = workspace
        self._run = run
        self._ledger = Ledger(engine.database)
        self._engine = engine
        self._snapshot = Snapshot()
        self._read: dict[Path, State] = {}

    def note_read(self, place: Path) -> None:
        """Blocking. `write` will not replace the file with text made from what it no longer holds."""
        self._read[place] = state_of(place, 0)

    async def write(self, path: str, content: str | bytes) -> list[FileChanged]:
        """Text takes the encoding and the line ends of the file that it replaces."""
        make = partial(rewritten, content=content) if isinstance(content, str) else lambda _: content

        def plan() -> list[Edit]:
            edits = planning.writing(self.workspace, path, make)
            if edits and self._is_unread(edits[-1]):
                raise ToolError(
                    f"“{one_line(path)}” has been changed since you read it; read it again first."
                )
            return edits

        return await self._change(path, plan)

    async def edit(self, path: str, make: Callable[[bytes | None], bytes]) -> list[FileChanged]:
        """`make` gets the file's content, or None if it is new, and gives what it is to be."""
        return await self._change(path, partial(planning.writing, self.workspace, path, make))

    async def write_all(self, contents: Mapping[str, tuple[bytes | None, bytes | None]]) -> list[FileChanged]:
        """One change to several files: what each must hold now, and is to hold. None is no file."""
        return await self._change(", ".join(contents), partial(planning.replacing, self.workspace, contents))

    async def make_folder(self, path: str) -> list[FileChanged]:
        return await self._change(path, partial(planning.making_folder, self.workspace, path))

    async def copy(self, path: str, to: str) -> list[FileChanged]:
        return await self._change(path, partial(planning.copying, self.workspace, path, to))

    async def move(self, path: str, to: str) -> list[FileChanged]:
        return await self._change(path, partial(planning.moving, self.workspace, path, to))

    async def delete(self, path: str) -> list[FileChanged]:
        return await self._change(path, partial(planning.deleting, self.workspace, path))

    async def rollback(self, run: str | None = None, path: str | None = None) -> Outcome:
        """Undo the last change in these folders, or all of a run's. `path` narrows either.

        `run` is an id, or "last" for the run that made the last change.
        """

        async def roll_back() -> Outcome:
            reverses, problems = await rewind(self._ledger, self.workspace, await self._chosen(run, path))
            return Outcome(await self._tell(reverses, "rollback", None), problems)

        return await alone(self._engine, roll_back)

    @asynccontextmanager
    async def watching(self) -> AsyncIterator[Outcome]:
        """Whatever happens to the files meanwhile, as by a command, is one change. Also after a Stop."""
        outcome = Outcome()
        before = await asyncio.to_thread(self._snapshot.renewed, self.workspace)

        async def record() -> None:
            self._snapshot = await asyncio.to_thread(before.renewed, self.workspace)
            if not (before.is_whole and self._snapshot.is_whole):
                outcome.problems.append("The workspace has too many files to watch all that commands change.")
            if edits := await asyncio.to_thread(before.edits_to, self._snapshot, self.workspace):
                stored = await self._ledger.add(self._run.id, self.workspace.folders, edits)
                outcome.changed = await self._tell(edits, "command", stored)

        try:
            yield outcome
        finally:
            await alone(self._engine, record)

    async def _change(self, path: str, plan: Callable[[], list[Edit]]) -> list[FileChanged]:
        async def change() -> list[FileChanged]:
            with explained(one_line(path)):
                edits = await asyncio.to_thread(plan)
                unread = await asyncio.to_thread(lambda: [*filter(self._is_unread, edits)])
            if not edits:
                return []
            stored = await self._ledger.add(self._run.id, self.workspace.folders, edits)
            try:
                await asyncio.to_thread(self._do_all, edits)
            except ToolError:
                await self._ledger.drop(stored)
                raise
            # Editing one part of a file does not show the run what someone else did to another.
            outdated = {edit.path: self._read[edit.path] for edit in unread}
            changed = await self._tell(edits, "tool", stored)
            self._read |= outdated
            return changed

        return await alone(self._engine, change)

    def _is_unread(self, edit: Edit) -> bool:
        """Whether someone else has changed the file since the run read it."""
        read = self._read.get(edit.path)
        return read is not None and edit.before.kind == "file" and not state_of(edit.path, 0).is_like(read)

    def _do_all(self, edits: Sequence[Edit]) -> None:
        for count, edit in enumerate(edits):
            try:
                with explained(self.workspace.shown(edit.path)):
                    do(edit)
            except ToolError:
                for done in reversed(edits[:count]):
                    with suppress(ToolError):
                        undo(self.workspace, done)
                raise

    async def _chosen(self, run: str | None, path: str | None) -> list[Entry]:
        entries = await self._ledger.within(self.workspace.folders)
        if path:
            place = await asyncio.to_thread(self.workspace.resolve, path, follow=False)
            entries = [entry for entry in entries if entry.edit.touches(place)]
        if entries and run:
            first = await self._ledger.ancestor(entries[0].run) if run == "last" else one_line(run)
            changes = await self._ledger.changes_of(first)
            entries = [entry for entry in entries if entry.change in changes]
        elif entries:
            entries = [entry for entry in entries if entry.change == entries[0].change]
        if not entries:
            raise ToolError(f"There is no {'such ' if run or path else ''}change to undo in this workspace.")
        return entries

    async def _tell(self, edits: list[Edit], by: Changer, change: int | None) -> list[FileChanged]:
        """A folder is told of only where no file in it is."""

        def told() -> list[FileChanged]:
            for place in self._read.keys() & {edit.path for edit in edits}:
                with suppress(OSError, ToolError):
                    self.note_read(place)
            parents = {edit.path.parent for edit in edits}
            return [edit.told(self.workspace, by, change) for edit in edits if edit.path not in parents]

        changed = await asyncio.to_thread(told)
        for event in changed[:_MOST_EVENTS]:
            await self._run.emit(event)
        if len(changed) > _MOST_EVENTS:
            await self._run.notice(f"{len(changed):,} files changed at once; {_MOST_EVENTS} are shown.")
        return changed
