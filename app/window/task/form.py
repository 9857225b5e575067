"""The empty state: asking for a task, or taking up a routine or an unfinished one."""

import asyncio
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QWidget

from deepthink.agent.browsing.territory import addresses_in, with_scheme
from deepthink.app.window.explore.form import HEAD_HEIGHT
from deepthink.app.window.state import WindowState
from deepthink.app.window.task.real_window import OPEN, RealWindow, RealWindowState
from deepthink.app.window.task.shelves import CallersShelf, RoutineShelf, UnfinishedShelf
from deepthink.app.window.task.wish import Wish
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.basics import (
    Line,
    Select,
    button,
    centred,
    column,
    field,
    frame,
    label,
    refill,
    row,
    say,
    scrolling,
    tip,
)
from deepthink.app.window.widgets.icons import IconButton
from deepthink.app.window.widgets.states import Failure, ask_for_files, examples
from deepthink.app.window.widgets.writing import Writing
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import DeepthinkError
from deepthink.engine.progress import size_in_words

EXAMPLES = (
    "Find the newest stable version on python.org",
    "Download the plain text of Frankenstein from gutenberg.org",
    "Compare the heights of Everest, K2 and Denali on wikipedia.org",
)
_LEAD = (
    "Deepthink does it in the browser while you watch, and asks before it sends, buys or deletes anything."
)


class TaskForm(QWidget):
    """`asked` carries a `Wish`."""

    asked = Signal(object)

    def __init__(self, engine: Deepthink, tasks: Tasks, real_window: RealWindow, state: WindowState) -> None:
        super().__init__()
        self.goal = Writing("Goal", "What should be done, and on which sites")
        self.goal.setFixedHeight(72)
        self.starts = field("Where to start", "Addresses to start at, with spaces between (optional)")
        self.files: list[str] = []
        self.add_files = button("Add files…", self._choose_files)
        self.profile = Select("Browser profile", {})
        self.sign_in = button(OPEN, self._sign_in)
        self.go = button("Do it", self._ask, "primary")
        self.about_model = label(look="caption", wrap=True)
        self.real_window, self.failure = RealWindowState(real_window), Failure()
        self.callers = CallersShelf(engine, tasks, self.asked.emit)
        self.unfinished = UnfinishedShelf(engine, tasks, self.asked.emit)
        self.routines = RoutineShelf(engine, tasks, self.asked.emit)
        self.head = row(margins=(0, 16, 0, 0))
        self._engine = engine
        self._tasks = tasks
        self._real_window = real_window
        self._state = state
        self._listed_files = column(gap=0)
        self._lay_out()
        self.setFocusProxy(self.goal)
        self.goal.sent.connect(self._ask)
        self.starts.returnPressed.connect(self._ask)
        real_window.changed.connect(self._follow_real_window)
        self._keep_draft()

    def values(self) -> dict[str, Any]:
        return {
            "goal": self.goal.toPlainText(),
            "starts": [start.rstrip(",") for start in self.starts.text().split()],
            "files": tuple(self.files),
            "browser_profile": self.profile.currentText().strip() or None,
        }

    def take_files(self, paths: list[str]) -> None:
        self.files = list(dict.fromkeys([*self.files, *paths]))
        refill(self._listed_files, map(self._file_line, self.files))
        self._state.set("task.files", list(self.files))

    def drop_draft(self, goal: str) -> None:
        """Once that goal is done, also on resuming. Its files must not go along with the next task."""
        if self.goal.toPlainText().split() != goal.split():
            return
        self.goal.clear()
        self.starts.clear()
        self.files = []
        self.take_files([])

    def showEvent(self, _event: object) -> None:
        self._follow_real_window()
        self._show_model()
        self.unfinished.load()
        self.routines.load()
        self.callers.watch(True)

    def hideEvent(self, _event: object) -> None:
        self.callers.watch(False)

    def _keep_draft(self) -> None:
        def other_profile() -> str | None:
            name = self.profile.currentText()
            return None if name == self._engine.settings.browser.profile else name

        state = self._state
        state.keep_text("task.goal", self.goal)
        state.keep_text("task.starts", self.starts)
        self.take_files([each for each in state.get("task.files", list[object]()) if isinstance(each, str)])
        self.profile.setCurrentText(state.get("task.profile", ""))
        state.follow("task.profile", other_profile, self.profile.editTextChanged)

    def _ask(self) -> None:
        if goal := self.goal.toPlainText().strip():
            self.asked.emit(Wish(goal, self.values()))
        else:
            self.goal.setFocus()

    def _suggest(self, goal: str) -> None:
        self.goal.setPlainText(goal)
        self.goal.moveCursor(QTextCursor.MoveOperation.End)
        self.goal.setFocus()

    def _sign_in(self) -> None:
        values = self.values()
        first = next(iter([*values["starts"], *addresses_in(values["goal"])]), None)
        profile = values["browser_profile"] or self._engine.settings.browser.profile
        self._real_window.open(profile, first and with_scheme(first))

    def _follow_real_window(self) -> None:
        self.sign_in.setEnabled(not self._real_window.is_open)
        self._tasks.start(self._list_profiles())

    async def _list_profiles(self) -> None:
        names, usual = (
            await asyncio.to_thread(self._real_window.profiles.names),
            self._engine.settings.browser.profile,
        )
        chosen = self.profile.currentText() or usual
        self.profile.clear()
        self.profile.addItems(sorted({usual, *names}))
        self.profile.setCurrentText(chosen)

    def _show_model(self) -> None:
        about = None
        with suppress(DeepthinkError):
            model = self._engine.model
            if not model.is_local:
                about = f"The pages of a task, signed-in ones too, are sent to {model.choice.provider.title}."
            elif model.builtin and not model.builtin.downloaded:
                size = size_in_words(model.builtin.entry.size)
                about = f"The first task downloads the built-in model ({size})."
        say(self.about_model, about)

    def _choose_files(self) -> None:
        ask_for_files(self, "Choose files that the task may upload", self.take_files, several=True)

    def _file_line(self, path: str) -> QWidget:
        name, remove = Line("caption"), IconButton("close", "Remove this file")
        name.setText(f"May upload {Path(path).name}")
        name.setToolTip(tip(path))
        remove.clicked.connect(partial(self._drop_file, path))
        return frame(row(name, remove, None, gap=4, margins=(4, 0, 0, 0)))

    def _drop_file(self, path: str) -> None:
        self.files.remove(path)
        self.take_files([])

    def _lay_out(self) -> None:
        self.head.addStrut(HEAD_HEIGHT)
        self.add_files.setToolTip("The only files of yours that the task may upload")
        self.sign_in.setToolTip("Sign in yourself first; the profile keeps the sign-in")
        self.profile.setEditable(True)
        self.profile.setInsertPolicy(Select.InsertPolicy.NoInsert)
        self.profile.setToolTip("A profile keeps its sign-ins. Type a new name to make one")
        content = column(
            None,
            label("What shall I do for you?", "title"),
            label(_LEAD, "lead", wrap=True),
            12,
            self.goal,
            row(self.starts, self.add_files),
            self._listed_files,
            row(label("Profile", "caption"), self.profile, self.sign_in, None, self.go),
            *(self.about_model, self.real_window, self.failure, self.callers, self.unfinished, self.routines),
            24,
            label("For example", "heading"),
            examples(self._suggest, EXAMPLES),
            None,
        )
        self.setLayout(column(self.head, scrolling(centred(content, 560, 24)), gap=0))
