"""The ZIP archive that Office, OpenDocument and EPUB files are, unpacked within limits."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, NamedTuple
from urllib.parse import unquote

from deepthink.engine.documents import trees
from deepthink.engine.documents.limits import (
    HIGHEST_PACKING,
    LARGEST_TREE,
    MOST_UNPACKED,
    Unreadable,
    damaged,
    locked,
)
from deepthink.engine.documents.trees import Element

_HARMLESS_SIZE = 10_000_000
_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError)
_WHAT = "Office, OpenDocument, EPUB or ZIP file"


class Relation(NamedTuple):
    """`kind` is the last word of its type, which the strict and the usual Office formats share."""

    kind: str
    part: str


class Package:
    """Parts are named without regard to case. Only those that are opened count against the limits."""

    def __init__(self, data: bytes) -> None:
        self.parts: dict[str, zipfile.ZipInfo] = {}
        self._unpacked = 0
        if data.startswith(b"PK\x03\x04"):
            try:
                self._archive = zipfile.ZipFile(io.BytesIO(data))
            except _FAULTS:
                raise damaged(_WHAT) from None
            self.parts = {each.filename.replace("\\", "/").lower(): each for each in self._archive.infolist()}

    def __contains__(self, part: str) -> bool:
        return part.lower() in self.parts

    def read(self, part: str) -> bytes:
        with self._opened(part, LARGEST_TREE) as file:
            return file.read()

    def tree(self, part: str) -> Element:
        with self._opened(part, LARGEST_TREE) as file:
            return trees.tree(file)

    def stream(self, part: str, *names: str) -> Iterator[Element]:
        with self._opened(part, MOST_UNPACKED) as file:
            yield from trees.stream(file, *names)

    def relations(self, part: str = "") -> dict[str, Relation]:
        """What a part of an Office file, or the file itself, points to, by id."""
        listing = posixpath.join(posixpath.dirname(part), "_rels", f"{posixpath.basename(part)}.rels")
        return {
            each.get("Id"): Relation(
                each.get("Type", "").rpartition("/")[2], beside(part, each.get("Target"))
            )
            for each in (self.tree(listing) if listing in self else ())
            if each.get("Target") and each.get("TargetMode") != "External"
        }

    def related(self, part: str, kind: str) -> str:
        """The part of this kind that `part` points to, or nothing."""
        parts = (each.part for each in self.relations(part).values() if each.kind == kind)
        return next((each for each in parts if each in self), "")

    @contextmanager
    def _opened(self, part: str, most: int) -> Iterator[IO[bytes]]:
        entry = self.parts.get(part.lower())
        # Only these two methods are unpacked piece by piece, and so stop at the size that is declared.
        if entry and entry.flag_bits & 1:
            raise locked()
        if not entry or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise damaged(_WHAT)
        self._count(entry, most)
        try:
            with self._archive.open(entry) as file:
                yield file
        except _FAULTS:
            raise damaged(_WHAT) from None

    def _count(self, entry: zipfile.ZipInfo, most: int) -> None:
        if entry.file_size > max(_HARMLESS_SIZE, HIGHEST_PACKING * entry.compress_size):
            raise Unreadable(
                f"unpacks to over {HIGHEST_PACKING} times its size, as a ZIP bomb does; ask for a clean copy."
            )
        self._unpacked += entry.file_size
        for size, limit in ((entry.file_size, most), (self._unpacked, MOST_UNPACKED)):
            if size > limit:
                raise Unreadable(f"unpacks to more than {limit // 10**6} MB; split it into parts.")


def beside(part: str, target: str) -> str:
    """The part that a relative address in `part` names."""
    path = posixpath.join("/", posixpath.dirname(part), unquote(target.partition("#")[0]))
    return posixpath.normpath(path).lstrip("/")
