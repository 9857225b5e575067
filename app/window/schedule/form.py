"""The form for a new schedule, or for changing one. It shows only what the chosen kind takes."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QFrame, QWidget

from deepthink.agent.schedule.order import TAKEN, USUAL_MINUTES, Order
from deepthink.agent.schedule.schedules import Clock, Schedule
from deepthink.agent.schedule.timing import Timing, local_zone
from deepthink.app.window.schedule.wording import when_in_words
from deepthink.app.window.widgets.basics import (
    Select,
    button,
    column,
    field,
    frame,
    label,
    row,
    say,
    shortcut,
    styled,
)
from deepthink.engine.errors import InputError

CHOICES = {
    "explore": "Explore a topic",
    "surprise": "Surprise me",
    "research": "Write a report",
    "watch": "Watch a page",
    "routine": "Run a routine",
    "digest": "Write the weekly digest",
}
_SUBJECTS = {
    "explore": ("Topic", "Or nothing, to let it follow its own curiosity"),
    "research": ("Question", "What the report is to answer"),
    "watch": ("Question", "Such as “What does it cost?”, or nothing for any change"),
}
_ADDRESSES = {
    "explore": ("Start at", "An address or a folder (optional)"),
    "research": ("Also read", "Addresses, with spaces between (optional)"),
    "watch": ("Page", "Its address"),
}
_USUAL_TIMES = {"watch": "every 6 hours", "research": "mondays at 08:00", "digest": "sundays at 18:00"}
_LIMITS = {"minutes": "Minutes", "steps": "Steps", "max_calls": "Calls", "max_cost": "Dollars"}


class ScheduleForm(QFrame):
    submitted = Signal()
    cancelled = Signal()
    edited = Signal()

    def __init__(self, clock: Clock) -> None:
        super().__init__()
        self.usual_zone = ""
        with suppress(InputError):
            self.usual_zone = local_zone()
        self.kind = Select("What to do", CHOICES)
        self.routine = Select("Routine", {})
        self.subject, self.address = field("Topic or question"), field("Address")
        self.when = field("When", "daily at 08:00, weekdays, every 6 hours, or a cron line")
        self.zone = field("Time zone", "Such as Europe/Berlin")
        self.limits = {name: field(f"{title} for each run", "Any") for name, title in _LIMITS.items()}
        self.coming = label(look="caption", wrap=True)
        self.problem = label(look="error", wrap=True)
        self.add = button("Add schedule", self.submitted.emit, "primary")
        self.editing: Schedule | None = None
        self._clock = clock
        # The routines are listed only after the form has opened.
        self._wanted_routine = ""
        self._lines = QFormLayout()
        self._texts = {"subject": self.subject, "address": self.address, "when": self.when, "zone": self.zone}
        self._texts |= self.limits
        self._titles = {widget: label() for widget in (self.subject, self.address)}
        self._limits = {
            name: frame(row(label(_LIMITS[name], "caption"), limit)) for name, limit in self.limits.items()
        }
        self.zone.setText(self.usual_zone)
        self.limits["minutes"].setPlaceholderText(str(USUAL_MINUTES))
        self.limits["steps"].setPlaceholderText("Usual")
        self._lay_out()
        self.kind.currentIndexChanged.connect(self._show_kind)
        for each in (self.when, self.zone):
            each.textChanged.connect(self._show_coming)
        self.kind.activated.connect(self.edited)
        self.routine.activated.connect(self._choose_routine)
        for each in self._texts.values():
            each.returnPressed.connect(self.submitted)
            each.textEdited.connect(self.edited)
        shortcut(self, "Esc", self.cancelled.emit)
        self._show_kind()

    def order(self) -> Order:
        choice, address = self.kind.value, self.address.text().strip()
        asked = {"kind": choice} | {name: each for name, each in self.changes().items() if each is not None}
        if choice == "surprise":
            asked |= {"kind": "explore", "surprise": True}
        elif choice == "routine":
            asked["subject"] = self.routine.value
        elif choice in _SUBJECTS:
            asked |= {"start": address or None} if choice == "explore" else {"urls": address.split()}
        return Order.checked(**asked)

    def changes(self) -> dict[str, Any]:
        """What may be edited. A limit that is left empty is None."""
        asked: dict[str, Any] = {"when": self.when.text(), "zone": self.zone.text().strip()}
        if self.kind.value in _SUBJECTS:
            asked["subject"] = self.subject.text()
        for name in filter(self._takes, self.limits):
            asked[name] = self.limits[name].text().strip().lstrip("$") or None
        return asked

    def draft(self) -> dict[str, str]:
        """Of a new schedule. One that is being edited is stored as it was."""
        texts = {name: each.text() for name, each in self._texts.items()}
        return {} if self.editing else {"kind": self.kind.value, "routine": self._wanted_routine, **texts}

    def take(self, draft: Mapping[str, object]) -> None:
        self.kind.select(str(draft.get("kind")))
        self._wanted_routine = str(draft.get("routine", ""))
        for name, each in self._texts.items():
            if isinstance(text := draft.get(name), str):
                each.setText(text)

    def edit(self, schedule: Schedule) -> None:
        order = schedule.order
        self._begin(schedule)
        self.kind.select("surprise" if order.surprise else order.kind)
        self.offer_routines([order.subject])
        self.subject.setText(order.subject)
        self.address.setText(order.start or " ".join(order.urls))
        self._lines.setRowVisible(self.address, bool(self.address.text()))
        self.when.setText(order.when)
        self.zone.setText(order.zone)
        for name, value in order.model_dump(include=set(self.limits), exclude_defaults=True).items():
            self.limits[name].setText(str(value).removesuffix(".0"))

    def clear(self) -> None:
        self._begin(None)
        self.zone.setText(self.usual_zone)
        self._show_kind()

    def offer_routines(self, names: list[str]) -> None:
        self.routine.clear()
        for name in names:
            self.routine.addItem(name, name)
        if not names:
            self.routine.addItem("None yet: save a finished task as a routine first", "")
        self.routine.select(self._wanted_routine)

    def _choose_routine(self) -> None:
        self._wanted_routine = self.routine.value
        self.edited.emit()

    def _begin(self, editing: Schedule | None) -> None:
        self.editing, self._wanted_routine = editing, ""
        for each in (self.subject, self.address, self.when, *self.limits.values()):
            each.setText("")
        for fixed in (self.kind, self.routine, self.address):
            fixed.setEnabled(editing is None)
        self.add.setText("Save changes" if editing else "Add schedule")
        say(self.problem, None)

    def _takes(self, name: str) -> bool:
        kind = "explore" if self.kind.value == "surprise" else self.kind.value
        return name == "minutes" or any(name in taken for each, taken in TAKEN.items() if each == kind)

    def _show_kind(self) -> None:
        choice = self.kind.value
        for edit, wordings in ((self.subject, _SUBJECTS), (self.address, _ADDRESSES)):
            title, hint = wordings.get(choice, ("", ""))
            self._lines.setRowVisible(edit, bool(title))
            self._titles[edit].setText(title)
            edit.setAccessibleName(title)
            edit.setPlaceholderText(hint)
        self._lines.setRowVisible(self.routine, choice == "routine")
        for name, limit in self._limits.items():
            limit.setVisible(self._takes(name))
        if not self.when.isModified():
            self.when.setText(_USUAL_TIMES.get(choice, "daily at 08:00"))
        say(self.problem, None)

    def _show_coming(self) -> None:
        try:
            timing = Timing.of(self.when.text(), self.zone.text().strip())
        except InputError as error:
            self.coming.setText(str(error))
            return
        times: list[datetime] = [now := self._clock()]
        for _ in range(3):
            times.append(timing.after(times[-1], self.editing.created if self.editing else now))
        self.coming.setText(f"Next: {', '.join(when_in_words(each, now) for each in times[1:])}")

    def _lay_out(self) -> None:
        self.zone.setFixedWidth(170)
        for limit in self.limits.values():
            limit.setFixedWidth(64)
        lines: list[tuple[QWidget, QWidget]] = [
            (label("What"), self.kind),
            *((title, edit) for edit, title in self._titles.items()),
            (label("Routine"), self.routine),
            (label("When"), frame(row(self.when, self.zone))),
            (label(), self.coming),
            (label("Each run"), frame(row(*self._limits.values(), None, gap=16))),
        ]
        self._lines.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for title, control in lines:
            title.setFixedWidth(72)
            self._lines.addRow(title, control)
        buttons = row(None, button("Cancel", self.cancelled.emit), self.add)
        styled(self, "chosen").setLayout(column(self._lines, self.problem, buttons, gap=12, margins=16))
