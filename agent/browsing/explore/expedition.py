"""What the explorer knows while it runs: what it is after, what is in each tab, and where it could go."""

import random
from dataclasses import dataclass, field
from functools import partial

from deepthink.agent.browsing.explore.events import PageRead
from deepthink.agent.browsing.explore.findings import Finding, Study, findings, study, twins
from deepthink.agent.browsing.explore.leads import Lead, Leads, page_key
from deepthink.agent.browsing.explore.past import Past
from deepthink.agent.browsing.explore.record import Record
from deepthink.agent.browsing.explore.site_names import SiteNames
from deepthink.agent.browsing.explore.thoughts import Thoughts
from deepthink.agent.browsing.territory import Territory
from deepthink.agent.journal.hits import Recalled
from deepthink.agent.journal.journal import Journal
from deepthink.browser.outcome import PageError
from deepthink.browser.session import Browser
from deepthink.browser.tab import Tab
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import WorkerError
from deepthink.engine.evidence.ranking import Query, Ranker
from deepthink.engine.progress import Progress, Report
from deepthink.engine.runs.run import Run
from deepthink.engine.settings import Pace
from deepthink.engine.web.folders import site_name
from deepthink.engine.web.routes import page_address

_LINKS_THAT_COUNT = 3
_QUOTES_COMPARED = 80
_MOST_LOOKED_UP = 12
# On a page whose best is already noted, what falls far short of that is only scraps.
_NO_SCRAP = 0.7


@dataclass
class Reading:
    """A page that has been read. `findings` are those not yet noted, best first."""

    url: str
    title: str
    hash: str
    study: Study
    links: set[str]
    findings: list[Finding] = field(default_factory=list)
    noted: int = 0


