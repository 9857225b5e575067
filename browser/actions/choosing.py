"""Choosing from a list: a native select, or one that a script draws."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from deepthink.browser.actions.effects import Effects, holding
from deepthink.browser.actions.later import follow_value
from deepthink.browser.actions.pointing import press_on, shut_list
from deepthink.browser.actions.scene import Scene
from deepthink.browser.actions.watch import Patience, Watch
from deepthink.browser.actions.writing import READING_BACK, Field, fill
from deepthink.browser.meaning import best_matches
from deepthink.browser.motion import Point
from deepthink.browser.outcome import Outcome, PageError
from deepthink.browser.target import Target

_MOST_LISTED = 25
_AWAITING_REVERSAL = Patience(for_effect=0, for_timers=1.1)
_QUIET = Outcome(True, "")


@dataclass(frozen=True)
class Option:
    label: str
    value: str
    disabled: bool


async def select(scene: Scene, ref: int, wanted: Sequence[str]) -> Outcome:
    target = await scene.usable(ref, "choose in")
    field = await Field.of(target)
    if field is not None and field.kind == "select":
        return await _native(scene, target, field, wanted)
    if not wanted:
        raise PageError("Name the option to choose.")
    if field is not None and (field.secret or field.kind in ("picked", "file")):
        raise PageError(f"{scene.name(target.element)} has no list to choose from.")
    if target.element.submits or target.element.url:
        raise PageError(f"{scene.name(target.element)} is not a list; click it instead.")
    outcome = _QUIET
    for one in wanted:
        if outcome.ok:
            outcome = outcome.joined(await _drawn(scene, target, field, one))
    return outcome


async def _native(scene: Scene, target: Target, field: Field, wanted: Sequence[str]) -> Outcome:
    element, name = target.element, scene.name(target.element)
    if len(wanted) != 1 and not field.multiple:
        raise PageError(f"{name} takes exactly one option.")
    await target.reach()
    options = await _options(target)
    if len(options) <= 1 and not all(_fitting(one, options) for one in wanted):
        # It may fill itself when it is first opened.
        await press_on(scene, target, f"Clicked {name}.")
        await shut_list(scene, target)
        options = await _options(target)
    indexes = sorted({_choose(scene, one, options) for one in wanted})
    labels = ", ".join(options[index].label for index in indexes)
    watch = await Watch.begin(scene, target)
    await target.confirm()
    scene.did = f"Chose {scene.quoted(labels)}."
    effects = await watch.over(partial(target.call, "setOptions", indexes), patience=_AWAITING_REVERSAL)
    rest = effects.outcome(_QUIET, apart_from=element.ref, minding_validity=False)
    if effects.arrival is not None or (found := await target.call("typedValue")) is None:
        return rest
    seen = holding(scene, element.name, found["held"], name)
    if found["held"] != labels:
        seen = seen.model_copy(update={"ok": False, "text": f"The page did not keep it: {seen.text}"})
    follow_value(scene, target)
    return Outcome.seen(seen).joined(rest)


async def _drawn(scene: Scene, target: Target, field: Field | None, wanted: str) -> Outcome:
    name = scene.name(target.element)
    if (left := await _bring_up_list(scene, target, field, wanted)) is not None:
        return left
    options = await _offered(target)
    if not options:
        raise PageError(f"{name} showed no list of options; look at the page, and click what you want.")
    index = _choose(scene, wanted, options)
    label = options[index].label
    effects = await _click_entry(scene, target, index, label)
    rest = effects.outcome(_QUIET, apart_from=target.element.ref, minding_validity=False)
    if effects.arrival is not None:
        return rest
    shown = await target.call("shownChoices")
    if shown is None:
        # The box was drawn anew, so only the screen can tell.
        shown = effects.view.text.split("\n") if effects.view else []
    # “Business” is no short form of “Business Plus” where both are on offer.
    others = {option.label for option in options} - {label}
    if not _shows([text for text in shown if text not in others], label):
        return Outcome(False, f"{name} does not show it as chosen.").joined(rest)
    follow_value(scene, target)
    return Outcome.seen(holding(scene, target.element.name, label, name)).joined(rest)


async def _bring_up_list(scene: Scene, target: Target, field: Field | None, wanted: str) -> Outcome | None:
    """Gives an outcome only if the page was left on the way."""
    # A new watch forgets what earlier actions brought up, which is no list of this box.
    await Watch.begin(scene, target)
    if _fitting(wanted, options := await _offered(target)):
        return None
    if field is not None and not field.locked:
        return (await _type_for_list(scene, target, wanted)).arrival
    # The first click shuts a list that was open already.
    for _ in range(0 if options else 2):
        effects = await press_on(scene, target, f"Clicked {scene.name(target.element)}.")
        if effects.arrival is not None:
            return effects.arrival
        if (options := await _offered(target)) or not effects.differences.vanished:
            break
    box = await Field.focused(scene)
    if _fitting(wanted, options) or box is None or box.kind != "line" or box.held or box.secret:
        return None
    watch = await Watch.begin(scene, target)
    return (
        await watch.over(partial(scene.surface.hands.type, wanted), typed=[wanted], patience=READING_BACK)
    ).arrival


async def _options(target: Target) -> list[Option]:
    return [Option(**option) for option in await target.call("options")]


async def _offered(target: Target) -> list[Option]:
    return [Option(**option) for option in await target.call("offered")]


async def _type_for_list(scene: Scene, target: Target, wanted: str) -> Effects:
    await target.reach()
    watch = await Watch.begin(scene, target)
    await target.confirm()
    return await watch.over(partial(fill, scene, target, wanted, None), typed=[wanted], patience=READING_BACK)


async def _click_entry(scene: Scene, target: Target, index: int, label: str) -> Effects:
    for _ in range(2):
        if (offset := await target.call("showOffered", index)) is None:
            raise PageError(f"The option {scene.quoted(label)} is covered or gone; look again.")
        box = await target.box()
        await scene.surface.hands.move_exactly(Point(box.x + offset[0], box.y + offset[1]))
        # A list may shift as the pointer comes near.
        if await target.call("showOffered", index) == offset:
            break
    else:
        raise PageError(f"The option {scene.quoted(label)} keeps moving; look again.")
    watch = await Watch.begin(scene, target)
    scene.did = f"Chose {scene.quoted(label)}."
    return await watch.over(scene.surface.hands.click, patience=_AWAITING_REVERSAL)


def _shows(texts: Sequence[str], label: str) -> bool:
    """A box may show more than the option's label, or only a part of it, such as a code."""
    return any(best_matches(label, [text]) or best_matches(text, [label]) for text in texts if text)


