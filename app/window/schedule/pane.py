"""The Schedule pane: each schedule with its next time and its firings, and the form to add or edit one."""

import asyncio
import math
from contextlib import suppress
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QWidget

from deepthink.agent.browsing.routines.routines import Routines
from deepthink.agent.schedule.firings import Firing
from deepthink.agent.schedule.scheduler import Scheduler
from deepthink.agent.schedule.schedules import Schedule
from deepthink.app.window.schedule.form import ScheduleForm
from deepthink.app.window.schedule.wording import ENDINGS, KINDS, when_in_words
from deepthink.app.window.state import WindowState
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.theme import CAPTION
from deepthink.app.window.widgets.basics import button, centred, column, frame, label, row, say, scrolling
from deepthink.app.window.widgets.shelf import Shelf, shelf_line
from deepthink.app.window.widgets.states import examples
from deepthink.app.window.widgets.words import Words
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import DeepthinkError, StorageError

_LEAD = (
    "Deepthink explores, reports and watches pages while you are away, as long as it is open or in the tray."
)
_EXAMPLES = {
    "Surprise me every morning": "surprise",
    "Tell me when a price changes": "watch",
    "Sum up my week on Sundays": "digest",
}
_MOST_FIRINGS = 20
_DRAFT = "schedule.draft"

Standing = list[tuple[Schedule, list[Firing]]]


