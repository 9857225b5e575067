import json
from urllib.parse import parse_qs, urlsplit

import pytest

from deepthink.engine.errors import InputError, SearchDown
from deepthink.engine.web.search import Result, WebSearch
from deepthink.engine.workers.worker import Worker
from tests.support.loop import wait
from tests.support.site import Response

WIKIPEDIA = json.dumps(
    {"query": {"search": [{"title": "Tide (sea)?", "snippet": '<span class="m">Tides</span> &amp; moon'}]}}
)
DUCKDUCKGO = (
    '<html><div class="body"><h2>Tides</h2><a href="https://site.example/">The moon pulls.</a></div></html>'
)


@pytest.fixture
def worker():
    worker = Worker("search")
    yield worker
    wait(worker.close())


def asked(site):
    return {name: values[0] for name, values in parse_qs(urlsplit(site.paths[-1]).query).items()}


async def test_wikipedia_gives_articles_with_plain_snippets(worker, site):
    site.pages["/w/api.php"] = WIKIPEDIA
    results = await WebSearch(worker, service="wikipedia", url=site.url).search(" tides\n& moon", limit=3)
    assert results == [Result(f"{site.url}/wiki/Tide_(sea)%3F", "Tide (sea)?", "Tides & moon")]
    assert (asked(site)["srsearch"], asked(site)["srlimit"]) == ("tides & moon", "3")


async def test_finding_nothing_is_not_an_error(worker, site):
    site.pages["/api.php"] = '{"query": {"search": []}}'
    search = WebSearch(worker, service="wikipedia", url=f"{site.url}/api.php")
    assert await search.search("tides") == await search.search(" ") == []


async def test_searxng_results_are_tidied(worker, site):
    hits = [
        {"url": url, "title": "A\n title", "content": None}
        for url in ["magnet:x", *["https://a.example"] * 2]
    ]
    site.pages["/sub/search"] = json.dumps({"results": hits})
    results = await WebSearch(worker, service="searxng", url=f"{site.url}/sub/").search("x", language="pt_BR")
    assert results == [Result("https://a.example", "A title", "")]
    assert asked(site) == {"q": "x", "format": "json", "language": "pt"}


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        (Response(status=403), "settings.yml"),
        (Response(status=429), "too many"),
        (Response(status=500), "HTTP 500"),
        ("<html>Sign in</html>", "did not answer with search results"),
        ('{"results": [], "unresponsive_engines": [["a", "timeout"]]}', "engines behind"),
    ],
)
async def test_a_failing_service_is_explained(worker, site, answer, advice):
    site.pages["/search"] = answer
    with pytest.raises(SearchDown, match=advice):
        await WebSearch(worker, service="searxng", url=site.url).search("tides")


@pytest.mark.parametrize("choice", [{"service": "other"}, {"service": "searxng"}, {"url": "localhost:8888"}])
def test_a_wrong_setting_is_refused(worker, choice):
    with pytest.raises(InputError):
        WebSearch(worker, **choice)


async def test_ddgs_goes_through_the_proxy_with_the_system_certificates(worker, secure_site, proxy, trusted):
    secure_site.pages["/html/"] = DUCKDUCKGO
    results = await WebSearch(worker).search("tides", language="ja")
    assert results == [Result("https://site.example/", "Tides", "The moon pulls.")]
    assert b"l=jp-ja" in next(request.body for request in secure_site.requests if request.method == "POST")


async def test_auto_falls_through_to_wikipedia_in_the_language(worker, secure_site, proxy, trusted):
    secure_site.pages.update({"/html/": Response(status=429), "/w/api.php": WIKIPEDIA})
    search = WebSearch(worker)
    (result,) = await search.search("Gezeiten", language="de-AT")
    assert result.url.startswith("https://de.wikipedia.org/wiki/")
    secure_site.requests.clear()
    await search.search("Mond", language="de")
    assert [request.headers["host"] for request in secure_site.requests] == ["de.wikipedia.org"]


async def test_being_offline_is_said(worker, dead_url):
    search = WebSearch(worker, service="wikipedia", url=dead_url)
    assert not await search.reachable()
    with pytest.raises(SearchDown, match="offline"):
        await search.search("tides")


async def test_a_bad_certificate_and_a_refusing_proxy_are_said(worker, proxy):
    with pytest.raises(SearchDown, match="certificate"):
        await WebSearch(worker).search("tides")
    proxy.hosts.clear()
    with pytest.raises(SearchDown, match="proxy"):
        await WebSearch(worker).search("tides")


async def test_one_service_is_enough_to_be_reachable(worker, secure_site, proxy, trusted):
    proxy.hosts = {"en.wikipedia.org"}
    assert await WebSearch(worker).reachable()
    assert [request.method for request in secure_site.requests] == ["HEAD"]
