"""A control for each option of a deep search, made from the option's own bounds and description."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtWidgets import QCheckBox, QFrame, QGridLayout, QLineEdit, QPlainTextEdit, QVBoxLayout, QWidget

from deepthink.app.window.widgets.basics import (
    Count,
    button,
    checkbox,
    column,
    field,
    label,
    row,
    styled,
    tip,
)
from deepthink.app.window.widgets.states import ask_for_path
from deepthink.engine.reasoning.deep.options import GROUP_OF, GROUPS

_IN_A_ROW = 4


class Titles(NamedTuple):
    """By the option's name."""

    sizes: dict[str, str]
    texts: Mapping[str, str] = {}
    flags: Mapping[str, str] = {}


_BRANCHES = {"strategies": "Strategies", "hypotheses": "Hypotheses"}
_SANDBOX = {"code": "Let each role run code"}
_CODE = {"default": False, "description": "In the sandbox, where each then submits one artifact."}
TITLES = {
    "tournament": Titles(
        {"n": "Candidates", "k": "Opponents", "t": "Generations", "m": "Last opponents"},
        {"rubric": "Rubric", "tests": "Tests"},
        {
            "both_orders": "Judge in both orders",
            "polish": "Polish the winner",
            "examples": "Use the task's examples",
        },
    ),
    "branches": Titles(_BRANCHES | {"iterations": "Iterations", "pool": "Alternatives"}, flags=_SANDBOX),
    "adaptive": Titles(_BRANCHES | {"passes": "Passes"}, flags=_SANDBOX),
    "evolve": Titles(
        {
            "population": "Prompts",
            "generations": "Generations",
            "items": "Items to score on",
            "held_out": "Items held out",
        },
        {"benchmark": "Benchmark", "try_on": "Open problems"},
    ),
}


class Lines(QPlainTextEdit):
    """A box of one line, which grows to a few."""

    def __init__(self, name: str, placeholder: str, changed: Callable[[str], object]) -> None:
        super().__init__(tabChangesFocus=True, placeholderText=placeholder)
        self._is_told = False
        styled(self, "small").setAccessibleName(name)
        self.textChanged.connect(lambda: self._is_told or changed(self.toPlainText()))
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self._fit()

    def show_text(self, text: str) -> None:
        if text != self.toPlainText():
            self._is_told = True
            self.setPlainText(text)
            self._is_told = False

    def _fit(self) -> None:
        lines = max(1, min(5, round(self.document().size().height())))
        self.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 19)


class Listed(Lines):
    """A list, with an item on each line."""

    def __init__(self, name: str, placeholder: str, changed: Callable[[list[str]], object]) -> None:
        super().__init__(name, placeholder, lambda text: changed(_items_in(text)))

    def show_items(self, items: Iterable[str]) -> None:
        """A line that has only been begun is no item yet, and must stay."""
        if _items_in(text := "\n".join(items)) != _items_in(self.toPlainText()):
            self.show_text(text)


def _items_in(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


class Fields(QFrame):
    """Those of one strategy. `change` gets an option's name and its new value."""

    def __init__(self, strategy: str, change: Callable[[str, Any], object]) -> None:
        super().__init__()
        self.controls: dict[str, QWidget] = {}
        self._change = change
        self._schemas = GROUPS[GROUP_OF[strategy]].model_json_schema()["properties"] | {"code": _CODE}
        titles = TITLES[strategy]
        grid = in_rows(self._count(name, title) for name, title in titles.sizes.items())
        texts = [_titled(title, *self._text(name, title)) for name, title in titles.texts.items()]
        flags = [self._flag(name, title) for name, title in titles.flags.items()]
        self.setLayout(column(grid, row(*texts), row(*flags, None, gap=16)))

    def show_values(self, values: Mapping[str, Any]) -> None:
        for name, control in self.controls.items():
            value = values.get(name, self._schemas[name]["default"])
            if isinstance(control, Listed):
                control.show_items(value)
            elif isinstance(control, Lines):
                control.show_text(value)
            elif isinstance(control, QLineEdit) and control.text().strip() != (value or ""):
                control.setText(value or "")
            elif isinstance(control, QCheckBox):
                control.setChecked(value)
            elif isinstance(control, Count) and control.value() != value:
                control.blockSignals(True)
                control.setValue(value)
                control.blockSignals(False)

    def _count(self, name: str, title: str) -> Count:
        schema = self._schemas[name]
        self.controls[name] = made = Count(title, schema["maximum"])
        made.setMinimum(schema["minimum"])
        made.setMaximumWidth(1000)
        made.setToolTip(
            tip(about := f"{schema['description']} From {schema['minimum']} to {schema['maximum']}.")
        )
        made.setAccessibleDescription(about)
        made.valueChanged.connect(partial(self._change, name))
        return made

    def _flag(self, name: str, title: str) -> QCheckBox:
        schema = self._schemas[name]
        self.controls[name] = made = checkbox(
            title,
            lambda is_on: self._change(name, None if is_on == schema["default"] else is_on),
            schema["description"],
        )
        return made

    def _text(self, name: str, title: str) -> list[QWidget]:
        about = self._schemas[name]["description"].rstrip(".").partition(", which")[0]
        if self._schemas[name].get("type") == "array":
            self.controls[name] = Listed(title, f"{about}, one a line", partial(self._change, name))
            return [self.controls[name]]
        if self._schemas[name]["default"] is not None:
            self.controls[name] = Lines(title, about, partial(self._change, name))
            return [self.controls[name]]
        self.controls[name] = path = field(title, "A CSV or JSONL file")
        path.setToolTip(about)
        path.textEdited.connect(lambda text: self._change(name, text.strip()))
        return [
            path,
            button("Choose…", partial(ask_for_path, self, title, partial(self._change, name), folder=False)),
        ]


def in_rows(controls: Iterable[QWidget]) -> QGridLayout:
    """Each under its name, in columns of one width."""
    grid = QGridLayout()
    grid.setSpacing(8)
    grid.setContentsMargins(0, 0, 0, 0)
    for place, control in enumerate(controls):
        grid.addLayout(_titled(control.accessibleName(), control), *divmod(place, _IN_A_ROW))
        grid.setColumnStretch(place % _IN_A_ROW, 1)
    return grid


def _titled(title: str, *controls: QWidget) -> QVBoxLayout:
    return column(label(title, "heading"), row(*controls), None, gap=4)
