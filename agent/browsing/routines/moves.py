"""What can be told of a move or a step by itself."""

from deepthink.agent.browsing.extraction.labels import says
from deepthink.agent.browsing.task.events import REF_ARGUMENTS, Move, StepTaken
from deepthink.agent.browsing.task.sites import OPENING

# What only moves the eyes. A plan finds its targets by itself.
LOOKING = ("scroll", "find", "read", "screenshot", "search_web", "ask")
PRESSING = ("click", "double_click", "click_at", "press")
FILLING = ("type", "select", "upload")
NOTING = ("note", "extract")
TAKING = (*NOTING, "done")
CHECKED = "checked"


def move_of(step: Move) -> Move:
    """Without its refs, which mean nothing on another day, and with the state that a click left a box in."""
    arguments = {name: value for name, value in step.arguments.items() if name not in REF_ARGUMENTS}
    if isinstance(step, StepTaken) and step.action == "click" and (mark := step.landmarks.get("ref")):
        states = {each.value for each in step.observed if each.kind == "value" and each.subject == mark.name}
        if states in ({"checked"}, {"unchecked"}):
            arguments[CHECKED] = states == {"checked"}
    return Move(action=step.action, arguments=arguments, landmarks=step.landmarks, url=step.url)


def is_restoring(step: StepTaken) -> bool:
    """Whether it only brought back what a resumed task had left."""
    return step.by == "plan" and step.planned is None


def has_sent(step: StepTaken) -> bool:
    return any(each.kind == "sent" for each in step.observed)


def has_left_the_page(step: StepTaken) -> bool:
    return any(each.kind in ("opened", "tab") and each.ok for each in step.observed)


def is_passing(move: Move) -> bool:
    """Whether its target shows only until it has been used once, as a cookie notice does."""
    mark = move.landmarks.get("ref")
    return bool(move.action == "click" and mark and says(f"{mark.name} {mark.context}", "passing"))


def in_words(move: Move) -> str:
    """What a move is meant to do, for a model or a person."""
    targets = []
    for mark in move.landmarks.values():
        context = " ".join(mark.context.replace(mark.name, " ").strip("… ").split())[:80]
        targets.append(f"the {mark.role} “{mark.name}”" + f" beside “{context}”" * bool(context))
    target, given = " onto ".join(targets), move.arguments
    match move.action:
        case "type":
            return f"Type “{given.get('text')}” into {target}{' and press Enter' * bool(given.get('enter'))}"
        case "click" if CHECKED in given:
            return f"{'Check' if given[CHECKED] else 'Uncheck'} {target}"
        case "select":
            return f"Select “{given.get('option')}” in {target}"
        case "note":
            return f"Note the {given.get('column')} of “{given.get('row')}”"
        case "extract":
            return f"Note the {' and '.join(map(str, given.get('fields', [])))} of “{given.get('row')}”"
        case "done":
            return "Finish, with an answer from the page"
        case action if action in OPENING:
            return f"Open {given.get('url')}"
    details = ", ".join(
        f"{name} {value}" for name, value in given.items() if name not in REF_ARGUMENTS and value
    )
    return " ".join(filter(None, [move.action.replace("_", " ").capitalize(), target, details]))
