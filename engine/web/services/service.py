"""What a search service is, and what the services share."""

import asyncio
import html
import re
from collections.abc import Awaitable, Iterable, Mapping
from dataclasses import dataclass
from typing import Protocol, TypeVar

import httpx
from pydantic import BaseModel, ValidationError

from deepthink.engine.errors import CertificateFailed, ProxyFailed, SearchDown, Unreachable, WebError
from deepthink.engine.web.connections import client_for, explaining, refuse_proxy_page

Answer = TypeVar("Answer", bound=BaseModel)


@dataclass(frozen=True)
class Result:
    url: str
    title: str
    snippet: str


class Service(Protocol):
    """Both methods raise a WebError when the service cannot be used."""

    async def search(self, query: str, language: str, limit: int) -> list[Result]:
        """`language` is a bare code, such as "de"."""

    async def probe(self) -> None:
        """Check that the service answers, without searching."""


async def any_answers(probes: Iterable[Awaitable[None]]) -> None:
    """Return as soon as one of the probes does. If all fail, raise the most telling failure."""
    tasks = [asyncio.ensure_future(probe) for probe in probes]
    failures = []
    try:
        for finished in asyncio.as_completed(tasks):
            try:
                return await finished
            except WebError as error:
                failures.append(error)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    raise most_telling(failures)


def most_telling(failures: list[WebError]) -> WebError:
    """A bad certificate shows that the proxy works, and any answer shows that the network does."""
    ranks: dict[type[WebError], int] = {CertificateFailed: 3, ProxyFailed: 1, Unreachable: 0}
    return max(failures, key=lambda error: ranks.get(type(error), 2))


async def ask(url: str, parameters: Mapping[str, str | int]) -> httpx.Response:
    async with client_for(url, timeout=15) as client:
        with explaining(url):
            response = await client.get(httpx.URL(url).copy_merge_params(parameters), follow_redirects=True)
    refuse_proxy_page(url, response)
    return response


def parsed(response: httpx.Response, shape: type[Answer]) -> Answer:
    host = response.url.host
    if response.status_code == 429:
        raise SearchDown(f"{host} has had too many searches from here; wait a few minutes.")
    if not response.is_success:
        raise SearchDown(f"{host} answered a search with HTTP {response.status_code}; check its address.")
    try:
        return shape.model_validate_json(response.content)
    except ValidationError:
        raise SearchDown(
            f"{host} did not answer with search results; check its address, or sign in to your network."
        ) from None


def without_markup(text: str) -> str:
    return html.unescape(re.sub(r"<[^<>]*>", "", text))
