"""OpenDocument: text (ODT), spreadsheets (ODS) and presentations (ODP), which share one vocabulary."""

import copy
import itertools
import re
from collections.abc import Iterator

from deepthink.engine.documents.document import Document
from deepthink.engine.documents.html.formulas import written
from deepthink.engine.documents.limits import locked
from deepthink.engine.documents.manuscript import Manuscript
from deepthink.engine.documents.markdown import heading, list_item, paragraph
from deepthink.engine.documents.office.notes import Notes
from deepthink.engine.documents.office.properties import properties
from deepthink.engine.documents.office.runs import joined, marked
from deepthink.engine.documents.office.sheets import add_sheet
from deepthink.engine.documents.package import Package, beside
from deepthink.engine.documents.source import Source
from deepthink.engine.documents.tables import text_table
from deepthink.engine.documents.trees import Element, Malformed, attribute, find, find_all, name, whole_number

_TYPE = re.compile(rb"application/vnd\.oasis\.opendocument\.(text|spreadsheet|presentation)")
_KINDS = {b"text": "odt", b"spreadsheet": "ods", b"presentation": "odp"}
_UNREAD = {"tracked-changes", "annotation", "note-citation", "desc", "title", "ruby-text", "forms", "image"}
_FURNITURE = {"page-number", "footer", "header", "date-time"}
_SIGNS = {"s": " ", "tab": " ", "line-break": "\n"}
_MOST_COLUMNS = 16_384


def recognises(source: Source) -> bool:
    return "mimetype" in source.package and bool(_TYPE.match(source.package.read("mimetype")))


def read(source: Source) -> Document:
    package = source.package
    if "META-INF/manifest.xml" in package and b"encryption-data" in package.read("META-INF/manifest.xml"):
        raise locked()
    manuscript = Manuscript(kind := _KINDS[_TYPE.findall(package.read("mimetype"))[0]])
    if kind == "ods":
        _add_sheets(manuscript, package)
        return manuscript.finish(properties(package), source.stem)
    root = package.tree("content.xml")
    text = _Text(package, [root, *([package.tree("styles.xml")] if "styles.xml" in package else [])])
    for number, part in enumerate(find_all(root, "body/text") or find_all(root, "body/presentation/page"), 1):
        if kind == "odp":
            manuscript.begin("slide", str(number))
        manuscript.extend(each for block in text.blocks(part) for each in (block, *text.notes.taken()))
    return manuscript.finish(properties(package, manuscript.byline), manuscript.opening or source.stem)


