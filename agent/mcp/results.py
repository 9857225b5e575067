"""What a stored run gives a caller: its result, its parts and its files."""

import asyncio
import json
from typing import Any

from pydantic import BaseModel

from deepthink.agent import kinds
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import InputError
from deepthink.engine.reasoning.deep.export import FORMAT, files_of
from deepthink.engine.reasoning.record import GenerateResult, ReasoningRecord
from deepthink.engine.runs.runs import RunListing


def brief(result: BaseModel) -> dict[str, Any]:
    """Without the trace and the thinking, which are long, and which the files have."""
    told = result.model_dump(mode="json", exclude={"trace", "thinking", "out", "file"})
    return {name: value for name, value in told.items() if value is not None or name == "answer"}


async def result_of(engine: Deepthink, listing: RunListing) -> dict[str, Any]:
    """As its command's JSON. A kind of run that has no result gives its line in the list of runs."""
    listed = listing.model_dump(mode="json")
    if listing.kind in kinds.QUESTIONS:
        return listed | brief(GenerateResult.of(await _record(engine, listing), listing.usage))
    try:
        return listed | brief(await kinds.replay(engine, listing, lambda _line: None))
    except InputError:
        return listed


async def part_of(engine: Deepthink, listing: RunListing, part: str) -> dict[str, Any]:
    """Its usage, events, candidates, comparisons or scores."""
    if part == "usage":
        return {"run": listing.run, **listing.usage.model_dump()}
    if part == "events":
        return {"run": listing.run, part: _dumped(await engine.runs.events(listing.run))}
    search = (await _record(engine, listing)).search
    rows = {
        "candidates": [
            each.model_dump(mode="json") | {"fate": (decided := search.fate_of(id)) and decided.fate}
            for id, each in search.entrants.items()
        ],
        "comparisons": _dumped([*search.comparisons.values()]),
        "scores": _dumped([each for _, each in sorted(search.scores.items())]),
    }
    return {"run": listing.run, part: rows[part]}


async def files(engine: Deepthink, listing: RunListing) -> dict[str, str]:
    """Their texts by name. A question's are those that `--out` writes."""
    events = await engine.runs.events(listing.run)
    if listing.kind in kinds.QUESTIONS:
        record = await asyncio.to_thread(ReasoningRecord.of, listing.run, events)
        return await asyncio.to_thread(files_of, record, events, listing.usage)
    result = await result_of(engine, listing)
    return {
        "run.json": json.dumps({"format": FORMAT, **result}, indent=2) + "\n",
        **({"report.md": result["report"]} if result.get("report") else {}),
        "events.jsonl": "".join(f"{each.model_dump_json()}\n" for each in events),
    }


async def _record(engine: Deepthink, listing: RunListing) -> ReasoningRecord:
    return await asyncio.to_thread(ReasoningRecord.of, listing.run, await engine.runs.events(listing.run))


def _dumped(rows: list[Any]) -> list[dict[str, Any]]:
    return [each.model_dump(mode="json") for each in rows]
