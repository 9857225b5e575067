import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepthink.browser import downloads as saving
from tests.browser.rig import endlessly, in_page, ref_of, texts
from tests.browser.truth import BROKEN, NEXT, afresh, downloads, next_news, seen, shared_rig  # noqa: F401
from tests.support.loop import until
from tests.support.pdf import make_pdf
from tests.support.site import Response

PDF = Response(make_pdf(["A paper about bees."]), headers={"Content-Type": "application/pdf"})
SAVE = "Object.assign(document.createElement('a'), {download: 'report.csv', href: %s}).click()"


def attachment(body=b"a,b", name="report.csv", **headers):
    return Response(body, headers={"Content-Disposition": f'attachment; filename="{name}"', **headers})


def slowly(_):
    def pieces():
        for piece in (b"a", b",", b"b"):
            yield piece
            time.sleep(0.2)

    return attachment(pieces())


def button(handler):
    return f'<button onclick="{handler}">Go</button>'


async def go(tab):
    return await tab.click(await ref_of(tab, "Go"))


@pytest.mark.parametrize(
    "html",
    [
        "<a href=/next target=_blank rel=noopener>Go</a>",
        button("setTimeout(() => window.open('/next'), 700)"),
        button("const tab = window.open(); tab.location = '/next'"),
    ],
)
async def test_a_new_tab_becomes_the_current_one(visit, browser, tab, html):
    await visit(html, next=NEXT)
    outcome = await go(tab)
    assert (outcome.ok, len(seen(outcome, "tab")), browser.current.title) == (True, 1, "Next"), outcome
    assert browser.news() == []


async def test_a_late_tab_is_news(visit, browser, tab):
    await visit(button("this.after('Soon'); setTimeout(() => window.open('/next'), 1000)"), next=NEXT)
    told = seen(await go(tab), "tab") or await next_news(browser)
    assert ([one.kind for one in told], browser.current is tab) == (["tab"], False)


async def test_popups_that_close_themselves(visit, browser, tab):
    await visit(
        button("window.open('/flash')") + "<a href=/stay target=_blank>Stay</a>",
        flash="<script>close()</script>",
        stay=button("window.close()"),
    )
    outcome = await go(tab)
    assert (outcome.ok, "closed itself" in outcome.text, browser.current) == (True, True, tab), outcome
    await tab.click(await ref_of(tab, "Stay"))
    outcome = await go(browser.current)
    assert (outcome.ok, "closed itself" in outcome.text, browser.tabs) == (True, True, [tab]), outcome


@pytest.mark.parametrize(
    "html",
    [
        "<a href=/file>Go</a>",
        "<a href=/slow>Go</a>",
        "<a href=/file target=_blank>Go</a>",
        "<a href=/plain download=report.csv>Go</a>",
        "<a href=/report.csv>Go</a>",
        "<form action=/file method=post><button>Go</button></form>",
        button(SAVE % "window.URL.createObjectURL(new Blob(['a,b']))"),
        button(SAVE % "'data:text/csv,a,b'"),
        button("setTimeout(() => location = '/file', 700)"),
    ],
)
async def test_a_download_is_saved_once(visit, browser, tab, downloads, html):  # noqa: F811
    table = Response("a,b", headers={"Content-Type": "text/csv"})
    plain = Response("a,b", headers={"Content-Type": "text/plain"})
    await visit(html, file=attachment(), slow=slowly, plain=plain, **{"report.csv": table})
    outcome = await go(tab)
    assert (outcome.ok, "report.csv" in outcome.text) == (True, True), outcome
    assert [Path(one.subject) for one in seen(outcome, "download")] == list(downloads.iterdir())
    assert (downloads / "report.csv").read_text() == "a,b"
    assert (browser.current, browser.news()) == (tab, [])


async def test_a_name_that_is_taken_is_not_overwritten(serve, tab, downloads):  # noqa: F811
    site = serve({"/one": attachment(b"1"), "/two": attachment(b"2")})
    for path in ("one", "two", "one"):
        assert (await tab.open(f"{site.url}/{path}")).ok
    assert {path.name: path.read_text() for path in downloads.iterdir()} == {
        "report.csv": "1",
        "report (2).csv": "2",
    }


@pytest.mark.parametrize("path", ["cut", "huge", "gone"])
async def test_a_download_that_fails_is_told(visit, tab, downloads, monkeypatch, path):  # noqa: F811
    monkeypatch.setattr(saving, "LARGEST_DOWNLOAD", 5000)
    cut, huge = attachment(**{"Content-Length": "999"}), attachment(endlessly(b"x" * 1000))
    await visit(f"<a href=/{path} download>Go</a>", cut=cut, huge=huge)
    outcome = await go(tab)
    assert (outcome.ok, [one.ok for one in seen(outcome, "download")]) == (False, [False]), outcome


