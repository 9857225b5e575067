"""Keeping, finding and changing conversations. Each is a tree of messages, of which one path is shown."""

import asyncio
import json
import secrets
import sqlite3
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Literal

from pydantic import TypeAdapter

from deepthink.agent.chat.messages import ChatMessage, Conversation, Outcome, Setup, with_defaults
from deepthink.agent.chat.work import Work
from deepthink.agent.journal.purging import scrub
from deepthink.engine.core import Deepthink
from deepthink.engine.documents.attachments import Attachment
from deepthink.engine.documents.document import Document
from deepthink.engine.errors import InputError
from deepthink.engine.reasoning.events import Stage
from deepthink.engine.store.words import all_words, spaced
from deepthink.engine.text import one_line, shorten, storable

_TITLE = 60
_MOST_FOUND = 100
_MOST_ATTACHMENTS = 12
_DOCUMENT = TypeAdapter(Document)
_SHOWN = """
WITH RECURSIVE shown(id) AS (
    SELECT iif(?2 IS NULL, leaf, (SELECT parent FROM messages WHERE id = ?2)) FROM conversations WHERE id = ?1
    UNION SELECT parent FROM messages JOIN shown USING (id)
), siblings AS (
    SELECT id, row_number() OVER (PARTITION BY parent ORDER BY id) AS version,
        count(*) OVER (PARTITION BY parent) AS versions
    FROM messages WHERE conversation = ?1
)
SELECT m.id, m.parent, role, text, m.created, m.run, outcome, runs.status,
    (SELECT count(*) FROM message_images WHERE message = m.id), version, versions, won,
    (SELECT group_concat(name, char(10)) FROM message_documents WHERE message = m.id)
FROM messages AS m JOIN siblings USING (id)
    LEFT JOIN runs ON runs.id = m.run LEFT JOIN ratings ON ratings.run = m.run
WHERE m.id IN shown ORDER BY m.id
"""
_RUNS_ABOVE = """
WITH RECURSIVE above(id) AS (
    SELECT parent FROM messages WHERE run = ? UNION SELECT parent FROM messages JOIN above USING (id)
) SELECT run FROM messages WHERE id IN above AND run IS NOT NULL ORDER BY id
"""
_NEWEST_BELOW = """
WITH RECURSIVE below(id) AS (
    SELECT ?2 UNION
    SELECT m.id FROM below CROSS JOIN messages AS m ON m.conversation = ?1 AND m.parent = below.id
) UPDATE conversations SET leaf = (SELECT max(id) FROM below) WHERE id = ?1
"""


