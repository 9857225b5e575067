"""The journal's folder: which files are entries, what a new one is called, and taking turns to write."""

import asyncio
import itertools
import os
import re
from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager, suppress
from datetime import datetime
from pathlib import Path

from deepthink.engine import locks
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import InputError, SettingError, StorageError
from deepthink.engine.home import Home
from deepthink.engine.settings_file import load_settings
from deepthink.engine.text import storable

RUN_ID = re.compile("[0-9a-f]{12}")
_LONGEST_NAME_BYTES = 80


def locked(home: Home, name: str = "journal") -> AbstractAsyncContextManager[None]:
    """Keep the other tasks and processes of this home from changing the folder meanwhile."""
    return locks.locked(home.data / f"{name}.lock")


async def follow_move(engine: Deepthink) -> None:
    """Another process may have moved the folder since this one read its settings."""
    with suppress(SettingError):
        present = (await asyncio.to_thread(load_settings, engine.home.settings)).journal
        if present.folder != engine.settings.journal.folder:
            engine.settings = engine.settings.model_copy(update={"journal": present})


def check_apart(folder: Path, home: Home) -> None:
    if any(part.resolve().is_relative_to(folder.resolve()) for part in (home.data, home.config, home.cache)):
        raise InputError(f"{folder} also holds Deepthink's own data; give the journal a folder of its own.")


def own_files(folder: Path, home: Home) -> list[Path]:
    """All below the folder, relative to it, but what is hidden. A link to a folder counts as a file."""

    def refuse(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):
            raise StorageError(f"{error.filename} cannot be read ({error.strerror}); check its permissions.")

    check_apart(folder, home)
    found = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(".")]
        links = [name for name in folders if Path(parent, name).is_symlink()]
        inside = Path(parent).relative_to(folder)
        found += [inside / name for name in names + links if not name.startswith(".")]
    return found


def slug_of(title: str) -> str:
    slug = "-".join(re.findall(r"[^\W_]+", storable(title).lower()))
    return slug.encode()[:_LONGEST_NAME_BYTES].decode(errors="ignore").rstrip("-") or "entry"


def names_for(folder: Path, title: str, created: datetime) -> Iterator[Path]:
    """The names that an entry may take, in the order to try them."""
    stem = f"{created.astimezone():%Y-%m-%d}-{slug_of(title)}"
    return (folder / f"{stem}{f'-{number}' * (number > 1)}.md" for number in itertools.count(1))


def log_heading(run: str) -> str:
    return f"Action log of run {run}\n\n"


def is_log_of(log: Path, run: str) -> bool:
    with suppress(OSError):
        return (
            log.is_file() and log.read_bytes().split(b"\n", 1)[0].strip() == log_heading(run).strip().encode()
        )
    return False


def stamp_of(status: os.stat_result) -> str:
    """Changes when the file does, even under an editor that puts the old time back."""
    return f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}"


def stamps(folder: Path) -> dict[str, str]:
    """Of each Markdown file, by its path inside the folder. Hidden ones and linked folders are left out."""
    found, waiting = {}, [""]
    while waiting:
        inside = waiting.pop()
        with suppress(OSError), os.scandir(folder / inside) as listed:
            for each in listed:
                if each.name.startswith(".") or storable(each.name) != each.name:
                    continue
                with suppress(OSError):
                    if each.name.lower().endswith(".md") and each.is_file():
                        found[inside + each.name] = stamp_of(each.stat())
                    elif each.is_dir(follow_symlinks=False) and not _holds_pictures(inside, each.name):
                        waiting.append(f"{inside}{each.name}/")
    return found


def _holds_pictures(parent: str, name: str) -> bool:
    """There is such a folder for each run, and listing them all would take longer than all the rest."""
    return parent.endswith("pictures/") and bool(RUN_ID.fullmatch(name))
