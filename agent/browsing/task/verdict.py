"""Whether a task that says it is done was seen to be. Only what code observed counts, never a page's word."""

import asyncio
import re
from contextlib import suppress

from deepthink.agent.browsing.task.answers import invented, quotes_for
from deepthink.agent.browsing.task.deeds import Deeds, Doubt
from deepthink.agent.browsing.task.demands import QUOTATION, Demands, deeds_claimed, demands_of, says
from deepthink.agent.browsing.task.errand import Errand
from deepthink.agent.browsing.task.events import Evidence, Finished, StepTaken
from deepthink.agent.browsing.task.record import TaskRecord
from deepthink.agent.browsing.task.sites import named_sites
from deepthink.agent.browsing.task.table import table_of
from deepthink.browser.outcome import PageError
from deepthink.engine.evidence.observations import Observation
from deepthink.engine.evidence.words import terms
from deepthink.engine.runs.approvals import ApprovalAnswered

_THINKING = ("read", "wait", "screenshot", "ask", "done", "note", "extract")
_LOOKING = ("scroll", "find", "tab", "hover")
_MOST_EVIDENCE = 8


async def verdict(errand: Errand, answer: str, achieved: bool) -> Finished:
    record, table = errand.record, table_of(errand.record)
    answer = answer or (table.summary() if table and record.notes else "")
    view = await errand.sight.look()
    page = view.text
    with suppress(PageError):
        page = (await errand.sight.read()).text if achieved and view.dialog is None else page
    deeds = Deeds(record, view, page)
    try:
        deeds.refuse_failures()
        _refuse_what_is_left(errand)
        if not achieved:
            raise Doubt("The agent says that it could not do it.")
        evidence = await _evidence(errand, deeds, answer)
    except Doubt as doubt:
        return Finished(answer=answer, confirmed=False, doubt=str(doubt))
    return Finished(answer=answer, confirmed=True, evidence=list(dict.fromkeys(evidence)))


async def _evidence(errand: Errand, deeds: Deeds, answer: str) -> list[Evidence]:
    record, demands = errand.record, demands_of(errand.record.goal)
    # "The cheapest kettle with shipping" has no verb, and its table is all that it wants.
    is_survey = says(record.goal, "comparing") or len({note.row for note in record.notes}) > 1
    if record.notes and not demands.operations and demands.deeds in ([], ["change"] * is_survey):
        return await _proof_of_answer(errand, answer)
    sites = named_sites(record) if demands.everywhere else []
    if "download" in demands.everywhere and 0 < len(set(record.downloads)) < len(sites):
        raise Doubt(f"Fewer files were downloaded than the {len(sites)} sites that were named.")
    wanted = [(deed, site) for deed in demands.deeds for site in sites * (deed in demands.everywhere) or [""]]
    evidence = [_evidence_of(each) for deed, site in wanted for each in deeds.proof_of(deed, site)]
    if demands.deeds or not demands.asks:
        for site in ["", *sites]:
            deeds.refuse_complaints(site)
    if demands.asks:
        return evidence + await _proof_of_answer(errand, answer)
    # An answer that claims more than was asked must be borne out too.
    claimed = [deed for deed in deeds_claimed(answer) if deed != "send" or not evidence]
    evidence += [_evidence_of(each) for deed in claimed for each in deeds.proof_of(deed)]
    if unknown := await asyncio.to_thread(invented, answer, _all_that_was_seen(errand), record.language):
        raise Doubt(f"No page showed {', '.join(sorted(unknown))}, which the answer mentions.")
    return evidence if demands.deeds else _proof_of_steps(record, demands) + evidence


async def _proof_of_answer(errand: Errand, answer: str) -> list[Evidence]:
    record, language = errand.record, errand.language
    if not answer:
        raise Doubt("The task asks for an answer, and none was given.")
    if record.notes and (table := table_of(record)):
        if (problem := table.contradicts(answer)) is not None:
            raise Doubt(problem)
        known = f"{_all_that_was_seen(errand)}\n{table.brief()}\n{table.summary()}"
        noted = terms(" ".join(f"{note.row} {note.value}" for note in record.notes), language)
        uses_notes = not set(noted).isdisjoint(terms(answer, language))
        if uses_notes and not await asyncio.to_thread(invented, answer, known, language, numbers=False):
            return [Evidence(kind="quote", text=n.quote, url=n.url, span=n.span) for n in record.notes]
    if (quotes := await quotes_for(errand, answer)) is None:
        raise Doubt("No sentence on the pages that were seen bears out the answer.")
    return quotes


