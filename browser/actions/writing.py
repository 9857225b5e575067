"""Typing into fields, and pressing keys."""

from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial

from deepthink.browser.actions.effects import Effects, holding
from deepthink.browser.actions.later import follow_value
from deepthink.browser.actions.scene import Scene
from deepthink.browser.actions.watch import Patience, Watch
from deepthink.browser.conceal import MASK
from deepthink.browser.keys import chord
from deepthink.browser.meaning import means_the_same
from deepthink.browser.outcome import Outcome, PageError
from deepthink.browser.target import Target
from deepthink.engine.evidence.observations import Observation

READING_BACK = Patience(for_effect=0)

_MOST_PRESSES = 100
_TEXT_ROLES = ("textbox", "searchbox", "combobox", "spinbutton")
_EXAMPLES = {
    "date": "2031-12-25",
    "time": "14:30",
    "datetime-local": "2031-12-25T14:30",
    "month": "2031-12",
    "week": "2031-W52",
    "color": "#3366ff",
    "range": "50",
}


class NoFocus(PageError):
    """A click on the element gave no field the focus."""


@dataclass(frozen=True)
class Field:
    """`kind` is line, lines, picked (a date, a colour, a slider), select or file. `locked` says why it is."""

    kind: str
    type: str
    name: str
    origin: str
    held: str
    secret: bool
    locked: str
    multiple: bool
    is_search: bool
    is_one_character: bool
    decimal_mark: str

    @classmethod
    async def of(cls, target: Target) -> "Field | None":
        found = await target.call("field")
        return cls(**found) if found else None

    @classmethod
    async def focused(cls, scene: Scene) -> "Field | None":
        found = await scene.surface.call_focused("focusedField")
        return cls(**found) if found else None


async def type_into(scene: Scene, ref: int, text: str, submit: bool, only_on: str | None) -> Outcome:
    target = await scene.usable(ref, "type into")
    field = await Field.of(target)
    if field is not None:
        _admit(scene, field, text, only_on)
    elif target.element.role not in _TEXT_ROLES:
        raise PageError(f"{scene.name(target.element)} is not a field, so nothing was typed; choose a field.")
    is_search = field is not None and field.is_search and text.strip()
    with scene.tabs.gate.sending.searching(text.strip()) if is_search else nullcontext():
        if field is not None and field.kind == "picked":
            outcome = await _pick(scene, target, field, text)
        else:
            outcome = await _write(scene, target, text, only_on)
        if not submit or not outcome.ok:
            return outcome.joined(Outcome(True, "Enter was not pressed." if submit else ""))
        watch = await Watch.begin(scene, scene.surface.call_focused)
        scene.did = " ".join([scene.did, *(one.text for one in outcome.observed[:1]), "Pressed Enter."])
        effects = await watch.over(partial(scene.surface.hands.press, "Enter"), typed=[text])
    return Outcome(True, "", observed=outcome.observed[:1]).joined(
        effects.outcome(_key_signs(effects, False))
    )


async def press(scene: Scene, keys: str, times: int) -> Outcome:
    if not 1 <= times <= _MOST_PRESSES:
        raise PageError(f"A key is pressed from 1 to {_MOST_PRESSES} times.")
    *held, key = pressed = chord(keys)
    field = await Field.focused(scene)
    is_text = len(key) == 1 and set(held) <= {"Shift"}
    if is_text and field is not None and field.secret:
        raise PageError("The focus is in a secret field; use type to fill it.")
    watch = await Watch.begin(scene, scene.surface.call_focused)
    scene.did = f"Pressed {'+'.join(pressed)}{f' {times} times' if times > 1 else ''}."

    async def gesture() -> None:
        for _ in range(times):
            await scene.surface.hands.press(*pressed)

    is_search = field is not None and field.is_search and field.held.strip()
    with scene.tabs.gate.sending.searching(field.held.strip()) if field and is_search else nullcontext():
        effects = await watch.over(gesture, patience=Patience(0.6 if key == "Enter" else 0.15))
    return effects.outcome(_key_signs(effects, key != "Enter"))


async def fill(scene: Scene, target: Target, text: str, only_on: str | None) -> tuple[Field, str]:
    """Replace the content of the field that a click on `target` gives the focus to. Gives what went in."""
    surface = scene.surface
    await surface.hands.click()
    field = await Field.focused(scene)
    if field is None or not await target.call("hasFocus"):
        await target.call("focusField")
        field = await Field.focused(scene) if await target.call("hasFocus") else None
    if field is None or field.kind == "picked":
        raise NoFocus(f"{scene.name(target.element)} does not take typing; click it and look again.")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if field.kind == "line":
        text = text.strip("\n").replace("\n", " ")
    _admit(scene, field, text, only_on)
    await surface.call_focused("selectContent")
    scene.did = f"Typed into {scene.name(target.element)}."
    if not text:
        await surface.hands.press("Backspace")
    elif only_on is None:
        await surface.hands.type(text)
    else:
        # All at once, since the page could move the focus between two keys.
        for piece in text if field.is_one_character else [text]:
            _require_origin(await Field.focused(scene), only_on)
            # What the field makes of a secret, such as its first letters, would not be recognised as one.
            await surface.call_focused("keepSecret")
            await surface.devices.insert(piece)
    return replace(field, secret=field.secret or (only_on is not None and bool(text))), text


