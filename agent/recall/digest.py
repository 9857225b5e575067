"""The weekly digest: the week's quotes by theme, and how they link up. No model writes any of it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from deepthink.agent.journal.draft import Cited, Draft
from deepthink.agent.journal.entry import Listing
from deepthink.agent.journal.filters import Filter
from deepthink.agent.journal.hits import OpenQuestion, Recalled
from deepthink.agent.journal.journal import Journal
from deepthink.agent.journal.markup import escape
from deepthink.agent.journal.writing import save_entry
from deepthink.agent.recall import DIGEST
from deepthink.agent.recall.likeness import likeness
from deepthink.agent.recall.linking import pairs_of
from deepthink.agent.recall.themes import Theme, themes_of
from deepthink.agent.recall.versions import newer_version
from deepthink.agent.recall.wording import RecallWording, as_earlier
from deepthink.agent.researching.passages import plain
from deepthink.engine.core import Deepthink
from deepthink.engine.language import checked_code, system_language
from deepthink.engine.locks import locked
from deepthink.engine.progress import Progress, Report, unreported
from deepthink.engine.runs.budget import Budget, Usage

_CATCHING_UP_SECONDS = 60
_MOST_READ = 5000
_MOST_GROUPED = 300
_SHOWN_OF_A_THEME = 4
_MOST_NAMED = 4
_MOST_QUESTIONS = 10


class Digested(BaseModel):
    """Also the JSON of `deepthink journal digest`. There is a `run` only if one was written now."""

    outcome: Literal["written", "empty", "exists"]
    week: str
    message: str
    entry: Path | None = None
    run: str | None = None
    status: Literal["done"] = "done"
    usage: Usage = Usage()
    discoveries: int = 0


async def write_digest(
    engine: Deepthink,
    *,
    now: datetime | None = None,
    language: str | None = None,
    report: Report = unreported,
) -> Digested:
    """Of the seven days up to `now`, less those that the last digest has; and once for each ISO week."""
    now, journal = (now or datetime.now(UTC)).astimezone(), Journal(engine)
    asked = language or engine.settings.language
    words, week = RecallWording(checked_code(asked) if asked else system_language()), _week_of(now)
    report(Progress("Reading the journal"))
    await journal.catch_up(seconds=_CATCHING_UP_SECONDS)
    async with locked(engine.home.locks / "digest.lock"):
        last = await journal.page(Filter(kinds=(DIGEST,), until=now + timedelta(days=7)), limit=2)
        for entry in (entry for entry in last if _week_of(entry.created) == week):
            return Digested(outcome="exists", week=week, entry=entry.path, message=words.say("digest_exists"))
        since = max([now - timedelta(days=7), *(entry.created for entry in last if entry.created < now)])
        only = Filter(since=since, until=now)
        found = await journal.discoveries(only, _MOST_READ)
        current = [
            each for each in found if not await newer_version(journal, each.entry, each.cited.span.hash)
        ]
        if not (found := _distinct(current)):
            return Digested(outcome="empty", week=week, message=words.say("digest_empty"))
        report(Progress("Linking the week's discoveries"))
        draft = await _Digest(journal, found, asked and checked_code(asked)).draft(only, since, now)
        run = engine.runs.new(Budget(calls=0))
        async with engine.runs.owned(run, DIGEST, draft.title):
            written = await save_entry(engine, run, draft)
            await run.set_status("done")
            await run.settle()
    message = words.say("digest_written", discoveries=words.count("discovery", len(found)))
    return Digested(
        outcome="written",
        week=week,
        message=message,
        entry=Path(written.path),
        run=run.id,
        discoveries=len(found),
    )


def _week_of(moment: datetime) -> str:
    year, week, _ = moment.astimezone().isocalendar()
    return f"{year}-W{week:02}"


def _distinct(found: Sequence[Recalled]) -> list[Recalled]:
    """The entries take turns, so that a long one does not crowd out the others."""
    own = {each.cited.quote: each for each in found if not each.entry.less}
    return sorted(own.values(), key=lambda each: each.cited.number)


class _Digest:
    def __init__(self, journal: Journal, found: list[Recalled], language: str | None) -> None:
        self._journal = journal
        self._found = found
        languages = Counter(each.entry.language or "en" for each in found)
        self._usual = languages.most_common(1)[0][0]
        # Only the multilingual encoder can compare across languages.
        self._compared = next((code for code, _ in languages.most_common() if code != "en"), "en")
        self._language = language or self._usual
        self._words = RecallWording(self._language)
        self._cited: dict[str, Cited] = {}

    async def draft(self, only: Filter, since: datetime, now: datetime) -> Draft:
        engine, words, found = self._journal.engine, self._words, self._found[:_MOST_GROUPED]
        quotes = [each.cited.quote for each in found]
        table = await likeness(engine, quotes, self._compared)
        themes = await engine.parser.call(partial(themes_of, quotes, table, self._usual), deadline=120)
        typical = {each.cited.quote for theme in themes for each in self._shown(theme)}
        by_rank = sorted(found, key=lambda each: each.cited.quote not in typical)
        pairs = await pairs_of(self._journal, by_rank, self._compared)
        entries = {each.entry.id for each in self._found}
        questions = [each for each in await self._journal.questions(only) if each.entry.id in entries]
        opening = words.say(
            "digest_opening",
            first=words.date(since.astimezone()),
            last=words.date(now),
            discoveries=words.count("discovery", len(self._found)),
            entries=words.count("entry", len(entries)),
        )
        blocks = [opening, *self._connections(pairs), *self._themes(themes), *self._questions(questions)]
        return Draft(
            kind=DIGEST,
            title=words.say("digest", date=words.date(now)),
            created=now,
            status="done",
            body="\n\n".join(blocks),
            front={"language": self._language, "week": _week_of(now)},
            cited=list(self._cited.values()),
        )

    def _connections(self, pairs: Sequence[tuple[Recalled, Recalled]]) -> Iterator[str]:
        if pairs:
            yield from [f"## {self._words.say('connections')}", self._words.say("connections_about")]
        for pair in pairs:
            yield f"**{self._words.listed([self._linked(each.entry) for each in pair])}**"
            yield "\n".join(f"- {self._quoted(each)}" for each in pair)

    def _themes(self, themes: Sequence[Theme]) -> Iterator[str]:
        for theme in themes:
            name = self._words.listed(theme.words)
            yield f"## {escape(name[0].upper() + name[1:])}"
            yield from self._listed(self._shown(theme), [self._found[index] for index in theme.members])
        placed = {index for theme in themes for index in theme.members}
        if others := [each for index, each in enumerate(self._found) if index not in placed]:
            yield f"## {self._words.say('other_finds' if themes else 'discoveries')}"
            yield from self._listed(others[:_SHOWN_OF_A_THEME], others)

    def _shown(self, theme: Theme) -> list[Recalled]:
        """The most typical, with a first one from each entry before any entry's second."""
        members, turns = [self._found[index] for index in theme.members], Counter[str]()

        def turn(each: Recalled) -> int:
            turns[each.entry.id] += 1
            return turns[each.entry.id]

        return sorted(members, key=turn)[:_SHOWN_OF_A_THEME]

    def _listed(self, shown: Sequence[Recalled], members: Sequence[Recalled]) -> Iterator[str]:
        words = self._words
        yield "\n".join(f"- {self._quoted(each)} {self._linked(each.entry)}" for each in shown)
        if rest := [each for each in members if each not in shown]:
            entries = list(dict.fromkeys(self._linked(each.entry) for each in rest))
            named = (
                words.listed(entries) if len(entries) <= _MOST_NAMED else words.count("entry", len(entries))
            )
            yield words.say("more_in", discoveries=words.count("discovery", len(rest)), entries=named)

    def _questions(self, questions: Sequence[OpenQuestion]) -> Iterator[str]:
        if questions:
            yield f"## {self._words.say('questions')}"
        for entry, group in groupby(questions[:_MOST_QUESTIONS], key=lambda each: each.entry):
            yield from [self._linked(entry), "\n".join(f"- [ ] {escape(each.text)}" for each in group)]

    def _quoted(self, found: Recalled) -> str:
        quote = found.cited.quote
        cited = replace(found.cited, number=len(self._cited) + 1, note=quote, picture=None)
        return f"{self._words.quoted(escape(plain(quote)))}[^{self._cited.setdefault(quote, cited).number}]"

    def _linked(self, entry: Listing) -> str:
        return self._words.linked(as_earlier(entry, self._journal))
