import asyncio
from html import escape

import pytest
from PySide6.QtGui import QImage

from deepthink.browser import frames
from deepthink.browser.outcome import PageError
from tests.browser.rig import TALL, in_page, ref_of, texts
from tests.support.loop import until

BUTTON = """<p>Inner words</p><button onclick="this.textContent = 'Pressed'">Press</button>"""


@pytest.fixture
def elsewhere(rig, serve):
    """Serves a page on another site, whose frames get a process of their own."""

    def start(html, **others):
        site = serve({"/": html, **{f"/{name}": page for name, page in others.items()}})
        site.url = f"http://localhost:{site.port}"
        rig.policy.name(site.url)
        return site

    return start


async def press(tab, name):
    target = await tab.surface.target(await ref_of(tab, name))
    await target.reach()
    await target.confirm()
    await tab.surface.hands.click()


async def shows(tab, words):
    """A frame's process may get a click a little after it was sent."""
    async with asyncio.timeout(30):
        while words not in (await tab.look()).text:  # noqa: ASYNC110 - a look has no event of its own
            await asyncio.sleep(0.02)
    return True


@pytest.mark.parametrize("kind", ["same", "other", "nested", "srcdoc", "sandboxed", "scaled"])
async def test_a_frame_is_seen_read_and_used(serve, elsewhere, visit, tab, kind):
    near, far = serve({"/": BUTTON}).url, elsewhere(BUTTON).url
    attributes = {
        "same": "src=/inner",
        "other": f"src={far}",
        "nested": f"src={elsewhere(f'<iframe src={near} height=120></iframe>').url} width=400",
        "srcdoc": f'srcdoc="{escape(BUTTON)}"',
        "sandboxed": "src=/inner sandbox=allow-scripts",
        "scaled": f"src={far} style='transform:scale(.6);padding:30px;margin:90px'",
    }
    await visit(f"<p>Before</p><iframe {attributes[kind]}></iframe><p>After <a href=/>Home</a>", inner=BUTTON)
    assert await shows(tab, "Press")
    view = await tab.look()
    inner, home = view.elements
    assert f"Before\nInner words\n[{inner.ref} button: Press]\nAfter [{home.ref} link" in view.text
    await press(tab, "Press")
    assert await shows(tab, f"[{inner.ref} button: Pressed")
    assert await texts(tab) == ["Before", "Inner words", "Pressed", "After Home"]


async def test_a_frame_whose_scripts_are_forbidden_is_seen(visit, tab):
    await visit("<iframe sandbox srcdoc='<p>Quiet words</p>'></iframe>")
    assert await shows(tab, "Quiet words")


async def test_a_shadow_menu_far_down_in_another_sites_frame(elsewhere, visit, tab):
    other = elsewhere(f"""{TALL}<div id=host></div><script>const root = host.attachShadow({{mode: "closed"}});
        root.innerHTML = "<span>Export</span> <input title=Name>";
        root.firstChild.addEventListener("click", () => fetch("/chosen"))</script>""")
    await visit(f"{TALL}<iframe src={other.url}></iframe>{TALL}")
    await tab.surface.page.wait_for_load_state()
    assert (await tab.surface.find("export")).ok
    assert await shows(tab, "clickable: Export")
    target = await tab.surface.target(await ref_of(tab, "Export"))
    assert target.element.origin == other.url
    await in_page(tab, "scrollTo(0, 0)")
    await target.reach()
    await tab.surface.hands.click()
    await until(lambda: "/chosen" in other.paths)
    assert (await target.handle())[0] is not tab.surface.channel
    await press(tab, "Name")
    assert await shows(tab, "Name (focused)")
    assert (await tab.surface.call_focused("focusedField"))["name"] == "Name"
    assert (await tab.surface.focused_corner()).y > 0
    assert await tab.surface.call_at(*tab.surface.hands.position, "isHovered")
    assert len(await tab.surface.call_everywhere("isHovered")) == 2
    assert await tab.surface.show("Export")


async def test_a_frame_scrolls_as_a_panel(elsewhere, visit, tab):
    other = elsewhere("<title>Terms</title><p style='height:200px'>Start</p>Finish")
    await visit(f"<iframe src={other.url}></iframe>")
    assert await shows(tab, "panel: Terms (more below)")
    assert "Finish" not in (await tab.look()).text
    assert (await tab.surface.scroll("down")).ok
    assert await shows(tab, "Finish")


async def test_a_frame_is_followed_from_site_to_site(elsewhere, visit, tab):
    other = elsewhere("<button>Far</button>")
    await visit("<iframe id=f src=/near></iframe>", near="<button>Near</button>")
    refs = []
    for url, name in [("/near", "Near"), (other.url, "Far"), ("/near", "Near"), (other.url, "Far")]:
        await in_page(tab, f"new Promise((done) => {{ f.onload = () => done(); f.src = '{url}' }})")
        refs.append(await ref_of(tab, name))
    assert len(set(refs)) == 4
    with pytest.raises(PageError, match="any more"):
        await tab.surface.target(refs[1])


async def test_a_page_that_frames_itself_ends(visit, tab):
    await visit("""<body style="margin:0">Again<script>if (location.search.length < 9) document.write(
        `<iframe style="width:95%;height:90vh" src="/${location.search || "?"}x"></iframe>`)</script>""")
    await tab.surface.page.wait_for_load_state()
    assert (await tab.look()).text.count("Again") == 5
    assert await texts(tab) == ["Again"] * 5


async def test_a_frame_that_hangs_does_not_hang_the_view(elsewhere, visit, tab, monkeypatch):
    monkeypatch.setattr(frames, "FRAME_SECONDS", 0.5)
    other = elsewhere("""Inner<script>onmessage = () => { const request = new XMLHttpRequest();
        do { request.open("GET", "/wait", false); request.send() }
        while (request.status == 404) }</script>""")
    await visit(f"<p>Outer</p><iframe src={other.url} style='position:fixed;top:99px'></iframe>")
    await tab.surface.page.wait_for_load_state()
    await in_page(tab, "frames[0].postMessage(1, '*')")
    await until(lambda: "/wait" in other.paths)
    assert (await tab.look()).text.startswith("Outer\n(A frame here cannot be read.)")
    assert await texts(tab) == ["Outer"]
    assert QImage.fromData(await tab.picture(1280)).pixelColor(200, 200).lightness() < 120
    monkeypatch.undo()
    other.pages["/wait"] = "Go on"
    assert await shows(tab, "Inner")


async def test_a_covered_frame_is_not_pressed(elsewhere, visit, tab):
    await visit(f"<iframe src={elsewhere(BUTTON).url}></iframe>")
    assert await shows(tab, "Press")
    target = await tab.surface.target(await ref_of(tab, "Press"))
    cover = '<div style="position:fixed;inset:0;background:white">Wait</div>'
    await in_page(tab, f"document.body.insertAdjacentHTML('beforeend', '{cover}')")
    assert "Inner" not in (await tab.look()).text
    with pytest.raises(PageError, match="covered by “Wait”"):
        await target.reach()


async def test_pictures_mask_secret_fields_in_every_frame(elsewhere, visit, tab):
    other = elsewhere("""<div><template shadowrootmode=closed>
        <input autocomplete=cc-number style="position:fixed;inset:0;width:100px;height:100px">
        </template></div>""")
    await visit(f"<iframe src={other.url} style='position:fixed;left:400px;top:200px'></iframe>")
    await tab.surface.page.wait_for_load_state()
    image = QImage.fromData(await tab.picture(1280), "JPEG")
    assert image.pixelColor(450, 250).lightness() < 120 < 240 < image.pixelColor(600, 250).lightness()
