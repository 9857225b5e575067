"""The window's life: load the engine, open the home, hand it to the panes, and end in good order."""

import asyncio
import gc
import signal
import socket
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import qasync
from PySide6.QtCore import QSocketNotifier
from PySide6.QtWidgets import QApplication

from deepthink.app.window.away.handover import Letter, Letterbox
from deepthink.app.window.mishaps import Mishaps
from deepthink.app.window.shell import Shell
from deepthink.app.window.startup import is_first_launch
from deepthink.app.window.sweeping import swept_here
from deepthink.app.window.theme import Theme
from deepthink.engine import error_log
from deepthink.engine.errors import DeepthinkError
from deepthink.engine.heap import share_heaps

if TYPE_CHECKING:
    from deepthink.agent.browsing.explore.result import ExploreResult
    from deepthink.app.window.away.presence import Presence
    from deepthink.app.window.panes import Panes
    from deepthink.app.window.settings.chooser import FindServers
    from deepthink.engine.core import Deepthink

_SLOW_IMPORTS = (
    "deepthink.agent.wiring",
    "deepthink.agent.browsing.explore.exploration",
    "deepthink.agent.browsing.routines.routines",
    "deepthink.agent.journal.journal",
    "deepthink.agent.journal.parts",
    "markdown_it",
    "playwright.async_api",
)
# Loaded once the panes are ready, so that those are no later for it.
_LATER_IMPORTS = (
    "deepthink.agent.schedule.scheduler",
    "deepthink.agent.journal.editing",
    "deepthink.agent.journal.evidence",
    "deepthink.agent.journal.replay",
    "deepthink.agent.chat.turn",
)


