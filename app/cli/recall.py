"""`deepthink journal ask` and `deepthink journal digest`."""

from typing import TYPE_CHECKING, Annotated

import typer

from deepthink.app.cli.shared import LanguageFlag, MaxCallsFlag, ModelFlags, with_engine
from deepthink.app.cli.signals import on_signal
from deepthink.app.cli.terminal import Terminal
from deepthink.engine.text import one_line

if TYPE_CHECKING:
    from deepthink.agent.recall.record import RecallResult
    from deepthink.engine.core import Deepthink


def ask(
    context: typer.Context,
    question: Annotated[list[str], typer.Argument(help="What you want to know.")],
    language: LanguageFlag = None,
    max_calls: MaxCallsFlag = None,
    *,
    choice: ModelFlags,
) -> None:
    """Answer from the journal, with citations, or say that it holds nothing on that."""
    terminal: Terminal = context.obj

    async def answer(engine: "Deepthink") -> "RecallResult":
        from deepthink.agent.recall.asking import Asking, AskOptions

        options = AskOptions.checked(question=" ".join(question), language=language, max_calls=max_calls)
        asking = Asking(engine, options, report=terminal.progress)
        with on_signal(asking.run.stop):
            return await asking.go()

    raise typer.Exit(show(with_engine(answer, choice), terminal))


def digest(
    context: typer.Context,
    language: LanguageFlag = None,
) -> None:
    """Write this week's digest: its discoveries by theme, and how they link up across entries."""
    from deepthink.agent.recall.digest import write_digest

    terminal: Terminal = context.obj
    result = with_engine(lambda engine: write_digest(engine, language=language, report=terminal.progress))
    terminal.outcome(result, result.message + (f"\nEntry: {result.entry}" if result.entry else ""))


def show(result: "RecallResult", terminal: Terminal) -> int:
    for notice in result.notices:
        terminal.say(notice)
    lines, entries = [result.answer], {entry.id: entry for entry in result.entries}
    for source in result.sources:
        entry = entries[source.entry]
        lines.append(f"\n[{source.id}] {source.title}")
        lines += [f"    “{one_line(quote)}”" for quote in result.quotes_from(source)]
        lines += [f"    {source.url}"] * (not source.own)
        lines.append(f"    Entry {entry.id}: {entry.path}")
    terminal.outcome(result, "\n".join(lines))
    return int(not result.claims)
