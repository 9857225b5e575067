import threading
import time

import pytest

from deepthink.browser.actions import watch
from deepthink.browser.motion import Point
from tests.browser.rig import TALL, in_page, ref_of
from tests.browser.truth import BROKEN, NEXT, afresh, downloads, next_news, seen, shared_rig  # noqa: F401
from tests.support.site import Response

LIVELY = """<p>Time: <span id=clock>0</span></p><div id=slides><b>Slide 0</b></div><p id=late>Tick 0</p>
    <i id=spinner>*</i><script>let n = 0;
    setInterval(() => clock.textContent = ++n, 40);
    setInterval(() => slides.innerHTML = `<b>Slide ${n}</b>`, 330);
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => late.textContent = `Tick ${n}`;
    setInterval(() => port2.postMessage(0), 250);
    (function turn(time) { spinner.style.rotate = `${time}deg`; requestAnimationFrame(turn); })(0)</script>"""
POST = "fetch('/save', {method: 'POST', body: 'x'})"


async def click(tab, name="Go", **options):
    return await tab.click(await ref_of(tab, name), **options)


async def test_a_click_off_screen_tells_only_what_it_brought_up(visit, tab):
    await visit(f"""<button onclick="this.after('Saved')">Go</button><p>Top</p>{TALL}<p>Bottom</p>""")
    ref = await ref_of(tab, "Go")
    await tab.scroll("down", screens=20)
    outcome = await tab.click(ref)
    assert (outcome.ok, outcome.text) == (True, "Clicked “Go”. New on screen: “Saved”.")
    assert [one.value for one in seen(outcome, "appeared")] == ["Saved"]


@pytest.mark.parametrize(
    "change",
    [
        "go.remove()",
        "go.textContent = 'Buy'",
        "go.onmouseover = () => go.textContent = 'Buy'",
        "document.body.insertAdjacentHTML('beforeend', '<div style=position:fixed;inset:0>Wall</div>')",
    ],
)
async def test_what_is_gone_changed_or_covered_is_not_clicked(visit, tab, change):
    await tab.surface.hands.move_exactly(Point(600, 400))
    await visit("<button id=go>Go</button><script>onclick = () => document.title = 'Hit'</script>")
    ref = await ref_of(tab, "Go")
    await in_page(tab, f"() => {{ {change} }}")
    assert not (await tab.click(ref)).ok
    assert await in_page(tab, "document.title") == ""


@pytest.mark.parametrize(
    "html",
    [
        f"<button>Go</button>{LIVELY}",
        "<a href=#>Go</a>",
        """<button onclick="list.innerHTML = list.innerHTML">Go</button><p id=list><a href=/a>A</a>""",
    ],
)
async def test_a_click_that_changes_nothing_is_not_ok(visit, tab, html):
    await visit(html)
    outcome = await click(tab)
    assert (outcome.ok, outcome.text) == (False, "Clicked “Go”. It had no effect: nothing changed.")


@pytest.mark.parametrize(
    "handler",
    [
        "this.after('Saved')",
        "setTimeout(() => this.after('Saved'), 800)",
        "fetch('/data').then(() => this.after('Saved'))",
    ],
)
async def test_an_effect_is_told_apart_from_what_moves_by_itself(visit, tab, handler):
    await visit(f'<button onclick="{handler}">Go</button>{LIVELY}', data=lambda _: time.sleep(0.2) or "x")
    assert (await click(tab)).text == "Clicked “Go”. New on screen: “Saved”."


@pytest.mark.parametrize(
    ("html", "ok", "words"),
    [
        ("<input aria-label=Go>", True, "“Go” has the focus"),
        ("""<button onclick="this.className = 'on'">Go</button>""", True, "Only a style"),
        ("<label><input type=checkbox>Go</label>", True, "“Go” is now checked"),
        ("<label><input type=checkbox onclick='return false'>Go</label>", False, "still unchecked"),
        (
            f"""<button onclick="far.append('1')">Go</button>{TALL}<p id=far>0""",
            True,
            "no new text on screen",
        ),
        ("<button onclick=note.remove()>Go</button><p id=note>Note", True, "No longer shown: “Note”"),
        ("<a href=/?page=2>Go</a>", False, "the same content"),
        ("""<button onclick="history.pushState(0, '', '/2')">Go</button>""", False, "content is the same"),
        (
            "<form method=post><input required aria-label=Name><button>Go</button>",
            False,
            "“Name”: Please fill",
        ),
        ("<input type=file aria-label=Go>", False, "use upload"),
        ("""<button onclick="fetch('/gone'); this.after('Hm')">Go</button>""", True, "failed with HTTP 404"),
    ],
)
async def test_a_click_says_what_kind_of_effect_it_had(visit, tab, html, ok, words):
    await visit(html)
    outcome = await click(tab)
    assert (outcome.ok, words in outcome.text) == (ok, True), outcome


