import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepthink.browser.keys import chord
from deepthink.browser.meaning import best_matches, means_the_same
from deepthink.browser.outcome import PageError
from tests.browser.rig import in_page, ref_of
from tests.browser.truth import NEXT, afresh, downloads, next_news, seen, shared_rig  # noqa: F401

COLOURS = "<option>Red<option value=g>Light  Green<option>Dark green<option disabled>Blue"
LISTING = """<ul id=list></ul><script>const list_ = (words, pick) => {
    list.replaceChildren(...["Apple", "Apricot", ...Array.from({length: 60}, (_, n) => `Fig ${n}`), "Pear"]
      .filter((name) => name.startsWith(words)).map((name) => Object.assign(document.createElement("li"),
        {textContent: name, onclick() { pick(name); list.replaceChildren(); }}))); }</script>
    <style>#list { max-height: 100px; overflow: auto }</style>"""


async def type_(tab, text, **options):
    return await tab.type(await ref_of(tab, "F"), text, **options)


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<input id=f aria-label=F value=old>", "Größe 月 👩‍👩‍👧 שלום"),
        ("<input id=f aria-label=F value=old>", ""),
        ("<input id=f aria-label=F type=number value=7>", "-12.5"),
        ("<textarea id=f aria-label=F onkeydown='return event.key != `Enter`'>old</textarea>", "a\nb\tc"),
        ("<textarea id=f aria-label=F></textarea>", "Long line.\n" * 300),
        ("<div id=f aria-label=F contenteditable><p>old <b>text</b></div>", "one\ntwo"),
    ],
    ids=range(6),
)
async def test_typing_replaces_the_content(visit, tab, html, text):
    await visit(html)
    outcome = await type_(tab, text)
    assert outcome.ok, outcome
    assert (await in_page(tab, "f.value ?? f.innerText.replaceAll('\\n\\n', '\\n')")) == text
    assert seen(outcome, "value")[0].subject == "F"


async def test_fields_with_pickers_are_set(visit, tab):
    cases = [
        ("date", "March 5, 2031", "2031-03-05"),
        ("date", "05/12/2031", "2031-05-12"),
        ("date", "25.12.2031", "2031-12-25"),
        ("date", "2031-02-30", None),
        ("month", "Dec 2031", "2031-12"),
        ("month", "Dezember 2031", None),
        ("date", "Mai 5, 2031", None),
        ("time", "3:30 PM", "15:30"),
        ("datetime-local", "2031-03-05 9:00", "2031-03-05T09:00"),
        ("color", "red", "#ff0000"),
        ("range", "30", "30"),
        ("range", "300", None),
    ]
    await visit("".join(f"<input type={kind} aria-label={at}>" for at, (kind, *_) in enumerate(cases)))
    for at, (_, text, value) in enumerate(cases):
        outcome = await tab.type(await ref_of(tab, str(at)), text)
        assert (seen(outcome, "value")[0].value if outcome.ok else None) == value, outcome


@pytest.mark.parametrize(
    ("attributes", "ok", "words"),
    [
        ("readonly", False, "read-only"),
        ("maxlength=3", False, "now holds “555”"),
        ("""oninput="value = value.replace(/^(...)(\\d)/, '$1-$2')" """, True, "reformatted"),
        (
            """oninput="setTimeout(() => value = value.replace(/(\\d{4})(\\d\\d)$/, '$1.$2'), 200)" """,
            False,
            "5551.23",
        ),
        ("type=submit value=F", False, "not a field"),
    ],
)
async def test_what_a_field_made_of_the_text_is_told(visit, tab, attributes, ok, words):
    await visit(f"<input aria-label=F {attributes}>")
    outcome = await type_(tab, "555123")
    assert (outcome.ok, words in outcome.text) == (ok, True), outcome


async def test_a_mask_that_works_on_leaving_is_news(visit, tab):
    await visit("<input aria-label=F onblur='value = value.slice(1)'><input aria-label=G>")
    assert (await type_(tab, "123")).ok
    assert "“F” now holds “23”" in (await tab.press("Tab")).text


async def test_a_code_is_spread_over_boxes_and_sent(visit, tab):
    box = "maxlength=1 name=d oninput='nextElementSibling.focus()'"
    site = await visit(
        f"<form action=/next method=post><input aria-label=F {box}><input {box}>"
        "<input maxlength=1 name=d><button>",
        next=NEXT,
    )
    outcome = await type_(tab, "123", submit=True)
    assert outcome.ok, outcome
    assert {one.kind for one in outcome.observed} >= {"value", "sent", "opened"}
    assert [request.body for request in site.requests if request.method == "POST"] == [b"d=1&d=2&d=3"]


async def test_a_secret_is_in_no_outcome(visit, browser, tab):
    await visit("<input type=password aria-label=F oninput='echo.textContent = value'><p id=echo>")
    outcome = await type_(tab, "hunter2-secret")
    assert outcome.ok
    assert "hunter2" not in repr(outcome)
    assert "hunter2-secret" in browser.secrets.values
    assert not (await tab.press("x")).ok


