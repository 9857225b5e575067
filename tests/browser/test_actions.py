import asyncio
import threading

import psutil
import pytest

from deepthink.browser import channel, navigation, tabs
from deepthink.browser.outcome import PageError
from tests.browser.rig import TALL, endlessly, in_page, ref_of, texts
from tests.support.loop import until
from tests.support.site import Response

NEXT = "<title>Next</title>Arrived"


def banner(buttons):
    return f"""<div style="position:fixed;bottom:0;background:white" onclick="this.remove()">
        We use cookies. {buttons}</div>"""


def buttons(*labels):
    return "".join(
        f"""<button onclick="fetch('/pressed?{at}')">{label}</button>""" for at, label in enumerate(labels)
    )


def presses(site):
    return [path for path in site.paths if path.startswith("/pressed")]


async def test_a_link_far_down_is_wheeled_to_and_clicked(visit, tab):
    site = await visit(
        f"""{TALL}<a href=/next target=_blank>Go</a>{TALL}<script>
        for (const type of ["wheel", "mousemove", "click"])
          addEventListener(type, (event) => sessionStorage[type] = event.isTrusted)</script>""",
        next=NEXT,
    )
    outcome = await tab.follow(f"{site.url}/next")
    assert (outcome.ok, outcome.text) == (True, f"Clicked the link. Opened “Next” at {site.url}/next.")
    assert await in_page(tab, "({...sessionStorage})") == dict.fromkeys(
        ["wheel", "mousemove", "click"], "true"
    )
    assert (await tab.back()).ok
    assert tab.url == f"{site.url}/"
    assert (await tab.forward()).ok
    assert tab.title == "Next"
    assert not (await tab.forward()).ok


async def test_a_link_in_a_panel_and_a_link_within_the_page_are_clicked(visit, tab):
    site = await visit(
        f"<a href=#end>End</a>{TALL}"
        f'<div id=end style="height:200px;overflow:auto">{TALL}<a href=/next>Go</a></div>',
        next=NEXT,
    )
    for url in (f"{site.url}/#end", f"{site.url}/next"):
        assert (await tab.follow(url)).text.startswith("Clicked the link.")
        assert tab.url == url
    assert (await tab.back()).ok
    assert (await tab.back()).ok
    assert tab.url == f"{site.url}/"


@pytest.mark.parametrize(
    "html",
    [
        "No link",
        '<a href=/next>Go</a><div style="position:fixed;inset:0" onclick="fetch(\'/pressed\')"></div>',
        '<a href=/next onclick="return false">Go</a>',
    ],
)
async def test_an_address_is_opened_directly_when_no_link_works(visit, tab, html):
    site = await visit(html, next=NEXT)
    outcome = await tab.follow(f"{site.url}/next")
    assert outcome.ok
    assert "opened directly" in outcome.text
    assert not presses(site)


@pytest.mark.parametrize(
    "html", ["<a href=/next>Go</a><a href=/forbidden>No</a><a href=/gone>Gone</a>", "No link"]
)
async def test_following_in_a_new_tab(visit, browser, tab, html):
    site = await visit(html, next=NEXT)
    refused = await tab.follow(f"{site.url}/forbidden", new_tab=True)
    assert not refused.ok
    assert "robots.txt" in refused.text
    assert "HTTP 404" in (await tab.follow(f"{site.url}/gone", new_tab=True)).text
    assert (browser.tabs, browser.current) == ([tab], tab)
    assert (await tab.follow(f"{site.url}/next", new_tab=True)).ok
    assert [one.url for one in browser.tabs] == [f"{site.url}/", f"{site.url}/next"]
    assert await texts(browser.current) == ["Arrived"]


async def test_failures_of_a_site_are_told_apart(visit, tab):
    site = await visit("Start", empty=Response(status=500), nothing=Response(status=204))
    site.pages["/loop"] = Response(status=302, headers={"Location": "/loop"})
    for path, words in [
        ("gone", "HTTP 404"),
        ("empty", "HTTP 500"),
        ("nothing", "204"),
        ("loop", "redirects"),
    ]:
        outcome = await tab.open(f"{site.url}/{path}")
        assert (outcome.ok, outcome.unreachable) == (False, False)
        assert words in outcome.text


async def test_redirects_by_script_are_followed(visit, tab):
    site = await visit("<script>location.replace('/next')</script>", next=NEXT)
    assert (tab.url, tab.title) == (f"{site.url}/next", "Next")


