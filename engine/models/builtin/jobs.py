"""What workers are asked to do. The app imports this too, so the libraries come in late."""

from collections.abc import Iterator
from pathlib import Path


def convert(source: Path, target: Path) -> Iterator[float]:
    from deepthink.engine.models.builtin.convert import write_gguf

    yield from write_gguf(source, target)
