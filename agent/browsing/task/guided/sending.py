"""Which form is a deed's own, the button that sends it, and what must be pressed after that."""

from dataclasses import replace

from deepthink.agent.browsing.task.guided.attempt import Attempt, Done
from deepthink.agent.browsing.task.guided.screen import Item, Option, Screen

SENDING = frozenset({"send", "save", "confirm", "signin", "signup", "search", "next"})

_PLAIN = frozenset({"send", "save", "confirm", "next"})
_RETREATING = frozenset({"decline", "close", "previous"})
# From the last step of a purchase to its first.
_TO_THE_TILL = ("buy", "checkout", "next", "cart")


def is_its_form(attempt: Attempt, screen: Screen) -> bool:
    """Not every form on the way is the one to fill in: a newsletter's may stand on each page."""
    clause, deed = attempt.clause, attempt.clause.deed
    if attempt.filled or attempt.pressed or not deed:
        return True
    offers = [item for item in screen.pressable if deed in item.meaning]
    if any(not screen.leads_away(item) for item in offers) or deed in screen.topic:
        return True
    others = [
        item for item in screen.pressable if item.element.submits and not item.meaning & {*_PLAIN, "search"}
    ]
    is_plain = any(item.meaning & _PLAIN for item in screen.pressable if not screen.leads_away(item))
    is_long = sum(item.role != "searchbox" and not item.is_pressed for item in screen.items) > 1
    has_wandered = any(each.before.place != screen.place for each in attempt.done)
    is_apt = deed in _PLAIN or not has_wandered or bool(clause.keys(clause.content) & screen.topic)
    return is_apt and not offers and (is_plain or (is_long and not others))


def senders(screen: Screen, field: Item, deed: str = "") -> list[Option]:
    """The buttons that might send the form of `field`. A grave one must be the deed's own."""
    options = []
    for item in screen.pressable:
        element, is_own = item.element, deed in item.meaning
        is_elsewhere = None not in (element.form, field.element.form) and element.form != field.element.form
        is_unasked = not is_own and (
            (item.is_grave and item.keys != {"confirm"}) or item.meaning & _RETREATING
        )
        if is_elsewhere or is_unasked or screen.leads_away(item):
            continue
        if score := 0.5 * is_own + 0.3 * element.submits + 0.3 * bool(item.meaning & SENDING):
            score += 0.15 * (element.box[1] >= field.element.box[1]) + 0.1 * (item.role == "button")
            options.append(screen.option("click", item, score, finishes=True))
    return sorted(options, key=lambda option: -option.score)


def follow_ups(attempt: Attempt, screen: Screen, pressed: Done) -> list[Option]:
    """What a deed still needs: the button that confirms it, or the next step towards the till."""
    clause, first = attempt.clause, pressed.option.item
    if clause.deed == "buy":
        return [] if attempt.is_concluded else attempt.untried(_towards_the_till(screen))
    goes_on = attempt.goes_on_after(pressed.step)
    if first is None or (pressed.saw("sent") and not goes_on) or not (clause.deed or first.is_grave):
        return []
    own, named, options = {clause.deed} if clause.deed else first.meaning, clause.keys(clause.names), []
    own |= _PLAIN if goes_on else set()
    is_modal = any(item.element.covered for item in screen.items)
    for item in pressed.new_on(screen):
        is_about_another = named and not named <= item.around and not (is_modal or goes_on)
        is_sole = sum(each.label == item.label and not each.element.covered for each in screen.items) == 1
        confirms = "confirm" in item.meaning or (item.meaning & own and is_sole and not is_about_another)
        is_unasked = item.is_grave and not item.meaning & {*own, "confirm"}
        if (
            confirms
            and item.role == "button"
            and not (item.element.covered or is_unasked or is_blank(screen, item))
        ):
            option = screen.option("click", item, 1 + bool(item.meaning & own), finishes=True)
            # One dialog may confirm for many rows.
            options.append(replace(option, key=f"{option.key} after {first.ref}", confirms=not goes_on))
    return attempt.untried(options)


def is_blank(screen: Screen, button: Item) -> bool:
    """Whether it would send a form that has several fields or a password's, and nothing in them."""
    form = button.element.form
    fields = [item.element for item in screen.fields if item.is_typed and item.element.form == form]
    is_needed = len(fields) > 1 or any(each.secret for each in fields)
    return button.element.submits and is_needed and not any(each.value for each in fields)


def _towards_the_till(screen: Screen) -> list[Option]:
    options = []
    for item in screen.pressable:
        stage = next((key for key in _TO_THE_TILL if key in item.meaning), None)
        if stage is None or len(item.keys) > 3 or item.meaning & {"add", "delete", "shop"}:
            continue
        # A page with several buttons that buy is a shelf.
        is_sole = sum(each.label == item.label for each in screen.items) == 1
        if stage in ("checkout", "cart") or (
            is_sole and not screen.leads_away(item) and not is_blank(screen, item)
        ):
            options.append(screen.option("click", item, 1 - _TO_THE_TILL.index(stage) / 5, finishes=True))
    return options
