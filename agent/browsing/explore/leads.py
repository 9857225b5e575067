"""The links that have been seen and not yet followed, ranked by what they promise."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from deepthink.agent.browsing.explore.site_names import SiteNames
from deepthink.browser.reading import Link
from deepthink.engine.evidence.ranking import Query, Ranker, bm25
from deepthink.engine.evidence.words import phrases_in, terms, tokens
from deepthink.engine.language import in_any_language
from deepthink.engine.web.folders import site_name
from deepthink.engine.web.routes import page_address, route_of
from deepthink.engine.workers.worker import Worker

MOST_FAILURES = 2

_NOT_A_PAGE = re.compile(
    r"\.(zip|gz|bz2|xz|tar|tgz|7z|rar|exe|msi|dmg|deb|rpm|iso|whl|jar|apk|png|jpe?g|gif|svg|webp|ico|mp[34]|wav"
    r"|ogg|webm|mov|avi|css|js|json|xml|rss|atom|doc|ppt|py|c|h|sh)$",
    re.IGNORECASE,
)
# A wiki names a page after its subject, which may be Node.js.
_ARTICLE = re.compile(r"/wiki/[^/:]+")
_TRACKING = re.compile(r"utm_\w+|fbclid|gclid|highlight")
# docsify names a heading as "?id=the-dance" or "?id=_1-intro". Elsewhere, "?id=42" is a page of its own.
_HEADING = re.compile(r"\?id=((%[\dA-F]{2}|[a-z])+(-[^&]*)?|_\d[^&]*)$")
_MOST_LEADS = 3000
_MOST_LABELS = 600
_MOST_CONTEXTS = 40
_MOST_RERANKED = 30
_MOST_MENTIONS = 6
_FITTING = 0.35
_ENTRANCE_PAGES = 1
# A list of contents promises nothing itself, but is the way on when no link does.
_SIGNPOSTS = {"contents": 0.56, "signposts": 0.36}


def page_key(url: str) -> str:
    """What two addresses of one page have in common."""
    route = unquote(_HEADING.sub("", route_of(url))).strip("!/") if "#" in url else ""
    return _key_of(url.partition("#")[0]) + (f"#{route}" if route else "")


@lru_cache(maxsize=2000)
def _key_of(url: str) -> str:
    parts = urlsplit(url)
    query = urlencode([pair for pair in parse_qsl(parts.query, True) if not _TRACKING.fullmatch(pair[0])])
    path = re.sub(r"/(index(\.\w\w)?\.(html?|php|md))?$", "", unquote(parts.path))
    return f"{parts.netloc.lower().removeprefix('www.')}{path}{'?' * bool(query)}{query}"


def section_of(url: str) -> str:
    """The host and first folder of an address: pages that share them tend to be alike."""
    parts = urlsplit(url)
    return f"{parts.netloc}/{parts.path.lstrip('/').partition('/')[0] if parts.path.count('/') > 1 else ''}"


def subject_of(label: str, language: str) -> str | None:
    """The part of a link's label that names a subject in plain words, if any does."""
    subject = label.replace(" - ", " — ").rpartition(" — ")[2].strip()
    is_plain = all(character.isalpha() or character in " -'’" for character in subject)
    return subject if is_plain and len(terms(subject, language)) >= 2 and len(tokens(subject)) <= 6 else None


@dataclass
class Mention:
    """One link to a page. `source` is the address of the page that holds it; None for a search result."""

    url: str
    label: str
    wording: str
    context: str
    source: str | None
    site: str
    score: float = 0.0


@dataclass
class Lead:
    key: str
    section: str
    # What it promises as a list of other pages; 0 if it is none.
    signpost: float
    mentions: list[Mention] = field(default_factory=list)
    promise: float = 0.0

    @property
    def best(self) -> Mention:
        return max(self.mentions, key=lambda mention: mention.score)

    @property
    def score(self) -> float:
        """A link into a page vouches for one part of it, and a link to the page for all of it.

        Each further page that points here in a fitting context adds a little.
        """
        best = self.best.score
        whole = max((each.score for each in self.mentions if _is_whole(each.url)), default=0.5 * best)
        vouching = {each.source for each in self.mentions if each.score >= _FITTING}
        return 0.7 * best + 0.3 * whole + 0.04 * min(2, max(0, len(vouching) - 1))


def gather(links: Sequence[Link], source: str | None, query: Query, language: str) -> list[Lead]:
    """A worker's job: group links by page, keeping each one's first mention and those nearest the query."""
    usable = [link for link in links if _may_be_worth_reading(link)]
    mentions = [
        Mention(k.url, k.text[:120], _wording(k), _context(k), source, site_name(k.url)) for k in usable
    ]
    table = bm25(query.wordings, [f"{m.wording} {m.context}" for m in mentions], language)
    leads: dict[str, Lead] = {}
    for mention, *scores in zip(mentions, *table, strict=True):
        mention.score, key = max(scores), page_key(mention.url)
        if key not in leads:
            leads[key] = Lead(key, section_of(mention.url), _signpost(mention))
        leads[key].mentions.append(mention)
    for lead in leads.values():
        first, *others = lead.mentions
        lead.mentions = [first, *(m for m in sorted(others, key=lambda m: -m.score)[:2] if m.score > 0)]
    return sorted(leads.values(), key=lambda lead: -lead.best.score)[:_MOST_LEADS]


