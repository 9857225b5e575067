"""Which element a clause wants pressed."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

from deepthink.agent.browsing.task.guided.attempt import Attempt
from deepthink.agent.browsing.task.guided.clauses import Clause
from deepthink.agent.browsing.task.guided.screen import Item, Option, Screen, share
from deepthink.agent.browsing.task.guided.vocabulary import Token
from deepthink.engine.evidence.words import numbers
from deepthink.engine.text import CURRENCY_SIGNS

_GESTURES = {"hover": "hover", "double": "double_click", "right": "right_click"}
_KEYS = {"enter": "Enter", "return": "Enter", "escape": "Escape", "esc": "Escape"}
_PAGES = (".html", ".htm", ".php", ".aspx")
_PRICE = re.compile(rf"[{CURRENCY_SIGNS}] ?\d[\d.,]*|\d[\d.,]* ?[{CURRENCY_SIGNS}]")
_FLOOR = 0.5


def targets(attempt: Attempt, screen: Screen) -> list[Option]:
    """Best first; none if nothing on screen is what the clause names."""
    clause = attempt.clause
    fitting = [
        item for item in screen.items if _is_named(clause, item) and _is_about_it(attempt, screen, item)
    ]
    scored = [(score, item) for item in fitting if (score := _fit(attempt, item)) >= _FLOOR]
    if clause.ordinal and not any(_has_the_ordinal(clause, item) for item in screen.items):
        best = max((score for score, _ in scored), default=0)
        alike = [item for score, item in scored if score > best - 0.1]
        scored = [(1.0, item) for item in _counted(attempt, screen, alike)]
    elif not clause.content and not clause.deed:
        scored = [(1 - index / 100, item) for index, item in enumerate(_of_its_kind(clause, screen))]
    if clause.has("cheapest") or clause.has("dearest"):
        scored = _by_price(clause, [item for _, item in scored]) or scored
    if _is_a_gamble(attempt, screen, scored):
        return []
    options = [screen.option(_action(clause, item), item, score, finishes=True) for score, item in scored]
    if not options and clause.verb == "press" and (key := _KEYS.get(clause.tokens[-1].text.casefold())):
        options = [replace(screen.general("press", key, key=key), finishes=True)]
    return attempt.untried(options)


def _is_a_gamble(attempt: Attempt, screen: Screen, scored: list[tuple[float, Item]]) -> bool:
    """Whether several rows fit equally, for a deed that must not hit the wrong one."""
    clause, best = attempt.clause, max((score for score, _ in scored), default=0)
    rows = {item.element.context for score, item in scored if score > best - 0.01 and item.is_grave}
    is_the_pages = (
        bool(attempt.sought) and clause.keys(attempt.sought) <= screen.topic and clause.deed == "buy"
    )
    return len(rows) > 2 - bool(attempt.sought) and not (is_the_pages or clause.has("everything"))


def _action(clause: Clause, item: Item) -> str:
    saves = clause.deed == "download" and _is_a_file(item) and "download" not in item.meaning
    return "download" if saves else _GESTURES.get(clause.verb, "click")


def _is_named(clause: Clause, item: Item) -> bool:
    deed, meaning = clause.deed, item.meaning
    if item.role == "panel" or (item.is_grave and not _asks_for(clause, item)):
        return False
    if not deed:
        said = clause.keys([token for token in clause.content if token.start >= clause.own])
        return bool(said & meaning or (item.role != "link" and said & item.hints and not clause.names))
    is_implied = {
        "download": _is_a_file(item) and bool(clause.keys(clause.content) & item.known),
        "buy": _begins_a_purchase(clause, item),
        "close": "decline" in meaning,
    }
    is_an_icon = len(item.keys) <= 1 and deed in item.hints and item.role != "link"
    return item.is_pressed and (deed in meaning or is_implied.get(deed, False) or is_an_icon)


def _begins_a_purchase(clause: Clause, item: Item) -> bool:
    if clause.head and clause.head.key == "checkout":
        return bool(item.meaning & {"cart", "checkout"}) and "add" not in item.meaning
    return {"add", "cart"} <= item.meaning


def _asks_for(clause: Clause, item: Item) -> bool:
    """A grave button is pressed only if the clause has its verb."""
    said = clause.every_key
    return clause.deed in item.meaning or next(iter(clause.words.sequence(item.label)), "") in said


def _is_about_it(attempt: Attempt, screen: Screen, item: Item) -> bool:
    """Whether it belongs to the thing that the clause names: by its own name, its row, or the whole page."""
    clause, sought = attempt.clause, attempt.sought
    twins = [each for each in screen.items if each.meaning == item.meaning and each.role == item.role]
    is_general = len({each.element.context for each in twins}) == 1
    is_weighty = item.is_grave or clause.deed in ("buy", "add", "download")
    page = (screen.topic if is_weighty else screen.keys) if is_general else frozenset()
    named = [token for token in sought if token in clause.names]
    for token in named:
        if _is_its_own_name(clause, token):
            held = item.hints | item.address | frozenset(clause.words.sequence(item.label))
        else:
            held = item.known | page | _common_to(twins, screen, token, clause)
        may_be_a_value = clause.deed and token.sort != "word" and is_general and not is_weighty
        if not (clause.keys([token]) <= held or may_be_a_value):
            return False
    if named or not sought or clause.ordinal:
        return True
    if clause.verb in ("open", "find") and is_general:
        # Words of the page's own title tell nothing of which link is meant.
        telling = clause.keys(sought) - screen.topic or clause.keys(sought)
        return share(telling, item.keys | item.hints | item.address) > 0.5
    if is_weighty or clause.verb in ("open", "find"):
        return share(clause.keys(sought), item.known | screen.topic) > 0.5 or (
            clause.deed == "download" and is_general and "download" in item.keys
        )
    return is_general or not clause.deed or bool(clause.keys(sought) & item.known)


def _common_to(twins: list[Item], screen: Screen, token: Token, clause: Clause) -> frozenset[str]:
    """A name that no row has may be the list's, as "Inbox" is. One that stands alone must be a row's."""
    keys = clause.keys([token])
    is_one_of_several = len(clause.runs(clause.names)) > 1
    in_no_row = not any(keys <= each.known for each in twins)
    return keys if is_one_of_several and in_no_row and keys <= screen.topic else frozenset()


def _is_its_own_name(clause: Clause, token: Token) -> bool:
    """In "click Edit for Ada", Edit is the button's name and Ada is not."""
    if clause.verb in ("deed", "") or token.start < clause.own:
        return False
    own = [each for each in clause.content if each.start >= clause.own]
    quoted = [each for each in own if each.sort == "quoted"]
    first = clause.runs(own)[0]
    return token in first or (token in quoted[:1] and len(clause.names) == 1 and clause.verb != "press")


