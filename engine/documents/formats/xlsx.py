"""Excel's XLSX, a table for each sheet. Rows are streamed, and only filled cells are kept."""

import re
from collections.abc import Iterator
from functools import lru_cache

from deepthink.engine.documents.document import Document
from deepthink.engine.documents.manuscript import Manuscript
from deepthink.engine.documents.office.properties import is_main, main_part, properties
from deepthink.engine.documents.office.runs import joined, marked
from deepthink.engine.documents.office.sheets import add_sheet
from deepthink.engine.documents.office.values import BUILT_IN, shown
from deepthink.engine.documents.package import Package
from deepthink.engine.documents.source import Source
from deepthink.engine.documents.trees import Element, attribute, find, find_all, name, whole_number

_ESCAPED = re.compile(r"_x(00[01][0-9A-F]|005F)_")


def recognises(source: Source) -> bool:
    return is_main(source.package, "xl")


def read(source: Source) -> Document:
    package, manuscript = source.package, Manuscript("xlsx")
    book, relations = package.tree(main := main_part(package)), package.relations(main)
    cells = _Cells(package, main, attribute(find(book, "workbookPr"), "date1904") in ("1", "true"))
    for sheet in find_all(book, "sheets/sheet"):
        if (relation := relations.get(attribute(sheet, "id"))) and relation.kind == "worksheet":
            is_hidden = sheet.get("state", "visible") != "visible"
            add_sheet(manuscript, sheet.get("name", ""), cells.rows(relation.part), is_hidden=is_hidden)
    if cells.has_bare_formulas:
        manuscript.notices.append("Some formulas were saved without their results, and stand as formulas.")
    return manuscript.finish(properties(package), source.stem)


class _Cells:
    def __init__(self, package: Package, main: str, from_1904: bool) -> None:
        strings, styles = package.related(main, "sharedStrings"), package.related(main, "styles")
        self.has_bare_formulas = False
        self._package = package
        self._from_1904 = from_1904
        self._strings = [_string(each) for each in package.stream(strings, "si")] if strings else []
        self._formats = _formats(package.tree(styles)) if styles else {}

    def rows(self, part: str) -> Iterator[dict[int, str]]:
        for row in self._package.stream(part, "row"):
            cells, column = {}, 0
            for cell in row:
                column = _column(cell.get("r", "").rstrip("0123456789")) or column + 1
                if len(cell) and (text := self._text(cell)).strip():
                    cells[column] = text
            yield cells

    def _text(self, cell: Element) -> str:
        parts, kind = {name(part): part for part in cell}, cell.get("t", "n")
        value: str = (parts["v"].text or "") if "v" in parts else ""
        if "is" in parts:
            return _string(parts["is"])
        if not value and kind != "str" and "f" in parts and parts["f"].text:
            self.has_bare_formulas = True
            return f"={parts['f'].text}"
        if kind == "s":
            at = whole_number(value, len(self._strings))
            return self._strings[at] if at < len(self._strings) else ""
        if kind == "b":
            return "TRUE" if value in ("1", "true") else "FALSE"
        if kind == "d":
            return value.removesuffix("Z").removesuffix("T00:00:00").replace("T", " ")
        return self._number(value, self._formats.get(cell.get("s", "0"), "")) if kind == "n" else value

    def _number(self, value: str, code: str) -> str:
        # Some programs write more digits than a float holds.
        if value.isdecimal() and (not code or len(value) > 15):
            return value
        try:
            return shown(float(value), code, from_1904=self._from_1904)
        except ValueError:
            return value


def _string(element: Element) -> str:
    """Without the phonetic reading that Japanese Excel adds."""
    parts = (_run(each) if len(each) else each.text or "" for each in element.iterchildren("{*}t", "{*}r"))
    return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), joined("".join(parts)))


def _run(element: Element) -> str:
    look = {name(each): each.get("val", "1") for each in element.iter("{*}vertAlign", "{*}strike")}
    return marked(
        element.findtext("{*}t") or "",
        is_raised=look.get("vertAlign") == "superscript",
        is_struck=look.get("strike") in ("1", "true"),
    )


def _formats(styles: Element) -> dict[str, str]:
    """The code of the number format, by the number of a cell's style."""
    own = {each.get("numFmtId"): each.get("formatCode", "") for each in find_all(styles, "numFmts/numFmt")}
    ids = (each.get("numFmtId") for each in find_all(styles, "cellXfs/xf"))
    return {str(at): own.get(id) or BUILT_IN.get(whole_number(id), "") for at, id in enumerate(ids)}


@lru_cache(maxsize=20_000)
def _column(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters[:3].upper())))
