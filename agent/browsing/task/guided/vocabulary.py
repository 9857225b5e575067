"""A text as tokens that can be compared across wordings and languages."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Literal

from deepthink.agent.browsing.task.demands import QUOTATION
from deepthink.engine.evidence.words import phrases_in, stem
from deepthink.engine.language import phrases, shipped, word_set

Sort = Literal["word", "stop", "mark", "quoted", "secret", "email", "url", "date", "time", "phone", "number"]

LITERALS = frozenset({"quoted", "secret", "email", "url", "date", "time", "phone"})

_LONGEST_PHRASE = 4
_WORD = r"[@#]?[^\W_]+(?:['’][^\W\d_]+)?"
_PLAIN = re.compile(rf"(?P<word>{_WORD})|(?P<mark>[^\s\w-])")


@dataclass(frozen=True)
class Token:
    """`key` is shared by words that mean the same. `verb` and `control` are its classes, if it has any."""

    text: str
    key: str
    sort: Sort
    start: int
    end: int
    verb: str = ""
    control: str = ""
    ordinal: int = 0


class Vocabulary:
    """One language's grammar. Synonyms include English, which many sites use for names and ids."""

    def __init__(self, language: str) -> None:
        self.language = language
        self._grammar = grammar = language if language in shipped() else "en"
        self._verbs = _classes(grammar, "verbs")
        self._controls = _classes(grammar, "controls")
        self._synonyms = _classes("en", "synonyms") | _classes(grammar, "synonyms")
        self._ordinals = {word: int(n) for word, n in (each.split("=") for each in self.listed("ordinals"))}
        small = (
            "stop",
            "fillers",
            "joiners",
            "negations",
            "excepting",
            "everything",
            "saying",
            "cheapest",
            "dearest",
        )
        self._small = frozenset().union(*map(self.listed, small))
        self._small |= {phrase for phrase in self.listed("asking") if " " in phrase}
        self._phrases = {*self._verbs, *self._controls, *self._synonyms, *self._ordinals, *self._small}
        self.months = [month.casefold() for month in phrases(grammar)["months"]]
        self._pattern = _goal_pattern(self.months)

    def listed(self, name: str) -> frozenset[str]:
        return word_set(self._grammar, name)

    def is_one_of(self, name: str, token: Token) -> bool:
        return token.sort not in LITERALS and token.text.casefold().replace("’", "'") in self.listed(name)

    def says(self, name: str, text: str) -> bool:
        return not self.listed(name).isdisjoint(phrases_in(text))

    def goal_tokens(self, text: str) -> list[Token]:
        """Quotations, addresses, dates and the like stay whole."""
        return self._tokens(text, self._pattern)

    def sequence(self, text: str) -> list[str]:
        """The key of every word, in order. A text of symbols alone has theirs."""
        found = self._tokens(text, _PLAIN)
        return [each.key for each in found if each.sort != "mark"] or [each.key for each in found]

    def keys(self, text: str) -> frozenset[str]:
        """The keys that carry meaning; if none does, all."""
        found = self._tokens(text, _PLAIN)
        return frozenset([each.key for each in found if each.sort == "word"] or self.sequence(text))

    def knows(self, text: str) -> int:
        return sum(2 * bool(each.verb) + (each.sort == "stop") for each in self.goal_tokens(text))

    def _tokens(self, text: str, pattern: re.Pattern[str]) -> list[Token]:
        matches, found, at = list(pattern.finditer(text)), [], 0
        while at < len(matches):
            first = matches[at]
            if first.lastgroup == "word":
                size, phrase = self._phrase(matches[at : at + _LONGEST_PHRASE])
                found.append(self._word(text, first.start(), matches[at + size - 1].end(), phrase))
            else:
                size, inner = 1, first[0][1:-1] if first.lastgroup == "quoted" else first[0]
                sort: Sort = first.lastgroup  # type: ignore[assignment]
                found.append(Token(inner, self._synonyms.get(inner, inner.casefold()), sort, *first.span()))
            at += size
        return found

    def _phrase(self, matches: list[re.Match[str]]) -> tuple[int, str]:
        words = [match[0].casefold().replace("’", "'") for match in matches]
        for size in range(len(words), 1, -1):
            if (phrase := " ".join(words[:size])) in self._phrases:
                return size, phrase
        return 1, words[0]

    def _word(self, text: str, start: int, end: int, phrase: str) -> Token:
        key = self._synonyms.get(phrase) or stem(phrase.lstrip("@#"), self.language)
        counted = re.fullmatch(r"(\d+)(?:st|nd|rd|th|º)", phrase)
        ordinal = int(counted[1]) if counted else self._ordinals.get(phrase, 0)
        sort: Sort = "stop" if phrase in self._small else "word"
        verb, control = self._verbs.get(phrase, ""), self._controls.get(phrase, "")
        return Token(text[start:end], key, sort, start, end, verb, control, ordinal)


def vocabulary_for(text: str, language: str) -> Vocabulary:
    """A goal of a few words is often taken for the system's language, so its own words decide."""
    own = vocabulary(language)
    return max([own, *map(vocabulary, shipped())], key=lambda each: each.knows(text))


@cache
def vocabulary(language: str) -> Vocabulary:
    return Vocabulary(language)


def _classes(language: str, name: str) -> dict[str, str]:
    groups = (group.split(":") for group in sorted(word_set(language, name)))
    return {word: meaning for meaning, words in groups for word in words.split(",")}


def _goal_pattern(months: list[str]) -> re.Pattern[str]:
    month = "|".join([*months, *(month[:3] for month in months)])
    day, year = r"\d{1,2}(?:st|nd|rd|th|\.)?", r",? (?:de )?\d{4}"
    kinds = {
        "quoted": QUOTATION,
        "secret": r"<secret:[\w.-]+>",
        "email": r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+",
        "url": r"(?:https?://|www\.)\S*[^\s.,;!?)]",
        "date": rf"\d{{4}}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{{4}}|{day} (?:of |de )?(?:{month}){year}"
        rf"|(?:{month}) {day}{year}",
        "time": r"\d\d?:\d\d(?: ?[ap]m\b)?",
        "phone": r"\+\d[\d -]{6,}\d|\d{3,5}[ -]\d{3,}(?:[ -]\d+)*",
        "number": r"(?<!\w)-?\d+(?:[.,]\d+)*(?!\w)",
        "word": _WORD,
        "mark": r"[^\s\w-]",
    }
    return re.compile("|".join(f"(?P<{sort}>{pattern})" for sort, pattern in kinds.items()), re.IGNORECASE)
