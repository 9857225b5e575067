"""How slow preparation, such as a download, tells the user where it is."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """What is being done now. With a `total`, both numbers are bytes; without, the end is unknown."""

    label: str
    done: int = 0
    total: int | None = None


Report = Callable[[Progress], None]


def unreported(_progress: Progress) -> None:
    """The report to pass when no one is watching."""


def size_in_words(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{max(1, round(size / 1e6))} MB"
