"""The jobs of a batch, read from the user's list and checked before any of them runs."""

import os
import re
from collections.abc import Container, Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from deepthink.agent.browsing.explore.options import ExploreOptions
from deepthink.agent.researching.options import ResearchOptions
from deepthink.engine.documents.records import records_in, storable_json
from deepthink.engine.errors import InputError
from deepthink.engine.options import Options, RunOptions
from deepthink.engine.prompts import Message
from deepthink.engine.reasoning.answers import shown
from deepthink.engine.reasoning.deep.options import GROUPS
from deepthink.engine.reasoning.messages import as_messages
from deepthink.engine.reasoning.options import ReasoningOptions

Kind = Literal["ask", "research", "explore"]

# The options that may change while a job is under way. They say how far it may go, and not what it is.
LIMITS = ("max_calls", "max_cost", "max_total_tokens", "pace", "allow")


class Given(Options):
    """What goes with a question."""

    system: str | None = None
    files: tuple[str, ...] = ()
    images: tuple[str, ...] = ()


_OPTIONS: dict[Kind, tuple[type[BaseModel], ...]] = {
    "ask": (ReasoningOptions, Given, *GROUPS.values()),
    "research": (ResearchOptions,),
    "explore": (ExploreOptions,),
}
# The flags of each command that a job cannot have. To copy such a column would be to run without it.
_ONLY_FLAGS: dict[Kind, tuple[str, ...]] = {
    "ask": (
        "agent",
        "workspace",
        "plan",
        "task_file",
        "saved_prompt",
        "role_model",
        "role_instructions",
        "out",
    ),
    "research": ("format", "out", "overwrite"),
    "explore": ("window",),
}
_MODEL_FLAGS = ("provider", "model", "base_url")
_KINDS = {"question": "ask", "report": "research", "exploration": "explore"}
_TEXTS = ("prompt", "question", "topic", "text")
_SINGULARS = {
    "file": "files",
    "url": "urls",
    "schema": "json_schema",
    "image": "images",
    "mix": "models",
    "query": "queries",
    "figure": "figures",
    "follow": "follows",
}
_LISTS = ("files", "images", "urls", "queries", "trust", "distrust", "allow", "models", "try_on")
_PROSE = ("system", "rubric")
# A spreadsheet may write these with a decimal comma.
_FRACTIONAL = ("temperature", "max_cost", "minutes")
# What would wait for a person, or never end.
_UNFIT = ("tools", "until_stopped", "follows")


class Job(BaseModel):
    """`id` is the user's own name for it, and `extra` the columns that are only copied to its result."""

    number: int
    kind: Kind
    text: str
    options: dict[str, Any] = {}
    id: str | None = None
    extra: dict[str, Any] = {}

    @property
    def identity(self) -> "Job":
        return self.model_copy(update={"options": _without(LIMITS, self.options)})

    @property
    def asking(self) -> ReasoningOptions:
        return ReasoningOptions.checked(**_without(Given.model_fields, self.options))

    @property
    def given(self) -> Given:
        return Given.checked(
            **{name: self.options[name] for name in Given.model_fields if name in self.options}
        )

    @property
    def researching(self) -> ResearchOptions:
        return ResearchOptions.checked(**self.options, question=self.text)

    @property
    def exploring(self) -> ExploreOptions:
        return ExploreOptions.checked(**self.options, topic=self.text)

    def messages(self) -> list[Message]:
        """A question's. It reads the pictures."""
        return as_messages(self.text, self.given.system, self.given.images)

    def limited(self, limits: Mapping[str, Any]) -> "Job":
        """With those of the `limits` that its kind has. Origins to allow are added to its own."""
        options = self.options | {name: limits[name] for name in limits.keys() & _fields_of(self.kind)}
        if self.kind != "ask" and "allow" in limits:
            options["allow"] = list(dict.fromkeys([*self.options.get("allow", ()), *limits["allow"]]))
        (job := self.model_copy(update={"options": options})).check()
        return job

    def check(self) -> RunOptions:
        if not self.text and (self.kind != "explore" or "start" not in self.options):
            raise InputError(f"There is nothing to do; give a column named {', '.join(_TEXTS[:3])} or text.")
        if unfit := [name for name in _UNFIT if name in self.options]:
            raise InputError(f"“{unfit[0]}” cannot be used in a batch; leave it out.")
        if self.kind == "ask":
            _ = self.given
            return self.asking
        return self.researching if self.kind == "research" else self.exploring