def _fit(attempt: Attempt, item: Item) -> float:
    clause, meaning = attempt.clause, item.meaning
    wanted, said = attempt.wanted, clause.every_key
    score = 0.4 * share(item.keys or meaning & said, said) + 0.45 * share(wanted, item.known)
    score += 0.15 * share(wanted, meaning) + _FLOOR * bool(clause.deed)
    spelled = [clause.written(run) for run in clause.runs(clause.content)]
    score += 0.15 * (item.label in spelled) + 0.1 * (item.label.casefold() in map(str.casefold, spelled))
    # With no verb that is known, the first word is likely one.
    score += 0.2 * (clause.verb == "" and clause.tokens[0].key in meaning)
    if clause.controls:
        score += 0.1 if _is_a(item, clause.controls) else -0.1
    # Of a row and the button in it, the button is meant.
    score -= 0.1 * (len(item.keys) > len(wanted) + 2)
    return score - 0.2 * (item.is_field and "field" not in clause.controls) - 0.08 * item.element.covered


def _is_a_file(item: Item) -> bool:
    path = urlsplit(item.element.url or "").path
    return "." in path[-5:] and not path.endswith(_PAGES)


def _is_a(item: Item, controls: set[str]) -> bool:
    kinds = {
        "field": item.is_typed,
        "list": item.is_list or item.role == "option",
        "menu": item.role.startswith("menuitem"),
        "section": item.element.expanded is not None and not item.acts,
        "result": item.is_pressed and item.role != "button",
    }
    return any(kinds.get(control, item.role == control or control in item.hints) for control in controls)


def _of_its_kind(clause: Clause, screen: Screen) -> list[Item]:
    """For "the button" or "the section", which say no more than that."""
    items = [item for item in screen.items if _is_a(item, clause.controls) and not item.is_grave]
    return sorted(items, key=lambda item: (bool(item.element.expanded), item.element.covered))


def _has_the_ordinal(clause: Clause, item: Item) -> bool:
    """As "First class" has."""
    said = [token.key for token in clause.tokens if token.ordinal]
    return said[0] in item.keys and item.keys <= clause.every_key


def _counted(attempt: Attempt, screen: Screen, named: list[Item]) -> list[Item]:
    """The entry at the clause's ordinal, counting on from earlier screens."""
    clause, entries = attempt.clause, named
    if not clause.deed and len(named) < 2:
        of_its_kind = [] if "result" in clause.controls else _of_its_kind(clause, screen)
        entries = of_its_kind or _main_list(attempt, screen)
    if clause.ordinal < 0:
        return [] if screen.view.below and not attempt.has_scrolled_enough else entries[-1:]
    places = {(screen.place, item.ref): item for item in entries}
    attempt.counted += [place for place in places if place not in attempt.counted]
    return [
        places[place] for place in attempt.counted[clause.ordinal - 1 : clause.ordinal] if place in places
    ]


def _by_price(clause: Clause, items: list[Item]) -> list[tuple[float, Item]]:
    prices = {}
    for item in items:
        if shown := _PRICE.search(f"{item.label} {item.element.context}"):
            with suppress(ValueError):
                prices[item] = float(min(numbers(shown[0], clause.words.language), default=""))
    ranked = sorted(prices, key=prices.__getitem__, reverse=clause.has("dearest"))
    return [(1.0, item) for item in ranked[:1]]


def _main_list(attempt: Attempt, screen: Screen) -> list[Item]:
    """The links that share a class or stand one under another, and have the most to say."""
    columns: dict[tuple[object, ...], list[Item]] = defaultdict(list)
    for item in screen.pressable:
        is_paging = item.meaning & {"next", "previous"} or not any(map(str.isalpha, item.label))
        if item.role != "button" and not (is_paging or item.is_grave or item.element.url in attempt.familiar):
            columns[item.role, item.element.hint or item.element.box[0]].append(item)
    return max(columns.values(), key=lambda column: sum(20 + len(item.label) for item in column), default=[])