async def _write(scene: Scene, target: Target, text: str, only_on: str | None) -> Outcome:
    await target.reach()
    watch = await Watch.begin(scene, target)
    await target.confirm()
    filled: list[tuple[Field, str]] = []

    async def gesture() -> None:
        with suppress(NoFocus):
            filled.append(await fill(scene, target, text, only_on))

    effects = await watch.over(gesture, typed=[text], patience=READING_BACK)
    if not filled:
        missed = f"Clicked {scene.name(target.element)}, but no field took the focus, so nothing was typed."
        return Outcome(False, missed).joined(effects.outcome(Outcome(True, "")))
    if effects.arrival is not None:
        return effects.outcome()
    field, text = filled[0]
    if not field.secret:
        follow_value(scene, target, text, field.decimal_mark)
    return await _read_back(effects, target, field, text)


async def _pick(scene: Scene, target: Target, field: Field, text: str) -> Outcome:
    if (value := await target.call("pickedValue", text)) is None:
        name, example = scene.name(target.element), _EXAMPLES[field.type]
        raise PageError(f"{name} does not take {scene.quoted(text)}; give a value such as {example}.")
    await target.reach()
    watch = await Watch.begin(scene, target)
    scene.did = f"Set {scene.name(target.element)}."
    effects = await watch.over(partial(target.call, "setValue", value), typed=[value], patience=READING_BACK)
    if effects.arrival is not None:
        return effects.outcome()
    follow_value(scene, target, value)
    return await _read_back(effects, target, field, value)


async def _read_back(effects: Effects, target: Target, field: Field, text: str) -> Outcome:
    scene, element = effects.scene, target.element
    rest = effects.outcome(Outcome(True, ""), apart_from=element.ref, minding_validity=False)
    if (found := await target.call("typedValue", text)) is None:
        return Outcome(True, "The field has gone, so its value could not be read back.").joined(rest)
    held, is_same = found["held"], means_the_same(text, found["held"], field.decimal_mark)
    if field.secret:
        # A code or a card's number may be spaced out, but no other secret may change at all.
        is_same = held == text or (is_same and not any(map(str.isalpha, text)))
        # The page may echo what it made of the secret.
        if is_same or len(held) >= len(text) / 2:
            scene.tabs.gate.secrets.add(held)
        said = "holds the secret" if is_same else "does not hold what was typed"
        seen = Observation(kind="value", ok=is_same, text=f"It {said}.", subject=element.name, value=MASK)
        return Outcome.seen(seen).joined(rest)
    seen = holding(scene, element.name, held, "It")
    remark = ""
    if not is_same:
        remark = f" That is not what was typed, {scene.quoted(text)}."
    elif held.split() != text.split():
        remark = " The page reformatted it."
    if found["complaint"]:
        remark += f" The field is not valid: {scene.quoted(found['complaint'], 200)}"
    return Outcome.seen(seen.model_copy(update={"ok": is_same, "text": seen.text + remark})).joined(rest)


def _admit(scene: Scene, field: Field, text: str, only_on: str | None) -> None:
    if field.secret:
        scene.tabs.gate.secrets.add(text)
    name = scene.quoted(field.name) if field.name else "the field"
    if field.locked:
        raise PageError(f"Did not type into {name}, because it is {field.locked}.")
    if field.kind in ("select", "file"):
        raise PageError(f"Did not type into {name}; use {'select' if field.kind == 'select' else 'upload'}.")
    if only_on is not None:
        _require_origin(field, only_on)


def _require_origin(field: Field | None, origin: str) -> None:
    if field is None or _plain_origin(field.origin) != _plain_origin(origin):
        where = f"this field is on {field.origin}" if field else "no field has the focus"
        raise PageError(f"Did not type it, because it may only be used on {origin} and {where}.")


def _plain_origin(origin: str) -> str:
    origin = origin.lower().rstrip("/")
    return origin.removesuffix(":443" if origin.startswith("https:") else ":80")


def _key_signs(effects: Effects, focus_counts: bool) -> Outcome:
    changes, signs = effects.changes, effects.faint_signs()
    if not signs.ok and changes.focus_moved:
        focus = effects.scene.quoted(changes.focus) if changes.focus else "The page"
        return Outcome(True, f"{focus} has the focus.")
    if not signs.ok and focus_counts and changes.caret_moved:
        return Outcome(True, "The caret moved.")
    return signs
