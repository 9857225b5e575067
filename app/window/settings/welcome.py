"""The first launch: one screen, on which to choose a model or skip that."""

from contextlib import suppress

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from deepthink.app.window.settings.chooser import Chooser
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.basics import button, centred, column, label, scrolling, styled
from deepthink.app.window.widgets.focus import focus_if_shown
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import DeepthinkError

_LEAD = "It explores, answers and researches, and keeps a journal. First, choose the model it thinks with."


class Welcome(QWidget):
    finished = Signal()

    def __init__(self, engine: Deepthink, tasks: Tasks, chooser: Chooser) -> None:
        super().__init__()
        self.chooser = chooser
        self.onward = button("Skip for now", self._finish)
        self.onward.setToolTip(
            "The first run then downloads the built-in model. Settings has these choices too"
        )
        self._engine = engine
        self._tasks = tasks
        chooser.actions_row.addWidget(self.onward)
        chooser.proved.connect(self._proved)
        heading = label("Welcome to Deepthink", "title")
        content = column(None, heading, label(_LEAD, "lead", wrap=True), 12, chooser, None)
        self._area = scrolling(centred(content, 560, 24))
        self.setLayout(column(self._area))
        self.setFocusProxy(chooser.use)
        # In a low window, what has just appeared would be out of sight.
        bar = self._area.verticalScrollBar()
        bar.rangeChanged.connect(lambda _, most: bar.setValue(most))

    def _proved(self) -> None:
        styled(self.chooser.use, "")
        styled(self.onward, "primary").setText("Start exploring")
        focus_if_shown(self.onward)

    def _finish(self) -> None:
        self.chooser.cancel.click()
        self._tasks.start(self._remember())
        self.finished.emit()

    async def _remember(self) -> None:
        # At worst this screen is shown once more.
        with suppress(DeepthinkError):
            await self._engine.change_settings({"window.welcomed": True})
