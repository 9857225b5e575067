"""Running the page scripts in an isolated world, where a page can neither see nor change them."""

import json
from contextlib import suppress
from typing import Any

from deepthink import resources
from deepthink.browser.channel import Channel, Unresponsive
from deepthink.browser.outcome import PageError

_FILES = ("common", "read", "view", "reach", "search", "cookies", "picture")
# These build on the files above. Each group has a scope of its own, so that its names are its own.
_GROUPS = (("fields", "settle"), ("takeover",))


def bundle() -> str:
    """An expression whose value holds the scripts' entry points."""
    sources = _join(_FILES) + "".join(f"\n{{\n{_join(group)}\n}}" for group in _GROUPS)
    return f"(() => {{ 'use strict'; const api = {{}};\n{sources}\nreturn api; }})()"


def _join(names: tuple[str, ...]) -> str:
    return "\n".join(resources.text(f"page_scripts/{name}.js") for name in names)


class Scripts:
    """The scripts use no timers, so they still work in a page whose own scripts had to be switched off."""

    def __init__(self, channel: Channel, frame: str) -> None:
        self.page_scripts_off = False
        self._channel = channel
        self._frame = frame
        self._world: int | None = None
        self._next_ref = 1

    def forget(self) -> None:
        """The frame has a new document."""
        self._world = None

    async def call(self, name: str, *arguments: object, seconds: float | None = None) -> Any:
        expression = f"deepthink.{name}(...{json.dumps(arguments)})"
        try:
            return await self._evaluate(expression, seconds)
        except Unresponsive:
            await self._stop_page_scripts()
        except PageError:
            self.forget()
        return await self._evaluate(expression, seconds)

    async def handle(self) -> str:
        reply = await self._channel.send(
            "Runtime.evaluate", expression="deepthink.chosen()", contextId=self._world
        )
        return str(reply["result"]["objectId"])

    async def view(self, counts: bool = True) -> Any:
        # Refs go on counting across documents, so that one from an earlier page never finds a target.
        view = await self.call("view", self._next_ref, counts)
        self._next_ref = view["nextRef"]
        return view

    async def revive(self) -> None:
        """Make sure that the page answers, by ending its scripts if need be. Raises Unresponsive if not."""
        try:
            await self._channel.send("Runtime.evaluate", expression="0")
        except Unresponsive:
            await self._stop_page_scripts()
            await self._channel.send("Runtime.evaluate", expression="0")
        except PageError:
            self.forget()

    async def allow_page_scripts(self) -> None:
        if self.page_scripts_off:
            self.page_scripts_off = False
            await self._channel.send("Emulation.setScriptExecutionDisabled", value=False)

    async def _stop_page_scripts(self) -> None:
        """End a script that never returns. Chromium takes these two calls while the page is busy."""
        self.page_scripts_off = True
        with suppress(PageError):
            await self._channel.send("Emulation.setScriptExecutionDisabled", 2, value=True)
        with suppress(PageError):
            await self._channel.send("Runtime.terminateExecution", 2)

    async def _evaluate(self, expression: str, seconds: float | None) -> Any:
        world = self._world
        if world is None:
            made = await self._channel.send(
                "Page.createIsolatedWorld", seconds, frameId=self._frame, worldName="deepthink"
            )
            world = self._world = made["executionContextId"]
            # An element with that id would also appear as `deepthink`, but not as an own property.
            install = f"Object.hasOwn(globalThis, 'deepthink') || (globalThis.deepthink = {bundle()})"
            expression = f"{install}; {expression}"
        reply = await self._channel.send(
            "Runtime.evaluate",
            seconds,
            expression=expression,
            contextId=world,
            returnByValue=True,
            awaitPromise=True,
        )
        if details := reply.get("exceptionDetails"):
            raise PageError("The page cannot be read; open another one.") from RuntimeError(details)
        return reply["result"].get("value")
