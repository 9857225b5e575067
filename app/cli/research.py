"""`deepthink research`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args

import typer

from deepthink.app.cli.shared import (
    AllowFlag,
    LanguageFlag,
    MaxCallsFlag,
    MaxCostFlag,
    ModelFlags,
    OverwriteFlag,
    PolicyFlag,
    with_engine,
)
from deepthink.app.cli.signals import on_signal
from deepthink.app.cli.terminal import Terminal
from deepthink.engine.errors import DeepthinkError, InputError

if TYPE_CHECKING:
    from deepthink.agent.researching.options import Format
    from deepthink.agent.researching.research import Research
    from deepthink.agent.researching.result import ResearchResult
    from deepthink.engine.core import Deepthink

_OTHER_NAMES = {"md": "markdown", "text": "plain", "txt": "plain", "htm": "html", "bib": "bibtex"}


def research(
    context: typer.Context,
    question: Annotated[str, typer.Argument(help="What you want to know.")],
    files: Annotated[
        list[str] | None, typer.Option("--file", metavar="PATH", help="A file or a folder to read.")
    ] = None,
    urls: Annotated[list[str] | None, typer.Option("--url", metavar="URL", help="A page to read.")] = None,
    no_search: Annotated[bool, typer.Option("--no-search", help="Use only your own sources.")] = False,
    format: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="One of markdown, plain, json, html, pdf and bibtex, or a --form."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", metavar="FILE", help="Also write it here, in the format of the ending."),
    ] = None,
    overwrite: OverwriteFlag = False,
    form: Annotated[
        str | None,
        typer.Option(
            metavar="answer|report|comparison|review|stock",
            help="The form of the report; else the question decides.",
        ),
    ] = None,
    style: Annotated[
        str | None, typer.Option(metavar="NAME", help="The style of references, such as apa, mla or ieee.")
    ] = None,
    queries: Annotated[
        list[str] | None, typer.Option("--query", metavar="WORDS", help="A search, in place of the plan's.")
    ] = None,
    depth: Annotated[int, typer.Option(help="Levels of search, 1 to 3.")] = 2,
    sources: Annotated[int, typer.Option(help="The most pages from the web to use.")] = 20,
    credibility: Annotated[int | None, typer.Option(help="The least score of a page; 45 by default.")] = None,
    academic: Annotated[bool, typer.Option("--academic", help="Only academic pages.")] = False,
    trust: Annotated[
        list[str] | None, typer.Option("--trust", metavar="DOMAIN", help="Score this site highly.")
    ] = None,
    distrust: Annotated[
        list[str] | None, typer.Option("--distrust", metavar="DOMAIN", help="Never use this site.")
    ] = None,
    shipped_lists: Annotated[
        bool | None, typer.Option(help="Whether the shipped lists of sites count; else the setting.")
    ] = None,
    plain_prose: Annotated[bool, typer.Option("--plain-prose", help="Rewrite stiff sentences.")] = False,
    figures: Annotated[
        list[str] | None, typer.Option("--figure", metavar="NAME=VALUE", help="An input of stock mode.")
    ] = None,
    follow: Annotated[str | None, typer.Option(metavar="RUN", help="Build on this report's sources.")] = None,
    policy: PolicyFlag = None,
    allow: AllowFlag = None,
    pace: Annotated[
        Literal["human", "brisk", "instant"] | None,
        typer.Option(help="Taken as by all that browse. Research only reads, so it changes nothing."),
    ] = None,
    language: LanguageFlag = None,
    max_calls: MaxCallsFlag = None,
    max_cost: MaxCostFlag = None,
    *,
    choice: ModelFlags,
) -> None:
    """Write a report from the web or your files, in which every claim has its source sentence."""
    from deepthink.agent.researching.options import ResearchOptions
    from deepthink.agent.researching.research import Research

    terminal: Terminal = context.obj
    _check_out(out, overwrite)
    output, named_form = _formats(format, out)
    asked: dict[str, Any] = {"question": question, "files": files or (), "urls": urls or ()}
    asked |= {"follows": follow, "figures": _figures(figures or [])}
    asked |= {"search": not no_search, "queries": queries or (), "depth": depth, "sources": sources}
    asked |= {"credibility": credibility, "academic": academic, "shipped_lists": shipped_lists}
    asked |= {"trust": trust or (), "distrust": distrust or (), "allow": allow or (), "language": language}
    asked |= {"form": form or named_form, "style": style and style.lower(), "plain_prose": plain_prose}
    asked |= {"policy": policy, "max_calls": max_calls, "max_cost": max_cost}
    options = ResearchOptions.checked(**asked)

    async def go(engine: "Deepthink") -> int:
        return await attend(
            engine, Research(engine, options, report=terminal.progress), terminal, output, out
        )

    raise typer.Exit(with_engine(go, choice))


async def attend(
    engine: "Deepthink",
    job: "Research",
    terminal: Terminal,
    format: "Format" = "markdown",
    out: Path | None = None,
) -> int:
    from deepthink.agent.researching.output.formats import as_bytes
    from deepthink.agent.researching.result import ResearchResult
    from deepthink.engine.files import write_atomically

    job.subscribe(terminal.teller(job.record))
    with on_signal(job.stop):
        await job.go()
    result = ResearchResult.of(job.record, job.run.usage, format)
    # A PDF cannot be printed, so with no other place it goes beside the entry.
    out = out or (result.entry.with_suffix(".pdf") if format == "pdf" and result.entry else None)
    if out and job.record.report:
        try:
            write_atomically(out, await as_bytes(engine, job.record.report, format))
            result.file = out.absolute()
        except DeepthinkError as error:
            result.error, result.cause = str(error), error.cause
    return show(result, terminal)


def show(result: "ResearchResult", terminal: Terminal) -> int:
    terminal.outcome(result, result.report)
    if not result.report:
        terminal.remark(*result.problems)
    places = {"Entry": result.entry, "Report": result.file}
    terminal.remark(*(f"{label}: {path}" for label, path in places.items() if path))
    if result.status == "stopped":
        terminal.say(f"Stopped. Go on with: deepthink runs resume {result.run}")
    return int(bool(result.error) or not result.report)


def _check_out(out: Path | None, overwrite: bool) -> None:
    from deepthink.engine.files import check_writable

    if out and out.is_dir():
        raise InputError(f"{out} is a folder; name a file in it.")
    if out and out.exists() and not overwrite:
        raise InputError(f"{out} exists already; name a new file, or add --overwrite.")
    if out:
        check_writable(out.parent)


def _formats(format: str | None, out: Path | None) -> tuple["Format", str | None]:
    """The output's format, and any form that `--format` names. A file's ending can tell the format."""
    from deepthink.agent.researching.options import Format
    from deepthink.agent.researching.report import Form

    ending, name = out.suffix[1:].lower() if out else "", (format or "").lower().removeprefix("literature-")
    form = name if name in get_args(Form) else None
    known: dict[str, Any] = {each: each for each in get_args(Format)} | _OTHER_NAMES
    if name and not form and name not in known:
        raise InputError(f"“{format}” is not a format; choose one of {', '.join(get_args(Format))}.")
    return known.get(name) or known.get(ending, "markdown"), form


def _figures(given: list[str]) -> dict[str, float]:
    from deepthink.agent.researching.stock.figures import typed_figure

    return dict(typed_figure(*each.partition("=")[::2]) for each in given)
