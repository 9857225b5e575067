"""Which lines of a page bear on a question, and hold what an answer states. Pure, and it may be slow."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from deepthink.agent.browsing.sight import Page
from deepthink.engine.evidence import words
from deepthink.engine.evidence.sentences import sentences
from deepthink.engine.evidence.words import phrases_in, stem, terms, tokens
from deepthink.engine.language import word_set
from deepthink.engine.text import CURRENCY_SIGNS

_LONGEST_QUOTE = 400
_SHORT_LINE = 60
_LONGEST_RIVAL = 160
_NEIGHBOURS = 7
_MOST_LINES = 400
_CURRENCY = re.compile(f"[{CURRENCY_SIGNS}]")
_CLAUSE_END = re.compile(r"[,;.]\s|\n")


@dataclass(frozen=True)
class Line:
    """Characters `start` to `end` of a page, within its line number `index`."""

    page: Page
    index: int
    start: int
    end: int
    heading: str
    label: str

    @property
    def quote(self) -> str:
        return self.page.text[self.start : self.end]


class Claim:
    """One statement of an answer. The `rest` of the answer may speak to other parts of the goal."""

    def __init__(self, text: str, goal: str, rest: str, language: str) -> None:
        self.text = text
        self._language = language
        self._framing = {stem(word, language) for word in word_set(language, "framing")}
        asked = self._words(goal)
        self._subject = set(asked) - (set(self._words(rest)) - set(self._words(text)))
        self._pairs = list(pairwise(asked))
        # A claim with no word of its own, such as "yes", affirms or denies the last one that was asked.
        own = self._facts(text) - self._facts(goal) - self._framing
        is_reply = bool(self._words(text)) or not word_set(language, "replies").isdisjoint(phrases_in(text))
        self.news = own or set((self._words(text) or asked)[-1:] if is_reply else ())
        self._is_figure = any(fact[-1].isdigit() for fact in self.news)
        units = {unit for _, unit in words.quantities(text, language) if unit}
        self._units = set(_CURRENCY.findall(text)) or units

    def lines_in(self, pages: Sequence[Page]) -> list[Line]:
        """Those that hold something of the claim and are about what was asked, best first."""
        scored = []
        for page in pages:
            texts = page.text.split("\n")
            figures = [text for text in texts if self._is_figure and self._has_like_figure(text)]
            rivalry = max(
                (self._nearness(text) for text in figures if len(text) <= _LONGEST_RIVAL), default=0
            )
            for line in self._candidates(page, texts):
                held = len(self.news & self._facts(line.quote, every=True))
                if held and self._is_about_it(line, texts, rivalry, is_only=len(figures) == 1):
                    rank = (held, self._nearness(line.quote), bool(page.blocks), line.start - line.end)
                    scored.append((rank, line))
        return [line for _, line in sorted(scored, key=lambda pair: pair[0], reverse=True)]

    def is_stated_by(self, line: Line) -> bool:
        if not self.news <= self._facts(line.quote, every=True):
            return False
        telling = {fact for fact in self.news if not _CURRENCY.match(fact)}
        clauses = _CLAUSE_END.split(line.quote)
        stating = " ".join(each for each in clauses if not telling.isdisjoint(self._facts(each, every=True)))
        return self._denies(self.text) == self._denies(stating) and not self._is_former(line, stating)

    def _is_about_it(self, line: Line, texts: list[str], rivalry: int, *, is_only: bool) -> bool:
        own = set(self._words(line.quote)) - (self.news - self._subject)
        own = own or set(self._words(line.label))
        setting = f"{line.page.title} {line.heading} {line.label} {texts[line.index][:_LONGEST_QUOTE]}"
        if self._names_another(line):
            return False
        if not own:
            return is_only or self._nearness(setting) >= max(1, rivalry)
        missing = self._subject - own - set(self._words(f"{line.page.title} {line.heading}"))
        if not self._is_figure:
            missing -= set(self._words(setting))
        around = texts[max(0, line.index - _NEIGHBOURS) : line.index + _NEIGHBOURS + 1]
        neighbours = " ".join(t for t in around if len(t) <= _SHORT_LINE and t != texts[line.index])
        if not missing.isdisjoint(self._words(neighbours)):
            return False
        if own.isdisjoint(self._subject):
            return is_only if self._is_figure else self._nearness(setting) > 0
        return len(self._subject & (own | set(self._words(line.heading)))) >= rivalry

    def _names_another(self, line: Line) -> bool:
        """Whether it speaks of the red kettle where the blue one was asked about."""
        said = [stem(word, self._language) for word in tokens(f"{line.label} {line.quote}")]
        others = set(self._words(f"{line.label} {line.quote}")) - self._subject - self.news
        known = {*said, *self._words(line.heading)}
        return any(
            before in others and (first, thing) in self._pairs and first not in known
            for before, thing in pairwise(said)
            for first in self._subject
        )

    def _is_former(self, line: Line, stating: str) -> bool:
        if not (self._is_figure and _CURRENCY.search(self.text)):
            return False
        blocks = line.page.blocks
        struck = " ".join(blocks[line.index].struck) if line.index < len(blocks) else ""
        former = word_set(self._language, "former")
        is_outdated = not former.isdisjoint(phrases_in(stating)) and former.isdisjoint(phrases_in(self.text))
        has_another = len(_CURRENCY.findall(line.quote)) > 1
        return self.news <= self._facts(struck, every=True) or (is_outdated and has_another)

    def _candidates(self, page: Page, texts: list[str]) -> Iterator[Line]:
        """The lines and sentences that may have the claim's words, the fullest lines first."""
        written = [word.casefold()[:4] for word in tokens(self.text) if terms(word, self._language)]
        beginnings, start, found = {*written, *(fact[:4] for fact in self.news)}, 0, []
        for index, text in enumerate(texts):
            if count := sum(map(text.casefold().__contains__, beginnings)):
                found.append((-count, index, start))
            start += len(text) + 1
        for _, index, start in sorted(found)[:_MOST_LINES]:
            text, before = texts[index], texts[index - 1] if index else ""
            heading = page.blocks[index].heading if len(page.blocks) == len(texts) else ""
            # A value often has its label on the line before.
            is_label = max(len(before), len(text)) <= _SHORT_LINE and not any(map(str.isdigit, before))
            is_bare = all(
                term.isdigit() or term in self.news for term in terms(text[:_SHORT_LINE], self._language)
            )
            label = before if is_label and is_bare else ""
            spans = sentences(text, self._language)
            for at, (first, last) in enumerate(spans):
                for end in dict.fromkeys([last, spans[min(at + 1, len(spans) - 1)][1]]):
                    if end - first <= _LONGEST_QUOTE:
                        yield Line(page, index, start + first, start + end, heading, label)

    def _has_like_figure(self, text: str) -> bool:
        has_unit = not self._units or any(unit in text.casefold() for unit in self._units)
        return has_unit and any(map(str.isdigit, text))

    def _nearness(self, text: str) -> int:
        return len(self._subject.intersection(self._words(text)))

    def _words(self, text: str) -> list[str]:
        return [
            term for term in terms(text, self._language) if not term.isdigit() and term not in self._framing
        ]

    def _facts(self, text: str, *, every: bool = False) -> set[str]:
        numbers = numbers_in(text, self._language, every=every)
        return {*self._words(text), *numbers, *_CURRENCY.findall(text)}

    def _denies(self, text: str) -> bool:
        denials = word_set(self._language, "negations") | word_set(self._language, "lacking")
        return not denials.isdisjoint(phrases_in(re.sub(r"n['’]t\b", " not", text)))


def numbers_in(text: str, language: str, *, every: bool = False) -> set[str]:
    """With `every`, in both ways of writing a decimal, since a page's language may not be the task's."""
    return set().union(*(words.numbers(text, code) for code in {language, *("en", "de") * every}))
