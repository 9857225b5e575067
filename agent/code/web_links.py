"""Asking whether the web addresses that documents link to still answer."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping
from functools import partial

from deepthink.agent.code.wording import section
from deepthink.engine.errors import AddressRefused, WebError
from deepthink.engine.runs.requests import THIS_COMPUTER, Request
from deepthink.engine.text import counted
from deepthink.engine.web.addresses import AddressPolicy, Origin
from deepthink.engine.web.fetch import Fetcher
from deepthink.engine.web.transport import Limits, plain

MOST_ADDRESSES = 200

_SITES_AT_ONCE = 6
_LIMITS = Limits(1000, 15)
_GONE = (404, 410)


def request_to_visit(addresses: Mapping[str, str]) -> Request | None:
    """One approval for all, which shows each address. It is for no one site, so it never stands for later."""
    sites = _by_site(addresses)
    count = sum(map(len, sites.values()))
    action = (
        f"Check links by visiting {counted(count, 'address', 'addresses')} on {counted(len(sites), 'site')}"
    )
    values = {site: "\n".join(urls) for site, urls in sites.items()}
    return Request(kind="tool", action=action, origin=THIS_COMPUTER, values=values) if sites else None


async def visited(policy: AddressPolicy, addresses: Mapping[str, str], limit: int) -> list[str]:
    """No redirect is followed, so no site is reached that was not approved. A site is asked one at a time."""
    verdicts: dict[str, list[str]] = defaultdict(list)
    places = asyncio.Semaphore(_SITES_AT_ONCE)

    async def visit(urls: list[str]) -> None:
        async with places:
            for url in urls:
                verdict, why = await _verdict(policy, url)
                verdicts[verdict].append(f"{addresses[url]} {url}: {why}")

    await asyncio.gather(*map(visit, _by_site(addresses).values()))
    more = len(addresses) - MOST_ADDRESSES
    return [
        f"Web addresses that answer: {len(verdicts['good'])} of {min(len(addresses), MOST_ADDRESSES)}.",
        *section("Gone", sorted(verdicts["gone"]), limit),
        *section("Redirected, and not followed", sorted(verdicts["moved"]), limit),
        *section("Unknown", sorted(verdicts["unknown"]), limit),
        *[f"[{more:,} more web addresses were not visited; name fewer pages.]"] * (more > 0),
    ]


async def _verdict(policy: AddressPolicy, url: str) -> tuple[str, str]:
    """Many servers refuse HEAD, or answer it wrongly."""
    try:
        answer = await Fetcher(policy, transport=partial(plain, method="HEAD")).once(url, {}, _LIMITS)
        if answer.status >= 400:
            answer = await Fetcher(policy).once(url, {}, _LIMITS)
    except WebError as error:
        return "unknown", str(error)
    if 300 <= answer.status < 400:
        return "moved", answer.headers.get("Location", f"HTTP {answer.status}")
    return (
        "good" if answer.status < 300 else "gone" if answer.status in _GONE else "unknown",
        f"HTTP {answer.status}",
    )


def _by_site(addresses: Mapping[str, str]) -> dict[str, list[str]]:
    sites = defaultdict(list)
    for url in list(addresses)[:MOST_ADDRESSES]:
        try:
            sites[str(Origin.of(url))].append(url)
        except AddressRefused:
            sites["not valid"].append(url)
    return sites
