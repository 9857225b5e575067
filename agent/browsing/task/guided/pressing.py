"""Which element a clause wants pressed, and what must be pressed after it."""

from collections import defaultdict
from dataclasses import replace
from urllib.parse import unquote, urlsplit

from deepthink.agent.browsing.task.guided.attempt import Attempt, Done
from deepthink.agent.browsing.task.guided.clauses import Clause
from deepthink.agent.browsing.task.guided.screen import Item, Option, Screen, share

SENDING = frozenset({"send", "save", "confirm", "signin", "signup", "search", "next"})

_RETREATING = frozenset({"decline", "close", "previous"})
_GESTURES = {"hover": "hover", "double": "double_click", "right": "right_click"}
_KEYS = {"enter": "Enter", "return": "Enter", "escape": "Escape", "esc": "Escape"}
# From the last step of a purchase to its first.
_TO_THE_TILL = ("buy", "checkout", "next", "cart")
_FLOOR = 0.5


def targets(attempt: Attempt, screen: Screen) -> list[Option]:
    """Best first; none if nothing on screen is what the clause names."""
    clause = attempt.clause
    action = _GESTURES.get(clause.verb, "click")
    scored = [(_fit(attempt, screen, item), item) for item in screen.items]
    scored = [(score, item) for score, item in scored if score >= _FLOOR]
    if clause.ordinal and not any(_has_its_ordinal(clause, item) for _, item in scored):
        best = max((score for score, _ in scored), default=0)
        scored = [(1.0, item) for item in _counted(attempt, screen, [i for s, i in scored if s > best - 0.1])]
    elif not clause.content and not clause.deed:
        scored = [(1 - index / 100, item) for index, item in enumerate(_of_its_kind(clause, screen))]
    options = [_press(clause, screen, action, item, score) for score, item in scored]
    if not options and clause.verb == "press" and (key := _KEYS.get(clause.tokens[-1].text.casefold())):
        options = [replace(screen.general("press", key, key=key), finishes=True)]
    return attempt.untried(options)


def senders(screen: Screen, field: Item, deed: str = "") -> list[Option]:
    """The buttons that might send the form of `field`. A grave one must be the deed's own."""
    options = []
    for item in screen.pressable:
        element, is_own = item.element, deed in item.meaning
        is_elsewhere = None not in (element.form, field.element.form) and element.form != field.element.form
        leads_away = element.url and element.url.partition("#")[0] != screen.place
        if is_elsewhere or leads_away or (not is_own and (item.is_grave or item.meaning & _RETREATING)):
            continue
        score = 0.5 * is_own + 0.3 * element.submits + 0.3 * bool(item.meaning & SENDING)
        if score and ("search" not in item.meaning or deed == "search" or element.submits):
            score += 0.15 * (element.box[1] >= field.element.box[1]) + 0.1 * (item.role == "button")
            options.append(screen.option("click", item, score, finishes=True))
    return sorted(options, key=lambda option: -option.score)


def named(screen: Screen, key: str) -> list[Option]:
    return [screen.option("click", item) for item in screen.pressable if key in item.meaning]


def choosers(screen: Screen) -> list[Item]:
    """Buttons that may stand in for a file field."""
    buttons = [item for item in screen.pressable if not (item.element.submits or item.element.url)]
    return [item for item in buttons if "file" in item.meaning]


def is_elsewhere(attempt: Attempt, screen: Screen) -> bool:
    """Whether the fields in view are another form's, as a newsletter's in the footer of every page is."""
    clause = attempt.clause
    if attempt.filled or attempt.pressed or not clause.deed:
        return False
    buttons = [item for item in screen.pressable if item.role != "link" or not item.element.url]
    if any(
        clause.deed in item.meaning or item.meaning & {"send", "save", "next", "confirm"} for item in buttons
    ):
        return False
    return len(
        [item for item in screen.items if item.role != "searchbox" and not item.is_pressed]
    ) < 2 or bool(named(screen, clause.deed))


