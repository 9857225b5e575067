"""What the form offers beside a new task: what other programs ask, unfinished tasks and routines."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QGridLayout, QPushButton, QWidget

from deepthink.agent import mcp
from deepthink.agent.browsing.routines.parameters import filled
from deepthink.agent.browsing.routines.routine import Routine
from deepthink.agent.browsing.routines.routines import Routines
from deepthink.agent.browsing.task.record import KIND
from deepthink.app.window.schedule.wording import when_in_words
from deepthink.app.window.task.approval import ApprovalCard
from deepthink.app.window.task.wish import Wish
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.basics import button, column, field, frame, label, say, styled
from deepthink.app.window.widgets.shelf import Shelf, shelf_line
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import DeepthinkError
from deepthink.engine.runs.approvals import Answer, Pending
from deepthink.engine.runs.runs import RunListing

Ask = Callable[[Wish], None]

_UNFINISHED = {
    "needs_approval": "Waits to go on",
    "stopped": "Stopped",
    "interrupted": "Interrupted",
    "failed": "Failed",
}
_MOST_UNFINISHED = 3
_POLL_MILLISECONDS = 1000


class _FormShelf(Shelf):
    def __init__(self, heading: str, engine: Deepthink, tasks: Tasks, ask: Ask) -> None:
        super().__init__(tasks)
        self._engine = engine
        self._ask = ask
        self.setLayout(column(label(heading, "heading"), self._list, self.problem, margins=(0, 24, 0, 0)))
        self.hide()

    def _loaded(self) -> None:
        self.setVisible(bool(self.lines) or not self.problem.isHidden())


class CallersShelf(_FormShelf):
    """The approvals that calls and jobs of MCP wait for. They come from other processes, and so it polls."""

    def __init__(self, engine: Deepthink, tasks: Tasks, ask: Ask) -> None:
        super().__init__("Other programs ask", engine, tasks, ask)
        self._seen: list[Pending] = []
        self._timer = QTimer(self, interval=_POLL_MILLISECONDS)
        self._timer.timeout.connect(lambda: tasks.start(self._poll()))

    def watch(self, is_watching: bool) -> None:
        if is_watching:
            self._timer.start()
            self.load()
        else:
            self._timer.stop()

    async def _poll(self) -> None:
        """Cards are made anew only on a change, since a new one cannot be pressed at once."""
        with suppress(DeepthinkError):
            if await self._engine.approvals.pending() != self._seen:
                self.load()

    async def _read(self) -> list[QWidget]:
        self._seen = await self._engine.approvals.pending()
        # A session puts the question of a task that it waits for as its own, which is the later one.
        asked = {
            (session.run, each.approval.binding): (each, session)
            for each in self._seen
            if (session := await self._session_of(each.run))
        }
        return [self._card(*each) for each in asked.values()]

    async def _session_of(self, run: str) -> RunListing | None:
        listing = await self._engine.runs.find(run)
        if listing.kind == mcp.KIND:
            return listing
        return await self._session_of(listing.parent) if listing.parent else None

    def _card(self, pending: Pending, session: RunListing) -> QWidget:
        def answer(given: Answer) -> None:
            card.arm(False)
            self.change(partial(self._engine.approvals.answer, pending.approval.id, given))

        card = ApprovalCard(pending.approval, is_wide=True)
        card.answered.connect(answer)
        about = label(f"{session.title} · approval {pending.approval.id}", "caption", wrap=True)
        return frame(column(about, card, gap=4))


class UnfinishedShelf(_FormShelf):
    """All that wait for an approval, and the latest few others."""

    def __init__(self, engine: Deepthink, tasks: Tasks, ask: Ask) -> None:
        super().__init__("Not finished", engine, tasks, ask)

    async def _read(self) -> list[QWidget]:
        pending = {each.run: each.approval for each in await self._engine.approvals.pending()}
        runs = [each for each in await self._engine.runs.listings(kind=KIND) if each.status in _UNFINISHED]
        waiting = [each for each in runs if each.status == "needs_approval"]
        lines: list[QWidget] = []
        for listing in [*waiting, *[each for each in runs if each not in waiting][:_MOST_UNFINISHED]]:
            approval, began = pending.get(listing.run), when_in_words(listing.created)
            state = f"Needs your approval: {approval.action}" if approval else _UNFINISHED[listing.status]
            resume = button("Resume", partial(self._ask, Wish(listing.title, run=listing.run)))
            resume.setAccessibleName(f"Resume {listing.title}")
            lines.append(
                frame(column(shelf_line(listing.title, f"{began} · {state}", resume), margins=12), "card")
            )
        return lines


class RoutineCard(QFrame):
    def __init__(self, routine: Routine, ask: Ask, remove: QPushButton) -> None:
        super().__init__()
        self.values = {name: field(name) for name in routine.parameters}
        self.run, self.remove = button("Run", self._run), remove
        self._routine = routine
        self._ask = ask
        self.run.setAccessibleName(f"Run {routine.name}")
        parameters = QGridLayout()
        for line, (name, edit) in enumerate(self.values.items()):
            edit.setText(routine.parameters[name])
            edit.returnPressed.connect(self._run)
            parameters.addWidget(label(name, "caption"), line, 0)
            parameters.addWidget(edit, line, 1)
        goal = filled(routine.goal, routine.parameters)
        layout = column(shelf_line(routine.name, goal, remove, self.run), parameters, margins=12)
        styled(self, "card").setLayout(layout)

    def _run(self) -> None:
        values = {name: edit.text() for name, edit in self.values.items()}
        self._ask(Wish(self._routine.name, routine=self._routine.name, values=values))


class RoutineShelf(_FormShelf):
    def __init__(self, engine: Deepthink, tasks: Tasks, ask: Ask) -> None:
        super().__init__("Routines", engine, tasks, ask)

    async def _read(self) -> list[QWidget]:
        routines = Routines(self._engine)
        listed = await routines.list()
        if routines.problems:
            say(self.problem, "\n".join(routines.problems))
        return [
            RoutineCard(each, self._ask, self._remover(each.name, partial(routines.remove, each.name)))
            for each in listed
        ]
