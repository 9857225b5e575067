"""What a page may send. Exploring is read-only: it sends nothing but a search."""

import base64
import json
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import unquote_plus, urldefrag

from deepthink.browser.channel import Message
from deepthink.engine.errors import AddressRefused

FORM_REFUSED = "Exploring is read-only, so the form was not sent; take over to send it yourself."

_MOST_FORMS = 50


class Sending:
    def __init__(self) -> None:
        self._forms: dict[str, None] = {}
        self.searches: list[str] = []

    def note_form(self, url: str) -> None:
        """A form is about to be sent to `url` by GET, which on the network looks like a link."""
        self._forms = dict.fromkeys([*self._forms, urldefrag(url).url][-_MOST_FORMS:])

    def take_form(self, url: str) -> bool:
        """Whether a form was announced for `url`, which holds for one request."""
        is_form = url in self._forms
        self._forms.pop(url, None)
        return is_form

    @contextmanager
    def searching(self, text: str) -> Iterator[None]:
        """For this long, let requests pass that carry `text`."""
        self.searches.append(text)
        try:
            yield
        finally:
            self.searches.remove(text)

    def check_read_only(self, request: Message) -> None:
        if not self.take_form(request["url"]) and request["method"] in ("GET", "HEAD", "OPTIONS"):
            return
        is_search = any(_carries(request, text) for text in self.searches)
        if not (is_search and request["method"] in ("GET", "POST")):
            raise AddressRefused(FORM_REFUSED)


def _carries(request: Message, text: str) -> bool:
    body = b"".join(base64.b64decode(part.get("bytes", "")) for part in request.get("postDataEntries", []))
    sent = f"{request['url']} {body.decode(errors='replace')}"
    spellings = (text, json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1])
    readings = (sent, unquote_plus(sent), unquote_plus(sent, encoding="cp1252"))
    return any(spelling.lower() in reading.lower() for spelling in spellings for reading in readings)
