"""Choosing a format by content. This is the job that the reader's worker runs."""

import re
from typing import Protocol

from deepthink.engine.documents.document import Document
from deepthink.engine.documents.formats import delimited, pdf, plain, webpage
from deepthink.engine.documents.source import Source


class Format(Protocol):
    """A module of `formats`."""

    def recognises(self, source: Source) -> bool: ...
    def read(self, source: Source) -> Document: ...


# The first that recognises a source reads it, so the strictest come first.
FORMATS: tuple[Format, ...] = (pdf, webpage, delimited, plain)


def parse(source: Source) -> Document:
    if not source.data or re.fullmatch(rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*", source.data):
        raise source.error("is empty; choose a file with something in it.")
    for candidate in FORMATS:
        if candidate.recognises(source):
            return candidate.read(source)
    raise source.error(
        "is in a format that cannot be read; save it as PDF, HTML, Markdown, CSV or plain text."
    )
