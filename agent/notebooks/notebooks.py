"""The notebooks of a home. One is a run that is done from its start, and gains events ever after."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager

from deepthink.agent.journal.folder import locked
from deepthink.agent.journal.marks import checked_tag
from deepthink.agent.journal.purging import purge_run
from deepthink.agent.notebooks import KIND, index
from deepthink.agent.notebooks.events import Switched, Tagged, Thought
from deepthink.agent.notebooks.index import Listing, Query
from deepthink.agent.notebooks.notebook import AT_THE_END, Notebook, Place
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import InputError
from deepthink.engine.runs.budget import Budget
from deepthink.engine.runs.run import Run
from deepthink.engine.text import one_line, shorten, storable

_LONGEST_TITLE = 200


class Notebooks:
    """A `name` is a notebook's id, the start of one, or its whole title."""

    def __init__(self, engine: Deepthink) -> None:
        self._engine = engine

    async def new(
        self, title: str, *, mode: str | None = None, tags: Iterable[str] = (), drafts: Sequence[Thought] = ()
    ) -> Notebook:
        if not (title := shorten(one_line(title), _LONGEST_TITLE)):
            raise InputError("The notebook's title is empty; give it one.")
        checked, runs = _distinct(map(checked_tag, tags)), self._engine.runs
        mode = mode and await self._mode_named(mode)
        run = runs.new(Budget())
        run.listeners.append((notebook := Notebook(run=run.id, title=title)).take)
        async with locked(self._engine.home, KIND):
            async with runs.owned(run, KIND, title):
                if mode:
                    await run.emit(Switched(mode=mode))
                if checked:
                    await run.emit(Tagged(tags=checked))
                for thought in notebook.placed(drafts):
                    await run.emit(thought)
            await run.settle()
        return notebook

    async def get(self, name: str) -> Notebook:
        id = await self.id_of(name)
        return await asyncio.to_thread(Notebook.of, id, await self._engine.runs.events(id))

    async def id_of(self, name: str) -> str:
        name = one_line(name)
        query = "SELECT id FROM runs WHERE kind = ? AND (substr(id, 1, ?) = ? OR title = ? COLLATE NOCASE)"
        rows = await self._engine.database.read(query, KIND, len(name), name, name)
        if not name or len(rows) != 1:
            many = "several notebooks" if name and rows else "no notebook"
            raise InputError(
                f"“{shorten(name, 60)}” names {many}; take an id from `deepthink notebook list`."
            )
        return str(rows[0]["id"])

    async def add(self, name: str, drafts: Sequence[Thought], place: Place = AT_THE_END) -> list[Thought]:
        """The drafts, with their numbers."""
        async with self._writing(name) as (notebook, run):
            thoughts = notebook.placed(drafts, place)
            for thought in thoughts:
                await run.emit(thought)
        return thoughts

    async def switch(self, name: str, mode: str, reason: str = "") -> Notebook:
        switched = Switched(mode=await self._mode_named(mode), reason=storable(reason).strip())
        async with self._writing(name) as (notebook, run):
            await run.emit(switched)
        return notebook

    async def tag(self, name: str, *, add: Iterable[str] = (), remove: Iterable[str] = ()) -> Notebook:
        added, removed = list(map(checked_tag, add)), {checked_tag(tag).casefold() for tag in remove}
        async with self._writing(name) as (notebook, run):
            tags = _distinct(tag for tag in [*notebook.tags, *added] if tag.casefold() not in removed)
            if tags != notebook.tags:
                await run.emit(Tagged(tags=tags))
        return notebook

    async def search(self, query: Query | None = None) -> list[Listing]:
        """The best match first; with no words, the one changed last."""
        return await index.search(self._engine.database, query or Query())

    async def delete(self, name: str) -> str:
        async with locked(self._engine.home, KIND):
            await purge_run(self._engine, id := await self.id_of(name))
        return id

    @asynccontextmanager
    async def _writing(self, name: str) -> AsyncIterator[tuple[Notebook, Run]]:
        """Writers take turns, also between processes, so that each numbers its thoughts after the last."""
        async with locked(self._engine.home, KIND):
            notebook = await self.get(name)
            assert notebook.run is not None
            run = await self._engine.runs.continuing(notebook.run, Budget())
            run.status = "done"
            run.listeners.append(notebook.take)
            yield notebook, run

    async def _mode_named(self, name: str) -> str:
        return (await asyncio.to_thread(self._engine.modes.get, name)).name


def _distinct(tags: Iterable[str]) -> tuple[str, ...]:
    spellings: dict[str, str] = {}
    for tag in tags:
        spellings.setdefault(tag.casefold(), tag)
    return tuple(spellings.values())
