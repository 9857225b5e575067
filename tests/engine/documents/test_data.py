import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deepthink.engine.documents.metadata import Metadata, iso_date
from deepthink.engine.errors import DocumentError
from tests.support.documents import read

TABLE = "| code | size.m |\n| --- | --- |\n| 007 | 1.50 |\n| 12345678901234567890 | 1 |"
RECORDS = ['{"code": "007", "size": {"m": 1.50}}', '{"code": 12345678901234567890, "size": {"m": 1}}']


@pytest.mark.parametrize(
    "data",
    [
        f"[{', '.join(RECORDS)}]",
        "\r\n".join(RECORDS).encode("utf-16"),
        '<?xml version="1.0"?><ports><port code="007"><size m="1.50"/></port>'
        "<port><code>12345678901234567890</code><size><m>1</m></size></port></ports>",
    ],
    ids=["json", "lines", "xml"],
)
def test_records_make_a_table_with_values_as_written(data):
    assert read(data).text.endswith(TABLE)


def test_nested_data_is_a_list():
    text = read('{"port": {"name": "Brest", "open": true, "quays": [1, 2]}, "note": null}').text
    assert text == "- port:\n    - name: Brest\n    - open: true\n    - quays: 1, 2\n- note: null"


WORDS = st.integers(0, 999).map("w{}w".format)


@settings(max_examples=40)
@given(st.recursive(WORDS, lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner), max_leaves=12))
def test_no_shape_of_json_loses_a_word(value):
    written = json.dumps({"all": value})
    text = read(written).text
    assert [word for word in written.split('"')[1::2] if word not in text] == []


def test_json_with_comments_is_read_as_it_stands():
    document = read('{"a": 1, // why\n "b": 2}', "settings.json")
    assert "// why" in document.text and "line 1" in document.notices[0]


def test_an_article_in_xml_is_prose():
    document = read(
        '<!DOCTYPE article SYSTEM "jats.dtd"><article><front><article-title>Tides</article-title>'
        "<contrib><name><surname>Li</surname><given-names>Al</given-names></name></contrib></front>"
        "<body><p>They <italic>rise</italic>&nbsp;twice a day.</p></body>"
        "<ref-list><ref><source>Principia</source><year>1687</year></ref></ref-list></article>"
    )
    assert (document.title, document.author) == ("Tides", "Al Li")
    assert "\n\nThey rise twice a day.\n\n" in document.text
    assert [document.text[start:end] for start, end in document.asides] == [
        "## References\n\nPrincipia, 1687"
    ]


@pytest.mark.parametrize(
    "feed",
    [
        '\n<?xml version="1.0"?><rss><channel><title>Sea & sky</title><item><title>Ebb</title><link>http://a/</link>'
        "<pubDate>Tue, 05 Mar 2024 10:00 GMT</pubDate><description>&lt;p>It &lt;b>fell&lt;/b>.</description>"
        "</item></channel></rss>",
        '<feed xmlns="http://www.w3.org/2005/Atom"><title>Sea &amp; sky</title><entry><title>Ebb</title>'
        '<link href="http://a/"/><updated>2024-03-05T10:00:00Z</updated><summary>Short</summary>'
        '<content type="xhtml"><div><p>It <b>fell</b>.</p></div></content></entry></feed>',
    ],
    ids=["rss", "atom"],
)
def test_a_feed_has_a_section_for_each_item(feed):
    assert read(feed).text == "# Sea & sky\n\n## Ebb\n\n2024-03-05 · http://a/\n\nIt fell."


def test_a_drawing_gives_its_labels():
    document = read(
        '<!DOCTYPE svg [<!ENTITY ns "http://www.w3.org/2000/svg">]><svg xmlns="&ns;"><title>Tides</title>'
        '<style>a{}</style><text>High<tspan y="9">wa</tspan><tspan>ter</tspan></text></svg>'
    )
    assert (document.kind, document.title, document.text) == ("svg", "Tides", "Tides\n\nHigh water")


def test_an_entity_cannot_read_a_file(tmp_path):
    (tmp_path / "secret").write_text("Secret")
    entity = f'<!DOCTYPE a [<!ENTITY file SYSTEM "{(tmp_path / "secret").as_uri()}">]><a>&file;</a>'
    with pytest.raises(DocumentError, match="damaged"):
        read(entity)


def test_a_scholarly_page_gives_all_that_a_citation_needs():
    tags = [("title", "Tides"), ("author", "Lovelace, Ada"), ("author", "Li, Al"), ("date", "2021/3/4")]
    tags += [("journal_title", "Sea"), ("doi", "doi:10.1234/a(1)")]
    head = "".join(f'<meta name="citation_{name}" content="{value}">' for name, value in tags)
    document = read(f"<html><title>Tides | Site</title>{head}<p>They rise.")
    assert (document.title, document.author, document.date) == (
        "Tides",
        "Lovelace, Ada; Li, Al",
        "2021-03-04",
    )
    assert (document.publisher, document.doi) == ("Sea", "10.1234/a(1)")


