"""Files that are not Python: prompts, page scripts, the model catalog, icons."""

from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent


@cache
def text(name: str) -> str:
    """The content of a shipped file, named by its path inside this folder."""
    return (FOLDER / name).read_text(encoding="utf-8")