class Session:
    """`choice` holds the engine's arguments. `find_servers` replaces the look for local model servers.

    `letters` is the folder in which later starts of Deepthink leave what they were asked to do.
    """

    def __init__(
        self,
        shell: Shell,
        theme: Theme,
        choice: Mapping[str, str | None],
        *,
        explore: Mapping[str, Any] | None = None,
        on_result: "Callable[[ExploreResult], None] | None" = None,
        find_servers: "FindServers | None" = None,
        letters: Path | None = None,
    ) -> None:
        self.panes: Panes | None = None
        self.presence: Presence | None = None
        self.mishaps = Mishaps(shell)
        self.wants_quick_box = False
        self._letterbox = Letterbox(letters, self._take) if letters else None
        self._letters: list[Letter] = []
        self._shell = shell
        self._theme = theme
        self._choice = choice
        self._on_result = on_result
        self._find_servers = find_servers
        self._is_for_one_job = explore is not None
        # Also what the user asks for while the engine is still loading.
        self._wish = explore
        self._ending = False
        self._woken = asyncio.Event()
        shell.close_asked.connect(self._close)
        shell.quit_asked.connect(self.end)
        shell.form.asked.connect(self._keep_wish)

    def end(self) -> None:
        """Close, once a running exploration has its entry. A second call writes that without the model."""
        # A setting that is still being typed is saved when it loses the focus.
        self._shell.setFocus()
        self._ending = True
        self._woken.set()
        if self._letterbox:
            self._letterbox.close()
        if self.presence:
            self.presence.stop()
        if self.panes:
            self.panes.stop()

    async def run(self) -> int:
        from deepthink.app.window.help.pane import HelpPane

        self._shell.offer("help", partial(HelpPane, self._shell.state))
        if self._letterbox and not self._ending:
            self._letterbox.open()
        code = await self._open_until_ended()
        self._shell.hide()
        self._shell.state.flush()
        return code

    async def _open_until_ended(self) -> int:
        from deepthink.agent.wiring import opened

        code = 0
        while not self._ending:
            self._woken.clear()
            try:
                async with opened(**self._choice) as engine:
                    code = await self._serve(engine)
            except DeepthinkError as error:
                code = error.exit_code
                await self._explain(str(error))
            except Exception as error:  # noqa: BLE001 - from a menu, the window would just vanish
                code = 1
                await self._explain(error_log.sentence(error, error_log.record(error)))
        return code

    async def _explain(self, cause: str) -> None:
        """Panes that were built belong to an engine that has closed, so with those there is no second try."""
        remedy = ("Quit", self.end) if self.panes else ("Try again", self._woken.set)
        self._shell.failure.tell(cause, *remedy)
        self._shell.show_pane(self._shell.current)
        await self._woken.wait()

    async def _serve(self, engine: "Deepthink") -> int:
        from deepthink.app.window.panes import Panes

        shell, settings = self._shell, engine.settings
        shell.failure.hide()
        self.panes = panes = Panes(shell, self._theme, engine, self._on_result, self._find_servers)
        try:
            provider = self._choice.get("provider") or settings.provider
            if self._wish is not None and not self._ending:
                panes.explore.start(self._wish)
            elif shell.current in ("explore", "welcome"):
                shell.show_pane(
                    "welcome" if is_first_launch(settings.window.welcomed, provider) else "explore"
                )
            else:
                shell.show_pane(shell.current)
            await self._stay(panes)
        finally:
            if self.presence:
                if not self._ending:
                    self.presence.stop()
                await self.presence.close()
            await panes.close()
        return panes.explore.exit_code if self._is_for_one_job else 0

    async def _stay(self, panes: "Panes") -> None:
        await _import_off_the_loop(_LATER_IMPORTS)
        from deepthink.app.window.away.presence import Presence

        if not self._ending:
            self.presence = Presence(self._shell, panes)
        while self.presence and not self._ending:
            if self.wants_quick_box:
                self.wants_quick_box = False
                self.presence.quick_box.present()
            while self._letters:
                self.presence.explore_for(self._letters.pop(0))
            self._woken.clear()
            await self._woken.wait()

    def _take(self, letter: Letter) -> None:
        self.wants_quick_box |= letter.quick
        if letter.explore is not None:
            self._letters.append(letter)
        if not (letter.quick and self.presence):
            self._shell.present()
        self._woken.set()

    def _close(self) -> None:
        """A terminal waits for the window that it opened for one job, so that one never goes to the tray."""
        if self.presence and not (self._is_for_one_job or self._ending):
            self.presence.go_to_tray_or(self.end)
        else:
            self.end()

    def _keep_wish(self, values: dict[str, Any]) -> None:
        if self.panes is None:
            self._wish = values
            self._shell.form.go.setText("Starting…")


def run_to_end(application: QApplication, session: Session) -> int:
    share_heaps()
    loop = qasync.QEventLoop(application)
    asyncio.set_event_loop(loop)
    # Qt calls into Python many times for one paint, and each call may wait this long for a busy thread.
    sys.setswitchinterval(0.001)
    error_log.install(session.mishaps.tell)
    try:
        with loop, _on_signals(lambda: loop.call_soon_threadsafe(session.end)):
            return int(loop.run_until_complete(_load_and_run(session)))
    finally:
        error_log.install()


@contextmanager
def _on_signals(action: Callable[[], object]) -> Iterator[None]:
    """Python handles a signal only when it next runs, so a socket wakes it in an idle Qt loop."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: action())
    reader, writer = socket.socketpair()
    with reader, writer:
        writer.setblocking(False)
        notifier = QSocketNotifier(reader.fileno(), QSocketNotifier.Type.Read)
        notifier.activated.connect(lambda: reader.recv(64))
        signal.set_wakeup_fd(writer.fileno())
        try:
            yield
        finally:
            signal.set_wakeup_fd(-1)
            notifier.setEnabled(False)


async def _import_off_the_loop(names: tuple[str, ...]) -> None:
    await asyncio.to_thread(lambda: [import_module(name) for name in names])


async def _load_and_run(session: Session) -> int:
    await _import_off_the_loop(_SLOW_IMPORTS)
    # A full collection would otherwise walk all that was imported, for longer than a frame lasts.
    gc.freeze()
    with swept_here():
        return await session.run()
