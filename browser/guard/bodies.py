"""What a request carries, as named values."""

import base64
import hashlib
import json
import re
import secrets
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from deepthink.browser.channel import Message
from deepthink.engine.web.addresses import Origin

BODY = "(body)"

_LARGE = 20_000
_URL_ENCODED = re.compile(r"[^\s=&]+=[^\s&]*(&[^\s&]*)*")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_a-zA-Z]+")


class Field(NamedTuple):
    """An `opaque` value only describes what is sent, such as a file."""

    name: str
    value: str
    opaque: bool = False

    @property
    def words(self) -> list[str]:
        """Those of the name's last part, as in `hits`, `per` and `page` for “requests[0].hitsPerPage”."""
        parts = [part for part in re.split(r"[.\[\]$:]", self.name) if part and not part.isdigit()]
        return words_of(parts[-1]) if parts else []


@dataclass(frozen=True)
class Outgoing:
    """A request that Chromium has paused. Reading a large body blocks."""

    event: Message

    @property
    def url(self) -> str:
        return str(self.event["request"]["url"])

    @property
    def method(self) -> str:
        return str(self.event["request"]["method"])

    @property
    def is_write(self) -> bool:
        return self.method not in ("GET", "HEAD", "OPTIONS")

    @property
    def is_document(self) -> bool:
        return bool(self.event["resourceType"] == "Document")

    @property
    def is_large(self) -> bool:
        return sum(len(part.get("bytes", "")) for part in self._parts) > _LARGE

    @cached_property
    def origin(self) -> Origin:
        return Origin.of(self.url)

    @cached_property
    def path(self) -> str:
        return urlsplit(self.url).path

    @cached_property
    def headers(self) -> dict[str, str]:
        return {name.lower(): value for name, value in self.event["request"].get("headers", {}).items()}

    @cached_property
    def body(self) -> bytes:
        return b"".join(base64.b64decode(part.get("bytes", "")) for part in self._parts)

    @cached_property
    def text(self) -> str:
        """The address and the body, to look for a text in."""
        return f"{self.url}\n{self.body.decode(errors='replace')}"

    @cached_property
    def query(self) -> list[Field]:
        return url_encoded(urlsplit(self.url).query)

    @cached_property
    def content(self) -> list[Field]:
        fields = parse_body(self.body, self.headers.get("content-type", ""))
        is_missing = self.event["request"].get("hasPostData") and not self._parts
        has_gaps = any("bytes" not in part for part in self._parts)
        if is_missing or (has_gaps and not any(field.opaque and field.name != BODY for field in fields)):
            # What cannot be read cannot be recognised, so no earlier approval may fit it.
            fields.append(Field(BODY, f"data that cannot be shown ({secrets.token_hex(6)})", opaque=True))
        return fields

    @property
    def fields(self) -> list[Field]:
        return [*self.query, *self.content]

    @property
    def _parts(self) -> list[Message]:
        return list(self.event["request"].get("postDataEntries", []))


def words_of(text: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(text)]


def digest(data: bytes) -> str:
    return f"SHA-256 {hashlib.sha256(data).hexdigest()[:32]}"


def url_encoded(text: str) -> list[Field]:
    try:
        pairs = parse_qsl(text, keep_blank_values=True, errors="strict")
    except UnicodeDecodeError:
        pairs = parse_qsl(text, keep_blank_values=True, encoding="latin-1")
    return [Field(name, value) for name, value in pairs]


def parse_body(body: bytes, content_type: str) -> list[Field]:
    """By what it looks like, since beacons and careless scripts send JSON and forms as plain text."""
    if not body:
        return []
    boundary = re.search(r'^multipart/.*boundary="?([^";]+)', content_type, re.IGNORECASE)
    if boundary and (parts := _multipart(body, boundary[1].encode(errors="replace"))) is not None:
        return parts
    try:
        text = body.decode()
    except UnicodeDecodeError:
        return [_binary(BODY, body)]
    if text.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            # Numbers stay as they are written, and a key that comes twice is shown twice.
            return list(_flat("", json.loads(text, parse_float=str, parse_int=str, object_pairs_hook=tuple)))
    return url_encoded(text) if _URL_ENCODED.fullmatch(text) else [Field(BODY, text)]


def _flat(name: str, value: object) -> Iterator[Field]:
    if isinstance(value, tuple) and value:
        for key, inner in value:
            yield from _flat(f"{name}.{key}" if name else key, inner)
    elif isinstance(value, list) and value:
        for index, inner in enumerate(value):
            yield from _flat(f"{name}[{index}]", inner)
    else:
        yield Field(
            name or BODY, value if isinstance(value, str) else "{}" if value == () else json.dumps(value)
        )


def _multipart(body: bytes, boundary: bytes) -> list[Field] | None:
    first, *parts = (b"\r\n" + body).split(b"\r\n--" + boundary)
    if first.strip() or not parts or parts.pop().strip() != b"--":
        return None
    fields = []
    for part in parts:
        head, _, data = part.partition(b"\r\n\r\n")
        labels = dict(re.findall(r'; *(name|filename)="([^"]*)"', head.decode(errors="replace")))
        name = labels.get("name", BODY)
        if labels.get("filename"):
            contents = f" ({len(data):,} bytes, {digest(data)})" if data else ""
            fields.append(Field(name, f"the file “{labels['filename']}”{contents}", opaque=True))
        else:
            try:
                fields.append(Field(name, data.decode()))
            except UnicodeDecodeError:
                fields.append(_binary(name, data))
    return fields


def _binary(name: str, data: bytes) -> Field:
    return Field(name, f"{len(data):,} bytes ({digest(data)})", opaque=True)
