"""What each site calls itself. On a site about owls, "owls" in a query tells no page from another."""

import re
from collections import Counter

from deepthink.engine.evidence.ranking import Query
from deepthink.engine.evidence.words import tokens
from deepthink.engine.text import shorten
from deepthink.engine.web.folders import site_name

_SEPARATOR = re.compile(r"\s+[-–—|·:]{1,2}\s+")
_TITLES_NEEDED = 3
_SHARE_OF_TITLES = 0.7


class SiteNames:
    def __init__(self) -> None:
        self._titles: dict[str, set[str]] = {}
        # For each site, how many of its titles end in each word.
        self._endings: dict[str, Counter[str]] = {}

    def learn(self, site: str, title: str) -> None:
        if title not in self._titles.setdefault(site, set()):
            self._titles[site].add(title)
            self._endings.setdefault(site, Counter()).update(_ending(title))

    def pages_seen(self, site: str) -> int:
        return len(self._titles.get(site, ()))

    def narrow(self, query: Query, site: str) -> Query:
        """The query without the words of the site's host, or those that most of its titles end in."""
        seen, endings = self.pages_seen(site), self._endings.get(site, Counter())
        host = {word.rstrip("0123456789") for word in tokens(site)}

        def is_its_own(word: str) -> bool:
            word = word.casefold().strip(".,?!").removesuffix("'s")
            return word in host or (seen >= _TITLES_NEEDED and endings[word] >= _SHARE_OF_TITLES * seen)

        return query.without(is_its_own)


def short_titles(titles: dict[str, str]) -> dict[str, str]:
    """Pages' titles by address, without section numbers or the site's name that several of them end in."""
    parts = {url: _SEPARATOR.split(title) for url, title in titles.items()}
    endings = Counter((site_name(url), split[-1]) for url, split in parts.items() if len(split) > 1)
    short = {}
    for url, title in titles.items():
        if endings[site_name(url), parts[url][-1]] > 1 and len(parts[url]) > 1:
            title = title[: list(_SEPARATOR.finditer(title))[-1].start()]
        title = re.sub(r"^(\w+\s)?\d+(\.\d+)*\.\s+", "", title) or title
        short[url] = shorten(title, 80)
    return short


def _ending(title: str) -> set[str]:
    parts = _SEPARATOR.split(title.casefold())
    return set(tokens(parts[-1])) if len(parts) > 1 else set()