class SchedulePane(Shelf):
    run_asked = Signal(str)
    firing_asked = Signal(object)

    def __init__(self, engine: Deepthink, tasks: Tasks, scheduler: Scheduler, state: WindowState) -> None:
        super().__init__(tasks)
        self.form = ScheduleForm(scheduler.schedules.clock)
        self.start = button("New schedule", self.new, "primary")
        self.spent = label(look="caption", wrap=True)
        self._engine = engine
        self._state = state
        self._scheduler = scheduler
        self._schedules = scheduler.schedules
        self._unfolded: set[str] = set()
        self._shown: Standing = []
        self._was_idle = True
        # The buttons are made anew with each change, and the one in the same place gets the focus back.
        self._buttons: dict[tuple[str, int], QPushButton] = {}
        self._focused: tuple[str, int] | None = None
        self._saving: asyncio.Task[None] | None = None
        choose = examples(lambda text: self.new(_EXAMPLES[text]), list(_EXAMPLES))
        self._empty = frame(column(16, label("For example", "heading"), choose))
        head = row(label("Schedule", "title"), None, self.start)
        parts = (
            label(_LEAD, "lead", wrap=True),
            self.spent,
            8,
            self.form,
            self.problem,
            self._list,
            self._empty,
        )
        self._page = scrolling(centred(column(head, *parts, None), margins=(32, 28, 32, 32)))
        self.setLayout(column(self._page))
        self.setFocusProxy(self.start)
        self.form.hide()
        self._empty.hide()
        self.form.submitted.connect(self._submit)
        self.form.cancelled.connect(self._close_form)
        if draft := self._draft:
            self.form.take(draft)
            self.new()
        state.follow(_DRAFT, lambda: self.form.draft() or self._draft, self.form.edited)

    @property
    def _draft(self) -> dict[str, object]:
        """Of a new schedule. It outlasts the editing of another."""
        return self._state.get(_DRAFT, dict[str, object]())

    def new(self, kind: str = "") -> None:
        if self.form.editing:
            self.form.clear()
            if draft := self._draft:
                self.form.take(draft)
        if kind:
            self.form.kind.select(kind)
        self._open_form(self.form.kind)
        self._tasks.start(self._offer_routines())

    def unfold(self, id: str) -> None:
        self._unfolded.add(id)
        self.load()

    def refresh(self) -> None:
        """Only if something has changed, so that the pointer and the focus are left alone."""
        self._tasks.start(self._load_if_changed())

    def showEvent(self, _event: object) -> None:
        self.load()

    async def _load_if_changed(self) -> None:
        with suppress(StorageError):
            if await self._standing() != self._shown or self._was_idle != (self._scheduler.current is None):
                self.load()

    async def _standing(self) -> Standing:
        firings = self._schedules.firings
        return [(each, await firings.of(each.id, _MOST_FIRINGS)) for each in await self._schedules.all()]

    async def _read(self) -> list[QWidget]:
        standing = await self._standing()
        spent = await self._schedules.firings.spent_on(self._schedules.clock())
        caps = self._engine.settings.schedule
        cap = "" if math.isinf(caps.daily_cost) else f" of ${caps.daily_cost:.2f}"
        calls = f"{spent.calls:,} of {caps.daily_calls:,} model calls"
        self.spent.setText(f"Today: {calls}, and ${spent.cost:.2f}{cap}. The caps are in Settings.")
        self._focused = next((place for place, each in self._buttons.items() if each.hasFocus()), None)
        self._shown, self._buttons, self._was_idle = standing, {}, self._scheduler.current is None
        return [self._card(*each) for each in sorted(standing, key=lambda each: each[0].created)]

    def _loaded(self) -> None:
        self._empty.setVisible(not self.lines and self.form.isHidden())
        if self._focused in self._buttons:
            self._buttons[self._focused].setFocus()

    def _card(self, schedule: Schedule, firings: list[Firing]) -> QWidget:
        order, now, is_unfolded = schedule.order, self._schedules.clock(), schedule.id in self._unfolded
        due = f"next {when_in_words(schedule.due, now)}" if schedule.due else "paused"
        zone = f" ({order.zone})" * (order.zone != self.form.usual_zone)
        about = " · ".join([KINDS[order.kind], order.when + zone, due, *order.urls[:1]])
        lines = [shelf_line(order.title, about, *self._controls(schedule, firings))]
        lines += map(self._firing, firings if is_unfolded else firings[:1])
        if len(firings) > 1:
            fold = button("Show less" if is_unfolded else "History", partial(self._fold, schedule.id), "link")
            self._buttons[schedule.id, -1] = fold
            lines.append(frame(row(fold, None)))
        return frame(column(*lines, margins=(16, 12, 16, 12)), "card")

    def _controls(self, schedule: Schedule, firings: list[Firing]) -> list[QPushButton]:
        id, schedules = schedule.id, self._schedules
        if firings and firings[0].status == "running":
            run = button("Stop", partial(self._stop, schedule))
        else:
            run = button("Run now", partial(self.run_asked.emit, id))
            run.setEnabled(self._was_idle)
        title, switch = ("Pause", schedules.pause) if schedule.due else ("Resume", schedules.resume)
        toggle = button(title, partial(self.change, partial(switch, id)))
        controls = [run, toggle, button("Edit", partial(self._edit, schedule))]
        for each in controls:
            each.setAccessibleName(f"{each.text()}: {schedule.order.title}")
        controls.append(self._remover(schedule.order.title, partial(schedules.remove, id)))
        self._buttons |= {(id, place): each for place, each in enumerate(controls)}
        return controls

    def _firing(self, firing: Firing) -> QWidget:
        ending, tone = ENDINGS[firing.status]
        when = label(when_in_words(firing.started, self._schedules.clock()), "caption")
        head = frame(column(Words(ending, tone, CAPTION, bold=True), when, None, gap=0))
        head.setFixedWidth(120)
        line = row(head, column(Words(firing.summary, "text", CAPTION), None))
        line.setStretch(1, 1)
        if firing.entry or firing.status == "needs_approval":
            show = button(
                "Read" if firing.entry else "Review", partial(self.firing_asked.emit, firing), "link"
            )
            line.addLayout(column(show, None))
        return frame(line)

    def _stop(self, schedule: Schedule) -> None:
        if self._scheduler.current and self._scheduler.current.id == schedule.id:
            self._scheduler.stop()
        else:
            self.change(partial(self._schedules.stop, schedule))

    def _fold(self, id: str) -> None:
        self._unfolded ^= {id}
        self.load()

    async def _offer_routines(self) -> None:
        routines = await Routines(self._engine).list()
        if not self.form.editing:
            self.form.offer_routines([routine.name for routine in routines])

    def _edit(self, schedule: Schedule) -> None:
        self.form.edit(schedule)
        self._open_form(self.form.when)

    def _open_form(self, first: QWidget) -> None:
        self.form.show()
        first.setFocus()
        self.start.setEnabled(False)
        self._empty.hide()
        self._page.verticalScrollBar().setValue(0)

    def _submit(self) -> None:
        if self._saving is None or self._saving.done():
            self._saving = self._tasks.start(self._save())

    async def _save(self) -> None:
        try:
            if self.form.editing:
                await self._schedules.edit(self.form.editing.id, self.form.changes())
            else:
                await self._schedules.add(self.form.order())
        except DeepthinkError as error:
            say(self.form.problem, str(error))
        else:
            if not self.form.editing:
                self.form.clear()
            self._close_form()

    def _close_form(self) -> None:
        if not self.form.editing:
            self._state.set(_DRAFT, None)
        self.start.setEnabled(True)
        self.start.setFocus()
        self.form.problem.hide()
        self.form.hide()
        self.load()
