"""What a caller may choose about the browser."""

from dataclasses import dataclass
from typing import Literal

Pace = Literal["human", "brisk", "instant"]


@dataclass(frozen=True)
class BrowserOptions:
    """`width` and `height` are CSS pixels, and `scale` is the screen's pixels to each of them."""

    executable: str | None = None
    pace: Pace = "human"
    seed: int | None = None
    language: str = "en"
    width: int = 1280
    height: int = 720
    scale: float = 1.0
