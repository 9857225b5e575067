"""The names that people and models give to keys, read as Playwright's."""

import re
import sys

from deepthink.browser.outcome import PageError

MODIFIERS = ("Alt", "Control", "Meta", "Shift")

_NAMED = (
    *MODIFIERS,
    *(
        "Enter",
        "Tab",
        "Escape",
        "Backspace",
        "Delete",
        "Insert",
        "Space",
        "Home",
        "End",
        "PageUp",
        "PageDown",
    ),
    *("ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "ContextMenu", "CapsLock"),
    *(f"F{number}" for number in range(1, 13)),
)
_NAMES = {
    **{name.lower(): name for name in _NAMED},
    **{side.lower(): f"Arrow{side}" for side in ("Up", "Down", "Left", "Right")},
    **{f"{side.lower()}arrow": f"Arrow{side}" for side in ("Up", "Down", "Left", "Right")},
    **dict.fromkeys(("ctrl", "ctl", "strg", "cmd", "command", "controlormeta"), "Control"),
    **dict.fromkeys(("win", "windows", "super"), "Meta"),
    "option": "Alt",
    "return": "Enter",
    "esc": "Escape",
    "del": "Delete",
    "ins": "Insert",
    "spacebar": "Space",
    "pgup": "PageUp",
    "pgdn": "PageDown",
    "plus": "+",
    "minus": "-",
}


def chord(keys: str) -> list[str]:
    """The keys to press together, modifiers first. Control stands for the system's own shortcut key."""
    if whole := _key({" ": "Space", "\n": "Enter", "\t": "Tab"}.get(keys, keys)):
        return [whole]
    parts = re.split(r"(?<=\w)(?:\s*[+-]\s*|\s+)(?=\S)", keys.strip())
    *held, last = [_key(part) for part in parts]
    if last is None or not all(key in MODIFIERS for key in held):
        raise PageError(
            f"“{keys[:40]}” is not a key; give one such as Enter, Tab, Escape, ArrowDown or Control+a, "
            "and use type for text."
        )
    if len(last) == 1 and last.isascii():
        last = last.upper() if "Shift" in held else last.lower()
    shortcut = "Meta" if sys.platform == "darwin" else "Control"
    return [*dict.fromkeys(shortcut if key == "Control" else str(key) for key in held), last]


def _key(name: str) -> str | None:
    name = name.strip()
    if len(name) == 1:
        return name if name.isprintable() else None
    return _NAMES.get(re.sub(r"[\s_-]", "", name).lower())
