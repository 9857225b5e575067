"""The jobs of a batch, read from the user's list and checked before any of them runs."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from deepthink.agent.browsing.explore.options import ExploreOptions
from deepthink.agent.researching.options import ResearchOptions
from deepthink.engine.documents.records import records_in
from deepthink.engine.errors import InputError
from deepthink.engine.options import RunOptions
from deepthink.engine.reasoning.answers import shown
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.text import storable

Kind = Literal["ask", "research", "explore"]

_OPTIONS: dict[Kind, type[RunOptions]] = {
    "ask": ReasoningOptions,
    "research": ResearchOptions,
    "explore": ExploreOptions,
}
_KINDS = {"question": "ask", "report": "research", "exploration": "explore"}
_TEXTS = ("prompt", "question", "topic", "text")
_SINGULARS = {"file": "files", "url": "urls", "schema": "json_schema"}
_LISTS = ("files", "urls", "queries", "trust", "distrust", "allow", "models")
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
    def asking(self) -> ReasoningOptions:
        return ReasoningOptions.checked(**self.options)

    @property
    def researching(self) -> ResearchOptions:
        return ResearchOptions.checked(**self.options, question=self.text)

    @property
    def exploring(self) -> ExploreOptions:
        return ExploreOptions.checked(**self.options, topic=self.text)

    def check(self) -> RunOptions:
        if not self.text and (self.kind != "explore" or "start" not in self.options):
            raise InputError(f"There is nothing to do; give a column named {', '.join(_TEXTS[:3])} or text.")
        if unfit := [name for name in _UNFIT if name in self.options]:
            raise InputError(f"“{unfit[0]}” cannot be used in a batch; leave it out.")
        if self.kind == "ask":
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
    fields = _OPTIONS[kind].model_fields.keys() - _TEXTS
    options, extra = {name: value for name, value in usual.items() if name in fields}, {}
    for column, value in cells.items():
        name = column.replace("-", "_").replace(" ", "_")
        if (name := _SINGULARS.get(name, name)) in fields:
            options[name] = _value(name, value, folder)
        else:
            extra[column] = value
    return Job(
        number=number,
        kind=kind,
        text=storable(shown(text)),
        options=options,
        id=None if id is None else storable(shown(id)),
        extra=extra,
    )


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
    elif isinstance(value, str) and value.startswith("{"):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            raise InputError(f"“{name}” is not valid JSON; correct it.") from None
    if name == "files" and isinstance(value, list):
        return [str(folder / os.path.expanduser(str(each))) for each in value]  # noqa: PTH111 - Path's raises
    if name == "start" and isinstance(value, str) and "://" not in value:
        return str(folder / value) if os.path.exists(folder / value) else value  # noqa: PTH110 - likewise
    return value
