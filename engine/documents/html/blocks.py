"""An HTML element as blocks of Markdown. Links and emphasis become their text, so that quotes stay clean."""

import itertools
import re
import textwrap
from collections.abc import Iterator

from deepthink.engine.documents.markdown import (
    code_block,
    code_span,
    heading,
    pipe_table,
    raised,
    struck,
    with_citations,
)
from deepthink.engine.documents.trees import Element, whole_number
from deepthink.engine.text import one_line

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_CODE = {"code", "kbd", "samp", "tt"}
_STRUCK = {"del", "s", "strike"}
_BLOCKS = {
    *_HEADINGS,
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl"),
    *("dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend", "li", "main"),
    *(
        "nav",
        "ol",
        "p",
        "pre",
        "section",
        "summary",
        "table",
        "tbody",
        "td",
        "tfoot",
        "th",
        "thead",
        "tr",
        "ul",
    ),
}
_MOST_SPANNED = {"colspan": 50, "rowspan": 1000}


def blocks_of(element: Element) -> list[str]:
    return [block for block in _blocks(element) if block]


def _blocks(element: Element) -> Iterator[str]:
    if element.tag in _HEADINGS:
        yield heading(" ".join(_contents(element)), _HEADINGS[element.tag])
    elif element.tag == "pre":
        code = _verbatim(element).lstrip("\n").rstrip()
        yield code and code_block(code)
    elif element.tag in ("ul", "ol"):
        yield "\n".join(_items(element))
    elif element.tag == "blockquote":
        yield textwrap.indent("\n\n".join(_contents(element)), "> ", lambda _: True)
    elif element.tag == "table" and _holds_data(element):
        yield from _table(element)
    else:
        yield from _contents(element)


def _contents(element: Element) -> Iterator[str]:
    """The blocks inside an element, with the loose text between them as paragraphs."""
    run: list[str] = []
    for part in _parts(element):
        if isinstance(part, str):
            run.append(part)
        else:
            yield from _paragraphs(run)
            yield from blocks_of(part)
            run = []
    yield from _paragraphs(run)


def _parts(element: Element) -> Iterator[str | Element]:
    """Inline text and block elements, in order. A line end in the text stands for a <br>."""
    yield (element.text or "").replace("\n", " ")
    for child in element:
        if child.tag in _BLOCKS:
            yield child
        elif child.tag == "br":
            yield "\n"
        elif child.tag in _CODE and child.find(".//pre") is None:
            yield _inline_code(child.text_content())
        elif child.tag == "sup" and len(child.text_content()) < 10:
            yield raised(child.text_content().replace("\n", " "))
        elif child.tag in _STRUCK:
            yield from _struck_parts(child)
        else:
            yield from _parts(child)
        yield (child.tail or "").replace("\n", " ")


def _struck_parts(element: Element) -> Iterator[str | Element]:
    for is_text, run in itertools.groupby(_parts(element), lambda part: isinstance(part, str)):
        parts = list(run)
        yield from [struck("".join(parts).replace("~~", ""))] if is_text else parts


def _inline_code(text: str) -> str:
    code = one_line(text)
    return " " * text[:1].isspace() + (code and code_span(code)) + " " * text[-1:].isspace()


def _paragraphs(run: list[str]) -> Iterator[str]:
    lines = with_citations("\n".join(map(one_line, "".join(run).split("\n"))))
    return filter(None, (paragraph.strip() for paragraph in lines.split("\n\n")))


def _verbatim(element: Element) -> str:
    for line_break in element.iter("br"):
        line_break.tail = "\n" + (line_break.tail or "")
    return str(element.text_content())


def _items(element: Element) -> Iterator[str]:
    step = -1 if "reversed" in element.attrib else 1
    number = whole_number(element.get("start"), len(element.findall("li")) if step < 0 else 1)
    for part in _parts(element):
        blocks = list(_paragraphs([part])) if isinstance(part, str) else blocks_of(part)
        if not blocks:
            continue
        number = number if isinstance(part, str) else whole_number(part.get("value"), number)
        marker = f"{number}. " if element.tag == "ol" else "- "
        text = blocks[0] + "".join(("\n" if block[:2] == "- " else "\n\n") + block for block in blocks[1:])
        indented = textwrap.indent(text, " " * len(marker))
        if getattr(part, "tag", "") in ("ul", "ol"):
            yield indented
        else:
            yield marker + indented.lstrip(" ")
            number += step


def _rows(table: Element) -> list[list[Element]]:
    return [row.xpath("td|th") for row in table.xpath("tr|*/tr")]


def _holds_data(table: Element) -> bool:
    """Tables are also used to lay out a page, and those are read cell by cell."""
    rows = _rows(table)
    if table.get("role") == "presentation" or len(rows) < 2 or max(map(len, rows)) < 2:
        return False
    if table.xpath(".//table|.//h1|.//h2|.//h3|.//pre|.//tr/*/td|*/*/tr"):
        return False
    return bool(table.xpath(".//th")) or all(len(cell.text_content()) < 1500 for row in rows for cell in row)


def _table(table: Element) -> Iterator[str]:
    for caption in table.findall("caption"):
        yield from _contents(caption)
    rows = _rows(table)
    grid: list[dict[int, str]] = [{} for _ in rows]
    for at, cells in enumerate(rows):
        column = 0
        for cell in cells:
            while column in grid[at]:
                column += 1
            text, width = " ".join(_contents(cell)), _span(cell, "colspan")
            for row in grid[at : at + _span(cell, "rowspan")]:
                row.update({column + offset: "" if offset else text for offset in range(width)})
    filled = [[row.get(column, "") for column in range(max(row) + 1)] for row in grid if any(row.values())]
    if filled:
        yield pipe_table(filled)


def _span(cell: Element, attribute: str) -> int:
    value = cell.get(attribute, "").strip()
    return min(max(int(value), 1), _MOST_SPANNED[attribute]) if re.fullmatch(r"\d{1,9}", value) else 1
