import pytest

from tests.browser.rig import in_page, ref_of
from tests.browser.truth import NEXT, afresh, downloads, next_news, seen, shared_rig  # noqa: F401
from tests.support.loop import until

SLIDER = """<div id=track style="position: relative; width: 200px; height: 8px; background: grey">
    <span id=thumb class=slider-thumb tabindex=0
      style="position: absolute; left: -10px; width: 16px; height: 16px; background: red"></span></div>
    <p id=amount>0</p><script>thumb.onmousedown = () => {
      onmousemove = (event) => { thumb.style.left = `${amount.textContent = event.clientX}px`; };
      onmouseup = () => onmousemove = null; }</script>"""


async def names(tab):
    return [element.name for element in (await tab.look()).elements]


@pytest.mark.parametrize(
    ("language", "mark", "ok"),
    [("en", ",", True), ("en", ".", False), ("de-DE", ".", True), ("de", ",", False)],
)
async def test_the_pages_language_tells_thousands_from_a_fraction(visit, tab, language, mark, ok):
    await visit(f"""<html lang={language}>
        <input aria-label=F oninput="value = value.replace(/^(\\d)(\\d\\d\\d)$/, '$1{mark}$2')">""")
    outcome = await tab.type(await ref_of(tab, "F"), "1250")
    assert (outcome.ok, seen(outcome, "value")[0].value) == (ok, f"1{mark}250")


async def test_a_field_that_got_a_site_secret_never_shows_part_of_it(visit, tab):
    site = await visit("<input aria-label=F maxlength=4>")
    outcomes = [await tab.type(await ref_of(tab, "F"), "zqxw-long-token", only_on=site.url)]
    outcomes.append(await tab.press("Backspace"))
    assert not outcomes[0].ok
    assert "zqx" not in repr([outcomes, await tab.look(), await tab.read()])
    assert not (await tab.find("zqx")).ok


async def test_a_chosen_suggestion_is_not_told_again_as_the_pages_doing(visit, tab, browser):
    await visit("""<input id=f aria-label=F><input aria-label=G>
        <button onmousedown="return false" onclick="f.value = 'Lisbon'">Lisbon</button>""")
    await tab.type(await ref_of(tab, "F"), "Li")
    assert "holds “Lisbon”" in (await tab.click(await ref_of(tab, "Lisbon"))).text
    outcome = await tab.type(await ref_of(tab, "G"), "x")
    assert all(one.ok for one in (*outcome.observed, *browser.news()))


async def test_a_drawn_slider_takes_the_focus_and_a_drag(visit, tab):
    await visit(SLIDER)
    (thumb,) = (await tab.look()).elements
    assert "has the focus" in (await tab.click(thumb.ref)).text
    assert (await tab.drag(thumb.ref, by=(50, 0))).ok
    assert 50 <= int(await in_page(tab, "amount.textContent")) <= 64


async def test_dragging_found_text_to_itself_selects_it(visit, tab):
    await visit("<p style='width: 120px'>Before it, <b>the words</b> that are wanted here, and after.")
    await tab.find("that are wanted here")
    (text,) = (await tab.look()).elements
    assert "Selected the text" in (await tab.drag(text.ref, to=text.ref)).text
    assert await in_page(tab, "String(getSelection())") == "that are wanted here"


async def test_an_animation_drawn_by_an_interval_is_waited_for(visit, tab):
    await visit("""<button onclick="let step = 0; const timer = setInterval(() => {
        gap.style.height = `${++step * 20}px`;
        if (step == 5) { clearInterval(timer); gap.textContent = 'Open'; } }, 60)">F</button>
        <div id=gap></div>""")
    assert "“Open”" in (await tab.click(await ref_of(tab, "F"))).text


