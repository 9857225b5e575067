import hashlib
import json
import sqlite3
from contextlib import asynccontextmanager, closing

import pytest

from deepthink.engine.errors import StorageError
from deepthink.engine.store.database import Database
from deepthink.engine.store.migrations import MIGRATIONS

FIRST = {"notes": ["CREATE TABLE notes (text TEXT)"]}
SECOND = {**FIRST, "stars": ["ALTER TABLE notes ADD COLUMN stars INTEGER DEFAULT 0"]}


@asynccontextmanager
async def opened(path, migrations):
    database = Database(path, migrations)
    try:
        yield database
    finally:
        await database.close()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data.db"


async def fill(path, migrations=FIRST):
    async with opened(path, migrations) as database:
        await database.write("INSERT INTO notes (text) VALUES (?)", "kept")


async def test_a_migration_keeps_the_data_and_a_backup(path):
    await fill(path)
    async with opened(path, SECOND) as database:
        assert [tuple(row) for row in await database.read("SELECT * FROM notes")] == [("kept", 0)]
    with closing(sqlite3.connect(path.with_name("data.format-1.backup"))) as backup:
        assert backup.execute("SELECT * FROM notes").fetchall() == [("kept",)]


async def test_a_migration_that_fails_changes_nothing(path):
    await fill(path)
    async with opened(path, {**FIRST, "broken": ["DELETE FROM notes", "NOT SQL"]}) as database:
        with pytest.raises(StorageError):
            await database.read("SELECT 1")
    async with opened(path, FIRST) as database:
        assert len(await database.read("SELECT * FROM notes")) == 1


async def test_a_newer_format_is_not_touched(path):
    await fill(path, SECOND)
    before = path.read_bytes()
    async with opened(path, FIRST) as database:
        with pytest.raises(StorageError, match="newer Deepthink"):
            await database.write("DELETE FROM notes")
    assert path.read_bytes() == before


async def test_a_file_that_a_newer_version_migrates_meanwhile_is_not_written_to(path):
    async with opened(path, FIRST) as database:
        await database.read("SELECT 1")
        await fill(path, SECOND)
        with pytest.raises(StorageError, match="newer Deepthink"):
            await database.write("DELETE FROM notes")


def test_the_released_migrations_are_as_they_were():
    """If this fails, undo the edit and append a step. A new step needs no change here."""
    released = json.dumps(list(MIGRATIONS.items())[:11])
    assert hashlib.sha256(released.encode()).hexdigest()[:16] == "a0522e8dd7e72de9"


async def test_a_damaged_file_is_named(path):
    path.write_text("not a database at all, but long enough to be looked at" * 30)
    async with opened(path, FIRST) as database:
        with pytest.raises(StorageError, match="damaged"):
            await database.read("SELECT 1")


async def test_a_full_disk_loses_nothing_already_stored(path):
    await fill(path)
    async with opened(path, FIRST) as database:
        await database.read("PRAGMA max_page_count = 3")
        with pytest.raises(StorageError, match="is full"):
            await database.write("INSERT INTO notes VALUES (?)", "x" * 100_000)
        assert [row["text"] for row in await database.read("SELECT text FROM notes")] == ["kept"]
