"""Excel's older XLS, through xlrd. Word, PowerPoint and locked Office files share its container."""

import io
import struct
from collections.abc import Iterator
from typing import Any

from deepthink.engine.documents.document import Document
from deepthink.engine.documents.limits import Unreadable, damaged, locked
from deepthink.engine.documents.manuscript import Manuscript
from deepthink.engine.documents.metadata import Metadata
from deepthink.engine.documents.office.runs import joined, marked
from deepthink.engine.documents.office.sheets import add_sheet
from deepthink.engine.documents.office.values import BUILT_IN, shown
from deepthink.engine.documents.source import Source

_OLDER = {"WordDocument": ("Word", "DOCX"), "PowerPoint Document": ("PowerPoint", "PPTX")}
# xlrd meets damage with whichever of these its code happens to raise.
_FAULTS = (struct.error, LookupError, AssertionError, ValueError, TypeError, ArithmeticError, AttributeError)


def recognises(source: Source) -> bool:
    return source.data.startswith(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")


def read(source: Source) -> Document:
    import xlrd

    manuscript = Manuscript("xls")
    try:
        _refuse_others(source.data)
        book = xlrd.open_workbook(
            file_contents=source.data,
            logfile=io.StringIO(),
            formatting_info=True,
            ragged_rows=True,
            on_demand=True,
        )
        formats = [_code(book, style.format_key) for style in book.xf_list]
        for sheet in map(book.sheet_by_index, range(book.nsheets)):
            add_sheet(manuscript, sheet.name, _rows(sheet, formats), is_hidden=bool(sheet.visibility))
            book.unload_sheet(sheet.name)
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError, *_FAULTS) as error:
        raise (locked() if "encrypted" in str(error) else damaged("Office file")) from None
    return manuscript.finish(Metadata(), source.stem)


def _refuse_others(data: bytes) -> None:
    from xlrd.compdoc import CompDoc

    entries = CompDoc(data, logfile=io.StringIO()).dirlist
    streams = {entries[at].name for at in entries[0].children}
    if "EncryptedPackage" in streams:
        raise locked()
    for stream, (program, newer) in _OLDER.items():
        if stream in streams:
            raise Unreadable(f"is in the format of {program} 97 to 2003; save it as {newer} or PDF.")
    if streams.isdisjoint({"Workbook", "Book", "WORKBOOK", "BOOK"}):
        raise Unreadable("is in an Office format that cannot be read; save it as PDF.")


def _code(book: Any, key: int) -> str:
    own = book.format_map[key].format_str if key in book.format_map else ""
    return BUILT_IN.get(key) or own or ""


def _rows(sheet: Any, formats: list[str]) -> Iterator[dict[int, str]]:
    for at in range(sheet.nrows):
        filled = (column for column, value in enumerate(sheet.row_values(at)) if str(value).strip())
        yield {column: _text(sheet, at, column, formats) for column in filled}


def _in_runs(cell: Any, runs: list[tuple[int, int]], book: Any) -> str:
    """`runs` has the place at which each font takes over from the cell's own."""
    starts, numbers = zip((0, book.xf_list[cell.xf_index].font_index), *runs, strict=True)
    fonts = (book.font_list[number if number < len(book.font_list) else 0] for number in numbers)
    parts = (
        marked(cell.value[start:end], is_raised=font.escapement == 1, is_struck=bool(font.struck_out))
        for start, end, font in zip(starts, (*starts[1:], None), fonts, strict=True)
    )
    return joined("".join(parts))


def _text(sheet: Any, row: int, column: int, formats: list[str]) -> str:
    import xlrd

    cell = sheet.cell(row, column)
    if cell.ctype == xlrd.XL_CELL_TEXT and (runs := sheet.rich_text_runlist_map.get((row, column))):
        return _in_runs(cell, runs, sheet.book)
    if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
        return shown(float(cell.value), formats[cell.xf_index], from_1904=bool(sheet.book.datemode))
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return "TRUE" if cell.value else "FALSE"
    return str(xlrd.error_text_from_code[cell.value] if cell.ctype == xlrd.XL_CELL_ERROR else cell.value)
