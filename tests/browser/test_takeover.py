"""A watched browser at human pace, and the user's hands in it."""

import asyncio

import pytest
from PySide6.QtGui import QImage

from deepthink.browser.live import TabInfo
from deepthink.browser.takeover import complete_address
from tests.browser.rig import TALL, Recorder, Rig, in_page
from tests.support.loop import until, wait
from tests.support.site import Site

FORM = """<form method=post action=/forbidden><input name=note style="position:fixed;inset:0;width:300px">"""


@pytest.fixture(scope="module")
def watcher():
    return Recorder()


@pytest.fixture(scope="module")
def shared_rig(watcher):
    rig = wait(Rig().launch(watcher, pace="human", width=600, height=400, scale=2, language="de"))
    yield rig
    wait(rig.browser.close())


def shows(watcher, colour, size=(1200, 800)):
    image = QImage.fromData(watcher.frames[-1]) if watcher.frames else QImage()
    if (image.width(), image.height()) != size:
        return False
    return getattr(image.pixelColor(size[0] - 50, size[1] - 50), colour)() < 50


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        (" site.test/a?b=http://c ", "https://site.test/a?b=http://c"),
        ("localhost:8000", "http://localhost:8000"),
        ("HTTP://site.test", "HTTP://site.test"),
    ],
)
def test_an_address_is_completed(typed, url):
    assert complete_address(typed) == url


async def test_frames_follow_the_current_tab_and_its_size(visit, browser, tab, watcher):
    site = await visit("<title>One</title><body bgcolor=cyan>", two="<title>Two</title><body bgcolor=yellow>")
    await until(lambda: shows(watcher, "red"))
    second = await browser.new_tab()
    await second.open(f"{site.url}/two")
    await until(lambda: shows(watcher, "blue"))
    await browser.resize(500, 300)
    await until(lambda: shows(watcher, "blue", (1000, 600)))
    await browser.switch(tab)
    await until(lambda: shows(watcher, "red", (1000, 600)))
    assert watcher.strip == [
        TabInfo(tab.id, "One", tab.url, True),
        TabInfo(second.id, "Two", second.url, False),
    ]
    await browser.resize(600, 400)
    await until(lambda: shows(watcher, "red"))
    watcher.frames.clear()
    assert QImage.fromData(await tab.picture(300)).width() == 300
    assert {QImage.fromData(frame).width() for frame in watcher.frames} <= {1200}
    assert site.requests[0].headers["accept-language"].startswith("de")


async def test_the_watcher_sees_the_pointer_travel_and_press(visit, tab, watcher):
    site = await visit(f"{TALL}<a href=/next>Go</a>", next="Arrived")
    watcher.points.clear()
    assert (await tab.follow(f"{site.url}/next")).text.startswith("Clicked the link.")
    assert [pressed for _, _, pressed in watcher.points[-3:]] == [False, True, False]
    assert watcher.points[-1][0] < 40


async def test_the_user_may_type_and_send_a_form(rig, visit, browser, tab):
    site = await visit(FORM, forbidden="Thanks")
    takeover = browser.takeover
    takeover.insert("too early")
    takeover.begin()
    assert takeover.active
    assert not (await tab.scroll("down")).ok
    takeover.press(20, 10)
    takeover.release(20, 10)
    for key in ("a", "NoSuchKey", "x", "Backspace"):
        takeover.key_down(key)
        takeover.key_up(key)
    takeover.insert("ü")
    takeover.key_down("Enter")
    await until(lambda: tab.url.endswith("/forbidden"))
    await takeover.end()
    assert not takeover.active
    assert [request.body for request in site.requests if request.method == "POST"] == [b"note=a%C3%BC"]
    assert rig.admitted == [f"{site.url}/"]
    assert await in_page(tab, "fetch('/', {method: 'POST'}).then(() => 'sent', () => 'refused')") == "refused"


async def test_moves_and_wheel_turns_are_coalesced(visit, browser, tab):
    await visit(f"Page{TALL}<script>moves = []; onmousemove = (event) => moves.push(event.clientX)</script>")
    browser.takeover.begin()
    for x in range(200):
        browser.takeover.move(x, 50)
    for _ in range(30):
        browser.takeover.wheel(199, 50, 0, 10)
    await browser.takeover.end()
    await tab.surface.page.wait_for_function("scrollY == 300")
    moves = await in_page(tab, "moves")
    assert moves[-1] == 199
    assert len(moves) < 5


async def test_the_address_bar_names_an_origin(visit, browser, tab):
    first = await visit("Start")
    await browser.new_tab()
    with Site({"/": "<title>Mine</title>"}) as site:
        browser.takeover.begin()
        browser.takeover.select_tab(tab.id)
        for nonsense in ("", "http://[", "about://version"):
            browser.takeover.go(nonsense)
        browser.takeover.go(f"127.0.0.1:{site.port}")
        await until(lambda: tab.title == "Mine")
        browser.takeover.back()
        await until(lambda: tab.url == f"{first.url}/")
        browser.takeover.forward()
        await until(lambda: tab.url == f"{site.url}/")
        await browser.takeover.end()
        assert (await tab.open(site.url)).ok


async def test_taking_over_ends_the_agents_action(visit, browser, tab, watcher):
    await visit("<input type=search>")
    watcher.points.clear()
    searching = asyncio.create_task(tab.search("a long question " * 10))
    await until(lambda: watcher.points)
    browser.takeover.begin()
    assert (await searching).text == "The user took over the browser."