async def test_other_buttons_positions_and_hovering(visit, tab):
    await visit("""<style>.tip { display: none } button:hover + .tip { display: block }</style>
        <button ondblclick="this.after('Twice')" oncontextmenu="this.after('Menu'); return false">Go</button>
        <p><button>Help</button><b class=tip>A tip</b></p>
        <canvas style="position:fixed;left:500px;top:0"
          onclick="this.getContext('2d').fillRect(0, 0, 9, 9)">""")
    assert "Twice" in (await click(tab, times=2)).text
    assert "Menu" in (await click(tab, button="right")).text
    assert "A tip" in (await tab.hover(await ref_of(tab, "Help"))).text
    await tab.click_at(550, 50)
    await in_page(tab, "document.querySelector('canvas').width = 300")
    assert (await tab.click_at(550, 50)).ok
    assert "outside the screen" in (await tab.click_at(5000, 50)).text


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        (BROKEN, 500),
        (lambda _: time.sleep(1.2) or BROKEN, 500),
        (Response(status=303, headers={"Location": "/gone"}), 404),
        (lambda _: 1 / 0, None),
    ],
)
async def test_a_failed_send_is_not_ok_whatever_the_page_prints(visit, tab, answer, status):
    site = await visit(f"""<button onclick="{POST}; this.after('Submitted')">Go</button>""", save=answer)
    outcome = await click(tab)
    assert not outcome.ok
    assert [(one.ok, one.subject, one.status) for one in seen(outcome, "sent")] == [
        (False, f"{site.url}/save", status)
    ]
    assert f"HTTP {status}" in outcome.text if status else "no answer" in outcome.text


@pytest.mark.parametrize(
    ("answer", "ok", "status"),
    [
        (Response("Submitted", 500), False, 500),
        (Response(status=303, headers={"Location": "/"}), True, 200),
        (Response(status=204), True, 204),
    ],
)
@pytest.mark.parametrize("aim", ["_self", "inner"])
async def test_a_form_is_followed_to_its_final_status(visit, tab, answer, ok, status, aim):
    form = f"<form method=post action=/save target={aim}><input name=a><button>Go</button></form>"
    await visit(f"{form}<iframe name=inner></iframe>", save=answer)
    outcome = await click(tab)
    assert (outcome.ok, [one.status for one in seen(outcome, "sent")]) == (ok, [status]), outcome


async def test_an_answer_that_comes_too_late_is_news(visit, browser, tab, monkeypatch):
    monkeypatch.setattr(watch, "_LONGEST_WAIT", 0.2)
    release = threading.Event()
    await visit(f'<button onclick="{POST}">Go</button>', save=lambda _: release.wait(20) and BROKEN)
    outcome = await click(tab)
    assert (outcome.ok, "no answer yet" in outcome.text) == (False, True)
    release.set()
    assert [(one.kind, one.ok, one.status) for one in await next_news(browser)] == [("sent", False, 500)]
    assert browser.news() == []


async def test_waiting(visit, tab):
    await visit("<p>Start</p>", next=NEXT)
    assert not (await tab.wait(0.1)).ok
    assert "did not appear" in (await tab.wait(0.1, text="Ready")).text
    # Again and again, since on a busy machine the first time may come before the wait begins.
    await in_page(tab, "setInterval(() => document.body.innerHTML += '<p>Ready', 300)")
    assert (await tab.wait(30)).text.startswith("New on screen: “Ready")
    await in_page(tab, "setTimeout(() => location = '/next', 200)")
    assert (await tab.wait(30, text="arrived")).ok


async def test_sorting_is_an_effect(visit, tab):
    await visit("<button onclick='list.append(list.firstChild)'>Go</button><ul id=list><li>B<li>A</ul>")
    assert "The order is now" in (await click(tab)).text


async def test_an_endless_page_has_its_next_part_after_a_scroll(visit, tab):
    await visit(
        """<p style="height:1000px">Start</p><script>onscroll = () => (onscroll = null, fetch('/more')
        .then((answer) => answer.text())
        .then((text) => document.body.insertAdjacentHTML('beforeend', text)))</script>""",
        more=lambda _: time.sleep(0.2) or TALL,
    )
    assert (await tab.scroll("down")).ok
    assert (await tab.scroll("down")).ok
