import gzip
import time
from pathlib import Path

import pytest
from PySide6.QtGui import QImage

from deepthink.browser.guard import files, traffic
from deepthink.browser.reading import Block, Link
from tests.browser.rig import TALL, endlessly, in_page, texts
from tests.support import documents
from tests.support.pdf import make_pdf
from tests.support.site import Response

PYTHON_DOCS = Path("/usr/share/doc/python3.11/html")
PDF = make_pdf(["Tides follow the moon.\n\n<script>Spring tides</script> are the highest."])


async def test_a_page_is_read_as_blocks_and_links(visit, tab):
    site = await visit("""<html lang=de><title>Bees</title><nav><h3>Menu</h3><a href=/hives>Start</a></nav>
        <h1>Bees</h1><p>They   dance. Most live in <a href=/hives>wax <b>hives</b></a> for years. Some do not.
        <dl><dt>drone<dd>A male.</dl><pre>a = 1\nb = 2</pre><table><tr><td>One<td>Two</table>
        <ul><li><a href=/a#x>Ants</a><li><a href=/b>Wasps</a><li><a href=mailto:a@b.test>Mail</a>
        <li><a href=/c>Flies</a></ul>First<br>line<br><br>Second""")
    page = await tab.read()
    assert (page.title, page.language, page.kind, page.truncated) == ("Bees", "de", "html", False)
    assert page.blocks[2:9] == [
        Block("Bees", "Bees", "heading"),
        Block("They dance. Most live in wax hives for years. Some do not.", "Bees"),
        Block("drone", "drone", "heading"),
        Block("A male.", "drone"),
        Block("a = 1 b = 2", "Bees", "code"),
        Block("One", "Bees"),
        Block("Two", "Bees"),
    ]
    assert {block.kind for block in page.blocks[:2] + page.blocks[9:13]} == {"navigation"}
    assert [block.text for block in page.blocks[13:]] == ["First line", "Second"]
    assert page.links[:2] == [
        Link(f"{site.url}/hives", "wax hives", "Most live in wax hives for years.", False),
        Link(f"{site.url}/a#x", "Ants", "Ants", True),
    ]
    assert len(page.links) == 4


async def test_text_that_a_person_cannot_see_is_left_out(visit, tab):
    styles = ["display:none", "visibility:hidden", "opacity:0", "font-size:0", "color:transparent"]
    styles += ["position:absolute;left:-9999px", "height:0;overflow:hidden"]
    hidden = "".join(
        f'<p style="{style}">secret <a href=/x style="color:inherit">way</a>' for style in styles
    )
    await visit(f"<p>Seen</p>{hidden}<details><summary>More</summary>secret</details>")
    page = await tab.read()
    assert [block.text for block in page.blocks] == ["Seen", "More"]
    assert page.links == []
    assert "secret" not in (await tab.look()).text


async def test_shadow_roots_and_frames_are_read_and_shown(visit, tab):
    await visit(f"""<div><template shadowrootmode=open><p>Shadow <slot></slot></p></template>light</div>
        {TALL}<iframe srcdoc="<p>Framed words</p>"></iframe>""")
    assert await texts(tab) == ["Shadow light", "Framed words"]
    assert await tab.show("Framed words")
    assert "Framed words" in (await tab.look()).text


async def test_a_page_cannot_tamper_with_the_reader(visit, tab):
    await visit("""<p id=deepthink>True \ufeff&#xD800;words
        <form><input name=matches><input name=childNodes></form><script>
        JSON.stringify = getComputedStyle = () => { throw 1 }; window.deepthink = 1</script>""")
    assert await texts(tab) == ["True \ufffdwords"]
    assert "True" in (await tab.look()).text


async def test_an_infinite_scroll_gets_a_bounded_chance(visit, tab):
    await visit(
        f"""<p>Start</p>{TALL}<script>onscroll = async () => {{
        if (scrollY + innerHeight > document.body.scrollHeight - 50)
          document.body.insertAdjacentHTML("beforeend", await (await fetch("/more")).text()) }}</script>""",
        more=f"<p>More</p>{TALL}",
    )
    assert 1 <= (await texts(tab)).count("More") <= 9
    assert await in_page(tab, "scrollY") == 0


