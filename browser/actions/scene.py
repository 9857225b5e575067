"""What an action works with."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from deepthink.browser.channel import Channel, Message
from deepthink.browser.outcome import PageError, shorten
from deepthink.browser.surface import Surface
from deepthink.browser.target import Target
from deepthink.browser.view import Element

if TYPE_CHECKING:
    from deepthink.browser.tabs import Tabs

Ask = Callable[..., Awaitable[Any]]
"""Runs a page script, by name and with arguments, in one frame."""


@dataclass
class Scene:
    """`did` says what the hands have done so far, so that it can be told even if a dialog cuts in."""

    surface: Surface
    tabs: "Tabs"
    did: str = ""
    began: float = field(default_factory=time.monotonic)

    def quoted(self, text: str, length: int = 100) -> str:
        # A secret that was cut in two would no longer be recognised.
        return f"“{shorten(self.tabs.gate.secrets.hide(text), length)}”"

    def name(self, element: Element) -> str:
        return self.quoted(element.name) if element.name else f"element {element.ref}"

    async def usable(self, ref: int, verb: str) -> Target:
        target = await self.surface.target(ref)
        if target.element.disabled:
            raise PageError(f"Did not {verb} {self.name(target.element)}, because it is disabled.")
        return target


@dataclass(frozen=True)
class Anchor:
    """A hold on an element, by which its frame can still be reached once the element is gone or renamed."""

    channel: Channel
    id: str

    @classmethod
    async def of(cls, target: Target) -> "Anchor":
        return cls(*await target.handle())

    async def ask(self, name: str, *arguments: object) -> Any:
        return (await self._call(f"deepthink.{name}(...given)", arguments, None, True)).get("value")

    async def ask_about(self, name: str, seconds: float | None = None) -> Any:
        """Run a script that takes the element."""
        return (await self._call(f"deepthink.{name}(this)", (), seconds, True)).get("value")

    async def related(self, name: str) -> "Anchor":
        """The element that a script finds from this one."""
        return Anchor(
            self.channel, (await self._call(f"deepthink.{name}(this)", (), None, False))["objectId"]
        )

    async def _call(
        self, call: str, given: tuple[object, ...], seconds: float | None, by_value: bool
    ) -> Message:
        reply = await self.channel.send(
            "Runtime.callFunctionOn",
            seconds,
            objectId=self.id,
            functionDeclaration=f"function (...given) {{ return {call}; }}",
            arguments=[{"value": value} for value in given],
            returnByValue=by_value,
            awaitPromise=True,
        )
        if details := reply.get("exceptionDetails"):
            raise PageError("The page changed while it was in use; look again.") from RuntimeError(details)
        return dict(reply["result"])
