"""The runs of this home, whichever window, terminal or schedule began them."""

import asyncio
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QWidget

from deepthink.agent import chat, proxy
from deepthink.agent.browsing import explore
from deepthink.agent.browsing.task import record as task
from deepthink.agent.journal.purging import purge_run
from deepthink.app.window.live.wording import spent
from deepthink.app.window.saving import ask_where_to_save
from deepthink.app.window.schedule.wording import ENDINGS, when_in_words
from deepthink.app.window.settings.shelves import RunShelf
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.basics import button
from deepthink.app.window.widgets.shelf import shelf_line
from deepthink.app.window.widgets.states import Failure
from deepthink.engine.core import Deepthink
from deepthink.engine.files import write_atomically
from deepthink.engine.runs.runs import LIVE, RunListing

_ABOUT = (
    "Newest first. Deleting one removes its prompts, its replies and the pages that only it read; "
    "its journal entry or chat message stays."
)
# The others are resumed in their own pane, or in a terminal.
_RESUMED_HERE = (explore.KIND, task.KIND)


class RunList(RunShelf):
    resume_asked = Signal(object)

    def __init__(self, engine: Deepthink, tasks: Tasks) -> None:
        self.replacing = Failure()
        super().__init__(engine, tasks, _ABOUT, "Nothing has been run yet.")
        self._column.insertWidget(1, self.replacing)

    async def _latest(self, most: int) -> list[RunListing]:
        listings = await self._engine.runs.listings()
        return [each for each in listings if not each.parent and each.kind != proxy.KIND][:most]

    def _line(self, listing: RunListing) -> QWidget:
        kind = "chat" if listing.kind == chat.KIND else listing.kind
        facts = ENDINGS[listing.status][0], kind, when_in_words(listing.created), spent(listing.usage)
        title = listing.title or "No title"
        buttons = [*self._actions(listing), button("Export…", partial(self._ask_where, listing.run))]
        if listing.status not in LIVE:
            buttons.append(self._remover(title, partial(purge_run, self._engine, listing.run)))
        for each in buttons:
            each.setAccessibleName(f"{each.text().rstrip('…')} {title}")
        return shelf_line(title, " · ".join((*facts, listing.run)), *buttons)

    def _actions(self, listing: RunListing) -> list[QPushButton]:
        actions = []
        if listing.kind in _RESUMED_HERE and listing.status not in (*LIVE, "done"):
            actions.append(button("Resume", partial(self.resume_asked.emit, listing)))
        if listing.status in (*LIVE, "needs_approval"):
            stop = partial(self._engine.runs.request_stop, listing.run)
            actions.append(button("Stop", partial(self.change, stop)))
        return actions

    def _ask_where(self, run: str) -> None:
        def save(path: Path) -> None:
            self.replacing.hide()
            self.change(partial(self._export, run, path))

        ask_where_to_save(self, "Export the run's events", f"run-{run}.jsonl", save, self.replacing.tell)

    async def _export(self, run: str, path: Path) -> None:
        lines = (
            f"{event.model_dump_json(ensure_ascii=True)}\n" for event in await self._engine.runs.events(run)
        )
        await asyncio.to_thread(lambda: write_atomically(path, "".join(lines)))
