"""Finding the lines of a page that bear out an answer."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from deepthink.agent.browsing.sight import Page
from deepthink.agent.browsing.task.demands import task_words
from deepthink.agent.browsing.task.errand import Errand
from deepthink.agent.browsing.task.events import Evidence
from deepthink.engine.evidence import words
from deepthink.engine.evidence.archive import Span
from deepthink.engine.evidence.sentences import sentences
from deepthink.engine.evidence.support import support
from deepthink.engine.evidence.words import phrases_in, stem, terms, tokens
from deepthink.engine.language import word_set

_LONGEST_QUOTE = 400
_SHORT_LINE = 60
_LONGEST_RIVAL = 160
_CURRENCY = re.compile("[$€£¥₹]")
_ADDRESS = re.compile(r"\S+://\S+")
_MOST_CLAIMS = 12
_MOST_TRIED = 3
_MOST_LINES = 400
_SENTENCE_START = re.compile(r"(?:^|[.!?:\n]\s*|[-*•]\s+)\W*(\w+)")


@dataclass(frozen=True)
class _Line:
    """Characters `start` to `end` of a page. `setting` is what tells a reader what the line is about."""

    page: Page
    start: int
    end: int
    setting: str

    @property
    def quote(self) -> str:
        return self.page.text[self.start : self.end]


def invented(answer: str, known: str, language: str, *, numbers: bool = True) -> set[str]:
    """The numbers, codes and names of an answer that are nowhere in `known`."""
    stems = {stem(word, language) for word in tokens(known)}
    first = set(_SENTENCE_START.findall(answer))
    # Where every noun has a capital, only codes can be told from words.
    has_names = language != "de"
    suspects = [
        word
        for word in tokens(answer)
        if (any(map(str.isdigit, word)) and not word.isdigit())
        or (has_names and word != word.lower() and word not in first and terms(word, language))
    ]
    unknown = {word for word in suspects if stem(word, language) not in stems}
    return unknown | (
        _numbers(answer, language) - _numbers(known, language, every=True) if numbers else set()
    )


async def quotes_for(errand: Errand, answer: str) -> list[Evidence] | None:
    """A quote for each statement of the answer, or None if one of them has none."""
    language, pages, evidence = errand.language, list(reversed(errand.sight.seen)), list[Evidence]()
    goal = _ADDRESS.sub(" ", " ".join([errand.goal, *errand.record.told]))
    claims = [line[start:end] for line in answer.splitlines() for start, end in sentences(line, language)]
    claims = [claim for claim in claims if _news(claim, goal, language) or len(claims) == 1]
    if not claims or len(claims) > _MOST_CLAIMS:
        return None
    for claim in claims:
        lines = await asyncio.to_thread(_likely_lines, pages, claim, goal, language)
        if (line := await _first_to_bear_out(errand, lines, claim, goal)) is None:
            return None
        span = Span(
            hash=await errand.engine.archive.keep_text(line.page.text), start=line.start, end=line.end
        )
        evidence.append(Evidence(kind="quote", text=line.quote, url=line.page.url, span=span))
    return list(dict.fromkeys(evidence))


async def _first_to_bear_out(errand: Errand, lines: list[_Line], claim: str, goal: str) -> _Line | None:
    language, news = errand.language, _news(claim, goal, errand.language)
    for line in lines:
        is_whole = news and news <= _facts(line.quote, language, every=True)
        if is_whole and _denies(claim, language) == _denies(
            _clause_with(line.quote, news, language), language
        ):
            return line
    # What is left is reworded, and needs the same check as a note in the journal.
    if lines and len(terms(claim, language)) > 1:
        await errand.ranker()
        for line in lines[:_MOST_TRIED]:
            if (await support(errand.engine.encoders, claim, line.quote, language)).supported:
                return line
    return None


def _likely_lines(pages: Sequence[Page], claim: str, goal: str, language: str) -> list[_Line]:
    """Those that hold something of the claim and bear on the goal, best first."""
    wanted = _news(claim, goal, language) or set(terms(claim, language))
    subject, scored = set(terms(goal, language)), []
    for page in pages:
        rivalry = _rivalry(page, claim, subject, language)
        for line in _lines(
            page, [word.casefold()[:4] for word in tokens(claim) if terms(word, language)], language
        ):
            held = len(wanted & _facts(line.quote, language, every=True))
            near = len(subject.intersection(terms(line.quote, language)))
            around = len(subject.intersection(terms(f"{line.quote} {line.setting}", language)))
            if held and around >= max(1, rivalry):
                scored.append(((held, around, near, bool(page.blocks), line.start - line.end), line))
    return [line for _, line in sorted(scored, key=lambda pair: pair[0], reverse=True)]


def _rivalry(page: Page, claim: str, subject: set[str], language: str) -> int:
    """The most words of the goal in a line with a figure like the claim's, which may be the true one."""
    if not any(map(str.isdigit, claim)):
        return 0
    units = set(_CURRENCY.findall(claim)) or {unit for _, unit in words.quantities(claim, language) if unit}
    lines = (
        line
        for line in page.text.split("\n")
        if len(line) <= _LONGEST_RIVAL
        and any(map(str.isdigit, line))
        and (not units or any(unit in line.casefold() for unit in units))
    )
    return max((len(subject.intersection(terms(line, language))) for line in lines), default=0)


