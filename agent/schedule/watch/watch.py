"""One visit of a watch. It becomes a stored run only if the page has changed in a way that matters."""

import asyncio
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from deepthink.agent.journal.writing import save_entry
from deepthink.agent.schedule.firings import Outcome
from deepthink.agent.schedule.schedules import Schedule
from deepthink.agent.schedule.watch import KIND
from deepthink.agent.schedule.watch.changes import Change
from deepthink.agent.schedule.watch.entry import Findings, Version, draft_of, summary_of
from deepthink.agent.schedule.watch.mattering import changes_that_matter
from deepthink.agent.schedule.watch.noise import is_outage
from deepthink.agent.visits import Visit, Visits
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import WebError
from deepthink.engine.language import code_of, language_of, system_language
from deepthink.engine.progress import Progress, Report
from deepthink.engine.runs.budget import Budget
from deepthink.engine.text import one_line, shorten, storable


class Seen(NamedTuple):
    text: str
    time: datetime


class Watch:
    def __init__(self, engine: Deepthink, schedule: Schedule, now: datetime, report: Report) -> None:
        self.run = engine.runs.new(Budget())
        self._engine = engine
        self._id = schedule.id
        self._order = schedule.order
        self._now = now
        self._report = report

    async def go(self) -> Outcome:
        """The baseline is replaced last, so that after any failure the change is found again."""
        visit, database = await self.run.unless_stopped(self._visit()), self._engine.database
        new = Seen(await asyncio.to_thread(storable, visit.document.text), self._now)
        rows = await database.read("SELECT text, seen FROM baselines WHERE schedule = ?", self._id)
        if not rows:
            await self._refuse_outage(visit, new.text, None)
            outcome = Outcome("unchanged", "This first visit is the baseline.")
        elif rows[0]["text"] == new.text:
            outcome = Outcome("unchanged", "The page is as it was.")
        else:
            old = Seen(rows[0]["text"], datetime.fromtimestamp(rows[0]["seen"], UTC))
            outcome = await self._compare(visit, old, new)
        keep = "INSERT OR REPLACE INTO baselines SELECT id, ?, ? FROM schedules WHERE id = ?"
        await database.write(keep, new.text, new.time.timestamp(), self._id)
        return outcome

    async def _visit(self) -> Visit:
        (url,) = self._order.urls
        self._report(Progress(f"Reading {url}"))
        async with Visits(self._engine, self._engine.address_policy([url, *self._order.allow])) as visits:
            return await visits.read(url, fresh=True, own=True)

    async def _refuse_outage(self, visit: Visit, text: str, baseline: str | None) -> None:
        is_doubted, question = bool(visit.document.notices), self._order.subject
        if await asyncio.to_thread(is_outage, text, baseline, is_doubted=is_doubted, question=question):
            note = shorten(one_line(text.replace("#", "")), 120)
            shown = f"only “{note}”" if note else "no text"
            cause = f"The page shows {shown}; it will be tried again next time."
            raise WebError(" ".join([cause, *visit.document.notices]))

    async def _compare(self, visit: Visit, old: Seen, new: Seen) -> Outcome:
        engine, order = self._engine, self._order
        await self._refuse_outage(visit, new.text, old.text)
        usual = order.language or code_of(engine.settings.language) or system_language()
        language = await engine.parser.call(partial(language_of, new.text, usual), deadline=60)
        asked = {"title": visit.document.title, "question": order.subject, "language": language}
        changes, notices = await self.run.unless_stopped(
            changes_that_matter(engine, old.text, new.text, **asked, report=self._report)
        )
        if not changes:
            return Outcome("unchanged", " ".join(["Nothing that matters has changed.", *notices[:1]]))
        written_in = await engine.language_for(order.language, order.subject or new.text)
        return await self._write_up(visit, (old, new), changes, notices, written_in)

    async def _write_up(
        self,
        visit: Visit,
        versions: tuple[Seen, Seen],
        changes: list[Change],
        notices: list[str],
        language: str,
    ) -> Outcome:
        engine, run, title = self._engine, self.run, one_line(visit.document.title) or visit.url
        async with engine.runs.owned(run, KIND, self._order.title):
            before, after = [
                Version(await engine.archive.keep_text(text, run=run.id, url=visit.url, title=title), seen)
                for text, seen in versions
            ]
            found = Findings(self._order.subject, language, visit.url, title, before, after, changes, notices)
            entry = await save_entry(engine, run, draft_of(found))
        await run.settle()
        return Outcome("changed", summary_of(found), run.id, Path(entry.path))
