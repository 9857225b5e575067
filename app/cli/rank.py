"""`deepthink rank`."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from pydantic import TypeAdapter, ValidationError

from deepthink.app.cli.ask import attend
from deepthink.app.cli.inputs import text_in
from deepthink.app.cli.searching import (
    ConcurrencyFlag,
    OutFlag,
    PlanFlag,
    SearchFlags,
    TaskFileFlag,
    check_out,
    show_plan,
    task_of,
)
from deepthink.app.cli.shared import LanguageFlag, LimitFlags, ModelFlags, SeedFlag, with_engine
from deepthink.app.cli.terminal import Terminal
from deepthink.engine.errors import InputError
from deepthink.engine.files import expanded

if TYPE_CHECKING:
    from deepthink.engine.core import Deepthink
    from deepthink.engine.reasoning.tournaments.jobs import Job

_LISTS = (".jsonl", ".ndjson", ".json", ".csv", ".tsv")

TaskArgument = Annotated[
    str | None, typer.Argument(help="The task, or - to read it from stdin. Left out with --task-file.")
]


class _JudgingFlags(SearchFlags):
    only = ("rubric", "both_orders", "tests", "examples", "judge_tokens")


def rank(
    context: typer.Context,
    task: TaskArgument = None,
    files: Annotated[
        list[Path] | None, typer.Argument(help="Candidates: a file each, or folders of such files.")
    ] = None,
    candidate: Annotated[list[str] | None, typer.Option(help="A candidate's text.")] = None,
    listing: Annotated[
        Path | None, typer.Option("--candidates", metavar="FILE", help="Candidates, as JSONL, JSON or CSV.")
    ] = None,
    task_file: TaskFileFlag = None,
    k: Annotated[int | None, typer.Option("--k", "-k", help="Opponents of each; up to 4 by default.")] = None,
    all_pairs: Annotated[bool, typer.Option("--all-pairs", help="Compare each with every other.")] = False,
    plan: PlanFlag = False,
    out: OutFlag = None,
    seed: SeedFlag = None,
    concurrency: ConcurrencyFlag = None,
    language: LanguageFlag = None,
    *,
    choice: ModelFlags,
    limits: LimitFlags,
    search: _JudgingFlags,
) -> None:
    """Rank your own answers to a task, by comparing them in pairs."""
    question, paths = task_and_paths(task, task_file, files or [])
    if len(paths) == 1 and not (listing or candidate) and paths[0].suffix.lower() in _LISTS:
        # One candidate alone could not be ranked.
        listing = paths.pop()
    candidates = [*candidates_in(paths), *(_listed_in(listing) if listing else ()), *(candidate or ())]
    asked = search.options() | {"seed": seed, "concurrency": concurrency, "language": language}
    asked |= vars(limits)

    def job(engine: "Deepthink") -> "Job":
        from deepthink.engine.reasoning.options import ReasoningOptions
        from deepthink.engine.reasoning.tournaments.jobs import Job

        options = ReasoningOptions.checked(**asked)
        return Job.rank(engine, question, candidates, options, opponents=k, all_pairs=all_pairs)

    raise typer.Exit(with_engine(working(job, plan, out, context.obj), choice))


def task_and_paths(task: str | None, task_file: Path | None, paths: list[Path]) -> tuple[str, list[Path]]:
    """With a file for the task, the first argument is already a candidate."""
    if task_file and task:
        return task_of(None, task_file), [Path(task), *paths]
    if task and os.path.isfile(task):  # noqa: PTH113 (Path.is_file raises on a text too long for a name)
        raise InputError(f"{task} is a file; give the task first, as text or with --task-file.")
    return task_of(task, task_file), paths


def candidates_in(paths: list[Path]) -> list[str | tuple[str, str]]:
    return [(str(file), text_in(file)) for path in paths for file in _files_in(expanded(path))]


def working(
    make: Callable[["Deepthink"], "Job"], only_plans: bool, out: Path | None, terminal: Terminal
) -> Callable[["Deepthink"], Any]:
    async def work(engine: "Deepthink") -> int:
        job = make(engine)
        if only_plans:
            return show_plan(await job.estimate(), terminal)
        reasoning = job.reasoning(terminal.progress)
        check_out(out)
        return await attend(reasoning, reasoning.go, terminal, out=out)

    return work


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(each for each in path.glob("*") if each.is_file() and not each.name.startswith("."))


def _listed_in(path: Path) -> Sequence[str | tuple[str, str]]:
    from deepthink.engine.reasoning.tournaments.listings import listed_in

    with suppress(ValidationError):
        return TypeAdapter(list[str]).validate_json(text_in(path))
    return listed_in(expanded(path))
