"""What is different on screen between two views."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from deepthink.browser.view import Element, View

_ELEMENT = re.compile(r"\[\d+ [^\]]*\]")
_REF = re.compile(r"\[(\d+) ")
# The view's own remarks, such as how many screens lie below.
_REMARK = re.compile(
    r"\((.* screens? (above|below)|End of the page|Cut: .*|More to the .*|\S+ covered .*|A frame here .*)\.\)"
)


@dataclass(frozen=True)
class Differences:
    """`appeared` and `vanished` are lines, and `altered` pairs an element's states before and after.

    `reordered` are the lines that changed places, in their new order.
    """

    appeared: list[str]
    vanished: list[str]
    altered: list[tuple[Element, Element]]
    reordered: list[str]

    def __bool__(self) -> bool:
        return bool(self.appeared or self.vanished or self.altered or self.reordered)


def compare(before: View, after: View, restless: Sequence[str] = ()) -> Differences:
    """`restless` are the texts that were shown by what changes by itself."""
    earlier, later = _lines(before), _lines(after)
    old, new = Counter(earlier), Counter(later)
    moving = [_squeezed(text) for text in restless]
    fresh = list(new - old)
    appeared = [line for line in fresh if not _is_restless(line, moving, old)]
    vanished = list(old - new)
    if len(appeared) < len(fresh):
        # What the restless parts showed before is not known, and is among these.
        vanished = []
    known = {element.ref: element for element in before.elements}
    pairs = [(known[element.ref], element) for element in after.elements if element.ref in known]
    altered = [pair for pair in pairs if _state(pair[0]) != _state(pair[1])]
    moved = [now for was, now in zip(earlier, later, strict=True) if was != now] if old == new else []
    return Differences(
        appeared, vanished, altered, [line for line in moved if not _is_restless(line, moving, old)]
    )


def _lines(view: View) -> list[str]:
    """Elements stand on lines of their own and by name alone, since a redrawn one has a new ref."""
    # The mark of a found text is followed by the text itself.
    names = {str(element.ref): element.name for element in view.elements if element.role != "text"}

    def by_name(found: re.Match[str]) -> str:
        ref = _REF.match(found[0])
        return f"\n{names.get(ref[1], '') if ref else ''}\n"

    lines = (line.strip(" #|") for line in _ELEMENT.sub(by_name, view.text).split("\n"))
    return [line for line in lines if line and not _REMARK.fullmatch(line)]


def _is_restless(line: str, moving: Sequence[str], old: Counter[str]) -> bool:
    line = _squeezed(line)
    for text in moving:
        if line in text:
            return True
        head, found, tail = line.partition(text)
        if found and any(_squeezed(one).startswith(head) and _squeezed(one).endswith(tail) for one in old):
            return True
    # Several may share a line, as the hours and minutes of a clock do.
    return any(text in line for text in moving) and _shape(line) in {_shape(_squeezed(one)) for one in old}


def _squeezed(text: str) -> str:
    return "".join(text.casefold().split())


def _shape(text: str) -> str:
    return re.sub(r"\d+", "0", text)


def _state(element: Element) -> tuple[object, ...]:
    return (element.value, element.checked, element.selected, element.expanded, element.disabled)