class Leads:
    def __init__(
        self, ranker: Ranker, worker: Worker, names: SiteNames, freshness: Callable[[str], float]
    ) -> None:
        """`freshness` is the share of its promise that earlier runs have left to the page with a key."""
        self._freshness = freshness
        self.failures: Counter[str] = Counter()
        self._ranker = ranker
        self._worker = worker
        self._names = names
        self._leads: dict[str, Lead] = {}
        self._visited: set[str] = set()
        self._signposts_taken = 0
        self._shunned: list[tuple[set[str], str]] = []
        # For each section, pages that gave a discovery less pages that gave none.
        self._yield: Counter[str] = Counter()

    @property
    def keys(self) -> Collection[str]:
        return self._leads.keys()

    async def gather(
        self, links: Sequence[Link], source: str | None, query: Query, language: str
    ) -> list[Lead]:
        return await self._worker.call(partial(gather, links, source, query, language), deadline=60)

    async def add(self, found: Iterable[Lead], query: Query, language: str) -> None:
        fresh = [lead for lead in found if self.is_open(lead.key)]
        await self._score([mention for lead in fresh for mention in lead.mentions], query, language)
        for lead in fresh:
            # Deep in a site, a link that ends in "index" is more likely about one than to be one.
            lead.signpost *= self._names.pages_seen(lead.best.site) <= _ENTRANCE_PAGES
            known = self._leads.setdefault(lead.key, lead)
            if known is not lead:
                known.signpost = max(known.signpost, lead.signpost)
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
        if (lead := self._leads.pop(key, None)) and lead.signpost:
            self._signposts_taken += 1

    def restore(self, lead: Lead) -> None:
        """Take back a visit that never reached its page."""
        self._visited.discard(lead.key)
        self._leads.setdefault(lead.key, lead)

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
        promise = lead.score * self._freshness(lead.key)
        if lead.signpost:
            promise = max(promise, lead.signpost * 0.85**self._signposts_taken + 0.05 * promise)
        promise += 0.03 * max(-4, min(1, self._yield[lead.section]))
        is_shunned = bool(self._shunned) and self.is_shunned(lead.best.wording)
        return promise - 0.2 * self.failures[lead.key] - is_shunned

    async def _score(self, mentions: list[Mention], query: Query, language: str) -> None:
        by_site: dict[str, list[Mention]] = {}
        for mention in mentions:
            by_site.setdefault(mention.site, []).append(mention)
        by_query: dict[Query, list[Mention]] = {}
        for site, group in by_site.items():
            by_query.setdefault(self._names.narrow(query, site), []).extend(group)
        for narrowed, group in by_query.items():
            labels = await self._relevance([m.wording for m in group], narrowed, language, _MOST_LABELS)
            contexts = await self._relevance([m.context for m in group], narrowed, language, _MOST_CONTEXTS)
            for mention, label, context in zip(group, labels, contexts, strict=True):
                # A label of a word or two says little, so the text around it must speak for it.
                trust = 0.65 if len(mention.label.split()) <= 2 else 0.4
                mention.score = max(label, (1 - trust) * label + trust * context)
            best = sorted(group, key=lambda mention: -mention.score)[:_MOST_RERANKED]
            answers = await self._ranker.by_answer(
                narrowed, [f"{m.wording}. {m.context}" for m in best], language
            )
            for mention, answer in zip(best, answers, strict=True):
                mention.score += 0.12 * answer

    async def _relevance(self, texts: list[str], query: Query, language: str, most: int) -> list[float]:
        """Every text is ranked by its words; by meaning too, as many as there is time for."""
        scores = await self._ranker.by_words(query, texts, language)
        embedded = [index for index in (-scores).argsort(kind="stable") if texts[index]][:most]
        meaning = await self._ranker.by_meaning(query, [texts[index] for index in embedded])
        if meaning is not None:
            scores *= 0.3
            scores[embedded] += 0.7 * meaning
        return [float(score) for score in scores]


def _is_whole(url: str) -> bool:
    """Whether a link is to a page, and not into one."""
    return "#" not in url or (page_address(url) == url and not _HEADING.search(url))


def _wording(link: Link) -> str:
    """The label, with the words of the address where the label says little."""
    label = re.sub(r"^[\dA-Z]{1,2}(\.\d+)*\.\s+", "", link.text[:120])
    if len(tokens(label)) > 1 or urlsplit(link.url).fragment:
        return label
    name = unquote(urlsplit(link.url).path).rstrip("/").rpartition("/")[2].partition(".")[0]
    extra = [word for word in tokens(name) if word.isalpha() and word.casefold() not in label.casefold()]
    return " ".join([label, *extra]).strip()


def _context(link: Link) -> str:
    return link.context[:300] if len(link.context) > len(link.text) + 8 else ""


def _is_listed(text: str, name: str) -> bool:
    """Whether a short label holds a word or phrase from this list, in any shipped language."""
    return len(tokens(text)) <= 4 and not in_any_language(name).isdisjoint(phrases_in(text))


def _signpost(mention: Mention) -> float:
    words = tokens(mention.label)
    if not _is_whole(mention.url.removesuffix("#")) or not 0 < len(words) <= 4:
        return 0.0
    return max(promise * _is_listed(words[-1], name) for name, promise in _SIGNPOSTS.items())


def _may_be_worth_reading(link: Link) -> bool:
    try:
        path = urlsplit(link.url).path
    except ValueError:
        return False
    is_chore = (link.navigation or len(tokens(link.text)) <= 2) and _is_listed(link.text, "chores")
    is_a_file = _NOT_A_PAGE.search(path) and not _ARTICLE.fullmatch(unquote(path))
    return not (is_a_file or is_chore)
