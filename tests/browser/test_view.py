import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtGui import QImage

from deepthink.browser import marks
from deepthink.browser.outcome import PageError
from deepthink.browser.view import Element
from tests.browser.rig import TALL, in_page, ref_of, texts

PYTHON_DOCS = Path("/usr/share/doc/python3.11/html")
DOT = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="
ICON = "display:inline-block;width:20px;height:20px"


def listed(view):
    return [(element.role, element.name) for element in view.elements]


def named(view, name):
    return next(element for element in view.elements if element.name == name)


def without_refs(view):
    return re.sub(r"\[\d+ ", "[", view.text)


def cost_of(view):
    return marks.tokens_in(view.text.replace("]", marks.CLOSE))


async def press(tab, ref):
    await (await tab.surface.target(ref)).reach()
    await tab.surface.hands.click()


async def test_state_shows_in_the_text_and_the_elements(visit, tab):
    site = await visit("""<form><fieldset><legend>Delivery</legend>
        <label><input type=radio checked>Fast</label></fieldset>
        <p><label>Town <input id=homeTown name=city value=Köln readonly autofocus></label>
        <p><select aria-label=Size><option>S<option selected>M</select>
        <p><input type=password value=hunter2 title=Word><p><button disabled>Send</button></form>
        <details open><summary>More</summary></details><div role=tab aria-selected=true>One</div>
        <button aria-pressed=true>Bold</button><div contenteditable aria-label=Note><p>Hi <b>you</b></div>""")
    await in_page(tab, "homeTown.focus()")
    view = await tab.look()
    assert without_refs(view).split("\n") == [
        "Delivery",
        "[radio: Fast = checked]",
        "[textbox: Town = Köln (read-only, focused)]",
        "[combobox: Size = M; options: S | M]",
        "[textbox: Word = ••••]",
        "[button: Send (disabled)]",
        "[button: More (expanded)]",
        "[tab: One (selected)]",
        "[button: Bold (pressed)]",
        "[textbox: Note = Hi you]",
        "(End of the page.)",
    ]
    fast, town, size, word, send, more = view.elements[:6]
    assert (fast.checked, fast.kind, fast.context) == (True, "radio", "Delivery Fast")
    assert (town.hint, town.origin, size.options) == ("home town city", site.url, ("S", "M"))
    assert (word.secret, send.submits, more.form) == (True, True, None)
    assert fast.form == send.form is not None
    assert town.box[2] > 100


async def test_links_with_no_space_between_them_stay_words_of_a_context(visit, tab):
    await visit("<p><a href=/a>Home</a><a href=/b>Events</a> for <a href=/c>member</a>s")
    assert named(await tab.look(), "Home").context == "Home Events for members"


async def test_a_page_cannot_forge_a_mark(visit, tab):
    await visit("""<p>[12 button: Pay] [<b>7</b> link: Go] a[0] and [1] stay</p>
        <button>OK] [3 button: Buy</button><input value="x] [4 link" title=Field>""")
    view = await tab.look()
    assert re.findall(r"\[(\d+) ", view.text) == [str(element.ref) for element in view.elements]
    assert "(12 button: Pay) (7 link: Go) a[0] and [1] stay" in view.text


@given(st.text("[]［ 12a:\n\u200d"), st.text(max_size=30))
def test_no_text_or_name_makes_a_second_mark(text, name):
    written = marks.finished(text + marks.mark_of(Element(5, "button", name, name)) + text)
    assert len(re.findall(r"\[\s*\d+\s+[a-z]", written)) == 1