def _lines(page: Page, beginnings: list[str], language: str) -> Iterator[_Line]:
    """The lines and sentences that have one of these beginnings of words, the fullest lines first."""
    texts, start, found = page.text.split("\n"), 0, []
    for index, text in enumerate(texts):
        if count := sum(map(text.casefold().__contains__, beginnings)):
            found.append((-count, index, start))
        start += len(text) + 1
    for _, index, start in sorted(found)[:_MOST_LINES]:
        text, before = texts[index], texts[index - 1] if index else ""
        heading = page.blocks[index].heading if len(page.blocks) == len(texts) else ""
        label = "" if any(map(str.isdigit, before)) else before[-_LONGEST_QUOTE:]
        setting = f"{page.title} {heading} {label} {text[:_LONGEST_QUOTE]}"
        spans = sentences(text, language)
        for at, (first, last) in enumerate(spans):
            for end in dict.fromkeys([last, spans[min(at + 1, len(spans) - 1)][1]]):
                if end - first <= _LONGEST_QUOTE:
                    yield _Line(page, start + first, start + end, setting)
        # A value often has its label on the line before.
        if label and max(len(label), len(text)) <= _SHORT_LINE:
            yield _Line(page, start - len(before) - 1, start + len(text), setting)


def _news(claim: str, goal: str, language: str) -> set[str]:
    """What a claim says that the goal had not, less the words that only frame an answer."""
    framing = {stem(word, language) for word in task_words(language, "framing")}
    return _facts(claim, language) - _facts(goal, language) - framing


def _facts(text: str, language: str, *, every: bool = False) -> set[str]:
    stems = {term for term in terms(text, language) if not term.isdigit()}
    return stems | _numbers(text, language, every=every)


def _numbers(text: str, language: str, *, every: bool = False) -> set[str]:
    """With `every`, in both ways of writing a decimal, since a page's language may not be the task's."""
    return set().union(*(words.numbers(text, code) for code in {language, *("en", "de") * every}))


def _denies(text: str, language: str) -> bool:
    spelled = re.sub(r"n['’]t\b", " not", text)
    return not word_set(language, "negations").isdisjoint(phrases_in(spelled))


def _clause_with(quote: str, news: set[str], language: str) -> str:
    clauses = re.split(r"[,;.]\s|\n", quote)
    return " ".join(clause for clause in clauses if not news.isdisjoint(_facts(clause, language, every=True)))