class Conversations:
    def __init__(self, engine: Deepthink) -> None:
        self._engine = engine
        self._database = engine.database

    async def create(self, setup: Setup | None = None) -> Conversation:
        """It takes its title from its first message."""
        id, setup = secrets.token_hex(6), setup or Setup(preset=self._engine.settings.chat.preset)
        await self._database.write(
            "INSERT INTO conversations VALUES (?, '', ?, ?, NULL)", id, _now(), _stored(setup)
        )
        return await self.get(id)

    async def get(self, id: str) -> Conversation:
        for row in await self._database.read("SELECT * FROM conversations WHERE id = ?", id):
            return _conversation(row)
        raise _gone()

    async def all(self) -> list[Conversation]:
        """Those that have a message, newest first."""
        rows = await self._database.read("SELECT * FROM conversations WHERE leaf ORDER BY updated DESC")
        return await asyncio.to_thread(lambda: list(map(_conversation, rows)))

    async def search(self, text: str) -> list[Conversation]:
        """Those whose title holds the text, and then those with all its words in one message, best first."""
        wanted = one_line(text).casefold()
        everything = {each.id: each for each in await self.all()}
        found = {id: each for id, each in everything.items() if wanted and wanted in each.title.casefold()}
        query = """SELECT conversation, id, snippet(message_words, 0, '', '', '…', 12) AS snippet
            FROM message_words JOIN messages ON id = message_words.rowid
            WHERE message_words MATCH ? ORDER BY rank LIMIT 2000"""
        for row in await self._database.read(query, words) if (words := all_words(text)) else ():
            if (each := everything.get(row["conversation"])) and each.match is None:
                each.match, each.snippet = row["id"], one_line(row["snippet"])
                found[each.id] = each
        return list(found.values())[:_MOST_FOUND]

    async def rename(self, id: str, title: str) -> None:
        if not (title := shorten(one_line(title), 200)):
            raise InputError("A conversation needs a title; type one.")
        await self._database.write("UPDATE conversations SET title = ? WHERE id = ?", title, id)

    async def set_up(self, id: str, setup: Setup) -> None:
        await self._database.write("UPDATE conversations SET setup = ? WHERE id = ?", _stored(setup), id)

    async def delete(self, id: str) -> None:
        """With every version of its messages, and their runs. What those saved in the journal stays."""
        query = "SELECT run FROM messages JOIN runs ON runs.id = run WHERE conversation = ?"
        await self._engine.runs.delete(*(row["run"] for row in await self._database.read(query, id)))

        def delete(connection: sqlite3.Connection) -> None:
            words = (
                "DELETE FROM message_words WHERE rowid IN (SELECT id FROM messages WHERE conversation = ?)"
            )
            connection.execute(words, [id])
            # The index would otherwise keep the words until it next merges its parts.
            connection.execute("INSERT INTO message_words (message_words) VALUES ('optimize')")
            connection.execute("DELETE FROM conversations WHERE id = ?", [id])

        await self._database.transaction(delete)
        await scrub(self._engine)

    async def messages(self, id: str) -> list[ChatMessage]:
        """The version that is shown, oldest first."""
        return await self.before(id, None)

    async def before(self, id: str, message: int | None) -> list[ChatMessage]:
        """Those that led to a message, whichever version is shown by now; or else all that are shown."""
        messages = [ChatMessage(*row) for row in await self._database.read(_SHOWN, id, message)]
        for each in messages:
            each.rating = None if each.rating is None else bool(each.rating)
        return messages

    async def of_run(self, run: str) -> Conversation:
        for row in await self._database.read("SELECT conversation FROM messages WHERE run = ?", run):
            return await self.get(row["conversation"])
        raise _gone()

    async def runs_before(self, run: str) -> list[str]:
        """Those of the replies that led to this run's, oldest first."""
        return [row["run"] for row in await self._database.read(_RUNS_ABOVE, run)]

    async def images(self, message: int) -> list[str]:
        """As `data:` URLs."""
        query = "SELECT url FROM message_images WHERE message = ? ORDER BY rowid"
        return [row["url"] for row in await self._database.read(query, message)]

    async def attachments(self, message: int) -> list[Attachment]:
        """As they were read when the message was sent, whatever has become of the files."""
        query = "SELECT name, document FROM message_documents WHERE message = ? ORDER BY rowid"
        rows = await self._database.read(query, message)
        return await asyncio.to_thread(
            lambda: [Attachment(name, _DOCUMENT.validate_json(document)) for name, document in rows]
        )

    async def documents_of(
        self, messages: Sequence[ChatMessage], new: Sequence[Attachment] = ()
    ) -> list[Attachment]:
        """Those that go with the next question."""
        with_files = [each.id for each in messages if each.documents][-_MOST_ATTACHMENTS:]
        earlier = [each for number in with_files for each in await self.attachments(number)]
        return [*earlier, *new][-_MOST_ATTACHMENTS:]

    async def show(self, id: str, message: int) -> None:
        """Show the newest version of the conversation that holds this message."""
        await self._database.write(_NEWEST_BELOW, id, message)

    async def show_version(self, id: str, message: ChatMessage, version: int) -> None:
        query = "SELECT id FROM messages WHERE conversation = ? AND parent IS ? ORDER BY id LIMIT 1 OFFSET ?"
        for row in await self._database.read(query, id, message.parent, version - 1):
            await self.show(id, row["id"])

    async def trace(self, message: ChatMessage) -> list[Stage]:
        return list((await self.work(message.run)).stages.values())

    async def rate(self, message: ChatMessage, won: bool | None) -> None:
        """A thumb, which the confidence in later answers of its kind follows. None takes it back."""
        if message.run and (began := (await self.work(message.run)).began):
            await self._engine.calibration.rate(message.run, began.topic, won)
            message.rating = won

    async def add(
        self,
        id: str,
        parent: int | None,
        role: Literal["user", "assistant"],
        text: str = "",
        *,
        images: Sequence[str] = (),
        attachments: Sequence[Attachment] = (),
        run: str | None = None,
    ) -> int:
        """The new message ends the version that is shown."""
        text, now = storable(text), _now()

        def add(connection: sqlite3.Connection) -> int:
            if not connection.execute("SELECT 1 FROM conversations WHERE id = ?", [id]).fetchone():
                raise _gone()
            number = connection.execute(
                "INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL)",
                (id, parent, role, text, now, run),
            ).lastrowid
            assert number is not None
            connection.executemany(
                "INSERT INTO message_images VALUES (?, ?)", [(number, url) for url in images]
            )
            connection.executemany(
                "INSERT INTO message_documents VALUES (?, ?, ?)",
                [(number, each.name, _DOCUMENT.dump_json(each.document).decode()) for each in attachments],
            )
            connection.execute(
                "INSERT INTO message_words (rowid, text) VALUES (?, ?)", (number, spaced(text))
            )
            connection.execute(
                "UPDATE conversations SET leaf = ?, updated = ?,"
                " title = iif(title = '', ?, title) WHERE id = ?",
                (number, now, shorten(one_line(text), _TITLE) or "A picture", id),
            )
            return number

        return await self._database.transaction(add)

    async def finish(self, run: str, text: str, outcome: Outcome) -> None:
        """Fill in the reply that this run was making. With no `text`, what it had before a resume stays."""

        def finish(connection: sqlite3.Connection) -> None:
            connection.execute(
                "UPDATE messages SET outcome = ? WHERE run = ?", (outcome.model_dump_json(), run)
            )
            if not text:
                return
            connection.execute("UPDATE messages SET text = ? WHERE run = ?", (text, run))
            words = "UPDATE message_words SET text = ? WHERE rowid = (SELECT id FROM messages WHERE run = ?)"
            connection.execute(words, (spaced(text), run))

        await self._database.transaction(finish)

    async def work(self, run: str | None) -> Work:
        return await asyncio.to_thread(Work.of, run or "", await self._engine.runs.events(run or ""))


def _conversation(row: sqlite3.Row) -> Conversation:
    setup = with_defaults(Setup, json.loads(row["setup"]))
    return Conversation(id=row["id"], title=row["title"], updated=row["updated"], setup=setup)


def _stored(setup: Setup) -> str:
    return storable(json.dumps(setup.model_dump(), ensure_ascii=False))


def _now() -> str:
    return datetime.now(UTC).isoformat()


def _gone() -> InputError:
    return InputError("That conversation has been deleted; start a new one.")
