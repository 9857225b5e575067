"""Dragging, whether the page follows the pointer itself or uses the browser's drag and drop."""

import math
from contextlib import suppress

from deepthink.browser.actions.scene import Scene
from deepthink.browser.actions.watch import Watch
from deepthink.browser.motion import Box, Point
from deepthink.browser.outcome import Outcome, PageError
from deepthink.browser.target import Target

Pair = tuple[float, float]

# A drag begins only after some travel, and a sorted list makes way only once an item's middle is passed.
_NUDGE = 6
_OVERSHOOT = 1.5


async def drag(scene: Scene, ref: int, to: int | None, by: Pair | None, start: Pair | None) -> Outcome:
    if (to is None) == (by is None):
        raise PageError("Say where to drag: either to an element, or by a distance in pixels.")
    if start is not None and not all(0 <= share <= 1 for share in start):
        raise PageError("The start of a drag is two fractions of the element's box, each from 0 to 1.")
    if by is not None and not all(map(math.isfinite, by)):
        raise PageError("The distance of a drag is two numbers of pixels.")
    goal = await scene.surface.target(to) if to is not None else None
    source, hands = await scene.usable(ref, "drag"), scene.surface.hands
    await source.reach(start or tuple(await source.call("grip")))
    origin, watch = hands.position, await Watch.begin(scene, source)
    await source.confirm()
    way = f"to {scene.name(goal.element)}" if goal else "by ({:g}, {:g})".format(*by or ())
    scene.did = f"Dragged {scene.name(source.element)} {way}."

    async def gesture() -> None:
        async with hands.dragging():
            if by is not None:
                await hands.drag_to(Point(origin.x + by[0], origin.y + by[1]))
            elif goal is not None:
                await hands.drag_to(_toward(origin, await _point_in(goal), _NUDGE), steps=2)
                await goal.call("showTarget")
                if (edge := await goal.call("edgeOfMatch", True)) is not None:
                    await hands.drag_to(await _point_in(goal, edge))
                    return
                middle = await _point_in(goal)
                await hands.drag_to(_toward(origin, middle, math.dist(origin, middle) + _OVERSHOOT))

    before = await source.box()
    effects = await watch.over(gesture)
    if effects.arrival is None and not (effects.changes.scrolled or effects.differences.reordered):
        # It may have been removed, or drawn anew.
        with suppress(PageError):
            return effects.outcome(_movement(before, await source.box()))
    return effects.outcome()


def _movement(before: Box, after: Box) -> Outcome | None:
    across, down, wider, taller = (round(new - old) for old, new in zip(before, after, strict=True))
    if wider or taller:
        return Outcome(True, f"It is now {after.width:.0f} by {after.height:.0f} pixels.")
    return Outcome(True, f"It moved by ({across}, {down}).") if across or down else None


async def _point_in(target: Target, shares: Pair = (0.5, 0.5)) -> Point:
    box = await target.box()
    return Point(box.x + box.width * shares[0], box.y + box.height * shares[1])


def _toward(start: Point, end: Point, distance: float) -> Point:
    share = distance / (math.dist(start, end) or 1)
    return Point(start.x + (end.x - start.x) * share, start.y + (end.y - start.y) * share)
