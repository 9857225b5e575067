"""Choosing among the entries, and reading them from the index."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from deepthink.agent.journal.entry import Listing
from deepthink.agent.journal.sections import as_tag
from deepthink.engine.text import storable

# The columns of `entries` that `listing_of` reads.
LISTED = """entries.id, entries.path, entries.listing, entries.status = 'running' AND EXISTS (
    SELECT 1 FROM entries AS later WHERE later.run = entries.run AND later.status != 'running'
) AS superseded"""
IN_LIST = "IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True)
class Filter:
    """An entry must be of one of the `kinds`, and have all the `tags`. The tag `a` also admits `a/b`."""

    kinds: Sequence[str] = ()
    tags: Sequence[str] = ()
    starred: bool = False
    less: bool = False
    since: datetime | None = None
    until: datetime | None = None
    ids: Sequence[str] = ()

    def sql(self, *, for_one: bool = False) -> tuple[str, list[object]]:
        """A condition on `entries`, with its values. `for_one` makes it quick to test on a single row."""
        terms: list[tuple[str, Sequence[object]]] = [("1", ())]
        for column, names in (("kind", self.kinds), ("id", self.ids)):
            if names:
                terms.append((f"entries.{column} {IN_LIST}", [json.dumps(list(names))]))
        for tag in (as_tag(storable(tag)).casefold() for tag in self.tags):
            tagged = "SELECT entry FROM entry_tags WHERE (folded = ? OR folded > ? AND folded < ?)"
            tagged += " AND entry = entries.number" * for_one
            terms.append((f"entries.number IN ({tagged})", [tag, f"{tag}/", f"{tag}0"]))
        terms += [("entries.starred", ())] * self.starred + [("entries.less", ())] * self.less
        for comparison, moment in ((">=", self.since), ("<=", self.until)):
            if moment:
                terms.append((f"entries.created {comparison} ?", [moment.timestamp()]))
        return " AND ".join(term for term, _ in terms), [value for _, values in terms for value in values]


EVERY = Filter()


def listing_of(row: sqlite3.Row, folder: Path) -> Listing:
    listing = Listing.model_validate(
        json.loads(row["listing"]) | {"id": row["id"], "path": folder / row["path"]}
    )
    listing.created = listing.created.astimezone()
    if row["superseded"]:
        listing.status = "superseded"
    return listing
