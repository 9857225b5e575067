"""What a window needs in order to show the browser as it works."""

from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class TabInfo:
    id: int
    title: str
    url: str
    current: bool


class Watcher(Protocol):
    """Called on the event loop, so each method must return at once."""

    def frame(self, jpeg: bytes) -> None:
        """The current tab's viewport."""

    def pointer(self, x: float, y: float, pressed: bool) -> None:
        """The agent's pointer, in CSS pixels."""

    def tabs(self, tabs: list[TabInfo]) -> None: ...