class Expedition:
    def __init__(
        self,
        engine: Deepthink,
        run: Run,
        record: Record,
        browser: Browser,
        territory: Territory,
        *,
        most_tabs: int,
        pace: Pace,
        report: Report,
    ) -> None:
        assert record.began is not None
        self.engine = engine
        self.run = run
        self.record = record
        self.browser = browser
        self.territory = territory
        self.most_tabs = most_tabs
        self.pace = pace
        self.random = random.Random(record.began.seed)
        self.model = record.began.options.model_in(engine)
        self.thoughts = Thoughts(self.model, engine.encoders, run, record.language)
        self.ranker = Ranker(engine.encoders, engine.parser)
        self._names = SiteNames()
        self.past = Past(
            None if record.began.options.fresh else Journal(engine), run, record, territory.folders
        )
        self.leads = Leads(self.ranker, engine.parser, self._names, self.past.freshness)
        self.query = Query(record.topic or "")
        # The path under which this turn's model calls and actions are stored.
        self.path = "start"
        # The page that linked to the one being opened.
        self.came_from: str | None = None
        self.searched: set[tuple[str, str]] = set()
        self._report = report
        self._readings: dict[int, Reading] = {}
        self._unreadable: dict[int, str] = {}
        self._tab_finds: dict[int, int] = {}
        self._prepared: set[bool] = set()
        # For each page's key, the address under which it was recorded.
        self._recorded: dict[str, str] = {}

    @property
    def page(self) -> Reading | None:
        return self.reading_in(self.browser.current)

    @property
    def page_language(self) -> str:
        return self.page.study.language if self.page else self.record.language

    def reading_in(self, tab: Tab) -> Reading | None:
        reading = self._readings.get(tab.id)
        return reading if reading and page_key(reading.url) == page_key(tab.url) else None

    def holder_of(self, key: str) -> tuple[Tab, Reading] | None:
        """A tab whose page links to the page with this key; the current one if it does."""
        for tab in [self.browser.current, *self.browser.tabs]:
            if (reading := self.reading_in(tab)) and key in reading.links:
                return tab, reading
        return None

    def doing(self, label: str) -> None:
        self._report(Progress(label))

    async def prepare_encoders(self, language: str) -> None:
        """Once any text is not English, everything is compared in the multilingual model's space."""
        multilingual = self.ranker.multilingual or language != "en"
        if multilingual not in self._prepared:
            for notice in await self.engine.encoders.prepare(multilingual, self._report):
                await self.run.notice(notice)
            self._prepared.add(multilingual)
        self.ranker.multilingual = multilingual

    async def refocus(self, query: Query) -> None:
        self.query = query
        await self.past.turn_to(query.text)
        await self.leads.refocus(query, self.page_language)
        for tab in self.browser.tabs:
            if reading := self.reading_in(tab):
                reading.noted = 0
                await self.weigh(reading, query)

    async def add_leads(self, leads: list[Lead], language: str) -> None:
        await self.past.look_up(leads)
        await self.leads.add(leads, self.query, language)
        self.past.keep_only(self.leads.keys)

    async def weigh(self, reading: Reading, query: Query) -> None:
        query = self._names.narrow(query, site_name(reading.url))
        page, noted = reading.study, await self.past.noted_on(reading.url)
        found = await findings(self.ranker, query, page, reading.title, len(noted)) if query.text else []
        found = [each for each in found if not self.leads.is_shunned(each.candidate.quote)]
        reading.findings = await self._new_to_the_journal(reading, found, noted)
        await self.drop_what_is_said(reading)

    async def drop_what_is_said(self, reading: Reading) -> None:
        said = [discovery.quote for discovery in self.record.discoveries]
        new = [finding for finding in reading.findings if finding.candidate.quote not in said]
        repeated = await twins(self.ranker, new, said[-_QUOTES_COMPARED:], reading.study.language)
        reading.findings = [finding for finding in new if finding not in repeated]

    async def observe(self, *, again: bool = False) -> str | None:
        """Read the current tab's page unless that is done. Returns what went wrong, if anything did."""
        tab = self.browser.current
        is_known = self.page or self._unreadable.get(tab.id) == tab.url
        if (is_known and not again) or not tab.url.startswith("http"):
            return None
        try:
            await self._read(tab)
        except PageError as error:
            self.give_up_on(tab)
            return str(error)
        return None

    def give_up_on(self, tab: Tab) -> None:
        """What an error page says is not evidence, so it is never read."""
        self._unreadable[tab.id] = tab.url

    def credit(self, reading: Reading) -> None:
        reading.noted += 1
        self._tab_finds[self.browser.current.id] = len(self.record.steps)
        if reading.noted == 1:
            self.leads.learn(reading.url, fruitful=True)

    def productivity(self, tab: Tab, ranked: list[Lead]) -> float:
        """What a tab has lately given, and what its page still offers."""
        reading = self.reading_in(tab)
        if reading is None:
            return -1.0
        offered = [lead.promise for lead in ranked if lead.key in reading.links][:_LINKS_THAT_COUNT]
        since_find = len(self.record.steps) - self._tab_finds.get(tab.id, -100)
        return sum(offered) / _LINKS_THAT_COUNT + 0.2 * 0.8**since_find

    async def _new_to_the_journal(
        self, reading: Reading, found: list[Finding], noted: list[Recalled]
    ) -> list[Finding]:
        async def twins_among(findings: list[Finding], known: list[Recalled]) -> dict[Finding, Recalled]:
            quotes = [each.cited.quote for each in known]
            repeated = await twins(self.ranker, findings, quotes, reading.study.language)
            return {finding: known[index] for finding, index in repeated.items()}

        here = await twins_among(found, noted)
        bar = _NO_SCRAP * max((finding.worth for finding in here), default=0)
        left = [each for each in found if each not in here and each.worth >= bar][:_MOST_LOOKED_UP]
        elsewhere = await twins_among(left, await self.past.like([each.candidate.quote for each in left]))
        await self.past.pass_over(reading.url, reading.title, [*here.values(), *elsewhere.values()])
        return [each for each in left if each not in elsewhere]

    async def _read(self, tab: Tab) -> None:
        self.doing(f"Reading “{tab.title or site_name(tab.url)}”")
        await tab.decline_cookies()
        text = await tab.read()
        try:
            page = await self.engine.parser.call(
                partial(study, text.blocks, text.language, self.record.language), deadline=60
            )
        except WorkerError as error:
            raise PageError(f"The page could not be read. {error}") from error
        if page.candidates:
            await self.prepare_encoders(page.language)
        url, title = page_address(text.url), text.title or site_name(text.url)
        await self.territory.note_reading(url)
        self.leads.visit(url)
        self._names.learn(site_name(url), title)
        query = self._names.narrow(self.query, site_name(url))
        leads = await self.leads.gather(text.links, url, query, page.language)
        leads = [lead for lead in leads if self.territory.admits(lead.best.url)]
        await self.add_leads(leads, page.language)
        lasting = self.territory.folders.lasting_url(url)
        digest = await self.engine.archive.keep_text(page.text, run=self.run.id, url=lasting, title=title)
        reading = Reading(url, title[:200], digest, page, {lead.key for lead in leads})
        await self.weigh(reading, self.query)
        await self._remember(reading, tab)
        open_tabs = {other.id for other in self.browser.tabs}
        self._readings = {id: old for id, old in self._readings.items() if id in open_tabs} | {
            tab.id: reading
        }

    async def _remember(self, reading: Reading, tab: Tab) -> None:
        # A pause may cut in between a page's event and whatever follows it, so the record is asked.
        self._recorded |= {page_key(page.url): page.url for page in self.record.pages[len(self._recorded) :]}
        if same := self._recorded.get(page_key(reading.url)):
            reading.url = same
            reading.noted = sum(discovery.url == same for discovery in self.record.discoveries)
            return
        if not reading.findings and reading.study.candidates and reading.url not in self.record.passed_over:
            self.leads.learn(reading.url, fruitful=False)
        picture = await tab.picture()
        await self.run.emit(
            PageRead(
                step=len(self.record.steps) + 1,
                url=reading.url,
                link=self.territory.folders.lasting_url(reading.url),
                title=reading.title,
                text_hash=reading.hash,
                parent=self.came_from,
                picture=await self.engine.archive.keep_picture(picture, run=self.run.id) if picture else None,
            )
        )
