"""Word's DOCX, in its usual and its strict form. Tracked changes are read as if accepted."""

import re
from collections.abc import Iterator

from deepthink.engine.documents.document import Document
from deepthink.engine.documents.limits import Unreadable
from deepthink.engine.documents.manuscript import Manuscript
from deepthink.engine.documents.markdown import labelled, paragraph
from deepthink.engine.documents.office.charts import chart_blocks
from deepthink.engine.documents.office.equations import equation
from deepthink.engine.documents.office.notes import Notes
from deepthink.engine.documents.office.numbering import Numbering, setting
from deepthink.engine.documents.office.properties import is_main, main_part, properties
from deepthink.engine.documents.office.runs import joined, marked
from deepthink.engine.documents.office.symbols import from_font, symbol
from deepthink.engine.documents.package import Package
from deepthink.engine.documents.source import Source
from deepthink.engine.documents.tables import text_table
from deepthink.engine.documents.trees import Element, attribute, find, find_all, name, whole_number

# `Fallback` says again, for older programs, what its sibling says.
_UNREAD = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "rt", "sectPr"}
_SIGNS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_ON = ("", "1", "true", "on")
_MOST_SPANNED = 63


def recognises(source: Source) -> bool:
    return is_main(source.package, "word")


def read(source: Source) -> Document:
    text, manuscript = _Text(source.package), Manuscript("docx")
    manuscript.extend(text.all_blocks())
    if text.has_inserted_files:
        if manuscript.is_empty:
            raise Unreadable("holds its text as an inserted file; open it in Word, and save it again.")
        manuscript.notices.append("A file inserted in it was not read; open it in Word, and save it again.")
    return manuscript.finish(properties(source.package, manuscript.byline), manuscript.opening or source.stem)


class _Text:
    def __init__(self, package: Package) -> None:
        self.has_inserted_files = False
        self._package = package
        self._main = main_part(package)
        self._relations = package.relations(self._main)
        self._numbering = Numbering(self._part("numbering"))
        self._styles = self._by_id("styles", "style", "styleId")
        self._unread_notes = {
            f"{kind}Reference": self._by_id(f"{kind}s", kind, "id") for kind in ("footnote", "endnote")
        }
        self._notes = Notes()
        self._looks: dict[str, dict[str, str]] = {}
        # Text boxes and charts, which are set after the paragraph that holds them.
        self._floating: list[str] = []

    def all_blocks(self) -> Iterator[str]:
        for block in self._blocks(self._package.tree(self._main)):
            yield block
            yield from self._notes.taken()

    def _part(self, kind: str) -> Element | None:
        part = self._package.related(self._main, kind)
        return self._package.tree(part) if part else None

    def _by_id(self, kind: str, tag: str, key: str) -> dict[str, Element]:
        root = self._part(kind)
        return {} if root is None else {attribute(each, key): each for each in find_all(root, tag)}

    def _blocks(self, parent: Element) -> Iterator[str]:
        for child in parent:
            if (tag := name(child)) == "p":
                outer, self._floating = self._floating, []
                blocks = [self._paragraph(child), *self._floating]
                self._floating = outer
                yield from blocks
            elif tag == "tbl":
                yield self._table(child)
            elif tag == "altChunk":
                self.has_inserted_files = True
            elif tag not in _UNREAD:
                yield from self._blocks(child)

    def _paragraph(self, element: Element) -> str:
        text = paragraph(joined(self._inline(element)))
        # An empty paragraph takes a number too, unless it was deleted or only ends a section.
        if (own := find(element, "pPr")) is None or (not text and _is_unnumbered(own)):
            return text
        styles = self._lineage(setting(own, "pStyle"))
        settings = [own, *(find(style, "pPr") for style in styles)]

        def inherited(path: str) -> str:
            return next(filter(None, (setting(each, path) for each in settings)), "")

        depth = whole_number(inherited("numPr/ilvl"))
        label = self._numbering.next_label(inherited("numPr/numId"), depth)
        return text and labelled(text, label, depth, _heading_level(styles, inherited("outlineLvl")))

    def _lineage(self, id: str) -> list[Element]:
        styles: list[Element] = []
        while id in self._styles and self._styles[id] not in styles:
            styles.append(self._styles[id])
            id = setting(styles[-1], "basedOn")
        return styles

    def _inline(self, parent: Element) -> str:
        return "".join([self._piece(child) for child in parent])

    def _piece(self, element: Element) -> str:
        tag = name(element)
        if tag == "t":
            return str(element.text or "").replace("\n", " ").replace("\xad", "")
        if tag in ("sym", "symEx"):
            return _symbol(element)
        if tag in ("oMath", "oMathPara") and len(element):
            return equation(element, self._piece)
        if tag == "ffData":
            return _choice(element)
        if tag in _UNREAD or tag in _SIGNS:
            return _SIGNS.get(tag, "")
        if tag in self._unread_notes:
            note = self._unread_notes[tag].pop(attribute(element, "id"), None)
            return "" if note is None else self._notes.mark(" ".join(self._blocks(note)))
        if tag == "txbxContent":
            boxed = list(self._blocks(element))
            self._floating += boxed
            return ""
        if tag == "chart" and (chart := self._relations.pop(attribute(element, "id"), None)):
            self._floating += chart_blocks(self._package.tree(chart.part))
        text = self._inline(element)
        if tag == "r" and len(element) > 1 and name(element[0]) == "rPr":
            look = _look(element[0])
            return _styled(text, self._look_of(look["rStyle"]) | look if "rStyle" in look else look)
        return text

    def _look_of(self, id: str) -> dict[str, str]:
        if id not in self._looks:
            looks = (_look(each) for style in self._lineage(id)[::-1] for each in find_all(style, "rPr"))
            self._looks[id] = {key: value for look in looks for key, value in look.items()}
        return self._looks[id]

    def _table(self, table: Element) -> str:
        rows: list[list[str]] = []
        for row in _within(table, "tr"):
            cells = [""] * min(whole_number(setting(row, "trPr/gridBefore")), _MOST_SPANNED)
            for cell in _within(row, "tc"):
                text = "\n\n".join(filter(None, self._blocks(cell)))
                merge = find(cell, "tcPr/vMerge")
                if merge is not None and attribute(merge, "val") != "restart" and rows and not text:
                    text = "".join(rows[-1][len(cells) : len(cells) + 1])[:1000]
                span = min(whole_number(setting(cell, "tcPr/gridSpan"), 1), _MOST_SPANNED)
                cells += [text, *[""] * (span - 1)]
            rows.append(cells)
        return text_table(rows)


