"""The pointer, the wheel and the keys of one tab. Pages get them as trusted events."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Literal, TypeVar

from deepthink.browser.channel import Channel, Message, answer
from deepthink.browser.keys import MODIFIERS
from deepthink.browser.live import Watcher
from deepthink.browser.motion import Box, Motion, Notch, Point, Waypoint
from deepthink.browser.outcome import PageError

if TYPE_CHECKING:
    from playwright.async_api import Keyboard

Button = Literal["left", "right", "middle"]
Step = TypeVar("Step", Waypoint, Notch)

BUTTONS: dict[Button, int] = {"left": 1, "right": 2, "middle": 4}

_MOST_KEYED = 40
_ALL_DRAG_OPERATIONS = 1 | 2 | 16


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
        self._dragged: Message | None = None
        self._is_over_page = False
        channel.on("Input.dragIntercepted", self._took_hold)

    async def move(self, point: Point) -> None:
        if self._dragged is None:
            await self._mouse("mouseMoved", point, button=next(iter(self._buttons), "none"))
            return
        if not self._is_over_page:
            self._is_over_page = True
            await self._drag("dragEnter", point)
        await self._drag("dragOver", point)

    async def carry_drags(self, enabled: bool) -> None:
        """The browser's own drag and drop needs a real pointer, so its events are passed on from here."""
        await self._channel.send("Input.setInterceptDrags", enabled=enabled)

    async def press(self, point: Point, button: Button, clicks: int) -> None:
        self._buttons.add(button)
        await self._mouse("mousePressed", point, button=button, clickCount=clicks)

    async def release(self, point: Point, button: Button, clicks: int) -> None:
        self._buttons.discard(button)
        if self._dragged is not None:
            try:
                await self._drag("drop" if clicks else "dragCancel", point)
            finally:
                self._dragged = None
            return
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

    async def strike(self, character: str) -> None:
        """Press a key that the keyboard's layout does not have."""
        await self._channel.send("Input.dispatchKeyEvent", type="keyDown", key=character, text=character)
        await self._channel.send("Input.dispatchKeyEvent", type="keyUp", key=character)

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

    def _took_hold(self, event: Message) -> None:
        if self._buttons:
            self._dragged = {"dragOperationsMask": _ALL_DRAG_OPERATIONS, **event["data"]}
            self._is_over_page = False

    async def _drag(self, kind: str, point: Point) -> None:
        self._pointer.position = point
        await self._channel.send(
            "Input.dispatchDragEvent", type=kind, x=point.x, y=point.y, data=self._dragged
        )

    async def _mouse(self, kind: str, point: Point, **details: object) -> None:
        self._pointer.position = point
        await self._channel.send(
            "Input.dispatchMouseEvent",
            type=kind,
            x=point.x,
            y=point.y,
            buttons=sum(BUTTONS[button] for button in self._buttons),
            modifiers=sum(
                1 << bit
                for bit, name in enumerate(MODIFIERS)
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
        await self.move_exactly(self._motion.aim(box), min(box.width, box.height))

    async def move_exactly(self, point: Point, size: float = 20) -> None:
        async for waypoint in _on_time(self._motion.path(self.position, point, size)):
            await self._devices.move(waypoint.point)
            self._pointer.show()

    @asynccontextmanager
    async def dragging(self) -> AsyncIterator[None]:
        """Hold the button down. If the block fails, nothing is dropped."""
        await self._devices.carry_drags(True)
        try:
            await self._devices.press(self.position, "left", 1)
            await asyncio.sleep(self._motion.hold())
            yield
            await self._devices.release(self.position, "left", 1)
        finally:
            await self._devices.let_go()
            self._pointer.show()
            with suppress(PageError):
                await self._devices.carry_drags(False)

    async def drag_to(self, end: Point, steps: int = 8) -> None:
        """In a straight line, and in steps at any pace, since pages follow a drag by its moves."""
        start = self.position
        for step in (*range(1, steps + 1), steps):
            share = step / steps
            await self._devices.move(Point(*(a + (b - a) * share for a, b in zip(start, end, strict=True))))
            self._pointer.show(pressed=True)
            await asyncio.sleep(self._motion.hold() / 2)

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
        """Key by key. Of a long text only the end is, which is enough for pages that listen for keys."""
        if "\n" in text or "\t" in text:
            # As keys, Enter might send a message and Tab would leave the field.
            await self._devices.insert(text)
            return
        if len(text) > _MOST_KEYED:
            await self._devices.insert(text[:-1])
            text = text[-1]
        for character in text:
            if not character.isprintable():
                await self._devices.insert(character)
            else:
                await (self.press if character.isascii() else self._devices.strike)(character)
            await asyncio.sleep(self._motion.key_gap(character))

    async def press(self, *keys: str) -> None:
        """Several keys make a chord."""
        if len(keys[-1]) == 1 and not keys[-1].isascii():
            await self._devices.strike(keys[-1])
            return
        for key in keys:
            await self._devices.key_down(key)
        await asyncio.sleep(self._motion.hold())
        for key in reversed(keys):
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
