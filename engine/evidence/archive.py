"""Every text that was read and every picture of it, kept under its hash."""

import hashlib

from pydantic import BaseModel, ConfigDict

from deepthink.engine.store.database import Database


class Span(BaseModel):
    """A quote: characters `start` to `end` of the stored text with this hash."""

    model_config = ConfigDict(frozen=True)

    hash: str
    start: int
    end: int


class Archive:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def keep_text(self, text: str) -> str:
        digest = hashlib.sha256(text.encode()).hexdigest()
        await self._database.write("INSERT OR IGNORE INTO texts VALUES (?, ?)", digest, text)
        return digest

    async def quote(self, span: Span) -> str:
        (row,) = await self._database.read("SELECT text FROM texts WHERE hash = ?", span.hash)
        return str(row["text"][span.start : span.end])

    async def keep_picture(self, jpeg: bytes) -> str:
        digest = hashlib.sha256(jpeg).hexdigest()
        await self._database.write("INSERT OR IGNORE INTO pictures VALUES (?, ?)", digest, jpeg)
        return digest

    async def picture(self, digest: str) -> bytes | None:
        rows = await self._database.read("SELECT jpeg FROM pictures WHERE hash = ?", digest)
        return bytes(rows[0]["jpeg"]) if rows else None
