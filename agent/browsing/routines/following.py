"""The policy that follows a plan, and takes a task up again where it was left."""

from deepthink.agent.browsing.task.errand import Decision, Errand, Policy
from deepthink.browser.view import View
from deepthink.engine.registry import Call


class Follower:
    def __init__(self, errand: Errand, fallback: Policy) -> None:
        self._fallback = fallback
        self._tabs = list(errand.record.suspended.tabs) if errand.record.suspended else []

    async def choose(self, view: View) -> Decision:
        if self._tabs:
            action = "open" if view.url == "about:blank" else "new_tab"
            return Decision([Call(action, {"url": self._tabs.pop(0)})], by="code")
        return await self._fallback.choose(view)
