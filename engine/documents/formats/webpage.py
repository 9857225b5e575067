"""HTML: the main text of a page, without what surrounds it."""

import re

from deepthink.engine.documents.document import Document
from deepthink.engine.documents.formats.plain import is_markdown
from deepthink.engine.documents.markdown import as_title, one_line
from deepthink.engine.documents.source import Source

_PREAMBLE = re.compile(r"(?:\s|<\?xml.*?>|<!--.*?-->)*", re.DOTALL)
_PAGE = re.compile(r"<(!doctype\s+html|html|head|body|title|meta)[\s>]", re.IGNORECASE)
_FRAGMENT = re.compile(
    r"<(div|p|h[1-6]|table|[uod]l|main|article|section|script|style|a|br)[\s/>]", re.IGNORECASE
)


def recognises(source: Source) -> bool:
    text = source.text[:100_000]
    preamble = _PREAMBLE.match(text)
    start = preamble.end() if preamble else 0
    if _PAGE.match(text, start):
        return True
    if source.claims(".html", ".htm", ".xhtml", "text/html", "application/xhtml+xml"):
        return bool(_PAGE.search(text) or _FRAGMENT.search(text))
    return bool(_FRAGMENT.match(text, start)) and not is_markdown(source)


def read(source: Source) -> Document:
    from deepthink.engine.documents.html.content import main_blocks, parse_page

    page = parse_page(source.text)
    meta = {
        (tag.get("name") or tag.get("property") or "").lower(): one_line(tag.get("content", ""))
        for tag in page.iter("meta")
    }
    title = one_line(page.xpath("string(//title[not(ancestor::svg)])")) or meta.get("og:title")
    blocks = main_blocks(page)
    if not blocks:
        raise source.error(
            "is a page with no text, or shows it only by script; save it from a browser as PDF."
        )
    heading = next((block for block in blocks if block.startswith("#")), blocks[0])
    author = meta.get("citation_author") or meta.get("author") or None
    date = re.match(r"\d{4}-\d\d-\d\d", meta.get("article:published_time") or meta.get("date") or "")
    title = title or as_title(heading.lstrip("# "))
    return Document(title, "\n\n".join(blocks), "html", author, date[0] if date else None)
