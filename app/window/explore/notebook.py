"""The column beside the browser: focus, trail, discoveries, steps, and the box to steer with."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame

from deepthink.agent.browsing.explore.events import (
    BuiltOn,
    Discovered,
    Focused,
    PageRead,
    Remarked,
    StepTaken,
    Surprised,
)
from deepthink.agent.browsing.explore.record import Record
from deepthink.agent.journal.trail import trail_of
from deepthink.app.window.explore.steps import ROW_HEIGHT, Steps
from deepthink.app.window.widgets.basics import column, field, label, say, scrolling, styled, tip
from deepthink.app.window.widgets.finds import FindCard
from deepthink.app.window.widgets.trail import Trail
from deepthink.engine.runs.events import Event
from deepthink.engine.web.folders import site_name

# The entry has them all; here each one more makes every resize slower.
_MOST_CARDS = 50
_MOST_STOPS = 120
_LONGEST_FOCUS = 220


class Notebook(QFrame):
    steered = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.mood = label("Current focus", "heading")
        self.focus = label("Getting my bearings…", "reading", wrap=True)
        self.why = label(look="caption", wrap=True)
        self.trail = Trail(96)
        self.found = label("Discoveries", "heading")
        self.cards: list[FindCard] = []
        self.steps = Steps()
        self.steer = field("Steer the exploration", "Steer it: “more about bees”", "roomy")
        self._none_yet = label("None yet. Each will come with the line it rests on.", "caption", wrap=True)
        self._pile = column(self._none_yet, None)
        self._finds = scrolling(self._pile)
        self._finds.setMinimumHeight(60)
        self._finds.setAccessibleName("Discoveries, newest first")
        self.steer.setMaxLength(500)
        self.steer.returnPressed.connect(self._send)
        layout = column(
            *(self.mood, self.focus, self.why, self.trail, 2, self.found, self._finds, 2),
            *(label("Steps", "heading"), self.steps, self.steer),
            margins=16,
        )
        self.why.hide()
        layout.setStretchFactor(self._finds, 1)
        styled(self, "inspector").setLayout(layout)

    def take(self, event: Event, record: Record) -> None:
        self._note(event, record)
        if event.type in (PageRead.type, Discovered.type):
            self._show_trail(record)

    def catch_up(self, events: list[Event], record: Record) -> None:
        for event in events:
            self._note(event, record)
        self._show_trail(record)

    def _note(self, event: Event, record: Record) -> None:
        match payload := event.payload(StepTaken, Discovered, Focused, Remarked, BuiltOn, Surprised):
            case StepTaken():
                self.steps.add(
                    payload.text.removesuffix("."), payload.number, "text" if payload.ok else "warning"
                )
                self.mood.setText(f"Current focus · {record.mood}")
            case Discovered():
                self._add_card(payload)
            case Focused():
                is_long = len(payload.text) > _LONGEST_FOCUS
                self.focus.setText(payload.text[:_LONGEST_FOCUS].rstrip() + "…" * is_long)
                self.focus.setToolTip(tip(payload.text) if is_long else "")
            case Remarked() | BuiltOn():
                self.steps.add(payload.text)
            case Surprised():
                say(self.why, payload.text)

    def resizeEvent(self, _event: QResizeEvent) -> None:
        is_low = self.height() < 700
        self.trail.setFixedHeight(64 if is_low else 96)
        self.steps.setFixedHeight(ROW_HEIGHT * (3 if is_low else 6))
        styled(self.focus, "" if is_low else "reading")

    def end(self) -> None:
        """There is nothing left to steer."""
        if self.steer.hasFocus():
            # Or a button would get the focus, and with it what is still being typed.
            self.setFocus()
        self.steer.hide()

    def _show_trail(self, record: Record) -> None:
        self.trail.show_stops(trail_of(replace(record, pages=record.pages[-_MOST_STOPS:])))

    def _add_card(self, found: Discovered) -> None:
        card = FindCard("" if found.check == "verbatim" else found.note, found.quote, site_name(found.url))
        card.setToolTip(tip(found.title))
        self._none_yet.hide()
        self.found.setText(f"Discoveries ({found.number})")
        self.cards.append(card)
        self._pile.insertWidget(0, card)
        if len(self.cards) > _MOST_CARDS:
            self.cards.pop(0).deleteLater()

    def _send(self) -> None:
        if text := self.steer.text().strip():
            self.steer.clear()
            self.steps.add(f"You: {text}")
            self.steered.emit(text)
