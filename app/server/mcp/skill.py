"""The skill that teaches a host's model the tools."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path

from deepthink import resources
from deepthink.app.server.mcp.hosts import NAME
from deepthink.engine.errors import InputError
from deepthink.engine.files import expanded, write_atomically

FORMAT = 1

# Beside the skill. It tells an older Deepthink's skill, which may be replaced, from one that was edited.
_RECEIPT = ".installed.json"


def skill_text() -> str:
    return resources.text("mcp/SKILL.md")


def install(skills: Path) -> Path:
    """Into a folder of skills. Gives the skill's file."""
    path, content = expanded(skills).absolute() / NAME / "SKILL.md", skill_text().encode()
    if os.path.lexists(path) and not _is_untouched(path, content):
        raise InputError(f"{path} has changes that would be lost; move it away, and install again.")
    write_atomically(path, content)
    write_atomically(path.with_name(_RECEIPT), json.dumps({"format": FORMAT, "sha256": _hash(content)}))
    return path


def _is_untouched(path: Path, shipped: bytes) -> bool:
    with suppress(OSError, ValueError, LookupError, TypeError):
        found = path.read_bytes()
        return found == shipped or json.loads(path.with_name(_RECEIPT).read_bytes())["sha256"] == _hash(found)
    return False


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