async def test_a_click_reports_what_it_did(visit, browser, tab):
    await visit(
        """<button onclick="this.after('Done'); sale.textContent = 'Buy'">Show</button><button>Dead</button>
        <button id=sale>Preview</button><button disabled>Off</button>
        <button onclick="window.open('/next')">Pop</button>""",
        next=NEXT,
    )
    show, dead, sale, off, pop = (element.ref for element in (await tab.look()).elements)
    assert (await tab.click(show)).ok
    for ref, words in [
        (dead, "nothing changed"),
        (sale, "is now “Buy”"),
        (off, "disabled"),
        (10**6, "no element"),
    ]:
        outcome = await tab.click(ref)
        assert not outcome.ok
        assert words in outcome.text
    assert "A new tab opened" in (await tab.click(pop)).text
    assert browser.current.title == "Next"


@pytest.mark.parametrize("html", ["{}", '<div style="position:fixed;inset:0;overflow:auto">{}</div>'])
async def test_scrolling_stops_at_the_ends(visit, tab, html):
    await visit(html.format('<p style="height:1000px">Top</p>Bottom'))
    assert not (await tab.scroll("up")).ok
    assert (await tab.scroll("down")).ok
    assert (await tab.look()).text.endswith("Bottom\n(End of the page.)")
    assert not (await tab.scroll("down")).ok


@pytest.mark.parametrize("method", ["get", "post"])
async def test_a_search_replaces_the_text_in_the_search_box(visit, tab, method):
    site = await visit(
        f"""<form><input name=user><input type=password></form>
        <form action=/find method={method}><input name=w placeholder=Suchen value="old words"></form>""",
        find=NEXT,
    )
    assert (await tab.search("Größe & 月\n")).ok
    request = next(request for request in site.requests if request.path.startswith("/find"))
    assert (request.path + request.body.decode()).endswith("w=Gr%C3%B6%C3%9Fe+%26+%E6%9C%88")


async def test_other_fields_are_not_search_boxes(visit, tab):
    await visit("<form method=post><input name=q><input name=research></form><textarea></textarea>")
    assert (await tab.search("bees")).text == "This page has no search box."


@pytest.mark.parametrize(
    "labels",
    [
        ("Accept all", "Reject all"),
        ("Alle akzeptieren", "Nur notwendige Cookies"),
        ("Tout accepter", "Continuer sans accepter"),
        ("Rechazar y pagar", "Rechazar"),
        ("全部接受", "全部拒绝"),
    ],
)
async def test_cookies_are_declined(visit, tab, labels):
    site = await visit(banner(buttons(*labels)))
    assert (await tab.decline_cookies()).ok
    assert await until(lambda: presses(site)) == ["/pressed?1"]


async def test_cookies_are_declined_in_a_shadow_root(visit, tab):
    site = await visit(
        f"<div><template shadowrootmode=open>{banner(buttons('OK', 'Decline'))}</template></div>"
    )
    assert (await tab.decline_cookies()).ok
    assert await until(lambda: presses(site)) == ["/pressed?1"]


async def test_cookies_are_declined_in_another_sites_frame(rig, serve, visit, tab):
    other = serve({"/": banner(buttons("Agree", "Disagree"))})
    rig.policy.name(url := f"http://localhost:{other.port}/")
    await visit(f'<iframe src={url} style="position:fixed;left:300px;top:200px;width:500px"></iframe>')
    assert (await tab.decline_cookies()).ok
    assert await until(lambda: presses(other)) == ["/pressed?1"]


async def test_cookies_are_never_accepted(visit, tab):
    site = await visit(f"<p>A cookie recipe {buttons('Reject')}</p>" + banner(buttons("Accept", "Got it")))
    assert "no way to decline" in (await tab.decline_cookies()).text
    assert not presses(site)


async def test_dialogs_do_not_hold_the_tab(visit, tab):
    site = await visit(
        """<a href=/next>Go</a><script>alert(1); document.title = confirm("Delete?");
        onbeforeunload = (event) => event.preventDefault()</script>""",
        next=NEXT,
    )
    assert tab.title == "false"
    assert (await tab.follow(f"{site.url}/next")).text.startswith("Clicked the link. Opened “Next”")


