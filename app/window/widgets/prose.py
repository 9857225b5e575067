"""Showing Markdown. Its HTML stays text, and its pictures come only from itself and one folder."""

import re
from collections.abc import Collection, Iterator
from html import escape
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from PySide6.QtCore import QBuffer, QByteArray, QEvent, QSize, Qt, QUrl
from PySide6.QtGui import (
    QDesktopServices,
    QImage,
    QImageReader,
    QKeyEvent,
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
    QTextListFormat,
    QWheelEvent,
)
from PySide6.QtWidgets import QTextBrowser, QToolTip

from deepthink.app.window.theme import FIXED_WIDTH, READING, font, tokens
from deepthink.app.window.widgets.basics import tip

CITATION = "citation"
_CITED = re.compile(r"\[\^(\d{1,9})\]")
# Nothing that the system would run: an entry's links come from pages, and its file can be edited.
_PAGE_TYPES = {".html", ".htm", ".xhtml", ".md", ".markdown", ".pdf", ".txt", ".rst", ".log"}
_INLINE_PICTURE = re.compile(r"image/(png|jpeg|gif|webp);base64,([\w+/=]*)", re.ASCII)
_PIECE_CHARACTERS = 2500
_SCROLLING_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
_BULLETS = (
    QTextListFormat.Style.ListDisc,
    QTextListFormat.Style.ListCircle,
    QTextListFormat.Style.ListSquare,
)
_STYLE = """
    p, li {{ line-height: 114%; }}
    p, ul, ol, pre, table {{ margin-top: 0; margin-bottom: 12px; }}
    li {{ margin-bottom: 4px; }}
    p.h1 {{ font-size: 22px; font-weight: bold; margin-bottom: 8px; }}
    p.h2 {{ font-size: 17px; font-weight: bold; margin-top: 20px; margin-bottom: 8px; }}
    p.h3 {{ font-weight: bold; margin-top: 16px; margin-bottom: 4px; }}
    a {{ color: {accent}; text-decoration: none; }}
    code {{ font-family: Menlo, Consolas, 'DejaVu Sans Mono', monospace; font-size: 13px; }}
    pre {{ white-space: pre-wrap; background-color: {sidebar}; }}
    p.head {{ font-size: 12px; color: {muted}; margin: 20px 40px 6px 12px; }}
    pre.code {{
        font-family: Menlo, Consolas, 'DejaVu Sans Mono', monospace; font-size: 13px; line-height: 125%;
        background-color: transparent; margin: 0 12px;
    }}
    p.foot {{ font-size: 6px; margin-bottom: 12px; }}
    hr {{ background-color: {divider}; }}
    p.plain {{ white-space: pre-wrap; margin: 0; }}
    p.diff {{
        font-family: Menlo, Consolas, 'DejaVu Sans Mono', monospace; font-size: 12px; line-height: 100%;
        white-space: pre-wrap; margin: 0;
    }}
    p.title {{ font-size: 12px; font-weight: bold; color: {muted}; margin-bottom: 2px; }}
    p.gap {{ color: {muted}; margin: 4px 0; }}
    p.added {{ background-color: {added}; }}
    p.removed {{ background-color: {removed}; }}
    span.added {{ background-color: {added}; text-decoration: underline; }}
    span.removed {{ background-color: {removed}; text-decoration: line-through; }}
    blockquote {{ color: {muted}; margin-left: 16px; }}
    table {{ border-collapse: collapse; margin-top: 8px; }}
    td, th {{ font-size: 13px; padding: 6px; border-bottom: 1px solid {divider}; }}
    th {{ color: {muted}; text-align: left; }}
"""


def may_open(url: QUrl) -> bool:
    if url.isLocalFile():
        # On Windows, a file on another host would be sent the user's credentials.
        is_here = not url.host() and not url.path().startswith(("//", "/\\"))
        return is_here and Path(url.toLocalFile()).suffix.lower() in _PAGE_TYPES
    return url.scheme() in ("http", "https") and bool(url.host())


def open_outside(url: QUrl) -> bool:
    """Hand a web address or a document to the system, and refuse anything else."""
    return may_open(url) and QDesktopServices.openUrl(url)


def markdown_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    # Links are judged when they are followed, and `file:` is refused here by default.
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    return parser


def citation_link(number: int) -> str:
    return f'&nbsp;<a href="{CITATION}:{number}">[{number}]</a>'


def html_pieces(markdown: str, cited: Collection[int] = ()) -> list[str]:
    """HTML in pieces of whole blocks, each quick to lay out. `[^3]` links to a number in `cited`."""

    def citation(state: StateInline, silent: bool) -> bool:
        match = _CITED.match(state.src, state.pos, state.posMax)
        if not match or int(match[1]) not in cited:
            return False
        if not silent:
            state.pending = state.pending.rstrip(" ")
            state.push("html_inline", "", 0).content = citation_link(int(match[1]))
        state.pos = match.end()
        return True

    parser = markdown_parser()
    parser.inline.ruler.before("link", "citation", citation)
    return [parser.renderer.render(piece, parser.options, {}) for piece in pieces(parser.parse(markdown))]


