"""One task on screen."""

from contextlib import suppress
from functools import partial
from urllib.parse import urljoin

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from deepthink.agent.browsing.routines.routines import Routines
from deepthink.agent.browsing.task.result import TaskResult
from deepthink.agent.browsing.task.task import Task
from deepthink.app.window.live.outing import IN_CONTROL, Watched
from deepthink.app.window.live.wording import spent, step_of
from deepthink.app.window.task.keeping import Keeping
from deepthink.app.window.task.real_window import RealWindow, RealWindowState
from deepthink.app.window.task.report import Report
from deepthink.app.window.task.routine import RoutineForm
from deepthink.app.window.task.side import Side
from deepthink.app.window.task.wish import Wish
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.basics import button, column, frame, row
from deepthink.app.window.widgets.switch import Switch
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import DeepthinkError, InputError
from deepthink.engine.runs.approvals import Answer
from deepthink.engine.text import counted

_ENDINGS = {"done": "Finished", "stopped": "Stopped", "needs_approval": "Needs approval"}
_MENDED = "A step of the routine no longer fitted, so the routine was mended."


class TaskLive(Watched):
    """`asked` carries the `Wish` to resume it. `called` says why it waits for the user, or is empty."""

    asked = Signal(object)
    called = Signal(str)
    entry_asked = Signal(object)

    def __init__(self, engine: Deepthink, tasks: Tasks, real_window: RealWindow) -> None:
        side = Side()
        super().__init__(tasks, side, "New task")
        self.task: Task | None = None
        self.result: TaskResult | None = None
        self.report: Report | None = None
        self.side = side
        self.resume = button("Resume", lambda: self.asked.emit(self.again), "primary")
        self.save = button("Save as routine", self._offer_saving)
        self.switch = Switch({"result": "Result", "page": "Last page"}, "result")
        self._engine = engine
        self._real_window = real_window
        self._signs_in_at: str | None = None
        self._goes_on = False
        self._stack = QStackedWidget()
        self._stack.addWidget(self.view)
        self._switch_line = frame(row(None, self.switch, None))
        content = frame(column(RealWindowState(real_window), self._switch_line, self._stack, gap=10))
        self._lay_out(content, self.save, self.resume)
        self._switch_line.hide()
        self.halt.setToolTip("Esc")
        self.switch.chosen.connect(self._show_side)
        side.answered.connect(lambda id, answer: tasks.start(self._answer(id, answer)))
        side.sign_in_asked.connect(self._sign_in)
        real_window.changed.connect(self._follow_real_window)
        real_window.ended.connect(self._go_on)

    @property
    def again(self) -> Wish:
        assert self.task is not None
        return Wish(self.title.text(), run=self.task.run.id)

    async def do(self, wish: Wish) -> TaskResult:
        self.task = task = await wish.task(
            self._engine, watcher=self.view, view=self._view_size(), report=self._report
        )
        task.subscribe(lambda _: self._refresh())
        self.side.steered.connect(task.steer)
        self.notices.pass_over(task.record.notices)
        with self._watching(task, " ".join(wish.title.split())):
            self.result = result = await task.go()
            await self._mend(task)
        if result.status == "done" or result.table or result.downloads:
            self._show_report(task, result)
        if self._signs_in_at is not None:
            self._open_real_window(self._signs_in_at)
        return result

    async def _mend(self, task: Task) -> None:
        try:
            if await Routines(self._engine).mend(task):
                self.notices.add(_MENDED)
        except DeepthinkError as error:
            self.notices.add(str(error))

    async def _answer(self, id: str, answer: Answer) -> None:
        try:
            # It may just have been answered in a terminal, or withdrawn.
            with suppress(InputError):
                await self._engine.approvals.answer(id, answer)
        except DeepthinkError as error:
            self.notices.add(str(error))
            if self.side.card:
                self.side.card.arm(True)

    def _sign_in(self) -> None:
        if self.is_over:
            self._open_real_window(self.view.url)
        else:
            # A profile serves one at a time, so the task stops first, and is resumed afterwards.
            self._signs_in_at = self.view.url
            self.stop()

    def _open_real_window(self, url: str) -> None:
        assert self.task is not None
        if profile := self.task.record.options.browser_profile:
            self._goes_on = bool(self.result and self.result.status != "done")
            # The page on which a task finished may do something again when it is opened.
            page = url if self._goes_on or not url else urljoin(url, "/")
            self._real_window.open(profile, page or None, "The task then goes on." * self._goes_on)

    def _go_on(self, was_closed: bool) -> None:
        goes_on, self._goes_on = self._goes_on and was_closed, False
        if goes_on:
            self._real_window.dismiss()
            self.asked.emit(self.again)

    def _follow_real_window(self) -> None:
        self.side.sign_in.setEnabled(not self._real_window.is_open)

    def _show_run(self) -> None:
        assert self.task is not None
        record, run, is_live = self.task.record, self.task.run, not (self.is_over or self._stops)
        self.side.follow(record, is_live=is_live and self._browser is not None)
        call = self._call() if self._browser else ""
        is_busy = not (self.is_over or self._is_paused or self.side.question.text)
        self.side.log.doing.say(f"{self._doing}…" if is_busy else "")
        has_profile = bool(record.began and record.options.browser_profile)
        self.side.sign_in.setVisible(
            has_profile and bool(self.is_over or self._is_paused or self.side.question.text)
        )
        self.halt.setEnabled(is_live)
        self.resume.setVisible(bool(self.is_over and self.result and self.result.status != "done"))
        is_new = bool(record.began and not record.began.routine)
        self.save.setVisible(bool(self.is_over and is_new and self.result and self.result.confirmed))
        self.state.setText(self._state(call))
        # That it is queued is said in place of the page, and would be stale as soon as there is one.
        if record.status == "queued":
            self.notices.pass_over(record.notices)
        self.notices.follow(record.notices)
        self.called.emit(call)
        step = step_of(len(record.steps) + (not self.is_over), run.budget)
        self.status_changed.emit(f"{step} · {spent(run.usage)}")

    def _call(self) -> str:
        if card := self.side.card:
            return f"The task needs your approval: {card.approval.action[:200]} ({card.approval.origin})"
        return f"The task asks: {self.side.question.text}" if self.side.question.text else ""

    def _state(self, call: str) -> str:
        assert self.task is not None
        record = self.task.record
        if self.is_over:
            return f"{_ENDINGS.get(record.status, 'Failed')} · {counted(len(record.steps), 'step')}"
        if self._is_theirs or self._stops:
            return IN_CONTROL if self._is_theirs else "Stopping…"
        if record.status == "queued":
            return "Queued · its profile is in use"
        doing = "Paused" if self._is_paused else "Waiting for you" if call else f"Working for {self._so_far}"
        profile = record.options.browser_profile if record.began else None
        return f"{doing} · profile “{profile}”" if profile else doing

    def _show_report(self, task: Task, result: TaskResult) -> None:
        saving = RoutineForm(task.record, partial(Routines(self._engine).save, result.run), self._tasks)
        self.report = Report(result, saving, Keeping(self._engine, result.run, self._tasks))
        self.report.keeping.entry_asked.connect(self.entry_asked)
        self._stack.addWidget(self.report)
        self._switch_line.show()
        self._show_side("result")

    def _show_side(self, name: str) -> None:
        self.switch.select(name)
        self._stack.setCurrentWidget(self.report if self.report and name == "result" else self.view)

    def _offer_saving(self) -> None:
        if self.report:
            self._show_side("result")
            self.report.offer_saving()
