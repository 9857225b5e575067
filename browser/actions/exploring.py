"""The actions of exploring, which need to know only where they lead."""

from collections.abc import Awaitable, Callable
from functools import partial

from deepthink.browser.actions.scene import Scene
from deepthink.browser.outcome import Outcome

_LONGEST_SEARCH = 200
_RESULTS_QUIET_SECONDS = 0.35


async def follow(scene: Scene, url: str, new_tab: bool) -> Outcome:
    surface = scene.surface
    scene.tabs.gate.policy.check(url)
    if await surface.scripts.call("chooseLink", url) and await surface.point_at_target():
        click = partial(surface.hands.click, "middle" if new_tab else "left")
        if outcome := await _observe(scene, click, patience=0.5):
            return outcome.after("Clicked the link.")
    outcome = await (scene.tabs.open_in_new_tab(url) if new_tab else surface.navigator.open(url))
    return outcome.after("No link to it could be clicked, so the address was opened directly.")


async def search(scene: Scene, text: str) -> Outcome:
    surface = scene.surface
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
    with scene.tabs.gate.sending.searching(text):
        await surface.hands.type(text)
        enter = partial(surface.hands.press, "Enter")
        outcome = await _observe(scene, enter, quiet=_RESULTS_QUIET_SECONDS)
    if outcome is not None:
        return outcome.after(f"Searched for “{text}”.")
    if await surface.navigator.refresh() == before:
        return Outcome(False, f"Searched for “{text}”, but nothing changed.")
    return Outcome(True, f"Searched for “{text}”, and the page changed.")


async def _observe(
    scene: Scene,
    gesture: Callable[[], Awaitable[None]],
    *,
    patience: float = 0.1,
    quiet: float = 0.0,
) -> Outcome | None:
    """Make a gesture and follow where it leads. None means that the tab stayed where it was."""
    navigator, pulse = scene.surface.navigator, scene.tabs.gate.traffic.pulse
    popups, has_left, popup = navigator.popups, navigator.watch(), scene.tabs.popups.watch()
    with scene.tabs.gate.acting(scene.surface.id):
        await gesture()
        if not await pulse.until(lambda: has_left() or navigator.popups > popups, patience):
            await navigator.settle(quiet)
    if has_left():
        return await navigator.arrive(quiet)
    return await popup() if navigator.popups > popups else None
