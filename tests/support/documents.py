"""Small documents of each format, written without the programs that make them."""

import io
import os
import threading
import zipfile

from PIL import Image, ImageDraw

from deepthink.engine.documents.parse import parse
from deepthink.engine.documents.source import Source
from tests.support.pdf import _assemble

_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PREFIXES = ("w", "r", "a", "p", "c", "m", "mc", "dc", "office", "text", "table", "style", "draw", "meta")
NAMESPACES = " ".join(f'xmlns:{prefix}="urn:{prefix}"' for prefix in _PREFIXES)


def read(data, name="", **more):
    return parse(Source(data.encode() if isinstance(data, str) else data, name, **more))


def parse_or_misbehave(source):
    """As a parser's native code may."""
    if source.data == b"Hang":
        threading.Event().wait()
    return os._exit(1) if source.data == b"Crash" else parse(source)


def anchored(document):
    """Each anchor's name, with the word that it points at."""
    return [(each.name, document.text[each.start :].lstrip("# ").split()[0]) for each in document.anchors]


def zipped(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def xml(tag, content):
    return f"<{tag} {NAMESPACES}>{content}</{tag}>"


def relations(targets):
    """From each kind and target. Its id is the target."""
    each = (f'<Relationship Id="{to}" Type="{_OFFICE}/{kind}" Target="{to}"/>' for kind, to in targets)
    return xml("Relationships", "".join(each))


def office(folder, main, related, others=None, core=""):
    """`related` is the kind and content of each part that the main one points to, by its name."""
    roots = [("officeDocument", f"/{folder}/main.xml"), ("core-properties", "core.xml")]
    parts = {"_rels/.rels": relations(roots), "core.xml": xml("core", core), f"{folder}/main.xml": main}
    parts[f"{folder}/_rels/main.xml.rels"] = relations((kind, name) for name, (kind, _) in related.items())
    parts |= {f"{folder}/{name}": content for name, (_, content) in related.items()}
    return zipped(parts | (others or {}))


def word_paragraph(text, settings=""):
    return f"<w:p><w:pPr>{settings}</w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>"


def docx(body, core="", **parts):
    related = {f"{kind}.xml": (kind, xml(f"w:{kind}", content)) for kind, content in parts.items()}
    return office("word", xml("w:document", f"<w:body>{body}</w:body>"), related, core=core)


def xlsx(sheets, formats=(), strings=()):
    """`sheets` has the XML of each one's rows. A cell's style is the place of its format, from 1."""
    codes = "".join(f'<numFmt numFmtId="{200 + at}" formatCode="{code}"/>' for at, code in enumerate(formats))
    styles = "<xf/>" + "".join(f'<xf numFmtId="{200 + at}"/>' for at in range(len(formats)))
    related = {f"{name}.xml": ("worksheet", xml("sheetData", rows)) for name, rows in sheets.items()}
    related["styles.xml"] = (
        "styles",
        xml("styleSheet", f"<numFmts>{codes}</numFmts><cellXfs>{styles}</cellXfs>"),
    )
    related["strings.xml"] = "sharedStrings", xml("sst", "".join(f"<si><t>{s}</t></si>" for s in strings))
    listed = "".join(f'<sheet name="{name}" r:id="{name}.xml"/>' for name in sheets)
    return office("xl", xml("workbook", f"<sheets>{listed}</sheets>"), related)


def shape(text, role=""):
    placeholder = f'<p:nvSpPr><p:nvPr><p:ph type="{role}"/></p:nvPr></p:nvSpPr>' * bool(role)
    return f"<p:sp>{placeholder}<p:txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:txBody></p:sp>"


def slide(shapes):
    return xml("p:sld", f"<p:cSld><p:spTree>{shapes}</p:spTree></p:cSld>")


def pptx(slides, others=None):
    related = {f"{at}.xml": ("slide", slide(shapes)) for at, shapes in enumerate(slides, 1)}
    listed = "".join(f'<p:sldId id="9" r:id="{name}"/>' for name in related)
    return office("ppt", xml("p:presentation", f"<p:sldIdLst>{listed}</p:sldIdLst>"), related, others)


def opendocument(kind, body, styles="", others=None):
    content = xml(
        "office:content", f"{styles}<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    )
    parts = {"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": content}
    return zipped(parts | (others or {}))


def epub(chapters, metadata="", others=None):
    numbers = range(len(chapters))
    items = "".join(f'<item id="c{at}" href="part%20{at}.html"/>' for at in reversed(numbers))
    spine = "".join(f'<itemref idref="c{at}"/>' for at in numbers)
    book = f"<metadata>{metadata}</metadata><manifest>{items}</manifest><spine>{spine}</spine>"
    parts = {"META-INF/container.xml": xml("container", '<rootfile full-path="a/book.opf"/>')}
    parts["a/book.opf"] = xml("package", book)
    for at, chapter in enumerate(chapters):
        parts[f"a/part {at}.html"] = f"<html><head><title/></head><body>{chapter}</body></html>"
    return zipped({"mimetype": "application/epub+zip", **parts, **(others or {})})


def put(text, left, bottom, size=10, *, bold=False, turned=False):
    """Lines of text on a page of `typeset`, each drawn by itself."""
    matrix, lines = "0 1 -1 0" if turned else "1 0 0 1", enumerate(text.split("\n"))
    return [
        f"BT /F{int(bold)} {size} Tf {matrix} {left} {bottom - 1.2 * size * at} Tm"
        f" <{line.encode('cp1252').hex()}> Tj ET"
        for at, line in lines
    ]


# A black picture over a whole page of `typeset`.
SCAN = ["q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 00> EI Q"]


def typeset(pages, info="", fields=(), rotation=0):
    """A PDF from what is `put` on each page. The `fields` of a form are on the first."""
    fonts = "".join(
        f"/F{at} << /Type /Font /Subtype /Type1 /BaseFont /{name} /Encoding /WinAnsiEncoding >>"
        for at, name in enumerate(("Helvetica", "Helvetica-Bold"))
    )
    widgets = " ".join(f"{5 + 2 * len(pages) + at} 0 R" for at in range(len(fields)))
    kids = " ".join(f"{5 + 2 * at} 0 R" for at in range(len(pages)))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {f'/AcroForm << /Fields [{widgets}] >>' * bool(fields)} >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids [{kids}] >>",
        f"<< /Font << {fonts} >> >>",
        f"<< {info} >>",
    ]
    for at, content in enumerate(map("\n".join, pages)):
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Rotate {rotation} /Resources 3 0 R"
            f" /Contents {6 + 2 * at} 0 R /Annots [{widgets * (not at)}] >>",
            f"<< /Length {len(content)} >>\nstream\n{content}\nendstream",
        ]
    objects += [f"<< /Type /Annot /Subtype /Widget /T (f{at}) {field} >>" for at, field in enumerate(fields)]
    return _assemble([each.encode() for each in objects])


def photographed(text, format):
    ImageDraw.Draw(picture := Image.new("RGB", (480, 480), "white")).text(
        (20, 30), text, "black", font_size=32
    )
    picture.rotate(90, expand=True).save(file := io.BytesIO(), format)
    return file.getvalue()
