"""The user's own hands in the browser. What passes through here is never recorded or logged."""

import asyncio
import re
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from deepthink.browser.channel import answer
from deepthink.browser.dialogs import Dialog
from deepthink.browser.hands import BUTTONS, Devices
from deepthink.browser.keys import MODIFIERS
from deepthink.browser.live import Desk, FileRequest
from deepthink.browser.motion import Point
from deepthink.browser.noticing import Noticing
from deepthink.browser.tabs import Tabs
from deepthink.browser.tasks import Tasks, eventually
from deepthink.engine.errors import AddressRefused, DeepthinkError
from deepthink.engine.web.addresses import Origin, usual_scheme

if TYPE_CHECKING:
    from playwright.async_api import FileChooser, Page

_DRAIN_SECONDS = 2
_CURSOR_SECONDS = 0.04
_UPLOAD_SECONDS = 60


class _Input(NamedTuple):
    send: Callable[[], Awaitable[object]]
    is_move: bool = False
    wheel: Point | None = None


class Takeover:
    """Input methods return at once and are carried out in order. Outside a takeover they do nothing."""

    def __init__(self, tabs: Tabs, tasks: Tasks) -> None:
        self._tabs = tabs
        self._tasks = tasks
        self._queue: deque[_Input] = deque()
        self._sender: asyncio.Task[None] | None = None
        self._navigation: asyncio.Task[None] | None = None
        self._accepting = False
        self._noticing = Noticing(tabs)
        self._pointing: asyncio.Task[None] | None = None
        self._point = Point(0, 0)
        self._pages: set[Page] = set()
        self._chooser: FileChooser | None = None
        tabs.dialogs.listeners.append(self._on_dialog)

    @property
    def active(self) -> bool:
        return self._tabs.gate.user_in_control

    def begin(self) -> None:
        if not self._accepting:
            self._accepting = self._tabs.gate.user_in_control = True
            for tab in self._tabs.all:
                tab.interrupt("The user took over the browser.")
            self._add(_Input(self._let_go))

    def attend(self, desk: Desk) -> None:
        """Until the takeover ends, tell `desk` what the frames do not show."""
        self._noticing.desk = desk
        desk.show_question(self._tabs.dialogs.open)

    async def end(self) -> None:
        """Finish the input that is waiting, let go of what is held, and be guarded again."""
        if not self._accepting:
            return
        self._add(_Input(self._let_go))
        self._add(_Input(self._noticing.gather_secrets))
        self._add(_Input(self._settle))
        self._accepting = False
        try:
            if waiting := [task for task in (self._sender, self._navigation) if task is not None]:
                await asyncio.wait(waiting, timeout=_DRAIN_SECONDS)
        finally:
            if not self._accepting:
                self.drop_input()
                self._leave_desk()
                self._tabs.gate.user_in_control = False
                self._tabs.dialogs.answer_routine_ones()

    def drop_input(self) -> None:
        self._queue.clear()
        self._noticing.drafts.conceal()
        for task in (self._sender, self._navigation, self._pointing):
            if task is not None:
                task.cancel()
        self._sender = self._navigation = self._pointing = None

    def move(self, x: float, y: float) -> None:
        if self._accepting and self._queue and self._queue[-1].is_move:
            self._queue.pop()
        self._add_for_page(_Input(partial(self._move, Point(x, y)), is_move=True))

    def press(self, x: float, y: float, button: str = "left", clicks: int = 1) -> None:
        if button in BUTTONS:
            # A touch screen presses with no move before it, and some controls wait for one.
            self.move(x, y)
            self._add_for_page(_Input(partial(self._before_commit, Point(x, y))))
            self._add_for_page(_Input(lambda: self._devices.press(Point(x, y), button, clicks)))

    def release(self, x: float, y: float, button: str = "left", clicks: int = 1) -> None:
        if button in BUTTONS:
            self._add(_Input(lambda: self._devices.release(Point(x, y), button, clicks)))
            self._add(_Input(self._noticing.after))

    def wheel(self, x: float, y: float, dx: float, dy: float) -> None:
        """Positive `dy` scrolls down, in CSS pixels."""
        if self._accepting and self._queue and (waiting := self._queue[-1].wheel):
            self._queue.pop()
            dx, dy = dx + waiting.x, dy + waiting.y
        self._add_for_page(_Input(lambda: self._devices.wheel(Point(x, y), dx, dy), wheel=Point(dx, dy)))

    def key_down(self, key: str) -> None:
        if key in ("Enter", "Tab"):
            self._add_for_page(_Input(self._before_commit))
        elif key in MODIFIERS:
            self._add_for_page(_Input(self._noticing.before))
        self._type(lambda: self._devices.key_down(key))

    def key_up(self, key: str) -> None:
        self._add(_Input(lambda: self._devices.key_up(key)))
        # The space bar presses a button as it comes up.
        if key == " ":
            self._add(_Input(self._noticing.after))

    def insert(self, text: str) -> None:
        """It also replaces what is being composed."""
        self._type(lambda: self._devices.insert(text))

    def compose(self, text: str, caret: int) -> None:
        """Show an input method's unfinished text, or with none drop it. `caret` counts UTF-16 units."""
        composition = {"text": text, "selectionStart": caret, "selectionEnd": caret}
        self._type(lambda: self._tabs.current.surface.channel.send("Input.imeSetComposition", **composition))

    def pick(self, value: str) -> None:
        self._add_for_page(_Input(partial(self._noticing.pick, value)))

    def give_files(self, paths: Sequence[Path]) -> None:
        if chooser := self._chooser:
            self._chooser = None
            self._add(_Input(lambda: answer(chooser.set_files(list(paths)), _UPLOAD_SECONDS)))

    def answer(self, accept: bool, text: str | None = None) -> None:
        """Ahead of the queue, in which the input that opened the dialog still waits for it."""
        if self._accepting:
            self._tasks.start(self._tabs.dialogs.answer(accept, text))

    def go(self, address: str) -> None:
        """Open what the user typed in the address bar. Typing it names its origin."""
        if self._accepting:
            with suppress(AddressRefused):
                url = complete_address(address)
                self._tabs.gate.policy.name(url)
                self._navigate(lambda: self._tabs.current.surface.navigator.open(url))

    def back(self) -> None:
        self._navigate(lambda: self._tabs.current.surface.navigator.step(-1))

    def forward(self) -> None:
        self._navigate(lambda: self._tabs.current.surface.navigator.step(1))

    def select_tab(self, id: int) -> None:
        for tab in self._tabs.all:
            if tab.id == id:
                self._add(_Input(partial(self._tabs.switch, tab)))

    @property
    def _devices(self) -> Devices:
        return self._tabs.current.surface.devices

    async def _move(self, point: Point) -> None:
        await self._devices.move(point)
        self._point = point
        if self._noticing.desk and (self._pointing is None or self._pointing.done()):
            self._pointing = self._tasks.start(self._follow_pointer())

    async def _follow_pointer(self) -> None:
        """Beside the queue, so that asking for the cursor never holds up a move."""
        asked = None
        while asked is not self._point:
            await self._noticing.point_at(asked := self._point)
            await asyncio.sleep(_CURSOR_SECONDS)

    async def _before_commit(self, point: Point | None = None) -> None:
        await self._noticing.before(point)
        self._noticing.drafts.conceal()

    def _type(self, send: Callable[[], Awaitable[object]]) -> None:
        self._add_for_page(_Input(send))
        self._add_for_page(_Input(self._noticing.after))

    def _on_dialog(self, dialog: Dialog | None) -> None:
        if desk := self._noticing.desk:
            desk.show_question(dialog)

    def _watch_for_choosers(self) -> None:
        if (page := self._tabs.current.surface.page) not in self._pages:
            self._pages.add(page)
            page.on("filechooser", self._on_chooser)

    def _on_chooser(self, chooser: "FileChooser") -> None:
        async def ask() -> None:
            accept = await answer(chooser.element.get_attribute("accept"))
            if desk := self._noticing.desk:
                self._chooser = chooser
                desk.ask_for_files(FileRequest(chooser.is_multiple(), accept or ""))

        self._tasks.start(ask())

    def _leave_desk(self) -> None:
        self._noticing.desk = self._chooser = None
        while self._pages:
            self._pages.pop().remove_listener("filechooser", self._on_chooser)

    async def _let_go(self) -> None:
        for tab in list(self._tabs.all):
            await tab.surface.devices.let_go()

    async def _settle(self) -> None:
        """A form that the user has just sent must be out before the browser is guarded again."""
        if self._tabs.dialogs.open:
            return
        navigator = self._tabs.current.surface.navigator
        await navigator.settle()
        await eventually(lambda: not navigator.is_leaving(), _DRAIN_SECONDS)

    def _navigate(self, navigation: Callable[[], Awaitable[object]]) -> None:
        async def start() -> None:
            if self._navigation is not None:
                self._navigation.cancel()
            self._navigation = self._tasks.start(_quietly(navigation))
            # A quick page is there for the input that follows, and a slow one does not hold it up.
            await asyncio.wait([self._navigation], timeout=0.5)

        self._add(_Input(start))

    def _add_for_page(self, item: _Input) -> None:
        """A page takes nothing while its dialog is open, and must not get it all afterwards."""
        if self._tabs.dialogs.open is None:
            self._add(item)

    def _add(self, item: _Input) -> None:
        if self._accepting:
            self._queue.append(item)
            if self._sender is None or self._sender.done():
                self._sender = self._tasks.start(self._send_all())

    async def _send_all(self) -> None:
        while self._queue:
            self._watch_for_choosers()
            await _quietly(self._queue.popleft().send)


def complete_address(address: str) -> str:
    """What a person means by a line in the address bar."""
    address = address.strip()
    if re.match(r"[a-z][a-z0-9+.-]*://", address, re.IGNORECASE):
        return address
    return f"{usual_scheme(Origin.of(f'https://{address}').host)}://{address}"


async def _quietly(send: Callable[[], Awaitable[object]]) -> None:
    with suppress(DeepthinkError):
        await send()
