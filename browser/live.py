"""What a window needs in order to show the browser as it works, and to let the user work in it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

from deepthink.browser.motion import Box

if TYPE_CHECKING:
    from deepthink.browser.dialogs import Dialog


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


class Option(NamedTuple):
    value: str
    label: str
    group: str
    enabled: bool


@dataclass(frozen=True)
class Picker:
    """A field's pop-up. `kind` is "select" or an input's type, and values are as HTML writes them."""

    kind: str
    box: Box
    value: str
    options: tuple[Option, ...] = ()
    least: str = ""
    most: str = ""


class FileRequest(NamedTuple):
    """`accept` is the input's attribute of that name."""

    multiple: bool
    accept: str


class Desk(Protocol):
    """Shows, during a takeover, what the frames lack. Boxes are in CSS pixels. Each must return at once."""

    def show_cursor(self, name: str) -> None:
        """By its CSS keyword."""

    def show_caret(self, box: Box | None, is_secret: bool) -> None: ...

    def show_picker(self, picker: Picker) -> None:
        """Answered with `Takeover.pick`, or not at all."""

    def show_question(self, question: "Dialog | None") -> None:
        """Answered with `Takeover.answer`."""

    def ask_for_files(self, request: FileRequest) -> None:
        """Answered with `Takeover.give_files`, or not at all."""

    def copy(self, text: str) -> None: ...
