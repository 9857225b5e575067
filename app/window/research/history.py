"""The list of earlier research, whether it was asked for here, in a terminal or by a schedule."""

from collections.abc import Sequence
from datetime import datetime

from deepthink.agent.researching import KIND
from deepthink.app.window.research.wording import state_of
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.sidebar import Names, Sidebar
from deepthink.engine.runs.runs import RunListing, Runs

_NAMES = Names("Research questions", "New research", "Reports are listed here, and saved in your journal.")


class History(Sidebar[RunListing]):
    """It searches the questions. The Journal searches what the reports say."""

    def __init__(self, runs: Runs, tasks: Tasks) -> None:
        super().__init__(tasks, _NAMES)
        self._runs = runs

    async def _find(self, words: str) -> Sequence[RunListing]:
        wanted = words.casefold().split()
        listings = await self._runs.listings(kind=KIND)
        return [each for each in listings if all(word in each.title.casefold() for word in wanted)]

    def _id_of(self, item: RunListing) -> str:
        return item.run

    def _time_of(self, item: RunListing) -> datetime:
        return item.created

    def _describe(self, item: RunListing) -> tuple[str, str]:
        return item.title, f"{item.created.astimezone():%H:%M} · {state_of(item.status)}"
