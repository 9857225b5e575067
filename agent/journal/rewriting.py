"""Changing a user's file: in its own encoding and line ends, whole or not at all, and losing nothing."""

import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path

from deepthink.agent.journal.entry import LARGEST
from deepthink.engine.documents.encoding import BYTE_ORDER_MARKS, LINE_END, decode
from deepthink.engine.errors import InputError, StorageError
from deepthink.engine.files import write_atomically, writing_to

_TRIES = 20


def rewrite(path: Path, change: Callable[[str], str]) -> tuple[bytes, bytes]:
    """Apply `change`, which sees plain line ends, to the file as it is now. Gives its old and new bytes."""
    path = path.resolve()
    with writing_to(path):
        for _ in range(_TRIES):
            try:
                old = path.read_bytes()
            except FileNotFoundError:
                raise InputError(f"{path} is gone; check whether it was renamed or deleted.") from None
            new = _changed(path, old, change)
            if new == old or swap(path, old, new):
                return old, new
    raise StorageError(f"Another program keeps changing {path}; try again in a moment.")


def swap(path: Path, old: bytes, new: bytes) -> bool:
    """Put `new` in the place of `old`. False if the file is no longer `old`, and it then stays as it is."""
    if not os.access(path, os.W_OK):
        raise StorageError(f"{path} is read-only; allow writing to it and try again.")
    draft, kept = (path.with_name(f".{secrets.token_hex(6)}.part") for _ in range(2))
    try:
        write_atomically(draft, new)
        shutil.copymode(path, draft)
        # A second name for the old file shows what an editor wrote into it in the last instant.
        with suppress(OSError):
            kept.hardlink_to(path)
        if path.read_bytes() != old:
            return False
        draft.replace(path)
        if not kept.exists() or kept.read_bytes() == old:
            return True
        if path.read_bytes() == new:
            kept.replace(path)
        else:
            kept.replace(path.with_stem(f"{path.stem}-conflict-{secrets.token_hex(3)}"))
        return False
    finally:
        for leftover in (draft, kept):
            leftover.unlink(missing_ok=True)


def _changed(path: Path, content: bytes, change: Callable[[str], str]) -> bytes:
    if len(content) > LARGEST or (read := decode(content)) is None:
        raise InputError(f"{path} is too large or is not text; change it in an editor.")
    mark = next((mark for mark in BYTE_ORDER_MARKS if content.startswith(mark)), b"")
    encoding, raw = _exactly(
        content[len(mark) :], [BYTE_ORDER_MARKS[mark]] if mark else _encodings(content), read
    )
    text = _with_line_ends(raw, change(LINE_END.sub("\n", raw)))
    try:
        return mark + text.encode(encoding, "surrogateescape")
    except UnicodeEncodeError:
        # The old code page has no place for what was added.
        return text.encode(errors="replace")


def _encodings(content: bytes) -> Iterator[str]:
    yield from ("utf-8", "utf-16-le", "utf-16-be", "cp1252")
    from charset_normalizer import from_bytes

    yield from (guess.encoding for guess in from_bytes(content))


def _exactly(content: bytes, encodings: Iterator[str] | list[str], read: str) -> tuple[str, str]:
    """The encoding that gives the text as it is read elsewhere, and back the same bytes."""
    for encoding in encodings:
        with suppress(UnicodeError):
            raw = content.decode(encoding)
            if raw.encode(encoding) == content and re.findall(r"\w+", raw) == re.findall(r"\w+", read):
                return encoding, raw
    if b"\0" in content:
        raise InputError("The entry's file has broken characters; save it anew in an editor.")
    return "utf-8", content.decode(errors="surrogateescape")


def _with_line_ends(raw: str, changed: str) -> str:
    """A line that stays keeps its own end, and a new one gets the file's first."""
    ends = LINE_END.findall(raw) or ["\n"]
    if len(set(ends)) == 1:
        return changed.replace("\n", ends[0])
    lines = changed.split("\n")
    new_ends = [ends[0]] * (len(lines) - 1) + [""]
    for old, new, size in SequenceMatcher(None, LINE_END.split(raw)[:-1], lines[:-1]).get_matching_blocks():
        new_ends[new : new + size] = ends[old : old + size]
    return "".join(line + end for line, end in zip(lines, new_ends, strict=True))
