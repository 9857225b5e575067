"""From what a model gives to the bytes of a file. It is a job for a worker."""

import csv
import io
import json
import re
from contextlib import suppress
from itertools import product
from pathlib import PurePath
from typing import Any

from deepthink.agent.code.sources import existing, text_in
from deepthink.agent.code.wording import some
from deepthink.agent.skills.reports.report import Cell, Section, is_among, part_of
from deepthink.agent.workspace.workspace import Workspace
from deepthink.engine.documents.formats.delimited import rows_in
from deepthink.engine.documents.limits import Unreadable
from deepthink.engine.errors import ToolError
from deepthink.engine.text import counted, one_line

_LARGEST_SOURCE = 50_000_000
_EXCEL_HINT = re.compile(r'\A"?sep=."?\n')
_THOUSANDS_OR_DECIMAL = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")
_DECIMAL_COMMA = re.compile(r"[-+]?\d[\d.]*,\d\d?")


def written(
    workspace: Workspace, path: str, title: str, sections: list[Section], numbers: tuple[str, ...]
) -> tuple[bytes, str]:
    """And what is in it, in words."""
    from deepthink.agent.skills.reports import formats, workbook

    writers = {
        ".csv": formats.csv_file,
        ".md": formats.markdown_file,
        ".json": formats.json_file,
        ".html": formats.html_file,
        ".xlsx": workbook.workbook,
    }
    if (write := writers.get(PurePath(path).suffix.lower())) is None:
        raise ToolError(f"The ending of `path` chooses the format; use {', '.join(writers)}.")
    parts = [part_of(each, _rows_of(workspace, each, numbers), numbers) for each in sections]
    if not any(each.header or each.text.strip() for each in parts):
        raise ToolError("There is nothing to write; give `rows`, `source` or `sections`.")
    columns = [name for each in parts for name in each.header]
    if unknown := [name for name in numbers if not is_among(name, columns)]:
        raise ToolError(f"No column is called “{one_line(unknown[0])}”; they are {some(columns, 20)}.")
    tables = [f"{counted(len(each.rows), 'row')} of {some(each.header)}" for each in parts if each.header]
    return write(one_line(title), parts), one_line("; ".join(tables)) or "text"


def _rows_of(workspace: Workspace, section: Section, numbers: tuple[str, ...]) -> list[list[Cell]]:
    if not section.source:
        return section.rows
    if section.rows:
        raise ToolError("Give a table's `rows` or its `source`, not both.")
    place, name = existing(workspace, section.source), f"“{one_line(section.source)}”"
    if not (text := (text_in(place, _LARGEST_SOURCE) or "").replace("\r\n", "\n").strip("\n")):
        raise ToolError(f"{name} holds no text, or is over 50 MB; give a CSV, JSON or JSON Lines file.")
    if place.suffix.lower() in (".json", ".jsonl", ".ndjson"):
        return _of_json(text, name)
    text = text if "\n" in text else text.replace("\r", "\n")
    try:
        rows, doubts = rows_in(text)
    except Unreadable as error:
        raise ToolError(f"{name} {error}") from None
    if doubts:
        raise ToolError(f"{name}: {doubts[0]}")
    rows = _as_typed(_EXCEL_HINT.sub("", text), rows) if rows else rows
    if numbers and rows:
        _check_points(name, text, rows, numbers)
    return [[*row] for row in rows]


def _as_typed(text: str, rows: list[list[str]]) -> list[list[str]]:
    """`rows_in` drops leading spaces and empty rows. The way of cutting that agrees with it has them still.

    Spaces belong to the delimiter if the header has them too, as in `a, b`.
    """
    trimmed = _trimmed(rows)
    for skips, quote, delimiter in product((False, True), ('"', None), ",;\t|"):
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, quotechar=quote, skipinitialspace=skips)
        with suppress(csv.Error):
            if next((row for row in reader if any(map(str.strip, row))), None) != rows[0]:
                continue
            # An empty line is a row only where there is one column.
            typed = [rows[0], *(row for row in reader if row or len(rows[0]) == 1)]
            if _trimmed(typed) == trimmed:
                return typed
    return rows


def _trimmed(rows: list[list[str]]) -> list[list[str]]:
    return [[cell.lstrip(" ") for cell in row] for row in rows if any(map(str.strip, row))]


def _check_points(name: str, text: str, rows: list[list[str]], numbers: tuple[str, ...]) -> None:
    """With semicolons or decimal commas, a point may mark thousands, unless its column shows otherwise."""
    cells = (cell.strip() for row in rows for cell in row)
    if ";" not in text.partition("\n")[0] and not any(map(_DECIMAL_COMMA.fullmatch, cells)):
        return
    for at, column in enumerate(rows[0]):
        pointed = [row[at].strip() for row in rows[1:] if at < len(row) and "." in row[at]]
        if pointed and is_among(column, numbers) and all(map(_THOUSANDS_OR_DECIMAL.fullmatch, pointed)):
            value = pointed[0]
            raise ToolError(
                f"In {name}, the point of “{value}” in “{one_line(column)}” may mark thousands or decimals. "
                f"In a copy, write {value.replace('.', '')} and the like if it is thousands, or {value}0 if "
                "it is decimals; or leave the column as text."
            )


def _of_json(text: str, name: str) -> list[list[Cell]]:
    try:
        is_list = text.lstrip().startswith("[")
        records = (
            json.loads(text) if is_list else [json.loads(each) for each in text.split("\n") if each.strip()]
        )
    except (ValueError, RecursionError):
        records = [None]
    if not all(isinstance(each, dict) for each in records):
        raise ToolError(f"{name} is not a JSON list of objects, nor one object a line; convert it first.")
    header = list(dict.fromkeys(key for each in records for key in each))
    return [header, *([_flat(each.get(key)) for key in header] for each in records)]


def _flat(value: Any) -> Cell:
    cell: Cell = json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value
    return cell
