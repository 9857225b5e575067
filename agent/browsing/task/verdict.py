"""Whether a task that says it is done was seen to be. Only what code observed counts, never a page's word."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from deepthink.agent.browsing.task.answers import invented, quotes_for
from deepthink.agent.browsing.task.demands import Deed, Demands, demands_of, says
from deepthink.agent.browsing.task.errand import Errand
from deepthink.agent.browsing.task.events import Evidence, Finished, Noticed, Resumed, StepTaken
from deepthink.agent.browsing.task.record import TaskRecord
from deepthink.agent.browsing.task.table import table_of
from deepthink.browser.outcome import PageError
from deepthink.engine.evidence.observations import Observation
from deepthink.engine.evidence.words import terms
from deepthink.engine.runs.approvals import ApprovalAnswered

_LOOKING = ("scroll", "find", "read", "wait", "screenshot", "ask", "done", "note", "extract", "tab", "hover")
_QUOTED = re.compile(r'"([^"]+)"|“([^”]+)”|„([^“]+)“|«([^»]+)»')
_MOST_EVIDENCE = 8
_SHORT_PAGE = 600
_DEEDS_IN_WORDS: dict[Deed, str] = {
    "buy": "an order or booking",
    "delete": "a removal or cancellation",
    "send": "a form or message",
    "sign_in": "a sign-in",
}


class _Doubt(Exception):
    """Why the task is not confirmed, as a sentence."""


@dataclass(frozen=True)
class _Send:
    """`cause` is the button's label and the address, and `effect` is what the page showed next."""

    observation: Observation
    cause: str
    effect: str
    is_sign_in: bool
    follows_typing: bool


async def verdict(errand: Errand, answer: str, achieved: bool) -> Finished:
    record, table = errand.record, table_of(errand.record)
    answer = answer or (table.summary() if table and record.notes else "")
    try:
        _refuse_failures(errand)
        if not achieved:
            raise _Doubt("The agent says that it could not do it.")
        evidence = await _evidence(errand, answer, demands_of(" ".join([record.goal, *record.told])))
    except _Doubt as doubt:
        return Finished(answer=answer, confirmed=False, doubt=str(doubt))
    return Finished(answer=answer, confirmed=True, evidence=evidence)


async def _evidence(errand: Errand, answer: str, demands: Demands) -> list[Evidence]:
    record, page = errand.record, errand.sight.view.text
    with suppress(PageError):
        page = (await errand.sight.read()).text
    evidence = [_proof_of(deed, record, page) for deed in demands.deeds]
    if demands.deeds:
        _refuse_complaints(record, page)
    if demands.asks or (record.notes and not demands.deeds):
        return evidence + await _proof_of_answer(errand, answer)
    # An answer that claims more than was asked must be borne out too.
    evidence += [
        _proof_of(deed, record, page)
        for deed in demands_of(answer, told=True).deeds
        if deed not in demands.deeds
    ]
    if unknown := invented(answer, _all_that_was_seen(errand), record.language):
        raise _Doubt(f"No page showed {', '.join(sorted(unknown))}, which the answer mentions.")
    return list(dict.fromkeys(evidence)) or _proof_of_steps(record, page)


async def _proof_of_answer(errand: Errand, answer: str) -> list[Evidence]:
    record = errand.record
    if not answer:
        raise _Doubt("The task asks for an answer, and none was given.")
    if record.notes and (table := table_of(record)):
        if (problem := table.contradicts(answer)) is not None:
            raise _Doubt(problem)
        known = f"{_all_that_was_seen(errand)}\n{table.brief()}\n{table.summary()}"
        if not invented(answer, known, record.language, numbers=False) and _uses_notes(answer, record):
            return [Evidence(kind="quote", text=n.quote, url=n.url, span=n.span) for n in record.notes]
    if (quotes := await quotes_for(errand, answer)) is None:
        raise _Doubt("No sentence on the pages that were seen bears out the answer.")
    return quotes


def _uses_notes(answer: str, record: TaskRecord) -> bool:
    noted = " ".join(f"{note.row} {note.value}" for note in record.notes)
    return not set(terms(answer, record.language)).isdisjoint(terms(noted, record.language))


def _refuse_failures(errand: Errand) -> None:
    """A failure stands until the same thing has succeeded, whatever the page or the model says."""
    if errand.browser.current.dialog is not None:
        raise _Doubt("A dialog is still waiting for an answer.")
    latest: dict[tuple[str, str], Observation] = {}
    for each in errand.record.observed:
        if each.kind in ("sent", "value", "upload"):
            latest[each.kind, each.subject.partition("?")[0] if each.kind == "sent" else each.subject] = each
    for each in latest.values():
        if not each.ok:
            raise _Doubt(each.text)
    answers = [each for each in errand.record.history if isinstance(each, ApprovalAnswered)]
    for answered in {(each.approval.kind, each.approval.origin): each for each in answers}.values():
        if not answered.approved and answered.approval.kind != "visit":
            raise _Doubt(f"This was not approved: {answered.approval.action.rstrip('.')}.")


def _refuse_complaints(record: TaskRecord, page: str) -> None:
    """Many sites refuse a form with HTTP 200 and a message."""
    last = max((at for at, each in enumerate(record.observed) if each.kind == "sent"), default=None)
    if last is None:
        return
    step = next((step for step in reversed(record.steps) if record.observed[last] in step.observed), None)
    since = [*(step.observed if step else ()), *record.observed[last:]]
    texts = [each.value for each in since if each.kind in ("appeared", "dialog")]
    if any(each.kind == "opened" for each in since):
        texts.append(page[:_SHORT_PAGE])
    for line in "\n".join(texts).splitlines():
        if says(line, "failing"):
            raise _Doubt(f"After the form was sent, the page said: “{line.strip()[:200]}”")


