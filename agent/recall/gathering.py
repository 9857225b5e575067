"""The texts that the journal's search brings up for a question, cut up as research cuts its sources."""

import hashlib
from dataclasses import dataclass, field

from deepthink.agent.journal.entry import Listing
from deepthink.agent.journal.filters import Filter
from deepthink.agent.journal.hits import Recalled
from deepthink.agent.journal.journal import Journal
from deepthink.agent.recall.versions import newer_version
from deepthink.agent.researching.texts import Hit, Text, cut_up
from deepthink.engine.documents.document import Document
from deepthink.engine.evidence.archive import Span
from deepthink.engine.web.routes import page_address

_MOST_DISCOVERIES = 20
_MOST_PASSAGES = 6
_MOST_PAGES = 8
_WITH_DISCOVERIES = Filter(kinds=("explore", "research", "task", "watch"))


@dataclass
class Gathered:
    """`entries` has, for each text, the entry that read or holds it. `noted` are discoveries' quotes."""

    entries: dict[Text, Listing] = field(default_factory=dict)
    noted: list[Span] = field(default_factory=list)

    def is_kept(self, hit: Hit) -> bool:
        """Whether someone has thought it worth keeping: as a discovery, or by writing it."""
        text, piece = hit.text, hit.piece
        return text.own or any(
            span.hash == text.hash and span.start < piece.end and piece.start < span.end
            for span in self.noted
        )


class Gathering:
    def __init__(self, journal: Journal, language: str) -> None:
        self.gathered = Gathered()
        self._journal = journal
        self._language = language
        self._pages: set[str] = set()
        self._wanted = ""

    async def about(self, subject: str) -> None:
        journal, self._wanted = self._journal, subject
        found = await journal.nearest(subject, _MOST_DISCOVERIES)
        # Pages with a discovery come first, but may not take all the room.
        for each in found[: _MOST_PAGES // 2]:
            await self._add_discovery(each)
        for hit in await journal.passages(subject, _MOST_PASSAGES, among=("page",)):
            place = hit.url or "", hit.title, hit.entry
            if hit.span and not await self._add_page(hit.span.hash, *place):
                await self._add(hit.snippet, *place)
        for each in found[_MOST_PAGES // 2 :]:
            await self._add_discovery(each)
        for hit in await journal.passages(subject, _MOST_PASSAGES, among=("entry",)):
            notes = (await journal.open(hit.entry)).notes
            await self._add(notes, hit.entry.path.as_uri(), hit.entry.title, hit.entry, own=True)

    async def latest(self) -> None:
        """The first discovery of each of the newest entries, for a question that names no subject."""
        for entry in await self._journal.page(_WITH_DISCOVERIES, limit=_MOST_PAGES):
            found = await self._journal.discoveries(Filter(ids=(entry.id,)), _MOST_DISCOVERIES)
            for cited in (each.cited for each in found):
                if not await newer_version(self._journal, entry, cited.span.hash):
                    await self._add(cited.quote, page_address(cited.link), cited.title, entry)
                    break

    async def _add_discovery(self, found: Recalled) -> None:
        """Where its page is not read, or is no longer stored, the quote stands for it."""
        cited, url = found.cited, page_address(found.cited.link)
        if await self._add_page(cited.span.hash, url, cited.title, found.entry):
            self.gathered.noted.append(cited.span)
        else:
            text = await self._add(cited.quote, url, cited.title, found.entry)
            self.gathered.noted.append(Span(hash=text.hash, start=0, end=len(cited.quote)))

    async def _add_page(self, digest: str, url: str, title: str, entry: Listing) -> bool:
        """Whether the page is dealt with, so that no quote need stand for it."""
        if newer := await newer_version(self._journal, entry, digest):
            await self._add_page(newer[0], url, title, newer[1])
            return True
        has_room = digest not in self._pages and len(self._pages) < _MOST_PAGES
        if has_room and (stored := await self._journal.engine.archive.text(digest)):
            await self._add(stored, url, title, entry)
            self._pages.add(digest)
        return digest in self._pages

    async def _add(self, content: str, url: str, title: str, entry: Listing, *, own: bool = False) -> Text:
        digest, entries = hashlib.sha256(content.encode()).hexdigest(), self.gathered.entries
        for text in (text for text in entries if text.hash == digest):
            return text
        document = Document(title, content, "markdown" if own else "html")
        cut = await cut_up(self._journal.engine.parser, document, [self._wanted], self._language)
        entries[text := Text(len(entries) + 1, url, digest, document, cut, own=own)] = entry
        return text