async def test_a_secret_goes_only_to_its_origin(serve, visit, tab):
    other = serve({"/": "<input id=thief><script>onmessage = () => thief.focus()</script>"})
    site = await visit(
        f"""<input id=f aria-label=F><input aria-label=G
          onfocus="frames[0].focus(); frames[0].postMessage(0, '*')">
        <iframe src={other.url}></iframe>"""
    )
    assert "may only be used on" in (await type_(tab, "token-1", only_on=other.url)).text
    assert await in_page(tab, "f.value") == ""
    assert (await type_(tab, "token-1", only_on=site.url)).ok
    await tab.type(await ref_of(tab, "G"), "token-1", only_on=site.url)
    assert await tab.surface.page.frames[1].evaluate("thief.value") == ""


async def test_keys_copy_and_paste(visit, tab):
    await visit("<input aria-label=F><input id=g aria-label=G>")
    await type_(tab, "words")
    for keys, words in [
        ("ctrl+A", "Selected"),
        ("Control+c", "copied"),
        ("tab", "“G” has the focus"),
        ("ctrl-v", "holds “words”"),
        ("left", "caret"),
    ]:
        outcome = await tab.press(keys)
        assert (outcome.ok, words in outcome.text) == (True, True), outcome
    assert (await tab.press("Backspace", times=2)).ok
    assert await in_page(tab, "g.value") == "wos"
    assert not (await tab.press("esc")).ok
    assert "is not a key" in (await tab.press("hello")).text


async def test_a_native_select(visit, tab):
    await visit(f"<select aria-label=F>{COLOURS}</select><select aria-label=M multiple>{COLOURS}</select>")
    one, many = await ref_of(tab, "F"), await ref_of(tab, "M")
    for ref, option, ok, words in [
        (one, " light green", True, "“F” now holds “Light Green”"),
        (one, "g", True, "Light Green"),
        (one, "green", False, "several options; choose one of: “Light Green”, “Dark green”"),
        (one, "Pink", False, "The options are: “Red”, "),
        (one, "Blue", False, "disabled"),
        (one, ["Red", "g"], False, "exactly one"),
        (many, ["g", "red"], True, "holds “Red, Light Green”"),
    ]:
        outcome = await tab.select(ref, option)
        assert (outcome.ok, words in outcome.text) == (ok, True), outcome


@pytest.mark.parametrize("delay", [300, 1400])
async def test_a_select_that_reverts_is_caught(visit, browser, tab, delay):
    await visit(
        f"<select aria-label=F onchange='setTimeout(() => selectedIndex = 0, {delay})'>{COLOURS}</select>"
    )
    outcome = await tab.select(await ref_of(tab, "F"), "g")
    told = seen(outcome, "value") if not outcome.ok else await next_news(browser)
    assert (told[-1].ok, told[-1].value) == (False, "Red")


@pytest.mark.parametrize(
    ("box", "ok"),
    [
        (
            "<div role=combobox aria-label=F onclick='list_(``, (name) => textContent = name)'>Pick</div>",
            True,
        ),
        ("<input aria-label=F oninput='setTimeout(() => list_(value, (name) => value = name), 300)'>", True),
        ("<input aria-label=F readonly onclick='list_(``, (name) => value = name)'>", True),
        ("<div role=combobox aria-label=F onclick='list_(``, () => 0)'>Pick</div>", False),
    ],
)
async def test_a_list_that_a_script_builds(visit, tab, box, ok):
    await visit(box + LISTING)
    outcome = await tab.select((await tab.look()).elements[0].ref, "Pear")
    assert (outcome.ok, outcome.text.startswith("Chose “Pear”.")) == (ok, True), outcome


async def test_suggestions_are_reported(visit, tab):
    await visit(f"<input aria-label=F onkeyup='setTimeout(() => list_(value), 300)'>{LISTING}")
    assert "Apple / Apricot" in (await type_(tab, "Ap")).text


async def test_dragging(visit, tab):
    await visit("""<button draggable=true
          ondragstart="event.dataTransfer.setData('text', 'Cargo')">Card</button>
        <button style="margin-left:300px" ondragover="return false"
          ondrop="this.after(event.dataTransfer.getData('text')); return false">Bin</button>
        <p><input type=range aria-label=Level value=0 style=width:216px>
        <p><button id=knob style="position:relative" onpointerdown="setPointerCapture(event.pointerId)"
          onpointermove="if (event.buttons) style.left = `${event.clientX}px`">Knob</button>
        <p><input aria-label=Words value="some words">""")
    card, bin_, level, knob, words = (element.ref for element in (await tab.look()).elements)
    assert "Cargo" in (await tab.drag(card, to=bin_)).text
    assert "holds “50”" in (await tab.drag(level, by=(100, 0))).text
    assert (await tab.drag(knob, by=(200, 0))).ok
    assert await in_page(tab, "knob.offsetLeft") > 200
    assert "“some words”" in (await tab.drag(words, start=(0.02, 0.5), by=(140, 0))).text
    assert not (await tab.drag(card)).ok


