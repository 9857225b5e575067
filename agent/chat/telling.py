"""What an errand found, as a reply in Markdown."""

from typing import TYPE_CHECKING

from deepthink.agent.browsing.explore.result import ExploreResult
from deepthink.agent.browsing.task.result import TaskResult
from deepthink.agent.journal.markup import escape, link
from deepthink.agent.journal.wording import Wording
from deepthink.agent.recall.record import Answer, sources_of
from deepthink.agent.researching.passages import plain
from deepthink.engine.text import counted

if TYPE_CHECKING:
    from deepthink.agent.researching.result import ResearchResult

FROM_THE_JOURNAL = "**From your journal**"

_MOST_DISCOVERIES = 8
_MOST_CLAIMS = 6


def of_exploration(result: ExploreResult) -> str:
    pages, found = len(result.pages), result.discoveries
    read = f"I read {counted(pages, 'page')}"
    parts = [
        f"{read}, and noted:"
        if found
        else f"{read}, and found nothing {'new' if result.passed_over else 'to note'}."
    ]
    parts.append(
        "\n".join(
            f"- {escape(each.note)} ({link(each.title, each.link)})" for each in found[:_MOST_DISCOVERIES]
        )
    )
    if result.entry:
        parts.append(f"It is all in {link('the journal entry', result.entry.as_uri())}.")
    return "\n\n".join(filter(None, [*parts, escape(result.error or "")]))


def of_task(result: TaskResult) -> str:
    parts = (
        [escape(result.answer)]
        if result.confirmed
        else [f"**Not confirmed.** {escape(result.error or result.doubt or '')}"]
    )
    if result.approval:
        parts.append(f"Run {result.run} waits for your approval: {escape(result.approval.action)}")
    if result.answer and not result.confirmed:
        parts.append(f"The agent said: {escape(result.answer)}")
    if result.table:
        parts.append(result.table.markdown())
    evidence = [
        f"- “{escape(each.text)}” ({link('source', each.url)})"
        if each.kind == "quote" and each.url
        else f"- {escape(each.text)}"
        for each in result.evidence
    ]
    return "\n\n".join([*parts, *["Evidence:", "\n".join(evidence)] * bool(evidence)])


def of_research(result: "ResearchResult") -> str:
    sources, claims = {source.id: source for source in result.sources}, result.claims[:_MOST_CLAIMS]
    parts = [
        "\n".join(
            f"- {escape(claim.text)}"
            + "".join(f" ({link(sources[each.source].title, each.link)})" for each in claim.evidence[:1])
            for claim in claims
        )
    ]
    if result.entry:
        parts.append(f"The whole report is in {link('the journal entry', result.entry.as_uri())}.")
    ending = result.error or "The research was stopped." * (result.status == "stopped")
    return "\n\n".join(filter(None, [*parts, escape(ending)]))


def of_recall(answer: Answer) -> str:
    """Each marker opens the entry that its source belongs to."""
    if not answer.claims:
        return escape(answer.answer)
    entries = {entry.id: entry for entry in answer.entries}
    cited = {source.id: entries[source.entry] for source in answer.sources}
    markers = {id: link(f"[{id}]", entry.path.as_uri()) for id, entry in cited.items()}
    sentences = [
        f"{escape(claim.text)} {''.join(markers[id] for id in sources_of(claim))}" for claim in answer.claims
    ]
    listed = []
    for source in answer.sources:
        entry = cited[source.id]
        place = "Your notes" if source.own else link(source.title, source.url)
        day = Wording("en").date(entry.created)
        listed.append(f"{source.id}. {place}, in {link(entry.title, entry.path.as_uri())} ({day})")
        listed += [f"   > {escape(plain(quote))}" for quote in answer.quotes_from(source)]
    return "\n\n".join([*sentences, FROM_THE_JOURNAL, "\n".join(listed)])
