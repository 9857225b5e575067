"""Running the page scripts in an isolated world, where a page can neither see nor change them."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from deepthink import resources
from deepthink.browser.channel import Channel, Message, Unresponsive
from deepthink.browser.outcome import PageError

_FILES = (
    *("common", "inspect", "reach", "sight", "cover", "controls", "names", "seek", "view"),
    *("read", "find", "search", "cookies", "picture"),
)
# These build on the files above. Each group has a scope of its own, so that its names are its own.
_GROUPS = (("fields", "settle"), ("takeover",))
_CLEAR_TIMERS = "for (let id = setTimeout(() => {}), left = 1e5; id > 0 && left--; id--) clearTimeout(id)"
_BY_VALUE = {"returnByValue": True}
# Unlike any script, this kind of reply names a node's closed shadow root and its frame.
_WITH_NODES = {
    "serializationOptions": {
        "serialization": "deep",
        "maxDepth": 2,
        "additionalParameters": {"includeShadowTree": "all", "maxNodeDepth": 0},
    }
}


@cache
def _bundle() -> str:
    """An expression whose value holds the scripts' entry points."""
    sources = _join(_FILES) + "".join(f"\n{{\n{_join(group)}\n}}" for group in _GROUPS)
    return f"(() => {{ 'use strict'; const api = {{}};\n{sources}\nreturn api; }})()"


def _join(names: tuple[str, ...]) -> str:
    return "\n".join(resources.text(f"page_scripts/{name}.js") for name in names)


class Scripts:
    """The scripts of one frame. They use no timers, so they work where a page's own had to be switched off.

    An inner frame has `patience`, in seconds, and is left alone when it does not answer in that time.
    """

    def __init__(self, channel: Channel, frame: str, patience: float | None = None) -> None:
        self.page_scripts_off = False
        self.channel = channel
        self.patience = patience
        self.world: int | None = None
        self._frame = frame
        self._api: str | None = None

    def forget(self) -> None:
        """The frame has a new document."""
        self._api = None

    async def call(self, name: str, *arguments: object, seconds: float | None = None) -> Any:
        return (await self._call(name, _values(arguments), _BY_VALUE, seconds)).get("value")

    async def call_for_nodes(self, name: str, *arguments: object, seconds: float | None = None) -> Any:
        """For a script that gives a list with nodes in it. Each item comes as DevTools describes it."""
        result = await self._call(name, _values(arguments), _WITH_NODES, seconds)
        return result["deepSerializedValue"]["value"]

    async def call_for_handle(self, name: str, *arguments: object) -> str | None:
        handle: str | None = (await self._call(name, _values(arguments), {}, None)).get("objectId")
        return handle

    async def call_with_handles(self, name: str, handles: Sequence[str]) -> Any:
        arguments = [{"objectId": handle} for handle in handles]
        return (await self._call(name, arguments, _BY_VALUE, None)).get("value")

    async def revive(self) -> None:
        """Make sure that the page answers, by ending its scripts if need be. Raises Unresponsive if not."""
        try:
            await self.channel.send("Runtime.evaluate", expression="0")
        except Unresponsive:
            await self._stop_page_scripts()
            await self.channel.send("Runtime.evaluate", expression="0")
        except PageError:
            self.forget()
        if self.page_scripts_off:
            # The page may outlive the next one's arrival, when scripts are allowed again.
            with suppress(PageError):
                await self.channel.send("Runtime.evaluate", expression=_CLEAR_TIMERS)

    async def allow_page_scripts(self) -> None:
        if self.page_scripts_off:
            self.page_scripts_off = False
            await self.channel.send("Emulation.setScriptExecutionDisabled", value=False)

    async def _stop_page_scripts(self) -> None:
        """End a script that never returns. Chromium takes these two calls while the page is busy."""
        self.page_scripts_off = True
        with suppress(PageError):
            await self.channel.send("Emulation.setScriptExecutionDisabled", 2, value=True)
        with suppress(PageError):
            await self.channel.send("Runtime.terminateExecution", 2)

    async def _call(
        self, name: str, arguments: list[Message], form: Message, seconds: float | None
    ) -> Message:
        seconds = seconds or self.patience
        try:
            return await self._evaluate(name, arguments, form, seconds)
        except Unresponsive:
            if self.patience:
                raise
            await self._stop_page_scripts()
        except PageError:
            self.forget()
        return await self._evaluate(name, arguments, form, seconds)

    async def _evaluate(
        self, name: str, arguments: list[Message], form: Message, seconds: float | None
    ) -> Message:
        # A context's number may come to mean a page's own world in another process; an object's id cannot.
        reply = await self.channel.send(
            "Runtime.callFunctionOn",
            seconds,
            objectId=self._api or await self._install(seconds),
            functionDeclaration=f"function (...all) {{ return this.{name}(...all); }}",
            arguments=arguments,
            awaitPromise=True,
            **form,
        )
        return _result(reply)

    async def _install(self, seconds: float | None) -> str:
        made = await self.channel.send(
            "Page.createIsolatedWorld", seconds, frameId=self._frame, worldName="deepthink"
        )
        self.world = made["executionContextId"]
        # No element's id can stand in for a symbol.
        install = f"globalThis[Symbol.for('deepthink')] ??= {_bundle()}"
        reply = await self.channel.send("Runtime.evaluate", seconds, expression=install, contextId=self.world)
        api = self._api = str(_result(reply)["objectId"])
        return api


def _values(arguments: Sequence[object]) -> list[Message]:
    return [{"value": argument} for argument in arguments]


def _result(reply: Message) -> Message:
    if details := reply.get("exceptionDetails"):
        raise PageError("The page cannot be read; open another one.") from RuntimeError(details)
    result: Message = reply["result"]
    return result
