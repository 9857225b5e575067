"""One zip file with the database, the journal, the settings, and what else the user has saved."""

import asyncio
import json
import os
import secrets
import sqlite3
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path

import tomlkit

from deepthink.agent.journal.folder import follow_move, locked, own_files
from deepthink.engine.core import Deepthink
from deepthink.engine.documents.encoding import decode
from deepthink.engine.errors import InputError, StorageError
from deepthink.engine.files import expanded, means_a_folder, writing_to
from deepthink.engine.home import Home
from deepthink.engine.text import storable

FORMAT = 1
MANIFEST, DATABASE, SETTINGS = "backup.json", "deepthink.db", "settings.toml"
LEFT_OUT = (
    "It holds no keys, site secrets, browser sign-ins or models, and no server's headers or environment."
)
# Of the home's settings, and of its data.
_CONFIGURED, _SAVED = ("profiles", "skills"), ("routines", "prompts", "tools")
FOLDERS = ("journal", *_CONFIGURED, *_SAVED)


async def back_up(engine: Deepthink, target: Path, *, overwrite: bool = False) -> Path:
    """`target` is the file to write, or a folder to put it in. Runs may go on meanwhile."""
    async with locked(engine.home):
        await follow_move(engine)
        folder = engine.journal_folder
        if engine.settings.journal.folder and not await asyncio.to_thread(folder.is_dir):
            raise InputError(f"{folder} is missing, so a backup would have no entries; connect or create it.")
        return await asyncio.to_thread(_back_up, engine.home, folder, target, overwrite)


def folders_of(home: Home, journal: Path) -> dict[str, Path]:
    """By their names in a backup."""
    configured = {name: home.config / name for name in _CONFIGURED}
    return {"journal": journal, **configured, **{name: home.data / name for name in _SAVED}}


def _back_up(home: Home, journal: Path, target: Path, overwrite: bool) -> Path:
    target = expanded(target).absolute()
    if means_a_folder(target):
        target /= f"deepthink-{datetime.now():%Y-%m-%d-%H%M%S}.zip"
    if target.exists() and not overwrite:
        raise InputError(
            f"{target} is already there; choose another name, or say that it may be overwritten."
        )
    draft = target.with_name(f".{secrets.token_hex(6)}.part")
    with writing_to(target), tempfile.TemporaryDirectory(dir=home.data) as scratch:
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(mode=0o600)
        try:
            with zipfile.ZipFile(
                draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
            ) as archive:
                archive.writestr(MANIFEST, json.dumps({"format": FORMAT}))
                archive.write(_copied(home.database, Path(scratch, DATABASE)), DATABASE)
                archive.writestr(SETTINGS, _without_keys(home.settings))
                for path, name in _files(home, journal):
                    if path != target:
                        _pack(archive, path, name)
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    return target


def _pack(archive: zipfile.ZipFile, path: Path, name: str) -> None:
    try:
        with suppress(FileNotFoundError):
            if path.is_file():
                # A zip's names are UTF-8, and restoring takes a backslash for the end of a folder's name.
                archive.write(path, storable(name).replace("\\", "_"))
    except PermissionError:
        raise StorageError(f"{path} cannot be read, so no backup was made; check its permissions.") from None


def _files(home: Home, journal: Path) -> Iterator[tuple[Path, str]]:
    for part, folder in folders_of(home, journal).items():
        yield from ((folder / name, f"{part}/{name.as_posix()}") for name in own_files(folder, home))


def _copied(database: Path, copy: Path) -> Path:
    """By a connection of its own, so that nothing waits for it."""
    try:
        with closing(sqlite3.connect(database)) as source, closing(sqlite3.connect(copy)) as target:
            source.backup(target)
    except sqlite3.Error as error:
        raise StorageError(f"{database} cannot be copied ({error}); check that its disk has room.") from error
    return copy


def _without_keys(settings: Path) -> str:
    """A provider's headers may hold a key, and so may those of a tool server, or its environment."""
    document = tomlkit.parse((decode(settings.read_bytes()) or "") if settings.exists() else "")
    for each in (
        *document.get("providers", {}).values(),
        *document.get("tools", {}).get("servers", {}).values(),
    ):
        each.pop("headers", None)
        each.pop("env", None)
    return tomlkit.dumps(document)