async def test_a_quote_is_reached_and_highlighted_under_a_strict_policy(visit, tab):
    html = "<p>Top line</p>" + "<p>Filler</p>" * 300 + "<p>The <b>moon</b>\n  pulls the sea. It is far."
    await visit(
        Response(html, headers={"Content-Type": "text/html", "Content-Security-Policy": "default-src 'none'"})
    )
    assert await tab.show("Top line")
    assert await tab.show("The moon pulls the sea.")
    assert "pulls the sea" in (await tab.look()).text
    ranges = await in_page(tab, "[...CSS.highlights.get('deepthink')].map(String)")
    assert ranges == ["The moon\n  pulls the sea."]
    image = QImage.fromData(await tab.picture(1280))
    colours = (image.pixelColor(60, y) for y in range(image.height()))
    assert any(colour.red() > 200 and colour.blue() - colour.red() > 8 for colour in colours)
    assert not await tab.show("Words that are not there")
    assert not await tab.show("")


async def test_the_view_holds_the_screen_only_and_its_refs_last(visit, tab):
    rows = "".join(f"<p>Row {row}</p>" for row in range(3000))
    site = await visit(f"""<h1>List</h1><a href=/next>Next</a><input type=password value=hunter2 title=Word>
        <label><input type=checkbox checked>Keep</label>{rows}
        <div style="position:fixed;bottom:0"><button>Help</button></div>""")
    view = await tab.look()
    assert [(one.role, one.name, one.value, one.url) for one in view.elements] == [
        ("link", "Next", None, f"{site.url}/next"),
        ("textbox", "Word", "••••", None),
        ("checkbox", "Keep", "checked", None),
        ("button", "Help", None, None),
    ]
    assert view.text.startswith("# List\n")
    assert view.text.endswith("screens below.)")
    assert "Row 100" not in view.text
    assert await tab.show("Row 2000")
    later = await tab.look()
    assert "Row 1999\nRow 2000\nRow 2001" in later.text
    assert later.elements == view.elements[-1:]


async def test_a_picture_is_scaled_and_masks_passwords(visit, tab):
    await visit('<input type=password style="position:fixed;left:0;top:0;width:400px;height:200px">')
    image = QImage.fromData(await tab.picture(320), "JPEG")
    assert (image.width(), image.height()) == (320, 180)
    assert image.pixelColor(50, 25).lightness() < 120 < 240 < image.pixelColor(200, 100).lightness()


@pytest.mark.parametrize(
    "headers",
    [
        {"Content-Type": "application/pdf"},
        {"Content-Type": "application/octet-stream", "Content-Disposition": "attachment; filename=a.bin"},
        {"Content-Type": "text/html"},
        {"Content-Type": "image/png", "Content-Encoding": "gzip"},
        {},
    ],
)
async def test_a_pdf_is_known_by_its_content(serve, tls, tab, headers):
    body = gzip.compress(PDF) if "Content-Encoding" in headers else PDF
    url = serve({"/paper": Response(body, headers=headers)}, tls).url + "/paper"
    assert "Opened the PDF" in (await tab.open(url)).text
    page = await tab.read()
    assert (page.url, page.title, page.kind) == (url, "A paper", "pdf")
    assert await texts(tab) == ["Tides follow the moon.", "<script>Spring tides</script> are the highest."]
    assert await tab.show("are the highest")


async def test_an_office_file_is_shown_as_text(visit, tab, monkeypatch):
    async def read_document(data, **_hints):
        return documents.read(data)

    site = await visit(
        "Files", get=Response(documents.docx(documents.word_paragraph("Tides rise.")), headers={})
    )
    monkeypatch.setattr(traffic, "show_file", lambda *given: files.show_file(*given[:3], read_document))
    assert (await tab.open(f"{site.url}/get")).ok
    assert ((await tab.read()).kind, await texts(tab)) == ("document", ["Tides rise."])


