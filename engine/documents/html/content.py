"""Telling a page's content from its menus, banners and footers. In doubt, text is kept."""

import re
import warnings
from itertools import islice

from lxml import etree, html

from deepthink.engine.documents.html.blocks import blocks_of
from deepthink.engine.documents.html.formulas import spell_formulas
from deepthink.engine.documents.trees import Element

_NEVER_TEXT = (
    *("title", "script", "style", "template", "svg", "iframe", "object", "canvas", "audio", "video"),
    *("select", "textarea", "annotation", "annotation-xml"),
)
_SURROUNDING_TAGS = {"nav", "footer", "aside", "dialog", "noscript", "button"}
_SURROUNDING_ROLES = {
    "navigation",
    "banner",
    "contentinfo",
    "complementary",
    "search",
    "dialog",
    "alertdialog",
}
_SURROUNDING_NAME = re.compile(
    r"((site|page|main|top|post)[-_]?)?(nav|navbar|navigation|nav(head|foot)er|(main)?menu|footer|sidebar|comments)"
    r"|breadcrumbs?|(cookie|consent)[-_]?(banner|bar|notice|consent)|ad|ads|advert(isement)?|newsletter"
    r"|(social|share)[-_]?(share|buttons|links|bar)|related[-_](posts|articles)|skip[-_]link"
    r"|headerlink|mw-editsection|noprint|nosearch|sr-only",
    re.IGNORECASE,
)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_NESTING_TAG = re.compile(rb"</?(?!(?:script|style|title|meta|p|br)\b)[a-z][^<>]*>", re.IGNORECASE)
# XHTML may close these in their opening tag, and HTML would take the rest of the page for their content.
_SELF_CLOSED = re.compile(r"<(title|script|style|iframe|textarea)\b([^<>]*)/>")
# lxml parses these, and then refuses to move the text that holds them.
_NO_CHARACTER = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#0*(?:[1-8]|1[124-9]|2\d|3[01]|6553[45])(?!\d);?"
    r"|&#x0*(?:[1-8bcef]|1[\da-f]|fff[ef])(?![\da-f]);?",
    re.IGNORECASE,
)
_DEEPEST = 120
# Below this there is too little text to judge, and above it judging takes too long.
_JUDGED_CHARACTERS = range(1000, 200_000)


def parse_page(text: str) -> Element:
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    data = _NO_CHARACTER.sub(" ", text.replace("\xad", "")).encode(errors="replace")
    page = etree.fromstring(data, parser)
    if any("depth" in error.message for error in parser.error_log.filter_from_fatals()):
        # libxml2 drops all that follows 2,048 open tags. Losing the structure is the smaller harm.
        page = etree.fromstring(_NESTING_TAG.sub(b" ", data), parser)
    return html.Element("html") if page is None else page


def main_blocks(page: Element) -> list[str]:
    """The content as blocks of Markdown. This takes `page` apart."""
    _simplify(page)
    marked = _marked_content(page)
    root = page if marked is None else marked
    _drop_surroundings(root)
    blocks = blocks_of(root)
    if marked is None and sum(map(len, blocks)) in _JUDGED_CHARACTERS:
        return _trimmed(blocks, page)
    return blocks


def all_blocks(text: str) -> list[str]:
    """For HTML that is content throughout, such as a book's chapter or a feed's item."""
    page = parse_page(_SELF_CLOSED.sub(r"<\1\2></\1>", text))
    _simplify(page)
    return blocks_of(page)


def _simplify(page: Element) -> None:
    etree.strip_elements(page, *_NEVER_TEXT, with_tail=False)
    _flatten_below(page, _DEEPEST)
    spell_formulas(page)


def _flatten_below(page: Element, depth: int) -> None:
    """Tags that are never closed nest without end, and writing them out recurses."""
    for element in page.xpath("/*" * depth):
        for inner in element.iterdescendants():
            if inner.tag in ("p", "div", "li", "br", "td"):
                inner.text = " " + (inner.text or "")
        etree.strip_tags(element, "*")