def test_linked_data_is_followed_to_its_people():
    article = {"@type": ["NewsArticle"], "headline": "Tides", "datePublished": "2024-03-05T10:00"}
    article |= {"author": [{"@id": "#ada"}, "Al Li"], "publisher": {"name": "Sea"}}
    graph = json.dumps({"@graph": [article, {"@id": "#ada", "name": "Ada"}]})
    document = read(
        f'<html><title>Tides | Sea</title><script type="application/ld+json">{graph}</script><p>Up.'
    )
    assert (document.title, document.author, document.date) == ("Tides", "Ada; Al Li", "2024-03-05")


@pytest.mark.parametrize(
    ("stored", "author"),
    [
        ("Microsoft Office User", None),
        ("admin", None),
        ("https://example.org/ada", None),
        ("By Ada Lovelace and Al Li", "Ada Lovelace; Al Li"),
        ("Lovelace, Ada", "Lovelace, Ada"),
        ("Food and Drug Administration", "Food and Drug Administration"),
    ],
)
def test_authors_are_told_from_programs_and_from_each_other(stored, author):
    assert Metadata.of(authors=[stored]).author == author


def test_a_date_is_only_as_exact_as_it_is_clear():
    dates = {"01/02/2024": "2024", "March 5, 2024": "2024-03-05", "2024-13-45": "2024", "soon": None}
    assert {text: iso_date(text) for text in dates} == dates


REFERENCES = "1. Newton, I. (1687). Principia.\n2. Laplace, P. The tides are waves. 1776."


@pytest.mark.parametrize(
    ("text", "aside"),
    [
        (
            f"# Tides\n\n## References\n\n{REFERENCES}\n\n## Gauges\n\nSet in 1990.",
            f"## References\n\n{REFERENCES}",
        ),
        (f"Up.\n\nLiteratur\n{REFERENCES}\n\nAnhang A\n\nSeit 1990.", f"Literatur\n{REFERENCES}"),
        (
            "# References\n\nA reference is a pointer that is never null.\n\nSince 2011 some can be moved.",
            None,
        ),
        ("# Literature\n\nLi et al. (2010) found a rise, Newton (1687) a fall.", None),
        ("# Sources\n\nThe vitamin occurs in citrus fruit.\n\nSee https://example.org/c.", None),
        ("# Reference\n\n- `get(url)`: see https://example.org/, RFC 2068.", None),
        (
            f"# Sources\n\nThese are the works:\n\n{REFERENCES}",
            f"# Sources\n\nThese are the works:\n\n{REFERENCES}",
        ),
        ("# Literature\n\nThe first novel of the island came out in 1890, and a second one in 1901.", None),
    ],
)
def test_a_bibliography_is_set_aside_and_what_follows_is_not(text, aside):
    assert [text[start:end] for start, end in read(text).asides] == ([aside] if aside else [])


def test_a_text_without_empty_lines_is_not_set_aside_to_its_end():
    references = "References\n" + "Li, A. (2020). Tides. Sea, 1, 2.\n" * 40
    ((_, end),) = read(references + "The range is large, as we have said.\n" * 40).asides
    assert end == len(references) - 1


def test_a_bibliography_goes_on_after_a_figure():
    first, rest = "# References\n\nLi A (2020). Tides.", "Newton I (1687). Principia."
    text = "\n\n".join([first, *"0123", "Figure 2: This is the range that was found.", rest])
    assert [text[start:end] for start, end in read(text).asides] == [first, rest]


def test_a_table_that_was_copied_with_its_fence_is_still_a_table():
    assert (
        read("```csv\nport,range\nBrest,7\n```\n", "a.csv").text
        == read("port,range\nBrest,7\n", "a.csv").text
    )


def test_a_header_of_two_rows_names_each_column_by_both():
    grouped = read(",2023,,2024,\nport,low,high,low,high\nBrest,1,7,2,8\n", "a.csv").text
    assert grouped.startswith("| port | 2023 low | 2023 high | 2024 low | 2024 high |\n")
    unnamed = read("port,,range\nBrest,west,n/a\nCork,south,4\n", "a.csv").text
    assert "| Brest | west | n/a |" in unnamed


def test_a_table_in_an_article_keeps_its_cells_in_their_columns():
    rows = '<tr><th>Port</th><th>Low<break/>water</th></tr><tr><td rowspan="2">Brest</td><td>1</td></tr>'
    rows += "<tr><td>10<superscript>2</superscript></td></tr>"
    text = read(
        f'<?xml version="1.0"?><article><p>The tides were these.</p><table>{rows}</table></article>'
    ).text
    assert text.endswith("| Port | Low water |\n| --- | --- |\n| Brest | 1 |\n| Brest | 10^2 |")
