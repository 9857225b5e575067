"""What is raised, struck out or drawn as a symbol must not run into the text beside it."""

import io

import pytest
import xlwt

from tests.support.documents import docx, opendocument, pptx, read, xlsx

UP, OUT = "raised", "struck"


def in_docx(runs):
    looks = {"": "", UP: '<w:vertAlign w:val="superscript"/>', OUT: "<w:strike/>"}
    each = (f"<w:r><w:rPr>{looks[look]}</w:rPr><w:t>{text}</w:t></w:r>" for text, look in runs)
    return docx(f"<w:p>{'<w:proofErr/>'.join(each)}</w:p>")


def in_docx_by_style(runs):
    styles = f'<w:style w:styleId="{UP}"><w:rPr><w:vertAlign w:val="superscript"/></w:rPr></w:style>'
    styles += f'<w:style w:styleId="{OUT}"><w:rPr><w:dstrike/></w:rPr></w:style>'
    each = (f'<w:r><w:rPr><w:rStyle w:val="{look}"/></w:rPr><w:t>{text}</w:t></w:r>' for text, look in runs)
    return docx(f"<w:p>{''.join(each)}</w:p>", styles=styles)


def in_pptx(runs):
    looks = {"": 'strike="noStrike" baseline="0"', UP: 'baseline="30000"', OUT: 'strike="sngStrike"'}
    each = (f"<a:r><a:rPr {looks[look]}/><a:t>{text}</a:t></a:r>" for text, look in runs)
    return pptx([f"<p:sp><a:p>{''.join(each)}</a:p></p:sp>"])


def in_xlsx(runs):
    looks = {"": '<strike val="0"/>', UP: '<vertAlign val="superscript"/>', OUT: "<strike/>"}
    each = (f"<r><rPr>{looks[look]}</rPr><t>{text}</t></r>" for text, look in runs)
    return xlsx({"A": f'<row><c t="inlineStr"><is>{"".join(each)}</is></c></row>'})


def in_xls(runs):
    looks = {"": "", UP: "escapement superscript", OUT: "struck_out on"}
    book = xlwt.Workbook()
    book.add_sheet("A").write_rich_text(0, 0, [(text, xlwt.easyfont(looks[look])) for text, look in runs])
    book.save(file := io.BytesIO())
    return file.getvalue()


def in_opendocument(kind, around, runs):
    looks = {UP: 'style:text-position="super 58%"', OUT: 'style:text-line-through-style="solid"'}
    looks[""] = 'style:text-position="0% 100%" style:text-line-through-style="none"'
    styles = "".join(
        f'<style:style style:name="T{name}"><style:text-properties {look}/></style:style>'
        for name, look in looks.items()
    )
    each = "".join(f'<text:span text:style-name="T{look}">{text}</text:span>' for text, look in runs)
    body = around.format(f"<text:p>{each}</text:p>")
    return opendocument(kind, body, f"<office:automatic-styles>{styles}</office:automatic-styles>")


def in_odt(runs):
    return in_opendocument("text", "{}", runs)


def in_ods(runs):
    row = "<table:table-row><table:table-cell>{}</table:table-cell></table:table-row>"
    return in_opendocument("spreadsheet", f"<table:table>{row}</table:table>", runs)


def in_rtf(runs):
    looks = {"": r"\strike0", UP: r"\super", OUT: r"\strike"}
    return r"{\rtf1 " + "".join(f"{{{looks[look]} {text}}}" for text, look in runs) + "}"


@pytest.mark.parametrize(
    "saved", [in_docx, in_docx_by_style, in_pptx, in_xlsx, in_xls, in_odt, in_ods, in_rtf]
)
@pytest.mark.parametrize(
    ("runs", "text"),
    [
        ([("10", ""), ("-", UP), ("1", UP), ("2", UP), (" m", "")], "10^-12 m"),
        ([("10", ""), ("3*", UP)], "10^3*"),
        ([("Pay ", ""), ("5", OUT), ("0", OUT), ("30 now", "")], "Pay ~~50~~ 30 now"),
    ],
)
def test_runs_that_look_alike_are_marked_as_one(saved, runs, text):
    assert text in read(saved(runs)).text


def test_a_power_keeps_its_mark_before_a_footnote():
    up = '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr>{}</w:r>'.format
    runs = "<w:r><w:t>10</w:t></w:r>" + up("<w:t>3</w:t>") + up('<w:footnoteReference w:id="2"/>')
    note = '<w:footnote w:id="2"><w:p><w:r><w:t>Or so.</w:t></w:r></w:p></w:footnote>'
    assert read(docx(f"<w:p>{runs}</w:p>", footnotes=note)).text == "10^3[1]\n\n[1] Or so."


def test_an_old_price_is_struck_out_whatever_wraps_it():
    page = "<html><p>Now <del><span><b>$</b>50</span></del><ins>$30</ins><del><p>One</p><p>Two</p></del>"
    assert read(page).text == "Now ~~$50~~ $30\n\nOne\n\nTwo"


def test_a_symbol_that_word_saves_as_a_field_is_kept():
    field = r'{\field{\*\fldinst SYMBOL 109 \\f "Symbol" \\s 12}{\fldrslt\f3\fs24}}'
    assert read(r"{\rtf1 Take\enspace 5 " + field + "g}").text == "Take 5 μg"


def test_ticks_and_emoji_in_word_are_kept():
    emoji = '<mc:Choice><w:symEx w:font="Segoe UI Emoji" w:char="1F60A"/></mc:Choice>'
    runs = [
        '<w:sym w:font="Wingdings" w:char="F0FC"/>',
        '<w:rPr><w:rFonts w:ascii="Wingdings"/></w:rPr><w:t>û</w:t>',
        f"<mc:AlternateContent>{emoji}<mc:Fallback><w:t>😊</w:t></mc:Fallback></mc:AlternateContent>",
        '<w:ffData><w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox></w:ffData>',
        '<w:ffData><w:checkBox><w:default w:val="0"/></w:checkBox></w:ffData>',
        '<w:ffData><w:ddList><w:result w:val="1"/><w:listEntry w:val="No"/><w:listEntry w:val="Yes"/>'
        "</w:ddList></w:ffData>",
    ]
    assert read(docx(f"<w:p>{''.join(f'<w:r>{run}</w:r>' for run in runs)}</w:p>")).text == "✓✗😊☒☐Yes"
