"""Web search: ask the chosen services in turn, until one has results."""

import re
import time
from collections.abc import Callable, Iterable, Mapping

from deepthink.engine.errors import AddressRefused, InputError, SearchDown, Unreachable, WebError
from deepthink.engine.web.addresses import Origin
from deepthink.engine.web.services.metasearch import Metasearch
from deepthink.engine.web.services.searxng import Searxng
from deepthink.engine.web.services.service import Result, Service, any_answers, most_telling
from deepthink.engine.web.services.wikipedia import Wikipedia
from deepthink.engine.workers.worker import Worker

__all__ = ["SERVICES", "Result", "WebSearch"]

SERVICES: Mapping[str, Callable[[Worker, str | None], list[Service]]] = {
    "auto": lambda worker, url: [Metasearch(worker), Wikipedia(url)],
    "ddgs": lambda worker, url: [Metasearch(worker)],
    "wikipedia": lambda worker, url: [Wikipedia(url)],
    "searxng": lambda worker, url: [Searxng(url)],
}

_REST_SECONDS = 120


class WebSearch:
    def __init__(self, worker: Worker, *, service: str = "auto", url: str | None = None) -> None:
        if service not in SERVICES:
            raise InputError(f"“{service}” is not a search service; choose one of {', '.join(SERVICES)}.")
        if url and not _is_web_address(url):
            raise InputError(f"The search URL “{url}” is not a web address; start it with http or https.")
        self._services = SERVICES[service](worker, url)
        self._resting_until: dict[Service, float] = {}

    async def search(self, query: str, *, language: str = "en", limit: int = 8) -> list[Result]:
        """The best results first, and none if there are none. Raises SearchDown if no service answers."""
        query = " ".join(query.split())
        if not query:
            return []
        failures = []
        for service in sorted(self._services, key=self._is_resting):
            try:
                if results := _tidied(await service.search(query, _bare(language), limit)):
                    return results[:limit]
            except WebError as error:
                failures.append(error)
                self._resting_until[service] = time.monotonic() + _REST_SECONDS
        if len(failures) < len(self._services):
            return []
        # With all of them down the fault is likely ours, and none deserves to be put last.
        self._resting_until.clear()
        raise _down(cause := most_telling(failures)) from cause

    async def reachable(self) -> bool:
        """Whether a service answers at all. No search is sent."""
        try:
            await any_answers(service.probe() for service in self._services)
        except WebError:
            return False
        return True

    def _is_resting(self, service: Service) -> bool:
        return self._resting_until.get(service, 0) > time.monotonic()


def _down(cause: WebError) -> SearchDown:
    if isinstance(cause, Unreachable):
        return SearchDown(
            "No search service can be reached, so this computer may be offline; "
            "check your connection, and the search URL if you set one."
        )
    return SearchDown(str(cause))


def _bare(language: str) -> str:
    code = re.match(r"[a-z]{2,3}(?![a-z])", language.lower())
    return code[0] if code else "en"


def _tidied(results: Iterable[Result]) -> list[Result]:
    kept: dict[str, Result] = {}
    for result in results:
        if _is_web_address(result.url):
            title, snippet = " ".join(result.title.split()), " ".join(result.snippet.split())
            kept.setdefault(result.url, Result(result.url, title or result.url, snippet))
    return list(kept.values())


def _is_web_address(url: str) -> bool:
    try:
        Origin.of(url)
    except AddressRefused:
        return False
    return True
