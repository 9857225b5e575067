"""A user's list of records: read from CSV and its kin, JSON Lines or a JSON list, and written as CSV."""

import csv
import io
import json
import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from deepthink.engine.documents.encoding import decode
from deepthink.engine.documents.formats.delimited import rows_in
from deepthink.engine.documents.limits import Unreadable
from deepthink.engine.errors import InputError
from deepthink.engine.text import storable

_LARGEST = 50_000_000
_FORMULA = re.compile(r"(?![-+]?\d[\d.,]*\Z)\s*[=+@-]")
_IS_JSON = {".json": True, ".jsonl": True, ".ndjson": True, ".csv": False, ".tsv": False}


def records_in(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each record's place, for an error to begin with, and its fields under names in lower case."""
    text = _text_of(path)
    is_json = _IS_JSON.get(path.suffix.lower(), text.lstrip()[0] in "{[")
    for place, record in _of_json(text, path) if is_json else _of_table(text, path):
        if not isinstance(record, dict):
            raise InputError(f"{place} is not an object with named fields; correct it.")
        yield place, {name.strip().lower(): value for name, value in record.items()}


def storable_json(text: str, place: str) -> Any:
    """Only what can be stored and read back the same: NaN is None, as an empty cell, and infinity is text."""
    try:
        value = json.loads(text, parse_float=_number, parse_constant=_number)
        return json.loads(storable(json.dumps(value, ensure_ascii=False)))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{place} is not valid JSON ({getattr(error, 'msg', error)}); correct it.") from None


def as_csv(rows: Iterable[Iterable[object]]) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    written = io.StringIO()
    csv.writer(written).writerows(map(_cell, row) for row in rows)
    return written.getvalue()


def _cell(value: object) -> str:
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) else value
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def _text_of(path: Path) -> str:
    try:
        if not path.is_file():
            raise InputError(f"There is no file {path}; check the path.")
        if path.stat().st_size > _LARGEST:
            raise InputError(f"{path} is over {_LARGEST // 10**6} MB; give a part of it.")
        text = decode(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}); check its permissions.") from None
    if not (text and text.strip()):
        raise InputError(f"{path} holds no text; give a CSV or JSONL file.")
    return text


def _of_json(text: str, path: Path) -> Iterator[tuple[str, object]]:
    if text.lstrip().startswith("["):
        for number, record in enumerate(storable_json(text, str(path)), 1):
            yield f"Item {number} of {path}", record
        return
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            place = f"Line {number} of {path}"
            yield place, storable_json(line, place)


def _number(text: str) -> float | str | None:
    if math.isfinite(number := float(text)):
        return number
    return None if math.isnan(number) else text


def _of_table(text: str, path: Path) -> Iterator[tuple[str, object]]:
    try:
        rows, doubts = rows_in(text)
    except Unreadable as error:
        raise InputError(f"{path} {error}") from None
    if doubts:
        raise InputError(f"{path} has a quotation mark out of place; export it again.")
    for number, row in enumerate(rows[1:], 2):
        place = f"Row {number} of {path}"
        if any(map(str.strip, row[len(rows[0]) :])):
            raise InputError(f"{place} has more cells than the header; put text with commas in quotes.")
        yield place, dict(zip(rows[0], row, strict=False))
