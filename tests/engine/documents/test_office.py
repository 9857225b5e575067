import datetime
import io

import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st

from deepthink.engine.documents.office.values import shown
from deepthink.engine.errors import DocumentError
from tests.support.documents import (
    anchored,
    docx,
    epub,
    opendocument,
    pptx,
    read,
    relations,
    shape,
    slide,
    word_paragraph,
    xlsx,
    xml,
)

TABLE = "| Code | Day | Share |\n| --- | --- | --- |\n| 007 | 2024-03-05 | 12.5% |"


def numbered(text, depth=0):
    return word_paragraph(text, f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="1"/></w:numPr>')


def test_word_keeps_headings_lists_tables_and_notes():
    levels = "".join(
        f'<w:lvl w:ilvl="{at}"><w:numFmt w:val="{form}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for at, (form, text) in enumerate([("decimal", "%1."), ("lowerRoman", "%1(%2)")])
    )
    merged, continued = '<w:tcPr><w:vMerge w:val="restart"/></w:tcPr>', "<w:tcPr><w:vMerge/></w:tcPr>"
    rows = [[merged + word_paragraph("Brest"), word_paragraph("7")], [continued, word_paragraph("8")]]
    body = (
        word_paragraph("Tides", '<w:pStyle w:val="Mine"/>')
        + "<w:p><w:r><w:t>It rose 10</w:t></w:r><w:del><w:r><w:t>0</w:t></w:r></w:del><w:ins><w:r>"
        '<w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>3</w:t></w:r></w:ins><w:r><w:t> mm.</w:t>'
        '<w:footnoteReference w:id="5"/></w:r><w:r><w:rPr><w:vanish/></w:rPr><w:t>Unseen</w:t></w:r></w:p>'
        + "".join([numbered("One"), numbered("Inner", 1), numbered("Inner", 1), numbered("Two")])
        + f"<w:tbl>{''.join(f'<w:tr><w:tc>{a}</w:tc><w:tc>{b}</w:tc></w:tr>' for a, b in rows)}</w:tbl>"
    )
    data = docx(
        body,
        core="<dc:creator>Ada Lovelace, Al Li</dc:creator><dc:created>2024-03-05T10:00:00Z</dc:created>",
        styles='<w:style w:styleId="Mine"><w:basedOn w:val="U2"/></w:style>'
        '<w:style w:styleId="U2"><w:name w:val="heading 2"/><w:basedOn w:val="Mine"/></w:style>',
        numbering=f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>',
        footnotes=f'<w:footnote w:id="5">{word_paragraph("In spring.")}</w:footnote>',
    )
    document = read(data, "wrongly named.PDF")
    assert document.text.split("\n\n") == [
        *("## Tides", "It rose 10^3 mm.[1]", "[1] In spring."),
        "1. One\n    - 1(i) Inner\n    - 1(ii) Inner\n2. Two",
        "| Brest | 7 |\n| --- | --- |\n| Brest | 8 |",
    ]
    assert (document.title, document.author, document.date) == ("Tides", "Ada Lovelace; Al Li", "2024-03-05")


def level(depth, form, text, more=""):
    return f'<w:lvl w:ilvl="{depth}"><w:numFmt w:val="{form}"/><w:lvlText w:val="{text}"/>{more}</w:lvl>'


def numbering(levels, change="", others=""):
    listed = f'<w:num w:numId="1"><w:abstractNumId w:val="0"/>{change}</w:num>'
    return f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>{others}{listed}'


CLAUSES = level(0, "upperRoman", "Article %1") + level(1, "decimalZero", "Section %1.%2", "<w:isLgl/>")


@pytest.mark.parametrize(
    "lists",
    [
        numbering(CLAUSES),
        numbering(
            '<w:numStyleLink w:val="Law"/>',
            others=f'<w:abstractNum w:abstractNumId="5"><w:styleLink w:val="Law"/>{CLAUSES}</w:abstractNum>',
        ),
        numbering(level(0, "decimal", "%1."), f"<w:lvlOverride>{CLAUSES}</w:lvlOverride>"),
    ],
    ids=["own", "from a list style", "overridden"],
)
def test_clauses_have_the_numbers_that_word_shows(lists):
    deleted = numbered("").replace("</w:pPr>", "<w:rPr><w:del/></w:rPr></w:pPr>")
    body = numbered("Terms") + numbered("", 1) + deleted + numbered("Rent", 1)
    assert read(docx(body, numbering=lists)).text == "- Article I Terms\n    - Section 1.02 Rent"


def test_a_file_that_word_has_yet_to_merge_in_is_not_dropped_silently():
    assert "Word" in read(docx(word_paragraph("Tides") + '<w:altChunk r:id="a"/>')).notices[0]
    with pytest.raises(DocumentError, match="open it in Word"):
        read(docx('<w:altChunk r:id="a"/>'))


def test_the_font_symbol_keeps_its_meaning():
    runs = '<w:r><w:t>5 </w:t><w:sym w:font="Symbol" w:char="F0B1"/><w:t> 1 </w:t></w:r>'
    runs += '<w:r><w:rPr><w:rFonts w:ascii="Symbol"/></w:rPr><w:t>m</w:t></w:r><w:r><w:t>g</w:t></w:r>'
    fonts = r"{\fonttbl{\f0\fnil Segoe UI Symbol;}{\f1\fcharset2{\*\panose 05}Symbol;}}"
    rtf = r"{\rtf1" + fonts + r"5 {\f1\'b1} 1 \f1 m\plain g}"
    assert read(docx(f"<w:p>{runs}</w:p>")).text == read(rtf).text == "5 ± 1 μg"


@pytest.mark.parametrize(("saver", "date"), [("Al Li", "2024"), ("Bo Clerk", None)])
def test_a_byline_outweighs_whoever_made_the_file(saver, date):
    body = word_paragraph("Tides", '<w:outlineLvl w:val="0"/>') + word_paragraph(
        "Ada King, Al Li and Jan Dijk"
    )
    document = read(docx(body, f"<dc:creator>{saver}</dc:creator><dc:modified>2024</dc:modified>"))
    assert (document.author, document.date) == ("Ada King; Al Li; Jan Dijk", date)


def test_the_date_of_a_template_is_dropped():
    core = "<dc:description>generated by python-docx</dc:description><dc:modified>2013</dc:modified>"
    assert read(docx(word_paragraph("Tides"), core)).date is None


def test_a_text_box_is_read_once():
    box = f"<w:txbxContent>{word_paragraph('Boxed')}</w:txbxContent>"
    both = f"<mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    both += "</mc:AlternateContent>"
    assert read(docx(f"<w:p><w:r><w:t>Be</w:t>{both}<w:t>side</w:t></w:r></w:p>")).text == "Beside\n\nBoxed"


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (1.0, "General", "1"),
        (0.1 + 0.2, "", "0.3"),
        (4111111111111111.0, "", "4111111111111111"),
        (1e-7, "", "0.0000001"),
        (7.0, "000", "007"),
        (12345678.0, "000\\-00\\-0000", "012-34-5678"),
        (5551234567.0, "\\(000\\) 000\\-0000", "(555) 123-4567"),
        (0.07, "0%", "7%"),
        (0.125, "0%", "12.5%"),
        (1 / 3, "0.0%", "33.3%"),
        (-1234.5, '"$"#,##0.00_);[Red]\\("$"#,##0.00\\)', "-$1234.50"),
        (3.5, "#,##0.00\\ [$€-407]", "3.50 €"),
        (2500000.0, '0.0,," M"', "2500000.0"),
        (5.0, '0 "days"', "5 days"),
        (0.05, "+0.0%;\\-0.0%", "+5.0%"),
        (-0.05, "+0.0%;\\-0.0%", "-5.0%"),
        (0.0, "+0;\\-0;0", "0"),
        (-5.0, '0" profit";0" loss"', "-5 loss"),
        (-5.0, '"▲"0;[Red]"▼"0', "-▼5"),
        (-5.0, "0 €;(0 €)", "-5 €"),
        (-5.0, "0;;", "-5"),
        (500.0, '[<1000]0" g";0.0," kg"', "500 g"),
        (5.0, "[<1]0%;0.0", "5.0"),
        (45356.0, "d/m/yy", "2024-03-05"),
        (45352.0, "mmm\\-yy", "2024-03"),
        (45356.75, "[$-409]m/d/yy h:mm AM/PM;@", "2024-03-05 18:00"),
        (0.5, "h:mm", "12:00"),
        (83.45 / 86400, "mm:ss.00", "00:01:23.45"),
        (1.5, "[h]:mm:ss", "36:00:00"),
    ],
)
def test_a_number_reads_as_it_was_typed(value, code, text):
    assert shown(value, code) == text


