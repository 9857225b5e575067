"""PDF, through PDFium. `typeset` makes paragraphs of its lines."""

import itertools
import re
import threading
from contextlib import closing
from typing import Any

from deepthink.engine.documents.document import Document
from deepthink.engine.documents.markdown import as_title, one_line
from deepthink.engine.documents.source import Source
from deepthink.engine.documents.typeset import Line, paragraphs

# PDFium must not be entered by two threads, even for different documents.
_PDFIUM = threading.Lock()
# PDFium puts a mark of its own in place of the hyphen and the line end of a broken word.
_LINE = re.compile("[^\\s\x02\ufffe][^\r\n\x02\ufffe]*[\x02\ufffe]?")
_LIGATURES = {0xFB00 + at: letters for at, letters in enumerate(["ff", "fi", "fl", "ffi", "ffl", "st", "st"])}
_REPAIRS = {**dict.fromkeys(range(32), " "), **_LIGATURES, 2: "-", 0xFFFE: "-", 0xAD: "-"}
_PLACEHOLDER_TITLE = re.compile(r"untitled.*|microsoft \w+ - .*|.*\.(docx?|pdf|dvi|tex|odt|indd|qxd)", re.I)


def recognises(source: Source) -> bool:
    # The header may follow some junk, but a text that mentions it has no objects.
    start = source.data[:1024]
    return start.lstrip().startswith(b"%PDF-") or (b"%PDF-" in start and b"endobj" in source.data)


def read(source: Source) -> Document:
    import pypdfium2

    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(source.data)) as pdf:
            pages = [_lines_of(page) for page in pdf]
            title, author, created = (_field(pdf, key) for key in ("Title", "Author", "CreationDate"))
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise source.error("is protected by a password; save a copy without one.") from None
        raise source.error("is a damaged or incomplete PDF; download or export it again.") from None
    blocks = paragraphs(pages)
    if not blocks:
        raise source.error("has no text, so it is probably scanned; run text recognition (OCR) on it first.")
    if not title or _PLACEHOLDER_TITLE.fullmatch(title):
        title = as_title(_opening(pages[0], blocks).removeprefix("## "))
    date = re.match(r"(?:D:)?(\d{4})(\d\d)(\d\d)", created)
    return Document(
        title, "\n\n".join(blocks), "pdf", author or None, "-".join(date.groups()) if date else None
    )


def _opening(first_page: list[Line], blocks: list[str]) -> str:
    """The heading in the largest type of the first page, which is not always drawn first."""
    largest = max(first_page, key=lambda line: round(line.height)).text if first_page else None
    return next((block for block in blocks if block.startswith(f"## {largest}")), blocks[0])


def _field(pdf: Any, key: str) -> str:
    try:
        return one_line(pdf.get_metadata_value(key))
    except UnicodeError:
        return ""


def _lines_of(page: Any) -> list[Line]:
    from pypdfium2.raw import FPDFText_GetUnicode

    with closing(page), closing(page.get_textpage()) as characters:
        # One by one, since positions in PDFium's own string are not those of its boxes.
        codes = (FPDFText_GetUnicode(characters.raw, at) for at in range(characters.count_chars()))
        text = "".join(chr(code) if 0 < code < 0x110000 else " " for code in codes)
        lines = (_line(characters, found.start(), found[0].rstrip()) for found in _LINE.finditer(text))
        return [line for line in lines if line.text]


def _line(characters: Any, start: int, text: str) -> Line:
    visible = [start + at for at, character in enumerate(text) if not character.isspace()]
    # A few samples, so that a raised or enlarged character does not speak for the line.
    samples = [visible[(len(visible) - 1) * quarter // 4] for quarter in range(5)]
    lefts, bottoms, rights, tops = zip(
        *(characters.get_charbox(at, loose=True) for at in samples), strict=True
    )
    height = sorted(top - bottom for top, bottom in zip(tops, bottoms, strict=True))[2]
    tabular = _has_wide_gap(characters, visible, height)
    whole = text.translate(_REPAIRS).encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    return Line(one_line(whole), min(lefts), max(rights), sorted(bottoms)[2], max(height, 1), tabular)


def _has_wide_gap(characters: Any, visible: list[int], height: float) -> bool:
    spaces = ((before, after) for before, after in itertools.pairwise(visible) if after - before > 1)
    box = characters.get_charbox
    return any(box(after)[0] - box(before)[2] > 2 * height for before, after in spaces)
