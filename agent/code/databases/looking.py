"""The database tool's operations, as a job for a worker."""

import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator

from deepthink.agent.code.databases import schema
from deepthink.agent.code.databases.opening import connected, told
from deepthink.agent.code.sources import existing, text_in
from deepthink.agent.code.wording import section
from deepthink.agent.workspace.workspace import Workspace
from deepthink.engine.documents.markdown import pipe_table
from deepthink.engine.errors import ToolError
from deepthink.engine.text import counted, one_line, shorten, storable

_LONGEST_CELL = 200
_EXPLAIN = re.compile(r"^\s*explain\s+(query\s+plan\s+)?", re.IGNORECASE)


def looked(workspace: Workspace, path: str, operation: str, sql: str, limit: int) -> list[str]:
    if re.fullmatch(r"[^\n;]+\.sql", sql):
        sql = text_in(existing(workspace, sql), 50_000_000) or ""
    sql = storable(sql).replace("\0", "")
    if operation not in ("schema", "diagram") and not sql.strip():
        raise ToolError(f"Give the SQL to {operation} in `sql`.")
    with connected(workspace, path, copy=operation == "rehearse") as connection:
        if operation == "schema":
            return schema.schema(connection, limit)
        if operation == "diagram":
            return schema.diagram(connection)
        return {"plan": _plan, "query": _query, "rehearse": _rehearsal}[operation](connection, sql, limit)


def _plan(connection: sqlite3.Connection, sql: str, _: int) -> list[str]:
    explain = "EXPLAIN QUERY PLAN " + _EXPLAIN.sub("", sql)
    try:
        rows = connection.execute(explain, defaultdict(lambda: None)).fetchall()
    except sqlite3.ProgrammingError:
        rows = _with_nulls(connection, explain)
    depths, lines = {0: -1}, []
    for id, parent, _, detail in rows:
        depths[id] = depths.get(parent, -1) + 1
        lines.append(f"{'  ' * depths[id]}{detail}{_remark(detail)}")
    return lines or ["It reads no table, and so has no plan."]


def _with_nulls(connection: sqlite3.Connection, sql: str) -> list[tuple[int, int, int, str]]:
    """Only its error tells how many `?` a statement has."""
    try:
        return connection.execute(sql).fetchall()
    except sqlite3.ProgrammingError as error:
        if not (count := re.search(r"uses (\d+)", str(error))):
            raise
        return connection.execute(sql, [None] * int(count[1])).fetchall()


def _remark(step: str) -> str:
    if "AUTOMATIC" in step:
        return "  <- builds an index for this query alone"
    if "TEMP B-TREE" in step:
        return "  <- sorts, since no index has this order"
    return "  <- reads every row" if re.match(r"SCAN (?!CONSTANT|\(|.* (USING|VIRTUAL) )", step) else ""


def _query(connection: sqlite3.Connection, sql: str, limit: int) -> list[str]:
    cursor = connection.execute(sql)
    rows = [[*map(_cell, row)] for row in cursor.fetchmany(limit + 1)]
    if not rows:
        return ["No rows."]
    table = pipe_table([[each[0] for each in cursor.description], *rows[:limit]])
    return [
        *table.splitlines(),
        *["[There are more rows; raise `limit`, or count them.]"] * (len(rows) > limit),
    ]


def _cell(value: object) -> str:
    if isinstance(value, bytes):
        return f"[{counted(len(value), 'byte')}]"
    return "NULL" if value is None else shorten(str(value), _LONGEST_CELL)


def _rehearsal(connection: sqlite3.Connection, sql: str, limit: int) -> list[str]:
    """Foreign keys are on, as most applications have them, so that what would cascade does."""
    before, counts, orphans = schema.definitions(connection), _counts(connection), _orphans(connection)
    connection.execute("PRAGMA foreign_keys = ON")
    shown: list[str] = []
    for number, statement in enumerate(_statements(sql), 1):
        try:
            is_plan = _EXPLAIN.match(statement)
            rows = (_plan if is_plan else _query)(connection, statement, limit)
        except sqlite3.Error as error:
            where = f"Statement {number} failed ({shorten(one_line(statement), 100)})"
            raise ToolError(f"{where}. {told(error)} The file is unchanged.") from None
        shown += rows if is_plan or len(rows) > 1 else []
    after, now = schema.definitions(connection), _counts(connection)
    changes = [f"dropped {kind} {name}" for kind, name in before if (kind, name) not in after]
    for key, (_, definition) in after.items():
        if before.get(key) != after[key]:
            changes.append(f"{'changed' if key in before else 'added'}: {one_line(definition)}")
    sizes = [
        f"{name}: {counts[name]:,} → {now[name]:,}" for name in counts | now if counts[name] != now[name]
    ]
    broken = [f"{name}: {count:,} more" for name, count in (_orphans(connection) - orphans).items()]
    return [
        "It ran on a copy in memory, with foreign keys on at first. The file is unchanged.",
        *["It leaves a transaction open, so none of it would be kept."] * connection.in_transaction,
        *(section("Schema", changes, limit) or ["The schema is the same."]),
        *(section("Rows", sizes, limit) or ["Every table has as many rows as before."]),
        *(section("Rows whose foreign key leads nowhere", broken, limit) or ["No foreign key was broken."]),
        *shown,
    ]


def _statements(script: str) -> Iterator[str]:
    statement = ""
    for piece in script.split(";"):
        statement += f"{piece};"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement.removesuffix(";")


def _counts(connection: sqlite3.Connection) -> Counter[str]:
    return Counter({name: schema.rows_in(connection, name) for name in schema.tables(connection)})


def _orphans(connection: sqlite3.Connection) -> Counter[str]:
    return Counter(
        f"{table} to {parent}" for table, _, parent, _ in connection.execute("PRAGMA foreign_key_check")
    )
