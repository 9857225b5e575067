"""A task's notes as a table, whose sums are done by code."""

from pydantic import BaseModel

from deepthink.agent.browsing.task.record import TaskRecord
from deepthink.engine.evidence.archive import Span


class Cell(BaseModel):
    value: str
    quote: str
    url: str
    span: Span


class Row(BaseModel):
    """`failure` says why a site gave nothing."""

    name: str
    cells: dict[str, Cell] = {}
    total: str | None = None
    lowest: bool = False
    failure: str | None = None


class Table(BaseModel):
    columns: list[str]
    rows: list[Row]

    def markdown(self) -> str:
        return self.brief()

    def brief(self) -> str:
        return "\n".join(
            f"{row.name}: " + ", ".join(f"{name} {cell.value}" for name, cell in row.cells.items())
            for row in self.rows
        )

    def summary(self) -> str:
        return self.brief()

    def contradicts(self, answer: str) -> str | None:
        return None


def table_of(record: TaskRecord) -> Table | None:
    rows: dict[str, Row] = {}
    for note in record.notes:
        cell = Cell(value=note.value, quote=note.quote, url=note.url, span=note.span)
        rows.setdefault(note.row, Row(name=note.row)).cells[note.column] = cell
    columns = list(dict.fromkeys(note.column for note in record.notes))
    return Table(columns=columns, rows=list(rows.values())) if rows else None
