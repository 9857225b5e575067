"""Local folders of pages, each served on a private origin so that no page is ever opened as `file:`."""

import asyncio
import hashlib
import itertools
import mimetypes
import os
import re
import unicodedata
from html import escape
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

import deepthink.manual  # type: ignore[import-not-found, unused-ignore]
from deepthink.engine.documents.encoding import decode
from deepthink.engine.errors import AddressRefused, InputError
from deepthink.engine.files import expanded
from deepthink.engine.web.addresses import Origin
from deepthink.engine.web.pages import listing_page, markdown_page, page

LARGEST_FILE = 50_000_000

_DOMAIN = ".deepthink.internal"
_MOST_FOLDERS_SEARCHED = 2000
_INDEXES = ("index.html", "index.htm", "index.md", "README.md")
_HTML = {".html", ".htm", ".xhtml"}
_MARKDOWN = {".md", ".markdown"}
_OFFICE = {".docx", ".odt", ".rtf", ".epub", ".pptx", ".odp", ".xlsx", ".xls", ".ods"}
_PAGES = _HTML | _MARKDOWN | _OFFICE | {".pdf", ".txt", ".rst", ".csv", ".tsv"}
# Spelled out, because the system's table differs between machines, and on Windows is often wrong.
_ASSETS = {
    ".css": "text/css",
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".svg": "image/svg+xml",
    ".ico": "image/x-icon",
    ".jpg": "image/jpeg",
    **{f".{kind}": f"image/{kind}" for kind in ("png", "jpeg", "gif", "webp", "avif")},
    **{f".{kind}": f"font/{kind}" for kind in ("woff", "woff2", "ttf", "otf")},
}


class Reply(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes


def manual_folder() -> Path:
    return Path(next(iter(deepthink.manual.__path__)))


def site_name(url: str) -> str:
    """What to call the site of `url` in front of a person."""
    try:
        host = urlsplit(url).hostname or ""
    except ValueError:
        return ""
    if host.endswith(_DOMAIN):
        return host.removesuffix(_DOMAIN).rpartition("-")[0]
    return host.removeprefix("www.")


class Folders:
    def __init__(self) -> None:
        self._roots: dict[Origin, Path] = {}

    def mount(self, path: Path) -> str:
        """Serve a folder, or the folder of a file, and give the address to start at."""
        try:
            path = _checked_start(path)
        except (OSError, RuntimeError, ValueError):
            raise InputError(f"{path} does not exist or cannot be opened; check the path.") from None
        if path.is_dir():
            return self._serve(path, _slug(path))
        return self._serve(path.parent, _slug(path.parent)) + quote(os.fsencode(path.name))

    def mount_manual(self) -> str:
        return self._serve(manual_folder().resolve(), "manual")

    def serves(self, url: str) -> bool:
        return self._root_of(url) is not None

    async def respond(self, url: str) -> Reply:
        root = self._root_of(url)
        return _missing() if root is None else await asyncio.to_thread(_respond, root, url)

    def lasting_url(self, url: str) -> str:
        """An address that still opens after the run: `file:` for what is served here."""
        root = self._root_of(url)
        if root is None or (path := _path_of(root, url)) is None:
            return url
        fragment = urlsplit(url).fragment
        return (_index_of(root, path) or path).as_uri() + (f"#{fragment}" if fragment else "")

    def _serve(self, root: Path, slug: str) -> str:
        origin = Origin("http", f"{slug}-{hashlib.sha256(os.fsencode(root)).hexdigest()[:8]}{_DOMAIN}", 80)
        self._roots[origin] = root
        return f"{origin}/"

    def _root_of(self, url: str) -> Path | None:
        try:
            return self._roots.get(Origin.of(url))
        except AddressRefused:
            return None


def _checked_start(path: Path) -> Path:
    path = expanded(path).resolve(strict=True)
    if path.is_dir():
        if not _holds_pages(path):
            raise InputError(
                f"{path} holds no pages; choose a folder with HTML, Markdown, PDF or text files."
            )
    elif not (path.is_file() and _is_page(path.name)):
        raise InputError(f"{path} is not a page; choose an HTML, Markdown, PDF or text file, or its folder.")
    return path


def _is_page(name: str) -> bool:
    return not name.startswith(".") and Path(name).suffix.lower() in _PAGES


def _holds_pages(root: Path) -> bool:
    for _, folders, files in itertools.islice(os.walk(root), _MOST_FOLDERS_SEARCHED):
        if any(map(_is_page, files)):
            return True
        folders[:] = [name for name in folders if not name.startswith(".")]
    return False


def _slug(root: Path) -> str:
    # Documentation is mostly built into a folder called "html", which names nothing.
    name = root.parent.name if root.name.lower() == "html" else root.name
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall("[a-z0-9]+", plain))[:40].rstrip("-") or "folder"


