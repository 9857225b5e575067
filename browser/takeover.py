"""The user's own hands in the browser. What passes through here is never recorded or logged."""

import asyncio
import re
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from deepthink.browser.hands import BUTTONS, Devices
from deepthink.browser.motion import Point
from deepthink.browser.tabs import Tabs
from deepthink.browser.tasks import Tasks, eventually
from deepthink.engine.errors import AddressRefused, DeepthinkError
from deepthink.engine.web.addresses import Origin, is_loopback

_DRAIN_SECONDS = 2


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

    @property
    def active(self) -> bool:
        return self._tabs.gate.user_in_control

    def begin(self) -> None:
        if not self._accepting:
            self._accepting = self._tabs.gate.user_in_control = True
            for tab in self._tabs.all:
                tab.interrupt("The user took over the browser.")
            self._add(_Input(self._let_go))

    async def end(self) -> None:
        """Finish the input that is waiting, let go of what is held, and be read-only again."""
        if not self._accepting:
            return
        self._add(_Input(self._let_go))
        self._add(_Input(self._settle))
        self._accepting = False
        try:
            if waiting := [task for task in (self._sender, self._navigation) if task is not None]:
                await asyncio.wait(waiting, timeout=_DRAIN_SECONDS)
        finally:
            if not self._accepting:
                self.drop_input()
                self._tabs.gate.user_in_control = False

    def drop_input(self) -> None:
        self._queue.clear()
        for task in (self._sender, self._navigation):
            if task is not None:
                task.cancel()
        self._sender = self._navigation = None

    def move(self, x: float, y: float) -> None:
        if self._accepting and self._queue and self._queue[-1].is_move:
            self._queue.pop()
        self._add(_Input(lambda: self._devices.move(Point(x, y)), is_move=True))

    def press(self, x: float, y: float, button: str = "left", clicks: int = 1) -> None:
        if button in BUTTONS:
            self._add(_Input(lambda: self._devices.press(Point(x, y), button, clicks)))

    def release(self, x: float, y: float, button: str = "left", clicks: int = 1) -> None:
        if button in BUTTONS:
            self._add(_Input(lambda: self._devices.release(Point(x, y), button, clicks)))

    def wheel(self, x: float, y: float, dx: float, dy: float) -> None:
        """Positive `dy` scrolls down, in CSS pixels."""
        if self._accepting and self._queue and (waiting := self._queue[-1].wheel):
            self._queue.pop()
            dx, dy = dx + waiting.x, dy + waiting.y
        self._add(_Input(lambda: self._devices.wheel(Point(x, y), dx, dy), wheel=Point(dx, dy)))

    def key_down(self, key: str) -> None:
        self._add(_Input(lambda: self._devices.key_down(key)))

    def key_up(self, key: str) -> None:
        self._add(_Input(lambda: self._devices.key_up(key)))

    def insert(self, text: str) -> None:
        self._add(_Input(lambda: self._devices.insert(text)))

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

    async def _let_go(self) -> None:
        for tab in list(self._tabs.all):
            await tab.surface.devices.let_go()

    async def _settle(self) -> None:
        """A form that the user has just sent must be out before the browser is read-only again."""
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

    def _add(self, item: _Input) -> None:
        if self._accepting:
            self._queue.append(item)
            if self._sender is None or self._sender.done():
                self._sender = self._tasks.start(self._send_all())

    async def _send_all(self) -> None:
        while self._queue:
            await _quietly(self._queue.popleft().send)


def complete_address(address: str) -> str:
    """What a person means by a line in the address bar."""
    address = address.strip()
    if re.match(r"[a-z][a-z0-9+.-]*://", address, re.IGNORECASE):
        return address
    # Servers on this computer hardly ever have a certificate.
    return f"{'http' if is_loopback(Origin.of(f'https://{address}').host) else 'https'}://{address}"


async def _quietly(send: Callable[[], Awaitable[object]]) -> None:
    with suppress(DeepthinkError):
        await send()
