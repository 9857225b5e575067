"""What `ask`, `rank`, `mutate` and `profiles` share: the flags of a deep search, its plan and its files."""

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, get_args

import typer
from pydantic.fields import FieldInfo

from deepthink.app.cli.grouping import Flags, titled
from deepthink.app.cli.inputs import text_in, text_or_stdin
from deepthink.app.cli.terminal import Terminal
from deepthink.engine.errors import InputError, StorageError
from deepthink.engine.files import check_writable, expanded
from deepthink.engine.reasoning.deep.options import GROUPS

if TYPE_CHECKING:
    from deepthink.engine.core import Deepthink
    from deepthink.engine.reasoning.deep.planning import Estimate

PlanFlag = Annotated[bool, typer.Option("--plan", help="Only say how many calls it takes, and their cost.")]
OutFlag = Annotated[
    Path | None,
    typer.Option(
        "--out", "-o", metavar="DIR", help="Write the candidates, scores and usage there, as files."
    ),
]
ConcurrencyFlag = Annotated[int | None, typer.Option(help="The most calls at once; else the setting.")]
TaskFileFlag = Annotated[Path | None, typer.Option(metavar="FILE", help="Read the task from this file.")]
MaxTokensFlag = Annotated[int | None, typer.Option(help="The longest reply, in tokens.")]
TemperatureFlag = Annotated[float | None, typer.Option(help="How much chance is in a reply, from 0 to 2.")]
CodeFlag = Annotated[
    bool | None, typer.Option("--code/--no-code", help="Whether to run programs in the sandbox.")
]

_ROLE_FLAGS = {
    "role_model": ("ROLE=MODEL", "A role's own model, as PROVIDER:MODEL or a name."),
    "role_instructions": ("ROLE=TEXT", "More instructions for a role."),
}
_FROM_FILES = {"tests"}


class SearchFlags(Flags):
    """A flag for each option of a deep search, or for `only` some, and those of roles."""

    only: ClassVar[Collection[str] | None] = None

    @classmethod
    def declared(cls) -> dict[str, Any]:
        sizes = {
            name: titled(_flag(name, field, strategy), None if cls.only else strategy.title())
            for strategy, group in GROUPS.items()
            for name, field in group.model_fields.items()
            if cls.only is None or name in cls.only
        }
        roles = {
            name: titled(Annotated[list[str] | None, typer.Option(metavar=form, help=about)], "Roles")
            for name, (form, about) in _ROLE_FLAGS.items()
        }
        return sizes | roles

    def options(self) -> dict[str, Any]:
        """As `ReasoningOptions` takes them."""
        given = {name: value for name, value in vars(self).items() if value not in (None, [])}
        roles: dict[str, dict[str, str]] = {}
        for flag, (form, _) in _ROLE_FLAGS.items():
            for said in given.pop(flag, ()):
                role, _, value = said.partition("=")
                if not value.strip():
                    raise InputError(f"“{said}” is not {form}; give the role's name, “=” and then the rest.")
                roles.setdefault(role.strip().lower(), {})[flag.removeprefix("role_")] = value
        return given | {name: text_in(given[name]) for name in _FROM_FILES & given.keys()} | {"roles": roles}


def task_of(text: str | None, file: Path | None) -> str:
    if text is not None and file is None:
        return text_or_stdin(text)
    if file is not None and text is None:
        return text_in(file)
    raise InputError("Give the task in one way: as text, as - to read it from stdin, or with --task-file.")


def check_out(folder: Path | None) -> None:
    """So that a run is not paid for before its files turn out to have no place."""
    try:
        if folder:
            check_writable(expanded(folder))
    except StorageError as error:
        raise InputError(str(error)) from None


async def save_out(engine: "Deepthink", run: str, folder: Path | None, terminal: Terminal) -> Path | None:
    from deepthink.engine.reasoning.deep.export import write_out

    if folder is None:
        return None
    try:
        place = await write_out(engine, run, folder)
    except (StorageError, InputError) as error:
        terminal.say(f"{error} The run is kept: deepthink runs export {run} --out DIR")
        return None
    terminal.say(f"The run's files are in {place}")
    return place


def show_plan(estimate: "Estimate", terminal: Terminal) -> int:
    terminal.result(
        {"calls": estimate.calls, "rounds": estimate.rounds, "cost": estimate.cost}, estimate.sentence
    )
    return 0


def _flag(name: str, field: FieldInfo, strategy: str) -> Any:
    flag, about = f"--{name.replace('_', '-')}", field.description
    kinds = {field.annotation, *get_args(field.annotation)}
    if bool in kinds:
        return Annotated[bool | None, typer.Option(f"{flag}/--no-{flag[2:]}", help=about)]
    if int in kinds:
        about = f"{about} {_range_of(field, has_default=strategy != 'tournament')}".strip()
        return Annotated[int | None, typer.Option(flag, *[f"-{name}"] * (len(name) == 1), help=about)]
    if Path in kinds or name in _FROM_FILES:
        return Annotated[Path | None, typer.Option(flag, metavar="FILE", help=about)]
    if Ellipsis in kinds:
        return Annotated[list[str] | None, typer.Option(flag, help=about)]
    return Annotated[str | None, typer.Option(flag, help=about)]


def _range_of(field: FieldInfo, *, has_default: bool) -> str:
    """A tournament's usual sizes depend on the model."""
    least, most = (
        next((getattr(each, bound) for each in field.metadata if hasattr(each, bound)), None)
        for bound in ("ge", "le")
    )
    if most is None:
        return ""
    usual = f", and {field.default} by default" if has_default and field.default is not None else ""
    return f"From {least} to {most}{usual}."
