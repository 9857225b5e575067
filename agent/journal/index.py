"""Keeping the index true to the files, whoever changed them. What has not changed keeps its vectors."""

import asyncio
import json
import re
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from deepthink.agent.journal.citations import CITED, cited_by, cited_in
from deepthink.agent.journal.draft import Cited
from deepthink.agent.journal.entry import Listing, id_from, read_entry
from deepthink.agent.journal.filters import IN_LIST
from deepthink.agent.journal.folder import stamp_of, stamps
from deepthink.agent.journal.sections import TITLE, prose_of, questions_in, without_notes
from deepthink.engine.evidence.words import tokens
from deepthink.engine.language import code_of, plain_language, word_set
from deepthink.engine.store.database import Database
from deepthink.engine.store.journal_tables import PASSAGE_KINDS
from deepthink.engine.web.routes import route_of

# Few enough that a search never waits long for its turn at the database.
_FILES_AT_ONCE = 20
_KEYWORDS = 24
_TITLE_WEIGHT = 3
_SAMPLE = 20_000
# Kinds of entry that only cite again what others have found.
_RETELLING = ("digest",)


@dataclass(frozen=True)
class _File:
    name: str
    stamp: str
    listing: Listing
    text: str
    notes: str


async def refresh(database: Database, folder: Path) -> bool:
    """Whether anything had changed."""
    indexed = await database.use(
        lambda connection: dict(connection.execute("SELECT path, stamp FROM entries"))
    )
    changed, gone = await asyncio.to_thread(_differences, indexed, folder)
    has_changed = False
    for start in range(0, len(changed), _FILES_AT_ONCE):
        has_changed |= await update(database, folder, changed[start : start + _FILES_AT_ONCE], gone)
    return has_changed


async def update(database: Database, folder: Path, names: Sequence[str], gone: Collection[str] = ()) -> bool:
    """Index these files, or forget those that cannot be read. One of the `gone` may have been renamed."""
    files = await asyncio.to_thread(lambda: {name: _read(folder, name) for name in names})
    return await database.transaction(partial(_apply, files, gone))


def clear(connection: sqlite3.Connection) -> None:
    """The full-text indexes are emptied whole, so that this also mends one that has gone wrong."""
    query = "SELECT name, sql FROM sqlite_master WHERE type = 'trigger' AND name LIKE 'unindex%'"
    triggers = connection.execute(query).fetchall()
    for trigger in triggers:
        connection.execute(f"DROP TRIGGER {trigger['name']}")
    for table in ("vectors", "passages", "entries"):
        connection.execute(f"DELETE FROM {table}")
    for kind in PASSAGE_KINDS:
        connection.execute(f"INSERT INTO {kind}_words ({kind}_words) VALUES ('delete-all')")
    for trigger in triggers:
        connection.execute(trigger["sql"])


def address_of(url: str) -> str:
    """The same for the spellings of one page's address."""
    route = route_of(url).strip("!/")
    return re.sub(r"^\w+://(www\.)?|/*(#.*)?$", "", url) + f"#{route}" * bool(route)


def _differences(indexed: dict[str, str], folder: Path) -> tuple[list[str], set[str]]:
    """The files to index, and which of them are gone. Those come last, since they may have been renamed."""
    present = stamps(folder)
    gone = indexed.keys() - present.keys()
    changed = sorted((name for name in present if indexed.get(name) != present[name]), key=_original_first)
    return [*changed, *gone], gone


def _original_first(name: str) -> tuple[str, int, str]:
    """Names begin with their dates, and a copy's name is longer than its original's."""
    return Path(name).name[:10] if Path(name).name[:4].isdigit() else "~", len(name), name


def _read(folder: Path, name: str) -> _File | None:
    try:
        stamp = stamp_of((folder / name).stat())
        listing, body = read_entry(folder / name)
    except OSError:
        return None
    return _File(name, stamp, listing, *without_notes(body, listing.kind))


def _apply(files: dict[str, _File | None], gone: Collection[str], connection: sqlite3.Connection) -> bool:
    changes = connection.total_changes
    for name, file in files.items():
        if file:
            _index(connection, file, gone)
        else:
            _forget(connection, name)
    return connection.total_changes > changes


def _forget(connection: sqlite3.Connection, name: str) -> None:
    for row in connection.execute("DELETE FROM entries WHERE path = ? RETURNING id", [name]).fetchall():
        _pass_on(connection, row["id"])


def _pass_on(connection: sqlite3.Connection, id: str) -> None:
    """An id that has become free goes to a file that states it, such as a copy."""
    heir = "SELECT min(number) FROM entries WHERE stated = ?1"
    connection.execute(f"UPDATE entries SET id = ?1 WHERE number = ({heir})", [id])


