"""Explorations of a site that routes by fragment, and behind a captive portal."""

import asyncio
import ssl
from urllib.parse import quote

import pytest
import trustme

from deepthink.agent.browsing.explore import turns
from deepthink.agent.browsing.territory import Territory
from deepthink.agent.journal.journal import Journal
from deepthink.engine.errors import AddressRefused
from tests.support.fieldnotes import ARTICLES, page
from tests.support.loop import until
from tests.support.site import Response, Site

NAMES = ["bees", "robins", "turtles"]
# Like docsify: a page too large to be watched for changes, which keeps its old text until the new has come.
ROUTER = """<!doctype html><html lang="en"><title>Notes</title><nav>%s</nav><main></main>%s<script>
onhashchange = onload = () => setTimeout(async () => {
  const name = location.hash.match(/\\/(\\w+)/)?.[1];
  const text = name ? await (await fetch(`${name}.html`)).text() : "<h1>Notes</h1>";
  document.querySelector("main").innerHTML = text.match(/<h1>.*?(?=<ul>|$)/s)[0];
  document.title = document.querySelector("h1").textContent;
}, 100);
</script>"""


def logged(exploration, words):
    return [line for _, line in exploration.record.log if words in line]


@pytest.mark.parametrize(("mark", "tabs"), [("#/", 1), ("#!/", 3)])
async def test_each_route_is_a_page_with_its_own_text_and_link(exploring, engine, site, mark, tabs):
    links = [(f"{mark}{name}", ARTICLES[name][0]) for name in NAMES]
    links += [(mark, "Notes"), ("#top", "Top"), (f"{mark}bees?id=the-dance", "The dance")]
    menu = " ".join(f'<a href="{href}">{label}</a>' for href, label in links)
    site.pages["/"] = ROUTER % (menu, "<i></i>" * 6000)
    exploration = exploring(tabs=tabs)
    result = await exploration.go()
    front, *read = sorted(each.url for each in result.pages)
    assert front == f"{site.url}/"
    assert [url.partition("?")[0] for url in read] == [f"{front}{mark}{name}" for name in NAMES]
    routes = dict(zip(read, NAMES, strict=True))
    assert {found.url for found in result.discoveries} == set(routes)
    for found in exploration.record.discoveries:
        assert found.quote in ARTICLES[routes[found.url]]
        assert found.link.startswith(f"{found.url}:~:text=") and found.link in result.entry.read_text()
    stored = await engine.database.read("SELECT url FROM held_texts WHERE run = ?", result.run)
    assert set(routes) <= {row["url"] for row in stored}
    journal, found = Journal(engine), result.discoveries[0]
    assert {each.cited.url for each in await journal.discoveries_on([found.url])} == {found.url}
    assert (await journal.search(found.quote, among=["discovery"]))[0].url == found.url


@pytest.fixture
def portal():
    with Site({"/sign-in": page("Hotel network", "Enter your room number.")}) as portal:
        yield portal


def shut_after_the_first_step(exploration, site, portal, kind):
    def intercept(request):
        if kind == "511":
            return Response(portal.pages["/sign-in"], 511)
        sign_in = f"{site.url if kind == 'same site' else portal.url}/sign-in?then={quote(request.path)}"
        return Response("", 302, {"Location": sign_in})

    def shut(event):
        if event.type == "explore.step" and event.data["number"] == 1:
            site.pages = dict.fromkeys([*site.pages, "/robots.txt"], intercept) | portal.pages

    exploration.subscribe(shut)


@pytest.mark.parametrize("kind", ["511", "admitted", "refused", "same site"])
async def test_it_waits_out_a_captive_portal_and_loses_no_lead(exploring, site, portal, kind):
    pages = dict(site.pages)
    exploration = exploring(until_stopped=True, tabs=1, allow=[portal.url] * (kind == "admitted"))
    shut_after_the_first_step(exploration, site, portal, kind)
    going = asyncio.ensure_future(exploration.go())
    await until(lambda: going.done() or logged(exploration, "asks for a sign-in"))
    site.pages = pages
    result = await going
    assert logged(exploration, "network is back")
    assert {each.url for each in result.pages} >= {f"{site.url}/{name}.html" for name in ARTICLES}
    assert bool(portal.requests) == (kind == "admitted")


async def test_a_short_run_ends_at_a_captive_portal_and_says_why(exploring, site, portal, monkeypatch):
    monkeypatch.setattr(turns, "_SHORT_PATIENCE_SECONDS", 1)
    shut_after_the_first_step(exploration := exploring(), site, portal, "511")
    result = await exploration.go()
    assert (result.status, result.steps) == ("failed", 3) and "sign in" in result.error


async def test_a_strange_certificate_is_a_portal_only_if_the_browser_refused_one_too(engine):
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
    with Site(tls=tls) as site:
        territory = Territory(engine, ())
        read = [await territory.enter(site.url)]
        assert (await territory.outage(read), await territory.outage(read, untrusted=True)) == (
            None,
            "portal",
        )


async def test_what_a_portal_gave_for_a_robots_txt_can_be_forgotten(engine, site):
    territory = Territory(engine, [site.url])
    site.pages["/robots.txt"] = page("Hotel network")
    await territory.admit(f"{site.url}/bees.html")
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /"
    territory.forget_robots()
    with pytest.raises(AddressRefused):
        await territory.admit(f"{site.url}/bees.html")


async def test_a_site_that_sends_lost_pages_to_its_front_is_no_portal(exploring, site):
    home = Response("", 302, {"Location": "/"})
    site.pages |= {f"/{name}.html": home for name in ARTICLES if name != "soup"} | {"/robots.txt": home}
    exploration = exploring()
    result = await exploration.go()
    assert result.status == "done" and not logged(exploration, "network") and len(result.pages) == 2


async def test_a_page_that_failed_once_is_read_when_it_opens_in_the_same_tab(exploring, site):
    answers = iter([Response(page("Busy"), 503), site.pages["/bees.html"]])
    site.pages["/"] = page("Start", links=[("/bees.html", "How bees navigate")])
    site.pages["/bees.html"] = lambda _: next(answers)
    result = await exploring(tabs=1).go()
    assert result.discoveries and result.discoveries[0].url == f"{site.url}/bees.html"
