"""The passages of a page, and which of them are worth noting."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from deepthink.browser.reading import PageText
from deepthink.engine.evidence.ranking import Query, Ranker
from deepthink.engine.evidence.sentences import passages
from deepthink.engine.evidence.words import terms, tokens
from deepthink.engine.language import code_of, language_of, word_set

# Below this relevance a passage is not about the focus, and is never noted.
FLOOR = 0.42

_MOST_EMBEDDED = 160
_MOST_RERANKED = 14
_SAME_MEANING = 0.82
_SAME_WORDS = 0.6


@dataclass(frozen=True)
class Candidate:
    """`quote` is characters `start` to `end` of the page's text. `form` is how well it reads alone."""

    quote: str
    start: int
    end: int
    heading: str
    form: float


@dataclass(frozen=True)
class Finding:
    candidate: Candidate
    relevance: float


@dataclass(frozen=True)
class Study:
    text: str
    language: str
    candidates: list[Candidate]


def study(page: PageText, fallback_language: str) -> Study:
    """A worker's job: the page's text as it is stored, and every passage that could be quoted from it."""
    prose = " ".join(block.text for block in page.blocks if block.kind == "text" and len(block.text) > 80)
    language = language_of(prose, code_of(page.language) or fallback_language) if prose else fallback_language
    candidates: dict[str, Candidate] = {}
    offset = 0
    for block in page.blocks:
        for passage in passages(block.text, language) if block.kind == "text" else ():
            quote = block.text[passage.start : passage.end]
            form = _form(quote, language) - 0.15 * passage.leans + 0.03 * (passage.start == 0)
            found = Candidate(quote, offset + passage.start, offset + passage.end, block.heading or "", form)
            candidates.setdefault(quote, found)
        offset += len(block.text) + 2
    return Study("\n\n".join(block.text for block in page.blocks), language, list(candidates.values()))


async def findings(ranker: Ranker, query: Query, page: Study, title: str) -> list[Finding]:
    """The passages above the relevance floor, best first."""
    if not page.candidates:
        return []
    own = await ranker.by_words(query, [c.quote for c in page.candidates], page.language)
    placed = await ranker.by_words(query, [c.heading or title for c in page.candidates], page.language)
    form = np.array([candidate.form for candidate in page.candidates])
    chosen = (-(own + 0.5 * placed + form)).argsort(kind="stable")[:_MOST_EMBEDDED]
    candidates = [page.candidates[index] for index in chosen]
    words = (0.8 * own + 0.2 * placed)[chosen]
    meaning = await ranker.by_meaning(query, [candidate.quote for candidate in candidates])
    relevance = np.minimum(1, 1.3 * words) if meaning is None else 0.75 * meaning + 0.25 * words
    best = (-(relevance + form[chosen])).argsort(kind="stable")[:_MOST_RERANKED]
    found = [Finding(candidates[index], float(relevance[index])) for index in best]
    if not ranker.multilingual:
        found = await _reranked(ranker, query, [f for f in found if f.relevance >= FLOOR - 0.1])
    kept = [finding for finding in found if _worth(finding) >= FLOOR and finding.relevance >= FLOOR]
    return sorted(kept, key=lambda finding: -_worth(finding))


async def unsaid(ranker: Ranker, found: list[Finding], said: Sequence[str], language: str) -> list[Finding]:
    """Those findings that no earlier quote has already made."""
    if not (found and said):
        return found
    vectors = await ranker.embed([*(finding.candidate.quote for finding in found), *said])
    earlier = [set(terms(quote, language)) for quote in said]

    def is_new(index: int) -> bool:
        words = set(terms(found[index].candidate.quote, language))
        if any(len(words & other) > _SAME_WORDS * max(1, min(len(words), len(other))) for other in earlier):
            return False
        return vectors is None or (vectors[len(found) :] * vectors[index]).sum(axis=1).max() < _SAME_MEANING

    return [finding for index, finding in enumerate(found) if is_new(index)]


async def _reranked(ranker: Ranker, query: Query, found: list[Finding]) -> list[Finding]:
    """Move each score by whether the passage answers the query, which similarity does not tell."""
    quotes = [finding.candidate.quote for finding in found]
    logits = await ranker.encoders.rerank(query.text, quotes) if found else None
    if logits is None:
        return found
    return [
        Finding(finding.candidate, finding.relevance + 0.12 * math.tanh((logit + 4) / 6))
        for finding, logit in zip(found, logits, strict=True)
    ]


def _worth(finding: Finding) -> float:
    return finding.relevance + finding.candidate.form


def _form(quote: str, language: str) -> float:
    """A penalty for what makes a poor find: pointing elsewhere, saying little, or being mostly code."""
    words = tokens(quote.casefold())
    points = not word_set(language, "pointing").isdisjoint({" ".join(words[:count]) for count in (1, 2, 3)})
    code = sum(any(mark in word for mark in "_(){}=<>/") for word in quote.split()) / len(quote.split())
    return -0.25 * points - 0.1 * quote[0].islower() - 0.01 * max(0, 14 - len(words)) - 0.3 * code
