"""What an action works with."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from deepthink.browser.channel import Channel, Message
from deepthink.browser.outcome import PageError
from deepthink.browser.surface import Surface
from deepthink.browser.target import Target
from deepthink.browser.view import Element
from deepthink.engine.text import one_line, shorten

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
        return f"“{shorten(one_line(self.tabs.gate.secrets.hide(text)), length)}”"

    def name(self, element: Element) -> str:
        return self.quoted(element.name) if element.name else f"element {element.ref}"

    async def usable(self, ref: int, verb: str) -> Target:
        target = await self.surface.target(ref)
        if target.element.disabled:
            raise PageError(f"Did not {verb} {self.name(target.element)}, because it is disabled.")
        return target


async def call_on(handle: tuple[Channel, str], name: str, seconds: float | None = None) -> Message:
    """Run a page script that takes an element, and describe its result. No answer is no fault of the page."""
    channel, element = handle
    reply = await channel.send(
        "Runtime.callFunctionOn",
        seconds,
        objectId=element,
        functionDeclaration=f"function () {{ return globalThis[Symbol.for('deepthink')].{name}(this); }}",
        awaitPromise=True,
    )
    if details := reply.get("exceptionDetails"):
        raise PageError("The page changed while it was in use; look again.") from RuntimeError(details)
    return dict(reply["result"])