@given(st.floats(), st.text('0#?.,%ymdhsE+"[]$\\;_*@ /()', max_size=12))
def test_no_format_is_too_strange(value, code):
    assert shown(value, code)


def as_xlsx():
    header = "".join(f'<c r="{column}4" t="s"><v>{at}</v></c>' for at, column in enumerate("BC", 1))
    values = '<c r="B9" s="1"><v>7</v></c><c s="2"><v>45356</v></c><c r="XFD9" s="3"><v>0.125</v></c>'
    rows = f'<row><c r="B1" t="s"><v>0</v></c></row><row/><row>{header}<c r="XFD4" t="inlineStr"><is><t>Share'
    rows += f'</t></is></c></row><row r="1048576">{values}</row>'
    return xlsx({"Unused": "", "Ports": rows}, ["000", "dd.mm.yyyy", "0.0%"], ["Survey", "Code", "Day"])


def as_xls():
    book = xlwt.Workbook()
    book.add_sheet("Unused")
    (sheet := book.add_sheet("Ports")).write(0, 1, "Survey")
    cells = {"Code": (7, "000"), "Day": (datetime.date(2024, 3, 5), "dd.mm.yyyy"), "Share": (0.125, "0.0%")}
    for column, (name, (value, code)) in zip((1, 2, 255), cells.items(), strict=True):
        sheet.write(3, column, name)
        sheet.write(9000, column, value, xlwt.easyxf(num_format_str=code))
    book.save(file := io.BytesIO())
    return file.getvalue()


