"""The bytes that a format is asked about."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from deepthink.engine.documents.encoding import Decoded, decoded
from deepthink.engine.documents.layout.pieces import Piece
from deepthink.engine.documents.package import Package
from deepthink.engine.errors import DocumentError

# What OCR found on a page, or what a vision model wrote of it.
Sight = list[Piece] | str

_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_DECLARATION = re.compile(
    r"""<(?:meta[^<>]*charset|\?xml[^<>]*encoding)\s*=\s*["']?([\w-]+)""", re.IGNORECASE
)


class Unseen(Exception):
    """These pages are pictures, and have to be looked at before the source can be read."""

    def __init__(self, pages: Sequence[int]) -> None:
        self.pages = list(pages)


@dataclass(frozen=True)
class Source:
    """`name` and `content_type` are hints, which only settle what the content leaves open.

    `seen` holds the scanned pages that were looked at, counted from 0. It is None while they still can be.
    """

    data: bytes
    name: str = ""
    content_type: str = ""
    seen: Mapping[int, Sight] | None = field(default_factory=dict)
    why_unseen: str = (
        "install the extra “ocr” (`deepthink doctor` says how), or choose a model that sees for the role "
        "“vision”."
    )

    @property
    def text(self) -> str:
        """The content as text. Empty if it is not text."""
        return self.decoded.text or ""

    @cached_property
    def decoded(self) -> Decoded:
        declared = _CHARSET.search(self.content_type) or _DECLARATION.search(
            self.data[:4096].decode("latin-1")
        )
        return decoded(self.data, declared[1] if declared else "")

    @cached_property
    def package(self) -> Package:
        """The content as a ZIP archive. It has no parts if it is none."""
        return Package(self.data)

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem or "Untitled"

    def claims(self, *kinds: str) -> bool:
        """Whether the name ends in, or the content type is, one of `kinds` (".csv", "text/csv")."""
        content_type = self.content_type.partition(";")[0].strip().lower()
        return PurePosixPath(self.name).suffix.lower() in kinds or content_type in kinds

    def sights_of(self, scanned: Sequence[int]) -> Mapping[int, Sight]:
        if scanned and self.seen is None:
            raise Unseen(scanned)
        return self.seen or {}

    def error(self, problem: str) -> DocumentError:
        return DocumentError(f"{self.name or 'The document'} {problem}")
