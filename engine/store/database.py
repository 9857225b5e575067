"""The one SQLite database, used from a thread of its own so that the window never waits for it."""

import asyncio
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock

from deepthink.engine.errors import StorageError
from deepthink.engine.files import disk_full, writing_to
from deepthink.engine.store.migrations import MIGRATIONS
from deepthink.engine.store.words import searchable

T = TypeVar("T")

_BUSY_SECONDS = 30


class Database:
    def __init__(self, path: Path, migrations: Mapping[str, Sequence[str]] = MIGRATIONS) -> None:
        self.path = path
        self._migrations = migrations
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="database")
        self._connection: sqlite3.Connection | None = None

    async def transaction(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Do `work` as one write. Once asked for it is done, even if the caller is cancelled."""

        def transact() -> T:
            with self._connected() as connection, connection:
                connection.execute("BEGIN IMMEDIATE")
                # A newer Deepthink may have migrated the file since it was opened here.
                self._known_format(connection)
                return work(connection)

        return await asyncio.shield(asyncio.wrap_future(self._thread.submit(transact)))

    async def write(self, statement: str, *values: Any) -> None:
        await self.transaction(lambda connection: connection.execute(statement, values).fetchall())

    async def read(self, query: str, *values: Any) -> list[sqlite3.Row]:
        return await self.use(lambda connection: connection.execute(query, values).fetchall())

    async def use(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Do `work` outside any transaction: several reads in one turn, a checkpoint, a backup."""

        def do() -> T:
            with self._connected() as connection:
                return work(connection)

        return await asyncio.wrap_future(self._thread.submit(do))

    async def wipe(self, *, rewrites_up_to: float = 0) -> None:
        """Remove what deleted rows leave in the log and in copies of older formats.

        A file of up to so many bytes is also rewritten.
        """

        def wipe(connection: sqlite3.Connection) -> None:
            for copy in self.path.parent.glob(f"{self.path.stem}.format-*.backup*"):
                copy.unlink(missing_ok=True)
            try:
                if self.path.stat().st_size < rewrites_up_to:
                    connection.execute("VACUUM")
            finally:
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()

        await self.use(wipe)

    async def close(self) -> None:
        await asyncio.wrap_future(self._thread.submit(self._disconnect))
        self._thread.shutdown()

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        try:
            self._connection = self._connection or self._connect()
            yield self._connection
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except sqlite3.DatabaseError as error:
            raise self._explained(error) from error

    def _connect(self) -> sqlite3.Connection:
        with writing_to(self.path):
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Two first starts would otherwise race to switch the journal mode and to migrate.
            with FileLock(self.path.with_suffix(".lock")):
                connection = sqlite3.connect(self.path, timeout=_BUSY_SECONDS, isolation_level=None)
                try:
                    self._prepare(connection)
                except BaseException:
                    connection.close()
                    raise
        return connection

    def _prepare(self, connection: sqlite3.Connection) -> None:
        connection.row_factory = sqlite3.Row
        connection.create_function("searchable", 1, searchable, deterministic=True)
        version = self._known_format(connection)
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = NORMAL")
        # What the user deletes must not stay readable in the file.
        connection.execute("PRAGMA secure_delete = ON")
        for number, statements in list(enumerate(self._migrations.values()))[version:]:
            if version:
                _back_up(connection, self.path.with_suffix(f".format-{number}.backup"))
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                for statement in statements:
                    connection.execute(statement)
                connection.execute(f"PRAGMA user_version = {number + 1}")
        connection.execute("PRAGMA foreign_keys = ON")

    def _known_format(self, connection: sqlite3.Connection) -> int:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > len(self._migrations):
            raise StorageError(f"{self.path} was written by a newer Deepthink; update Deepthink to open it.")
        return version

    def _explained(self, error: sqlite3.DatabaseError) -> StorageError:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_FULL:
            return disk_full(self.path)
        if code == sqlite3.SQLITE_BUSY:
            return StorageError(f"Another program keeps {self.path} locked; close it and try again.")
        if code in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
            return StorageError(
                f"{self.path} is damaged; move it aside to start a new one, and your journal will stay."
            )
        return StorageError(
            f"Cannot use {self.path} ({error}); check that its disk has free space and can be written to."
        )


def _back_up(connection: sqlite3.Connection, path: Path) -> None:
    """Half a backup must never pass for one, nor keep a full disk full."""
    draft = path.with_name(f"{path.name}.part")
    draft.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(draft)) as backup:
            connection.backup(backup)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