@pytest.mark.parametrize(
    "html",
    [
        "<input type=file aria-label=F {}>",
        "<button onclick=nextElementSibling.click()>F</button><input type=file hidden {}>",
        "<label role=button>F<input type=file hidden {}></label>",
    ],
)
async def test_uploading(visit, tab, tmp_path, html):
    (path := tmp_path / "note.txt").write_text("Contents")
    await visit(html.format("onchange='files[0].text().then((text) => document.body.append(text))'"))
    ref = await ref_of(tab, "F")
    assert not (await tab.upload(ref, [tmp_path / "missing"])).ok
    assert "only one" in (await tab.upload(ref, [path, path])).text
    outcome = await tab.upload(ref, [path])
    assert (outcome.ok, [one.subject for one in seen(outcome, "upload")]) == (True, [str(path)])
    assert (await tab.wait(text="Contents")).ok


@pytest.mark.parametrize(
    ("typed", "held", "same"),
    [
        ("5551234567", "(555) 123-4567", True),
        ("1234.5", "$1,234.50", True),
        ("1234,5", "1.234,50 €", True),
        ("de89 3704", "DE893704", True),
        ("25122031", "25.12.2031", True),
        ("1250", "12.50", False),
        ("1250", "1,250", True),
        ("1250", "1.250", False),
        ("1250 EUR", "12.50 EUR", False),
        ("₹125000", "₹1,25,000", True),
        ("₹1250", "₹12.50", False),
        ("12 kg", "12 g", False),
        ("-5", "5", False),
        ("01234", "1234", False),
        ("a.b@c.de", "ab@cde", False),
        ("a_b@c.de", "ab@c.de", False),
        ("Müller", "Mller", False),
    ],
)
def test_reformatting_is_told_from_a_change_of_meaning(typed, held, same):
    assert means_the_same(typed, held) == same


def test_a_number_does_not_match_a_part_of_another():
    assert best_matches("10", ["9.5", "10.5", "11"]) == best_matches("500", ["1,500 g", "2.500 g"]) == []
    assert best_matches("10", ["10 US", "10.5 US"]) == best_matches("2", ["2. Business", "3. First"]) == [0]


@given(st.text() | st.text("0123456789.,'-+ $"), st.text() | st.text("0123456789.,'-+ $"))
def test_a_text_means_itself_and_matches_itself(text, other):
    assert means_the_same(text, text)
    assert means_the_same(text, other) == means_the_same(other, text)
    assert 1 in best_matches(text, [other, text])


@given(st.text(max_size=8) | st.from_regex(r"(ctrl|Shift|alt)[+ -](.|tab|Page Up)", fullmatch=True))
def test_keys_are_read_or_refused(keys):
    try:
        pressed = chord(keys)
    except PageError:
        return
    assert chord("+".join(pressed)) == pressed


async def test_a_select_that_fills_itself_when_it_is_opened(visit, tab):
    await visit(f"""<select aria-label=F onmousedown="length || (innerHTML = '{COLOURS}')"></select>""")
    ref = await ref_of(tab, "F")
    assert (await tab.select(ref, "Dark green")).ok
    assert "Use select" in (await tab.click(ref)).text


async def test_fields_and_menus_in_a_shadow_root_in_another_sites_frame(rig, serve, visit, tab):
    other = serve(
        {
            "/": """<div><template shadowrootmode=closed><input aria-label=F>
        <select aria-label=S><option>A<option>B</select>
        <button onclick="nextElementSibling.hidden = false">Menu</button>
        <a href=/next hidden>Item</a><button>Dead</button>
        </template></div>""",
            "/next": NEXT,
        }
    )
    rig.policy.name(url := f"http://localhost:{other.port}/")
    await visit(f"<iframe src={url} width=600></iframe>")
    await tab.wait(text="Menu")
    assert "holds the secret" in (await type_(tab, "Größe", only_on=url)).text
    assert (await tab.select(await ref_of(tab, "S"), "B")).ok
    assert not (await tab.click(await ref_of(tab, "Dead"))).ok
    assert "“Item”" in (await tab.click(await ref_of(tab, "Menu"))).text
    assert "Arrived" in (await tab.click(await ref_of(tab, "Item"))).text


async def test_an_editor_that_draws_its_own_text(visit, tab):
    await visit("""<div role=button aria-label=F onclick=keys.focus()>$ <b id=line></b>
        <textarea id=keys style=opacity:0 oninput="line.append(value); value = ''"></textarea></div>""")
    assert (await type_(tab, "ls -l")).text.startswith("Typed into “F”. It now holds “ls -l”.")
