"""What the agent does in a page. Each action reports what was observed."""

from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from functools import partial
from typing import Literal, Protocol

from deepthink.browser.guard.gate import Gate
from deepthink.browser.guard.sending import FORM_REFUSED
from deepthink.browser.outcome import Outcome
from deepthink.browser.surface import Surface
from deepthink.browser.tasks import eventually

_LONGEST_SEARCH = 200
_RESULTS_QUIET_SECONDS = 0.35


class Neighbours(Protocol):
    """What an action needs from the rest of the browser."""

    @property
    def gate(self) -> Gate: ...

    async def open_in_new_tab(self, url: str) -> Outcome: ...

    def watch_for_popup(self) -> Callable[[], Awaitable[Outcome]]:
        """Call this before a gesture. The result waits for the tab that the gesture opened."""


async def follow(surface: Surface, neighbours: Neighbours, url: str, new_tab: bool) -> Outcome:
    neighbours.gate.policy.check(url)
    if await surface.scripts.call("chooseLink", url) and await surface.point_at_target():
        click = partial(surface.hands.click, "middle" if new_tab else "left")
        if outcome := await _observe(surface, neighbours, click, patience=0.5):
            return outcome.after("Clicked the link.")
    outcome = await (neighbours.open_in_new_tab(url) if new_tab else surface.navigator.open(url))
    return outcome.after("No link to it could be clicked, so the address was opened directly.")


async def click(surface: Surface, neighbours: Neighbours, ref: int) -> Outcome:
    chosen = await surface.scripts.call("chooseRef", ref)
    if chosen is None:
        return Outcome(False, f"There is no element {ref} on this page any more; look again.")
    name = f"“{chosen['name']}”" if chosen["name"] else f"element {ref}"
    if chosen["disabled"]:
        return Outcome(False, f"Did not click {name}, because it is disabled.")
    if chosen["submits"] and chosen["search"] is None:
        return Outcome(False, FORM_REFUSED)
    if chosen["url"]:
        neighbours.gate.policy.check(chosen["url"])
    if not await surface.point_at_target():
        return Outcome(False, f"Did not click {name}, because it is hidden or covered.")
    before = await surface.scripts.call("appearance")
    with neighbours.gate.sending.searching(chosen["search"]) if chosen["search"] else nullcontext():
        outcome = await _observe(surface, neighbours, surface.hands.click)
    if outcome is not None:
        return outcome.after(f"Clicked {name}.")
    if await surface.scripts.call("appearance") == before:
        return Outcome(False, f"Clicked {name}, but nothing changed.")
    return Outcome(True, f"Clicked {name}, and the page changed.")


async def scroll(surface: Surface, direction: Literal["up", "down"]) -> Outcome:
    screens = 0.85 if direction == "down" else -0.85
    turn = await surface.scripts.call("wayByScreens", screens, surface.hands.position)
    if turn is None:
        return Outcome(False, f"Already at the {'end' if direction == 'down' else 'top'} of the page.")
    if not await surface.turn_wheel(turn):
        return Outcome(False, "The page did not scroll.")
    return Outcome(True, f"Scrolled {direction}.")


async def search(surface: Surface, neighbours: Neighbours, text: str) -> Outcome:
    text = " ".join("".join(sign if sign.isprintable() else " " for sign in text).split())[:_LONGEST_SEARCH]
    if not text:
        return Outcome(False, "There is nothing to search for.")
    if not await surface.scripts.call("chooseSearchBox"):
        return Outcome(False, "This page has no search box.")
    if not await surface.point_at_target():
        return Outcome(False, "The search box is covered.")
    await surface.hands.click(times=3)
    if not await surface.scripts.call("isSearchFocused"):
        return Outcome(False, "The search box does not take typing.")
    before = await surface.navigator.refresh()
    with neighbours.gate.sending.searching(text):
        await surface.hands.type(text)
        enter = partial(surface.hands.press, "Enter")
        outcome = await _observe(surface, neighbours, enter, quiet=_RESULTS_QUIET_SECONDS)
    if outcome is not None:
        return outcome.after(f"Searched for “{text}”.")
    if await surface.navigator.refresh() == before:
        return Outcome(False, f"Searched for “{text}”, but nothing changed.")
    return Outcome(True, f"Searched for “{text}”, and the page changed.")


async def show(surface: Surface, quote: str) -> bool:
    if not await surface.scripts.call("highlight", quote):
        return False
    await surface.bring_into_view()
    return True


async def _observe(
    surface: Surface,
    neighbours: Neighbours,
    gesture: Callable[[], Awaitable[None]],
    *,
    patience: float = 0.1,
    quiet: float = 0.0,
) -> Outcome | None:
    """Make a gesture and follow where it leads. None means that the tab stayed where it was."""
    navigator = surface.navigator
    popups, has_left, popup = navigator.popups, navigator.watch(), neighbours.watch_for_popup()
    await gesture()
    if not await eventually(lambda: has_left() or navigator.popups > popups, patience):
        await navigator.settle(quiet)
    if has_left():
        return await navigator.arrive(quiet)
    return await popup() if navigator.popups > popups else None