async def test_a_flood_of_popups_is_capped(visit, browser, tab, monkeypatch):
    monkeypatch.setattr(tabs, "MOST_TABS_WITH_POPUPS", 3)
    await visit("<script>popups = [1, 2, 3, 4, 5].map(() => open('/next'))</script>Flood", next=NEXT)
    await tab.surface.page.wait_for_function("popups.filter((popup) => popup && !popup.closed).length == 2")
    await until(lambda: len(browser.tabs) == 3)
    assert browser.current is tab
    await in_page(tab, "popups.forEach((popup) => popup?.close())")
    await until(lambda: browser.tabs == [tab])


async def test_an_endless_page_is_stopped_and_read(serve, tab, monkeypatch):
    monkeypatch.setattr(navigation, "PARSING_SECONDS", 0.5)
    site = serve({"/": Response(endlessly(b"<p>More</p>" * 100))})
    assert "did not finish loading" in (await tab.open(site.url)).text
    page = await tab.read()
    assert (page.truncated, page.blocks[0].text) == (True, "More")


async def test_a_busy_script_is_ended(serve, tab, monkeypatch):
    monkeypatch.setattr(channel, "ANSWER_SECONDS", 1.5)
    busy = "<p>Words</p><script>setInterval(() => { for (;;); }); for (;;);</script>"
    site = serve({"/": busy, "/next": "<script>document.write('Alive')</script>"})
    assert "scripts hung" in (await tab.open(site.url)).text
    monkeypatch.undo()
    assert await texts(tab) == ["Words"]
    assert (await tab.open(f"{site.url}/next")).ok
    assert await texts(tab) == ["Alive"]


async def test_a_page_that_hangs_as_it_is_left_does_not_cost_the_tab(visit, tab, monkeypatch):
    site = await visit("Start<script>onbeforeunload = onpagehide = () => { for (;;); }</script>", next=NEXT)
    monkeypatch.setattr(navigation, "RESPONSE_SECONDS", 1)
    assert "froze" in (await tab.open(f"{site.url}/next")).text
    monkeypatch.undo()
    assert (await tab.open(f"{site.url}/next")).ok


async def test_a_silent_server_is_left_or_halted(visit, browser, tab, monkeypatch):
    release = threading.Event()
    site = await visit("Start", slow=lambda _: release.wait(30) and NEXT)
    opening = asyncio.create_task(tab.open(f"{site.url}/slow"))
    await until(lambda: "/slow" in site.paths)
    await browser.halt()
    assert (await opening).text == "The action was stopped."
    monkeypatch.setattr(navigation, "RESPONSE_SECONDS", 1.5)
    assert "sent no page" in (await tab.open(f"{site.url}/slow")).text
    release.set()
    assert await texts(tab) == ["Start"]


async def test_halting_lets_go_without_clicking(visit, browser, tab):
    await visit("""<button style="position:fixed;inset:0;width:100%">Buy</button><script>seen = [];
        for (const type of ["mouseup", "keyup"]) addEventListener(type, () => seen.push(type));
        document.querySelector("button").onclick = () => seen.push("click")</script>""")
    await tab.surface.devices.press(tab.surface.hands.position, "left", 1)
    await tab.surface.devices.key_down("Shift")
    await browser.halt()
    await tab.surface.page.wait_for_function("seen.length >= 2")
    assert await in_page(tab, "seen") == ["mouseup", "keyup"]


async def test_a_crashed_tab_is_replaced(visit, browser, tab):
    site = await visit("<button>Here</button>")
    ref, crashed = await ref_of(tab, "Here"), tab.surface
    session = await crashed.page.context.browser.new_browser_cdp_session()
    for process in (await session.send("SystemInfo.getProcessInfo"))["processInfo"]:
        if process["type"] == "renderer":
            psutil.Process(process["id"]).kill()
    outcome = await tab.click(ref)
    assert not outcome.ok
    assert "crashed" in outcome.text
    assert (browser.tabs, tab.url) == ([tab], "about:blank")
    assert (await tab.open(site.url)).ok
    assert await texts(tab) == ["Here"]


async def test_a_link_whose_address_does_not_parse_leads_nowhere(visit, tab):
    await visit('<a href="http://[broken">Broken</a>')
    assert [element.url for element in (await tab.look()).elements] == [None]


async def test_closing_the_last_tab_leaves_a_blank_one(visit, browser, tab):
    await visit("Start")
    await browser.close_tab(tab)
    assert [one.url for one in browser.tabs] == ["about:blank"]
    assert (await browser.current.read()).blocks == []
    assert not (await browser.current.back()).ok
    assert not (await tab.scroll("down")).ok
    with pytest.raises(PageError):
        await tab.read()
