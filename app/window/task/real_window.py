"""Opening an ordinary browser window on a profile, for the user to sign in."""

import asyncio

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFrame

from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.basics import button, label, row, styled
from deepthink.browser.profiles import Profiles
from deepthink.browser.signing_in import checked_address, sign_in
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import DeepthinkError

OPEN = "Open in a real window"


class RealWindow(QObject):
    """One at a time. `state` says how it stands, also after it has closed."""

    changed = Signal()
    # With whether the user closed it, as opposed to its failing or being cancelled.
    ended = Signal(bool)

    def __init__(self, engine: Deepthink, tasks: Tasks) -> None:
        super().__init__()
        self.profiles = Profiles(engine.home.browser_profiles)
        self.state = ""
        self.is_open = self.has_failed = False
        self._engine = engine
        self._tasks = tasks
        self._opening: asyncio.Task[None] | None = None

    def open(self, profile: str, url: str | None, afterwards: str = "") -> None:
        """`afterwards` tells the user what follows its closing."""
        if not self.is_open:
            self.is_open, self.has_failed = True, False
            self._opening = self._tasks.start(self._open(profile, url, afterwards))

    def dismiss(self) -> None:
        """Close the window if it is open, or else forget what was said of it."""
        if self._opening and self.is_open:
            self._opening.cancel()
        else:
            self._say("")

    async def _open(self, profile: str, url: str | None, afterwards: str) -> None:
        async def waiting() -> None:
            self._say(f"Waiting for the profile “{profile}”, which a task or another window is using.")

        said = ""
        try:
            address = checked_address(url)
            async with self.profiles.held(profile, waiting) as folder:
                self._say(f"Sign in there, then close that window. {afterwards}".strip())
                notices = await sign_in(self._engine.settings.browser.executable, folder, address)
            said = " ".join([f"Tasks in the profile “{folder.name}” start from what you left.", *notices])
        except DeepthinkError as error:
            said, self.has_failed = str(error), True
        finally:
            self.is_open = False
            self._say(said)
            self.ended.emit(bool(said) and not self.has_failed)

    def _say(self, state: str) -> None:
        self.state = state
        self.changed.emit()


class RealWindowState(QFrame):
    """Shown only while there is something to say."""

    def __init__(self, window: RealWindow) -> None:
        super().__init__()
        self.text = label(wrap=True)
        self.dismiss = button("", window.dismiss)
        self._window = window
        layout = row(self.text, self.dismiss, gap=16, margins=12)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()
        window.changed.connect(self._follow)

    def showEvent(self, _event: object) -> None:
        self._follow()

    def _follow(self) -> None:
        window = self._window
        styled(self, "failure" if window.has_failed else "chosen")
        self.text.setText(window.state)
        self.dismiss.setText("Cancel" if window.is_open else "Dismiss")
        self.setVisible(bool(window.state))
