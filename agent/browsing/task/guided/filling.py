"""The actions that give a form the values of a clause."""

import re
from dataclasses import replace

from deepthink.agent.browsing.task.guided.attempt import Attempt
from deepthink.agent.browsing.task.guided.choices import mentioned_choices
from deepthink.agent.browsing.task.guided.dates import calendar_step, date_of, written_for
from deepthink.agent.browsing.task.guided.screen import Item, Option, Screen, share
from deepthink.agent.browsing.task.guided.values import Setting, loose_value, named_values
from deepthink.engine.site_secrets import SecretName, placeholder

_MOST_TRIES = 2


def settings_of(attempt: Attempt, screen: Screen, secrets: list[SecretName]) -> list[Setting]:
    clause = attempt.clause
    # What went into a field that is out of sight is not given to another for its form alone.
    is_in_sight = attempt.filled and any(item.ref == attempt.filled.ref for item in screen.items)
    settings = named_values(clause, screen, set() if is_in_sight else attempt.placed)
    settings += mentioned_choices(clause, screen, {token for each in settings for token in each.tokens})
    if clause.deed == "signin":
        settings += _stored(screen, secrets, [each.item for each in settings])
    return sorted(settings, key=lambda each: screen.items.index(each.item))


def next_setting(attempt: Attempt, screen: Screen, settings: list[Setting]) -> Option | None:
    """The first that does not hold yet. Those that do are noted in the attempt."""
    for setting in settings:
        option = _option(attempt, screen, setting)
        if option and not _holds(setting, option):
            tries, item = attempt.times(option), setting.item
            was_emptied = item.is_typed and not item.element.value
            if tries < (_MOST_TRIES if was_emptied else 1) or (option.call.tool == "press" and tries < 3):
                return replace(option, uses=setting.tokens if option.call.tool in ("type", "select") else ())
            if not any(each.step.ok for each in attempt.done if each.option.key == option.key):
                continue
        attempt.placed.update(setting.tokens)
        attempt.filled = setting.item
    return None


def places_for_a_loose_value(attempt: Attempt, screen: Screen, taken: list[Item]) -> list[Option]:
    """Fields that might be meant, for a value whose field the clause does not name."""
    clause = attempt.clause
    if not (value := loose_value(clause, attempt.placed)):
        return []
    if clause.verb == "deed" and clause.keys(value) <= screen.keys and not attempt.pressed:
        return []
    wanted, options = clause.keys([token for token in attempt.left if token not in value]), []
    fields = [item for item in screen.fields if item not in taken and not item.element.options]
    fields = [item for item in fields if item.is_typed or clause.verb == "choose"]
    if clause.verb != "enter":
        fields = [item for item in fields if item.role != "searchbox" and not item.element.value]
    if clause.verb == "choose" and value[0].sort == "quoted":
        fields = [item for item in fields if item.is_list or item.role == "combobox"]
    if clause.ordinal:
        fields = fields[clause.ordinal - (clause.ordinal > 0) :][:1]
    for index, item in enumerate(fields):
        score = 0.6 + 0.4 * share(wanted, item.keys | item.hints | item.around) - 0.002 * index
        score += 0.1 * (item.element.kind == "textarea" and len(clause.written(value).split()) > 3)
        score -= (
            0.2 * bool(item.element.value) + 0.2 * item.element.readonly + 0.1 * (item.role == "searchbox")
        )
        option = _option(attempt, screen, Setting(item, clause.written(value), tuple(value)))
        if option and not (clause.has("everything") and item.element.value):
            is_last = not clause.has("everything") or sum(not each.element.value for each in fields) == 1
            uses = tuple(value) if is_last and option.call.tool != "click" else ()
            options.append(replace(option, score=score - index * clause.has("everything"), uses=uses))
    return attempt.untried(options)


def suggestions(attempt: Attempt, screen: Screen) -> list[Option]:
    """Entries of a list that the last typing brought up."""
    last = attempt.done[-1] if attempt.done else None
    if last is None or last.step.action != "type" or last.step.arguments.get("enter") or last.saw("opened"):
        return []
    typed, options = last.step.arguments["text"].casefold(), []
    for index, item in enumerate(last.new_on(screen)):
        label = item.label.casefold()
        if item.is_pressed and typed in label and not item.is_grave and not item.element.submits:
            others = tuple(token for token in attempt.names_left if token.text.casefold() in label)
            score = 1 + len(others) + (label == typed) + 0.3 * label.startswith(typed) - 0.1 * min(index, 2)
            score += 0.5 * bool(re.search(rf"\b{re.escape(typed)}\b", label))
            options.append(replace(screen.option("click", item, score), uses=others))
    return attempt.untried(options)


def drawn_choices(attempt: Attempt, screen: Screen) -> list[Option]:
    """Further things that a clause names, where they are chosen by a click."""
    runs = [attempt.clause.keys(run) for run in attempt.clause.runs(attempt.left)]
    items = [item for item in screen.pressable if item.keys in runs and not item.is_grave]
    return attempt.untried([screen.option("click", item) for item in items[:1]])


def _stored(screen: Screen, secrets: list[SecretName], taken: list[Item]) -> list[Setting]:
    """The site's secrets, each for the field that its name suggests."""
    settings, account = [], {"username", "email", "signin"}
    for item in screen.fields:
        names = [each.name for each in secrets if each.origin == item.element.origin]
        own = {"password"} if item.element.kind == "password" else item.keys
        fitting = [
            name for name in names if screen.words.keys(name) & (own | account if own & account else own)
        ]
        if item.element.kind == "password" and not fitting:
            fitting = [name for name in names if not screen.words.keys(name) & account]
            fitting = fitting if len(fitting) == 1 else []
        if fitting and item.is_typed and item not in taken and not item.element.value:
            settings.append(Setting(item, placeholder(fitting[0])))
    return settings


def _holds(setting: Setting, option: Option) -> bool:
    """A date is typed in the form that its field takes, which need not be the goal's."""
    element = setting.item.element
    if isinstance(setting.value, bool):
        return bool(element.checked) == setting.value
    return element.value in (setting.value, option.call.arguments.get("text", setting.value))


def _option(attempt: Attempt, screen: Screen, setting: Setting) -> Option | None:
    """None if there is nothing more to do for it."""
    item, value = setting.item, setting.value
    if isinstance(value, bool):
        return screen.option("click", item)
    if isinstance(value, tuple):
        return screen.option("select", item, option=list(value))
    if item.is_list:
        return screen.option("select", item, option=value)
    if item.role == "slider" and item.element.kind != "range":
        return _slide(screen, item, value)
    if day := date_of(value, screen.words):
        if item.element.readonly:
            return calendar_step(attempt, screen, item, day)
        value = written_for(item, day) or value
    return screen.option("type", item, text=value)


def _slide(screen: Screen, item: Item, value: str) -> Option | None:
    """A slider that a script draws is moved by its keys."""
    beside = re.search(rf"\[{item.ref} slider[^]]*]\s*(-?\d+(?:\.\d+)?)", screen.view.text)
    try:
        distance = round(float(value) - float(item.element.value or (beside[1] if beside else "")))
    except (ValueError, OverflowError):
        return None
    if not item.element.focused:
        return screen.option("click", item)
    key = "ArrowRight" if distance > 0 else "ArrowLeft"
    return screen.general("press", item.label, key=key, times=min(100, abs(distance))) if distance else None
