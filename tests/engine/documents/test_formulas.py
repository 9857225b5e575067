import pytest

from tests.support.documents import docx, opendocument, pptx, read


def parts(tag, settings="", **texts):
    inner = "".join(f"<m:{part}><m:r><m:t>{text}</m:t></m:r></m:{part}>" for part, text in texts.items())
    return f"<m:{tag}><m:{tag}Pr>{settings}</m:{tag}Pr>{inner}</m:{tag}>"


ROW = "<m:mr><m:e><m:t>{}</m:t></m:e><m:e><m:t>{}</m:t></m:e></m:mr>".format


@pytest.mark.parametrize(
    ("equation", "text"),
    [
        (parts("f", num=1, den=2), "(1)/(2)"),
        (parts("f", '<m:type m:val="noBar"/>', num=5, den=2), "5; 2"),
        (parts("sSup", e=10, sup=6), "10^(6)"),
        (parts("rad", deg="", e=8), "√(8)"),
        (parts("rad", deg=3, e=8), "(8)^(1/(3))"),
        (parts("nary", '<m:chr m:val="∑"/>', sub="i=1", sup="n", e="i"), "∑_(i=1)^(n)i"),
        (parts("nary", sub="", sup="", e="x"), "∫x"),
        (parts("d", '<m:begChr m:val="|"/><m:endChr m:val="|"/>', e="x"), "|x|"),
        (parts("acc", '<m:chr m:val="\u0305"/>', e="x"), "x\u0305"),
        (f"<m:d><m:e><m:m>{ROW(1, 2)}{ROW(3, 4)}</m:m></m:e></m:d>", "(1, 2; 3, 4)"),
    ],
)
def test_an_equation_of_word_or_powerpoint_is_written_in_a_line(equation, text):
    math = f"<m:oMath>{equation}</m:oMath>"
    assert read(docx(f"<w:p>{math}</w:p>")).text == text
    assert read(pptx([f"<p:sp><a:p><a:m>{math}</a:m></a:p></p:sp>"])).text == text


def test_a_footnote_inside_an_equation_is_kept():
    math = '<m:oMath><m:r><m:t>x</m:t></m:r><m:r><w:footnoteReference w:id="2"/></m:r></m:oMath><m:oMath/>'
    note = '<w:footnote w:id="2"><w:p><w:r><w:t>Or y.</w:t></w:r></w:p></w:footnote>'
    assert read(docx(f"<w:p>{math}</w:p>", footnotes=note)).text == "x[1]\n\n[1] Or y."


CELLS = "<mtr><mtd><mn>{}</mn></mtd><mtd><mn>{}</mn></mtd></mtr>".format


@pytest.mark.parametrize(
    ("formula", "text"),
    [
        ("<semantics><msup><mn>10</mn><mn>6</mn></msup><annotation>10^6</annotation></semantics>", "10^6"),
        ("<mroot><mn>8</mn><mn>3</mn></mroot>", "8^(1/3)"),
        ("<mn>2</mn><mfrac><mn>1</mn><mn>2</mn></mfrac>", "2 1/2"),
        ('<mn>2</mn><mfenced open="[" close="]"><mn>3</mn><mn>4</mn></mfenced>', "2[3,4]"),
        (f"<mtable>{CELLS(1, 2)}{CELLS(3, 4)}</mtable>", "1, 2; 3, 4"),
    ],
)
def test_mathml_reads_the_same_in_a_page_an_article_and_opendocument(formula, text):
    math = f'<math xmlns="http://www.w3.org/1998/Math/MathML">{formula}</math>'
    frame = '<draw:frame><draw:object draw:href="./Object 1"/><draw:image/></draw:frame>'
    files = [
        f"<html><p>It is {math} m.</p>",
        f'<?xml version="1.0"?><article><p>It is <inline-formula>{math}</inline-formula> m.</p></article>',
        opendocument("text", f"<text:p>It is {frame} m.</text:p>", others={"Object 1/content.xml": math}),
    ]
    assert [read(file).text for file in files] == [f"It is {text} m."] * 3
