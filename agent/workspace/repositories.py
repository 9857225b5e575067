"""The parts of git repositories that name programs, which git would later run with all the user's rights."""

import os
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

# What Windows and macOS also take for ".git".
_GIT_NAME = re.compile(r"(\.git|git~1)[. ]*(:.*)?", re.IGNORECASE)
_UNSEEN_MARKS = re.compile("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")
_HOOKS_PATH = re.compile(r'^\s*hookspath\s*=\s*"?([^"\n#;]*[^"\s#;])', re.IGNORECASE | re.MULTILINE)
_INSTALLED = {"node_modules", "site-packages", "__pycache__"}
_MOST_FOLDERS = 50_000

SETTINGS = ("hooks", "config", "config.worktree", "commondir")


def is_git_name(name: str) -> bool:
    return bool(_GIT_NAME.fullmatch(_UNSEEN_MARKS.sub("", name)))


def is_store(folder: Path) -> bool:
    """Whether git keeps a repository's data here, whatever the folder is called."""
    has = [os.path.lexists(folder / name) for name in ("HEAD", "commondir", "objects", "refs")]
    return has[0] and (has[1] or (has[2] and has[3]))


def store_of(tree: Path) -> Path | None:
    """A work tree's `.git` folder, or the one that its `.git` file or link names."""
    marker = tree / ".git"
    if not os.path.lexists(marker):
        return None
    pointer = _small_text(marker)
    return real(tree / pointer.removeprefix("gitdir:").strip() if pointer else marker)


def hooks_of(tree: Path) -> list[Path]:
    """Where a work tree's hooks and settings really are, since links and `core.hooksPath` move them."""
    store = store_of(tree)
    if store is None:
        return []
    # A linked work tree shares those of the main one.
    store = real(store / _small_text(store / "commondir").strip())
    places = [store / "hooks", store / "config"]
    with suppress(OSError):
        places += [hook for hook in (store / "hooks").iterdir() if hook.is_symlink()]
    for path in _HOOKS_PATH.findall(_small_text(store / "config")):
        with suppress(RuntimeError):
            places.append(tree / Path(path).expanduser())
    return [place for place in map(real, places) if not tree.is_relative_to(place)]


def hooks_above(place: Path) -> list[Path]:
    """Those of every work tree that it lies in."""
    return [hooks for parent in place.parents for hooks in hooks_of(parent)]


def stores_and_trees(top: Path) -> Iterator[Path]:
    """Every work tree and store in a folder, those of submodules too. The nearest come first.

    A folder that is closed to the user may hide one, and so is among them.
    """
    waiting = deque([top])
    for _ in range(_MOST_FOLDERS):
        if not waiting:
            return
        folder = waiting.popleft()
        if is_closed(folder):
            yield folder
            continue
        with suppress(OSError), os.scandir(folder) as listing:
            entries = {entry.name: entry.is_dir(follow_symlinks=False) for entry in listing}
            skipped = _INSTALLED
            if folder.name == ".git" or ("HEAD" in entries and is_store(folder)):
                skipped = set(entries) - {"modules", "worktrees"}
                yield folder
            elif ".git" in entries:
                yield folder
            waiting += [folder / name for name, is_dir in entries.items() if is_dir and name not in skipped]


def is_closed(folder: Path) -> bool:
    return not os.access(folder, os.R_OK | os.X_OK)


def real(path: Path) -> Path:
    """Unlike `Path.resolve`, this bears a loop of links."""
    return Path(os.path.realpath(path))


def _small_text(path: Path) -> str:
    with suppress(OSError):
        if path.is_file() and path.stat().st_size < 1_000_000:
            return path.read_text("utf-8", "replace").replace("\0", "")
    return ""
