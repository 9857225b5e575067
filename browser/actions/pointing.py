"""Clicking and hovering."""

from contextlib import nullcontext
from functools import partial

from deepthink.browser.actions.effects import Effects
from deepthink.browser.actions.later import follow_value
from deepthink.browser.actions.scene import Scene
from deepthink.browser.actions.watch import Patience, Watch, frame_at
from deepthink.browser.guard.sending import FORM_REFUSED
from deepthink.browser.hands import Button
from deepthink.browser.motion import Point
from deepthink.browser.outcome import Outcome, PageError
from deepthink.browser.target import Target

_CHOOSER = "It opens a file chooser; use upload on this element to give it a file."


async def click(scene: Scene, ref: int, button: Button, times: int) -> Outcome:
    gate, target = scene.tabs.gate, await scene.usable(ref, "click")
    element = target.element
    search = await target.call("searchWords") if element.submits else None
    if element.submits and search is None and gate.options.conduct == "read_only":
        return Outcome(False, FORM_REFUSED)
    if element.url and button != "right":
        gate.policy.check(element.url)
    with gate.sending.searching(search) if search else nullcontext():
        effects = await press_on(
            scene, target, f"{_verb(button, times)} {scene.name(element)}.", button, times
        )
    if effects.arrival is None and element.kind == "select" and await shut_list(scene, target):
        return effects.outcome(Outcome(True, "")).joined(
            Outcome(True, "Use select to choose one of its options.")
        )
    if element.checked is not None and effects.arrival is None:
        follow_value(scene, target)
        if (kept := _unchanged_tick(effects, target, button, times)) is not None:
            return effects.outcome(Outcome(True, "")).joined(kept)
    return _outcome(effects)


async def press_on(
    scene: Scene, target: Target, did: str, button: Button = "left", times: int = 1
) -> Effects:
    await target.reach()
    watch = await Watch.begin(scene, target)
    await target.confirm()
    scene.did = did
    return await watch.over(partial(scene.surface.hands.click, button, times))


async def shut_list(scene: Scene, target: Target) -> bool:
    """Whether a select's own list was open. No view shows it, and it would swallow the next keys."""
    if is_open := await target.call("isListOpen"):
        await scene.surface.hands.press("Escape")
    return bool(is_open)


async def click_at(scene: Scene, x: float, y: float, button: Button, times: int) -> Outcome:
    width, height = scene.tabs.showing.size
    if not (0 <= x < width and 0 <= y < height):
        raise PageError(f"({x:g}, {y:g}) is outside the screen, which is {width} by {height} pixels.")
    await scene.surface.hands.move_exactly(Point(x, y))
    watch = await Watch.begin(scene, frame_at(scene, x, y))
    scene.did = f"{_verb(button, times)} at ({x:g}, {y:g})."
    return _outcome(await watch.over(partial(scene.surface.hands.click, button, times)))


async def hover(scene: Scene, ref: int) -> Outcome:
    target = await scene.surface.target(ref)
    if all(element.ref != ref for element in (await scene.surface.peek()).elements):
        await target.reach()
        await scene.surface.hands.move_exactly(Point(0, 0))
    watch = await Watch.begin(scene, target)

    async def rest() -> None:
        await target.reach()
        scene.did = f"Pointed at {scene.name(target.element)}."

    effects = await watch.over(rest, patience=Patience(for_timers=1.1))
    if (
        tip := await target.call("tooltip") if effects.arrival is None and not effects.is_evident else ""
    ) != "":
        return effects.outcome(Outcome(True, f"Its tooltip says {scene.quoted(tip, 200)}."))
    return effects.outcome()


def _outcome(effects: Effects) -> Outcome:
    if effects.scene.tabs.chooser_since(effects.scene.began) is not None:
        return Outcome(False, _CHOOSER)
    return effects.outcome()


def _unchanged_tick(effects: Effects, target: Target, button: Button, times: int) -> Outcome | None:
    old, shown = target.element, effects.view.elements if effects.view else []
    if (
        button != "left"
        or times != 1
        or not any((new.ref, new.checked) == (old.ref, old.checked) for new in shown)
    ):
        return None
    if old.checked and "radio" in old.role:
        return Outcome(True, "It was checked already.")
    return Outcome(False, f"It is still {'checked' if old.checked else 'unchecked'}.")


def _verb(button: Button, times: int) -> str:
    if not 1 <= times <= 3:
        raise PageError("A click is made once, twice or three times.")
    if button != "left":
        return f"{button.title()}-clicked"
    return ("Clicked", "Double-clicked", "Triple-clicked")[times - 1]
