"""What an exploration or a task found, as a reply in Markdown."""

from deepthink.agent.browsing.explore.result import ExploreResult
from deepthink.agent.browsing.task.result import TaskResult
from deepthink.agent.journal.markup import escape, link

_MOST_DISCOVERIES = 8


def of_exploration(result: ExploreResult) -> str:
    pages, found = len(result.pages), result.discoveries
    read = f"I read {pages} page{'s' * (pages != 1)}"
    parts = [f"{read}, and noted:" if found else f"{read}, and found nothing to note."]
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
