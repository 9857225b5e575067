"""What each site calls itself. On a site about owls, "owls" in a query tells no page from another."""

import re
from collections import Counter, defaultdict

from deepthink.engine.evidence.ranking import Query
from deepthink.engine.evidence.words import tokens
from deepthink.engine.web.folders import site_name

_SEPARATOR = re.compile(r"\s+[-–—|·:]{1,2}\s+")
_TITLES_NEEDED = 3
_SHARE_OF_TITLES = 0.7


class SiteNames:
    def __init__(self) -> None:
        self._titles: defaultdict[str, set[str]] = defaultdict(set)

    def learn(self, site: str, title: str) -> None:
        self._titles[site].add(title)

    def pages_seen(self, site: str) -> int:
        return len(self._titles[site])

    def narrow(self, query: Query, site: str) -> Query:
        """The query without the words of the site's host, or those that most of its titles end in."""
        titles = self._titles[site]
        own = {word.rstrip("0123456789") for word in tokens(site)}
        if len(titles) >= _TITLES_NEEDED:
            endings = Counter(word for title in titles for word in _ending(title))
            own |= {word for word, count in endings.items() if count >= _SHARE_OF_TITLES * len(titles)}
        return query.without(lambda word: word.casefold().strip(".,?!").removesuffix("'s") in own)


def short_titles(titles: dict[str, str]) -> dict[str, str]:
    """Pages' titles by address, without section numbers or the site's name that several of them end in."""
    parts = {url: _SEPARATOR.split(title) for url, title in titles.items()}
    endings = Counter((site_name(url), split[-1]) for url, split in parts.items() if len(split) > 1)
    short = {}
    for url, title in titles.items():
        if endings[site_name(url), parts[url][-1]] > 1 and len(parts[url]) > 1:
            title = title[: list(_SEPARATOR.finditer(title))[-1].start()]
        title = re.sub(r"^(\w+\s)?\d+(\.\d+)*\.\s+", "", title) or title
        short[url] = title if len(title) <= 80 else title[:79].rstrip() + "…"
    return short


def _ending(title: str) -> set[str]:
    parts = _SEPARATOR.split(title.casefold())
    return set(tokens(parts[-1])) if len(parts) > 1 else set()
