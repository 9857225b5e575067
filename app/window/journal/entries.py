"""The list of entries."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from deepthink.agent.journal.entry import Listing
from deepthink.app.window.widgets.basics import counted
from deepthink.app.window.widgets.listed import Listed, under_days

Row = Listing | str


def by_day(listings: Sequence[Listing], today: date) -> list[Row]:
    return under_days(listings, today, lambda listing: listing.created.date())


def summary(listing: Listing) -> str:
    parts = [
        {"running": "In progress", "done": "", "stopped": ""}.get(listing.status, listing.status.title())
    ]
    if listing.pages is not None and not parts[0]:
        parts.append(counted(listing.pages, "page"))
    if listing.discoveries is not None:
        parts.append(counted(listing.discoveries, "discovery", "discoveries"))
    return " · ".join(filter(None, parts)) or listing.kind.title()


class Entries(Listed[Listing]):
    def __init__(self) -> None:
        super().__init__("Entries", lambda listing: (listing.title, summary(listing)))

    def show_rows(self, rows: list[Row], wanted: Path | None) -> None:
        """Choose the entry at `wanted`, or else the first."""
        self.fill(rows)
        if not self.choose(lambda listing: listing.path == wanted):
            self.choose(lambda _: True)
