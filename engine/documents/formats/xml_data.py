"""XML. One with paragraphs, such as JATS, DocBook or TEI, is read as prose, and any other as data."""

import itertools
import re

from deepthink.engine.documents.document import Document
from deepthink.engine.documents.formats import plain
from deepthink.engine.documents.html.blocks import blocks_of
from deepthink.engine.documents.html.formulas import written
from deepthink.engine.documents.manuscript import Manuscript
from deepthink.engine.documents.metadata import Metadata
from deepthink.engine.documents.outline import Fields, Node, outline
from deepthink.engine.documents.source import Source
from deepthink.engine.documents.trees import (
    Element,
    Malformed,
    find_all,
    name,
    root_name,
    text_at,
    tree_of_text,
)

_AS_HTML = {
    **{tag: tag for tag in ("p", "sup", "code", "table", "thead", "tbody", "tr", "td", "th")},
    **dict.fromkeys(("title", "head", "article-title"), "h2"),
    **dict.fromkeys(("list", "itemizedlist", "orderedlist"), "ul"),
    **dict.fromkeys(("programlisting", "screen", "preformat"), "pre"),
    **dict.fromkeys(("para", "simpara"), "p"),
    "superscript": "sup",
    "break": "br",
    "row": "tr",
    "entry": "td",
    "cell": "td",
    "informaltable": "table",
}
_REFERENCES = {"ref-list", "bibliography", "listBibl"}


def recognises(source: Source) -> bool:
    if not (root := root_name(source.text)) or source.claims(".md", ".markdown"):
        return False
    is_closed = re.search(rf"</(\S+:)?{re.escape(root)}\s*>\s*$", source.text[-1000:])
    return _is_declared(source) or bool(is_closed)


def _is_declared(source: Source) -> bool:
    is_headed = source.text[:1000].lstrip().startswith(("<?xml", "<!DOCTYPE"))
    return is_headed or source.claims(".xml", "text/xml", "application/xml")


def read(source: Source) -> Document:
    try:
        root, manuscript = tree_of_text(source.text), Manuscript("xml")
    except Malformed:
        if _is_declared(source):
            raise
        return plain.read(source)
    metadata = _metadata(root)
    paragraphs = sum(len(text) for each in root.iter("{*}p", "{*}para") for text in each.itertext())
    if paragraphs > sum(len(text.strip()) for text in root.itertext()) / 4:
        manuscript.extend(blocks_of(_as_html(root)))
    else:
        manuscript.extend(outline(Fields([(name(root), _node(root))])))
    return manuscript.finish(metadata, source.stem)


def _metadata(root: Element) -> Metadata:
    people = find_all(root, "front//contrib/name")
    return Metadata.of(
        text_at(root, "title", "info/title", "front//article-title", "teiHeader//title"),
        [f"{text_at(each, 'given-names')} {text_at(each, 'surname')}" for each in people],
        text_at(root, "front//pub-date/year"),
        text_at(root, "front//journal-title"),
        text_at(root, "front//article-id[@pub-id-type='doi']"),
    )


def _node(element: Element) -> Node:
    attributes = [
        (key.rpartition("}")[2], value) for key, value in element.items() if "Schema-instance" not in key
    ]
    if not len(element) or _has_loose_text(element):
        text = "".join(element.itertext()).strip()
        return Fields([*attributes, *[("text", text)] * bool(text)]) if attributes else text
    fields = Fields(attributes)
    for tag, run in itertools.groupby(element, name):
        nodes = [_node(child) for child in run]
        fields.append((tag, nodes if len(nodes) > 1 else nodes[0]))
    return fields


def _has_loose_text(element: Element) -> bool:
    return any(text and text.strip() for text in (element.text, *(child.tail for child in element)))


def _as_html(element: Element, *, is_inline: bool = False, is_cited: bool = False) -> Element:
    from lxml import html

    tag = name(element)
    like = _AS_HTML.get(tag, "div")
    made = html.Element("span" if is_inline and like not in ("sup", "br") else like)
    made.text = element.text
    made.attrib.update({key: element.get(key) for key in ("rowspan", "colspan") if key in element.attrib})
    if tag == "math" and len(element):
        made.text = written(element)
        return made
    if tag in _REFERENCES and not text_at(element, "title", "head"):
        made.append(html.fromstring("<h2>References</h2>"))
    # The fields of a reference or a name come with nothing between them.
    is_record = is_cited or tag == "name"
    holds_text = is_inline or is_record or made.tag in ("p", "h2") or _has_loose_text(element)
    for child in element:
        is_block = _AS_HTML.get(name(child)) in ("p", "ul", "pre", "table")
        made.append(
            _as_html(child, is_inline=holds_text and not is_block, is_cited=is_cited or tag in _REFERENCES)
        )
        made[-1].tail = child.tail or (", " if is_cited and child.getnext() is not None else " " * is_record)
    return made