def _proof_of(deed: Deed, record: TaskRecord, page: str) -> Evidence:
    if deed in ("download", "upload"):
        files = [each for each in record.observed if each.kind == deed and each.ok]
        if not files:
            raise _Doubt(f"No file was seen to be {deed}ed.")
        if deed == "download":
            return _evidence_of(files[-1])
        later = record.observed[record.observed.index(files[-1]) :]
        step = next((step for step in record.steps if files[-1] in step.observed), None)
        if not (sent := [e for e in (*(step.observed if step else ()), *later) if e.kind == "sent" and e.ok]):
            raise _Doubt("The file was chosen, but was not seen to be sent.")
        return _evidence_of(sent[-1])
    sends = [
        send for send in _sends(record, page) if send.is_sign_in == (deed == "sign_in") or _may_be(send, deed)
    ]
    if deed in ("buy", "delete"):
        sends = [
            send for send in sends if says(send.cause, f"to_{deed}") or says(send.effect, f"claims_{deed}")
        ]
    if not sends:
        raise _Doubt(f"Nothing was seen to be sent to the site that amounts to {_DEEDS_IN_WORDS[deed]}.")
    if deed == "send" and _has_unsent_values(record):
        raise _Doubt("Fields were filled in after the last form was sent.")
    return _evidence_of(sends[-1].observation)


def _may_be(send: _Send, deed: Deed) -> bool:
    """A form with a password may also be a registration, and a sign-in may go without one."""
    return says(send.cause, "to_sign_in") == (deed == "sign_in") and (send.is_sign_in or send.follows_typing)


def _sends(record: TaskRecord, page: str) -> Iterator[_Send]:
    has_secret = has_typed = False
    last = next((each for each in reversed(record.observed) if each.kind == "sent"), None)
    label = ""
    for event in record.history:
        if isinstance(event, Resumed):
            has_secret = has_typed = False
        if isinstance(event, StepTaken):
            target = event.landmarks.get("ref")
            if event.action != "dialog":
                label = target.name if target and event.action != "type" else ""
            has_typed |= event.action == "type" and event.ok
            has_secret |= event.action == "type" and bool(target and target.secret)
        if isinstance(event, StepTaken | Noticed):
            shown = " ".join(each.value or each.text for each in event.observed if each.kind != "sent")
            sent = [each for each in event.observed if each.kind == "sent" and each.ok]
            for each in sent:
                after = (
                    page[:_SHORT_PAGE]
                    if each is last and any(e.kind == "opened" for e in event.observed)
                    else ""
                )
                yield _Send(
                    each, f"{label} {urlsplit(each.subject).path}", f"{shown} {after}", has_secret, has_typed
                )
            if sent:
                has_secret = has_typed = False


def _has_unsent_values(record: TaskRecord) -> bool:
    for step in reversed(record.steps):
        if any(each.kind == "sent" for each in step.observed):
            return False
        target = step.landmarks.get("ref")
        if step.ok and step.action in ("type", "select") and not (target and target.role == "searchbox"):
            return record.observed[-1].kind != "sent"
    return False


def _proof_of_steps(record: TaskRecord, page: str) -> list[Evidence]:
    """For a task that sends nothing: its last action had an effect, and its steps bear on its words."""
    acts = [step for step in record.steps if step.action not in _LOOKING]
    if acts and not acts[-1].ok:
        raise _Doubt(f"The last action failed: {acts[-1].text}")
    starts = [step for step in record.steps if step.by == "code" and step.action in ("open", "new_tab")]
    chosen = [step for step in record.steps if step.ok and step.action != "done" and step not in starts]
    done = " ".join(f"{step.text} {' '.join(each.value for each in step.observed)}" for step in chosen)
    done += " ".join(f" {mark.name} {mark.context}" for step in chosen for mark in step.landmarks.values())
    done += " ".join(f" {value}" for step in chosen for value in step.arguments.values())
    for quoted in ("".join(groups) for groups in _QUOTED.findall(record.goal)):
        if " ".join(quoted.casefold().split()) not in " ".join(done.casefold().split()):
            raise _Doubt(f"No step was seen to involve “{quoted}”.")
    if set(terms(record.goal, record.language)).isdisjoint(terms(done, record.language)):
        raise _Doubt("No step was seen to do what the task asks.")
    _refuse_complaints(record, page)
    evidence = [_evidence_of(each) for step in chosen for each in step.observed if each.ok]
    return evidence[-_MOST_EVIDENCE:] or [Evidence(kind="appeared", text=chosen[-1].text, url=chosen[-1].url)]


def _evidence_of(observation: Observation) -> Evidence:
    is_address = observation.kind in ("opened", "sent", "tab")
    return Evidence(
        kind=observation.kind, text=observation.text, url=observation.subject if is_address else None
    )


def _all_that_was_seen(errand: Errand) -> str:
    record = errand.record
    pages = (f"{page.url} {page.title}\n{page.text}" for page in errand.sight.seen)
    steps = (step.text for step in record.steps if step.action != "done")
    return "\n".join([record.goal, *record.told, *pages, *steps, *(each.text for each in record.observed)])