def jobs_in(path: Path, usual: Mapping[str, Any]) -> list[Job]:
    """`usual` holds the `kind` and the options of a job that names none of its own."""
    jobs = []
    for number, (place, record) in enumerate(records_in(path), 1):
        try:
            jobs.append(job := _job(number, record, usual, path.absolute().parent))
            job.check()
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
    if not jobs:
        raise InputError(f"{path} lists no jobs; give a header and then one job a line.")
    return jobs


def _job(number: int, record: Mapping[str, Any], usual: Mapping[str, Any], folder: Path) -> Job:
    cells = {name: value.strip() if isinstance(value, str) else value for name, value in record.items()}
    cells = {name: value for name, value in cells.items() if value not in (None, "")}
    kind = _kind(cells.pop("kind", usual["kind"]))
    text = next((cells.pop(name) for name in _TEXTS if name in cells), "")
    id = cells.pop("id", None)
    fields = _fields_of(kind)
    options, extra = {name: value for name, value in usual.items() if name in fields}, {}
    for column, value in cells.items():
        name = column.replace("-", "_").replace(" ", "_")
        if (name := _SINGULARS.get(name, name)) in fields:
            options[name] = _value(name, value, folder)
        elif name in (*_ONLY_FLAGS[kind], *_MODEL_FLAGS):
            raise InputError(f"“{column}” cannot be used in a batch; leave it out, or rename the column.")
        elif (opposite := name.removeprefix("no_")) in fields:
            raise InputError(f"“{column}” cannot be used in a batch; give “{opposite}” as false.")
        else:
            extra[column] = value
    return Job(
        number=number,
        kind=kind,
        text=shown(text),
        options=options,
        id=None if id is None else shown(id),
        extra=extra,
    )


def _fields_of(kind: Kind) -> set[str]:
    return {name for options in _OPTIONS[kind] for name in options.model_fields}.difference(_TEXTS)


def _without(names: Container[str], options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name not in names}


def _kind(said: object) -> Kind:
    name = str(said).lower()
    if (name := _KINDS.get(name, name)) not in _OPTIONS:
        raise InputError(f"There is no kind “{said}”; use ask, research or explore.")
    return name


def _value(name: str, value: Any, folder: Path) -> Any:
    """A cell holds only text, so a list in one has a line, or a part between bars, for each item."""
    if name in _LISTS and isinstance(value, str):
        value = [part.strip() for part in value.replace("|", "\n").splitlines() if part.strip()]
    elif name in _FRACTIONAL and isinstance(value, str):
        value = re.sub(r"^(\d+),(\d\d?)$", r"\1.\2", value)
    elif name not in _PROSE and isinstance(value, str) and value.startswith("{"):
        value = storable_json(value, f"“{name}”")
    if name in ("files", "images") and isinstance(value, list):
        return [_path(str(each), folder) for each in value]
    if name == "tests" and isinstance(value, str) and re.fullmatch(r".*\.py", value):
        raise InputError("“tests” takes the code itself, and not a file's name; put that in the cell.")
    if name == "benchmark" and isinstance(value, str):
        return _path(value, folder)
    if name == "start" and isinstance(value, str) and "://" not in value:
        return str(folder / value) if os.path.exists(folder / value) else value  # noqa: PTH110 - Path's raises
    return value


def _path(said: str, folder: Path) -> str:
    return str(folder / os.path.expanduser(said))  # noqa: PTH111 - Path's raises
