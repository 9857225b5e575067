import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepthink.engine.documents.parse import parse
from deepthink.engine.documents.source import Source


def text_of(body):
    return parse(Source(f"<html><body>{body}</body></html>".encode())).text


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (
            '<h2>Tides<a class="headerlink">¶</a></h2>Loose <b>te</b>xt<p>A\n line',
            "## Tides\n\nLoose text\n\nA line",
        ),
        ("<ol start=3><li>One<ul><li>Inner</ul><li><p>Two</ol>", "3. One\n   - Inner\n4. Two"),
        (
            "<p>Call <code>a`b</code></p><pre>\nif a:\n  <i>b</i>()</pre>",
            "Call `` a`b ``\n\n```\nif a:\n  b()\n```",
        ),
        ("<blockquote><p>One<p>Two</blockquote>", "> One\n> \n> Two"),
        ("<p>10<sup>6</sup> m<br>deep", "10^6 m\ndeep"),
        (
            "<table><tr><th>A<th>B<tr><td rowspan=2>x|y<td>1<tr><td>2</table>",
            "| A | B |\n| --- | --- |\n| x\\|y | 1 |\n| x\\|y | 2 |",
        ),
        (
            "<p>10<sup>–6</sup>, 2<sup>n+1</sup>, 4<sup>0.5</sup>, 1<sup>st</sup>",
            "10^–6, 2^(n+1), 4^0.5, 1st",
        ),
        ("<p>Now <del>$50</del>$30", "Now ~~$50~~ $30"),
        (
            "<p><math><mfrac><mn>1</mn><msup><mn>10</mn><mrow><mi>n</mi><mo>+</mo><mn>6</mn></mrow></msup>"
            "</mfrac></math> m",
            "1/(10^(n+6)) m",
        ),
        (
            '<p>So <span style="display:none"><math><mi>E</mi></math></span>'
            '<img class="mwe-math-fallback" alt="{\\displaystyle E=mc^{2}}"> holds.',
            "So E=mc^{2} holds.",
        ),
        ("<table><tr><td><h1>Tides</h1><td>Rise</table>", "# Tides\n\nRise"),
    ],
)
def test_structure_becomes_markdown(body, text):
    assert text_of(body) == text


def test_a_short_page_keeps_its_text_and_loses_the_rest():
    body = """<nav><a href="/">Home</a></nav><div class="cookie-banner">We use cookies, as we must.</div>
    <p>Tides rise.</p><p hidden>Unseen</p><p style="display: none">Unseen</p><footer>Imprint</footer>"""
    assert text_of(body) == "Tides rise."


def test_control_characters_beside_what_is_dropped_do_no_harm():
    assert (
        text_of("<p>Tides rise.</p><nav>a</nav>\x1bTwice&#27;<nav>b</nav>&#x1;&#160;a day")
        == "Tides rise.\n\nTwice a day"
    )


def test_the_marked_content_is_taken_with_its_footnotes():
    body = '<div>Shop</div><main><p id="comments">On comments</p><aside role="note">1 Note</aside></main>'
    assert text_of(body) == "On comments\n\n1 Note"


def test_a_misleading_name_does_not_cost_the_content():
    assert (
        text_of('<div class="sidebar"><h1>Tides</h1><p>They rise.</p></div>Hi')
        == "# Tides\n\nThey rise.\n\nHi"
    )


@pytest.mark.parametrize("depth", [250, 3000])
def test_tags_that_are_never_closed_lose_no_text(depth):
    words = [f"w{number}" for number in range(depth)]
    assert text_of("<div>" + "<div>".join(words)).split() == words


def test_the_head_gives_title_author_date_and_encoding():
    head = '<meta charset="koi8-r"><title>Луна</title><meta name="author" content="Ada">'
    page = f'<html>{head}<meta property="article:published_time" content="2024-03-05T10:00"><p>Да'
    document = parse(Source(page.encode("koi8-r")))
    assert (document.title, document.author, document.date, document.text) == (
        "Луна",
        "Ada",
        "2024-03-05",
        "Да",
    )


TAGS = ["p", "div", "ul", "ol", "li", "table", "tr", "td", "th", "pre", "code", "h2", "blockquote", "b", "br"]


@given(st.lists(st.sampled_from([f"<{end}{tag}>" for tag in TAGS for end in ("", "/")]), max_size=25))
def test_no_tangle_of_tags_loses_a_word(tags):
    text = text_of("start " + "".join(f"{tag} w{number}w " for number, tag in enumerate(tags)))
    assert [number for number in range(len(tags)) if f"w{number}w" not in text] == []


def test_a_cell_that_is_named_like_a_menu_keeps_its_column():
    table = '<table><tr><th>Post<th>Comments<th>Views<tr><td>Tides<td class="comments">7<td>90</table>'
    assert text_of(table).endswith("| Tides | 7 | 90 |")
    assert text_of('<table><tr><td class="menu">Home<td>The tides rise.</table>') == "The tides rise."


def test_a_list_keeps_the_numbers_that_it_shows():
    assert text_of("<ol><li>One<li value=7>Seven<li>Eight</ol>") == "1. One\n7. Seven\n8. Eight"
    assert text_of("<ol reversed><li>Second<li>Best</ol>") == "2. Second\n1. Best"
