import random
import textwrap

import pytest

from deepthink.engine.documents.layout.glyphs import repaired, with_tex_signs
from deepthink.engine.documents.markers import with_markers
from tests.support.documents import SCAN, anchored, put, read, typeset

PORTS = ("brest", "dover", "cadiz", "genoa", "bergen", "lagos", "perth", "osaka")


def story(port):
    return (
        f"The survey of {port} began in spring, when the crew of {port} set gauges along the quay and read "
        f"them every hour, so that the range at {port} could be told from the wind and from the swell."
    )


def wrapped(*ports, width=48):
    return textwrap.wrap(" ".join(map(story, ports)), width)


def columns(lines, top=700):
    half = (len(lines) + 1) // 2
    return put("\n".join(lines[:half]), 60, top), put("\n".join(lines[half:]), 310, top)


def across(left, right):
    return [line for pair in zip(left, [*right, ""], strict=False) for line in pair]


def shuffled(left, right):
    return random.Random(1).sample(left + right, len(left + right))


@pytest.mark.parametrize("drawn", [lambda a, b: a + b, lambda a, b: b + a, across, shuffled])
def test_columns_are_read_in_order_however_they_are_drawn(drawn):
    title = put("Tides of the four ports, as measured by the survey ship", 100, 740, 16)
    closing = (
        "A closing remark runs across the whole width of the page, from the left margin to the right one."
    )
    page = [*put(closing, 60, 500), *drawn(*columns(wrapped(*PORTS[:4]))), *title]
    heading, *body, last = read(typeset([page])).text.split("\n\n")
    assert heading.startswith("## Tides") and last == closing
    assert " ".join(body) == " ".join(map(story, PORTS[:4]))


def test_three_columns_drawn_across():
    lines = wrapped(*PORTS[:3], width=32)[:18]
    thirds = [put("\n".join(lines[6 * at : 6 * at + 6]), 50 + 175 * at, 700) for at in range(3)]
    page = [line for row in zip(*thirds, strict=True) for line in row]
    assert read(typeset([page])).text.split() == " ".join(lines).split()


def test_a_sentence_runs_on_past_a_footnote_and_headers_and_each_keeps_its_page():
    lines = wrapped(*PORTS, width=70)
    pages = [
        put(["Tide Review 12", "Ada Lovelace"][at % 2], 60, 760, 8)
        + put("\n".join(lines[5 * at : 5 * at + 5]), 60, 700)
        + put(f"{at + 41}", 300, 40)
        for at in range(4)
    ]
    pages[0] += put("1 The gauges were lent by the navy.", 60, 100, 8)
    document = read(typeset(pages))
    assert document.text.split("\n\n") == ["1 The gauges were lent by the navy.", " ".join(lines[:20])]
    assert anchored(document) == [("1", "1"), *((str(at + 1), lines[5 * at].split()[0]) for at in (1, 2, 3))]


def test_markers_stand_between_paragraphs_and_anchors_keep_to_their_words():
    lines = wrapped("brest", width=70)
    document = read(
        typeset([put(lines[0], 60, 700), put("\n".join(lines[1:]), 60, 700) + put("End.", 60, 500)])
    )
    marked = with_markers(document)
    assert marked.text.split("\n\n") == ["**[Page 1]**", story("brest"), "**[Page 2]**", "End."]
    assert anchored(marked) == anchored(document)


def test_a_total_at_the_foot_of_each_page_is_no_footer():
    pages = [
        put("\n".join(wrapped(port)), 60, 700) + put(f"Total {len(port) ** 3}", 60, 60) for port in PORTS[3:6]
    ]
    pages[2][-1] = put("Total 9", 60, 60)[0]
    assert read(typeset(pages)).text.count("Total") == 3


@pytest.mark.parametrize("by_column", [False, True])
def test_a_table_keeps_its_cells(by_column):
    rows = [
        ("Port", "Range", "Code"),
        ("Brest", "7.1 m", "007"),
        ("Le Havre", "", "012"),
        ("Dover", "6 m", "3"),
    ]
    cells = [(column, row) for row in range(4) for column in range(3) if rows[row][column]]
    page = [put(rows[y][x], 60 + 90 * x, 650 - 14 * y)[0] for x, y in (sorted(cells) if by_column else cells)]
    assert read(typeset([put("Ranges", 60, 700, 16) + page + put("All in spring.", 60, 570)])).text == (
        "## Ranges\n\n| Port | Range | Code |\n| --- | --- | --- |\n| Brest | 7.1 m | 007 |\n"
        "| Le Havre |  | 012 |\n| Dover | 6 m | 3 |\n\nAll in spring."
    )


def test_a_page_on_its_side_is_read_upright():
    page = [put(line, 100 + 12 * at, 60, turned=True)[0] for at, line in enumerate(wrapped("brest"))]
    assert read(typeset([page], rotation=90)).text == story("brest")


def test_what_was_filled_into_a_form_stands_beside_its_label():
    fields = ["/FT /Tx /V (Ada) /Rect [95 696 200 710]", "/FT /Btn /V /Off /Rect [44 647 56 659]"]
    text = read(typeset([put("Name:", 60, 700) + put("I agree", 60, 650)], fields=fields)).text
    assert text == "Name: Ada\n\n☐ I agree"