def _refuse_what_is_left(errand: Errand) -> None:
    """A failure stands until the same thing has succeeded, whatever the page or the model says."""
    record = errand.record
    if errand.browser.current.dialog is not None:
        raise Doubt("A dialog is still waiting for an answer.")
    latest = {(each.kind, each.subject): each for each in record.observed if each.kind in ("value", "upload")}
    for each in latest.values():
        if not each.ok:
            raise Doubt(f"“{each.subject}” was not set as it should be. {each.text}")
    answers = [each for each in record.history if isinstance(each, ApprovalAnswered)]
    for answered in {(each.approval.origin, each.approval.target): each for each in answers}.values():
        if not answered.approved and answered.approval.kind != "visit":
            raise Doubt(f"This was not approved: {answered.approval.action.rstrip('.')}.")


def _proof_of_steps(record: TaskRecord, demands: Demands) -> list[Evidence]:
    """For a task that only works the page: its last action had an effect, and each clause has its step."""
    idle = _THINKING if says(" ".join(demands.operations), "looking") else _THINKING + _LOOKING
    steps = [step for step in record.steps if step.action not in idle]
    if steps and not steps[-1].ok:
        raise Doubt(f"The last action failed: {steps[-1].text}")
    is_start = [step.by == "code" and step.action in ("open", "new_tab") for step in steps]
    steps = [step for step, skip in zip(steps, is_start, strict=True) if step.ok and not skip]
    if not steps:
        raise Doubt("No step was seen to do what the task asks.")
    done = " ".join(" ".join(map(_words_of, steps)).casefold().split())
    quotations = [each[1:-1] for each in re.findall(QUOTATION, record.goal)]
    for quoted in quotations:
        if " ".join(quoted.casefold().split()) not in done:
            raise Doubt(f"No step was seen to involve “{quoted}”.")
    subject = set(terms(record.goal, record.language))
    clicked = (terms(_words_of(step), record.language) for step in steps if step.action == "click")
    clicks = sum(not subject.isdisjoint(words) for words in clicked)
    for clause in demands.operations:
        wanted = set(terms(clause.partition(" ")[2], record.language))
        # "The first result" has no name to look for, so a click on something with the goal's words must do.
        if says(clause, "by_place") and clicks:
            clicks -= 1
        elif wanted and wanted.isdisjoint(terms(done, record.language)) and clause not in demands.quoting:
            raise Doubt(f"No step was seen to {clause}.")
    evidence = [_evidence_of(each) for step in steps for each in step.observed if each.ok]
    return evidence[-_MOST_EVIDENCE:] or [Evidence(kind="appeared", text=steps[-1].text, url=steps[-1].url)]


def _words_of(step: StepTaken) -> str:
    """What a step was done to, and with. What merely came into view is left out."""
    marks = (f"{mark.role} {mark.name}" for mark in step.landmarks.values())
    arguments = (str(value) for name, value in step.arguments.items() if name not in step.landmarks)
    arrivals = (each.text for each in step.observed if each.kind in ("opened", "tab", "value"))
    rows = (mark.context for mark in step.landmarks.values())
    return " ".join([*marks, *rows, *arguments, *arrivals])


def _evidence_of(observation: Observation) -> Evidence:
    is_address = observation.kind in ("opened", "sent", "tab")
    text = f"“{observation.subject}”: {observation.text}" if observation.kind == "value" else observation.text
    return Evidence(kind=observation.kind, text=text, url=observation.subject if is_address else None)


def _all_that_was_seen(errand: Errand) -> str:
    record = errand.record
    pages = (f"{page.url} {page.title}\n{page.text}" for page in errand.sight.seen)
    steps = (step.text for step in record.steps if step.action != "done")
    return "\n".join([record.goal, *record.told, *pages, *steps, *(each.text for each in record.observed)])