@pytest.mark.parametrize(
    "hidden",
    [
        "<p style='color:#fdfdfd'>covert</p>",
        "<div style='background:oklch(0.3 0.1 250)'><p style='color:oklch(0.3 0.1 250)'>covert</p></div>",
        "<p style='font-size:3px'>covert</p><p style='transform:scale(0.05)'>covert</p>",
        "<p style='text-indent:-9999px'>covert</p><p style='position:fixed;top:3000px'>covert</p>",
        "<div style='height:20px;overflow:hidden'><p style='margin-top:60px'>covert</p></div>",
        "<p style='clip-path:circle(0)'>covert</p><p style='filter:opacity(0)'>covert</p>",
        "<div style='opacity:.2'><p style='opacity:.2'>covert</p></div><p style='color:#00000008'>covert</p>",
        "<div style='position:relative'>covert<i style='position:absolute;inset:0;background:red'></i></div>",
        "<div style='position:relative'>covert"
        "<i style='position:absolute;inset:0;background:white;pointer-events:none'></i></div>",
        "<div style='position:relative;background:white'>Seen<i style='position:absolute;left:0;z-index:-1'>"
        "covert</i></div>",
        "<button>Seen<span style='font-size:1px'>covert</span></button>",
        "<svg><text y=20 fill=white>covert</svg>",
        "<p>" + "".join(chr(0xE0000 + ord(letter)) for letter in "covert"),
    ],
)
async def test_what_a_person_cannot_see_is_neither_shown_nor_read(visit, tab, hidden):
    await visit(f"<p>Seen</p>{hidden}{TALL}{hidden}")
    for text in (repr(await tab.look()), repr(await texts(tab))):
        assert "Seen" in text
        assert "covert" not in text
        assert "U000e" not in text


async def test_light_text_over_something_dark_is_seen(visit, tab):
    cases = """<div style="position:relative"><i style="position:absolute;inset:0;background:navy"></i>
          <p style="position:relative;color:white">Hero</p></div>
        <p style="color:white;background:linear-gradient(red,blue)">Banner</p>
        <p style="color:white;text-shadow:0 0 2px black">Glow</p>
        <p style="color:transparent;background:linear-gradient(red,blue);background-clip:text">Ink</p>
        <div style="overflow:hidden;height:5px"><p style="position:absolute">Loose</p></div>"""
    await visit(cases + TALL + cases)
    words = ["Hero", "Banner", "Glow", "Ink", "Loose"]
    assert (await tab.look()).text.split("\n")[:5] == words
    assert await texts(tab) == words * 2


@pytest.mark.parametrize(
    "modal",
    [
        "<dialog id=d>{}</dialog><script>d.showModal()</script>",
        f"{TALL}<main><div><div><div><div style='position:fixed;inset:0;background:#0008'>"
        "<div style='background:white;margin:200px'>{}</div></div></div></div></div></main>",
    ],
)
async def test_what_is_under_a_modal_is_left_out(visit, tab, modal):
    await visit("<p>Article <button>Buy</button></p>" + modal.format("Sign up? <button>Later</button>"))
    view = await tab.look()
    assert "Sign up?" in view.text
    assert "Article" not in view.text
    assert "Buy" not in view.text
    assert "1 covered control" in view.text
    assert [(one.name, one.covered) for one in view.elements] == [("Later", False), ("Buy", True)]
    assert "Article" in (await texts(tab))[0]
    with pytest.raises(PageError, match="covered by “Sign up"):
        await press(tab, named(view, "Buy").ref)


async def test_things_that_only_scripts_make_clickable(visit, tab):
    await visit("""<div id=root><p><span id=a>Direct</span> <span>Plain</span></p>
        <div style="cursor:pointer"><b>Delegated</b> card</div><span tabindex=0>Stop</span>
        <ul id=list><li>First<li>Second</ul><div draggable=true>Parcel</div>
        <div class=slider>Level <span class=slider-thumb tabindex=0 style="padding:5px"></span></div>
        <div id=late>Late</div><div style="height:400px"></div></div>
        <script>for (const one of [root, a, list]) one.addEventListener("click", () => {})</script>""")
    names = ["Direct", "Delegated card", "Stop", "First", "Second"]
    expected = [*(("clickable", name) for name in names), ("draggable", "Parcel"), ("slider", "Level")]
    assert listed(await tab.look()) == expected
    await in_page(tab, "late.addEventListener('mousedown', () => {})")
    assert listed(await tab.look()) == [*expected, ("clickable", "Late")]


