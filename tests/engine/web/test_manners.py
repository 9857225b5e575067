import asyncio
from types import SimpleNamespace

import pytest

from deepthink.engine.errors import AddressRefused
from deepthink.engine.web import manners as manners_module
from deepthink.engine.web.addresses import AddressPolicy
from deepthink.engine.web.fetch import Fetcher
from deepthink.engine.web.folders import Folders
from deepthink.engine.web.manners import LONGEST_DELAY, Manners
from tests.support.site import Response


@pytest.fixture
def clock(monkeypatch):
    """Time as manners see it: it moves only when they wait, or when a test moves it."""
    clock = SimpleNamespace(now=0)

    async def sleep(seconds):
        clock.now += seconds

    monkeypatch.setattr(manners_module, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(manners_module, "asyncio", SimpleNamespace(**{**vars(asyncio), "sleep": sleep}))
    return clock


def manners_for(*named, folders=None):
    policy = AddressPolicy(named)
    return Manners(Fetcher(policy, folders), policy)


async def test_our_own_rules_win_and_are_fetched_once(site):
    site.pages["/robots.txt"] = (
        "\ufeffUser-agent: deepthink\nDisallow: /own\nAllow: /own/open$\n\nUser-agent: *\nDisallow: /\n"
    )
    manners = manners_for(site.url)
    await asyncio.gather(manners.admit(f"{site.url}/"), manners.admit(f"{site.url}/own/open"))
    with pytest.raises(AddressRefused, match=r"robots\.txt"):
        await manners.admit(f"{site.url}/own/opening")
    assert site.paths == ["/robots.txt"]


@pytest.mark.parametrize("status", [403, 404])
async def test_no_robots_file_allows_all_and_loopback_does_not_wait(site, clock, status):
    site.pages["/robots.txt"] = Response("User-agent: *\nDisallow: /", status)
    manners = manners_for(site.url)
    await manners.admit(f"{site.url}/a")
    await manners.admit(f"{site.url}/b")
    assert clock.now == 0


async def test_a_failing_server_forbids_all_for_a_while(site, clock):
    site.pages["/robots.txt"] = Response(status=503)
    manners = manners_for(site.url)
    with pytest.raises(AddressRefused, match="later"):
        await manners.admit(site.url)
    site.pages.clear()
    clock.now += 61
    await manners.admit(site.url)


async def test_an_unreachable_host_is_let_through(dead_url):
    assert await manners_for(dead_url).admit(dead_url) is None


@pytest.mark.parametrize(("wish", "delay"), [("0", 1), ("soon", 1), ("3", 3), ("9000", LONGEST_DELAY)])
async def test_visits_to_a_host_are_spaced(secure_site, proxy, trusted, clock, wish, delay):
    secure_site.pages["/robots.txt"] = f"User-agent: *\nCrawl-delay: {wish}\n"
    manners = manners_for()
    await asyncio.gather(*(manners.admit(f"https://site.example/{page}") for page in range(3)))
    assert clock.now == 2 * delay


async def test_the_policy_applies_and_folders_are_exempt(site, tmp_path):
    (tmp_path / "robots.txt").write_text("User-agent: *\nDisallow: /")
    folders = Folders()
    manners = manners_for(folders=folders)
    await manners.admit(folders.mount(tmp_path))
    with pytest.raises(AddressRefused, match="local"):
        await manners.admit(site.url)
    assert site.requests == []
