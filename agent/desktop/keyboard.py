"""Hearing a key combination from anywhere. The listening is a worker's job, so this imports no Qt.

pynput sees every key that is pressed. In a process of its own it can neither slow the window nor crash it,
and nothing leaves that process but the fact that the hotkey was pressed.
"""

import queue
import re
from collections.abc import Iterator
from typing import Literal

from deepthink.engine.errors import DeepthinkError, InputError

HEARTBEAT_SECONDS = 5

_MODIFIERS = {"Ctrl": "ctrl", "Alt": "alt", "Shift": "shift", "Meta": "cmd"}
_OTHER_NAMES = {
    "Control": "Ctrl",
    "Option": "Alt",
    "Escape": "Esc",
    **dict.fromkeys(("Cmd", "Super", "Win"), "Meta"),
}
_KEY = re.compile(r"[A-Z]|\d|F([1-9]|1\d|20)|Space|Enter|Esc|Pause|Home|End|Insert|Up|Down|Left|Right")


def checked_hotkey(text: str) -> str:
    """In its usual spelling. What is pressed in ordinary typing is refused."""
    *held, key = (_OTHER_NAMES.get(name, name) for name in (part.strip().title() for part in text.split("+")))
    is_typing = set(held) <= {"Shift"} and not re.fullmatch(r"F\d+", key)
    if is_typing or not (_KEY.fullmatch(key) and set(held) <= set(_MODIFIERS)):
        raise InputError(f"“{text}” is not a hotkey; write one such as Ctrl+Alt+Space or Meta+Shift+D.")
    if "Shift" in held and key.isdigit():
        raise InputError("Shift turns a digit into another sign; choose a letter, or leave Shift out.")
    return "+".join([*(name for name in _MODIFIERS if name in held), key])


def listen(hotkey: str) -> Iterator[Literal["listening", "pressed"]]:
    try:
        from pynput import keyboard
    except ModuleNotFoundError:
        raise DeepthinkError(
            "The hotkey needs the extra “hotkey”; `deepthink doctor` says how to install it."
        ) from None
    except ImportError:
        raise DeepthinkError("The hotkey cannot be heard, since the display lets no one listen.") from None

    *held, key = hotkey.split("+")
    keys = [*(f"<{_MODIFIERS[name]}>" for name in held), key if len(key) == 1 else f"<{key}>"]
    presses: queue.SimpleQueue[Literal["pressed"]] = queue.SimpleQueue()
    listener = keyboard.GlobalHotKeys({"+".join(keys).lower(): lambda: presses.put("pressed")})
    listener.start()
    listener.wait()
    if not getattr(listener, "IS_TRUSTED", True):
        raise DeepthinkError("macOS keeps the hotkey from Deepthink; allow it under Privacy, Accessibility.")
    yield "listening"
    while listener.is_alive():
        try:
            yield presses.get(timeout=HEARTBEAT_SECONDS)
        except queue.Empty:
            yield "listening"
    raise DeepthinkError("The hotkey is no longer heard; start Deepthink again.")
