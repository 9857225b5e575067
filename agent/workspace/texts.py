"""A text file as it was saved, so that an edit changes only what it means to."""

from contextlib import suppress
from dataclasses import dataclass

from deepthink.engine.documents.encoding import BYTE_ORDER_MARKS, encoding_of


@dataclass(frozen=True)
class Text:
    """`text` has its line ends as they are in the file, and `encoded(text)` is the file, byte for byte."""

    text: str
    encoding: str = "utf-8"
    mark: bytes = b""

    @classmethod
    def of(cls, data: bytes) -> "Text | None":
        """None if it is binary."""
        mark, encoding = form_of(data)
        if encoding is None:
            return None
        for attempt in (encoding, "latin-1"):
            with suppress(UnicodeError):
                text = cls(data[len(mark) :].decode(attempt, "surrogateescape"), attempt, mark)
                if text.encoded(text.text) == data:
                    return text
        return None

    @property
    def line_end(self) -> str:
        """The commonest."""
        both = self.text.count("\r\n")
        counts = {"\n": self.text.count("\n") - both, "\r\n": both, "\r": self.text.count("\r") - both}
        return max(counts, key=counts.__getitem__)

    def encoded(self, text: str) -> bytes:
        return self.mark + text.encode(self.encoding, "surrogateescape")


def form_of(data: bytes) -> tuple[bytes, str | None]:
    """The byte order mark, and the encoding of what follows it, which is None for binary data."""
    for mark, encoding in BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return mark, encoding
    return b"", encoding_of(data)