async def test_an_inline_pdf_is_read_saved_and_left(visit, tab, downloads):  # noqa: F811
    site = await visit(
        "<a href=/paper.pdf>Go</a>", file=attachment(PDF.body, "sent.pdf"), **{"paper.pdf": PDF}
    )
    assert "Opened the PDF" in (await go(tab)).text
    assert "A paper about bees." in await texts(tab)
    assert (await tab.download()).ok
    assert (await tab.back()).ok
    assert "already saved" in (await tab.download(await ref_of(tab, "Go"))).text
    assert seen(await tab.open(f"{site.url}/file"), "download")
    assert {path.name: path.read_bytes() for path in downloads.iterdir()} == dict.fromkeys(
        ["paper.pdf", "sent.pdf"], PDF.body
    )


async def test_a_link_to_another_site_is_saved(serve, visit, tab, downloads):  # noqa: F811
    site = await visit(f"<a href={serve({'/paper.pdf': PDF}).url}/paper.pdf>Go</a>")
    assert (await tab.download(await ref_of(tab, "Go"))).ok
    assert ((downloads / "paper.pdf").read_bytes(), tab.url) == (PDF.body, f"{site.url}/")


@given(st.text() | st.sampled_from(["../../x", "CON.txt", ".bashrc", "a" * 999 + ".pdf", "..", "月" * 200]))
def test_a_file_name_is_safe(name):
    safe = saving.safe_name(name)
    assert Path(safe).name == safe
    assert safe[0] != "."
    assert len(safe.encode()) < 240
    assert not safe.lower().startswith("con.")


@pytest.mark.parametrize("script", ["alert('Hello')", "for (;;) alert('Hello')"])
async def test_alerts_are_acknowledged_and_told(serve, tab, script):
    outcome = await tab.open(serve({"/": f"<script>{script}</script>Words"}).url)
    assert (outcome.ok, "An alert said: “Hello”" in outcome.text) == (True, True), outcome
    assert "Words" in (await tab.look()).text


@pytest.mark.parametrize("accept", [True, False])
async def test_a_confirm_waits_for_its_answer(visit, tab, accept):
    site = await visit(button("if (confirm('Delete?')) fetch('/delete', {method: 'POST'})"), delete=BROKEN)
    ref = await ref_of(tab, "Go")
    assert (await tab.click(ref)).text.startswith("Clicked “Go”. A dialog asks: “Delete?”")
    assert (tab.dialog.kind, tab.dialog.origin, (await tab.look()).dialog) == ("confirm", site.url, "Delete?")
    assert not (await tab.click(ref)).ok
    assert await tab.picture() is None
    assert "/delete" not in site.paths
    outcome = await tab.answer_dialog(accept)
    assert (outcome.ok, "HTTP 500" in outcome.text, tab.dialog) == (not accept, accept, None), outcome
    assert not (await tab.answer_dialog(True)).ok


async def test_dialogs_on_load_in_a_row_and_by_a_timer(serve, browser, tab):
    site = serve({"/": "<script>document.title = confirm('Sure?') + prompt('Name?', 'Bo')</script>Words"})
    assert "Sure?" in (await tab.open(site.url)).text
    assert "Name?" in (await tab.answer_dialog(True)).text
    assert "Opened “trueAnn”" in (await tab.answer_dialog(True, "Ann")).text
    await in_page(tab, "void setTimeout(() => document.body.append(prompt('Town?', 'Rome')), 100)")
    assert "Town?" in (await tab.wait()).text
    assert "Rome" in (await tab.answer_dialog(True)).text


@pytest.mark.parametrize("by_link", [True, False])
async def test_leaving_is_asked_about(visit, tab, by_link):
    script = "<script>onbeforeunload = (event) => event.preventDefault()</script>"
    site = await visit(f"<input aria-label=F><a href=/next>Go</a>{script}", next=NEXT)
    await tab.type(await ref_of(tab, "F"), "x")
    for accept, url in [(False, f"{site.url}/"), (True, f"{site.url}/next")]:
        outcome = await (go(tab) if by_link else tab.open(f"{site.url}/next"))
        assert (tab.dialog.kind, "Leave this page?" in outcome.text) == ("beforeunload", True)
        outcome = await tab.answer_dialog(accept)
        assert (outcome.ok, tab.url) == (True, url), outcome


async def test_a_popup_may_ask_as_it_loads(visit, browser, tab):
    await visit(
        button("window.open('/next')"), next="<script>document.title = confirm('Sure?')</script>Words"
    )
    assert "Sure?" in (await go(tab)).text
    outcome = await browser.current.answer_dialog(True)
    assert (outcome.ok, browser.current.title) == (True, "true"), outcome


async def test_a_dialog_between_actions_is_seen_and_followed(visit, tab):
    await visit("Start")
    await tab.look()
    await in_page(tab, "void setTimeout(() => confirm('Sure?') && document.body.append(' and end'))")
    await until(lambda: tab.dialog)
    assert "accept or dismiss" in (await tab.look()).text
    assert "Start and end" in (await tab.answer_dialog(True)).text
