"""What a page may send. Exploring is read-only: it sends nothing but a search."""

import base64
import json
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import unquote_plus, urldefrag

from deepthink.browser.channel import Message
from deepthink.engine.errors import AddressRefused

FORM_REFUSED = "Exploring is read-only, so the form was not sent; take over to send it yourself."


class ReadOnly:
    def __init__(self) -> None:
        self._forms: deque[str] = deque(maxlen=50)
        self._searches: list[str] = []

    def note_form(self, url: str) -> None:
        """A form is about to be sent to `url` by GET, which on the network looks like a link."""
        self._forms.append(urldefrag(url).url)

    @contextmanager
    def searching(self, text: str) -> Iterator[None]:
        """For this long, let requests pass that carry `text`."""
        self._searches.append(text)
        try:
            yield
        finally:
            self._searches.remove(text)

    def check(self, request: Message) -> None:
        is_form = request["url"] in self._forms
        if is_form:
            self._forms.remove(request["url"])
        elif request["method"] in ("GET", "HEAD", "OPTIONS"):
            return
        is_search = any(_carries(request, text) for text in self._searches)
        if not (is_search and request["method"] in ("GET", "POST")):
            raise AddressRefused(FORM_REFUSED)


def _carries(request: Message, text: str) -> bool:
    body = b"".join(base64.b64decode(part.get("bytes", "")) for part in request.get("postDataEntries", []))
    sent = f"{request['url']} {body.decode(errors='replace')}"
    spellings = (text, json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1])
    readings = (sent, unquote_plus(sent), unquote_plus(sent, encoding="cp1252"))
    return any(spelling.lower() in reading.lower() for spelling in spellings for reading in readings)
