"""PowerPoint's PPTX: each slide's title, text, tables, charts and diagrams, and then its notes."""

from collections.abc import Iterator

from deepthink.engine.documents.document import Document
from deepthink.engine.documents.manuscript import Manuscript
from deepthink.engine.documents.markdown import heading, list_item, paragraph
from deepthink.engine.documents.office.charts import chart_blocks
from deepthink.engine.documents.office.equations import equation
from deepthink.engine.documents.office.properties import is_main, main_part, properties
from deepthink.engine.documents.office.runs import joined, marked
from deepthink.engine.documents.package import Package
from deepthink.engine.documents.source import Source
from deepthink.engine.documents.tables import text_table
from deepthink.engine.documents.trees import Element, attribute, find, find_all, name, whole_number

_TITLES = {"title", "ctrTitle"}
_FURNITURE = {"sldNum", "dt", "ftr", "hdr", "sldImg"}


def recognises(source: Source) -> bool:
    return is_main(source.package, "ppt")


def read(source: Source) -> Document:
    package, manuscript = source.package, Manuscript("pptx")
    relations = package.relations(main := main_part(package))
    for number, entry in enumerate(find_all(package.tree(main), "sldIdLst/sldId"), 1):
        # It has two attributes named id, and the one with a namespace is the relation.
        for relation in [relations[id] for key, id in entry.items() if "}" in key and id in relations]:
            manuscript.begin("slide", str(number))
            manuscript.extend(_slide(package, relation.part))
    return manuscript.finish(properties(package, manuscript.byline), manuscript.opening or source.stem)


def _slide(package: Package, part: str) -> Iterator[str]:
    relations = package.relations(part)
    for shape in sorted(_shapes(package.tree(part)), key=lambda shape: _role(shape) not in _TITLES):
        if _role(shape) in _TITLES:
            yield heading(_text(shape), 2)
        elif (table := find(shape, ".//tbl")) is not None:
            yield text_table([list(map(_text, find_all(row, "tc"))) for row in find_all(table, "tr")])
        elif chart := relations.get(attribute(find(shape, ".//chart"), "id")):
            yield from chart_blocks(package.tree(chart.part))
        elif diagram := relations.get(attribute(find(shape, ".//relIds"), "dm")):
            yield from (list_item(_line(each), 0) for each in find_all(package.tree(diagram.part), ".//p"))
        elif _role(shape) not in _FURNITURE:
            yield from (_block(each, _role(shape)) for each in find_all(shape, ".//p"))
    if notes := package.related(part, "notesSlide"):
        spoken = [_text(shape) for shape in _shapes(package.tree(notes)) if _role(shape) not in _FURNITURE]
        yield from ["### Notes", *spoken] if any(spoken) else ()


def _shapes(parent: Element) -> Iterator[Element]:
    for child in parent:
        if name(child) in ("sp", "graphicFrame"):
            yield child
        elif name(child) in ("cSld", "spTree", "grpSp", "AlternateContent", "Choice"):
            yield from _shapes(child)


def _role(shape: Element) -> str:
    placeholder = find(shape, "*/nvPr/ph")
    return "" if placeholder is None else str(placeholder.get("type", "body"))


def _text(shape: Element) -> str:
    return "\n\n".join(filter(None, map(_line, find_all(shape, ".//p"))))


def _line(element: Element) -> str:
    return paragraph(joined("".join(map(_run, element))))


def _run(element: Element) -> str:
    if name(element) in ("br", "m"):
        return "\n" if name(element) == "br" else equation(element)
    look = find(element, "rPr")
    return marked(
        "".join(each.text or "" for each in element.iter("{*}t")),
        is_raised=whole_number(attribute(look, "baseline")) > 0,
        is_struck=attribute(look, "strike") in ("sngStrike", "dblStrike"),
    )


def _block(element: Element, role: str) -> str:
    """The body of a slide has bullets unless it says otherwise, and other text only if it says so."""
    marks = {name(each) for each in find_all(element, "pPr/*")}
    if "buNone" not in marks and (role == "body" or marks & {"buChar", "buAutoNum"}):
        return list_item(_line(element), whole_number(attribute(find(element, "pPr"), "lvl")))
    return _line(element)
