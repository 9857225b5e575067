"""The pointer, the wheel and the keys of one tab. Pages get them as trusted events."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Literal, TypeVar

from deepthink.browser.channel import Channel, answer
from deepthink.browser.live import Watcher
from deepthink.browser.motion import Box, Motion, Notch, Point, Waypoint
from deepthink.browser.outcome import PageError

if TYPE_CHECKING:
    from playwright.async_api import Keyboard

Button = Literal["left", "right", "middle"]
Step = TypeVar("Step", Waypoint, Notch)

BUTTONS: dict[Button, int] = {"left": 1, "right": 2, "middle": 4}


class Pointer:
    """There is one pointer, whichever tab is in front."""

    def __init__(self, position: Point, motion: Motion, watcher: Watcher | None) -> None:
        self.position = position
        self.motion = motion
        self._watcher = watcher

    def show(self, pressed: bool = False) -> None:
        if self._watcher is not None:
            self._watcher.pointer(*self.position, pressed)


class Devices:
    """Single events, from the agent or the user. It remembers what is held down."""

    def __init__(self, channel: Channel, keyboard: "Keyboard", pointer: Pointer) -> None:
        self._channel = channel
        self._keyboard = keyboard
        self._pointer = pointer
        self._buttons: set[Button] = set()
        self._keys: set[str] = set()

    async def move(self, point: Point) -> None:
        await self._mouse("mouseMoved", point, button=next(iter(self._buttons), "none"))

    async def press(self, point: Point, button: Button, clicks: int) -> None:
        self._buttons.add(button)
        await self._mouse("mousePressed", point, button=button, clickCount=clicks)

    async def release(self, point: Point, button: Button, clicks: int) -> None:
        self._buttons.discard(button)
        await self._mouse("mouseReleased", point, button=button, clickCount=clicks)

    async def wheel(self, point: Point, across: float, down: float) -> None:
        await self._mouse("mouseWheel", point, deltaX=across, deltaY=down)

    async def key_down(self, key: str) -> None:
        self._keys.add(key)
        await answer(self._keyboard.down(key))

    async def key_up(self, key: str) -> None:
        self._keys.discard(key)
        await answer(self._keyboard.up(key))

    async def insert(self, text: str) -> None:
        await answer(self._keyboard.insert_text(text))

    async def let_go(self) -> None:
        """Release all that is held. Buttons come up outside the page, so that nothing gets clicked."""
        position = self._pointer.position
        for button in list(self._buttons):
            with suppress(PageError):
                await self.release(Point(-1, -1), button, 0)
            self._pointer.position = position
            self._pointer.show()
        for key in list(self._keys):
            with suppress(PageError):
                await self.key_up(key)

    async def _mouse(self, kind: str, point: Point, **details: object) -> None:
        self._pointer.position = point
        modifiers = ("Alt", "Control", "Meta", "Shift")
        await self._channel.send(
            "Input.dispatchMouseEvent",
            type=kind,
            x=point.x,
            y=point.y,
            buttons=sum(BUTTONS[button] for button in self._buttons),
            modifiers=sum(
                1 << bit
                for bit, name in enumerate(modifiers)
                if any(key.startswith(name) for key in self._keys)
            ),
            **details,
        )


class Hands:
    """The agent's gestures, at its pace."""

    def __init__(self, devices: Devices, pointer: Pointer) -> None:
        self._devices = devices
        self._pointer = pointer
        self._motion = pointer.motion

    @property
    def position(self) -> Point:
        return self._pointer.position

    async def move_to(self, box: Box) -> None:
        path = self._motion.path(self.position, self._motion.aim(box), min(box.width, box.height))
        async for waypoint in _on_time(path):
            await self._devices.move(waypoint.point)
            self._pointer.show()

    async def click(self, button: Button = "left", times: int = 1) -> None:
        for count in range(1, times + 1):
            await asyncio.sleep(self._motion.hesitation())
            self._pointer.show(pressed=True)
            await self._devices.press(self.position, button, count)
            await asyncio.sleep(self._motion.hold())
            self._pointer.show()
            await self._devices.release(self.position, button, count)

    async def wheel(self, distance: float, *, flick: bool = False) -> None:
        travelled = 0.0
        async for notch in _on_time(self._motion.wheel(distance, flick=flick)):
            await self._devices.wheel(self.position, 0, notch.travelled - travelled)
            travelled = notch.travelled

    async def type(self, text: str) -> None:
        for character in text:
            if character.isascii():
                await self.press(character)
            else:
                await self._devices.insert(character)
            await asyncio.sleep(self._motion.key_gap(character))

    async def press(self, key: str) -> None:
        await self._devices.key_down(key)
        await asyncio.sleep(self._motion.hold())
        await self._devices.key_up(key)


async def _on_time(plan: Sequence[Step]) -> AsyncIterator[Step]:
    """Each step when it is due. Steps that are overtaken are skipped, so a slow page adds no time."""
    loop = asyncio.get_running_loop()
    start = loop.time()
    for step, following in zip(plan, [*plan[1:], None], strict=True):
        elapsed = loop.time() - start
        if following is None or following.time > elapsed:
            await asyncio.sleep(max(0, step.time - elapsed))
            yield step
