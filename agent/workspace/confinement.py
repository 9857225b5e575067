"""The bubblewrap call that shows a command the system, the user's toolchains and the workspace alone."""

import os
import secrets
import stat
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

from deepthink.agent.workspace.disk import State, put, rename, state_of
from deepthink.agent.workspace.environment import git_files
from deepthink.agent.workspace.repositories import (
    SETTINGS,
    hooks_above,
    hooks_of,
    is_closed,
    is_store,
    real,
    stores_and_trees,
)
from deepthink.agent.workspace.sockets import socket_filter
from deepthink.agent.workspace.toolchains import toolchain_folders, trusted_program
from deepthink.agent.workspace.workspace import Workspace
from deepthink.engine.errors import ToolError

# The caller makes the new session, so that killing its group reaches the first process inside.
_APART = ("--unshare-all", "--die-with-parent", "--cap-drop", "ALL")
_KERNEL = ("--proc", "/proc", "--dev", "/dev")
_SYSTEM = ("usr", "bin", "sbin", "lib", "lib32", "lib64", "etc", "opt", "nix/store", "run/current-system")
_CERTIFICATES = (
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "NODE_EXTRA_CA_CERTS",
)
_SETTINGS_FOLDER = "/run/deepthink"

Mount = tuple[Path, tuple[str, ...]]


def bubblewrap(workspace: Workspace | None) -> str | None:
    """Its path, if it is installed and works here."""
    if sys.platform != "linux" or (workspace and workspace.network and socket_filter() is None):
        return None
    program = trusted_program("bwrap", workspace)
    return program if program and _works(program) else None


@cache
def _works(program: str) -> bool:
    """Containers and some distributions forbid the namespaces that it needs."""
    trial = [program, *_APART, "--ro-bind", "/", "/", *_KERNEL, "/bin/sh", "-c", ":"]
    with suppress(OSError, subprocess.TimeoutExpired):
        return subprocess.run(trial, capture_output=True, env={}, timeout=20).returncode == 0
    return False


