"""`deepthink ask`."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from deepthink.app.cli.acting import GrantFlags, StepsFlag, answering
from deepthink.app.cli.asking import has_a_person, how_to_approve
from deepthink.app.cli.grouping import Flags
from deepthink.app.cli.inputs import text_in
from deepthink.app.cli.searching import (
    CodeFlag,
    ConcurrencyFlag,
    MaxTokensFlag,
    OutFlag,
    PlanFlag,
    SearchFlags,
    TaskFileFlag,
    TemperatureFlag,
    check_out,
    save_out,
    show_plan,
    task_of,
)
from deepthink.app.cli.shared import LanguageFlag, LimitFlags, ModelFlags, SeedFlag, given, with_engine
from deepthink.app.cli.signals import on_signal
from deepthink.app.cli.terminal import Terminal, table
from deepthink.engine.errors import InputError

if TYPE_CHECKING:
    from deepthink.agent.acting.grant import Grant
    from deepthink.engine.core import Deepthink
    from deepthink.engine.reasoning.reasoning import Reasoning
    from deepthink.engine.reasoning.record import GenerateResult
    from deepthink.engine.runs.events import Streamed

_STRATEGIES = (
    "One of consistency, debate, plan, tools, reflexion, mixture, analytical and cognitive, "
    "or a deep search: tournament, branches, adaptive or evolve."
)


class _EffortFlags(Flags):
    title = "How it is worked out"

    preset: Annotated[
        Literal["quick", "think", "deep"] | None, typer.Option(help="Depth, code and checks as in Chat.")
    ]
    depth: Annotated[int | None, typer.Option(help="Stages before the answer, 0 to 3; 1 by default.")]
    checks: Annotated[int | None, typer.Option(max=3, help="Checkers after it, 0 to 3; 0 by default.")]
    blind: Annotated[bool | None, typer.Option("--blind", help="Show checkers only the final answer.")]
    code: CodeFlag
    strategy: Annotated[str | None, typer.Option(metavar="NAME", help=_STRATEGIES)]
    profile: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A deep search's options: quick, balanced, paper or your own."),
    ]
    samples: Annotated[int | None, typer.Option(help="The most samples in a vote.")]
    rounds: Annotated[int | None, typer.Option(help="The strategy's most rounds.")]
    models: Annotated[
        list[str] | None, typer.Option("--mix", metavar="PROVIDER:MODEL", help="A model for mixture.")
    ]
    native_thinking: Annotated[
        bool | None, typer.Option("--native-thinking", help="Switch on the model's own thinking.")
    ]
    temperature: TemperatureFlag
    seed: SeedFlag
    max_tokens: MaxTokensFlag
    concurrency: ConcurrencyFlag

    def options(self) -> dict[str, Any]:
        return given(**vars(self))


def ask(
    context: typer.Context,
    prompt: Annotated[str | None, typer.Argument(help="The question, or - to read it from stdin.")] = None,
    type: Annotated[
        Literal["string", "integer", "double", "boolean", "json"] | None,
        typer.Option(help="Give only an answer of this type."),
    ] = None,
    schema: Annotated[Path | None, typer.Option(metavar="FILE", help="A JSON schema for the answer.")] = None,
    file: Annotated[list[Path] | None, typer.Option(help="A document to go with the question.")] = None,
    image: Annotated[list[Path] | None, typer.Option(help="A picture to go with the question.")] = None,
    task_file: TaskFileFlag = None,
    system: Annotated[str | None, typer.Option(help="A system prompt.")] = None,
    saved_prompt: Annotated[
        str | None, typer.Option(metavar="NAME", help="A system prompt from `prompts list`.")
    ] = None,
    memory: Annotated[bool, typer.Option("--memory", help="Recall lasting memories.")] = False,
    language: LanguageFlag = None,
    agent: Annotated[
        bool, typer.Option("--agent", help="Answer as the agent, with tools. --workspace implies it.")
    ] = False,
    steps: StepsFlag = None,
    plan: PlanFlag = False,
    out: OutFlag = None,
    *,
    effort: _EffortFlags,
    choice: ModelFlags,
    limits: LimitFlags,
    granted: GrantFlags,
    search: SearchFlags,
) -> None:
    """Answer a question, and say how the answer was checked."""
    terminal: Terminal = context.obj
    asked: dict[str, Any] = {"type": type, "json_schema": schema and _schema_in(schema), "memory": memory}
    asked |= {"language": language, **effort.options(), **vars(limits), **search.options()}
    if prompt is None and task_file is None and file and len(file) == 1:
        # A file with nothing asked of it is the task.
        task_file, file = file[0], []
    question = task_of(prompt, task_file)
    grant = _grant_of(granted, steps, is_asked_for=agent)
    if grant and plan:
        raise InputError(
            "The agent's calls cannot be planned ahead; leave out --plan, and cap them with --max-calls."
        )

    async def work(engine: "Deepthink") -> int:
        from deepthink.engine.documents.attachments import attach
        from deepthink.engine.reasoning.deep.planning import planned
        from deepthink.engine.reasoning.messages import as_messages
        from deepthink.engine.reasoning.options import ReasoningOptions
        from deepthink.engine.reasoning.reasoning import Reasoning

        told = await asyncio.to_thread(_system, engine, saved_prompt, system)
        messages = await asyncio.to_thread(as_messages, question, told, image or ())
        options = ReasoningOptions.checked(**asked)
        attachments = [await attach(engine, path) for path in file or ()]
        if plan:
            beside = [told or "", *(each.document.text for each in attachments)]
            return show_plan(await planned(engine, question, options, beside=beside), terminal)
        check_out(out)
        more: dict[str, Any] = {"attachments": attachments, "report": terminal.progress}
        if grant is None:
            reasoning = Reasoning(engine, messages, options, **more)
            return await attend(reasoning, reasoning.go, terminal, out=out)
        from deepthink.agent.acting import job

        reasoning = await job.begun(engine, messages, options, grant, attended=has_a_person(), **more)
        async with answering(engine, reasoning, terminal):
            return await attend(reasoning, reasoning.go, terminal, out=out)

    raise typer.Exit(with_engine(work, choice, pace=granted.pace))


async def attend(
    reasoning: "Reasoning",
    go: Callable[[], Awaitable["GenerateResult"]],
    terminal: Terminal,
    *,
    out: Path | None = None,
) -> int:
    """Tell the stages, stream an answer that is plain text, and give the exit code."""
    from deepthink.engine.reasoning.tournaments.jobs import RANK

    is_ranking = reasoning.kind == RANK
    streams = not (terminal.as_json or reasoning.thinking.form.name or is_ranking)

    def write(streamed: "Streamed") -> None:
        if streamed.kind == "answer":
            terminal.write(streamed.text)

    def is_told(line: str) -> bool:
        """A stage's line would land in the middle of the answer. Notices are not lost, but follow it."""
        if reasoning.thinking.committed and line in reasoning.record.notices:
            held.append(line)
        return not reasoning.thinking.committed

    held: list[str] = []
    if streams:
        reasoning.watch(write)
    reasoning.subscribe(terminal.teller(reasoning.record, is_told))
    with on_signal(reasoning.stop):
        result = await go()
    terminal.end_line()
    for notice in held:
        terminal.say(notice)
    result.out = await save_out(reasoning.thinking.engine, result.run, out, terminal)
    return show(result, terminal, is_written=streams, is_ranking=is_ranking)