def _size(element: Element) -> int:
    return len("".join(element.text_content().split()))


def _marked_content(page: Element) -> Element | None:
    """The element that the page itself calls its content, unless it is all but empty."""
    candidates = page.xpath("//main|//*[@role='main']")
    if not candidates and len(articles := page.xpath("//article[not(ancestor::article)]")) == 1:
        candidates = [article for article in articles if _size(article) > _size(page) / 3]
    best = max(candidates, key=_size, default=None)
    return best if best is not None and _size(best) > min(200, _size(page) / 20) else None


def _drop_surroundings(root: Element) -> None:
    # Whatever holds most of the prose is the content, whatever its name.
    most = _prose_size(root) / 2
    for element in [element for element in root.iterdescendants() if _surrounds(element, root)]:
        if _prose_size(element) <= most or (most and _is_plainly_apart(element, most)):
            element.drop_tree()


def _prose_size(element: Element) -> int:
    return sum(len(text.strip()) for text in element.xpath(".//text()[not(ancestor::a[@href])]"))


def _is_plainly_apart(element: Element, most: float) -> bool:
    """On a short page, a footer or a cookie notice may well be longer than the content."""
    size = _prose_size(element)
    return size < min(1000, 2 * most) and not element.xpath(".//h1")


def _surrounds(element: Element, root: Element) -> bool:
    if element.get("hidden") not in (None, "until-found") or _HIDING_STYLE.search(element.get("style", "")):
        return True
    names, role = element.get("class", "").split(), element.get("role", "")
    if role in ("note", "doc-footnote") or any("footnote" in name or name == "section" for name in names):
        return False
    if element.tag in _SURROUNDING_TAGS or role in _SURROUNDING_ROLES:
        return not element.xpath(
            "ancestor::blockquote|parent::h2|parent::h3|parent::h4|parent::dt|parent::th"
        )
    if element.tag == "header":
        return root.tag == "html" and not element.xpath(".//h1|ancestor::article|ancestor::section")
    if element.tag in ("div", "ul"):
        names.append(element.get("id", ""))
    is_named = element.tag != "body" and any(map(_SURROUNDING_NAME.fullmatch, names))
    return is_named and not _is_under_a_header(element)


def _is_under_a_header(cell: Element) -> bool:
    """Without such a cell, those after it would stand in the wrong column."""
    table = next(cell.iterancestors("table"), None) if cell.tag in ("td", "th") else None
    return table is not None and any(each.tag == "th" for each in islice(table.iter("td", "th"), 2))


def _trimmed(blocks: list[str], page: Element) -> list[str]:
    """Cut the blocks before and after the text that trafilatura finds.

    Its own output is not used, since it drops lists, code and headings from the middle of reference pages.
    """
    with warnings.catch_warnings():
        # It imports urllib3's SOCKS support, for downloads that we do not use.
        warnings.filterwarnings("ignore", "SOCKS support")
        import trafilatura

    found = _letters(trafilatura.extract(page, favor_recall=True, include_comments=False, fast=True) or "")
    kept = [at for at, block in enumerate(blocks) if _is_content(block, found)]
    if not kept:
        return blocks
    start = next((at for at, block in enumerate(blocks[: kept[0]]) if block.startswith("# ")), kept[0])
    while start and blocks[start - 1].startswith("#"):
        start -= 1
    trimmed = blocks[start : kept[-1] + 1]
    return trimmed if sum(map(len, trimmed)) > 0.6 * sum(map(len, blocks)) else blocks


def _is_content(block: str, found: str) -> bool:
    letters = _letters(block)
    if block.startswith(("```", "| ")) or len(letters) > 300:
        return True
    return bool(letters) and letters[:60] in found


def _letters(text: str) -> str:
    return re.sub(r"[\W\d_]+", "", text)
