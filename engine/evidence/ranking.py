"""How well texts answer a query: by their words always, and by their meaning where the encoders are there."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from deepthink.engine.evidence.words import terms
from deepthink.engine.models.encoders import Encoders
from deepthink.engine.workers.worker import Worker

Vectors = NDArray[np.float32]

_SATURATION = 1.2
_LENGTH_WEIGHT = 0.5
# The reranker learned from exact answers to questions, so what is merely on a topic scores well below 0.
_UNDECIDED = -6
_NEAR_A_WORD = 0.25


@dataclass(frozen=True)
class Query:
    """What is wanted, and other names for it that a page might use."""

    text: str
    keywords: tuple[str, ...] = ()

    @property
    def wordings(self) -> list[str]:
        return [self.text, *self.keywords]

    def without(self, is_common: Callable[[str], bool]) -> "Query":
        """Less the words that would match everything. A wording of nothing else stays as it is."""

        def shorten(wording: str) -> str:
            kept = " ".join(word for word in wording.split() if not is_common(word))
            return kept if terms(kept, "en") else wording

        return Query(shorten(self.text), tuple(map(shorten, self.keywords)))


def bm25(queries: Sequence[str], texts: Sequence[str], language: str) -> list[list[float]]:
    """For each query, each text's score, scaled so that 1 is a text of usual length with all its words."""
    documents = [Counter(_features(text, language)) for text in texts]
    usual = max(1.0, sum(document.total() for document in documents) / max(1, len(documents)))
    damping = [_SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * d.total() / usual) for d in documents]
    table = []
    for query in queries:
        scores, whole = [0.0] * len(documents), 0.0
        for term in dict.fromkeys(_features(query, language)):
            holders = [index for index, document in enumerate(documents) if term in document]
            # The added 1s keep a word from counting for nothing among a few texts, or for all among many.
            weight = 1 + math.log((len(documents) + 1) / (max(1, len(holders)) + 0.5))
            whole += weight
            for index in holders:
                count = documents[index][term]
                scores[index] += weight * count * (_SATURATION + 1) / (count + damping[index])
        table.append([min(1.0, score / whole) if whole else 0.0 for score in scores])
    return table


def _features(text: str, language: str) -> list[str]:
    """Outside English, stems miss many inflections and all compounds, so a word's start counts too."""
    stems = terms(text, language)
    return stems if language == "en" else stems + [f"{stem[:5]}-" for stem in stems]


class Ranker:
    """Scores run from 0 to 1 and mean the same from page to page, so that a floor can be set on them."""

    def __init__(self, encoders: Encoders, worker: Worker) -> None:
        self.encoders = encoders
        self.multilingual = False
        self._worker = worker

    async def by_words(self, query: Query, texts: Sequence[str], language: str) -> Vectors:
        table = await self._worker.call(partial(bm25, query.wordings, texts, language), deadline=60)
        return _blend(np.array(table, dtype=np.float32).reshape(len(table), len(texts)))

    async def by_meaning(self, query: Query, texts: Sequence[str]) -> Vectors | None:
        vectors = await self.embed([*query.wordings, *texts])
        if vectors is None:
            return None
        count = len(query.wordings)
        return _blend(_cosines(vectors[:count], vectors[count:]))

    async def by_answer(self, query: Query, texts: Sequence[str], language: str) -> list[float]:
        """From -1 to 1, whether each text answers the query, which likeness does not tell. Slow.

        All 0 with no encoders.
        """
        if self.multilingual and texts:
            return await self._by_coverage(query, texts, language)
        asked = f"{query.text} ({', '.join(query.keywords[:2])})" if query.keywords else query.text
        logits = await self.encoders.rerank(asked, texts) if texts else None
        return [math.tanh((logit - _UNDECIDED) / 5) for logit in logits] if logits else [0.0] * len(texts)

    async def _by_coverage(self, query: Query, texts: Sequence[str], language: str) -> list[float]:
        """The reranker reads English only. Here a text must come near all the query's words."""
        words = [word for word in query.text.split() if terms(word, language)] or [query.text]
        vectors = await self.embed([*words, *texts])
        if vectors is None:
            return [0.0] * len(texts)
        nearness = np.sort(_cosines(vectors[: len(words)], vectors[len(words) :]), axis=0)
        weakest = nearness[: max(1, len(words) // 2)].mean(axis=0)
        return [math.tanh((float(each) - _NEAR_A_WORD) / 0.1) for each in weakest]

    async def embed(self, texts: Sequence[str]) -> Vectors | None:
        return await self.encoders.embed(texts, multilingual=self.multilingual)


def _cosines(queries: Vectors, texts: Vectors) -> Vectors:
    # Not a matrix product, whose threads would spin on the cores that the model needs.
    table: Vectors = np.einsum("qd,td->qt", queries, texts)
    return table.clip(0, 1)


def _blend(table: Vectors) -> Vectors:
    """The query's own wording counts in full; its best keyword can make up for other words."""
    if len(table) == 1:
        own: Vectors = table[0]
        return own
    blended: Vectors = np.maximum(table[0], 0.4 * table[0] + 0.6 * table[1:].max(axis=0))
    return blended
