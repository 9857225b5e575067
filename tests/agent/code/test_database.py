import sqlite3
from contextlib import closing

import pytest

from deepthink.agent.code.databases import opening
from deepthink.agent.code.databases.looking import looked
from deepthink.engine.errors import ToolError
from tests.support.benches import fill, tree

NAME = "shop #1?.db"
SCHEMA = """
CREATE TABLE users (id INTEGER PRIMARY KEY, email TEXT UNIQUE);
CREATE TABLE "order items" (
    id INTEGER PRIMARY KEY, user INT NOT NULL REFERENCES users ON DELETE CASCADE, data
);
INSERT INTO users VALUES (1, 'a|b'), (2, NULL);
INSERT INTO "order items" VALUES (1, 1, x'0000');
"""


@pytest.fixture(autouse=True)
def untouched(folder):
    with closing(sqlite3.connect(folder / NAME)) as connection:
        connection.executescript(f"PRAGMA journal_mode = WAL; {SCHEMA}")
    fill(
        folder, {"schema.sql": SCHEMA, "notes.txt": "Hello", "drop.sql": "DELETE FROM users; -- all; of them"}
    )
    before = tree(folder)
    yield
    assert tree(folder) == before


@pytest.mark.parametrize("path", [NAME, "schema.sql"])
async def test_schema_diagram_plans_and_rows(call, path):
    told = await call.ok("database", path=path)
    assert "-- users: 2 rows" in told and "order items(user) is a foreign key with no index" in told
    told = await call.ok("database", path=path, operation="diagram")
    assert '"users" ||--o{ "order_items_2" : "user"' in told and "INT user FK" in told
    told = await call.ok("database", path=path, operation="plan", sql="SELECT * FROM users WHERE email = :e")
    assert told.startswith("SEARCH users")
    told = await call.ok(
        "database", path=path, operation="plan", sql='DELETE FROM "order items" WHERE user IN (?, ?)'
    )
    assert "reads every row" in told
    sql = 'SELECT email, data FROM users LEFT JOIN "order items" ON user = users.id'
    told = await call.ok("database", path=path, operation="query", sql=sql, limit=1)
    assert "| a\\|b | [2 bytes] |" in told and "more rows" in told


@pytest.mark.parametrize("operation", ["query", "rehearse"])
@pytest.mark.parametrize(
    "sql", ["ATTACH '{}/new.db' AS other", "VACUUM INTO '{}/new.db'", "PRAGMA query_only = 0"]
)
async def test_no_other_file_is_reached(call, folder, operation, sql):
    await call.refused("database", path=NAME, operation=operation, sql=sql.format(folder))


async def test_bad_input_is_explained(call):
    assert "read-only" in await call.refused(
        "database", path=NAME, operation="query", sql="DELETE FROM users"
    )
    assert "no such table" in await call.refused(
        "database", path=NAME, operation="plan", sql="SELECT * FROM x"
    )
    assert "not a SQLite database" in await call.refused("database", path="notes.txt")
    assert "does not exist" in await call.refused("database", path="none.db")


async def test_a_rehearsal_tells_what_would_be_lost(call):
    told = await call.ok("database", path=NAME, operation="rehearse", sql="drop.sql")
    assert "users: 2 → 0" in told and "order items: 1 → 0" in told
    sql = "CREATE INDEX d ON 'order items' (data); EXPLAIN SELECT 1 FROM 'order items' WHERE data = ?"
    assert "INDEX d (data=?)" in await call.ok("database", path=NAME, operation="rehearse", sql=sql)
    sql = "PRAGMA foreign_keys = OFF; BEGIN; DELETE FROM users; CREATE INDEX i ON users (email)"
    told = await call.ok("database", path=NAME, operation="rehearse", sql=sql)
    assert (
        "order items to users: 1 more" in told
        and "added: CREATE INDEX i" in told
        and "transaction open" in told
    )
    told = await call.refused(
        "database", path=NAME, operation="rehearse", sql="SELECT ';'; INSERT INTO users VALUES (1, 2)"
    )
    assert "Statement 2 failed" in told and "UNIQUE" in told


async def test_what_another_program_has_just_written_is_seen(call, folder):
    with closing(sqlite3.connect(folder / "live.db")) as connection:
        connection.executescript(f"PRAGMA journal_mode = WAL; {SCHEMA}")
        assert "users: 2 rows" in await call.ok("database", path="live.db")
    (folder / "live.db").unlink()


def test_an_endless_query_is_ended(call, monkeypatch):
    monkeypatch.setattr(opening, "SECONDS", 0)
    with pytest.raises(ToolError, match="ended after"):
        looked(
            call.workspace,
            NAME,
            "query",
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) FROM n",
            5,
        )


async def test_no_table_or_trigger_is_lost_by_how_it_is_spelled(call, folder):
    (script := folder / "more.sql").write_text(
        f"{SCHEMA} CREATE TABLE virtual_machines (id); INSERT INTO virtual_machines VALUES (1);"
        "create  virtual table notes USING fts5(body);"
        "CREATE TRIGGER tidy AFTER DELETE ON Users BEGIN SELECT 1; END;"
    )
    told = await call.ok("database", path="more.sql")
    rehearsed = await call.ok(
        "database", path="more.sql", operation="rehearse", sql="DELETE FROM virtual_machines"
    )
    script.unlink()
    assert "virtual_machines: 1 → 0" in rehearsed
    assert "CREATE TRIGGER tidy" in told and "-- notes:" not in told
