"""Restoring a backup into a home that nothing has open. What it replaces is set aside, never deleted."""

import asyncio
import filecmp
import json
import os
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from datetime import datetime
from pathlib import Path, PureWindowsPath

from filelock import FileLock

from deepthink.agent.journal.backups import DATABASE, FOLDERS, FORMAT, MANIFEST, SETTINGS, folders_of
from deepthink.agent.wiring import WAITING_RESTORE
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import InputError, SettingError, StorageError
from deepthink.engine.files import write_atomically, writing_to
from deepthink.engine.home import Home
from deepthink.engine.settings_file import change_settings, load_settings, stated_journal_folder
from deepthink.engine.store.migrations import MIGRATIONS


class HomeInUse(InputError):
    """Another window or command has the database open."""


def restore(archive: Path, home: Home) -> Path:
    """Gives the folder with what was replaced. The journal stays where it is, and keeps its newer entries."""
    with writing_to(home.data):
        home.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Whatever opens the database waits for this lock.
        with FileLock(home.database.with_suffix(".lock")), tempfile.TemporaryDirectory(dir=home.data) as name:
            _check_unused(home.database)
            _unpack(archive, staged := Path(name))
            # A mistake in the settings, which may be the reason to restore, must not move the journal.
            folder = stated_journal_folder(home.settings)
            change_settings(staged / SETTINGS, {"journal.folder": folder})
            journal = home.journal_at(folder)
            aside = Path(tempfile.mkdtemp(prefix=f"replaced-{datetime.now():%Y-%m-%d}-", dir=home.data))
            _put_in_place(staged, aside, home, journal)
    return aside


async def restore_at_next_start(engine: Deepthink, archive: Path) -> None:
    """For a window, which has the home open. The backup is checked now."""

    def note() -> None:
        with writing_to(engine.home.data), tempfile.TemporaryDirectory(dir=engine.home.data) as staged:
            _unpack(archive, Path(staged))
        write_atomically(engine.home.data / WAITING_RESTORE, os.fsencode(archive.absolute()))

    await asyncio.to_thread(note)


async def restore_waiting(engine: Deepthink) -> Path | None:
    return await asyncio.to_thread(_waiting, engine.home)


async def cancel_restore(engine: Deepthink) -> None:
    await asyncio.to_thread((engine.home.data / WAITING_RESTORE).unlink, missing_ok=True)


def restore_if_waiting(home: Home) -> None:
    """It waits on while the home is in use. One that fails is not tried again."""
    if archive := _waiting(home):
        with suppress(HomeInUse):
            _check_unused(home.database)
            (home.data / WAITING_RESTORE).unlink(missing_ok=True)
            restore(archive, home)


def _waiting(home: Home) -> Path | None:
    with suppress(OSError):
        return Path(os.fsdecode((home.data / WAITING_RESTORE).read_bytes()))
    return None


def _check_unused(database: Path) -> None:
    """Every open connection to a database with a write-ahead log holds a lock, even an idle one."""
    if not database.exists():
        return
    try:
        with closing(sqlite3.connect(database, timeout=0, isolation_level=None)) as connection:
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")
            connection.execute("BEGIN EXCLUSIVE")
    except sqlite3.DatabaseError as error:
        # A damaged one is the very reason to restore.
        if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            raise HomeInUse(
                "Deepthink is open elsewhere; close its window and commands, then restore."
            ) from None


def _unpack(archive: Path, staged: Path) -> None:
    damaged = InputError(f"{archive} is not a whole backup of Deepthink's; choose one that it wrote.")
    try:
        packed = zipfile.ZipFile(archive)
    except OSError as error:
        raise InputError(f"{archive} cannot be read ({error.strerror}); check its path.") from None
    except zipfile.BadZipFile:
        raise damaged from None
    try:
        with packed:
            if json.loads(packed.read(MANIFEST))["format"] > FORMAT:
                raise _newer(archive)
            _extract(packed, archive, staged)
        load_settings(staged / SETTINGS)
        with closing(sqlite3.connect(staged / DATABASE)) as connection:
            if connection.execute("PRAGMA user_version").fetchone()[0] > len(MIGRATIONS):
                raise _newer(archive)
            connection.execute("SELECT 1 FROM runs")
            if connection.execute("PRAGMA quick_check").fetchone()[0] != "ok":
                raise damaged
    except SettingError:
        raise InputError(f"The settings in {archive} are wrong or too new; update Deepthink.") from None
    except (
        zipfile.BadZipFile,
        zlib.error,
        sqlite3.DatabaseError,
        EOFError,
        LookupError,
        TypeError,
        ValueError,
        RuntimeError,
    ):
        raise damaged from None


def _extract(packed: zipfile.ZipFile, archive: Path, staged: Path) -> None:
    members = [member for member in packed.infolist() if not member.is_dir()]
    if strange := next((member.filename for member in members if not _belongs(member.filename)), None):
        raise InputError(f"{archive} holds “{strange}”, which no backup does; nothing was restored.")
    if sum(member.file_size for member in members) > shutil.disk_usage(staged).free:
        raise StorageError(
            f"The disk that holds {staged.parent} has no room for this backup; free some space."
        )
    for member in members:
        path = Path(packed.extract(member, staged))
        if permissions := member.external_attr >> 16 & 0o777:
            # A private note stays private, and a skill's script can still be run.
            path.chmod(path.stat().st_mode & permissions | permissions & 0o111 | 0o600)
        # A plain note's date is that of its file.
        with suppress(OverflowError, ValueError):
            os.utime(path, (moment := datetime(*member.date_time).timestamp(), moment))


def _belongs(name: str) -> bool:
    """No hidden file is ever backed up, so that also refuses any `..`."""
    top, *rest = PureWindowsPath(name).parts or [""]
    if not rest:
        return name in (MANIFEST, DATABASE, SETTINGS)
    return top in FOLDERS and not any(part.startswith(".") for part in rest)


def _put_in_place(staged: Path, aside: Path, home: Home, journal: Path) -> None:
    """All of it, or after a failure none."""
    with ExitStack() as undoing:

        def move(source: Path, target: Path) -> None:
            target.parent.mkdir(parents=True, exist_ok=True)
            try:
                shutil.move(source, target)
            except OSError:
                if source.exists():
                    target.unlink(missing_ok=True)
                raise
            undoing.callback(shutil.move, target, source)

        for name, target in _targets(staged, home, journal):
            is_staged = (staged / name).exists()
            if is_staged and target.is_file() and filecmp.cmp(staged / name, target, shallow=False):
                continue
            if os.path.lexists(target):
                move(target, aside / name)
            if is_staged:
                move(staged / name, target)
        undoing.pop_all()


def _targets(staged: Path, home: Home, journal: Path) -> Iterator[tuple[Path, Path]]:
    for part, folder in folders_of(home, journal).items():
        files = (path for path in sorted((staged / part).rglob("*")) if path.is_file())
        yield from ((path.relative_to(staged), folder / path.relative_to(staged / part)) for path in files)
    yield Path(SETTINGS), home.settings
    # The old database's log would damage the new one.
    for ending in ("-wal", "-shm", ""):
        yield Path(DATABASE + ending), home.database.with_name(home.database.name + ending)


def _newer(archive: Path) -> InputError:
    return InputError(f"{archive} was written by a newer Deepthink; update Deepthink to restore it.")
