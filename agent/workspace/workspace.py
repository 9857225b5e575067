"""The granted folders, and the one check that every path passes."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from deepthink.agent.workspace.ignoring import Ignores
from deepthink.agent.workspace.repositories import SETTINGS, hooks_of, is_closed, is_git_name, is_store, real
from deepthink.engine.errors import InputError, ToolError
from deepthink.engine.files import is_device_name
from deepthink.engine.home import Home
from deepthink.engine.settings_file import stated_journal_folder
from deepthink.engine.text import one_line, printable, shorten

_LONGEST_NAME = 255
_LONGEST_PATH = 4000
_GIT = "belongs to git's hooks, settings or store, which file tools never touch; use the git tool"
_CLOSED = "is in a folder that is closed to the user; only they can change its permissions"
_LOOP = "leads through a loop of links; use another path"


class Workspace:
    """Relative paths start at `root`, the first folder. Its methods touch the disk, and it can be pickled."""

    def __init__(self, folders: Iterable[Path | str], home: Home, network: bool = False) -> None:
        self.network = network
        self.user_home = real(Path.home())
        moved = home.journal_at(stated_journal_folder(home.settings))
        own = (home.config, home.data, home.journal, moved, home.cache)
        self.private = tuple(dict.fromkeys(map(real, own)))
        self.folders = tuple(dict.fromkeys(map(self._granted, folders)))
        if not self.folders:
            raise InputError("No folder is granted; choose one to work in.")
        self.root = self.folders[0]

    def resolve(self, path: Path | str, writing: bool = False, *, follow: bool = True) -> Path:
        """Where `path` really is. Without `follow`, a link at its end stands for itself."""
        named = self.root / _checked(str(path))
        is_plain = follow or named.name == ".."
        place = real(named) if is_plain else real(named.parent) / named.name
        is_gits = _in_git(self._below(named), writing)
        # At a loop `real` gives up, and leaves the links after it as they are.
        is_loop = any(map(os.path.islink, (place, *place.parents) if is_plain else place.parents))
        why = (is_loop and _LOOP) or self.refusal(place, writing) or (is_gits and _GIT)
        if why := why or (_is_shut_away(place) and _CLOSED):
            raise ToolError(f"“{shorten(one_line(str(path)), 200)}” {why}.")
        return place

    def refusal(self, place: Path, writing: bool = False) -> str | None:
        """Why a path that has no links in it may not be used."""
        if not self.holds(place):
            return f"is outside the granted folders; use a path inside {self.root}"
        if any(_is_within(place, folder) for folder in self.private):
            return "is in Deepthink's own home, which tools never touch"
        if self._is_personal(place):
            return "is a private part of the user's home; it has to be granted by itself"
        return _GIT if self._is_gits(place, writing) else None

    def holds(self, place: Path) -> bool:
        return any(place.is_relative_to(folder) for folder in self.folders)

    def exposes(self, place: Path) -> bool:
        """Whether it is granted, and not in a home that stays out of sight."""
        is_private = any(_is_within(place, folder) for folder in self.private)
        return self.holds(place) and not (is_private or self._is_personal(place))

    def shown(self, place: Path) -> str:
        """As a tool would be given it."""
        inside = place.is_relative_to(self.root)
        return printable((place.relative_to(self.root) if inside else place).as_posix())

    def walk(self, start: Path | None = None, *, ignored: bool = False) -> Iterator[Path]:
        """The ordinary files in `start`, or in all the folders, less what git ignores. Follows no link."""
        for entry in self.entries(start, ignored=ignored):
            if entry.is_file(follow_symlinks=False):
                yield Path(entry.path)

    def entries(
        self, start: Path | None = None, *, ignored: bool = False, depth: int = sys.maxsize
    ) -> Iterator[os.DirEntry[str]]:
        """As `walk`, with folders, links and pipes too. The shallowest come first, each level by name."""
        tops = [start] if start else list(self.folders)
        level = [(top, None if ignored else Ignores.above(top, self._top_of(top))) for top in tops]
        unseen = {str(place) for place in self.unseen()}
        while level and depth > 0:
            folders, level, depth = level, [], depth - 1
            for folder, outer in folders:
                rules = outer.entering(folder) if outer else None
                for entry in _listing(folder):
                    is_folder = entry.is_dir(follow_symlinks=False)
                    if is_git_name(entry.name) or entry.path in unseen or (rules and rules.match(entry)):
                        continue
                    if not is_folder:
                        yield entry
                    elif (inner := Path(entry.path)) not in tops and not is_store(inner):
                        yield entry
                        level.append((inner, rules))

    def unseen(self) -> list[Path]:
        """What stays out of sight even where it lies in a granted folder."""
        if self.user_home not in self.folders:
            return [*self.private, self.user_home]
        hidden = [Path(entry.path) for entry in _listing(self.user_home) if entry.name.startswith(".")]
        return [*self.private, *(place for place in hidden if place not in self.folders)]

    def _granted(self, folder: Path | str) -> Path:
        try:
            place = real(Path(folder).expanduser())
            is_folder = bool(str(folder)) and place.is_dir()
        except (OSError, ValueError, RuntimeError):
            is_folder = False
        if not is_folder:
            raise InputError(f"“{one_line(str(folder))}” is not a folder; grant one that exists.")
        if is_closed(place):
            raise InputError(f"{place} is closed to you; change its permissions, or grant another folder.")
        if any(_is_within(place, private) for private in self.private):
            raise InputError(f"{place} is in Deepthink's own home; grant a folder outside it.")
        if any(map(is_git_name, place.parts)):
            raise InputError(f"{place} is git's own; grant the project's folder.")
        return place

    def _top_of(self, place: Path) -> Path:
        """The innermost granted folder that holds it."""
        holders = [folder for folder in self.folders if place.is_relative_to(folder)]
        return max(holders, key=lambda folder: len(folder.parts), default=Path(place.anchor))

    def _below(self, place: Path) -> tuple[str, ...]:
        return place.relative_to(self._top_of(place)).parts

    def _is_personal(self, place: Path) -> bool:
        """Keys and start-up files live in the home's hidden entries."""
        top = self._top_of(place)
        if top == self.user_home:
            return place != top and self._below(place)[0].startswith(".")
        return _is_within(place, self.user_home) and not top.is_relative_to(self.user_home)

    def _is_gits(self, place: Path, writing: bool) -> bool:
        if _in_git(self._below(place), writing):
            return True
        for folder in (place, *place.parents):
            if self.holds(folder) and is_store(folder):
                return _in_git((".git", *place.relative_to(folder).parts), writing)
            if writing and any(_is_within(place, hooks) for hooks in hooks_of(folder)):
                return True
        return False