@pytest.mark.parametrize(
    ("script", "kind"),
    [
        ("window.open('/next')", "tab"),
        (
            "Object.assign(document.createElement('a'), {href: 'data:,x', download: 'a.txt'}).click()",
            "download",
        ),
    ],
    ids=["tab", "download"],
)
async def test_what_a_timer_opens_is_awaited_although_the_page_has_changed(visit, tab, script, kind):
    await visit(
        f"""<button onclick="this.after('…'); setTimeout(() => {script}, 1000)">F</button>""", next=NEXT
    )
    outcome = await tab.click(await ref_of(tab, "F"))
    assert (outcome.ok, len(seen(outcome, kind))) == (True, 1), outcome


async def test_a_late_tab_does_not_displace_the_page_that_is_opened(visit, tab, browser):
    site = await visit("Start", next=NEXT)
    await in_page(tab, "void window.open('/next')")
    await until(tab._tabs.has_news)
    assert "behind this one" in (await tab.open(f"{site.url}/?again")).text
    assert (browser.current, len(browser.tabs)) == (tab, 2)


@pytest.mark.parametrize("root", ["document", "document.body"])
async def test_what_a_listener_on_the_root_looks_for_is_listed(visit, tab, root):
    await visit(f"""<div class=mail>Mail</div><div id=send-off>Send</div><span class=chip>Chip</span>
        <div data-row-key=1>Row</div><div class=note>Note</div><div data-action=archive>Archive</div>
        <script>{root}.addEventListener("click", (event) => {{
          if (event.target.closest(".mail, .other") || event.target.id === 'send-off') return 1;
          if (event.target.matches("[broken") || event.target.closest("div")) return 2;
          return event.target.classList.contains("chip") || event.target.dataset.rowKey; }})</script>""")
    assert await names(tab) == ["Mail", "Send", "Chip", "Row", "Archive"]


async def test_a_listening_menu_lists_its_lines_and_a_card_stays_whole(visit, tab):
    await visit("""<div id=menu><div>Fig</div><div>Plum</div></div>
        <div id=card><div class=title>Tea</div><div class=price>4</div></div>
        <script>for (const one of [menu, card]) one.addEventListener("click", () => {})</script>""")
    assert await names(tab) == ["Fig", "Plum", "Tea 4"]


async def test_what_keeps_a_field_from_taking_keys_is_told(visit, tab):
    await visit("""<input aria-label=F onfocus="disabled = true; this.after('Sign in first')">""")
    outcome = await tab.type(await ref_of(tab, "F"), "x")
    assert not outcome.ok
    assert "nothing was typed" in outcome.text
    assert "“Sign in first”" in outcome.text


async def test_selectors_that_jquery_holds_for_the_document_are_listed(visit, tab):
    await visit("""<div class=keep>Keep</div><div class=other>Other</div><script>
        window.jQuery = {_data: (node) => node === document ? {click: [{selector: ".keep"}, {}]} : undefined};
        document.addEventListener("click", () => {})</script>""")
    assert await names(tab) == ["Keep"]


async def test_a_document_in_design_mode_is_a_field(visit, tab):
    await visit("<p>old</p><script>document.designMode = 'on'</script>")
    (field,) = (await tab.look()).elements
    assert "holds “new”" in (await tab.type(field.ref, "new")).text


async def test_a_question_that_no_action_raised_is_news_once(visit, tab, browser):
    await visit("Start")
    await in_page(tab, "void setTimeout(() => confirm('Delete?'), 50)")
    assert [(one.kind, one.value) for one in await next_news(browser)] == [("dialog", "Delete?")]
    assert not browser.news()


async def test_a_menu_is_seen_after_the_row_that_holds_it_has_scrolled_away(visit, tab):
    await visit("""<div style="position: relative; height: 40px"><div>Row
        <div style="position: absolute; top: 40px"><p style="height: 200px">First</p>
        <button>Last</button></div>
        </div></div><div style="height: 2000px"></div>""")
    await in_page(tab, "scrollTo(0, 150)")
    assert await names(tab) == ["Last"]
