"""The command that adds a missing piece, on this system and for this kind of install."""

import importlib.util
import shutil
import sys
from pathlib import Path

from deepthink.engine.program import IS_FROZEN, command_line

_CHECKOUT = Path(__file__).parents[2]
_PROGRAMS = "Scripts" if sys.platform == "win32" else "bin"


def for_system_packages(*packages: str) -> str:
    """`packages` are Debian's names."""
    if shutil.which("apt-get"):
        return f"run `sudo apt-get install {' '.join(packages)}`"
    return f"install {', '.join(packages)} with your system's package manager"


def for_extra(extra: str, package: str) -> str:
    """Deepthink is not on PyPI, so outside a checkout it is the extra's own `package` that is installed."""
    if IS_FROZEN:
        return "install Deepthink again"
    uv = "uv" if shutil.which("uv") else shutil.which("uv", path=_CHECKOUT / ".tools" / _PROGRAMS)
    if uv and (_CHECKOUT / "uv.lock").exists():
        words = [uv, "sync", "--frozen", "--inexact", "--no-dev", "--project", str(_CHECKOUT)]
        words += ["--extra", extra]
    elif importlib.util.find_spec("pip"):
        words = [sys.executable, "-m", "pip", "install", package]
    else:
        words = ["uv", "pip", "install", "--python", sys.executable, package]
    return f"run `{command_line(words)}`"