async def test_a_damaged_pdf_and_a_download_leave_the_page_in_place(visit, tab):
    zip_file = Response(b"PK\x03\x04\0\0" * 500, headers={"Content-Type": "application/zip"})
    site = await visit("<a href=/zip>Get</a>", zip=zip_file, pdf=Response(PDF[:200], headers={}))
    download, damaged = await tab.follow(f"{site.url}/zip"), await tab.open(f"{site.url}/pdf")
    assert not download.ok
    assert "downloads are refused" in download.text
    assert (damaged.ok, damaged.text) == (False, "The PDF is damaged.")
    assert await texts(tab) == ["Get"]


async def test_plain_text_is_read_by_paragraph(visit, tab):
    text = "Grüße aus\nKöln.\n\n<b>Zwei</b>".encode("latin-1")
    await visit(Response(text, headers={"Content-Type": "text/plain; charset=latin-1"}))
    assert (await tab.read()).kind == "text"
    assert await texts(tab) == ["Grüße aus Köln.", "<b>Zwei</b>"]


async def test_endless_text_is_cut(visit, tab, monkeypatch):
    monkeypatch.setattr(files, "TEXT_SECONDS", 0.5)
    lines = endlessly(b"On and on.\n\n" * 20)
    await visit(Response(lines, headers={"Content-Type": "text/plain"}))
    page = await tab.read()
    assert page.truncated
    assert page.blocks[0].text == "On and on."


@pytest.mark.skipif(not PYTHON_DOCS.exists(), reason="needs Debian's python3.11-doc")
async def test_a_long_real_page_is_read_to_its_end(rig, tab):
    assert (await tab.open(rig.folders.mount(PYTHON_DOCS) + "library/stdtypes.html")).ok
    page = await tab.read()
    block = next(
        block for block in page.blocks if block.text.startswith("Return a copy of the string with its first")
    )
    assert block.heading == "str.capitalize()"
    assert not page.truncated
    assert any("Python Software Foundation" in block.text for block in page.blocks[-10:])
    assert await tab.show(block.text)
    view = await tab.look()
    assert "its first character capitalized" in view.text
    assert len(view.text) < 5000


async def test_raised_cents_are_read_as_cents_and_a_power_is_not(visit, tab):
    await visit("<p>$24<sup>99</sup><p>24<sup>99</sup> €<p>10<sup>23</sup> atoms")
    assert await texts(tab) == ["$24.99", "24,99 €", "1023 atoms"]


@pytest.mark.parametrize("address", ["#/owls", "owls"])
async def test_a_page_that_a_router_draws_late_is_not_read_with_the_old_text(visit, tab, address):
    draw = "setTimeout(() => old.outerHTML = '<p>Owls fly.', 400)"
    site = await visit(
        f"""<p id=old>Bees dance.</p><a href="{address}"
        onclick="history.pushState(0, '', href); {draw}; return false">Owls</a>{"<i></i>" * 6000}"""
    )
    await tab.read()
    assert (await tab.follow(f"{site.url}/{address}")).ok
    page = await tab.read()
    assert (page.url, page.blocks[0].text) == (f"{site.url}/{address}", "Owls fly.")


async def test_a_page_that_failed_is_asked_for_again_though_its_address_has_a_fragment(serve, tab):
    answers = iter([Response("Busy", 503), "Owls fly."])
    site = serve({"/": lambda _: next(answers)})
    assert [(await tab.open(f"{site.url}/#owls")).ok for _ in range(2)] == [False, True]
    assert await texts(tab) == ["Owls fly."]


async def test_a_pdf_that_is_slow_to_begin_is_waited_for(serve, tab, monkeypatch):
    def late():
        time.sleep(1)
        yield PDF

    monkeypatch.setattr(files, "TEXT_SECONDS", 0.3)
    site = serve({"/": lambda _: Response(late(), headers={"Content-Type": "application/pdf"})})
    assert (await tab.open(site.url)).ok
    assert "Tides follow the moon." in await texts(tab)