def show(
    result: "GenerateResult", terminal: Terminal, *, is_written: bool = False, is_ranking: bool = False
) -> int:
    from deepthink.engine.reasoning.answers import shown
    from deepthink.engine.reasoning.thinking import Candidate

    text = _ranking(result) if is_ranking else shown(result.answer)
    terminal.outcome(result, "" if is_written or not result.text else text)
    if result.checked != "unchecked" or result.how not in ("", Candidate.how):
        terminal.remark(f"{result.checked.title()}. {result.how}")
    if result.position_bias:
        terminal.remark(str(result.position_bias))
    terminal.remark(*(f"You might ask: {question}" for question in result.follow_ups))
    if result.approval:
        terminal.remark(*how_to_approve(result.approval, result.run))
    elif result.status == "stopped":
        terminal.remark(f"Go on with `deepthink runs resume {result.run}`, raising any limit that it met.")
    return result.exit_code


def _grant_of(flags: GrantFlags, steps: int | None, *, is_asked_for: bool) -> "Grant | None":
    if is_asked_for or flags.workspace:
        return flags.grant(steps)
    for name in given(steps=steps, **vars(flags)):
        raise InputError(f"--{name} is for the agent; add --agent or --workspace DIR, or leave it out.")
    return None


def _ranking(result: "GenerateResult") -> str:
    rows = (
        (each.rank, f"{each.score:+.2f}", each.wins, each.ties, each.losses, each.id, each.origin)
        for each in result.ranking
    )
    return table([("Rank", "Score", "Won", "Tied", "Lost", "Id", "Candidate"), *rows])


def _system(engine: "Deepthink", saved: str | None, system: str | None) -> str | None:
    if saved is None:
        return system
    from deepthink.engine.reasoning.evolving.saved import SavedPrompts

    return f"{SavedPrompts(engine.home).get(saved).text}\n\n{system or ''}".strip()


def _schema_in(path: Path) -> Any:
    try:
        return json.loads(text_in(path))
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path} cannot be read as JSON ({error}); give a file that holds a JSON schema."
        ) from None
