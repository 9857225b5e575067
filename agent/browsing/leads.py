"""The links that have been seen and not yet followed, ranked by what they promise."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from deepthink.browser.reading import Link
from deepthink.engine.evidence.ranking import Query, Ranker, bm25
from deepthink.engine.evidence.words import terms, tokens
from deepthink.engine.language import shipped, word_set
from deepthink.engine.workers.worker import Worker

MOST_FAILURES = 2

_NOT_A_PAGE = re.compile(
    r"\.(zip|gz|bz2|xz|tar|tgz|7z|rar|exe|msi|dmg|deb|rpm|iso|whl|jar|apk|png|jpe?g|gif|svg|webp|ico|mp[34]|wav"
    r"|ogg|webm|mov|avi|css|js|json|xml|rss|atom|epub|docx?|xlsx?|pptx?|py|c|h|sh)$",
    re.IGNORECASE,
)
_TRACKING = re.compile(r"utm_\w+|fbclid|gclid|highlight")
_MOST_LEADS = 3000
_MOST_EMBEDDED = 700
_MOST_CONTEXTS = 40
_MOST_MENTIONS = 6
# A list of contents promises nothing itself, but is the way on when no link does.
_SIGNPOST = 0.36


def page_key(url: str) -> str:
    """What two addresses of one page have in common."""
    parts = urlsplit(url)
    query = urlencode([pair for pair in parse_qsl(parts.query, True) if not _TRACKING.fullmatch(pair[0])])
    path = re.sub(r"/(index(\.\w\w)?\.(html?|php|md))?$", "", unquote(parts.path))
    return f"{parts.netloc.lower().removeprefix('www.')}{path}{'?' * bool(query)}{query}"


def section_of(url: str) -> str:
    """The host and first folder of an address: pages that share them tend to be alike."""
    parts = urlsplit(url)
    return f"{parts.netloc}/{parts.path.lstrip('/').partition('/')[0] if parts.path.count('/') > 1 else ''}"


@dataclass
class Mention:
    """One link to a page. `source` is the address of the page that holds it; None for a search result."""

    url: str
    label: str
    wording: str
    context: str
    source: str | None
    score: float = 0.0


@dataclass
class Lead:
    key: str
    section: str
    is_signpost: bool
    mentions: list[Mention] = field(default_factory=list)
    promise: float = 0.0

    @property
    def best(self) -> Mention:
        return max(self.mentions, key=lambda mention: mention.score)


def gather(links: Sequence[Link], source: str | None, query: Query, language: str) -> list[Lead]:
    """A worker's job: group links by page, keeping each one's first mention and those nearest the query."""
    usable = [link for link in links if _may_be_worth_reading(link)]
    mentions = [Mention(k.url, k.text[:120], _wording(k), k.context[:300], source) for k in usable]
    table = bm25(query.wordings, [f"{m.wording} {m.context}" for m in mentions], language)
    leads: dict[str, Lead] = {}
    for mention, *scores in zip(mentions, *table, strict=True):
        mention.score, key = max(scores), page_key(mention.url)
        if key not in leads:
            leads[key] = Lead(key, section_of(mention.url), _is_signpost(mention))
        leads[key].mentions.append(mention)
    for lead in leads.values():
        first, *others = lead.mentions
        lead.mentions = [first, *(m for m in sorted(others, key=lambda m: -m.score)[:2] if m.score > 0)]
    return sorted(leads.values(), key=lambda lead: -lead.best.score)[:_MOST_LEADS]


class Leads:
    def __init__(self, ranker: Ranker, worker: Worker) -> None:
        self.failures: Counter[str] = Counter()
        self._ranker = ranker
        self._worker = worker
        self._leads: dict[str, Lead] = {}
        self._visited: set[str] = set()
        self._signposts_taken = 0
        self._shunned: list[tuple[set[str], str]] = []
        # For each section, pages that gave a discovery less pages that gave none.
        self._yield: Counter[str] = Counter()

    async def gather(
        self, links: Sequence[Link], source: str | None, query: Query, language: str
    ) -> list[Lead]:
        return await self._worker.call(partial(gather, links, source, query, language), deadline=60)

    async def add(self, found: Iterable[Lead], query: Query, language: str) -> None:
        fresh = [lead for lead in found if self.is_open(lead.key)]
        await self._score([mention for lead in fresh for mention in lead.mentions], query, language)
        for lead in fresh:
            known = self._leads.setdefault(lead.key, lead)
            if known is not lead:
                known.is_signpost |= lead.is_signpost
                # The newest comes first, since its page is the likeliest to be still open.
                mentions = sorted(lead.mentions + known.mentions, key=lambda mention: -mention.score)
                known.mentions = mentions[:_MOST_MENTIONS]
        self._leads = {lead.key: lead for lead in self.ranked()[:_MOST_LEADS]}

    async def refocus(self, query: Query, language: str) -> None:
        self._yield.clear()
        self._signposts_taken = 0
        await self._score([m for lead in self._leads.values() for m in lead.mentions], query, language)

    def find(self, url: str) -> Lead | None:
        return self._leads.get(page_key(url))

    def is_open(self, key: str) -> bool:
        return key not in self._visited and self.failures[key] < MOST_FAILURES

    def visit(self, url: str) -> None:
        key = page_key(url)
        self._visited.add(key)
        if (lead := self._leads.pop(key, None)) and lead.is_signpost:
            self._signposts_taken += 1

    def learn(self, url: str, *, fruitful: bool) -> None:
        self._yield[section_of(url)] += 1 if fruitful else -1

    def shun(self, subject: str, language: str) -> None:
        if words := set(terms(subject, language)):
            self._shunned.append((words, language))

    def is_shunned(self, text: str) -> bool:
        return any(words <= set(terms(text, language)) for words, language in self._shunned)

    def ranked(self) -> list[Lead]:
        leads = [lead for lead in self._leads.values() if self.is_open(lead.key)]
        for lead in leads:
            lead.promise = self._promise(lead)
        return sorted(leads, key=lambda lead: -lead.promise)

    def _promise(self, lead: Lead) -> float:
        promise = lead.best.score
        if lead.is_signpost:
            promise = max(promise, _SIGNPOST * 0.85**self._signposts_taken + 0.1 * promise)
        promise += 0.03 * max(-4, min(1, self._yield[lead.section]))
        return promise - 0.2 * self.failures[lead.key] - self.is_shunned(lead.best.wording)

    async def _score(self, mentions: list[Mention], query: Query, language: str) -> None:
        """Every link is ranked by its words; by meaning too, as many as there is time for."""
        if not mentions:
            return
        own = await self._ranker.by_words(query, [m.wording for m in mentions], language)
        around = await self._ranker.by_words(query, [m.context for m in mentions], language)
        embedded = (-(own + around)).argsort(kind="stable")[:_MOST_EMBEDDED]
        meaning = await self._ranker.by_meaning(query, [mentions[i].wording for i in embedded])
        if meaning is not None:
            own *= 0.35
            own[embedded] += 0.65 * meaning
            telling = [i for i in (-around).argsort(kind="stable")[:_MOST_CONTEXTS] if around[i] > 0]
            meaning = await self._ranker.by_meaning(query, [mentions[i].context for i in telling])
            around *= 0.35
            around[telling] += 0 if meaning is None else 0.65 * meaning
        for mention, by_label, by_context in zip(mentions, own.tolist(), around.tolist(), strict=True):
            mention.score = max(by_label, 0.6 * by_label + 0.4 * by_context)


def _wording(link: Link) -> str:
    """The label, with the words of the address where the label says little."""
    label = re.sub(r"^[\dA-Z]{1,2}(\.\d+)*\.\s+", "", link.text[:120])
    if len(tokens(label)) > 2:
        return label
    name = unquote(urlsplit(link.url).path).rstrip("/").rpartition("/")[2].partition(".")[0]
    extra = [word for word in tokens(name) if word.isalpha() and word.casefold() not in label.casefold()]
    return " ".join([label, *extra]).strip()


def _is_listed(text: str, name: str) -> bool:
    """Whether a short label holds a word or phrase from this list, in any shipped language."""
    words = tokens(text.casefold())
    runs = {" ".join(words[start : start + size]) for start in range(len(words)) for size in (1, 2, 3)}
    return len(words) <= 4 and any(not runs.isdisjoint(word_set(code, name)) for code in shipped())


def _is_signpost(mention: Mention) -> bool:
    last_words = " ".join(tokens(mention.label)[-1:]) if len(tokens(mention.label)) <= 4 else ""
    return not urlsplit(mention.url).fragment and _is_listed(last_words, "signposts")


def _may_be_worth_reading(link: Link) -> bool:
    try:
        path = urlsplit(link.url).path
    except ValueError:
        return False
    is_chore = (link.navigation or len(tokens(link.text)) <= 2) and _is_listed(link.text, "chores")
    return not (_NOT_A_PAGE.search(path) or is_chore)
