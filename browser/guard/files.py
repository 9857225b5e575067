"""Responses that are not web pages: a document or a text file is shown as text, and others are downloads."""

import asyncio
import base64
import re
from contextlib import suppress
from html import escape
from typing import NamedTuple, Protocol
from urllib.parse import unquote, urlsplit

from deepthink.browser.channel import Channel, Unresponsive
from deepthink.browser.outcome import PageError
from deepthink.browser.reading import PageKind
from deepthink.engine.documents.document import Document
from deepthink.engine.documents.encoding import decode
from deepthink.engine.documents.parse import PACKED_SUFFIXES
from deepthink.engine.web.pages import markdown_page, page

_LARGEST_DOCUMENT = 50_000_000
_DOCUMENT_SECONDS = 60.0
TEXT_SECONDS = 5.0

# Each takes seconds to recognise, and the page waits.
_MOST_SCANS = 3
_LARGEST_TEXT = 2_000_000
_LARGEST_IMAGE = 10_000_000
_PDF_START = re.compile(rb"(?:^|[\r\n])(?:\xef\xbb\xbf)?\s*%PDF-\d")
# Office files, books and RTF. Any other ZIP archive begins with another name.
_DOCUMENT_START = re.compile(
    rb"PK\x03\x04.{26}(\[Content_Types\]|mimetype|_rels/|docProps/|word/|xl/|ppt/)|\{\\rtf", re.DOTALL
)
_CONTAINERS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_TEXT_TYPES = re.compile(r"text/.*|application/(.*\+)?(json|xml|javascript)|")
_IMAGE_TYPES = re.compile(r"image/(png|jpeg|gif|webp|avif|svg\+xml)")
_SHOWN_TYPES = re.compile(
    r"text/(?!csv|tab-separated|calendar|(x-)?vcard).*|application/(pdf|x-pdf|(.*\+)?(json|xml|javascript))|"
    + f"|{_IMAGE_TYPES.pattern}"
)


class PdfReader(Protocol):
    """It reads other documents too."""

    async def __call__(self, data: bytes, *, name: str, most_scans: int) -> Document: ...


class Shown(NamedTuple):
    content_type: str
    body: bytes
    kind: PageKind
    truncated: bool = False


class Body:
    """A response's body, taken from Chromium piece by piece so that an endless one can be left."""

    def __init__(self, channel: Channel, handle: str) -> None:
        self.data = bytearray()
        self.complete = False
        self._channel = channel
        self._handle = handle

    async def read(self, size: int, seconds: float) -> None:
        with suppress(TimeoutError, Unresponsive):
            async with asyncio.timeout(seconds):
                while not self.complete and len(self.data) < size:
                    # Chromium answers only once a piece is full, so a slow stream needs small ones.
                    piece = min(max(len(self.data) // 2, 256), 512_000)
                    reply = await self._channel.send("IO.read", seconds, handle=self._handle, size=piece)
                    text = reply["data"]
                    self.data += base64.b64decode(text) if reply.get("base64Encoded") else text.encode()
                    self.complete = reply["eof"]


def is_web_page(headers: dict[str, str]) -> bool:
    return _media_type(headers) in ("text/html", "application/xhtml+xml") and not _is_attachment(headers)


def is_for_saving(headers: dict[str, str]) -> bool:
    """Whether a browser that takes downloads saves this, and does not show it."""
    return _is_attachment(headers) or not _SHOWN_TYPES.fullmatch(_media_type(headers))


async def show_file(url: str, headers: dict[str, str], body: Body, read_pdf: PdfReader) -> Shown:
    name = unquote(urlsplit(url).path.rstrip("/").rpartition("/")[2]) or url
    media_type = _media_type(headers)
    # A server may announce a PDF, and only then begin to make it.
    await body.read(1024, _DOCUMENT_SECONDS if media_type.endswith("pdf") else TEXT_SECONDS)
    if _PDF_START.search(body.data[:1024]):
        return await _document(name, body, read_pdf, "pdf")
    is_named_so = name.lower().endswith(PACKED_SUFFIXES) and body.data.startswith(_CONTAINERS)
    if is_named_so or _DOCUMENT_START.match(body.data):
        return await _document(name, body, read_pdf, "document")
    if not _is_attachment(headers):
        if _IMAGE_TYPES.fullmatch(media_type):
            await body.read(_LARGEST_IMAGE, TEXT_SECONDS)
            return Shown(media_type, bytes(body.data), "html")
        if _TEXT_TYPES.fullmatch(media_type):
            await body.read(_LARGEST_TEXT, TEXT_SECONDS)
            if shown := await asyncio.to_thread(_text, name, headers, body):
                return shown
    raise PageError(f"“{name}” is a file to download, and downloads are refused; open a page instead.")


async def _document(name: str, body: Body, read: PdfReader, kind: PageKind) -> Shown:
    await body.read(_LARGEST_DOCUMENT, _DOCUMENT_SECONDS)
    if not body.complete:
        raise PageError(f"The document “{name}” is too large or arrives too slowly; open another page.")
    document = await read(bytes(body.data), name=name, most_scans=_MOST_SCANS)
    html = await asyncio.to_thread(_document_page, name, document)
    return Shown("text/html; charset=utf-8", html, kind, len(document.text) > _LARGEST_TEXT)


def _document_page(name: str, document: Document) -> bytes:
    title = document.title or name
    html = markdown_page("\n\n".join([document.text[:_LARGEST_TEXT], *document.notices]), title)
    titled = re.sub(
        "<title>.*?</title>", lambda _: f"<title>{escape(title)}</title>", html, count=1, flags=re.S
    )
    return titled.encode(errors="replace")


def _text(name: str, headers: dict[str, str], body: Body) -> Shown | None:
    data = bytes(body.data)
    if not body.complete:
        # The cut may have split a character.
        data = data.rpartition(b"\n")[0] or data
    text = _decoded(data, headers.get("content-type", ""))
    if text is None:
        return None
    if _media_type(headers) in ("", "text/html") and text.lstrip().startswith("<"):
        return Shown("text/html; charset=utf-8", text.encode(errors="replace"), "html", not body.complete)
    paragraphs = (part for part in re.split(r"\n\s*\n", text) if part.strip())
    content = "".join(f'<p style="white-space: pre-wrap">{escape(part)}</p>\n' for part in paragraphs)
    html = page(name, content).encode(errors="replace")
    return Shown("text/html; charset=utf-8", html, "text", not body.complete)


def _decoded(data: bytes, content_type: str) -> str | None:
    if charset := re.search(r'charset="?([\w-]+)', content_type, re.IGNORECASE):
        with suppress(LookupError, ValueError):
            return data.decode(charset[1])
    return decode(data)


def _media_type(headers: dict[str, str]) -> str:
    return headers.get("content-type", "").partition(";")[0].strip().lower()


def _is_attachment(headers: dict[str, str]) -> bool:
    return headers.get("content-disposition", "").strip().lower().startswith("attachment")