def _fitting(wanted: str, options: Sequence[Option]) -> list[int]:
    return best_matches(wanted, [option.label for option in options], [option.value for option in options])


def _choose(scene: Scene, wanted: str, options: Sequence[Option]) -> int:
    fitting = _fitting(wanted, options)
    usable = [index for index in fitting if not options[index].disabled]
    if fitting and not usable:
        raise PageError(f"The option {scene.quoted(options[fitting[0]].label)} is disabled.")
    if not usable:
        labels = _listed(scene, [option for option in options if not option.disabled])
        raise PageError(f"There is no option {scene.quoted(wanted)}. The options are: {labels}.")
    if len({options[index] for index in usable}) > 1:
        labels = _listed(scene, [options[index] for index in usable])
        raise PageError(f"{scene.quoted(wanted)} fits several options; choose one of: {labels}.")
    return usable[0]


def _listed(scene: Scene, options: Sequence[Option]) -> str:
    labels = [option.label for option in options]
    shown = [
        scene.quoted(option.label, 60)
        + (f" (value {scene.quoted(option.value, 40)})" if labels.count(option.label) > 1 else "")
        for option in options[:_MOST_LISTED]
    ]
    more = f", and {len(options) - _MOST_LISTED} more" if len(options) > _MOST_LISTED else ""
    return ", ".join(shown) + more or "none"
