"""A run's candidates, comparisons, scores and usage, as files."""

import asyncio
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from deepthink.engine.errors import InputError
from deepthink.engine.files import expanded, is_device_name, write_atomically, writing_to
from deepthink.engine.reasoning.deep.record import SearchRecord
from deepthink.engine.reasoning.record import GenerateResult, ReasoningRecord
from deepthink.engine.runs.budget import Usage
from deepthink.engine.runs.events import Event, ModelCalled

if TYPE_CHECKING:
    from deepthink.engine.core import Deepthink

FORMAT = 1


async def write_out(engine: "Deepthink", run: str, folder: Path) -> Path:
    """Gives where the files are: in `folder`, or, if that would replace any, in a new folder inside it."""
    listing = await engine.runs.find(run)
    events = await engine.runs.events(listing.run)
    return await asyncio.to_thread(_write, listing.run, events, listing.usage, folder)


def _write(run: str, events: Sequence[Event], usage: Usage, folder: Path) -> Path:
    record = ReasoningRecord.of(run, events)
    if record.began is None:
        raise InputError(f"Run {run} answered no question; leave out --out to get its events.")
    files = files_of(record, events, usage)
    taken, folder = {name.partition("/")[0] for name in files}, expanded(folder).absolute()
    places = chain([folder, folder / run], (folder / f"{run}-{number}" for number in count(2)))
    with writing_to(folder):
        place = next(each for each in places if not any((each / name).exists() for name in taken))
    for name, text in files.items():
        write_atomically(place / name, text)
    return place


def files_of(record: ReasoningRecord, events: Sequence[Event], usage: Usage) -> dict[str, str]:
    search, result = record.search, GenerateResult.of(record, usage)
    names = _file_names(search)
    began = record.began.model_dump(mode="json", include={"question", "options"}) if record.began else {}
    told = result.model_dump(mode="json", exclude={"approval", "out"})
    candidates = (
        entrant.model_dump(mode="json")
        | {"file": names[id], "fate": (fate := search.fate_of(id)) and fate.fate}
        for id, entrant in search.entrants.items()
    )
    return {
        "run.json": _json(
            {**began, "model": record.model and str(record.model), "chosen": search.chosen, **told}
        ),
        **({"answer.md": f"{result.text}\n"} if result.text else {}),
        **{names[id]: f"{entrant.text.rstrip()}\n" for id, entrant in search.entrants.items()},
        "candidates.jsonl": _lines(candidates),
        "comparisons.jsonl": _lines(search.comparisons.values()),
        "critiques.jsonl": _lines(search.critiques.values()),
        "scores.json": _json(
            {"generations": [each.model_dump() for _, each in sorted(search.scores.items())]}
        ),
        "usage.json": _json({**usage.model_dump(), "models": _by_model(events)}),
        "events.jsonl": _lines(events),
    }


def _file_names(search: SearchRecord) -> dict[str, str]:
    names: dict[str, str] = {}
    for number, id in enumerate(search.entrants, 1):
        stem = re.sub(r"[^a-z\d-]+", "-", id.lower())[:80]
        is_free = stem and not is_device_name(stem) and f"candidates/{stem}.md" not in names.values()
        names[id] = f"candidates/{stem if is_free else f'{stem}_{number}'}.md"
    return names


def _by_model(events: Sequence[Event]) -> dict[str, dict[str, Any]]:
    used = defaultdict[str, Usage](Usage)
    for event in events:
        if isinstance(call := event.payload(ModelCalled), ModelCalled):
            used[call.model] += call.usage
    return {model: usage.model_dump() for model, usage in used.items()}


def _json(fields: dict[str, Any]) -> str:
    return json.dumps({"format": FORMAT, **fields}, indent=2) + "\n"


def _lines(rows: Iterable[BaseModel | dict[str, Any]]) -> str:
    plain = (row.model_dump(mode="json") if isinstance(row, BaseModel) else row for row in rows)
    return "".join(f"{json.dumps(row)}\n" for row in plain)