def as_ods():
    def row(*texts):
        cells = (
            f"<table:table-cell {facts}><text:p>{text}</text:p></table:table-cell>" for text, facts in texts
        )
        gap = '<table:table-cell table:number-columns-repeated="1000"/>'
        return f"<table:table-row>{gap.join(cells)}</table:table-row>"

    rows = row(("Survey", "")) + row(("Code", ""), ("Day", ""), ("Share", ""))
    rows += '<table:table-row table:number-rows-repeated="1000000"><table:table-cell/></table:table-row>'
    rows += row(("007", 'office:value="7"'), ("5.3.24", 'office:date-value="2024-03-05"'), ("12.5%", ""))
    sheets = f'<table:table table:name="Unused">{row()}</table:table>'
    return opendocument("spreadsheet", f'{sheets}<table:table table:name="Ports">{rows}</table:table>')


@pytest.mark.parametrize("saved", [as_xlsx, as_xls, as_ods])
def test_a_sparse_sheet_with_a_title_reads_the_same_in_every_format(saved):
    document = read(saved())
    assert document.text == f"## Ports\n\nSurvey\n\n{TABLE}"
    assert anchored(document) == [("Ports", "Ports")]


def test_a_formula_with_no_result_is_not_dropped_silently():
    document = read(xlsx({"Sums": "<row><c><f>1+1</f></c></row>"}))
    assert "=1+1" in document.text and "formulas" in document.notices[0]