class Confinement:
    """`arguments` go before the command, which must inherit `descriptors`. Close it once that has ended."""

    def __init__(self, program: str, workspace: Workspace, folder: Path) -> None:
        self.descriptors: list[int] = []
        self._workspace = workspace
        self._closing = ExitStack()
        self._toolchains = toolchain_folders(workspace)
        self.arguments = [program, *_APART]
        # What is deeper is mounted later, and so decides. At one depth, the order here does.
        mounts = [*self._system(), *self._granted(), *self._unseen(), *self._repositories()]
        for _, arguments in sorted(dict.fromkeys(mounts), key=lambda mount: len(mount[0].parts)):
            self.arguments += arguments
        for name, content in git_files(workspace).items():
            self.arguments += ["--ro-bind-data", self._passed(content), f"{_SETTINGS_FOLDER}/git/{name}"]
        if workspace.network:
            self.arguments += ["--share-net", "--seccomp", self._passed(socket_filter() or b"")]
        self.arguments += ["--setenv", "XDG_CONFIG_HOME", _SETTINGS_FOLDER, "--setenv", "TMPDIR", "/tmp"]
        self.arguments += ["--setenv", "HOME", str(workspace.user_home), "--chdir", str(folder), "--"]

    def close(self) -> None:
        self._closing.close()

    def _system(self) -> Iterator[Mount]:
        yield Path("/proc"), _KERNEL
        yield from map(_emptied, (Path("/tmp"), Path("/run"), Path("/var/tmp")))
        system = [Path("/", name) for name in _SYSTEM]
        extra = list(self._toolchains)
        if self._workspace.network:
            extra += [real(Path("/etc/resolv.conf"))]
            extra += [Path(os.environ[name]) for name in _CERTIFICATES if os.environ.get(name, "")[:1] == "/"]
        yield from map(_read_only, system)
        for place in extra:
            if self._needs_showing(place, [*system, *extra]):
                yield _read_only(place)
        # Root needs no capability to read its own files.
        for place in (*Path("/etc").glob("*"), *Path("/etc/ssh").glob("*key"), Path("/etc/ssl/private")):
            with suppress(OSError):
                if not place.lstat().st_mode & stat.S_IROTH:
                    yield _covered(place)

    def _needs_showing(self, place: Path, shown: list[Path]) -> bool:
        """What is in the home has to be shown again even where the home lies in something that is shown."""
        home = self._workspace.user_home
        beside = [each for each in shown if each.is_relative_to(home) == place.is_relative_to(home)]
        return not (self._workspace.exposes(place) or any(each in place.parents for each in beside))

    def _granted(self) -> Iterator[Mount]:
        """One that lies in another may have been swapped for a link since it was granted."""
        return (_writable(each) for each in self._workspace.folders if each.is_dir() and real(each) == each)

    def _unseen(self) -> Iterator[Mount]:
        workspace = self._workspace
        for place in workspace.unseen():
            if place in workspace.private and workspace.holds(place):
                place.mkdir(parents=True, exist_ok=True)
            if place == workspace.user_home and place != place.parent:
                yield _emptied(place)
            elif place.exists() and not place.is_symlink() and place not in self._toolchains:
                yield _covered(place)
            yield from self._held_fast(place)

    def _repositories(self) -> Iterator[Mount]:
        for top in self._workspace.folders:
            for folder in (*top.parents, *stores_and_trees(top)):
                for place in self._guarded(folder):
                    if os.path.exists(place) and self._workspace.exposes(place):  # noqa: PTH110
                        yield from self._held_fast(place)
                        yield _read_only(place)

    def _guarded(self, folder: Path) -> list[Path]:
        """What does not exist cannot be mounted, so it is made now, or else put right afterwards."""
        if is_closed(folder) and self._workspace.exposes(folder):
            # Else one command could close it to hide its hooks, and the next open it again.
            return [folder]
        if folder.name == ".git" or is_store(folder):
            places = [folder / name for name in SETTINGS]
            hooks = [] if os.path.lexists(folder / "commondir") else [folder / "hooks"]
            entries = places
        else:
            marker = folder / ".git"
            places = [*hooks_of(folder), *[marker] * marker.is_file()]
            hooks = [place for place in places if place.name != "config"]
            entries = [marker] if marker.is_symlink() else []
        for place in filter(self._workspace.exposes, hooks):
            with suppress(OSError):
                place.mkdir(parents=True)
        for entry in filter(self._workspace.exposes, entries):
            if entry.is_symlink() or not entry.exists():
                self._closing.callback(_put_back, entry, state_of(entry))
        return [real(place) for place in places]

    def _held_fast(self, place: Path) -> Iterator[Mount]:
        """A mount point cannot be renamed, so no folder above can be swapped for another."""
        for parent in place.parents:
            is_plain = self._workspace.exposes(parent) and parent not in self._workspace.folders
            if is_plain and not any(parent.is_relative_to(hooks) for hooks in hooks_above(parent)):
                yield _writable(parent)

    def _passed(self, content: bytes) -> str:
        file = self._closing.enter_context(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
        file.write(content)
        file.seek(0)
        self.descriptors.append(file.fileno())
        return str(file.fileno())


def _put_back(entry: Path, state: State) -> None:
    """A link that was replaced, or a new `commondir`, would send git to other hooks and settings."""
    with suppress(OSError, ToolError):
        if state_of(entry) != state and entry.parent.exists():
            if os.path.lexists(entry):
                rename(entry, entry.with_name(f"{entry.name}.refused-{secrets.token_hex(4)}"))
            put(entry, state)


def _read_only(place: Path) -> Mount:
    return place, ("--ro-bind-try", str(place), str(place))


def _writable(place: Path) -> Mount:
    return place, ("--bind", str(place), str(place))


def _emptied(place: Path) -> Mount:
    return place, ("--tmpfs", str(place))


def _covered(place: Path) -> Mount:
    return _emptied(place) if place.is_dir() else (place, ("--dev-bind", "/dev/null", str(place)))