def _within(parent: Element, wanted: str) -> Iterator[Element]:
    """Rows and cells may be wrapped in content controls."""
    for child in parent:
        if name(child) == wanted:
            yield child
        elif name(child) in ("sdt", "sdtContent", "customXml"):
            yield from _within(child, wanted)


def _is_unnumbered(settings: Element) -> bool:
    return any(find(settings, path) is not None for path in ("rPr/del", "rPr/moveFrom", "sectPr"))


def _symbol(element: Element) -> str:
    """`symEx` is an emoji, by its number in Unicode."""
    if not re.fullmatch("0*[0-9A-F]{1,5}", code := attribute(element, "char").upper()):
        return ""
    number = int(code, 16)
    return chr(number) if name(element) == "symEx" else symbol(number, attribute(element, "font"))


def _choice(field: Element) -> str:
    """What was ticked or picked in a form. What was typed is ordinary text."""
    if states := find_all(field, "checkBox/checked") or find_all(field, "checkBox/default"):
        return "☒" if attribute(states[0], "val") in _ON else "☐"
    at = whole_number(setting(field, "ddList/result") or setting(field, "ddList/default"))
    return "".join(attribute(each, "val") for each in find_all(field, "ddList/listEntry")[at : at + 1])


def _look(settings: Element) -> dict[str, str]:
    return {name(each): attribute(each, "ascii" if name(each) == "rFonts" else "val") for each in settings}


def _styled(text: str, look: dict[str, str]) -> str:
    if look.get("vanish") in _ON:
        return ""
    return marked(
        from_font(text, look.get("rFonts", "")),
        is_raised=look.get("vertAlign") == "superscript" or whole_number(look.get("position")) > 3,
        is_struck=look.get("strike") in _ON or look.get("dstrike") in _ON,
    )


def _heading_level(styles: list[Element], outline: str) -> int:
    """The names of the built-in styles are English in every language's Word."""
    for style in styles:
        if named := re.fullmatch(r"title|heading (\d)", setting(style, "name").lower()):
            return int(named[1] or 1)
    return (whole_number(outline, 9) + 1) % 10