def follow_ups(attempt: Attempt, screen: Screen, pressed: Done) -> list[Option]:
    """What a deed still needs: the button that confirms it, or the next step towards the till."""
    clause, first = attempt.clause, pressed.option.item
    if clause.deed == "buy":
        return attempt.untried(_towards_the_till(attempt, screen))
    if first is None or pressed.saw("sent") or not (clause.deed or first.is_grave):
        return []
    own, named, options = {clause.deed} if clause.deed else first.meaning, clause.keys(clause.names), []
    is_modal = any(item.element.covered for item in screen.items)
    for item in pressed.new_on(screen):
        is_about_another = item.around and named and not named <= item.around and not is_modal
        is_sole = sum(each.label == item.label and not each.element.covered for each in screen.items) == 1
        confirms = "confirm" in item.meaning or (item.meaning & own and is_sole and not is_about_another)
        if confirms and item.role == "button" and not item.element.covered:
            options.append(screen.option("click", item, 1 + bool(item.meaning & own), finishes=True))
    return attempt.untried(options)


def _towards_the_till(attempt: Attempt, screen: Screen) -> list[Option]:
    options = []
    for item in screen.pressable:
        stage = next((at for at, key in enumerate(_TO_THE_TILL) if key in item.meaning), None)
        is_on_the_way = stage is not None and len(item.keys) <= 3 and not item.meaning & {"add", "delete"}
        if stage is None or not is_on_the_way or (stage == 0 and item.role == "link"):
            continue
        # A page with several buttons that buy is a shelf, and "continue shopping" leads back to it.
        is_sole = sum(each.label == item.label for each in screen.items) == 1
        if (is_sole or stage) and (stage != 2 or item.role == "button" and item.element.form is not None):
            options.append(screen.option("click", item, 1 - stage / 5, finishes=True))
    return options


def _press(clause: Clause, screen: Screen, action: str, item: Item, score: float) -> Option:
    if clause.deed == "download" and item.element.url and "download" not in item.meaning:
        action = "download"
    return screen.option(action, item, score, finishes=True)


def _fit(attempt: Attempt, screen: Screen, item: Item) -> float:
    clause, meaning = attempt.clause, item.meaning
    own = [token for token in clause.content if token.start >= clause.own or clause.verb == "find"]
    said = clause.keys(own) | ({clause.deed} if clause.deed else set())
    if clause.deed:
        if not _does(clause, screen, item):
            return 0
    elif not (said & meaning or (item.role != "link" and said & item.hints and not clause.names)):
        return 0
    if item.is_grave and not _asks_for(clause, item):
        return 0
    known = item.keys | item.hints | item.around | _address_keys(screen, item)
    twins = [each for each in screen.items if each.meaning == meaning and each.role == item.role]
    # The only button of its name belongs to whatever the page is about, unless it stands in another's row.
    is_general = len({each.element.context for each in twins}) == 1
    setting = (screen.topic if item.is_grave and item.around else screen.keys) if is_general else frozenset()
    for token in attempt.names_left:
        is_its_name = not clause.deed and token in own and not _follows_a_preposition(clause, token.start)
        is_value = clause.deed and token.sort != "word" and not item.is_grave and clause.deed != "download"
        held = known if is_its_name else known | setting
        if not (clause.keys([token]) <= held or (is_value and is_general)):
            return 0
    wanted = clause.keys(attempt.left) | ({clause.deed} if clause.deed else set())
    everything = frozenset(key for token in clause.tokens for key in clause.words.sequence(token.text))
    if (
        not is_general
        and clause.deed
        and not clause.ordinal
        and attempt.left
        and not (wanted - {clause.deed}) & known
    ):
        return 0
    score = 0.4 * share(item.keys or meaning & everything, everything) + 0.45 * share(wanted, known)
    score += 0.15 * share(wanted, meaning) + 0.3 * bool(clause.deed)
    spelled = [clause.written(run) for run in clause.runs(own)]
    score += 0.15 * (item.label in spelled) + 0.1 * (item.label.casefold() in map(str.casefold, spelled))
    if clause.controls:
        score += 0.1 if _is_a(item, clause.controls) else -0.1
    return score - 0.2 * (item.is_field and "field" not in clause.controls) - 0.08 * item.element.covered


