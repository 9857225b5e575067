"""Answers that code cuts from a page: a sentence, a labelled value or a table's cell."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass, replace

from deepthink.agent.browsing.sight import Page
from deepthink.agent.browsing.task.errand import Errand
from deepthink.agent.browsing.task.guided.clauses import Clause
from deepthink.agent.browsing.task.guided.vocabulary import Token
from deepthink.browser.outcome import PageError
from deepthink.browser.reading import Block
from deepthink.engine.evidence.ranking import Query
from deepthink.engine.evidence.sentences import sentences
from deepthink.engine.evidence.words import numbers

SURE = 0.7
LIKELY = 0.5

_LONGEST_LABEL = 60
_LONGEST_ANSWER = 400
_MOST_READ = 3000
_MOST_RERANKED = 10


@dataclass(frozen=True)
class Answer:
    """`value` is the page's own text. `label` stands beside it, and `setting` further off."""

    value: str
    label: str = ""
    setting: str = ""
    score: float = 0.0

    @property
    def text(self) -> str:
        joint = " " if self.label.endswith("?") else ": "
        return f"{self.label}{joint}{self.value}" if self.label else self.value


async def answers(errand: Errand, clause: Clause, about: list[Token]) -> list[Answer]:
    """What the current page says on the words `about`, best first."""
    try:
        page = await errand.sight.read()
    except PageError:
        return []
    found = (await asyncio.to_thread(by_words, page, clause, about))[:_MOST_RERANKED]
    if clause.verb != "ask" or not found or (found[0].score > 0.9 and len(found) == 1):
        return found
    ranker = await errand.ranker()
    texts = [f"{each.setting}. {each.text}" for each in found]
    leanings = await ranker.by_answer(Query(clause.text), texts, clause.words.language)
    # The reranker leans to yes for whatever is on the topic.
    found = [
        replace(each, score=each.score + (0.5 * (max(leaning, 0.3) - 0.7) if leaning else 0))
        for each, leaning in zip(found, leanings, strict=True)
    ]
    return sorted(found, key=lambda each: -each.score)


def by_words(page: Page, clause: Clause, about: list[Token]) -> list[Answer]:
    words, wanted, named = (
        clause.words,
        clause.keys(about),
        clause.keys([t for t in about if t in clause.names]),
    )
    wants_a_number = words.says("counting", clause.text)
    starts = [token.text.casefold()[:4] for token in about]
    candidates = list(_candidates(page, words.language))
    if len(candidates) > _MOST_READ:
        candidates = [each for each in candidates if any(map(each.text.casefold().__contains__, starts))]
    keyed = [(each, words.keys(each.text), words.keys(each.setting)) for each in candidates[:_MOST_READ]]
    # A word that the page never uses is likely the asker's own way to put it.
    used = frozenset().union(*(own | around for _, own, around in keyed))
    weights = {key: 1.0 if key in used or key in named else 0.6 for key in wanted}
    scored = []
    for answer, own, around in keyed:
        has_number = bool(numbers(answer.value, words.language))
        if (
            not (own & wanted)
            or not (words.keys(answer.value) - wanted or has_number)
            or not named <= own | around
        ):
            continue
        held = sum(weight * (1 if key in own else 0.8 * (key in around)) for key, weight in weights.items())
        score = held / sum(weights.values()) - len(answer.text) / 4000 - 0.5 * answer.value.endswith("?")
        score += (0.1 if has_number else -0.3) * wants_a_number
        if answer.label:
            score += (
                0.15 * len(words.keys(answer.label) & wanted) / len(words.keys(answer.label) or [0]) - 0.1
            )
        scored.append(replace(answer, score=score))
    ranked = sorted(scored, key=lambda each: -each.score)
    return list({each.value: each for each in reversed(ranked)}.values())[::-1]


def _candidates(page: Page, language: str) -> Iterator[Answer]:
    blocks = [block for block in page.blocks if block.kind != "navigation" or len(block.text.split()) > 3]
    cells = {block.cell: block.text for block in reversed(blocks) if block.cell}
    for before, block in zip([None, *blocks], blocks, strict=False):
        setting = f"{page.title} {block.heading}"
        if block.cell and len(block.text) <= _LONGEST_ANSWER:
            yield from _in_a_table(block, cells, setting)
        elif block.kind != "heading":
            yield from _in_prose(block, before, setting, language)


def _in_a_table(block: Block, cells: dict[tuple[int, int, int], str], setting: str) -> Iterator[Answer]:
    assert block.cell is not None
    table, row, column = block.cell
    is_wide = (table, row, 2) in cells
    head = cells.get((table, 0, column), "") if row else ""
    others = [cells[table, row, at] for at in range(12) if at != column and (table, row, at) in cells]
    if not is_wide and column:
        yield Answer(block.text, others[0].rstrip(":") if others else "", f"{setting} {head}")
    elif head:
        for other in others:
            yield Answer(block.text, f"{other}, {head}", setting)


def _in_prose(block: Block, before: Block | None, setting: str, language: str) -> Iterator[Answer]:
    label, colon, value = block.text.partition(": ")
    if colon and len(label) <= _LONGEST_LABEL and len(value) <= _LONGEST_LABEL:
        yield Answer(value, label, setting)
        return
    is_label = before and len(before.text) <= 2 * _LONGEST_LABEL and before.text[-1] not in ".!"
    spans = sentences(block.text, language)
    for index, (start, end) in enumerate(spans):
        if end - start <= _LONGEST_ANSWER:
            earlier = block.text[spans[index - 1][0] : start] if index else ""
            yield Answer(block.text[start:end], setting=f"{setting} {earlier}")
    if before and is_label and spans:
        first = block.text[spans[0][0] : spans[0][1]][:_LONGEST_ANSWER]
        # An answer under a question of the page's own may share no word with it.
        if before.text.endswith("?") or not first.endswith("."):
            yield Answer(first, before.text.rstrip(":"), setting)