class _Text:
    def __init__(self, package: Package, roots: list[Element]) -> None:
        self.notes = Notes()
        self._package = package
        self._styles: dict[str, Element] = {}
        self._counts: dict[tuple[str, int], int] = {}
        self._formulas: dict[str, str] = {}
        for root in roots:
            self.learn_styles(root)

    def learn_styles(self, root: Element) -> None:
        self._styles |= {attribute(each, "name"): each for each in root.iter("{*}style", "{*}list-style")}

    def blocks(self, parent: Element, depth: int = 0, list_style: str = "") -> Iterator[str]:
        for child in parent:
            tag, role = name(child), attribute(child, "class")
            if tag in ("p", "h"):
                yield from self._paragraph(child)
            elif tag == "list":
                yield from self._list(child, depth, attribute(child, "style-name") or list_style)
            elif tag == "table":
                yield text_table([self._cells(row) for row in _rows_in(child)])
            elif tag == "frame" and (formula := self._formula(child)):
                yield paragraph(formula)
            elif role == "title":
                yield heading(" ".join(self.blocks(child)), 2)
            elif tag == "notes":
                spoken = list(filter(None, self.blocks(child)))
                yield from ["### Notes", *spoken] if spoken else ()
            elif tag not in _UNREAD and role not in _FURNITURE:
                yield from self.blocks(child, depth, list_style)

    def inline(self, parent: Element, frames: list[Element]) -> str:
        """The frames that it holds are added to `frames`."""
        parts = [(parent.text or "").replace("\n", " ")]
        for child in parent:
            if (tag := name(child)) == "note":
                parts.append(self.notes.mark(" ".join(self.blocks(child))))
            elif tag == "frame" and (formula := self._formula(child)):
                parts.append(formula)
            elif tag in ("frame", "custom-shape", "g"):
                frames.append(child)
            elif tag in _SIGNS:
                parts.append(_SIGNS[tag])
            elif tag not in _UNREAD - {"title"}:
                parts.append(self._styled(self.inline(child, frames), child))
            parts.append((child.tail or "").replace("\n", " "))
        return "".join(parts)

    def _styled(self, text: str, span: Element) -> str:
        style = self._styles.get(attribute(span, "style-name"))
        look = None if style is None else find(style, "text-properties")
        return marked(
            text,
            is_raised=bool(re.match("super|[1-9]", attribute(look, "text-position"))),
            is_struck=attribute(look, "text-line-through-style") not in ("", "none"),
        )

    def _formula(self, frame: Element) -> str:
        """It is a document of its own, in a folder of the file."""
        folder = attribute(find(frame, "object"), "href")
        if not folder or (part := beside("", f"{folder}/content.xml")) not in self._package:
            return ""
        if part not in self._formulas:
            try:
                root = self._package.tree(part)
            except Malformed:
                return ""
            self._formulas[part] = written(root) if name(root) == "math" else ""
        return self._formulas[part]

    def _paragraph(self, element: Element) -> Iterator[str]:
        frames: list[Element] = []
        text, style = paragraph(joined(self.inline(element, frames))), attribute(element, "style-name")
        names = f"{style} {attribute(self._styles.get(style), 'parent-style-name')}"
        named = re.search(r"\bTitle\b|\bHeading_20_(\d)", names)
        if name(element) == "h" or named:
            level = attribute(element, "outline-level") or (named[1] if named else "")
            text = heading(text, whole_number(level, 1))
        yield text
        for frame in frames:
            yield from self.blocks(frame)

    def _list(self, element: Element, depth: int, style: str) -> Iterator[str]:
        levels = find_all(self._styles[style], "list-level-style-number") if style in self._styles else []
        numbered = {attribute(each, "level") for each in levels if attribute(each, "num-format")}
        if not (attribute(element, "continue-numbering") == "true" or attribute(element, "continue-list")):
            self._counts[style, depth] = 0
        for item in element:
            blocks = list(filter(None, self.blocks(item, depth + 1, style)))
            if blocks and name(item[0]) == "p" and not blocks[0].startswith("#"):
                count = whole_number(attribute(item, "start-value"), self._counts.get((style, depth), 0) + 1)
                self._counts[style, depth] = count
                blocks[0] = list_item(blocks[0], depth, f"{count}." if str(depth + 1) in numbered else "-")
            yield from blocks

    def _cells(self, row: Element) -> list[str]:
        texts = (("\n\n".join(filter(None, self.blocks(cell))), _repeats(cell, "columns")) for cell in row)
        return [text for text, repeats in texts for _ in range(min(repeats, 64 if len(text) < 1000 else 1))]


def _rows_in(parent: Element) -> Iterator[Element]:
    for child in parent:
        if name(child) == "table-row":
            yield child
        elif name(child) in ("table-header-rows", "table-rows", "table-row-group"):
            yield from _rows_in(child)


def _repeats(element: Element, what: str) -> int:
    return whole_number(attribute(element, f"number-{what}-repeated"), 1)


def _add_sheets(manuscript: Manuscript, package: Package) -> None:
    text = _Text(package, [])

    def streamed() -> Iterator[Element]:
        """The styles come before the rows, and are gone once the stream has passed them."""
        for element in package.stream("content.xml", "automatic-styles", "table-row"):
            if name(element) == "table-row":
                yield element
            else:
                text.learn_styles(copy.deepcopy(element))

    rows = streamed()
    for sheet, its_rows in itertools.groupby(rows, lambda row: next(row.iterancestors("{*}table"), None)):
        repeated = (
            itertools.repeat(cells, _repeats(row, "rows"))
            for row in its_rows
            if (cells := _values(row, text))
        )
        add_sheet(manuscript, attribute(sheet, "name"), itertools.chain.from_iterable(repeated))


def _values(row: Element, text: _Text) -> dict[int, str]:
    cells, column = {}, 0
    for cell in row:
        facts = {key.rpartition("}")[2]: value for key, value in cell.items()}
        end = min(column + whole_number(facts.get("number-columns-repeated"), 1), _MOST_COLUMNS)
        displayed = joined(" ".join(text.inline(each, []) for each in cell.iterchildren("{*}p")))
        if value := _value(displayed, facts):
            cells.update(dict.fromkeys(range(column, end), value))
        column = end
    return cells


def _value(displayed: str, facts: dict[str, str]) -> str:
    """The file holds what each cell displays, which is taken unless it is ambiguous or has lost digits."""
    if date := facts.get("date-value"):
        return re.sub(r"T00:00:00$|(?<=T\d\d:\d\d):00$", "", date).replace("T", " ")
    if "value" in facts and (not displayed or re.search(r"\dE[+-]\d|^#+$", displayed)):
        return facts["value"]
    return displayed.strip()
