"""What the journal already has on the explorer's focus and pages.

It is asked about one focus, page or passage at a time, and never read whole. Its text is only compared
with: none of it is put in a prompt, from where it could reach a search or a page.
"""

import asyncio
import json
import math
from collections import Counter
from collections.abc import Collection, Sequence

from deepthink.agent.browsing.explore.events import BuiltOn, Earlier
from deepthink.agent.browsing.explore.leads import Lead, page_key
from deepthink.agent.browsing.explore.record import Record
from deepthink.agent.journal.entry import Listing
from deepthink.agent.journal.hits import Recalled
from deepthink.agent.journal.journal import Journal
from deepthink.agent.recall.taste import Taste
from deepthink.agent.recall.wording import RecallWording, as_earlier
from deepthink.engine.runs.run import Run
from deepthink.engine.web.folders import Folders
from deepthink.engine.web.routes import page_address

_CATCHING_UP_SECONDS = 2
_MOST_RECALLED = 150
_LIKE_A_QUOTE = 4
_ON_THE_FOCUS = 0.35
_MOST_OF_ITS_WORDS = 0.5
_MOST_NAMED = 3
_READINGS_THAT_COUNT = 3
# The share of its promise that a page keeps for each earlier reading: for something else, for this focus and
# with a find, and for this focus in vain.
_ELSEWHERE, _FRUITFUL, _IN_VAIN = 0.95, 0.88, 0.72
_READERS = """
SELECT value AS url, (
    SELECT json_group_array(id) FROM (
        SELECT id FROM held_texts JOIN entries USING (run) WHERE url = value AND run != ?2
        ORDER BY held_texts.rowid DESC LIMIT ?3
    )
) AS entries FROM json_each(?1)
"""


class Past:
    """With no journal it knows nothing, which is what a fresh run asks for."""

    def __init__(self, journal: Journal | None, run: Run, record: Record, folders: Folders) -> None:
        self._journal = journal
        self._run = run
        self._record = record
        self._folders = folders
        self._words = RecallWording(record.language)
        self._kin: set[str] = set()
        self._fruitful: set[str] = set()
        # For each page's key, the latest entries that read it.
        self._readers: dict[str, list[str]] = {}

    async def open(self) -> None:
        if self._journal:
            await self._journal.catch_up(seconds=_CATCHING_UP_SECONDS)

    async def wanted(self, subjects: list[str]) -> list[str]:
        """Without those like an entry that the user has marked “less of this”."""
        if self._journal is None:
            return subjects
        return await (await Taste.of(self._journal, self._record.language)).without_the_unwanted(subjects)

    async def turn_to(self, interest: str) -> None:
        if self._journal is None:
            return
        near = self._earlier(await self._journal.nearest(interest, _MOST_RECALLED))
        bearing = [each for each in near if _bears_on_the_focus(each)]
        counts = Counter(each.entry.id for each in bearing)
        self._kin, self._fruitful = set(counts), {page_key(each.cited.url) for each in bearing}
        entries = {each.entry.id: each.entry for each in bearing}
        named = [entries[id] for id, _ in counts.most_common(_MOST_NAMED)]
        if any(entry.id not in self._record.built_on for entry in named):
            words = self._words
            text = words.say(
                "building",
                discoveries=words.count("discovery", len({each.cited.quote for each in bearing})),
                entries=words.listed(list(dict.fromkeys(words.quoted(entry.title) for entry in named))),
            )
            await self._run.emit(BuiltOn(text=text, entries=self._linked(named)))

    async def look_up(self, leads: Sequence[Lead]) -> None:
        """Learn which of these pages have been read."""
        new = {lead.key: page_address(lead.best.url) for lead in leads if lead.key not in self._readers}
        if self._journal is None or not new:
            return
        keys = await asyncio.to_thread(lambda: {self._folders.lasting_url(new[key]): key for key in new})
        values = json.dumps(list(keys)), self._run.id, _READINGS_THAT_COUNT
        rows = await self._journal.engine.database.read(_READERS, *values)
        self._readers |= {keys[row["url"]]: json.loads(row["entries"]) for row in rows}

    def keep_only(self, keys: Collection[str]) -> None:
        """Forget the pages that are no longer leads, of which a long run meets no end."""
        self._readers = {key: self._readers[key] for key in keys if key in self._readers}

    def has_read(self, key: str) -> bool:
        return bool(self._readers.get(key))

    def freshness(self, key: str) -> float:
        """1 for a page that was never read, and less for each time that it was."""
        for_this = _FRUITFUL if key in self._fruitful else _IN_VAIN
        return math.prod(for_this if id in self._kin else _ELSEWHERE for id in self._readers.get(key, ()))

    async def noted_on(self, url: str) -> list[Recalled]:
        found = await self._journal.discoveries_on([url]) if self._journal else []
        return self._earlier(found)[:_MOST_RECALLED]

    async def like(self, quotes: Sequence[str]) -> list[Recalled]:
        """For each quote, the few discoveries nearest to it, from whatever page."""
        if self._journal is None:
            return []
        return self._earlier(
            [each for quote in quotes for each in await self._journal.nearest(quote, _LIKE_A_QUOTE)]
        )

    async def pass_over(self, url: str, title: str, twins: Sequence[Recalled]) -> None:
        """Record that a page has passages which these discoveries have already made."""
        if (count := len(twins)) > self._record.passed_over.get(url, 0):
            words = self._words
            text = words.say("passing", passages=words.count("passage", count), page=words.quoted(title))
            entries = self._linked(list({twin.entry.id: twin.entry for twin in twins}.values()))
            await self._run.emit(BuiltOn(text=text, entries=entries, url=url, passed_over=count))

    def _earlier(self, found: Sequence[Recalled]) -> list[Recalled]:
        """A long or a resumed run has an entry of its own by now."""
        return [each for each in found if each.entry.run != self._run.id]

    def _linked(self, entries: Sequence[Listing]) -> list[Earlier]:
        assert self._journal is not None
        return [as_earlier(entry, self._journal) for entry in entries[:_MOST_NAMED]]


def _bears_on_the_focus(found: Recalled) -> bool:
    return found.coverage >= _MOST_OF_ITS_WORDS if found.likeness is None else found.likeness >= _ON_THE_FOCUS