def test_slides_keep_their_numbers_notes_and_charts():
    points = '<c:{0}><c:{1}Cache><c:pt idx="0"><c:v>{2}</c:v></c:pt></c:{1}Cache></c:{0}>'.format
    series = (
        points("tx", "str", "Range")
        + points("cat", "str", "Brest")
        + points("val", "num", "7.0999999999999996")
    )
    others = {
        "ppt/_rels/3.xml.rels": relations([("notesSlide", "notes.xml"), ("chart", "chart.xml")]),
        "ppt/notes.xml": slide(shape("Speak slowly.", "body") + shape("3", "sldNum")),
        "ppt/chart.xml": xml("c:chartSpace", f"<c:ser>{series}</c:ser>"),
    }
    chart = '<p:graphicFrame><c:chart r:id="chart.xml"/></p:graphicFrame>'
    slides = [shape("Twice a day", "body") + shape("Tides", "title"), "", shape("Ranges", "title") + chart]
    document = read(pptx(slides, others))
    assert document.text.split("\n\n") == [
        *("## Tides", "- Twice a day", "## Ranges", "Chart:", "|  | Range |\n| --- | --- |\n| Brest | 7.1 |"),
        *("### Notes", "Speak slowly."),
    ]
    assert anchored(document) == [("1", "Tides"), ("3", "Ranges")]


def test_opendocument_text():
    style = (
        '<text:list-style style:name="N"><text:list-level-style-number text:level="1" style:num-format="1"/>'
    )
    item = "<text:list-item><text:p>{}</text:p>{}</text:list-item>".format
    body = (
        '<text:h text:outline-level="2">Tides</text:h><text:p>'
        "They<text:s/><text:span>rise</text:span>.<text:note>"
        "<text:note-citation>i</text:note-citation><text:note-body><text:p>Daily.</text:p></text:note-body>"
        "</text:note><office:annotation><text:p>Really?</text:p></office:annotation></text:p>"
        f'<text:list text:style-name="N">{item("One", "<text:list>" + item("Inner", "") + "</text:list>")}'
        f"{item('Two', '')}</text:list>"
    )
    text = read(opendocument("text", body, f"{style}</text:list-style>")).text
    assert text == "## Tides\n\nThey rise.[1]\n\n[1] Daily.\n\n1. One\n    - Inner\n2. Two"


def test_a_book_follows_its_spine():
    about = "<dc:title>Sea</dc:title><dc:creator>Ada</dc:creator><dc:creator>Al</dc:creator>"
    about += "<dc:date>1999</dc:date>"
    document = read(epub(["<h1>Ebb</h1><p>Out.</p>", "<p>In.</p>"], about))
    assert (document.title, document.author, document.date) == ("Sea", "Ada; Al", "1999")
    assert anchored(document) == [("Ebb", "Ebb"), ("2", "In.")]


def test_rtf_in_several_code_pages():
    document = read(
        r"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Arial;}{\f1\fcharset204 Arial;}{\f2\fcharset128 Mincho;}}"
        r"{\stylesheet{\s1 heading 1;}}{\info{\author Ada}{\creatim\yr2024\mo3\dy5}}{\*\generator Word;}"
        r"{\header Page}\pard\s1 Tides\par\pard Caf\'e9 {\f1 \'c4\'e0} {\f2 \'92\'aa} \u-10179?\u-8704? \{x\}"
        r"{\field{\*\fldinst HYPERLINK a}{\fldrslt  here}}{\*\footnote Daily.}{\pict\bin2 }}}\par"
        r"{\listtext \'b7\tab}One\par\pard\intbl a\cell b\cell\row\intbl 007\cell 2\cell\row\pard End}"
    )
    assert document.text.split("\n\n") == [
        *("# Tides", "Café Да 潮 😀 {x} here[1]", "[1] Daily.", "- One"),
        *("| a | b |\n| --- | --- |\n| 007 | 2 |", "End"),
    ]
    assert (document.author, document.date) == ("Ada", "2024-03-05")
