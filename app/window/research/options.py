"""The options of a piece of research that most questions do without."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFrame, QGridLayout, QWidget

from deepthink.agent.researching.options import ResearchOptions
from deepthink.agent.researching.output.styles import STYLES
from deepthink.agent.researching.stock.figures import INPUTS, LABELS, check_figures, typed_figure
from deepthink.app.window.widgets.basics import Count, Select, column, field, frame, label, row, styled
from deepthink.engine.errors import InputError
from deepthink.engine.settings import ResearchSettings

OPTIONS = ("style", "depth", "credibility", "academic", "plain_prose")

_DEPTHS = {"1": "No follow-up searches", "2": "One round of follow-ups", "3": "Two rounds of follow-ups"}
_ABOUT_FIGURES = (
    "Your own figures for a valuation. One that you leave empty comes from the sources, or is assumed."
)
_FIGURES_IN_A_ROW = 3


class Options(QFrame):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.styles = Select("Style of the references", {str(name): text for name, text in STYLES.items()})
        self.rounds = Select("Depth of the search", _DEPTHS)
        self.credibility = Count("Least credibility of a source", 100)
        self.academic = QCheckBox("Academic sources only")
        self.plain_prose = QCheckBox("Rewrite stiff sentences plainly")
        self._usual = ResearchSettings()
        self.credibility.setMinimum(0)
        self.credibility.setToolTip(
            "A page that scores less, of 100, is not used. The trail gives the reasons"
        )
        self.academic.setToolTip("Such as scholarly publishers, preprint servers and universities")
        self.plain_prose.setToolTip("Each rewritten sentence is checked against its quote again")
        self.show_values({})
        for changed in (
            self.styles.currentIndexChanged,
            self.rounds.currentIndexChanged,
            self.credibility.valueChanged,
            self.academic.toggled,
            self.plain_prose.toggled,
        ):
            changed.connect(self.changed)
        choices = row(
            _titled("References", self.styles),
            _titled("Depth", self.rounds),
            _titled("Least credibility", self.credibility),
            gap=12,
        )
        choices.setStretch(0, 2)
        choices.setStretch(1, 3)
        switches = row(self.academic, self.plain_prose, None, gap=16)
        styled(self, "card").setLayout(column(choices, switches, gap=12, margins=12))

    def values(self) -> dict[str, Any]:
        return {
            "style": self.styles.value,
            "depth": int(self.rounds.value),
            "credibility": self.credibility.value(),
            "academic": self.academic.isChecked(),
            "plain_prose": self.plain_prose.isChecked(),
        }

    def unusual(self) -> dict[str, Any]:
        return {name: value for name, value in self.values().items() if value != self._defaults[name]}

    def show_values(self, given: Mapping[str, Any]) -> None:
        """What is not given, or is not of its type, is as usual."""
        values = {
            name: given[name] if isinstance(given.get(name), type(usual)) else usual
            for name, usual in self._defaults.items()
        }
        self.styles.select(values["style"])
        self.rounds.select(str(values["depth"]))
        self.credibility.setValue(max(0, min(100, values["credibility"])))
        self.academic.setChecked(values["academic"])
        self.plain_prose.setChecked(values["plain_prose"])

    def set_usual(self, usual: ResearchSettings) -> None:
        """Follow the settings, except where the user has chosen otherwise here."""
        chosen, self._usual = self.unusual(), usual
        self.show_values(chosen)

    @property
    def _defaults(self) -> dict[str, Any]:
        defaults = {name: ResearchOptions.model_fields[name].default for name in OPTIONS}
        return defaults | {"style": self._usual.style, "credibility": self._usual.credibility}

    def set_searching(self, is_searching: bool) -> None:
        for widget in (self.rounds, self.credibility, self.academic):
            widget.setEnabled(is_searching)


class Figures(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.fields = {name: field(text) for name, text in LABELS.items()}
        grid = QGridLayout()
        grid.setSpacing(12)
        for number, (name, edit) in enumerate(self.fields.items()):
            grid.addWidget(_titled(LABELS[name], edit), *divmod(number, _FIGURES_IN_A_ROW))
        styled(self, "card").setLayout(column(label(_ABOUT_FIGURES, "caption", wrap=True), grid, margins=12))

    def values(self) -> dict[str, float]:
        typed = {name: edit.text().strip() for name, edit in self.fields.items()}
        return dict(typed_figure(name, text) for name, text in typed.items() if text)

    def take(self, figures: dict[str, float]) -> None:
        # A command line may have called them by other names.
        with suppress(InputError):
            figures = check_figures(figures)
        for name, edit in self.fields.items():
            sign = "%" * (INPUTS[name].unit == "rate")
            edit.setText(f"{figures[name]:.12g}{sign}" if name in figures else "")


def _titled(title: str, widget: QWidget) -> QWidget:
    return frame(column(label(title, "heading"), widget, None, gap=4))
