"""Saving a finished task as a routine."""

from collections.abc import Awaitable, Callable

from PySide6.QtWidgets import QFrame, QLineEdit

from deepthink.agent.browsing.routines.parameters import suggested
from deepthink.agent.browsing.task.record import TaskRecord
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.basics import button, column, field, label, row, say, styled
from deepthink.engine.errors import DeepthinkError, InputError

Save = Callable[[str, dict[str, str]], Awaitable[object]]

_ABOUT = "A routine takes these steps again with no model. A value with a name can differ from run to run."
_MOST_SUGGESTED = 6


class RoutineForm(QFrame):
    """`parameters` are pairs of fields: a name, and the value that it stands for in this task."""

    def __init__(self, record: TaskRecord, save: Save, tasks: Tasks) -> None:
        super().__init__()
        self.name = field("Name of the routine", "Name of the routine")
        self.parameters: list[tuple[QLineEdit, QLineEdit]] = []
        self.more = button("Add a parameter", lambda: self._add("", "").setFocus(), "link")
        self.save = button("Save", lambda: tasks.start(self._save()), "primary")
        self.said = label(wrap=True)
        self._store = save
        self._lines = column()
        for name, value in list(suggested(record.steps).items())[:_MOST_SUGGESTED]:
            self._add(name, value)
        self.name.returnPressed.connect(self.save.click)
        layout = column(
            *(
                label("Save as routine", "heading"),
                label(_ABOUT, "caption", wrap=True),
                self.name,
                self._lines,
            ),
            *(row(self.more, None, self.save), self.said),
            margins=12,
        )
        styled(self, "card").setLayout(layout)
        self.setFocusProxy(self.name)
        self.said.hide()
        self.hide()

    def _add(self, suggestion: str, value: str) -> QLineEdit:
        name, edit = (
            field("Name of a parameter", "No name: always this value"),
            field("Its value", "Its value in this task"),
        )
        name.setText(suggestion)
        edit.setText(value)
        self.parameters.append((name, edit))
        self._lines.addLayout(row(name, edit))
        return name

    async def _save(self) -> None:
        named = [
            (name.text().strip(), value.text()) for name, value in self.parameters if name.text().strip()
        ]
        try:
            if not self.name.text().strip():
                raise InputError("A routine needs a name; give it one.")
            if len(dict(named)) < len(named):
                raise InputError("Two parameters have the same name; change one.")
            await self._store(self.name.text().strip(), dict(named))
        except DeepthinkError as error:
            say(styled(self.said, "error"), str(error))
        else:
            say(styled(self.said, "success"), "Saved. It is under Routines when you start a new task.")
