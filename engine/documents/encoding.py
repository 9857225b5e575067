"""Bytes to text, as people and their programs save it."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

# The encoding of what follows each mark. UTF-32 comes first, since its mark begins with UTF-16's.
BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
LINE_END = re.compile(r"\r\n?|\n")
_SAMPLE = 65536
_COLOURS = re.compile(r"\x1b\[[\d;]*m")
_CONTROLS = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
# Browsers read these names as the wider code pages of Windows, and so pages that declare them mean those.
_WIDER = {"shift_jis": "cp932", "x-sjis": "cp932", "gb2312": "gb18030", "euc-kr": "cp949"}
_SAYS_NOTHING = re.compile(r"iso.?8859.?1|latin.?1|(us-)?ascii|utf.?(16|32).*")
# In Shift JIS: punctuation, kana and the common kanji.
_JAPANESE_WORD = re.compile(rb"(?<![a-zA-Z])(?:[\x81-\x98][\x40-\xfc]){2,}(?![a-z])")


class Decoded(NamedTuple):
    """`guess` names the code page, if only the statistics of its letters spoke for it."""

    text: str | None
    guess: str = ""


def decode(data: bytes) -> str | None:
    """The text, with plain line ends, or None if the bytes are not text."""
    return decoded(data).text


def decoded(data: bytes, declared: str = "") -> Decoded:
    """`declared` is the charset that a server or the markup names."""
    text, encoding, is_guess = _read(data, declared)
    return Decoded(None) if text is None else Decoded(_cleaned(text), encoding if is_guess else "")


def encoding_of(data: bytes) -> str | None:
    """None if the bytes are not text."""
    text, encoding, _ = _read(data, "")
    return None if text is None or _is_binary(text[:_SAMPLE]) else encoding


def _read(data: bytes, declared: str) -> tuple[str | None, str, bool]:
    """The text, its encoding, and whether that is a guess."""
    for encoding, errors in _candidates(data, declared.lower()):
        with suppress(UnicodeError, LookupError):
            return data.decode(encoding, errors), encoding, False
    # Some code page would make text of any bytes.
    if _is_binary(data[:_SAMPLE].decode("latin-1")):
        return None, "", False
    from charset_normalizer import from_bytes

    best = from_bytes(_telling_lines(data)).best()
    guess = best.encoding if best else "cp1252"
    return data.decode(guess, "replace"), guess, True


def _cleaned(text: str) -> str | None:
    if _is_binary(text[:_SAMPLE]):
        return None
    return _CONTROLS.sub("", _COLOURS.sub("", text)).replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def _is_binary(sample: str) -> bool:
    return len(_CONTROLS.findall(sample)) > 1 + len(sample) / 100


def _candidates(data: bytes, declared: str) -> Iterator[tuple[str, str]]:
    for mark, encoding in BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            # Under these names, Python leaves the mark out of the text.
            yield "utf-8-sig" if mark == codecs.BOM_UTF8 else encoding.rpartition("-")[0], "replace"
    if unmarked := _utf16(data[:_SAMPLE]):
        yield unmarked, "replace"
    if b"\x1b$B" in data:
        yield "iso2022_jp", "strict"
    yield "utf-8", "strict"
    sample = _telling_lines(data)
    if _is_mostly_utf8(sample):
        yield "utf-8", "replace"
    if declared and not _SAYS_NOTHING.fullmatch(declared):
        yield _WIDER.get(declared, declared), "strict"
    if _looks_japanese(sample):
        yield "cp932", "strict"
    if _looks_western(sample):
        yield "cp1252", "strict"


def _utf16(sample: bytes) -> str:
    """Without its mark, it shows in the zero that each ASCII character has on one side."""
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    encoding = "utf-16-be" if even > odd else "utf-16-le"
    if abs(even - odd) > len(sample) / 8:
        return encoding
    # In other scripts, only the spaces and the line ends may be ASCII.
    text = sample.decode(encoding, "replace") if even + odd > 1 else ""
    letters = "".join(text[:-1].split())
    is_text = len(re.findall("[ \r\n]", text)) > 1 and letters.isprintable() and "\ufffd" not in letters
    return encoding if is_text else ""


def _telling_lines(data: bytes) -> bytes:
    """Those that are not ASCII, the first of which may come after megabytes that are."""
    first = re.search(rb"[\x80-\xff]", data)
    start = max(0, first.start() - 100) if first else 0
    lines = data[start : start + 16 * _SAMPLE].splitlines(keepends=True)
    sample = b"".join(line for line in lines if not line.isascii())
    return sample if len(sample) <= _SAMPLE else sample[:_SAMPLE].rpartition(b"\n")[0] or sample[:_SAMPLE]


def _is_mostly_utf8(sample: bytes) -> bool:
    """One stray or cut-off character must not turn all the others into another code page's."""
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(sample)
    broken = text.count("\ufffd")
    return len(re.findall("[^\x00-\x7f]", text)) > 4 * broken


def _looks_japanese(sample: bytes) -> bool:
    """A few names in a table are too little for statistics. Western quotation marks make no such words."""
    # A row of dashes or bullets would.
    sample = re.sub(rb"([\x95-\x97])\1+", b"", sample)
    rest = _JAPANESE_WORD.sub(b"", sample)
    return len(sample) - len(rest) > len(re.findall(rb"[\x80-\xff]", rest))


def _looks_western(sample: bytes) -> bool:
    """Accents come singly among ASCII letters; the code pages of other scripts give runs of high bytes."""
    runs = re.findall(rb"[\x80-\xff]+", sample.translate(None, "“”„’…«»–—•\xa0".encode("cp1252")))
    crowded = sum(len(run) for run in runs if len(run) > 2)
    # Shift JIS pairs these bytes with ASCII, and cp1252 has only rare signs there.
    crowded += len(re.findall(rb"[\x81-\x83\x88-\x8b]", sample))
    return crowded <= sum(map(len, runs)) / 4