def _index(connection: sqlite3.Connection, file: _File, gone: Collection[str]) -> None:
    listing = file.listing
    cited = cited_in(file.text, cited_by(connection, listing.run)) if listing.run else {}
    notes = prose_of(file.notes)
    prose = "\n".join(filter(None, [prose_of(TITLE.sub("", file.text)), notes]))
    number = _keep_row(connection, file, gone, " ".join(each.note for each in cited.values()) or prose)
    connection.execute("DELETE FROM entry_tags WHERE entry = ?", [number])
    tags = [(number, tag.casefold(), tag) for tag in listing.tags]
    connection.executemany("INSERT OR IGNORE INTO entry_tags VALUES (?, ?, ?)", tags)
    unsaid = " ".join(f"#{tag}" for tag in listing.tags if f"#{tag}" not in prose)
    heading = prose_of(top[1]) if (top := TITLE.match(file.text)) else ""
    if heading.casefold() not in listing.title.casefold():
        prose = f"{prose}\n{heading}"
    # In Obsidian, a note is known by its file's name. That of an entry of ours is made of its title.
    if (
        listing.id == id_from(listing.path.name)
        and listing.path.stem.casefold() not in listing.title.casefold()
    ):
        prose = f"{prose}\n{listing.path.stem}"
    passages: list[tuple[str | None, ...]] = [
        ("entry", listing.title, f"{prose}\n{unsaid}".strip(), None, None)
    ]
    passages += [("note", listing.title, notes, None, None)] * bool(notes)
    passages += map(_discovery, () if listing.kind in _RETELLING else cited.values())
    _keep_passages(connection, number, passages)
    connection.execute(
        """INSERT INTO passages (kind, hash, title)
           SELECT 'page', hash, title FROM held_texts CROSS JOIN sizes USING (hash)
           WHERE run = ? AND url != '' AND kind = 'texts' AND NOT shrunk
               AND NOT EXISTS (SELECT 1 FROM passages WHERE hash = held_texts.hash)
           GROUP BY hash""",
        [listing.run],
    )


def _keep_row(connection: sqlite3.Connection, file: _File, gone: Collection[str], gist: str) -> int:
    listing = file.listing
    query = "SELECT number, id, path FROM entries WHERE path = ?1 OR stated = ?2 ORDER BY path != ?1"
    rows = connection.execute(query, [file.name, listing.id]).fetchall()
    old = next((row for row in rows if row["path"] == file.name or row["path"] in gone), None)
    taken = "SELECT 1 FROM entries WHERE id = ? AND number IS NOT ?"
    is_taken = connection.execute(taken, [listing.id, old and old["number"]]).fetchone()
    language = code_of(listing.language) or plain_language(gist) or ("en" if is_latin(gist) else "other")
    values = {
        "number": old and old["number"],
        "path": file.name,
        "stamp": file.stamp,
        "id": id_from(f"/{file.name}") if is_taken else listing.id,
        "stated": listing.id,
        "language": language,
        "created": listing.created.timestamp(),
        **listing.model_dump(include={"run", "kind", "status", "starred", "less"}),
        "listing": listing.model_dump_json(exclude={"id", "path"}),
        "questions": json.dumps(questions_in(file.text, file.notes)),
        "keywords": json.dumps(keywords_of(listing.title, gist, language), ensure_ascii=False),
    }
    number: int = connection.execute(
        f"""INSERT INTO entries ({", ".join(values)}) VALUES ({", ".join(f":{name}" for name in values)})
            ON CONFLICT (number) DO UPDATE SET {", ".join(f"{name} = :{name}" for name in list(values)[1:])}
            RETURNING number""",
        values,
    ).fetchall()[0][0]
    if old and old["id"] != values["id"]:
        _pass_on(connection, old["id"])
    return number


def _discovery(cited: Cited) -> tuple[str, ...]:
    text = cited.quote if cited.note in cited.quote else f"{cited.note}\n{cited.quote}"
    return "discovery", "", text, CITED.dump_json(cited).decode(), address_of(cited.url)


def _keep_passages(
    connection: sqlite3.Connection, entry: int, wanted: Iterable[tuple[str | None, ...]]
) -> None:
    query = "SELECT number, kind, title, text, cited, address FROM passages WHERE entry = ?"
    old = {tuple(row)[1:]: row["number"] for row in connection.execute(query, [entry])}
    new = [passage for passage in wanted if old.pop(passage, None) is None]
    # One statement for all, since the full-text index writes a new part at the end of each.
    connection.execute(f"DELETE FROM passages WHERE number {IN_LIST}", [json.dumps([*old.values()])])
    columns = ", ".join(f"json_extract(value, '$[{index}]')" for index in range(5))
    connection.execute(
        f"""INSERT INTO passages (entry, kind, title, text, cited, address)
            SELECT ?, {columns} FROM json_each(?)""",
        [entry, json.dumps(new, ensure_ascii=False)],
    )


def keywords_of(title: str, gist: str, language: str) -> dict[str, int]:
    """The words that it uses most, by which entries are compared when they have no vectors."""
    stop = word_set(language, "stop") | word_set("en", "stop")
    words = (word.casefold() for word in tokens(title) * _TITLE_WEIGHT + tokens(gist[:_SAMPLE]))
    telling = (word for word in words if word not in stop and word.isalpha() and len(word.encode()) > 2)
    return dict(Counter(telling).most_common(_KEYWORDS))


def is_latin(text: str) -> bool:
    letters = re.findall(r"[^\W\d_]", text[:2000])
    return sum(letter > "\u024f" for letter in letters) <= len(letters) / 4
