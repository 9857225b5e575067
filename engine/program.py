"""How this copy of Deepthink is started: by a Python, or as a frozen build that carries its own."""

import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

IS_FROZEN: bool = getattr(sys, "frozen", False)
"""A frozen build has every extra, cannot be given more packages, and is no Python for the user's programs."""


def own_command() -> list[str]:
    """`deepthink` by its whole path, since shortcuts and MCP hosts do not have the terminal's PATH."""
    # On Windows a frozen window is a second program beside the command.
    folder = Path(sys.executable).parent if IS_FROZEN else sysconfig.get_path("scripts")
    program = shutil.which("deepthink", path=folder)
    return [program] if program else module_command("deepthink.app.main")


def module_command(module: str) -> list[str]:
    """-P keeps the user's current folder off the import path. A frozen build takes these same words."""
    return [sys.executable, "-P", "-m", module]


def command_line(words: list[str]) -> str:
    """As it is typed on this system."""
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
