"""A database's tables and keys, in words and as a diagram."""

import re
import sqlite3
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from deepthink.agent.code.databases.opening import quoted
from deepthink.agent.code.wording import section, some
from deepthink.engine.text import counted

_MOST_COUNTED = 1_000_000
_VIRTUAL = re.compile(r"CREATE\s+VIRTUAL\s", re.IGNORECASE)
_OWN = "name NOT LIKE 'sqlite^_%' ESCAPE '^' AND sql IS NOT NULL"


class Column(NamedTuple):
    name: str
    type: str
    is_required: bool
    key: int


class Reference(NamedTuple):
    columns: tuple[str, ...]
    parent: str


def definitions(connection: sqlite3.Connection) -> dict[tuple[str, str], tuple[str, str]]:
    """For each kind and name, its table and its SQL."""
    rows = connection.execute(f"SELECT type, name, tbl_name, sql FROM sqlite_master WHERE {_OWN}")
    return {(kind, name): (table, sql) for kind, name, table, sql in rows}


def tables(connection: sqlite3.Connection) -> list[str]:
    """Less the virtual ones, which may need an extension."""
    found = definitions(connection).items()
    return [name for (kind, name), (_, sql) in found if kind == "table" and not _VIRTUAL.match(sql)]


def rows_in(connection: sqlite3.Connection, table: str, most: int = -1) -> int:
    query = f"SELECT count(*) FROM (SELECT 1 FROM {quoted(table)} LIMIT {most})"
    return int(connection.execute(query).fetchone()[0])


def schema(connection: sqlite3.Connection, limit: int) -> list[str]:
    found, own, lines = definitions(connection), tables(connection), []
    for name in (name for kind, name in found if kind in ("table", "view")):
        if name in own:
            count = rows_in(connection, name, _MOST_COUNTED)
            lines.append(f"-- {name}: {'at least ' * (count == _MOST_COUNTED)}{counted(count, 'row')}")
        # A trigger's table is recorded as its statement spelled it.
        statements = [sql for table, sql in found.values() if table.lower() == name.lower()]
        lines += [line for sql in statements for line in f"{sql};".splitlines()]
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    return [
        f"user_version {version}; {counted(len(own), 'table')}: {some(own, 40) or 'none'}.",
        *section("Worth knowing", [each for name in own for each in _remarks(connection, name, own)], limit),
        *lines,
    ]


def diagram(connection: sqlite3.Connection) -> list[str]:
    """In Mermaid, whose names can hold little but letters."""
    own, lines, links = tables(connection), [], []
    ids = {name.lower(): _word(name) + f"_{n}" * (_word(name) != name) for n, name in enumerate(own, 1)}
    for table in own:
        columns, references = _columns(connection, table), _references(connection, table)
        lines.append(f'  "{ids[table.lower()]}" {{')
        for each in columns:
            keys = ["PK"] * bool(each.key) + ["FK"] * any(each.name in one.columns for one in references)
            type = _word(each.type.partition("(")[0] or "ANY")
            lines.append(f"    {type} {_word(each.name)} {', '.join(keys)}".rstrip())
        lines.append("  }")
        for one in references:
            is_required = all(each.is_required for each in columns if each.name in one.columns)
            is_single = any(
                is_unique and {*key} == {*one.columns} for key, is_unique in _keys(connection, table)
            )
            ends = f"{'||' if is_required else '|o'}--{'o|' if is_single else 'o{'}"
            parent, label = ids.get(one.parent.lower(), _word(one.parent)), ", ".join(map(_word, one.columns))
            links.append(f'  "{parent}" {ends} "{ids[table.lower()]}" : "{label}"')
    return ["```mermaid", "erDiagram", *lines, *links, "```"] if own else ["It has no tables."]


def _remarks(connection: sqlite3.Connection, table: str, every: list[str]) -> Iterator[str]:
    for one in _references(connection, table):
        name = f"{table}({', '.join(one.columns)})"
        if one.parent.lower() not in map(str.lower, every):
            yield f"{name} refers to {one.parent}, which does not exist."
        elif not any({*key[: len(one.columns)]} == {*one.columns} for key, _ in _keys(connection, table)):
            yield f"{name} is a foreign key with no index."


def _columns(connection: sqlite3.Connection, table: str) -> list[Column]:
    rows = connection.execute(f"PRAGMA table_xinfo({quoted(table)})")
    return [Column(name, type, bool(required or key), key) for _, name, type, required, _, key, _ in rows]


def _references(connection: sqlite3.Connection, table: str) -> list[Reference]:
    rows = connection.execute(f"PRAGMA foreign_key_list({quoted(table)})").fetchall()
    groups = groupby(rows, lambda row: (row[0], row[2]))
    return [Reference(tuple(row[3] for row in group), parent) for (_, parent), group in groups]


def _keys(connection: sqlite3.Connection, table: str) -> Iterator[tuple[list[str], bool]]:
    """The columns of the primary key and of each index, and whether they are unique."""
    yield (
        [each.name for each in sorted(_columns(connection, table), key=lambda each: each.key) if each.key],
        True,
    )
    for _, name, is_unique, _, is_partial in connection.execute(
        f"PRAGMA index_list({quoted(table)})"
    ).fetchall():
        yield (
            [row[2] for row in connection.execute(f"PRAGMA index_info({quoted(name)})")],
            is_unique and not is_partial,
        )


def _word(name: str) -> str:
    return re.sub(r"^(?=\d|$|[PFU]K$)|\W", "_", name, flags=re.IGNORECASE)
