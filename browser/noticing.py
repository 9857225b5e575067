"""Asking the page, around the user's input, for what its frames do not show."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Any

from deepthink.browser.conceal import Concealer
from deepthink.browser.live import Desk, Option, Picker
from deepthink.browser.motion import Box, Point
from deepthink.browser.outcome import PageError
from deepthink.browser.surface import Surface
from deepthink.browser.tabs import Tabs

# Short of the wait after which a busy page loses its scripts.
_PATIENCE_SECONDS = 3.5
# One box of a code that is typed digit by digit would hide that digit on every page.
_SHORTEST_SECRET = 3
_MOST_ESCAPES = 4


class Drafts:
    """What secret fields hold as they are typed in. A field may be gone by the time of handing back."""

    def __init__(self, secrets: Concealer) -> None:
        self._secrets = secrets
        self._values: dict[str, str] = {}

    def note(self, values: Mapping[str, str]) -> None:
        for field, value in values.items():
            if len(value) < len(self._values.get(field, "")) - 1:
                self._conceal(self._values[field])
            self._values[field] = value

    def conceal(self) -> None:
        """Not after each key, or every start of a password would be hidden wherever it is a word."""
        while self._values:
            self._conceal(self._values.popitem()[1])

    def _conceal(self, value: str) -> None:
        if len(value.strip()) >= _SHORTEST_SECRET:
            self._secrets.add(value)


class Noticing:
    def __init__(self, tabs: Tabs) -> None:
        self.desk: Desk | None = None
        self.drafts = Drafts(tabs.gate.secrets)
        self._tabs = tabs

    async def before(self, point: Point | None = None) -> None:
        """Before a press at `point`, or a key that may send a form or copy."""
        surface = self._surface
        if point is None:
            values = await self._asked(lambda: surface.call_focused("beforeUserInput"))
        else:
            values = await self._asked(lambda: surface.call_at(*point, "beforeUserInput"))
        self.drafts.note(values or {})

    async def after(self) -> None:
        surface = self._surface
        if not (state := await self._asked(lambda: surface.call_focused("afterUserInput"))):
            return
        self.drafts.note(state["secrets"])
        if state["picker"]:
            await self._close_picker(surface)
        if desk := self.desk:
            await self._show(desk, state)

    async def point_at(self, point: Point) -> None:
        cursor = await self._asked(lambda: self._surface.call_at(*point, "cursorAt"))
        if cursor and self.desk:
            self.desk.show_cursor(cursor)

    async def pick(self, value: str) -> None:
        await self._asked(lambda: self._surface.call_focused("pickForUser", value))

    async def gather_secrets(self) -> None:
        """Also those that were filled in without a key, in any frame."""
        for values in await self._asked(lambda: self._surface.call_everywhere("secretValues")) or ():
            self.drafts.note(values or {})

    @property
    def _surface(self) -> Surface:
        return self._tabs.current.surface

    async def _close_picker(self, surface: Surface) -> None:
        """Chromium's own is in no frame, and would swallow the next input. A clock takes Escape twice."""
        for _ in range(_MOST_ESCAPES):
            await surface.devices.key_down("Escape")
            await surface.devices.key_up("Escape")
            if not await self._asked(lambda: surface.call_focused("hasOpenPicker")):
                break

    async def _show(self, desk: Desk, state: Mapping[str, Any]) -> None:
        caret, picker = state["caret"], state["picker"]
        corner = (caret or picker) and await self._asked(self._surface.focused_corner)
        desk.show_caret(caret and _placed(caret, corner), state["isSecret"])
        if picker:
            options = tuple(Option(*option) for option in picker["options"])
            desk.show_picker(Picker(**picker | {"box": _placed(picker["box"], corner), "options": options}))
        if state.get("copied"):
            desk.copy(state["copied"])

    async def _asked(self, ask: Callable[[], Awaitable[Any]]) -> Any:
        """None from a page that is busy, leaving, or held by its dialog."""
        if self._tabs.dialogs.open is None:
            with suppress(PageError, TimeoutError):
                async with asyncio.timeout(_PATIENCE_SECONDS):
                    return await ask()
        return None


def _placed(box: list[float], corner: Point | None) -> Box:
    x, y, width, height = box
    across, down = corner or (0, 0)
    return Box(x + across, y + down, width, height)
