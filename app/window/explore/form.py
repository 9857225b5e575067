"""The empty state: asking for an exploration. It is in the first paint, so it imports only Qt."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from deepthink.app.window.state import WindowState
from deepthink.app.window.widgets.basics import (
    Count,
    Select,
    button,
    centred,
    column,
    field,
    label,
    row,
    say,
    scrolling,
)
from deepthink.app.window.widgets.states import Failure, ask_for_path, examples

PACES = {"human": "Human pace", "brisk": "Brisk pace", "instant": "Instant pace"}
_PASTS = {"": "Use the journal", "fresh": "Start afresh"}
_LIMITS = {"steps": "steps", "minutes": "minutes", "until_stopped": "until stopped"}
SURPRISE = {"topic": None, "fresh": False, "surprise": True}
HEAD_HEIGHT = 36
FIELDS = ("topic", "start", "pace", "fresh", *_LIMITS)


class Form(QWidget):
    """`asked` carries arguments for `ExploreOptions.checked`."""

    asked = Signal(object)

    def __init__(self, state: WindowState) -> None:
        super().__init__()
        self.topic = field("Topic", "A topic, or nothing to let it follow its own curiosity", "large")
        self.topic.setMaxLength(500)
        self.start = field("Where to start", "Start at an address or a folder (optional)")
        self.steps, self.minutes = Count("Number of steps", 100_000), Count("Number of minutes", 100_000)
        self.limit = Select("How long", _LIMITS)
        self.pace = Select("Pace", PACES)
        self.past = Select("What the journal already has", _PASTS)
        self.surprise = button("Surprise me", self._surprise)
        self.go = button("Explore", self._ask, "primary")
        self.failure = Failure()
        self.download = label(look="caption", wrap=True)
        # Room for the choice between exploring and a task, which is added after the first paint.
        self.head = row(margins=(0, 16, 0, 0))
        self.head.addStrut(HEAD_HEIGHT)
        self._usual = (40, "human")
        self.steps.setValue(40)
        self.minutes.setValue(10)
        self._lay_out()
        self.download.hide()
        self._show_limit()
        self.setFocusProxy(self.topic)
        self.limit.currentIndexChanged.connect(self._show_limit)
        self.topic.returnPressed.connect(self._ask)
        self.start.returnPressed.connect(self._ask)
        for count in (self.steps, self.minutes):
            count.entered.connect(self._ask)
        state.keep_text("explore.topic", self.topic)
        state.keep_text("explore.start", self.start)

    def values(self) -> dict[str, Any]:
        amounts = {"steps": self.steps.value(), "minutes": self.minutes.value(), "until_stopped": True}
        limit = {self.limit.value: amounts[self.limit.value]}
        manner = {"pace": self.pace.value, "fresh": bool(self.past.value)}
        return {"topic": self.topic.text(), "start": self.start.text(), **manner, **limit}

    def keep_draft(self, values: Mapping[str, Any]) -> None:
        if not values.get("surprise"):
            self.topic.setText(str(values.get("topic") or ""))
            self.past.select("fresh" * bool(values.get("fresh")))
        self.start.setText(str(values.get("start") or ""))
        for name, amount in (("steps", self.steps), ("minutes", self.minutes), ("until_stopped", None)):
            if value := values.get(name):
                self.limit.select(name)
                if amount and isinstance(value, int | float):
                    amount.setValue(round(min(value, amount.maximum())))
        self.pace.select(values.get("pace") or self.pace.value)
        self.go.setText("Explore")
        self.failure.hide()

    def drop_draft(self, topic: str | None) -> None:
        """Once it has been explored, unless another has taken its place meanwhile."""
        if self.topic.text() == topic:
            self.topic.clear()

    def set_usual(self, steps: int, pace: str) -> None:
        """Follow the settings, except where the user has chosen otherwise here."""
        if self.steps.value() == self._usual[0]:
            self.steps.setValue(min(steps, self.steps.maximum()))
        if self.pace.value == self._usual[1]:
            self.pace.select(pace)
        self._usual = (steps, pace)

    def set_download(self, size: str | None) -> None:
        say(self.download, size and f"The first exploration downloads the built-in model ({size}).")

    def suggest(self, topic: str) -> None:
        self.topic.setText(topic)
        self.topic.setFocus()

    def _ask(self) -> None:
        self.asked.emit(self.values())

    def _surprise(self) -> None:
        self.asked.emit(self.values() | SURPRISE)

    def _show_limit(self) -> None:
        self.steps.setVisible(self.limit.value == "steps")
        self.minutes.setVisible(self.limit.value == "minutes")

    def _choose_folder(self) -> None:
        ask_for_path(self, "Choose a folder of pages", self.start.setText, folder=True)

    def _lay_out(self) -> None:
        self.limit.setToolTip("How long it explores. A step is one action in the browser")
        self.pace.setToolTip("How fast the pointer, wheel and keys move")
        self.past.setToolTip("With the journal, it passes over what earlier entries have noted")
        self.surprise.setToolTip("A topic from your open questions and stars, or by chance")
        lead = "Deepthink browses while you watch, and writes up what it finds with a source for every fact."
        manner = row(self.steps, self.minutes, self.limit, self.pace, self.past)
        manner.setStretchFactor(self.past, 1)
        actions = row(self.download, None, self.surprise, self.go)
        actions.setStretch(0, 1000)
        content = column(
            None,
            label("What shall I explore?", "title"),
            label(lead, "lead", wrap=True),
            12,
            self.topic,
            row(self.start, button("Choose folder…", self._choose_folder)),
            manner,
            4,
            actions,
            self.failure,
            24,
            label("For example", "heading"),
            examples(self.suggest),
            None,
        )
        self.setLayout(column(self.head, scrolling(centred(content, 560, 24)), gap=0))
