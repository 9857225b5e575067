"""The words, numbers and names of a text, in the forms in which they are compared."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import Any

import Stemmer

from deepthink.engine.language import word_set
from deepthink.engine.text import UNSPACED, UNSPACED_WORD

_WORD = re.compile(rf"[{UNSPACED}]+|[^\W_{UNSPACED}]+(?:['’][^\W\d_]+)?")
_NUMBER = re.compile(r"(?:(?<![\w.,)\]])[-−])?\d+(?:(?:[.,]|[ \u00a0\u202f](?=\d{3}\b))\d+)*")
_IDENTIFIER = re.compile(r"(?<!\w)(?=\w{1,200}\b)\w*(?:[^\W\d]\w+\.[^\W\d]\w|_)[\w.]*\w")
_PERCENT = re.compile(r"(?<=\d) ?(%|per ?cent\b|Prozent\b|por ciento\b)")
_DECIMAL_POINT = frozenset({"en", "zh", "ja", "ko", "he", "hi", "th"})


def tokens(text: str) -> list[str]:
    """Words as written. Scripts without spaces give overlapping pairs of characters."""
    found = []
    for word in _WORD.findall(unicodedata.normalize("NFKC", text)):
        if UNSPACED_WORD.match(word):
            found += [word[index : index + 2] for index in range(max(1, len(word) - 1))]
        else:
            found.append(word.replace("’", "'"))
    return found


@lru_cache(maxsize=12_000)
def stem(word: str, language: str) -> str:
    stemmer = _stemmer(language)
    return str(stemmer.stemWord(word.casefold())) if stemmer else word.casefold()


def terms(text: str, language: str) -> list[str]:
    """The stems of the words that carry meaning."""
    stop = word_set(language, "stop")
    return [stem(word, language) for word in tokens(text) if word.casefold() not in stop]


def phrases_in(text: str) -> set[str]:
    """Each run of one to three words, in lower case, for looking up in a word list."""
    words = tokens(text.casefold())
    return {" ".join(words[start : start + size]) for start in range(len(words)) for size in (1, 2, 3)}


def openings(text: str) -> set[str]:
    words = tokens(text[:60].casefold())
    return {" ".join(words[:size]) for size in (1, 2, 3)}


def quantities(text: str, language: str) -> list[tuple[str, str]]:
    """Each number written in digits, with the first word of substance after it, which is often its unit."""
    text = _PERCENT.sub(" percent", unicodedata.normalize("NFKC", text))
    return [
        (_plain(match[0], language), next(iter(terms(text[match.end() :][:40], language)), ""))
        for match in _NUMBER.finditer(text)
    ]


def numbers(text: str, language: str) -> set[str]:
    """`1.234,50` in German and `1,234.5` in English both give `1234.5`; small numbers may be spelled out."""
    spelled = dict(pair.split("=") for pair in word_set(language, "numbers"))
    found = {spelled[word] for word in map(str.casefold, tokens(text)) if word in spelled}
    return found | {number for number, _ in quantities(text, language)}


def names(text: str, language: str) -> set[str]:
    """Capitalised words and identifiers. Where nouns have capitals, as in German, that is every noun."""
    small = word_set(language, "stop") | word_set(language, "openers")
    capitalised = [word for word in tokens(text) if word != word.lower() and word.casefold() not in small]
    return {stem(word, language) for word in capitalised} | _identifiers(text)


def unknown_to(source: str, statement: str, language: str, source_language: str | None = None) -> set[str]:
    """The numbers and names of a statement that its source does not have."""
    known = {stem(word, language) for word in tokens(source)} | _identifiers(source)
    new_numbers = numbers(statement, language) - numbers(source, source_language or language)
    return new_numbers | (names(statement, language) - known)


def has_decimal_comma(language: str) -> bool:
    return language not in _DECIMAL_POINT


def _identifiers(text: str) -> set[str]:
    return {name.casefold() for name in _IDENTIFIER.findall(text)}


def _plain(number: str, language: str) -> str:
    group, point = (".", ",") if has_decimal_comma(language) else (",", ".")
    number = number.replace("−", "-").replace(" ", group)
    if not re.fullmatch(rf"-?(\d{{1,3}}(\{group}\d{{3}})+|\d+)(\{point}\d+)?", number):
        return number  # A version or a date, which must match as written.
    whole, _, fraction = number.replace(group, "").partition(point)
    return f"{whole}.{fraction}".rstrip("0").rstrip(".") if fraction else whole


@cache
def _stemmer(language: str) -> Any:
    try:
        # Without its own cache, which would hold the words of `stem` a second time.
        return Stemmer.Stemmer(language, 0)
    except KeyError:
        return None