def _does(clause: Clause, screen: Screen, item: Item) -> bool:
    deed, meaning = clause.deed, item.meaning
    if not item.is_pressed:
        return False
    if deed == "download" and item.element.url and "." in urlsplit(item.element.url).path[-5:]:
        is_a_page = urlsplit(item.element.url).path.endswith((".html", ".htm", ".php"))
        if not is_a_page and clause.keys(clause.content) & (
            item.keys | item.around | _address_keys(screen, item)
        ):
            return True
    if deed == "buy" and {"add", "cart"} <= meaning:
        return True
    if deed == "close":
        return "close" in meaning or "decline" in meaning
    return deed in meaning or (len(item.keys) <= 1 and deed in item.hints and item.role != "link")


def _asks_for(clause: Clause, item: Item) -> bool:
    """A grave button is pressed only if the clause has its verb, or quotes it whole."""
    said = frozenset(key for token in clause.tokens for key in clause.words.sequence(token.text))
    verb = next(iter(clause.words.sequence(item.label)), "")
    return (
        item.keys <= said
        and bool(item.keys)
        or verb in said
        or bool(clause.deed and clause.deed in item.meaning)
    )


def _follows_a_preposition(clause: Clause, start: int) -> bool:
    """In "click Edit for Ada", Ada is not the button's name."""
    earlier = [token for token in clause.tokens if clause.own <= token.start < start]
    named = [at for at, token in enumerate(earlier) if token in clause.content]
    return (
        bool(named)
        and any(token.sort == "stop" for token in earlier[named[0] :] if not token.control)
        and not clause.words.is_one_of("fillers", earlier[-1])
    )


def _address_keys(screen: Screen, item: Item) -> frozenset[str]:
    return screen.words.keys(unquote(urlsplit(item.element.url or "").path.rpartition("/")[2]))


def _is_a(item: Item, controls: set[str]) -> bool:
    kinds = {
        "field": item.is_typed,
        "list": item.is_list or item.role == "option",
        "menu": item.role.startswith("menuitem"),
        "section": item.element.expanded is not None,
        "result": item.is_pressed and item.role != "button",
    }
    return any(kinds.get(control, item.role == control or control in item.hints) for control in controls)


def _of_its_kind(clause: Clause, screen: Screen) -> list[Item]:
    """For "the button" or "the section", which say no more than that."""
    items = [item for item in screen.items if _is_a(item, clause.controls) and not item.is_grave]
    return sorted(items, key=lambda item: (bool(item.element.expanded), item.element.covered))


def _has_its_ordinal(clause: Clause, item: Item) -> bool:
    """As in "First class"."""
    return any(token.ordinal and token.key in item.keys for token in clause.tokens)


def _counted(attempt: Attempt, screen: Screen, named: list[Item]) -> list[Item]:
    """The entry at the clause's ordinal, counting on from earlier screens."""
    clause = attempt.clause
    entries = named if len(named) > 1 or clause.deed else _of_its_kind(clause, screen)
    if not clause.deed and len(named) < 2 and (not entries or "result" in clause.controls):
        entries = _main_list(screen)
    if clause.ordinal < 0:
        return [] if screen.view.below and "result" in clause.controls else entries[-1:]
    attempt.counted += [
        place for item in entries if (place := (screen.place, item.ref)) not in attempt.counted
    ]
    wanted = attempt.counted[clause.ordinal - 1 : clause.ordinal]
    return [item for item in entries if (screen.place, item.ref) in wanted]


def _main_list(screen: Screen) -> list[Item]:
    """The links that look alike and stand one under another, and have the most to say."""
    columns: dict[tuple[object, ...], list[Item]] = defaultdict(list)
    for item in screen.pressable:
        if (
            item.role != "button"
            and any(map(str.isalpha, item.label))
            and not item.meaning & {"next", "previous"}
        ):
            columns[item.role, item.element.hint, item.element.box[0]].append(item)

    def weight(column: list[Item]) -> int:
        return sum(20 + len(item.label) + len(item.element.context) // 4 for item in column)

    return max(columns.values(), key=weight, default=[])
