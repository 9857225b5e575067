"""Finding passages by their words and their meaning, and ranking them. This runs on the database's thread."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from deepthink.agent.journal.citations import CITED
from deepthink.agent.journal.entry import Listing
from deepthink.agent.journal.filters import EVERY, IN_LIST, LISTED, Filter, listing_of
from deepthink.agent.journal.hits import Hit, HitKind
from deepthink.agent.journal.meaning import Sense
from deepthink.agent.journal.query import Query, places, window
from deepthink.engine.evidence.archive import Span
from deepthink.engine.web.routes import page_address

# Ranking every match of a word that is everywhere would take long and tell little, so the newest are ranked.
_MOST_RANKED = 3000
# With so few entries admitted, their passages are listed first. With more, the results are sifted.
_FEW_ENTRIES = 1000
_SIFTED = 10
_WEIGHTS = {"entry": 1.0, "note": 1.0, "discovery": 0.95, "page": 0.75}
_HIT_KINDS: dict[str, HitKind] = {"entry": "entry", "note": "entry", "discovery": "discovery", "page": "page"}
_LEAST_COVERAGE = 0.5


@dataclass
class _Candidate:
    """`words` runs from 0 to 1, against the best match of its kind. `stretch` is what its meaning matched."""

    kind: str
    number: int
    words: float | None = None
    likeness: float | None = None
    stretch: tuple[int, int] = (0, 0)


@dataclass(frozen=True)
class Found:
    hit: Hit
    likeness: float | None
    coverage: float


@dataclass
class Search:
    """A loose query takes what has half its words. Any other wants them all."""

    connection: sqlite3.Connection
    folder: Path
    query: Query
    only: Filter
    limit: int
    length: int
    _listings: dict[str, Listing] = field(default_factory=dict)

    def among(self, kinds: Sequence[str], sense: Sense | None) -> list[Found]:
        """Best first. What has the words comes before what only has the meaning."""
        candidates: dict[int, _Candidate] = {}
        for kind in kinds:
            # The user's notes are part of their entry's words.
            if kind != "note" or "entry" not in kinds:
                candidates |= {each.number: each for each in self._by_words(kind)}
            if sense:
                for likeness, piece in sense.signs.nearest(self.connection, sense.vector, kind, self._within):
                    if likeness >= sense.floor:
                        each = candidates.setdefault(piece.passage, _Candidate(kind, piece.passage))
                        each.likeness, each.stretch = likeness, (piece.start, piece.stop)
        found = self._distinct(
            sorted(candidates.values(), key=lambda each: (-self._merit(each), each.number))
        )
        return sorted(found, key=lambda each: -each.hit.score)[: self.limit]

    def _merit(self, candidate: _Candidate) -> float:
        words, likeness = candidate.words, candidate.likeness or 0
        if self.query.loose:
            return 0.3 * (words or 0) + likeness
        return (0 if words is None else 1.5 + 0.5 * words) * _WEIGHTS[candidate.kind] + likeness

    def _distinct(self, candidates: Sequence[_Candidate]) -> list[Found]:
        """A few more than are wanted, since reading them can change their order."""
        found: dict[object, Found] = {}
        for candidate in candidates:
            if each := self._found(candidate):
                hit = each.hit
                found.setdefault((hit.kind, hit.url or hit.entry.id, hit.cited and hit.cited.quote), each)
            if len(found) >= self.limit + 10:
                break
        return list(found.values())

    def _by_words(self, kind: str) -> Iterator[_Candidate]:
        matches = self._any_word(kind) if self.query.loose else self.query.matches()
        if matches and kind == "entry":
            matches.insert(0, f"title : ({matches[0]})")
        scores: dict[int, float] = {}
        for match in matches:
            if match.endswith("*") and len(scores) >= self.limit:
                break
            rows = self._ranked(kind, match)
            weight = 0.5 if match.endswith("*") else 1
            for number, score in rows:
                scores[number] = max(scores.get(number, 0), weight * score / rows[0][1])
        return (_Candidate(kind, number, words=score) for number, score in scores.items())

    def _ranked(self, kind: str, match: str) -> list[sqlite3.Row]:
        within = [] if self._within is None else [json.dumps(self._within)]
        most = (self.limit + 10) * (_SIFTED if self.only != EVERY and not within else 1)
        return self.connection.execute(
            f"""SELECT * FROM (
                    SELECT rowid, bm25({kind}_words, 5, 1) AS score FROM {kind}_words
                    WHERE {kind}_words MATCH ? {f"AND +rowid {IN_LIST}" * len(within)}
                    ORDER BY rowid DESC LIMIT {_MOST_RANKED}
                ) ORDER BY score LIMIT {most}""",
            [match, *within],
        ).fetchall()

    def _any_word(self, kind: str) -> list[str]:
        """A match must have one of the rarer words, so that the common ones do not crowd out old finds."""
        count = f"SELECT count(*) FROM (SELECT 1 FROM {kind}_words WHERE {kind}_words MATCH ? LIMIT 20000)"
        counts = {each: self.connection.execute(count, [each]).fetchone()[0] for each in self.query.phrases}
        present = sorted(filter(counts.get, counts), key=counts.__getitem__)
        rare, total = present[:1], 0
        for phrase in present[1:]:
            if (total := total + counts[phrase]) < _MOST_RANKED:
                rare.append(phrase)
        if len(present) < _LEAST_COVERAGE * len(counts) or not present:
            return []
        return [
            " OR ".join(rare) if rare == present else f"({' OR '.join(rare)}) AND ({' OR '.join(present)})"
        ]

    @cached_property
    def _within(self) -> list[int] | None:
        if self.only == EVERY:
            return None
        condition, values = self.only.sql()
        admitted = f"FROM entries WHERE {condition}"
        if self.connection.execute(f"SELECT count(*) {admitted}", values).fetchone()[0] > _FEW_ENTRIES:
            return None
        query = f"""SELECT number FROM passages WHERE entry IN (SELECT number {admitted}) UNION ALL
            SELECT number FROM held_texts JOIN passages USING (hash) WHERE run IN (SELECT run {admitted})"""
        return [row[0] for row in self.connection.execute(query, values * 2)]

    def _row(self, candidate: _Candidate) -> sqlite3.Row | None:
        """A page counts while an entry's run has read it, and is shown with the newest such entry."""
        condition, values = self.only.sql(for_one=True)
        source = (
            """url, texts.text FROM passages CROSS JOIN held_texts USING (hash)
               CROSS JOIN entries ON entries.run = held_texts.run AND url != ''
               CROSS JOIN texts ON texts.hash = passages.hash"""
            if candidate.kind == "page"
            else "NULL AS url, text FROM passages CROSS JOIN entries ON entries.number = entry"
        )
        query = f"""SELECT {LISTED}, passages.title, passages.hash, cited, {source}
            WHERE passages.number = ? AND {condition} ORDER BY created DESC LIMIT 1"""
        row: sqlite3.Row | None = self.connection.execute(query, [candidate.number, *values]).fetchone()
        return row

    def _found(self, candidate: _Candidate) -> Found | None:
        if (row := self._row(candidate)) is None:
            return None
        query, text = self.query, row["text"]
        start, stop = candidate.stretch if candidate.words is None else (0, len(text))
        marks = query.marks(text[start:stop] or text)
        first, last = window(text[start:stop] or text, marks, self.length)
        near = [mark for mark in marks if first <= mark.start < last]
        coverage = query.coverage([*near, *query.marks(row["title"])])
        if self.query.loose and coverage < _LEAST_COVERAGE and candidate.likeness is None:
            return None
        snippet = text[start + first : start + last]
        bonus = 0.3 * coverage + 0.3 * query.is_phrase_in(snippet) + 0.3 * query.is_phrase_in(row["title"])
        if row["id"] not in self._listings:
            self._listings[row["id"]] = listing_of(row, self.folder)
        cited = CITED.validate_json(row["cited"]) if row["cited"] else None
        span = Span(hash=row["hash"], start=start + first, end=start + last) if row["hash"] else None
        hit = Hit(
            kind=_HIT_KINDS[candidate.kind],
            entry=self._listings[row["id"]],
            title=cited.title if cited else row["title"],
            snippet=snippet.replace("\n", " "),
            marks=places(marks, first, last),
            score=round(self._merit(candidate) + bonus * _WEIGHTS[candidate.kind], 4),
            by="meaning" if candidate.words is None else "words" if candidate.likeness is None else "both",
            cited=cited,
            url=page_address(cited.link) if cited else row["url"],
            span=cited.span if cited else span,
        )
        return Found(hit, candidate.likeness, coverage)