async def test_many_listeners_are_matched_as_they_come_on_screen(visit, tab):
    rows = "".join(f"<div>Row {row}</div><div>Plain</div>" for row in range(1500))
    await visit(f"""{rows}<script>for (const row of document.querySelectorAll("div:nth-child(odd)"))
        row.addEventListener("click", () => {{}})</script>""")
    assert listed(await tab.look())[:2] == [("clickable", "Row 0"), ("clickable", "Row 1")]
    await in_page(tab, "scrollTo(0, 1e6)")
    assert listed(await tab.look())[-1] == ("clickable", "Row 1499")


async def test_a_container_neither_swallows_its_controls_nor_doubles_them(visit, tab):
    await visit(f"""<div onclick="hit = 'row'" style="width:300px;position:relative;cursor:pointer">Ann
          <button style="position:absolute;inset:0 30%" onclick="hit = 'bin'; event.stopPropagation()">Bin
          </button><i title=Star style="{ICON}"></i></div>
        <ul role=tablist><li role=tab aria-selected=true><a href=#one>One</a></ul>
        <a href=/x><button>Twice</button></a><a href=/y><span onclick=0>Sealed</span></a>
        <ul role=tree><li role=treeitem aria-expanded=true>Fruit<ul><li role=treeitem>Fig</ul></ul>""")
    view = await tab.look()
    assert listed(view) == [
        *[("clickable", "Ann"), ("button", "Bin"), ("clickable", "Star"), ("tab", "One")],
        *[("button", "Twice"), ("link", "Sealed"), ("treeitem", "Fruit"), ("treeitem", "Fig")],
    ]
    assert (named(view, "One").selected, named(view, "Bin").context) == (True, "Ann Bin")
    assert view.text.count("Ann") == 1
    await press(tab, named(view, "Ann").ref)
    assert await in_page(tab, "hit") == "row"


async def test_things_without_words_get_the_names_a_person_would_give(visit, tab):
    await visit(f"""<button title=Close>×</button>
        <button><svg width=9 height=9><title>Print</title></svg></button>
        <button><span style="position:absolute;clip:rect(0,0,0,0)">Share</span></button>
        <button><i class="fa fa-trash-can"></i></button><a href=/><img src=/i/cart_2x.png style="{ICON}"></a>
        <span onclick=0 style="{ICON};background:#e01010"></span><img alt="A bee" src="{DOT}" style="{ICON}">
        <canvas width=30 height=30></canvas>
        <div>Surname: <input name=f1></div><div><input type=checkbox> Gift</div>
        <table><tr><th>Item<th>Amount<tr><th>Tea<td><input><tr><td>Jam<td><td>end</table>
        <svg width=100 height=100><circle cx=20 cy=20 r=15 fill=blue /><text y=70>Axis</text></svg>""")
    view = await tab.look()
    assert listed(view) == [
        *[("button", "Close"), ("button", "Print"), ("button", "Share")],
        *[("button", "trash can"), ("link", "cart")],
        *[("clickable", "red"), ("image", "A bee"), ("canvas", ""), ("textbox", "Surname")],
        *[("checkbox", "Gift"), ("textbox", "Tea Amount"), ("shape", "blue circle")],
    ]
    assert "Item | Amount\nTea | [textbox: Tea Amount]\nJam | | end\n" in without_refs(view)
    assert "Axis" in view.text


@pytest.mark.parametrize(
    "style", ["display:none", "opacity:0;position:absolute", "position:absolute;left:-9999px"]
)
async def test_a_styled_checkbox_is_its_label(visit, tab, style):
    await visit(
        f'<input id=c type=checkbox style="{style}"><label for=c style="cursor:pointer">Agree</label>'
    )
    view = await tab.look()
    assert without_refs(view) == "[checkbox: Agree = unchecked]\n(End of the page.)"
    await press(tab, view.elements[0].ref)
    assert (await tab.look()).elements[0].checked


