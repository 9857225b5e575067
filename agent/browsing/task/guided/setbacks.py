"""What stands in a task's way: dialogs, overlays, sign-in walls, and sends that failed."""

from deepthink.agent.browsing.task.errand import Errand
from deepthink.agent.browsing.task.events import Resumed, Told
from deepthink.agent.browsing.task.guided.agenda import Agenda
from deepthink.agent.browsing.task.guided.attempt import Attempt, Done
from deepthink.agent.browsing.task.guided.filling import settings_of
from deepthink.agent.browsing.task.guided.screen import Screen
from deepthink.agent.browsing.task.record import TaskRecord
from deepthink.engine.registry import Call
from deepthink.engine.runs.approvals import ApprovalAnswered
from deepthink.engine.site_secrets import SecretName

_SHORT_LINE = 200


def reply_to_dialog(errand: Errand, latest: Done | None, agenda: Agenda) -> Call:
    """Yes only to what the goal's own press brought up, and only once."""
    dialog, steps = errand.browser.current.dialog, errand.record.steps
    if dialog is None or dialog.kind == "alert":
        return Call("dialog", {"accept": True})
    is_expected = bool(latest and latest.option.finishes and steps[-1] is latest.step)
    if dialog.kind == "prompt":
        texts = [token.text for each in agenda.left[:2] for token in each.literals_left]
        return Call("dialog", {"accept": is_expected and bool(texts), "text": next(iter(texts), None)})
    return Call("dialog", {"accept": is_expected})


def failure(record: TaskRecord, latest: Done | None, screen: Screen) -> str | None:
    """Why the task cannot go on: since the user last spoke, something was denied, failed or was refused."""
    for event in reversed(record.history):
        if isinstance(event, Told | Resumed):
            break
        if isinstance(event, ApprovalAnswered) and not event.approved and event.approval.kind != "visit":
            return event.approval.action
        for seen in getattr(event, "observed", ()):
            if seen.kind == "sent" and not seen.ok:
                return str(seen.text)
    if latest is None or not latest.option.finishes or record.steps[-1] is not latest.step:
        return None
    if blocked := next(
        (each for each in latest.step.observed if each.kind == "appeared" and not each.ok), None
    ):
        return blocked.text
    return _complaint(latest, screen) if latest.saw("sent") else None


def _complaint(latest: Done, screen: Screen) -> str | None:
    """Many sites refuse a form with HTTP 200, by showing it again with a message."""
    before, pressed = set(latest.before.text.splitlines()), latest.option.item
    if pressed is None or all(item.label != pressed.label for item in screen.items):
        return None
    fresh = [line for line in screen.text.splitlines() if line not in before and len(line) <= _SHORT_LINE]
    bad = (line for line in fresh if screen.words.says("failed", line) or screen.words.says("amiss", line))
    return next((line.strip("# ") for line in bad), None)


def is_blocked(screen: Screen) -> bool:
    """Whether most of the page is covered, or switched off while something else asks for attention."""
    elements = screen.view.elements
    if any(not item.element.covered and item.is_field and item.element.value for item in screen.items):
        return False
    return 2 * sum(each.covered or each.disabled for each in elements) >= len(elements) > 0


def asks_for_a_password(screen: Screen) -> bool:
    """A page with little else on it than a way to sign in."""
    passwords = [item for item in screen.fields if item.element.kind == "password"]
    is_alone = sum(item.role != "searchbox" for item in screen.fields) <= 2 and len(screen.items) <= 25
    return len(passwords) == 1 and is_alone and any("signin" in item.meaning for item in screen.pressable)


def is_a_wall(screen: Screen, agenda: Agenda, secrets: list[SecretName]) -> bool:
    """One that stored secrets may open, and that the goal itself has no values for."""
    origins = {each.origin for each in secrets}
    if not asks_for_a_password(screen) or not any(item.element.origin in origins for item in screen.fields):
        return False
    given = (settings_of(Attempt(each.clause), screen, []) for each in [*agenda.past, *agenda.left])
    return not any(setting.item.element.secret for settings in given for setting in settings)
