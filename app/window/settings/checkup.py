"""The checks of `deepthink doctor`, and the log of unexpected errors."""

import asyncio
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from deepthink.app.window.mishaps import open_log
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.basics import button, column, frame, label, refill, row
from deepthink.app.window.widgets.icons import CopyButton
from deepthink.app.window.widgets.states import Working
from deepthink.app.window.widgets.words import Words
from deepthink.engine import error_log
from deepthink.engine.core import Deepthink

if TYPE_CHECKING:
    from deepthink.agent.checkup.check import Check

_ABOUT = (
    "Tries the folders, the browser, the model and one web search, and says what to do about any that fail."
)
_STANDINGS = {
    "ok": ("Fine", "success"),
    "optional": ("Optional", "muted"),
    "warning": ("Warning", "warning"),
    "failed": ("Failed", "error"),
}


class CheckUp(QWidget):
    def __init__(self, engine: Deepthink, tasks: Tasks) -> None:
        super().__init__()
        self.checks: list[Check] = []
        self.go = button("Check now", self._toggle, "primary")
        self.log = button("Open the error log", open_log)
        self.copy = CopyButton("Copy the results", self._as_text)
        self.working = Working()
        self._engine = engine
        self._tasks = tasks
        self._checking: asyncio.Task[None] | None = None
        self._lines = column(gap=12)
        actions = row(self.go, self.log, None, self.copy)
        self.setLayout(
            column(label(_ABOUT, "caption", wrap=True), actions, self.working, self._lines, gap=12)
        )
        self.working.tell("Checking")
        self.working.hide()
        self.copy.hide()

    def showEvent(self, _event: object) -> None:
        self.log.setVisible(error_log.path().exists())

    def _toggle(self) -> None:
        if self._checking and not self._checking.done():
            self._checking.cancel()
        else:
            self._checking = self._tasks.start(self._check())

    async def _check(self) -> None:
        self.go.setText("Stop")
        self.working.show()
        try:
            await asyncio.to_thread(import_module, "deepthink.agent.checkup.checkup")
            from deepthink.agent.checkup import home, system

            own, shared = await asyncio.gather(home.checks(self._engine, network=True), system.checks())
        finally:
            self.go.setText("Check now")
            self.working.hide()
        self.checks = own + shared
        refill(self._lines, map(_line, self.checks))
        self.copy.show()

    def _as_text(self) -> str:
        return "\n".join(f"{check.status}: {check.name}: {check.detail}" for check in self.checks)


def _line(check: "Check") -> QWidget:
    standing, tone = _STANDINGS[check.status]
    name, verdict = (
        label(check.name.replace("-", " ").capitalize(), "strong"),
        frame(column(Words(standing, tone), None)),
    )
    name.setFixedWidth(120)
    verdict.setFixedWidth(64)
    line = row(column(name, None), verdict, column(Words(check.detail), None))
    line.setStretch(2, 1)
    return frame(line)