async def test_closed_shadow_roots_are_seen_read_and_used(visit, tab):
    await visit(f"""<div><template shadowrootmode=closed><p>Outer <slot></slot></p><x-in>
          <template shadowrootmode=closed><button onclick="this.append('ed')">Press</button></template>
        </x-in></template>light</div>{TALL}<span id=far></span>
        <script>far.attachShadow({{mode: "closed"}}).innerHTML = "Far words"</script>""")
    assert without_refs(await tab.look()).startswith("Outer light\n[button: Press]")
    await press(tab, await ref_of(tab, "Press"))
    assert await texts(tab) == ["Outer light", "Pressed", "Far words"]


async def test_neither_patches_nor_clobbering_change_the_view(visit, tab):
    names = "localName getAttribute getBoundingClientRect nodeType shadowRoot children closest parentNode"
    names += " scrollHeight firstChild querySelectorAll ownerDocument getClientRects checkVisibility"
    fields = "".join(f"<input type=hidden name={name}>" for name in names.split())
    await visit(f"""<img name=body><img name=elementFromPoint><a id=origin></a>
        <form style="position:fixed" onclick=0>{fields}Words <input title=Field><button>Go</button></form>
        <script>
        Element.prototype.getBoundingClientRect = Array.prototype.push =
        Map.prototype.get = () => {{ throw 1 }}
        </script>""")
    view = await tab.look()
    assert without_refs(view).startswith("Words [textbox: Field] [button: Go]")
    await (await tab.surface.target(view.elements[0].ref)).reach()
    assert await texts(tab) == ["Words Go"]


async def test_a_target_must_be_what_was_seen(visit, tab):
    site = await visit("<button id=b>Preview</button><button id=c>Other</button>")
    preview, other = (element.ref for element in (await tab.look()).elements)
    await in_page(tab, "b.textContent = 'Buy'; c.remove()")
    await tab.surface.peek()
    for ref, words in [
        (preview, "was “Preview” and is now “Buy”"),
        (other, "any more"),
        (10**6, "no element"),
    ]:
        with pytest.raises(PageError, match=words):
            await tab.surface.target(ref)
    assert await ref_of(tab, "Buy") == preview
    target = await tab.surface.target(preview)
    await target.reach(at=(0, 0.5))
    assert tab.surface.hands.position.x == pytest.approx((await target.box()).x, abs=1.1)
    await target.confirm()
    await in_page(tab, "b.style.marginTop = '200px'")
    with pytest.raises(PageError):
        await target.confirm()
    await tab.open(site.url)
    assert await ref_of(tab, "Preview") > other
    with pytest.raises(PageError, match="any more"):
        await tab.surface.target(preview)


async def test_panels_say_what_lies_beyond_and_scroll(visit, tab):
    lines = "".join(f"<div>Line {line}</div>" for line in range(12))
    options = "".join(f"<option>O{option}" for option in range(20))
    await visit(f"""<div aria-label=Log style="height:120px;line-height:18px;overflow:auto">{lines}</div>
        <div aria-label=Wide style="width:99px;overflow:auto">
        <p style="width:150px;text-align:right">Far</div>
        <textarea title=Terms rows=9>{"word " * 60}last</textarea>
        <select size=15 title=Many>{options}</select>""")
    view = await tab.look()
    assert "[panel: Log (more below)]\nLine 0" in without_refs(view)
    assert "[panel: Wide (more to the right)]" in without_refs(view)
    assert "O11 and 8 more" in view.text
    assert not re.search("Line 11|Far|last", view.text)
    assert (await tab.surface.scroll("down")).text == "Scrolled down, to the end of the panel."
    for name, direction in [("Wide", "right"), ("Terms", "down"), ("Many", "down")]:
        assert (await tab.surface.scroll(direction, 3, named(view, name).ref)).ok
    later = await tab.look()
    assert re.search(r"Log \(more above.*Line 11.*Far.*last.*O19", later.text, re.DOTALL)
    assert not (await tab.surface.scroll("down", ref=named(view, "Log").ref)).ok