def paper(info=""):
    front = put("Tides of the North Sea", 150, 740, 18) + put(
        "Ada Lovelace1, Jan van Dijk2 and Al Li*", 150, 715
    )
    front += put("Royal Society\nTide University", 150, 700) + put("Abstract", 60, 660, bold=True)
    front += put("\n".join(wrapped("brest")), 60, 640) + put("doi:10.1234/tides.7", 60, 90, 8)
    front += put("arXiv:2101.00001v1 [physics] 4 Jan 2021", 30, 300, 20, turned=True)
    back = put("References", 60, 700) + put("[1] Newton, I. The moon lifts the sea. London, 1687.", 60, 688)
    back += put("[2] Laplace, P. On the tides. Paris, 1776.", 60, 676) + put("A Gauges", 60, 640, bold=True)
    return read(typeset([front, back + put("\n".join(wrapped("dover")), 60, 620)], info))


def test_a_paper_gives_its_authors_date_and_bibliography():
    document = paper("/Author (admin) /Title (paper.dvi) /CreationDate (D:20240305)")
    assert (document.title, document.date, document.doi) == (
        "Tides of the North Sea",
        "2021-01-04",
        "10.1234/tides.7",
    )
    assert document.author == "Ada Lovelace; Jan van Dijk; Al Li"
    ((start, end),) = document.asides
    assert document.text[start:end].startswith("### References\n") and document.text[start:end].endswith(
        "1776."
    )
    assert document.text[end:] == f"\n\n### A Gauges\n\n{story('dover')}"


@pytest.mark.parametrize(
    ("line", "date"),
    [
        ("Tides", None),
        ("The Copyright Act of 1976 was published March 1977.", None),
        ("Copyright 2019 by the port", "2019"),
        ("Received 2 May 2010; published 4 June 2010", "2010-06-04"),
    ],
)
def test_only_a_printed_date_of_publication_is_the_date(line, date):
    document = read(typeset([put(line, 60, 700)], "/Author (Microsoft Word) /CreationDate (D:20240305)"))
    assert (document.author, document.date) == (None, date)


def test_a_date_just_under_the_title_is_the_date():
    page = put("Tides", 60, 740, 18) + put("\n".join(["March 2021", *wrapped("brest")]), 60, 700)
    assert read(typeset([page])).date == "2021-03"


def test_a_year_at_the_foot_of_a_cover_is_no_page_number():
    assert read(typeset([put("Tides", 60, 700) + put("1998", 60, 60)])).text == "Tides\n\n1998"


def test_scanned_pages_among_others_are_set_in_their_place_or_named():
    data = typeset([put("First.", 60, 700), SCAN, SCAN, put("Last.", 60, 700)])
    assert "Pages 2 to 3 were scanned, and not read; install" in read(data).notices[0]
    document = read(data, seen={1: "Middle."})
    assert anchored(document) == [("1", "First."), ("2", "Middle."), ("4", "Last.")]
    assert [notice[:27] for notice in document.notices] == [
        "Page 2 was read by a vision",
        "Page 3 was scanned, and not",
    ]


def test_text_that_wraps_stays_in_its_cell():
    page = put("Port", 60, 700) + put("Remark", 200, 700) + put("Brest", 60, 674)
    page += put("The gauge stands at the far end of\nthe naval quay.", 200, 680)
    page += put("Le Havre and the mouth\nof the Seine", 60, 650) + put("Calm.", 200, 650)
    assert read(typeset([page])).text.split("\n")[2:] == [
        "| Brest | The gauge stands at the far end of the naval quay. |",
        "| Le Havre and the mouth of the Seine | Calm. |",
    ]


def test_the_line_numbers_of_a_manuscript_are_dropped():
    lines = wrapped(*PORTS[:4])
    numbers = put("\n".join(str(90 + at) for at in range(len(lines))), 20, 700)
    assert (
        read(typeset([across(numbers, put("\n".join(lines), 60, 700))])).text.split()
        == " ".join(lines).split()
    )


def test_a_power_and_a_citation_do_not_join_the_number_or_word_before():
    line = "BT /F0 10 Tf 60 700 Td (It rose 10) Tj {0} (, as was said.) Tj {0} ( Then it fell.) Tj ET"
    page = [line.format("/F0 7 Tf 4 Ts (6) Tj /F0 10 Tf 0 Ts")]
    assert read(typeset([page])).text == "It rose 10^6, as was said.[6] Then it fell."


def test_the_signs_of_tex_fonts_are_restored():
    text = "a uni\x1ced \x1ductuation, \x1050\x1554\x11, Universit¨at"
    assert repaired(with_tex_signs(text, lambda _at: True)) == "a unified fluctuation, “50–54”, Universität"


@pytest.mark.parametrize("pitch", [14, 24])
def test_the_first_and_last_rows_of_a_long_table_are_no_running_headers(pitch):
    pages = []
    for page in range(3):
        rows = [("Port", "Ships"), *((f"{port} {'abc'[page]}", str(5 + page)) for port in PORTS)]
        cells = (
            put(name, 60, 700 - pitch * at) + put(ships, 300, 700 - pitch * at)
            for at, (name, ships) in enumerate(rows)
        )
        pages.append([line for cell in cells for line in cell])
    text = read(typeset(pages)).text
    assert [text.count(word) for word in ("| Port | Ships |", *PORTS)] == [3] * 9
