"""The guided policy's turn."""

from deepthink.agent.browsing.task.errand import Decision, Errand
from deepthink.browser.view import View
from deepthink.engine.registry import Call


class Guided:
    def __init__(self, errand: Errand) -> None:
        self._on = errand

    async def choose(self, view: View) -> Decision:
        return Decision([Call("done", {"answer": "I found no way to do that.", "achieved": False})], "code")
