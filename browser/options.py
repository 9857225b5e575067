"""What a caller may choose about the browser."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from deepthink.engine.settings import Pace

Conduct = Literal["read_only", "asking", "free"]


@dataclass(frozen=True)
class BrowserOptions:
    """`width` and `height` are CSS pixels, and `scale` is the screen's pixels to each of them.

    A `read_only` browser sends nothing but searches, and dismisses dialogs. One that is `asking` holds what
    would be sent until it is approved, and a `free` one sends it; both leave dialogs to be answered.
    With no `profile` folder the browser is signed out, and with no `downloads` folder it refuses them.
    """

    executable: str | None = None
    pace: Pace = "human"
    seed: int | None = None
    language: str = "en"
    width: int = 1280
    height: int = 720
    scale: float = 1.0
    conduct: Conduct = "read_only"
    profile: Path | None = None
    downloads: Path | None = None
    cdp_url: str | None = None
