"""What a search may spend, and how its calls are made."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QRegularExpression
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QFrame, QLineEdit

from deepthink.app.window.chat.search.fields import in_rows
from deepthink.app.window.widgets.basics import field

# A title, and what holds when the field is empty.
LIMITS = {
    "max_calls": ("Calls", "No limit"),
    "max_cost": ("US dollars", "No limit"),
    "max_total_tokens": ("Tokens", "No limit"),
    "max_tokens": ("Tokens a reply", "The usual"),
    "concurrency": ("Concurrency", "As in Settings"),
    "temperature": ("Temperature", "The usual"),
    "seed": ("Seed", "Any"),
}
_WITH_FRACTIONS = ("max_cost", "temperature")


def limits_in_words(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{title}: {values[name]}" for name, (title, _) in LIMITS.items() if name in values)


class Limits(QFrame):
    """Only numbers can be typed. One that is out of bounds is refused with the plan."""

    def __init__(self, change: Callable[[str, Any], object]) -> None:
        super().__init__()
        self.fields: dict[str, QLineEdit] = {name: field(*words) for name, words in LIMITS.items()}
        for name, each in self.fields.items():
            each.setMinimumWidth(40)
            number = r"[0-9]+[.,]?[0-9]{0,2}" if name in _WITH_FRACTIONS else "[0-9]+"
            each.setValidator(QRegularExpressionValidator(QRegularExpression(number), each))
            each.textEdited.connect(
                partial(lambda name, text: change(name, _with_a_point(text) or None), name)
            )
        self.setLayout(in_rows(self.fields.values()))

    def show_values(self, values: Mapping[str, Any]) -> None:
        for name, each in self.fields.items():
            if (text := str(values.get(name, ""))) != _with_a_point(each.text()):
                each.setText(text)


def _with_a_point(number: str) -> str:
    return number.replace(",", ".")
