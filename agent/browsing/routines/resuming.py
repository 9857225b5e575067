"""What it takes to bring a resumed task back to where it was left."""

from dataclasses import dataclass

from deepthink.agent.browsing.routines.moves import (
    FILLING,
    PRESSING,
    has_left_the_page,
    has_sent,
    is_restoring,
    move_of,
)
from deepthink.agent.browsing.task.events import Move, Noticed, StepTaken, Suspended
from deepthink.agent.browsing.task.record import TaskRecord
from deepthink.engine.runs.approvals import Approval, ApprovalAnswered, ApprovalAsked
from deepthink.engine.runs.events import Payload

_REDONE = (*FILLING, *PRESSING, "right_click", "hover", "drag", "dialog")
_SENDS = ("send", "repeat")


@dataclass(frozen=True)
class Left:
    """The last of `tabs` was in front, and `redone` fills its form in again. `move` was under way.

    `asked` is the last approval that was asked for since the last step. `may_have_sent` is whether a
    request was let go whose outcome was never recorded.
    """

    tabs: list[str]
    redone: list[Move]
    move: Move | None
    asked: Approval | None
    may_have_sent: bool


def left_by(record: TaskRecord) -> Left:
    """A leg that ended while it was still bringing things back has changed nothing, and does not count."""
    history = record.history
    steps = [at for at, each in enumerate(history) if isinstance(each, StepTaken) and not is_restoring(each)]
    split = steps[-1] + 1 if steps else 0
    before, since = history[:split], history[split:]
    suspended = next((each for each in since if isinstance(each, Suspended)), None)
    asked = [each.approval for each in since if isinstance(each, ApprovalAsked)]
    let_go = [each for each in since if isinstance(each, ApprovalAnswered) and each.approved]
    may_have_sent = any(each.approval.kind in _SENDS for each in let_go)
    tabs = suspended.tabs if suspended else _last_page(before)
    return Left(
        tabs=list(dict.fromkeys(_harmless(url, record) for url in reversed(tabs)))[::-1],
        redone=[] if may_have_sent else _since_the_last_load(before),
        move=move_of(suspended.move) if suspended and suspended.move and suspended.planned is None else None,
        asked=asked[-1] if asked else None,
        may_have_sent=may_have_sent,
    )


def _last_page(history: list[Payload]) -> list[str]:
    """After a kill, the steps are all that tells where the task was."""
    urls = []
    for event in history:
        if isinstance(event, StepTaken):
            urls.append(event.url)
        if isinstance(event, StepTaken | Noticed):
            urls += [each.subject for each in event.observed if each.kind in ("opened", "tab") and each.ok]
    return [url for url in urls if url.startswith("http")][-1:]


def _harmless(url: str, record: TaskRecord) -> str:
    """The page before, if this one was itself what was sent: a link that deletes would do it again."""
    for step in reversed(record.steps):
        if any(each.kind == "sent" and each.subject == url for each in step.observed):
            return step.url
    return url


def _since_the_last_load(history: list[Payload]) -> list[Move]:
    moves: list[Move] = []
    for event in history:
        if isinstance(event, Noticed) and any(each.kind == "sent" for each in event.observed):
            moves.clear()
        if not isinstance(event, StepTaken) or is_restoring(event):
            continue
        if has_sent(event) or has_left_the_page(event):
            moves.clear()
        elif event.ok and event.action in _REDONE and all(each.kind != "download" for each in event.observed):
            moves.append(move_of(event))
    return moves