def _path_of(root: Path, url: str) -> Path | None:
    names = [name for name in unquote(urlsplit(url).path, errors="surrogateescape").split("/") if name]
    # On Windows a backslash separates folders, and a colon names a drive or a stream.
    forbidden = "\\\0:" if os.name == "nt" else "\\\0"
    if any(name.startswith(".") or any(sign in name for sign in forbidden) for name in names):
        return None
    return root.joinpath(*names)


def _may_serve(root: Path, path: Path) -> bool:
    try:
        target = path.resolve(strict=True)
        if not (target.is_file() or target.is_dir()):
            return False
    except (OSError, RuntimeError):
        return False
    shared = next((folder for folder in (root, *root.parents) if target.is_relative_to(folder)), None)
    if any(name.startswith(".") for name in (target.relative_to(shared) if shared else target).parts):
        return False
    # Debian's documentation links its scripts and styles to one copy outside the folder.
    return shared == root or (
        target.is_file() and {path.suffix.lower(), target.suffix.lower()} <= set(_ASSETS)
    )


def _index_of(root: Path, folder: Path) -> Path | None:
    return next((folder / name for name in _INDEXES if _may_serve(root, folder / name)), None)


def _respond(root: Path, url: str) -> Reply:
    path = _path_of(root, url)
    if path is None or not _may_serve(root, path):
        return _missing()
    try:
        if not path.is_dir():
            return _file(path)
        parts = urlsplit(url)
        if parts.path and not parts.path.endswith("/"):
            return Reply(301, {"Location": parts._replace(path=f"{parts.path}/").geturl()}, b"")
        index = _index_of(root, path)
        return _file(index) if index else _listing(root, path)
    except OSError:
        return _refusal(403, "Cannot be opened", "This file cannot be read; check its permissions.")


def _listing(root: Path, folder: Path) -> Reply:
    entries = sorted(folder.iterdir(), key=lambda entry: entry.name.casefold())
    names = [
        entry.name + "/" * entry.is_dir()
        for entry in entries
        if not entry.name.startswith(".")
        and _may_serve(root, entry)
        and (entry.is_dir() or _is_page(entry.name))
    ]
    return _html(listing_page(folder.name, names))


def _file(path: Path) -> Reply:
    if path.stat().st_size > LARGEST_FILE:
        return _refusal(413, "Too large", f"Files over {LARGEST_FILE // 1_000_000} MB are not shown.")
    body, suffix = path.read_bytes(), path.suffix.lower()
    if body.startswith(b"%PDF-"):
        return _reply("application/pdf", body)
    if suffix in _OFFICE:
        return _reply("application/octet-stream", body)
    if suffix in _HTML or suffix in _ASSETS:
        kind = _ASSETS.get(suffix, "text/html")
        # Other encodings are left to the file's own declaration.
        return _reply(f"{kind}; charset=utf-8" if kind.startswith("text/") and _is_utf8(body) else kind, body)
    text = decode(body)
    if text is None:
        return _reply(mimetypes.guess_type(path.name)[0] or "application/octet-stream", body)
    if suffix in _MARKDOWN:
        return _html(markdown_page(text, path.stem))
    return _reply(
        f"{'application/json' if suffix == '.json' else 'text/plain'}; charset=utf-8", text.encode()
    )


def _is_utf8(body: bytes) -> bool:
    return body.decode(errors="ignore").encode() == body


def _reply(content_type: str, body: bytes, status: int = 200) -> Reply:
    return Reply(status, {"Content-Type": content_type, "X-Content-Type-Options": "nosniff"}, body)


def _html(html: str, status: int = 200) -> Reply:
    return _reply("text/html; charset=utf-8", html.encode(errors="replace"), status)


def _refusal(status: int, title: str, reason: str) -> Reply:
    return _html(page(title, f"<h1>{escape(title)}</h1>\n<p>{escape(reason)}</p>\n"), status)


def _missing() -> Reply:
    return _refusal(404, "Not found", "This folder has no such page.")
