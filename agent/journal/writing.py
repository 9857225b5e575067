"""Putting an entry, its log and its pictures into the journal folder."""

import asyncio
import hashlib
import os
import re
import secrets
import sqlite3
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from deepthink.agent.journal.citations import cited_by
from deepthink.agent.journal.draft import Cited, Draft, picture_path
from deepthink.agent.journal.entry import FORMAT
from deepthink.agent.journal.events import EntryWritten
from deepthink.agent.journal.folder import follow_move, is_log_of, locked, log_heading, names_for
from deepthink.agent.journal.front import dumped
from deepthink.agent.journal.index import keywords_of
from deepthink.agent.journal.journal import Journal
from deepthink.agent.journal.marks import carried_over
from deepthink.agent.journal.markup import escape, link
from deepthink.agent.journal.related import sharing_words
from deepthink.agent.journal.rewriting import swap
from deepthink.agent.journal.sections import heading, without_notes_heading
from deepthink.agent.journal.storage import keep_to_cap
from deepthink.agent.journal.wording import Wording
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import InputError, StorageError
from deepthink.engine.evidence.archive import hold_picture, hold_text
from deepthink.engine.files import write_atomically, writing_to
from deepthink.engine.runs.run import Run
from deepthink.engine.text import one_line, storable

_MOST_RELATED = 3


async def save_entry(
    engine: Deepthink, run: Run, draft: Draft, earlier: EntryWritten | None = None
) -> EntryWritten:
    """Write the entry, over this run's `earlier` one if the user has done no more than mark that."""
    journal = Journal(engine)
    async with locked(engine.home):
        await follow_move(engine)
        related = await _related(journal, run.id, draft)
        await _write_pictures(engine, run.id, draft)
        written = None
        while written is None:
            written = await _write(engine, run.id, draft, earlier, related)
    await run.emit(written)
    # The entry is safe, and the next refresh indexes it.
    with suppress(StorageError, InputError):
        await journal.indexed(Path(written.path))
        await keep_to_cap(engine)
    return written


def front_matter(id: str, run: str | None, kind: str, created: datetime, more: Mapping[str, Any]) -> str:
    values = {
        "format": FORMAT,
        "id": id,
        "run": run,
        "kind": kind,
        "title": None,
        "created": created.astimezone().isoformat(timespec="seconds"),
        "status": None,
        "tags": [],
        **more,
    }
    stated = {key: value for key, value in values.items() if value is not None}
    return f"---\n{dumped(stated, sort_keys=False)}---"


async def _write(
    engine: Deepthink, run: str, draft: Draft, earlier: EntryWritten | None, related: Sequence[str]
) -> EntryWritten | None:
    """None if the file was changed at the last moment."""
    database = engine.database
    versions = await database.read("SELECT hash FROM entry_versions WHERE run = ?", run)
    ours = {row["hash"] for row in versions} | {earlier.hash if earlier else ""}
    path, id, old = await asyncio.to_thread(_place, engine.journal_folder, run, draft, earlier, ours)
    content = await asyncio.to_thread(_content, draft, id, run, path, related, old)
    digest = hashlib.sha256(content).hexdigest()
    new = await database.transaction(lambda connection: _hold(connection, run, draft, digest))

    def write() -> bool:
        if draft.log is not None:
            write_atomically(path.with_suffix(".log"), log_heading(run) + storable(draft.log))
        if old is None:
            write_atomically(path, content)
        with writing_to(path):
            return old is None or swap(path, old, content)

    is_written = await asyncio.to_thread(write)
    return EntryWritten(id=id, path=str(path), hash=digest, cited=tuple(new)) if is_written else None


async def _related(journal: Journal, run: str, draft: Draft) -> list[str]:
    """Links to the entries that use the same words. Obsidian shows them from the other side as well."""
    gist = " ".join(each.note for each in draft.cited) or draft.body

    def find(connection: sqlite3.Connection) -> list[str]:
        keywords = keywords_of(draft.title, gist, draft.front.get("language") or "en")
        found = sharing_words(connection, journal.folder, keywords, {})
        return [journal.link_to(each) for each in found if each.run != run and each.path.exists()]

    return (await journal.engine.database.use(find))[:_MOST_RELATED]


async def _write_pictures(engine: Deepthink, run: str, draft: Draft) -> None:
    for cited in draft.cited:
        target = engine.journal_folder / picture_path(run, cited.number)
        if not cited.picture or await asyncio.to_thread(target.exists):
            continue
        if jpeg := await engine.archive.picture(cited.picture):
            await asyncio.to_thread(write_atomically, target, jpeg)


def _hold(connection: sqlite3.Connection, run: str, draft: Draft, digest: str) -> list[Cited]:
    """Have the run hold all that its entry cites. Gives the citations that its events lack."""
    connection.execute(
        "INSERT OR IGNORE INTO entry_versions SELECT id, ? FROM runs WHERE id = ?", [digest, run]
    )
    for cited in draft.cited:
        hold_text(connection, run, cited.span.hash)
        if cited.picture:
            hold_picture(connection, run, cited.picture)
    known = cited_by(connection, run)
    return [
        cited
        for cited in draft.cited
        if cited.number not in known or replace(known[cited.number], title=cited.title) != cited
    ]


def _place(
    folder: Path, run: str, draft: Draft, earlier: EntryWritten | None, ours: Collection[str]
) -> tuple[Path, str, bytes | None]:
    """The entry's path, its id, and what it replaces. A draft that the user has made their own stays."""
    with writing_to(folder):
        if earlier and (old := _own(path := folder / Path(earlier.path).name, ours)):
            return path, earlier.id, old
        id = secrets.token_hex(6) if earlier else run
        for path in names_for(folder, draft.title, draft.created):
            # A try that a crash or a full disk cut short may have left the entry, or only its log.
            if old := _own(path, ours):
                break
            log = path.with_suffix(".log")
            if os.path.lexists(path):
                id = secrets.token_hex(6) if is_log_of(log, run) else id
            elif not log.exists() or (earlier is None and is_log_of(log, run)):
                break
        return path, id, old


def _own(path: Path, ours: Collection[str]) -> bytes | None:
    content = path.read_bytes() if path.is_file() else b""
    return content if hashlib.sha256(content).hexdigest() in ours else None


def _content(draft: Draft, id: str, run: str, path: Path, related: Sequence[str], old: bytes | None) -> bytes:
    more = {"title": one_line(draft.title), "status": draft.status, **draft.front}
    blocks = [front_matter(id, run, draft.kind, draft.created, more), *_blocks(draft, path, related)]
    text = storable("\n\n".join(filter(None, blocks)) + "\n")
    return (carried_over(old.decode(), text, path) if old else text).encode()


def _blocks(draft: Draft, path: Path, related: Sequence[str]) -> Iterator[str]:
    language, body = draft.front.get("language") or "en", without_notes_heading(draft.body.strip())
    words = Wording(language)
    if not body.startswith("# "):
        yield f"# {escape(draft.title)}"
    yield body
    if draft.log is not None:
        yield words.say("log", path=path.with_suffix(".log").name)
    if related:
        yield heading("related", language)
        yield "\n".join(f"- {each}" for each in related)
    defined = set(re.findall(r"(?m)^\[\^(\d+)\]:", body))
    yield "\n".join(
        f"[^{each.number}]: {words.quoted(escape(each.quote))} {link(each.title, each.link)}"
        for each in draft.cited
        if str(each.number) not in defined
    )
