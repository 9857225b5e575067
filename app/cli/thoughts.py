"""What `think` and `notebook` share: reading an input, stating a problem, and giving results out."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from deepthink.app.cli.grouping import Flags
from deepthink.app.cli.inputs import bytes_in, name_of
from deepthink.app.cli.shared import OverwriteFlag
from deepthink.app.cli.signals import on_signal
from deepthink.app.cli.terminal import Terminal

if TYPE_CHECKING:
    from deepthink.agent.notebooks.approach import Approach
    from deepthink.agent.notebooks.events import Thought
    from deepthink.agent.notebooks.exporting import Export
    from deepthink.agent.notebooks.notebook import Notebook
    from deepthink.agent.notebooks.stating import Stated, Stating
    from deepthink.engine.core import Deepthink

_FORMATS = (
    "markdown, latex, json, html, jupyter, ascii, mermaid, dot, svg, tikz, graphml, plantuml and modelica"
)
_BUNDLES = "academic, presentation, documentation, archive and minimal"


class ExportFlags(Flags):
    title = "Exporting thoughts"

    format: Annotated[str | None, typer.Option(metavar="NAME", help=f"One of {_FORMATS}.")]
    bundle: Annotated[str | None, typer.Option(metavar="NAME", help=f"Several formats: one of {_BUNDLES}.")]
    out: Annotated[
        str | None, typer.Option("--out", "-o", metavar="PATH", help="The file or folder to write.")
    ]
    diagram: Annotated[int | None, typer.Option(help="Export only the diagram with this number.")]
    overwrite: OverwriteFlag

    @property
    def are_given(self) -> bool:
        return bool(self.format or self.bundle or self.out or self.diagram is not None)

    def checked(self) -> "Export":
        from deepthink.agent.notebooks.exporting import Export

        (export := Export(self.format, self.bundle, self.out, self.diagram, bool(self.overwrite))).check()
        return export


def read_input(file: str) -> dict[str, Any]:
    from deepthink.agent.notebooks.working import parsed

    remedy = "a problem in words goes after --problem" if " " in file else "check the path"
    return parsed(bytes_in(file, remedy), name_of(file))


async def stated(
    engine: "Deepthink", terminal: Terminal, approach: "Approach", problem: str, **options: Any
) -> tuple[list["Thought"], dict[str, Any]]:
    """The drafts that the model's input gave, and the run's own fields. With none, the command ends here."""
    from deepthink.agent.notebooks.stating import Stating
    from deepthink.engine.reasoning.options import ReasoningOptions

    options_given = ReasoningOptions.checked(**options)
    return await attend(Stating.new(engine, approach, problem, options_given, terminal.progress), terminal)


async def attend(stating: "Stating", terminal: Terminal) -> tuple[list["Thought"], dict[str, Any]]:
    with on_signal(stating.reasoning.stop):
        result = await stating.go()
    for notice in result.notices:
        terminal.say(notice)
    if failure := stating.reasoning.failure:
        terminal.fail(failure, **run_of(result))
        raise typer.Exit(failure.exit_code)
    return result.drafts, run_of(result)


def run_of(result: "Stated") -> dict[str, Any]:
    return result.model_dump(mode="json", include={"run", "status", "usage"})


def show(thoughts: Sequence["Thought"], more: dict[str, Any], terminal: Terminal) -> None:
    terminal.result(more | as_data(thoughts), "" if terminal.as_json else as_text(thoughts))


def as_data(thoughts: Sequence["Thought"]) -> dict[str, Any]:
    """The last thought's solution. Where that is a merge, `parts` has each mode's."""

    def of(thought: "Thought") -> dict[str, Any]:
        stated = {"input": thought.input} if thought.by == "model" and thought.input is not None else {}
        return {
            "mode": thought.mode,
            **stated,
            **(thought.solution.model_dump(mode="json") if thought.solution else {}),
        }

    *earlier, last = thoughts
    return of(last) | (
        {"parts": {each.mode: of(each) for each in earlier if each.solution}} if last.merge else {}
    )


def as_text(thoughts: Sequence["Thought"]) -> str:
    from deepthink.agent.notebooks.documents.blocks import for_a_reply
    from deepthink.agent.notebooks.documents.text import text_of

    return text_of(for_a_reply(thoughts)).rstrip()


def give_out(terminal: Terminal, export: "Export", notebook: "Notebook", data: dict[str, Any]) -> None:
    if export.out or export.bundle:
        paths = list(map(str, export.write(notebook)))
        terminal.result({**data, "files": paths}, "\n".join(paths))
    else:
        text = export.text(notebook)
        terminal.result({**data, "format": export.name, "text": text}, text.removesuffix("\n"))
