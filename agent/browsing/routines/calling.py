"""Turning a saved move into a call that fits the page as it is now."""

import asyncio
from contextlib import suppress
from typing import Any

from pydantic import TypeAdapter, ValidationError

from deepthink.agent.browsing.extraction import Cut, Wanted
from deepthink.agent.browsing.extraction.fields import extract_for
from deepthink.agent.browsing.extraction.places import Place, retake
from deepthink.agent.browsing.routines.finding import Finder
from deepthink.agent.browsing.routines.moves import CHECKED, FILLING, PRESSING
from deepthink.agent.browsing.sight import Page
from deepthink.agent.browsing.task.demands import demands_of
from deepthink.agent.browsing.task.errand import Errand
from deepthink.agent.browsing.task.events import Move
from deepthink.agent.browsing.task.sites import OPENING, is_same_site
from deepthink.agent.browsing.task.table import table_of
from deepthink.browser.outcome import PageError
from deepthink.engine.language import phrases
from deepthink.engine.registry import Call


class Caller:
    def __init__(self, errand: Errand) -> None:
        self._on = errand
        self._finder = Finder(errand)

    async def call(self, move: Move, following: Move | None = None) -> Call | None:
        """None if the move does not fit. `following` is the next move, which tells where this one leads."""
        on = self._on
        if (on.sight.view.dialog is None) == (move.action == "dialog"):
            return None
        match move.action:
            case action if action in OPENING:
                return Call("open" if on.sight.url == "about:blank" else action, move.arguments)
            case "tab":
                return (
                    self._to_tab(following.url)
                    if following and following.url
                    else Call("tab", move.arguments)
                )
            case "close_tab":
                return self._closing(move)
            case "done":
                return await self._done(move)
            case "click_at":
                # A position has no meaning by which it could be checked.
                return None
        if move.url and not is_same_site(move.url, on.sight.url):
            return None
        return await (self._note(move) if move.action == "note" else self._aimed(move))

    async def _aimed(self, move: Move) -> Call | None:
        arguments = dict(move.arguments)
        wanted = arguments.pop(CHECKED, None)
        for name, mark in move.landmarks.items():
            element = await self._finder.find(mark)
            if element is None or (element.covered and move.action in (*PRESSING, *FILLING)):
                return None
            if wanted is not None and element.checked == wanted:
                # A plan advances only by steps, and this one changes nothing.
                return Call("read", {})
            arguments[name] = element.ref
        return Call(move.action, arguments)

    def _to_tab(self, url: str) -> Call | None:
        """Tabs are told by their pages, since a site that is down or a resumption changes their order."""
        tabs = [tab for tab in self._on.sight.tabs if is_same_site(tab.url, url)]
        tab = min(tabs, key=lambda tab: (tab.url != url, tab.current), default=None)
        return Call("tab", {"index": tab.index}) if tab else None

    def _closing(self, move: Move) -> Call | None:
        tabs = self._on.sight.tabs
        return Call("close_tab", move.arguments) if len(tabs) > 1 else None

    async def _note(self, move: Move) -> Call | None:
        on, (row, column) = self._on, (str(move.arguments.get(name, "")) for name in ("row", "column"))
        if not column or (page := await self._page()) is None:
            return None
        places = _places([move.arguments.get("place", {})])
        cut = await asyncio.to_thread(retake, page, places[0], column, on.language) if places else None
        if cut is None:
            wanted = Wanted(name=column[:200], type=places[0].type if places else "text")
            found = await asyncio.to_thread(extract_for, page, [wanted], on.language, row, on.goal)
            cut = found.get(wanted.name)
        return Call("note", {"row": row, "column": column, "value": cut.value}) if cut else None

    async def _done(self, move: Move) -> Call | None:
        """The answer is made anew: from the old one's places, or from the table."""
        on = self._on
        places = _places(move.arguments.get("places", []))
        cuts = [cut for place in places if (cut := await self._retaken(place))]
        if places and len(cuts) == len(places):
            is_bare = move.arguments.get("bare") is True
            return _finish("\n".join(dict.fromkeys(cut.value if is_bare else _spoken(cut) for cut in cuts)))
        if table := table_of(on.record):
            return _finish(table.summary())
        if demands_of(on.goal).asks:
            return None
        return _finish(phrases(on.language)["task_done"])

    async def _retaken(self, place: Place) -> Cut | None:
        current = await self._page()
        earlier = [page for page in reversed(self._on.sight.seen) if not current or page.url != current.url]
        for page in filter(None, [current, *earlier]):
            if cut := await asyncio.to_thread(retake, page, place, "", self._on.language):
                return cut
        return None

    async def _page(self) -> Page | None:
        with suppress(PageError):
            return await self._on.sight.read()
        return None


def _places(given: Any) -> list[Place]:
    with suppress(ValidationError):
        return TypeAdapter(list[Place]).validate_python(given)
    return []


def _spoken(cut: Cut) -> str:
    return cut.quote.replace(":\n", ": ").replace("\n", ": ", 1).replace("\n", ", ")


def _finish(answer: str) -> Call:
    return Call("done", {"answer": answer})
