"""The command to which a desktop's own shortcut can be bound."""

import shlex
import subprocess
import sys

from deepthink.engine.program import own_command


def quick_command() -> str:
    words = [*own_command(), "quick"]
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