def pieces(parsed: list[Token], characters: int = _PIECE_CHARACTERS) -> Iterator[list[Token]]:
    """Whole blocks, made fit for Qt. A piece ends once it has more than so many `characters`."""
    piece, size = list[Token](), 0
    for index, token in enumerate(parsed):
        if token.type in ("heading_open", "heading_close"):
            _restyle_heading(token, parsed[index + 1].content if token.nesting == 1 else "")
        elif token.type == "table_open":
            token.attrSet("width", "100%")
        elif token.type in ("fence", "code_block"):
            token.content = token.content.rstrip("\n")
        for child in token.children or ():
            # Qt would show a title as a tooltip, and read that as HTML.
            child.attrs.pop("title", None)
        piece.append(token)
        size += len(token.content)
        if token.level == 0 and token.nesting <= 0 and size > characters:
            yield piece
            piece, size = [], 0
    if piece:
        yield piece


def _restyle_heading(token: Token, title: str) -> None:
    """Qt ignores a font size that is given for a heading's own tag."""
    if token.nesting == 1:
        token.attrSet("class", min(token.tag, "h3"))
        token.attrSet("id", escape(re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")))
    token.tag = "p"


class Prose(QTextBrowser):
    """Links are not followed, but reported by `anchorClicked`."""

    def __init__(self, name: str, folder: Path | None = None) -> None:
        super().__init__()
        self._folder = folder
        self._html = ""
        self._colours = tokens()
        self.setAccessibleName(name)
        self.setOpenLinks(False)
        self.highlighted.connect(self._show_address)
        self.setFont(font(READING))
        self.document().setDocumentMargin(0)
        self.document().setIndentWidth(20)

    def show_html(self, html: str) -> None:
        self._html, self._colours = html, tokens()
        self.document().setDefaultStyleSheet(_STYLE.format(**self._colours._asdict()))
        # A line's spacing is a share of its height, which would leave a gap under a picture.
        html = html.replace("<p><img ", '<p style="line-height: 100%"><img ')
        self.setHtml(html.replace("<img ", '<img style="max-width: 100%" '))
        self._loosen_bullets(self.document().begin())

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and self._colours != tokens():
            position = self.verticalScrollBar().value()
            self._show_again()
            self.verticalScrollBar().setValue(position)

    def loadResource(self, _kind: int, name: QUrl | str) -> QImage:
        image = self._picture(QUrl(name))
        if image.isNull():
            # Given nothing, Qt would look for the file by itself, anywhere.
            image = QImage(1, 1, QImage.Format.Format_ARGB32)
            image.fill(Qt.GlobalColor.transparent)
        return image

    def _loosen_bullets(self, block: QTextBlock) -> None:
        """From this block on. Qt leaves one space of the bullet's font after it, so that gets a wide one."""
        wide = QTextCharFormat()
        wide.setFontFamilies(FIXED_WIDTH)
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        while block.isValid():
            if (items := block.textList()) and items.format().style() in _BULLETS:
                QTextCursor(block).mergeBlockCharFormat(wide)
            block = block.next()
        cursor.endEditBlock()

    def _show_again(self) -> None:
        self.show_html(self._html)

    def _show_address(self, url: QUrl) -> None:
        """A model or a page chooses a link's words, so where it leads is shown before it is followed."""
        address = "" if url.scheme() == CITATION else url.toDisplayString()
        QToolTip.showText(self.cursor().pos(), address and tip(address), self)

    def _picture(self, url: QUrl) -> QImage:
        if self._folder and url.scheme() == "data" and (inline := _INLINE_PICTURE.fullmatch(url.path())):
            buffer = QBuffer()
            buffer.setData(QByteArray.fromBase64(inline[2].encode()))
            reader = QImageReader(buffer, inline[1].encode())
            # Or it could turn out to be an SVG, which can name other files.
            reader.setAutoDetectImageFormat(False)
            return self._fitted(reader)
        if not self._folder or not url.isRelative() or url.host() or "\0" in url.path():
            return QImage()
        path = (self._folder / url.path()).resolve()
        is_inside = path.is_relative_to(self._folder.resolve())
        return self._fitted(QImageReader(str(path))) if is_inside else QImage()

    def _fitted(self, reader: QImageReader) -> QImage:
        size, ratio = reader.size(), self.devicePixelRatioF()
        if size.width() <= 720:
            return reader.read()
        reader.setScaledSize(size.scaled(QSize(720, 100_000) * ratio, Qt.AspectRatioMode.KeepAspectRatio))
        image = reader.read()
        image.setDevicePixelRatio(ratio)
        return image


class InlineProse(Prose):
    """Leaves the scrolling to what holds it."""

    def __init__(self, name: str, folder: Path | None = None) -> None:
        super().__init__(name, folder)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _SCROLLING_KEYS:
            event.ignore()
        else:
            super().keyPressEvent(event)
