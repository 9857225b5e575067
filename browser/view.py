"""What is on screen, in few words, for a model."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Element:
    """`ref` stays the same for as long as the element lives. `url` is where a link leads.

    `context` is the text that tells it from others of its name: its row, card, item or legend. `kind` is an
    input's type, or else the tag. `hint` holds its id, field name and classes as words. `form` is the same
    for the elements of one form or dialog, and `box` is x, y, width and height on screen.
    """

    ref: int
    role: str
    name: str
    value: str | None = None
    url: str | None = None
    checked: bool | None = None
    expanded: bool | None = None
    selected: bool | None = None
    disabled: bool = False
    readonly: bool = False
    focused: bool = False
    covered: bool = False
    secret: bool = False
    submits: bool = False
    options: tuple[str, ...] = ()
    context: str = ""
    kind: str = ""
    hint: str = ""
    form: int | None = None
    origin: str = ""
    box: tuple[int, int, int, int] = (0, 0, 0, 0)


@dataclass(frozen=True)
class View:
    """`text` is the viewport in reading order, with each element as `[ref role: name]`.

    `above` and `below` count the screens beyond it. `dialog` is the message of one that awaits an answer.
    """

    url: str
    title: str
    text: str
    elements: list[Element]
    above: float = 0.0
    below: float = 0.0
    dialog: str | None = None
