"""Putting an exploration's entry, log and pictures into the journal folder."""

import asyncio
import hashlib
import itertools
import re
import secrets
from pathlib import Path

from deepthink.agent.browsing.explore.events import EntryWritten
from deepthink.agent.browsing.explore.record import Record
from deepthink.agent.journal.composing import entry_text, log_text, picture_path, title_of
from deepthink.engine.core import Deepthink
from deepthink.engine.files import write_atomically, writing_to
from deepthink.engine.runs.run import Run

_LONGEST_NAME_BYTES = 80


async def write_entry(engine: Deepthink, run: Run, record: Record) -> None:
    """Write the entry as the record now stands, over this run's earlier draft if no one has touched that."""
    folder = engine.journal_folder
    path = await asyncio.to_thread(_place, folder, record)
    for discovery in record.discoveries:
        target = folder / picture_path(record, discovery)
        if not discovery.picture or await asyncio.to_thread(target.exists):
            continue
        if jpeg := await engine.archive.picture(discovery.picture):
            await asyncio.to_thread(write_atomically, target, jpeg)
    record.entry = await asyncio.to_thread(_write, path, record)
    await run.emit(record.entry)


def _write(path: Path, record: Record) -> EntryWritten:
    log = path.with_suffix(".log")
    id = record.run
    if earlier := record.entry:
        # Where the user has made the draft their own, the run goes on in another entry.
        id = earlier.id if earlier.path == str(path) else secrets.token_hex(6)
    content = entry_text(record, id, log.name).encode()
    write_atomically(log, _log_heading(record) + log_text(record))
    write_atomically(path, content)
    return EntryWritten(id=id, path=str(path), hash=hashlib.sha256(content).hexdigest())


def _place(folder: Path, record: Record) -> Path:
    """A free name, claimed by creating its log, so that two processes never take the same one."""
    with writing_to(folder):
        if record.entry and _is_untouched(record.entry):
            return Path(record.entry.path)
        folder.mkdir(parents=True, exist_ok=True)
        slug = "-".join(re.findall(r"[^\W_]+", title_of(record).lower())) or record.run
        slug = slug.encode()[:_LONGEST_NAME_BYTES].decode(errors="ignore").rstrip("-")
        for number in itertools.count(1):
            path = folder / f"{record.created.astimezone():%Y-%m-%d}-{slug}{f'-{number}' * (number > 1)}.md"
            if _claim(path, record):
                break
        return path


def _claim(path: Path, record: Record) -> bool:
    log, heading = path.with_suffix(".log"), _log_heading(record)
    if log.exists():
        # An earlier try that a full disk or a crash cut short has already claimed it.
        return record.entry is None and log.read_bytes().startswith(heading.encode())
    if path.exists():
        return False
    try:
        with log.open("x", encoding="utf-8", newline="") as file:
            file.write(heading)
    except FileExistsError:
        return False
    except OSError:
        log.unlink(missing_ok=True)
        raise
    return True


def _is_untouched(entry: EntryWritten) -> bool:
    path = Path(entry.path)
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == entry.hash


def _log_heading(record: Record) -> str:
    return f"Action log of run {record.run}\n\n"
