"""The frames of a page. Each has scripts of its own, in whichever process it lives."""

import asyncio
import json
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from deepthink.browser.channel import Channel, Unresponsive, answer
from deepthink.browser.inspection import Inspector
from deepthink.browser.outcome import PageError
from deepthink.browser.scripts import Scripts

if TYPE_CHECKING:
    from playwright.async_api import Frame as PlaywrightFrame
    from playwright.async_api import Page

MOST_FRAMES = 12
FRAME_SECONDS = 2.0

_HUNG_FRAME_SECONDS = 0.3
_DEEPEST = 4
_MOST_NESTED_ROOTS = 8


class Gone(PageError):
    """An element has left its document."""


class Sessions:
    """The DevTools sessions of the frames that live in other processes than their parents."""

    def __init__(self, page: "Page") -> None:
        self.page = page
        self._known: dict[str, tuple[PlaywrightFrame, Channel]] = {}
        self._searching = asyncio.Lock()

    async def of(self, frame_id: str) -> Channel:
        async with self._searching:
            self._known = {key: pair for key, pair in self._known.items() if not pair[0].is_detached()}
            if frame_id not in self._known:
                taken = {self.page.main_frame, *(frame for frame, _ in self._known.values())}
                await asyncio.gather(*(self._attach(one) for one in self.page.frames if one not in taken))
        if frame_id not in self._known:
            raise PageError("A frame of the page has not loaded; look again.")
        return self._known[frame_id][1]

    def drop(self, frame_id: str) -> None:
        self._known.pop(frame_id, None)

    async def _attach(self, frame: "PlaywrightFrame") -> None:
        # Playwright refuses for a frame that shares its parent's process.
        with suppress(PageError):
            channel = Channel(await answer(self.page.context.new_cdp_session(frame), FRAME_SECONDS))
            info = await channel.send("Target.getTargetInfo", FRAME_SECONDS)
            self._known[info["targetInfo"]["targetId"]] = (frame, channel)


class Frame:
    """`owner` is the id that the parent's scripts gave to the element that holds this frame."""

    def __init__(
        self, scripts: Scripts, sessions: Sessions, parent: "Frame | None" = None, owner: int = 0
    ) -> None:
        self.scripts = scripts
        self.sessions = sessions
        self.parent = parent
        self.owner = owner
        self.inspector = Inspector(scripts)
        self._depth: int = parent._depth + 1 if parent else 0
        self._children: dict[str, Frame] = {}

    async def ask(self, name: str, *arguments: object, seconds: float | None = None) -> str:
        """Run a script that makes a pass over the document, and again if that met closed shadow roots."""
        for _ in range(_MOST_NESTED_ROOTS):
            text, ids, *nodes = await self._parcel(name, arguments, seconds)
            if not await self.inspector.take(json.loads(ids["value"]), nodes):
                break
        return str(text["value"])

    async def on(self, element: int, name: str, *arguments: object) -> Any:
        """Run a script with one element as its target."""
        reply = await self.scripts.call("on", element, name, *arguments)
        if reply is None:
            raise Gone("The element is not on the page any more; look again.")
        return reply.get("value")

    def child(self, owner: int) -> "Frame":
        """The frame in an element that a pass has named."""
        frame_id = self.inspector.frames.get(owner)
        if frame_id is None or self._depth >= _DEEPEST:
            raise PageError("A frame of the page cannot be reached; open its address instead.")
        living = set(self.inspector.frames.values())
        self._children = {key: child for key, child in self._children.items() if key in living}
        if frame_id not in self._children:
            scripts = Scripts(self.scripts.channel, frame_id, FRAME_SECONDS)
            self._children[frame_id] = Frame(scripts, self.sessions, self, owner)
        return self._children[frame_id]

    async def focused(self) -> "Frame":
        owners = json.loads(await self.ask("focusedFrame"))
        return await self.child(owners[0]).focused() if owners else self

    async def call_everywhere(self, name: str) -> list[Any]:
        results = []
        with suppress(PageError):
            owners = json.loads(await self.ask("frames"))
            results.append(await self.scripts.call(name))
            children = [self.child(owner) for owner in owners if owner in self.inspector.frames]
            for inner in await asyncio.gather(*(child.call_everywhere(name) for child in children)):
                results.extend(inner)
        return results

    async def _parcel(self, name: str, arguments: tuple[object, ...], seconds: float | None) -> Any:
        if self.parent is None:
            return await self.scripts.call_for_nodes(name, *arguments, seconds=seconds)
        if self.scripts.patience == _HUNG_FRAME_SECONDS:
            seconds = None
        try:
            parcel = await self._parcel_wherever(name, arguments, seconds)
        except Unresponsive:
            self.scripts.patience = _HUNG_FRAME_SECONDS
            raise
        self.scripts.patience = FRAME_SECONDS
        return parcel

    async def _parcel_wherever(self, name: str, arguments: tuple[object, ...], seconds: float | None) -> Any:
        try:
            return await self.scripts.call_for_nodes(name, *arguments, seconds=seconds)
        except Unresponsive:
            raise
        except PageError:
            await self._locate()
        return await self.scripts.call_for_nodes(name, *arguments, seconds=seconds)

    async def _locate(self) -> None:
        """Find the frame's process, which changes when it goes to another site."""
        assert self.parent is not None
        frame_id, shared = self.parent.inspector.frames.get(self.owner, ""), self.parent.scripts.channel
        if self.scripts.channel is not shared:
            self.sessions.drop(frame_id)
        self.scripts.forget()
        try:
            self.scripts.channel = await self.sessions.of(frame_id)
        except PageError:
            self.scripts.channel = shared