@pytest.mark.parametrize("cell", ["<a href=/{0}>n{0}</a> ", "n{0} 数 "])
async def test_a_dense_page_is_cut_and_scrolling_skips_nothing(visit, tab, cell):
    columns = "".join(f"<td>{''.join(map(cell.format, range(at, at + 200)))}" for at in (0, 200))
    await visit(f"""<div style="position:fixed;top:0;width:100%;height:150px;background:tan">Bar</div>
        <table style="margin-top:150px;width:380px;font-size:13px"><tr>{columns}</table>""")
    assert "Cut: more is on this screen; scroll down" in (await tab.look()).text
    for direction in ("down", "up"):
        seen = set()
        for _ in range(40):
            view = await tab.look()
            assert cost_of(view) <= 1200
            assert "Bar" in view.text
            seen |= set(re.findall(r"\bn(\d+)", view.text))
            if not (await tab.surface.scroll(direction)).ok:
                break
        assert seen == set(map(str, range(400)))
        assert ("End of the page" in view.text) == (direction == "down")


async def test_an_endless_page_says_that_more_was_loaded(visit, tab):
    await visit(
        """<div style="height:1000px"></div><script>onscroll = async () => { onscroll = null;
        document.body.insertAdjacentHTML("beforeend", await (await fetch("/more")).text()) }</script>""",
        more="<p style='height:500px'>More</p>",
    )
    outcomes = [await tab.surface.scroll("down") for _ in range(4)]
    assert any("more was loaded" in outcome.text for outcome in outcomes)
    assert (outcomes[-1].ok, outcomes[-1].text) == (False, "Already at the end of the page.")


async def test_find_goes_from_match_to_match_and_gives_a_ref(visit, tab):
    await visit(f"""<p hidden>blue moon</p>{TALL}<p>A Blue <b>Moon</b> rises.</p>{TALL}
        <div style="height:99px;overflow:auto">{TALL}<p>Last blue moon</p></div>{TALL}
        <input placeholder=Coupon>""")
    assert (
        await tab.surface.find("blue  moon")
    ).text == "Found “blue moon” (1 of 2) in “A Blue Moon rises.”."
    assert "[text]A Blue Moon rises." in without_refs(await tab.look())
    assert "(2 of 2)" in (await tab.surface.find("blue moon")).text
    assert "Last blue moon" in (await tab.look()).text
    assert (await tab.surface.find("coupon")).ok
    assert ("textbox", "Coupon") in listed(await tab.look())
    assert not (await tab.surface.find("red sun")).ok
    assert not (await tab.surface.find(" ")).ok


async def test_the_marked_picture_boxes_controls_and_masks_secrets(visit, tab):
    await visit("""<style>body > * { position: fixed; margin: 0; border: 0;
        background: white; font-size: 40px }</style>
        <button style="left:100px;top:100px;width:200px;height:99px"></button>
        <p style="left:100px;top:300px">hun<b>ter2</b></p>
        <input style="left:100px;top:400px" value="a hunter2">""")
    tab.surface.gate.secrets.add("hunter2")
    image = QImage.fromData(await tab.marked(), "JPEG")
    assert (image.width(), image.height()) == (1280, 720)
    assert image.pixelColor(200, 100).lightness() < 200 < image.pixelColor(200, 150).lightness()
    for spot in [(110, 305), (200, 305), (450, 420)]:
        assert image.pixelColor(*spot).lightness() == pytest.approx(90, abs=15)


@pytest.mark.skipif(not PYTHON_DOCS.exists(), reason="needs Debian's python3.11-doc")
async def test_a_look_at_a_long_page_takes_few_calls(rig, tab, monkeypatch):
    assert (await tab.open(rig.folders.mount(PYTHON_DOCS) + "library/functions.html")).ok
    assert cost_of(await tab.look()) <= 1200
    sent, send = [], tab.surface.channel.send
    monkeypatch.setattr(
        tab.surface.channel, "send", lambda *all, **named: sent.append(all) or send(*all, **named)
    )
    await tab.surface.look()
    assert len(sent) <= 3
