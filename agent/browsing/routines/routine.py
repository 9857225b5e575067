"""A routine, and the TOML file that holds it."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import tomlkit
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Table

from deepthink.agent.browsing.task.events import REF_ARGUMENTS, Landmark, Move
from deepthink.engine.documents.encoding import decode
from deepthink.engine.errors import InputError
from deepthink.engine.files import write_atomically
from deepthink.engine.settings import first_problem

FORMAT = 1
PARAMETER = re.compile(r"[^\W\d][\w-]{0,39}")
SLOT = re.compile(rf"\{{\{{({PARAMETER.pattern})(\|slug)?\}}\}}")

Action = Literal[
    "open", "new_tab", "back", "forward", "tab", "close_tab", "scroll", "find", "wait", "hover", "download",
    "click", "double_click", "right_click", "click_at", "type", "press", "select", "drag", "upload", "dialog",
    "note", "extract", "done",
]  # fmt: skip

_NEEDS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("click", "double_click", "right_click", "hover", "drag"), ("ref",)),
    **dict.fromkeys(("open", "new_tab"), ("url",)),
    "type": ("ref", "text"),
    "select": ("ref", "option"),
    "upload": ("ref", "file"),
    "press": ("key",),
    "note": ("row", "column"),
    "extract": ("row", "fields"),
    "dialog": ("accept",),
}


class Step(BaseModel):
    """Its other keys are the action's arguments. `page` is the address that it was made on."""

    model_config = ConfigDict(frozen=True, extra="allow")

    action: Action
    page: str = ""
    ref: Landmark | None = None
    to: Landmark | None = None

    def model_post_init(self, _context: object) -> None:
        if missing := [key for key in _NEEDS.get(self.action, ()) if getattr(self, key, None) is None]:
            raise ValueError(f"“{self.action}” needs {' and '.join(missing)}")

    @classmethod
    def of(cls, move: Move) -> "Step":
        given = {name: value for name, value in move.arguments.items() if value is not None}
        return cls.model_validate({**given, **move.landmarks, "action": move.action, "page": move.url})

    @property
    def move(self) -> Move:
        landmarks = {name: mark for name in REF_ARGUMENTS if (mark := getattr(self, name))}
        arguments = self.model_dump(mode="json", include=set(self.model_extra or ()))
        return Move(action=self.action, arguments=arguments, landmarks=landmarks, url=self.page)


class Routine(BaseModel):
    """Its texts may hold `{{name}}` for a parameter. `parameters` has the values that it was saved with."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    name: str
    goal: Annotated[str, Field(min_length=1)]
    language: str | None = None
    browser_profile: str | None = None
    starts: list[str] = []
    allow: list[str] = []
    files: list[str] = []
    parameters: dict[str, str] = {}
    steps: Annotated[list[Step], Field(min_length=1)]

    @property
    def slots(self) -> set[str]:
        """The names of the parameters that it uses."""
        return {slot[1] for slot in SLOT.finditer(self.model_dump_json(exclude={"parameters"}))}

    @field_validator("steps", mode="before")
    @classmethod
    def _numbered(cls, steps: object) -> object:
        """A person counts steps from 1."""
        for number, step in enumerate(steps if isinstance(steps, list) else (), 1):
            try:
                Step.model_validate(step)
            except ValidationError as error:
                raise ValueError(f"in step {number}, {first_problem(error)}") from None
        return steps


def read_routine(path: Path) -> Routine:
    return _checked(_document(path), path)


def write_routine(path: Path, routine: Routine) -> None:
    document = tomlkit.document()
    document.add(tomlkit.comment("A Deepthink routine. You may edit it; see Routines in the manual."))
    document.update(
        {"format": FORMAT, **routine.model_dump(exclude={"name", "steps"}, exclude_defaults=True)}
    )
    steps = tomlkit.aot()
    steps.extend(map(_table, routine.steps))
    document["steps"] = steps
    write_atomically(path, tomlkit.dumps(document))


def replace_steps(path: Path, was: Routine, steps: list[int | Step]) -> bool:
    """A number keeps that step as it is written. A file that has changed meanwhile is left alone."""
    document = _document(path)
    if _checked(document, path) != was:
        return False
    old, new = list(document["steps"]), tomlkit.aot()
    for step in steps:
        kept = old[step] if isinstance(step, int) else None
        new.append(
            kept if isinstance(kept, Table) else _table(was.steps[step] if isinstance(step, int) else step)
        )
    document["steps"] = new
    write_atomically(path, tomlkit.dumps(document))
    return True


def _table(step: Step) -> Table:
    table, values = tomlkit.table(), step.model_dump(exclude_defaults=True)
    for key in sorted(values, key=lambda key: key == "page"):
        table[key] = _inline(values[key])
    return table


def _inline(value: Any) -> Any:
    if isinstance(value, Mapping):
        table = tomlkit.inline_table()
        table.update(value)
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(_inline, value))
        return array
    return value


def _document(path: Path) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(decode(path.read_bytes()) or "")
    except FileNotFoundError:
        raise InputError(f"There is no routine “{path.stem}”; see `deepthink routine list`.") from None
    except (OSError, TOMLKitError) as error:
        raise InputError(f"{path} cannot be read as TOML ({error}); correct it or remove it.") from None


def _checked(document: tomlkit.TOMLDocument, path: Path) -> Routine:
    values = document.unwrap()
    if not isinstance(version := values.get("format", FORMAT), int):
        raise InputError(f"The routine in {path} is wrong (format: it must be a number); correct it.")
    if version > FORMAT:
        raise InputError(f"{path} was written by a newer Deepthink; update Deepthink to use it.")
    try:
        routine = Routine.model_validate({**values, "name": path.stem.lower()})
    except ValidationError as error:
        raise InputError(f"The routine in {path} is wrong ({first_problem(error)}); correct it.") from None
    if unknown := sorted(routine.slots - set(routine.parameters)):
        raise InputError(f"The routine in {path} uses “{unknown[0]}”; add that to its parameters.")
    return routine
