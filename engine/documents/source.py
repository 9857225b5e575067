"""The bytes that a format is asked about."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from deepthink.engine.documents.encoding import decode
from deepthink.engine.errors import DocumentError

_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_DECLARATION = re.compile(
    r"""<(?:meta[^<>]*charset|\?xml[^<>]*encoding)\s*=\s*["']?([\w-]+)""", re.IGNORECASE
)


@dataclass(frozen=True)
class Source:
    """`name` and `content_type` are hints, which only settle what the content leaves open."""

    data: bytes
    name: str = ""
    content_type: str = ""

    @cached_property
    def text(self) -> str:
        """The content as text. Empty if it is not text."""
        declared = _CHARSET.search(self.content_type) or _DECLARATION.search(
            self.data[:4096].decode("latin-1")
        )
        return decode(self.data, declared[1] if declared else None) or ""

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem or "Untitled"

    def claims(self, *kinds: str) -> bool:
        """Whether the name ends in, or the content type is, one of `kinds` (".csv", "text/csv")."""
        content_type = self.content_type.partition(";")[0].strip().lower()
        return PurePosixPath(self.name).suffix.lower() in kinds or content_type in kinds

    def error(self, problem: str) -> DocumentError:
        return DocumentError(f"{self.name or 'The document'} {problem}")
