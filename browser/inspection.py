"""What only DevTools can tell about a document: its closed shadow roots, its listeners and its frames."""

import asyncio
import re
import time
from collections.abc import Iterable
from contextlib import suppress

from deepthink.browser.channel import Message
from deepthink.browser.outcome import PageError
from deepthink.browser.scripts import Scripts

_GESTURES = frozenset(
    {"click", "dblclick", "auxclick", "contextmenu", "dragstart", "mouseenter", "mouseover"}
    | {"mousedown", "mouseup", "pointerdown", "pointerup", "pointerenter"}
)
_PRESSES = frozenset({"click", "dblclick", "mousedown", "pointerdown"})
_LONGEST_SOURCE = 5000
# This runs in the page's own world. By lying to it, a page can only have more of its elements listed.
_JQUERY_SELECTORS = """function () {
  const handlers = [this, this.body].flatMap((node) => window.jQuery?._data(node, "events")?.click ?? []);
  return handlers.map((handler) => handler.selector).join("\\n");
}"""
# Up to these sizes, asking for a document's listeners takes a few milliseconds, and is done at every look.
_FEW_ELEMENTS = 2000
_FEW_LISTENERS = 300
_MOST_RESOLVED = 25
# How many times the last asking's duration must pass before the next, on a page that has grown or has not.
_REST_AFTER_GROWTH = 5
_REST = 100
_HOSTS = re.compile(r".*-.*|article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span")


class Inspector:
    """`frames` maps the id of a frame's element to DevTools' id for the frame."""

    def __init__(self, scripts: Scripts) -> None:
        self._scripts = scripts
        self._start(0, 0)

    def _start(self, document: int, node: int) -> None:
        self.frames: dict[int, str] = {}
        self._document = document
        self._document_node = node
        self._ids: dict[int, int] = {}
        self._roots: set[int] = set()
        self._listening: set[int] = set()
        self._told: set[int] = set()
        self._listeners = 0
        self._tops = {node}
        self._delegates = self._delegates_read = 0
        self._asked = self._cost = 0.0

    @property
    def wants_introductions(self) -> bool:
        """Whether some nodes with listeners are unknown to the scripts, and must be picked out on screen."""
        return len(self._listening) > len(self._told)

    async def take(self, ids: list[int], nodes: list[Message]) -> bool:
        """Learn from the nodes of a parcel. Gives whether the scripts can now see more than before."""
        if ids[0] != self._document:
            self._start(ids[0], nodes[0]["value"]["backendNodeId"])
        roots = []
        for id, node in zip(ids, (node.get("value") for node in nodes), strict=True):
            if node is None:
                continue
            self._ids[node["backendNodeId"]] = id
            if node.get("localName") == "body":
                self._tops.add(node["backendNodeId"])
            if frame := node.get("frameId"):
                self.frames[id] = frame
            root = (node.get("shadowRoot") or {}).get("value")
            # Fields and media have roots too, which are the browser's and not for scripts.
            if root and root["mode"] == "closed" and _HOSTS.fullmatch(node["localName"]):
                roots.append(root["backendNodeId"])
        return await self._hand_over("adoptRoots", roots, self._roots) | await self._tell_known()

    async def hear(self, size: int, has_grown: bool, *, is_alone: bool) -> bool:
        """Ask which nodes have listeners, if it is time to. Gives whether a pass would now see more."""
        is_cheap = size < _FEW_ELEMENTS and self._listeners < _FEW_LISTENERS
        rest = self._cost * (_REST_AFTER_GROWTH if has_grown else _REST)
        if not is_cheap and time.monotonic() - self._asked < rest:
            return False
        wanted = self.wants_introductions
        await self._ask_for_listeners(has_grown)
        learned = await self._tell_known() | await self._read_delegates()
        strangers = self._listening - self._told
        # With frames on the page, a stranger may belong to one of them, and so to another world.
        if is_alone and len(strangers) <= _MOST_RESOLVED:
            return await self._hand_over("adoptListeners", strangers, self._told) or learned
        return learned or (self.wants_introductions and not wanted)

    async def _ask_for_listeners(self, has_grown: bool) -> None:
        channel, seconds, started = self._scripts.channel, self._scripts.patience, time.monotonic()
        # The handle must be of the page's own world: piercing from an isolated one crashes the renderer.
        document, _ = await asyncio.gather(
            channel.send("DOM.resolveNode", seconds, backendNodeId=self._document_node),
            self._scripts.call("watchGrowth") if has_grown else asyncio.sleep(0),
        )
        # A handle without a group also keeps Chromium from describing each listener's function.
        handle = document["object"]["objectId"]
        try:
            reply = await channel.send(
                "DOMDebugger.getEventListeners", seconds, objectId=handle, depth=-1, pierce=True
            )
        finally:
            self._asked = time.monotonic()
            self._cost = self._asked - started
        self._listeners = len(reply["listeners"])
        nodes = {one.get("backendNodeId") for one in reply["listeners"] if one["type"] in _GESTURES}
        self._listening = self._told | (nodes - {None, self._document_node})
        self._delegates = sum(map(self._is_delegate, reply["listeners"]))

    def _is_delegate(self, listener: Message) -> bool:
        return listener["type"] in _PRESSES and listener.get("backendNodeId") in self._tops

    async def _read_delegates(self) -> bool:
        """A listener on the whole document says only in its source which elements it is there for."""
        if self._delegates == self._delegates_read:
            return False
        self._delegates_read = self._delegates
        send, seconds = self._scripts.channel.send, self._scripts.patience
        document = await send(
            "DOM.resolveNode", seconds, backendNodeId=self._document_node, objectGroup="tops"
        )
        handle = document["object"]["objectId"]
        # Three levels reach the body.
        reply, registered = await asyncio.gather(
            send("DOMDebugger.getEventListeners", seconds, objectId=handle, depth=3),
            send("Runtime.callFunctionOn", seconds, objectId=handle, functionDeclaration=_JQUERY_SELECTORS),
        )
        handlers = (one.get("handler", {}) for one in reply["listeners"] if self._is_delegate(one))
        sources = [handler.get("description", "")[:_LONGEST_SOURCE] for handler in handlers]
        known = str(registered["result"].get("value", ""))[:_LONGEST_SOURCE]
        return bool(await self._scripts.call("adoptDelegates", sources[:_MOST_RESOLVED], known))

    async def _tell_known(self) -> bool:
        known = (self._listening - self._told) & self._ids.keys()
        self._told |= known
        ids = [self._ids[node] for node in known]
        return bool(ids and await self._scripts.call("adoptListenersById", ids))

    async def _hand_over(self, name: str, nodes: Iterable[int], done: set[int]) -> bool:
        fresh = set(nodes) - done
        done |= fresh
        handles = [handle for handle in await asyncio.gather(*map(self._resolve, fresh)) if handle]
        return bool(handles and await self._scripts.call_with_handles(name, handles))

    async def _resolve(self, node: int) -> str | None:
        scripts = self._scripts
        with suppress(PageError):
            reply = await scripts.channel.send(
                "DOM.resolveNode", scripts.patience, backendNodeId=node, executionContextId=scripts.world
            )
            return str(reply["object"]["objectId"])
        return None
