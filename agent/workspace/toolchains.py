"""Finding the user's programs, and the folders that they need when they are not the system's."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from deepthink.agent.workspace.repositories import real
from deepthink.agent.workspace.workspace import Workspace
from deepthink.engine.errors import ToolError
from deepthink.engine.program import IS_FROZEN

PYTHON = "python" if sys.platform == "win32" else "python3"

_TITLES = {PYTHON: "Python", "node": "Node.js", "git": "Git"}
_PROGRAMS = ("python3", "python", "pip", "pytest", "uv", "node", "npm", "pnpm", "yarn", "git", "cargo", "go")
# Parts of the home that hold programs and no credentials.
_MANAGED = (
    *(".nvm/versions", ".volta/bin", ".volta/tools", ".asdf", ".tool-versions", ".rustup", ".local/lib"),
    *(f".local/share/{name}" for name in ("uv/python", "uv/tools", "pipx/venvs", "mise", "fnm")),
)
_SIGNS_OF_AN_INSTALL = ("pyvenv.cfg", "lib/python3*/os.py", "lib/node_modules", "include/node", "pkg/tool")


def trusted_folders(workspace: Workspace | None) -> list[Path]:
    """The search path for what runs outside the confinement: without the folders that tools can write to."""
    return [folder for folder in _search_path() if not (workspace and workspace.exposes(real(folder)))]


def trusted_program(name: str, workspace: Workspace | None) -> str | None:
    found = (shutil.which(name, path=folder) for folder in trusted_folders(workspace))
    return next(
        (each for each in found if each and not (workspace and workspace.exposes(real(Path(each))))), None
    )


def command_path(workspace: Workspace) -> str:
    """The project's own programs come first, and Deepthink's Python last, for a user who has no other."""
    scripts = "Scripts" if sys.platform == "win32" else "bin"
    own = [workspace.root / name for name in (f".venv/{scripts}", f"venv/{scripts}", "node_modules/.bin")]
    folders = [*filter(os.path.isdir, own), *_search_path()]
    if not IS_FROZEN:
        folders.append(Path(sys.executable).parent)
    return os.pathsep.join(dict.fromkeys(map(str, folders)))


def needed(name: str, workspace: Workspace) -> str:
    """The program that a command gets by this name. It must be there."""
    if (program := shutil.which(name, path=command_path(workspace))) is None:
        raise not_installed(name)
    return program


def not_installed(name: str) -> ToolError:
    return ToolError(
        f"This needs {_TITLES.get(name, name)}, and there is no `{name}` on this computer's PATH; "
        "install it, and try again."
    )


def toolchain_folders(workspace: Workspace) -> list[Path]:
    """To be seen read-only. None of them is the home, or holds it."""
    found = [workspace.user_home / name for name in _MANAGED]
    for folder in map(Path, command_path(workspace).split(os.pathsep)):
        programs = [folder / name for name in _PROGRAMS if os.path.lexists(folder / name)]
        # A command can write to the workspace, so what is there may only lead to a whole install.
        if programs and not workspace.exposes(real(folder)):
            found.append(folder.parent if folder.name == "shims" else folder)
        for program in programs:
            found += _installs(program)
    too_wide = (workspace.user_home / ".local", workspace.user_home / ".config")
    return [
        place
        for place in dict.fromkeys(found)
        if os.path.exists(place) and not any(wide.is_relative_to(real(place)) for wide in too_wide)  # noqa: PTH110
    ]


def _installs(program: Path) -> Iterator[Path]:
    """Those that a program, its chain of links and its virtual environment lie in."""
    places = [program]
    with suppress(OSError):
        while places[-1].is_symlink() and len(places) < 10:
            places.append(Path(os.path.normpath(places[-1].parent / places[-1].readlink())))
        settings = program.parent.parent / "pyvenv.cfg"
        if settings.is_file():
            homes = re.findall(r"^home *= *(/[^\0\n]*)", settings.read_text("utf-8", "replace"), re.MULTILINE)
            places += [Path(home, program.name) for home in homes]
    for prefix in {place.parent.parent for place in (*places, real(program))}:
        with suppress(OSError):
            if any(any(prefix.glob(sign)) for sign in _SIGNS_OF_AN_INSTALL):
                yield prefix


def _search_path() -> list[Path]:
    return [Path(folder) for folder in os.get_exec_path() if Path(folder).is_absolute()]
