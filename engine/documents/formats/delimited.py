"""CSV and its kin, as a pipe table. Values stay as they were typed."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from deepthink.engine.documents.document import Document
from deepthink.engine.documents.formats.plain import is_markdown
from deepthink.engine.documents.limits import Unreadable
from deepthink.engine.documents.source import Source
from deepthink.engine.documents.tables import titled_table

# In order of preference, since a comma may be a decimal point and a semicolon rarely is anything else.
_DELIMITERS = "\t;,|"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\n')
# As it is copied from a chat.
_FENCED = re.compile(r"\s*+```\w*\n(.*\n)```\s*", re.DOTALL)
_DECIMAL_COMMA = re.compile(r"[-+]?\d[\d.]*(,\d+)?( ?[%€])?")
_SAMPLE_ROWS = 200


def recognises(source: Source) -> bool:
    text = source.text
    if not text.strip():
        return False
    if _EXCEL_HINT.match(text) or source.claims(".csv", ".tsv", "text/csv", "text/tab-separated-values"):
        return True
    delimiter = _delimiter_of(text)
    # In prose a space follows the comma, and in code the semicolon ends the line and the tab starts it.
    prose = len(re.findall(f"[{delimiter}][ \n]|\n\t", text)) > text.count(delimiter) / 2
    regular = _regularity(text, delimiter) >= 0.9 and text.strip().count("\n") >= 2
    return regular and not prose and not is_markdown(source) and text.lstrip()[0] not in "[{<"


def read(source: Source) -> Document:
    rows, notices = rows_in(source.text)
    if not rows:
        raise Unreadable("has no values in it; choose another file.")
    return Document(source.stem, "\n\n".join(titled_table(rows)), "csv", notices=notices)


def rows_in(text: str) -> tuple[list[list[str]], tuple[str, ...]]:
    """The rows that are not empty, and any doubt about how they were cut."""
    fenced = _FENCED.fullmatch(text)
    hint = _EXCEL_HINT.match(text := fenced[1] if fenced else text)
    text = text[hint.end() :] if hint else text
    return _checked_rows(text, hint[1] if hint else _delimiter_of(text))


def _checked_rows(text: str, delimiter: str) -> tuple[list[list[str]], tuple[str, ...]]:
    """A stray quotation mark makes one cell of all the rows up to the next."""
    try:
        return list(_rows(text, delimiter, strict=True)), ()
    except csv.Error as error:
        # Most programs that part cells by tabs do not quote them, so there the mark is part of the value.
        if delimiter == "\t":
            return list(_rows(text, delimiter, quoting=csv.QUOTE_NONE)), ()
        if "end of data" in str(error):
            raise Unreadable(
                "has a quotation mark that is never closed; close it, or export the file again."
            ) from None
    notice = "A quotation mark is out of place, so cells may have run together; export the file again."
    return list(_rows(text, delimiter)), (notice,)


def _rows(text: str, delimiter: str, **dialect: Any) -> Iterator[list[str]]:
    csv.field_size_limit(2**31 - 1)
    # StringIO would copy the text at four bytes a character.
    lines = (line[0] for line in re.finditer(r".+\n?|\n", text))
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, **dialect)
    return (row for row in rows if any(map(str.strip, row)))


def _delimiter_of(text: str) -> str:
    header, *values = text[:200_000].strip().split("\n")[:_SAMPLE_ROWS]
    # Where the comma is the decimal point, a single column is saved with no delimiter and no quotes.
    if "," not in header and values and all(map(_DECIMAL_COMMA.fullmatch, filter(None, values))):
        return max("\t;|", key=header.count)
    return max(_DELIMITERS, key=lambda delimiter: _regularity(text, delimiter))


def _regularity(text: str, delimiter: str) -> float:
    """The share of rows that the delimiter cuts into the same number of cells."""
    widths = [len(row) for row in itertools.islice(_rows(text[:200_000], delimiter), _SAMPLE_ROWS)]
    counts = Counter(width for width in widths if width > 1)
    return max(counts.values()) / len(widths) if counts else 0
