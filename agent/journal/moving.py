"""Moving the journal's folder. Until every file has arrived and the setting is changed, none is removed."""

import asyncio
import filecmp
import os
import secrets
import shutil
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from deepthink.agent.journal.folder import check_apart, follow_move, locked, own_files
from deepthink.agent.journal.journal import Journal
from deepthink.engine.errors import InputError, StorageError
from deepthink.engine.files import check_writable, expanded, writing_to
from deepthink.engine.progress import Progress, Report, unreported

_FILES_AT_ONCE = 200


async def move_journal(journal: Journal, target: Path, report: Report = unreported) -> Path:
    """The target may have other files already. Hidden files, such as an editor's own, stay behind."""
    engine = journal.engine
    async with locked(engine.home):
        await follow_move(engine)
        source, target = await asyncio.to_thread(
            lambda: (journal.folder.resolve(), expanded(target).resolve())
        )
        if await asyncio.to_thread(_is_one, source, target):
            return source
        await asyncio.to_thread(check_apart, target, engine.home)
        names = await asyncio.to_thread(own_files, source, engine.home)
        await asyncio.to_thread(_check, source, target, names)
        made: list[Path] = []
        try:
            for start in range(0, len(names), _FILES_AT_ONCE):
                report(Progress(f"Moving file {start + 1:,} of {len(names):,}"))
                await asyncio.to_thread(_copy, source, target, names[start : start + _FILES_AT_ONCE], made)
        except BaseException:
            await asyncio.to_thread(_remove, made, target)
            raise
        await engine.change_settings({"journal.folder": str(target)})
        await asyncio.to_thread(lambda: _clear(source, target, own_files(source, engine.home), set(made)))
    with suppress(StorageError):
        await journal.refresh()
    return target


def _check(source: Path, target: Path, names: Sequence[Path]) -> None:
    # A link or another spelling would pass for a copy that has arrived, and the only one would be removed.
    places = {Path(os.path.realpath(target / name)) for name in names}
    if any(_is_one(source, each) for each in {target, *target.parents}.union(*(p.parents for p in places))):
        raise InputError(
            f"The journal cannot be moved into itself; choose a folder outside {source}, with no links to it."
        )
    if target.exists() and not target.is_dir():
        raise InputError(f"{target} is a file; choose a folder.")
    check_writable(target)
    for name in names:
        # The same file is no obstacle, so a move that was cut short can be made again.
        if os.path.lexists(target / name) and not _has_arrived(source, target, name):
            raise InputError(f"{target / name} is already there; rename it, or choose another folder.")


def _copy(source: Path, target: Path, names: Sequence[Path], made: list[Path]) -> None:
    for name in names:
        old, new = source / name, target / name
        if os.path.lexists(new):
            continue
        made.append(new)
        with writing_to(new), suppress(FileNotFoundError):
            new.parent.mkdir(parents=True, exist_ok=True)
            if old.is_symlink():
                new.symlink_to(_aim(source, target, name), old.is_dir())
            else:
                _duplicate(old, new)


def _duplicate(old: Path, new: Path) -> None:
    """On one disk, a second name costs nothing."""
    with suppress(OSError):
        return new.hardlink_to(old)
    draft = new.with_name(f".{secrets.token_hex(6)}.part")
    try:
        with old.open("rb") as original, draft.open("xb") as copy:
            shutil.copyfileobj(original, copy)
            copy.flush()
            os.fsync(copy.fileno())
        with suppress(OSError):
            shutil.copystat(old, draft)
        draft.replace(new)
    finally:
        draft.unlink(missing_ok=True)


def _aim(source: Path, target: Path, link: Path) -> Path:
    """Where a link must lead after the move, since what it leads to may move as well."""
    aim = Path(os.path.realpath(source / link))
    if aim.is_relative_to(source) and not any(part.startswith(".") for part in aim.relative_to(source).parts):
        return target / aim.relative_to(source)
    return aim


def _clear(source: Path, target: Path, names: Sequence[Path], made: Collection[Path]) -> None:
    """A file that was written meanwhile is carried over again. One that cannot be stays where it is."""
    arrived = []
    for name in names:
        old, new = source / name, target / name
        with suppress(OSError):
            if not _has_arrived(source, target, name):
                if old.is_symlink() or (os.path.lexists(new) and new not in made):
                    continue
                new.parent.mkdir(parents=True, exist_ok=True)
                _duplicate(old, new)
            arrived.append(old)
    _remove(arrived, source)
    with suppress(OSError):
        source.rmdir()


def _remove(files: Sequence[Path], top: Path) -> None:
    """With the folders below `top` that this leaves empty."""
    folders = {top / parent for file in files for parent in file.relative_to(top).parents[:-1]}
    for file in files:
        with suppress(OSError):
            file.unlink()
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            folder.rmdir()


def _has_arrived(source: Path, target: Path, name: Path) -> bool:
    old, new = source / name, target / name
    with suppress(OSError):
        if old.is_symlink():
            return os.path.lexists(new) and Path(os.path.realpath(new)) == _aim(source, target, name)
        return old.samefile(new) or filecmp.cmp(old, new, shallow=False)
    return False


def _is_one(folder: Path, other: Path) -> bool:
    """Also under a second mount, or in other capitals on a disk that ignores them."""
    with suppress(OSError):
        return folder == other or folder.samefile(other)
    return False