def _in_git(parts: tuple[str, ...], writing: bool) -> bool:
    """Nothing in a store is written. Its settings are not even read, since they may hold tokens."""
    for index, part in enumerate(parts):
        if is_git_name(part):
            return writing or any(name.lower().rstrip(". ") in SETTINGS for name in parts[index + 1 :])
    return False


def _is_shut_away(place: Path) -> bool:
    """Whether a folder above it is closed. There even `is_dir` raises."""
    try:
        place.lstat()
    except OSError as error:
        return isinstance(error, PermissionError)
    return False


def _is_within(place: Path, folder: Path) -> bool:
    """Also by another spelling, on a disk that ignores case."""
    if place.is_relative_to(folder):
        return True
    start = Path(*place.parts[: len(folder.parts)])
    with suppress(OSError):
        return str(start).casefold() == str(folder).casefold() and start.samefile(folder)
    return False


def _checked(text: str) -> Path:
    path = Path(text)
    try:
        sizes = [len(os.fsencode(part)) for part in path.parts]
    except UnicodeError:
        sizes = [_LONGEST_PATH]
    if "\0" in text or sum(sizes) + len(sizes) > _LONGEST_PATH or max(sizes, default=0) > _LONGEST_NAME:
        raise ToolError("That path is too long, or has a character that no name can have; use another.")
    if sys.platform == "win32" and (is_device_name(path.name) or ":" in path.name):
        raise ToolError(f"Windows has no file called “{path.name}”; use another name.")
    return path.expanduser() if path.parts[:1] == ("~",) else path


def _listing(folder: Path) -> list[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        return sorted(entries, key=lambda entry: entry.name)
    return []
