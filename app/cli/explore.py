"""`deepthink explore`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from deepthink.app.cli.shared import (
    AllowFlag,
    LanguageFlag,
    MaxCallsFlag,
    ModelFlags,
    PaceFlag,
    PolicyFlag,
    SeedFlag,
    with_engine,
)
from deepthink.app.cli.signals import on_signal
from deepthink.app.cli.terminal import Terminal

if TYPE_CHECKING:
    from deepthink.agent.browsing.explore.exploration import Exploration
    from deepthink.agent.browsing.explore.result import ExploreResult
    from deepthink.engine.core import Deepthink


def explore(
    context: typer.Context,
    topic: Annotated[str | None, typer.Argument(help="What to learn about. With none, it chooses.")] = None,
    start: Annotated[
        str | None, typer.Option(metavar="URL|FOLDER", help="Begin here, and not at a web search.")
    ] = None,
    steps: Annotated[int | None, typer.Option(help="End after this many steps; 40 by default.")] = None,
    minutes: Annotated[float | None, typer.Option(help="End after this many minutes.")] = None,
    until_stopped: Annotated[bool, typer.Option("--until-stopped", help="Go on until Ctrl+C.")] = False,
    tabs: Annotated[int | None, typer.Option(help="The most tabs at once; 3 by default.")] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Ignore what the journal already has.")] = False,
    surprise: Annotated[bool, typer.Option("--surprise", help="Let it draw a topic, and say why.")] = False,
    window: Annotated[bool, typer.Option("--window", help="Watch it in the window.")] = False,
    pace: PaceFlag = None,
    policy: PolicyFlag = None,
    allow: AllowFlag = None,
    language: LanguageFlag = None,
    max_calls: MaxCallsFlag = None,
    seed: SeedFlag = None,
    *,
    choice: ModelFlags,
) -> None:
    """Browse the web on a topic, note discoveries with their quotes, and write a journal entry."""
    terminal: Terminal = context.obj
    asked: dict[str, Any] = {"topic": topic, "start": start, "allow": allow or (), "language": language}
    asked |= {"steps": steps, "minutes": minutes, "until_stopped": until_stopped, "max_calls": max_calls}
    asked |= {"tabs": tabs, "pace": pace, "policy": policy, "seed": seed}
    asked |= {"fresh": fresh, "surprise": surprise}
    if window:
        from deepthink.agent.browsing.explore.options import ExploreOptions
        from deepthink.app.window.launch import open_window

        ExploreOptions.checked(**asked)
        results: list[ExploreResult] = []
        code = open_window(asked, on_result=results.append, **vars(choice))
        raise typer.Exit(show(results[-1], terminal) if results else code)
    result = with_engine(lambda engine: _explore(engine, asked, terminal), choice)
    raise typer.Exit(show(result, terminal))


async def _explore(engine: "Deepthink", asked: dict[str, Any], terminal: Terminal) -> "ExploreResult":
    from deepthink.agent.browsing.explore.exploration import Exploration
    from deepthink.agent.browsing.explore.options import ExploreOptions

    exploration = Exploration(engine, ExploreOptions.checked(**asked), report=terminal.progress)
    return await attend(exploration, terminal)


async def attend(exploration: "Exploration", terminal: Terminal) -> "ExploreResult":
    def stop() -> None:
        terminal.say("Stopping, and writing the entry. Press Ctrl+C again to write it without the model.")
        exploration.stop()

    exploration.subscribe(
        terminal.teller(exploration.record, lambda line: not line.startswith(("Read ", "Status: ")))
    )
    with on_signal(stop):
        return await exploration.go()


def show(result: "ExploreResult", terminal: Terminal) -> int:
    lines = [f"- {discovery.note}\n  {discovery.link}" for discovery in result.discoveries]
    lines.append(
        f"Steps: {result.steps}. Pages: {len(result.pages)}. Discoveries: {len(result.discoveries)}."
    )
    if result.passed_over:
        nothing = "Nothing new. " * (not result.discoveries)
        lines.append(f"{nothing}Passages that the journal already had: {result.passed_over}.")
    if result.entry:
        lines.append(f"Entry: {result.entry}")
    terminal.outcome(result, "\n".join(lines))
    return int(result.status == "failed")
