"""`deepthink mutate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from deepthink.app.cli.inputs import text_in
from deepthink.app.cli.rank import TaskArgument, candidates_in, task_and_paths, working
from deepthink.app.cli.searching import (
    MaxTokensFlag,
    OutFlag,
    PlanFlag,
    SearchFlags,
    TaskFileFlag,
    TemperatureFlag,
)
from deepthink.app.cli.shared import LanguageFlag, LimitFlags, ModelFlags, SeedFlag, with_engine
from deepthink.engine.errors import InputError

if TYPE_CHECKING:
    from deepthink.engine.core import Deepthink
    from deepthink.engine.reasoning.tournaments.jobs import Job


class _TestingFlags(SearchFlags):
    only = ("rubric", "tests", "examples")


def mutate(
    context: typer.Context,
    task: TaskArgument = None,
    file: Annotated[Path | None, typer.Argument(help="The candidate's file, which is not changed.")] = None,
    candidate: Annotated[str | None, typer.Option(help="The candidate's text, in place of a file.")] = None,
    task_file: TaskFileFlag = None,
    critique: Annotated[list[str] | None, typer.Option(help="What is wrong with it.")] = None,
    critique_file: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A critique's file.")
    ] = None,
    plan: PlanFlag = False,
    out: OutFlag = None,
    temperature: TemperatureFlag = None,
    seed: SeedFlag = None,
    language: LanguageFlag = None,
    max_tokens: MaxTokensFlag = None,
    *,
    choice: ModelFlags,
    limits: LimitFlags,
    search: _TestingFlags,
) -> None:
    """Rewrite your own answer to a task, from critiques and the tests that it fails."""
    question, paths = task_and_paths(task, task_file, [file] if file else [])
    candidates = [*candidates_in(paths), *([] if candidate is None else [candidate])]
    if len(candidates) != 1:
        raise InputError("Give exactly one candidate: a file, or its text with --candidate.")
    critiques = [*(critique or ()), *map(text_in, critique_file or ())]
    asked = search.options() | {"temperature": temperature, "seed": seed, "language": language}
    asked |= vars(limits)

    def job(engine: "Deepthink") -> "Job":
        from deepthink.engine.reasoning.options import ReasoningOptions
        from deepthink.engine.reasoning.tournaments.jobs import Job

        options = ReasoningOptions.checked(**asked, max_tokens=max_tokens)
        return Job.mutate(engine, question, candidates[0], options, critiques=critiques)

    raise typer.Exit(with_engine(working(job, plan, out, context.obj), choice))
