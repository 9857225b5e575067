"""What is remembered from one run to the next, found by its key or by its meaning."""

from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel

from deepthink.engine.errors import InputError
from deepthink.engine.language import plain_language, system_language
from deepthink.engine.models.encoders import Encoders
from deepthink.engine.progress import Report, unreported
from deepthink.engine.store.database import Database
from deepthink.engine.text import one_line, storable
from deepthink.engine.workers.worker import Worker

MemoryKind = Literal["note", "lesson"]

_LONGEST_KEY = 200
_LONGEST_TEXT = 10_000
_MOST_EMBEDDED = 500
_FLOOR = 0.25


class Recollection(BaseModel):
    """A `note` is the user's. A `lesson` is the model's, and its key is the question that taught it."""

    key: str
    text: str
    kind: MemoryKind
    created: datetime

    @property
    def in_words(self) -> str:
        return self.text if self.key.removesuffix("…") in self.text else f"{self.key}: {self.text}"


class Memory:
    def __init__(self, database: Database, encoders: Encoders, worker: Worker) -> None:
        self._database = database
        self._encoders = encoders
        self._worker = worker

    async def set(self, key: str, text: str, kind: MemoryKind = "note") -> Recollection:
        """Keep `text`, in place of whatever the key held."""
        key, text = one_line(key), storable(text).strip()
        if not (0 < len(key) <= _LONGEST_KEY and 0 < len(text) <= _LONGEST_TEXT):
            raise InputError(
                f"A memory needs a key of 1 to {_LONGEST_KEY} characters "
                f"and a text of 1 to {_LONGEST_TEXT:,}; correct them."
            )
        kept = Recollection(key=key, text=text, kind=kind, created=datetime.now(UTC))
        await self._database.write(
            "INSERT OR REPLACE INTO memories VALUES (?, ?, ?, ?)", key, text, kind, kept.created.isoformat()
        )
        return kept

    async def get(self, key: str) -> Recollection | None:
        rows = await self._database.read("SELECT * FROM memories WHERE key = ?", one_line(key))
        return Recollection(**rows[0]) if rows else None

    async def all(self) -> list[Recollection]:
        """Newest first."""
        return [
            Recollection(**row)
            for row in await self._database.read("SELECT * FROM memories ORDER BY created DESC")
        ]

    async def delete(self, key: str) -> bool:
        was_kept = await self.get(key) is not None
        await self._database.write("DELETE FROM memories WHERE key = ?", one_line(key))
        if was_kept:
            await self._database.wipe()
        return was_kept

    async def clear(self) -> None:
        await self._database.write("DELETE FROM memories")
        await self._database.wipe()

    async def search(
        self, query: str, *, kind: MemoryKind | None = None, limit: int = 5, report: Report = unreported
    ) -> list[Recollection]:
        """Best first, and only what bears on the query. With no embedding model, by words alone."""
        kept = [each for each in await self.all() if kind in (None, each.kind)]
        if not (kept and (query := one_line(query)[:2000])):
            return []
        # Imported here, since it brings in numpy.
        from deepthink.engine.evidence.ranking import Query, Ranker

        language = plain_language(query) or system_language()
        ranker = Ranker(self._encoders, self._worker)
        ranker.multilingual = language != "en"
        await self._encoders.prepare_embedding(ranker.multilingual, report)
        texts = [each.in_words for each in kept]
        scores = await ranker.by_words(Query(query), texts, language)
        nearest = (-scores).argsort(kind="stable")[:_MOST_EMBEDDED]
        if (
            meaning := await ranker.by_meaning(Query(query), [texts[index] for index in nearest])
        ) is not None:
            scores[nearest] = meaning + 0.2 * scores[nearest]
        return [kept[index] for index in (-scores).argsort(kind="stable")[:limit] if scores[index] >= _FLOOR]
