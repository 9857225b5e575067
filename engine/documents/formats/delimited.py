"""CSV and its kin, as a pipe table. Values stay as they were typed."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator

from deepthink.engine.documents.document import Document
from deepthink.engine.documents.formats.plain import is_markdown
from deepthink.engine.documents.markdown import one_line, pipe_table
from deepthink.engine.documents.source import Source

# In order of preference, since a comma may be a decimal point and a semicolon rarely is anything else.
_DELIMITERS = "\t;,|"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\n')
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
    hint = _EXCEL_HINT.match(source.text)
    text = source.text[hint.end() :] if hint else source.text
    rows = list(_rows(text, hint[1] if hint else _delimiter_of(text)))
    if not rows:
        raise source.error("has no values in it; choose another file.")
    if _has_open_quote(text, rows[-1][-1]):
        raise source.error("has a quotation mark that is never closed; close it, or export the file again.")
    captions, table = _split_captions(rows)
    return Document(source.stem, "\n\n".join([*captions, pipe_table(_without_empty_columns(table))]), "csv")


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    csv.field_size_limit(2**31 - 1)
    rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    return (row for row in rows if any(map(str.strip, row)))


def _has_open_quote(text: str, last_cell: str) -> bool:
    """Such a quote makes one cell of all the rows after it."""
    return "\n" in last_cell.strip() and text.endswith('"' + last_cell.replace('"', '""'))


def _delimiter_of(text: str) -> str:
    return max(_DELIMITERS, key=lambda delimiter: _regularity(text, delimiter))


def _regularity(text: str, delimiter: str) -> float:
    """The share of rows that the delimiter cuts into the same number of cells."""
    widths = [len(row) for row in itertools.islice(_rows(text[:200_000], delimiter), _SAMPLE_ROWS)]
    counts = Counter(width for width in widths if width > 1)
    return max(counts.values()) / len(widths) if counts else 0


def _split_captions(rows: list[list[str]]) -> tuple[list[str], list[list[str]]]:
    """Leading rows of one cell are a title or notes, and the header comes after them."""
    start = next((at for at, row in enumerate(rows) if any(map(str.strip, row[1:]))), 0)
    return [one_line(row[0]) for row in rows[:start]], rows[start:]


def _without_empty_columns(rows: list[list[str]]) -> list[list[str]]:
    used = {column for row in rows for column, cell in enumerate(row) if cell.strip()}
    return [[cell for column, cell in enumerate(row) if column in used] for row in rows]
